#include "count_table.h"

enum {
    // Charging for memory makes the step budget a memory limit too.
    STEPS_PER_ROW_WORD = 2
};

// The rows of `context->scratch`.
enum {
    SCRATCH_KEY,
    SCRATCH_CONFLICTS,
    SCRATCH_UNIT,
    SCRATCH_POWER,
    SCRATCH_FACTOR,
    SCRATCH_PRODUCT,
    SCRATCH_ROW_COUNT
};

static size_t get_row_stride(const tn_count_context *context) {
    return (size_t)context->width + 1 + context->limb_count;
}

static uint32_t *get_count_row(const tn_count_context *context, const tn_count_table *table,
                               uint32_t index) {
    return table->rows.data + index * get_row_stride(context);
}

static uint32_t *get_scratch_row(const tn_count_context *context, uint32_t index) {
    return context->scratch.data + index * get_row_stride(context);
}

static uint32_t *clear_scratch_row(const tn_count_context *context, uint32_t index) {
    return memset(get_scratch_row(context, index), 0, get_row_stride(context) * sizeof(uint32_t));
}

bool tn_prepare_count_context(tn_count_context *context) {
    if (!tn_zero_ids(context->pool, &context->scratch,
                     SCRATCH_ROW_COUNT * get_row_stride(context))) {
        return false;
    }
    get_scratch_row(context, SCRATCH_UNIT)[context->width + 1] = 1;
    return true;
}

// ---- Multi-precision integers ----

static uint32_t count_used_limbs(const uint32_t *number, uint32_t limb_count) {
    while (limb_count > 0 && number[limb_count - 1] == 0) {
        limb_count--;
    }
    return limb_count;
}

