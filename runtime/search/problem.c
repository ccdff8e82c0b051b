// Builds the objective and the constraints of a search from its goal.
#include "../base/memory.h"
#include "search_state.h"

enum {
    MAX_CONSTRAINT_DEPTH = 32 // of nested `and` and `not`
};

typedef struct comparison {
    uint32_t lesser;
    uint32_t greater;
    bool is_strict;
} comparison;

// If formula `index` is a comparison, sets `*result` to the inequality that makes it equal `truth`.
static bool read_comparison(const tn_graph *graph, uint32_t index, bool truth, comparison *result) {
    const tn_formula *formula = tn_get_formula(graph, index);
    for (uint32_t depth = 0;
         depth < MAX_CONSTRAINT_DEPTH && formula->kind == TN_FORMULA_INSTRUCTION &&
         formula->opcode == TN_DO_NOT;
         depth++) {
        formula = tn_get_formula(graph, formula->a);
        truth = !truth;
    }
    *result = (comparison){truth ? formula->a : formula->b, truth ? formula->b : formula->a,
                           (formula->opcode == TN_DO_LESS) == truth};
    return formula->kind == TN_FORMULA_INSTRUCTION &&
           (formula->opcode == TN_DO_LESS || formula->opcode == TN_DO_LESS_EQUAL);
}

// Returns true on the first visit. Both operands of an `and` can share a formula, which would
// otherwise double the work at each level.
static bool mark_constraint_visited(tenon_search *search, uint32_t option, uint32_t index) {
    uint32_t key[] = {option, index};
    search->graph.work += 32;
    if (tn_table_get(&search->visited_constraints, key, 2) != TENON_NONE) {
        return false;
    }
    tn_table_put(&search->pool, &search->visited_constraints, key, 2, 0);
    return !search->pool.has_failed;
}

// Splits an `and` into its operands, and an `==` into two inequalities.
static void add_goal_constraint(tenon_search *search, uint32_t option, uint32_t index,
                                uint32_t depth) {
    tn_graph *graph = &search->graph;
    tn_formula formula = *tn_get_formula(graph, index);
    if (index == TN_ONE || !mark_constraint_visited(search, option, index)) {
        return;
    }
    if (depth < MAX_CONSTRAINT_DEPTH && formula.kind == TN_FORMULA_SELECT && formula.b == TN_ZERO) {
        add_goal_constraint(search, option, formula.c, depth + 1);
        add_goal_constraint(search, option, formula.a, depth + 1);
    } else if (depth < MAX_CONSTRAINT_DEPTH && formula.kind == TN_FORMULA_INSTRUCTION &&
               formula.opcode == TN_DO_EQUAL) {
        add_goal_constraint(search, option,
                            tn_apply_opcode(graph, TN_DO_LESS_EQUAL, formula.a, formula.b),
                            MAX_CONSTRAINT_DEPTH);
        add_goal_constraint(search, option,
                            tn_apply_opcode(graph, TN_DO_LESS_EQUAL, formula.b, formula.a),
                            MAX_CONSTRAINT_DEPTH);
    } else {
        (void)TN_ADD(&search->pool, search->constraints, (tn_constraint){option, index});
    }
}

static void add_limit_constraints(tenon_search *search, tn_lowering *job,
                                  const tenon_limit *limit) {
    tn_graph *graph = &search->graph;
    uint32_t value = job->lower_stat(job, TN_ROOT_OPTION, limit->stat, TENON_NONE);
    uint32_t min = tn_make_constant(graph, tn_max(limit->least, -DBL_MAX));
    uint32_t max = tn_make_constant(graph, tn_min(limit->most, DBL_MAX));
    add_goal_constraint(search, TN_ROOT_OPTION,
                        tn_apply_opcode(graph, TN_DO_LESS_EQUAL, min, value), 0);
    add_goal_constraint(search, TN_ROOT_OPTION,
                        tn_apply_opcode(graph, TN_DO_LESS_EQUAL, value, max), 0);
}

