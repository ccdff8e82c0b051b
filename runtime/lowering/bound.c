// Forward evaluation of formulas: intervals over a node, and estimates for one assembly.
#include "graph.h"

// A relative error that covers the few dozen operations of one stack.
#define WIDENING_ERROR 1e-13

static tn_interval assume_defined(tn_interval interval) {
    interval.may_be_nan = false;
    return interval;
}

static tn_interval bound_select(const tn_graph *graph, tn_formula *formula) {
    tn_interval condition = tn_get_interval(graph, formula->c);
    if (tn_is_exact(condition)) {
        formula->same_as = condition.low == 1 ? formula->a : formula->b;
        return tn_get_interval(graph, formula->same_as);
    }
    tn_interval interval = tn_join_intervals(
        tn_contains_value(condition, 1) ? tn_get_interval(graph, formula->a) : TN_EMPTY_INTERVAL,
        condition.low < 1 || condition.high > 1 ? tn_get_interval(graph, formula->b)
                                                : TN_EMPTY_INTERVAL);
    interval.may_be_nan |= condition.may_be_nan;
    return interval;
}

static tn_interval bound_gate(const tn_graph *graph, tn_formula *formula) {
    tn_interval condition = tn_get_interval(graph, formula->c);
    tn_interval value = tn_get_interval(graph, formula->a);
    if (!tn_contains_value(condition, 1) || tn_has_no_value(value)) {
        formula->same_as = formula->b;
    } else if (tn_is_always_true(condition) && !value.may_be_nan) {
        formula->same_as = formula->a;
    } else {
        return tn_join_intervals(assume_defined(value), tn_get_interval(graph, formula->b));
    }
    return tn_get_interval(graph, formula->same_as);
}

// Whether `formula` is x / (x + y) with x, y >= 0, which is at most 1.
static bool is_fraction_of_sum(const tn_graph *graph, const tn_formula *formula) {
    const tn_formula *divisor = tn_get_formula(graph, formula->b);
    return formula->opcode == TN_DO_DIVIDE && divisor->kind == TN_FORMULA_INSTRUCTION &&
           divisor->opcode == TN_DO_ADD && (divisor->a == formula->a || divisor->b == formula->a) &&
           tn_get_interval(graph, divisor->a).low >= 0 &&
           tn_get_interval(graph, divisor->b).low >= 0;
}

// Decides a comparison whose `interval` allows both results, by symbolic ordering.
static void decide_comparison(tn_graph *graph, const tn_formula *formula, tn_interval *interval) {
    uint32_t a = formula->a;
    uint32_t b = formula->b;
    if (formula->opcode == TN_DO_LESS && tn_prove_at_most(graph, b, a)) {
        interval->high = 0;
    } else if ((formula->opcode == TN_DO_LESS_EQUAL ||
                (formula->opcode == TN_DO_EQUAL && tn_prove_at_most(graph, b, a))) &&
               tn_prove_at_most(graph, a, b)) {
        interval->low = 1;
    }
}

static tn_interval bound_instruction(tn_graph *graph, tn_formula *formula) {
    tn_interval a = tn_get_interval(graph, formula->a);
    tn_interval b = tn_get_interval(graph, formula->b);
    if (formula->opcode == TN_DO_MIN || formula->opcode == TN_DO_MAX) {
        bool is_max = formula->opcode == TN_DO_MAX;
        if (!b.may_be_nan && (is_max ? a.low >= b.high : a.high <= b.low)) {
            formula->same_as = formula->a;
        } else if (!a.may_be_nan && (is_max ? b.low >= a.high : b.high <= a.low)) {
            formula->same_as = formula->b;
        }
    }
    tn_interval interval =
        tn_calculate_interval(&graph->calculator, formula->opcode, formula->k, a, b);
    if (formula->opcode == TN_DO_INDEX && tn_get_formula(graph, formula->a)->is_integer &&
        !a.may_be_nan && a.low >= 0 && a.high < formula->entry_count &&
        !tn_has_no_value(interval)) {
        interval.may_be_nan = false;
    }
    if (graph->parameters->all.count > 0 && interval.low == 0 && interval.high == 1) {
        decide_comparison(graph, formula, &interval);
    }
    if (interval.high > 1 && interval.low <= 1 && is_fraction_of_sum(graph, formula)) {
        interval.high = 1;
        interval.may_be_nan = a.may_be_nan || b.may_be_nan || b.low <= 0;
    }
    return interval;
}

