// Linear estimators for instructions and aggregates.
#include "relaxation.h"

// McCormick envelope: (a - p)(b - q) has a known sign when p and q are endpoints of the intervals.
static void relax_multiplication(tn_relaxation *linear, const tn_formula *formula, double weight) {
    const tn_formula *a = tn_get_formula(linear->graph, formula->a);
    const tn_formula *b = tn_get_formula(linear->graph, formula->b);
    double ps[] = {a->interval.low, a->interval.high};
    double qs[] = {weight > 0 ? b->interval.high : b->interval.low,
                   weight > 0 ? b->interval.low : b->interval.high};
    double gaps[2];
    for (uint32_t i = 0; i < 2; i++) {
        gaps[i] = -weight * (tn_clamp_tangent_point(a, 0) - ps[i]) *
                  (tn_clamp_tangent_point(b, 0) - qs[i]);
    }
    uint32_t i = gaps[1] < gaps[0];
    tn_add_constant(linear, -weight * ps[i] * qs[i]);
    linear->magnitude +=
        fabs(weight) * tn_get_magnitude(a->interval) * tn_get_magnitude(b->interval);
    tn_add_weight(linear, formula->a, weight * qs[i], 0);
    tn_add_weight(linear, formula->b, weight * ps[i], 0);
    bool splits_b = tn_get_width(b->interval) * tn_get_magnitude(a->interval) >
                    tn_get_width(a->interval) * tn_get_magnitude(b->interval);
    splits_b = (a->interval.low < 0) != (b->interval.low < 0) ? b->interval.low < 0 : splits_b;
    const tn_formula *wider = splits_b ? b : a;
    tn_propose_split(linear, splits_b ? formula->b : formula->a,
                     wider->interval.low < 0 && wider->interval.high > 0
                         ? -DBL_TRUE_MIN
                         : tn_clamp_tangent_point(wider, TN_SPLIT_MARGIN),
                     gaps[i]);
}

// A piecewise linear function of one operand.
typedef struct piecewise_linear {
    tn_calculator *calculator;
    const tn_formula *formula;
    uint32_t operand;
    double knot; // the only one, unless it is a curve; for MIN and MAX, the other operand
    tn_list points;
} piecewise_linear;

static double evaluate_piecewise(const piecewise_linear *line, double x) {
    return tn_calculate(line->calculator, line->formula->opcode, line->formula->k, x, line->knot);
}

// Returns the maximum of weight * (f(x) - slope * x) over `interval`, and sets `*nearest` to the
// interior knot nearest to `point`.
static double compute_line_offset(const piecewise_linear *line, tn_interval interval, double weight,
                                  double slope, double point, double *nearest) {
    const double *values = line->calculator->db.values.data;
    double max = tn_max(weight * (evaluate_piecewise(line, interval.low) - slope * interval.low),
                        weight * (evaluate_piecewise(line, interval.high) - slope * interval.high));
    for (uint32_t i = 0; i == 0 || i + 1 < line->points.count; i += 2) {
        bool is_curve = line->points.count > 1;
        double x = is_curve ? values[line->points.data[i]] : line->knot;
        double y = is_curve ? values[line->points.data[i + 1]] : evaluate_piecewise(line, x);
        if (tn_contains_value(interval, x)) {
            max = tn_max(max, weight * (y - slope * x));
            bool is_inside = x > interval.low && x < interval.high;
            *nearest = is_inside && fabs(x - point) < fabs(*nearest - point) ? x : *nearest;
        }
    }
    return max;
}

