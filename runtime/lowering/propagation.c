#include "graph.h"

// Widens `interval` to contain every number that can round into it.
static tn_interval widen_for_rounding(tn_interval interval) {
    return tn_make_interval(interval.low - fabs(interval.low) * 4 * DBL_EPSILON,
                            interval.high + fabs(interval.high) * 4 * DBL_EPSILON, DBL_MIN, false);
}

// Intersects formula `index` with `allowed`. Returns false if the result is empty.
static bool narrow_operand(tn_graph *graph, uint32_t index, tn_interval allowed) {
    tn_formula *formula = tn_get_formula(graph, index);
    tn_interval interval = {tn_max(formula->interval.low, allowed.low),
                            tn_min(formula->interval.high, allowed.high), false};
    if (formula->kind != TN_FORMULA_CONSTANT &&
        (interval.low > formula->interval.low || interval.high < formula->interval.high)) {
        formula->interval = interval;
        formula->was_narrowed = true;
    }
    return !tn_has_no_value(interval);
}

// Narrows `operand` to `opcode` applied to `left` and `right`.
static bool narrow_by_inverse(tn_graph *graph, uint32_t operand, tn_opcode opcode, tn_interval left,
                              tn_interval right) {
    if (opcode == TN_DO_DIVIDE && tn_contains_value(right, 0)) {
        return true;
    }
    left.may_be_nan = right.may_be_nan = false;
    tn_interval allowed = tn_calculate_interval(&graph->calculator, opcode, 0, left, right);
    return allowed.may_be_nan || narrow_operand(graph, operand, widen_for_rounding(allowed));
}

// The result bounds `operand` on one side, and on both if `other` can't be the result.
static bool narrow_min_max_operand(tn_graph *graph, const tn_formula *formula, uint32_t operand,
                                   tn_interval other) {
    tn_interval allowed = formula->interval;
    if (formula->opcode == TN_DO_MAX && other.high >= allowed.low) {
        allowed.low = -DBL_MAX;
    } else if (formula->opcode == TN_DO_MIN && other.low <= allowed.high) {
        allowed.high = DBL_MAX;
    }
    return narrow_operand(graph, operand, allowed);
}

// Each of these instructions has a value only if both operands have.
static bool narrow_operands(tn_graph *graph, const tn_formula *formula) {
    tn_interval result = widen_for_rounding(formula->interval);
    tn_interval a = tn_get_interval(graph, formula->a);
    tn_interval b = tn_get_interval(graph, formula->b);
    switch (formula->opcode) {
    case TN_DO_ADD:
        return narrow_by_inverse(graph, formula->a, TN_DO_SUBTRACT, result, b) &&
               narrow_by_inverse(graph, formula->b, TN_DO_SUBTRACT, result, a);
    case TN_DO_MULTIPLY:
        return narrow_by_inverse(graph, formula->a, TN_DO_DIVIDE, result, b) &&
               narrow_by_inverse(graph, formula->b, TN_DO_DIVIDE, result, a);
    case TN_DO_DIVIDE:
        return narrow_by_inverse(graph, formula->a, TN_DO_MULTIPLY, result, b) &&
               narrow_by_inverse(graph, formula->b, TN_DO_DIVIDE, a, result);
    case TN_DO_MIN:
    case TN_DO_MAX:
        return narrow_min_max_operand(graph, formula, formula->a, b) &&
               narrow_min_max_operand(graph, formula, formula->b, a);
    default: return true;
    }
}

// Excludes the options of the choice's socket whose value is outside its interval.
static bool narrow_choice(tn_graph *graph, const tn_formula *formula) {
    const tn_space *space = graph->decisions->space;
    tn_range options = tn_get_choice_socket(graph, formula)->options;
    for (uint32_t at = options.first; at < options.end; at = space->options.data[at].end) {
        graph->by_option[at] = tn_get_interval(graph, formula->a);
    }
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        graph->by_option[graph->terms.data[i].option] =
            tn_get_interval(graph, graph->terms.data[i].value);
    }
    for (uint32_t at = options.first; at < options.end; at = space->options.data[at].end) {
        graph->work += 2;
        tn_interval value = graph->by_option[at];
        if (!(value.low <= formula->interval.high && formula->interval.low <= value.high) &&
            !tn_exclude_option(graph->decisions, at)) {
            return false;
        }
    }
    return true;
}

bool tn_propagate_limits(tn_graph *graph) {
    for (uint32_t i = graph->used.count; i-- > 0;) {
        tn_formula *formula = tn_get_formula(graph, graph->used.data[i]);
        if (!formula->was_narrowed) {
            continue;
        }
        graph->work += 8;
        if ((formula->kind == TN_FORMULA_INSTRUCTION && !narrow_operands(graph, formula)) ||
            (formula->is_choice && !narrow_choice(graph, formula))) {
            return false;
        }
    }
    return true;
}
