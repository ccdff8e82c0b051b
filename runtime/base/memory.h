// The caller's allocator, and dynamic arrays.
#ifndef TN_BASE_MEMORY_H
#define TN_BASE_MEMORY_H

#include <string.h>

#include "../include/tenon/base.h"
#include "platform.h"

typedef struct tn_memory {
    void *(*reallocate)(void *context, void *memory, size_t old_size, size_t new_size);
    void *context;
} tn_memory;

// A NULL `allocator` selects malloc.
tenon_status tn_memory_init(tn_memory *memory, const tenon_allocator *allocator);

// Returns a zeroed block, or NULL when out of memory.
void *tn_allocate(const tn_memory *memory, size_t size);
void tn_free(const tn_memory *memory, void *block, size_t size);

// A zeroed array is empty. Growing it invalidates pointers into `data`.
#define TN_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *data; /* NOLINT(bugprone-macro-parentheses): a type can't be bracketed */            \
        uint32_t count;                                                                            \
        uint32_t capacity;                                                                         \
    }

typedef TN_ARRAY(uint32_t) tn_ids;
typedef TN_ARRAY(double) tn_numbers;

// Ensures a capacity of `required_count` elements. It is false, with `array` unchanged, when out of
// memory.
#define TN_RESERVE(memory, array, required_count)                                                  \
    (TN_LIKELY((size_t)(required_count) <= (array).capacity) ||                                    \
     tn_array_grow(memory, &(array).data, &(array).capacity, required_count,                       \
                   sizeof *(array).data))

// Appends an element, which may be a compound literal. It is false when out of memory.
#define TN_APPEND(memory, array, ...)                                                              \
    (TN_RESERVE(memory, array, (size_t)(array).count + 1) &&                                       \
     ((array).data[(array).count] = (__VA_ARGS__), (array).count++, true))

// Copies the elements of `source` to `array`, which must have the capacity.
#define TN_ASSIGN(array, source)                                                                   \
    ((array).count = (source).count,                                                               \
     (array).count > 0                                                                             \
         ? (void)memmove((array).data, (source).data, (array).count * sizeof *(array).data)        \
         : (void)0)

#define TN_RELEASE(memory, array)                                                                  \
    (tn_free(memory, (array).data, (array).capacity * sizeof *(array).data), (array).data = NULL,  \
     (array).count = (array).capacity = 0)

// `elements` is the address of the array's pointer.
bool tn_array_grow(const tn_memory *memory, void *elements, uint32_t *capacity,
                   size_t required_count, size_t element_size);

// ---- Sort ----
// A sort that allocates nothing, which qsort does not promise, and inlines its comparison.

// Defines `static void name(type *elements, size_t count)`, an unstable Shell sort: an insertion
// sort for the usual short arrays, and O(n^1.5) at worst. `is_before(const type *, const type *)`
// gives the order.
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be parenthesized
#define TN_DEFINE_SORT(name, type, is_before)                                                      \
    static void name(type *elements, size_t count) {                                               \
        size_t gap = 1;                                                                            \
        while (gap < count / 9) {                                                                  \
            gap = gap * 3 + 1;                                                                     \
        }                                                                                          \
        for (; gap > 0; gap /= 3) {                                                                \
            for (size_t next = gap; next < count; next++) {                                        \
                type moving = elements[next];                                                      \
                size_t at = next;                                                                  \
                for (; at >= gap && is_before(&moving, &elements[at - gap]); at -= gap) {          \
                    elements[at] = elements[at - gap];                                             \
                }                                                                                  \
                elements[at] = moving;                                                             \
            }                                                                                      \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

void tn_sort_numbers(double *elements, size_t count);
void tn_sort_keys(uint64_t *elements, size_t count);

// Sorts `ids` and removes duplicates. Returns the new count.
uint32_t tn_sort_ids(uint32_t *ids, uint32_t count);

// Binary search; `ids` must be ascending.
bool tn_contains_id(const uint32_t *ids, uint32_t count, uint32_t id);

#endif
