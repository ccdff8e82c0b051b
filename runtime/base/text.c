#include "text.h"

#include <string.h>

bool tn_text_split(tn_text *rest, char separator, tn_text *piece) {
    if (!rest->data) {
        return false;
    }
    const char *end = memchr(rest->data, separator, rest->length);
    size_t length = end ? (size_t)(end - rest->data) : rest->length;
    *piece = tn_text_trim((tn_text){rest->data, length});
    *rest = end ? (tn_text){end + 1, rest->length - length - 1} : (tn_text){NULL, 0};
    return true;
}

int tn_parse_hex_digit(char c) {
    int lower = c | 0x20;
    if (tn_is_digit(c)) {
        return c - '0';
    }
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

void tn_write_text(tn_writer *writer, tn_text text) {
    if (writer->length < writer->capacity && text.length > 0) {
        size_t free_size = writer->capacity - writer->length;
        memcpy(writer->buffer + writer->length, text.data,
               text.length < free_size ? text.length : free_size);
    }
    writer->length += text.length;
}

void tn_write(tn_writer *writer, const char *string) {
    tn_write_text(writer, tn_make_text(string));
}

void tn_write_char(tn_writer *writer, char c) {
    if (writer->length < writer->capacity) {
        writer->buffer[writer->length] = c;
    }
    writer->length++;
}

tenon_status tn_writer_finish(tn_writer *writer, size_t *length) {
    bool fits = writer->length < writer->capacity;
    if (writer->capacity > 0) {
        writer->buffer[fits ? writer->length : writer->capacity - 1] = '\0';
    }
    if (length) {
        *length = writer->length;
    }
    return fits ? TENON_OK : TENON_BUFFER_TOO_SMALL;
}

// ---- Utf8 ----

size_t tn_utf8_decode(const char *text, size_t length, uint32_t *character) {
    static const uint32_t SMALLEST_OF_SIZE[] = {0, 0, 0x80, 0x800, 0x10000};
    TN_ASSERT(length > 0);
    uint32_t lead = (uint8_t)text[0];
    if (lead < 0x80) {
        *character = lead;
        return 1;
    }
    size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || size > length) {
        return 0;
    }
    uint32_t code = lead & (0x7Fu >> size);
    for (size_t i = 1; i < size; i++) {
        if (((uint8_t)text[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | ((uint8_t)text[i] & 0x3Fu);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < SMALLEST_OF_SIZE[size] || code > 0x10FFFF || is_surrogate) {
        return 0;
    }
    *character = code;
    return size;
}

static bool is_ascii_block(const char *text) {
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    return (bytes & 0x8080808080808080u) == 0;
}

size_t tn_measure_utf8_prefix(const char *text, size_t length) {
    size_t at = 0;
    while (at < length) {
        uint32_t character;
        size_t size = length - at >= 8 && is_ascii_block(text + at)
                          ? 8
                          : tn_utf8_decode(text + at, length - at, &character);
        if (size == 0) {
            break;
        }
        at += size;
    }
    return at;
}

void tn_utf8_make_printable(char *text) {
    size_t length = strlen(text);
    for (size_t at = 0; at < length;) {
        uint32_t character = 0;
        size_t size = tn_utf8_decode(text + at, length - at, &character);
        if (size == 0 || character < 0x20 || (character >= 0x7F && character < 0xA0)) {
            text[at++] = '?';
        } else {
            at += size;
        }
    }
}