static double round_as_stat(const tn_graph *graph, uint32_t stat, double value) {
    const tn_stat_traits *traits = &graph->calculator.db.stat_traits.data[stat];
    return tn_round(value, traits->step, (tn_rounding)traits->rounding);
}

static tn_interval bound_first(const tn_graph *graph, tn_formula *formula) {
    const tn_decisions *decisions = graph->decisions;
    tn_interval interval = TN_EMPTY_INTERVAL;
    uint32_t candidate_count = 0;
    uint32_t certain_count = 0; // candidates that apply if their option is selected
    uint32_t socket = 0;
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        const tn_guarded_term *term = &graph->terms.data[i];
        if (!tn_is_live(decisions, term->option)) {
            continue;
        }
        tn_interval condition = tn_get_interval(graph, term->condition);
        tn_interval value = tn_get_interval(graph, term->value);
        if (!tn_contains_value(condition, 1) || tn_has_no_value(value)) {
            continue;
        }
        bool is_certain = tn_is_always_true(condition) && !value.may_be_nan;
        interval = tn_join_intervals(interval, assume_defined(value));
        if (is_certain && tn_is_selected(decisions, term->option)) {
            formula->same_as = candidate_count == 0 ? term->value : TENON_NONE;
            formula->needs_fallback = false;
            return interval;
        }
        candidate_count++;
        certain_count += is_certain;
        socket = decisions->space->options.data[term->option].socket;
    }
    formula->same_as = candidate_count == 0 ? formula->a : TENON_NONE;
    formula->needs_fallback =
        !formula->is_exclusive || candidate_count == 0 ||
        certain_count < decisions->live_counts[socket] ||
        !tn_is_selected(decisions, decisions->space->sockets.data[socket].owner);
    return formula->needs_fallback ? tn_join_intervals(interval, tn_get_interval(graph, formula->a))
                                   : interval;
}

// Inserts `number` into `highest`, which holds the top `count` values, descending.
static void insert_top_value(double *highest, uint32_t count, double number) {
    for (uint32_t i = count; i-- > 0 && number > highest[i];) {
        if (i + 1 < count) {
            highest[i + 1] = highest[i];
        }
        highest[i] = number;
    }
}

static double read_ranks(const tn_formula *formula, const double *highest) {
    double value = highest[formula->k];
    for (uint32_t i = 0; formula->kind == TN_FORMULA_TOP && i < formula->k; i++) {
        value += highest[i];
    }
    return value;
}

// Of consecutive terms in one socket, which are mutually exclusive, only the highest counts.
static tn_interval bound_ranked(const tn_graph *graph, const tn_formula *formula) {
    const tn_option *options = graph->decisions->space->options.data;
    double lows[TN_MAX_RANKS] = {0};
    double highs[TN_MAX_RANKS] = {0};
    double pending = 0;
    uint32_t last = TN_ROOT_OPTION;
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        const tn_guarded_term *term = &graph->terms.data[i];
        if (!tn_is_live(graph->decisions, term->option)) {
            continue;
        }
        tn_interval value = tn_get_interval(graph, term->value);
        if (tn_is_selected(graph->decisions, term->option)) {
            insert_top_value(lows, formula->k + 1, tn_min(value.low, value.high));
        }
        if (formula->max_terms_per_option > 1 ||
            options[term->option].socket != options[last].socket) {
            insert_top_value(highs, formula->k + 1, pending);
            pending = 0;
        }
        pending = tn_max(pending, value.high);
        last = term->option;
    }
    insert_top_value(highs, formula->k + 1, pending);
    return tn_make_interval(read_ranks(formula, lows), read_ranks(formula, highs), 0, false);
}

// ---- Sums and products ----