// If the assertion is a comparison, the search maximizes its violation.
static void derive_assertion_score(tenon_search *search) {
    tn_graph *graph = &search->graph;
    comparison negation;
    search->score_formula = TN_ZERO;
    search->violation_threshold = -(double)INFINITY;
    if (!read_comparison(graph, search->assertion, false, &negation)) {
        return;
    }
    tn_interval lesser = tn_get_interval(graph, negation.lesser);
    tn_interval greater = tn_get_interval(graph, negation.greater);
    search->sign = tn_is_exact(greater) ? -1 : 1;
    search->score_formula =
        tn_is_exact(greater) ? negation.lesser
        : tn_is_exact(lesser)
            ? negation.greater
            : tn_apply_opcode(graph, TN_DO_SUBTRACT, negation.greater, negation.lesser);
    double level = tn_is_exact(greater) ? -greater.low : tn_is_exact(lesser) ? lesser.low : 0;
    level = negation.is_strict ? nextafter(level, DBL_MAX) : level;
    search->violation_threshold =
        tn_get_formula(graph, search->score_formula)->is_integer ? ceil(level) : level;
    if (tn_get_interval(graph, search->score_formula).may_be_nan &&
        !tn_get_interval(graph, search->assertion).may_be_nan) {
        search->score_formula = TN_ZERO; // the difference could overflow
        search->violation_threshold = -(double)INFINITY;
    }
}

static void lower_goal(tenon_search *search, tn_lowering *job) {
    const tenon_goal *goal = &search->goal;
    if (goal->assertion != TENON_NONE) {
        search->assertion = tn_lower_program(job, TN_ROOT_OPTION, goal->assertion);
        derive_assertion_score(search);
        tn_get_formula(&search->graph, search->assertion)->is_used = true;
    } else {
        search->score_formula = goal->value == TENON_NONE
                                    ? job->lower_stat(job, TN_ROOT_OPTION, search->stat, TENON_NONE)
                                    : tn_lower_program(job, TN_ROOT_OPTION, goal->value);
    }
    tn_get_formula(&search->graph, search->score_formula)->is_used = true;
    for (uint32_t i = 0; i < search->limits.count; i++) {
        add_limit_constraints(search, job, &search->limits.data[i]);
    }
    for (uint32_t i = 0; i < goal->conditions.count; i++) {
        add_goal_constraint(search, TN_ROOT_OPTION,
                            tn_lower_program(job, TN_ROOT_OPTION, goal->conditions.data[i]), 0);
    }
}

// These constraints only prune: evaluation also checks that an assembly is complete.
static void lower_requirements(tenon_search *search, tn_lowering *job) {
    const tenon_db *db = &search->goal.db;
    for (uint32_t i = 0; i < search->decisions.live_option_count; i++) {
        uint32_t option = search->decisions.live_options[i];
        uint32_t item = search->space.options.data[option].item;
        tn_list needs =
            tn_get_list(db, item == TENON_NONE ? 0 : tn_get_item_traits(db, item)->requirements);
        for (uint32_t j = 0; j < needs.count && !tn_is_graph_exhausted(job->graph); j++) {
            add_goal_constraint(search, option, tn_lower_program(job, option, needs.data[j]), 0);
        }
    }
}

static void mark_constraints_used(tenon_search *search) {
    for (uint32_t i = 0; i < search->constraints.count; i++) {
        tn_get_formula(&search->graph, search->constraints.data[i].formula)->is_used = true;
    }
    tn_mark_used_formulas(&search->graph);
}

// An option is relevant if the goal or a condition has a term in its subtree. Returns whether they
// have an unknown formula, which makes every option relevant.
static bool mark_relevant_options(tenon_search *search) {
    const tn_graph *graph = &search->graph;
    tn_option *options = search->space.options.data;
    bool has_unknown = false;
    for (uint32_t i = 0; i < graph->used.count; i++) {
        const tn_formula *formula = tn_get_formula(graph, graph->used.data[i]);
        has_unknown |= formula->kind == TN_FORMULA_UNKNOWN;
        if (formula->kind == TN_FORMULA_PARAMETER) {
            search->parameters.all.data[formula->parameter].affects_goal = true;
        }
        tn_range terms = formula->terms;
        for (uint32_t j = terms.first; j < terms.end; j++) {
            options[graph->terms.data[j].option].is_relevant = true;
        }
    }
    for (uint32_t at = search->space.options.count; at-- > 0;) {
        options[at].is_relevant |= has_unknown;
        options[options[at].parent].is_relevant |= options[at].is_relevant;
    }
    return has_unknown;
}

