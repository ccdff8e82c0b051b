#include "accumulators.h"

#include "../base/memory.h"

static uint32_t get_step_phase(const tn_fold_step *step) {
    return tn_get_operation(step->op)->phase;
}

// ---- Stacks ----

static bool is_stacked(const tn_fold_step *step) {
    return step->stack != TENON_NONE && step->verdict == TENON_APPLIED;
}

static double compute_step_delta(const tn_fold_step *step) {
    bool is_inverse = tn_is_inverse_op(step->op);
    if (tn_is_product_op(step->op)) {
        return (is_inverse ? 1 / step->operand : step->operand) - 1;
    }
    return is_inverse ? -step->operand : step->operand;
}

// Returns a key shared by the steps that are ranked against each other, or 0 if `step` is in no
// stack.
static uint64_t compute_stack_group(const tn_fold_step *step) {
    return is_stacked(step) ? (uint64_t)step->stack << 8 | get_step_phase(step) << 1 |
                                  (compute_step_delta(step) < 0)
                            : 0;
}

static bool outranks_in_stack(const tn_fold_step *a, const tn_fold_step *b) {
    if (compute_stack_group(a) != compute_stack_group(b)) {
        return compute_stack_group(a) < compute_stack_group(b);
    }
    double a_size = fabs(compute_step_delta(a));
    double b_size = fabs(compute_step_delta(b));
    return a_size != b_size ? a_size > b_size
           : a->op != b->op ? tn_is_inverse_op(b->op)
                            : a->sequence < b->sequence;
}

TN_DEFINE_SORT(sort_into_stacks, tn_fold_step, outranks_in_stack)

static void assign_stack_weights(const tenon_db *db, tn_fold_step *steps, uint32_t count) {
    sort_into_stacks(steps, count);
    uint64_t stack_group = 0;
    uint32_t rank = 0;
    for (tn_fold_step *step = steps; step < steps + count; step++) {
        if (!is_stacked(step)) {
            continue;
        }
        rank = compute_stack_group(step) == stack_group ? rank + 1 : 0;
        stack_group = compute_stack_group(step);
        tn_list weights = tn_get_list(db, db->stacks.data[step->stack].weights);
        step->weight = rank < weights.count ? db->values.data[weights.data[rank]] : 0;
        step->verdict = step->weight != 0 ? TENON_APPLIED : TENON_PAST_STACK;
    }
}

// ---- Order ----

static double compute_step_amount(const tn_fold_step *step, uint32_t type) {
    if (step->verdict != TENON_APPLIED) {
        return 0;
    }
    if (type == TENON_FLAGS) {
        return step->op == TENON_OP_ADD ? 2 : 1; // all adds, then all subtracts
    }
    if (!tn_is_product_op(step->op)) {
        return compute_step_delta(step) * step->weight;
    }
    return step->weight == 1 ? step->operand : 1 + compute_step_delta(step) * step->weight;
}

// Within a phase, constant steps come first, by the rank of their source part, as in the root's
// accumulators.
static bool applies_before(const tn_fold_step *a, const tn_fold_step *b) {
    if (get_step_phase(a) != get_step_phase(b)) {
        return get_step_phase(a) < get_step_phase(b);
    }
    if (tn_is_replacing_op(a->op)) {
        return a->priority != b->priority ? a->priority < b->priority : a->sequence < b->sequence;
    }
    if (a->is_constant != b->is_constant) {
        return a->is_constant;
    }
    return a->is_constant || a->amount == b->amount
               ? a->sequence < b->sequence
               : tn_compute_magnitude_key(a->amount) > tn_compute_magnitude_key(b->amount);
}

TN_DEFINE_SORT(sort_into_order, tn_fold_step, applies_before)

static void mark_outranked_steps(tn_fold_step *steps, uint32_t count) {
    uint32_t won = TENON_OP_BASE;
    for (uint32_t i = count; i-- > 0;) {
        if (tn_is_replacing_op(steps[i].op) && steps[i].verdict == TENON_APPLIED) {
            steps[i].verdict = steps[i].op == won ? TENON_OUTRANKED : TENON_APPLIED;
            won = steps[i].op;
        }
    }
}

