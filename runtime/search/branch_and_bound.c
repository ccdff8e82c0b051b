// Processes one search node: propagation, relaxation, enumeration, then branching.
#include "search_state.h"

// Tuned on the benchmark packs. They affect only the speed.
enum {
    ENUMERATION_STEPS = 15000,
    FIRST_KNAPSACK_WORK = 1600000,
    KNAPSACK_BACKOFF = 10, // minimum ratio of total work to `failed_knapsack_work`
    MAX_SPLITS = 20        // on the path to one node
};

#define SPLITTING_GAP 0.4 // a split's minimum gap, as a fraction of the expected decrease

typedef enum node_status {
    NODE_CLOSED,   // pruned or fully explored
    NODE_NARROWED, // its domains shrank, so it is processed again
    NODE_OPEN
} node_status;

// ---- Propagation ----

static node_status propagate_node(tenon_search *search) {
    tn_decisions *decisions = &search->decisions;
    uint32_t before = decisions->trail_length;
    if (!tn_propagate_decisions(decisions)) {
        return NODE_CLOSED;
    }
    if (decisions->trail_length != before) {
        return NODE_NARROWED;
    }
    search->graph.work += 32;
    if (!tn_bound_graph(&search->graph) ||
        (search->assertion != TENON_NONE &&
         tn_is_always_true(tn_get_interval(&search->graph, search->assertion)))) {
        return NODE_CLOSED;
    }
    if (search->parameters.all.count > 0 &&
        (tn_fix_monotone_parameters(search) || tn_update_cells(&search->graph))) {
        return NODE_NARROWED;
    }
    if (!tn_propagate_limits(&search->graph)) {
        return NODE_CLOSED;
    }
    for (uint32_t i = 0; i < search->constraints.count; i++) {
        const tn_constraint *constraint = &search->constraints.data[i];
        if (tn_is_live(decisions, constraint->option) &&
            !tn_contains_value(tn_get_interval(&search->graph, constraint->formula), 1) &&
            !tn_exclude_option(decisions, constraint->option)) {
            return NODE_CLOSED;
        }
    }
    search->graph.work += search->constraints.count;
    return decisions->trail_length == before ? NODE_OPEN : NODE_NARROWED;
}

// ---- Enumeration ----

// Enumeration can close a node, so every solution is evaluated exactly, whatever its estimate.
static double visit_solution(void *context) {
    tenon_search *search = context;
    if (search->dual.solution.count <= TENON_MAX_PARTS &&
        tn_evaluate_solution(search, true).arrangement == TENON_PAST_LIMIT) {
        search->enumerator.steps_left = 0; // the assembly may exist, so the node must stay open
    }
    return tn_get_cutoff(search);
}

// The knapsack bound is expensive and helps only with many ties, so it starts after
// FIRST_KNAPSACK_WORK and backs off after each failure.
static bool is_closed_by_knapsack(tenon_search *search) {
    uint64_t before = search->graph.work;
    if (before < FIRST_KNAPSACK_WORK + search->failed_knapsack_work * KNAPSACK_BACKOFF ||
        search->pool.has_failed) {
        return false;
    }
    bool is_closed = tn_prune_by_knapsack(&search->enumerator, tn_get_cutoff(search));
    search->failed_knapsack_work += is_closed ? 0 : search->graph.work - before;
    search->next_enumeration_work = is_closed ? 0 : search->next_enumeration_work;
    return is_closed;
}

// Returns whether the node is closed. A failure can still find incumbents, but delays the next
// enumeration, so that failures take a bounded fraction of the work.
static bool enumerate_node(tenon_search *search) {
    uint64_t before = search->graph.work;
    search->enumerator.dual = &search->dual;
    search->enumerator.visit = visit_solution;
    search->enumerator.context = search;
    search->enumerator.steps_left = ENUMERATION_STEPS;
    if (tn_enumerate_node(&search->enumerator, search->subgradient.objective, tn_get_cutoff(search),
                          search->subgradient.width)) {
        return true;
    }
    search->next_enumeration_work = search->graph.work + (search->graph.work - before);
    return is_closed_by_knapsack(search);
}

// ---- Node processing ----