// For tn_split_repeated_choice.
static void find_repeated_choices(tenon_search *search) {
    const tn_graph *graph = &search->graph;
    tn_formula *formulas = graph->formulas.data;
    formulas[search->score_formula].use_count = 1;
    for (uint32_t i = graph->used.count; i-- > 0;) {
        const tn_formula *formula = &formulas[graph->used.data[i]];
        formulas[formula->a].use_count += formula->use_count;
        formulas[formula->b].use_count += formula->use_count;
        formulas[formula->c].use_count += formula->use_count;
        if (formula->is_choice && !formula->is_local && formula->use_count > 2 &&
            formula->terms.end - formula->terms.first > 1) {
            (void)TN_ADD(&search->pool, search->repeated_choices, graph->used.data[i]);
        }
    }
}

static void limit_permanently(tn_formula *formula, double min, double max) {
    formula->limits.low = formula->limits.is_set ? tn_max(formula->limits.low, min) : min;
    formula->limits.high = formula->limits.is_set ? tn_min(formula->limits.high, max) : max;
    formula->limits.is_set = true;
}

static void dualize_constraint(tenon_search *search, const tn_constraint *constraint,
                               uint32_t open_sockets) {
    const tn_graph *graph = &search->graph;
    comparison result;
    if (!read_comparison(graph, constraint->formula, true, &result)) {
        return;
    }
    tn_inequality row = {
        .option = constraint->option, .lesser = result.lesser, .greater = result.greater};
    tn_add_inequality(&search->dual, row, open_sockets);
    tn_formula *lesser = tn_get_formula(graph, result.lesser);
    tn_formula *greater = tn_get_formula(graph, result.greater);
    if (!tn_is_selected(&search->decisions, constraint->option)) {
        return;
    }
    if (greater->kind == TN_FORMULA_CONSTANT) {
        limit_permanently(lesser, -DBL_MAX, greater->interval.high);
    } else if (lesser->kind == TN_FORMULA_CONSTANT) {
        limit_permanently(greater, lesser->interval.low, DBL_MAX);
    }
}

// Code that was not lowered may read any parameter, and an exhausted graph may lack a `requires`.
static void add_skipped_parameters(tenon_search *search, tn_lowering *job, bool is_goal_unknown) {
    bool is_exhausted = tn_is_graph_exhausted(job->graph);
    if (is_exhausted) {
        add_goal_constraint(search, TN_ROOT_OPTION, TN_UNKNOWN, 0);
    }
    if (is_exhausted || job->has_skipped_code) {
        tn_make_all_parameters(job);
    }
    for (uint32_t i = 0; i < search->parameters.all.count; i++) {
        search->parameters.all.data[i].affects_goal |= is_goal_unknown;
    }
}

// Builds the graph and the constraints. Returns false when out of memory.
static bool lower_problem(tenon_search *search) {
    tn_lowering job;
    search->visited_constraints = (tn_table){0};
    search->constraints.count = search->repeated_choices.count = 0;
    if (!tn_init_graph(&search->graph, &search->decisions, &search->parameters,
                       &search->start_outcome->machine.heap) ||
        !tn_init_lowering(&job, &search->graph, search->start_outcome)) {
        return false;
    }
    lower_goal(search, &job);
    mark_constraints_used(search);
    bool is_goal_unknown = mark_relevant_options(search);
    find_repeated_choices(search);
    if (search->assertion != TN_ONE) {
        lower_requirements(search, &job);
    }
    tn_add_structure_constraints(search, &job);
    if (search->goal.free_values) {
        add_skipped_parameters(search, &job, is_goal_unknown);
    }
    mark_constraints_used(search);
    tn_index_dependents(&search->graph);
    search->is_stat_read = job.is_indexed;
    search->needs_tree = tn_depends_on_arrangement(&job);
    search->lacks_relevant_parts =
        search->space.is_truncated && !tn_are_truncated_parts_irrelevant(&job);
    return !search->pool.has_failed;
}

