// Prints a parsed file as JSON. A mapping is an array of [key, value] pairs, as keys may repeat.
#include "read.h"

#include <stdlib.h>

#include "compiler/base/json_writer.h"
#include "compiler/platform/file.h"

enum {
    MAX_INDENT = 12
};

static void write_node(tn_json_writer *json, const tn_node *node, uint32_t indent) {
    if (node->kind == TN_SCALAR) {
        // KeyValues has only strings.
        if ((node->flags & (TN_NODE_NULL | TN_NODE_KEYVALUES)) == TN_NODE_NULL) {
            tn_json_write_null(json, nullptr);
        } else {
            tn_json_write_text(json, nullptr, tn_get_node_text(node).data,
                               tn_get_node_text(node).length);
        }
        return;
    }
    bool is_map = node->kind == TN_MAP;
    bool is_multiline = is_map && node->length > 0 && indent < MAX_INDENT;
    tn_json_begin_array(json, nullptr);
    TN_EACH_CHILD (child, node) {
        if (is_multiline) {
            tn_json_break_line(json, indent + 1);
        }
        if (is_map) {
            tn_json_begin_array(json, nullptr);
            tn_json_write_text(json, nullptr, tn_get_node_key(child).data,
                               tn_get_node_key(child).length);
        }
        write_node(json, child, indent + is_multiline);
        if (is_map) {
            tn_json_end_array(json);
        }
    }
    if (is_multiline) {
        tn_json_break_line(json, indent);
    }
    tn_json_end_array(json);
}

typedef struct tree_text {
    tn_arena *arena;
    tn_string_builder builder;
    tn_text copy; // in `arena`
} tree_text;

static void copy_to_arena(void *context) {
    tree_text *text = context;
    text->copy = (tn_text){text->builder.data, text->builder.length};
    text->copy.data = tn_arena_copy_string(text->arena, text->copy);
}

tn_text tn_read_as_json(const tenon_build_options *options, tn_diagnostics *log,
                        const tn_sources **sources) {
    if (options->source_count != 1 ||
        tn_is_directory(tn_create_file_access(log->arena, options), options->sources[0])) {
        tn_file_error(log, options->source_count == 1 ? options->sources[0] : nullptr,
                      "a tree is read from one file, not from a directory or from several");
        *sources = tn_sources_create(log->arena, (tn_file_access){});
        return tn_make_text("");
    }
    tn_reading reading = tn_read_sources(options, log);
    *sources = reading.sources;
    tree_text text = {.arena = log->arena};
    tn_json_writer json = {.out = &text.builder, .is_pretty = true};
    tn_append(json.out, reading.documents.count == 0 ? "[]\n" : "");
    TN_EACH (const tn_document, document, reading.documents) {
        write_node(&json, &document->root, 0);
        tn_append(json.out, document->root.kind == TN_SCALAR ? "\n" : "");
    }
    bool is_copied = tn_json_finish(&json) == TENON_OK &&
                     tn_catch_out_of_memory(log->arena, copy_to_arena, &text);
    free(text.builder.data);
    if (!is_copied) {
        tn_arena_fail(log->arena);
    }
    return text.copy;
}