static inline void combine_intervals(tn_interval *into, tn_interval more, bool multiplies) {
    if (!multiplies) {
        into->low += more.low;
        into->high += more.high;
    } else if (into->low >= 0 && more.low >= 0) {
        into->low *= more.low;
        into->high *= more.high;
    } else {
        double corners[] = {into->low * more.low, into->low * more.high, into->high * more.low,
                            into->high * more.high};
        into->low = tn_min(tn_min(corners[0], corners[1]), tn_min(corners[2], corners[3]));
        into->high = tn_max(tn_max(corners[0], corners[1]), tn_max(corners[2], corners[3]));
    }
}

// Sets `by_option` to `neutral` for the live options within `scope`. Returns their range of `live`.
static tn_range clear_scope(tn_graph *graph, uint32_t scope, tn_interval neutral) {
    const tn_decisions *decisions = graph->decisions;
    uint32_t first = tn_is_live(decisions, scope) ? decisions->first_live[scope] : TENON_NONE;
    uint32_t end = first;
    graph->by_option[scope] = neutral;
    for (; end < decisions->live_count &&
           tn_is_within(decisions->space, decisions->live[end].owner, scope);
         end++) {
        tn_range options = decisions->live[end].options;
        for (uint32_t i = options.first; i < options.end; i++) {
            graph->by_option[decisions->live_options[i]] = neutral;
        }
        graph->work += options.end - options.first;
    }
    return (tn_range){first, end};
}

static void combine_sockets_upwards(tn_graph *graph, tn_range sockets, bool multiplies) {
    const tn_decisions *decisions = graph->decisions;
    for (uint32_t at = sockets.end; at-- > sockets.first;) {
        const tn_live_socket *socket = &decisions->live[at];
        tn_interval either = TN_EMPTY_INTERVAL;
        for (uint32_t i = socket->options.first; i < socket->options.end; i++) {
            const tn_interval *option = &graph->by_option[decisions->live_options[i]];
            either.low = tn_min(either.low, option->low);
            either.high = tn_max(either.high, option->high);
        }
        combine_intervals(&graph->by_option[socket->owner], either, multiplies);
    }
}

// Properties of the live terms that tighten a sum or product with parameters.
typedef struct term_properties {
    bool has_integer_ends; // then rounding can't move a result outside its interval
    bool is_finite;        // in any order of operations, though a term may be unbounded
} term_properties;

static term_properties compute_term_properties(const tn_graph *graph, const tn_formula *formula) {
    bool multiplies = formula->kind == TN_FORMULA_PRODUCT;
    bool has_integer_ends = true;
    double magnitude = multiplies;
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        tn_interval value = tn_get_interval(graph, graph->terms.data[i].value);
        if (tn_is_live(graph->decisions, graph->terms.data[i].option) && !tn_has_no_value(value)) {
            double size = tn_get_magnitude(value);
            has_integer_ends &= tn_is_integer(value.low) && tn_is_integer(value.high);
            magnitude = multiplies ? magnitude * tn_max(size, 1) : magnitude + size;
        }
    }
    return (term_properties){has_integer_ends, magnitude <= DBL_MAX};
}

