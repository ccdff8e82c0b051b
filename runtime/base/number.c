#include "number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "bigint.h"

enum {
    // A tie between two doubles has at most 768 digits; later ones can only break it.
    DECIDING_DIGITS = 770,
    WORD_DIGITS = 19,
    LAST_EXACT_TEN = 22,
    LAST_WORD_FIVE = 27
};

#define EXACT_INTEGER_LIMIT ((uint64_t)1 << 53)
#define LOG2_OF_FIVE 2.3219280948873623

static const double EXACT_TENS[LAST_EXACT_TEN + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// Returns `twice` / 2, rounded to nearest with ties to even. `has_fraction` is the sticky bit.
static uint64_t halve_to_nearest(uint64_t twice, bool has_fraction) {
    return twice / 2 + ((twice & 1) && (has_fraction || (twice & 2)));
}

// ---- Reading ----

// The double nearest to digits * 10^exponent, which must be from about 1e-345 to 1e330.
static double round_to_double(tn_bigint *digits, int exponent) {
    // Scale to 58 to 62 bits, which leaves guard bits for rounding.
    int twos = 60 - tn_bigint_count_bits(digits) - (int)(exponent * LOG2_OF_FIVE);
    bool has_fraction;
    uint64_t scaled = tn_bigint_scale(digits, exponent, twos, &has_fraction);
    int unit = exponent - twos; // of the lowest bit, as a power of two
    // Keep one rounding bit below the double's last.
    for (; scaled >= 2 * EXACT_INTEGER_LIMIT || unit < DBL_MIN_EXP - DBL_MANT_DIG - 1; unit++) {
        has_fraction |= scaled & 1;
        scaled >>= 1;
    }
    return ldexp((double)halve_to_nearest(scaled, has_fraction), unit + 1);
}

static double convert_long_digits(tn_text digits, int64_t exponent) {
    tn_bigint bigint;
    tn_bigint_set(&bigint, 0);
    int count = 0;
    bool is_truncated = false;
    for (size_t i = 0; i < digits.length; i++) {
        char c = digits.data[i];
        if (c == '.' || (c == '0' && count == 0)) {
            continue;
        }
        if (count < DECIDING_DIGITS) {
            tn_bigint_multiply_add(&bigint, 10, (uint32_t)(c - '0'));
            count++;
        } else {
            is_truncated |= c != '0';
            exponent++;
        }
    }
    if (count == 0 || count + exponent < -324) {
        return 0;
    }
    if (count + exponent > DBL_MAX_10_EXP + 1) {
        return INFINITY;
    }
    tn_bigint_multiply_add(&bigint, 10, is_truncated);
    return round_to_double(&bigint, (int)exponent - 1);
}

static size_t scan_sign(tn_text text, size_t at) {
    return at + (at < text.length && (text.data[at] == '-' || text.data[at] == '+'));
}

static size_t scan_digits(tn_text text, size_t at, uint64_t *value) {
    for (; at < text.length && tn_is_digit(text.data[at]); at++) {
        *value = *value * 10 + (uint64_t)(text.data[at] - '0');
    }
    return at;
}

static size_t scan_exponent(tn_text text, size_t start, int64_t *exponent) {
    if (start == text.length || (text.data[start] | 0x20) != 'e') {
        return start;
    }
    size_t first = scan_sign(text, start + 1);
    size_t at = first;
    int64_t size = 0;
    for (; at < text.length && tn_is_digit(text.data[at]); at++) {
        size = size < (int64_t)EXACT_INTEGER_LIMIT ? size * 10 + (text.data[at] - '0') : size;
    }
    *exponent += text.data[first - 1] == '-' ? -size : size;
    return at > first ? at : start;
}

size_t tn_scan_number(tn_text text, double *number) {
    uint64_t digits = 0;
    size_t first = scan_sign(text, 0);
    size_t point = scan_digits(text, first, &digits);
    bool has_point = point < text.length && text.data[point] == '.';
    size_t last = has_point ? scan_digits(text, point + 1, &digits) : point;
    size_t count = last - first - has_point;
    if (count == 0) {
        return 0;
    }
    int64_t exponent = -(int64_t)(last - point - has_point);
    size_t end = scan_exponent(text, last, &exponent);
    double size;
    if (count <= WORD_DIGITS && digits <= EXACT_INTEGER_LIMIT && exponent >= -LAST_EXACT_TEN &&
        exponent <= LAST_EXACT_TEN) {
        // Clinger's fast path: both operands are exact, so the result is correctly rounded.
        size = exponent < 0 ? (double)digits / EXACT_TENS[-exponent]
                            : (double)digits * EXACT_TENS[exponent];
    } else {
        size = convert_long_digits((tn_text){text.data + first, last - first}, exponent);
    }
    *number = text.data[0] == '-' ? -size : size;
    return end;
}

bool tn_parse_number(tn_text text, double *number) {
    text = tn_text_trim(text);
    return text.length > 0 && tn_scan_number(text, number) == text.length && isfinite(*number);
}

// ---- Writing ----

// digits * 10^exponent
typedef struct decimal_form {
    uint64_t digits;
    int exponent;
} decimal_form;

// The power of ten of a number's first digit, or one less, from the exponent that frexp gives.
static int estimate_decimal_exponent(int binary_exponent) {
    return (int)floor((binary_exponent - 1) * 0.30102999566398120);
}

static decimal_form round_to_decimal(double size, int count) {
    int binary_exponent;
    tn_bigint bigint;
    tn_bigint_set(&bigint, (uint64_t)(frexp(size, &binary_exponent) * (double)EXACT_INTEGER_LIMIT));
    int tens = count - 1 - estimate_decimal_exponent(binary_exponent);
    bool has_fraction;
    uint64_t twice =
        tn_bigint_scale(&bigint, tens, tens + binary_exponent - DBL_MANT_DIG + 1, &has_fraction);
    if (twice / 2 >= (uint64_t)EXACT_TENS[count]) {
        has_fraction |= twice % 10 != 0;
        twice /= 10;
        tens--;
    }
    return (decimal_form){halve_to_nearest(twice, has_fraction), -tens};
}

static bool round_trips(decimal_form form, double size) {
    tn_bigint bigint;
    tn_bigint_set(&bigint, form.digits);
    return round_to_double(&bigint, form.exponent) == size;
}

static decimal_form search_shortest_decimal(double size) {
    // A normal double that needs under 15 digits shows it by ending in zeros.
    for (int count = size < DBL_MIN ? 1 : DBL_DIG; count < 17; count++) {
        decimal_form nearest = round_to_decimal(size, count);
        if (round_trips(nearest, size)) {
            return nearest;
        }
        // The rounding interval of a power of two extends twice as far above it as below.
        decimal_form above = {nearest.digits + 1, nearest.exponent};
        if (round_trips(above, size)) {
            return above;
        }
    }
    return round_to_decimal(size, 17);
}

// The whole part of a * b / 2^shift, for a shift from 1 to 63.
static uint64_t scale_exactly(uint64_t a, uint64_t b, int shift, bool *has_fraction) {
    TN_ASSERT(shift >= 1 && shift <= 63);
    uint64_t cross = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    uint64_t other_cross = (uint32_t)a * (b >> 32) + (uint32_t)cross;
    uint64_t high = (a >> 32) * (b >> 32) + (cross >> 32) + (other_cross >> 32);
    uint64_t low = a * b;
    *has_fraction = low << (64 - shift) != 0;
    return high << (64 - shift) | low >> shift;
}

static uint64_t compute_power_of_five(int exponent) {
    uint64_t power = 1;
    for (uint64_t square = 5; exponent > 0; exponent >>= 1, square *= square) {
        power *= exponent & 1 ? square : 1;
    }
    return power;
}

// Scales the rounding interval of `size` until it contains 17-digit integers, then drops digits
// while it still contains one. From about 1e-10 to 1e15, 128-bit arithmetic is exact.
static decimal_form compute_shortest_decimal(double size) {
    int binary_exponent;
    uint64_t significand = (uint64_t)(frexp(size, &binary_exponent) * (double)EXACT_INTEGER_LIMIT);
    int tens = 16 - estimate_decimal_exponent(binary_exponent);
    int shift = 55 - binary_exponent - tens; // the significand is counted in quarters below
    if (tens < 0 || tens > LAST_WORD_FIVE || shift < 1 || shift > 63) {
        return search_shortest_decimal(size);
    }
    uint64_t five = compute_power_of_five(tens);
    bool loses_ties = significand & 1;
    bool has_fraction;
    uint64_t gap_below = significand == EXACT_INTEGER_LIMIT / 2 ? 1 : 2;
    uint64_t min_value = scale_exactly(4 * significand - gap_below, five, shift, &has_fraction);
    min_value += has_fraction || loses_ties;
    uint64_t max_value = scale_exactly(4 * significand + 2, five, shift, &has_fraction);
    max_value -= !has_fraction && loses_ties;
    uint64_t unit = 1;
    for (; (min_value + 9) / 10 <= max_value / 10; unit *= 10, tens--) {
        min_value = (min_value + 9) / 10;
        max_value /= 10;
    }
    uint64_t twice = scale_exactly(8 * significand, five, shift, &has_fraction);
    uint64_t digits = twice / (2 * unit);
    uint64_t rest = twice % (2 * unit);
    digits += rest > unit || (rest == unit && (has_fraction || (digits & 1)));
    return (decimal_form){digits < min_value   ? min_value
                          : digits > max_value ? max_value
                                               : digits,
                          -tens};
}

// Writes the digits backwards into the 20 bytes before `end`.
static tn_text format_decimal_digits(uint64_t value, char *end) {
    char *start = end;
    do {
        *--start = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    return (tn_text){start, (size_t)(end - start)};
}

static void write_zeros(tn_writer *writer, int count) {
    for (int i = 0; i < count; i++) {
        tn_write_char(writer, '0');
    }
}

static void write_with_point(tn_writer *writer, tn_text digits, size_t whole) {
    tn_write_text(writer, (tn_text){digits.data, whole});
    if (whole < digits.length) {
        tn_write_char(writer, '.');
        tn_write_text(writer, (tn_text){digits.data + whole, digits.length - whole});
    }
}

static void write_decimal_form(tn_writer *writer, bool is_negative, decimal_form form) {
    char buffer[20];
    tn_text digits = format_decimal_digits(form.digits, buffer + sizeof buffer);
    int whole = form.digits == 0 ? 1 : (int)digits.length + form.exponent;
    while (digits.length > 1 && digits.data[digits.length - 1] == '0') {
        digits.length--;
    }
    if (is_negative) {
        tn_write_char(writer, '-');
    }
    if (whole > 21 || whole < -5) {
        write_with_point(writer, digits, 1);
        tn_write(writer, whole > 0 ? "e" : "e-");
        tn_write_text(writer,
                      format_decimal_digits((uint64_t)abs(whole - 1), buffer + sizeof buffer));
    } else if (whole <= 0) {
        tn_write(writer, "0.");
        write_zeros(writer, -whole);
        tn_write_text(writer, digits);
    } else if ((size_t)whole < digits.length) {
        write_with_point(writer, digits, (size_t)whole);
    } else {
        tn_write_text(writer, digits);
        write_zeros(writer, whole - (int)digits.length);
    }
}

void tn_write_number(tn_writer *writer, double number) {
    double size = fabs(number);
    bool is_whole = size < (double)EXACT_INTEGER_LIMIT && (double)(int64_t)size == size;
    write_decimal_form(writer, number < 0,
                       is_whole ? (decimal_form){(uint64_t)size, 0}
                                : compute_shortest_decimal(size));
}

void tn_write_rounded(tn_writer *writer, double number, int digits) {
    write_decimal_form(writer, number < 0, round_to_decimal(fabs(number), digits));
}
