// The evaluation steps of one stat of one part: its base, modifiers and limits. Programs read stats
// through evaluate.c, which may block the outcome; while tn_is_unwinding, all results are
// meaningless.
#ifndef TN_STATS_STEPS_H
#define TN_STATS_STEPS_H

#include "../base/portable_math.h"
#include "outcome.h"

static inline bool tn_is_unwinding(const tenon_outcome *outcome) {
    return outcome->is_blocked || outcome->machine.out_of_memory;
}

static inline double tn_flag_out_of_memory(tenon_outcome *outcome) {
    outcome->machine.out_of_memory = true;
    return TN_NO_VALUE;
}

bool tn_reserve_outcome_registers(tenon_outcome *outcome);

static inline double tn_run_program(tenon_outcome *outcome, uint32_t part, uint32_t index) {
    const tn_program *program = &tn_get_outcome_db(outcome)->programs.data[index];
    tn_numbers *registers = &outcome->registers;
    uint32_t used = registers->count;
    if (TN_UNLIKELY(used + program->register_count > registers->capacity) &&
        !tn_reserve_outcome_registers(outcome)) {
        return TN_NO_VALUE;
    }
    registers->count = used + program->register_count;
    double value = tn_execute_program(&outcome->machine, part, program, registers->data + used);
    registers->count = used;
    return value;
}

static inline double tn_run_condition(tenon_outcome *outcome, uint32_t part, uint32_t program) {
    return program == TENON_NONE ? 1 : tn_run_program(outcome, part, program);
}

static inline tenon_verdict tn_compute_verdict(tenon_outcome *outcome, uint32_t source_part,
                                               const tn_modifier *modifier, double *operand) {
    uint32_t item = outcome->assembly.parts.data[source_part].item;
    if (tn_run_condition(outcome, source_part,
                         tn_get_item_traits(tn_get_outcome_db(outcome), item)->active) != 1) {
        return TENON_INACTIVE;
    }
    double condition = tn_run_condition(outcome, source_part, modifier->condition);
    if (condition != 1) {
        return isnan(condition) ? TENON_HAS_NO_VALUE : TENON_CONDITION_FALSE;
    }
    *operand = modifier->program == TENON_NONE
                   ? modifier->constant
                   : tn_run_program(outcome, source_part, modifier->program);
    return isnan(*operand) ? TENON_HAS_NO_VALUE : TENON_APPLIED;
}

// ---- steps.c ----

typedef struct tn_base_value {
    double value;
    tenon_origin origin;
    uint32_t position; // index in the item's bases
} tn_base_value;

// The base of a part that has neither a base entry nor an instance value.
static inline double tn_compute_default_base(tenon_outcome *outcome, uint32_t part, uint32_t stat) {
    const tn_stat *definition = &tn_get_outcome_db(outcome)->stats.data[stat];
    return definition->formula == TENON_NONE ? definition->default_value
                                             : tn_run_program(outcome, part, definition->formula);
}

// Step 0.
tn_base_value tn_compute_base(tenon_outcome *outcome, uint32_t part, uint32_t stat);

// Steps 0 to 8, for any stat of any part. The steps remain in `outcome->steps`.
double tn_fold_all_modifiers(tenon_outcome *outcome, tn_part_stat target, bool is_explaining);

// Steps 0 to 8 for the root, starting from the stat's slot.
double tn_fold_slot(tenon_outcome *outcome, uint32_t stat);

// Step 9. If `is_explaining`, it appends to `outcome->steps`.
double tn_apply_rounding_and_limits(tenon_outcome *outcome, tn_part_stat target, double value,
                                    bool is_explaining);

// Step 9, with a fast path for stats that have only constant limits.
static inline double tn_finalize_value(tenon_outcome *outcome, tn_part_stat target, double value) {
    const tn_stat *definition = &tn_get_outcome_db(outcome)->stats.data[target.stat];
    const tn_stat_traits *traits = &tn_get_outcome_db(outcome)->stat_traits.data[target.stat];
    bool is_simple = traits->rounding == TN_ROUND_NONE &&
                     (traits->min_program & traits->max_program) == TENON_NONE;
    return is_simple ? tn_min(tn_max(value, definition->min), definition->max)
                     : tn_apply_rounding_and_limits(outcome, target, value, false);
}

// ---- computed_modifiers.c ----
//
// Fast paths for the root's computed modifiers that only add to or multiply an accumulator. The
// results are bit-identical to those of the full fold.

// Applies the list at `last_link` to `accumulators`. Returns false, with them unchanged, if the
// list is too long.
bool tn_accumulate_computed(tenon_outcome *outcome, uint32_t last_link,
                            tn_accumulators *accumulators);

enum {
    TN_MAX_COMPUTED_BATCH = 64
};

// Applies the lists of all slots in one pass. `outcome` must have only the links from gathering, at
// most TN_MAX_COMPUTED_BATCH, and nothing pending. A slot is left unchanged if one of its modifiers
// blocks the outcome.
void tn_accumulate_all_computed(tenon_outcome *outcome);

#endif
