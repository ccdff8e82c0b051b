// Inside the runtime a value of any type is one double, and NaN is "no value":
//
//     number  itself                bool    0 or 1
//     choice  the member's id       color   0xRRGGBBAA
//     flags   a handle              text    a handle
//
// A handle of 0 or more is an offset into the database's lists or strings. One below 0 is a block
// in a heap, where sets and texts that are made at run time live. Handles are checked as they are
// used, and a bad one reads as empty: that is why bytecode needs no type checks to be safe.
#ifndef TN_DATABASE_HEAP_H
#define TN_DATABASE_HEAP_H

#include <math.h>

#include "db.h"

#define TN_NO_VALUE ((double)NAN)

// Maps an infinity to no value and -0 to 0, without a branch.
static inline double tn_normalize_number(double number) {
    return number + (number - number); // NOLINT(misc-redundant-expression): NaN for an infinity
}

// Each block is a count of words, and then those words.
typedef struct tn_heap {
    const tenon_db *db;
    const tn_memory *memory;
    tn_ids words;
} tn_heap;

static inline bool tn_uses_handles(uint32_t type) {
    return type == TENON_FLAGS || type == TENON_TEXT;
}

// The results are valid until `heap` changes.
tn_list tn_heap_get_set(const tn_heap *heap, double handle);
const char *tn_heap_get_text(const tn_heap *heap, double handle);

// Appends a zeroed block and returns its words, or NULL when out of memory. tn_heap_shrink can
// truncate only the last block.
uint32_t *tn_heap_add(tn_heap *heap, size_t word_count, double *handle);
void tn_heap_shrink(tn_heap *heap, double handle, uint32_t word_count);

// Copies the block of `*value`, if any, from `source` to `heap`, and updates the handle. Returns
// false when out of memory.
bool tn_heap_import(tn_heap *heap, const tn_heap *source, uint32_t type, double *value);

typedef enum tn_set_op {
    // A bit mask of the members to keep: 1 for left only, 2 for right only, 4 for both.
    TN_SET_DIFFERENCE = 1,
    TN_SET_INTERSECTION = 4,
    TN_SET_UNION = 7
} tn_set_op;

// Returns false when out of memory.
bool tn_heap_combine(tn_heap *heap, tn_set_op op, double left, double right, double *result);

// Removes the block at `handle` and compacts the heap. The caller must add the return value to each
// handle below `handle`.
double tn_heap_remove(tn_heap *heap, double handle);

#endif
