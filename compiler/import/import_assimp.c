// The parent's side of the Assimp protocol. A corrupt file can make Assimp crash, hang or allocate
// gigabytes, so it runs in a child process. This side reads the files and validates every reply.
#include "model_files.h"

#include "assimp_protocol.h"

enum {
    MAX_LOOKUPS = 4096,
    REPLY_SIZE_DIVISOR = 8 // a reply is limited to this fraction of the child's memory limit
};

typedef struct import_job {
    tn_importer *importer;
    const char *path;
    tn_text model; // the bytes that are sent to the child
    bool converts_fbx;
    tn_import result;
    size_t max_file_size;
    const char *access_error; // for a forbidden path, which Assimp would report as missing
} import_job;

// ---- Files ----

static char *read_file(import_job *job, const char *path, size_t *size, const char **error) {
    tn_importer *importer = job->importer;
    tn_file_fingerprint fingerprint;
    char *bytes = tn_read_fingerprinted_file(importer->arena, importer->access, path, &fingerprint,
                                             size, error);
    TN_PUSH(importer->arena, job->result.files, fingerprint);
    return bytes;
}

// Loads `job->model`. Returns nullptr, or an error message.
static const char *prepare_model(import_job *job) {
    const char *error;
    size_t size;
    char *bytes = read_file(job, job->path, &size, &error);
    if (!bytes) {
        return error;
    }
    // A parser would treat a byte order mark as part of the first line.
    size_t bom_size = strncmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    job->model = (tn_text){bytes + bom_size, size - bom_size};
    if (job->model.length == 0) {
        return "it is empty";
    }
    return strncmp(bytes, "\xFF\xFE", 2) == 0 ? "it is UTF-16 text; save it as UTF-8" : nullptr;
}

// An FBX without this section declares no unit or axes, but Assimp reports defaults for it.
static bool has_global_settings(tn_text fbx) {
    tn_text name = tn_make_text("GlobalSettings");
    for (size_t i = 0; i + name.length <= fbx.length; i++) {
        if (memcmp(fbx.data + i, name.data, name.length) == 0) {
            return true;
        }
    }
    return false;
}

// A glTF names its files by percent-encoded URI, and the child forwards that unchanged.
static const char *decode_percent_escapes(tn_arena *arena, const char *path) {
    char *decoded = tn_arena_copy_string(arena, tn_make_text(path));
    char *to = decoded;
    for (const char *from = path; *from; from++) {
        bool is_escape =
            from[0] == '%' && tn_parse_hex_digit(from[1]) >= 0 && tn_parse_hex_digit(from[2]) >= 0;
        *to++ = (char)(is_escape ? tn_parse_hex_digit(from[1]) * 16 + tn_parse_hex_digit(from[2])
                                 : *from);
        from += is_escape ? 2 : 0;
    }
    *to = '\0';
    return decoded;
}

// ---- The child ----

static bool send_file(import_job *job, tn_text bytes) {
    tn_child *child = &job->importer->child;
    if (bytes.length > job->max_file_size) {
        job->max_file_size = bytes.length;
        tn_set_child_timeout(child, tn_get_import_limits(bytes.length));
    }
    return tn_send_message(&child->channel,
                           (tn_message){bytes.data ? TN_FILE_CONTENTS : TN_FILE_NOT_FOUND, bytes});
}

static bool serve_file_request(import_job *job, const char *path) {
    if (strcmp(path, job->path) == 0) {
        return send_file(job, job->model);
    }
    tn_arena *arena = job->importer->arena;
    size_t size = 0;
    const char *error;
    char *bytes = read_file(job, path, &size, &error);
    if (!bytes && strchr(path, '%')) {
        bytes = read_file(job, decode_percent_escapes(arena, path), &size, &error);
    }
    if (!bytes && strcmp(error, TN_PATH_NOT_ALLOWED) == 0) {
        job->access_error = tn_arena_format(arena, "it names '%.300s', and %s", path, error);
    }
    if (!bytes) {
        return send_file(job, (tn_text){});
    }
    bool is_sent = send_file(job, (tn_text){bytes, size});
    tn_arena_free(arena, bytes, size + 1);
    return is_sent;
}

static const char *handle_final_reply(import_job *job, tn_message reply) {
    tn_arena *arena = job->importer->arena;
    switch (reply.kind) {
    case TN_SCENE_RESULT: return tn_unpack_scene(arena, reply.bytes, &job->result.scene);
    case TN_REQUEST_FILE:
        tn_terminate_child(&job->importer->child);
        return tn_arena_format(arena, "it exceeds the limit of %d referenced files", MAX_LOOKUPS);
    default: return tn_arena_format(arena, "%.300s", reply.bytes.data);
    }
}

// Returns false if the channel closed before there was a result.
static bool request_import(import_job *job) {
    tn_importer *importer = job->importer;
    tn_channel *line = &importer->child.channel;
    job->max_file_size = 0;
    job->result.files.count = 1; // the model itself
    tn_set_child_timeout(&importer->child, tn_get_import_limits(0));
    bool is_sent =
        tn_send_message(line, (tn_message){job->converts_fbx ? TN_CONVERT_FBX : TN_READ_MODEL,
                                           tn_make_text(job->path)});
    for (uint32_t lookups = 0; is_sent; lookups++) {
        uint64_t max_reply_size =
            tn_get_import_limits(job->max_file_size).bytes / REPLY_SIZE_DIVISOR;
        tn_message message;
        if (!tn_receive_message(line, importer->arena, max_reply_size, &message)) {
            return false;
        }
        if (message.kind != TN_REQUEST_FILE || lookups > MAX_LOOKUPS) {
            job->result.error = handle_final_reply(job, message);
            return true;
        }
        is_sent = serve_file_request(job, message.bytes.data);
    }
    return false;
}

static const char *format_exit_error(const import_job *job, tn_exit_cause exit_reason) {
    if (exit_reason == TN_CHILD_TIMED_OUT) {
        return tn_arena_format(
            job->importer->arena,
            "model import timed out after %u s; the file is corrupt or too complex",
            tn_get_import_limits(job->max_file_size).seconds);
    }
    return exit_reason == TN_CHILD_OUT_OF_MEMORY
               ? "model import exceeded its memory limit; the file is corrupt or too complex"
               : "model import crashed; the file is corrupt";
}

static const char *read_in_child(import_job *job) {
    tn_importer *importer = job->importer;
    if (importer->child.id != 0 && request_import(job)) {
        return job->result.error;
    }
    // An earlier model may have corrupted the child, so this one fails only if a new child fails
    // too.
    tn_terminate_child(&importer->child);
    const char *error = tn_start_assimp_child(importer->arena, &importer->child);
    if (error) {
        return error;
    }
    return request_import(job) ? job->result.error
                               : format_exit_error(job, tn_terminate_child(&importer->child));
}

tn_import tn_import_model(tn_importer *importer, const char *path, tn_model_space space) {
    import_job job = {.importer = importer, .path = path};
    const char *error = prepare_model(&job);
    job.converts_fbx = space == TN_STANDARD_SPACE && has_global_settings(job.model);
    error = error ? error : read_in_child(&job);
    job.result.error = error && job.access_error ? job.access_error : error;
    return job.result;
}

void tn_stop_importer(tn_importer *importer) {
    tn_terminate_child(&importer->child);
}
