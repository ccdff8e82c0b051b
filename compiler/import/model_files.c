#include "model_files.h"

#include <errno.h>

#include "compiler/platform/file.h"

// ---- The cache ----

static void serialize_markers(tn_serializer *serializer, tn_markers *markers) {
    tn_marker *list = tn_serialize_list(serializer, markers->data, &markers->count, sizeof *list);
    for (uint32_t i = 0; i < markers->count; i++) {
        tn_serialize_text(serializer, &list[i].name);
        tn_serialize_text(serializer, &list[i].kind);
        TN_SERIALIZE(serializer, list[i].pose);
    }
    markers->data = list;
}

// A model's solids are never primitives.
static void serialize_solid(tn_serializer *serializer, tn_solid *solid) {
    TN_SERIALIZE(serializer, solid->digest);
    TN_SERIALIZE(serializer, solid->point_count);
    solid->points =
        tn_serialize_block(serializer, solid->points, solid->point_count * sizeof(tn_vec3));
}

static void serialize_unnamed_solids(tn_serializer *serializer, tn_solids *solids) {
    tn_solid *list = tn_serialize_list(serializer, solids->data, &solids->count, sizeof *list);
    for (uint32_t i = 0; i < solids->count; i++) {
        serialize_solid(serializer, &list[i]);
    }
    solids->data = list;
}

static void serialize_solids(tn_serializer *serializer, tn_solids *solids) {
    serialize_unnamed_solids(serializer, solids);
    tn_text *names = tn_serialize_list(serializer, solids->names, &solids->count, sizeof *names);
    for (uint32_t i = 0; i < solids->count; i++) {
        tn_serialize_text(serializer, &names[i]);
    }
    solids->names = names;
}

static void serialize_collision_meshes(tn_serializer *serializer, tn_model_file *file) {
    serialize_solids(serializer, &file->collision_meshes);
    uint32_t count = file->collision_meshes.count;
    tn_solids *list =
        tn_serialize_list(serializer, file->collision_components, &count, sizeof *list);
    for (uint32_t i = 0; i < count; i++) {
        serialize_unnamed_solids(serializer, &list[i]);
    }
    file->collision_components = list;
}

static void serialize_model(tn_serializer *serializer, tn_model_file *file) {
    serialize_markers(serializer, &file->nodes);
    serialize_markers(serializer, &file->sockets);
    serialize_markers(serializer, &file->mounts);
    serialize_collision_meshes(serializer, file);
    serialize_solids(serializer, &file->components);
    serialize_solid(serializer, &file->whole);
    serialize_unnamed_solids(serializer, &file->smd.smoothing_groups);
    if (file->smd.smoothing_groups.count > 0) {
        file->smd.component_splits =
            tn_serialize_block(serializer, file->smd.component_splits,
                               file->components.count * sizeof(tn_component_split));
    }
}

// The key includes the path, which determines the format and the location of referenced files.
static uint64_t compute_cache_key(const tn_file_fingerprint *model, tn_model_space space) {
    return tn_digest_string(model->digest + space, model->path);
}

// Returns false on a cache miss. `fingerprints` are of the model, then of every other file looked
// up.
static bool get_cached_model(const tn_model_files *files, const char *path, tn_model_space space,
                             tn_model_file *file, tn_file_fingerprints *fingerprints) {
    tn_arena *arena = files->arena;
    tn_file_fingerprint model = tn_compute_file_fingerprint(arena, files->access, path);
    size_t size = 0;
    tn_serializer serializer = {.arena = arena,
                                .next = tn_cache_get(files->cache, arena, TN_CACHED_MODEL,
                                                     compute_cache_key(&model, space), &size)};
    if (!serializer.next) {
        return false;
    }
    tn_file_fingerprints cached = {};
    tn_serialize_fingerprints(&serializer, &cached);
    for (uint32_t i = 0; i < cached.count; i++) {
        tn_file_fingerprint current =
            i == 0 ? model : tn_compute_file_fingerprint(arena, files->access, cached.data[i].path);
        if (current.digest != cached.data[i].digest) {
            return false;
        }
        cached.data[i] = current; // the whole project may have moved
    }
    *fingerprints = cached;
    serialize_model(&serializer, file);
    files->cache->reuse_counts[TN_CACHED_MODEL]++;
    return true;
}

// ---- The importer ----

typedef struct shared_work {
    tn_model_files *files;
    void (*work)(void *context);
    void *context;
} shared_work;

// Redirects the scratch arena's out-of-memory jump, so that one handler covers both arenas.
static void run_shared_work(void *context) {
    const shared_work *job = context;
    job->files->scratch->out_of_memory = job->files->arena->out_of_memory;
    job->work(job->context);
}

void tn_run_with_importer(tn_model_files *files, void (*work)(void *context), void *context) {
    jmp_buf *scratch_handler = files->scratch->out_of_memory;
    tn_importer importer = {.arena = files->scratch, .access = files->access};
    files->importer = &importer;
    bool is_complete =
        tn_catch_out_of_memory(files->arena, run_shared_work, &(shared_work){files, work, context});
    tn_stop_importer(&importer);
    files->importer = nullptr;
    files->scratch->out_of_memory = scratch_handler;
    if (!is_complete) {
        tn_arena_fail(files->arena);
    }
}

