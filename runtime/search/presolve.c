// Fixes and restricts parameters by monotonicity (dominance) and by univariate constraints.
#include "search_state.h"

// How a result changes when an operand increases.
typedef enum monotonicity {
    INCREASING,
    DECREASING,
    NOT_MONOTONE
} monotonicity;

static monotonicity classify_trend(bool never_falls, bool never_rises) {
    return never_falls ? INCREASING : never_rises ? DECREASING : NOT_MONOTONE;
}

static monotonicity classify_sign(tn_interval slope) {
    return classify_trend(slope.low >= 0, slope.high <= 0);
}

// The directions of an operand, given those of the result.
static uint8_t map_directions(uint8_t directions, monotonicity trend) {
    if (trend == INCREASING || (directions & TN_BOTH_DIRECTIONS) == TN_BOTH_DIRECTIONS) {
        return directions;
    }
    return trend == DECREASING ? directions ^ TN_BOTH_DIRECTIONS : directions | TN_BOTH_DIRECTIONS;
}

// A formula with an exact interval is constant, so it propagates no direction.
static void add_directions(tn_graph *graph, uint32_t index, uint8_t directions) {
    tn_formula *formula = tn_get_formula(graph, index);
    if (formula->kind != TN_FORMULA_CONSTANT && !tn_is_exact(formula->interval)) {
        formula->directions |= directions;
    }
}

// ---- Instructions ----

static monotonicity classify_curve(const tenon_db *db, uint32_t list, tn_interval operand) {
    const double *values = db->values.data;
    tn_list points = tn_get_list(db, list);
    bool never_falls = true;
    bool never_rises = true;
    for (uint32_t i = 0; i + 3 < points.count; i += 2) {
        if (values[points.data[i]] <= operand.high && values[points.data[i + 2]] >= operand.low) {
            never_falls &= values[points.data[i + 1]] <= values[points.data[i + 3]];
            never_rises &= values[points.data[i + 1]] >= values[points.data[i + 3]];
        }
    }
    return classify_trend(never_falls, never_rises);
}

// An equality is monotone in `operand` if the other side is at one end of its interval.
static monotonicity classify_equality(tn_interval operand, tn_interval other) {
    return classify_trend(other.low >= operand.high, other.high <= operand.low);
}

static monotonicity classify_first_operand(const tn_graph *graph, const tn_formula *formula) {
    tn_interval a = tn_get_interval(graph, formula->a);
    tn_interval b = tn_get_interval(graph, formula->b);
    switch (formula->opcode) {
    case TN_DO_ADD:
    case TN_DO_SUBTRACT:
    case TN_DO_MIN:
    case TN_DO_MAX:
    case TN_DO_FLOOR:
    case TN_DO_CEIL:
    case TN_DO_ROUND:
    case TN_DO_SQRT: return INCREASING;
    case TN_DO_NEGATE:
    case TN_DO_NOT:
    case TN_DO_LESS:
    case TN_DO_LESS_EQUAL: return DECREASING;
    case TN_DO_MULTIPLY:
    case TN_DO_DIVIDE: return classify_sign(b);
    case TN_DO_ABS: return classify_sign(a);
    case TN_DO_POWER: return a.low >= 0 ? classify_sign(b) : NOT_MONOTONE;
    case TN_DO_EQUAL: return classify_equality(a, b);
    case TN_DO_CURVE: return classify_curve(&graph->calculator.db, formula->k, a);
    default: return NOT_MONOTONE;
    }
}

static monotonicity classify_second_operand(const tn_graph *graph, const tn_formula *formula) {
    tn_interval a = tn_get_interval(graph, formula->a);
    switch (formula->opcode) {
    case TN_DO_ADD:
    case TN_DO_MIN:
    case TN_DO_MAX:
    case TN_DO_LESS:
    case TN_DO_LESS_EQUAL: return INCREASING;
    case TN_DO_SUBTRACT: return DECREASING;
    case TN_DO_MULTIPLY: return classify_sign(a);
    case TN_DO_DIVIDE: return classify_trend(a.high <= 0, a.low >= 0);
    case TN_DO_POWER: return classify_trend(a.low >= 1, a.low >= 0 && a.high <= 1);
    case TN_DO_EQUAL: return classify_equality(tn_get_interval(graph, formula->b), a);
    default: return NOT_MONOTONE;
    }
}

