#include "unicode.h"

#include <utf8proc.h>

#include "runtime/base/text.h"

size_t decode_character(const char *text, size_t length, uint32_t *character) {
    size_t size = tn_utf8_decode(text, length, character);
    if (size == 0) {
        *character = REPLACEMENT_CHARACTER;
    }
    return size > 0 ? size : 1;
}

// Terminals follow wcwidth, from which utf8proc differs for spacing marks and conjoining jamo.
static size_t get_character_width(uint32_t c) {
    if (tn_is_unprintable(c) || utf8proc_category((int32_t)c) == UTF8PROC_CATEGORY_MC) {
        return 1;
    }
    bool is_jamo_vowel_or_final = (c >= 0x1160 && c <= 0x11FF) || (c >= 0xD7B0 && c <= 0xD7FF);
    return is_jamo_vowel_or_final ? 0 : (size_t)utf8proc_charwidth((int32_t)c);
}

size_t get_text_width(const char *text, size_t length) {
    size_t width = 0;
    for (size_t offset = 0; offset < length;) {
        uint32_t character;
        offset += decode_character(text + offset, length - offset, &character);
        width += get_character_width(character);
    }
    return width;
}
