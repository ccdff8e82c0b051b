// Reduced hulls and culling, through the public API, against the true solids: support functions for
// containment and bounds, and sampled points for coverage.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/clouds.h"
#include "tests/support/fixture.h"
#include "tests/support/hull_checks.h"

constexpr uint32_t MAX_POINTS = 160;

typedef enum solid_kind {
    SPHERE,
    CYLINDER,
    CAPSULE,
    CLOUD,
    SOLID_KIND_COUNT
} solid_kind;

typedef struct test_solid {
    solid_kind kind;
    uint32_t point_count;
    double radius, length;
    tn_vec3 points[MAX_POINTS];
    tn_vec3 position;
    double angle; // about Z, in degrees
} test_solid;

static test_solid generate_solid(random_state *random, solid_kind kind) {
    test_solid solid = {.kind = kind, .radius = cloud_between(random, 0.3, 1)};
    solid.length = kind == SPHERE ? 0 : cloud_between(random, 0.1, 3);
    solid.angle = draw_random_chance(random, 50) ? 0 : cloud_between(random, 0, 180);
    if (kind == CLOUD) {
        solid.point_count = 40 + draw_random_below(random, MAX_POINTS - 40);
        cloud_fill(random, (cloud_kind)draw_random_below(random, CLOUD_KINDS), solid.points,
                   solid.point_count);
        double flattening = draw_random_chance(random, 30) ? 0.02 : 1;
        for (uint32_t i = 0; i < solid.point_count; i++) {
            solid.points[i].y *= flattening;
        }
    }
    return solid;
}

static tn_vec3 rotate_about_z(tn_vec3 v, double degrees) {
    double radians = degrees * acos(-1) / 180;
    return (tn_vec3){v.x * cos(radians) - v.y * sin(radians),
                     v.x * sin(radians) + v.y * cos(radians), v.z};
}

// The point of the solid that is farthest along the unit vector `direction`.
static tn_vec3 find_support_point(const test_solid *solid, tn_vec3 direction) {
    tn_vec3 local = rotate_about_z(direction, -solid->angle);
    tn_vec3 point = solid->points[0];
    for (uint32_t i = 1; i < solid->point_count; i++) {
        if (tn_vec3_dot(local, solid->points[i]) > tn_vec3_dot(local, point)) {
            point = solid->points[i];
        }
    }
    if (solid->kind != CLOUD) {
        tn_vec3 radial = {local.x, solid->kind == CYLINDER ? 0 : local.y, local.z};
        point = tn_vec3_scale(radial, solid->radius / fmax(tn_vec3_length(radial), 1e-300));
        point.y += copysign(solid->length / 2, local.y);
    }
    return tn_vec3_add(rotate_about_z(point, solid->angle), solid->position);
}

static double get_support(const test_solid *solids, uint32_t count, tn_vec3 direction) {
    double support = -HUGE_VAL;
    for (uint32_t i = 0; i < count; i++) {
        support = fmax(support, tn_vec3_dot(direction, find_support_point(&solids[i], direction)));
    }
    return support;
}

static void write_piece(FILE *file, const test_solid *solid, uint32_t index) {
    fprintf(file, "      piece%u: {at: [%.17g, %.17g, %.17g], rotate: [0, 0, %.17g], ", index,
            solid->position.x, solid->position.y, solid->position.z, solid->angle);
    if (solid->kind == SPHERE) {
        fprintf(file, "sphere: %.17g}\n", solid->radius);
    } else if (solid->kind != CLOUD) {
        fprintf(file, "%s: [%.17g, %.17g]}\n", solid->kind == CYLINDER ? "cylinder" : "capsule",
                solid->radius, solid->length);
    } else {
        fputs("hull: [", file);
        for (uint32_t i = 0; i < solid->point_count; i++) {
            tn_vec3 point = solid->points[i];
            fprintf(file, "[%.17g, %.17g, %.17g], ", point.x, point.y, point.z);
        }
        fputs("]}\n", file);
    }
}

typedef struct merged_item {
    tenon_build *build;
    fixture *fixture;
    tenon_shape *shape;
    uint32_t piece_count;
} merged_item;

