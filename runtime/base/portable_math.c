#include "portable_math.h"

#include <math.h>

// Double-double arithmetic: an unevaluated sum with about twice the precision of a double.
typedef struct double_double {
    double high;
    double low;
} double_double;

static const double_double radians_per_degree = {0x1.1df46a2529d39p-6, 0x1.5c1d8becdd291p-62};
static const double_double degrees_per_radian = {0x1.ca5dc1a63c1f8p+5, -0x1.1e7ab456405f9p-49};
static const double_double degrees_at_half = {0x1.a90a731a61dc4p+4, -0x1.80b27b26e182bp-51};
static const double_double log_of_two = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const double_double one_third = {0x1.5555555555555p-2, 0x1.5555555555555p-56};
static const double_double one_fifth = {0x1.999999999999ap-3, -0x1.999999999999ap-57};

static double_double dd_from_double(double value) {
    return (double_double){value, 0};
}

static double_double dd_negate(double_double a) {
    return (double_double){-a.high, -a.low};
}

static double_double two_sum(double a, double b) {
    double sum = a + b;
    double from_b = sum - a;
    return (double_double){sum, (a - (sum - from_b)) + (b - from_b)};
}

// Veltkamp splitting: returns the leading 26 bits, so that products of halves are exact.
static double split_high_bits(double value) {
    double spread = value * (0x1p27 + 1);
    return spread - (spread - value);
}

static double_double two_product(double a, double b) {
    double a_upper = split_high_bits(a);
    double b_upper = split_high_bits(b);
    double a_lower = a - a_upper;
    double b_lower = b - b_upper;
    double product = a * b;
    double rest = a_upper * b_upper - product + a_upper * b_lower + a_lower * b_upper;
    return (double_double){product, rest + a_lower * b_lower};
}

static double_double dd_add(double_double a, double_double b) {
    double_double sum = two_sum(a.high, b.high);
    return two_sum(sum.high, sum.low + (a.low + b.low));
}

