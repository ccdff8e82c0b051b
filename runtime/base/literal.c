#include "number.h"

#include <math.h>

#include "name.h"

bool tn_parse_bool(tn_text text, bool *value) {
    static const char *const SPELLINGS[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < TN_COUNT_OF(SPELLINGS); i++) {
        if (tn_matches_name(tn_text_trim(text), SPELLINGS[i])) {
            *value = i % 2 == 1;
            return true;
        }
    }
    return false;
}

static tn_text strip_brackets(tn_text text) {
    bool is_bracketed =
        text.length >= 2 && ((text.data[0] == '[' && text.data[text.length - 1] == ']') ||
                             (text.data[0] == '{' && text.data[text.length - 1] == '}'));
    return is_bracketed ? tn_text_trim((tn_text){text.data + 1, text.length - 2}) : text;
}

size_t tn_parse_numbers(tn_text text, double *numbers, size_t capacity) {
    text = strip_brackets(tn_text_trim(text));
    // Separators must not be mixed, or "0,5 1" with its decimal comma would parse as three numbers.
    bool by_commas = tn_text_contains(text, ',');
    for (size_t count = 0; count < capacity;) {
        size_t size = tn_scan_number(text, &numbers[count]);
        if (size == 0 || !isfinite(numbers[count++])) {
            return 0;
        }
        tn_text rest = tn_text_trim((tn_text){text.data + size, text.length - size});
        if (rest.length == 0) {
            return count;
        }
        if (by_commas ? rest.data[0] != ',' : rest.data == text.data + size) {
            return 0;
        }
        text = by_commas ? tn_text_trim((tn_text){rest.data + 1, rest.length - 1}) : rest;
    }
    return 0;
}

static bool has_unit_channels(const double *numbers, size_t count) {
    bool has_fraction = false;
    for (size_t i = 0; i < count; i++) {
        if (!(numbers[i] >= 0 && numbers[i] <= 1)) {
            return false;
        }
        has_fraction = has_fraction || (numbers[i] > 0 && numbers[i] < 1);
    }
    return has_fraction && (count == 3 || count == 4);
}

bool tn_detect_unit_color(const double *numbers, size_t count, tn_color_error *error) {
    if (!has_unit_channels(numbers, count)) {
        return false;
    }
    tn_writer writer = {error->text, sizeof error->text, 0};
    tn_write(&writer, "a color's channels run from 0 to 255, not from 0 to 1; did you mean [");
    for (size_t i = 0; i < count; i++) {
        tn_write_number(&writer, floor(numbers[i] * 255 + 0.5));
        tn_write(&writer, i + 1 < count ? ", " : "]?");
    }
    tn_writer_finish(&writer, NULL);
    return true;
}

bool tn_detect_unit_color_text(tn_text text, tn_color_error *error) {
    double numbers[4];
    return tn_detect_unit_color(numbers, tn_parse_numbers(text, numbers, 4), error);
}

bool tn_pack_color(const double *numbers, size_t count, uint32_t *color) {
    if ((count != 3 && count != 4) || has_unit_channels(numbers, count)) {
        return false;
    }
    *color = 0;
    for (size_t i = 0; i < 4; i++) {
        double channel = i < count ? numbers[i] : 255;
        if (!(channel >= 0 && channel <= 255)) {
            return false;
        }
        *color = *color << 8 | (uint32_t)floor(channel + 0.5);
    }
    return true;
}

static bool parse_hex_color(tn_text digits, uint32_t *color) {
    if (digits.length != 6 && digits.length != 8) {
        return false;
    }
    *color = 0;
    for (size_t i = 0; i < 8; i++) {
        int digit = i < digits.length ? tn_parse_hex_digit(digits.data[i]) : 0xF;
        if (digit < 0) {
            return false;
        }
        *color = *color << 4 | (uint32_t)digit;
    }
    return true;
}

bool tn_parse_color(tn_text text, uint32_t *color) {
    text = tn_text_trim(text);
    if (text.length > 0 && text.data[0] == '#') {
        return parse_hex_color((tn_text){text.data + 1, text.length - 1}, color);
    }
    double numbers[4];
    return tn_pack_color(numbers, tn_parse_numbers(text, numbers, 4), color);
}
