#include "gltf.h"

#include <stdio.h>

enum {
    MODE_TRIANGLES = 4,
    MODE_TRIANGLE_STRIP = 5,
    MODE_TRIANGLE_FAN = 6
};

typedef struct affine {
    tn_mat3 basis;
    tn_vec3 origin;
} affine;

static const affine IDENTITY = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}};

typedef struct world_node {
    uint32_t index, depth;
    affine transform;
} world_node;

typedef TN_ARRAY(world_node) world_nodes;

typedef struct skin_pose {
    affine *joints; // each joint's world transform times its inverse bind matrix
    uint32_t joint_count;
} skin_pose;

typedef struct scene_reader {
    tn_gltf *gltf;
    const tn_json *nodes;
    uint32_t node_count;
    const affine **world_transforms; // by node index; computed when a skin first needs them
    skin_pose *skins;                // computed on first use
    // Of the current primitive.
    TN_ARRAY(uint32_t) vertex_map; // 1 + the vertex's output index, or 0 if it is unused
    TN_ARRAY(tn_vec3) positions;
} scene_reader;

typedef struct mesh_builder {
    const tn_json *node, *mesh;
    affine transform;
    TN_ARRAY(tn_vec3) vertices;
    TN_ARRAY(tn_edge) edges;
} mesh_builder;

// ---- Transforms ----

static tn_vec3 transform_point(const affine *transform, tn_vec3 point) {
    return tn_vec3_add(tn_mat3_apply(&transform->basis, point), transform->origin);
}

static affine compose_transforms(const affine *outer, affine inner) {
    return (affine){{tn_mat3_apply_transposed(&inner.basis, outer->basis.x),
                     tn_mat3_apply_transposed(&inner.basis, outer->basis.y),
                     tn_mat3_apply_transposed(&inner.basis, outer->basis.z)},
                    transform_point(outer, inner.origin)};
}

static affine load_column_major(const double m[16]) {
    return (affine){{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}},
                    {m[12], m[13], m[14]}};
}

typedef struct trs {
    double translation[3], rotation[4], scale[3];
} trs;

static const trs DEFAULT_TRS = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};

static affine convert_trs(const trs *parts) {
    const double *q = parts->rotation, *s = parts->scale;
    affine rigid = {tn_quat_to_mat3(tn_quat_normalize((tn_quat){q[0], q[1], q[2], q[3]})),
                    tn_vec3_load(parts->translation)};
    return compose_transforms(&rigid,
                              (affine){.basis = {{s[0], 0, 0}, {0, s[1], 0}, {0, 0, s[2]}}});
}

static affine read_local_transform(tn_gltf *gltf, const tn_json *node) {
    double matrix[16];
    if (tn_gltf_get_numbers(gltf, node, "matrix", 16, matrix)) {
        return load_column_major(matrix);
    }
    trs parts = DEFAULT_TRS;
    tn_gltf_get_numbers(gltf, node, "translation", 3, parts.translation);
    tn_gltf_get_numbers(gltf, node, "rotation", 4, parts.rotation);
    tn_gltf_get_numbers(gltf, node, "scale", 3, parts.scale);
    return convert_trs(&parts);
}

// ---- The node hierarchy ----

// Appends the subtree at `root` in preorder. The file sets the depth, so this does not recurse.
static void flatten_subtree(scene_reader *reader, uint32_t root, world_nodes *stack,
                            world_nodes *result) {
    tn_gltf *gltf = reader->gltf;
    TN_PUSH(gltf->arena, *stack, (world_node){root, 0, IDENTITY});
    while (stack->count > 0) {
        world_node next = stack->data[--stack->count];
        if (next.depth >= reader->node_count) {
            tn_gltf_fail(gltf, "the node hierarchy has a cycle at or above node %u", next.index);
        }
        const tn_json *node = reader->nodes->children.data[next.index];
        next.transform = compose_transforms(&next.transform, read_local_transform(gltf, node));
        TN_PUSH(gltf->arena, *result, next);
        const tn_json *children = tn_gltf_get_array(gltf, node, "children");
        for (uint32_t i = children->children.count; i-- > 0;) {
            uint32_t child = tn_gltf_resolve_index(gltf, "nodes", children->children.data[i]);
            TN_PUSH(gltf->arena, *stack, (world_node){child, next.depth + 1, next.transform});
        }
    }
}

