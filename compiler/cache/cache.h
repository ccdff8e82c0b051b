// A content-addressed cache of the results of earlier builds.
//
// An entry's key includes the compiler's fingerprint, and its bytes have a checksum. So
// tn_cache_get returns only what the same code stored, and the bytes need no further validation.
#ifndef TN_COMPILER_CACHE_CACHE_H
#define TN_COMPILER_CACHE_CACHE_H

#include <stdatomic.h>

#include "compiler/base/arena.h"
#include "compiler/base/paths.h"
#include "runtime/base/hash.h"
#include "store.h"

typedef enum tn_entry_type {
    TN_CACHED_TREE,
    TN_CACHED_MODEL,
    TN_CACHED_HULL,
    TN_CACHED_BUILD,
    TN_CACHED_OUTPUT,
    TN_CACHED_TYPE_COUNT
} tn_entry_type;

// One build's view of a store. Threads may get and put concurrently.
typedef struct tn_cache {
    tn_store *store;
    uint64_t compiler_fingerprint;
    _Atomic(tn_row *) rows; // those that were read, and those not yet saved
    atomic_bool is_dirty;
    atomic_uint reuse_counts[TN_CACHED_TYPE_COUNT]; // callers increment these
} tn_cache;

tn_cache *tn_cache_create(tn_arena *arena, tn_store *store);

// Returns nullptr if there is no valid entry. `arena` must last until the cache is saved.
char *tn_cache_get(tn_cache *cache, tn_arena *arena, tn_entry_type type, uint64_t digest,
                   size_t *size);

// `arena` and `bytes` must last until the cache is saved.
void tn_cache_put(tn_cache *cache, tn_arena *arena, tn_entry_type type, uint64_t digest,
                  tn_text bytes);

// Does not write the file if nothing was put. Returns as tn_store_save does.
const char *tn_cache_save(tn_cache *cache);

// ---- Digests ----
//
// Each function combines `digest` with one more value.

static inline uint64_t tn_digest_number(uint64_t digest, uint64_t number) {
    uint64_t both[] = {digest, number};
    return tn_hash(both, sizeof both, 0);
}

static inline uint64_t tn_digest_text(uint64_t digest, tn_text text) {
    return tn_digest_number(digest, tn_hash(text.data, text.length, 0));
}

// The string may be nullptr.
static inline uint64_t tn_digest_string(uint64_t digest, const char *string) {
    return string ? tn_digest_text(digest, tn_make_text(string)) : tn_digest_number(digest, 0);
}

// Returns a hash of the compiler's sources, its platform and the versions of its parser libraries.
uint64_t tn_compute_compiler_fingerprint();

// ---- Serializer ----
// A symmetric serializer for cache entries: the same calls write and read, so each entry type's
// layout is defined once.

// Set `arena`, and also `next` to read. Deserialized pointers point into the entry.
typedef struct tn_serializer {
    tn_arena *arena;
    const char *next;
    TN_ARRAY(char) written;
} tn_serializer;

static inline tn_text tn_get_serialized_bytes(const tn_serializer *serializer) {
    TN_ASSERT(!serializer->next);
    return (tn_text){serializer->written.data, serializer->written.count};
}

// Returns `bytes` when writing, and their address in the entry, aligned to 8, when reading.
const void *tn_serialize_block(tn_serializer *serializer, const void *bytes, size_t size);

// For a variable that holds no pointer.
#define TN_SERIALIZE(serializer, variable)                                                         \
    tn_serialize_value(serializer, &(variable), sizeof(variable))
void tn_serialize_value(tn_serializer *serializer, void *value, size_t size);

// Serializes `*count`. Returns a copy of `elements` when writing, and zeroed elements when reading;
// the caller then serializes each.
void *tn_serialize_list(tn_serializer *serializer, const void *elements, uint32_t *count,
                        size_t size);

void tn_serialize_text(tn_serializer *serializer, tn_text *text);

// The string may be nullptr.
void tn_serialize_string(tn_serializer *serializer, const char **string);

// ---- File fingerprint ----
// A file's path and content hash. A cache entry is valid while all its fingerprints are unchanged.

typedef struct tn_file_fingerprint {
    const char *path;
    const char *real_path; // nullptr if the file could not be read
    uint64_t digest;       // of the bytes
} tn_file_fingerprint;

typedef TN_ARRAY(tn_file_fingerprint) tn_file_fingerprints;

// Reads a file and sets `*fingerprint`. Returns as tn_read_file does.
char *tn_read_fingerprinted_file(tn_arena *arena, tn_file_access access, const char *path,
                                 tn_file_fingerprint *fingerprint, size_t *size,
                                 const char **error);

// The same, but frees the bytes and returns only the fingerprint.
tn_file_fingerprint tn_compute_file_fingerprint(tn_arena *arena, tn_file_access access,
                                                const char *path);

void tn_serialize_fingerprints(tn_serializer *serializer, tn_file_fingerprints *fingerprints);

#endif
