#include "memory.h"

#include <stdlib.h>
#include <string.h>

#include "error.h"

static void *reallocate_with_libc(void *context, void *memory, size_t old_size, size_t new_size) {
    (void)context;
    (void)old_size;
    if (new_size == 0) {
        free(memory);
        return NULL;
    }
    return realloc(memory, new_size);
}

tenon_status tn_memory_init(tn_memory *memory, const tenon_allocator *allocator) {
    if (allocator && !TN_IS_SIZED(allocator)) {
        return TENON_BAD_ARGUMENT;
    }
    *memory = allocator && allocator->reallocate
                  ? (tn_memory){allocator->reallocate, allocator->context}
                  : (tn_memory){reallocate_with_libc, NULL};
    return TENON_OK;
}

void *tn_allocate(const tn_memory *memory, size_t size) {
    void *block = memory->reallocate(memory->context, NULL, 0, size);
    return block ? memset(block, 0, size) : NULL;
}

void tn_free(const tn_memory *memory, void *block, size_t size) {
    if (block) {
        memory->reallocate(memory->context, block, size, 0);
    }
}

bool tn_array_grow(const tn_memory *memory, void *elements, uint32_t *capacity,
                   size_t required_count, size_t element_size) {
    if (required_count > INT32_MAX / element_size) {
        return false;
    }
    size_t doubled = (size_t)*capacity * 2;
    size_t grown = required_count > doubled ? required_count : doubled;
    void *block;
    memcpy(&block, elements, sizeof block);
    block =
        memory->reallocate(memory->context, block, *capacity * element_size, grown * element_size);
    if (!block) {
        return false;
    }
    memcpy(elements, &block, sizeof block);
    *capacity = (uint32_t)grown;
    return true;
}

// The bump allocator's state, stored at the start of its buffer.
typedef struct buffer_state {
    char *next;
    char *end;
} buffer_state;

static size_t align_to_eight(size_t size) {
    return (size + 7) & ~(size_t)7;
}

static void *reallocate_in_buffer(void *context, void *memory, size_t old_size, size_t new_size) {
    buffer_state *state = context;
    bool is_latest = memory && (char *)memory + align_to_eight(old_size) == state->next;
    char *block = is_latest ? memory : state->next;
    if (new_size > (size_t)(state->end - block)) {
        return NULL;
    }
    state->next = block + align_to_eight(new_size);
    if (memory && !is_latest) {
        memcpy(block, memory, old_size < new_size ? old_size : new_size);
    }
    return new_size ? block : NULL;
}

tenon_status tenon_buffer_allocator(void *buffer, size_t capacity, tenon_allocator *allocator) {
    size_t skipped = (8 - (uintptr_t)buffer % 8) % 8;
    if (!buffer || capacity < skipped + sizeof(buffer_state)) {
        return TENON_BUFFER_TOO_SMALL;
    }
    char *start = (char *)buffer + skipped;
    buffer_state *state = (void *)start;
    *state = (buffer_state){start + sizeof *state, start + (capacity - skipped) / 8 * 8};
    *allocator = (tenon_allocator){sizeof *allocator, reallocate_in_buffer, state};
    return TENON_OK;
}

// ---- Sort ----

#define IS_LESS(a, b) (*(a) < *(b))

TN_DEFINE_SORT(shell_sort_numbers, double, IS_LESS)
TN_DEFINE_SORT(shell_sort_keys, uint64_t, IS_LESS)
TN_DEFINE_SORT(shell_sort_ids, uint32_t, IS_LESS)

void tn_sort_numbers(double *elements, size_t count) {
    shell_sort_numbers(elements, count);
}

void tn_sort_keys(uint64_t *elements, size_t count) {
    shell_sort_keys(elements, count);
}

uint32_t tn_sort_ids(uint32_t *ids, uint32_t count) {
    shell_sort_ids(ids, count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept == 0 || ids[i] != ids[kept - 1]) {
            ids[kept++] = ids[i];
        }
    }
    return kept;
}

bool tn_contains_id(const uint32_t *ids, uint32_t count, uint32_t id) {
    while (count > 1) {
        uint32_t half = count / 2;
        ids += ids[half] <= id ? half : 0;
        count -= half;
    }
    return count == 1 && *ids == id;
}