typedef struct import_request {
    tn_model_files *files;
    const char *path;
    tn_model_space space;
    tn_import result;
} import_request;

static void run_import(void *context) {
    import_request *job = context;
    job->result = tn_import_model(job->files->importer, job->path, job->space);
}

static tn_import import_model(tn_model_files *files, const char *path, tn_model_space space) {
    import_request job = {.files = files, .path = path, .space = space};
    if (files->importer) {
        run_import(&job);
    } else {
        tn_run_with_importer(files, run_import, &job);
    }
    return job.result;
}

// ---- Files ----

static void append_fingerprints(tn_model_files *files, tn_file_fingerprints fingerprints) {
    TN_EACH (const tn_file_fingerprint, fingerprint, fingerprints) {
        tn_file_fingerprint copy = {
            tn_arena_copy_string(files->arena, tn_make_text(fingerprint->path)), nullptr,
            fingerprint->digest};
        if (fingerprint->real_path) {
            copy.real_path =
                tn_arena_copy_string(files->arena, tn_make_text(fingerprint->real_path));
        }
        TN_PUSH(files->arena, files->fingerprints, copy);
    }
}

// Returns a persistent copy of `path`, or nullptr if it is already recorded.
static const char *record_path(tn_model_files *files, const char *path) {
    files->recorded_paths.is_exact = true;
    if (tn_key_get(&files->recorded_paths, tn_make_text(path)) != TN_NO_KEY) {
        return nullptr;
    }
    const char *copy = tn_arena_copy_string(files->arena, tn_make_text(path));
    tn_key_set(&files->recorded_paths, files->arena, tn_make_text(copy), 0);
    return copy;
}

// A second path to a model may resolve to another file in the next build, so the cache and the
// depfile must record it too.
static void record_alias_path(tn_model_files *files, tn_loaded_model model, const char *new_path) {
    if (new_path && !model.file->error) {
        tn_file_fingerprint fingerprint = files->fingerprints.data[model.fingerprint_index];
        fingerprint.path = new_path;
        TN_PUSH(files->arena, files->fingerprints, fingerprint);
    }
}

// Returns nullptr, or an error message.
static const char *read_model(tn_model_files *files, const char *path, tn_model_space space,
                              tn_model_file *file) {
    tn_text extension = tn_get_path_extension(tn_make_text(path));
    bool is_text_model = tn_matches_name(extension, "obj") || tn_matches_name(extension, "smd");
    if (!is_text_model && !tn_matches_name(extension, "gltf") &&
        !tn_matches_name(extension, "glb") && !tn_matches_name(extension, "fbx")) {
        return "a model must be a .gltf, .glb, .obj, .fbx or .smd file";
    }
    tn_file_fingerprints fingerprints = {};
    if (files->cache && get_cached_model(files, path, space, file, &fingerprints)) {
        append_fingerprints(files, fingerprints);
        return nullptr;
    }
    const char *error;
    if (is_text_model) {
        error = tn_read_text_model(files->arena, files->scratch, files->access, path, file,
                                   &fingerprints);
    } else {
        tn_import imported = import_model(files, path, space);
        fingerprints = imported.files;
        error = imported.error
                    ? imported.error
                    : tn_interpret_scene(files->arena, files->scratch, imported.scene, true, file);
    }
    append_fingerprints(files, fingerprints);
    if (files->cache && !error) {
        tn_serializer serializer = {.arena = files->arena};
        tn_model_file copy = *file; // serializing assigns its members
        tn_serialize_fingerprints(&serializer, &fingerprints);
        serialize_model(&serializer, &copy);
        tn_cache_put(files->cache, files->arena, TN_CACHED_MODEL,
                     compute_cache_key(fingerprints.data, space),
                     tn_get_serialized_bytes(&serializer));
    }
    return error;
}

const tn_model_file *tn_load_model_file(tn_model_files *files, const char *path,
                                        tn_model_space space) {
    space =
        tn_matches_name(tn_get_path_extension(tn_make_text(path)), "fbx") ? space : TN_FILE_SPACE;
    tn_key_table *by_real_path = &files->by_real_path[space];
    const char *real_path = tn_resolve_path(files->scratch, files->access, path);
    const char *error = real_path ? nullptr : tn_describe_errno(files->scratch, errno);
    tn_text key = tn_make_text(real_path ? real_path : path);
    by_real_path->is_exact = true;
    uint32_t index = tn_key_get(by_real_path, key);
    const char *new_path = record_path(files, path);
    if (index != TN_NO_KEY) {
        record_alias_path(files, files->list.data[index], new_path);
        return files->list.data[index].file;
    }
    tn_model_file *file = TN_NEW(files->arena, tn_model_file, 1);
    tn_loaded_model loaded = {file, files->fingerprints.count};
    error = error ? error : read_model(files, path, space, file);
    if (error) {
        *file = (tn_model_file){.error = tn_arena_copy_string(files->arena, tn_make_text(error))};
    }
    key.data = tn_arena_copy_string(files->arena, key);
    tn_key_set(by_real_path, files->arena, key, files->list.count);
    TN_PUSH(files->arena, files->list, loaded);
    return file;
}
