#include "model_file.h"

typedef struct arenas {
    tn_arena *result;
    tn_arena *scratch;
} arenas;

// A subset of a scene's nodes, each with its label.
typedef struct selection {
    TN_ARRAY(const tn_scene_node *) nodes;
    TN_ARRAY(tn_label) labels;
} selection;

static void select_node(arenas memory, selection *selected, const tn_scene_node *node,
                        tn_label label) {
    label.stem = label.stem.length > 0 ? label.stem : tn_make_text("piece");
    TN_PUSH(memory.scratch, selected->nodes, node);
    TN_PUSH(memory.scratch, selected->labels, label);
}

static const tn_text *make_unique_names(arenas memory, const selection *selected) {
    uint32_t count = selected->labels.count;
    tn_text *names = tn_name_labels(memory.result, memory.scratch, selected->labels.data, count);
    return tn_arena_copy(memory.result, names, count * sizeof *names);
}

// A mesh's name can only mark it as a collision mesh, because names like "mount_ring" are common.
static tn_label read_node_label(arenas memory, const tn_scene_node *node) {
    tn_label node_label = tn_read_label(memory.result, node->name);
    tn_label mesh_label = tn_read_label(memory.result, node->mesh_name);
    return node_label.role == TN_ROLE_NONE && mesh_label.role == TN_ROLE_COLLISION ? mesh_label
                                                                                   : node_label;
}

// ---- Markers ----