static world_nodes flatten_all_nodes(scene_reader *reader) {
    tn_gltf *gltf = reader->gltf;
    bool *has_parent = TN_NEW(gltf->arena, bool, reader->node_count);
    for (uint32_t i = 0; i < reader->node_count; i++) {
        const tn_json *children =
            tn_gltf_get_array(gltf, reader->nodes->children.data[i], "children");
        TN_EACH (tn_json *const, child, children->children) {
            has_parent[tn_gltf_resolve_index(gltf, "nodes", *child)] = true;
        }
    }
    world_nodes stack = {}, result = {};
    for (uint32_t i = 0; i < reader->node_count; i++) {
        if (!has_parent[i]) {
            flatten_subtree(reader, i, &stack, &result);
        }
    }
    return result;
}

// Without `scene` the default is the first scene, and without scenes it is every node.
static world_nodes flatten_default_scene(scene_reader *reader) {
    static const tn_json FIRST_INDEX = {.type = TN_JSON_NUMBER};
    tn_gltf *gltf = reader->gltf;
    if (tn_gltf_count_elements(gltf->root, "scenes") == 0) {
        return flatten_all_nodes(reader);
    }
    const tn_json *reference = tn_find_json_member(gltf->root, "scene");
    const tn_json *scene =
        tn_gltf_resolve_element(gltf, "scenes", reference ? reference : &FIRST_INDEX);
    const tn_json *roots = tn_gltf_get_array(gltf, scene, "nodes");
    world_nodes stack = {}, result = {};
    TN_EACH (tn_json *const, root, roots->children) {
        flatten_subtree(reader, tn_gltf_resolve_index(gltf, "nodes", *root), &stack, &result);
    }
    return result;
}

// ---- Skins and morph targets ----

// A joint may be outside the default scene.
static const affine *get_joint_transform(scene_reader *reader, const tn_json *reference) {
    tn_gltf *gltf = reader->gltf;
    uint32_t index = tn_gltf_resolve_index(gltf, "nodes", reference);
    if (!reader->world_transforms) {
        reader->world_transforms = TN_NEW(gltf->arena, const affine *, reader->node_count);
        world_nodes nodes = flatten_all_nodes(reader);
        TN_EACH (const world_node, node, nodes) {
            reader->world_transforms[node->index] = &node->transform;
        }
    }
    if (!reader->world_transforms[index]) {
        tn_gltf_fail(gltf, "the node hierarchy has a cycle at or above node %u", index);
    }
    return reader->world_transforms[index];
}

static const double *read_elements(tn_gltf *gltf, const tn_json *reference,
                                   uint32_t component_count, uint32_t count) {
    tn_gltf_accessor accessor = tn_gltf_read_accessor(gltf, reference, component_count);
    if (accessor.count < count) {
        tn_gltf_fail(gltf, "the accessor of '%.80s' has %u elements; expected %u", reference->key,
                     accessor.count, count);
    }
    return accessor.values;
}

static skin_pose get_skin_pose(scene_reader *reader, const tn_json *reference) {
    tn_gltf *gltf = reader->gltf;
    skin_pose *pose = &reader->skins[tn_gltf_resolve_index(gltf, "skins", reference)];
    if (pose->joint_count > 0) {
        return *pose;
    }
    const tn_json *skin = tn_gltf_resolve_element(gltf, "skins", reference);
    const tn_json *joints = tn_gltf_get_array(gltf, skin, "joints");
    const tn_json *accessor = tn_find_json_member(skin, "inverseBindMatrices");
    uint32_t count = joints->children.count;
    const double *matrices = accessor ? read_elements(gltf, accessor, 16, count) : nullptr;
    *pose = (skin_pose){TN_NEW(gltf->arena, affine, count), count};
    for (size_t i = 0; i < count; i++) {
        pose->joints[i] =
            compose_transforms(get_joint_transform(reader, joints->children.data[i]),
                               matrices ? load_column_major(&matrices[16 * i]) : IDENTITY);
    }
    return *pose;
}

static const tn_json *find_attribute_set(const tn_json *attributes, const char *semantic,
                                         uint32_t set) {
    char key[32];
    snprintf(key, sizeof key, "%s_%u", semantic, set);
    return tn_find_json_member(attributes, key);
}

