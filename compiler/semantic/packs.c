// Finds the packs, and puts them and their files in load order.
#include <stdlib.h>

#include "model.h"

// Returns `path` relative to `directory`, or nullptr if it is outside `directory`.
static const char *get_relative_path(const char *directory, const char *path) {
    size_t length = directory ? strlen(directory) : 0;
    return directory && strncmp(directory, path, length) == 0 && path[length] == '/'
               ? path + length + 1
               : nullptr;
}

static const char *get_parent_directory(tn_arena *arena, const char *real_path) {
    return tn_arena_copy_string(
        arena, (tn_text){real_path, (size_t)(strrchr(real_path, '/') - real_path)});
}

uint32_t tn_find_source_pack(const tn_model *model, const tn_source *source) {
    const char *path = source->real_path;
    for (size_t length = strlen(path); length-- > 0;) {
        uint32_t pack = path[length] == '/'
                            ? tn_key_get(&model->pack_directories, (tn_text){path, length})
                            : TN_NO_KEY;
        if (pack != TN_NO_KEY) {
            return pack;
        }
    }
    return model->packs.count - 1;
}

static const char *get_path_in_source_directory(const tn_model *model, const char *path) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (tn_key_get(&model->source_directories, (tn_text){path, (size_t)(slash - path)}) !=
            TN_NO_KEY) {
            return slash + 1;
        }
    }
    return nullptr;
}

const char *tn_get_stored_path(const tn_model *model, const tn_source *source) {
    uint32_t pack = tn_find_source_pack(model, source);
    const char *path = source->real_path;
    const char *stored =
        pack + 1 == model->packs.count ? get_path_in_source_directory(model, path) : nullptr;
    stored = stored ? stored : get_relative_path(model->packs.data[pack].directory, path);
    return stored ? stored : strrchr(path, '/') + 1;
}

// ---- Topological sort ----

constexpr int MAX_EDGES_SHOWN = 24;

typedef struct pack_sort_state {
    uint32_t rank;       // by name
    uint32_t load_index; // in load order, or TENON_NONE
    uint32_t pending_count;
    tn_ids dependents;
} pack_sort_state;

typedef struct pack_sorter {
    tn_model *model;
    const tn_pack *found;
    const tn_names *names;
    pack_sort_state *packs;
    uint32_t *by_name;
    char *is_ready; // by rank; bytes, for memchr
} pack_sorter;

// Returns the first requirement of `pack` that is not yet in load order. One must exist.
static uint32_t find_pending_requirement(const pack_sorter *order, uint32_t pack) {
    const uint32_t *required = order->found[pack].requirements.data;
    while (order->packs[*required].load_index != TENON_NONE) {
        required++;
    }
    return *required;
}

// Follows pending requirements to a cycle, reports it, and returns a pack on it.
static uint32_t report_cycle(const pack_sorter *order) {
    const uint32_t *pending = order->by_name;
    while (order->packs[*pending].load_index != TENON_NONE) {
        pending++;
    }
    uint32_t start = *pending;
    for (uint32_t i = 0; i < order->names->list.count; i++) {
        start = find_pending_requirement(order, start);
    }
    const char *chain = order->found[start].name;
    uint32_t pack = find_pending_requirement(order, start);
    for (uint32_t shown = 1; pack != start && shown < MAX_EDGES_SHOWN; shown++) {
        chain = tn_arena_format(order->model->arena, "%s -> %s", chain, order->found[pack].name);
        pack = find_pending_requirement(order, pack);
    }
    tn_error(order->model->scope.log, order->names->list.data[start].location,
             "dependency cycle between packs: %s%s -> %s", chain, pack != start ? " -> ..." : "",
             order->found[start].name);
    return start;
}

