#include "enumeration.h"

// The first pass's limit on reduced cost, as a fraction of the objective's width.
#define FIRST_COST_LIMIT 0.001
#define COST_LIMIT_GROWTH 1.7

enum {
    STEPS_PER_VISIT = 200, // the minimum charge
    ENTRIES_PER_STEP = 8
};

static const tn_decisions *get_enumerated_node(const tn_enumerator *job) {
    return job->dual->linear.graph->decisions;
}

static void consume_job_steps(tn_enumerator *job, uint64_t steps) {
    job->steps_left -= job->steps_left < steps ? job->steps_left : steps;
}

// The variable work of evaluating solutions and testing conflicts.
static uint64_t get_external_work(const tn_enumerator *job) {
    return job->dual->linear.graph->work + get_enumerated_node(job)->space->domain->work;
}

// ---- Bounds ----

static void record_dual_bound(tn_enumerator *job, uint32_t index, tn_objective objective) {
    const tn_decisions *decisions = get_enumerated_node(job);
    const double *gains = job->dual->linear.gains;
    job->bounds.values[index] = tn_solve_relaxation(job->dual, objective);
    for (uint32_t at = 0; isfinite(job->bounds.values[index]) && at < decisions->live_count; at++) {
        const tn_live_socket *socket = &decisions->live[at];
        double best = gains[job->dual->best_options[socket->socket]];
        for (uint32_t i = socket->options.first; i < socket->options.end; i++) {
            job->costs.data[i].values[index] = best - gains[decisions->live_options[i]];
        }
    }
}

// Records the bound with each inequality's multiplier times `scale`, except that of `only` (an
// index or TENON_NONE), which is 1. A `scale` of 0 also clears the cuts' multipliers.
static void record_scaled_bound(tn_enumerator *job, uint32_t index, tn_objective objective,
                                double scale, uint32_t only) {
    tn_dual *dual = job->dual;
    uint32_t mark = tn_save_dual(dual);
    for (uint32_t i = 0; i < dual->inequalities.count; i++) {
        dual->inequalities.data[i].multiplier =
            i == only ? 1 : dual->inequalities.data[i].multiplier * scale;
    }
    for (uint32_t i = 0; scale == 0 && i < dual->cuts.active.count; i++) {
        tn_get_active_cut(&dual->cuts, i)->multiplier = 0;
    }
    record_dual_bound(job, index, objective);
    tn_restore_dual(dual, mark);
}

static void record_dual_bounds(tn_enumerator *job, tn_objective objective) {
    static const double SCALES[] = {0, 0.9, 1.1};
    const tn_dual *dual = job->dual;
    uint32_t count = 0;
    memset(job->costs.data, 0, get_enumerated_node(job)->live_option_count * sizeof(tn_margins));
    for (uint32_t i = 0; i < TN_BOUND_COUNT; i++) {
        job->bounds.values[i] = (double)INFINITY;
    }
    record_dual_bound(job, count++, objective);
    for (uint32_t i = 0; i < TN_COUNT_OF(SCALES); i++) {
        record_scaled_bound(job, count++, objective, SCALES[i], TENON_NONE);
    }
    job->objective_bound_count = count;
    for (uint32_t i = 0; i < dual->inequalities.count && count < TN_BOUND_COUNT; i++) {
        if (dual->inequalities.data[i].is_active) {
            record_scaled_bound(job, count++, (tn_objective){TN_ZERO, 1, 0}, 0, i);
        }
    }
}

static tn_margins compute_margins(const tn_enumerator *job, double cutoff, double cost_limit) {
    tn_margins margins = job->bounds;
    for (uint32_t i = 0; i < job->objective_bound_count; i++) {
        margins.values[i] -= cutoff;
    }
    margins.values[0] = tn_min(margins.values[0], cost_limit);
    return margins;
}

// ---- Preparing a pass ----

