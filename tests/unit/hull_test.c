// The hull builder and the simplifier. The argument is the number of clouds to compare with Qhull.
#include <float.h>
#include <string.h>

#include <libqhull_r/qhull_ra.h>

#include "runtime/geometry/primitive.h"
#include "tests/support/clouds.h"
#include "tests/support/hull_checks.h"
#include "tests/support/workspace.h"

enum {
    MAX_POINT_COUNT = 6000
};

static uint32_t cloud_count = 4000;
static tn_vec3 points[MAX_POINT_COUNT];
static void *scratch;

static random_state start_seed(uint32_t seed) {
    current_seed = seed;
    return (random_state){seed};
}

static tn_hull build_hull(const tn_vec3 *cloud, uint32_t count) {
    tn_hull hull;
    require(tn_hull_build(cloud, count, scratch, &hull) == TN_HULL_OK);
    return hull;
}

static void require_vertices_among(const tn_hull *hull, const tn_vec3 *cloud, uint32_t count) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count && found < hull->vertex_count; i++) {
        tn_vec3 vertex = hull->vertices[found];
        found += vertex.x == cloud[i].x && vertex.y == cloud[i].y && vertex.z == cloud[i].z;
    }
    require(found == hull->vertex_count);
}

// Joggled, because the volume of facets that Qhull has merged can be off by a tenth.
static double compute_qhull_volume(tn_vec3 *cloud, uint32_t count) {
    static qhT qh;
    char command[] = "qhull QJ FA Pp";
    FILE *messages = open_file("/dev/null", "w");
    qh_zero(&qh, messages);
    int failure = qh_new_qhull(&qh, 3, (int)count, &cloud->x, False, command, nullptr, messages);
    if (!failure) {
        qh_getarea(&qh, qh.facet_list);
    }
    double volume = failure ? NAN : qh.totvol;
    int pieces;
    int bytes;
    qh_freeqhull(&qh, !qh_ALL);
    qh_memfreeshort(&qh, &pieces, &bytes);
    fclose(messages);
    return volume;
}

typedef struct distortion {
    tn_vec3 scale;
    tn_mat3 rotation;
    tn_vec3 shift;
    bool is_flat; // or so nearly that it may be given a thickness
} distortion;

static distortion draw_distortion(random_state *random) {
    distortion d = {{1, 1, 1}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}, false};
    switch (draw_random_below(random, 8)) {
    case 0: d.scale.y = 0; break;
    case 1: d.scale.y = pow(10, cloud_between(random, -12, -2)); break;
    case 2: d.scale.y = d.scale.z = pow(10, cloud_between(random, -4, -1)); break;
    case 3: d.scale = tn_vec3_scale(d.scale, pow(10, cloud_between(random, -45, -3))); break;
    case 4: d.scale = tn_vec3_scale(d.scale, pow(10, cloud_between(random, 3, 45))); break;
    case 5: d.shift = cloud_in_ball(random, pow(10, cloud_between(random, 2, 11))); break;
    default: break;
    }
    d.rotation = draw_random_chance(random, 70) ? cloud_rotation(random) : d.rotation;
    d.is_flat = d.scale.y < 2e-5 * d.scale.x;
    return d;
}

static void distort(const distortion *d, tn_vec3 *cloud, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        tn_vec3 p = {cloud[i].x * d->scale.x, cloud[i].y * d->scale.y, cloud[i].z * d->scale.z};
        cloud[i] = tn_vec3_add(tn_mat3_apply(&d->rotation, p), d->shift);
    }
}

// Qhull gets the cloud with the distortion undone, which is kinder to it.
static double compute_oracle_volume(const distortion *d, tn_vec3 *cloud, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        tn_vec3 p = tn_mat3_apply_transposed(&d->rotation, tn_vec3_sub(cloud[i], d->shift));
        cloud[i] = (tn_vec3){p.x / d->scale.x, p.y / d->scale.y, p.z / d->scale.z};
    }
    return compute_qhull_volume(cloud, count) * d->scale.x * d->scale.y * d->scale.z;
}

