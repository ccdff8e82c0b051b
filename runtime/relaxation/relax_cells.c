#include "relaxation.h"

// Above this `affine_size`, a formula is bounded by its intervals, which have no rounding error.
#define MAX_AFFINE_SIZE 1e9

// Returns the gains of `option` at both ends of each cell of `parameter`; NULL when out of memory.
static double *find_cell_gains(tn_relaxation *linear, uint32_t option, uint32_t parameter) {
    tn_pool *pool = tn_get_graph_pool(linear->graph);
    uint32_t key[] = {option, parameter};
    uint32_t index = tn_table_get(&linear->cell_sum_indexes, key, 2);
    if (index == TENON_NONE) {
        index = linear->cell_sums.count;
        uint32_t capacity = tn_get_cell_capacity(&linear->graph->parameters->all.data[parameter]);
        tn_cell_sum sum = {option, parameter, false, TN_POOL_NEW(pool, double, 2 * capacity)};
        if (!sum.gains || !TN_ADD(pool, linear->cell_sums, sum)) {
            return NULL;
        }
        tn_table_put(pool, &linear->cell_sum_indexes, key, 2, index);
    }
    tn_cell_sum *sum = &linear->cell_sums.data[index];
    if (!sum->is_active) {
        uint32_t count = tn_get_cell_count(linear->graph, parameter);
        memset(sum->gains, 0, 2 * sizeof *sum->gains * count);
        sum->is_active = true;
    }
    return sum->gains;
}

bool tn_relax_by_cells(tn_relaxation *linear, uint32_t option, const tn_formula *formula,
                       double weight, double log_weight) {
    tn_graph *graph = linear->graph;
    const tn_interval *cells = tn_get_current_cells(graph, formula);
    double *gains = cells ? find_cell_gains(linear, option, formula->parameter) : NULL;
    if (!gains) {
        return false;
    }
    uint32_t count = tn_get_cell_count(graph, formula->parameter);
    tn_formula cell = {.kind = TN_FORMULA_UNKNOWN};
    double size = 0;
    // Opposite weights on affine formulas cancel at both ends of a cell, and so throughout it.
    bool is_linear =
        log_weight == 0 && formula->affine_size > 0 && formula->affine_size < MAX_AFFINE_SIZE;
    bool is_falling = cells[0].low + cells[0].high > cells[count - 1].low + cells[count - 1].high;
    for (size_t i = 0; i < count; i++) {
        tn_interval interval = tn_intersect_intervals(cells[i], formula->interval);
        cell.interval = tn_has_no_value(interval) ? formula->interval : interval;
        double gain = tn_maximize_weighted(&cell, weight, log_weight);
        gains[2 * i + is_falling] += is_linear ? weight * cells[i].low : gain;
        gains[2 * i + !is_falling] += is_linear ? weight * cells[i].high : gain;
        size = tn_max(size, is_linear ? fabs(weight) * formula->affine_size : fabs(gain));
    }
    linear->magnitude += size + fabs(log_weight);
    graph->work += 8 + count;
    return true;
}

static tn_interval compute_gain_interval(const double *gains, uint32_t count) {
    tn_interval interval = TN_EMPTY_INTERVAL;
    for (uint32_t i = 0; i < count; i++) {
        interval = tn_join_intervals(interval, tn_make_point_interval(gains[i]));
    }
    return interval;
}

void tn_finish_cell_gains(tn_relaxation *linear) {
    for (uint32_t i = 0; i < linear->cell_sums.count; i++) {
        const tn_cell_sum *sum = &linear->cell_sums.data[i];
        if (!sum->is_active) {
            continue;
        }
        uint32_t count = tn_get_cell_count(linear->graph, sum->parameter);
        tn_interval interval = compute_gain_interval(sum->gains, 2 * count);
        double gain = interval.may_be_nan ? TN_NO_VALUE : interval.high;
        if (sum->option == TN_ROOT_OPTION) {
            tn_add_constant(linear, gain);
        } else {
            tn_add_option_gain(linear, sum->option, gain);
        }
    }
    linear->graph->work += linear->cell_sums.count;
}

// Variants 0 and 1 are the ends of the range, and 2 is its midpoint.
static double sample_range(const tn_parameter *parameter, tn_argument_range range,
                           uint32_t variant) {
    tn_argument_range halves[2];
    if (variant < 2 || range.low == range.high) {
        return variant == 0 ? range.low : range.high;
    }
    tn_bisect_range(parameter, range, halves);
    return halves[0].high;
}

// If the gains are all equal, `variant` makes successive iterations sample different arguments.
static void choose_argument(tn_parameter *parameter, uint32_t variant) {
    const tn_partition *partition = &parameter->partition;
    tn_interval interval = compute_gain_interval(partition->gains, partition->cell_count);
    double spread = tn_get_width(interval);
    uint32_t best = 0;
    while (best + 1 < partition->cell_count && partition->gains[best] != interval.high) {
        best++;
    }
    parameter->argument = spread > 0 ? sample_range(parameter, partition->cells[best],
                                                    best + 1 == partition->cell_count ? 1
                                                    : best == 0                       ? 0
                                                                                      : variant)
                                     : sample_range(parameter, parameter->range, variant);
    // Unlike `spread`, `slack` does not shrink with the range.
    parameter->branching_score = (spread > 0 ? tn_min(spread, 1e30) : 0) +
                                 ldexp(parameter->slack, -(int)parameter->split_count);
}

void tn_choose_arguments(tn_relaxation *linear, const bool *is_in_solution) {
    tn_parameters *parameters = linear->graph->parameters;
    for (uint32_t i = 0; i < linear->cell_sums.count; i++) {
        const tn_cell_sum *sum = &linear->cell_sums.data[i];
        tn_partition *partition = &parameters->all.data[sum->parameter].partition;
        for (uint32_t cell = 0;
             sum->is_active && is_in_solution[sum->option] && cell < partition->cell_count;
             cell++) {
            partition->gains[cell] +=
                tn_max(sum->gains[2 * (size_t)cell], sum->gains[2 * (size_t)cell + 1]);
        }
    }
    linear->solution_count++;
    for (uint32_t i = 0; i < parameters->all.count; i++) {
        tn_parameter *parameter = &parameters->all.data[i];
        tn_partition *partition = &parameter->partition;
        if (tn_is_parameter_open(parameter) && tn_has_current_cells(parameter)) {
            choose_argument(parameter, linear->solution_count % 3);
        }
        for (uint32_t cell = 0; cell < partition->cell_count; cell++) {
            partition->gains[cell] = 0;
        }
        parameter->slack = 0;
        linear->graph->work += 1 + partition->cell_count / 4;
    }
}