static merged_item merge_solids(const test_solid *solids, uint32_t count, uint32_t vertex_cap) {
    workspace *space = workspace_create();
    char *path = text_printf("%s/items.yaml", space->directory);
    FILE *file = open_file(path, "w");
    fputs("items:\n  prop:\n    shape:\n", file);
    for (uint32_t i = 0; i < count; i++) {
        write_piece(file, &solids[i], i);
    }
    assert_int_equal(fclose(file), 0);
    tenon_build_options options = {.size = sizeof options,
                                   .source_count = 1,
                                   .sources = (const char *[]){path},
                                   .threads = 1,
                                   .max_vertices = vertex_cap};
    merged_item item;
    tenon_status status = tenon_compile(&options, &item.build, nullptr);
    free(path);
    workspace_destroy(space);
    assert_ok(status);
    size_t size;
    const void *bytes = tenon_build_output(item.build, &size);
    tenon_db *db;
    assert_ok(tenon_db_open(bytes, size, nullptr, &db, nullptr));
    item.fixture = fixture_from_db(db);
    fixture_resolve(item.fixture, "prop");
    assert_ok(tenon_shape_create(db, nullptr, &item.shape));
    assert_ok(tenon_shape_merge(item.shape, item.fixture->outcome, TENON_ROOT, nullptr));
    tenon_shape_info info = {.size = sizeof info};
    assert_ok(tenon_shape_get(item.shape, &info));
    item.piece_count = info.piece_count;
    return item;
}

static void destroy_item(merged_item *item) {
    tenon_shape_destroy(item->shape);
    fixture_destroy(item->fixture);
    tenon_build_destroy(item->build);
}

static uint32_t count_kept_pieces(const test_solid *solids, uint32_t count, uint32_t vertex_cap) {
    merged_item item = merge_solids(solids, count, vertex_cap);
    destroy_item(&item);
    return item.piece_count;
}

static void check_outer_hull(const test_solid *solids, uint32_t count, uint32_t vertex_cap) {
    merged_item item = merge_solids(solids, count, vertex_cap);
    assert_ok(tenon_shape_limit(item.shape, 1, nullptr));
    tenon_hull hull = {.size = sizeof hull};
    assert_ok(tenon_shape_piece_hull(item.shape, 0, &hull));
    require(hull.vertex_count <= vertex_cap);
    double planes[TENON_MAX_HULL_FACES][4];
    assert_ok(tenon_shape_planes(item.shape, 0, planes[0], TENON_MAX_HULL_FACES));
    for (uint32_t face = 0; face < hull.face_count; face++) {
        const double *plane = planes[face];
        require(get_support(solids, count, (tn_vec3){plane[0], plane[1], plane[2]}) <=
                plane[3] + 1e-4);
    }
    double low[3], high[3];
    tenon_shape_bounds(item.shape, low, high);
    double longest_side = 0;
    double overshoot = 0;
    for (int axis = 0; axis < 3; axis++) {
        tn_vec3 direction = {axis == 0, axis == 1, axis == 2};
        double true_high = get_support(solids, count, direction);
        double true_low = -get_support(solids, count, tn_vec3_negate(direction));
        longest_side = fmax(longest_side, true_high - true_low);
        overshoot = fmax(overshoot, fmax(high[axis] - true_high, true_low - low[axis]));
    }
    require(overshoot <= 0.02 * longest_side);
    destroy_item(&item);
}

static void test_bounds_reduced_hulls_at_every_cap(void **) {
    for (current_seed = 0; current_seed < 2 * 248; current_seed++) {
        random_state random = {current_seed};
        // Each cap once, and then the low caps, which overshoot most.
        uint32_t vertex_cap = 8 + current_seed % (current_seed < 248 ? 248 : 25);
        for (solid_kind kind = SPHERE; kind < SOLID_KIND_COUNT; kind++) {
            test_solid solid = generate_solid(&random, kind);
            check_outer_hull(&solid, 1, vertex_cap);
        }
    }
}

static void test_bounds_joined_hulls(void **) {
    for (current_seed = 0; current_seed < 200; current_seed++) {
        random_state random = {current_seed};
        test_solid solids[6];
        uint32_t count = 2 + draw_random_below(&random, 5);
        for (uint32_t i = 0; i < count; i++) {
            solids[i] = generate_solid(&random, draw_random_below(&random, SOLID_KIND_COUNT));
            solids[i].position = cloud_in_ball(&random, 1.5);
        }
        check_outer_hull(solids, count,
                         8 + draw_random_below(&random, current_seed % 8 ? 30 : 248));
    }
}

