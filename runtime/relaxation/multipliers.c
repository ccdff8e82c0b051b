#include "multipliers.h"

// The maximum rounding error of a bound, relative to its `magnitude`.
#define BOUND_RELATIVE_ERROR 1e-13

// The smoothing factor of `mean_square`, and its weight in damping a multiplier's step.
#define MEAN_SQUARE_SMOOTHING 0.25
#define MEAN_SQUARE_DAMPING 0.3

enum {
    MAX_SAVED_TANGENT_POINTS = 1024
};

bool tn_init_dual(tn_dual *dual, tn_graph *graph) {
    const tn_space *space = graph->decisions->space;
    tn_pool *pool = space->domain->pool;
    *dual = (tn_dual){.linear.graph = graph, .pool = pool, .cuts.graph = graph};
    dual->linear.gains = TN_POOL_NEW(pool, double, space->options.count);
    dual->linear.branching_scores = TN_POOL_NEW(pool, double, space->options.count);
    dual->best_options = TN_POOL_NEW(pool, uint32_t, space->sockets.count);
    dual->is_in_solution = TN_POOL_NEW(pool, bool, space->options.count);
    dual->reduced_costs = TN_POOL_NEW(pool, double, space->options.count);
    return TN_RESERVE(&pool->memory, dual->solution, space->sockets.count) && !pool->has_failed;
}

// ---- Inequalities ----

static tn_interval get_side_interval(const tn_dual *dual, const tn_inequality *row, uint32_t side) {
    return side == TENON_NONE ? tn_make_point_interval(row->limit)
                              : tn_get_interval(dual->linear.graph, side);
}

static double convert_to_row_scale(const tn_inequality *row, double number) {
    return row->is_logarithmic ? tn_compute_clamped_log(number) : number;
}

void tn_add_inequality(tn_dual *dual, tn_inequality inequality, uint32_t open_sockets) {
    const tn_graph *graph = dual->linear.graph;
    uint32_t sides[] = {inequality.lesser, inequality.greater};
    bool is_positive = true;
    for (uint32_t i = 0; i < 2; i++) {
        is_positive &= get_side_interval(dual, &inequality, sides[i]).low > 0;
        inequality.is_logarithmic |=
            sides[i] != TENON_NONE && tn_get_formula(graph, sides[i])->is_product;
    }
    // The limit of a branch decision is often violated by a value that has no logarithm.
    inequality.is_logarithmic &= is_positive && inequality.greater != TENON_NONE;
    for (uint32_t i = 0; i < 2; i++) {
        tn_interval interval = get_side_interval(dual, &inequality, sides[i]);
        inequality.scale += (convert_to_row_scale(&inequality, interval.high) -
                             convert_to_row_scale(&inequality, interval.low)) /
                            (open_sockets + 1);
    }
    (void)TN_ADD(dual->pool, dual->inequalities, inequality);
}

static bool can_be_violated(const tn_dual *dual, const tn_inequality *row) {
    const tn_graph *graph = dual->linear.graph;
    tn_interval lesser = get_side_interval(dual, row, row->lesser);
    tn_interval greater = get_side_interval(dual, row, row->greater);
    return lesser.high > greater.low ||
           (row->lesser != TENON_NONE && tn_get_formula(graph, row->lesser)->was_narrowed) ||
           (row->greater != TENON_NONE && tn_get_formula(graph, row->greater)->was_narrowed);
}

// A deeper branch decision may have tightened the limit, which then inherits the multiplier.
static double get_active_limit(const tn_dual *dual, const tn_inequality *row) {
    const tn_graph *graph = dual->linear.graph;
    return row->lesser == TENON_NONE ? tn_get_interval(graph, row->greater).low
                                     : tn_get_interval(graph, row->lesser).high;
}

static void dualize_side(tn_dual *dual, const tn_inequality *row, uint32_t side, double weight) {
    if (side != TENON_NONE) {
        tn_add_weight(&dual->linear, side, row->is_logarithmic ? 0 : weight,
                      row->is_logarithmic ? weight : 0);
    } else {
        tn_add_constant(&dual->linear,
                        weight * convert_to_row_scale(row, get_active_limit(dual, row)));
    }
}

static void dualize_inequalities(tn_dual *dual) {
    for (uint32_t i = 0; i < dual->inequalities.count; i++) {
        tn_inequality *row = &dual->inequalities.data[i];
        row->is_active = tn_is_selected(dual->linear.graph->decisions, row->option) &&
                         row->scale > 0 && row->scale < 1e100 && can_be_violated(dual, row);
        if (row->is_active && row->multiplier > 0) {
            dualize_side(dual, row, row->lesser, -row->multiplier / row->scale);
            dualize_side(dual, row, row->greater, row->multiplier / row->scale);
        }
    }
    dual->linear.graph->work += dual->inequalities.count;
}

static double get_side_estimate(const tn_dual *dual, const tn_inequality *row, uint32_t side) {
    return convert_to_row_scale(row, side == TENON_NONE
                                         ? get_active_limit(dual, row)
                                         : tn_get_formula(dual->linear.graph, side)->estimate);
}

