#include "assimp_protocol.h"

typedef struct open_file {
    struct aiFile callbacks;
    tn_text bytes;
    size_t position;
} open_file;

static size_t read_elements(struct aiFile *handle, char *buffer, size_t size, size_t count) {
    open_file *file = (open_file *)handle;
    size_t available_count = size > 0 ? (file->bytes.length - file->position) / size : 0;
    count = count < available_count ? count : available_count;
    if (count > 0) {
        memcpy(buffer, file->bytes.data + file->position, count * size);
    }
    file->position += count * size;
    return count;
}

static size_t get_position(struct aiFile *handle) {
    return ((open_file *)handle)->position;
}

static size_t get_size(struct aiFile *handle) {
    return ((open_file *)handle)->bytes.length;
}

// A negative `offset` arrives as unsigned, so the sum wraps around to the correct position.
static enum aiReturn seek_file(struct aiFile *handle, size_t offset, enum aiOrigin origin) {
    open_file *file = (open_file *)handle;
    size_t position = offset + (origin == aiOrigin_SET   ? 0
                                : origin == aiOrigin_CUR ? file->position
                                                         : file->bytes.length);
    if (position > file->bytes.length) {
        return aiReturn_FAILURE;
    }
    file->position = position;
    return aiReturn_SUCCESS;
}

static tn_text request_file(tn_assimp_files *files, const char *path) {
    tn_child_context *self = files->self;
    tn_message reply;
    if (files->is_sealed ||
        !tn_send_message(&self->channel, (tn_message){TN_REQUEST_FILE, tn_make_text(path)}) ||
        !tn_receive_message(&self->channel, &self->arena, UINT64_MAX, &reply)) {
        return (tn_text){};
    }
    if (reply.bytes.length > files->max_file_size) {
        files->max_file_size = reply.bytes.length;
        tn_limit_task(self, tn_get_import_limits(files->max_file_size));
    }
    return reply.kind == TN_FILE_CONTENTS ? reply.bytes : (tn_text){};
}

tn_text tn_fetch_file(tn_assimp_files *files, const char *path) {
    TN_EACH (const tn_cached_file, cached, files->cached) {
        if (strcmp(cached->path, path) == 0) {
            return cached->bytes;
        }
    }
    tn_arena *arena = &files->self->arena;
    tn_cached_file file = {tn_arena_copy_string(arena, tn_make_text(path)),
                           request_file(files, path)};
    TN_PUSH(arena, files->cached, file);
    return file.bytes;
}

// An out-of-memory longjmp skips Assimp's destructors. That is harmless, because the child exits.
static struct aiFile *open_for_assimp(struct aiFileIO *callbacks, const char *path,
                                      const char *mode) {
    tn_assimp_files *files = (tn_assimp_files *)callbacks;
    if (mode[0] != 'r') {
        return nullptr;
    }
    tn_text bytes = tn_fetch_file(files, path);
    open_file file = {.callbacks = {.ReadProc = read_elements,
                                    .TellProc = get_position,
                                    .FileSizeProc = get_size,
                                    .SeekProc = seek_file},
                      .bytes = bytes};
    return bytes.data ? tn_arena_copy(&files->self->arena, &file, sizeof file) : nullptr;
}

static void ignore_close(struct aiFileIO *, struct aiFile *) {
}

tn_assimp_files tn_make_assimp_files(tn_child_context *self) {
    return (tn_assimp_files){.callbacks = {open_for_assimp, ignore_close, nullptr}, .self = self};
}
