#include "lower.h"

uint32_t tn_lower_gated(const tn_lowered_stat *subject, tn_guarded_term term, uint32_t neutral) {
    return tn_make_conditional(subject->graph, TN_FORMULA_GATE, term.condition, term.value,
                               neutral);
}

uint32_t tn_lower_accumulator(const tn_lowered_stat *subject, uint32_t op) {
    tn_lowering *job = subject->job;
    bool multiplies = tn_is_product_op(op);
    uint32_t neutral = multiplies ? TN_ONE : TN_ZERO;
    uint32_t first = job->terms.count;
    for (uint32_t i = subject->first; i < subject->end; i++) {
        tn_incoming_modifier step = job->incoming.data[i];
        bool subtracts = !multiplies && step.op != op && tn_get_operation(step.op)->primary == op;
        if (step.stack != TENON_NONE || (step.op != op && !subtracts)) {
            continue;
        }
        uint32_t value = tn_lower_gated(subject, step.term, neutral);
        value = subtracts ? tn_apply_opcode(subject->graph, TN_DO_NEGATE, value, TN_ZERO) : value;
        if (value != neutral) {
            tn_push_term(job, subject->option, (tn_guarded_term){step.term.option, value, TN_ONE});
        }
    }
    tn_formula accumulator = {.kind = multiplies ? TN_FORMULA_PRODUCT : TN_FORMULA_SUM,
                              .scope = subject->option};
    return tn_pop_terms(job, accumulator, first);
}

// ---- Stacks ----

// A modifier's key in its stack: its addend, or its factor minus 1. TN_UNKNOWN if maybe undefined.
static uint32_t lower_change(const tn_lowered_stat *subject, const tn_incoming_modifier *step) {
    tn_graph *graph = subject->graph;
    bool multiplies = tn_is_product_op(step->op);
    uint32_t value = tn_lower_gated(subject, step->term, multiplies ? TN_ONE : TN_ZERO);
    if (tn_is_inverse_op(step->op)) {
        value = multiplies ? tn_apply_opcode(graph, TN_DO_DIVIDE, TN_ONE, value)
                           : tn_apply_opcode(graph, TN_DO_NEGATE, value, TN_ZERO);
    }
    value = multiplies ? tn_apply_opcode(graph, TN_DO_SUBTRACT, value, TN_ONE) : value;
    return tn_get_interval(graph, value).may_be_nan ? TN_UNKNOWN : value;
}

// Formulas for the value of an accumulator with stacks, and for its terms' total magnitude.
typedef struct stacked_accumulator {
    uint32_t value;
    uint32_t size;
} stacked_accumulator;

// Pushes the increases of `stack`, or with `losses` its negated decreases. False if any is unknown.
static bool push_stack_group(const tn_lowered_stat *subject, uint32_t phase, uint32_t stack,
                             bool losses) {
    for (uint32_t i = subject->first; i < subject->end; i++) {
        tn_incoming_modifier step = subject->job->incoming.data[i];
        if (step.stack != stack || tn_get_operation(step.op)->primary != phase) {
            continue;
        }
        uint32_t change = lower_change(subject, &step);
        if (change == TN_UNKNOWN) {
            return false;
        }
        change = losses ? tn_apply_opcode(subject->graph, TN_DO_NEGATE, change, TN_ZERO) : change;
        if (tn_get_interval(subject->graph, change).high > 0) {
            tn_push_term(subject->job, subject->option,
                         (tn_guarded_term){step.term.option, change, TN_ONE});
        }
    }
    return true;
}