static bool is_cheaper_entry(const tn_enumeration_entry *a, const tn_enumeration_entry *b) {
    return a->cost.values[0] != b->cost.values[0] ? a->cost.values[0] < b->cost.values[0]
                                                  : a->option < b->option;
}

TN_DEFINE_SORT(sort_enumeration_entries, tn_enumeration_entry, is_cheaper_entry)

// Lists the options of `socket` within `cost_limit`. For each bound, their minimum cost moves to
// the owner, so that pruning accounts for it earlier.
static tn_range list_enumeration_entries(tn_enumerator *job, const tn_live_socket *socket,
                                         double cost_limit) {
    const tn_decisions *decisions = get_enumerated_node(job);
    const tn_space *space = decisions->space;
    tn_range entries = {job->entries.count, job->entries.count};
    tn_margins min = {0};
    for (uint32_t i = socket->options.first; i < socket->options.end; i++) {
        uint32_t option = decisions->live_options[i];
        if (job->costs.data[i].values[0] > cost_limit || decisions->states[option] == TN_EXCLUDED) {
            continue;
        }
        const tn_option *source = &space->options.data[option];
        tn_enumeration_entry *entry = &job->entries.data[entries.end++];
        entry->option = option;
        entry->may_conflict =
            source->uses_inventory ||
            (source->item != TENON_NONE && tn_may_have_conflicts(space->domain, source->item));
        for (uint32_t k = 0; k < TN_BOUND_COUNT; k++) {
            entry->cost.values[k] =
                job->costs.data[i].values[k] + job->subtree_costs.data[i].values[k];
            min.values[k] = entries.end - entries.first == 1
                                ? entry->cost.values[k]
                                : tn_min(min.values[k], entry->cost.values[k]);
        }
    }
    for (uint32_t k = 0; k < TN_BOUND_COUNT; k++) {
        for (uint32_t i = entries.first; i < entries.end; i++) {
            job->entries.data[i].cost.values[k] -= min.values[k];
        }
        job->subtree_costs.data[job->positions[socket->owner]].values[k] += min.values[k];
    }
    sort_enumeration_entries(job->entries.data + entries.first, entries.end - entries.first);
    job->entries.count = entries.end;
    return entries;
}

// Forced sockets come first, so that they are visited only once.
static void order_enumeration_levels(tn_enumerator *job) {
    bool *is_in_solution = job->dual->is_in_solution;
    tn_enumeration_level *levels = job->levels.data;
    tn_enumeration_level *others = levels + job->levels.count; // scratch space
    uint32_t forced = 0;
    for (uint32_t at = 0; at < job->levels.count; at++) {
        tn_enumeration_level level = levels[at];
        if (level.entries.end - level.entries.first == 1 && is_in_solution[level.owner]) {
            is_in_solution[job->entries.data[level.entries.first].option] = true;
            levels[forced++] = level;
        } else {
            others[at - forced] = level;
        }
    }
    memcpy(levels + forced, others, (job->levels.count - forced) * sizeof *levels);
    for (uint32_t at = 0; at < forced; at++) {
        is_in_solution[job->entries.data[levels[at].entries.first].option] = false;
    }
}

static void prepare_enumeration_pass(tn_enumerator *job, double cost_limit) {
    const tn_decisions *decisions = get_enumerated_node(job);
    memset(job->subtree_costs.data, 0, decisions->live_option_count * sizeof(tn_margins));
    job->entries.count = 0;
    job->levels.count = decisions->live_count - 1;
    for (uint32_t at = decisions->live_count; at-- > 1;) {
        const tn_live_socket *socket = &decisions->live[at];
        job->levels.data[at - 1] =
            (tn_enumeration_level){.socket = socket->socket,
                                   .owner = socket->owner,
                                   .entries = list_enumeration_entries(job, socket, cost_limit)};
        job->dual->best_options[socket->socket] = TENON_NONE;
    }
    order_enumeration_levels(job);
    job->dual->linear.graph->work += 4 * decisions->live_option_count;
}

