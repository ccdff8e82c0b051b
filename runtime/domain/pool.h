// The region allocator of a search or a count, and a hash table that allocates from it.
#ifndef TN_DOMAIN_POOL_H
#define TN_DOMAIN_POOL_H

#include "../base/hash_index.h"

// Must not move. `has_failed` is sticky: after a failed allocation, callers continue with
// placeholder values, and the API call reports the error.
typedef struct tn_pool {
    tn_memory memory; // allocates from the pool
    tn_memory source;
    struct tn_pool_block *blocks;
    bool has_failed;
} tn_pool;

void tn_pool_init(tn_pool *pool, const tn_memory *source);
void tn_pool_release(tn_pool *pool);

// Zeroed; NULL when out of memory.
#define TN_POOL_NEW(pool, type, count)                                                             \
    ((type *)tn_allocate(&(pool)->memory, ((size_t)(count) + 1) * sizeof(type)))
#define TN_ADD(pool, array, ...) TN_APPEND(&(pool)->memory, array, __VA_ARGS__)

// A half-open range of array indexes.
typedef struct tn_range {
    uint32_t first;
    uint32_t end;
} tn_range;

// Maps word arrays to words. A zeroed table is empty.
typedef struct tn_table {
    tn_ids entries; // each is a value, a key length and a key
    tn_index index; // of the offsets of the entries
} tn_table;

// Returns TENON_NONE if `key` is absent.
uint32_t tn_table_get(const tn_table *table, const uint32_t *key, uint32_t length);
void tn_table_put(tn_pool *pool, tn_table *table, const uint32_t *key, uint32_t length,
                  uint32_t value);

static inline uint64_t tn_mix_hash(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 29;
}

// Faster than tn_hash for keys of a few words.
static inline uint32_t tn_hash_words(const uint32_t *words, uint32_t count) {
    uint64_t hash = count;
    for (uint32_t i = 0; i < count; i++) {
        hash = tn_mix_hash(hash, words[i]);
    }
    return (uint32_t)(hash >> 16);
}

// Sets `ids` to `count` zeros.
bool tn_zero_ids(tn_pool *pool, tn_ids *ids, size_t count);

#endif