static bool try_relax_piecewise(tn_relaxation *linear, const tn_formula *formula, double weight) {
    tn_graph *graph = linear->graph;
    tn_interval a = tn_get_interval(graph, formula->a);
    bool is_swapped = a.low == a.high;
    tn_interval knot = is_swapped ? a : tn_get_interval(graph, formula->b);
    piecewise_linear line = {
        &graph->calculator, formula, is_swapped ? formula->b : formula->a, knot.low, {0}};
    if (formula->opcode == TN_DO_CURVE) {
        line.points = tn_get_list(&graph->calculator.db, formula->k);
    }
    if (knot.low != knot.high || tn_is_narrow(tn_get_interval(graph, line.operand))) {
        return false;
    }
    const tn_formula *operand = tn_get_formula(graph, line.operand);
    tn_interval interval = operand->interval;
    double point = tn_clamp_tangent_point(operand, 0.001);
    double step = tn_get_width(interval) * 0.001;
    double slopes[] = {
        (evaluate_piecewise(&line, interval.high) - evaluate_piecewise(&line, interval.low)) /
            tn_get_width(interval),
        (evaluate_piecewise(&line, point + step) - evaluate_piecewise(&line, point)) / step};
    double offsets[2];
    double nearest_knot = DBL_MAX;
    for (uint32_t i = 0; i < 2; i++) {
        offsets[i] = compute_line_offset(&line, interval, weight, slopes[i], point, &nearest_knot);
    }
    uint32_t i = offsets[1] + weight * slopes[1] * point < offsets[0] + weight * slopes[0] * point;
    tn_add_constant(linear, offsets[i]);
    tn_add_weight(linear, line.operand, weight * slopes[i], 0);
    tn_propose_split(linear, line.operand, nearest_knot,
                     offsets[i] + weight * (slopes[i] * point - evaluate_piecewise(&line, point)));
    return true;
}

static bool relax_rounding(tn_relaxation *linear, const tn_formula *formula, double weight,
                           double step, tn_rounding rounding) {
    tn_interval operand = tn_get_interval(linear->graph, formula->a);
    if (tn_get_width(operand) < 2 * step) {
        return false;
    }
    double max_offset =
        rounding == TN_ROUND_NEAREST ? 0.5 : (rounding == TN_ROUND_UP) == (weight > 0);
    tn_add_constant(linear,
                    fabs(weight) * (step * max_offset + 2e-9 * (step + tn_get_magnitude(operand))));
    tn_add_weight(linear, formula->a, weight, 0);
    return true;
}

static bool relax_instruction(tn_relaxation *linear, const tn_formula *formula, double weight) {
    tn_interval b = tn_get_interval(linear->graph, formula->b);
    switch (formula->opcode) {
    case TN_DO_ADD:
    case TN_DO_SUBTRACT:
        tn_add_weight(linear, formula->a, weight, 0);
        tn_add_weight(linear, formula->b, formula->opcode == TN_DO_ADD ? weight : -weight, 0);
        return true;
    case TN_DO_NOT:
    case TN_DO_NEGATE:
        tn_add_constant(linear, formula->opcode == TN_DO_NOT ? weight : 0);
        tn_add_weight(linear, formula->a, -weight, 0);
        return true;
    case TN_DO_MULTIPLY: relax_multiplication(linear, formula, weight); return true;
    case TN_DO_DIVIDE:
        if (b.low == b.high) {
            tn_add_weight(linear, formula->a, weight / b.low, 0);
        }
        return b.low == b.high;
    case TN_DO_MIN:
    case TN_DO_MAX:
    case TN_DO_ABS:
    case TN_DO_CURVE: return try_relax_piecewise(linear, formula, weight);
    case TN_DO_FLOOR: return relax_rounding(linear, formula, weight, 1, TN_ROUND_DOWN);
    case TN_DO_CEIL: return relax_rounding(linear, formula, weight, 1, TN_ROUND_UP);
    case TN_DO_ROUND: return relax_rounding(linear, formula, weight, 1, TN_ROUND_NEAREST);
    default: return false;
    }
}

// The sum of the top n values is at most n * t plus each excess over t, for any t (`dual_value`).
static void relax_ranks(tn_relaxation *linear, const tn_formula *formula, double weight) {
    const tn_graph *graph = linear->graph;
    weight /= formula->kind == TN_FORMULA_RANKED ? formula->k + 1 : 1;
    tn_add_constant(linear, weight * (formula->k + 1) * formula->dual_value);
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        const tn_guarded_term *term = &graph->terms.data[i];
        double excess = tn_get_interval(graph, term->value).high - formula->dual_value;
        if (excess > 0 && tn_is_live(graph->decisions, term->option)) {
            tn_add_option_gain(linear, term->option, weight * excess);
        }
    }
}

