#include "runner.h"

#include "../base/error.h"

static tn_value_block *find_value_block(const tn_value_heap *value_heap, double handle) {
    tn_value_block *first = value_heap->directory.data;
    uint32_t count = value_heap->directory.count;
    for (; count > 1; count -= count / 2) {
        first += first[count / 2].handle >= handle ? count / 2 : 0;
    }
    return count > 0 && first->handle == handle ? first : NULL;
}

double tn_value_heap_resolve(const tn_value_heap *value_heap, double handle) {
    if (!(handle < 0)) {
        return handle;
    }
    const tn_value_block *found = find_value_block(value_heap, handle);
    return found ? -(double)found->offset - 1 : 0;
}

tn_list tn_value_heap_get_list(const tn_value_heap *value_heap, double handle) {
    return tn_heap_get_set(value_heap->heap,
                           handle < 0 ? tn_value_heap_resolve(value_heap, handle) : 0);
}

const char *tn_value_heap_get_text(const tn_value_heap *value_heap, double handle) {
    return tn_heap_get_text(value_heap->heap, tn_value_heap_resolve(value_heap, handle));
}

// A block's count lies at an odd offset, so that its words start at a multiple of 8 bytes.
static uint32_t align_block_offset(uint32_t end) {
    return end | 1;
}

tenon_status tn_value_heap_add(tn_value_heap *value_heap, size_t word_count, void **words,
                               double *handle) {
    tn_heap *heap = value_heap->heap;
    uint32_t offset = align_block_offset(heap->words.count);
    if (offset > value_heap->max_words || word_count >= value_heap->max_words - offset) {
        return TENON_FULL;
    }
    if (!TN_RESERVE(heap->memory, heap->words, offset + 1 + word_count) ||
        !TN_APPEND(heap->memory, value_heap->directory,
                   (tn_value_block){value_heap->last_handle - 1, offset, 0})) {
        return TENON_OUT_OF_MEMORY;
    }
    heap->words.count = offset;
    *words = tn_heap_add(heap, word_count, handle);
    *handle = --value_heap->last_handle;
    return TENON_OK;
}

void tn_value_heap_shrink(tn_value_heap *value_heap, uint32_t word_count) {
    tn_heap_shrink(value_heap->heap, tn_value_heap_resolve(value_heap, value_heap->last_handle),
                   word_count);
}

// `bytes` may point into this heap, which the allocation can move.
static tenon_status add_copy(tn_value_heap *value_heap, const void *bytes, size_t size,
                             double *handle) {
    const tn_ids *heap_words = &value_heap->heap->words;
    uintptr_t offset = (uintptr_t)bytes - (uintptr_t)heap_words->data;
    bool is_inside = offset < heap_words->count * sizeof *heap_words->data;
    void *words;
    *handle = 0;
    if (size > 0) {
        TN_TRY(tn_value_heap_add(value_heap, (size + 3) / 4, &words, handle));
        memcpy(words, is_inside ? (const char *)heap_words->data + offset : bytes, size);
    }
    return TENON_OK;
}

tenon_status tn_value_heap_add_text(tn_value_heap *value_heap, const char *text, double *handle) {
    return add_copy(value_heap, text, text[0] == '\0' ? 0 : strlen(text) + 1, handle);
}

// A set built by the machine, or a value from the game, is a temporary at the end of the heap until
// it is copied to a block with a handle. Temporaries are not checked against `max_words`.
static void drop_temporary_words(tn_value_heap *value_heap) {
    tn_ids *words = &value_heap->heap->words;
    uint32_t count = value_heap->directory.count;
    uint32_t last = count > 0 ? value_heap->directory.data[count - 1].offset : 0;
    words->count = count > 0 ? last + 1 + words->data[last] : 0;
}

tenon_status tn_value_heap_copy(tn_value_heap *value_heap, const tn_heap *source, double *handle) {
    if (!(*handle < 0)) {
        return TENON_OK;
    }
    tn_list block = tn_heap_get_set(source, *handle);
    tenon_status status =
        add_copy(value_heap, block.data, block.count * sizeof *block.data, handle);
    if (value_heap->heap->words.count > value_heap->max_words) {
        drop_temporary_words(value_heap);
    }
    return status;
}

