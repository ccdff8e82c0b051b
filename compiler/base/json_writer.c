#include "json_writer.h"

#include <math.h>
#include <stdlib.h>

#include "printable.h"
#include "runtime/base/number.h"
#include "runtime/base/text.h"

constexpr size_t MAX_NUMBER_LENGTH = 64;

// 1 for the bytes that a string contains verbatim: printable ASCII, except '"' and '\'.
// clang-format off
static const uint8_t IS_VERBATIM[256] = {
    [0x20] = 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    [0x30] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    [0x40] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    [0x50] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1,
    [0x60] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    [0x70] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0};
// clang-format on

// Appends the first character of `text`, escaped if necessary. Returns its size in bytes.
static size_t append_character(const tn_json_writer *json, const char *text, size_t length) {
    uint32_t c;
    size_t size = tn_utf8_decode(text, length, &c);
    if (size == 0) {
        tn_append(json->out, TN_REPLACEMENT_TEXT);
        return 1;
    }
    if (c == '"' || c == '\\' || c == '\n' || (c == '\t' && json->is_pretty)) {
        tn_append_char(json->out, '\\');
        tn_append_char(json->out, (char)(c == '\n' ? 'n' : c == '\t' ? 't' : c));
    } else if (tn_is_unprintable(c)) {
        tn_append_format(json->out, "\\u%04x", (unsigned)c);
    } else {
        tn_append_bytes(json->out, text, size);
    }
    return size;
}

static void append_quoted(const tn_json_writer *json, const char *text, size_t length) {
    tn_string_builder *out = json->out;
    if (!tn_builder_reserve(out, length + 2)) {
        return;
    }
    // Most strings need no escapes, so copy first. The closing quote is the scan's sentinel.
    char *copy = out->data + out->length + 1;
    copy[-1] = copy[length] = '"';
    memcpy(copy, text, length);
    size_t offset = 0;
    while (IS_VERBATIM[(uint8_t)copy[offset]]) {
        offset++;
    }
    if (offset == length) {
        out->length += length + 2;
        return;
    }
    out->length += 1 + offset;
    while (offset < length) {
        offset += append_character(json, text + offset, length - offset);
    }
    tn_append_char(out, '"');
}

static void append_line_break(tn_json_writer *json) {
    tn_append_char(json->out, '\n');
    tn_append_spaces(json->out, 2 * (size_t)(json->pending_indent - 1));
    json->pending_indent = 0;
}

static inline void append_separator(const tn_json_writer *json, char separator) {
    tn_append_char(json->out, separator);
    if (json->is_pretty && json->pending_indent == 0) {
        tn_append_char(json->out, ' ');
    }
}

static void begin_value(tn_json_writer *json, const char *key) {
    if (json->needs_comma) {
        append_separator(json, ',');
    }
    json->needs_comma = json->depth > 0;
    if (json->pending_indent > 0) {
        append_line_break(json);
    }
    if (key != nullptr) {
        append_quoted(json, key, strlen(key));
        append_separator(json, ':');
    }
}

static void open_bracket(tn_json_writer *json, const char *key, char bracket) {
    begin_value(json, key);
    tn_append_char(json->out, bracket);
    json->needs_comma = false;
    json->depth++;
}

static void close_bracket(tn_json_writer *json, char bracket) {
    TN_ASSERT(json->depth > 0);
    if (json->pending_indent > 0) {
        append_line_break(json);
    }
    tn_append_char(json->out, bracket);
    json->needs_comma = --json->depth > 0;
    if (json->depth == 0) {
        tn_append_char(json->out, '\n');
    }
}

tenon_status tn_json_finish(tn_json_writer *json) {
    tn_json_check(json, json->scratch.status);
    free(json->scratch.data);
    json->scratch = (tn_string_builder){};
    return json->out->status;
}

void tn_json_end_record(tn_json_writer *json) {
    if (tn_json_check(json, json->scratch.status) && json->flush != nullptr) {
        json->flush(json->out);
    }
}

void tn_json_begin_object(tn_json_writer *json, const char *key) {
    open_bracket(json, key, '{');
}

void tn_json_end_object(tn_json_writer *json) {
    close_bracket(json, '}');
}

void tn_json_begin_array(tn_json_writer *json, const char *key) {
    open_bracket(json, key, '[');
}

void tn_json_end_array(tn_json_writer *json) {
    close_bracket(json, ']');
}

void tn_json_break_line(tn_json_writer *json, uint32_t level) {
    json->pending_indent = 1 + level;
}

void tn_json_write_literal(tn_json_writer *json, const char *key, const char *literal) {
    begin_value(json, key);
    tn_append(json->out, literal);
}

void tn_json_write_null(tn_json_writer *json, const char *key) {
    tn_json_write_literal(json, key, "null");
}

void tn_json_write_bool(tn_json_writer *json, const char *key, bool value) {
    tn_json_write_literal(json, key, value ? "true" : "false");
}

void tn_json_write_number(tn_json_writer *json, const char *key, double value) {
    if (!isfinite(value)) {
        tn_json_write_null(json, key);
        return;
    }
    begin_value(json, key);
    tn_string_builder *out = json->out;
    if (tn_builder_reserve(out, MAX_NUMBER_LENGTH)) {
        tn_writer writer = {out->data, out->capacity, out->length};
        tn_write_number(&writer, value);
        TN_ASSERT(writer.length < out->capacity);
        out->length = writer.length;
    }
}

void tn_json_write_text(tn_json_writer *json, const char *key, const char *text, size_t length) {
    begin_value(json, key);
    append_quoted(json, text, length);
}

void tn_json_write_string(tn_json_writer *json, const char *key, const char *text) {
    if (text == nullptr) {
        tn_json_write_null(json, key);
    } else {
        tn_json_write_text(json, key, text, strlen(text));
    }
}

void tn_json_write_optional_string(tn_json_writer *json, const char *key, const char *text) {
    tn_json_write_string(json, key, text[0] != '\0' ? text : nullptr);
}

void tn_json_repeat(tn_json_writer *json, size_t start, size_t end) {
    tn_string_builder *out = json->out;
    TN_ASSERT(start <= end && end <= out->length);
    begin_value(json, nullptr);
    // Reserve first, so that the append does not move its own source.
    if (start < end && tn_builder_reserve(out, end - start)) {
        start += out->data[start] == ',';
        tn_append_bytes(out, out->data + start, end - start);
    }
}