bool tn_relax_linear(tn_relaxation *linear, const tn_formula *formula, double weight) {
    if (formula->same_as != TENON_NONE) {
        tn_add_weight(linear, formula->same_as, weight, 0);
        return true;
    }
    if (tn_is_blendable(formula, weight)) {
        tn_blend_operands(linear, formula, weight, 0);
        return true;
    }
    switch (formula->kind) {
    case TN_FORMULA_INSTRUCTION: return relax_instruction(linear, formula, weight);
    case TN_FORMULA_SUM: tn_relax_terms(linear, formula, weight, 0); return true;
    case TN_FORMULA_WIDEN:
        tn_add_constant(linear, fabs(weight) * formula->rounding_error);
        tn_add_weight(linear, formula->a, weight, 0);
        return true;
    case TN_FORMULA_ROUND: {
        const tn_stat_traits *traits = &linear->graph->calculator.db.stat_traits.data[formula->k];
        return relax_rounding(linear, formula, weight, traits->step, traits->rounding);
    }
    case TN_FORMULA_RANKED:
    case TN_FORMULA_TOP:
        if (weight > 0) {
            relax_ranks(linear, formula, weight);
        }
        return weight > 0;
    default: return false;
    }
}

void tn_relax_terms(tn_relaxation *linear, const tn_formula *formula, double weight,
                    double log_weight) {
    const tn_graph *graph = linear->graph;
    tn_add_constant(linear, fabs(weight + log_weight) * formula->rounding_error);
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        const tn_guarded_term *term = &graph->terms.data[i];
        if (tn_is_selected(graph->decisions, term->option)) {
            tn_add_weight(linear, term->value, weight, log_weight);
        } else if (tn_is_live(graph->decisions, term->option)) {
            tn_formula *value = tn_get_formula(graph, term->value);
            if (value->cells &&
                tn_relax_by_cells(linear, term->option, value, weight, log_weight)) {
                continue;
            }
            double max = tn_maximize_weighted(value, weight, log_weight);
            tn_add_option_gain(linear, term->option, max);
            if (value->kind != TN_FORMULA_CONSTANT && !value->is_local) {
                // Discounted, because the term counts only if its option is selected.
                value->slack += (max + tn_maximize_weighted(value, -weight, -log_weight)) * 0.25;
            }
        }
    }
}

// The maximum weighted value of `operand`, given that it is the result of `winner`.
static double maximize_alternative(const tn_graph *graph, const tn_formula *winner,
                                   uint32_t operand, double weight, double log_weight) {
    tn_formula *formula = tn_get_formula(graph, operand);
    if (formula->interval.low > 0 || log_weight == 0) {
        return tn_maximize_weighted(formula, weight, log_weight);
    }
    double low = tn_max(winner->interval.low,
                        winner->interval.high * TN_MIN_RELATIVE_WIDTH * (log_weight > 0));
    tn_formula clamped = {.kind = TN_FORMULA_UNKNOWN,
                          .interval = {low, tn_max(formula->interval.high, low), false}};
    return tn_maximize_weighted(&clamped, weight, log_weight);
}

void tn_relax_alternatives(tn_relaxation *linear, const tn_formula *formula, double weight,
                           double log_weight) {
    const tn_graph *graph = linear->graph;
    double otherwise = formula->needs_fallback
                           ? maximize_alternative(graph, formula, formula->a, weight, log_weight)
                           : 0;
    tn_add_constant(linear, otherwise);
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        const tn_guarded_term *term = &graph->terms.data[i];
        if (tn_is_live(graph->decisions, term->option)) {
            double gain = maximize_alternative(graph, formula, term->value, weight, log_weight);
            bool is_certain = tn_is_always_true(tn_get_interval(graph, term->condition)) &&
                              !tn_get_interval(graph, term->value).may_be_nan;
            tn_add_option_gain(linear, term->option,
                               is_certain ? gain - otherwise : tn_max(gain - otherwise, 0));
        }
    }
}
