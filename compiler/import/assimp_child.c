// The child's side of the Assimp protocol.
#include "assimp_protocol.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <dlfcn.h>
#include <errno.h>

#include "compiler/base/paths.h"
#include "compiler/platform/file.h"
#include "gltf.h"
#include "runtime/base/name.h"

// ---- The library ----
//
// Loading Assimp takes longer than a whole query, so it is loaded with dlopen on first use.

#define ASSIMP_FUNCTIONS(X)                                                                        \
    X(aiCreatePropertyStore)                                                                       \
    X(aiSetImportPropertyInteger)                                                                  \
    X(aiImportFileExWithProperties)                                                                \
    X(aiGetErrorString)                                                                            \
    X(aiReleaseImport)

typedef struct assimp {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a member's name
#define DECLARE_FUNCTION(name) typeof(name) *name;
    ASSIMP_FUNCTIONS(DECLARE_FUNCTION)
    void **current_logger; // Assimp::DefaultLogger::m_pLogger
    void *null_logger;     // Assimp::DefaultLogger::s_pNullLogger
} assimp;

static bool find_symbol(void *library, const char *name, void *pointer) {
    void *address = dlsym(library, name);
    memcpy(pointer, &address, sizeof address);
    return address != nullptr;
}

// The library is never unloaded, so only the first call is slow. RTLD_NOW binds all symbols before
// the fork, because another thread may hold the loader's locks at that time.
static bool load_assimp(assimp *api) {
    void *library = dlopen(TN_ASSIMP_LIBRARY, RTLD_NOW | RTLD_LOCAL);
#define FIND_FUNCTION(name) &&find_symbol(library, #name, &api->name)
    return library ASSIMP_FUNCTIONS(FIND_FUNCTION) &&
           find_symbol(library, "_ZN6Assimp13DefaultLogger9m_pLoggerE",
                       (void *)&api->current_logger) &&
           find_symbol(library, "_ZN6Assimp13DefaultLogger13s_pNullLoggerE",
                       (void *)&api->null_logger);
}

// ---- The child process ----
//
// Assimp's last error message is global, so it is reliable only in this single-threaded process.

typedef struct reader {
    const assimp *api;
    const struct aiPropertyStore *options;
    tn_assimp_files files;
} reader;

static const struct aiPropertyStore *make_options(const assimp *api) {
    struct aiPropertyStore *options = api->aiCreatePropertyStore();
    // Otherwise Assimp adds a visualization mesh to a file that has only bones.
    api->aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    api->aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_SMD_LOAD_ANIMATION_LIST, 0);
    api->aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, 0);
#ifdef AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION
    // The versions that have this option would otherwise rotate an FBX to its declared axes.
    api->aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION, 1);
#endif
    return options;
}

// With no post-processing, faces are not triangulated and lengths keep the file's unit.
static const struct aiScene *import_file(const reader *r, const char *path,
                                         tn_assimp_files *files) {
    errno = 0;
    const struct aiScene *source =
        r->api->aiImportFileExWithProperties(path, 0, &files->callbacks, r->options);
    if (!source && errno == ENOMEM) {
        tn_exit_out_of_memory();
    }
    return source;
}

static const char *format_import_error(const reader *r) {
    const char *message = r->api->aiGetErrorString();
    message = message ? message : "";
    tn_text first_line = {message, strcspn(message, "\r\n")};
    return tn_arena_format(&r->files.self->arena, "it is corrupt or truncated (Assimp: %.*s)",
                           TN_QUOTED(first_line));
}

// Only one importer claims the file's extension, so Assimp tries no other.
static const char *read_with_assimp(reader *r, tn_message request, tn_scene *scene) {
    tn_model_space space = request.kind == TN_CONVERT_FBX ? TN_STANDARD_SPACE : TN_FILE_SPACE;
    const struct aiScene *source = import_file(r, request.bytes.data, &r->files);
    const char *error = source ? tn_copy_assimp_scene(&r->files.self->arena, source, space, scene)
                               : format_import_error(r);
    r->api->aiReleaseImport(source);
    return error;
}

