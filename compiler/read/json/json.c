#include "json.h"

#include <yajl/yajl_parse.h>

#include "compiler/base/yajl_allocator.h"

// An array or object that is being read.
typedef struct json_frame {
    tn_node node;
    uint32_t first_child; // an index into the reader's stack
    tn_node key;          // its text is nullptr unless the key has no value yet
} json_frame;

typedef struct json_parser {
    tn_reader *reader;
    const tn_source *source;
    yajl_handle handle;
    const char *token_end; // of the last event's token
    uint32_t depth;
    json_frame frames[TN_MAX_NESTING + 1]; // frames[0] is the document
} json_parser;

// ---- Events ----

// Returns a node at the start of the current event's token. Separators have no events.
static tn_node consume_token(json_parser *parser, size_t length) {
    const char *start = parser->token_end;
    while (*start == ',' || *start == ':' || (uint8_t)*start <= ' ') {
        start++;
    }
    parser->token_end = start + length;
    return (tn_node){.text = start,
                     .length = (uint32_t)length,
                     .location = tn_get_source_location(parser->source, start)};
}

// The node's text points into the source unless the string has escapes. False after an error.
static bool consume_string(json_parser *parser, const unsigned char *decoded, size_t length,
                           tn_node *node) {
    *node = consume_token(parser, length);
    const char *quote = node->text;
    parser->token_end = parser->source->text.data + yajl_get_bytes_consumed(parser->handle);
    if (TN_LIKELY((const char *)decoded == quote + 1)) {
        node->text = quote + 1;
        return true;
    }
    node->text =
        tn_arena_copy_string(parser->reader->arena, (tn_text){(const char *)decoded, length});
    return tn_json_check_string(parser->reader->log, parser->source, quote);
}

static bool add_value(json_parser *parser, tn_node value) {
    tn_node *key = &parser->frames[parser->depth].key;
    if (key->text) {
        tn_reader_set_key(parser->reader, &value, tn_get_node_text(key), key->location);
        key->text = nullptr;
    }
    tn_reader_push_node(parser->reader, &value);
    return true;
}

static int read_null(void *parser) {
    tn_node node = consume_token(parser, strlen("null"));
    node.flags = TN_NODE_NULL;
    return add_value(parser, node);
}

static int read_boolean(void *parser, int value) {
    return add_value(parser, consume_token(parser, strlen(value ? "true" : "false")));
}

static int read_number(void *parser, const char *, size_t length) {
    return add_value(parser, consume_token(parser, length));
}

static int read_string(void *parser, const unsigned char *decoded, size_t length) {
    tn_node node;
    return consume_string(parser, decoded, length, &node) && add_value(parser, node);
}

static int read_key(void *context, const unsigned char *decoded, size_t length) {
    json_parser *parser = context;
    return consume_string(parser, decoded, length, &parser->frames[parser->depth].key);
}

static int open_collection(void *context) {
    json_parser *parser = context;
    tn_node node = consume_token(parser, 1);
    node.kind = *node.text == '{' ? TN_MAP : TN_LIST;
    if (!tn_reader_check_depth(parser->reader, parser->depth + 1, node.location)) {
        return false;
    }
    parser->frames[++parser->depth] =
        (json_frame){.node = node, .first_child = parser->reader->scratch.stack.count};
    return true;
}

static int close_collection(void *context) {
    json_parser *parser = context;
    TN_ASSERT(parser->depth > 0);
    json_frame *frame = &parser->frames[parser->depth--];
    consume_token(parser, 1);
    tn_reader_close_collection(parser->reader, &frame->node, frame->first_child);
    return add_value(parser, frame->node);
}

static const yajl_callbacks CALLBACKS = {
    .yajl_null = read_null,
    .yajl_boolean = read_boolean,
    .yajl_number = read_number,
    .yajl_string = read_string,
    .yajl_start_map = open_collection,
    .yajl_map_key = read_key,
    .yajl_end_map = close_collection,
    .yajl_start_array = open_collection,
    .yajl_end_array = close_collection,
};

