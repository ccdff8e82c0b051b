#include "name.h"

bool tn_matches_name(tn_text spelling, const char *name) {
    for (size_t i = 0; i < spelling.length; i++) {
        if (name[i] == '\0' ||
            (spelling.data[i] != name[i] && tn_fold_char(spelling.data[i]) != name[i])) {
            return false;
        }
    }
    return name[spelling.length] == '\0';
}

bool tn_fold_name(tn_text spelling, tn_name *name) {
    bool fits = spelling.length <= TENON_MAX_NAME;
    name->length = fits ? spelling.length : 0;
    for (size_t i = 0; i < name->length; i++) {
        name->data[i] = tn_fold_char(spelling.data[i]);
    }
    name->data[name->length] = '\0';
    return fits;
}

// Every non-ASCII character counts as a letter, except the blocks of spaces, punctuation and
// symbols. That rejects typographic quotes and dashes, and is independent of the Unicode version.
static bool is_non_ascii_letter(uint32_t c) {
    static const uint32_t NOT_LETTERS[][2] = {
        {0x80, 0xA9},     {0xAB, 0xB4},      {0xB6, 0xB9},     {0xBB, 0xBF},     {0xD7, 0xD7},
        {0xF7, 0xF7},     {0x2000, 0x200B},  {0x200E, 0x2BFF}, {0x2E00, 0x2E7F}, {0x3000, 0x3004},
        {0x3008, 0x3020}, {0xE000, 0xF8FF},  {0xFE00, 0xFE6F}, {0xFEFF, 0xFF0F}, {0xFF1A, 0xFF20},
        {0xFFF0, 0xFFFF}, {0x1F000, 0x1FAFF}};
    for (size_t i = 0; i < TN_COUNT_OF(NOT_LETTERS); i++) {
        if (c >= NOT_LETTERS[i][0] && c <= NOT_LETTERS[i][1]) {
            return false;
        }
    }
    return true;
}

static bool is_ascii_name_char(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || tn_is_digit(c) || c == '_';
}

size_t tn_measure_name_char(tn_text text) {
    if (text.length == 0) {
        return 0;
    }
    char c = text.data[0];
    if ((uint8_t)c < 0x80) {
        return is_ascii_name_char(c);
    }
    uint32_t character = 0;
    size_t size = tn_utf8_decode(text.data, text.length, &character);
    return size > 0 && is_non_ascii_letter(character) ? size : 0;
}

size_t tn_measure_word(tn_text text) {
    size_t length = 0;
    while (length < text.length && is_ascii_name_char(text.data[length])) {
        length++;
    }
    size_t size;
    while ((size = tn_measure_name_char((tn_text){text.data + length, text.length - length})) > 0) {
        length += size;
    }
    return length;
}

size_t tn_measure_name_prefix(tn_text spelling) {
    size_t at = tn_measure_word(spelling);
    while (at < spelling.length && tn_fold_char(spelling.data[at]) == '_') {
        at++;
        at += tn_measure_word((tn_text){spelling.data + at, spelling.length - at});
    }
    return at;
}

static size_t get_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

void tn_init_edit_distance_row(tn_edit_distance_row *row, const tn_name *query) {
    for (size_t j = 0; j <= query->length; j++) {
        row->distances[j] = (uint16_t)j;
    }
    row->last_char = '\0';
}

size_t tn_extend_edit_distance_row(tn_edit_distance_row *row, const tn_edit_distance_row *above,
                                   const tn_edit_distance_row *two_above, const tn_name *query,
                                   char next) {
    size_t min_value = row->distances[0] = (uint16_t)(above->distances[0] + 1);
    row->last_char = next;
    for (size_t j = 1; j <= query->length; j++) {
        size_t cost = get_min_size(get_min_size(above->distances[j], row->distances[j - 1]) + 1,
                                   (size_t)above->distances[j - 1] + (query->data[j - 1] != next));
        if (j > 1 && query->data[j - 2] == next && query->data[j - 1] == above->last_char &&
            above->distances[0] > 0) {
            cost = get_min_size(cost, (size_t)two_above->distances[j - 2] + 1);
        }
        row->distances[j] = (uint16_t)cost;
        min_value = get_min_size(min_value, cost);
    }
    return min_value;
}

// Returns `limit` as soon as the distance is known to be at least that.
static size_t compute_edit_distance(const tn_name *query, tn_text name, size_t limit) {
    tn_edit_distance_row rows[3];
    tn_init_edit_distance_row(&rows[0], query);
    for (size_t i = 1; i <= name.length; i++) {
        if (tn_extend_edit_distance_row(&rows[i % 3], &rows[(i + 2) % 3], &rows[(i + 1) % 3], query,
                                        name.data[i - 1]) >= limit) {
            return limit;
        }
    }
    return rows[name.length % 3].distances[query->length];
}

void tn_init_suggester(tn_name_suggester *nearest, tn_text spelling) {
    tn_fold_name(spelling, &nearest->query);
    nearest->best = NULL;
    // Accept about one edit per three characters.
    nearest->distance = nearest->query.length < 2 ? 2 : (nearest->query.length + 1) / 3 + 1;
}

void tn_add_suggester_candidate(tn_name_suggester *nearest, const char *name) {
    tn_text candidate = tn_make_text(name);
    size_t query_length = nearest->query.length;
    size_t gap = candidate.length > query_length ? candidate.length - query_length
                                                 : query_length - candidate.length;
    if (gap >= nearest->distance || candidate.length > TENON_MAX_NAME) {
        return;
    }
    size_t distance = compute_edit_distance(&nearest->query, candidate, nearest->distance);
    if (distance < nearest->distance) {
        nearest->best = name;
        nearest->distance = distance;
    }
}
