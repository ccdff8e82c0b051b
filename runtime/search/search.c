// Implements the search functions of <tenon/search.h>. README.md describes the algorithms.
#include "../base/error.h"
#include "../database/value.h"
#include "search_state.h"

// ---- Options ----

static tenon_status check_searched_stat(const tenon_db *db, uint32_t stat, tenon_error *error) {
    if (stat >= db->stats.count) {
        return tn_report_status(error, TENON_BAD_ID);
    }
    return tn_is_scalar_type(db->stats.data[stat].type)
               ? TENON_OK
               : TN_FAIL(error, TENON_WRONG_TYPE, "'%s' is not a number",
                         tenon_stat_name(db, stat));
}

static tenon_status check_search_options(const tenon_db *db, const tenon_search_options *options,
                                         tenon_error *error) {
    const tenon_goal *goal = TN_IS_SIZED(options) ? options->goal : NULL;
    if (!TN_IS_SIZED(options) || !options->assembly || (goal && goal->base != db) ||
        (options->limit_count > 0 && !options->limits) ||
        (options->inventory_count > 0 && !options->inventory) ||
        (options->context && options->context->heap.db != db) ||
        (options->against && tn_get_assembly_db(options->against) != db)) {
        return tn_report_status(error, TENON_BAD_ARGUMENT);
    }
    if (options->against && options->against->parts.count == 0) {
        return tn_report_status(error, TENON_EMPTY);
    }
    if (options->top > TENON_MAX_TOP) {
        return TN_FAIL(error, TENON_PAST_LIMIT, "a search finds at most %d assemblies",
                       TENON_MAX_TOP);
    }
    if (!goal || (goal->value == TENON_NONE && goal->assertion == TENON_NONE)) {
        TN_TRY(check_searched_stat(db, options->stat, error));
    }
    for (uint32_t i = 0; i < options->limit_count; i++) {
        TN_TRY(check_searched_stat(db, options->limits[i].stat, error));
        if (isunordered(options->limits[i].least, options->limits[i].most)) {
            return TN_FAIL(error, TENON_BAD_VALUE, "a limit must be a number");
        }
    }
    for (uint32_t i = 0; i < options->inventory_count; i++) {
        TN_TRY(tn_report_status(error,
                                options->inventory[i] < db->items.count ? TENON_OK : TENON_BAD_ID));
    }
    return TENON_OK;
}

// The copies refer to the goal's database, which has the same ids and handles.
static tenon_status copy_search_options(tenon_search *search, const tenon_search_options *options) {
    const tenon_db *db = &search->goal.db;
    const tn_memory *memory = &search->pool.memory;
    tenon_allocator allocator = {sizeof allocator, memory->reallocate, memory->context};
    tn_assembly_init(&search->against, db, memory);
    tn_assembly_init(&search->candidate, db, memory);
    TN_TRY(tenon_outcome_create(db, &allocator, &search->start_outcome));
    TN_TRY(tenon_outcome_create(db, &allocator, &search->outcome));
    for (uint32_t i = 0; i < options->limit_count; i++) {
        (void)TN_ADD(&search->pool, search->limits, options->limits[i]);
    }
    if (options->against && tn_assembly_reserve(&search->against, options->against)) {
        tn_assembly_assign(&search->against, options->against);
    }
    if (options->context) {
        TN_TRY(tenon_context_create(db, &allocator, &search->context));
        if (TN_RESERVE(memory, search->context->heap.words, options->context->heap.words.count)) {
            TN_ASSIGN(search->context->heap.words, options->context->heap.words);
            TN_ASSIGN(search->context->values, options->context->values);
        }
    }
    return search->pool.has_failed ? TENON_OUT_OF_MEMORY : TENON_OK;
}

// ---- Setup ----

static uint64_t get_total_work(const tenon_search *search) {
    return search->domain.work + search->decisions.work + search->graph.work;
}

static bool is_setup_aborted(const tenon_search *search) {
    return get_total_work(search) > search->domain.work_limit || search->pool.has_failed;
}