// ---- Files ----

static void report_failure(const json_parser *parser) {
    const json_frame *frame = &parser->frames[parser->depth];
    bool has_children = parser->reader->scratch.stack.count > frame->first_child;
    tn_json_failure failure = {.source = parser->source, .token_end = parser->token_end};
    if (parser->depth == 0) {
        failure.is_after_root = has_children;
    } else {
        failure.open_bracket = frame->node.text;
        failure.separator = (char)(frame->key.text ? ':' : has_children ? ',' : '\0');
    }
    tn_json_report_failure(parser->reader->log, &failure);
}

static bool is_at_end(const char *at) {
    return at[strspn(at, TN_JSON_WHITESPACE)] == '\0';
}

void tn_read_json(tn_reader *reader) {
    const tn_source *source = reader->include_stack[0];
    if (!tn_reader_check_text(reader, source, source->text) || is_at_end(source->text.data)) {
        return;
    }
    json_parser parser = {.reader = reader, .source = source, .token_end = source->text.data};
    yajl_alloc_funcs allocator = tn_make_yajl_allocator(reader->arena);
    parser.handle = yajl_alloc(&CALLBACKS, &allocator, &parser);
    yajl_config(parser.handle, yajl_dont_validate_strings, 1); // the text is known to be UTF-8
    yajl_status status =
        yajl_parse(parser.handle, (const unsigned char *)source->text.data, source->text.length);
    if (status == yajl_status_ok) {
        status = yajl_complete_parse(parser.handle);
    }
    yajl_free(parser.handle);
    if (status == yajl_status_client_canceled) {
        return;
    }
    // YAJL accepts an unfinished token after the root value.
    if (status != yajl_status_ok || !is_at_end(parser.token_end)) {
        report_failure(&parser);
    } else if (!(reader->scratch.stack.data[0].flags & TN_NODE_NULL)) {
        TN_PUSH(reader->arena, reader->documents, reader->scratch.stack.data[0]);
    }
}

// ---- Errors ----

// ---- Strings ----

enum {
    UNICODE_ESCAPE_LENGTH = 6,
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    SURROGATE_MASK = 0xFC00
};

// The code unit of the \uXXXX escape at `at`, or -1 if there is none.
static int parse_code_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u') {
        return -1;
    }
    int unit = 0;
    for (int i = 2; i < UNICODE_ESCAPE_LENGTH; i++) {
        if (tn_parse_hex_digit(at[i]) < 0) {
            return -1;
        }
        unit = unit * 16 + tn_parse_hex_digit(at[i]);
    }
    return unit;
}

// Returns the length of the escape at `at`, or 0 after reporting an error.
static size_t check_escape(tn_diagnostics *log, tn_location location, const char *at) {
    if (at[1] && strchr("\"\\/bfnrt", at[1])) {
        return 2;
    }
    int unit = parse_code_unit(at);
    if (unit < 0) {
        tn_error(log, location, "%s",
                 at[1] == 'u' ? "the escape '\\u' takes 4 hexadecimal digits; for a backslash, "
                                "write '\\\\'"
                              : "JSON has no such escape; for a backslash, write '\\\\'");
    } else if (unit == 0) {
        tn_error(log, location, "text can't hold a NUL character");
    } else if ((unit & SURROGATE_MASK) != HIGH_SURROGATE &&
               (unit & SURROGATE_MASK) != LOW_SURROGATE) {
        return UNICODE_ESCAPE_LENGTH;
    } else if (unit < LOW_SURROGATE &&
               (parse_code_unit(at + UNICODE_ESCAPE_LENGTH) & SURROGATE_MASK) == LOW_SURROGATE) {
        return (size_t)2 * UNICODE_ESCAPE_LENGTH;
    } else {
        tn_error(log, location,
                 "'%.6s' is a lone surrogate; write both escapes of the pair, or the character "
                 "itself",
                 at);
    }
    return 0;
}

