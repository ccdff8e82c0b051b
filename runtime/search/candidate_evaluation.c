// Evaluates candidate assemblies exactly, and maintains the incumbents.
#include "../base/error.h"
#include "../database/value.h"
#include "../stats/outcome.h"
#include "search_state.h"

// Values within this relative difference are equal.
#define TIE_TOLERANCE 1e-11

enum {
    MAX_VARIANTS = 4096,       // tried for one flat build
    MAX_VARIANT_WORK = 1 << 22 // for one flat build
};

double tn_get_required_score(const tenon_search *search) {
    if (search->incumbents.count < search->max_results) {
        return -(double)INFINITY;
    }
    if (search->assertion != TENON_NONE) {
        return (double)INFINITY;
    }
    double worst = search->sign * search->incumbents.data[search->max_results - 1].value;
    bool is_integer = tn_get_formula(&search->graph, search->score_formula)->is_integer;
    return worst + tn_max(fabs(worst) * TIE_TOLERANCE, is_integer ? 1 : DBL_TRUE_MIN);
}

static tenon_status evaluate_goal_conditions(tenon_search *search, bool *are_met) {
    const tenon_goal *goal = &search->goal;
    *are_met = true;
    for (uint32_t i = 0; *are_met && i < search->limits.count; i++) {
        const tenon_limit *limit = &search->limits.data[i];
        double value;
        TN_TRY(tn_evaluate_stat(search->outcome, TENON_ROOT, limit->stat, &value));
        *are_met = value >= limit->least && value <= limit->most;
    }
    for (uint32_t i = 0; *are_met && i < goal->conditions.count; i++) {
        TN_TRY(
            tn_evaluate_condition(search->outcome, TENON_ROOT, goal->conditions.data[i], are_met));
    }
    if (*are_met && goal->assertion != TENON_NONE) {
        TN_TRY(tn_evaluate_condition(search->outcome, TENON_ROOT, goal->assertion, are_met));
        *are_met = !*are_met;
    }
    return TENON_OK;
}

// Replaces an equivalent incumbent, or else the worst if the list is full, and keeps it sorted.
static void insert_incumbent(tenon_search *search, tn_build build, double value) {
    TN_ASSERT(search->incumbents.count <= search->max_results);
    uint64_t fingerprint = tn_hash_build(&search->space, build);
    uint32_t at = 0;
    while (at < search->incumbents.count &&
           search->incumbents.data[at].fingerprint != fingerprint) {
        at++;
    }
    search->graph.work += at;
    at -= at == search->max_results;
    bool is_new = at == search->incumbents.count;
    tn_incumbent entry = is_new ? (tn_incumbent){0} : search->incumbents.data[at];
    if ((!is_new && search->sign * value <= search->sign * entry.value) ||
        !TN_RESERVE(&search->pool.memory, search->incumbents, at + 1) ||
        !TN_RESERVE(&search->pool.memory, entry.build, build.count)) {
        return;
    }
    search->incumbents.count += is_new;
    entry.value = value;
    entry.fingerprint = fingerprint;
    entry.variant = build.variant;
    entry.build.count = build.count;
    for (uint32_t i = 0; i < build.count; i++) {
        entry.build.data[i] = build.options[i];
    }
    for (uint32_t i = 0; i < search->parameters.all.count; i++) {
        search->parameters.all.data[i].incumbent_argument = search->parameters.all.data[i].argument;
    }
    for (; at > 0 && search->sign * search->incumbents.data[at - 1].value < search->sign * value;
         at--) {
        search->incumbents.data[at] = search->incumbents.data[at - 1];
    }
    search->incumbents.data[at] = entry;
}

static tenon_status evaluate_build(tenon_search *search, tn_build build, bool may_store,
                                   tn_candidate_result *result) {
    const tenon_assembly *against = search->against.parts.count > 0 ? &search->against : NULL;
    double value = 0;
    int32_t is_complete;
    TN_TRY(tn_build_assembly(&search->space, build, &search->candidate));
    TN_TRY(tn_apply_parameters(search, build, &search->candidate, search->context));
    TN_TRY(
        tenon_resolve_against(search->outcome, &search->candidate, against, search->context, NULL));
    if (search->goal.assertion == TENON_NONE) {
        TN_TRY(search->goal.value == TENON_NONE
                   ? tn_evaluate_stat(search->outcome, TENON_ROOT, search->stat, &value)
                   : tn_evaluate_program(search->outcome, TENON_ROOT, search->goal.value, &value));
    }
    TN_TRY(evaluate_goal_conditions(search, &result->meets_conditions));
    result->meets_conditions &= !isnan(value);
    result->score = search->sign * value;
    if (may_store && result->meets_conditions && result->score >= tn_get_required_score(search)) {
        TN_TRY(tenon_is_complete(search->outcome, &is_complete));
        // After a failed allocation, a conflict may be undetected.
        if (is_complete && !search->pool.has_failed) {
            insert_incumbent(search, build, value);
            result->was_submitted = true;
        }
    }
    return TENON_OK;
}

