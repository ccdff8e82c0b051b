// The markers and solids of a model file, before its pack's `import` is applied.
#ifndef TN_COMPILER_IMPORT_MODEL_FILE_H
#define TN_COMPILER_IMPORT_MODEL_FILE_H

#include "compiler/shape/solid.h"
#include "model_nodes.h"

// A socket, a mount or a named node.
typedef struct tn_marker {
    tn_text name;
    tn_text kind;
    tn_pose pose;
} tn_marker;

typedef struct tn_markers {
    const tn_marker *data;
    uint32_t count;
} tn_markers;

typedef struct tn_solids {
    const tn_solid *data;
    const tn_text *names;
    uint32_t count;
} tn_solids;

// The smoothing groups of one connected component: its faces that are connected by equal positions
// and equal normals.
typedef struct tn_component_split {
    uint32_t first_group, group_count;
    double min_thickness; // of those groups; 0 if the component is never split
} tn_component_split;

// The unnamed solids that only an SMD has. smd_splits.c computes them.
typedef struct tn_smd_solids {
    tn_solids smoothing_groups;
    const tn_component_split *component_splits; // one for each component, if there are groups
} tn_smd_solids;

typedef struct tn_model_file {
    const char *error; // if it is not nullptr, the other fields are empty
    tn_markers nodes;  // all named nodes, with their original spelling and no kind
    tn_markers sockets;
    tn_markers mounts;
    tn_solids collision_meshes;
    // For each collision mesh, its unnamed components if it has a hull for each; otherwise empty.
    const tn_solids *collision_components;
    // These two cover all meshes except those of markers.
    tn_solids components;
    tn_solid whole;
    tn_smd_solids smd;
} tn_model_file;

// `has_transforms` is false for an OBJ, whose nodes only name its meshes. Returns nullptr, or an
// error message.
const char *tn_interpret_scene(tn_arena *arena, tn_arena *scratch, tn_scene scene,
                               bool has_transforms, tn_model_file *file);

// ---- Labels ----
// Parses the naming conventions that mark nodes and meshes as sockets, mounts or collision meshes.

typedef enum tn_role {
    TN_ROLE_NONE,
    TN_ROLE_SOCKET,
    TN_ROLE_MOUNT,
    TN_ROLE_COLLISION
} tn_role;

// "SOCKET_Rail.001" is a socket with the stem "Rail" and the copy number "001".
typedef struct tn_label {
    tn_role role;
    tn_text stem;
    tn_text copy;
    bool is_concave; // a collision mesh with one hull for each connected component
} tn_label;

static inline bool tn_is_marker(tn_label label) {
    return label.role == TN_ROLE_SOCKET || label.role == TN_ROLE_MOUNT;
}

// The result's `stem` is a valid name, or empty. Its `copy` points into `text`.
tn_label tn_read_label(tn_arena *arena, const char *text);

// Returns a unique name for each label: its stem or, if that is shared, the stem with its copy
// number or a count. The array is allocated in `scratch`.
tn_text *tn_name_labels(tn_arena *arena, tn_arena *scratch, const tn_label *labels, uint32_t count);

// ---- Weld ----
// Finds the connected components of a model with union-find. Files repeat a vertex for each
// material, normal or texture seam, so vertices are welded by position first.

typedef struct tn_welded_vertex {
    tn_vec3 position;
    const tn_scene_node *node; // the first that has it
    uint32_t parent;           // an earlier vertex of its component, or itself for the root
    bool is_in_face;
} tn_welded_vertex;

// Zero-initialize it and set `scratch`.
typedef struct tn_weld {
    tn_arena *scratch;
    TN_ARRAY(tn_welded_vertex) vertices;
    tn_index index;
} tn_weld;

void tn_weld_node(tn_weld *weld, const tn_scene_node *node);

typedef struct tn_welded {
    tn_solid whole;
    uint32_t count; // of the components that have faces, in file order
    tn_solid *components;
    const tn_scene_node **nodes; // the first node of each component; in `scratch`
} tn_welded;

tn_welded tn_finish_weld(tn_weld *weld, tn_arena *arena);

#endif
