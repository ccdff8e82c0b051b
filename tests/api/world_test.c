// The calls of <tenon/world.h>, in a world of a few upright boxes whose answers are easy to work
// out by hand.
#include <math.h>
#include <string.h>

#include <tenon/world.h>

#include "tests/support/fixture.h"
#include "tests/support/random.h"

#define V(x, y, z) ((const double[]){x, y, z})

#define assert_point(point, x, y, z)                                                               \
    (assert_near((point)[0], x), assert_near((point)[1], y), assert_near((point)[2], z))

typedef struct box {
    double low[3], high[3];
    const char *tag;
} box;

typedef struct yard {
    tenon_world world;
    box boxes[8];
    uint32_t count;
    uint32_t rays;
} yard;

// How far along the segment it enters the box, or -1.
static double find_box_entry(const box *b, const double *from, const double *to, int *face) {
    double enter = -1, leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        double way = to[axis] - from[axis];
        if (way == 0) {
            leave = from[axis] < b->low[axis] || from[axis] > b->high[axis] ? -2 : leave;
            continue;
        }
        double low = (b->low[axis] - from[axis]) / way, high = (b->high[axis] - from[axis]) / way;
        *face = fmin(low, high) > enter ? axis : *face;
        enter = fmax(enter, fmin(low, high));
        leave = fmin(leave, fmax(low, high));
    }
    return enter <= leave ? enter : -1;
}

static int cast_ray(void *context, const double from[3], const double to[3], uint32_t ignored,
                    tenon_ray_hit *hit) {
    yard *y = context;
    double first = 2;
    y->rays++;
    for (uint32_t id = 0; id < y->count; id++) {
        int face = 0;
        double share = find_box_entry(&y->boxes[id], from, to, &face);
        if (id == ignored || share < 0 || share >= first) {
            continue;
        }
        first = share;
        for (int axis = 0; axis < 3; axis++) {
            hit->point[axis] = from[axis] + (to[axis] - from[axis]) * share;
            hit->normal[axis] = axis == face ? from[axis] - to[axis] : 0; // not of length 1
        }
        hit->body = id;
    }
    return first <= 1;
}

// Last id first, to show that the order is Tenon's own.
static void find_overlaps(void *context, const double center[3], double radius, const char *tag,
                          tenon_overlap *found) {
    const yard *y = context;
    for (uint32_t id = y->count; id-- > 0;) {
        const box *b = &y->boxes[id];
        double square = 0;
        for (int axis = 0; axis < 3; axis++) {
            square +=
                pow(fmax(0, fmax(b->low[axis] - center[axis], center[axis] - b->high[axis])), 2);
        }
        if (sqrt(square) <= radius && (tag[0] == '\0' || strcmp(tag, b->tag) == 0)) {
            tenon_overlap_add(found, id);
        }
    }
}

static int describe_body(void *context, uint32_t id, tenon_body *info) {
    const yard *y = context;
    if (id >= y->count) {
        return 0;
    }
    memcpy(info->low, y->boxes[id].low, sizeof info->low);
    memcpy(info->high, y->boxes[id].high, sizeof info->high);
    return 1;
}

static void start_yard(yard *y) {
    *y = (yard){.world = {.size = sizeof y->world,
                          .context = y,
                          .gravity = {0, -10, 0},
                          .ray = cast_ray,
                          .overlap = find_overlaps,
                          .body = describe_body}};
}

static uint32_t add_box(yard *y, const double *center, const double *size, const char *tag) {
    box *b = &y->boxes[y->count];
    for (int axis = 0; axis < 3; axis++) {
        b->low[axis] = center[axis] - size[axis] / 2;
        b->high[axis] = center[axis] + size[axis] / 2;
    }
    b->tag = tag;
    return y->count++;
}

static uint32_t add_floor(yard *y) {
    return add_box(y, V(0, -0.5, 0), V(1000, 1, 1000), "floor");
}

static tenon_view make_x_view(double height, double degrees, double range) {
    return (tenon_view){sizeof(tenon_view), {0, height, 0}, {5, 0, 0}, degrees, range};
}

static bool can_see(yard *y, tenon_view view, uint32_t body) {
    uint32_t seen = 2;
    y->rays = 0;
    assert_ok(tenon_sees(&y->world, &view, body, &seen));
    return seen;
}