// ---- The Lagrangian subproblem ----

// Dynamic programming from the leaves: each option's gain becomes the maximum over its subtree.
static void maximize_subtree_gains(tn_dual *dual) {
    const tn_decisions *decisions = dual->linear.graph->decisions;
    tn_relaxation *linear = &dual->linear;
    for (uint32_t at = decisions->live_count; at-- > 1;) {
        const tn_live_socket *socket = &decisions->live[at];
        uint32_t default_option = decisions->space->sockets.data[socket->socket].default_option;
        uint32_t best = tn_is_live(decisions, default_option)
                            ? default_option
                            : decisions->live_options[socket->options.first];
        double score = 0;
        for (uint32_t i = socket->options.first; i < socket->options.end; i++) {
            uint32_t option = decisions->live_options[i];
            best = linear->gains[option] > linear->gains[best] ? option : best;
            score = tn_max(score, linear->branching_scores[option]);
            linear->magnitude += linear->gains[option] * 0; // propagates any NaN to the bound
        }
        dual->best_options[socket->socket] = best;
        linear->gains[socket->owner] += linear->gains[best];
        linear->branching_scores[socket->owner] += score;
    }
    linear->magnitude += linear->branching_scores[TN_ROOT_OPTION];
}

// Follows `best_options` from the root to build `solution`, and computes `reduced_costs`.
static void extract_solution(tn_dual *dual) {
    const tn_decisions *decisions = dual->linear.graph->decisions;
    const double *gains = dual->linear.gains;
    while (dual->solution.count > 0) {
        dual->is_in_solution[dual->solution.data[--dual->solution.count]] = false;
    }
    for (uint32_t at = 0; at < decisions->live_count; at++) {
        const tn_live_socket *socket = &decisions->live[at];
        uint32_t best = dual->best_options[socket->socket];
        double level = (at > 0 ? dual->reduced_costs[socket->owner] : 0) + gains[best];
        for (uint32_t i = socket->options.first; i < socket->options.end; i++) {
            dual->reduced_costs[decisions->live_options[i]] =
                level - gains[decisions->live_options[i]];
        }
        if ((at == 0 || dual->is_in_solution[socket->owner]) &&
            decisions->space->options.data[best].item != TENON_NONE) {
            dual->is_in_solution[best] = true;
            dual->solution.data[dual->solution.count++] = best;
        }
    }
}

double tn_solve_relaxation(tn_dual *dual, tn_objective objective) {
    tn_relaxation *linear = &dual->linear;
    tn_begin_relaxation(linear);
    tn_add_weight(linear, objective.formula, objective.weight, objective.log_weight);
    dualize_inequalities(dual);
    tn_finish_relaxation(linear);
    tn_dualize_cuts(&dual->cuts, linear);
    maximize_subtree_gains(dual);
    extract_solution(dual);
    linear->graph->work += 2 * dual->linear.graph->decisions->live_option_count;
    double bound =
        linear->constant + linear->gains[TN_ROOT_OPTION] + linear->magnitude * BOUND_RELATIVE_ERROR;
    return isfinite(bound) ? bound : (double)INFINITY;
}

static void measure_inequality(const tn_dual *dual, tn_inequality *row, double smoothing) {
    double violation = !row->is_active ? 0
                                       : (get_side_estimate(dual, row, row->lesser) -
                                          get_side_estimate(dual, row, row->greater)) /
                                             row->scale;
    if (isfinite(violation * violation) && (violation > 0 || row->multiplier > 0)) {
        row->mean_square += (violation * violation - row->mean_square) *
                            (row->mean_square == 0 ? 1 : MEAN_SQUARE_SMOOTHING);
    }
    violation = violation * smoothing + row->violation * (1 - smoothing);
    row->violation = isfinite(violation) && (violation > 0 || row->multiplier > 0) ? violation : 0;
}

void tn_measure_violations(tn_dual *dual, double smoothing) {
    tn_choose_arguments(&dual->linear, dual->is_in_solution);
    tn_estimate_graph(dual->linear.graph, dual->is_in_solution);
    tn_separate_cuts(&dual->cuts, &dual->solution, dual->is_in_solution, smoothing);
    for (uint32_t i = 0; i < dual->inequalities.count; i++) {
        measure_inequality(dual, &dual->inequalities.data[i], smoothing);
    }
}

static void update_tangent_points(const tn_graph *graph, double smoothing, double blend) {
    for (uint32_t i = 0; i < graph->used.count; i++) {
        tn_formula *formula = tn_get_formula(graph, graph->used.data[i]);
        double moved = formula->tangent_point * (1 - smoothing) + formula->estimate * smoothing;
        formula->tangent_point = isfinite(moved) ? moved : formula->tangent_point;
        if (formula->kind == TN_FORMULA_INSTRUCTION &&
            (formula->opcode == TN_DO_MIN || formula->opcode == TN_DO_MAX)) {
            double a = tn_get_formula(graph, formula->a)->estimate;
            double b = tn_get_formula(graph, formula->b)->estimate;
            double lead = (formula->opcode == TN_DO_MIN ? a - b : b - a) / (fabs(a) + fabs(b));
            if (isfinite(lead)) {
                formula->dual_value = tn_min(tn_max(formula->dual_value + lead * blend, 0), 1);
            }
        }
    }
}

