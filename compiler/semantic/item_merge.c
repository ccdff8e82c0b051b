// Merges the layers of an item. `extends` and `patches` use the same rule.
#include "item.h"

tn_item_merger tn_make_item_merger(tn_model *model) {
    uint32_t items = model->catalogs[TN_SECTION_ITEMS].layers.count;
    return (tn_item_merger){.model = model,
                            .layers = TN_NEW(model->arena, tn_item_fields *, items),
                            .ancestors = tn_make_ancestors(model),
                            .base_position = TN_NEW(model->arena, uint32_t, model->db.stats.count),
                            .modifier_position =
                                TN_NEW(model->arena, uint32_t, model->db.stats.count)};
}

static void apply_resets(tn_item_fields *item, const tn_item_fields *layer) {
    item->label = tn_is_field_reset(layer, TN_ITEM_LABEL) ? nullptr : item->label;
    item->description = tn_is_field_reset(layer, TN_ITEM_DESCRIPTION) ? nullptr : item->description;
    item->unique = tn_is_field_reset(layer, TN_ITEM_UNIQUE) ? nullptr : item->unique;
    item->active = tn_is_field_reset(layer, TN_ITEM_ACTIVE) ? layer->active : item->active;
    item->modifiers.count = tn_is_field_reset(layer, TN_ITEM_MODIFIERS) ? 0 : item->modifiers.count;
    item->points.count = tn_is_field_reset(layer, TN_ITEM_POINTS) ? 0 : item->points.count;
    item->mounts.count = tn_is_field_reset(layer, TN_ITEM_MOUNTS) ? 0 : item->mounts.count;
    item->shape.pieces.count =
        tn_is_field_reset(layer, TN_ITEM_SHAPE) ? 0 : item->shape.pieces.count;
    item->shape.mass = tn_is_field_reset(layer, TN_ITEM_MASS) ? nullptr : item->shape.mass;
    item->shape.center_of_mass =
        tn_is_field_reset(layer, TN_ITEM_CENTER_OF_MASS) ? nullptr : item->shape.center_of_mass;
    item->shape.scale = tn_is_field_reset(layer, TN_ITEM_SCALE) ? nullptr : item->shape.scale;
    TN_EACH (tn_base, base, item->bases) {
        if (tn_is_field_reset(layer,
                              base->kind == TN_BASE_ROLLED ? TN_ITEM_ROLLS : TN_ITEM_STATS)) {
            base->kind = TN_BASE_REMOVED;
        }
    }
}

// `base_position` is a sparse set: an index is valid only if `bases` holds that stat there.
static void overlay_bases(tn_item_merger *merger, tn_bases *bases, tn_bases later) {
    tn_model *model = merger->model;
    TN_ENSURE(model->scratch, *bases, bases->count + later.count);
    TN_EACH (const tn_base, base, later) {
        uint32_t *position = &merger->base_position[base->stat];
        bool exists = *position < bases->count && bases->data[*position].stat == base->stat;
        *position = exists ? *position : bases->count++;
        bases->data[*position] =
            tn_overlay_base(model, exists ? &bases->data[*position] : nullptr, *base);
    }
}

static void overlay_modifiers(tn_item_merger *merger, tn_modifier_groups *groups,
                              tn_modifier_groups later) {
    TN_ENSURE(merger->model->scratch, *groups, groups->count + later.count);
    TN_EACH (const tn_modifier_group, group, later) {
        uint32_t *position = &merger->modifier_position[group->stat];
        bool exists = *position < groups->count && groups->data[*position].stat == group->stat;
        *position = exists ? *position : groups->count++;
        groups->data[*position] = *group;
    }
}

// ---- Models ----
//
// Every written field overrides the model, even in layers before the one that names the model.

typedef struct model_layer {
    const tn_item_fields *declaring_layer; // nullptr if there is no model, or once merged
    const tn_item_model *model;
    bool has_pieces;
} model_layer;