static void append_pack(pack_sorter *order, uint32_t id) {
    tn_model *model = order->model;
    tn_pack pack = order->found[id];
    pack.requirements = (tn_ids){};
    TN_EACH (const uint32_t, required, order->found[id].requirements) {
        if (order->packs[*required].load_index != TENON_NONE) {
            TN_PUSH(model->arena, pack.requirements, order->packs[*required].load_index);
        }
    }
    TN_ASSERT(order->packs[id].load_index == TENON_NONE);
    order->packs[id].load_index = model->packs.count;
    order->is_ready[order->packs[id].rank] = false;
    TN_PUSH(model->arena, model->packs, pack);
    TN_EACH (const uint32_t, dependent, order->packs[id].dependents) {
        pack_sort_state *pending = &order->packs[*dependent];
        if (--pending->pending_count == 0 && pending->load_index == TENON_NONE) {
            order->is_ready[pending->rank] = true;
        }
    }
}

// Appends `found` to `model->packs` by Kahn's algorithm, with ties broken by name. Reports and
// breaks cycles. The indexes in `found` are those of `names`.
static void sort_packs(tn_model *model, const tn_pack *found, const tn_names *names) {
    uint32_t count = names->list.count;
    pack_sorter order = {.model = model,
                         .found = found,
                         .names = names,
                         .packs = TN_NEW(model->arena, pack_sort_state, count),
                         .by_name = TN_NEW(model->arena, uint32_t, count),
                         .is_ready = TN_NEW(model->arena, char, count)};
    for (uint32_t id = 0; id < count; id++) {
        order.by_name[id] = id;
        TN_EACH (const uint32_t, required, found[id].requirements) {
            TN_PUSH(model->arena, order.packs[*required].dependents, id);
        }
    }
    tn_names_sort(model->arena, names, order.by_name, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        pack_sort_state *pack = &order.packs[order.by_name[rank]];
        *pack = (pack_sort_state){rank, TENON_NONE, found[order.by_name[rank]].requirements.count,
                                  pack->dependents};
        order.is_ready[rank] = (char)(pack->pending_count == 0);
    }
    while (model->packs.count < count) {
        const char *ready = memchr(order.is_ready, true, count);
        append_pack(&order, ready ? order.by_name[ready - order.is_ready] : report_cycle(&order));
    }
}

// ---- Pack discovery ----

// The packs in order of discovery.
typedef struct found_packs {
    tn_names names;
    tn_key_table directories;
    TN_ARRAY(tn_pack) list;
} found_packs;

static tn_conversion read_import(tn_model *model, const tn_field_value *import) {
    constexpr int UP_Z = 1; // its index in the words of `up`
    if (!tn_is_set(import)) {
        return TN_NO_CONVERSION;
    }
    const tn_field_value *values[TN_IMPORT_FIELD_COUNT];
    tn_read_field_values(&model->scope, import->node, &TN_IMPORT_SCHEMA, values);
    model->has_conversions = true;
    return (tn_conversion){tn_get_number_or(values[TN_IMPORT_SCALE], 1),
                           tn_get_integer_or(values[TN_IMPORT_UP], 0) == UP_Z};
}

static void add_pack(tn_model *model, found_packs *found, const tn_document *document,
                     const tn_node *section) {
    const tn_scope *scope = &model->scope;
    tn_pack pack = {.directory = get_parent_directory(model->arena, document->source->real_path)};
    bool is_valid = tn_read_field_values(scope, section, &TN_PACK_SCHEMA, pack.values);
    pack.import = read_import(model, pack.values[TN_PACK_IMPORT]);
    const tn_field_value *name = pack.values[TN_PACK_NAME];
    if (!tn_is_set(name)) {
        if (is_valid) {
            tn_error(scope->log, section->key_location, "a pack needs a 'name'");
        }
        return;
    }
    uint32_t neighbor = tn_key_get(&found->directories, tn_make_text(pack.directory));
    uint32_t other = neighbor != TN_NO_KEY ? neighbor : tn_names_find(&found->names, name->text);
    if (other < found->list.count) {
        tn_error(
            scope->log, section->key_location,
            other == neighbor
                ? "this directory is already the pack '%s'; give each pack a directory of its own"
                : "the pack '%s' is given twice",
            found->list.data[other].name);
        tn_note(scope->log, found->names.list.data[other].location, "it was first given here");
        return;
    }
    tn_key_set(&found->directories, model->arena, tn_make_text(pack.directory), found->list.count);
    uint32_t id = tn_names_add(model->arena, &found->names, name->text, section->key_location);
    pack.name = found->names.list.data[id].name;
    TN_PUSH(model->arena, found->list, pack);
}