// Adds the increases or decreases of `stack` to `accumulator`, each rank with its weight.
static void add_stack_group(const tn_lowered_stat *subject, uint32_t phase, uint32_t stack,
                            bool losses, stacked_accumulator *accumulator) {
    tn_lowering *job = subject->job;
    tn_graph *graph = subject->graph;
    tn_list weights = tn_get_list(subject->db, subject->db->stacks.data[stack].weights);
    uint32_t first = job->terms.count;
    bool is_known = push_stack_group(subject, phase, stack, losses);
    uint32_t count = job->terms.count - first;
    uint32_t ranks = count < weights.count ? count : weights.count;
    accumulator->value = is_known && ranks <= TN_MAX_RANKS ? accumulator->value : TN_UNKNOWN;
    for (uint32_t rank = 0; accumulator->value != TN_UNKNOWN && rank < ranks; rank++) {
        // Summation by parts: top-k sums times weight differences give tighter bounds.
        bool is_layered = !tn_is_product_op(phase);
        double weight = subject->db->values.data[weights.data[rank]];
        weight -=
            is_layered && rank + 1 < ranks ? subject->db->values.data[weights.data[rank + 1]] : 0;
        tn_formula ranked = {.kind = is_layered ? TN_FORMULA_TOP : TN_FORMULA_RANKED, .k = rank};
        uint32_t change = tn_make_aggregate(graph, ranked, job->terms.data + first, count);
        change = tn_apply_opcode(graph, TN_DO_MULTIPLY, change,
                                 tn_make_constant(graph, losses ? -weight : weight));
        uint32_t size = tn_apply_opcode(graph, TN_DO_ABS, change, TN_ZERO);
        if (tn_is_product_op(phase)) {
            accumulator->value = tn_apply_opcode(graph, TN_DO_MULTIPLY, accumulator->value,
                                                 tn_apply_opcode(graph, TN_DO_ADD, TN_ONE, change));
            accumulator->size = tn_apply_opcode(graph, TN_DO_MULTIPLY, accumulator->size,
                                                tn_apply_opcode(graph, TN_DO_ADD, TN_ONE, size));
        } else {
            accumulator->value = tn_apply_opcode(graph, TN_DO_ADD, accumulator->value, change);
            accumulator->size = tn_apply_opcode(graph, TN_DO_ADD, accumulator->size, size);
        }
    }
    job->terms.count = first;
}

// Returns the lowest stack of `phase` that is at least `min`, or TENON_NONE.
static uint32_t find_next_stack(const tn_lowered_stat *subject, uint32_t phase, uint32_t min) {
    uint32_t stack = TENON_NONE;
    for (uint32_t i = subject->first; i < subject->end; i++) {
        const tn_incoming_modifier *step = &subject->job->incoming.data[i];
        if (tn_get_operation(step->op)->primary == phase && step->stack >= min &&
            step->stack < stack) {
            stack = step->stack;
        }
    }
    return stack;
}

// The sum of the terms' magnitudes, which exceeds the sum's own magnitude if they cancel.
static uint32_t lower_sum_magnitude(const tn_lowered_stat *subject, uint32_t phase) {
    double size = 0;
    for (uint32_t i = subject->first; i < subject->end; i++) {
        const tn_incoming_modifier *step = &subject->job->incoming.data[i];
        tn_interval value = tn_get_interval(subject->graph, step->term.value);
        if (tn_get_operation(step->op)->primary == phase && step->stack == TENON_NONE &&
            !tn_has_no_value(value)) {
            size += tn_get_magnitude(value);
        }
    }
    return isfinite(size) ? tn_make_constant(subject->graph, size) : TN_UNKNOWN;
}

uint32_t tn_lower_phase(const tn_lowered_stat *subject, uint32_t phase) {
    uint32_t unstacked = tn_lower_accumulator(subject, phase);
    uint32_t stack = find_next_stack(subject, phase, 0);
    if (stack == TENON_NONE) {
        return unstacked;
    }
    bool multiplies = tn_is_product_op(phase);
    stacked_accumulator accumulator = {multiplies ? TN_ONE : TN_ZERO,
                                       multiplies ? TN_ONE : lower_sum_magnitude(subject, phase)};
    for (; stack != TENON_NONE && !tn_is_graph_exhausted(subject->graph);
         stack = find_next_stack(subject, phase, stack + 1)) {
        subject->graph->work += 2 * (uint64_t)(subject->end - subject->first);
        add_stack_group(subject, phase, stack, false, &accumulator);
        add_stack_group(subject, phase, stack, true, &accumulator);
    }
    uint32_t widened = tn_make_formula(
        subject->graph,
        (tn_formula){.kind = TN_FORMULA_WIDEN, .a = accumulator.value, .b = accumulator.size});
    return tn_apply_opcode(subject->graph, multiplies ? TN_DO_MULTIPLY : TN_DO_ADD, unstacked,
                           widened);
}
