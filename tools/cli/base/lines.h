// A buffered line reader for standard input.
#ifndef TN_TOOLS_CLI_BASE_LINES_H
#define TN_TOOLS_CLI_BASE_LINES_H

#include <tenon/assembly.h>

#include "output.h"

// Zero-initialize it, and free() `bytes.data`.
typedef struct line_reader {
    tn_string_builder bytes;
    size_t start; // offset of the first unconsumed byte
    size_t line_count;
    bool follows_carriage_return; // the last line ended in CR, so a following LF is part of that
                                  // line ending
    bool is_skipping;             // the last line was too long, and its remainder must be discarded
    bool is_at_end;
} line_reader;

typedef struct input_line {
    const char *text; // NUL-terminated, and valid until the next read_line
    size_t length;    // exceeds strlen(text) if the line contains a NUL
    size_t number;
    bool is_too_long; // it exceeds TENON_MAX_TEXT_LENGTH, and `text` is empty
} input_line;

// Reads the next non-blank line, without its byte order mark, line ending and surrounding spaces.
// Output is flushed only before blocking on input, which suits both a coprocess and a large file.
bool read_line(line_reader *reader, input_line *line);

// Returns false and sets `error` if `line` is too long or contains a NUL.
bool validate_line(const input_line *line, tenon_error *error);

#endif
