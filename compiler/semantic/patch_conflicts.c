// Reports patches that change the same field where `requires` does not define their order.
#include "compiler/expression/parser.h"
#include "model.h"

// For each field path of one definition, such as "points.barrel.at": the last patch that replaced
// the field, and the later patches that use `inherited`.
typedef struct conflict_search {
    tn_model *model;
    tn_scope quiet_scope; // discards errors, which are left to the pass that reads the node
    const char *definition;
    tn_names paths;
    TN_ARRAY(tn_layers) patches;
    uint64_t **transitive_requirements; // by pack: a bit set of its transitive requirements
} conflict_search;

// Computes the transitive closure of `requires` in one pass, since packs are topologically sorted.
static uint64_t **compute_transitive_requirements(const tn_model *model) {
    uint64_t **transitive_requirements = TN_NEW(model->arena, uint64_t *, model->packs.count);
    for (uint32_t pack = 0; pack < model->packs.count; pack++) {
        uint64_t *bits = transitive_requirements[pack] =
            TN_NEW(model->arena, uint64_t, pack / 64 + 1);
        TN_EACH (const uint32_t, required, model->packs.data[pack].requirements) {
            TN_ASSERT(*required < pack);
            bits[*required / 64] |= (uint64_t)1 << *required % 64;
            for (uint32_t word = 0; word <= *required / 64; word++) {
                bits[word] |= transitive_requirements[*required][word];
            }
        }
    }
    return transitive_requirements;
}

// Returns whether `later` transitively requires `earlier`, or is the files outside any pack.
static bool is_ordered_after(const conflict_search *search, uint32_t later, uint32_t earlier) {
    return later + 1 == search->model->packs.count ||
           (search->transitive_requirements[later][earlier / 64] >> earlier % 64 & 1);
}

static void report_conflict(const conflict_search *search, const char *path, tn_layer earlier,
                            tn_layer later) {
    const tn_model *model = search->model;
    tn_diagnostics *log = model->scope.log;
    const char *earlier_name = model->packs.data[earlier.pack].name;
    const char *later_name = model->packs.data[later.pack].name;
    if (earlier.pack == later.pack) {
        tn_error(log, later.node->key_location, "'%s' of '%s' is patched twice in one pack", path,
                 search->definition);
        tn_note(log, earlier.node->key_location, "it was first patched here");
    } else if (!is_ordered_after(search, later.pack, earlier.pack)) {
        tn_warning(log, later.node->key_location,
                   "the packs '%s' and '%s' both patch '%s' of '%s', and neither requires the "
                   "other; '%s' loads later and wins",
                   earlier_name, later_name, path, search->definition, later_name);
        tn_note(log, earlier.node->key_location, "'%s' patches it here", earlier_name);
    }
}

static void record_change(conflict_search *search, const char *path, tn_layer change,
                          bool replaces) {
    tn_arena *arena = search->model->scratch;
    uint32_t id = tn_names_add(arena, &search->paths, tn_make_text(path), TN_NO_LOCATION);
    if (id == search->patches.count) {
        TN_PUSH(arena, search->patches, (tn_layers){});
    }
    tn_layers *patches = &search->patches.data[id];
    for (uint32_t i = replaces || patches->count == 0 ? 0 : patches->count - 1; i < patches->count;
         i++) {
        // A key that is repeated within one patch is a list, or is reported as it is read.
        tn_layer earlier = patches->data[i];
        if (earlier.node != change.node && (replaces || earlier.pack == change.pack)) {
            report_conflict(search, search->paths.list.data[id].name, earlier, change);
        }
    }
    patches->count = replaces ? 0 : patches->count;
    TN_PUSH(arena, *patches, change);
}

static const char *make_field_path(const conflict_search *search, const char *prefix,
                                   const tn_node *node) {
    size_t size = strlen(prefix) + node->key_length + 2;
    tn_writer path = {tn_arena_allocate(search->model->scratch, size), size, 0};
    tn_write(&path, prefix);
    tn_write(&path, prefix[0] ? "." : "");
    tn_write_text(&path, tn_get_node_key(node));
    tn_writer_finish(&path, nullptr);
    return path.buffer;
}

// Returns whether an entry of an item's `stats` is an expression that uses `inherited`.
static bool uses_inherited(const tn_scope *scope, const tn_node *entry) {
    uint32_t stat = tn_names_find(scope->stats, tn_get_node_key(entry));
    return entry->kind == TN_SCALAR && stat != TENON_NONE &&
           tn_get_stat_type(scope, stat).type != TENON_TEXT &&
           tn_parse_expression(scope, entry).uses_inherited;
}

static void record_fields(conflict_search *search, const char *prefix,
                          const tn_mapping_schema *schema, tn_layer layer) {
    tn_nodes nodes = tn_get_entries(&search->quiet_scope, layer.node, "");
    TN_EACH (const tn_node, node, nodes) {
        uint32_t index = tn_find_field(schema, tn_get_node_key(node));
        const tn_field *field = index == TENON_NONE ? nullptr : &schema->fields[index];
        if (!field || field->cardinality == TN_CARDINALITY_APPENDED_LIST) {
            continue;
        }
        const char *path = make_field_path(search, prefix, node);
        if (field->cardinality < TN_CARDINALITY_MAP || schema != &TN_ITEM_SCHEMA) {
            record_change(search, path, (tn_layer){node, layer.pack}, true);
            continue;
        }
        tn_nodes entries = tn_get_entries(&search->quiet_scope, node, "");
        TN_EACH (const tn_node, entry, entries) {
            if (field->cardinality == TN_CARDINALITY_MERGED_MAP) {
                record_fields(search, make_field_path(search, path, entry), field->schema,
                              (tn_layer){entry, layer.pack});
            } else {
                bool replaces =
                    index != TN_ITEM_STATS || !uses_inherited(&search->quiet_scope, entry);
                record_change(search, make_field_path(search, path, entry),
                              (tn_layer){entry, layer.pack}, replaces);
            }
        }
    }
}

void tn_check_patch_conflicts(tn_model *model) {
    uint64_t **transitive_requirements = compute_transitive_requirements(model);
    for (uint32_t section = 0; section < TN_SECTION_FIELD_COUNT; section++) {
        const tn_catalog *catalog = &model->catalogs[section];
        for (uint32_t id = 0; id < catalog->layers.count; id++) {
            tn_layers layers = catalog->layers.data[id];
            if (layers.count < 3) {
                continue;
            }
            conflict_search search = {.model = model,
                                      .quiet_scope = model->scope,
                                      .definition = catalog->names.list.data[id].name,
                                      .transitive_requirements = transitive_requirements};
            search.quiet_scope.log = &(tn_diagnostics){.arena = model->scratch};
            search.quiet_scope.arena = model->scratch;
            for (uint32_t i = 1; i < layers.count; i++) {
                record_fields(&search, "", TN_SECTION_SCHEMA.fields[section].schema,
                              layers.data[i]);
            }
            tn_arena_clear(model->scratch);
        }
    }
}
