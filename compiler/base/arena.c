#include "arena.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SHARED_BLOCK_SIZE = 256 * 1024,
    // An allocation of at least this size has its own block, which can be resized.
    LARGE_SIZE = 32 * 1024
};

typedef struct tn_block {
    struct tn_block *next;
    struct tn_block *previous;
    uint64_t size; // including this header; 64 bits so that the payload is aligned
} tn_block;

[[noreturn]] void tn_arena_fail(const tn_arena *arena) {
    TN_ASSERT(arena->out_of_memory);
    longjmp(*arena->out_of_memory, 1);
}

bool tn_catch_out_of_memory(tn_arena *arena, void (*body)(void *context), void *context) {
    jmp_buf *outer = arena->out_of_memory;
    jmp_buf here;
    arena->out_of_memory = &here;
    if (setjmp(here) != 0) {
        arena->out_of_memory = outer;
        return false;
    }
    body(context);
    arena->out_of_memory = outer;
    return true;
}

void tn_arena_release(tn_arena *arena) {
    while (arena->blocks) {
        tn_block *block = arena->blocks;
        arena->blocks = block->next;
        tn_free(&arena->memory, block, (size_t)block->size);
    }
    arena->available_size = 0;
}

void tn_arena_clear(tn_arena *arena) {
    if (arena->available_size > 0 && !arena->blocks->next) {
        arena->next = (char *)(arena->blocks + 1);
        arena->available_size = SHARED_BLOCK_SIZE;
    } else {
        tn_arena_release(arena);
    }
}

static void link_neighbors(tn_arena *arena, tn_block *block) {
    *(block->previous ? &block->previous->next : &arena->blocks) = block;
    if (block->next) {
        block->next->previous = block;
    }
}

void tn_arena_adopt(tn_arena *arena, tn_arena *other) {
    TN_ASSERT(arena != other);
    while (other->blocks) {
        tn_block *block = other->blocks;
        other->blocks = block->next;
        *block = (tn_block){arena->blocks, nullptr, block->size};
        link_neighbors(arena, block);
    }
    other->available_size = 0;
}

// Allocates a new block if `old` is nullptr. Returns the block's payload.
static void *resize_block(tn_arena *arena, tn_block *old, size_t size) {
    size_t block_size = size + sizeof(tn_block);
    tn_block *block = block_size < size
                          ? nullptr
                          : arena->memory.reallocate(arena->memory.context, old,
                                                     old ? (size_t)old->size : 0, block_size);
    if (!block) {
        tn_arena_fail(arena);
    }
    if (!old) {
        *block = (tn_block){.next = arena->blocks};
    }
    block->size = block_size;
    link_neighbors(arena, block);
    return block + 1;
}

void *tn_arena_allocate(tn_arena *arena, size_t size) {
    if (size >= LARGE_SIZE) {
        return resize_block(arena, nullptr, size);
    }
    size_t padded = (size + 7) & ~(size_t)7;
    if (padded >= arena->available_size) {
        arena->next = resize_block(arena, nullptr, SHARED_BLOCK_SIZE);
        arena->available_size = SHARED_BLOCK_SIZE;
    }
    char *allocation = arena->next;
    arena->next += padded;
    arena->available_size -= padded;
    return allocation;
}

void tn_arena_free(tn_arena *arena, void *allocation, size_t size) {
    if (size >= LARGE_SIZE) {
        tn_block *block = (tn_block *)allocation - 1;
        TN_ASSERT(block->size >= size + sizeof *block);
        *(block->previous ? &block->previous->next : &arena->blocks) = block->next;
        if (block->next) {
            block->next->previous = block->previous;
        }
        tn_free(&arena->memory, block, (size_t)block->size);
    }
}

void *tn_arena_allocate_zeroed(tn_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (ckd_mul(&bytes, count, size)) {
        tn_arena_fail(arena);
    }
    return memset(tn_arena_allocate(arena, bytes), 0, bytes);
}

void *tn_arena_copy(tn_arena *arena, const void *bytes, size_t size) {
    void *copy = tn_arena_allocate(arena, size);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

static void *reallocate_in_arena(void *arena, void *memory, size_t old_size, size_t new_size) {
    void *block = new_size > 0 ? tn_arena_allocate(arena, new_size) : nullptr;
    return block && memory ? memcpy(block, memory, old_size < new_size ? old_size : new_size)
                           : block;
}

tenon_allocator tn_make_arena_allocator(tn_arena *arena) {
    return (tenon_allocator){sizeof(tenon_allocator), reallocate_in_arena, arena};
}

char *tn_arena_copy_string(tn_arena *arena, tn_text text) {
    char *string = tn_arena_allocate(arena, text.length + 1);
    if (text.length > 0) {
        memcpy(string, text.data, text.length);
    }
    string[text.length] = '\0';
    return string;
}

char *tn_arena_format_list(tn_arena *arena, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(nullptr, 0, format, measured);
    va_end(measured);
    if (length < 0) {
        tn_arena_fail(arena);
    }
    char *string = tn_arena_allocate(arena, (size_t)length + 1);
    vsnprintf(string, (size_t)length + 1, format, arguments);
    return string;
}

char *tn_arena_format(tn_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = tn_arena_format_list(arena, format, arguments);
    va_end(arguments);
    return string;
}

void tn_arena_grow(tn_arena *arena, void *elements, uint32_t *capacity, size_t needed,
                   size_t element_size) {
    if (needed > INT32_MAX || needed > SIZE_MAX / 2 / element_size) {
        tn_arena_fail(arena);
    }
    TN_ASSERT(needed > *capacity);
    size_t doubled = (size_t)*capacity * 2;
    size_t grown = needed > doubled ? needed : doubled;
    size_t old_size = *capacity * element_size;
    void *old;
    memcpy(&old, elements, sizeof old);
    void *new_elements = old_size >= LARGE_SIZE
                             ? resize_block(arena, (tn_block *)old - 1, grown * element_size)
                             : tn_arena_allocate(arena, grown * element_size);
    if (old_size > 0 && old_size < LARGE_SIZE) {
        memcpy(new_elements, old, old_size);
    }
    memcpy(elements, &new_elements, sizeof new_elements);
    *capacity = (uint32_t)grown;
}

// ---- String list ----

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void tn_sort_distinct_strings(tn_string_list *list) {
    if (list->count == 0) {
        return;
    }
    qsort((void *)list->data, list->count, sizeof *list->data, compare_strings);
    uint32_t distinct_count = 1;
    for (uint32_t i = 1; i < list->count; i++) {
        if (strcmp(list->data[distinct_count - 1], list->data[i]) != 0) {
            list->data[distinct_count++] = list->data[i];
        }
    }
    list->count = distinct_count;
}

static int compare_text_with_string(const void *key, const void *element) {
    const tn_text *text = key;
    const char *string = *(const char *const *)element;
    int order = strncmp(text->data, string, text->length);
    return order != 0 ? order : -(string[text->length] != '\0');
}

const char *tn_find_sorted_string(tn_string_list list, tn_text text) {
    if (list.count == 0) {
        return nullptr;
    }
    const char *const *found = (const char *const *)bsearch(
        &text, (const void *)list.data, list.count, sizeof *list.data, compare_text_with_string);
    return found ? *found : nullptr;
}
