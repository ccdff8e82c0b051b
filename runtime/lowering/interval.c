#include "interval.h"

// A relative error, for functions that are not correctly rounded and so not exactly monotone.
#define MONOTONICITY_ERROR 1e-14

tn_interval tn_make_interval(double low, double high, double slack, bool may_be_nan) {
    low -= slack;
    high += slack;
    if (TN_LIKELY(low >= -DBL_MAX && high <= DBL_MAX)) {
        return (tn_interval){low, high, may_be_nan};
    }
    return (tn_interval){low >= -DBL_MAX ? tn_min(low, DBL_MAX) : -DBL_MAX,
                         high <= DBL_MAX ? tn_max(high, -DBL_MAX) : DBL_MAX, true};
}

void tn_init_calculator(tn_calculator *calculator, const tn_heap *heap) {
    *calculator = (tn_calculator){.heap = heap, .db = *heap->db};
    calculator->db.code.data = calculator->code;
}

double tn_calculate(tn_calculator *calculator, tn_opcode opcode, uint32_t k, double b, double c) {
    double registers[] = {b, c};
    calculator->code[0] = (tn_instruction){(uint8_t)opcode, 0, 0, 1, k};
    tn_machine machine = {.heap = {&calculator->db, NULL, calculator->heap->words}};
    tn_execute_expression(&machine, 0, 0, registers);
    return registers[0];
}

static tn_interval bound_corners(double a, double b, double c, double d, double relative_error) {
    double low = tn_min(tn_min(a, b), tn_min(c, d));
    double high = tn_max(tn_max(a, b), tn_max(c, d));
    if (relative_error == 0) {
        return tn_make_interval(low, high, 0, false);
    }
    return isnan(a + b + c + d) ? TN_ANY_INTERVAL
                                : tn_make_interval(low - fabs(low) * relative_error,
                                                   high + fabs(high) * relative_error, 0, false);
}

static tn_interval bound_quotient(tn_interval b, tn_interval c) {
    if (!tn_contains_value(c, 0)) {
        return bound_corners(b.low / c.low, b.low / c.high, b.high / c.low, b.high / c.high, 0);
    }
    if (c.low == c.high) {
        return tn_make_point_interval(TN_NO_VALUE);
    }
    bool is_positive = c.low == 0 && b.low >= 0;
    return (tn_interval){is_positive ? tn_min(b.low / c.high, DBL_MAX) : -DBL_MAX, DBL_MAX, true};
}

static tn_interval bound_absolute_value(tn_interval b) {
    return (tn_interval){tn_contains_value(b, 0) ? 0 : tn_min(fabs(b.low), fabs(b.high)),
                         tn_get_magnitude(b), false};
}

static tn_interval bound_power(tn_interval b, tn_interval c) {
    bool is_integer = c.low == c.high && c.low == floor(c.low) && c.low > 0;
    if (is_integer && fmod(c.low, 2) == 0) {
        b = bound_absolute_value(b);
    }
    if (!is_integer && b.low <= 0 && (b.low < 0 || c.low <= 0)) {
        return TN_ANY_INTERVAL;
    }
    return bound_corners(tn_pow(b.low, c.low), tn_pow(b.low, c.high), tn_pow(b.high, c.low),
                         tn_pow(b.high, c.high), MONOTONICITY_ERROR);
}

static tn_interval bound_curve(tn_calculator *calculator, uint32_t k, tn_interval b) {
    const double *values = calculator->db.values.data;
    tn_list points = tn_get_list(&calculator->db, k);
    tn_interval interval = tn_join_intervals(
        tn_make_point_interval(tn_calculate(calculator, TN_DO_CURVE, k, b.low, 0)),
        tn_make_point_interval(tn_calculate(calculator, TN_DO_CURVE, k, b.high, 0)));
    double size = 0;
    for (uint32_t i = 0; i + 1 < points.count; i += 2) {
        size = tn_max(size, fabs(values[points.data[i + 1]]));
        if (tn_contains_value(b, values[points.data[i]])) {
            interval =
                tn_join_intervals(interval, tn_make_point_interval(values[points.data[i + 1]]));
        }
    }
    // Each computed segment is monotone, but may miss its endpoint by a rounding error.
    return interval.may_be_nan
               ? TN_ANY_INTERVAL
               : tn_make_interval(interval.low, interval.high, size * MONOTONICITY_ERROR, false);
}

static tn_interval bound_element(const tenon_db *db, uint32_t k, tn_interval b) {
    tn_list elements = tn_get_list(db, k);
    tn_interval interval = tn_make_point_interval(TN_NO_VALUE);
    for (uint32_t i = 0; i < elements.count; i++) {
        if (i > b.low - 0.5 && i < b.high + 0.5) {
            interval = tn_join_intervals(interval,
                                         tn_make_point_interval(db->values.data[elements.data[i]]));
        }
    }
    return interval;
}

