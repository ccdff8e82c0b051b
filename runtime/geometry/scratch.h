// A bump allocator over the caller's buffer. With a NULL buffer it only measures, so one layout
// function serves both an algorithm and its `_scratch_size`.
#ifndef TN_GEOMETRY_SCRATCH_H
#define TN_GEOMETRY_SCRATCH_H

#include "../base/platform.h"

typedef struct tn_scratch {
    void *buffer;
    size_t used;
} tn_scratch;

static inline void *tn_scratch_allocate(tn_scratch *scratch, size_t size) {
    size_t start = scratch->used;
    scratch->used += (size + 7) & ~(size_t)7;
    return scratch->buffer ? (char *)scratch->buffer + start : NULL;
}

#define TN_SCRATCH_ARRAY(scratch, array, count)                                                    \
    ((array) = tn_scratch_allocate(scratch, (count) * sizeof *(array)))

#endif
