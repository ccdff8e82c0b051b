// Reads the nodes and meshes of a .gltf or .glb file, in the rest pose of its default scene.
#ifndef TN_COMPILER_IMPORT_GLTF_H
#define TN_COMPILER_IMPORT_GLTF_H

#include "model_nodes.h"

// One attribute of a primitive that uses KHR_draco_mesh_compression.
typedef struct tn_draco_request {
    tn_text bytes;
    uint32_t position_id, attribute_id; // equal for the VEC3 position; any other is a VEC4
    uint32_t vertex_count, index_count;
    double *values, *indices; // outputs, allocated by the caller
} tn_draco_request;

typedef struct tn_gltf_callbacks {
    void *context;
    // The result's `data` is nullptr if the file can't be read. It must outlive tn_read_gltf.
    tn_text (*read_file)(void *context, const char *path);
    // False if the compressed data is invalid or does not match the counts.
    bool (*decode_draco)(void *context, const tn_draco_request *request);
} tn_gltf_callbacks;

// A small file can describe a huge scene, so the caller must limit time and memory. Returns
// nullptr, or the error.
const char *tn_read_gltf(tn_arena *arena, const tn_gltf_callbacks *callbacks, const char *path,
                         tn_scene *scene);

// ---- JSON (gltf_json.c) ----
//
// A tree in an arena, whose arrays are indexed in constant time.

typedef enum tn_json_type {
    TN_JSON_NULL,
    TN_JSON_BOOLEAN,
    TN_JSON_NUMBER,
    TN_JSON_STRING,
    TN_JSON_ARRAY,
    TN_JSON_OBJECT
} tn_json_type;

typedef struct tn_json tn_json;
struct tn_json {
    tn_json_type type;
    const char *key; // "" unless the value is a member of an object
    const char *string;
    double number; // 0 or 1 for a boolean
    TN_ARRAY(tn_json *) children;
};

// Returns nullptr, or the error with its line number.
const char *tn_parse_gltf_json(tn_arena *arena, tn_text text, const tn_json **root);

// nullptr if `object` is nullptr or not an object, or if the member is missing or null.
const tn_json *tn_find_json_member(const tn_json *object, const char *key);

// ---- The document (gltf_document.c) ----
//
// A glTF file's container, properties, buffers and accessors. Every function validates what it
// reads, and calls tn_gltf_fail if that is invalid.

typedef struct tn_gltf_accessor {
    double *values;
    uint32_t count, component_count;
} tn_gltf_accessor;

typedef struct tn_gltf {
    tn_arena *arena;
    const tn_gltf_callbacks *callbacks;
    const char *path;
    const tn_json *root;
    tn_text binary_chunk;
    bool is_version_1;           // whose collections are objects, and whose references are keys
    tn_text *buffers;            // loaded on first use
    tn_gltf_accessor *accessors; // decoded on first use
    const char *error;
    jmp_buf on_error;
} tn_gltf;

// Sets `error` and jumps to `on_error`.
[[noreturn]] TN_PRINTF(2) void tn_gltf_fail(tn_gltf *gltf, const char *format, ...);

// Parses the file at `path`, and checks its version and required extensions.
void tn_gltf_open(tn_gltf *gltf);

// The length of the array or object `key`, or 0 if it is missing.
uint32_t tn_gltf_count_elements(const tn_json *object, const char *key);

// The array `key`, which is empty if it is missing.
const tn_json *tn_gltf_get_array(tn_gltf *gltf, const tn_json *object, const char *key);

const char *tn_gltf_get_string(const tn_json *object, const char *key, const char *fallback);
uint32_t tn_gltf_get_unsigned(tn_gltf *gltf, const tn_json *object, const char *key,
                              uint32_t fallback);

// Reads an array of `count` numbers in single precision. False, with `numbers` unchanged, if it is
// missing.
bool tn_gltf_get_numbers(tn_gltf *gltf, const tn_json *object, const char *key, uint32_t count,
                         double *numbers);

const tn_json *tn_gltf_find_extension(const tn_json *object, const char *name);

// The index and the element that `reference` names in a top-level collection, such as "nodes".
uint32_t tn_gltf_resolve_index(tn_gltf *gltf, const char *collection, const tn_json *reference);
const tn_json *tn_gltf_resolve_element(tn_gltf *gltf, const char *collection,
                                       const tn_json *reference);

// With normalization and sparse substitution applied.
tn_gltf_accessor tn_gltf_read_accessor(tn_gltf *gltf, const tn_json *reference,
                                       uint32_t component_count);

// If `primitive` uses Draco, decodes its indices, positions, joints and weights, so that
// tn_gltf_read_accessor returns them. Returns whether it does.
bool tn_gltf_decompress_primitive(tn_gltf *gltf, const tn_json *primitive);

#endif
