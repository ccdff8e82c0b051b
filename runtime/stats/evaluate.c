// The recursive evaluator, with bounded depth. At MAX_EVALUATION_DEPTH the outcome is blocked: each
// active call returns a discarded result and pushes its stat on the pending stack. The pending
// stats are then evaluated from depth 0, deepest first, and the original request is retried.
#include "outcome.h"

#include "../database/value.h"
#include "steps.h"
#include "targets.h"

enum {
    MAX_EVALUATION_DEPTH = 12,
    // Above this ratio of computed modifiers to requested stats, batch evaluation is mostly wasted.
    MAX_COMPUTED_PER_READ = 4
};

static double evaluate_root_stat(tenon_outcome *outcome, uint32_t stat);
static double evaluate_non_root_stat(tenon_outcome *outcome, uint32_t part, uint32_t stat);

static inline bool read_root_slot(const tenon_outcome *outcome, uint32_t stat, double *value) {
    return tn_read_slot(tn_get_slot(outcome, stat), &tn_get_outcome_db(outcome)->stats.data[stat],
                        value);
}

static inline double get_stat_value(tenon_outcome *outcome, uint32_t part, uint32_t stat) {
    double value;
    if (part != TENON_ROOT) {
        return evaluate_non_root_stat(outcome, part, stat);
    }
    return read_root_slot(outcome, stat, &value) ? value : evaluate_root_stat(outcome, stat);
}

// ---- READ instructions ----

static double get_value_or_default(tenon_outcome *outcome, uint32_t part, uint32_t stat) {
    return part == TENON_NONE ? tn_get_outcome_db(outcome)->stats.data[stat].default_value
                              : get_stat_value(outcome, part, stat);
}

static double get_other_value(tenon_outcome *outcome, uint32_t stat) {
    const tn_stat *definition = &tn_get_outcome_db(outcome)->stats.data[stat];
    double value = definition->default_value;
    bool failed = outcome->has_other &&
                  (tn_evaluate_stat(outcome->other, TENON_ROOT, stat, &value) != TENON_OK ||
                   !tn_heap_import(&outcome->machine.heap, &outcome->other->machine.heap,
                                   definition->type, &value));
    return failed ? tn_flag_out_of_memory(outcome) : value;
}

// Sums in sorted order, so that the result does not depend on which part is in which point.
static double compute_total(tenon_outcome *outcome, uint32_t top, uint32_t stat) {
    const tn_part *parts = outcome->assembly.parts.data;
    tn_numbers *terms = &outcome->terms;
    uint32_t first = terms->count;
    for (uint32_t part = top; part < parts[top].end; part++) {
        double term = parts[part].host == parts[top].host ? get_stat_value(outcome, part, stat) : 0;
        if (term != 0 && !TN_APPEND(tn_get_outcome_memory(outcome), *terms, term)) {
            tn_flag_out_of_memory(outcome);
        }
    }
    if (terms->count > first) {
        tn_sort_numbers(terms->data + first, terms->count - first);
    }
    double total = 0;
    for (; terms->count > first; terms->count--) {
        total += terms->data[terms->count - 1];
    }
    return tn_normalize_number(total);
}

static uint32_t count_tagged(const tenon_outcome *outcome, uint32_t host, uint32_t tag) {
    const tn_part *parts = outcome->assembly.parts.data;
    uint32_t count = 0;
    for (uint32_t part = host; part < parts[host].end; part++) {
        count += parts[part].host == host &&
                 tn_has_tag(tn_get_outcome_db(outcome), parts[part].item, tag);
    }
    return count;
}

static TN_NOINLINE double handle_nonlocal_read(tenon_outcome *outcome, uint32_t part,
                                               tn_instruction instruction) {
    const tn_part *parts = outcome->assembly.parts.data;
    uint32_t k = instruction.k;
    switch (instruction.opcode) {
    case TN_DO_READ_VARIABLE: return outcome->machine.variables[k];
    case TN_DO_READ_PARENT:
        return get_value_or_default(outcome, tn_get_parent_in_object(parts, part), k);
    case TN_DO_READ_HOST: return get_stat_value(outcome, parts[part].host, k);
    case TN_DO_READ_WEARER: return get_value_or_default(outcome, tn_get_wearer(parts, part), k);
    case TN_DO_READ_OTHER: return get_other_value(outcome, k);
    case TN_DO_READ_TOTAL: return compute_total(outcome, part, k);
    case TN_DO_READ_COUNT: return count_tagged(outcome, parts[part].host, k);
    case TN_DO_READ_HAS: return count_tagged(outcome, parts[part].host, k) > 0;
    case TN_DO_READ_ATTACHED: return parts[part].host != part;
    default: return parts[part].host != TENON_ROOT;
    }
}

