#include "hash_index.h"

#include <sys/random.h>
#include <time.h>

// An index only allocates and frees; it never resizes a block.
static void *reallocate_slots(void *arena, void *memory, size_t old_size, size_t new_size) {
    if (new_size > 0) {
        return tn_arena_allocate(arena, new_size);
    }
    tn_arena_free(arena, memory, old_size);
    return nullptr;
}

void tn_add_to_index(tn_arena *arena, tn_index *index, uint32_t hash, uint32_t id) {
    if (!tn_insert_into_index(&(tn_memory){reallocate_slots, arena}, index, hash, id)) {
        tn_arena_fail(arena);
    }
}

void tn_clear_index(tn_index *index) {
    if (index->slots && index->mask / 64 <= index->count) {
        memset(index->slots, 0, ((size_t)index->mask + 1) * sizeof *index->slots);
        index->count = 0;
    } else {
        *index = (tn_index){};
    }
}

uint64_t tn_hash_key;

// The priority puts it before a host program's static initializers, which may compile. The clock
// and the load address are the fallback for a system that denies getrandom.
[[gnu::constructor(101)]] static void initialize_hash_key() {
    struct timespec now = {};
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t entropy[] = {0, (uint64_t)now.tv_sec, (uint64_t)now.tv_nsec, (uintptr_t)&tn_hash_key};
    ssize_t random_size = getrandom(entropy, sizeof *entropy, GRND_NONBLOCK);
    tn_hash_key = tn_hash(entropy, sizeof entropy, (uint64_t)random_size);
}
