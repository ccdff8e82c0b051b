#include "lines.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum {
    READ_SIZE = 1 << 16
};

static void fill_buffer(line_reader *reader) {
    tn_string_builder *bytes = &reader->bytes;
    if (reader->start > 0) {
        bytes->length -= reader->start;
        memmove(bytes->data, bytes->data + reader->start, bytes->length);
        reader->start = 0;
    }
    flush_output();
    ssize_t size = read(STDIN_FILENO, reserve_bytes(bytes, READ_SIZE), READ_SIZE);
    if (size < 0) {
        exit_with_error("can't read standard input", strerror(errno));
    }
    bytes->length += (size_t)size;
    if (size == 0) {
        reader->is_at_end = true;
        put_char(bytes, '\n'); // the last line may be unterminated
    }
}

// Finds the length of the next line, blank or not; CR LF counts as a line and then a blank one.
// Stops at `max_length` + 1 bytes. Returns false at the end of input.
static bool find_line_end(line_reader *reader, size_t max_length, size_t *length) {
    for (*length = 0;; fill_buffer(reader)) {
        for (; reader->start + *length < reader->bytes.length; ++*length) {
            char c = reader->bytes.data[reader->start + *length];
            if (c == '\n' || c == '\r' || *length > max_length) {
                return true;
            }
        }
        if (reader->is_at_end) {
            return false;
        }
    }
}

static void skip_rest_of_line(line_reader *reader) {
    for (size_t length; reader->is_skipping && find_line_end(reader, READ_SIZE, &length);) {
        reader->start += length;
        if (length <= READ_SIZE) {
            reader->follows_carriage_return = reader->bytes.data[reader->start++] == '\r';
            reader->is_skipping = false;
        }
    }
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

bool read_line(line_reader *reader, input_line *line) {
    static const char byte_order_mark[] = {'\xEF', '\xBB', '\xBF'};
    skip_rest_of_line(reader);
    for (size_t length; find_line_end(reader, TENON_MAX_TEXT_LENGTH, &length);) {
        char *text = reader->bytes.data + reader->start;
        char *end = text + length;
        reader->line_count += !(reader->follows_carriage_return && *text == '\n');
        reader->follows_carriage_return = *end == '\r';
        *line = (input_line){.text = "", .number = reader->line_count};
        if (length > TENON_MAX_TEXT_LENGTH) {
            reader->start += length;
            reader->is_skipping = line->is_too_long = true;
            return true;
        }
        reader->start += length + 1;
        if (length >= sizeof byte_order_mark &&
            memcmp(text, byte_order_mark, sizeof byte_order_mark) == 0) {
            text += sizeof byte_order_mark;
        }
        while (text < end && is_blank(*text)) {
            text++;
        }
        while (text < end && is_blank(end[-1])) {
            end--;
        }
        if (text < end) {
            *end = '\0';
            line->text = text;
            line->length = (size_t)(end - text);
            return true;
        }
    }
    return false;
}

bool validate_line(const input_line *line, tenon_error *error) {
    if (line->is_too_long) {
        error->status = TENON_PAST_LIMIT;
        (void)snprintf(error->message, sizeof error->message,
                       "the line is longer than the limit of %d bytes (%d MiB) for assembly text",
                       TENON_MAX_TEXT_LENGTH, TENON_MAX_TEXT_LENGTH >> 20);
        return false;
    }
    if (strlen(line->text) == line->length) {
        return true;
    }
    *error = (tenon_error){TENON_BAD_SYNTAX,
                           "the line holds a NUL byte; if the input is UTF-16, save it as UTF-8"};
    return false;
}