static void test_returns_ray_hit_or_end_point(void **) {
    yard y;
    start_yard(&y);
    uint32_t wall = add_box(&y, V(3.5, 0, 0), V(1, 20, 20), "");
    tenon_ray_hit hit = {.size = sizeof hit};
    assert_ok(tenon_ray(&y.world, V(0, 0, 0), V(6, 8, 0), TENON_NONE, &hit));
    assert_true(hit.hit && hit.body == wall);
    assert_point(hit.point, 3, 4, 0);
    assert_point(hit.normal, -1, 0, 0);
    assert_near(hit.distance, 5);
    assert_string_equal(hit.surface, "");

    assert_ok(tenon_ray(&y.world, V(0, 0, 0), V(6, 8, 0), wall, &hit));
    assert_true(!hit.hit && hit.body == TENON_NONE);
    assert_point(hit.point, 6, 8, 0);
    assert_near(hit.distance, 10);

    y.rays = 0;
    assert_ok(tenon_ray(&y.world, V(1, 1, 1), V(1, 1, 1), TENON_NONE, &hit));
    assert_int_equal(y.rays, 0);
}

static void test_computes_exact_axis_view_angles(void **) {
    assert_true(tenon_view_angle(V(1, 1, 1), V(3, 0, 0), V(9, 1, 1)) == 0);
    assert_true(tenon_view_angle(V(1, 1, 1), V(3, 0, 0), V(1, 1, 5)) == 90);
    assert_true(tenon_view_angle(V(1, 1, 1), V(3, 0, 0), V(-9, 1, 1)) == 180);
    assert_near(tenon_view_angle(V(0, 0, 0), V(1, 1, 0), V(0, 7, 7)), 60);
    assert_true(tenon_view_angle(V(1, 1, 1), V(0, 0, 0), V(2, 3, 4)) == 0);
    assert_near(tenon_view_angle(V(-1e308, 0, 0), V(0, 1, 0), V(1e308, 0, 0)), 90);
}

static void test_limits_visibility_by_angle_and_range(void **) {
    yard y;
    start_yard(&y);
    uint32_t dot = add_box(&y, V(4, 0, 4), V(0, 0, 0), ""); // 45 degrees off, 5.657 away
    assert_true(can_see(&y, make_x_view(0, 90, 5.66), dot));
    assert_false(can_see(&y, make_x_view(0, 89.99, 5.66), dot));
    assert_false(can_see(&y, make_x_view(0, 90, 5.65), dot));
    assert_false(can_see(&y, make_x_view(0, 90, 10), 7));
}

static void test_skips_rays_outside_cone_bounds(void **) {
    yard y;
    start_yard(&y);
    uint32_t behind = add_box(&y, V(-3, 0, 0), V(1, 1, 1), "");
    uint32_t distant = add_box(&y, V(30, 0, 0), V(1, 1, 1), "");
    assert_false(can_see(&y, make_x_view(0, 60, 10), behind) || y.rays > 0);
    assert_false(can_see(&y, make_x_view(0, 60, 10), distant) || y.rays > 0);
    assert_true(can_see(&y, make_x_view(0, 360, 10), behind));
    assert_int_equal(y.rays, 1);
}

static void test_sees_body_by_one_corner(void **) {
    yard y;
    start_yard(&y);
    add_floor(&y);
    uint32_t thief = add_box(&y, V(8, 1, 0), V(1, 2, 1), "");
    uint32_t wall = add_box(&y, V(4, 0.7, 0), V(0.2, 1.4, 10), "");
    // From 1 up, the line to the top of its near side passes the wall at 1 + 3.9 / 7.5 = 1.52.
    assert_true(can_see(&y, make_x_view(1, 90, 20), thief));
    y.boxes[wall].high[1] = 1.6;
    assert_false(can_see(&y, make_x_view(1, 90, 20), thief));
    assert_int_equal(y.rays, 9);
    // Under a raised wall only its feet show, and they stand on the floor.
    y.boxes[wall].low[1] = 0.6;
    assert_true(can_see(&y, make_x_view(1, 90, 20), thief));
}

static void test_sees_wide_body_in_narrow_cone(void **) {
    yard y;
    start_yard(&y);
    uint32_t hangar = add_box(&y, V(25, 8, 9), V(40, 30, 30), "");
    assert_true(can_see(&y, make_x_view(0, 5, 6), hangar));
    add_box(&y, V(2, 0, 0), V(1, 1, 1), "");
    assert_false(can_see(&y, make_x_view(0, 5, 6), hangar));
}