static void test_matches_qhull(void **) {
    uint32_t solid = 0;
    uint32_t compared = 0;
    for (uint32_t seed = 0; seed < cloud_count; seed++) {
        random_state random = start_seed(seed);
        uint32_t count = 24 + draw_random_below(&random, seed % 41 == 0 ? 1000 : 100);
        cloud_kind kind = (cloud_kind)(seed % CLOUD_KINDS);
        count = kind <= CLOUD_BOXES ? count - 18 : count;
        cloud_fill(&random, kind, points, count);
        distortion d = draw_distortion(&random);
        distort(&d, points, count);
        tn_hull hull = build_hull(points, count);
        require_valid_hull(&hull, points, count);
        double volume = tn_compute_hull_volume(&hull);
        if (d.is_flat) {
            require(volume > 0 && volume < 2e-3 * pow(compute_hull_size(&hull), 3));
            continue;
        }
        require_vertices_among(&hull, points, count);
        double expected = compute_oracle_volume(&d, points, count);
        require(isnan(expected) || fabs(volume / expected - 1) < 3 * TN_HULL_TOLERANCE);
        solid++;
        compared += isnan(expected) ? 0 : 1;
    }
    print_message("Qhull gave the volume of %u of the %u solid clouds\n", compared, solid);
    assert_true(compared >= 0.95 * solid);
}

// Points crowd a box's corners so closely that snapping turns a thin triangle over.
static void test_orients_slivers_outward(void **) {
    random_state random = start_seed(20167);
    uint32_t count = 24 + draw_random_below(&random, 100);
    cloud_fill(&random, CLOUD_EDGES, points, count);
    distortion d = draw_distortion(&random);
    distort(&d, points, count);
    tn_hull hull = build_hull(points, count);
    require_valid_hull(&hull, points, count);
}

static void test_gives_rotated_box_six_faces(void **) {
    for (uint32_t seed = 0; seed < 2000; seed++) {
        random_state random = start_seed(seed);
        uint32_t side = 2 + seed % 5;
        uint32_t count = side * side * side;
        uint32_t order[6 * 6 * 6];
        shuffle_randomly(&random, order, count);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t row = i / side;
            uint32_t layer = row / side;
            points[order[i]] = (tn_vec3){i % side, row % side, layer};
        }
        bool is_single = seed % 2 == 0; // as a model file would have it
        distortion d = {
            {1, 0.5, is_single ? 0.3 : 0.001}, cloud_rotation(&random), {0, 0, 0}, false};
        distort(&d, points, count);
        for (uint32_t i = 0; is_single && i < count; i++) {
            volatile float single[] = {(float)points[i].x, (float)points[i].y, (float)points[i].z};
            points[i] = (tn_vec3){single[0], single[1], single[2]};
        }
        tn_hull hull = build_hull(points, count);
        require(hull.vertex_count == 8 && hull.face_count == 6);
    }
}

static void test_thickens_flat_square(void **) {
    const tn_vec3 square[] = {{0, 5, 0}, {2, 5, 0}, {1, 5, 1}, {0, 5, 2}, {2, 5, 2}};
    tn_hull hull = build_hull(square, 5);
    assert_true(hull.vertex_count == 8 && hull.face_count == 6);
    tn_mass mass = tn_compute_hull_mass(&hull);
    assert_true(mass.mass > 4 * 1e-3 && mass.mass < 4 * 2e-3 && fabs(mass.center.y - 5) < 1e-12);
    assert_int_equal(build_hull(square, 3).face_count, 5);
}

