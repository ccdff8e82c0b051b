// Propagates weights down the formula graph, with the rules for logarithms and the interval
// fallback. relax_linear.c and relax_cells.c have the other rules.
#include "relaxation.h"

// A factor is split at this fraction of its maximum to separate the values near 0. SIGN_GAP is the
// estimated gain of that split, in logarithms.
#define SIGN_SPLIT 0.3
#define SIGN_GAP 3
#define CLAMP_GAP 20 // likewise, for splitting a divisor at its lower clamp

enum {
    MAX_FACTOR_DEPTH = 32 // of the search for such a factor
};

// ---- Logarithms ----

// Whether the formula's logarithm is linear in its operands'.
static bool is_log_linear(const tn_graph *graph, const tn_formula *formula, double log_weight) {
    tn_interval a = tn_get_interval(graph, formula->a);
    tn_interval b = tn_get_interval(graph, formula->b);
    if (formula->kind != TN_FORMULA_INSTRUCTION) {
        return formula->kind == TN_FORMULA_PRODUCT && formula->is_positive;
    }
    switch (formula->opcode) {
    case TN_DO_MULTIPLY:
        return tn_can_take_log(a, log_weight) && tn_can_take_log(b, log_weight) &&
               (a.low >= 0 || b.low >= 0);
    case TN_DO_DIVIDE: return tn_can_take_log(a, log_weight) && b.low > 0;
    case TN_DO_POWER:
        return b.low == b.high && b.low != 0 && a.low >= 0 &&
               tn_can_take_log(a, log_weight * b.low);
    case TN_DO_SQRT: return tn_can_take_log(a, log_weight);
    default: return false;
    }
}

static void propagate_log_weight(tn_relaxation *linear, const tn_formula *formula,
                                 double log_weight) {
    if (formula->kind == TN_FORMULA_PRODUCT) {
        tn_relax_terms(linear, formula, 0, log_weight);
    } else if (formula->opcode == TN_DO_POWER || formula->opcode == TN_DO_SQRT) {
        double power =
            formula->opcode == TN_DO_SQRT ? 0.5 : tn_get_interval(linear->graph, formula->b).low;
        tn_add_weight(linear, formula->a, 0, log_weight * power);
    } else {
        tn_add_weight(linear, formula->a, 0, log_weight);
        tn_add_weight(linear, formula->b, 0,
                      formula->opcode == TN_DO_DIVIDE ? -log_weight : log_weight);
    }
}

// A linear bound on a formula's logarithm, and its error at the tangent point.
typedef struct log_line {
    double offset;
    double slope;
    double error;
} log_line;

// Returns the tangent point, clamped to the middle half of the interval on a logarithmic scale.
static double choose_chord_split(const tn_formula *formula) {
    tn_interval interval = formula->interval;
    double ratio =
        sqrt(sqrt(interval.high / tn_max(interval.low, interval.high * TN_MIN_RELATIVE_WIDTH)));
    return tn_min(tn_max(formula->tangent_point, interval.low * ratio), interval.high / ratio);
}

static log_line linearize_log(const tn_formula *formula, bool is_above) {
    tn_interval interval = formula->interval;
    double touch_point =
        is_above ? tn_max(tn_clamp_tangent_point(formula, 0), interval.high * TN_MIN_RELATIVE_WIDTH)
                 : choose_chord_split(formula);
    double log = tn_compute_clamped_log(touch_point);
    if (is_above) {
        return (log_line){log - 1, 1 / touch_point, 0};
    }
    double low = tn_compute_clamped_log(interval.low);
    double slope = (tn_compute_clamped_log(interval.high) - low) / tn_get_width(interval);
    return (log_line){low - slope * interval.low, slope,
                      log - low - slope * (touch_point - interval.low)};
}

// Replaces the logarithm by a tangent or chord. Returns the weight that replaces `log_weight`.
static double convert_from_log_weight(tn_relaxation *linear, uint32_t index, double log_weight) {
    const tn_formula *formula = tn_get_formula(linear->graph, index);
    log_line line = linearize_log(formula, log_weight > 0);
    tn_add_constant(linear, log_weight * line.offset);
    tn_propose_split(linear, index, choose_chord_split(formula), -log_weight * line.error);
    return log_weight * line.slope;
}

// Returns the log weight that replaces `weight`.
static double convert_to_log_weight(tn_relaxation *linear, uint32_t index, double weight) {
    const tn_formula *formula = tn_get_formula(linear->graph, index);
    log_line line = linearize_log(formula, weight < 0);
    tn_add_constant(linear, -weight * line.offset / line.slope);
    tn_propose_split(linear, index, choose_chord_split(formula), weight * line.error / line.slope);
    return weight / line.slope;
}

// ---- Interval fallback ----

