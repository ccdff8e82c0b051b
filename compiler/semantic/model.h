// The state that the semantic passes share, and their entry points.
#ifndef TN_COMPILER_SEMANTIC_MODEL_H
#define TN_COMPILER_SEMANTIC_MODEL_H

#include "compiler/base/names.h"
#include "compiler/import/model_files.h"
#include "compiler/read/read.h"
#include "field_values.h"

typedef struct tn_pack {
    const char *name;      // "" for the files outside any pack
    const char *directory; // a real path; outside any pack, the named files' common directory
    const tn_field_value *values[TN_PACK_FIELD_COUNT];
    tn_ids requirements; // indexes into `packs`
    tn_conversion import;
} tn_pack;

// A definition, or a patch to it.
typedef struct tn_layer {
    const tn_node *node;
    uint32_t pack;
} tn_layer;

// A definition followed by its patches, in load order. The built-in stat has no layers.
typedef TN_ARRAY(tn_layer) tn_layers;

// The definitions of one section, from all files, in load order.
typedef struct tn_catalog {
    tn_names names;
    TN_ARRAY(tn_layers) layers;
} tn_catalog;

// The fields of one layer of an item, as a sparse array.
typedef struct tn_sparse_fields {
    uint32_t bits;               // bit mask of the fields that are present
    const tn_node *const *nodes; // one for each set bit, in ascending order
} tn_sparse_fields;

// Returns nullptr if `field` is absent.
static inline const tn_node *tn_get_sparse_field(tn_sparse_fields given, uint32_t field) {
    return given.bits >> field & 1
               ? given.nodes[__builtin_popcount(given.bits & ((1u << field) - 1))]
               : nullptr;
}

// The data that every item needs before any item's other fields can be read.
typedef struct tn_item_header {
    tn_sparse_fields *fields; // for each layer
    tn_ids parents;
    bool is_abstract;
    bool is_extended;
    bool has_error; // it or an ancestor lost a field or a parent to a reported error
} tn_item_header;

// An edge of the dependency graph: the stat `reader` reads the stat `read`.
typedef struct tn_dependency {
    uint32_t reader;
    uint32_t read;
    tn_location location;
} tn_dependency;

// The uses of one name of a point, mount, piece or kind.
typedef struct tn_name_use {
    uint32_t string;       // 0 until it is in the database
    uint32_t positions[3]; // sparse-set indexes into the merged points, mounts and pieces
    tn_location as_point;  // its first use as a point's kind, or TN_NO_LOCATION
    tn_location as_mount;
    bool merges; // it is the kind of a point that is not `equip`
} tn_name_use;

// A point with a default part, which is validated after all items are written.
typedef struct tn_default_part {
    uint32_t item;
    uint32_t point;
    tn_location location;
} tn_default_part;

typedef struct tn_model {
    const tenon_build_options *options;
    tn_arena *arena;   // lasts for the whole build
    tn_arena *scratch; // cleared after each item
    tn_builder db;
    tn_scope scope;

    tn_reading reading;
    TN_ARRAY(tn_pack) packs;       // in load order; the last is for files outside any pack
    tn_key_table pack_directories; // maps a directory to its index in `packs`
    tn_key_table source_directories;
    TN_ARRAY(tn_layer) roots;   // the documents, in load order
    TN_ARRAY(tn_layer) patches; // the `patches` sections, in load order
    tn_catalog catalogs[TN_SECTION_FIELD_COUNT];

    tn_item_header *item_headers;    // by item definition
    const struct tn_term **formulas; // by stat
    tn_names record_names;
    TN_ARRAY(tn_name_use) record_name_uses;
    TN_ARRAY(tn_default_part) default_parts; // grouped by item
    TN_ARRAY(tn_dependency) dependencies;
    tn_index dependency_index;

    tn_cooker cooker;
    tn_model_files model_files;
    bool has_conversions; // some pack has an `import`

    uint32_t *first_lines; // by source: the database line number of its line 1, or 0 until used
    uint32_t line_count;
} tn_model;

// The passes, in the order in which compile.c runs them. Each reports its errors and leaves the
// model valid for the next pass, so that one build reports many errors.

void tn_order_packs(tn_model *model);
void tn_collect_definitions(tn_model *model);
void tn_read_item_headers(tn_model *model);
void tn_compile_stats(tn_model *model);
void tn_check_patch_conflicts(tn_model *model);
void tn_compile_stacks(tn_model *model);
void tn_compile_effects(tn_model *model);
void tn_compile_items(tn_model *model);
void tn_compile_recipes(tn_model *model);
void tn_check_dependencies(tn_model *model);
void tn_check_joint_kinds(tn_model *model);
void tn_check_default_parts(tn_model *model);

static inline tn_location tn_get_definition_location(const tn_catalog *catalog,
                                                     uint32_t definition) {
    return catalog->names.list.data[definition].location;
}

// ---- definitions.c ----

// Sets `values` to the fields of `definition`, with patches. Returns false after an error.
bool tn_read_definition(tn_model *model, uint32_t section, uint32_t definition,
                        const tn_field_value **values);

// Adds `names` to the symbol table's `scope` as aliases of `id`. Reports a name that is among the
// `current` names, or in `taken`, which collects the aliases added so far.
void tn_add_former_names(tn_model *model, const tn_names *current, tn_names *taken,
                         tn_located_names names, uint32_t scope, uint32_t id);

// ---- packs.c: valid after tn_order_packs ----

// Returns the innermost pack whose directory contains `source`, or else the last pack.
uint32_t tn_find_source_pack(const tn_model *model, const tn_source *source);

// Returns the relative path that the database stores, which is independent of the build directory.
const char *tn_get_stored_path(const tn_model *model, const tn_source *source);

// Appends the line of `location` to the database, unless the build strips locations. Files are
// numbered in order of first use, which is independent of thread scheduling.
void tn_add_source_location(tn_model *model, tn_location location);

// Records that `stat` depends on every stat that `program` (or TENON_NONE) reads. `is_upward` means
// that the program runs on a descendant of the part whose stat it changes.
void tn_record_dependencies(tn_model *model, uint32_t stat, uint32_t program, bool is_upward,
                            tn_location location);

// Proves the `checks` section. If `image` is empty because the build has errors, only validates it.
void tn_prove_checks(tn_model *model, tn_text image);

// ---- The types of stats and context variables, and the members of their choices and flags ----

// A stat or a context variable. Their schemas share the first fields.
typedef struct tn_typed_definition {
    tn_named name;
    const tn_field_value *values[TN_STAT_FIELD_COUNT];
    bool is_valid;       // its fields have no errors
    bool has_type_error; // one of the errors is in `type`
    tn_value_type type;
} tn_typed_definition;

// Returns the stats followed by the variables, with their types and domains resolved.
tn_typed_definition *tn_read_types(tn_model *model);

#endif
