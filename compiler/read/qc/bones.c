// Computes the poses of bones and attachments.
#include "qc.h"
#include "runtime/base/name.h"
#include "sockets.h"

constexpr int MAX_BONE_DEPTH = 1024;

tn_qc_skeleton tn_qc_make_skeleton(const tn_qc_model *model, tn_reader *reader) {
    tn_qc_skeleton skeleton = {.reader = reader, .model = model, .smd_paths.is_exact = true};
    TN_EACH (const tn_qc_bone, bone, model->bones) {
        tn_key_set(&skeleton.bone_names, reader->arena, bone->name.text, skeleton.bones.count);
        TN_PUSH(reader->arena, skeleton.bones, *bone);
    }
    tn_key_table used = {};
    TN_EACH (const tn_qc_attachment, attachment, model->attachments) {
        tn_key_set(&used, reader->arena, attachment->bone.text, 0);
    }
    TN_EACH (const tn_qc_hitbox, box, model->hitboxes) {
        tn_key_set(&used, reader->arena, box->bone.text, 0);
    }
    skeleton.has_implicit_bone = model->bones.count == 0 && used.entries.count == 1;
    return skeleton;
}

const char *tn_qc_resolve_mesh_path(tn_reader *reader, const tn_qc_mesh *mesh) {
    return tn_reader_resolve_path(reader, reader->include_stack[0], mesh->name.text,
                                  mesh->name.location);
}

// Appends the bones of `smd` that have a pose, with the source location of `mesh`. Returns nullptr,
// or an error message.
static const char *append_smd_bones(tn_arena *arena, const tn_smd *smd, const tn_qc_mesh *mesh,
                                    tn_qc_bones *bones) {
    TN_EACH (const tn_smd_bone, source, smd->bones) {
        tn_qc_bone bone = {.name = mesh->name, .parent = mesh->name, .pose = source->pose};
        bone.name.text = source->name;
        bone.parent.text =
            source->parent == TENON_NONE ? tn_make_text("") : smd->bones.data[source->parent].name;
        bone.pose.position = tn_vec3_scale(bone.pose.position, mesh->scale);
        if (!tn_vec3_is_finite(bone.pose.position)) {
            return tn_arena_format(arena, "line %u: the position of bone '%.*s' is out of range",
                                   source->line, TN_QUOTED(source->name));
        }
        if (source->has_pose) {
            TN_PUSH(arena, *bones, bone);
        }
    }
    return nullptr;
}

static void read_mesh_bones(tn_qc_skeleton *skeleton, const tn_qc_mesh *mesh) {
    tn_reader *reader = skeleton->reader;
    const char *path = tn_qc_resolve_mesh_path(reader, mesh);
    if (!path) {
        return;
    }
    const char *problem = "bones are read only from SMD files";
    const tn_source *smd = tn_matches_name(tn_get_path_extension(tn_make_text(path)), "smd")
                               ? tn_source_load(reader->sources, reader->arena, path, &problem)
                               : nullptr;
    if (!smd) {
        if (skeleton->has_implicit_bone) {
            tn_warning(reader->log, mesh->name.location,
                       "can't read the model '%.300s': %s; its bone is taken to be at the origin",
                       path, problem);
        } else {
            tn_error(reader->log, mesh->name.location, "can't read the model '%.300s': %s", path,
                     problem);
        }
        return;
    }
    if (tn_key_get(&skeleton->smd_paths, tn_make_text(smd->real_path)) != TN_NO_KEY) {
        return;
    }
    tn_key_set(&skeleton->smd_paths, reader->arena, tn_make_text(smd->real_path), 0);
    uint32_t first = skeleton->bones.count;
    tn_smd parsed;
    const char *error = tn_parse_smd(reader->arena, smd->text, TN_SMD_FIRST_FRAME, &parsed);
    error = error ? error : append_smd_bones(reader->arena, &parsed, mesh, &skeleton->bones);
    if (error) {
        tn_error(reader->log, mesh->name.location, "can't read the model '%.300s': %s", smd->path,
                 error);
    }
    for (uint32_t i = first; i < skeleton->bones.count; i++) {
        tn_text name = skeleton->bones.data[i].name.text;
        if (tn_key_get(&skeleton->bone_names, name) == TN_NO_KEY) {
            tn_key_set(&skeleton->bone_names, reader->arena, name, i);
        }
    }
}

