// Runs libyaml's parser over a file, and passes its events to the tree builder.
#include "yaml.h"

#include "runtime/base/text.h"

// libyaml's offset is into `input`, which may differ from the source. It rejects the first
// occurrence of a character, so that is searched for.
static const char *find_rejected_character(const tn_yaml *parser) {
    const char *at = parser->input.text.data + parser->yaml.problem_offset;
    char character[5] = {};
    uint32_t code;
    memcpy(character, at,
           tn_utf8_decode(at, parser->input.text.length - parser->yaml.problem_offset, &code));
    return strstr(parser->start, character);
}

static void report_failure(tn_yaml *parser) {
    const yaml_parser_t *yaml = &parser->yaml;
    const tn_yaml_frame *innermost = &parser->frames[parser->depth];
    if (yaml->error == YAML_MEMORY_ERROR) {
        tn_arena_fail(parser->reader->arena);
    }
    // The text is valid UTF-8, so the only reader error is a control character.
    if (yaml->error == YAML_READER_ERROR) {
        tn_error(
            parser->reader->log, tn_yaml_get_location(parser, find_rejected_character(parser)),
            "the character U+%04X is not allowed in YAML; delete it, or write \\u%04X in double "
            "quotes",
            (unsigned)yaml->problem_value, (unsigned)yaml->problem_value);
        return;
    }
    if (innermost->has_error && innermost->is_flow) {
        return;
    }
    tn_yaml_failure failure = {
        .source = parser->source,
        .problem = yaml->problem,
        .context = yaml->context ? yaml->context : "",
        .at = tn_yaml_get_position(parser, &yaml->problem_mark),
        .context_at =
            tn_yaml_get_position(parser, yaml->context ? &yaml->context_mark : &yaml->problem_mark),
        .open_bracket = innermost->is_flow
                            ? tn_yaml_get_text_at(parser, innermost->value.node.location)
                            : nullptr,
        .last_start = parser->last_start,
        .last_end = parser->last_end,
    };
    tn_yaml_report_failure(parser->reader->log, &failure);
}

static void read_events(void *context) {
    tn_yaml *parser = context;
    for (bool has_more = true; has_more && !tn_reader_is_at_error_limit(parser->reader);) {
        if (!yaml_parser_parse(&parser->yaml, &parser->event)) {
            report_failure(parser);
            return;
        }
        has_more = tn_yaml_handle_event(parser);
        yaml_event_delete(&parser->event);
    }
}

static bool is_ascii(tn_text text) {
    uint64_t combined_bits = 0;
    for (size_t at = 0; at < text.length; at += sizeof combined_bits) {
        uint64_t bytes = 0;
        if (text.length - at >= sizeof bytes) {
            memcpy(&bytes, text.data + at, sizeof bytes);
        } else {
            memcpy(&bytes, text.data + at, text.length - at);
        }
        combined_bits |= bytes;
    }
    return (combined_bits & 0x8080808080808080u) == 0;
}

// The caller sets `reader`, `input`, `start` and `length`.
static void run_libyaml(tn_yaml *parser) {
    tn_reader *reader = parser->reader;
    parser->source = reader->include_stack[0];
    parser->cursor = parser->last_end = parser->start;
    parser->is_ascii = is_ascii((tn_text){parser->start, parser->length});
    parser->anchor_names.is_exact = true;
    reader->scratch.stack.count = 0;
    reader->expanded_size = parser->source->text.length;
    if (!yaml_parser_initialize(&parser->yaml)) {
        tn_arena_fail(reader->arena);
    }
    // Otherwise libyaml skips a byte order mark without counting it in its marks.
    yaml_parser_set_encoding(&parser->yaml, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser->yaml, (const unsigned char *)parser->input.text.data,
                                 parser->input.text.length);
    bool is_complete = tn_catch_out_of_memory(reader->arena, read_events, parser);
    yaml_event_delete(&parser->event);
    yaml_parser_delete(&parser->yaml);
    if (!is_complete) {
        tn_arena_fail(reader->arena);
    }
}

static bool read_chunk(tn_reader *reader, tn_text chunk, const char *input) {
    tn_yaml parser = {.reader = reader,
                      .start = chunk.data,
                      .length = chunk.length,
                      .input = {.text = {input, chunk.length}},
                      .is_separable = true};
    run_libyaml(&parser);
    return parser.is_separable && reader->log->list.count == 0;
}

void tn_read_yaml(tn_reader *reader) {
    tn_text text = reader->include_stack[0]->text;
    if (!tn_reader_check_text(reader, reader->include_stack[0], text) ||
        tn_yaml_report_unsupported_input(reader->log, reader->include_stack[0]) ||
        tn_read_yaml_in_parallel(reader, read_chunk)) {
        return;
    }
    tn_yaml parser = {.reader = reader,
                      .start = text.data,
                      .length = text.length,
                      .input = tn_yaml_strip_tabs(reader)};
    run_libyaml(&parser);
}