// Each option starts with its own terms. From the leaves up, each socket takes the hull of its
// options and combines that into its owner.
static tn_interval bound_sum_or_product(tn_graph *graph, tn_formula *formula) {
    bool multiplies = formula->kind == TN_FORMULA_PRODUCT;
    tn_interval neutral = tn_make_point_interval(multiplies);
    tn_range sockets = clear_scope(graph, formula->scope, neutral);
    tn_interval operands = neutral;
    uint32_t count = 0;
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        const tn_guarded_term *term = &graph->terms.data[i];
        if (tn_is_live(graph->decisions, term->option)) {
            tn_interval value = tn_get_interval(graph, term->value);
            uint32_t option = term->option == TN_ROOT_OPTION ? formula->scope : term->option;
            operands = tn_join_intervals(operands, value);
            combine_intervals(&graph->by_option[option], tn_has_no_value(value) ? neutral : value,
                              multiplies);
            count++;
        }
    }
    combine_sockets_upwards(graph, sockets, multiplies);
    // The evaluator orders the operands differently, so allow for a different rounding error.
    double term_count =
        tn_min(count, (sockets.end - sockets.first + 2.0) * formula->max_terms_per_option);
    double size = tn_get_magnitude(operands);
    tn_interval interval = graph->by_option[formula->scope];
    formula->is_positive = operands.low > 0;
    term_properties properties = graph->parameters->all.count > 0
                                     ? compute_term_properties(graph, formula)
                                     : (term_properties){false, false};
    if (!properties.is_finite &&
        (size > (multiplies ? 1e18 : 1e300) || !isfinite(tn_get_width(interval)))) {
        formula->is_positive = false;
        formula->rounding_error = DBL_MAX;
        return TN_ANY_INTERVAL;
    }
    bool is_small = (multiplies ? tn_get_magnitude(interval) : term_count * size) < 0x1p53;
    bool is_exact = term_count <= 1 || (formula->is_integer && is_small);
    formula->rounding_error = is_exact ? 0
                                       : DBL_EPSILON * term_count * (multiplies ? 2 : term_count) *
                                             (multiplies ? 1 : size);
    double slack = properties.has_integer_ends && is_small ? 0 : formula->rounding_error;
    interval = multiplies ? tn_make_interval(interval.low - fabs(interval.low) * slack,
                                             interval.high + fabs(interval.high) * slack, 0, false)
                          : tn_make_interval(interval.low, interval.high, slack, false);
    interval.may_be_nan = operands.may_be_nan || (interval.may_be_nan && !properties.is_finite);
    if (multiplies) {
        interval.low = operands.low >= 1 ? tn_max(interval.low, 1) : interval.low;
        interval.high =
            operands.low >= 0 && operands.high <= 1 ? tn_min(interval.high, 1) : interval.high;
        return interval;
    }
    interval.low = operands.low >= 0 ? tn_max(interval.low, 0) : interval.low;
    interval.high = operands.high <= 0 ? tn_min(interval.high, 0) : interval.high;
    return interval;
}

static tn_interval compute_formula_interval(tn_graph *graph, tn_formula *formula) {
    tn_interval a = tn_get_interval(graph, formula->a);
    switch (formula->kind) {
    case TN_FORMULA_PARAMETER:
        return tn_get_parameter_interval(graph->parameters,
                                         &graph->parameters->all.data[formula->k]);
    case TN_FORMULA_INSTRUCTION: return bound_instruction(graph, formula);
    case TN_FORMULA_SELECT: return bound_select(graph, formula);
    case TN_FORMULA_GATE: return bound_gate(graph, formula);
    case TN_FORMULA_ROUND:
        return tn_has_no_value(a)
                   ? a
                   : tn_make_interval(round_as_stat(graph, formula->k, a.low),
                                      round_as_stat(graph, formula->k, a.high), 0, a.may_be_nan);
    case TN_FORMULA_WIDEN:
        formula->rounding_error =
            WIDENING_ERROR * tn_get_magnitude(tn_get_interval(graph, formula->b));
        return tn_has_no_value(a)
                   ? a
                   : tn_make_interval(a.low, a.high, formula->rounding_error, a.may_be_nan);
    case TN_FORMULA_SUM:
    case TN_FORMULA_PRODUCT: return bound_sum_or_product(graph, formula);
    case TN_FORMULA_FIRST: return bound_first(graph, formula);
    case TN_FORMULA_TOP:
    case TN_FORMULA_RANKED: return bound_ranked(graph, formula);
    default: return TN_ANY_INTERVAL;
    }
}

void tn_bound_formula(tn_graph *graph, tn_formula *formula) {
    formula->same_as = TENON_NONE;
    formula->interval = compute_formula_interval(graph, formula);
    graph->work += 4 + formula->entry_count;
}

