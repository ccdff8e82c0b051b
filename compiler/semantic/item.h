// Linearizes an item's ancestors into the order in which their layers apply.
#ifndef TN_COMPILER_SEMANTIC_ITEM_H
#define TN_COMPILER_SEMANTIC_ITEM_H

#include "bases.h"
#include "shapes.h"

typedef struct tn_ancestors {
    tn_model *model;
    tn_ids items; // item definitions; the derived item is last
    uint32_t traversal_count;
    uint32_t *last_traversal; // by item definition: the last traversal that visited it
} tn_ancestors;

// Requires tn_read_item_headers to have run.
tn_ancestors tn_make_ancestors(tn_model *model);

// Sets `ancestors->items` by a post-order traversal from `derived_item`: left to right, each once.
void tn_list_ancestors(tn_ancestors *ancestors, uint32_t derived_item);

// Limits the merge cost, which is the product of derived items and inherited entries. `sizes` holds
// the entry count of each extended item. Returns false after reporting that the limit is exceeded.
bool tn_check_inherited_total(tn_ancestors *ancestors, const uint64_t *sizes);

// ---- Reads an item's modifiers, and writes them after merging ----

typedef struct tn_located_modifier {
    tn_modifier record;
    tn_location location;
} tn_located_modifier;

// One entry of `modifiers`. An empty `list` removes the inherited modifiers of `stat`.
typedef struct tn_modifier_group {
    uint32_t stat;
    TN_ARRAY(tn_located_modifier) list;
} tn_modifier_group;

typedef TN_ARRAY(tn_modifier_group) tn_modifier_groups;

tn_modifier_groups tn_read_modifiers(tn_model *model, const tn_node *modifiers);

// The properties of the owning item that affect its modifiers.
typedef struct tn_modifier_owner {
    const tn_named *name;
    uint32_t active; // a program, or TENON_NONE
    bool has_mounts;
} tn_modifier_owner;

// Writes the modifiers and their source lines.
tn_span tn_write_modifiers(tn_model *model, tn_modifier_groups groups, tn_modifier_owner owner);

// ---- Item ----
// An item's typed fields: either one layer, or the merge of its own and its ancestors' layers.

typedef struct tn_item_fields {
    uint32_t resets; // bit mask of the fields that inherit nothing from earlier layers
    uint32_t nulls;  // the subset of `resets` that this layer sets to null
    const tn_field_value *label;
    const tn_field_value *description;
    const tn_field_value *unique;
    uint32_t active; // a program, or TENON_NONE
    tn_ids tags;
    tn_ids untags;
    tn_ids conflicts;
    tn_ids requirements; // the programs of `requires`
    tn_bases bases;
    tn_modifier_groups modifiers;
    tn_records points;
    tn_records mounts;
    tn_shape_fields shape;
} tn_item_fields;

static inline bool tn_is_field_reset(const tn_item_fields *layer, uint32_t field) {
    return (layer->resets >> field & 1) != 0;
}

// Merges the layers of one item at a time. Results are in the model's scratch arena.
typedef struct tn_item_merger {
    tn_model *model;
    tn_item_fields **layers; // by item definition; the ancestors' entries must be set
    uint32_t *base_position; // sparse sets: by stat, an index into the merged array
    uint32_t *modifier_position;
    tn_ancestors ancestors;
    tn_ids tag_marks; // by tag and by program: 1 + the last item that marked it
    tn_ids requirement_marks;
} tn_item_merger;

tn_item_merger tn_make_item_merger(tn_model *model);
tn_item_fields tn_merge_item(tn_item_merger *merger, uint32_t item);

static inline uint32_t tn_count_layers(const tn_item_merger *merger, uint32_t item) {
    return merger->model->catalogs[TN_SECTION_ITEMS].layers.data[item].count;
}

// ---- Sockets ----
// Gives points and mounts the pose of the attachment, bone or node that their `socket` names.

typedef struct tn_socket_resolver tn_socket_resolver;

tn_socket_resolver *tn_create_socket_resolver(tn_model *model);

// Sets each `at` and `rotate` that no definition gives. `item` is the merged fields of
// `definition`, and `ancestors` lists its ancestors and itself.
void tn_resolve_sockets(tn_socket_resolver *resolver, tn_ids ancestors, uint32_t definition,
                        tn_item_fields *item);

#endif