static const affine *get_joint(tn_gltf *gltf, skin_pose pose, double index) {
    if (!(index >= 0 && index < pose.joint_count)) {
        tn_gltf_fail(gltf, "joint index %.0f is out of range for a skin of %u joints", index,
                     pose.joint_count);
    }
    return &pose.joints[(uint32_t)index];
}

// Weights are divided by their sum. A vertex with no weight follows its first joint.
static void apply_skin(scene_reader *reader, skin_pose pose, const tn_json *attributes) {
    tn_gltf *gltf = reader->gltf;
    uint32_t count = reader->positions.count;
    typedef struct influence_set {
        const double *joints, *weights;
    } influence_set;
    TN_ARRAY(influence_set) sets = {};
    for (const tn_json *joints; (joints = find_attribute_set(attributes, "JOINTS", sets.count));) {
        influence_set set = {
            read_elements(gltf, joints, 4, count),
            read_elements(gltf, find_attribute_set(attributes, "WEIGHTS", sets.count), 4, count)};
        TN_PUSH(gltf->arena, sets, set);
    }
    for (size_t i = 0; sets.count > 0 && i < count; i++) {
        tn_vec3 position = reader->positions.data[i], sum = {};
        double total_weight = 0;
        TN_EACH (const influence_set, set, sets) {
            for (size_t j = 4 * i; j < 4 * i + 4; j++) {
                if (set->weights[j] != 0) {
                    const affine *joint = get_joint(gltf, pose, set->joints[j]);
                    sum =
                        tn_vec3_add_scaled(sum, transform_point(joint, position), set->weights[j]);
                    total_weight += set->weights[j];
                }
            }
        }
        reader->positions.data[i] =
            total_weight != 0
                ? tn_vec3_scale(sum, 1 / total_weight)
                : transform_point(get_joint(gltf, pose, sets.data[0].joints[4 * i]), position);
    }
}

// A node's weights override its mesh's.
static void apply_morph_targets(scene_reader *reader, const mesh_builder *builder,
                                const tn_json *primitive) {
    tn_gltf *gltf = reader->gltf;
    bool is_overridden = tn_gltf_count_elements(builder->node, "weights") > 0;
    const tn_json *weights =
        tn_gltf_get_array(gltf, is_overridden ? builder->node : builder->mesh, "weights");
    const tn_json *targets = tn_gltf_get_array(gltf, primitive, "targets");
    for (uint32_t i = 0; i < targets->children.count && i < weights->children.count; i++) {
        double weight = weights->children.data[i]->number;
        const tn_json *reference = tn_find_json_member(targets->children.data[i], "POSITION");
        if (weight != 0 && reference) {
            const double *offsets = read_elements(gltf, reference, 3, reader->positions.count);
            for (size_t j = 0; j < reader->positions.count; j++) {
                reader->positions.data[j] = tn_vec3_add_scaled(
                    reader->positions.data[j], tn_vec3_load(&offsets[3 * j]), weight);
            }
        }
    }
}

// ---- Primitives ----

// Sets `positions` to the primitive's vertices in world space.
static void compute_positions(scene_reader *reader, const mesh_builder *builder,
                              const tn_json *primitive) {
    tn_gltf *gltf = reader->gltf;
    const tn_json *attributes = tn_find_json_member(primitive, "attributes");
    tn_gltf_accessor source =
        tn_gltf_read_accessor(gltf, tn_find_json_member(attributes, "POSITION"), 3);
    reader->positions.count = 0;
    for (size_t i = 0; i < source.count; i++) {
        TN_PUSH(gltf->arena, reader->positions, tn_vec3_load(&source.values[3 * i]));
    }
    apply_morph_targets(reader, builder, primitive);
    const tn_json *skin = tn_find_json_member(builder->node, "skin");
    if (skin && tn_find_json_member(attributes, "JOINTS_0")) {
        // The specification says to ignore the transform of a skinned mesh's node.
        apply_skin(reader, get_skin_pose(reader, skin), attributes);
        return;
    }
    TN_EACH (tn_vec3, position, reader->positions) {
        *position = transform_point(&builder->transform, *position);
    }
}

