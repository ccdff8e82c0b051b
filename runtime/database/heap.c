#include "heap.h"

static uint32_t get_block_offset(double handle) {
    return (uint32_t)(-handle - 1);
}

static tn_list get_heap_block(const tn_heap *heap, double handle) {
    if (!(handle <= -1 && handle >= -(double)heap->words.count)) {
        return (tn_list){NULL, 0};
    }
    uint32_t offset = get_block_offset(handle);
    uint32_t count = heap->words.data[offset];
    return (tn_list){heap->words.data + offset + 1, count < heap->words.count - offset ? count : 0};
}

tn_list tn_heap_get_set(const tn_heap *heap, double handle) {
    const tenon_db *db = heap->db;
    bool is_in_db = handle >= 0 && handle < db->lists.count &&
                    tn_is_list(db, (uint32_t)handle, TN_LIST_OF_MEMBERS);
    return is_in_db ? tn_get_list(db, (uint32_t)handle) : get_heap_block(heap, handle);
}

const char *tn_heap_get_text(const tn_heap *heap, double handle) {
    if (handle >= 0 && handle < heap->db->strings.count) {
        return tn_get_string(heap->db, (uint32_t)handle);
    }
    tn_list block = get_heap_block(heap, handle);
    const char *text = (const char *)block.data;
    return block.count > 0 && text[block.count * sizeof *block.data - 1] == '\0' ? text : "";
}

uint32_t *tn_heap_add(tn_heap *heap, size_t word_count, double *handle) {
    if (word_count > INT32_MAX ||
        !TN_RESERVE(heap->memory, heap->words, heap->words.count + 1 + word_count)) {
        return NULL;
    }
    uint32_t *block = heap->words.data + heap->words.count;
    *handle = -(double)heap->words.count - 1;
    heap->words.count += 1 + (uint32_t)word_count;
    block[0] = (uint32_t)word_count;
    return memset(block + 1, 0, word_count * sizeof *block);
}

void tn_heap_shrink(tn_heap *heap, double handle, uint32_t word_count) {
    TN_ASSERT(word_count <= heap->words.data[get_block_offset(handle)]);
    heap->words.data[get_block_offset(handle)] = word_count;
    heap->words.count = get_block_offset(handle) + 1 + word_count;
}

bool tn_heap_import(tn_heap *heap, const tn_heap *source, uint32_t type, double *value) {
    if (!tn_uses_handles(type) || !(*value < 0)) {
        return true;
    }
    tn_list block = get_heap_block(source, *value);
    uint32_t *copy = tn_heap_add(heap, block.count, value);
    if (copy && block.count > 0) {
        memcpy(copy, block.data, block.count * sizeof *copy);
    }
    return copy != NULL;
}

static uint32_t merge_sets(tn_set_op op, tn_list left, tn_list right, uint32_t *merged) {
    uint32_t count = 0;
    uint32_t i = 0;
    uint32_t j = 0;
    while (i < left.count || j < right.count) {
        bool in_left = i < left.count && (j >= right.count || left.data[i] <= right.data[j]);
        bool in_right = j < right.count && (i >= left.count || right.data[j] <= left.data[i]);
        unsigned where = in_left && in_right ? 4 : in_left ? 1 : 2;
        if ((unsigned)op & where) {
            merged[count++] = in_left ? left.data[i] : right.data[j];
        }
        i += in_left;
        j += in_right;
    }
    return count;
}

bool tn_heap_combine(tn_heap *heap, tn_set_op op, double left, double right, double *result) {
    if (isnan(left) || isnan(right)) {
        *result = TN_NO_VALUE;
        return true;
    }
    uint32_t left_count = tn_heap_get_set(heap, left).count;
    uint32_t right_count = tn_heap_get_set(heap, right).count;
    if (left_count == 0 || right_count == 0) {
        *result = left_count > 0 && (op & 1) ? left : right_count > 0 && (op & 2) ? right : 0;
        return true;
    }
    uint32_t *merged = tn_heap_add(heap, (size_t)left_count + right_count, result);
    if (merged) {
        tn_heap_shrink(
            heap, *result,
            merge_sets(op, tn_heap_get_set(heap, left), tn_heap_get_set(heap, right), merged));
    }
    return merged != NULL;
}

double tn_heap_remove(tn_heap *heap, double handle) {
    uint32_t offset = get_block_offset(handle);
    uint32_t size = 1 + heap->words.data[offset];
    heap->words.count -= size;
    memmove(heap->words.data + offset, heap->words.data + offset + size,
            (heap->words.count - offset) * sizeof *heap->words.data);
    return size;
}
