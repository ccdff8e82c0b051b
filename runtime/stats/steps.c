#include "steps.h"

#include "targets.h"

static tn_fold_step make_intrinsic_step(uint32_t part, tenon_op op, double operand) {
    return (tn_fold_step){.operand = operand,
                          .weight = 1,
                          .stack = TENON_NONE,
                          .factors = TENON_NONE,
                          .part = (uint16_t)part,
                          .op = (uint8_t)op};
}

static void push_step(tenon_outcome *outcome, tn_fold_step step) {
    if (!TN_APPEND(tn_get_outcome_memory(outcome), outcome->steps, step)) {
        tn_flag_out_of_memory(outcome);
    }
}

tn_base_value tn_compute_base(tenon_outcome *outcome, uint32_t part, uint32_t stat) {
    const tenon_db *db = tn_get_outcome_db(outcome);
    const tenon_assembly *assembly = &outcome->assembly;
    const tn_stat *definition = &db->stats.data[stat];
    const tn_instance_value *instance_value =
        assembly->instance_values.count > 0 ? tn_find_instance_value(assembly, part, stat) : NULL;
    if (instance_value) {
        double value = instance_value->value;
        bool is_imported =
            tn_heap_import(&outcome->machine.heap, &assembly->heap, definition->type, &value);
        return (tn_base_value){is_imported ? value : tn_flag_out_of_memory(outcome),
                               TENON_FROM_OWN_VALUE, 0};
    }
    tn_entries bases = tn_get_base_entries(db, assembly->parts.data[part].item);
    uint32_t position = tn_find_base(&bases, stat);
    if (position == TENON_NONE) {
        return (tn_base_value){
            tn_compute_default_base(outcome, part, stat),
            definition->formula == TENON_NONE ? TENON_FROM_DEFAULT : TENON_FROM_FORMULA, 0};
    }
    uint32_t program = tn_get_base_program(db, &bases, position);
    return (tn_base_value){program == TENON_NONE ? tn_get_entry_value(&bases, bases.data[position])
                                                 : tn_run_program(outcome, part, program),
                           TENON_FROM_ITEM, position};
}

static bool has_no_target_part(const tenon_assembly *assembly, uint32_t source_part,
                               tn_modifier modifier) {
    modifier.only = 0;
    return !tn_applies_to_any_part(assembly, source_part, &modifier);
}

// If `is_explaining`, it also pushes modifiers that do not apply, with the reason as the verdict.
static void push_modifier_step(tenon_outcome *outcome, uint32_t part, tn_link link,
                               uint32_t sequence, bool is_explaining) {
    const tenon_assembly *assembly = &outcome->assembly;
    const tenon_db *db = tn_get_assembly_db(assembly);
    tn_entries entries = tn_get_modifier_entries(db, assembly->parts.data[link.source_part].item);
    tn_modifier modifier =
        link.record ? *link.record : tn_decode_modifier(db, &entries, link.position);
    double operand = modifier.program == TENON_NONE ? modifier.constant : TN_NO_VALUE;
    tenon_verdict verdict = TENON_LACKS_TAG;
    if (tn_applies_to_part(assembly, link.source_part, &modifier, part)) {
        verdict = tn_compute_verdict(outcome, link.source_part, &modifier, &operand);
    } else if (is_explaining &&
               !tn_is_target(assembly->parts.data, link.source_part, modifier.target, part)) {
        verdict = TENON_REACHES_NOBODY;
        is_explaining = has_no_target_part(assembly, link.source_part, modifier);
    }
    if (verdict == TENON_APPLIED || is_explaining) {
        push_step(outcome,
                  (tn_fold_step){.operand = operand,
                                 .sequence = sequence,
                                 .priority = modifier.priority,
                                 .stack = modifier.stack,
                                 .factors = modifier.factors,
                                 .part = link.source_part,
                                 .position = link.position,
                                 .op = modifier.op,
                                 .verdict = (uint8_t)verdict,
                                 .is_constant = modifier.constant_kind != TN_ENTRY_INDIRECT});
    }
}

// Runs steps 0 to 8 on `base`, `accumulators` and the list at `last_link`. The steps remain in
// `outcome->steps`.
static double fold_links(tenon_outcome *outcome, tn_part_stat target, tn_base_value base,
                         tn_accumulators accumulators, uint32_t last_link, bool is_explaining) {
    uint32_t first = outcome->steps.count;
    tn_fold_step base_step = make_intrinsic_step(target.part, TENON_OP_BASE, base.value);
    base_step.origin = (uint8_t)base.origin;
    base_step.position = (uint16_t)base.position;
    push_step(outcome, base_step);
    for (uint32_t at = last_link; at != 0; at = outcome->links.data[at - 1].previous) {
        push_modifier_step(outcome, target.part, outcome->links.data[at - 1], at, is_explaining);
    }
    if (tn_is_unwinding(outcome)) {
        return TN_NO_VALUE;
    }
    // The list is in reverse order, and the fold's sort is fastest on nearly sorted input.
    tn_fold_step *steps = outcome->steps.data;
    for (uint32_t low = first + 1, high = outcome->steps.count - 1; low < high; low++, high--) {
        tn_fold_step swapped = steps[low];
        steps[low] = steps[high];
        steps[high] = swapped;
    }
    return tn_fold_steps(&outcome->machine,
                         tn_get_outcome_db(outcome)->stats.data[target.stat].type, &accumulators,
                         steps + first, outcome->steps.count - first);
}