static void test_keeps_bounds_test_conservative(void **) {
    random_state random = {4};
    for (int iteration = 0; iteration < 20000; iteration++) {
        double at[3];
        tenon_view view = {
            .size = sizeof view, .degrees = draw_random_hundredths(&random, 0, 36000), .range = 6};
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = draw_random_hundredths(&random, -500, 500);
            view.direction[axis] = draw_random_hundredths(&random, -900, 900);
        }
        const double *d = view.direction;
        double distance = hypot(hypot(at[0], at[1]), at[2]);
        double cosine = (at[0] * d[0] + at[1] * d[1] + at[2] * d[2]) / distance /
                        hypot(hypot(d[0], d[1]), d[2]);
        yard y;
        start_yard(&y);
        assert_int_equal(can_see(&y, view, add_box(&y, at, V(0, 0, 0), "")),
                         distance <= 6 && acos(cosine) * 360 / M_PI <= view.degrees);
    }
}

static void test_clips_cone_at_walls(void **) {
    yard y;
    start_yard(&y);
    add_box(&y, V(3.5, 0, 4), V(1, 2, 10), ""); // its face is at x = 3, from z = -1 on
    tenon_view view = make_x_view(0, 90, 10);
    double points[4][3], side = sqrt(50);
    assert_ok(tenon_cone(&y.world, &view, nullptr, points[0], 4));
    assert_point(points[0], 0, 0, 0);
    assert_point(points[1], 3, 0, 3);
    assert_point(points[2], 3, 0, 0);
    assert_point(points[3], side, 0, -side);

    assert_ok(tenon_cone(&y.world, &view, V(0, 0, 2), points[0], 3));
    assert_point(points[1], side, -side, 0);
    assert_point(points[2], side, side, 0);

    // Straight down, "up" gives no slice, and another is taken.
    memcpy(view.direction, V(0, -1, 0), sizeof view.direction);
    assert_ok(tenon_cone(nullptr, &view, nullptr, points[0], 3));
    assert_point(points[1], -side, -side, 0);
}

static void test_sorts_bodies_by_id(void **) {
    yard y;
    start_yard(&y);
    add_box(&y, V(9, 0, 0), V(2, 2, 2), "iron");
    add_box(&y, V(0, 4, 0), V(2, 2, 2), "iron");
    add_box(&y, V(2, 0, 0), V(2, 2, 2), "wood");
    add_box(&y, V(0, 0, -13), V(2, 2, 20), "iron"); // as near as 1, though its center is far
    uint32_t bodies[4], count, nearest;
    assert_ok(tenon_within(&y.world, V(0, 0, 0), 3, "iron", bodies, 4, &count));
    assert_true(count == 2 && bodies[0] == 1 && bodies[1] == 3);
    assert_status(tenon_within(&y.world, V(0, 0, 0), 3, "", bodies, 2, &count),
                  TENON_BUFFER_TOO_SMALL);
    assert_int_equal(count, 3);

    assert_ok(tenon_nearest(&y.world, V(0, 0, 0), "iron", &nearest));
    assert_int_equal(nearest, 1);
    assert_ok(tenon_nearest(&y.world, V(0, 0, -0.1), "iron", &nearest));
    assert_int_equal(nearest, 3);
    assert_ok(tenon_nearest(&y.world, V(0, 0, 0), "gold", &nearest));
    assert_int_equal(nearest, TENON_NONE);

    double closest[3];
    assert_ok(tenon_closest(&y.world, 0, V(0, 0.5, 7), closest));
    assert_point(closest, 8, 0.5, 1);
    assert_status(tenon_closest(&y.world, 4, V(0, 0, 0), closest), TENON_BAD_ID);
}

static tenon_throw make_throw(double height, double forward, double up) {
    return (tenon_throw){.size = sizeof(tenon_throw),
                         .ignored = TENON_NONE,
                         .from = {0, height, 0},
                         .velocity = {forward, up, 0},
                         .gravity = 1,
                         .step = 0.1};
}

