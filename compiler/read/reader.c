#include "reader.h"

// ---- Limits ----

bool tn_reader_add_expansion(tn_reader *reader, uint64_t size, tn_location location) {
    reader->expanded_size += size;
    if (reader->expanded_size > TN_MAX_SOURCE_SIZE) {
        tn_error(reader->log, location,
                 "with its aliases, variables, macros and includes expanded, the file is over "
                 "the limit of %zu MiB",
                 TN_MAX_SOURCE_SIZE >> 20);
    }
    return reader->expanded_size <= TN_MAX_SOURCE_SIZE;
}

bool tn_reader_check_depth(tn_reader *reader, uint32_t depth, tn_location location) {
    if (depth > TN_MAX_NESTING) {
        tn_error(reader->log, location, "nesting is limited to %d levels", TN_MAX_NESTING);
    }
    return depth <= TN_MAX_NESTING;
}

void tn_reader_report_long_key(tn_reader *reader, tn_location location) {
    tn_error(reader->log, location, "a key is limited to %d bytes", UINT16_MAX);
}

// ---- Text ----

bool tn_reader_check_text(tn_reader *reader, const tn_source *source, tn_text part) {
    size_t valid = source->is_utf8 ? part.length : tn_measure_utf8_prefix(part.data, part.length);
    valid = strnlen(part.data, valid);
    if (valid < part.length) {
        tn_error(reader->log, tn_get_source_location(source, part.data + valid),
                 "this line %s; save the file as UTF-8",
                 part.data[valid] ? "is not UTF-8 text"
                                  : "has a NUL character, so the file is corrupt or in UTF-16");
    }
    return valid == part.length;
}

bool tn_reader_check_no_nul(tn_reader *reader, const tn_source *source) {
    size_t before_nul = strlen(source->text.data);
    // A program that saves a C string may write its terminator too. A file of only NULs is corrupt.
    size_t end = before_nul;
    while (before_nul > 0 && end < source->text.length &&
           (source->text.data[end] == '\0' || tn_is_space(source->text.data[end]))) {
        end++;
    }
    return end == source->text.length ||
           tn_reader_check_text(reader, source, (tn_text){source->text.data + before_nul, 1});
}

const char *tn_describe_invisible(const char *at) {
    if (at[0] == '\xC2' && at[1] == '\xA0') {
        return "this is a no-break space (U+00A0); type an ordinary space";
    }
    if (at[0] == '\xEF' && at[1] == '\xBB' && at[2] == '\xBF') {
        return "this is a byte order mark (U+FEFF), which belongs only at the start of a file; "
               "delete it";
    }
    return nullptr;
}

// ---- Includes ----

static bool check_no_cycle(tn_reader *reader, const tn_source *source, tn_location location) {
    for (uint32_t first = 0; first < reader->include_depth; first++) {
        if (strcmp(reader->include_stack[first]->real_path, source->real_path) == 0) {
            const char *cycle = reader->include_stack[first]->path;
            for (uint32_t i = reader->include_depth; i-- > first;) {
                cycle = tn_arena_format(reader->arena, "%s -> %s", reader->include_stack[i]->path,
                                        cycle);
            }
            tn_error(reader->log, location, "include cycle between files: %s", cycle);
            return false;
        }
    }
    return true;
}

const char *tn_reader_resolve_path(tn_reader *reader, const tn_source *referrer, tn_text name,
                                   tn_location location) {
    if (reader->referenced_paths.count >= TN_MAX_NAMED_FILES) {
        tn_error(reader->log, location, "one file may include or name at most %d others, in all",
                 TN_MAX_NAMED_FILES);
        return nullptr;
    }
    const char *path = tn_find_path_ignoring_case(
        reader->arena, tn_get_file_access(reader->sources), referrer->path, name);
    TN_PUSH(reader->arena, reader->referenced_paths, path);
    return path;
}