static bool has_written_solids(const tn_item_fields *layer) {
    TN_EACH (const tn_record, piece, layer->shape.pieces) {
        if (piece->values && tn_find_solid_value(piece->values)) {
            return true;
        }
    }
    return false;
}

// Pieces from render meshes are a fallback for an item that defines no solids.
static model_layer find_model_layer(const tn_item_merger *merger) {
    model_layer found = {};
    bool has_solids = false;
    TN_EACH (const uint32_t, item, merger->ancestors.items) {
        for (uint32_t i = 0; i < tn_count_layers(merger, *item); i++) {
            const tn_item_fields *layer = &merger->layers[*item][i];
            const tn_item_model *model = layer->shape.model;
            has_solids = (has_solids && !tn_is_field_reset(layer, TN_ITEM_SHAPE)) ||
                         has_written_solids(layer);
            if (model) {
                found = (model_layer){layer, model, model->has_collision_meshes || !has_solids};
            } else if (tn_is_field_reset(layer, TN_ITEM_MODEL)) {
                found = (model_layer){};
            }
        }
    }
    return found;
}

// `fields` is a bit mask of the fields to fill, which must be empty.
static void apply_model(tn_model *model, tn_item_fields *item, const model_layer *base_model,
                        uint32_t fields) {
    if (fields >> TN_ITEM_POINTS & 1) {
        tn_overlay_records(model, &TN_POINT_SCHEMA, &item->points, base_model->model->points,
                           false);
    }
    if (fields >> TN_ITEM_MOUNTS & 1) {
        tn_overlay_records(model, &TN_MOUNT_SCHEMA, &item->mounts, base_model->model->mounts,
                           false);
    }
    if ((fields >> TN_ITEM_SHAPE & 1) && base_model->has_pieces) {
        tn_overlay_records(model, &TN_PIECE_SCHEMA, &item->shape.pieces, base_model->model->pieces,
                           false);
    }
}

// ---- Tags, conflicts and requirements ----
//
// The last layer that mentions a tag or a requirement takes precedence. Layers are visited in
// reverse order, so that no element has to be searched for and removed.

// Sets `marks[id]` to `mark`. Returns whether that changed it.
static bool set_mark(tn_arena *arena, tn_ids *marks, uint32_t id, uint32_t mark) {
    while (marks->count <= id) {
        TN_PUSH(arena, *marks, 0);
    }
    bool is_first = marks->data[id] != mark;
    marks->data[id] = mark;
    return is_first;
}

static void append_unmarked(tn_model *model, tn_ids *marks, uint32_t mark, tn_ids *ids,
                            tn_ids more) {
    TN_ENSURE(model->scratch, *ids, ids->count + more.count);
    for (uint32_t i = more.count; i-- > 0;) {
        if (set_mark(model->arena, marks, more.data[i], mark)) {
            TN_PUSH(model->scratch, *ids, more.data[i]);
        }
    }
}

// `merged->resets` accumulates the resets of the later layers.
static void merge_layer_sets(tn_item_merger *merger, uint32_t mark, tn_item_fields *merged,
                             const tn_item_fields *layer) {
    tn_model *model = merger->model;
    TN_EACH (const uint32_t, tag, layer->untags) {
        set_mark(model->arena, &merger->tag_marks, *tag, mark);
    }
    if (!tn_is_field_reset(merged, TN_ITEM_TAGS)) {
        append_unmarked(model, &merger->tag_marks, mark, &merged->tags, layer->tags);
    }
    if (!tn_is_field_reset(merged, TN_ITEM_REQUIRES)) {
        append_unmarked(model, &merger->requirement_marks, mark, &merged->requirements,
                        layer->requirements);
    }
    for (uint32_t i = 0;
         i < layer->conflicts.count && !tn_is_field_reset(merged, TN_ITEM_CONFLICTS); i++) {
        TN_PUSH(model->scratch, merged->conflicts, layer->conflicts.data[i]);
    }
    merged->resets |= layer->resets;
}

