// The runtime's hash index in an arena, and the keyed hash functions that its callers must use.
#ifndef TN_COMPILER_BASE_HASH_INDEX_H
#define TN_COMPILER_BASE_HASH_INDEX_H

#include "arena.h"
#include "runtime/base/hash.h"
#include "runtime/base/hash_index.h"

void tn_add_to_index(tn_arena *arena, tn_index *index, uint32_t hash, uint32_t id);

// Takes time in proportion to the number of entries, not of slots.
void tn_clear_index(tn_index *index);

// ---- Keyed hash ----
//
// The hash functions of the compiler's tables. They depend on a random key that each process draws,
// so no input can be prepared to collide. A result must therefore never reach the output, nor
// decide an order: use tn_hash for a value that is stored.

// Set before main, and constant afterwards.
extern uint64_t tn_hash_key;

// Adds a word to a state that started as tn_hash_key. Folding the full product makes the effect of
// each input bit depend on the key, which a 64-bit product does not do for the highest bit.
static inline uint64_t tn_absorb_word(uint64_t state, uint64_t word) {
    unsigned _BitInt(128) product = (unsigned _BitInt(128))(state ^ word) * 0x9E3779B97F4A7C15u;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t tn_finish_hash(uint64_t state) {
    return (uint32_t)(state * 0xD6E8FEB86659FD93u >> 32);
}

static inline uint32_t tn_hash_keyed_word(uint64_t word) {
    return tn_finish_hash(tn_absorb_word(tn_hash_key, word));
}

static inline uint32_t tn_hash_keyed_bytes(const void *bytes, size_t size) {
    return (uint32_t)tn_hash(bytes, size, tn_hash_key);
}

#endif