// Propagates to a fixpoint. Returns false if the root node is infeasible.
static bool propagate_root_decisions(tenon_search *search) {
    tn_decisions *decisions = &search->decisions;
    if (search->space.options.count == 0 || !tn_init_decisions(decisions, &search->space)) {
        return false;
    }
    for (uint32_t before = TENON_NONE;
         decisions->trail_length != before && !is_setup_aborted(search);) {
        before = decisions->trail_length;
        if (!tn_propagate_decisions(decisions)) {
            return false;
        }
    }
    return true;
}

static tenon_status build_space_and_problem(tenon_search *search,
                                            const tenon_search_options *options, bool may_flatten,
                                            tenon_error *error) {
    if (!is_setup_aborted(search)) {
        TN_TRY(tn_unfold_space(&search->space, &search->domain, options->inventory,
                               options->inventory_count, may_flatten, error));
    }
    search->lacks_relevant_parts = search->space.is_truncated;
    search->is_finished = is_setup_aborted(search) || !propagate_root_decisions(search);
    if (!search->is_finished && !is_setup_aborted(search)) {
        tn_build_problem(search);
    }
    return TENON_OK;
}

static tenon_status set_up_search(tenon_search *search, const tenon_search_options *options,
                                  tenon_error *error) {
    uint64_t steps =
        options->max_setup_steps > 0 ? options->max_setup_steps : TENON_DEFAULT_SETUP_STEPS;
    TN_TRY(tn_report_status(error, copy_search_options(search, options)));
    TN_TRY(tn_init_domain(&search->domain, &search->pool, &search->goal.db, search->goal.index,
                          options->assembly, tn_convert_steps_to_work(steps, TN_WORK_PER_STEP),
                          error));
    search->domain.covers_detached = search->goal.assertion != TENON_NONE;
    TN_TRY(tenon_resolve_against(search->start_outcome, &search->domain.start,
                                 options->against ? &search->against : NULL, search->context,
                                 error));
    TN_TRY(build_space_and_problem(search, options, true, error));
    if (search->needs_tree) {
        // Discards the problem, except for its work count. The pool keeps the memory.
        search->domain.work = get_total_work(search);
        search->decisions = (tn_decisions){0};
        search->graph = (tn_graph){0};
        search->parameters.by_key = (tn_table){0};
        search->parameters.all.count = 0;
        TN_TRY(build_space_and_problem(search, options, false, error));
    }
    if (search->pool.has_failed) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    return is_setup_aborted(search)
               ? TN_FAIL(error, TENON_PAST_LIMIT, "search setup exceeds the limit of %llu steps",
                         (unsigned long long)steps)
               : TENON_OK;
}

// ---- Public API ----

tenon_status tenon_search_create(const tenon_db *db, const tenon_search_options *options,
                                 const tenon_allocator *allocator, tenon_search **search,
                                 tenon_error *error) {
    tn_memory memory;
    *search = NULL;
    TN_TRY(tn_report_status(error, tn_memory_init(&memory, allocator)));
    TN_TRY(check_search_options(db, options, error));
    tenon_search *created = tn_allocate(&memory, sizeof *created);
    if (!created) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    tn_pool_init(&created->pool, &memory);
    created->goal =
        options->goal
            ? *options->goal
            : (tenon_goal){.base = db, .db = *db, .value = TENON_NONE, .assertion = TENON_NONE};
    created->parameters =
        (tn_parameters){.db = &created->goal.db, .free_values = created->goal.free_values};
    created->stat = options->stat;
    created->sign = options->minimize ? -1 : 1;
    created->max_results = options->top > 0 ? options->top : 1;
    created->assertion = TENON_NONE;
    created->bound = (double)INFINITY;
    created->unarranged_bound = TN_NO_VALUE;
    tenon_status status = set_up_search(created, options, error);
    if (status == TENON_OK) {
        *search = created;
    } else {
        tenon_search_destroy(created);
    }
    return status;
}

