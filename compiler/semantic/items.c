// Reads, merges and writes every item.
#include "field_values.h"
#include "item.h"

// ---- Layers ----
//
// Each layer is read once, so its errors are not repeated for each derived item.

static tn_ids read_known_tags(const tn_scope *scope, const tn_node *const *nodes, uint32_t field) {
    const tn_field_value *value = tn_read_optional_field(scope, &TN_ITEM_SCHEMA, nodes, field);
    return value ? value->ids : (tn_ids){};
}

static tn_ids read_own_tags(const tn_scope *scope, const tn_node *node) {
    tn_located_names names = tn_read_names(scope, node);
    tn_ids tags = {};
    TN_ENSURE(scope->arena, tags, names.count);
    TN_EACH (const tn_located_name, name, names) {
        TN_PUSH(scope->arena, tags, tn_find_tag(scope, name->text));
    }
    return tags;
}

static tn_ids read_requirements(const tn_scope *scope, const tn_node *node) {
    tn_nodes conditions = tn_get_elements(node);
    tn_ids programs = {};
    TN_EACH (const tn_node, condition, conditions) {
        uint32_t program = tn_compile_condition(scope, condition, TN_READS_ALL);
        if (program != TENON_NONE) {
            TN_PUSH(scope->arena, programs, program);
        }
    }
    return programs;
}

static uint32_t get_null_mask(const tn_node *const *nodes) {
    uint32_t nulls = 0;
    for (uint32_t field = 0; field < TN_ITEM_FIELD_COUNT; field++) {
        nulls |= tn_is_null(nodes[field]) ? 1u << field : 0;
    }
    return nulls;
}

static uint32_t read_resets(const tn_scope *scope, const tn_node *const *nodes) {
    uint32_t resets = tn_is_given(nodes[TN_ITEM_ACTIVE]) ? 1u << TN_ITEM_ACTIVE : 0;
    tn_located_names names = tn_read_names(scope, nodes[TN_ITEM_RESET]);
    TN_EACH (const tn_located_name, name, names) {
        uint32_t field = tn_expect_field(scope, &TN_ITEM_SCHEMA, name->text, name->location);
        resets |= field != TENON_NONE ? 1u << field : 0;
    }
    return resets;
}

// `nodes` is indexed by item field.
static void read_item_layer(tn_model *model, const tn_node *const *nodes, tn_item_fields *layer) {
    const tn_scope *scope = &model->scope;
    layer->nulls = get_null_mask(nodes);
    layer->resets = layer->nulls | read_resets(scope, nodes);
    layer->label = tn_read_optional_field(scope, &TN_ITEM_SCHEMA, nodes, TN_ITEM_LABEL);
    layer->description = tn_read_optional_field(scope, &TN_ITEM_SCHEMA, nodes, TN_ITEM_DESCRIPTION);
    layer->unique = tn_read_optional_field(scope, &TN_ITEM_SCHEMA, nodes, TN_ITEM_UNIQUE);
    layer->active = tn_compile_condition(scope, nodes[TN_ITEM_ACTIVE], TN_READS_STATE);
    layer->tags = read_own_tags(scope, nodes[TN_ITEM_TAGS]);
    layer->untags = read_known_tags(scope, nodes, TN_ITEM_UNTAG);
    layer->conflicts = read_known_tags(scope, nodes, TN_ITEM_CONFLICTS);
    layer->requirements = read_requirements(scope, nodes[TN_ITEM_REQUIRES]);
    layer->bases = tn_read_bases(model, nodes[TN_ITEM_STATS], nodes[TN_ITEM_ROLLS]);
    layer->modifiers = tn_read_modifiers(model, nodes[TN_ITEM_MODIFIERS]);
    layer->points = tn_read_records(model, nodes[TN_ITEM_POINTS], &TN_POINT_SCHEMA);
    layer->mounts = tn_read_records(model, nodes[TN_ITEM_MOUNTS], &TN_MOUNT_SCHEMA);
    layer->shape = tn_read_shape_fields(model, nodes);
    if (model->has_conversions) {
        tn_convert_imported_records(model, &TN_POINT_SCHEMA, layer->points);
        tn_convert_imported_records(model, &TN_MOUNT_SCHEMA, layer->mounts);
    }
}

static tn_item_fields *read_layers(tn_model *model, uint32_t item) {
    uint32_t count = model->catalogs[TN_SECTION_ITEMS].layers.data[item].count;
    tn_item_fields *layers = tn_arena_allocate(model->scope.arena, count * sizeof *layers);
    for (uint32_t i = 0; i < count; i++) {
        tn_sparse_fields given = model->item_headers[item].fields[i];
        const tn_node *nodes[TN_ITEM_FIELD_COUNT] = {};
        for (; given.bits != 0; given.bits &= given.bits - 1) {
            nodes[__builtin_ctz(given.bits)] = *given.nodes++;
        }
        read_item_layer(model, nodes, &layers[i]);
    }
    return layers;
}

// ---- Merging and writing ----

static void begin_item_locations(tn_model *model, uint32_t id, tn_location location) {
    if (!model->options->strip) {
        model->db.locations.data[model->db.stats.count + id] = model->db.locations.count;
    }
    tn_add_source_location(model, location);
}