static double project_multiplier(double multiplier, double change) {
    return isfinite(change) ? tn_min(tn_max(multiplier + change, 0), 1e100) : multiplier;
}

// Without damping, an inequality with large violations of both signs, such as a narrow limit, would
// dominate the norm and make every other step too small.
static double get_damped_violation(const tn_inequality *row) {
    return row->violation / (1 + row->mean_square * MEAN_SQUARE_DAMPING);
}

void tn_update_multipliers(tn_dual *dual, double decrease, double smoothing, double blend) {
    double squared_norm = 0.25; // positive, so that a small subgradient can't cause a huge step
    for (uint32_t i = 0; i < dual->inequalities.count; i++) {
        squared_norm += dual->inequalities.data[i].violation *
                        get_damped_violation(&dual->inequalities.data[i]);
    }
    for (uint32_t i = 0; i < dual->cuts.active.count; i++) {
        double violation = tn_get_active_cut(&dual->cuts, i)->violation;
        squared_norm += violation * violation;
    }
    for (uint32_t i = 0; i < dual->inequalities.count; i++) {
        tn_inequality *row = &dual->inequalities.data[i];
        row->multiplier = project_multiplier(row->multiplier,
                                             get_damped_violation(row) * decrease / squared_norm);
    }
    for (uint32_t i = dual->cuts.active.count; i-- > 0;) {
        tn_cardinality_constraint *cut = tn_get_active_cut(&dual->cuts, i);
        cut->multiplier =
            project_multiplier(cut->multiplier, cut->violation * decrease / squared_norm);
        if (cut->multiplier == 0) {
            cut->is_active = false;
            dual->cuts.active.data[i] = dual->cuts.active.data[--dual->cuts.active.count];
        }
    }
    update_tangent_points(dual->linear.graph, smoothing, blend);
}

// The tangent points of a large graph are not saved, to limit memory.
static uint32_t count_saved_tangent_points(const tn_graph *graph) {
    return graph->used.count <= MAX_SAVED_TANGENT_POINTS ? graph->used.count : 0;
}

// A record holds the tangent points and dual values, two counts, the inequalities' multipliers, and
// each active cut's index and multiplier.
uint32_t tn_save_dual(tn_dual *dual) {
    tn_numbers *saved = &dual->saved;
    const tn_graph *graph = dual->linear.graph;
    uint32_t mark = saved->count;
    if (!TN_RESERVE(
            &dual->pool->memory, *saved,
            mark + 2 + dual->inequalities.count +
                2 * ((size_t)dual->cuts.active.count + count_saved_tangent_points(graph)))) {
        dual->pool->has_failed = true;
        return mark;
    }
    for (uint32_t i = 0; i < count_saved_tangent_points(graph); i++) {
        saved->data[saved->count++] = tn_get_formula(graph, graph->used.data[i])->tangent_point;
        saved->data[saved->count++] = tn_get_formula(graph, graph->used.data[i])->dual_value;
    }
    saved->data[saved->count++] = dual->inequalities.count;
    saved->data[saved->count++] = dual->cuts.active.count;
    for (uint32_t i = 0; i < dual->inequalities.count; i++) {
        saved->data[saved->count++] = dual->inequalities.data[i].multiplier;
    }
    for (uint32_t i = 0; i < dual->cuts.active.count; i++) {
        saved->data[saved->count++] = dual->cuts.active.data[i];
        saved->data[saved->count++] = tn_get_active_cut(&dual->cuts, i)->multiplier;
    }
    return mark;
}

void tn_restore_dual(tn_dual *dual, uint32_t mark) {
    TN_ASSERT(mark < dual->saved.count || dual->pool->has_failed);
    if (dual->pool->has_failed) {
        return;
    }
    const double *saved = dual->saved.data + mark;
    const tn_graph *graph = dual->linear.graph;
    for (uint32_t i = 0; i < count_saved_tangent_points(graph); i++) {
        tn_get_formula(graph, graph->used.data[i])->tangent_point = *saved++;
        tn_get_formula(graph, graph->used.data[i])->dual_value = *saved++;
    }
    dual->inequalities.count = (uint32_t)*saved++;
    uint32_t active = (uint32_t)*saved++;
    for (uint32_t i = 0; i < dual->inequalities.count; i++) {
        dual->inequalities.data[i].multiplier = *saved++;
    }
    while (dual->cuts.active.count > 0) {
        tn_cardinality_constraint *cut = tn_get_active_cut(&dual->cuts, --dual->cuts.active.count);
        cut->is_active = false;
        cut->multiplier = 0;
    }
    for (; active > 0; active--, saved += 2) {
        tn_activate_cut(&dual->cuts, (uint32_t)saved[0]);
        dual->cuts.all.data[(uint32_t)saved[0]].multiplier = saved[1];
    }
    dual->saved.count = mark;
}
