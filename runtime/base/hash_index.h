// The one hash table: open addressing with linear probing, from a 32-bit hash to the ids of entries
// that the caller stores and compares.
#ifndef TN_BASE_HASH_INDEX_H
#define TN_BASE_HASH_INDEX_H

#include "memory.h"

typedef struct tn_index_slot {
    uint32_t hash;
    uint32_t id_after; // the id + 1, so that a zeroed slot is empty
} tn_index_slot;

// A zeroed index is empty.
typedef struct tn_index {
    tn_index_slot *slots;
    uint32_t mask; // the slot count - 1
    uint32_t count;
} tn_index;

// Set `hash`, and zero the rest.
typedef struct tn_probe {
    uint32_t hash;
    uint32_t step;
    tn_index_slot *slot; // of the latest id
} tn_probe;

// Returns the next id that was inserted with the hash of `probe`, or TENON_NONE after the last.
static inline uint32_t tn_find_next_in_index(const tn_index *index, tn_probe *probe) {
    while (index->slots) {
        probe->slot = &index->slots[(probe->hash + probe->step++) & index->mask];
        if (probe->slot->id_after == 0 || probe->slot->hash == probe->hash) {
            return probe->slot->id_after - 1;
        }
    }
    return TENON_NONE;
}

// Returns false, with `index` unchanged, when out of memory.
bool tn_insert_into_index(const tn_memory *memory, tn_index *index, uint32_t hash, uint32_t id);
void tn_release_index(const tn_memory *memory, tn_index *index);

#endif
