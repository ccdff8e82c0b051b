// Converts an item's model file to records, and applies a pack's `import` conversion.
#include "shapes.h"

#include "compiler/base/paths.h"

static const tn_source *get_node_source(const tn_model *model, const tn_node *node) {
    const tn_sources *sources = model->reading.sources;
    return tn_source_get(sources, tn_find_source_index(sources, node->location));
}

// Every value from a model file has the source location of `path`.
typedef struct model_reference {
    tn_model *model;
    const tn_node *path;
    tn_conversion conversion;
} model_reference;

static tn_field_value *add_field_value(const model_reference *reference, tn_record record,
                                       uint32_t field) {
    tn_field_value *value = TN_NEW(reference->model->scope.arena, tn_field_value, 1);
    value->node = reference->path;
    value->is_from_model = true;
    record.values[field] = value;
    return value;
}

static tn_records make_joint_records(const model_reference *reference,
                                     const tn_mapping_schema *schema, tn_markers markers) {
    tn_records records = {};
    TN_EACH (const tn_marker, marker, markers) {
        tn_record record =
            tn_make_empty_record(reference->model, schema, marker->name, reference->path->location);
        add_field_value(reference, record, TN_POINT_AT)->vector =
            tn_convert_point(reference->conversion, marker->pose.position);
        add_field_value(reference, record, TN_POINT_ROTATE)->rotation =
            tn_convert_rotation(reference->conversion, marker->pose.rotation);
        if (schema == &TN_POINT_SCHEMA) {
            add_field_value(reference, record, TN_POINT_KIND)->text = marker->kind;
        }
        TN_PUSH(reference->model->scope.arena, records, record);
    }
    return records;
}

// `components` is nullptr, or has an entry for each of `solids`.
static tn_records make_piece_records(const model_reference *reference, tn_solids solids,
                                     const tn_solids *components) {
    tn_arena *arena = reference->model->scope.arena;
    tn_records records = {};
    for (uint32_t i = 0; i < solids.count; i++) {
        tn_record record = tn_make_empty_record(reference->model, &TN_PIECE_SCHEMA, solids.names[i],
                                                reference->path->location);
        tn_geometry geometry = {.whole = solids.data[i],
                                .components = components ? &components[i] : nullptr,
                                .conversion = reference->conversion,
                                .is_concave_by_default = true};
        add_field_value(reference, record, TN_PIECE_MESH)->geometry =
            tn_arena_copy(arena, &geometry, sizeof geometry);
        TN_PUSH(arena, records, record);
    }
    return records;
}

const tn_item_model *tn_read_item_model(tn_model *model, const tn_node *path) {
    tn_item_model *result = TN_NEW(model->scope.arena, tn_item_model, 1);
    const tn_model_file *file = tn_expect_model_file(model, path);
    if (!file) {
        return result;
    }
    model_reference reference = {model, path, tn_get_node_conversion(model, path)};
    *result = (tn_item_model){.node = path, .file = file, .conversion = reference.conversion};
    const char *base_path = tn_get_stored_path(model, get_node_source(model, path));
    result->path =
        tn_normalize_path(model->scope.arena,
                          tn_join_relative_path(model->scratch, base_path, tn_get_node_text(path)));
    result->points = make_joint_records(&reference, &TN_POINT_SCHEMA, file->sockets);
    result->mounts = make_joint_records(&reference, &TN_MOUNT_SCHEMA, file->mounts);
    result->has_collision_meshes = file->collision_meshes.count > 0;
    result->pieces =
        result->has_collision_meshes
            ? make_piece_records(&reference, file->collision_meshes, file->collision_components)
            : make_piece_records(&reference, file->components, nullptr);
    return result;
}

