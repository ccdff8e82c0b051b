// The arena allocator that holds all of a build's memory.
//
// On allocation failure it calls longjmp on `out_of_memory`, so passes do not check for it. Code
// that holds another resource across an allocation (a parser, a file, a lock) must catch the jump,
// release the resource, and rethrow with tn_arena_fail.
#ifndef TN_COMPILER_BASE_ARENA_H
#define TN_COMPILER_BASE_ARENA_H

#include <setjmp.h>
#include <stdarg.h>

#include "runtime/base/memory.h"
#include "runtime/base/text.h"

// One thread uses an arena at a time.
typedef struct tn_arena {
    tn_memory memory;
    struct tn_block *blocks;
    char *next;
    size_t available_size;
    jmp_buf *out_of_memory;
} tn_arena;

void tn_arena_release(tn_arena *arena);

// Frees all allocations, but keeps one block for reuse as scratch memory.
void tn_arena_clear(tn_arena *arena);

// Moves all allocations of `other` to `arena`, and leaves `other` empty.
void tn_arena_adopt(tn_arena *arena, tn_arena *other);

[[noreturn]] void tn_arena_fail(const tn_arena *arena);

// Calls `body`. Returns false if `arena` ran out of memory during the call: the caller then
// releases its resources and calls tn_arena_fail.
bool tn_catch_out_of_memory(tn_arena *arena, void (*body)(void *context), void *context);

// Aligned to 8, and not zeroed.
void *tn_arena_allocate(tn_arena *arena, size_t size);
void *tn_arena_allocate_zeroed(tn_arena *arena, size_t count, size_t size);
void *tn_arena_copy(tn_arena *arena, const void *bytes, size_t size);

// Frees a large allocation early; does nothing for a small one. `size` is the allocated size.
void tn_arena_free(tn_arena *arena, void *allocation, size_t size);

#define TN_NEW(arena, type, count) ((type *)tn_arena_allocate_zeroed(arena, count, sizeof(type)))

// Wraps `arena` as an allocator for runtime objects, which then need not be destroyed.
tenon_allocator tn_make_arena_allocator(tn_arena *arena);

// Each result ends in a NUL.
char *tn_arena_copy_string(tn_arena *arena, tn_text text);
TN_PRINTF(2) char *tn_arena_format(tn_arena *arena, const char *format, ...);
char *tn_arena_format_list(tn_arena *arena, const char *format, va_list arguments);

// These grow a TN_ARRAY. A large array's block is reallocated, so `arena` must be the one that
// allocated the array.
#define TN_ENSURE(arena, array, needed)                                                            \
    (TN_LIKELY((size_t)(needed) <= (array).capacity)                                               \
         ? (void)0                                                                                 \
         : tn_arena_grow(arena, &(array).data, &(array).capacity, needed, sizeof *(array).data))

// The element is evaluated after the array has grown, so it must not grow the array itself.
#define TN_PUSH(arena, array, ...)                                                                 \
    (TN_ENSURE(arena, array, (size_t)(array).count + 1),                                           \
     (array).data[(array).count] = (__VA_ARGS__), (void)(array).count++)

#define TN_EACH(type, element, array)                                                              \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration can't be bracketed */             \
    for (type *element = (array).data; (element) && (element) != (array).data + (array).count;     \
         (element)++)

void tn_arena_grow(tn_arena *arena, void *elements, uint32_t *capacity, size_t needed,
                   size_t element_size);

// ---- A list of strings, such as paths or names ----

typedef TN_ARRAY(const char *) tn_string_list;

// Sorts `list` bytewise, and removes duplicates.
void tn_sort_distinct_strings(tn_string_list *list);

// Binary search of a sorted `list`. Returns the string that equals `text`, or nullptr.
const char *tn_find_sorted_string(tn_string_list list, tn_text text);

#endif
