// The representation of an outcome.
//
// Resolving only gathers the root's bases and constant modifiers into one slot per stat, from which
// a read is a few multiplications. evaluate.c computes everything else (formulas, conditions, other
// types, other parts) on first read and memoizes it. A stat that the assembly does not use costs
// nothing.
#ifndef TN_STATS_OUTCOME_H
#define TN_STATS_OUTCOME_H

#include "../assembly/tree.h"
#include "../include/tenon/context.h"
#include "../include/tenon/outcome.h"
#include "accumulators.h"

// The evaluation state of one stat of one part.
enum {
    TN_STAT_PENDING = 1,
    TN_STAT_EVALUATED = 2,
    TN_STAT_EVALUATED_SCALAR = 4 // implies TN_STAT_EVALUATED
};

// Reasons why a slot's accumulators alone do not give the root's value.
enum {
    TN_SLOT_UNGATHERED = 8,
    TN_SLOT_COMPUTED_BASE = 16,
    TN_SLOT_COMPUTED_MODIFIERS = 32,
    TN_SLOT_NEEDS_FOLD = 64,  // one of those is not simple arithmetic
    TN_SLOT_NEEDS_LINKS = 128 // one is a `set` that a constant one may outrank
};

// Slot 0 is shared by all stats that have no slot.
typedef struct tn_slot {
    tn_accumulators accumulators; // once evaluated, the base holds the root's value
    uint32_t last_link;           // index + 1 of the root's last computed modifier, or 0
    uint16_t memo;                // index + 1, or 0
    uint8_t flags;                // TN_STAT_ and TN_SLOT_ flags
    uint8_t targets_non_root;     // a modifier of this stat may target a non-root part
} tn_slot;

#define TN_NEUTRAL_SLOT ((tn_slot){.accumulators = TN_NEUTRAL_ACCUMULATORS})

typedef struct tn_cell {
    double value;
    uint8_t flags;
} tn_cell;

// The memoized data of one stat for the whole assembly.
typedef struct tn_memo {
    uint32_t row;             // index of the first non-root part's cell, or TENON_NONE
    uint32_t last_link;       // index + 1 of its last modifier, or 0
    uint32_t list_generation; // of the last tenon_stats_in_play call that listed it
} tn_memo;

// A node of a linked list of modifiers. Links are created in source part rank order.
typedef struct tn_link {
    const tn_modifier *record; // NULL for a constant entry
    uint32_t previous;         // index + 1, or 0
    uint16_t source_part;
    uint16_t position;
    uint32_t stat;
} tn_link;

typedef struct tn_part_stat {
    uint32_t part;
    uint32_t stat;
} tn_part_stat;

typedef struct tn_running_effect {
    uint32_t part;
    uint32_t effect;
} tn_running_effect;

// Bits of `cache_flags`: the data that is computed lazily.
enum {
    TN_HAS_LINKS = 1,
    TN_HAS_PROBLEMS = 2,
    TN_HAS_EFFECTS = 4,
    TN_HAS_ACCUMULATED_ALL = 8
};

struct tenon_outcome {
    tn_machine machine; // first, so that its callback can cast it to the outcome
    tenon_assembly assembly;
    tn_numbers context_values;
    tenon_outcome *other; // kept between resolves to reuse its memory
    bool has_other;
    bool targets_non_root;        // as in tn_slot, for any stat
    bool has_unslotted_modifiers; // the root has no base for some modified stat
    uint32_t cache_flags;

    // By stat: its slot index + `epoch`. Each resolve raises `epoch` above all marks, which avoids
    // clearing the array.
    int32_t *slot_marks;
    int32_t epoch;
    TN_ARRAY(tn_slot) slots;

    TN_ARRAY(tn_memo) memos;
    TN_ARRAY(tn_cell) cells;
    TN_ARRAY(tn_link) links;

    // The evaluator's stacks.
    TN_ARRAY(tn_part_stat) pending;
    TN_ARRAY(tn_fold_step) steps;
    tn_numbers terms;
    tn_numbers registers;
    uint32_t depth;
    bool is_blocked;

    // Storage for results that the API returns.
    TN_ARRAY(tn_fold_step) explanation;
    tn_part_stat explained;
    TN_ARRAY(tenon_problem) problems;
    TN_ARRAY(tn_running_effect) effects;
    tn_ids relevant_stats;
    uint32_t list_generation;
};

static inline const tenon_db *tn_get_outcome_db(const tenon_outcome *outcome) {
    return outcome->machine.heap.db;
}

static inline const tn_memory *tn_get_outcome_memory(const tenon_outcome *outcome) {
    return &outcome->assembly.memory;
}

static inline tenon_status tn_check_part(const tenon_outcome *outcome, uint32_t part) {
    return tn_check_part_id(&outcome->assembly, part);
}

static inline tenon_status tn_check_part_and_stat(const tenon_outcome *outcome, uint32_t part,
                                                  uint32_t stat) {
    tenon_status status = tn_check_part(outcome, part);
    return status == TENON_OK && stat >= tn_get_outcome_db(outcome)->stats.count ? TENON_BAD_ID
                                                                                 : status;
}