static void write_item(tn_model *model, uint32_t definition, tn_item_fields *fields) {
    tn_builder *db = &model->db;
    const tn_names *names = &model->catalogs[TN_SECTION_ITEMS].names;
    const tn_named *name = &names->list.data[definition];
    uint32_t id = model->scope.item_tags[definition];
    TN_ASSERT(id < db->items.count);
    tn_item *item = &db->items.data[id];
    tn_traits traits = {.active = fields->active,
                        .is_unique = (uint32_t)tn_get_integer_or(fields->unique, 0)};
    begin_item_locations(model, id, name->location);
    item->name = tn_append_string(db, tn_get_name_text(names, definition));
    item->tags = tn_add_set(db, TN_LIST_OF_TAGS, fields->tags.data, fields->tags.count);
    item->bases = tn_write_bases(model, fields->bases, name, &traits.rolls);
    // A reported error may have removed the item's only mount.
    bool has_model_error = fields->shape.model && fields->shape.model->path.length == 0;
    bool has_mounts =
        fields->mounts.count > 0 || model->item_headers[definition].has_error || has_model_error;
    item->modifiers = tn_write_modifiers(model, fields->modifiers,
                                         (tn_modifier_owner){name, fields->active, has_mounts});
    double scale = tn_get_number_or(fields->shape.scale, 1);
    item->points = tn_write_points(model, fields->points, scale, id);
    traits.mounts = tn_write_mounts(model, fields->mounts, scale);
    traits.shape = has_model_error ? 0 : tn_write_shape(model, &fields->shape, name, item->points);
    traits.label = tn_add_field_string(&model->scope, fields->label);
    traits.description = tn_add_field_string(&model->scope, fields->description);
    traits.conflicts =
        tn_add_set(db, TN_LIST_OF_TAGS, fields->conflicts.data, fields->conflicts.count);
    traits.requirements =
        tn_add_list(db, TN_LIST_OF_PROGRAMS, fields->requirements.data, fields->requirements.count);
    item->traits = TN_INTERN(db, traits, &traits);
}

// Counts `joints` and the elements of their tag list, which is the field `tags`.
static uint64_t count_joints(tn_records joints, uint32_t tags) {
    uint64_t entries = joints.count;
    TN_EACH (const tn_record, joint, joints) {
        entries +=
            joint->values && tn_is_set(joint->values[tags]) ? joint->values[tags]->ids.count : 0;
    }
    return entries;
}

// Returns the cost of merging `layers` into one derived item.
static uint64_t count_entries(const tn_item_fields *layers, uint32_t count) {
    uint64_t entries = count;
    for (const tn_item_fields *layer = layers; layer < layers + count; layer++) {
        entries += (uint64_t)layer->tags.count + layer->untags.count + layer->conflicts.count +
                   layer->requirements.count + layer->bases.count + layer->shape.pieces.count +
                   count_joints(layer->points, TN_POINT_ACCEPTS) +
                   count_joints(layer->mounts, TN_MOUNT_ONTO);
        const tn_item_model *given = layer->shape.model;
        entries += given ? given->points.count + given->mounts.count : 0;
        TN_EACH (const tn_modifier_group, group, layer->modifiers) {
            entries += group->list.count > 0 ? group->list.count : 1;
        }
    }
    return entries;
}

// Returns false if the total of inherited entries exceeds the limit.
static bool read_ancestors(tn_item_merger *merger) {
    tn_model *model = merger->model;
    uint32_t count = model->catalogs[TN_SECTION_ITEMS].layers.count;
    uint64_t *sizes = tn_arena_allocate(model->arena, count * sizeof *sizes);
    for (uint32_t item = 0; item < count; item++) {
        if (model->item_headers[item].is_extended) {
            merger->layers[item] = read_layers(model, item);
            sizes[item] = count_entries(merger->layers[item], tn_count_layers(merger, item)) +
                          model->item_headers[item].parents.count;
            tn_arena_clear(model->scratch);
        }
    }
    bool is_within_limit = tn_check_inherited_total(&merger->ancestors, sizes);
    tn_arena_free(model->arena, sizes, count * sizeof *sizes);
    return is_within_limit;
}

// Only the layers of ancestors are retained. Other items reuse the scratch arena, which therefore
// stays in the CPU cache.
static void compile_each_item(void *context) {
    tn_model *model = context;
    uint32_t count = model->catalogs[TN_SECTION_ITEMS].layers.count;
    tn_item_merger merger = tn_make_item_merger(model);
    tn_socket_resolver *sockets = tn_create_socket_resolver(model);
    for (uint32_t id = 0; id < model->db.items.count; id++) {
        tn_add_source_location(model, TN_NO_LOCATION);
    }
    if (!read_ancestors(&merger)) {
        return;
    }
    model->scope.arena = model->scratch;
    for (uint32_t item = 0; item < count; item++) {
        if (!model->item_headers[item].is_extended) {
            merger.layers[item] = read_layers(model, item);
        }
        if (!model->item_headers[item].is_abstract) {
            tn_item_fields merged = tn_merge_item(&merger, item);
            tn_resolve_sockets(sockets, merger.ancestors.items, item, &merged);
            write_item(model, item, &merged);
        }
        tn_arena_clear(model->scratch);
    }
    model->scope.arena = model->arena;
}

void tn_compile_items(tn_model *model) {
    tn_run_with_importer(&model->model_files, compile_each_item, model);
    tn_write_merging_kinds(model);
}
