// Generates KeyValues entries for a model's numbers, poses and shape pieces.
#include "compiler/read/keyvalues/keyvalues.h"
#include "qc.h"
#include "runtime/base/number.h"

void tn_qc_push_entry(tn_reader *reader, tn_text key, tn_node value) {
    tn_reader_set_key(reader, &value, key, value.location);
    tn_reader_push_node(reader, &value);
}

void tn_qc_push_block(tn_reader *reader, tn_text key, uint32_t first, tn_location location) {
    tn_qc_push_entry(reader, key, tn_close_keyvalues_block(reader, first, location));
}

static void push_imported(tn_reader *reader, const char *key, tn_node value) {
    value.flags |= TN_NODE_IMPORTED;
    tn_qc_push_entry(reader, tn_make_text(key), value);
}

static void push_text(tn_reader *reader, const char *key, const char *text, tn_location location) {
    push_imported(reader, key, tn_make_keyvalues_scalar(tn_make_text(text), location));
}

static tn_node make_number_node(tn_reader *reader, double number, tn_location location) {
    char buffer[32];
    tn_writer writer = {buffer, sizeof buffer, 0};
    tn_write_number(&writer, number);
    tn_text text = {tn_arena_copy(reader->arena, buffer, writer.length), writer.length};
    return tn_make_keyvalues_scalar(text, location);
}

void tn_qc_push_number(tn_reader *reader, const char *key, double number, tn_location location) {
    push_imported(reader, key, make_number_node(reader, number, location));
}

static void push_numbers(tn_reader *reader, const char *key, const double *numbers, uint32_t count,
                         tn_location location) {
    uint32_t first = tn_qc_get_stack_size(reader);
    for (uint32_t i = 0; i < count; i++) {
        if (!isfinite(numbers[i])) {
            tn_error(reader->log, location, "the computed size or position is out of range");
            reader->scratch.stack.count = first;
            return;
        }
        tn_node number = make_number_node(reader, numbers[i], location);
        tn_reader_push_node(reader, &number);
    }
    tn_node list = tn_close_keyvalues_block(reader, first, location);
    list.kind = TN_LIST;
    push_imported(reader, key, list);
}

void tn_qc_push_vector(tn_reader *reader, const char *key, tn_vec3 vector, tn_location location) {
    push_numbers(reader, key, (double[]){vector.x, vector.y, vector.z}, 3, location);
}

void tn_qc_push_pose(tn_reader *reader, tn_pose pose, tn_location location) {
    tn_quat rotation = pose.rotation;
    tn_qc_push_vector(reader, "at", pose.position, location);
    push_numbers(reader, "rotate", (double[]){rotation.x, rotation.y, rotation.z, rotation.w}, 4,
                 location);
}

// ---- Shape pieces ----

// The shortest rotation that makes the Y axis parallel to `axis`.
static tn_quat align_y_axis(tn_vec3 axis) {
    tn_vec3 unit = tn_vec3_normalize(axis.y < 0 ? tn_vec3_negate(axis) : axis);
    return tn_quat_normalize((tn_quat){unit.z, 0, -unit.x, 1 + unit.y});
}

static void push_hitbox(tn_qc_skeleton *skeleton, const tn_qc_hitbox *box, uint32_t number) {
    tn_reader *reader = skeleton->reader;
    tn_location location = box->location;
    tn_pose pose = tn_qc_get_bone_pose(skeleton, &box->bone);
    pose.rotation = tn_quat_compose(pose.rotation, box->rotation);
    pose.position = tn_pose_apply(pose, tn_vec3_scale(tn_vec3_add(box->from, box->to), 0.5));
    tn_vec3 axis = tn_vec3_sub(box->to, box->from);
    uint32_t first = tn_qc_get_stack_size(reader);
    if (box->radius != 0) {
        pose.rotation = tn_quat_compose(pose.rotation, align_y_axis(axis));
        push_numbers(reader, "capsule", (double[]){fabs(box->radius), tn_vec3_length(axis)}, 2,
                     location);
    } else {
        tn_qc_push_vector(reader, "box", tn_vec3_max(axis, tn_vec3_negate(axis)), location);
    }
    tn_qc_push_pose(reader, pose, location);
    push_text(reader, "point", tn_arena_format(reader->arena, "merge%02u", box->group), location);
    tn_qc_push_block(reader, tn_make_text(tn_arena_format(reader->arena, "hbox%u", number)), first,
                     location);
}

