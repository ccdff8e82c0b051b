// A count table maps a set of conflict classes to the number of subtrees with exactly those tracked
// classes. A row is the bit set, a part count, and the number in little-endian 32-bit limbs.
#ifndef TN_COUNT_COUNT_TABLE_H
#define TN_COUNT_COUNT_TABLE_H

#include "../domain/pool.h"
#include "../domain/search_domain.h"

// The row layout and step budget that all tables of one count share.
typedef struct tn_count_context {
    tn_pool *pool;
    uint32_t width;            // words in a set of classes
    const uint32_t *conflicts; // by class: the set of conflicting classes
    uint32_t limb_count;       // words in a number
    // Whether the part count is in a row's key. If not, a row holds the maximum part count.
    bool tracks_part_count;
    // Either forces a restart, with a larger `limb_count` or with `tracks_part_count`.
    bool has_overflowed;
    bool has_too_many_parts;
    uint64_t steps;
    uint64_t budget;
    tn_ids scratch;
} tn_count_context;

// A zeroed table is empty.
typedef struct tn_count_table {
    tn_ids rows;
    tn_index index;
    uint32_t count;
} tn_count_table;

// Call after each change to `limb_count`. Returns false when out of memory.
bool tn_prepare_count_context(tn_count_context *context);

// Once this is true, the functions below have no effect.
static inline bool tn_is_count_aborted(const tn_count_context *context) {
    return context->has_overflowed || context->has_too_many_parts || context->pool->has_failed ||
           context->steps > context->budget;
}

// Adds to `conflicts` every class that conflicts with one of `classes`.
void tn_collect_conflicts(tn_count_context *context, const uint32_t *classes, uint32_t *conflicts);

void tn_release_count_table(tn_count_context *context, tn_count_table *table);

// Returns a table with a single count of 1. `class_id` may be TENON_NONE.
tn_count_table tn_make_unit_table(tn_count_context *context, uint32_t class_id, uint32_t parts);

// The functions below project each result row onto the classes in `tracked`.

// Adds the rows of `more` to `sum`.
void tn_add_counts(tn_count_context *context, tn_count_table *sum, const tn_count_table *more,
                   const uint32_t *tracked);

// Adds to `sum` the product of each pair of rows of `left` and `right` that has no conflict.
void tn_add_count_products(tn_count_context *context, tn_count_table *sum,
                           const tn_count_table *left, const tn_count_table *right,
                           const uint32_t *tracked);

// `by_size[n]` counts the ways to fill n points, for n up to `max_size`. Extends each with every
// multiset of `candidates`.
void tn_add_multisets(tn_count_context *context, tn_count_table *by_size, uint32_t max_size,
                      const tn_count_table *candidates, const uint32_t *tracked);

// Writes the sum of the counts of `table` in decimal.
tenon_status tn_format_count(tn_count_context *context, const tn_count_table *table, char *buffer,
                             size_t capacity, size_t *length);

// ---- Conflict classes ----
// Preprocessing for a count: the conflict class of each item, and the reachable set of each kind of
// point. Subtrees whose reachable sets have no conflict are counted independently and multiplied.

typedef struct tn_count_state {
    tn_search_domain domain;
    tn_count_context context;
    uint32_t *classes; // by item position; TENON_NONE for an item with no conflicts
    // For each candidate list, what can be in or beneath such a point: a bit set of classes (within
    // the object), followed by a bit set of item positions.
    uint32_t *reachable_sets;
    size_t reachable_width;
    tn_table memo;
    TN_ARRAY(tn_count_table) tables;
    tn_ids key;
    bool omits_self_nesting; // an item fits beneath a copy of itself, and was not counted there
} tn_count_state;

// Computes `classes` and `reachable_sets`, unless the count is aborted.
void tn_prepare_count(tn_count_state *state);

// Adds `width` words of the set of `item` to `reachable`. Returns whether its points added a bit.
bool tn_add_reachable_set(tn_count_state *state, uint32_t item, uint32_t *reachable, size_t width);

// Smaller than TN_WORK_PER_STEP.
#define TN_WORK_PER_COUNT_STEP 2

// Converts the domain's accumulated work into steps of the count's budget.
static inline void tn_charge_domain_work(tn_count_state *state) {
    state->context.steps += state->domain.work / TN_WORK_PER_COUNT_STEP;
    state->domain.work %= TN_WORK_PER_COUNT_STEP;
}

static inline void tn_set_count_bit(uint32_t *set, uint32_t bit) {
    if (bit != TENON_NONE) {
        set[bit / 32] |= 1u << bit % 32;
    }
}

// Returns whether `set` gained a bit.
static inline bool tn_unite_bits(uint32_t *set, const uint32_t *more, size_t width) {
    uint32_t added = 0;
    for (size_t i = 0; i < width; i++) {
        added |= more[i] & ~set[i];
        set[i] |= more[i];
    }
    return added != 0;
}

static inline const uint32_t *tn_get_reachable_set(const tn_count_state *state,
                                                   const tn_joint_rule *rule) {
    return state->reachable_sets +
           tn_find_candidate_list(&state->domain, rule) * state->reachable_width;
}

#endif