static tn_candidate_result evaluate_arranged_build(tenon_search *search, tn_build build,
                                                   bool may_store) {
    tn_candidate_result result = {0};
    int64_t steps_before = search->outcome->machine.remaining_steps;
    search->pool.has_failed |= evaluate_build(search, build, may_store, &result) != TENON_OK;
    // `slots` and `cells` count the stats that the evaluator processed.
    search->graph.work +=
        32 * (uint64_t)build.count + 8 * (uint64_t)search->candidate.entry_count +
        4 * ((uint64_t)search->outcome->slots.count + search->outcome->cells.count) +
        (uint64_t)(steps_before - search->outcome->machine.remaining_steps);
    return result;
}

// ---- Flat builds ----

static tenon_status check_arrangement(tenon_search *search, tn_build build,
                                      uint32_t *variant_count) {
    tn_placement placements[TENON_MAX_PARTS];
    search->graph.work += 64 + (uint64_t)build.count * build.count;
    return tn_arrange_build(&search->space, build, placements, variant_count);
}

// Copies `build` to `options`, with at most `limit` of its flat parts that change no formula.
static tn_build limit_irrelevant_parts(const tn_space *space, tn_build build, uint32_t limit,
                                       uint32_t *options) {
    tn_build result = {options, 0, 0};
    uint32_t irrelevant_count = 0;
    uint32_t skipped_end = 0;
    for (uint32_t i = 0; i < build.count; i++) {
        const tn_option *option = &space->options.data[build.options[i]];
        if (build.options[i] >= skipped_end && option->point_class != TN_NO_POINT_CLASS &&
            !option->is_relevant && irrelevant_count++ >= limit) {
            skipped_end = option->end;
        }
        if (build.options[i] >= skipped_end) {
            options[result.count++] = build.options[i];
        }
    }
    return result;
}

// The relaxation tends to fill flat sockets with parts that only provide points. A binary search
// finds the fewest that still have an arrangement; that build is evaluated first, to win the tie.
static TN_NOINLINE void evaluate_reduced_build(tenon_search *search, tn_build build) {
    uint32_t options[TENON_MAX_PARTS];
    tn_range limits = {0, build.count};
    while (limits.first < limits.end) {
        uint32_t middle = (limits.first + limits.end) / 2;
        tn_build reduced = limit_irrelevant_parts(&search->space, build, middle, options);
        if (reduced.count == build.count || check_arrangement(search, reduced, NULL) == TENON_OK) {
            limits.end = middle;
        } else {
            limits.first = middle + 1;
        }
    }
    tn_build reduced = limit_irrelevant_parts(&search->space, build, limits.end, options);
    if (reduced.count < build.count) {
        evaluate_arranged_build(search, reduced, true);
    }
}

// All arrangements have the same value. Evaluates them until one can't enter the incumbents.
static tn_candidate_result evaluate_flat_build(tenon_search *search, tn_build build,
                                               bool may_store) {
    tn_candidate_result result = {.arrangement = TENON_POINT_TAKEN};
    uint64_t work_limit = search->graph.work + MAX_VARIANT_WORK;
    for (uint32_t variant_count = 1; build.variant < variant_count; build.variant++) {
        if (build.variant == MAX_VARIANTS || search->graph.work > work_limit) {
            if (result.arrangement == TENON_OK) {
                search->unarranged_bound = tn_max_defined(search->unarranged_bound, result.score);
            } else {
                result.arrangement = TENON_PAST_LIMIT;
            }
            break;
        }
        tenon_status status = check_arrangement(search, build, &variant_count);
        if (status == TENON_POINT_TAKEN) {
            break;
        }
        if (status != TENON_OK) {
            continue;
        }
        if (may_store && result.arrangement != TENON_OK) {
            evaluate_reduced_build(search, build);
        }
        result = evaluate_arranged_build(search, build, may_store);
        if (!result.was_submitted || result.score < tn_get_required_score(search)) {
            break;
        }
    }
    return result;
}

tn_candidate_result tn_evaluate_solution(tenon_search *search, bool may_store) {
    tn_build build = {search->dual.solution.data, search->dual.solution.count, 0};
    return tn_is_flat_space(&search->space) ? evaluate_flat_build(search, build, may_store)
                                            : evaluate_arranged_build(search, build, may_store);
}

