// The nodes of a model file, and their serialization for transfer between processes.
#ifndef TN_COMPILER_IMPORT_MODEL_NODES_H
#define TN_COMPILER_IMPORT_MODEL_NODES_H

#include "compiler/base/arena.h"
#include "runtime/base/pose.h"

typedef struct tn_edge {
    uint32_t from, to;
} tn_edge;

typedef struct tn_edges {
    const tn_edge *data;
    uint32_t count;
} tn_edges;

typedef struct tn_vertices {
    const tn_vec3 *data;
    uint32_t count;
} tn_vertices;

// All coordinates are in the file's world space.
typedef struct tn_scene_node {
    const char *name;
    const char *mesh_name; // of its first mesh, or ""
    tn_vec3 origin;
    tn_mat3 basis; // with any scale, shear or mirroring
    tn_vertices vertices;
    tn_edges edges; // enough to connect the vertices of each face
} tn_scene_node;

// In preorder.
typedef TN_ARRAY(tn_scene_node) tn_scene;

typedef enum tn_model_space {
    TN_FILE_SPACE,    // coordinates as the file stores them
    TN_STANDARD_SPACE // an FBX's declared unit and axes are converted to meters, with Y up
} tn_model_space;

#define TN_INVALID_FACE "a face has an invalid vertex"

tn_text tn_pack_scene(tn_arena *arena, tn_scene scene);

// Validates the untrusted `bytes`, which must be 8-byte aligned. The nodes point into them. Returns
// nullptr, or an error message.
const char *tn_unpack_scene(tn_arena *arena, tn_text bytes, tn_scene *scene);

#endif
