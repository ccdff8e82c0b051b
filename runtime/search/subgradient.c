// The subgradient method: minimizes the Lagrangian bound of one node.
#include "search_state.h"

// Tuned on the benchmark packs. They affect only the speed.
enum {
    MIN_ITERATIONS = 8,
    MAX_ITERATIONS = 100
};

#define UNKNOWN_WIDTH 10.0
#define MAX_DECREASE 0.1        // limit on the expected decrease, as a fraction of `width`
#define FIRST_STEP_SCALE 0.7    // a step aims for this fraction of the expected decrease
#define STEP_DECAY 0.7          // after an iteration that did not lower the bound
#define STEP_GROWTH 1.2         // after one that did
#define MIN_IMPROVEMENT 0.02    // this fraction of the expected decrease adds two iterations
#define TANGENT_SMOOTHING 0.25  // weight of each solution in the tangent points
#define VIOLATION_SMOOTHING 0.5 // likewise in the subgradient, to damp zigzagging
#define BLEND_RATE 0.3          // step size for the blend factor of a MIN or MAX

// ---- Objective ----

static double convert_to_objective(const tn_subgradient *state, double score) {
    if (state->objective.log_weight == 0 || isinf(score)) {
        return score * fabs(state->objective.weight + state->objective.log_weight);
    }
    double value = score * state->objective.log_weight;
    return state->objective.log_weight * (value > 0 ? tn_compute_log(value) : -(double)INFINITY);
}

// Rounds upwards. A double overflows soon after e^700.
static double convert_to_score(const tn_subgradient *state, double bound) {
    double sign = state->objective.log_weight;
    double score = sign == 0 ? bound / fabs(state->objective.weight)
                             : sign * tn_pow(2.718281828459045, tn_min(sign * bound, 700));
    return isfinite(bound) && fabs(bound) * fabs(sign) < 700 ? score + fabs(score) * 1e-12
                                                             : (double)INFINITY;
}

static double get_node_required_score(const tenon_search *search) {
    return tn_max(tn_get_required_score(search), search->subgradient.score_floor);
}

double tn_get_cutoff(const tenon_search *search) {
    const tn_subgradient *state = &search->subgradient;
    double cutoff =
        convert_to_objective(state, tn_max(get_node_required_score(search), state->min_score));
    return isinf(cutoff) ? cutoff
                         : cutoff - (fabs(cutoff) + fabs(state->objective.log_weight)) * 1e-15;
}

double tn_get_expected_decrease(const tenon_search *search, double bound) {
    return tn_min(bound - tn_get_cutoff(search), search->subgradient.width * MAX_DECREASE);
}

bool tn_choose_objective(tenon_search *search) {
    tn_subgradient *state = &search->subgradient;
    const tn_graph *graph = &search->graph;
    *state = (tn_subgradient){.score_floor = -(double)INFINITY, .bound = (double)INFINITY};
    uint32_t formula = search->score_formula;
    if (search->assertion != TENON_NONE && tn_get_interval(graph, search->assertion).may_be_nan) {
        formula = TN_ZERO; // the assertion can fail at any score
    } else if (search->assertion != TENON_NONE) {
        state->score_floor = search->violation_threshold;
    }
    tn_interval interval = tn_get_interval(graph, formula);
    bool is_logarithmic = tn_get_formula(graph, formula)->is_product &&
                          tn_can_take_log(interval, search->sign) &&
                          (interval.low >= 0 || get_node_required_score(search) > 0);
    double max = search->sign > 0 ? interval.high : -interval.low;
    state->objective =
        (tn_objective){formula, is_logarithmic ? 0 : search->sign / search->score_scale,
                       is_logarithmic ? search->sign : 0};
    state->min_score = search->sign > 0 ? interval.low : -interval.high;
    state->width = convert_to_objective(state, max) - convert_to_objective(state, state->min_score);
    state->width = state->width > 0 && state->width < 1e100 ? state->width : UNKNOWN_WIDTH;
    if (search->assertion == TENON_NONE) {
        search->bound = tn_min(search->bound, max < DBL_MAX ? max : (double)INFINITY);
    }
    return !tn_has_no_value(interval) && max >= get_node_required_score(search);
}

// ---- Iterations ----

bool tn_is_solution_attachable(const tn_dual *dual) {
    return dual->cuts.violating_option == TENON_NONE && dual->solution.count <= TENON_MAX_PARTS;
}

