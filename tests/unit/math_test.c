// The portable functions against libm's long double ones, and poses against direct trigonometry.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "runtime/base/portable_math.h"
#include "runtime/base/pose.h"

enum {
    SAMPLES = 100000
};

static const long double degree = 3.14159265358979323846264338327950288L / 180;

static double draw_between(double low, double high) {
    static unsigned short seed[3] = {1, 2, 3};
    return low + (high - low) * (erand48(seed) + erand48(seed) * 0x1p-48);
}

static double draw_any_magnitude(int max_doublings) {
    return ldexp(draw_between(-1, 1), (int)draw_between(-max_doublings, max_doublings));
}

static void assert_within_an_ulp(double got, long double expected) {
    double size = fabs((double)expected);
    if (!(fabsl(got - expected) <= nextafter(size, INFINITY) - size)) {
        fail_msg("got %.17g, expected %.20Lg", got, expected);
    }
}

// Reduced in degrees, since even a long double pi is too coarse near a zero of the sine.
static long double compute_exact_sine(double degrees, int more_quarters) {
    int quarters;
    long double rest = remquol(degrees, 90, &quarters) * degree;
    unsigned turn = (unsigned)(quarters + more_quarters);
    return (turn & 1 ? cosl(rest) : sinl(rest)) * (turn & 2 ? -1 : 1);
}

static void test_matches_libm_trigonometry(void **) {
    for (int i = 0; i < SAMPLES; i++) {
        double angle = i % 2 ? draw_between(-720, 720) : draw_any_magnitude(80);
        assert_within_an_ulp(tn_sin(angle), compute_exact_sine(angle, 0));
        assert_within_an_ulp(tn_cos(angle), compute_exact_sine(angle, 1));
        if (compute_exact_sine(angle, 1) != 0) {
            assert_within_an_ulp(tn_tan(angle),
                                 compute_exact_sine(angle, 0) / compute_exact_sine(angle, 1));
        }
        double y = draw_any_magnitude(i % 2 ? 2 : 400);
        double x = draw_any_magnitude(i % 2 ? 2 : 400);
        assert_within_an_ulp(tn_atan2(y, x), atan2l(y, x) / degree);
    }
}

static void test_computes_common_angles_exactly(void **) {
    for (int turn = -720; turn <= 720; turn += 360) {
        assert_true(tn_sin(turn + 30) == 0.5 && tn_sin(turn + 210) == -0.5);
        assert_true(tn_cos(turn + 60) == 0.5 && tn_cos(turn + 180) == -1);
        assert_true(tn_sin(turn + 180) == 0 && !signbit(tn_sin(turn + 180)));
        assert_true(tn_tan(turn + 45) == 1 && tn_tan(turn + 135) == -1);
        assert_true(isfinite(tn_tan(turn + 90)) == 0);
    }
    assert_true(tn_atan2(0, 0) == 0 && tn_atan2(0, -3) == 180 && tn_atan2(-3, 0) == -90);
    assert_true(tn_atan2(1e308, 1e308) == 45 && tn_atan2(-5e-324, -5e-324) == -135);
    assert_true(isnan(tn_sin(NAN)) && isnan(tn_cos(NAN)) && isnan(tn_tan(NAN)));
    assert_true(isnan(tn_atan2(NAN, 1)) && isnan(tn_atan2(0, NAN)));
}

static void test_matches_libm_powers(void **) {
    for (int i = 0; i < SAMPLES; i++) {
        double base = i % 2 ? draw_between(0.5, 2) : fabs(draw_any_magnitude(1000));
        double exponent = draw_between(-740, 709) / log(base);
        assert_within_an_ulp(tn_pow(base, exponent), powl(base, exponent));
    }
}

static void test_computes_representable_powers_exactly(void **) {
    for (int base = -200; base <= 200; base++) {
        double power = 1;
        for (int exponent = 0; exponent < 60 && fabs(power) < 0x1p53; exponent++) {
            assert_true(tn_pow(base, exponent) == power);
            assert_true(tn_pow(base * base, exponent / 2.0) == fabs(power));
            power *= base;
        }
    }
    assert_true(tn_pow(2, -1074) == 0x1p-1074 && tn_pow(2, 1023) == 0x1p1023);
    assert_true(tn_pow(0.5, 1e308) == 0 && tn_pow(-1, 1e308) == 1);
    assert_true(isinf(tn_pow(2, 1024)) && isinf(tn_pow(0, -1)) && isnan(tn_pow(-8, 0.5)));
    assert_true(isnan(tn_pow(NAN, 0)) && isnan(tn_pow(1, NAN)));
}

static void test_gives_remainder_sign_of_divisor(void **) {
    assert_true(tn_modulo(7, 3) == 1 && tn_modulo(-7, 3) == 2 && tn_modulo(7, -3) == -2);
    assert_true(tn_modulo(-6, 3) == 0 && !signbit(tn_modulo(-6, 3)) && isnan(tn_modulo(1, 0)));
}

