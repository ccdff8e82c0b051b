// Interval arithmetic for the VM's instructions. Rounding is monotone, so an endpoint needs no
// outward rounding if it is computed by the same operation as in the VM.
#ifndef TN_LOWERING_INTERVAL_H
#define TN_LOWERING_INTERVAL_H

#include <float.h>

#include "../base/portable_math.h"
#include "../vm/machine.h"

// The endpoints are finite. `low` > `high` means that there is never a value.
typedef struct tn_interval {
    double low;
    double high;
    bool may_be_nan; // it may have no value
} tn_interval;

#define TN_ANY_INTERVAL ((tn_interval){-DBL_MAX, DBL_MAX, true})
#define TN_EMPTY_INTERVAL ((tn_interval){DBL_MAX, -DBL_MAX, false})

static inline tn_interval tn_make_point_interval(double value) {
    return isnan(value) ? (tn_interval){DBL_MAX, -DBL_MAX, true}
                        : (tn_interval){value, value, false};
}

static inline tn_interval tn_join_intervals(tn_interval a, tn_interval b) {
    return (tn_interval){tn_min(a.low, b.low), tn_max(a.high, b.high),
                         a.may_be_nan || b.may_be_nan};
}

static inline tn_interval tn_intersect_intervals(tn_interval a, tn_interval b) {
    tn_interval both = {tn_max(a.low, b.low), tn_min(a.high, b.high), a.may_be_nan && b.may_be_nan};
    return both.low <= both.high ? both : tn_make_point_interval(TN_NO_VALUE);
}

static inline bool tn_is_integer(double number) {
    return number == floor(number);
}

static inline bool tn_has_no_value(tn_interval interval) {
    return interval.low > interval.high;
}

static inline bool tn_is_exact(tn_interval interval) {
    return interval.low == interval.high && !interval.may_be_nan;
}

static inline bool tn_contains_value(tn_interval interval, double value) {
    return interval.low <= value && value <= interval.high;
}

static inline bool tn_is_always_true(tn_interval interval) {
    return tn_is_exact(interval) && interval.low == 1;
}

static inline double tn_get_width(tn_interval interval) {
    return interval.high - interval.low;
}

static inline double tn_get_magnitude(tn_interval interval) {
    return tn_max(fabs(interval.low), fabs(interval.high));
}

// Widens `low` and `high`, which may have overflowed, by `slack`.
tn_interval tn_make_interval(double low, double high, double slack, bool may_be_nan);

// Executes single instructions on the VM, for bit-identical results. Must not move.
typedef struct tn_calculator {
    const tn_heap *heap; // holds the text values
    tenon_db db;
    tn_instruction code[2];
} tn_calculator;

void tn_init_calculator(tn_calculator *calculator, const tn_heap *heap);

// `opcode` must not be a jump, a read or a set operation. A unary opcode ignores `c`.
double tn_calculate(tn_calculator *calculator, tn_opcode opcode, uint32_t k, double b, double c);
tn_interval tn_calculate_interval(tn_calculator *calculator, tn_opcode opcode, uint32_t k,
                                  tn_interval b, tn_interval c);

// The natural logarithm of a positive `number`, accurate to a few ulps and equal on all platforms.
double tn_compute_log(double number);

#endif