static found_packs find_packs(tn_model *model) {
    found_packs found = {.directories.is_exact = true};
    TN_EACH (const tn_document, document, model->reading.documents) {
        for (uint32_t i = 0; document->root.kind == TN_MAP && i < document->root.length; i++) {
            const tn_node *section = &document->root.children[i];
            if (tn_find_field(&TN_SECTION_SCHEMA, tn_get_node_key(section)) == TN_SECTION_PACK) {
                add_pack(model, &found, document, section);
            }
        }
    }
    return found;
}

static void resolve_requirements(tn_model *model, found_packs *found, tn_pack *pack) {
    const tn_field_value *requirements = pack->values[TN_PACK_REQUIRES];
    for (uint32_t i = 0; tn_is_set(requirements) && i < requirements->names.count; i++) {
        tn_located_name name = requirements->names.data[i];
        uint32_t required = tn_names_find(&found->names, name.text);
        if (required != TENON_NONE) {
            TN_PUSH(model->arena, pack->requirements, required);
            continue;
        }
        const char *nearest = tn_find_nearest_name(&found->names, name.text);
        nearest = nearest && strcmp(pack->name, nearest) == 0 ? nullptr : nearest;
        tn_error(model->scope.log, name.location,
                 "the required pack '%.*s' is not among the sources%s%s%s%s", TN_QUOTED(name.text),
                 TN_SUGGESTION(nearest), nearest ? "" : "; add its directory to them");
        model->scope.lacks_pack = true;
    }
}

// Files that were named individually are stored relative to their common directory.
static void add_loose_pack(tn_model *model) {
    TN_PUSH(model->arena, model->packs, (tn_pack){.name = "", .import = TN_NO_CONVERSION});
    tn_pack *loose = &model->packs.data[model->packs.count - 1];
    model->source_directories.is_exact = true;
    TN_EACH (const tn_document, document, model->reading.documents) {
        const char *path = document->source->real_path;
        if (document->directory) {
            tn_key_set(&model->source_directories, model->arena, tn_make_text(document->directory),
                       0);
        }
        if (document->directory ||
            tn_find_source_pack(model, document->source) + 1 < model->packs.count) {
            continue;
        }
        while (!get_relative_path(loose->directory, path)) {
            loose->directory =
                get_parent_directory(model->arena, loose->directory ? loose->directory : path);
        }
    }
}

typedef struct load_key {
    uint32_t pack;
    const char *path;
    const tn_document *document;
} load_key;

// Files with equal stored paths are ordered by content, not by their location on disk.
static int compare_load_keys(const void *left, const void *right) {
    const load_key *a = left;
    const load_key *b = right;
    int order = a->pack != b->pack ? (a->pack < b->pack ? -1 : 1) : strcmp(a->path, b->path);
    if (order == 0 && a->document->source != b->document->source) {
        order = strcmp(a->document->source->text.data, b->document->source->text.data);
    }
    return order != 0 ? order : (a->document > b->document) - (a->document < b->document);
}

void tn_order_packs(tn_model *model) {
    found_packs found = find_packs(model);
    TN_EACH (tn_pack, pack, found.list) {
        resolve_requirements(model, &found, pack);
    }
    sort_packs(model, found.list.data, &found.names);
    model->pack_directories.is_exact = true;
    for (uint32_t i = 0; i < model->packs.count; i++) {
        tn_key_set(&model->pack_directories, model->arena,
                   tn_make_text(model->packs.data[i].directory), i);
    }
    add_loose_pack(model);
    uint32_t count = model->reading.documents.count;
    load_key *keys = TN_NEW(model->arena, load_key, count);
    for (uint32_t i = 0; i < count; i++) {
        const tn_document *document = &model->reading.documents.data[i];
        keys[i] = (load_key){tn_find_source_pack(model, document->source),
                             tn_get_stored_path(model, document->source), document};
    }
    qsort(keys, count, sizeof *keys, compare_load_keys);
    for (uint32_t i = 0; i < count; i++) {
        TN_PUSH(model->arena, model->roots, (tn_layer){&keys[i].document->root, keys[i].pack});
    }
}
