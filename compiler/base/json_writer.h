// A streaming JSON writer. Each top-level array or object ends in a newline. For any input bytes
// the output is valid JSON and valid UTF-8, with no control or bidirectional formatting characters.
// `key` is always the member's name, or nullptr in an array and at the top level.
#ifndef TN_COMPILER_BASE_JSON_WRITER_H
#define TN_COMPILER_BASE_JSON_WRITER_H

#include "string_builder.h"

// Set `out`, zero the rest, and call tn_json_finish when done. Failures go to `out->status`.
typedef struct tn_json_writer {
    tn_string_builder *out;
    // Optional. Called between the records of a long result; it may consume and clear `out`.
    void (*flush)(tn_string_builder *out);
    bool is_pretty;            // adds a space after ',' and ':', and escapes a tab as \t
    tn_string_builder scratch; // for formatting a string before it is escaped
    uint32_t depth;
    uint32_t pending_indent; // 1 + the indent level that tn_json_break_line requested, or 0
    bool needs_comma;
} tn_json_writer;

// Records a failed `status` in the writer. Returns whether `status` is TENON_OK.
static inline bool tn_json_check(tn_json_writer *json, tenon_status status) {
    return status == TENON_OK || tn_builder_check(json->out, status);
}

// Returns the first failure, or TENON_OK.
static inline tenon_status tn_json_get_status(const tn_json_writer *json) {
    return json->out->status != TENON_OK ? json->out->status : json->scratch.status;
}

// Frees the writer's own memory, but not `out`. Returns the first failure, or TENON_OK.
tenon_status tn_json_finish(tn_json_writer *json);

// Calls `json->flush`, if there is one.
void tn_json_end_record(tn_json_writer *json);

void tn_json_begin_object(tn_json_writer *json, const char *key);
void tn_json_end_object(tn_json_writer *json);
void tn_json_begin_array(tn_json_writer *json, const char *key);
void tn_json_end_array(tn_json_writer *json);

// Starts the next value or closing bracket on a new line, indented by 2 * `level` spaces.
void tn_json_break_line(tn_json_writer *json, uint32_t level);

void tn_json_write_null(tn_json_writer *json, const char *key);
void tn_json_write_bool(tn_json_writer *json, const char *key, bool value);

// Writes the shortest text that round-trips, or null if `value` is not finite.
void tn_json_write_number(tn_json_writer *json, const char *key, double value);

// Writes null if `text` is nullptr.
void tn_json_write_string(tn_json_writer *json, const char *key, const char *text);

// Writes null if `text` is empty.
void tn_json_write_optional_string(tn_json_writer *json, const char *key, const char *text);

// Writes a string of `length` bytes, which may include NUL.
void tn_json_write_text(tn_json_writer *json, const char *key, const char *text, size_t length);

// Writes `literal`, which must be a valid JSON value, unchanged.
void tn_json_write_literal(tn_json_writer *json, const char *key, const char *literal);

// Repeats the member or element at offsets `start` to `end` of `json->out`, which must not have
// been flushed since.
void tn_json_repeat(tn_json_writer *json, size_t start, size_t end);

#endif