// A filter before exact evaluation, based on the formulas' estimates.
static bool is_solution_promising(const tenon_search *search) {
    const tn_graph *graph = &search->graph;
    if (!tn_is_solution_attachable(&search->dual) ||
        search->sign * tn_get_formula(graph, search->subgradient.objective.formula)->estimate <
            get_node_required_score(search)) {
        return false;
    }
    for (uint32_t i = 0; i < search->constraints.count; i++) {
        const tn_constraint *constraint = &search->constraints.data[i];
        if (search->dual.is_in_solution[constraint->option] &&
            tn_get_formula(graph, constraint->formula)->estimate == 0) {
            return false;
        }
    }
    return search->assertion == TENON_NONE ||
           tn_get_formula(graph, search->assertion)->estimate != 1;
}

// Reduced-cost fixing: excludes the options that would lower the bound by more than `margin`.
static void fix_by_reduced_cost(tenon_search *search, double margin) {
    tn_decisions *decisions = &search->decisions;
    for (uint32_t i = 0; i < decisions->live_option_count; i++) {
        if (search->dual.reduced_costs[decisions->live_options[i]] > margin) {
            tn_exclude_option(decisions, decisions->live_options[i]);
        }
    }
}

// A socket whose best option varies between iterations is a good candidate for branching.
static void update_stable_options(tenon_search *search, bool is_first_iteration) {
    const tn_decisions *decisions = &search->decisions;
    for (uint32_t i = 0; i < decisions->live_count; i++) {
        uint32_t socket = decisions->live[i].socket;
        uint32_t *first = &search->stable_options[socket];
        *first = is_first_iteration                            ? search->dual.best_options[socket]
                 : *first == search->dual.best_options[socket] ? *first
                                                               : TENON_NONE;
    }
}

void tn_begin_subgradient(tenon_search *search) {
    search->subgradient.iterations_left = MIN_ITERATIONS;
    search->subgradient.best_dual_mark = tn_save_dual(&search->dual);
    search->subgradient.step_scale = FIRST_STEP_SCALE;
}

// Saves the multipliers if `bound` is the lowest so far, and adapts `step_scale`.
static void update_step_scale(tenon_search *search, double bound, double decrease) {
    tn_subgradient *state = &search->subgradient;
    if (bound >= state->bound) {
        state->step_scale *= STEP_DECAY;
        return;
    }
    if (state->iteration_count > 0) {
        bool has_improved = state->bound - bound > decrease * MIN_IMPROVEMENT;
        state->iterations_left +=
            has_improved && state->iteration_count + state->iterations_left < MAX_ITERATIONS ? 2
                                                                                             : 0;
        state->step_scale = tn_min(state->step_scale * STEP_GROWTH, 2);
    }
    state->bound = bound;
    state->split = search->dual.linear.split;
    search->dual.saved.count = state->best_dual_mark;
    tn_save_dual(&search->dual);
}

static void end_subgradient(tenon_search *search) {
    const tn_subgradient *state = &search->subgradient;
    tn_restore_dual(&search->dual, state->best_dual_mark);
    if (search->assertion == TENON_NONE) {
        search->bound = tn_min(search->bound, convert_to_score(state, state->bound));
    }
}

bool tn_iterate_subgradient(tenon_search *search) {
    TN_ASSERT(search->subgradient.iterations_left > 0);
    tn_subgradient *state = &search->subgradient;
    tn_dual *dual = &search->dual;
    double bound = tn_solve_relaxation(dual, state->objective);
    if (bound < tn_get_cutoff(search)) {
        return false;
    }
    tn_measure_violations(dual, state->iteration_count == 0 ? 1 : VIOLATION_SMOOTHING);
    update_stable_options(search, state->iteration_count == 0);
    if (is_solution_promising(search)) {
        tn_evaluate_solution(search, true); // may raise the cutoff
    }
    double margin = bound - tn_get_cutoff(search);
    if (margin < 0 || search->pool.has_failed) {
        return false;
    }
    fix_by_reduced_cost(search, margin);
    double decrease = tn_get_expected_decrease(search, bound);
    update_step_scale(search, bound, decrease);
    tn_update_multipliers(dual, state->step_scale * decrease,
                          search->has_tangent_points ? TANGENT_SMOOTHING * sqrt(state->step_scale)
                                                     : 1,
                          BLEND_RATE * state->step_scale);
    search->has_tangent_points = true;
    state->iteration_count++;
    if (--state->iterations_left == 0) {
        end_subgradient(search);
    }
    return true;
}