// ---- Running a pass ----

static bool conflicts_with_solution(const tn_enumerator *job, uint32_t option) {
    const tn_space *space = get_enumerated_node(job)->space;
    const tn_option *options = space->options.data;
    const bool *is_in_solution = job->dual->is_in_solution;
    uint32_t item = options[option].item;
    tn_range conflicts = tn_get_conflicts(space->domain, item);
    for (uint32_t i = conflicts.first; i < conflicts.end; i++) {
        for (uint32_t at = tn_get_first_option(space, space->domain->conflicts.data[i]);
             at != TENON_NONE; at = options[at].next_with_item) {
            job->dual->linear.graph->work++;
            if (is_in_solution[at] && options[at].host == options[option].host) {
                return true;
            }
        }
    }
    uint32_t used = 0;
    for (uint32_t at = tn_get_first_option(space, item);
         options[option].uses_inventory && at != TENON_NONE; at = options[at].next_with_item) {
        used += is_in_solution[at] && options[at].uses_inventory;
        job->dual->linear.graph->work++;
    }
    return used > 0 && used >= space->inventory[tn_get_item_position(space->domain, item)];
}

static bool has_entry_conflict(tn_enumerator *job, const tn_enumeration_entry *entry) {
    if (!entry->may_conflict) {
        return false;
    }
    uint64_t before = get_external_work(job);
    bool has_conflict = conflicts_with_solution(job, entry->option);
    consume_job_steps(job, (get_external_work(job) - before) / TN_WORK_PER_STEP);
    return has_conflict;
}

// Symmetry breaking: the options of symmetric sockets must be in ascending order.
static bool is_out_of_order(const tn_enumerator *job, uint32_t socket, uint32_t option) {
    const tn_socket *sockets = get_enumerated_node(job)->space->sockets.data;
    uint32_t symmetric = sockets[socket].symmetric;
    return symmetric != TENON_NONE && job->dual->best_options[symmetric] != TENON_NONE &&
           option - sockets[socket].options.first <
               job->dual->best_options[symmetric] - sockets[symmetric].options.first;
}

// Assigns `level` its next entry within `margins`, and sets the next level's `prefix_cost`.
static bool assign_next_entry(tn_enumerator *job, tn_enumeration_level *level,
                              const tn_margins *margins) {
    for (uint32_t tried = 1; level->next < level->entries.end && job->steps_left > 0; tried++) {
        const tn_enumeration_entry *entry = &job->entries.data[level->next++];
        job->steps_left -= tried % ENTRIES_PER_STEP == 0;
        tn_margins *prefix_cost = &level[1].prefix_cost;
        bool exceeds_margin = false;
        for (uint32_t k = 0; k < TN_BOUND_COUNT; k++) {
            prefix_cost->values[k] = level->prefix_cost.values[k] + entry->cost.values[k];
            exceeds_margin |= prefix_cost->values[k] > margins->values[k];
        }
        if (prefix_cost->values[0] > margins->values[0]) {
            return false;
        }
        if (!exceeds_margin && !is_out_of_order(job, level->socket, entry->option) &&
            !has_entry_conflict(job, entry)) {
            job->dual->best_options[level->socket] = entry->option;
            job->dual->is_in_solution[entry->option] = true;
            return true;
        }
    }
    return false;
}

static void unassign_level(const tn_enumerator *job, const tn_enumeration_level *level) {
    uint32_t *best = &job->dual->best_options[level->socket];
    if (*best != TENON_NONE) {
        job->dual->is_in_solution[*best] = false;
        *best = TENON_NONE;
    }
}