static void order_steps(const tenon_db *db, uint32_t type, tn_fold_step *steps, uint32_t count) {
    bool has_stacks = false;
    for (uint32_t i = 0; i < count; i++) {
        steps[i].weight = 1;
        has_stacks = has_stacks || is_stacked(&steps[i]);
    }
    if (has_stacks) {
        assign_stack_weights(db, steps, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        steps[i].amount = compute_step_amount(&steps[i], type);
    }
    sort_into_order(steps, count);
    mark_outranked_steps(steps, count);
}

// ---- Each type's operations ----

typedef struct fold_state {
    tn_machine *machine;
    double value;
    double base;
    tn_accumulators accumulators; // for a number
    double divisor;
    double channels[3]; // for a color, which is clamped and rounded only at the end
} fold_state;

static double fold_arithmetic(fold_state *fold, const tn_fold_step *step) {
    if (step->op == TENON_OP_DIVIDE && step->weight == 1) {
        fold->divisor *= step->amount;
    } else {
        tn_accumulate(&fold->accumulators, tn_get_accumulator_kind(step->op), step->amount);
    }
    return tn_combine_accumulators(&fold->accumulators, fold->base, fold->divisor);
}

static double fold_number(fold_state *fold, const tn_fold_step *step) {
    switch (step->op) {
    case TENON_OP_REVERSE: return step->operand != 0 ? 0 - fold->value : fold->value;
    case TENON_OP_AT_LEAST: return tn_max(fold->value, step->operand);
    case TENON_OP_AT_MOST: return tn_min(fold->value, step->operand);
    default: return fold_arithmetic(fold, step);
    }
}

static double fold_flags(fold_state *fold, const tn_fold_step *step) {
    tn_set_op op = step->op == TENON_OP_ADD ? TN_SET_UNION : TN_SET_DIFFERENCE;
    return tn_machine_combine_sets(fold->machine, op, fold->value, step->operand);
}

// `channel` is 0 for red and 3 for alpha.
static uint32_t get_color_channel(double color, uint32_t channel) {
    return color >= 0 && color <= UINT32_MAX ? (uint32_t)color >> (24 - 8 * channel) & 0xFF : 0;
}

static double fold_channel(const fold_state *fold, const tn_fold_step *step, uint32_t channel) {
    const tenon_db *db = fold->machine->heap.db;
    double value = fold->channels[channel];
    double factor =
        step->factors == TENON_NONE ? step->operand : db->vectors.data[step->factors].data[channel];
    switch (step->op) {
    case TENON_OP_ADD: return value + get_color_channel(step->operand, channel);
    case TENON_OP_SUBTRACT: return value - get_color_channel(step->operand, channel);
    case TENON_OP_MULTIPLY: return tn_normalize_number(value * factor);
    case TENON_OP_DIVIDE: return tn_normalize_number(value / factor);
    default: return step->operand != 0 ? 255 - value : value;
    }
}

static double fold_color(fold_state *fold, const tn_fold_step *step) {
    double color = isnan(fold->value) ? TN_NO_VALUE : 0;
    for (uint32_t channel = 0; channel < 3; channel++) {
        fold->channels[channel] = fold_channel(fold, step, channel);
        double clamped = tn_min(tn_max(fold->channels[channel], 0), 255);
        // Rounds to nearest with the tolerance of tn_round, inlined because it runs for every step.
        color =
            (color + (isnan(clamped) ? clamped : (uint32_t)(clamped + (0.5 + 1e-9 * clamped)))) *
            256;
    }
    return color + get_color_channel(fold->base, 3);
}

static double fold_replacement(fold_state *fold, uint32_t type, const tn_fold_step *step) {
    fold->base = step->operand;
    for (uint32_t channel = 0; type == TENON_COLOR && channel < 3; channel++) {
        fold->channels[channel] = get_color_channel(step->operand, channel);
    }
    bool precedes_arithmetic = type == TENON_NUMBER && step->op != TENON_OP_OVERRIDE;
    return precedes_arithmetic ? tn_combine_accumulators(&fold->accumulators, fold->base, 1)
                               : fold->base;
}

static double fold_step(fold_state *fold, uint32_t type, const tn_fold_step *step) {
    if (step->op == TENON_OP_BASE || tn_is_replacing_op(step->op)) {
        return fold_replacement(fold, type, step);
    }
    switch (type) {
    case TENON_NUMBER: return fold_number(fold, step);
    case TENON_BOOL: return step->operand != 0 ? 1 - fold->value : fold->value;
    case TENON_FLAGS: return fold_flags(fold, step);
    case TENON_COLOR: return fold_color(fold, step);
    default: return fold->value;
    }
}

double tn_fold_steps(tn_machine *machine, uint32_t type, const tn_accumulators *accumulators,
                     tn_fold_step *steps, uint32_t count) {
    TN_ASSERT(count > 0 && steps[0].op == TENON_OP_BASE);
    fold_state fold = {.machine = machine, .accumulators = *accumulators, .divisor = 1};
    order_steps(machine->heap.db, type, steps + 1, count - 1);
    for (tn_fold_step *step = steps; step < steps + count; step++) {
        if (step->verdict == TENON_APPLIED) {
            fold.value = fold_step(&fold, type, step);
        }
        step->result = fold.value;
    }
    return fold.value;
}