bool tn_is_counterexample(tenon_search *search, tn_build build) {
    int32_t is_complete = 0;
    bool violates_assertion = evaluate_arranged_build(search, build, false).meets_conditions;
    search->pool.has_failed |=
        violates_assertion && tenon_is_complete(search->outcome, &is_complete) != TENON_OK;
    return is_complete && !search->pool.has_failed;
}

// ---- Parameter values ----

// Returns the index of `option` in `build`, or TENON_NONE.
static uint32_t find_build_index(tn_build build, uint32_t option) {
    tn_range range = {0, build.count};
    while (range.first < range.end) {
        uint32_t middle = (range.first + range.end) / 2;
        range = build.options[middle] < option ? (tn_range){middle + 1, range.end}
                                               : (tn_range){range.first, middle};
    }
    return range.first < build.count && build.options[range.first] == option ? range.first
                                                                             : TENON_NONE;
}

bool tn_is_parameter_in_build(const tn_parameter *parameter, tn_build build) {
    return parameter->option == TENON_NONE ||
           find_build_index(build, parameter->option) != TENON_NONE;
}

bool tn_is_parameter_applied(const tn_parameters *parameters, const tn_parameter *parameter,
                             tn_build build) {
    return parameter->id != TENON_NONE && !parameter->is_omitted &&
           (parameter->selector == TENON_NONE ||
            parameters->all.data[parameter->selector].argument > 0) &&
           tn_is_parameter_in_build(parameter, build);
}

// Applies `parameter` to `value`, the stat's or variable's current value. Flags start empty, and
// each parameter adds its member.
static bool merge_parameter_value(tenon_search *search, const tn_parameter *parameter,
                                  tn_value_type type, tenon_value *value) {
    double number = tn_get_candidate_value(&search->parameters, parameter);
    if (type.type != TENON_FLAGS) {
        *value = tn_export_constant(&search->goal.db, type, number);
        return true;
    }
    tn_ids *members = &search->member_buffer;
    if (!TN_RESERVE(&search->pool.memory, *members, (size_t)value->member_count + 1)) {
        return false;
    }
    for (members->count = 0; members->count < value->member_count; members->count++) {
        members->data[members->count] = value->members[members->count];
    }
    members->data[members->count] = parameter->member;
    members->count += number != 0;
    search->graph.work += members->count;
    *value = (tenon_value){
        .type = TENON_FLAGS, .members = members->data, .member_count = members->count};
    return true;
}

static tenon_status apply_parameter(tenon_search *search, const tn_parameter *parameter,
                                    tenon_context *context, tenon_assembly *assembly,
                                    uint32_t part) {
    const tenon_db *db = &search->goal.db;
    uint32_t id = parameter->id;
    bool is_variable = parameter->option == TENON_NONE;
    tenon_value value;
    TN_TRY(is_variable ? tenon_context_get(context, id, &value)
                       : tenon_own_get(assembly, part, id, &value));
    tn_value_type type = is_variable ? tn_get_variable_type(db, id) : tn_get_db_stat_type(db, id);
    if (!merge_parameter_value(search, parameter, type, &value)) {
        return TENON_OUT_OF_MEMORY;
    }
    return is_variable ? tenon_context_set(context, id, &value)
                       : tenon_own_set(assembly, part, id, &value);
}

static tenon_status reset_variable(const tn_parameter *parameter, tenon_context *context) {
    tenon_value value;
    TN_TRY(tenon_variable_default(context->heap.db, parameter->id, &value));
    value.member_count = parameter->is_omitted ? value.member_count : 0;
    return tenon_context_set(context, parameter->id, &value);
}

// A fused value's parameter follows the roll's, and so overwrites it.
tenon_status tn_apply_parameters(tenon_search *search, tn_build build, tenon_assembly *assembly,
                                 tenon_context *context) {
    const tn_parameters *parameters = &search->parameters;
    tn_placement placements[TENON_MAX_PARTS];
    if (parameters->all.count == 0) {
        return TENON_OK;
    }
    TN_TRY(tn_arrange_build(&search->space, build, placements, NULL));
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        if (parameters->all.data[i].option == TENON_NONE) {
            TN_TRY(reset_variable(&parameters->all.data[i], context));
        }
    }
    search->graph.work += parameters->all.count;
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        const tn_parameter *parameter = &parameters->all.data[i];
        if (!tn_is_parameter_applied(parameters, parameter, build)) {
            continue;
        }
        search->graph.work += 16;
        uint32_t index = find_build_index(build, parameter->option);
        uint32_t part = index == TENON_NONE ? TENON_NONE : placements[index].part;
        TN_TRY(apply_parameter(search, parameter, context, assembly, part));
    }
    return TENON_OK;
}
