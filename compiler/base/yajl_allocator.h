// Makes YAJL allocate in an arena. YAJL does not check its allocations, and this way the arena's
// out-of-memory jump leaks nothing. Each block is preceded by its size.
#ifndef TN_COMPILER_BASE_YAJL_ALLOCATOR_H
#define TN_COMPILER_BASE_YAJL_ALLOCATOR_H

#include <yajl/yajl_common.h>

#include "arena.h"

static inline void *tn_yajl_allocate(void *arena, size_t size) {
    uint64_t *header = tn_arena_allocate(arena, sizeof *header + size);
    *header = size;
    return header + 1;
}

static inline void tn_yajl_free(void *arena, void *block) {
    if (block) {
        uint64_t *header = (uint64_t *)block - 1;
        tn_arena_free(arena, header, sizeof *header + (size_t)*header);
    }
}

static inline void *tn_yajl_reallocate(void *arena, void *block, size_t size) {
    void *resized = tn_yajl_allocate(arena, size);
    if (block) {
        size_t old_size = (size_t)((uint64_t *)block)[-1];
        memcpy(resized, block, old_size < size ? old_size : size);
        tn_yajl_free(arena, block);
    }
    return resized;
}

static inline yajl_alloc_funcs tn_make_yajl_allocator(tn_arena *arena) {
    return (yajl_alloc_funcs){tn_yajl_allocate, tn_yajl_reallocate, tn_yajl_free, arena};
}

#endif
