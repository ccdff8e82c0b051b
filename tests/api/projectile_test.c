// The direction in which a thrown object leaves a surface.
#include <math.h>

#include "tests/support/fixture.h"

// The floor is y = 0.
static int intersect_floor(void *, const double from[3], const double to[3], uint32_t,
                           tenon_ray_hit *hit) {
    if (from[1] < 0 || to[1] >= 0) {
        return 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        hit->point[axis] = from[axis] + (to[axis] - from[axis]) * from[1] / (from[1] - to[1]);
        hit->normal[axis] = axis == 1;
    }
    return 1;
}

// A level floor exerts no horizontal force. The heights put the contact early, midway and late in
// the step from 1 s to 1.1 s, and the last two points are after it.
static void test_elastic_bounce_keeps_horizontal_speed(void **) {
    static const double HEIGHTS[] = {5.05, 5.5, 6};
    constexpr uint32_t POINT_COUNT = 15;
    tenon_world world = {.size = sizeof world, .gravity = {0, -10, 0}, .ray = intersect_floor};
    for (size_t i = 0; i < sizeof HEIGHTS / sizeof *HEIGHTS; i++) {
        tenon_throw thrown = {.size = sizeof thrown,
                              .ignored = TENON_NONE,
                              .from = {0, HEIGHTS[i], 0},
                              .velocity = {10, 0, 0},
                              .gravity = 1,
                              .bounce = 1,
                              .step = 0.1};
        double points[3 * POINT_COUNT];
        uint32_t count;
        assert_ok(tenon_throw_path(&world, &thrown, points, POINT_COUNT, &count));
        assert_int_equal(count, POINT_COUNT);
        const double *last = &points[3 * (size_t)(POINT_COUNT - 1)];
        const double *previous = last - 3;
        assert_true(last[1] > previous[1]);
        assert_true(fabs((last[0] - previous[0]) / thrown.step - 10) < 0.01);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_elastic_bounce_keeps_horizontal_speed)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