double tn_handle_read(tn_machine *machine, uint32_t part, tn_instruction instruction) {
    tenon_outcome *outcome = (tenon_outcome *)machine;
    return instruction.opcode == TN_DO_READ_OWN ? get_stat_value(outcome, part, instruction.k)
                                                : handle_nonlocal_read(outcome, part, instruction);
}

// ---- Memoization and the depth limit ----

// The slot or cell of `target` must exist.
static uint8_t *get_evaluation_flags(tenon_outcome *outcome, tn_part_stat target) {
    return target.part == TENON_ROOT ? &tn_get_slot(outcome, target.stat)->flags
                                     : &tn_ensure_cell(outcome, target.part, target.stat)->flags;
}

static TN_NOINLINE double defer_evaluation(tenon_outcome *outcome, tn_part_stat target) {
    if (outcome->machine.out_of_memory ||
        !TN_APPEND(tn_get_outcome_memory(outcome), outcome->pending, target)) {
        *get_evaluation_flags(outcome, target) &= (uint8_t)~TN_STAT_PENDING;
        tn_flag_out_of_memory(outcome);
    }
    return TN_NO_VALUE;
}

static void cache_value(tenon_outcome *outcome, tn_part_stat target, double value) {
    if (target.part != TENON_ROOT) {
        *tn_ensure_cell(outcome, target.part, target.stat) = (tn_cell){value, TN_STAT_EVALUATED};
        return;
    }
    tn_slot *slot = tn_get_slot(outcome, target.stat);
    slot->accumulators.values[TN_ACCUMULATOR_BASE] = value;
    slot->flags = tn_is_scalar_type(tn_get_outcome_db(outcome)->stats.data[target.stat].type)
                      ? TN_STAT_EVALUATED | TN_STAT_EVALUATED_SCALAR
                      : TN_STAT_EVALUATED;
}

// Runs steps 0 to 8. `is_unmodified` means a root stat with no base and no modifier, as most
// formulas are.
static TN_ALWAYS_INLINE double fold_stat(tenon_outcome *outcome, tn_part_stat target,
                                         bool is_unmodified) {
    if (target.part == TENON_ROOT) {
        return is_unmodified ? tn_compute_default_base(outcome, target.part, target.stat)
                             : tn_fold_slot(outcome, target.stat);
    }
    return tn_get_slot(outcome, target.stat)->targets_non_root
               ? tn_fold_all_modifiers(outcome, target, false)
               : tn_compute_base(outcome, target.part, target.stat).value;
}

// `target` must have TN_STAT_PENDING set.
static TN_ALWAYS_INLINE double evaluate_and_cache(tenon_outcome *outcome, tn_part_stat target,
                                                  bool is_unmodified) {
    if (TN_UNLIKELY(outcome->depth == MAX_EVALUATION_DEPTH)) {
        outcome->is_blocked = true;
        return defer_evaluation(outcome, target);
    }
    uint32_t steps = outcome->steps.count;
    outcome->depth++;
    double value = tn_finalize_value(outcome, target, fold_stat(outcome, target, is_unmodified));
    outcome->depth--;
    outcome->steps.count = steps;
    if (TN_UNLIKELY(tn_is_unwinding(outcome))) {
        return defer_evaluation(outcome, target);
    }
    cache_value(outcome, target, value);
    return value;
}