// If no undecided option is relevant, all assemblies of the node have exactly the same value, so
// one evaluation decides the ties that a bound's rounding margin would leave open.
static bool can_node_improve(tenon_search *search, bool is_only_one) {
    tn_solve_relaxation(&search->dual, search->subgradient.objective);
    tn_measure_violations(&search->dual, 1);
    if (search->dual.solution.count > TENON_MAX_PARTS) {
        return !is_only_one;
    }
    tn_candidate_result result =
        tn_evaluate_solution(search, tn_is_solution_attachable(&search->dual));
    if (result.arrangement == TENON_PAST_LIMIT && is_only_one) {
        search->unarranged_bound =
            tn_max_defined(search->unarranged_bound, tn_min(DBL_MAX, search->bound));
    }
    if (result.arrangement != TENON_OK) {
        return !is_only_one;
    }
    return !is_only_one && result.meets_conditions && result.score >= tn_get_required_score(search);
}

// Both children of a split may keep every assembly, so a small node branches on an option instead.
static bool is_worth_splitting(const tenon_search *search) {
    const tn_decisions *decisions = &search->decisions;
    const tn_subgradient *state = &search->subgradient;
    // In a flat space, each child would bisect the same runs of flat sockets again.
    if (tn_is_flat_space(&search->space) ||
        search->split_count * 4 >= decisions->live_option_count - decisions->live_count) {
        return false;
    }
    return state->split.formula != TENON_NONE && search->split_count < MAX_SPLITS &&
           state->split.gap > tn_get_expected_decrease(search, state->bound) * SPLITTING_GAP;
}

static node_status branch_on_node(tenon_search *search, uint32_t option, tn_split split) {
    return tn_enter_branch(search, option, split) ? NODE_OPEN : NODE_CLOSED;
}

// Propagates, and starts the subgradient method unless a cheaper test closes or branches the node.
static node_status begin_node(tenon_search *search) {
    node_status status = propagate_node(search);
    if (status != NODE_OPEN) {
        return status;
    }
    tn_branch_candidate open = tn_find_undecided_option(search);
    if (!tn_choose_objective(search)) {
        return NODE_CLOSED;
    }
    tn_split split = tn_split_repeated_choice(search);
    // Intervals ignore constraints. With none, branch on repeated choices before any relaxation.
    if (split.formula != TENON_NONE && open.is_relevant && search->path.count > 0 &&
        search->constraints.count == 0) {
        return branch_on_node(search, TENON_NONE, split);
    }
    if (!open.is_relevant && !tn_has_open_parameter(search, true) &&
        !can_node_improve(search,
                          open.option == TENON_NONE && !tn_has_open_parameter(search, false))) {
        return NODE_CLOSED;
    }
    search->subgradient.trail_length = search->decisions.trail_length;
    tn_begin_subgradient(search);
    return NODE_OPEN;
}

// Enumerates or branches a node that the subgradient method left open.
static node_status finish_node(tenon_search *search) {
    const tn_subgradient *state = &search->subgradient;
    uint32_t excluded_count = search->decisions.trail_length - state->trail_length;
    tn_branch_candidate choice = tn_choose_option(search);
    uint32_t parameter = tn_choose_parameter(search, choice);
    if (excluded_count * 2 > search->decisions.live_option_count ||
        (choice.option == TENON_NONE && (excluded_count > 0 || parameter == TENON_NONE))) {
        return NODE_NARROWED;
    }
    if (parameter != TENON_NONE) {
        tn_branch_on_parameter(search, parameter);
        return NODE_OPEN;
    }
    tn_split repeated = tn_split_repeated_choice(search);
    if (repeated.formula != TENON_NONE) {
        return branch_on_node(search, TENON_NONE, repeated);
    }
    // Enumeration evaluates each assembly with one argument for each parameter.
    if (search->graph.work >= search->next_enumeration_work && isfinite(state->bound) &&
        !tn_has_open_parameter(search, false) && enumerate_node(search)) {
        return NODE_CLOSED;
    }
    return branch_on_node(search, is_worth_splitting(search) ? TENON_NONE : choice.option,
                          state->split);
}

void tn_advance_branch_and_bound(tenon_search *search) {
    node_status status = NODE_CLOSED;
    if (search->subgradient.iterations_left == 0) {
        status = begin_node(search);
    } else if (tn_iterate_subgradient(search)) {
        status = search->subgradient.iterations_left > 0 ? NODE_OPEN : finish_node(search);
    } else {
        search->subgradient.iterations_left = 0;
    }
    if (status == NODE_CLOSED && !search->pool.has_failed) {
        tn_backtrack_search(search);
    }
}