static bool are_finite(const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(numbers[i])) {
            return false;
        }
    }
    return true;
}

static tenon_status import_list(tn_value_heap *value_heap, const tenon_value *list,
                                double *handle) {
    size_t count = list->member_count;
    bool has_points = list->type == TENON_POINTS;
    const void *elements = has_points ? (const void *)list->points : list->members;
    if (count > value_heap->max_words / TN_WORDS_IN_POINT) {
        return TENON_FULL;
    }
    if (count > 0 && (!elements || (has_points && !are_finite(list->points, 3 * count)))) {
        return TENON_BAD_VALUE;
    }
    return add_copy(value_heap, elements, count * (has_points ? TN_WORDS_IN_POINT : 1) * 4, handle);
}

tenon_status tn_value_heap_import(tn_value_heap *value_heap, const tenon_value *value,
                                  tn_datum *datum) {
    if ((uint32_t)value->type != datum->type.type) {
        return TENON_WRONG_TYPE;
    }
    switch (value->type) {
    case TENON_VEC:
        for (int i = 0; i < 3; i++) {
            datum->data[i] = tn_normalize_number(value->vec[i]);
        }
        return are_finite(datum->data, 3) ? TENON_OK : TENON_BAD_VALUE;
    case TENON_BODY:
    case TENON_EFFECT:
        datum->data[0] = tn_id_to_handle(tn_handle_to_id(value->number + 1));
        return TENON_OK;
    case TENON_POINTS:
    case TENON_BODIES: return import_list(value_heap, value, datum->data);
    default:
        TN_TRY(tn_store_value(value_heap->heap, datum->type, value, datum->data));
        return tn_uses_handles(value->type)
                   ? tn_value_heap_copy(value_heap, value_heap->heap, datum->data)
                   : TENON_OK;
    }
}

tenon_value tn_value_heap_export(const tn_value_heap *value_heap, const tn_datum *datum) {
    tenon_value value = {.type = (tenon_type)datum->type.type, .text = ""};
    double first = datum->data[0];
    switch (value.type) {
    case TENON_VEC: return tn_export_vec(datum->data);
    case TENON_BODY:
    case TENON_EFFECT:
        value.number = tn_handle_to_id(first) == TENON_NONE ? TN_NO_VALUE : tn_handle_to_id(first);
        return value;
    case TENON_POINTS:
    case TENON_BODIES: {
        tn_list list = tn_value_heap_get_list(value_heap, first);
        bool has_points = value.type == TENON_POINTS;
        value.number = isnan(first) ? TN_NO_VALUE : 0;
        value.member_count = list.count / (has_points ? TN_WORDS_IN_POINT : 1);
        value.members = has_points ? NULL : list.data;
        value.points = has_points && list.count > 0 ? (const void *)list.data : NULL;
        return value;
    }
    default:
        return tn_export_value(
            value_heap->heap, datum->type,
            tn_uses_handles(value.type) ? tn_value_heap_resolve(value_heap, first) : first);
    }
}

uint64_t tn_value_heap_measure(const tn_value_heap *value_heap, const double *values,
                               uint32_t count) {
    uint64_t words = 0;
    for (uint32_t i = 0; i < count; i++) {
        words += tn_value_heap_get_list(value_heap, values[i]).count;
    }
    return words;
}

void tn_value_heap_mark(tn_value_heap *value_heap, const double *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        tn_value_block *found = values[i] < 0 ? find_value_block(value_heap, values[i]) : NULL;
        if (found) {
            found->is_marked = 1;
        }
    }
}

void tn_value_heap_sweep(tn_value_heap *value_heap) {
    uint32_t *words = value_heap->heap->words.data;
    uint32_t end = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < value_heap->directory.count; i++) {
        tn_value_block block = value_heap->directory.data[i];
        if (block.is_marked) {
            uint32_t offset = align_block_offset(end);
            end = offset + 1 + words[block.offset];
            memmove(words + offset, words + block.offset, (end - offset) * sizeof *words);
            value_heap->directory.data[kept++] = (tn_value_block){block.handle, offset, 0};
        }
    }
    value_heap->directory.count = kept;
    value_heap->heap->words.count = value_heap->live_words = end;
}