static double visit_enumerated_solution(tn_enumerator *job) {
    const tn_decisions *decisions = get_enumerated_node(job);
    tn_dual *dual = job->dual;
    dual->solution.count = 1;
    for (uint32_t at = 1; at < decisions->live_count; at++) {
        uint32_t best = dual->best_options[decisions->live[at].socket];
        if (best != TENON_NONE && decisions->space->options.data[best].item != TENON_NONE) {
            dual->solution.data[dual->solution.count++] = best;
        }
    }
    uint64_t before = get_external_work(job);
    double cutoff = job->visit(job->context);
    uint64_t steps = (get_external_work(job) - before) / TN_WORK_PER_STEP;
    consume_job_steps(job, steps > STEPS_PER_VISIT ? steps : STEPS_PER_VISIT);
    return cutoff;
}

// A depth-first search over the levels. Returns false if it ran out of steps.
static bool run_enumeration_pass(tn_enumerator *job, double cost_limit, double *cutoff) {
    tn_enumeration_level *first = job->levels.data;
    tn_enumeration_level *end = first + job->levels.count;
    tn_enumeration_level *level = first;
    tn_margins margins = compute_margins(job, *cutoff, cost_limit);
    first->prefix_cost = job->subtree_costs.data[0];
    for (bool is_descending = true; job->steps_left > 0;) {
        job->steps_left--;
        if (level == end) {
            *cutoff = visit_enumerated_solution(job);
            margins = compute_margins(job, *cutoff, cost_limit);
            is_descending = false;
        } else if (!job->dual->is_in_solution[level->owner]) {
            level[1].prefix_cost = level->prefix_cost;
        } else {
            level->next = is_descending ? level->entries.first : level->next;
            unassign_level(job, level);
            is_descending = assign_next_entry(job, level, &margins);
        }
        if (!is_descending && level == first) {
            break;
        }
        level += is_descending ? 1 : -1;
    }
    for (level = first; level < end; level++) {
        unassign_level(job, level);
    }
    return job->steps_left > 0;
}

static bool reserve_enumerator(tn_enumerator *job) {
    const tn_decisions *decisions = get_enumerated_node(job);
    tn_pool *pool = job->dual->pool;
    if (!job->positions) {
        job->positions = TN_POOL_NEW(pool, uint32_t, decisions->space->options.count);
    }
    for (uint32_t i = 0; job->positions && i < decisions->live_option_count; i++) {
        job->positions[decisions->live_options[i]] = i;
    }
    return job->positions && TN_RESERVE(&pool->memory, job->costs, decisions->live_option_count) &&
           TN_RESERVE(&pool->memory, job->subtree_costs, decisions->live_option_count) &&
           TN_RESERVE(&pool->memory, job->entries, decisions->live_option_count) &&
           TN_RESERVE(&pool->memory, job->levels, 2 * (size_t)decisions->live_count);
}

bool tn_enumerate_node(tn_enumerator *job, tn_objective objective, double cutoff, double width) {
    tn_dual *dual = job->dual;
    if (!reserve_enumerator(job)) {
        return false;
    }
    record_dual_bounds(job, objective);
    while (dual->solution.count > 1) {
        dual->is_in_solution[dual->solution.data[--dual->solution.count]] = false;
    }
    uint64_t steps = job->steps_left;
    bool is_complete = false;
    double cost_limit = width * FIRST_COST_LIMIT;
    while (!is_complete && job->steps_left > 0) {
        consume_job_steps(job, get_enumerated_node(job)->live_option_count);
        prepare_enumeration_pass(job, cost_limit);
        is_complete = run_enumeration_pass(job, cost_limit, &cutoff) &&
                      cost_limit >= job->bounds.values[0] - cutoff;
        double margin = job->bounds.values[0] - cutoff;
        cost_limit = margin < cost_limit * COST_LIMIT_GROWTH * COST_LIMIT_GROWTH
                         ? margin
                         : cost_limit * COST_LIMIT_GROWTH;
    }
    dual->solution.count = 1;
    dual->linear.graph->work += 3 * (steps - job->steps_left);
    return is_complete;
}

// ---- Knapsack bound ----

