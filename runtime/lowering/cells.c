#include "graph.h"

enum {
    // Interval arithmetic overestimates a formula that reads a parameter twice, in proportion to
    // the width of the range. Each cell of such a parameter is bisected this many more times.
    REFINEMENT_DEPTH = 4,
    CELL_ALLOCATION_WORK = 4,
    MAX_CELL_UPDATE_WORK = 1000000 // in one call, so that the budget is checked in between
};

void tn_index_dependents(tn_graph *graph) {
    for (uint32_t i = 0; i < graph->used.count; i++) {
        const tn_formula *formula = tn_get_formula(graph, graph->used.data[i]);
        if (formula->is_univariate) {
            tn_parameter *parameter = &graph->parameters->all.data[formula->parameter];
            uint32_t varying_count = (uint32_t)tn_get_formula(graph, formula->a)->is_univariate +
                                     tn_get_formula(graph, formula->b)->is_univariate +
                                     tn_get_formula(graph, formula->c)->is_univariate;
            parameter->is_repeated |= varying_count > 1;
            (void)TN_ADD(tn_get_graph_pool(graph), parameter->dependents, graph->used.data[i]);
        }
    }
}

static void bound_dependents(tn_graph *graph, tn_parameter *parameter, tn_argument_range range) {
    tn_argument_range saved_range = parameter->range;
    parameter->range = range;
    for (uint32_t i = 0; i < parameter->dependents.count; i++) {
        tn_bound_formula(graph, tn_get_formula(graph, parameter->dependents.data[i]));
    }
    parameter->range = saved_range;
}

// Bisects `range` until `depth` is 0, and joins the intervals of each piece into its cell. Each
// piece at `cell_depth`, or single argument above it, starts a cell.
static void add_cells(tn_graph *graph, tn_parameter *parameter, tn_argument_range range,
                      uint32_t depth, uint32_t cell_depth) {
    bool is_leaf = depth == 0 || !(range.low < range.high);
    tn_partition *partition = &parameter->partition;
    if (depth == cell_depth || (is_leaf && depth > cell_depth)) {
        for (uint32_t i = 0; i < parameter->dependents.count; i++) {
            tn_get_formula(graph, parameter->dependents.data[i])->cells[partition->cell_count] =
                TN_EMPTY_INTERVAL;
        }
        partition->cells[partition->cell_count++] = range;
    }
    if (!is_leaf) {
        tn_argument_range halves[2];
        tn_bisect_range(parameter, range, halves);
        add_cells(graph, parameter, halves[0], depth - 1, cell_depth);
        add_cells(graph, parameter, halves[1], depth - 1, cell_depth);
        return;
    }
    bound_dependents(graph, parameter, range);
    for (uint32_t i = 0; i < parameter->dependents.count; i++) {
        tn_formula *formula = tn_get_formula(graph, parameter->dependents.data[i]);
        tn_interval *cell = &formula->cells[partition->cell_count - 1];
        *cell = tn_join_intervals(*cell, formula->interval);
    }
}

// Returns false when out of memory.
static bool allocate_cells(tn_graph *graph, tn_parameter *parameter) {
    tn_pool *pool = tn_get_graph_pool(graph);
    uint32_t capacity = tn_get_cell_capacity(parameter);
    if (!parameter->partition.cells) {
        parameter->partition.cells = TN_POOL_NEW(pool, tn_argument_range, capacity);
        parameter->partition.gains = TN_POOL_NEW(pool, double, capacity);
        for (uint32_t i = 0; i < parameter->dependents.count; i++) {
            tn_get_formula(graph, parameter->dependents.data[i])->cells =
                TN_POOL_NEW(pool, tn_interval, capacity);
            graph->work += (uint64_t)CELL_ALLOCATION_WORK * capacity;
        }
    }
    return !pool->has_failed;
}

bool tn_update_cells(tn_graph *graph) {
    uint64_t work_limit = graph->work + MAX_CELL_UPDATE_WORK;
    bool has_changed = false;
    for (uint32_t i = 0; i < graph->parameters->all.count && graph->work < work_limit; i++) {
        tn_parameter *parameter = &graph->parameters->all.data[i];
        if (tn_is_parameter_open(parameter) && !tn_has_current_cells(parameter) &&
            allocate_cells(graph, parameter)) {
            parameter->partition.range = parameter->range;
            parameter->partition.cell_count = 0;
            uint32_t extra = parameter->is_repeated ? REFINEMENT_DEPTH : 0;
            add_cells(graph, parameter, parameter->range, TN_CELL_DEPTH + extra, extra);
            has_changed = true;
        }
    }
    return has_changed;
}

static bool can_hold_in_range(tn_graph *graph, uint32_t condition, tn_argument_range range) {
    const tn_formula *formula = tn_get_formula(graph, condition);
    bound_dependents(graph, &graph->parameters->all.data[formula->parameter], range);
    return tn_contains_value(formula->interval, 1);
}

// Returns the new lower end of the range if `side` is 0, or the new upper end if it is 1.
static double shave_side(tn_graph *graph, uint32_t condition, tn_argument_range range,
                         uint32_t side) {
    const tn_parameter *parameter =
        &graph->parameters->all.data[tn_get_formula(graph, condition)->parameter];
    double end = side == 0 ? range.low : range.high;
    if (can_hold_in_range(graph, condition, (tn_argument_range){end, end})) {
        return end;
    }
    while (range.low < range.high) {
        tn_argument_range halves[2];
        tn_bisect_range(parameter, range, halves);
        range = halves[can_hold_in_range(graph, condition, halves[side]) ? side : 1 - side];
    }
    return range.low;
}

void tn_shave_range(tn_graph *graph, uint32_t condition) {
    uint32_t index = tn_get_formula(graph, condition)->parameter;
    tn_argument_range range = graph->parameters->all.data[index].range;
    tn_argument_range shaved = {shave_side(graph, condition, range, 0), range.high};
    shaved.high = shave_side(graph, condition, shaved, 1);
    if (shaved.low != range.low || shaved.high != range.high) {
        tn_restrict_parameter(graph->parameters, tn_get_graph_pool(graph), index, shaved);
    }
}
