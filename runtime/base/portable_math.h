// Math functions that IEEE 754 does not specify exactly, built from operations that it does, so
// that results are bit-identical on all platforms. Angles are in degrees.
//
// Arguments are finite or NaN. If the exact result is not finite, neither is the return value.
#ifndef TN_BASE_PORTABLE_MATH_H
#define TN_BASE_PORTABLE_MATH_H

#include <math.h>

#include "platform.h"

// Exact where the true result is 0, 1/2 or 1 in size, such as at multiples of 30 and 45 degrees.
double tn_sin(double degrees);
double tn_cos(double degrees);
double tn_tan(double degrees);

// From -180 to 180; 0 at the origin. Exact on the axes and diagonals.
double tn_atan2(double y, double x);

// Exact where the true result is a double, as for 2^10 or 9^0.5. NaN if either argument is.
double tn_pow(double base, double exponent);

// Returns `a` if the two are equal, where fmin and fmax may return either zero, or if either is
// NaN.
static inline double tn_min(double a, double b) {
    return b < a ? b : a;
}

static inline double tn_max(double a, double b) {
    return b > a ? b : a;
}

// As tn_max, but NaN only if both `a` and `b` are.
static inline double tn_max_defined(double a, double b) {
    return isnan(a) ? b : tn_max(a, b);
}

// The remainder that takes the divisor's sign.
double tn_modulo(double dividend, double divisor);

typedef enum tn_rounding {
    TN_ROUND_NONE,
    TN_ROUND_NEAREST, // halves go away from zero
    TN_ROUND_DOWN,
    TN_ROUND_UP
} tn_rounding;

// Rounds to a multiple of `step` (> 0), with a tolerance of 1e-9 * max(step, |value|): 100 * 1.15,
// rounded down, is 115. A step such as 0.1 gives the double nearest the decimal: 0.3, not 3 * 0.1.
double tn_round(double value, double step, tn_rounding rounding);

// `start` + `count` * `step`, for a whole `count`. Where `start` and `step` are short decimals, it
// is the double nearest the decimal result.
double tn_add_steps(double start, double count, double step);

#endif
