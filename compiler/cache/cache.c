#include "cache.h"

#include <errno.h>

tn_cache *tn_cache_create(tn_arena *arena, tn_store *store) {
    tn_cache *cache = TN_NEW(arena, tn_cache, 1);
    cache->store = store;
    cache->compiler_fingerprint = tn_compute_compiler_fingerprint();
    return cache;
}

static uint64_t compute_key(const tn_cache *cache, tn_entry_type type, uint64_t digest) {
    TN_ASSERT(type < TN_CACHED_TYPE_COUNT);
    return tn_digest_number(tn_digest_number(cache->compiler_fingerprint, type), digest);
}

static void add_row(tn_cache *cache, tn_arena *arena, const tn_row *row) {
    tn_row *added = tn_arena_copy(arena, row, sizeof *row);
    added->next = atomic_exchange(&cache->rows, added);
}

char *tn_cache_get(tn_cache *cache, tn_arena *arena, tn_entry_type type, uint64_t digest,
                   size_t *size) {
    tn_row row = {.key = compute_key(cache, type, digest)};
    if (!tn_store_find(cache->store, &row)) {
        return nullptr;
    }
    *size = row.bytes.length;
    char *bytes = tn_arena_allocate(arena, *size);
    // The checksum covers the key, so that valid bytes in the wrong row are rejected.
    if (!tn_store_read(cache->store, &row, bytes) ||
        tn_digest_text(row.key, (tn_text){bytes, *size}) != row.checksum) {
        tn_arena_free(arena, bytes, *size);
        return nullptr;
    }
    add_row(cache, arena, &row);
    return bytes;
}

void tn_cache_put(tn_cache *cache, tn_arena *arena, tn_entry_type type, uint64_t digest,
                  tn_text bytes) {
    uint64_t key = compute_key(cache, type, digest);
    add_row(cache, arena, &(tn_row){nullptr, key, tn_digest_text(key, bytes), bytes});
    cache->is_dirty = true;
}

const char *tn_cache_save(tn_cache *cache) {
    return cache->is_dirty ? tn_store_save(cache->store, cache->rows) : nullptr;
}

// ---- Serializer ----

const void *tn_serialize_block(tn_serializer *serializer, const void *bytes, size_t size) {
    size_t padded = (size + 7) & ~(size_t)7;
    if (serializer->next) {
        serializer->next += padded;
        return serializer->next - padded;
    }
    if (bytes && size > 0) {
        TN_ENSURE(serializer->arena, serializer->written, serializer->written.count + padded);
        char *end = serializer->written.data + serializer->written.count;
        memset(end + padded - 8, 0, 8);
        memcpy(end, bytes, size);
        serializer->written.count += (uint32_t)padded;
    }
    return bytes;
}

void tn_serialize_value(tn_serializer *serializer, void *value, size_t size) {
    memmove(value, tn_serialize_block(serializer, value, size), size);
}

void *tn_serialize_list(tn_serializer *serializer, const void *elements, uint32_t *count,
                        size_t size) {
    TN_SERIALIZE(serializer, *count);
    return serializer->next ? tn_arena_allocate_zeroed(serializer->arena, *count, size)
                            : tn_arena_copy(serializer->arena, elements, *count * size);
}

void tn_serialize_text(tn_serializer *serializer, tn_text *text) {
    TN_SERIALIZE(serializer, text->length);
    text->data = tn_serialize_block(serializer, text->data, text->length);
}

void tn_serialize_string(tn_serializer *serializer, const char **string) {
    tn_text terminated = {*string, *string ? strlen(*string) + 1 : 0};
    tn_serialize_text(serializer, &terminated);
    *string = terminated.length > 0 ? terminated.data : nullptr;
}

// ---- File fingerprint ----

char *tn_read_fingerprinted_file(tn_arena *arena, tn_file_access access, const char *path,
                                 tn_file_fingerprint *fingerprint, size_t *size,
                                 const char **error) {
    *fingerprint = (tn_file_fingerprint){.path = tn_arena_copy_string(arena, tn_make_text(path))};
    const char *real_path = tn_resolve_path(arena, access, path);
    if (!real_path) {
        *error = tn_describe_errno(arena, errno);
        return nullptr;
    }
    char *bytes = tn_read_file(arena, access, real_path, size, error);
    if (bytes) {
        fingerprint->real_path = real_path;
        fingerprint->digest = tn_digest_text(0, (tn_text){bytes, *size});
    }
    return bytes;
}

tn_file_fingerprint tn_compute_file_fingerprint(tn_arena *arena, tn_file_access access,
                                                const char *path) {
    tn_file_fingerprint fingerprint;
    size_t size = 0;
    const char *error;
    char *bytes = tn_read_fingerprinted_file(arena, access, path, &fingerprint, &size, &error);
    if (bytes) {
        tn_arena_free(arena, bytes, size + 1);
    }
    return fingerprint;
}

void tn_serialize_fingerprints(tn_serializer *serializer, tn_file_fingerprints *fingerprints) {
    tn_file_fingerprint *list =
        tn_serialize_list(serializer, fingerprints->data, &fingerprints->count, sizeof *list);
    for (uint32_t i = 0; i < fingerprints->count; i++) {
        tn_serialize_string(serializer, &list[i].path);
        tn_serialize_string(serializer, &list[i].real_path);
        TN_SERIALIZE(serializer, list[i].digest);
    }
    *fingerprints = (tn_file_fingerprints){.data = list, .count = fingerprints->count};
}