bool tn_json_check_string(tn_diagnostics *log, const tn_source *source, const char *quote) {
    for (const char *at = quote + 1; *at != '"';) {
        size_t length = 0;
        if (*at == '\\') {
            length = check_escape(log, tn_get_source_location(source, at), at);
        } else if (*at == '\0' || *at == '\n') {
            tn_error(log, tn_get_source_location(source, quote),
                     "this quote is not closed on its line; JSON writes a line break as \\n");
        } else if ((uint8_t)*at < ' ') {
            tn_error(log, tn_get_source_location(source, at),
                     "a JSON string can't hold the control character U+%04X; write \\u%04X",
                     (unsigned)*at, (unsigned)*at);
        } else {
            length = 1;
        }
        if (length == 0) {
            return false;
        }
        at += length;
    }
    return true;
}

// ---- Structure ----

// A message if the text at `at` belongs to another syntax than JSON's; otherwise nullptr.
static const char *describe_foreign_syntax(const char *at) {
    if (at[0] == '#' || (at[0] == '/' && (at[1] == '/' || at[1] == '*'))) {
        return "JSON has no comments; delete this one";
    }
    if (at[0] == '\'') {
        return "JSON has no single quotes; use double quotes";
    }
    if (strncmp(at, "```", 3) == 0) {
        return "this is a Markdown fence; delete the line";
    }
    return tn_describe_invisible(at);
}

static void report_missing_separator(tn_diagnostics *log, const tn_json_failure *failure,
                                     const char *at) {
    tn_location location = tn_get_source_location(failure->source, at);
    if (tn_is_digit(at[0]) && at[-1] == '0') {
        tn_error(log, location - 1, "a JSON number has no leading zeros");
    } else if (failure->separator == ':') {
        tn_error(log, location, "expected ':' after the key");
    } else {
        tn_error(log, location, "expected ',' or '%c'", *failure->open_bracket == '[' ? ']' : '}');
        tn_note(log, tn_get_source_location(failure->source, failure->open_bracket),
                "the bracket was opened here");
    }
}

static const char *describe_expected_token(const tn_json_failure *failure, const char *at) {
    if (failure->open_bracket && *failure->open_bracket == '{' && failure->separator != ':') {
        return "expected a key in double quotes";
    }
    if (tn_is_digit(*at) || strchr("+-.", *at)) {
        return "this is not a JSON number; write it like 5, -0.5 or 1e3";
    }
    return "expected a JSON value: text in double quotes, a number, true, false, null, { } or [ ]";
}

void tn_json_report_failure(tn_diagnostics *log, const tn_json_failure *failure) {
    const tn_source *source = failure->source;
    const char *separator = failure->token_end + strspn(failure->token_end, TN_JSON_WHITESPACE);
    bool has_separator = failure->separator && *separator == failure->separator;
    const char *at = separator + has_separator;
    at += strspn(at, TN_JSON_WHITESPACE);
    tn_location location = tn_get_source_location(source, at);
    if (describe_foreign_syntax(at)) {
        tn_error(log, location, "%s", describe_foreign_syntax(at));
    } else if (failure->is_after_root) {
        tn_error(log, location, "trailing text: a JSON file has one top-level value");
    } else if (*at == '\0' && failure->open_bracket) {
        tn_error(log, tn_get_source_location(source, failure->open_bracket),
                 "this '%c' is never closed", *failure->open_bracket);
    } else if (failure->open_bracket && failure->separator && !has_separator) {
        report_missing_separator(log, failure, at);
    } else if (failure->separator == ',' && (*at == ']' || *at == '}')) {
        tn_error(log, tn_get_source_location(source, separator),
                 "JSON has no trailing commas; delete this one");
    } else if (*at != '"' || tn_json_check_string(log, source, at)) {
        tn_error(log, location, "%s", describe_expected_token(failure, at));
    }
}