// A model with no body uses its collision mesh.
bool tn_qc_read_next_mesh(tn_qc_skeleton *skeleton) {
    const tn_qc_model *model = skeleton->model;
    bool uses_collision = model->bodies.count == 0 && model->collision.name.kind != TN_QC_END;
    const tn_qc_mesh *meshes = uses_collision ? &model->collision : model->bodies.data;
    uint32_t count = uses_collision ? 1 : model->bodies.count;
    if (skeleton->read_mesh_count >= count || tn_reader_is_at_error_limit(skeleton->reader)) {
        return false;
    }
    read_mesh_bones(skeleton, &meshes[skeleton->read_mesh_count++]);
    return true;
}

// Reads meshes lazily, until one has the bone `name`.
static uint32_t find_bone(tn_qc_skeleton *skeleton, tn_text name) {
    while (tn_key_get(&skeleton->bone_names, name) == TN_NO_KEY && tn_qc_read_next_mesh(skeleton)) {
    }
    return tn_key_get(&skeleton->bone_names, name);
}

// A model's only bone defaults to the origin, but one that its meshes lack is probably a typo. The
// exception is "static_prop", which studiomdl creates at the origin for a $staticprop.
static void report_unknown_bone(tn_qc_skeleton *skeleton, const tn_qc_token *name) {
    tn_diagnostics *log = skeleton->reader->log;
    if (!skeleton->has_implicit_bone) {
        tn_error(log, name->location,
                 "the pose of the bone '%.*s' is not known; give it with $definebone, or name an "
                 "SMD that has it with $body",
                 TN_QUOTED(name->text));
    } else if (skeleton->bones.count > 0 && !skeleton->has_warned &&
               !tn_matches_name(name->text, "static_prop")) {
        skeleton->has_warned = true;
        tn_warning(log, name->location,
                   "the model has no bone '%.*s', so it is taken to be at the origin; its first "
                   "bone is '%.*s'",
                   TN_QUOTED(name->text), TN_QUOTED(skeleton->bones.data[0].name.text));
    }
}

tn_pose tn_qc_get_compiled_pose() {
    return (tn_pose){.rotation = tn_quat_from_degrees(0, 0, -TN_QC_DEFAULT_YAW)};
}

// studiomdl subtracts $origin before it rotates an animated model, but adds it after it rotates a
// static prop.
tn_pose tn_qc_get_mesh_pose(const tn_qc_model *model) {
    tn_qc_root root = model->root;
    tn_quat rotation = tn_quat_from_degrees(root.degrees.x, root.degrees.y, root.degrees.z);
    tn_vec3 position = model->is_static_prop ? tn_pose_apply(tn_qc_get_compiled_pose(), root.origin)
                                             : tn_vec3_negate(tn_quat_apply(rotation, root.origin));
    return (tn_pose){position, rotation};
}

tn_pose tn_qc_get_bone_pose(tn_qc_skeleton *skeleton, const tn_qc_token *name) {
    if (skeleton->model->is_static_prop && tn_matches_name(name->text, "static_prop")) {
        return tn_qc_get_compiled_pose();
    }
    tn_diagnostics *log = skeleton->reader->log;
    tn_pose pose = TN_POSE_IDENTITY;
    tn_qc_token current = *name;
    for (uint32_t depth = 0; current.text.length > 0; depth++) {
        uint32_t index = find_bone(skeleton, current.text);
        if (index == TN_NO_KEY) {
            report_unknown_bone(skeleton, &current);
            break;
        }
        if (depth == MAX_BONE_DEPTH) {
            tn_error(log, name->location,
                     "the ancestors of the bone '%.*s' form a cycle, or exceed %d levels",
                     TN_QUOTED(name->text), MAX_BONE_DEPTH);
            break;
        }
        pose = tn_pose_compose(skeleton->bones.data[index].pose, pose);
        current = skeleton->bones.data[index].parent;
    }
    return tn_pose_compose(tn_qc_get_mesh_pose(skeleton->model), pose);
}