void tenon_search_destroy(tenon_search *search) {
    if (search) {
        tn_memory memory = search->pool.source;
        tn_pool_release(&search->pool);
        tn_free(&memory, search, sizeof *search);
    }
}

tenon_status tenon_search_run(tenon_search *search, uint64_t steps) {
    uint64_t start = get_total_work(search) / TN_WORK_PER_STEP;
    while (!search->is_finished && !search->pool.has_failed &&
           get_total_work(search) / TN_WORK_PER_STEP - start < steps) {
        tn_advance_branch_and_bound(search);
    }
    return search->pool.has_failed ? TENON_OUT_OF_MEMORY
           : search->is_finished   ? TENON_OK
                                   : TENON_OUT_OF_STEPS;
}

// The maximum over the incumbents, the current node and the unexplored children on `path`.
static double compute_global_bound(const tenon_search *search) {
    if (search->lacks_relevant_parts || search->pool.has_failed) {
        return (double)INFINITY;
    }
    double bound = search->is_finished ? -(double)INFINITY : search->bound;
    for (uint32_t i = 0; i < search->path.count; i++) {
        bound = search->path.data[i].is_second_child ? bound
                                                     : tn_max(bound, search->path.data[i].bound);
    }
    bound = tn_max_defined(bound, search->unarranged_bound >= DBL_MAX ? (double)INFINITY
                                                                      : search->unarranged_bound);
    if (search->incumbents.count > 0) {
        return tn_max(bound, search->sign * search->incumbents.data->value);
    }
    return search->is_finished && isnan(search->unarranged_bound) ? TN_NO_VALUE : bound;
}

// A result in a truncated space can tie with omitted assemblies that also belong in the results.
static bool omits_tied_results(const tenon_search *search) {
    return search->space.is_truncated && search->incumbents.count > 0 &&
           search->sign * search->incumbents.data->value >= tn_get_required_score(search);
}

tenon_status tenon_search_get(const tenon_search *search, tenon_search_info *info) {
    TN_TRY(TN_CHECK_GET(true, info));
    info->result_count = search->incumbents.count;
    info->proven =
        search->is_finished && !search->lacks_relevant_parts && !search->pool.has_failed &&
        !(search->unarranged_bound >= tn_get_required_score(search)) && !omits_tied_results(search);
    info->bound = search->sign * compute_global_bound(search) + 0.0;
    info->steps = get_total_work(search) / TN_WORK_PER_STEP;
    return TENON_OK;
}

uint32_t tenon_search_uses_roll_middles(const tenon_search *search) {
    const tenon_db *db = &search->goal.db;
    for (uint32_t at = 0; search->is_stat_read && at < search->space.options.count; at++) {
        const tn_option *option = &search->space.options.data[at];
        tn_list rolls = tn_get_list(
            db, option->item == TENON_NONE ? 0 : tn_get_item_traits(db, option->item)->rolls);
        for (uint32_t i = 0; i < rolls.count; i++) {
            uint32_t stat = db->rolls.data[rolls.data[i]].stat;
            if (search->is_stat_read[stat] &&
                (option->start_part == TENON_NONE ||
                 !tn_find_instance_value(&search->domain.start, option->start_part, stat))) {
                return 1;
            }
        }
    }
    return 0;
}

tenon_status tenon_search_result(const tenon_search *search, uint32_t index,
                                 tenon_assembly *assembly, double *value) {
    if (index >= search->incumbents.count) {
        return TENON_BAD_ID;
    }
    const tn_incumbent *incumbent = &search->incumbents.data[index];
    tn_build build = {incumbent->build.data, incumbent->build.count, incumbent->variant};
    if (assembly) {
        TN_TRY(tn_get_assembly_db(assembly) == search->goal.base
                   ? tn_build_assembly(&search->space, build, assembly)
                   : TENON_BAD_ARGUMENT);
    }
    if (value) {
        *value = incumbent->value;
    }
    return TENON_OK;
}
