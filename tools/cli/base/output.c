#include "output.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/report/unicode.h"

enum {
    FLUSH_THRESHOLD = 1 << 16
};

static tn_string_builder pending[2];
tn_string_builder *const output = &pending[0];
tn_string_builder *const error_output = &pending[1];

static void flush_json(tn_string_builder *) {
    flush_output_if_full();
}

static tn_json_writer json_writer = {.out = &pending[0], .flush = flush_json};
tn_json_writer *const json_output = &json_writer;

static bool write_pending(tn_string_builder *bytes, FILE *stream) {
    size_t length = bytes->length;
    bytes->length = 0;
    return length == 0 || (fwrite(bytes->data, 1, length, stream) == length && fflush(stream) == 0);
}

void flush_output() {
    require_ok(tn_json_get_status(json_output));
    if (!write_pending(output, stdout)) {
        exit_with_error("can't write to standard output", strerror(errno));
    }
    write_pending(error_output, stderr);
}

void flush_output_if_full() {
    if (output->length + error_output->length >= FLUSH_THRESHOLD) {
        flush_output();
    }
}

static bool supports_color(int descriptor) {
    const char *no_color = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return (no_color == nullptr || no_color[0] == '\0') &&
           (terminal == nullptr || strcmp(terminal, "dumb") != 0) && isatty(descriptor);
}

// Appends the escape sequence for `text_style`, if the stream of `out` supports color.
static void put_style(tn_string_builder *out, style text_style) {
    static const char *const codes[] = {
        [STYLE_NORMAL] = "\033[0m",   [STYLE_BOLD] = "\033[1m",       [STYLE_DIM] = "\033[2m",
        [STYLE_NAME] = "\033[36m",    [STYLE_GOOD] = "\033[32m",      [STYLE_BAD] = "\033[31m",
        [STYLE_ERROR] = "\033[1;31m", [STYLE_WARNING] = "\033[1;35m", [STYLE_NOTE] = "\033[1;36m"};
    static bool is_initialized, output_color, error_color;
    if (!is_initialized) {
        is_initialized = true;
        output_color = supports_color(STDOUT_FILENO);
        error_color = supports_color(STDERR_FILENO);
    }
    if (out == error_output ? error_color : output_color) {
        put_text(out, codes[text_style]);
    }
}

// Replaces whitespace controls by ' ', and other unprintable characters by '?'.
static void put_sanitized(tn_string_builder *out, const char *text, size_t length) {
    for (size_t offset = 0; offset < length;) {
        uint32_t character;
        size_t size = decode_character(text + offset, length - offset, &character);
        if (character >= '\t' && character <= '\r') {
            put_char(out, ' ');
        } else if (tn_is_unprintable(character) || character == REPLACEMENT_CHARACTER) {
            put_char(out, '?');
        } else {
            put_bytes(out, text + offset, size);
        }
        offset += size;
    }
}

void put_styled(tn_string_builder *out, style text_style, const char *text) {
    bool styled = text_style != STYLE_NORMAL && text[0] != '\0';
    if (styled) {
        put_style(out, text_style);
    }
    put_sanitized(out, text, strlen(text));
    if (styled) {
        put_style(out, STYLE_NORMAL);
    }
}

void put_vformat(tn_string_builder *out, style text_style, const char *format, va_list values) {
    static tn_string_builder text;
    text.length = 0;
    tn_append_vformat(&text, format, values);
    put_styled(out, text_style, require_string(&text));
}

void put_format(tn_string_builder *out, style text_style, const char *format, ...) {
    va_list values;
    va_start(values, format);
    put_vformat(out, text_style, format, values);
    va_end(values);
}

void print_line(style text_style, const char *text) {
    put_styled(output, text_style, text);
    put_char(output, '\n');
}

void print_format_line(style text_style, const char *format, ...) {
    va_list values;
    va_start(values, format);
    put_vformat(output, text_style, format, values);
    va_end(values);
    put_char(output, '\n');
}

void put_count(tn_string_builder *out, size_t count, const char *noun) {
    put_format(out, STYLE_NORMAL, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void print_heading(const char *title) {
    put_char(output, '\n');
    print_line(STYLE_BOLD, title);
}

void print_lines(const char *text, size_t indent) {
    while (*text != '\0') {
        size_t length = strcspn(text, "\n");
        put_spaces(output, length > 0 ? indent : 0);
        put_sanitized(output, text, length);
        put_char(output, '\n');
        text += length + (text[length] == '\n');
    }
}

// ---- Memory ----

void exit_with_error(const char *summary, const char *cause) {
    fprintf(stderr, "tenon: error: %s: %s\n", summary, cause);
    exit(EXIT_FAILURE);
}

void *resize_array(void *memory, size_t count, size_t size) {
    void *resized = count < SIZE_MAX / size ? realloc(memory, (count + 1) * size) : nullptr;
    if (resized == nullptr) {
        exit_with_error("cannot continue", "out of memory");
    }
    return resized;
}

void put_spaces(tn_string_builder *out, size_t count) {
    memset(reserve_bytes(out, count), ' ', count);
    out->length += count;
}

char *assign_text(tn_string_builder *copy, const char *text, size_t length) {
    copy->length = 0;
    put_bytes(copy, text, length);
    copy->data[length] = '\0';
    return copy->data;
}

// ---- Format ----

const char *get_assembly_text(const tenon_assembly *assembly) {
    static tn_string_builder text;
    format_assembly(&text, assembly);
    return require_string(&text);
}

const char *get_part_path(const tenon_assembly *assembly, uint32_t part) {
    static tn_string_builder text;
    format_part_path(&text, assembly, part);
    return require_string(&text);
}

const char *get_value_text(const tenon_db *db, const tenon_value *value) {
    static tn_string_builder text;
    format_value(&text, db, value);
    return require_string(&text);
}

const char *get_problem_text(tenon_outcome *outcome, uint32_t index) {
    static tn_string_builder text;
    format_problem(&text, outcome, index);
    return require_string(&text);
}

// ---- Errors ----

void print_error(const char *format, ...) {
    put_styled(error_output, STYLE_BOLD, "tenon: ");
    put_styled(error_output, STYLE_ERROR, "error: ");
    va_list values;
    va_start(values, format);
    put_vformat(error_output, STYLE_BOLD, format, values);
    va_end(values);
    put_char(error_output, '\n');
    flush_output();
}

cli_status report_status(tenon_status status, const tenon_error *error) {
    return status == TENON_OK ? CLI_OK : FAIL(CLI_FAILURE, "%s", error->message);
}