double tn_fold_all_modifiers(tenon_outcome *outcome, tn_part_stat target, bool is_explaining) {
    const tn_memo *memo = tn_link_modifiers(outcome) ? tn_ensure_memo(outcome, target.stat) : NULL;
    if (!memo) {
        return tn_flag_out_of_memory(outcome);
    }
    uint32_t last_link = memo->last_link;
    return fold_links(outcome, target, tn_compute_base(outcome, target.part, target.stat),
                      (tn_accumulators)TN_NEUTRAL_ACCUMULATORS, last_link, is_explaining);
}

double tn_fold_slot(tenon_outcome *outcome, uint32_t stat) {
    const tn_stat *definition = &tn_get_outcome_db(outcome)->stats.data[stat];
    // Running a program may reallocate the slots. Fields are copied singly, because a whole-struct
    // copy would stall on the preceding store to `flags`.
    const tn_slot *slot = tn_get_slot(outcome, stat);
    uint32_t flags = slot->flags;
    uint32_t last_link = slot->last_link;
    tn_accumulators accumulators = slot->accumulators;
    tn_part_stat target = {TENON_ROOT, stat};
    bool is_number = definition->type == TENON_NUMBER;
    if ((flags & TN_SLOT_COMPUTED_BASE) || (is_number && (flags & TN_SLOT_NEEDS_LINKS))) {
        return tn_fold_all_modifiers(outcome, target, false);
    }
    double base = !tn_has_accumulated_base(&accumulators)
                      ? tn_compute_default_base(outcome, TENON_ROOT, stat)
                  : is_number ? accumulators.values[TN_ACCUMULATOR_BASE]
                              : tn_compute_base(outcome, TENON_ROOT, stat).value;
    if (is_number &&
        (last_link == 0 || (!(flags & TN_SLOT_NEEDS_FOLD) &&
                            tn_accumulate_computed(outcome, last_link, &accumulators)))) {
        return tn_combine_accumulators(&accumulators, base, 1);
    }
    return last_link == 0 ? base
                          : fold_links(outcome, target, (tn_base_value){.value = base},
                                       accumulators, last_link, false);
}

// `step.result` is the value so far, and `step.operand` the constant limit, or infinite for none.
static double apply_limit(tenon_outcome *outcome, tn_fold_step step, uint32_t program,
                          bool is_explaining) {
    if (program != TENON_NONE) {
        step.operand = tn_run_program(outcome, step.part, program);
    }
    step.result = isnan(step.operand)       ? TN_NO_VALUE
                  : step.op == TENON_OP_MIN ? tn_max(step.result, step.operand)
                                            : tn_min(step.result, step.operand);
    if (is_explaining && !isinf(step.operand)) {
        push_step(outcome, step);
    }
    return step.result;
}

double tn_apply_rounding_and_limits(tenon_outcome *outcome, tn_part_stat target, double value,
                                    bool is_explaining) {
    const tn_stat *definition = &tn_get_outcome_db(outcome)->stats.data[target.stat];
    const tn_stat_traits *traits = &tn_get_outcome_db(outcome)->stat_traits.data[target.stat];
    tn_fold_step step = make_intrinsic_step(target.part, TENON_OP_ROUND, traits->step);
    step.result = value;
    if (traits->rounding != TN_ROUND_NONE) {
        step.result =
            tn_normalize_number(tn_round(value, traits->step, (tn_rounding)traits->rounding));
        if (is_explaining) {
            push_step(outcome, step);
        }
    }
    step.op = TENON_OP_MIN;
    step.operand = definition->min;
    step.result = apply_limit(outcome, step, traits->min_program, is_explaining);
    step.op = TENON_OP_MAX;
    step.operand = definition->max;
    return apply_limit(outcome, step, traits->max_program, is_explaining);
}

// ---- Registers ----

// Fixed, so that step counts do not depend on the outcome's history: a deferred program runs twice,
// and a script is charged for both runs.
enum {
    REGISTERS_IN_OUTCOME = TN_MAX_REGISTERS + 64
};

// Any program fits when none is running. A nested one that does not fit blocks the outcome, as at
// the depth limit.
bool tn_reserve_outcome_registers(tenon_outcome *outcome) {
    tn_numbers *registers = &outcome->registers;
    if (registers->count > 0) {
        outcome->is_blocked = true;
        return false;
    }
    if (!TN_RESERVE(tn_get_outcome_memory(outcome), *registers, REGISTERS_IN_OUTCOME)) {
        tn_flag_out_of_memory(outcome);
        return false;
    }
    memset(registers->data, 0, registers->capacity * sizeof *registers->data);
    return true;
}