tn_pose tn_qc_get_attachment_pose(tn_qc_skeleton *skeleton, const tn_qc_attachment *attachment) {
    tn_diagnostics *log = skeleton->reader->log;
    if (attachment->unknown_option.location != TN_NO_LOCATION) {
        tn_error(log, attachment->unknown_option.location,
                 "expected rotate, x_and_z_axes, rigid, absolute or world_align, not '%.*s'",
                 TN_QUOTED(attachment->unknown_option.text));
    }
    if (attachment->invalid_axes != TN_NO_LOCATION) {
        tn_error(log, attachment->invalid_axes,
                 "x_and_z_axes needs two nonzero vectors that are not parallel");
    }
    bool ignores_bone = attachment->is_absolute || skeleton->model->is_static_prop;
    tn_pose parent = ignores_bone ? tn_qc_get_mesh_pose(skeleton->model)
                                  : tn_qc_get_bone_pose(skeleton, &attachment->bone);
    tn_pose pose = tn_pose_compose(parent, attachment->pose);
    if (attachment->is_world_aligned) {
        pose.rotation = tn_qc_get_compiled_pose().rotation;
    }
    return pose;
}

// ---- Sockets ----

typedef struct collector {
    tn_qc_sockets *sockets;
    tn_qc_skeleton full;    // with the bones of every mesh
    tn_qc_skeleton defined; // with only those of $definebone
} collector;

// `attachment` is nullptr for the bone `name`.
static void compute_pose(tn_qc_skeleton *skeleton, const tn_qc_token *name,
                         const tn_qc_attachment *attachment, tn_qc_socket *socket) {
    socket->log = (tn_diagnostics){.arena = skeleton->reader->arena};
    skeleton->reader->log = &socket->log;
    skeleton->has_warned = false;
    socket->pose = attachment ? tn_qc_get_attachment_pose(skeleton, attachment)
                              : tn_qc_get_bone_pose(skeleton, name);
}

static void add_socket(collector *state, const tn_qc_token *name,
                       const tn_qc_attachment *attachment) {
    TN_PUSH(state->full.reader->arena, state->sockets->list,
            (tn_qc_socket){.name = name->text, .is_bone = !attachment});
    tn_qc_socket *socket = &state->sockets->list.data[state->sockets->list.count - 1];
    compute_pose(&state->defined, name, attachment, socket);
    socket->depends_on_meshes = socket->log.error_count > 0;
    if (socket->depends_on_meshes) {
        compute_pose(&state->full, name, attachment, socket);
    }
}

const tn_qc_sockets *tn_qc_collect_sockets(tn_reader *reader, const tn_qc_model *model,
                                           tn_text item_name) {
    tn_diagnostics *file_log = reader->log;
    tn_qc_sockets *sockets = TN_NEW(reader->arena, tn_qc_sockets, 1);
    *sockets = (tn_qc_sockets){.item_name = item_name, .mesh_log.arena = reader->arena};
    collector state = {sockets, tn_qc_make_skeleton(model, reader),
                       tn_qc_make_skeleton(model, reader)};
    state.defined.read_mesh_count = UINT32_MAX;
    state.defined.has_implicit_bone = false;
    reader->log = &sockets->mesh_log;
    while (tn_qc_read_next_mesh(&state.full)) {
    }
    TN_EACH (const tn_qc_attachment, attachment, model->attachments) {
        add_socket(&state, &attachment->name, attachment);
    }
    for (uint32_t i = 0; i < state.full.bones.count; i++) {
        // The meshes of one model repeat its bones, and the first with each name is used.
        tn_qc_token name = state.full.bones.data[i].name;
        if (tn_key_get(&state.full.bone_names, name.text) == i) {
            add_socket(&state, &name, nullptr);
        }
    }
    reader->log = file_log;
    return sockets;
}
