// The protocol between the compiler and the child process that runs Assimp. The compiler sends a
// model's path, the child requests each file that it needs, and then replies with a scene or an
// error.
#ifndef TN_COMPILER_IMPORT_ASSIMP_PROTOCOL_H
#define TN_COMPILER_IMPORT_ASSIMP_PROTOCOL_H

#include <assimp/cfileio.h>
#include <assimp/scene.h>

#include "compiler/platform/subprocess.h"
#include "model_nodes.h"

enum {
    // From the compiler.
    TN_READ_MODEL,  // payload: the path
    TN_CONVERT_FBX, // the same, with conversion to TN_STANDARD_SPACE
    TN_FILE_CONTENTS,
    TN_FILE_NOT_FOUND,
    // From the child.
    TN_REQUEST_FILE, // payload: the path
    TN_SCENE_RESULT,
    TN_IMPORT_ERROR // payload: the error message
};

// Limits scale with the largest file, not the total, because a model could name one file many
// times.
static inline tn_resource_limits tn_get_import_limits(size_t max_file_size) {
    return (tn_resource_limits){5 + (uint32_t)(max_file_size >> 20),
                                ((uint64_t)1 << 30) + 32 * (uint64_t)max_file_size};
}

// Starts a child that serves this protocol. Returns nullptr, or an error message.
const char *tn_start_assimp_child(tn_arena *arena, tn_child *child);

// ---- Assimp's file I/O (assimp_files.c) ----
//
// The child requests every file from the parent, which enforces the allowed paths.

typedef struct tn_cached_file {
    const char *path;
    tn_text bytes; // `data` is nullptr if the file can't be read
} tn_cached_file;

typedef struct tn_assimp_files {
    struct aiFileIO callbacks;
    tn_child_context *self;
    TN_ARRAY(tn_cached_file) cached; // Assimp opens a file several times, but it is requested once
    size_t max_file_size;
    bool is_sealed; // only the files in `cached` can be opened
} tn_assimp_files;

// Returns the file I/O state for one model.
tn_assimp_files tn_make_assimp_files(tn_child_context *self);

// Requests the file from the parent once. The result's `data` is nullptr if it can't be read.
tn_text tn_fetch_file(tn_assimp_files *files, const char *path);

// Copies the nodes and meshes of `source`. For the child process only: indexes are checked, but a
// corrupt file may give invalid pointers, counts or cycles. Returns nullptr, or an error message.
const char *tn_copy_assimp_scene(tn_arena *arena, const struct aiScene *source,
                                 tn_model_space space, tn_scene *scene);

// ---- FBX coordinates (fbx_space.c) ----
//
// Converts the unit and axes that an FBX file declares to those of glTF: meters, with Y up and Z to
// the front. For the child process only.

typedef struct tn_fbx_space {
    tn_mat3 axes;       // rows: the right, up and front directions in file coordinates
    tn_mat3 root_basis; // converts a position in file coordinates
    bool is_from_blender;
} tn_fbx_space;

// Reads the GlobalSettings of `source` into `*space`. Returns nullptr, or an error message.
const char *tn_read_fbx_space(tn_arena *arena, const struct aiScene *source, tn_fbx_space *space);

// `basis` is the world basis of `node`, including the root basis. Returns it with the node's local
// axes converted too, so that a node with no rotation in the authoring tool has none here.
tn_mat3 tn_convert_fbx_local_axes(const tn_fbx_space *space, const struct aiNode *node,
                                  tn_mat3 basis);

#endif
