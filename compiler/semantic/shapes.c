// Reads an item's pieces, distributes its mass among them, and writes its shape.
#include "shapes.h"

#include "runtime/base/number.h"

// Relative tolerance, so that piece masses of 0.1 and 0.2 do not exceed an item mass of 0.3.
constexpr double MASS_TOLERANCE = 1e-9;

void tn_init_shapes(tn_model *model) {
    uint32_t cap = model->options->max_vertices;
    TN_PUSH(model->arena, model->db.vertex_cap, cap > 0 ? cap : TN_DEFAULT_VERTEX_CAP);
    TN_INTERN(&model->db, shapes, &(tn_shape){});
    model->cooker.db = &model->db;
    model->model_files = (tn_model_files){.arena = model->arena,
                                          .scratch = model->scratch,
                                          .access = tn_get_file_access(model->reading.sources)};
}

// ---- Reading ----

// Reports `shape: {box: [1, 1, 1]}`, whose key would otherwise be read as the name of a piece.
static bool report_unnamed_piece(const tn_scope *scope, const tn_node *shape) {
    for (uint32_t i = 0; shape->kind == TN_MAP && i < shape->length; i++) {
        const tn_node *entry = &shape->children[i];
        if (entry->kind != TN_MAP && !tn_is_null(entry) &&
            tn_find_field(&TN_PIECE_SCHEMA, tn_get_node_key(entry)) != TENON_NONE) {
            tn_error(scope->log, entry->key_location,
                     "a piece needs a name, as in shape: {body: {%.*s: ...}}",
                     TN_QUOTED(tn_get_node_key(entry)));
            return true;
        }
    }
    return false;
}

tn_shape_fields tn_read_shape_fields(tn_model *model, const tn_node *const *nodes) {
    const tn_scope *scope = &model->scope;
    const tn_field_value *path =
        tn_read_optional_field(scope, &TN_ITEM_SCHEMA, nodes, TN_ITEM_MODEL);
    tn_shape_fields fields = {
        .mass = tn_read_optional_field(scope, &TN_ITEM_SCHEMA, nodes, TN_ITEM_MASS),
        .scale = tn_read_optional_field(scope, &TN_ITEM_SCHEMA, nodes, TN_ITEM_SCALE),
        .model = path ? tn_read_item_model(model, path->node) : nullptr};
    fields.center_of_mass =
        tn_read_optional_field(scope, &TN_ITEM_SCHEMA, nodes, TN_ITEM_CENTER_OF_MASS);
    tn_convert_imported_position(model, &fields.center_of_mass);
    if (nodes[TN_ITEM_SHAPE] && !report_unnamed_piece(scope, nodes[TN_ITEM_SHAPE])) {
        fields.pieces = tn_read_records(model, nodes[TN_ITEM_SHAPE], &TN_PIECE_SCHEMA);
        tn_convert_imported_records(model, &TN_PIECE_SCHEMA, fields.pieces);
    }
    TN_EACH (tn_record, piece, fields.pieces) {
        if (piece->values) {
            const tn_field_value **condition = &piece->values[TN_PIECE_IF];
            piece->has_error |= !tn_read_solid(model, piece->values);
            if (tn_is_set(*condition)) {
                uint32_t program = tn_compile_condition(scope, (*condition)->node, TN_READS_ALL);
                tn_copy_field_value(scope->arena, condition)->program = program;
            }
        }
    }
    return fields;
}

// ---- Writing ----

typedef struct shape_builder {
    tn_model *model;
    const tn_named *item;
    tn_span points;
    tn_pieces pieces;
    tn_ids implicit_pieces; // pieces with no explicit mass; `mass.mass` still holds their volume
    double explicit_mass;
    bool has_explicit_mass;
} shape_builder;

static uint32_t find_point_index(const shape_builder *shape, const tn_field_value *point) {
    const tn_builder *db = &shape->model->db;
    const uint32_t *joints = &db->points.data[shape->points.first];
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, point->text);
    for (uint32_t i = 0; i < shape->points.count; i++) {
        const char *name =
            db->strings.data + db->joint_rules.data[db->joints.data[joints[i]].rule].name;
        if (tn_is_same_name(point->text, name)) {
            return i;
        }
        tn_add_suggester_candidate(&nearest, name);
    }
    // A hitbox group need not name a point.
    if (!(point->node->flags & TN_NODE_IMPORTED)) {
        tn_error(shape->model->scope.log, point->node->location, "'%s' has no point '%.*s'%s%s%s",
                 shape->item->name, TN_QUOTED(point->text), TN_SUGGESTION(nearest.best));
    }
    return TENON_NONE;
}

static void distribute_mass_by_volume(tn_piece *pieces, tn_ids indexes, double mass) {
    double volume = 0;
    TN_EACH (const uint32_t, id, indexes) {
        volume += pieces[*id].mass.mass;
    }
    TN_EACH (const uint32_t, id, indexes) {
        tn_mass *body = &pieces[*id].mass;
        *body = tn_mass_rescale(body, mass * (body->mass / volume));
    }
}