static bool contains_point(const test_solid *solid, const tn_cooked *exact_hull, tn_vec3 point) {
    constexpr double tolerance = 1e-4;
    tn_vec3 local = rotate_about_z(tn_vec3_sub(point, solid->position), -solid->angle);
    if (solid->kind == CLOUD) {
        for (uint32_t face = 0; face < exact_hull->face_count; face++) {
            if (tn_compute_plane_height(&tn_get_cooked_planes(exact_hull)[face], local) >
                tolerance) {
                return false;
            }
        }
        return true;
    }
    double radial = hypot(local.x, local.z);
    double past_end = fmax(fabs(local.y) - solid->length / 2, 0);
    return solid->kind == CYLINDER ? fmax(radial - solid->radius, past_end) <= tolerance
                                   : hypot(radial, past_end) <= solid->radius + tolerance;
}

static void scale_solid(test_solid *solid, double factor) {
    solid->radius *= factor;
    solid->length *= factor;
    for (uint32_t i = 0; i < solid->point_count; i++) {
        solid->points[i] = tn_vec3_scale(solid->points[i], factor);
    }
}

// A small solid lies near the surface of a large one.
static void test_drops_only_pieces_inside_true_solid(void **) {
    uint32_t dropped_count = 0;
    for (current_seed = 0; current_seed < 600; current_seed++) {
        random_state random = {current_seed};
        test_solid solids[] = {
            generate_solid(&random, current_seed % SOLID_KIND_COUNT),
            generate_solid(&random, draw_random_below(&random, SOLID_KIND_COUNT))};
        scale_solid(&solids[1], cloud_between(&random, 0.005, 0.1));
        tn_vec3 surface = find_support_point(solids, tn_vec3_normalize(cloud_in_ball(&random, 1)));
        solids[1].position = tn_vec3_scale(surface, cloud_between(&random, 0.7, 1.1));
        if (count_kept_pieces(solids, 2, 4 + draw_random_below(&random, 30)) == 2) {
            continue;
        }
        dropped_count++;
        tn_cooked *exact_hull =
            solids->kind == CLOUD ? cloud_cook(solids->points, solids->point_count) : nullptr;
        for (int sample = 0; sample < 300; sample++) {
            tn_vec3 direction = tn_vec3_normalize(cloud_in_ball(&random, 1));
            require(contains_point(solids, exact_hull, find_support_point(&solids[1], direction)));
        }
        free(exact_hull);
    }
    assert_in_range(dropped_count, 100, 500);
}

static void test_drops_duplicate_and_enclosed_pieces(void **) {
    for (current_seed = 0; current_seed < 120; current_seed++) {
        random_state random = {current_seed};
        uint32_t vertex_cap = 8 + draw_random_below(&random, 40);
        test_solid solids[2];
        solids[0] = solids[1] = generate_solid(&random, current_seed % SOLID_KIND_COUNT);
        require(count_kept_pieces(solids, 2, vertex_cap) == 1);
        solids[1].position.x = 0.001;
        require(count_kept_pieces(solids, 2, vertex_cap) == 2);
        solids[1].position.x = 0;
        scale_solid(&solids[1], 0.6);
        require(solids->kind == CLOUD || count_kept_pieces(solids, 2, vertex_cap) == 1);
    }
}

// Two cylinders of radius 1 meet end to end, and a third crosses the joint.
static void test_culls_with_several_round_pieces(void **) {
    test_solid solids[] = {{.kind = CYLINDER, .radius = 1, .length = 2, .position.y = -1},
                           {.kind = CYLINDER, .radius = 1, .length = 2, .position.y = 1},
                           {.kind = CYLINDER, .radius = 0.05, .length = 1}};
    solids[2].position = (tn_vec3){0.6, 0, 0.6};
    assert_int_equal(count_kept_pieces(solids, 3, 8), 2);
    solids[2].position = (tn_vec3){0.9, 0, 0.9}; // inside the square hulls only
    assert_int_equal(count_kept_pieces(solids, 3, 8), 3);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bounds_reduced_hulls_at_every_cap),
        cmocka_unit_test(test_bounds_joined_hulls),
        cmocka_unit_test(test_drops_only_pieces_inside_true_solid),
        cmocka_unit_test(test_drops_duplicate_and_enclosed_pieces),
        cmocka_unit_test(test_culls_with_several_round_pieces),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
