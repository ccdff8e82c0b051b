// Reads the solid of one piece, and cooks it into convex hulls.
#include "shapes.h"

#include "compiler/import/smd.h"

// ---- Reading ----

static bool read_primitive(const tn_scope *scope, uint32_t field, const tn_field_value *value,
                           tn_solid *solid) {
    tn_primitive primitive = {.kind = (tn_primitive_kind)(field - TN_PIECE_BOX)};
    double min_size = 0;
    if (field == TN_PIECE_BOX) {
        primitive.size = value->vector;
        min_size = fmin(primitive.size.x, fmin(primitive.size.y, primitive.size.z));
    } else if (field == TN_PIECE_SPHERE) {
        min_size = primitive.radius = value->number;
    } else {
        double sizes[2];
        if (!tn_read_numbers(scope, value->node, sizes, 2, 2, "two numbers, [radius, length]")) {
            return false;
        }
        primitive.radius = sizes[0];
        primitive.length = sizes[1];
        min_size = fmin(sizes[0], sizes[1]);
    }
    if (min_size < 0) {
        tn_error(scope->log, value->node->location, "a size of a %s can't be below 0",
                 TN_PIECE_SCHEMA.fields[field].key);
    }
    *solid = tn_make_primitive_solid(primitive);
    return min_size >= 0;
}

static bool read_hull(const tn_scope *scope, const tn_node *node, tn_solid *solid) {
    tn_nodes elements = tn_get_elements(node);
    if (elements.count < 3) {
        tn_error(scope->log, node->location,
                 "a hull takes a list of at least 3 points, each of three numbers");
        return false;
    }
    tn_vec3 *points = TN_NEW(scope->arena, tn_vec3, elements.count);
    for (uint32_t i = 0; i < elements.count; i++) {
        double n[3];
        if (!tn_read_numbers(scope, &elements.data[i], n, 3, 3, "a point of three numbers")) {
            return false;
        }
        points[i] = (tn_vec3){n[0], n[1], n[2]};
    }
    *solid = tn_make_point_solid(points, elements.count);
    return true;
}

static bool read_mesh(tn_model *model, const tn_node *path, tn_geometry *geometry) {
    const tn_model_file *file = tn_expect_model_file(model, path);
    if (file && file->whole.point_count == 0) {
        tn_error(model->scope.log, path->location, "this model holds no mesh");
        return false;
    }
    if (file) {
        *geometry = (tn_geometry){.whole = file->whole,
                                  .components = &file->components,
                                  .file = file,
                                  .conversion = tn_get_node_conversion(model, path)};
    }
    return file != nullptr;
}

static bool read_geometry(tn_model *model, uint32_t field, const tn_field_value **value) {
    const tn_scope *scope = &model->scope;
    const tn_node *node = (*value)->node;
    tn_geometry *geometry = TN_NEW(scope->arena, tn_geometry, 1);
    geometry->conversion = TN_NO_CONVERSION;
    if (field == TN_PIECE_CAPSULE && (node->flags & TN_NODE_IMPORTED)) {
        geometry->conversion.scale = tn_get_node_conversion(model, node).scale;
    } else if (field == TN_PIECE_HULL && (node->flags & TN_NODE_IMPORTED)) {
        geometry->conversion = tn_get_node_conversion(model, node);
    }
    bool is_read = field == TN_PIECE_MESH ? read_mesh(model, node, geometry)
                   : field == TN_PIECE_HULL
                       ? read_hull(scope, node, &geometry->whole)
                       : read_primitive(scope, field, *value, &geometry->whole);
    tn_copy_field_value(scope->arena, value)->geometry = geometry;
    return is_read;
}

// Returns the first solid field at or after `from` that is set, or TENON_NONE.
static uint32_t find_solid_field(const tn_field_value *const *values, uint32_t from) {
    for (uint32_t field = from; field <= TN_PIECE_MESH; field++) {
        if (tn_is_set(values[field])) {
            return field;
        }
    }
    return TENON_NONE;
}

const tn_field_value *tn_find_solid_value(const tn_field_value *const *values) {
    uint32_t field = find_solid_field(values, TN_PIECE_BOX);
    return field == TENON_NONE ? nullptr : values[field];
}

bool tn_read_solid(tn_model *model, const tn_field_value **values) {
    static const tn_node null_node = {.flags = TN_NODE_NULL};
    static const tn_field_value null_value = {.node = &null_node};
    uint32_t given = find_solid_field(values, TN_PIECE_BOX);
    if (given == TENON_NONE) {
        return true;
    }
    uint32_t second = find_solid_field(values, given + 1);
    if (second != TENON_NONE) {
        tn_error(model->scope.log, values[second]->node->key_location,
                 "a piece can't be both a %s and a %s; make them two pieces",
                 TN_PIECE_SCHEMA.fields[given].key, TN_PIECE_SCHEMA.fields[second].key);
    }
    bool is_read = second == TENON_NONE && read_geometry(model, given, &values[given]);
    for (uint32_t field = TN_PIECE_BOX; field <= TN_PIECE_MESH; field++) {
        values[field] = field == given && is_read ? values[field] : &null_value;
    }
    return is_read;
}