// Returns false after an error.
static bool add_entry(shape_builder *shape, const tn_record *entry, double scale) {
    tn_model *model = shape->model;
    const tn_field_value **values = entry->values;
    tn_located_name name = {tn_get_name_text(&model->record_names, entry->name), entry->location};
    uint32_t first = shape->pieces.count;
    if (entry->has_error || !tn_cook_piece(model, values, name, scale, &shape->pieces)) {
        return false;
    }
    const tn_field_value *piece_mass = values[TN_PIECE_MASS];
    uint32_t point =
        values[TN_PIECE_POINT] ? find_point_index(shape, values[TN_PIECE_POINT]) : TENON_NONE;
    tn_ids explicit_pieces = {};
    for (uint32_t i = first; i < shape->pieces.count; i++) {
        shape->pieces.data[i].point = point;
        shape->pieces.data[i].condition =
            values[TN_PIECE_IF] ? values[TN_PIECE_IF]->program : TENON_NONE;
        tn_ids *group = piece_mass ? &explicit_pieces : &shape->implicit_pieces;
        TN_PUSH(model->scratch, *group, i);
    }
    if (piece_mass) {
        distribute_mass_by_volume(shape->pieces.data, explicit_pieces, piece_mass->number);
        shape->explicit_mass += piece_mass->number;
        shape->has_explicit_mass = true;
    }
    return true;
}

// Returns the item's mass minus the explicit masses of its pieces.
static double compute_remaining_mass(const shape_builder *shape, const tn_field_value *item_mass) {
    if (!item_mass) {
        return shape->has_explicit_mass || shape->pieces.count == 0 ? 0 : 1;
    }
    double remaining = item_mass->number - shape->explicit_mass;
    double tolerance = item_mass->number * MASS_TOLERANCE;
    if (remaining < -tolerance) {
        char explicit_mass[32];
        tn_writer writer = {explicit_mass, sizeof explicit_mass, 0};
        tn_write_number(&writer, shape->explicit_mass);
        tn_error(shape->model->scope.log, item_mass->node->location,
                 "the pieces of '%s' have a total mass of %.*s, which exceeds this mass",
                 shape->item->name, (int)writer.length, explicit_mass);
    }
    return remaining > tolerance ? remaining : 0;
}

// Translates the mass of every piece by one offset, which preserves the inertia about the center of
// mass. Mass that no piece carries goes to the center itself.
static void move_center_of_mass(shape_builder *shape, const tn_shape_fields *fields,
                                tn_shape *record) {
    tn_vec3 center =
        tn_vec3_scale(fields->center_of_mass->vector, tn_get_number_or(fields->scale, 1));
    if (!(tn_vec3_length(center) <= TN_HULL_MAX_COORDINATE)) {
        tn_error(shape->model->scope.log, fields->center_of_mass->node->location,
                 "the center_of_mass of '%s' is over 1e50 from its origin", shape->item->name);
        return;
    }
    tn_mass *bodies = TN_NEW(shape->model->scratch, tn_mass, shape->pieces.count);
    for (uint32_t i = 0; i < shape->pieces.count; i++) {
        bodies[i] = shape->pieces.data[i].mass;
    }
    tn_vec3 centroid = tn_mass_sum(bodies, shape->pieces.count).center;
    TN_EACH (tn_piece, piece, shape->pieces) {
        piece->mass.center = tn_vec3_add(center, tn_vec3_sub(piece->mass.center, centroid));
    }
    if (record->point_mass > 0) {
        record->point_mass_position = center;
    }
}

uint32_t tn_write_shape(tn_model *model, const tn_shape_fields *fields, const tn_named *item,
                        tn_span points) {
    if (fields->pieces.count == 0 && !fields->mass && !fields->model) {
        return 0;
    }
    shape_builder shape = {.model = model, .item = item, .points = points};
    TN_EACH (const tn_record, entry, fields->pieces) {
        bool is_added = add_entry(&shape, entry, tn_get_number_or(fields->scale, 1));
        if (!is_added && shape.pieces.count == TN_MAX_ITEM_PIECES) {
            break;
        }
    }
    double remaining = compute_remaining_mass(&shape, fields->mass);
    distribute_mass_by_volume(shape.pieces.data, shape.implicit_pieces, remaining);
    tn_builder *db = &model->db;
    tn_shape record = {.point_mass = shape.implicit_pieces.count > 0 ? 0 : remaining,
                       .piece_count = shape.pieces.count,
                       .model = fields->model ? tn_add_string(db, fields->model->path) : 0};
    if (fields->center_of_mass) {
        move_center_of_mass(&shape, fields, &record);
    }
    if (shape.pieces.count > 0) {
        record.first_piece = TN_INTERN_RUN(db, pieces, shape.pieces.data, shape.pieces.count);
    }
    return TN_INTERN(db, shapes, &record);
}
