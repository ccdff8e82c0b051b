// Text to read, which need not end in a NUL, and a writer that fills the caller's buffer.
#ifndef TN_BASE_TEXT_H
#define TN_BASE_TEXT_H

#include <string.h>

#include "../include/tenon/base.h"
#include "platform.h"

typedef struct tn_text {
    const char *data;
    size_t length;
} tn_text;

// The two arguments of a "%.*s" in a message, cut to a length that a person would read.
#define TN_QUOTED(text) (int)((text).length < 120 ? (text).length : 120), (text).data

static inline tn_text tn_make_text(const char *string) {
    return (tn_text){string, strlen(string)};
}

static inline bool tn_text_equals(tn_text a, tn_text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool tn_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool tn_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool tn_text_contains(tn_text text, char c) {
    return text.length > 0 && memchr(text.data, c, text.length) != NULL;
}

static inline tn_text tn_text_trim(tn_text text) {
    while (text.length > 0 && tn_is_space(text.data[0])) {
        text.data++;
        text.length--;
    }
    while (text.length > 0 && tn_is_space(text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

// Takes the next piece off `rest`, up to a separator, and trims it. After the last piece
// `rest->at` is NULL, and the next call is false. Empty text has one empty piece.
bool tn_text_split(tn_text *rest, char separator, tn_text *piece);

// 0 to 15, or -1.
int tn_parse_hex_digit(char c);

// Counts all that is written, and stores what fits.
typedef struct tn_writer {
    char *buffer;
    size_t capacity;
    size_t length;
} tn_writer;

void tn_write_text(tn_writer *writer, tn_text text);
void tn_write(tn_writer *writer, const char *string);
void tn_write_char(tn_writer *writer, char c);

// Ends the buffer as tenon/base.h promises for every call that writes text.
tenon_status tn_writer_finish(tn_writer *writer, size_t *length);

// ---- Utf8 ----

// Reads one character from `length` (> 0) bytes. Returns its size, or 0 if they are not UTF-8.
size_t tn_utf8_decode(const char *text, size_t length, uint32_t *character);

// Returns the byte length of the longest valid UTF-8 prefix of `text`.
size_t tn_measure_utf8_prefix(const char *text, size_t length);

// Replaces control characters and invalid bytes by '?', so that untrusted text in a message can't
// inject terminal escape sequences.
void tn_utf8_make_printable(char *text);

#endif