// Shepperd's method, from the columns of a rotation matrix. Each candidate is the quaternion times
// one of its components, so the largest is the most accurate.
static tn_quat compute_rotation_from_axes(tn_vec3 x, tn_vec3 y, tn_vec3 z) {
    tn_quat candidates[] = {{1 + x.x - y.y - z.z, y.x + x.y, z.x + x.z, y.z - z.y},
                            {y.x + x.y, 1 - x.x + y.y - z.z, z.y + y.z, z.x - x.z},
                            {z.x + x.z, z.y + y.z, 1 - x.x - y.y + z.z, x.y - y.x},
                            {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    double squares[] = {candidates[0].x, candidates[1].y, candidates[2].z, candidates[3].w};
    size_t best = 3;
    for (size_t i = 0; i < 3; i++) {
        best = squares[i] > squares[best] ? i : best;
    }
    return tn_quat_normalize(candidates[best]);
}

// Orthonormalizes `basis`, keeping the X axis and the XY plane, which removes scale, shear and
// mirroring.
static tn_quat extract_rotation(const tn_mat3 *basis) {
    tn_vec3 x = tn_vec3_normalize((tn_vec3){basis->x.x, basis->y.x, basis->z.x});
    tn_vec3 z = tn_vec3_normalize(tn_vec3_cross(x, (tn_vec3){basis->x.y, basis->y.y, basis->z.y}));
    return tn_vec3_length(z) > 0.5 ? compute_rotation_from_axes(x, tn_vec3_cross(z, x), z)
                                   : TN_QUAT_IDENTITY;
}

// OBJ has no node transforms, so its markers are at the center of their mesh's bounding box.
static tn_pose get_node_pose(const tn_scene_node *node, bool has_transforms) {
    tn_quat rotation = extract_rotation(&node->basis);
    if (has_transforms || node->vertices.count == 0) {
        return (tn_pose){node->origin, rotation};
    }
    tn_vec3 low = node->vertices.data[0];
    tn_vec3 high = low;
    TN_EACH (const tn_vec3, vertex, node->vertices) {
        low = tn_vec3_min(low, *vertex);
        high = tn_vec3_max(high, *vertex);
    }
    return (tn_pose){tn_vec3_scale(tn_vec3_add(low, high), 0.5), rotation};
}

static tn_markers list_named_nodes(arenas memory, tn_scene scene, bool has_transforms) {
    tn_marker *markers = TN_NEW(memory.result, tn_marker, scene.count);
    uint32_t count = 0;
    for (uint32_t i = has_transforms ? 0 : 1; i < scene.count; i++) {
        tn_text name = tn_text_trim(tn_make_text(scene.data[i].name));
        if (name.length > 0) {
            name.data = tn_arena_copy_string(memory.result, name);
            markers[count++] =
                (tn_marker){name, tn_make_text(""), get_node_pose(&scene.data[i], has_transforms)};
        }
    }
    return (tn_markers){markers, count};
}

static tn_markers make_markers(arenas memory, const selection *selected, bool has_transforms) {
    const tn_text *names = make_unique_names(memory, selected);
    tn_marker *markers = TN_NEW(memory.result, tn_marker, selected->nodes.count);
    for (uint32_t i = 0; i < selected->nodes.count; i++) {
        tn_pose pose = get_node_pose(selected->nodes.data[i], has_transforms);
        markers[i] = (tn_marker){names[i], selected->labels.data[i].stem, pose};
    }
    return (tn_markers){markers, selected->nodes.count};
}

// ---- Solids ----

static void read_collision_meshes(arenas memory, const selection *selected, tn_model_file *file) {
    tn_solid *solids = TN_NEW(memory.result, tn_solid, selected->nodes.count);
    tn_solids *components = TN_NEW(memory.result, tn_solids, selected->nodes.count);
    for (uint32_t i = 0; i < selected->nodes.count; i++) {
        tn_weld weld = {.scratch = memory.scratch};
        tn_weld_node(&weld, selected->nodes.data[i]);
        tn_welded welded = tn_finish_weld(&weld, memory.result);
        solids[i] = welded.whole;
        if (selected->labels.data[i].is_concave && welded.count > 1) {
            components[i] = (tn_solids){welded.components, nullptr, welded.count};
        }
    }
    file->collision_meshes =
        (tn_solids){solids, make_unique_names(memory, selected), selected->nodes.count};
    file->collision_components = components;
}

static tn_solids name_components(arenas memory, const tn_welded *welded) {
    selection starts = {};
    for (uint32_t i = 0; i < welded->count; i++) {
        select_node(memory, &starts, welded->nodes[i], read_node_label(memory, welded->nodes[i]));
    }
    return (tn_solids){welded->components, make_unique_names(memory, &starts), welded->count};
}

const char *tn_interpret_scene(tn_arena *arena, tn_arena *scratch, tn_scene scene,
                               bool has_transforms, tn_model_file *file) {
    arenas memory = {arena, scratch};
    selection by_role[TN_ROLE_COLLISION + 1] = {};
    tn_weld weld = {.scratch = memory.scratch};
    TN_EACH (const tn_scene_node, node, scene) {
        // In a format with no node hierarchy, the root is synthetic and has no label.
        bool is_bare_root = node == scene.data && !has_transforms;
        tn_label label = is_bare_root ? (tn_label){} : read_node_label(memory, node);
        bool is_marker = tn_is_marker(label);
        if (is_marker ? label.stem.length > 0 : node->vertices.count > 0) {
            select_node(memory, &by_role[label.role], node, label);
        }
        if (!is_marker) {
            tn_weld_node(&weld, node);
        }
    }
    tn_welded welded = tn_finish_weld(&weld, memory.result);
    file->nodes = list_named_nodes(memory, scene, has_transforms);
    file->sockets = make_markers(memory, &by_role[TN_ROLE_SOCKET], has_transforms);
    file->mounts = make_markers(memory, &by_role[TN_ROLE_MOUNT], has_transforms);
    read_collision_meshes(memory, &by_role[TN_ROLE_COLLISION], file);
    file->components = name_components(memory, &welded);
    file->whole = welded.whole;
    TN_EACH (const tn_marker, mount, file->mounts) {
        if (!tn_text_equals(mount->name, mount->kind)) {
            return tn_arena_format(memory.scratch,
                                   "it has several nodes 'MOUNT_%.*s', and an item has one mount "
                                   "of each kind",
                                   TN_QUOTED(mount->kind));
        }
    }
    return nullptr;
}

// ---- Labels ----

enum {
    MAX_COPY_DIGITS = 6,
    MAX_STEM_LENGTH = TENON_MAX_NAME - 20 // reserves space for the copy number and the count
};

// Unreal's prefixes and ours, case-folded. Unreal decomposes only UCX_ meshes: each of the others
// is one box, sphere or capsule.
static const struct prefix {
    const char *text;
    tn_role role;
    bool is_concave;
} PREFIXES[] = {
    {"socket_", TN_ROLE_SOCKET, false}, {"mount_", TN_ROLE_MOUNT, false},
    {"ucx_", TN_ROLE_COLLISION, true},  {"ubx_", TN_ROLE_COLLISION, false},
    {"usp_", TN_ROLE_COLLISION, false}, {"ucp_", TN_ROLE_COLLISION, false},
};

// Godot's import hints, case-folded, so "_" also matches "-". Each gives one hull.
static const char *const GODOT_SUFFIXES[] = {"_convcolonly", "_convcol"};
static const char *const GODOT_INFIXES[] = {"$convcolonly", "$convcol"};

static void strip_copy_number(tn_label *label) {
    tn_text stem = label->stem;
    size_t digits = 0;
    while (digits < stem.length && tn_is_digit(stem.data[stem.length - 1 - digits])) {
        digits++;
    }
    size_t rest = stem.length - digits;
    if (digits >= 3 && digits <= MAX_COPY_DIGITS && rest > 1 && stem.data[rest - 1] == '.') {
        label->copy = (tn_text){stem.data + rest, digits};
        label->stem.length = rest - 1;
    }
}

static bool is_match_at(tn_text text, size_t offset, const char *folded) {
    size_t length = strlen(folded);
    return offset + length <= text.length &&
           tn_matches_name((tn_text){text.data + offset, length}, folded);
}

static bool strip_prefix(tn_label *label) {
    for (size_t i = 0; i < TN_COUNT_OF(PREFIXES); i++) {
        if (is_match_at(label->stem, 0, PREFIXES[i].text)) {
            size_t length = strlen(PREFIXES[i].text);
            label->role = PREFIXES[i].role;
            label->is_concave = PREFIXES[i].is_concave;
            label->stem = (tn_text){label->stem.data + length, label->stem.length - length};
            return true;
        }
    }
    return false;
}

// If `hint` is at `offset` of the stem, removes it and makes `label` a collision mesh.
static bool strip_hint_at(tn_arena *arena, tn_label *label, size_t offset, const char *hint) {
    tn_text stem = label->stem;
    if (!is_match_at(stem, offset, hint)) {
        return false;
    }
    size_t end = offset + strlen(hint);
    label->role = TN_ROLE_COLLISION;
    label->stem = tn_make_text(tn_arena_format(arena, "%.*s%.*s", (int)offset, stem.data,
                                               (int)(stem.length - end), stem.data + end));
    return true;
}

// Godot's importer skips these at the end of a name before it looks for a suffix.
static bool is_godot_trailer(char c) {
    return tn_is_digit(c) || (unsigned char)c <= ' ' || c == '_' || c == '.';
}

// As in Godot, the rest of the name remains: "Wall-convcol2" has the stem "Wall2".
static void strip_godot_hint(tn_arena *arena, tn_label *label) {
    size_t end = label->stem.length;
    while (end > 0 && is_godot_trailer(label->stem.data[end - 1])) {
        end--;
    }
    for (size_t i = 0; i < TN_COUNT_OF(GODOT_SUFFIXES); i++) {
        size_t length = strlen(GODOT_SUFFIXES[i]);
        if (end >= length && strip_hint_at(arena, label, end - length, GODOT_SUFFIXES[i])) {
            return;
        }
        for (size_t offset = 0; offset < end; offset++) {
            if (strip_hint_at(arena, label, offset, GODOT_INFIXES[i])) {
                return;
            }
        }
    }
}

tn_label tn_read_label(tn_arena *arena, const char *text) {
    tn_label label = {.stem = tn_text_trim(tn_make_text(text))};
    strip_copy_number(&label);
    if (!strip_prefix(&label)) {
        strip_godot_hint(arena, &label);
    }
    strip_copy_number(&label); // as in "Cube.001-convcol"
    label.stem = tn_make_name(arena, label.stem);
    if (label.stem.length > MAX_STEM_LENGTH) {
        label.stem.length = tn_measure_utf8_prefix(label.stem.data, MAX_STEM_LENGTH);
    }
    return label;
}

// Increments and returns the use count of `name`.
static uint32_t count_use(tn_arena *scratch, tn_names *names, tn_ids *uses, tn_text name) {
    uint32_t id = tn_names_add(scratch, names, name, 0);
    if (id >= uses->count) {
        TN_PUSH(scratch, *uses, 0);
    }
    return ++uses->data[id];
}

tn_text *tn_name_labels(tn_arena *arena, tn_arena *scratch, const tn_label *labels,
                        uint32_t count) {
    tn_text *names = TN_NEW(scratch, tn_text, count);
    tn_names stems = {}, used_names = {};
    tn_ids stem_uses = {}, uses = {};
    for (uint32_t i = 0; i < count; i++) {
        count_use(scratch, &stems, &stem_uses, labels[i].stem);
    }
    for (uint32_t i = 0; i < count; i++) {
        tn_text base_name = labels[i].stem;
        if (labels[i].copy.length > 0 && stem_uses.data[tn_names_find(&stems, base_name)] > 1) {
            base_name = tn_make_text(tn_arena_format(arena, "%.*s_%.*s", (int)base_name.length,
                                                     base_name.data, TN_QUOTED(labels[i].copy)));
        }
        names[i] = base_name;
        for (uint32_t use; (use = count_use(scratch, &used_names, &uses, base_name)) > 1;) {
            names[i] = tn_make_text(
                tn_arena_format(arena, "%.*s_%u", (int)base_name.length, base_name.data, use));
            if (count_use(scratch, &used_names, &uses, names[i]) == 1) {
                break;
            }
        }
    }
    return names;
}