// Reading a pending stat means a dependency cycle, which the compiler rejects but a forged database
// may contain. The result is then no value.
static double evaluate_root_stat(tenon_outcome *outcome, uint32_t stat) {
    tn_ensure_all_gathered(outcome);
    if (!TN_RESERVE(tn_get_outcome_memory(outcome), outcome->slots, outcome->slots.count + 1)) {
        return tn_flag_out_of_memory(outcome);
    }
    bool is_unmodified = tn_get_slot_index(outcome, stat) == 0;
    tn_slot *slot = tn_ensure_slot(outcome, stat);
    if ((slot->flags & (TN_STAT_EVALUATED | TN_STAT_PENDING)) || tn_is_unwinding(outcome)) {
        return slot->flags & TN_STAT_EVALUATED ? slot->accumulators.values[TN_ACCUMULATOR_BASE]
                                               : TN_NO_VALUE;
    }
    slot->flags |= TN_STAT_PENDING;
    return evaluate_and_cache(outcome, (tn_part_stat){TENON_ROOT, stat}, is_unmodified);
}

// Reads an unmodified constant without memoizing it: the common case for a non-root part. Returns
// false if the stat is anything else.
static bool read_unmodified_constant(tenon_outcome *outcome, uint32_t part, uint32_t stat,
                                     double *value) {
    const tenon_db *db = tn_get_outcome_db(outcome);
    const tn_stat *definition = &db->stats.data[stat];
    const tenon_assembly *assembly = &outcome->assembly;
    if (tn_get_slot(outcome, stat)->targets_non_root ||
        (definition->needs_full_evaluation &&
         (definition->type == TENON_NUMBER || definition->formula != TENON_NONE)) ||
        (assembly->instance_values.count > 0 && tn_find_instance_value(assembly, part, stat))) {
        return false;
    }
    tn_entries bases = tn_get_base_entries(db, assembly->parts.data[part].item);
    uint32_t position = tn_find_base(&bases, stat);
    double base = position == TENON_NONE ? definition->default_value
                                         : tn_get_entry_value(&bases, bases.data[position]);
    *value = tn_min(tn_max(base, definition->min), definition->max);
    return position == TENON_NONE || tn_get_entry_kind(bases.data[position]) == TN_ENTRY_SET;
}

static double evaluate_non_root_stat(tenon_outcome *outcome, uint32_t part, uint32_t stat) {
    double value = TN_NO_VALUE;
    tn_ensure_all_gathered(outcome);
    if (tn_is_unwinding(outcome) || read_unmodified_constant(outcome, part, stat, &value)) {
        return value;
    }
    tn_cell *cell = tn_ensure_cell(outcome, part, stat);
    if (!cell || cell->flags != 0) {
        return !cell                             ? tn_flag_out_of_memory(outcome)
               : cell->flags & TN_STAT_EVALUATED ? cell->value
                                                 : TN_NO_VALUE;
    }
    cell->flags = TN_STAT_PENDING;
    return evaluate_and_cache(outcome, (tn_part_stat){part, stat}, false);
}

// Unwinding pushes the deepest stat first, and it must be popped first.
static void reverse_pending(tenon_outcome *outcome, uint32_t from) {
    tn_part_stat *pending = outcome->pending.data;
    for (uint32_t low = from, high = outcome->pending.count; low + 1 < high; low++, high--) {
        tn_part_stat swapped = pending[low];
        pending[low] = pending[high - 1];
        pending[high - 1] = swapped;
    }
}

static TN_NOINLINE void evaluate_pending_stats(tenon_outcome *outcome) {
    reverse_pending(outcome, 0);
    while (outcome->pending.count > 0 && !outcome->machine.out_of_memory) {
        uint32_t below = --outcome->pending.count;
        outcome->is_blocked = false;
        evaluate_and_cache(outcome, outcome->pending.data[below], false);
        reverse_pending(outcome, below);
    }
}

// If the outcome is blocked, evaluates the pending stats and returns true: the caller must retry.
static inline bool should_retry(tenon_outcome *outcome) {
    if (TN_LIKELY(!outcome->is_blocked)) {
        return false;
    }
    evaluate_pending_stats(outcome);
    return !outcome->machine.out_of_memory;
}

static tenon_status finish_evaluation(tenon_outcome *outcome) {
    if (TN_LIKELY(!outcome->machine.out_of_memory)) {
        return TENON_OK;
    }
    while (outcome->pending.count > 0) {
        *get_evaluation_flags(outcome, outcome->pending.data[--outcome->pending.count]) &=
            (uint8_t)~TN_STAT_PENDING;
    }
    outcome->is_blocked = false;
    outcome->machine.out_of_memory = false;
    return TENON_OUT_OF_MEMORY;
}