static uint32_t get_vertex_index(tn_gltf_accessor indices, uint32_t element) {
    return indices.values ? (uint32_t)indices.values[element] : element;
}

// Primitives may share a POSITION accessor, so only the vertices that `indices` uses are added.
static void add_used_vertices(scene_reader *reader, mesh_builder *builder,
                              tn_gltf_accessor indices) {
    tn_gltf *gltf = reader->gltf;
    uint32_t count = reader->positions.count;
    reader->vertex_map.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        TN_PUSH(gltf->arena, reader->vertex_map, indices.values == nullptr);
    }
    for (uint32_t i = 0; indices.values && i < indices.count; i++) {
        if (!(indices.values[i] >= 0 && indices.values[i] < count)) {
            tn_gltf_fail(gltf,
                         TN_INVALID_FACE ": vertex index %.0f is out of range for %u vertices",
                         indices.values[i], count);
        }
        reader->vertex_map.data[get_vertex_index(indices, i)] = 1;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (reader->vertex_map.data[i] != 0) {
            TN_PUSH(gltf->arena, builder->vertices, reader->positions.data[i]);
            reader->vertex_map.data[i] = builder->vertices.count;
        }
    }
}

static void add_triangles(scene_reader *reader, mesh_builder *builder, tn_gltf_accessor indices,
                          uint32_t mode) {
    const uint32_t *map = reader->vertex_map.data;
    for (uint32_t i = 0; indices.count - i >= 3; i += mode == MODE_TRIANGLES ? 3 : 1) {
        uint32_t a = map[get_vertex_index(indices, mode == MODE_TRIANGLE_FAN ? 0 : i)] - 1;
        uint32_t b = map[get_vertex_index(indices, i + 1)] - 1;
        uint32_t c = map[get_vertex_index(indices, i + 2)] - 1;
        // Degenerate triangles concatenate separate strips, and do not connect them.
        if (mode != MODE_TRIANGLE_STRIP || (a != b && b != c && a != c)) {
            TN_PUSH(reader->gltf->arena, builder->edges, (tn_edge){a, b});
            TN_PUSH(reader->gltf->arena, builder->edges, (tn_edge){a, c});
        }
    }
}

static void add_primitive(scene_reader *reader, mesh_builder *builder, const tn_json *primitive) {
    tn_gltf *gltf = reader->gltf;
    if (!tn_find_json_member(tn_find_json_member(primitive, "attributes"), "POSITION")) {
        return;
    }
    uint32_t mode = tn_gltf_get_unsigned(gltf, primitive, "mode", MODE_TRIANGLES);
    if (mode > MODE_TRIANGLE_FAN) {
        tn_gltf_fail(gltf, "a primitive has the invalid 'mode' %u", mode);
    }
    if (tn_gltf_decompress_primitive(gltf, primitive)) {
        mode = MODE_TRIANGLES;
    }
    compute_positions(reader, builder, primitive);
    const tn_json *reference = tn_find_json_member(primitive, "indices");
    tn_gltf_accessor indices = reference ? tn_gltf_read_accessor(gltf, reference, 1)
                                         : (tn_gltf_accessor){.count = reader->positions.count};
    add_used_vertices(reader, builder, indices);
    if (mode >= MODE_TRIANGLES) {
        add_triangles(reader, builder, indices, mode);
    }
}

// ---- Nodes ----

// Returns the mesh's name.
static const char *add_mesh(scene_reader *reader, mesh_builder *builder, const tn_json *reference) {
    builder->mesh = tn_gltf_resolve_element(reader->gltf, "meshes", reference);
    const tn_json *primitives = tn_gltf_get_array(reader->gltf, builder->mesh, "primitives");
    TN_EACH (tn_json *const, primitive, primitives->children) {
        add_primitive(reader, builder, *primitive);
    }
    return reader->gltf->is_version_1 ? builder->mesh->key
                                      : tn_gltf_get_string(builder->mesh, "name", "");
}

