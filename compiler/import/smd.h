// The SMD parser. An SMD is lines of words, in sections that each close with "end". In "nodes" a
// line is `id "name" parent`. In "skeleton" it is `time N`, or `id x y z rx ry rz` with the angles
// in radians. In "triangles" a material name precedes every three vertices, each
// `id x y z nx ny nz u v [count id weight ...]`.
#ifndef TN_COMPILER_IMPORT_SMD_H
#define TN_COMPILER_IMPORT_SMD_H

#include "model_file.h"
#include "runtime/base/pose.h"

enum {
    TN_SMD_BONES_PER_VERTEX = 3 // studiomdl discards all smaller weights
};

typedef struct tn_smd_bone {
    tn_text name;
    uint32_t parent; // an index, or TENON_NONE for a root; not checked for cycles
    uint32_t line;
    bool has_pose; // otherwise `pose` is the identity
    tn_pose pose;  // in the first frame, relative to the parent
} tn_smd_bone;

typedef struct tn_smd_vertex {
    tn_vec3 position; // in model space, rounded to single precision
    tn_vec3 normal;   // a unit vector, or zero if the file gives none
    uint32_t bone_count;
    uint32_t bones[TN_SMD_BONES_PER_VERTEX]; // indices of the bones that move it
} tn_smd_vertex;

typedef struct tn_smd {
    TN_ARRAY(tn_smd_bone) bones;
    TN_ARRAY(tn_smd_vertex) vertices; // three for each triangle
    // The first invalid bone reference of a vertex, or nullptr. Only a split by bone needs them.
    const char *weight_error;
} tn_smd;

typedef enum tn_smd_extent {
    TN_SMD_WHOLE_FILE,
    TN_SMD_FIRST_FRAME // requires a skeleton, and stops after its first frame
} tn_smd_extent;

// Parses decoded text, which the bone names point into. Returns nullptr, or an error message.
const char *tn_parse_smd(tn_arena *arena, tn_text text, tn_smd_extent extent, tn_smd *smd);

// Builds a root node with all triangles, and a node for each bone. Returns nullptr, or an error
// message.
const char *tn_build_smd_scene(tn_arena *arena, const tn_smd *smd, tn_scene *scene);

// ---- Splitting (smd_splits.c) ----
//
// The two ways in which studiomdl splits an SMD mesh into convex solids: by normals for $concave,
// and by bones for $collisionjoints.

// Sets `file->smd`. `file` must already have the connected components of the mesh.
void tn_split_smd_by_normals(tn_arena *arena, tn_arena *scratch, const tn_smd *smd,
                             tn_model_file *file);

// Returns a solid for each bone that moves a vertex. `smd` must have no `weight_error`.
tn_solids tn_split_smd_by_bones(tn_arena *arena, tn_arena *scratch, const tn_smd *smd);

// Returns the smoothing groups of each connected component, or the component itself if one of its
// groups is flat at `scale`.
tn_solids tn_select_smoothing_groups(tn_arena *arena, const tn_model_file *file, double scale);

#endif