static void test_follows_parabola_to_ground(void **) {
    yard y;
    start_yard(&y);
    add_floor(&y);
    tenon_throw thrown = make_throw(1, 3, 5);
    double points[40][3];
    uint32_t count;
    assert_ok(tenon_throw_path(&y.world, &thrown, points[0], 40, &count));
    // 1 + 5t - 5t^2 is 0.45 at 1.1 and -0.2 at 1.2.
    assert_int_equal(count, 13);
    for (uint32_t i = 0; i < 12; i++) {
        double t = i * 0.1;
        assert_point(points[i], 3 * t, 1 + 5 * t - 5 * t * t, 0);
    }
    assert_point(points[12], 3.3 + 0.3 * 0.45 / 0.65, 1e-4, 0);

    thrown.ignored = 0;
    assert_ok(tenon_throw_path(&y.world, &thrown, points[0], 21, &count));
    assert_int_equal(count, 21);
    assert_point(points[20], 6, -9, 0);
}

// Steps of 1e307 pass the largest double, about 1.8e308, at the eighteenth.
static void test_ends_path_before_overflow(void **) {
    tenon_throw thrown = make_throw(0, 1e308, 0);
    double points[40][3];
    uint32_t count;
    assert_ok(tenon_throw_path(nullptr, &thrown, points[0], 40, &count));
    assert_int_equal(count, 18);
}

static void test_reflects_and_damps_bounce(void **) {
    yard y;
    start_yard(&y);
    add_box(&y, V(2, 0, 0), V(1, 20, 20), "");
    tenon_throw thrown = make_throw(0, 10, 4);
    thrown.gravity = 0;
    thrown.bounce = 0.5;
    double points[4][3];
    uint32_t count;
    assert_ok(tenon_throw_path(&y.world, &thrown, points[0], 4, &count));
    assert_point(points[2], 1.5 - 1e-4, 0.6, 0);
    assert_point(points[3], 1 - 1e-4, 0.8, 0);
}

static void test_ends_bouncing_above_floor(void **) {
    static double points[20000][3];
    static const double steps[] = {0.1, 0.02, 0.001};
    yard y;
    start_yard(&y);
    add_floor(&y);
    for (size_t i = 0; i < 3; i++) {
        tenon_throw thrown = make_throw(2, 1, 0);
        thrown.bounce = 0.7;
        thrown.step = steps[i];
        uint32_t count;
        assert_ok(tenon_throw_path(&y.world, &thrown, points[0], 20000, &count));
        assert_in_range(count, 10, 19999);
        assert_near(points[count - 1][1], 1e-4);
    }
}

static void test_rejects_invalid_arguments(void **) {
    tenon_world unsized = {};
    tenon_ray_hit hit = {.size = sizeof hit};
    tenon_view view = make_x_view(0, 90, 10);
    tenon_throw thrown = make_throw(0, 1, 1);
    double points[9];
    uint32_t count;
    assert_status(tenon_ray(&unsized, V(0, 0, 0), V(1, 0, 0), TENON_NONE, &hit),
                  TENON_BAD_ARGUMENT);
    assert_status(tenon_ray(nullptr, V(0, NAN, 0), V(1, 0, 0), TENON_NONE, &hit),
                  TENON_BAD_ARGUMENT);
    assert_status(tenon_cone(nullptr, &view, nullptr, points, 2), TENON_BAD_ARGUMENT);
    assert_status(tenon_sees(nullptr, &view, TENON_NONE, &count), TENON_BAD_ID);
    assert_status(tenon_within(nullptr, V(0, 0, 0), NAN, "", nullptr, 0, &count),
                  TENON_BAD_ARGUMENT);
    view.range = INFINITY;
    assert_status(tenon_sees(nullptr, &view, 0, &count), TENON_BAD_ARGUMENT);
    thrown.step = 0;
    assert_status(tenon_throw_path(nullptr, &thrown, points, 3, &count), TENON_BAD_ARGUMENT);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_returns_ray_hit_or_end_point),
        cmocka_unit_test(test_computes_exact_axis_view_angles),
        cmocka_unit_test(test_limits_visibility_by_angle_and_range),
        cmocka_unit_test(test_skips_rays_outside_cone_bounds),
        cmocka_unit_test(test_sees_body_by_one_corner),
        cmocka_unit_test(test_sees_wide_body_in_narrow_cone),
        cmocka_unit_test(test_keeps_bounds_test_conservative),
        cmocka_unit_test(test_clips_cone_at_walls),
        cmocka_unit_test(test_sorts_bodies_by_id),
        cmocka_unit_test(test_follows_parabola_to_ground),
        cmocka_unit_test(test_ends_path_before_overflow),
        cmocka_unit_test(test_reflects_and_damps_bounce),
        cmocka_unit_test(test_ends_bouncing_above_floor),
        cmocka_unit_test(test_rejects_invalid_arguments),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