const tn_source *tn_reader_include(tn_reader *reader, const tn_source *referrer, tn_text name,
                                   tn_location location) {
    const char *path = tn_reader_resolve_path(reader, referrer, name, location);
    // Loads no more files once the size limit is exceeded.
    if (!path || !tn_reader_add_expansion(reader, 0, location)) {
        return nullptr;
    }
    const char *problem = nullptr;
    const tn_source *source = tn_source_load(reader->sources, reader->arena, path, &problem);
    if (!source) {
        tn_error(reader->log, location, "can't read '%.300s': %s", path, problem);
        return nullptr;
    }
    TN_PUSH(reader->arena, reader->included_paths, source->real_path);
    if (!check_no_cycle(reader, source, location) ||
        !tn_reader_check_depth(reader, reader->include_depth + 1, location) ||
        !tn_reader_add_expansion(reader, source->text.length, location)) {
        return nullptr;
    }
    TN_ASSERT(reader->include_depth < TN_COUNT_OF(reader->include_stack));
    reader->include_stack[reader->include_depth++] = source;
    return source;
}

// ---- Building trees ----

void tn_reader_push_children(tn_reader *reader, const tn_node *parent) {
    TN_EACH_CHILD (child, parent) {
        tn_reader_push_node(reader, child);
    }
}

void tn_reader_close_collection(tn_reader *reader, tn_node *parent, uint32_t first) {
    tn_node_array *open = &reader->scratch.stack;
    TN_ASSERT(first <= open->count);
    parent->length = open->count - first;
    parent->children =
        tn_arena_copy(reader->arena, parent->length > 0 ? &open->data[first] : nullptr,
                      parent->length * sizeof(tn_node));
    open->count = first;
}

// ---- Merging ----
//
// All bases are merged in one pass, because merging them one by one would copy the map each time.

// A map and its source: bases are numbered from 1, and 0 is the destination map.
typedef struct layer {
    const tn_node *map;
    uint32_t base;
} layer;

typedef TN_ARRAY(layer) layer_list;

// The source of one entry of the result.
typedef struct origin {
    uint32_t base;
    layer_list base_layers; // the maps that later bases have for its key
} origin;

typedef TN_ARRAY(origin) origin_list;

static void push_layer(tn_reader *reader, layer from, uint32_t first, origin_list *origins) {
    tn_key_table *keys = &reader->scratch.keys;
    TN_EACH_CHILD (entry, from.map) {
        uint32_t earlier = tn_key_get(keys, tn_get_node_key(entry));
        bool is_new = earlier >= origins->count; // also true for TN_NO_KEY
        if (is_new) {
            tn_key_set(keys, reader->arena, tn_get_node_key(entry), origins->count);
        }
        if (is_new || origins->data[earlier].base == from.base) {
            TN_PUSH(reader->arena, *origins, (origin){.base = from.base});
            tn_reader_push_node(reader, entry);
        } else if (entry->kind == TN_MAP &&
                   reader->scratch.stack.data[first + earlier].kind == TN_MAP) {
            TN_PUSH(reader->arena, origins->data[earlier].base_layers, (layer){entry, from.base});
        }
    }
}

static void merge_layers(tn_reader *reader, tn_node *map, uint32_t base, layer_list base_layers) {
    uint32_t first = reader->scratch.stack.count;
    origin_list origins = {};
    tn_key_table_clear(&reader->scratch.keys);
    push_layer(reader, (layer){map, base}, first, &origins);
    TN_EACH (const layer, next, base_layers) {
        push_layer(reader, *next, first, &origins);
    }
    for (uint32_t i = 0; i < origins.count; i++) {
        if (origins.data[i].base_layers.count > 0) {
            tn_node merged = reader->scratch.stack.data[first + i];
            merge_layers(reader, &merged, origins.data[i].base, origins.data[i].base_layers);
            reader->scratch.stack.data[first + i] = merged;
        }
    }
    tn_reader_close_collection(reader, map, first);
}

void tn_merge_bases(tn_reader *reader, tn_node *map, const tn_node *bases, uint32_t base_count) {
    layer_list base_layers = {};
    for (uint32_t i = 0; i < base_count; i++) {
        TN_PUSH(reader->arena, base_layers, (layer){&bases[i], i + 1});
    }
    merge_layers(reader, map, 0, base_layers);
}