// Returns 0 if `stat` has no slot.
static inline uint32_t tn_get_slot_index(const tenon_outcome *outcome, uint32_t stat) {
    int32_t index = outcome->slot_marks[stat] - outcome->epoch;
    return index > 0 ? (uint32_t)index : 0;
}

static inline tn_slot *tn_get_slot(const tenon_outcome *outcome, uint32_t stat) {
    return &outcome->slots.data[tn_get_slot_index(outcome, stat)];
}

// Returns the slot of `stat`, and creates it if necessary; `slots` must have the capacity.
static inline tn_slot *tn_ensure_slot(tenon_outcome *outcome, uint32_t stat) {
    int32_t index = outcome->slot_marks[stat] - outcome->epoch;
    if (TN_UNLIKELY(index <= 0)) {
        TN_ASSERT(outcome->slots.count < outcome->slots.capacity);
        index = (int32_t)outcome->slots.count++;
        outcome->slot_marks[stat] = outcome->epoch + index;
        outcome->slots.data[index] = TN_NEUTRAL_SLOT;
    }
    return &outcome->slots.data[index];
}

// Reads the root's number, bool or choice from `slot`. Returns false if it needs the evaluator.
static inline bool tn_read_slot(const tn_slot *slot, const tn_stat *stat, double *value) {
    if (TN_UNLIKELY(slot->flags | stat->needs_full_evaluation)) {
        *value = slot->accumulators.values[TN_ACCUMULATOR_BASE];
        return (slot->flags & TN_STAT_EVALUATED_SCALAR) != 0;
    }
    double base = TN_LIKELY(tn_has_accumulated_base(&slot->accumulators))
                      ? slot->accumulators.values[TN_ACCUMULATOR_BASE]
                      : stat->default_value;
    *value =
        tn_min(tn_max(tn_combine_accumulators(&slot->accumulators, base, 1), stat->min), stat->max);
    return true;
}

struct tenon_context {
    tn_numbers values; // one for each variable
    tn_heap heap;
    tn_memory memory;
};

// ---- gather.c ----

// Creates a slot for each stat that the root has a base for. `outcome` must have capacity for one
// slot and one link per entry and instance value, plus slot 0.
void tn_gather_root_stats(tenon_outcome *outcome, const tenon_assembly *assembly);

// Creates slots for the remaining modified stats. It must run before any other slot is created.
void tn_gather_unslotted_modifiers(tenon_outcome *outcome);

static inline void tn_ensure_all_gathered(tenon_outcome *outcome) {
    if (TN_UNLIKELY(outcome->slots.data[0].flags != 0)) {
        tn_gather_unslotted_modifiers(outcome);
    }
}

// ---- Memos: these return NULL or false only when out of memory ----

// Returns the memo of `stat`, and creates it if necessary. Creating another invalidates the
// pointer.
tn_memo *tn_ensure_memo(tenon_outcome *outcome, uint32_t stat);

// As tn_ensure_memo, for the cell of a non-root `part`.
tn_cell *tn_ensure_cell(tenon_outcome *outcome, uint32_t part, uint32_t stat);

// Links every modifier of the assembly into its stat's list, once per resolve.
bool tn_link_modifiers(tenon_outcome *outcome);

// ---- effects.c ----

static inline uint32_t tn_get_param_count(const tenon_db *db, uint32_t effect) {
    return tn_get_list(db, db->effects.data[effect].params).count;
}

static inline const tn_param *tn_get_effect_param(const tenon_db *db, uint32_t effect,
                                                  uint32_t param) {
    return &db->params.data[tn_get_list(db, db->effects.data[effect].params).data[param]];
}

// Writes three numbers to `value` for a vec, and otherwise one. Fails only when out of memory.
tenon_status tn_evaluate_param(tenon_outcome *outcome, uint32_t part, const tn_param *param,
                               double *value);

// ---- Evaluate ----
// The evaluator: computes any stat of any part, and its dependencies.
//
// Each function fails only when out of memory, and leaves the outcome usable. Ids must be valid.

// The `read` callback of an outcome's machine.
double tn_handle_read(tn_machine *machine, uint32_t part, tn_instruction instruction);

tenon_status tn_evaluate_stat(tenon_outcome *outcome, uint32_t part, uint32_t stat, double *value);

// Evaluates `count` stats in a batch, which is faster than separate calls.
tenon_status tn_evaluate_numbers(tenon_outcome *outcome, uint32_t part, const uint32_t *stats,
                                 uint32_t count, double *numbers);

// Evaluates only the base (step 0).
tenon_status tn_evaluate_base(tenon_outcome *outcome, uint32_t part, uint32_t stat, double *value);

tenon_status tn_evaluate_program(tenon_outcome *outcome, uint32_t part, uint32_t program,
                                 double *value);

// A `program` of TENON_NONE is true; a result with no value is false.
tenon_status tn_evaluate_condition(tenon_outcome *outcome, uint32_t part, uint32_t program,
                                   bool *is_true);

// Sets `*verdict` to whether `modifier` applies to its target parts.
tenon_status tn_evaluate_modifier(tenon_outcome *outcome, uint32_t source_part,
                                  const tn_modifier *modifier, tenon_verdict *verdict);

// Re-evaluates `stat`, and leaves its steps in `outcome->steps`.
tenon_status tn_evaluate_steps(tenon_outcome *outcome, uint32_t part, uint32_t stat);

#endif