static void propagate_through_instruction(tn_graph *graph, const tn_formula *formula,
                                          uint8_t directions) {
    tn_interval b = tn_get_interval(graph, formula->b);
    bool is_undefined_here = formula->interval.may_be_nan &&
                             !tn_get_interval(graph, formula->a).may_be_nan && !b.may_be_nan;
    bool may_divide_by_zero =
        (formula->opcode == TN_DO_DIVIDE || formula->opcode == TN_DO_MODULO) &&
        tn_contains_value(b, 0);
    uint8_t cause = is_undefined_here ? TN_AFFECTS_DEFINEDNESS : 0;
    add_directions(graph, formula->a,
                   map_directions(directions, classify_first_operand(graph, formula)) |
                       (may_divide_by_zero ? 0 : cause));
    add_directions(graph, formula->b,
                   map_directions(directions, classify_second_operand(graph, formula)) | cause);
}

// ---- Other formulas ----

// If `operand` can be undefined, the result can switch to another operand.
static void add_fallible_directions(tn_graph *graph, uint32_t operand, uint8_t directions) {
    add_directions(graph, operand,
                   directions |
                       (tn_get_interval(graph, operand).may_be_nan ? TN_BOTH_DIRECTIONS : 0));
}

static void propagate_through_selection(tn_graph *graph, const tn_formula *formula,
                                        uint8_t directions) {
    tn_interval a = tn_get_interval(graph, formula->a);
    tn_interval b = tn_get_interval(graph, formula->b);
    add_fallible_directions(graph, formula->a, directions);
    add_directions(graph, formula->b, directions);
    add_fallible_directions(
        graph, formula->c,
        map_directions(directions, classify_trend(a.low >= b.high, a.high <= b.low)));
}

static void propagate_through_terms(tn_graph *graph, const tn_formula *formula,
                                    uint8_t directions) {
    const tn_guarded_term *first = graph->terms.data + formula->terms.first;
    const tn_guarded_term *end = graph->terms.data + formula->terms.end;
    for (const tn_guarded_term *term = first; formula->kind == TN_FORMULA_PRODUCT && term < end;
         term++) {
        if (tn_is_live(graph->decisions, term->option) &&
            tn_get_interval(graph, term->value).low < 0) {
            directions |= TN_BOTH_DIRECTIONS;
        }
    }
    add_directions(graph, formula->a, directions);
    for (const tn_guarded_term *term = first; term < end; term++) {
        if (!tn_is_live(graph->decisions, term->option)) {
            continue;
        }
        tn_interval value = tn_get_interval(graph, term->value);
        monotonicity by_condition = classify_trend(value.low >= formula->interval.high,
                                                   value.high <= formula->interval.low);
        add_fallible_directions(graph, term->value, directions);
        // A limited interval does not bound the other alternatives.
        add_fallible_directions(
            graph, term->condition,
            map_directions(directions, formula->limits.is_set ? NOT_MONOTONE : by_condition));
    }
}

// If each cell has an exact value, their order determines the trend.
static bool classify_cells(const tn_graph *graph, const tn_formula *formula, monotonicity *trend) {
    const tn_interval *cells = tn_get_current_cells(graph, formula);
    uint32_t count = cells ? tn_get_cell_count(graph, formula->parameter) : 0;
    bool never_falls = true;
    bool never_rises = true;
    for (uint32_t i = 0; i < count; i++) {
        if (!tn_is_exact(cells[i])) {
            return false;
        }
        never_falls &= i == 0 || cells[i - 1].low <= cells[i].low;
        never_rises &= i == 0 || cells[i - 1].low >= cells[i].low;
    }
    *trend = classify_trend(never_falls, never_rises);
    return count > 0;
}

