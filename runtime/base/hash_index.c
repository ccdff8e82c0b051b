#include "hash_index.h"

static void store_index_slot(tn_index *index, tn_index_slot slot) {
    uint32_t position = slot.hash & index->mask;
    while (index->slots[position].id_after != 0) {
        position = (position + 1) & index->mask;
    }
    index->slots[position] = slot;
}

// Quadruples the slots, up to a size that fits a 32-bit size_t.
static TN_NOINLINE bool grow_hash_index(const tn_memory *memory, tn_index *index) {
    tn_index grown = {NULL, index->slots ? index->mask * 4 + 3 : 15, index->count};
    if (index->mask < UINT32_MAX / 32) {
        grown.slots = tn_allocate(memory, ((size_t)grown.mask + 1) * sizeof *grown.slots);
    }
    if (!grown.slots) {
        return false;
    }
    for (uint32_t i = 0; index->slots && i <= index->mask; i++) {
        if (index->slots[i].id_after != 0) {
            store_index_slot(&grown, index->slots[i]);
        }
    }
    tn_release_index(memory, index);
    *index = grown;
    return true;
}

bool tn_insert_into_index(const tn_memory *memory, tn_index *index, uint32_t hash, uint32_t id) {
    TN_ASSERT(id != TENON_NONE);
    if ((!index->slots || index->count >= index->mask / 2) && !grow_hash_index(memory, index)) {
        return false;
    }
    index->count++;
    store_index_slot(index, (tn_index_slot){hash, id + 1});
    return true;
}

void tn_release_index(const tn_memory *memory, tn_index *index) {
    tn_free(memory, index->slots, ((size_t)index->mask + 1) * sizeof *index->slots);
    *index = (tn_index){0};
}
