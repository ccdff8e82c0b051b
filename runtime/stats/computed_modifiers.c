#include "steps.h"

enum {
    MAX_COMPUTED_PER_STAT = 16 // small: the array is on the stack at each recursion level
};

typedef struct accumulator_update {
    double amount;
    uint32_t kind;
    uint32_t stat;
} accumulator_update;

// Returns false if the modifier does not apply.
static TN_ALWAYS_INLINE bool evaluate_update(tenon_outcome *outcome, tn_link link,
                                             accumulator_update *update) {
    double amount = 0;
    tenon_verdict verdict = tn_compute_verdict(outcome, link.source_part, link.record, &amount);
    bool subtracts = tn_is_inverse_op(link.record->op);
    *update = (accumulator_update){subtracts ? -amount : amount,
                                   tn_get_accumulator_kind(link.record->op), link.stat};
    return verdict == TENON_APPLIED;
}

// Writes the indices of `updates` to `order`, by descending magnitude. It is a branch-free rank
// sort.
static TN_NOINLINE void sort_updates(const accumulator_update *updates, uint32_t count,
                                     uint8_t *order) {
    uint64_t sizes[TN_MAX_COMPUTED_BATCH];
    uint32_t ranks[TN_MAX_COMPUTED_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        uint64_t size = sizes[i] = tn_compute_magnitude_key(updates[i].amount);
        uint32_t rank = i;
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            uint32_t overtakes = size > sizes[earlier];
            ranks[earlier] += overtakes;
            rank -= overtakes;
        }
        ranks[i] = rank;
    }
    for (uint32_t i = 0; i < count; i++) {
        order[ranks[i]] = (uint8_t)i;
    }
}

bool tn_accumulate_computed(tenon_outcome *outcome, uint32_t last_link,
                            tn_accumulators *accumulators) {
    accumulator_update updates[MAX_COMPUTED_PER_STAT];
    uint32_t count = 0;
    for (uint32_t at = last_link; at != 0; at = outcome->links.data[at - 1].previous) {
        if (count == MAX_COMPUTED_PER_STAT) {
            return false;
        }
        count += evaluate_update(outcome, outcome->links.data[at - 1], &updates[count]);
    }
    uint8_t order[MAX_COMPUTED_PER_STAT];
    order[0] = 0;
    if (count > 1) {
        sort_updates(updates, count, order);
    }
    for (uint32_t i = 0; i < count; i++) {
        tn_accumulate(accumulators, updates[order[i]].kind, updates[order[i]].amount);
    }
    return true;
}

static bool has_only_simple_modifiers(const tn_slot *slot) {
    return slot->flags == TN_SLOT_COMPUTED_MODIFIERS;
}

// Sets TN_STAT_PENDING on each slot that needs the full evaluator.
static uint32_t evaluate_all_updates(tenon_outcome *outcome, accumulator_update *updates) {
    const tn_stat *stats = tn_get_outcome_db(outcome)->stats.data;
    uint32_t count = 0;
    for (uint32_t i = 0; i < outcome->links.count; i++) {
        tn_link link = outcome->links.data[i];
        tn_slot *slot = tn_get_slot(outcome, link.stat);
        if (TN_LIKELY(has_only_simple_modifiers(slot) && stats[link.stat].type == TENON_NUMBER)) {
            count += evaluate_update(outcome, link, &updates[count]);
            if (TN_LIKELY(!tn_is_unwinding(outcome))) {
                continue;
            }
        }
        slot->flags |= TN_STAT_PENDING;
        outcome->is_blocked = false;
    }
    return count;
}

void tn_accumulate_all_computed(tenon_outcome *outcome) {
    TN_ASSERT(outcome->links.count <= TN_MAX_COMPUTED_BATCH);
    accumulator_update updates[TN_MAX_COMPUTED_BATCH];
    uint8_t order[TN_MAX_COMPUTED_BATCH];
    uint32_t count = evaluate_all_updates(outcome, updates);
    if (count > 0) {
        sort_updates(updates, count, order);
    }
    for (uint32_t i = 0; i < count; i++) {
        accumulator_update update = updates[order[i]];
        tn_slot *slot = tn_get_slot(outcome, update.stat);
        if (TN_LIKELY(has_only_simple_modifiers(slot))) {
            tn_accumulate(&slot->accumulators, update.kind, update.amount);
        }
    }
    for (tn_slot *slot = outcome->slots.data; slot < outcome->slots.data + outcome->slots.count;
         slot++) {
        uint32_t kept = has_only_simple_modifiers(slot) ? 0 : UINT32_MAX; // a mask avoids a branch
        slot->last_link &= kept;
        slot->flags &= (uint8_t)(kept & ~(uint32_t)TN_STAT_PENDING);
    }
}