// Returns false for an unknown formula, which can depend on any parameter.
static bool propagate_directions(tn_graph *graph, const tn_formula *formula, uint8_t directions) {
    tn_parameter *parameters = graph->parameters->all.data;
    monotonicity trend;
    if (classify_cells(graph, formula, &trend)) {
        parameters[formula->parameter].directions |= map_directions(directions, trend);
    } else if (formula->same_as != TENON_NONE) {
        add_directions(graph, formula->same_as, directions);
    } else if (formula->kind == TN_FORMULA_PARAMETER) {
        bool is_column = parameters[formula->k].kind == TN_PARAMETER_COLUMN;
        parameters[formula->parameter].directions |=
            map_directions(directions, is_column ? NOT_MONOTONE : INCREASING);
    } else if (formula->kind == TN_FORMULA_INSTRUCTION) {
        propagate_through_instruction(graph, formula, directions);
    } else if (formula->kind == TN_FORMULA_SELECT || formula->kind == TN_FORMULA_GATE) {
        propagate_through_selection(graph, formula, directions);
    } else if (formula->kind == TN_FORMULA_ROUND || formula->kind == TN_FORMULA_WIDEN) {
        add_directions(graph, formula->a, directions);
    } else if (formula->terms.first < formula->terms.end) {
        propagate_through_terms(graph, formula, directions);
    } else {
        return false;
    }
    return true;
}

// A counterexample must satisfy the node's limits, so each limit acts as a constraint.
static bool compute_directions(tenon_search *search) {
    tn_graph *graph = &search->graph;
    bool is_known = true;
    add_directions(graph, search->assertion, TN_DECREASE);
    for (uint32_t i = 0; i < search->constraints.count; i++) {
        if (tn_is_live(&search->decisions, search->constraints.data[i].option)) {
            add_directions(graph, search->constraints.data[i].formula, TN_INCREASE);
        }
    }
    for (uint32_t i = graph->used.count; i-- > 0;) {
        tn_formula *formula = tn_get_formula(graph, graph->used.data[i]);
        uint8_t directions =
            formula->directions | (formula->limits.is_set ? formula->limit_directions : 0);
        formula->directions = 0;
        if (directions != 0) {
            directions |= formula->interval.may_be_nan ? TN_BOTH_DIRECTIONS : 0;
            is_known &= propagate_directions(graph, formula, directions);
            graph->work += 4 + formula->entry_count;
        }
    }
    graph->work += graph->used.count + search->constraints.count;
    return is_known;
}

bool tn_fix_monotone_parameters(tenon_search *search) {
    tn_parameters *parameters = &search->parameters;
    uint32_t trail_length = parameters->trail.count;
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        parameters->all.data[i].directions = 0;
    }
    bool is_known = compute_directions(search);
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        tn_parameter *parameter = &parameters->all.data[i];
        if (!is_known && (parameter->option == TENON_NONE ||
                          tn_is_live(&search->decisions, parameter->option))) {
            parameter->directions |= TN_BOTH_DIRECTIONS;
        }
        uint8_t directions = parameter->directions & TN_BOTH_DIRECTIONS;
        if (tn_is_parameter_open(parameter) && directions != TN_BOTH_DIRECTIONS) {
            double end = directions == TN_INCREASE ? parameter->range.high : parameter->range.low;
            tn_restrict_parameter(parameters, &search->pool, i, (tn_argument_range){end, end});
        }
    }
    search->graph.work += 2 * (uint64_t)parameters->all.count;
    return parameters->trail.count != trail_length;
}

// ---- Presolve ----

enum {
    MAX_PRESOLVE_PASSES = 16
};

bool tn_presolve_parameters(tenon_search *search, uint64_t work_limit) {
    tn_graph *graph = &search->graph;
    // A constraint restricts a parameter if its option is in every assembly that it affects.
    for (uint32_t i = 0; i < search->constraints.count && search->graph.work < work_limit; i++) {
        const tn_constraint *constraint = &search->constraints.data[i];
        const tn_formula *formula = tn_get_formula(&search->graph, constraint->formula);
        if (formula->is_univariate &&
            (tn_is_selected(&search->decisions, constraint->option) ||
             search->parameters.all.data[formula->parameter].option == constraint->option)) {
            tn_shave_range(&search->graph, constraint->formula);
        }
    }
    bool has_changed = true;
    for (uint32_t pass = 0; has_changed && pass < MAX_PRESOLVE_PASSES && graph->work < work_limit &&
                            !search->pool.has_failed;
         pass++) {
        has_changed =
            tn_bound_graph(graph) && (tn_fix_monotone_parameters(search) || tn_update_cells(graph));
    }
    tn_bound_graph(graph);
    has_changed = search->parameters.trail.count > 0;
    for (uint32_t i = 0; i < search->parameters.all.count; i++) {
        search->parameters.all.data[i].split_count = 0;
    }
    search->parameters.trail.count = 0;
    return has_changed;
}