static void add_formula_slack(tn_relaxation *linear, uint32_t index, double slack) {
    tn_formula *formula = tn_get_formula(linear->graph, index);
    formula->slack +=
        tn_is_exact(formula->interval) || formula->kind == TN_FORMULA_CONSTANT ? 0 : slack;
}

// Splitting the varying side at the constant decides a comparison.
static void propose_comparison_split(tn_relaxation *linear, const tn_formula *formula,
                                     double slack) {
    bool is_reversed = tn_is_exact(tn_get_interval(linear->graph, formula->a));
    uint32_t side = is_reversed ? formula->b : formula->a;
    const tn_formula *varying = tn_get_formula(linear->graph, side);
    tn_interval limit = tn_get_interval(linear->graph, is_reversed ? formula->a : formula->b);
    bool is_count = varying->is_integer && varying->interval.low == 0 && limit.low <= 1;
    if (tn_is_exact(limit) && !varying->interval.may_be_nan && !is_count) {
        bool keeps_limit = (formula->opcode == TN_DO_LESS_EQUAL) != is_reversed;
        tn_propose_split(linear, side, keeps_limit ? limit.low : nextafter(limit.low, -DBL_MAX),
                         slack);
    }
}

// Propagates `slack` to the operands, and to the branching scores of the terms' options.
static void distribute_slack(tn_relaxation *linear, const tn_formula *formula, double slack) {
    if (formula->same_as != TENON_NONE) {
        add_formula_slack(linear, formula->same_as, slack);
        return;
    }
    if (formula->kind == TN_FORMULA_INSTRUCTION &&
        (formula->opcode == TN_DO_LESS || formula->opcode == TN_DO_LESS_EQUAL)) {
        propose_comparison_split(linear, formula, slack);
    }
    add_formula_slack(linear, formula->a, slack);
    add_formula_slack(linear, formula->b, slack);
    add_formula_slack(linear, formula->c, slack);
    const tn_graph *graph = linear->graph;
    double width = tn_get_width(formula->interval);
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        const tn_guarded_term *term = &graph->terms.data[i];
        if (tn_is_selected(graph->decisions, term->option)) {
            add_formula_slack(linear, term->value, slack);
            add_formula_slack(linear, term->condition, slack);
        } else if (tn_is_live(graph->decisions, term->option)) {
            double size = tn_get_magnitude(tn_get_interval(graph, term->value));
            bool is_part = formula->kind != TN_FORMULA_FIRST && size < width;
            linear->branching_scores[term->option] += is_part ? slack * (size / width) : slack;
        }
    }
}

// Bounds a formula that has no linear estimator by its interval, and records the error as `slack`.
static void relax_by_interval(tn_relaxation *linear, tn_formula *formula, double weight,
                              double log_weight) {
    double max = tn_maximize_weighted(formula, weight, log_weight);
    tn_add_constant(linear, max);
    formula->slack += tn_min(max + tn_maximize_weighted(formula, -weight, -log_weight), 1e30);
}

// ---- One formula ----

// Whether `formula` is nonlinear in its operands that are not constant.
static bool is_nonlinear_product(const tn_graph *graph, const tn_formula *formula) {
    tn_interval a = tn_get_interval(graph, formula->a);
    tn_interval b = tn_get_interval(graph, formula->b);
    return formula->kind == TN_FORMULA_PRODUCT || formula->opcode == TN_DO_POWER ||
           formula->opcode == TN_DO_SQRT ||
           (b.low < b.high && (a.low < a.high || formula->opcode == TN_DO_DIVIDE));
}

// A factor that can be negative prevents taking the logarithm of a product. This finds one, and
// proposes a split: at 0 for a tangent, or well above 0 for a chord.
static void propose_sign_split(tn_relaxation *linear, uint32_t index, double log_weight) {
    const tn_graph *graph = linear->graph;
    const tn_formula *formula = tn_get_formula(graph, index);
    double gap = fabs(log_weight) * SIGN_GAP;
    bool is_factor = false;
    for (uint32_t depth = 0;
         depth < MAX_FACTOR_DEPTH && formula->is_product && formula->kind == TN_FORMULA_INSTRUCTION;
         depth++) {
        tn_interval a = tn_get_interval(graph, formula->a);
        tn_interval b = tn_get_interval(graph, formula->b);
        if (log_weight > 0 && formula->opcode == TN_DO_MAX && tn_is_exact(b) && a.low < 0) {
            tn_propose_split(linear, formula->a, b.low, gap);
        }
        is_factor |= formula->opcode == TN_DO_MULTIPLY;
        index = (log_weight > 0 ? a.low < 0 : a.low <= 0) && a.high > 0 ? formula->a : formula->b;
        formula = tn_get_formula(graph, index);
    }
    if (is_factor && formula->interval.low <= 0 && formula->interval.high > 0) {
        tn_propose_split(linear, index,
                         log_weight > 0 ? -DBL_TRUE_MIN : formula->interval.high * SIGN_SPLIT, gap);
    }
}

