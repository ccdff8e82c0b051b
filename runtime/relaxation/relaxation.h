// Linear relaxation: bounds a weighted sum of formulas and of their logarithms from above, by a
// constant plus a gain (a linear coefficient) for each selected option.
//
// Weights propagate from each formula to its operands. A nonlinear formula is replaced by a linear
// estimator: a tangent at `tangent_point`, or a chord across its interval. A product becomes a sum
// of logarithms. A weighted formula must belong to a selected option, and must have a value in
// every assembly that the bound covers.
#ifndef TN_RELAXATION_RELAXATION_H
#define TN_RELAXATION_RELAXATION_H

#include "../lowering/graph.h"

// A spatial branching candidate. `gap` estimates how much it would lower the bound.
typedef struct tn_split {
    uint32_t formula;
    double threshold; // the maximum of the lower half
    double gap;
} tn_split;

// The gains of one option in each cell of one parameter.
typedef struct tn_cell_sum {
    uint32_t option;
    uint32_t parameter;
    bool is_active; // the latest bound added to it
    double *gains;  // two for each cell: at its lower end and at its upper end
} tn_cell_sum;

typedef struct tn_relaxation {
    tn_graph *graph;
    double constant;
    double magnitude; // of all summands, for the rounding error
    // By live option.
    double *gains;
    double *branching_scores; // the estimated effect of branching on it
    tn_split split;
    TN_ARRAY(tn_cell_sum) cell_sums;
    tn_table cell_sum_indexes; // by option and parameter
    uint32_t solution_count;   // calls of tn_choose_arguments
} tn_relaxation;

static inline void tn_add_constant(tn_relaxation *linear, double amount) {
    linear->constant += amount;
    linear->magnitude += fabs(amount);
}

static inline void tn_add_option_gain(tn_relaxation *linear, uint32_t option, double gain) {
    linear->gains[option] += gain;
    linear->branching_scores[option] += fabs(gain);
}

static inline double tn_compute_clamped_log(double number) {
    return tn_compute_log(tn_max(number, DBL_MIN));
}

// The maximum of weight * formula + log_weight * log(formula), from the interval alone.
static inline double tn_maximize_weighted(tn_formula *formula, double weight, double log_weight) {
    tn_interval interval = formula->interval;
    double max = weight * (weight > 0 ? interval.high : interval.low);
    if (log_weight != 0 && formula->kind == TN_FORMULA_CONSTANT) {
        formula->log = formula->log != 0 ? formula->log : tn_compute_clamped_log(interval.low);
        max += log_weight * formula->log;
    } else if (log_weight != 0) {
        max += log_weight * tn_compute_clamped_log(log_weight > 0 ? interval.high : interval.low);
    }
    return tn_has_no_value(interval) ? 0 : max;
}

// Adds weight * formula + log_weight * log(formula) to the function being bounded. A nonzero
// `log_weight` must pass tn_can_take_log, and the bound then holds only where the formula is
// positive.
static inline void tn_add_weight(tn_relaxation *linear, uint32_t index, double weight,
                                 double log_weight) {
    tn_formula *formula = tn_get_formula(linear->graph, index);
    if (formula->interval.low >= formula->interval.high) {
        tn_add_constant(linear, tn_maximize_weighted(formula, weight, log_weight));
    } else {
        formula->weight += weight;
        formula->log_weight += log_weight;
    }
}

static inline bool tn_can_take_log(tn_interval interval, double log_weight) {
    return log_weight < 0 ? interval.low > 0 : interval.high > 0;
}

// The slope of a chord across a narrower interval is dominated by rounding error.
#define TN_MIN_RELATIVE_WIDTH 1e-6

// The minimum distance of a split from an endpoint, as a fraction of the width.
#define TN_SPLIT_MARGIN 0.1

// Keeps the proposal with the largest `gap`.
static inline void tn_propose_split(tn_relaxation *linear, uint32_t formula, double threshold,
                                    double gap) {
    tn_interval interval = tn_get_interval(linear->graph, formula);
    if (gap > linear->split.gap && threshold >= interval.low && threshold < interval.high) {
        linear->split = (tn_split){formula, threshold, gap};
    }
}

// Returns the tangent point, at least `margin` times the width from each endpoint.
static inline double tn_clamp_tangent_point(const tn_formula *formula, double margin) {
    double inset = tn_get_width(formula->interval) * margin;
    return tn_min(tn_max(formula->tangent_point, formula->interval.low + inset),
                  formula->interval.high - inset);
}

static inline bool tn_is_narrow(tn_interval interval) {
    return tn_get_width(interval) <= tn_get_magnitude(interval) * TN_MIN_RELATIVE_WIDTH;
}

// A minimum is at most any convex combination of its operands, and a maximum at least any.
static inline bool tn_is_blendable(const tn_formula *formula, double weight) {
    return formula->kind == TN_FORMULA_INSTRUCTION &&
           formula->opcode == (weight > 0 ? TN_DO_MIN : TN_DO_MAX);
}

static inline void tn_blend_operands(tn_relaxation *linear, const tn_formula *formula,
                                     double weight, double log_weight) {
    double blend = formula->dual_value;
    tn_add_weight(linear, formula->a, weight * (1 - blend), log_weight * (1 - blend));
    tn_add_weight(linear, formula->b, weight * blend, log_weight * blend);
}

// ---- relax.c ----

// Resets `linear`. Add weights next, with tn_add_weight.
void tn_begin_relaxation(tn_relaxation *linear);

// Propagates the weights until all are in `constant` and `gains`.
void tn_finish_relaxation(tn_relaxation *linear);

// ---- relax_linear.c ----

// Propagates `weight` to the operands. Returns false if `formula` has no linear estimator.
bool tn_relax_linear(tn_relaxation *linear, const tn_formula *formula, double weight);

// For a SUM with `weight`, or a PRODUCT with `log_weight`.
void tn_relax_terms(tn_relaxation *linear, const tn_formula *formula, double weight,
                    double log_weight);

// For a FIRST that `is_exclusive`.
void tn_relax_alternatives(tn_relaxation *linear, const tn_formula *formula, double weight,
                           double log_weight);

// ---- relax_cells.c ----
//
// Relaxes the formulas that depend on one parameter. Their weighted values are summed by cell, and
// only the best cell counts: a flag that adds both damage and weight can't be both set and clear.

// Adds weight * formula + log_weight * log(formula) to the gains of `option`, or of every assembly
// for TN_ROOT_OPTION. Returns false, with no effect, if `formula` has no cells.
bool tn_relax_by_cells(tn_relaxation *linear, uint32_t option, const tn_formula *formula,
                       double weight, double log_weight);

// Adds the best cell of each sum to the bound.
void tn_finish_cell_gains(tn_relaxation *linear);

// Sets each open parameter's `argument` for the relaxed solution, and its `branching_score`.
void tn_choose_arguments(tn_relaxation *linear, const bool *is_in_solution);

#endif