bool tn_bound_graph(tn_graph *graph) {
    for (uint32_t i = 0; i < graph->used.count; i++) {
        tn_formula *formula = tn_get_formula(graph, graph->used.data[i]);
        tn_bound_formula(graph, formula);
        if (tn_get_current_cells(graph, formula)) {
            uint32_t cell_count = tn_get_cell_count(graph, formula->parameter);
            tn_interval hull = TN_EMPTY_INTERVAL;
            for (uint32_t cell = 0; cell < cell_count; cell++) {
                hull = tn_join_intervals(hull, formula->cells[cell]);
            }
            formula->interval = tn_intersect_intervals(formula->interval, hull);
            graph->work += cell_count / 4;
        }
        tn_interval interval = formula->interval;
        formula->was_narrowed = formula->limits.is_set && (interval.low < formula->limits.low ||
                                                           interval.high > formula->limits.high);
        if (formula->limits.is_set) {
            bool may_be_below = interval.may_be_nan || interval.low < formula->limits.low;
            bool may_be_above = interval.may_be_nan || interval.high > formula->limits.high;
            formula->limit_directions =
                (uint8_t)((may_be_below ? TN_INCREASE : 0) | (may_be_above ? TN_DECREASE : 0));
            formula->interval = (tn_interval){tn_max(interval.low, formula->limits.low),
                                              tn_min(interval.high, formula->limits.high), false};
            if (tn_has_no_value(formula->interval)) {
                return false;
            }
        }
    }
    return true;
}

// ---- Estimates for one assembly ----

static double estimate_aggregate(const tn_graph *graph, tn_formula *formula,
                                 const bool *is_in_solution) {
    double highest[TN_MAX_RANKS] = {0};
    double total = formula->kind == TN_FORMULA_PRODUCT;
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        const tn_guarded_term *term = &graph->terms.data[i];
        if (!is_in_solution[term->option]) {
            continue;
        }
        double value = tn_get_formula(graph, term->value)->estimate;
        if (formula->kind == TN_FORMULA_SUM) {
            total += value;
        } else if (formula->kind == TN_FORMULA_PRODUCT) {
            total *= value;
        } else if (formula->kind != TN_FORMULA_FIRST) {
            insert_top_value(highest, formula->k + 1, value);
            total = read_ranks(formula, highest);
        } else if (tn_get_formula(graph, term->condition)->estimate == 1 && !isnan(value)) {
            return value;
        }
    }
    formula->dual_value += (highest[formula->k] - formula->dual_value) / 4;
    return formula->kind == TN_FORMULA_FIRST ? tn_get_formula(graph, formula->a)->estimate
                                             : tn_normalize_number(total);
}

static double estimate_formula(tn_graph *graph, tn_formula *formula, const bool *is_in_solution) {
    double a = tn_get_formula(graph, formula->a)->estimate;
    double b = tn_get_formula(graph, formula->b)->estimate;
    double c = tn_get_formula(graph, formula->c)->estimate;
    switch (formula->kind) {
    case TN_FORMULA_PARAMETER:
        return tn_get_candidate_value(graph->parameters, &graph->parameters->all.data[formula->k]);
    case TN_FORMULA_INSTRUCTION:
        return tn_calculate(&graph->calculator, formula->opcode, formula->k, a, b);
    case TN_FORMULA_SELECT: return c == 1 ? a : isnan(c) ? c : b;
    case TN_FORMULA_GATE: return c == 1 && !isnan(a) ? a : b;
    case TN_FORMULA_ROUND: return tn_normalize_number(round_as_stat(graph, formula->k, a));
    case TN_FORMULA_WIDEN: return a;
    case TN_FORMULA_SUM:
    case TN_FORMULA_PRODUCT:
    case TN_FORMULA_FIRST:
    case TN_FORMULA_TOP:
    case TN_FORMULA_RANKED: return estimate_aggregate(graph, formula, is_in_solution);
    default: return TN_NO_VALUE;
    }
}

void tn_estimate_graph(tn_graph *graph, const bool *is_in_solution) {
    for (uint32_t i = 0; i < graph->used.count; i++) {
        tn_formula *formula = tn_get_formula(graph, graph->used.data[i]);
        formula->estimate = estimate_formula(graph, formula, is_in_solution);
        graph->work += 2 + formula->entry_count / 2;
    }
}