static void test_rounds_with_tolerance(void **) {
    static const struct {
        double value, step, nearest, down, up;
    } cases[] = {
        {100 * 1.15, 1, 115, 115, 115},
        {2.5, 1, 3, 2, 3},
        {-2.5, 1, -3, -3, -2},
        {1.005, 0.01, 1.01, 1, 1.01},
        {0.1 + 0.2, 0.1, 0.3, 0.3, 0.3},
        {0.26, 0.1, 0.3, 0.2, 0.3},
        {12, 5, 10, 10, 15},
        {1 - 1e-8, 1, 1, 0, 1},
        {4e12, 1, 4e12, 4e12, 4e12},
        {1e300, 1e-300, 1e300, 1e300, 1e300},
    };
    for (size_t i = 0; i < TN_COUNT_OF(cases); i++) {
        assert_true(tn_round(cases[i].value, cases[i].step, TN_ROUND_NEAREST) == cases[i].nearest);
        assert_true(tn_round(cases[i].value, cases[i].step, TN_ROUND_DOWN) == cases[i].down);
        assert_true(tn_round(cases[i].value, cases[i].step, TN_ROUND_UP) == cases[i].up);
        assert_true(tn_round(cases[i].value, cases[i].step, TN_ROUND_NONE) == cases[i].value);
    }
    assert_true(signbit(tn_round(-0.2, 1, TN_ROUND_NEAREST)) == 0);
    assert_true(isnan(tn_round(NAN, 1, TN_ROUND_UP)));
}

static void rotate_in_plane(double *from, double *towards, double degrees) {
    long double sine = compute_exact_sine(degrees, 0);
    long double cosine = compute_exact_sine(degrees, 1);
    double turned = (double)(*from * cosine - *towards * sine);
    *towards = (double)(*from * sine + *towards * cosine);
    *from = turned;
}

static tn_vec3 rotate_by_each_axis(tn_vec3 v, tn_vec3 degrees) {
    rotate_in_plane(&v.y, &v.z, degrees.x);
    rotate_in_plane(&v.z, &v.x, degrees.y);
    rotate_in_plane(&v.x, &v.y, degrees.z);
    return v;
}

static void assert_near(tn_vec3 got, tn_vec3 expected, double tolerance) {
    assert_true(tn_vec3_length(tn_vec3_sub(got, expected)) <= tolerance);
}

static tn_vec3 draw_vector(double extent) {
    double x = draw_between(-extent, extent);
    double y = draw_between(-extent, extent);
    return (tn_vec3){x, y, draw_between(-extent, extent)};
}

static void test_composes_and_inverts_poses(void **) {
    tn_pose outer = TN_POSE_IDENTITY;
    for (int i = 0; i < 1000; i++) {
        tn_vec3 angles = draw_vector(400);
        tn_vec3 point = draw_vector(1);
        tn_pose pose = {draw_vector(1), tn_quat_from_degrees(angles.x, angles.y, angles.z)};
        tn_vec3 moved = tn_pose_apply(pose, point);
        assert_near(moved, tn_vec3_add(rotate_by_each_axis(point, angles), pose.position), 1e-14);
        assert_near(tn_pose_apply(tn_pose_inverse(pose), moved), point, 1e-14);
        assert_near(tn_pose_apply(tn_pose_compose(outer, pose), point), tn_pose_apply(outer, moved),
                    1e-14);
        outer = pose;
    }
}

static void test_composes_right_angles_exactly(void **) {
    const tn_vec3 start = {0.1, 0.7, -1.3};
    tn_vec3 expected = start;
    tn_quat chain = TN_QUAT_IDENTITY;
    for (int i = 0; i < 1000; i++) {
        tn_vec3 turns = draw_vector(4);
        tn_vec3 angles = {90 * floor(turns.x), 90 * floor(turns.y), 90 * floor(turns.z)};
        chain = tn_quat_compose(tn_quat_from_degrees(angles.x, angles.y, angles.z), chain);
        expected = rotate_by_each_axis(expected, angles);
        assert_near(tn_quat_apply(chain, start), expected, 0);
    }
}

static void test_normalizes_any_length(void **) {
    assert_near(tn_vec3_normalize((tn_vec3){3e300, 0, -4e300}), (tn_vec3){0.6, 0, -0.8}, 1e-15);
    assert_near(tn_vec3_normalize((tn_vec3){0, 5e-324, 0}), (tn_vec3){0, 1, 0}, 0);
    assert_near(tn_vec3_normalize((tn_vec3){0, 0, 0}), (tn_vec3){0, 0, 0}, 0);
    assert_true(tn_quat_normalize((tn_quat){0, 0, 0, 0}).w == 1);
    assert_true(tn_quat_normalize((tn_quat){7, 7, -7, 7}).z == -0.5);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_matches_libm_trigonometry),
        cmocka_unit_test(test_computes_common_angles_exactly),
        cmocka_unit_test(test_matches_libm_powers),
        cmocka_unit_test(test_computes_representable_powers_exactly),
        cmocka_unit_test(test_gives_remainder_sign_of_divisor),
        cmocka_unit_test(test_rounds_with_tolerance),
        cmocka_unit_test(test_composes_and_inverts_poses),
        cmocka_unit_test(test_composes_right_angles_exactly),
        cmocka_unit_test(test_normalizes_any_length),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