void tn_report_empty_model(tn_model *model, const tn_item_model *item_model) {
    const tn_model_file *file = item_model->file;
    if (!file || file->components.count + file->sockets.count + file->mounts.count > 0) {
        return;
    }
    if (file->whole.point_count == 0) {
        tn_error(model->scope.log, item_model->node->location,
                 "can't read the model '%.*s': it holds no mesh, socket or mount",
                 TN_QUOTED(tn_get_node_text(item_model->node)));
    } else {
        tn_warning(model->scope.log, item_model->node->location,
                   "this model has no face, socket or mount, so it has no effect; the file may be "
                   "truncated");
    }
}

// ---- Imports ----

static const tn_pack *get_pack(const tn_model *model, const tn_node *node) {
    return &model->packs.data[tn_find_source_pack(model, get_node_source(model, node))];
}

tn_conversion tn_get_node_conversion(const tn_model *model, const tn_node *node) {
    return get_pack(model, node)->import;
}

// Returns a mutable copy if `*value` came from a .qc command, otherwise nullptr.
static tn_field_value *edit_imported(tn_model *model, const tn_field_value **value) {
    bool is_imported = *value && ((*value)->node->flags & TN_NODE_IMPORTED);
    return is_imported ? tn_copy_field_value(model->scope.arena, value) : nullptr;
}

void tn_convert_imported_position(tn_model *model, const tn_field_value **value) {
    tn_field_value *position = edit_imported(model, value);
    if (position) {
        position->vector =
            tn_convert_point(tn_get_node_conversion(model, position->node), position->vector);
    }
}

static void convert_values(tn_model *model, const tn_mapping_schema *schema,
                           const tn_field_value **values) {
    tn_convert_imported_position(model, &values[TN_POINT_AT]);
    tn_field_value *rotate = edit_imported(model, &values[TN_POINT_ROTATE]);
    tn_field_value *box =
        schema == &TN_PIECE_SCHEMA ? edit_imported(model, &values[TN_PIECE_BOX]) : nullptr;
    if (rotate) {
        rotate->rotation =
            tn_convert_rotation(tn_get_node_conversion(model, rotate->node), rotate->rotation);
    }
    // A capsule has no size on each axis to permute, so its rotation takes the change of axes.
    if (rotate && schema == &TN_PIECE_SCHEMA && edit_imported(model, &values[TN_PIECE_CAPSULE]) &&
        tn_get_node_conversion(model, rotate->node).is_z_up) {
        rotate->rotation = tn_quat_compose(rotate->rotation, tn_quat_from_degrees(-90, 0, 0));
    }
    if (box) {
        box->vector = tn_convert_size(tn_get_node_conversion(model, box->node), box->vector);
    }
}

void tn_convert_imported_records(tn_model *model, const tn_mapping_schema *schema,
                                 tn_records records) {
    TN_EACH (const tn_record, record, records) {
        if (record->values) {
            convert_values(model, schema, record->values);
        }
    }
}

const tn_model_file *tn_expect_model_file(tn_model *model, const tn_node *path) {
    if (path->length == 0) {
        tn_report_expected(&model->scope, path, "the path of a model file, or null");
        return nullptr;
    }
    const char *base_path =
        path->flags & TN_NODE_IMPORTED ? "" : get_node_source(model, path)->path;
    const char *full_path =
        tn_join_relative_path(model->scratch, base_path, tn_get_node_text(path));
    // A pack's `import` replaces the unit and axes that a file declares. A .qc's commands give
    // positions in the coordinates of its meshes, so those are not converted either.
    bool keeps_file_space = (path->flags & TN_NODE_IMPORTED) ||
                            tn_is_set(get_pack(model, path)->values[TN_PACK_IMPORT]);
    const tn_model_file *file = tn_load_model_file(
        &model->model_files, full_path, keeps_file_space ? TN_FILE_SPACE : TN_STANDARD_SPACE);
    if (file->error) {
        tn_error(model->scope.log, path->location, "can't read the model '%.300s': %s", full_path,
                 file->error);
    }
    return file->error ? nullptr : file;
}