static void add_big_product(tn_count_context *context, uint32_t *sum, const uint32_t *left,
                            const uint32_t *right) {
    uint32_t left_limbs = count_used_limbs(left, context->limb_count);
    uint32_t right_limbs = count_used_limbs(right, context->limb_count);
    context->steps += 1 + left_limbs * right_limbs / 8;
    for (uint32_t i = 0; i < right_limbs; i++) {
        uint64_t carry = 0;
        for (uint32_t j = 0; j < left_limbs || carry != 0; j++) {
            if (i + j == context->limb_count) {
                context->has_overflowed = true;
                return;
            }
            carry += sum[i + j] + (j < left_limbs ? (uint64_t)left[j] * right[i] : 0);
            sum[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
    }
}

// Divides `number` in place, and returns the remainder.
static uint32_t divide_big(uint32_t *number, uint32_t limb_count, uint32_t divisor) {
    uint64_t remainder = 0;
    while (limb_count-- > 0) {
        remainder = remainder << 32 | number[limb_count];
        number[limb_count] = (uint32_t)(remainder / divisor);
        remainder %= divisor;
    }
    return (uint32_t)remainder;
}

// ---- Rows ----

// Returns the row with the key of `new_row`, inserting that if absent. NULL when out of memory.
static uint32_t *intern_row(tn_count_context *context, tn_count_table *table,
                            const uint32_t *new_row) {
    uint32_t key_length = context->width + context->tracks_part_count;
    tn_probe probe = {.hash = tn_hash_words(new_row, key_length)};
    for (uint32_t id; (id = tn_find_next_in_index(&table->index, &probe)) < table->count;) {
        if (memcmp(get_count_row(context, table, id), new_row, key_length * sizeof *new_row) == 0) {
            return get_count_row(context, table, id);
        }
    }
    size_t stride = get_row_stride(context);
    if (!TN_RESERVE(&context->pool->memory, table->rows, (table->count + 1) * stride) ||
        !tn_insert_into_index(&context->pool->memory, &table->index, probe.hash, table->count)) {
        context->pool->has_failed = true;
        return NULL;
    }
    context->steps += STEPS_PER_ROW_WORD * stride;
    return memcpy(get_count_row(context, table, table->count++), new_row, stride * sizeof *new_row);
}

// A NULL `tracked` tracks every class.
static void add_row_pair(tn_count_context *context, tn_count_table *sum, const uint32_t *left,
                         const uint32_t *right, const uint32_t *tracked) {
    uint32_t width = context->width;
    uint32_t *key = get_scratch_row(context, SCRATCH_KEY);
    for (uint32_t i = 0; i < width; i++) {
        key[i] = (left[i] | right[i]) & (tracked ? tracked[i] : UINT32_MAX);
    }
    key[width] = left[width] + right[width];
    if (key[width] > TENON_MAX_PARTS) {
        context->has_too_many_parts |= !context->tracks_part_count;
        context->steps++;
        return;
    }
    uint32_t *row = tn_is_count_aborted(context) ? NULL : intern_row(context, sum, key);
    if (!row) {
        return;
    }
    row[width] = key[width] > row[width] ? key[width] : row[width];
    add_big_product(context, row + width + 1, left + width + 1, right + width + 1);
}

void tn_collect_conflicts(tn_count_context *context, const uint32_t *classes, uint32_t *conflicts) {
    size_t width = context->width;
    for (uint32_t word = 0; word < width && context->steps <= context->budget; word++) {
        uint32_t class_id = word * 32;
        for (uint32_t bits = classes[word]; bits != 0; bits >>= 1, class_id++) {
            for (uint32_t i = 0; (bits & 1) && i < width; i++) {
                conflicts[i] |= context->conflicts[class_id * width + i];
            }
            context->steps += (bits & 1) * (width / 8);
        }
    }
}

static bool do_classes_overlap(const tn_count_context *context, const uint32_t *left,
                               const uint32_t *right) {
    uint32_t shared = 0;
    for (uint32_t i = 0; i < context->width; i++) {
        shared |= left[i] & right[i];
    }
    return shared != 0;
}

static const uint32_t *collect_row_conflicts(tn_count_context *context, const uint32_t *row) {
    uint32_t *conflicts = clear_scratch_row(context, SCRATCH_CONFLICTS);
    tn_collect_conflicts(context, row, conflicts);
    return conflicts;
}

static void add_row_products(tn_count_context *context, tn_count_table *sum,
                             const tn_count_table *left, const uint32_t *right,
                             const uint32_t *tracked) {
    const uint32_t *conflicts = collect_row_conflicts(context, right);
    context->steps += 1 + (uint64_t)left->count * context->width / 4;
    for (uint32_t i = 0; i < left->count && !tn_is_count_aborted(context); i++) {
        if (!do_classes_overlap(context, get_count_row(context, left, i), conflicts)) {
            add_row_pair(context, sum, get_count_row(context, left, i), right, tracked);
        }
    }
}

// ---- Tables ----

void tn_release_count_table(tn_count_context *context, tn_count_table *table) {
    TN_RELEASE(&context->pool->memory, table->rows);
    tn_release_index(&context->pool->memory, &table->index);
    table->count = 0;
}

tn_count_table tn_make_unit_table(tn_count_context *context, uint32_t class_id, uint32_t parts) {
    tn_count_table table = {0};
    uint32_t *row = clear_scratch_row(context, SCRATCH_POWER);
    if (class_id != TENON_NONE) {
        row[class_id / 32] = 1u << class_id % 32;
    }
    row[context->width] = parts;
    row[context->width + 1] = 1;
    add_row_pair(context, &table, row, get_scratch_row(context, SCRATCH_UNIT), NULL);
    return table;
}

void tn_add_counts(tn_count_context *context, tn_count_table *sum, const tn_count_table *more,
                   const uint32_t *tracked) {
    add_row_products(context, sum, more, get_scratch_row(context, SCRATCH_UNIT), tracked);
}

void tn_add_count_products(tn_count_context *context, tn_count_table *sum,
                           const tn_count_table *left, const tn_count_table *right,
                           const uint32_t *tracked) {
    for (uint32_t i = 0; i < right->count && !tn_is_count_aborted(context); i++) {
        add_row_products(context, sum, left, get_count_row(context, right, i), tracked);
    }
}

// Advances `power` from m - 1 to `m`. The n ways in `row` have C(n + m - 1, m) multisets of size m.
static void advance_multiset_count(tn_count_context *context, uint32_t *power, const uint32_t *row,
                                   uint32_t m) {
    uint32_t count_offset = context->width + 1;
    uint32_t *factor = clear_scratch_row(context, SCRATCH_FACTOR);
    uint32_t *product = clear_scratch_row(context, SCRATCH_PRODUCT);
    factor[0] = m - 1;
    add_big_product(context, factor, row + count_offset,
                    get_scratch_row(context, SCRATCH_UNIT) + count_offset);
    add_big_product(context, product, power + count_offset, factor);
    divide_big(product, context->limb_count, m);
    memcpy(power + count_offset, product, context->limb_count * sizeof *product);
    power[context->width] += row[context->width];
}

static void add_row_multisets(tn_count_context *context, tn_count_table *by_size, uint32_t max_size,
                              const uint32_t *row, const uint32_t *tracked) {
    uint32_t copies =
        do_classes_overlap(context, row, collect_row_conflicts(context, row)) ? 1 : max_size;
    uint32_t *power = get_scratch_row(context, SCRATCH_POWER);
    // Descending order, so that each size adds only to sizes that are already processed.
    for (uint32_t size = max_size + 1; size-- > 0 && !tn_is_count_aborted(context);) {
        tn_count_table before = by_size[size];
        by_size[size] = (tn_count_table){0};
        tn_add_counts(context, &by_size[size], &before, tracked);
        memcpy(power, row, get_row_stride(context) * sizeof *row);
        for (uint32_t m = 1; before.count > 0 && m <= copies && size + m <= max_size; m++) {
            if (m > 1) {
                advance_multiset_count(context, power, row, m);
            }
            add_row_products(context, &by_size[size + m], &before, power, tracked);
        }
        tn_release_count_table(context, &before);
    }
}

void tn_add_multisets(tn_count_context *context, tn_count_table *by_size, uint32_t max_size,
                      const tn_count_table *candidates, const uint32_t *tracked) {
    size_t width = context->width;
    tn_ids later = {0}; // by row: the classes still tracked after it
    if (candidates->count == 0 || !tn_zero_ids(context->pool, &later, candidates->count * width)) {
        return;
    }
    memcpy(later.data + (candidates->count - 1) * width, tracked, width * sizeof *tracked);
    for (uint32_t i = candidates->count - 1; i > 0; i--) {
        memcpy(later.data + (i - 1) * width, later.data + i * width, width * sizeof *tracked);
        tn_collect_conflicts(context, get_count_row(context, candidates, i),
                             later.data + (i - 1) * width);
    }
    for (uint32_t i = 0; i < candidates->count; i++) {
        add_row_multisets(context, by_size, max_size, get_count_row(context, candidates, i),
                          later.data + i * width);
    }
    TN_RELEASE(&context->pool->memory, later);
}

tenon_status tn_format_count(tn_count_context *context, const tn_count_table *table, char *buffer,
                             size_t capacity, size_t *length) {
    uint32_t *total = clear_scratch_row(context, SCRATCH_PRODUCT);
    uint32_t limb_count = context->limb_count + 1; // one more, for the carry of the sum
    for (uint32_t i = 0; i < table->count; i++) {
        const uint32_t *counts = get_count_row(context, table, i) + context->width + 1;
        uint64_t carry = 0;
        for (uint32_t j = 0; j < limb_count; j++, carry >>= 32) {
            carry += (uint64_t)total[j] + (j < context->limb_count ? counts[j] : 0);
            total[j] = (uint32_t)carry;
        }
    }
    char *text = TN_POOL_NEW(context->pool, char, limb_count * 10u);
    if (!text) {
        return TENON_OUT_OF_MEMORY;
    }
    text += limb_count * 10u;
    do {
        *--text = (char)('0' + divide_big(total, limb_count, 10));
        limb_count = count_used_limbs(total, limb_count);
    } while (limb_count > 0);
    tn_writer writer = {buffer, capacity, 0};
    tn_write(&writer, text);
    return tn_writer_finish(&writer, length);
}
