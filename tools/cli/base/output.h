// Allocation and string building for the program, which exits if memory runs out.
#ifndef TN_TOOLS_CLI_BASE_OUTPUT_H
#define TN_TOOLS_CLI_BASE_OUTPUT_H

#include <stdarg.h>

#include <tenon/base.h>

#include "tools/report/report.h"

// Prints "tenon: error: `summary`: `cause`" to standard error, and exits with status 1.
[[noreturn]] void exit_with_error(const char *summary, const char *cause);

// realloc for `count` elements of `size` bytes.
[[gnu::returns_nonnull]] void *resize_array(void *memory, size_t count, size_t size);

// Reserves `size` more bytes and a NUL, and returns the end of the contents.
static inline char *reserve_bytes(tn_string_builder *bytes, size_t size) {
    if (!tn_builder_reserve(bytes, size)) {
        exit_with_error("cannot continue", "out of memory");
    }
    return bytes->data + bytes->length;
}

static inline void put_bytes(tn_string_builder *out, const char *bytes, size_t length) {
    memcpy(reserve_bytes(out, length), bytes, length);
    out->length += length;
}

static inline void put_char(tn_string_builder *out, char c) {
    put_bytes(out, &c, 1);
}

// For trusted text only. User text goes through put_styled or the JSON writer.
static inline void put_text(tn_string_builder *out, const char *text) {
    put_bytes(out, text, strlen(text));
}

void put_spaces(tn_string_builder *out, size_t count);

// Replaces the contents of `copy` by `text`, and returns them NUL-terminated.
char *assign_text(tn_string_builder *copy, const char *text, size_t length);

// ---- Output ----
// Buffered standard output and error, with color on a terminal and sanitizing of untrusted text.

// The pending bytes of standard output and standard error.
extern tn_string_builder *const output;
extern tn_string_builder *const error_output;

// Writes both buffers, in that order. Exits if standard output can't be written.
void flush_output();

// Flushes if the buffers hold 64 KiB or more. Call it between the records of long output.
void flush_output_if_full();

// Writes to `output`. A failure that it records is fatal at the next flush.
extern tn_json_writer *const json_output;

typedef enum style {
    STYLE_NORMAL,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_NAME,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_ERROR,
    STYLE_WARNING,
    STYLE_NOTE
} style;

// Appends sanitized text, styled if the stream is a terminal. Every builder but `error_output` is
// styled as standard output is, so use STYLE_NORMAL for files.
void put_styled(tn_string_builder *out, style text_style, const char *text);
[[gnu::format(printf, 3, 4)]] void put_format(tn_string_builder *out, style text_style,
                                              const char *format, ...);
void put_vformat(tn_string_builder *out, style text_style, const char *format, va_list values);

// Appends "1 item" or "2 items".
void put_count(tn_string_builder *out, size_t count, const char *noun);

// As put_styled and put_format to `output`, followed by a newline.
void print_line(style text_style, const char *text);
[[gnu::format(printf, 2, 3)]] void print_format_line(style text_style, const char *format, ...);

// Prints a blank line, then `title`.
void print_heading(const char *title);

// Prints each line of `text`, sanitized and indented.
void print_lines(const char *text, size_t indent);

// ---- Exit statuses and error messages ----

typedef enum cli_status {
    CLI_OK = 0,
    CLI_FAILURE = 1, // invalid data or assembly, or a failed check
    CLI_USAGE_ERROR = 2
} cli_status;

// Prints "tenon: error: " and a printf message, and evaluates to `status`.
#define FAIL(status, ...) (print_error(__VA_ARGS__), (status))

[[gnu::format(printf, 1, 2)]] void print_error(const char *format, ...);

// Returns CLI_OK for TENON_OK; otherwise prints `error` and returns CLI_FAILURE.
cli_status report_status(tenon_status status, const tenon_error *error);

// Exits unless `status` is TENON_OK. For calls that can fail only by running out of memory.
static inline void require_ok(tenon_status status) {
    if (status != TENON_OK) {
        exit_with_error("cannot continue", tenon_status_name(status));
    }
}

// Returns the contents of `text` as a string, or exits if building it failed.
static inline const char *require_string(tn_string_builder *text) {
    const char *string = tn_builder_get_string(text);
    require_ok(text->status);
    return string;
}

// ---- Format ----
// The formatters of tools/report, for terminal text. Each exits on failure, and returns a string
// that is valid until the next call of the same function.

const char *get_assembly_text(const tenon_assembly *assembly);
const char *get_part_path(const tenon_assembly *assembly, uint32_t part);
const char *get_value_text(const tenon_db *db, const tenon_value *value);
const char *get_problem_text(tenon_outcome *outcome, uint32_t index);

#endif