enum {
    KNAPSACK_UNITS = 1024, // capacity is scaled to this; weights are rounded down
    KNAPSACK_ROW = KNAPSACK_UNITS + 1,
    // The computation can't be interrupted, so these limit how far it overruns a budget.
    MAX_KNAPSACK_SOCKETS = 256,
    MAX_KNAPSACK_OPTIONS = 16384
};

// A socket's successor is the next live socket of an assembly after its whole subtree.
static void find_socket_successors(const tn_decisions *decisions, uint32_t *successors) {
    const tn_live_socket *live = decisions->live;
    successors[0] = decisions->live_count;
    for (uint32_t at = 1; at < decisions->live_count; at++) {
        uint32_t next = at + 1;
        while (next < decisions->live_count &&
               live[next].socket < decisions->space->sockets.data[live[at].socket].end) {
            next++;
        }
        uint32_t above = at;
        while (above > 0 &&
               live[above].socket != decisions->space->options.data[live[at].owner].socket) {
            above--;
        }
        bool has_sibling = next < decisions->live_count && live[next].owner == live[at].owner;
        successors[at] = has_sibling ? next : successors[above];
    }
}

// Row `at` holds, for each remaining capacity, the minimum cost of that socket and all later ones.
static void fill_knapsack_row(tn_enumerator *job, uint32_t at, uint32_t successor,
                              double capacity) {
    tn_graph *graph = job->dual->linear.graph;
    const tn_decisions *decisions = graph->decisions;
    double *row = job->knapsack.data + (size_t)at * KNAPSACK_ROW;
    for (uint32_t remaining = 0; remaining < KNAPSACK_ROW; remaining++) {
        row[remaining] = (double)INFINITY;
    }
    for (uint32_t i = decisions->live[at].options.first; i < decisions->live[at].options.end; i++) {
        uint32_t option = decisions->live_options[i];
        double cost = job->costs.data[i].values[TN_UNPENALIZED_BOUND];
        double used = job->costs.data[i].values[job->objective_bound_count];
        if (decisions->states[option] == TN_EXCLUDED || used > capacity) {
            continue;
        }
        uint32_t units = (uint32_t)(used / capacity * ((double)KNAPSACK_UNITS - 1e-6));
        uint32_t next = decisions->first_live[option];
        const double *rest =
            job->knapsack.data + (size_t)(next == TENON_NONE ? successor : next) * KNAPSACK_ROW;
        for (uint32_t remaining = units; remaining < KNAPSACK_ROW; remaining++) {
            row[remaining] = tn_min(row[remaining], cost + rest[remaining - units]);
        }
        graph->work += KNAPSACK_UNITS / 2;
    }
}

bool tn_prune_by_knapsack(tn_enumerator *job, double cutoff) {
    const tn_decisions *decisions = job->dual->linear.graph->decisions;
    double capacity = job->bounds.values[job->objective_bound_count];
    double margin = job->bounds.values[TN_UNPENALIZED_BOUND] - cutoff;
    size_t last_row = (size_t)decisions->live_count * KNAPSACK_ROW;
    if (!isfinite(capacity + margin) || capacity <= 0 ||
        decisions->live_count > MAX_KNAPSACK_SOCKETS ||
        decisions->live_option_count > MAX_KNAPSACK_OPTIONS ||
        !TN_RESERVE(&job->dual->pool->memory, job->knapsack, last_row + KNAPSACK_ROW)) {
        return false;
    }
    uint32_t successors[MAX_KNAPSACK_SOCKETS] = {0};
    find_socket_successors(decisions, successors);
    memset(job->knapsack.data + last_row, 0, KNAPSACK_ROW * sizeof(double));
    for (uint32_t at = decisions->live_count; at-- > 0;) {
        fill_knapsack_row(job, at, successors[at], capacity);
    }
    return job->knapsack.data[KNAPSACK_UNITS] > margin;
}