static void add_node(scene_reader *reader, uint32_t index, affine transform, tn_scene *scene) {
    tn_gltf *gltf = reader->gltf;
    const tn_json *node = reader->nodes->children.data[index];
    mesh_builder builder = {.node = node, .transform = transform};
    const tn_json *mesh = tn_find_json_member(node, "mesh");
    const char *mesh_name = mesh ? add_mesh(reader, &builder, mesh) : "";
    const tn_json *meshes = tn_gltf_get_array(gltf, gltf->is_version_1 ? node : nullptr, "meshes");
    TN_EACH (tn_json *const, reference, meshes->children) {
        const char *name = add_mesh(reader, &builder, *reference);
        mesh_name = mesh_name[0] ? mesh_name : name;
    }
    const char *name = gltf->is_version_1 ? node->key : tn_gltf_get_string(node, "name", nullptr);
    tn_scene_node result = {.name = name ? name : tn_arena_format(gltf->arena, "nodes[%u]", index),
                            .mesh_name = mesh_name,
                            .origin = transform.origin,
                            .basis = transform.basis,
                            .vertices = {builder.vertices.data, builder.vertices.count},
                            .edges = {builder.edges.data, builder.edges.count}};
    TN_PUSH(gltf->arena, *scene, result);
}

static void read_instance_attribute(tn_gltf *gltf, const tn_json *attributes, const char *name,
                                    size_t instance, uint32_t component_count, double *values) {
    const tn_json *reference = tn_find_json_member(attributes, name);
    if (reference) {
        const double *all = read_elements(gltf, reference, component_count, (uint32_t)instance + 1);
        memcpy(values, &all[instance * component_count], component_count * sizeof *values);
    }
}

// Each instance of EXT_mesh_gpu_instancing becomes a node, so it has a hull of its own.
static void add_instances(scene_reader *reader, const world_node *node, const tn_json *attributes,
                          tn_scene *scene) {
    tn_gltf *gltf = reader->gltf;
    uint32_t count = 0;
    TN_EACH (tn_json *const, reference, attributes->children) {
        const tn_json *accessor = tn_gltf_resolve_element(gltf, "accessors", *reference);
        uint32_t accessor_count = tn_gltf_get_unsigned(gltf, accessor, "count", 0);
        count = accessor_count > count ? accessor_count : count;
    }
    for (uint32_t i = 0; i < count; i++) {
        trs parts = DEFAULT_TRS;
        read_instance_attribute(gltf, attributes, "TRANSLATION", i, 3, parts.translation);
        read_instance_attribute(gltf, attributes, "ROTATION", i, 4, parts.rotation);
        read_instance_attribute(gltf, attributes, "SCALE", i, 3, parts.scale);
        add_node(reader, node->index, compose_transforms(&node->transform, convert_trs(&parts)),
                 scene);
    }
}

static void read_scene(tn_gltf *gltf, tn_scene *scene) {
    tn_gltf_open(gltf);
    scene_reader reader = {
        .gltf = gltf,
        .nodes = tn_find_json_member(gltf->root, "nodes"),
        .node_count = tn_gltf_count_elements(gltf->root, "nodes"),
        .skins = TN_NEW(gltf->arena, skin_pose, tn_gltf_count_elements(gltf->root, "skins"))};
    world_nodes nodes = flatten_default_scene(&reader);
    TN_EACH (const world_node, node, nodes) {
        const tn_json *json = reader.nodes->children.data[node->index];
        const tn_json *instances = tn_find_json_member(
            tn_gltf_find_extension(json, "EXT_mesh_gpu_instancing"), "attributes");
        if (!instances || instances->children.count == 0) {
            add_node(&reader, node->index, node->transform, scene);
        } else if (tn_find_json_member(json, "skin")) {
            tn_gltf_fail(gltf,
                         "node %u uses EXT_mesh_gpu_instancing with a skin, which is unsupported",
                         node->index);
        } else {
            add_instances(&reader, node, instances, scene);
        }
    }
}

static const char *try_read_scene(tn_gltf *gltf, tn_scene *scene) {
    if (setjmp(gltf->on_error) == 0) {
        read_scene(gltf, scene);
    }
    return gltf->error;
}

const char *tn_read_gltf(tn_arena *arena, const tn_gltf_callbacks *callbacks, const char *path,
                         tn_scene *scene) {
    tn_gltf *gltf = TN_NEW(arena, tn_gltf, 1);
    *gltf = (tn_gltf){.arena = arena, .callbacks = callbacks, .path = path};
    *scene = (tn_scene){};
    return try_read_scene(gltf, scene);
}