// ---- Cooking ----

static void report_cook_error(tn_model *model, tn_location location, tn_text name,
                              tn_hull_status status) {
    tn_diagnostics *log = model->scope.log;
    if (status == TN_HULL_COLLINEAR) {
        tn_error(log, location,
                 "the piece '%.*s' has no width: its points are all on one line, or nearly",
                 TN_QUOTED(name));
    } else if (status == TN_HULL_TOO_MANY_POINTS) {
        tn_error(log, location, "the piece '%.*s' is over the limit of %u points", TN_QUOTED(name),
                 TN_HULL_MAX_POINTS);
    } else {
        tn_error(log, location,
                 "the piece '%.*s' is too large, too small or too far away: its lengths must be "
                 "from 1e-50 to 1e50",
                 TN_QUOTED(name));
    }
}

static tn_piece make_piece(tn_builder *db, const tn_cooked_solid *cooked, tn_pose pose) {
    tn_quat q = pose.rotation;
    bool is_rotated = q.x != 0 || q.y != 0 || q.z != 0;
    tn_piece piece = {.at = pose.position,
                      .rotation = is_rotated ? tn_add_rotation(db, q) : TENON_NONE,
                      .hull = cooked->hull,
                      .point = TENON_NONE,
                      .condition = TENON_NONE};
    tn_mat3 rotation = tn_quat_to_mat3(q);
    tn_mass_transform(&cooked->mass, &rotation, piece.at, &piece.mass);
    return piece;
}

// In the order of the words of `split`.
enum {
    SPLIT_BY_POSITIONS,
    SPLIT_BY_NORMALS
};

static tn_solids select_solids(tn_arena *scratch, const tn_field_value *const *values,
                               const tn_geometry *geometry) {
    bool is_split = tn_get_integer_or(values[TN_PIECE_CONCAVE], geometry->is_concave_by_default) &&
                    geometry->components && geometry->components->count > 0;
    if (is_split && geometry->file &&
        tn_get_integer_or(values[TN_PIECE_SPLIT], SPLIT_BY_POSITIONS) == SPLIT_BY_NORMALS) {
        return tn_select_smoothing_groups(scratch, geometry->file,
                                          tn_get_number_or(values[TN_PIECE_SCALE], 1));
    }
    return is_split ? *geometry->components : (tn_solids){&geometry->whole, nullptr, 1};
}

bool tn_cook_piece(tn_model *model, const tn_field_value *const *values, tn_located_name name,
                   double scale, tn_pieces *pieces) {
    const tn_field_value *solid = tn_find_solid_value(values);
    if (!solid) {
        tn_error(model->scope.log, name.location,
                 "the piece '%.*s' needs a box, sphere, cylinder, capsule, hull or mesh",
                 TN_QUOTED(name.text));
        return false;
    }
    tn_conversion conversion = solid->geometry->conversion;
    conversion.scale *= scale * tn_get_number_or(values[TN_PIECE_SCALE], 1);
    tn_pose pose = {tn_vec3_scale(tn_get_vector_or_zero(values[TN_PIECE_AT]), scale),
                    tn_get_rotation_or_identity(values[TN_PIECE_ROTATE])};
    tn_solids solids = select_solids(model->scratch, values, solid->geometry);
    double max_coordinate =
        fmax(fabs(pose.position.x), fmax(fabs(pose.position.y), fabs(pose.position.z)));
    uint32_t collinear_count = 0;
    for (uint32_t i = 0; i < solids.count; i++) {
        if (pieces->count == TN_MAX_ITEM_PIECES) {
            tn_error(model->scope.log, name.location, "an item can have at most %d pieces%s",
                     TN_MAX_ITEM_PIECES,
                     tn_is_set(values[TN_PIECE_MESH]) ? "; give the model simpler collision meshes"
                                                      : "");
            return false;
        }
        tn_cooked_solid cooked =
            max_coordinate <= TN_HULL_MAX_COORDINATE
                ? tn_cook_solid(&model->cooker, &solids.data[i], conversion, pose.rotation)
                : (tn_cooked_solid){.status = TN_HULL_OUT_OF_RANGE};
        // An isolated degenerate face is a component with no hull. It is an error only if all are.
        if (cooked.status == TN_HULL_COLLINEAR && solid->geometry->is_concave_by_default &&
            ++collinear_count < solids.count) {
            continue;
        }
        if (cooked.status != TN_HULL_OK) {
            report_cook_error(model, solid->node->location, name.text, cooked.status);
            return false;
        }
        TN_PUSH(model->scratch, *pieces, make_piece(&model->db, &cooked, pose));
    }
    return true;
}
