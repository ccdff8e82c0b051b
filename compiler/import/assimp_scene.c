#include "assimp_protocol.h"

typedef struct copier {
    tn_arena *arena;
    const struct aiScene *source;
    tn_scene *scene;
    const char *error;
    const tn_fbx_space *fbx_space; // nullptr if coordinates are not converted
} copier;

// The concatenated meshes of one node.
typedef struct mesh_list {
    const char *first_name;
    TN_ARRAY(tn_vec3) vertices;
    TN_ARRAY(tn_edge) edges;
} mesh_list;

typedef struct pending_node {
    const struct aiNode *node;
    tn_vec3 parent_origin;
    tn_mat3 parent_basis;
} pending_node;

static void add_mesh(copier *job, const struct aiMesh *mesh, const tn_scene_node *node,
                     mesh_list *meshes) {
    uint32_t first = meshes->vertices.count;
    if (first == 0) {
        meshes->first_name = tn_arena_copy_string(job->arena, tn_make_text(mesh->mName.data));
    }
    for (uint32_t i = 0; i < mesh->mNumVertices; i++) {
        struct aiVector3D local = mesh->mVertices[i];
        tn_vec3 transformed = tn_mat3_apply(&node->basis, (tn_vec3){local.x, local.y, local.z});
        TN_PUSH(job->arena, meshes->vertices, tn_vec3_add(transformed, node->origin));
    }
    for (uint32_t i = 0; mesh->mFaces && i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        for (uint32_t j = 1; face->mNumIndices >= 3 && j < face->mNumIndices; j++) {
            tn_edge edge = {face->mIndices[0], face->mIndices[j]};
            if (edge.from >= mesh->mNumVertices || edge.to >= mesh->mNumVertices) {
                job->error = TN_INVALID_FACE;
                return;
            }
            TN_PUSH(job->arena, meshes->edges, (tn_edge){first + edge.from, first + edge.to});
        }
    }
}

// A node's matrix is relative to its parent, and has its translation in the fourth column.
static tn_scene_node compute_world_transform(const pending_node *pending) {
    const struct aiMatrix4x4 *m = &pending->node->mTransformation;
    const tn_mat3 *outer = &pending->parent_basis;
    tn_mat3 local = {{m->a1, m->a2, m->a3}, {m->b1, m->b2, m->b3}, {m->c1, m->c2, m->c3}};
    tn_vec3 offset = tn_mat3_apply(outer, (tn_vec3){m->a4, m->b4, m->c4});
    return (tn_scene_node){.origin = tn_vec3_add(pending->parent_origin, offset),
                           .basis = {tn_mat3_apply_transposed(&local, outer->x),
                                     tn_mat3_apply_transposed(&local, outer->y),
                                     tn_mat3_apply_transposed(&local, outer->z)}};
}

static tn_scene_node copy_node(copier *job, const pending_node *pending) {
    const struct aiNode *source = pending->node;
    tn_scene_node node = compute_world_transform(pending);
    // Assimp generates <SMD_root>, and FBX pivot nodes that are named after their owner.
    const char *name = source->mName.data;
    bool is_generated = name[0] == '<' || strstr(name, "$AssimpFbx$");
    node.name = is_generated ? "" : tn_arena_copy_string(job->arena, tn_make_text(name));
    mesh_list meshes = {.first_name = ""};
    for (uint32_t i = 0; i < source->mNumMeshes; i++) {
        uint32_t index = source->mMeshes[i];
        if (index < job->source->mNumMeshes && job->source->mMeshes[index]->mVertices) {
            add_mesh(job, job->source->mMeshes[index], &node, &meshes);
        } else {
            job->error = "a node's mesh index is out of range, or its mesh has no vertices";
        }
    }
    node.mesh_name = meshes.first_name;
    node.vertices = (tn_vertices){meshes.vertices.data, meshes.vertices.count};
    node.edges = (tn_edges){meshes.edges.data, meshes.edges.count};
    return node;
}

// The file controls the depth of the tree, so this uses an explicit stack.
static void copy_nodes(copier *job) {
    TN_ARRAY(pending_node) pending = {};
    tn_mat3 root_basis =
        job->fbx_space ? job->fbx_space->root_basis : tn_quat_to_mat3(TN_QUAT_IDENTITY);
    TN_PUSH(job->arena, pending, (pending_node){job->source->mRootNode, {0, 0, 0}, root_basis});
    while (pending.count > 0) {
        pending_node next = pending.data[--pending.count];
        tn_scene_node node = copy_node(job, &next);
        for (uint32_t i = next.node->mNumChildren; i-- > 0;) {
            TN_PUSH(job->arena, pending,
                    (pending_node){next.node->mChildren[i], node.origin, node.basis});
        }
        if (job->fbx_space) {
            node.basis = tn_convert_fbx_local_axes(job->fbx_space, next.node, node.basis);
        }
        TN_PUSH(job->arena, *job->scene, node);
    }
}

const char *tn_copy_assimp_scene(tn_arena *arena, const struct aiScene *source,
                                 tn_model_space space, tn_scene *scene) {
    copier job = {.arena = arena, .source = source, .scene = scene};
    tn_fbx_space fbx_space;
    if (space == TN_STANDARD_SPACE) {
        job.error = tn_read_fbx_space(arena, source, &fbx_space);
        job.fbx_space = &fbx_space;
    }
    if (source->mRootNode && !job.error) {
        copy_nodes(&job);
    }
    return job.error;
}