// `peak` is an angle in degrees at which `wave` is 1.
static tn_interval bound_sinusoid(double (*wave)(double), double peak, tn_interval b) {
    if (tn_get_magnitude(b) > 1e9) {
        return (tn_interval){-1, 1, false};
    }
    double first = wave(b.low);
    double last = wave(b.high);
    bool has_peak = ceil((b.low - peak) / 360) <= floor((b.high - peak) / 360);
    bool has_trough = ceil((b.low - peak - 180) / 360) <= floor((b.high - peak - 180) / 360);
    return (tn_interval){has_trough ? -1 : tn_max(tn_min(first, last) - MONOTONICITY_ERROR, -1),
                         has_peak ? 1 : tn_min(tn_max(first, last) + MONOTONICITY_ERROR, 1), false};
}

static tn_interval bound_defined_operands(tn_calculator *calculator, tn_opcode opcode, uint32_t k,
                                          tn_interval b, tn_interval c) {
    switch (opcode) {
    case TN_DO_ADD: return tn_make_interval(b.low + c.low, b.high + c.high, 0, false);
    case TN_DO_SUBTRACT: return tn_make_interval(b.low - c.high, b.high - c.low, 0, false);
    case TN_DO_MULTIPLY:
        return bound_corners(b.low * c.low, b.low * c.high, b.high * c.low, b.high * c.high, 0);
    case TN_DO_DIVIDE: return bound_quotient(b, c);
    case TN_DO_MODULO:
        return (tn_interval){tn_min(c.low, 0), tn_max(c.high, 0), tn_contains_value(c, 0)};
    case TN_DO_POWER: return bound_power(b, c);
    case TN_DO_MIN: return (tn_interval){tn_min(b.low, c.low), tn_min(b.high, c.high), false};
    case TN_DO_MAX: return (tn_interval){tn_max(b.low, c.low), tn_max(b.high, c.high), false};
    case TN_DO_ATAN2: return (tn_interval){-180, 180, false};
    case TN_DO_NEGATE: return (tn_interval){0 - b.high, 0 - b.low, false};
    case TN_DO_ABS: return bound_absolute_value(b);
    case TN_DO_FLOOR:
    case TN_DO_CEIL:
    case TN_DO_ROUND:
        return (tn_interval){tn_calculate(calculator, opcode, 0, b.low, 0),
                             tn_calculate(calculator, opcode, 0, b.high, 0), false};
    case TN_DO_SQRT:
        return b.high < 0 ? tn_make_point_interval(TN_NO_VALUE)
                          : (tn_interval){sqrt(tn_max(b.low, 0)), sqrt(b.high), b.low < 0};
    case TN_DO_SIN: return bound_sinusoid(tn_sin, 90, b);
    case TN_DO_COS: return bound_sinusoid(tn_cos, 0, b);
    case TN_DO_CURVE: return bound_curve(calculator, k, b);
    case TN_DO_INDEX: return bound_element(&calculator->db, k, b);
    case TN_DO_NOT: return (tn_interval){1 - b.high, 1 - b.low, false};
    case TN_DO_LESS: return (tn_interval){b.high < c.low, b.low < c.high, false};
    case TN_DO_LESS_EQUAL: return (tn_interval){b.high <= c.low, b.low <= c.high, false};
    case TN_DO_EQUAL: return (tn_interval){0, b.low <= c.high && c.low <= b.high, false};
    case TN_DO_TEXT_EQUAL: return (tn_interval){0, 1, false};
    default: return TN_ANY_INTERVAL;
    }
}

tn_interval tn_calculate_interval(tn_calculator *calculator, tn_opcode opcode, uint32_t k,
                                  tn_interval b, tn_interval c) {
    if (tn_has_no_value(b) || tn_has_no_value(c)) {
        return tn_make_point_interval(TN_NO_VALUE);
    }
    tn_interval interval =
        b.low == b.high && c.low == c.high
            ? tn_make_point_interval(tn_calculate(calculator, opcode, k, b.low, c.low))
            : bound_defined_operands(calculator, opcode, k, b, c);
    interval.may_be_nan |= b.may_be_nan || c.may_be_nan;
    return interval;
}

double tn_compute_log(double number) {
    static const double ODD_RECIPROCALS[] = {1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11,
                                             1.0 / 9,  1.0 / 7,  1.0 / 5,  1.0 / 3,  1};
    int exponent;
    double fraction = frexp(number, &exponent);
    if (fraction < 0.7071067811865476) {
        fraction *= 2;
        exponent--;
    }
    double ratio = (fraction - 1) / (fraction + 1);
    double series = 0;
    for (size_t i = 0; i < TN_COUNT_OF(ODD_RECIPROCALS); i++) {
        series = series * (ratio * ratio) + ODD_RECIPROCALS[i];
    }
    return 2 * ratio * series + exponent * 0.6931471805599453;
}
