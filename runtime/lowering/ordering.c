// Each rule holds exactly in floating point, because rounding is monotone.
#include "graph.h"

enum {
    MAX_ORDERING_STEPS = 256,
    MAX_ORDERING_DEPTH = 16
};

typedef struct ordering_proof {
    const tn_graph *graph;
    uint32_t step_count;
    uint32_t depth;
} ordering_proof;

// In this file `is_upper` selects the relation: a <= b if true, and a >= b if false.
static bool prove_order(ordering_proof *proof, uint32_t a, uint32_t b, bool is_upper);

static bool is_bounded_by(tn_interval interval, double limit, bool is_upper) {
    return is_upper ? interval.high <= limit : interval.low >= limit;
}

// Proves the relation from `operand` of `formula`, if `other` can only strengthen it.
static bool prove_from_operand(ordering_proof *proof, const tn_formula *formula, uint32_t operand,
                               uint32_t other, uint32_t b, bool is_upper) {
    tn_interval change = tn_get_interval(proof->graph, other);
    bool is_nonnegative = tn_get_interval(proof->graph, operand).low >= 0;
    bool is_first = operand == formula->a;
    bool applies;
    switch (formula->opcode) {
    case TN_DO_MIN: applies = is_upper || prove_order(proof, other, b, is_upper); break;
    case TN_DO_MAX: applies = !is_upper || prove_order(proof, other, b, is_upper); break;
    case TN_DO_ADD: applies = is_bounded_by(change, 0, is_upper); break;
    case TN_DO_SUBTRACT: applies = is_first && is_bounded_by(change, 0, !is_upper); break;
    case TN_DO_MULTIPLY: applies = is_nonnegative && is_bounded_by(change, 1, is_upper); break;
    case TN_DO_DIVIDE:
        applies =
            is_first && is_nonnegative && change.low >= 0 && is_bounded_by(change, 1, !is_upper);
        break;
    default: applies = false;
    }
    return applies && prove_order(proof, operand, b, is_upper);
}

// Proves the relation from the operands of `a`.
static bool prove_by_decomposition(ordering_proof *proof, const tn_formula *a, uint32_t b,
                                   bool is_upper) {
    if (a->kind == TN_FORMULA_SELECT || a->kind == TN_FORMULA_GATE) {
        return prove_order(proof, a->a, b, is_upper) && prove_order(proof, a->b, b, is_upper);
    }
    if (a->kind != TN_FORMULA_INSTRUCTION) {
        return false;
    }
    return (a->opcode == TN_DO_SUBTRACT &&
            is_bounded_by(tn_get_interval(proof->graph, b), 0, !is_upper) &&
            prove_order(proof, a->a, a->b, is_upper)) ||
           prove_from_operand(proof, a, a->a, a->b, b, is_upper) ||
           prove_from_operand(proof, a, a->b, a->a, b, is_upper);
}

static bool has_nonnegative_operands(const tn_graph *graph, const tn_formula *formula) {
    return tn_get_interval(graph, formula->a).low >= 0 &&
           tn_get_interval(graph, formula->b).low >= 0;
}

// Proves a <= b operand by operand, where both apply the same monotone operation.
static bool prove_by_monotonicity(ordering_proof *proof, const tn_formula *a, const tn_formula *b) {
    if (a->kind != b->kind || a->opcode != b->opcode || a->k != b->k) {
        return false;
    }
    if (a->kind != TN_FORMULA_INSTRUCTION) {
        return a->kind == TN_FORMULA_ROUND && prove_order(proof, a->a, b->a, true);
    }
    if ((a->opcode == TN_DO_MULTIPLY || a->opcode == TN_DO_DIVIDE) &&
        !(has_nonnegative_operands(proof->graph, a) && has_nonnegative_operands(proof->graph, b))) {
        return false;
    }
    switch (a->opcode) {
    case TN_DO_FLOOR:
    case TN_DO_CEIL:
    case TN_DO_ROUND:
    case TN_DO_SQRT: return prove_order(proof, a->a, b->a, true);
    case TN_DO_SUBTRACT:
    case TN_DO_DIVIDE:
        return prove_order(proof, a->a, b->a, true) && prove_order(proof, a->b, b->b, false);
    case TN_DO_ADD:
    case TN_DO_MULTIPLY:
        return (prove_order(proof, a->a, b->a, true) && prove_order(proof, a->b, b->b, true)) ||
               (prove_order(proof, a->a, b->b, true) && prove_order(proof, a->b, b->a, true));
    default: return false;
    }
}

static uint32_t skip_aliases(const tn_graph *graph, uint32_t index) {
    for (uint32_t i = 0;
         i < MAX_ORDERING_DEPTH && tn_get_formula(graph, index)->same_as != TENON_NONE; i++) {
        index = tn_get_formula(graph, index)->same_as;
    }
    return index;
}

static bool prove_order(ordering_proof *proof, uint32_t a, uint32_t b, bool is_upper) {
    uint32_t lower = skip_aliases(proof->graph, is_upper ? a : b);
    uint32_t upper = skip_aliases(proof->graph, is_upper ? b : a);
    const tn_formula *left = tn_get_formula(proof->graph, lower);
    const tn_formula *right = tn_get_formula(proof->graph, upper);
    if ((lower == upper && lower != TN_UNKNOWN) || left->interval.high <= right->interval.low) {
        return true;
    }
    if (left->interval.low > right->interval.high || proof->step_count == MAX_ORDERING_STEPS ||
        proof->depth == MAX_ORDERING_DEPTH) {
        return false;
    }
    proof->step_count++;
    proof->depth++;
    bool is_proven = prove_by_monotonicity(proof, left, right) ||
                     prove_by_decomposition(proof, left, upper, true) ||
                     prove_by_decomposition(proof, right, lower, false);
    proof->depth--;
    return is_proven;
}

bool tn_prove_at_most(tn_graph *graph, uint32_t a, uint32_t b) {
    ordering_proof proof = {graph, 0, 0};
    bool is_proven = prove_order(&proof, a, b, true);
    graph->work += 4 * (uint64_t)proof.step_count;
    return is_proven;
}