// Draco has no C API, but Assimp links it. This is a glTF file of one compressed primitive. A VEC4
// attribute is declared as a color, which Assimp returns unchanged.
static const char *format_draco_wrapper(tn_arena *arena, const tn_draco_request *request) {
    bool is_position = request->attribute_id == request->position_id;
    // Assimp 5.2 can't decode 32-bit indices (5125), so 16-bit ones are used where they suffice.
    int index_type = request->vertex_count <= UINT16_MAX + 1 ? 5123 : 5125;
    return tn_arena_format(
        arena,
        "{\"asset\":{\"version\":\"2.0\"},\"extensionsUsed\":[\"KHR_draco_mesh_compression\"],"
        "\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],"
        "\"meshes\":[{\"primitives\":[{\"indices\":0,\"attributes\":{\"POSITION\":1%s},"
        "\"extensions\":{\"KHR_draco_mesh_compression\":"
        "{\"bufferView\":0,\"attributes\":{\"POSITION\":%u%s}}}}]}],"
        "\"accessors\":[{\"componentType\":%d,\"type\":\"SCALAR\",\"count\":%u},"
        "{\"componentType\":5126,\"type\":\"VEC3\",\"count\":%u},"
        "{\"componentType\":5126,\"type\":\"VEC4\",\"count\":%u}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":%zu}],"
        "\"buffers\":[{\"uri\":\"draco.bin\",\"byteLength\":%zu}]}",
        is_position ? "" : ",\"COLOR_0\":2", request->position_id,
        is_position ? "" : tn_arena_format(arena, ",\"COLOR_0\":%u", request->attribute_id),
        index_type, request->index_count, request->vertex_count, request->vertex_count,
        request->bytes.length, request->bytes.length);
}

// Assimp drops a face with an out-of-range index, which the face count reveals.
static bool copy_draco_mesh(const struct aiMesh *mesh, const tn_draco_request *request) {
    bool is_position = request->attribute_id == request->position_id;
    if (mesh->mNumVertices != request->vertex_count ||
        3 * (uint64_t)mesh->mNumFaces != request->index_count ||
        !(is_position || mesh->mColors[0])) {
        return false;
    }
    for (size_t i = 0; i < request->index_count; i++) {
        const struct aiFace *face = &mesh->mFaces[i / 3];
        request->indices[i] = face->mIndices[i % 3];
    }
    for (size_t i = 0; i < request->vertex_count; i++) {
        if (is_position) {
            struct aiVector3D v = mesh->mVertices[i];
            tn_vec3_store((tn_vec3){v.x, v.y, v.z}, &request->values[3 * i]);
        } else {
            struct aiColor4D c = mesh->mColors[0][i];
            memcpy(&request->values[4 * i], (double[]){c.r, c.g, c.b, c.a}, sizeof(double[4]));
        }
    }
    return true;
}

static bool decode_draco(void *context, const tn_draco_request *request) {
    const reader *r = context;
    tn_arena *arena = &r->files.self->arena;
    tn_assimp_files files = tn_make_assimp_files(r->files.self);
    tn_text wrapper = tn_make_text(format_draco_wrapper(arena, request));
    TN_PUSH(arena, files.cached, (tn_cached_file){"draco.gltf", wrapper});
    TN_PUSH(arena, files.cached, (tn_cached_file){"draco.bin", request->bytes});
    files.is_sealed = true;
    const struct aiScene *source = import_file(r, "draco.gltf", &files);
    bool is_decoded =
        source && source->mNumMeshes == 1 && copy_draco_mesh(source->mMeshes[0], request);
    r->api->aiReleaseImport(source);
    return is_decoded;
}

static tn_text fetch_gltf_file(void *context, const char *path) {
    return tn_fetch_file(&((reader *)context)->files, path);
}

static tn_message read_model(reader *r, tn_message request) {
    tn_arena *arena = &r->files.self->arena;
    tn_text extension = tn_get_path_extension(request.bytes);
    tn_gltf_callbacks callbacks = {r, fetch_gltf_file, decode_draco};
    tn_scene scene = {};
    const char *error = tn_matches_name(extension, "gltf") || tn_matches_name(extension, "glb")
                            ? tn_read_gltf(arena, &callbacks, request.bytes.data, &scene)
                            : read_with_assimp(r, request, &scene);
    return error ? (tn_message){TN_IMPORT_ERROR, tn_make_text(error)}
                 : (tn_message){TN_SCENE_RESULT, tn_pack_scene(arena, scene)};
}

static void read_models(tn_child_context *self, const void *context) {
    const assimp *api = context;
    // The child inherits the host's logger. Every function that replaces a logger also destroys it,
    // which would run the host's code and flush its streams, so the pointer is overwritten instead.
    *api->current_logger = api->null_logger;
    reader r = {.api = api, .options = make_options(api)};
    tn_message request;
    do {
        tn_begin_task(self);
        tn_limit_task(self, tn_get_import_limits(0));
        r.files = tn_make_assimp_files(self);
    } while (tn_receive_message(&self->channel, &self->arena, UINT64_MAX, &request) &&
             tn_send_message(&self->channel, read_model(&r, request)));
}

const char *tn_start_assimp_child(tn_arena *arena, tn_child *child) {
    assimp api;
    if (!load_assimp(&api)) {
        return tn_arena_format(arena, "can't load the Assimp library: %s", dlerror());
    }
    if (!tn_start_child(child, read_models, &api)) {
        return tn_arena_format(arena, "can't start the import process: %s",
                               tn_describe_errno(arena, errno));
    }
    return nullptr;
}