static void test_reports_degenerate_clouds(void **) {
    static const struct {
        tn_vec3 points[3];
        size_t count;
        tn_hull_status status;
    } cases[] = {
        {{{0, 0, 0}}, 0, TN_HULL_COLLINEAR},
        {{{1, 2, 3}}, 1, TN_HULL_COLLINEAR},
        {{{0, 0, 0}}, 3, TN_HULL_COLLINEAR},
        {{{0.1, 0.2, 0.3}, {0.2, 0.4, 0.6}, {0.7, 1.4, 2.1}}, 3, TN_HULL_COLLINEAR},
        {{{1, 0, 0}, {0, 1, 0}, {0, 0, NAN}}, 3, TN_HULL_NOT_FINITE},
        {{{INFINITY, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 3, TN_HULL_NOT_FINITE},
        {{{1e300, 0, 0}, {0, 1e300, 0}, {0, 0, 0}}, 3, TN_HULL_OUT_OF_RANGE},
        {{{1e-300, 0, 0}, {0, 1e-300, 0}, {0, 0, 0}}, 3, TN_HULL_OUT_OF_RANGE},
        {{{0, 0, 0}}, TN_HULL_MAX_POINTS + 1, TN_HULL_TOO_MANY_POINTS},
    };
    for (size_t i = 0; i < TN_COUNT_OF(cases); i++) {
        tn_hull hull;
        assert_int_equal(tn_hull_build(cases[i].points, cases[i].count, scratch, &hull),
                         cases[i].status);
    }
}

// Returns how much larger the simplified hull is.
static double require_simplifies(const tn_vec3 *cloud, uint32_t count, uint32_t cap) {
    tn_hull hull = build_hull(cloud, count);
    void *work_buffer = cloud_allocate(tn_get_simplify_scratch_size(hull.vertex_count, cap));
    tn_hull simple;
    tn_hull_simplify(&hull, cap, work_buffer, &simple);
    require(simple.vertex_count <= cap);
    require_valid_hull(&simple, cloud, count);
    if (hull.vertex_count > cap) {
        require_inside(&simple, hull.vertices, hull.vertex_count,
                       8 * DBL_EPSILON * tn_vec3_length(cloud[0]));
    }
    double ratio = tn_compute_hull_volume(&simple) / tn_compute_hull_volume(&hull);
    free(work_buffer);
    return ratio;
}

static void test_simplifies_hulls_tightly(void **) {
    // Around a ball, the least tetrahedron has 3.3 times its volume, and an icosahedron 1.2.
    static const struct {
        uint32_t cap;
        double max_error;
    } caps[] = {{4, 5},    {5, 3.6},   {6, 3},     {7, 3},     {8, 2.7},
                {16, 1.5}, {32, 1.22}, {64, 1.11}, {255, 1.03}};
    for (uint32_t seed = 0; seed < cloud_count / 8 && seed < 4000; seed++) {
        random_state random = start_seed(seed);
        uint32_t count = 24 + draw_random_below(&random, 300);
        cloud_fill(&random, (cloud_kind)(seed % CLOUD_KINDS), points, count);
        distortion d = draw_distortion(&random);
        distort(&d, points, count);
        size_t row = seed % TN_COUNT_OF(caps);
        require(require_simplifies(points, count, caps[row].cap) < caps[row].max_error);
    }
    random_state random = start_seed(0);
    cloud_fill(&random, CLOUD_SPHERE, points, MAX_POINT_COUNT);
    require(require_simplifies(points, MAX_POINT_COUNT, 32) < 1.22);
}

// A triangle around a rectangle has twice its area. A pyramid of three times a box's height has a
// base 1.5 times as long and as wide, so 2.25 times its volume.
static void test_uses_prisms_and_pyramids_at_low_caps(void **) {
    for (uint32_t seed = 0; seed < 300; seed++) {
        random_state random = start_seed(seed);
        tn_primitive box = {.kind = TN_PRIMITIVE_BOX, .size = {1, 2, cloud_between(&random, 1, 9)}};
        uint32_t count = tn_get_enclosing_points(&box, 8, points);
        distortion d = draw_distortion(&random);
        distort(&d, points, count);
        uint32_t cap = 5 + seed % 3;
        double ratio = require_simplifies(points, count, cap);
        require(d.is_flat || ratio < (cap == 5 ? 2.25 : 2) * 1.001);
    }
}

static void test_encloses_primitives(void **) {
    for (uint32_t cap = TN_MIN_VERTEX_CAP; cap <= TN_MAX_VERTEX_CAP; cap++) {
        for (int kind = TN_PRIMITIVE_SPHERE; kind <= TN_PRIMITIVE_CAPSULE; kind++) {
            random_state random = start_seed(cap);
            tn_primitive round = {
                (tn_primitive_kind)kind, {0, 0, 0}, 2, cloud_between(&random, 1, 9)};
            uint32_t count = tn_get_enclosing_points(&round, cap, points);
            require(count <= cap || count == 6);
            tn_hull hull = build_hull(points, count);
            for (uint32_t face = 0; face < hull.face_count; face++) {
                tn_vec3 n = hull.planes[face].normal;
                double extent = kind == TN_PRIMITIVE_CYLINDER ? 2 * hypot(n.x, n.z) : 2;
                extent += kind == TN_PRIMITIVE_SPHERE ? 0 : fabs(n.y) * round.length / 2;
                require(hull.planes[face].offset >= extent - 1e-12);
            }
            double ratio = tn_compute_hull_volume(&hull) / tn_compute_primitive_mass(&round).mass;
            require(ratio > 1 && (cap < 8 || ratio < 1 + 10.0 / cap));
        }
    }
}

int main(int argc, char **argv) {
    cloud_count = argc > 1 ? (uint32_t)strtoul(argv[1], nullptr, 10) : cloud_count;
    scratch = cloud_allocate(tn_get_hull_scratch_size(MAX_POINT_COUNT));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_matches_qhull),
        cmocka_unit_test(test_orients_slivers_outward),
        cmocka_unit_test(test_gives_rotated_box_six_faces),
        cmocka_unit_test(test_thickens_flat_square),
        cmocka_unit_test(test_reports_degenerate_clouds),
        cmocka_unit_test(test_simplifies_hulls_tightly),
        cmocka_unit_test(test_uses_prisms_and_pyramids_at_low_caps),
        cmocka_unit_test(test_encloses_primitives),
    };
    int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    free(scratch);
    return failures;
}