// Propagates `log_weight`. Returns the linear weight that remains on the formula.
static double relax_log(tn_relaxation *linear, uint32_t index, double log_weight) {
    const tn_graph *graph = linear->graph;
    tn_formula *formula = tn_get_formula(graph, index);
    uint32_t operand = formula->same_as;
    if (formula->kind == TN_FORMULA_INSTRUCTION && formula->opcode == TN_DO_MAX &&
        tn_get_interval(graph, formula->b).high <= 0) {
        operand = formula->a; // since the result is positive
    }
    linear->magnitude += fabs(log_weight);
    if (operand != TENON_NONE && tn_can_take_log(tn_get_interval(graph, operand), log_weight)) {
        tn_add_weight(linear, operand, 0, log_weight);
    } else if (tn_is_blendable(formula, log_weight) &&
               tn_can_take_log(tn_get_interval(graph, formula->a), log_weight) &&
               tn_can_take_log(tn_get_interval(graph, formula->b), log_weight)) {
        tn_blend_operands(linear, formula, 0, log_weight);
    } else if (is_log_linear(graph, formula, log_weight)) {
        propagate_log_weight(linear, formula, log_weight);
    } else if (tn_is_narrow(formula->interval)) {
        relax_by_interval(linear, formula, 0, log_weight);
    } else {
        // A clamped divisor splits into two simpler cases: the constant, and the unclamped operand.
        tn_interval min = tn_get_interval(graph, formula->b);
        if (log_weight < 0 && tn_is_blendable(formula, log_weight) && tn_is_exact(min)) {
            tn_propose_split(linear, formula->a, min.low, -log_weight * CLAMP_GAP);
        }
        propose_sign_split(linear, index, log_weight);
        return convert_from_log_weight(linear, index, log_weight);
    }
    return 0;
}

static void relax_formula(tn_relaxation *linear, uint32_t index, double weight, double log_weight) {
    const tn_graph *graph = linear->graph;
    tn_formula *formula = tn_get_formula(graph, index);
    if (formula->cells && tn_relax_by_cells(linear, TN_ROOT_OPTION, formula, weight, log_weight)) {
        return;
    }
    if (formula->kind == TN_FORMULA_FIRST && formula->is_exclusive &&
        formula->same_as == TENON_NONE) {
        linear->magnitude += fabs(weight) * tn_get_magnitude(formula->interval) + fabs(log_weight);
        tn_relax_alternatives(linear, formula, weight, log_weight);
        return;
    }
    weight += log_weight != 0 ? relax_log(linear, index, log_weight) : 0;
    if (weight == 0) {
        return;
    }
    linear->magnitude += fabs(weight) * tn_get_magnitude(formula->interval);
    if (formula->interval.low > 0 && !tn_is_narrow(formula->interval) &&
        is_nonlinear_product(graph, formula) && is_log_linear(graph, formula, weight)) {
        propagate_log_weight(linear, formula, convert_to_log_weight(linear, index, weight));
    } else if (!tn_relax_linear(linear, formula, weight)) {
        relax_by_interval(linear, formula, weight, 0);
    }
}

void tn_begin_relaxation(tn_relaxation *linear) {
    const tn_decisions *decisions = linear->graph->decisions;
    linear->constant = linear->magnitude = 0;
    linear->split = (tn_split){TENON_NONE, 0, 0};
    for (uint32_t i = 0; i < decisions->live_option_count; i++) {
        uint32_t option = decisions->live_options[i];
        linear->gains[option] = linear->branching_scores[option] = 0;
    }
    for (uint32_t i = 0; i < linear->cell_sums.count; i++) {
        linear->cell_sums.data[i].is_active = false;
    }
}

void tn_finish_relaxation(tn_relaxation *linear) {
    tn_graph *graph = linear->graph;
    for (uint32_t i = graph->used.count; i-- > 0;) {
        tn_formula *formula = tn_get_formula(graph, graph->used.data[i]);
        if (formula->weight != 0 || formula->log_weight != 0) {
            relax_formula(linear, graph->used.data[i], formula->weight, formula->log_weight);
            graph->work += 8 + formula->entry_count;
        }
        if (formula->slack != 0 && formula->is_univariate) {
            graph->parameters->all.data[formula->parameter].slack += formula->slack;
        } else if (formula->slack != 0) {
            distribute_slack(linear, formula, formula->slack);
            graph->work += 4 + formula->entry_count;
        }
        formula->weight = formula->log_weight = formula->slack = 0;
    }
    tn_finish_cell_gains(linear);
}