tenon_status tn_evaluate_stat(tenon_outcome *outcome, uint32_t part, uint32_t stat, double *value) {
    do {
        *value = get_stat_value(outcome, part, stat);
    } while (should_retry(outcome));
    return finish_evaluation(outcome);
}

// A `read` callback that blocks the outcome instead of evaluating a stat.
static double handle_read_without_recursion(tn_machine *machine, uint32_t part,
                                            tn_instruction instruction) {
    tenon_outcome *outcome = (tenon_outcome *)machine;
    uint32_t stat = instruction.k;
    double value = TN_NO_VALUE;
    if (instruction.opcode == TN_DO_READ_OWN || instruction.opcode == TN_DO_READ_HOST) {
        part =
            instruction.opcode == TN_DO_READ_OWN ? part : outcome->assembly.parts.data[part].host;
        outcome->is_blocked |= part == TENON_ROOT
                                   ? !read_root_slot(outcome, stat, &value)
                                   : !read_unmodified_constant(outcome, part, stat, &value);
    } else if (tn_get_operand_kind(instruction.opcode) == TN_K_STAT) {
        outcome->is_blocked = true;
    } else {
        value = handle_nonlocal_read(outcome, part, instruction);
    }
    return value;
}

static void prepare_for_many_reads(tenon_outcome *outcome, uint32_t count) {
    tn_ensure_all_gathered(outcome);
    uint32_t links = outcome->links.count;
    if (links == 0 || links > TN_MAX_COMPUTED_BATCH ||
        links > (uint64_t)count * MAX_COMPUTED_PER_READ ||
        (outcome->cache_flags & (TN_HAS_LINKS | TN_HAS_ACCUMULATED_ALL))) {
        return;
    }
    outcome->cache_flags |= TN_HAS_ACCUMULATED_ALL;
    outcome->machine.read = handle_read_without_recursion;
    tn_accumulate_all_computed(outcome);
    outcome->machine.read = tn_handle_read;
}

tenon_status tn_evaluate_numbers(tenon_outcome *outcome, uint32_t part, const uint32_t *stats,
                                 uint32_t count, double *numbers) {
    if (part == TENON_ROOT) {
        prepare_for_many_reads(outcome, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        do {
            numbers[i] = get_stat_value(outcome, part, stats[i]);
        } while (should_retry(outcome));
    }
    return finish_evaluation(outcome);
}

tenon_status tn_evaluate_base(tenon_outcome *outcome, uint32_t part, uint32_t stat, double *value) {
    do {
        *value = tn_compute_base(outcome, part, stat).value;
    } while (should_retry(outcome));
    return finish_evaluation(outcome);
}

tenon_status tn_evaluate_program(tenon_outcome *outcome, uint32_t part, uint32_t program,
                                 double *value) {
    do {
        *value = tn_run_program(outcome, part, program);
    } while (should_retry(outcome));
    return finish_evaluation(outcome);
}

tenon_status tn_evaluate_condition(tenon_outcome *outcome, uint32_t part, uint32_t program,
                                   bool *is_true) {
    do {
        *is_true = tn_run_condition(outcome, part, program) == 1;
    } while (should_retry(outcome));
    return finish_evaluation(outcome);
}

tenon_status tn_evaluate_modifier(tenon_outcome *outcome, uint32_t source_part,
                                  const tn_modifier *modifier, tenon_verdict *verdict) {
    do {
        double operand;
        *verdict = tn_compute_verdict(outcome, source_part, modifier, &operand);
    } while (should_retry(outcome));
    return finish_evaluation(outcome);
}

tenon_status tn_evaluate_steps(tenon_outcome *outcome, uint32_t part, uint32_t stat) {
    do {
        outcome->steps.count = 0;
        tn_part_stat target = {part, stat};
        tn_apply_rounding_and_limits(outcome, target, tn_fold_all_modifiers(outcome, target, true),
                                     true);
    } while (should_retry(outcome));
    return finish_evaluation(outcome);
}
