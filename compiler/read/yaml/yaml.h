// The YAML reader, which builds trees from libyaml's events.
#ifndef TN_COMPILER_READ_YAML_YAML_H
#define TN_COMPILER_READ_YAML_YAML_H

#include <yaml.h>

#include "compiler/read/reader.h"

void tn_read_yaml(tn_reader *reader);

// ---- Parallel parsing (parallel.c) ----

#define TN_YAML_CHUNK_SIZE ((size_t)256 << 10)
constexpr int TN_YAML_MIN_CHUNKS = 8;

// Parses `input`, a modified copy of `chunk` of the source. Returns false if there was a
// diagnostic, or a construct that depends on a whole section or document.
typedef bool tn_yaml_chunk_reader(tn_reader *reader, tn_text chunk, const char *input);

// Adds the same document as sequential parsing. Returns false, with nothing added or reported, if
// the file is small or can't be split.
bool tn_read_yaml_in_parallel(tn_reader *reader, tn_yaml_chunk_reader *read);

// ---- Tab removal (tabs.c) ----

typedef struct tn_yaml_input {
    tn_text text;
    // For each line of the source, how many characters were removed from the lines before it.
    // nullptr if `text` is not a shortened copy.
    const uint32_t *removed_counts;
} tn_yaml_input;

// Returns the source's text without the tabs on blank and comment lines outside block scalars.
tn_yaml_input tn_yaml_strip_tabs(tn_reader *reader);

// ---- Parser state ----

// A complete node, with its size and height when its aliases are expanded.
typedef struct tn_yaml_value {
    tn_node node;
    uint64_t expanded_size;
    uint32_t height;
} tn_yaml_value;

typedef struct tn_yaml_anchor {
    tn_yaml_value value;
    bool is_open; // its node has not ended, so an alias to it forms a cycle
} tn_yaml_anchor;

// A list or map that is being read.
typedef struct tn_yaml_frame {
    tn_yaml_value value;
    uint32_t first_child; // the index of its first child on the reader's stack
    uint32_t anchor;
    tn_node key; // waiting for its value, if `has_key`
    bool has_key;
    bool has_merge;
    bool is_flow;
    bool has_error; // suppresses cascading errors in the rest of the collection
} tn_yaml_frame;

typedef struct tn_yaml {
    tn_reader *reader;
    const tn_source *source;
    bool is_ascii;
    bool is_separable; // nothing so far depends on the whole root or a whole section
    const char *start; // of what is being read, in the source's text
    size_t length;
    tn_yaml_input input; // what libyaml parses instead of that text
    yaml_parser_t yaml;
    yaml_event_t event;
    size_t cursor_index; // `cursor` as a character index, which is what libyaml's marks count
    const char *cursor;
    const char *last_start;
    const char *last_end;
    tn_key_table anchor_names;
    TN_ARRAY(tn_yaml_anchor) anchors;
    uint32_t depth;
    tn_yaml_frame frames[TN_MAX_NESTING + 1]; // frames[0] is the document
} tn_yaml;

static inline const char *tn_yaml_get_position(tn_yaml *parser, const yaml_mark_t *mark) {
    size_t index = mark->index;
    if (TN_UNLIKELY(parser->input.removed_counts)) {
        size_t last_line = parser->source->line_count - 1;
        index += parser->input.removed_counts[mark->line < last_line ? mark->line : last_line];
    }
    if (parser->is_ascii) {
        return parser->start + (index < parser->length ? index : parser->length);
    }
    for (; parser->cursor_index < index && *parser->cursor; parser->cursor_index++) {
        while ((*++parser->cursor & 0xC0) == 0x80) {
        }
    }
    for (; parser->cursor_index > index; parser->cursor_index--) {
        while ((*--parser->cursor & 0xC0) == 0x80) {
        }
    }
    return parser->cursor;
}

static inline tn_location tn_yaml_get_location(const tn_yaml *parser, const char *at) {
    return tn_get_source_location(parser->source, at);
}

static inline const char *tn_yaml_get_text_at(const tn_yaml *parser, tn_location location) {
    return parser->source->text.data + (location - parser->source->start);
}

// Adds `parser->event` to the tree. Returns false at the end of the stream or at a limit.
bool tn_yaml_handle_event(tn_yaml *parser);

// ---- Diagnostics (diagnostics.c) ----
//
// Reports the cause of common mistakes, where libyaml reports only a symptom or accepts the input.
// All pointers are into the source's text. Each function that returns bool returns whether it
// reported an error.

// Checks a whole file for input that libyaml would misread or take quadratic time on.
bool tn_yaml_report_unsupported_input(tn_diagnostics *log, const tn_source *source);

// Checks an unquoted `scalar` that ended at a comma, in { } or [ ], for an unclosed parenthesis.
bool tn_yaml_report_split_call(tn_diagnostics *log, const tn_node *scalar);

// Checks an unquoted key in { } with no ':' after it. `previous` is the preceding entry, or
// nullptr.
void tn_yaml_report_key_without_colon(tn_diagnostics *log, const tn_node *entry,
                                      const tn_node *previous);

// Checks an empty value, whose ':' or '-' ends at `at`, for a color that was parsed as a comment.
bool tn_yaml_report_unquoted_color(tn_diagnostics *log, const tn_source *source, const char *at);

// A libyaml syntax error, and the parser's state at that point.
typedef struct tn_yaml_failure {
    const tn_source *source;
    const char *problem; // libyaml's message
    const char *context; // libyaml's context message, or ""
    const char *at;
    const char *context_at;
    const char *open_bracket; // the innermost { or [ that is open, or nullptr
    const char *last_start;   // of the last complete key or value, or nullptr
    const char *last_end;
} tn_yaml_failure;

// Always reports an error.
void tn_yaml_report_failure(tn_diagnostics *log, const tn_yaml_failure *failure);

#endif