static void reverse_ids(tn_ids ids) {
    for (uint32_t i = 0; i < ids.count / 2; i++) {
        uint32_t first = ids.data[i];
        ids.data[i] = ids.data[ids.count - 1 - i];
        ids.data[ids.count - 1 - i] = first;
    }
}

static void merge_item_sets(tn_item_merger *merger, tn_item_fields *merged) {
    tn_model *model = merger->model;
    uint32_t derived_item = merger->ancestors.items.data[merger->ancestors.items.count - 1];
    for (uint32_t i = merger->ancestors.items.count; i-- > 0;) {
        uint32_t item = merger->ancestors.items.data[i];
        uint32_t name = model->scope.item_tags[item];
        // An item's own name is a tag without being stored as one.
        if (set_mark(model->arena, &merger->tag_marks, name, derived_item + 1) &&
            item != derived_item) {
            TN_PUSH(model->scratch, merged->tags, name);
        }
        for (uint32_t layer = tn_count_layers(merger, item); layer-- > 0;) {
            merge_layer_sets(merger, derived_item + 1, merged, &merger->layers[item][layer]);
        }
    }
    reverse_ids(merged->requirements);
}

// ---- Layers ----

static void overlay_layer(tn_item_merger *merger, tn_item_fields *item, const tn_item_fields *layer,
                          bool is_own) {
    tn_model *model = merger->model;
    item->label = layer->label ? layer->label : item->label;
    item->description = layer->description ? layer->description : item->description;
    item->unique = layer->unique ? layer->unique : item->unique;
    overlay_bases(merger, &item->bases, layer->bases);
    overlay_modifiers(merger, &item->modifiers, layer->modifiers);
    tn_overlay_records(model, &TN_POINT_SCHEMA, &item->points, layer->points, is_own);
    tn_overlay_records(model, &TN_MOUNT_SCHEMA, &item->mounts, layer->mounts, is_own);
    tn_overlay_records(model, &TN_PIECE_SCHEMA, &item->shape.pieces, layer->shape.pieces, is_own);
    item->shape.mass = layer->shape.mass ? layer->shape.mass : item->shape.mass;
    item->shape.center_of_mass =
        layer->shape.center_of_mass ? layer->shape.center_of_mass : item->shape.center_of_mass;
    item->shape.scale = layer->shape.scale ? layer->shape.scale : item->shape.scale;
}

tn_item_fields tn_merge_item(tn_item_merger *merger, uint32_t item) {
    tn_item_fields merged = {.active = TENON_NONE};
    tn_list_ancestors(&merger->ancestors, item);
    tn_model *model = merger->model;
    model_layer base_model =
        model->model_files.list.count > 0 ? find_model_layer(merger) : (model_layer){};
    merged.shape.model = base_model.model;
    apply_model(model, &merged, &base_model, base_model.model ? UINT32_MAX : 0);
    TN_EACH (const uint32_t, ancestor, merger->ancestors.items) {
        for (uint32_t i = 0; i < tn_count_layers(merger, *ancestor); i++) {
            const tn_item_fields *layer = &merger->layers[*ancestor][i];
            if (layer->resets != 0) {
                apply_resets(&merged, layer);
            }
            if (base_model.declaring_layer) {
                // A reset drops inherited records, so it drops the model's only if an earlier layer
                // named the model. A null in the layer that names the model also drops them.
                bool declares_model = layer == base_model.declaring_layer;
                apply_model(model, &merged, &base_model,
                            layer->resets & ~(declares_model ? layer->nulls : 0));
                base_model.declaring_layer = declares_model ? nullptr : base_model.declaring_layer;
            }
            overlay_layer(merger, &merged, layer, *ancestor == item && i == 0);
        }
    }
    tn_compact_records(&merged.points);
    tn_compact_records(&merged.mounts);
    tn_compact_records(&merged.shape.pieces);
    merge_item_sets(merger, &merged);
    return merged;
}
