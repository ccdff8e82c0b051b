#include "parameters.h"

// A range over many orders of magnitude, far from 1, is bisected at its geometric mean. That
// isolates any double in about 100 bisections, where arithmetic means can take 2,000.
#define LARGE_RANGE_RATIO 1e6
#define SMALL_RANGE_RATIO 1e3
#define SMALL_RANGE_LIMIT 1e-4

double tn_get_parameter_value(const tn_parameters *parameters, const tn_parameter *parameter,
                              double argument) {
    if (parameter->kind == TN_PARAMETER_MULTIPLE) {
        double value = tn_round(argument * parameter->step, parameter->step, TN_ROUND_NEAREST);
        return tn_clamp_argument((tn_argument_range){-DBL_MAX, DBL_MAX}, value);
    }
    if (parameter->kind != TN_PARAMETER_ROLL) {
        return argument;
    }
    return argument == parameter->middle_index
               ? parameter->middle
               : tn_get_roll_value(parameters->db, parameter->roll,
                                   (uint64_t)argument - (argument > parameter->middle_index));
}

static double read_column(const tn_parameter *parameter, double selector_argument) {
    return parameter->column[(uint32_t)tn_max(selector_argument, 1) - 1];
}

double tn_get_candidate_value(const tn_parameters *parameters, const tn_parameter *parameter) {
    return parameter->kind == TN_PARAMETER_COLUMN
               ? read_column(parameter, parameters->all.data[parameter->selector].argument)
               : tn_get_parameter_value(parameters, parameter, parameter->argument);
}

tn_interval tn_get_parameter_interval(const tn_parameters *parameters,
                                      const tn_parameter *parameter) {
    if (parameter->kind != TN_PARAMETER_COLUMN) {
        return (tn_interval){tn_get_parameter_value(parameters, parameter, parameter->range.low),
                             tn_get_parameter_value(parameters, parameter, parameter->range.high),
                             false};
    }
    tn_argument_range rows = parameters->all.data[parameter->selector].range;
    tn_interval interval = TN_EMPTY_INTERVAL;
    for (uint32_t row = (uint32_t)rows.low; row <= (uint32_t)rows.high; row++) {
        interval = tn_join_intervals(interval, tn_make_point_interval(read_column(parameter, row)));
    }
    return interval;
}

bool tn_has_integer_values(const tn_parameters *parameters, const tn_parameter *parameter) {
    if (parameter->kind == TN_PARAMETER_ROLL) {
        const double *values = parameters->db->values.data;
        return tn_is_integer(parameter->middle) && tn_is_integer(values[parameter->roll->low]) &&
               tn_is_integer(values[parameter->roll->high]) &&
               tn_is_integer(values[parameter->roll->step]);
    }
    return parameter->kind == TN_PARAMETER_MULTIPLE && tn_is_integer(parameter->step);
}

// `low` must not be negative.
static double compute_midpoint(double low, double high) {
    if (high / LARGE_RANGE_RATIO > tn_max(low, 1)) {
        return sqrt(tn_max(low, 1)) * sqrt(high);
    }
    if (high < SMALL_RANGE_LIMIT && high > low * SMALL_RANGE_RATIO) {
        return sqrt(tn_max(low, DBL_TRUE_MIN)) * sqrt(high);
    }
    return low / 2 + high / 2;
}

void tn_bisect_range(const tn_parameter *parameter, tn_argument_range range,
                     tn_argument_range halves[2]) {
    bool is_real = parameter->kind == TN_PARAMETER_REAL;
    double midpoint = range.low >= 0    ? compute_midpoint(range.low, range.high)
                      : range.high <= 0 ? -compute_midpoint(-range.high, -range.low)
                                        : 0;
    midpoint = is_real ? midpoint : floor(midpoint);
    midpoint = midpoint >= range.low && midpoint < range.high ? midpoint + 0.0 : range.low;
    double next = nextafter(midpoint, DBL_MAX);
    halves[0] = (tn_argument_range){range.low, midpoint};
    halves[1] = (tn_argument_range){(is_real ? next : ceil(next)) + 0.0, range.high};
}

void tn_restrict_parameter(tn_parameters *parameters, tn_pool *pool, uint32_t index,
                           tn_argument_range range) {
    tn_parameter *parameter = &parameters->all.data[index];
    (void)TN_ADD(pool, parameters->trail,
                 (tn_range_change){index, parameter->split_count, parameter->range});
    parameter->range = range;
    parameter->split_count++;
    parameter->argument = tn_clamp_argument(range, parameter->argument);
}

void tn_undo_restrictions(tn_parameters *parameters, uint32_t trail_length) {
    TN_ASSERT(trail_length <= parameters->trail.count);
    while (parameters->trail.count > trail_length) {
        const tn_range_change *change = &parameters->trail.data[--parameters->trail.count];
        parameters->all.data[change->parameter].range = change->range;
        parameters->all.data[change->parameter].split_count = change->split_count;
    }
}