static double_double dd_multiply(double_double a, double_double b) {
    double_double product = two_product(a.high, b.high);
    return two_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static double_double dd_divide(double_double a, double_double b) {
    double first = a.high / b.high;
    double_double left = dd_add(a, dd_multiply(b, dd_from_double(-first)));
    return two_sum(first, left.high / b.high);
}

// 1/first! + x/(first + stride)! + x^2/(first + 2 stride)! + ..., as far as 18!.
static double sum_factorial_series(double x, int first, int stride) {
    static const double inverses[] = {1.0,
                                      1.0,
                                      1.0 / 2,
                                      1.0 / 6,
                                      1.0 / 24,
                                      1.0 / 120,
                                      1.0 / 720,
                                      1.0 / 5040,
                                      1.0 / 40320,
                                      1.0 / 362880,
                                      1.0 / 3628800,
                                      1.0 / 39916800,
                                      1.0 / 479001600,
                                      1.0 / 6227020800.0,
                                      1.0 / 87178291200.0,
                                      1.0 / 1307674368000.0,
                                      1.0 / 20922789888000.0,
                                      1.0 / 355687428096000.0,
                                      1.0 / 6402373705728000.0};
    double sum = 0;
    for (int n = 18 - (18 - first) % stride; n >= first; n -= stride) {
        sum = sum * x + inverses[n];
    }
    return sum;
}

// 1/first + x/(first + 2) + x^2/(first + 4) + ..., for |x| up to 1/16.
static double sum_odd_series(double x, int first) {
    double sum = 0;
    for (int n = 31; n >= first; n -= 2) {
        sum = sum * x + 1.0 / n;
    }
    return sum;
}

// An angle as quarter turns and at most 45 degrees more. Unlike with radians, this is exact.
typedef struct reduced_angle {
    unsigned quarters;
    double degrees;
} reduced_angle;

static reduced_angle reduce_angle(double degrees) {
    double rest = fabs(degrees) < 360 ? degrees : fmod(degrees, 360);
    reduced_angle angle = {0, fabs(rest)};
    while (angle.degrees > 45) {
        angle.degrees -= 90;
        angle.quarters++;
    }
    return rest < 0 ? (reduced_angle){0U - angle.quarters, -angle.degrees} : angle;
}

static double_double compute_reduced_sine(double degrees) {
    if (fabs(degrees) == 30) {
        return dd_from_double(degrees / 60);
    }
    double_double x = dd_multiply(dd_from_double(degrees), radians_per_degree);
    double square = x.high * x.high;
    double tail = x.high * square * sum_factorial_series(-square, 3, 2);
    return two_sum(x.high, x.low * (1 - square / 2) - tail);
}

static double_double compute_reduced_cosine(double degrees) {
    double_double x = dd_multiply(dd_from_double(degrees), radians_per_degree);
    double_double square = dd_multiply(x, x);
    double tail = square.high * square.high * sum_factorial_series(-square.high, 4, 2);
    return dd_add(two_sum(1, -square.high / 2), dd_from_double(tail - square.low / 2));
}

static double_double compute_shifted_sine(reduced_angle angle, unsigned more) {
    unsigned quarters = angle.quarters + more;
    // One formula for 45 degrees, so that its sine and cosine are the same number.
    if (fabs(angle.degrees) == 45 && quarters % 2 == 1) {
        return quarters & 2 ? dd_negate(compute_reduced_sine(45)) : compute_reduced_sine(45);
    }
    double_double value =
        quarters & 1 ? compute_reduced_cosine(angle.degrees) : compute_reduced_sine(angle.degrees);
    return quarters & 2 ? dd_negate(value) : value;
}

// Here and below, adding zero turns -0 into 0.
double tn_sin(double degrees) {
    return compute_shifted_sine(reduce_angle(degrees), 0).high + 0.0;
}

double tn_cos(double degrees) {
    return compute_shifted_sine(reduce_angle(degrees), 1).high + 0.0;
}

double tn_tan(double degrees) {
    reduced_angle angle = reduce_angle(degrees);
    return dd_divide(compute_shifted_sine(angle, 0), compute_shifted_sine(angle, 1)).high + 0.0;
}

// The angle whose tangent is rise / run, for 0 <= rise <= run.
static double_double compute_octant_angle(double rise, double run) {
    if (rise / run < 0x1p-900) {
        return dd_from_double(rise / run * degrees_per_radian.high);
    }
    int exponent;
    run = frexp(run, &exponent);
    double_double slope = dd_divide(dd_from_double(ldexp(rise, -exponent)), dd_from_double(run));

    // Subtracting the angle of slope 0, 1/2 or 1 leaves a slope of at most 1/4.
    double_double known = dd_from_double(floor(slope.high * 2 + 0.5) / 2);
    double_double rest = dd_divide(dd_add(slope, dd_negate(known)),
                                   dd_add(dd_from_double(1), dd_multiply(slope, known)));
    double square = rest.high * rest.high;
    double_double radians =
        dd_add(rest, dd_from_double(-rest.high * square * sum_odd_series(-square, 3)));
    return dd_add(known.high == 0.5 ? degrees_at_half : dd_from_double(45 * known.high),
                  dd_multiply(radians, degrees_per_radian));
}

double tn_atan2(double y, double x) {
    if (x == 0 && y == 0) {
        return 0;
    }
    bool is_steep = fabs(y) > fabs(x);
    double_double angle =
        is_steep ? compute_octant_angle(fabs(x), fabs(y)) : compute_octant_angle(fabs(y), fabs(x));
    if (is_steep) {
        angle = dd_add(dd_from_double(90), dd_negate(angle));
    }
    if (x < 0) {
        angle = dd_add(dd_from_double(180), dd_negate(angle));
    }
    return (y < 0 ? -angle.high : angle.high) + 0.0;
}

// From log m = 2 (s + s^3/3 + s^5/5 + ...), where s = (m - 1) / (m + 1) and m is near 1.
static double_double dd_log(double value) {
    int exponent;
    double mantissa = frexp(value, &exponent);
    if (mantissa * mantissa < 0.5) {
        mantissa *= 2;
        exponent--;
    }
    double_double s = dd_divide(dd_from_double(mantissa - 1), two_sum(mantissa, 1));
    double_double square = dd_multiply(s, s);
    double_double sum =
        dd_add(one_fifth, dd_from_double(square.high * sum_odd_series(square.high, 7)));
    sum = dd_add(one_third, dd_multiply(square, sum));
    sum = dd_add(dd_from_double(1), dd_multiply(square, sum));
    return dd_add(dd_multiply(dd_from_double(exponent), log_of_two),
                  dd_multiply((double_double){2 * s.high, 2 * s.low}, sum));
}

static double dd_exp(double_double x) {
    double doublings = floor(x.high / log_of_two.high + 0.5);
    double_double rest = dd_add(x, dd_multiply(dd_from_double(-doublings), log_of_two));
    double_double sum = two_sum(0.5, rest.high * sum_factorial_series(rest.high, 3, 1));
    sum = dd_add(dd_from_double(1), dd_multiply(rest, sum));
    sum = dd_add(dd_from_double(1), dd_multiply(rest, sum));
    return ldexp(sum.high, (int)doublings);
}

// The error before the last rounding is far below half a unit, which makes exact results exact.
static double raise_positive_base(double base, double exponent) {
    if (base == 1) {
        return 1;
    }
    if (base == 0) {
        return exponent > 0 ? 0 : HUGE_VAL;
    }
    double_double logarithm = dd_log(base);
    double estimate = logarithm.high * exponent;
    if (fabs(estimate) > 800) {
        return estimate < 0 ? 0 : HUGE_VAL;
    }
    return dd_exp(dd_multiply(logarithm, dd_from_double(exponent)));
}

double tn_pow(double base, double exponent) {
    if (isnan(base) || isnan(exponent) || (base < 0 && exponent != floor(exponent))) {
        return NAN;
    }
    if (exponent == 0) {
        return 1;
    }
    if (exponent == 2) {
        return base * base;
    }
    double size = raise_positive_base(fabs(base), exponent);
    return base < 0 && fmod(exponent, 2) != 0 ? -size : size;
}

double tn_modulo(double dividend, double divisor) {
    double rest = fmod(dividend, divisor);
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest + 0.0;
}

static double round_step_count(double steps, tn_rounding rounding) {
    double size = fabs(steps);
    double tolerance = 1e-9 * (size > 1 ? size : 1);
    double whole = floor(size);
    double fraction = size - whole;
    bool rounds_away_from_zero;
    if (fraction <= tolerance || 1 - fraction <= tolerance) {
        rounds_away_from_zero = fraction >= 0.5;
    } else if (rounding == TN_ROUND_NEAREST) {
        rounds_away_from_zero = fraction >= 0.5 - tolerance;
    } else {
        rounds_away_from_zero = (rounding == TN_ROUND_UP) == (steps > 0);
    }
    whole += rounds_away_from_zero ? 1 : 0;
    return (steps < 0 ? -whole : whole) + 0.0;
}

// Works on the decimal digits exactly, and then divides once.
double tn_add_steps(double start, double count, double step) {
    double power = 1;
    for (int decimal_count = 0; decimal_count <= 22 && step * power < 1e15; decimal_count++) {
        double digits = floor(step * power + 0.5);
        double start_digits = floor(start * power + 0.5);
        if (digits / power == step && start_digits / power == start &&
            fabs(start_digits) + fabs(count) * digits < 0x1p53) {
            return (start_digits + count * digits) / power;
        }
        power *= 10;
    }
    return start + count * step;
}

double tn_round(double value, double step, tn_rounding rounding) {
    double steps = value / step;
    if (rounding == TN_ROUND_NONE || !(fabs(steps) < 0x1p53)) {
        return value;
    }
    double count = round_step_count(steps, rounding);
    return step == 1 ? count : tn_add_steps(0, count, step);
}