// Returns `pose`, translated so that the bounding box of the first mesh is centered on the origin.
static tn_pose center_mesh_pose(tn_reader *reader, const tn_qc_model *model, tn_pose pose) {
    const char *path = tn_qc_resolve_mesh_path(reader, &model->first_mesh);
    if (!path) {
        return pose;
    }
    tn_smd smd = {};
    const char *error = tn_qc_load_smd(reader, path, &smd);
    if (error || smd.vertices.count == 0) {
        tn_warning(reader->log, model->auto_center_location,
                   "can't read the model '%.300s': %s; $autocenter is ignored", path,
                   error ? error : "it has no triangles");
        return pose;
    }
    tn_vec3 minimum = {INFINITY, INFINITY, INFINITY};
    tn_vec3 maximum = tn_vec3_negate(minimum);
    TN_EACH (const tn_smd_vertex, vertex, smd.vertices) {
        tn_vec3 position = tn_quat_apply(pose.rotation, vertex->position);
        minimum = tn_vec3_min(minimum, position);
        maximum = tn_vec3_max(maximum, position);
    }
    pose.position = tn_vec3_scale(tn_vec3_add(minimum, maximum), -0.5 * model->first_mesh.scale);
    return pose;
}

static void push_collision_transform(tn_reader *reader, const tn_qc_model *model) {
    tn_location location = model->collision.name.location;
    tn_pose pose = tn_qc_get_mesh_pose(model);
    if (model->is_static_prop && model->auto_center_location != TN_NO_LOCATION) {
        pose = center_mesh_pose(reader, model, pose);
    }
    if (tn_vec3_length(pose.position) != 0 || tn_vec3_length(model->root.degrees) != 0) {
        tn_qc_push_pose(reader, pose, location);
    }
    if (model->collision.scale != 1) {
        tn_qc_push_number(reader, "scale", model->collision.scale, location);
    }
}

static void push_joints(tn_reader *reader, const tn_qc_model *model, const char *path) {
    tn_location location = model->collision.name.location;
    tn_solids solids = tn_qc_read_joints(reader, model, path);
    for (uint32_t i = 0; i < solids.count; i++) {
        uint32_t first = tn_qc_get_stack_size(reader);
        for (uint32_t j = 0; j < solids.data[i].point_count; j++) {
            tn_qc_push_vector(reader, "", solids.data[i].points[j], location);
        }
        tn_node points = {.kind = TN_LIST, .location = location};
        tn_reader_close_collection(reader, &points, first);
        push_imported(reader, "hull", points);
        push_collision_transform(reader, model);
        tn_qc_push_block(reader, tn_make_text(tn_arena_format(reader->arena, "joint%u", i + 1)),
                         first, location);
    }
}

static void push_collision_model(tn_reader *reader, const tn_qc_model *model) {
    tn_location location = model->collision.name.location;
    const char *path = tn_qc_resolve_mesh_path(reader, &model->collision);
    if (!path) {
        return;
    }
    if (model->is_jointed) {
        push_joints(reader, model, path);
        return;
    }
    uint32_t first = tn_qc_get_stack_size(reader);
    push_text(reader, "mesh", path, location);
    if (model->is_concave) {
        push_text(reader, "concave", "1", location);
        push_text(reader, "split", "normals", location);
    }
    push_collision_transform(reader, model);
    tn_qc_push_block(reader, tn_make_text("collision"), first, location);
}

void tn_qc_push_pieces(tn_qc_skeleton *skeleton) {
    const tn_qc_model *model = skeleton->model;
    for (uint32_t i = 0; i < model->hitboxes.count; i++) {
        push_hitbox(skeleton, &model->hitboxes.data[i], i + 1);
    }
    if (model->hitboxes.count == 0 && model->collision.name.kind != TN_QC_END) {
        push_collision_model(skeleton->reader, model);
    }
}