// Keeps the parameters' ranges and the work count.
static void discard_graph(tenon_search *search) {
    search->domain.work += search->graph.work;
    for (uint32_t i = 0; i < search->space.options.count; i++) {
        search->space.options.data[i].is_relevant = false;
    }
    for (uint32_t i = 0; i < search->parameters.all.count; i++) {
        tn_parameter *parameter = &search->parameters.all.data[i];
        parameter->dependents.count = 0;
        parameter->affects_goal = parameter->is_repeated = false;
        parameter->partition = (tn_partition){0};
    }
}

// A parameter that presolve fixes is a constant in the second graph, which then bounds as tightly
// and as quickly as one with no parameters.
static bool lower_and_presolve(tenon_search *search) {
    if (!lower_problem(search)) {
        return false;
    }
    const tn_graph *graph = &search->graph;
    if (search->assertion == TENON_NONE || search->parameters.all.count == 0 ||
        search->needs_tree || !tn_presolve_parameters(search, graph->work_limit / 4) ||
        graph->work > graph->work_limit / 2) {
        return !search->pool.has_failed;
    }
    discard_graph(search);
    return lower_problem(search);
}

void tn_build_problem(tenon_search *search) {
    search->stable_options = TN_POOL_NEW(&search->pool, uint32_t, search->space.sockets.count);
    if (!lower_and_presolve(search) || !tn_init_dual(&search->dual, &search->graph)) {
        return;
    }
    uint32_t open_sockets = tn_count_open_sockets(&search->decisions);
    for (uint32_t i = 0; i < search->constraints.count; i++) {
        dualize_constraint(search, &search->constraints.data[i], open_sockets);
    }
    const tn_formula *formula = tn_get_formula(&search->graph, search->score_formula);
    double size = tn_get_magnitude(formula->interval);
    // Keeps the multipliers on the same scale when the objective becomes logarithmic.
    search->score_scale = formula->is_product && size > 1e-100 && size < 1e100 ? size / 2 : 1;
}

// ---- Queries from the compiler ----

bool tn_list_fused_values(const tenon_search *search, const tn_memory *memory, tn_ids *stats,
                          tn_ids *items) {
    const tn_parameters *parameters = &search->parameters;
    stats->count = items->count = 0;
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        const tn_parameter *parameter = &parameters->all.data[i];
        if (parameter->selector != TENON_NONE &&
            parameters->all.data[parameter->selector].is_fusion_selector &&
            !(TN_APPEND(memory, *stats, parameter->id) &&
              TN_APPEND(memory, *items, search->space.options.data[parameter->option].item))) {
            return false;
        }
    }
    stats->count = tn_sort_ids(stats->data, stats->count);
    items->count = tn_sort_ids(items->data, items->count);
    return true;
}

// Whether the program reads anything that a part could change.
static bool depends_on_parts(const tenon_db *db, uint32_t program) {
    const tn_program *code = &db->programs.data[program];
    for (uint32_t i = code->first; i < code->first + code->count; i++) {
        tn_instruction instruction = db->code.data[i];
        if (instruction.opcode < TN_DO_READ_OWN || instruction.opcode > TN_DO_READ_WORN ||
            instruction.opcode == TN_DO_READ_VARIABLE) {
            continue;
        }
        const tn_stat_traits *traits =
            instruction.opcode == TN_DO_READ_OWN ? &db->stat_traits.data[instruction.k] : NULL;
        if (!traits || !traits->is_state || traits->min_program != TENON_NONE ||
            traits->max_program != TENON_NONE) {
            return true;
        }
    }
    return false;
}

// The space has no assembly with an empty `required` point.
static bool has_every_assembly(const tenon_search *search) {
    for (uint32_t i = 0; i < search->space.sockets.count; i++) {
        if (search->space.sockets.data[i].flags & TN_JOINT_REQUIRED) {
            return false;
        }
    }
    return !search->lacks_relevant_parts;
}

tn_interval tn_bound_goal_value(const tenon_search *search) {
    return !search->is_finished && (has_every_assembly(search) ||
                                    !depends_on_parts(&search->goal.db, search->goal.value))
               ? tn_get_interval(&search->graph, search->score_formula)
               : TN_ANY_INTERVAL;
}
