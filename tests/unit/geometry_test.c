// Mass, cooked hulls, queries, culling and the piece budget, each against a naive second method.
#include <string.h>

#include "runtime/geometry/containment.h"
#include "runtime/geometry/pieces.h"
#include "runtime/geometry/primitive.h"
#include "tests/support/clouds.h"
#include "tests/support/workspace.h"

static const tn_mat3 unturned = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static void *scratch; // for the hull of up to 1,024 points

static double compute_distance(tn_vec3 a, tn_vec3 b) {
    return tn_vec3_length(tn_vec3_sub(a, b));
}

static tn_hull build_hull(const tn_vec3 *points, uint32_t count) {
    tn_hull hull;
    assert_int_equal(tn_hull_build(points, count, scratch, &hull), TN_HULL_OK);
    return hull;
}

static void assert_same_mass(tn_mass got, tn_mass expected, double tolerance) {
    double inertia = tn_vec3_length(expected.moments);
    assert_true(fabs(got.mass - expected.mass) <= tolerance * expected.mass);
    assert_true(compute_distance(got.center, expected.center) <= tolerance);
    assert_true(compute_distance(got.moments, expected.moments) <= tolerance * inertia);
    assert_true(compute_distance(got.products, expected.products) <= tolerance * inertia);
}

static void test_transforms_mass_properties(void **) {
    random_state random = {1};
    const tn_primitive box = {.kind = TN_PRIMITIVE_BOX, .size = {1, 2, 3}};
    for (int round = 0; round < 200; round++) {
        tn_vec3 points[TN_MAX_VERTEX_CAP];
        uint32_t count = tn_get_enclosing_points(&box, 8, points);
        tn_mass expected = tn_compute_primitive_mass(&box);
        if (round % 2) {
            // The corner of a unit cube, whose integrals are in every table.
            count = 4;
            memcpy(points, (tn_vec3[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                   4 * sizeof *points);
            expected = (tn_mass){1.0 / 6,
                                 {0.25, 0.25, 0.25},
                                 {1.0 / 80, 1.0 / 80, 1.0 / 80},
                                 {1.0 / 480, 1.0 / 480, 1.0 / 480}};
        }
        tn_mat3 rotation = cloud_rotation(&random);
        tn_vec3 position = cloud_in_ball(&random, 1e6);
        for (uint32_t i = 0; i < count; i++) {
            points[i] = tn_vec3_add(tn_mat3_apply(&rotation, points[i]), position);
        }
        tn_hull hull = build_hull(points, count);
        tn_mass_transform(&expected, &rotation, position, &expected);
        assert_same_mass(tn_compute_hull_mass(&hull), expected, 1e-8);
    }
}

static void test_sums_two_cubes_to_one_box(void **) {
    tn_mass cube = tn_compute_primitive_mass(&(tn_primitive){.size = {1, 1, 1}});
    tn_mass cubes[2] = {tn_mass_rescale(&cube, 3), tn_mass_rescale(&cube, 3)};
    tn_mass_transform(&cubes[1], &unturned, (tn_vec3){1, 0, 0}, &cubes[1]);
    assert_same_mass(tn_mass_sum(cubes, 2), (tn_mass){6, {0.5, 0, 0}, {1, 2.5, 2.5}, {0, 0, 0}},
                     1e-15);
    assert_true(tn_mass_sum(nullptr, 0).mass == 0);
}

static void test_matches_round_masses_to_disc_sums(void **) {
    for (int kind = TN_PRIMITIVE_SPHERE; kind <= TN_PRIMITIVE_CAPSULE; kind++) {
        double straight = kind == TN_PRIMITIVE_SPHERE ? 0 : 1.5;
        tn_mass sum = {};
        for (int slice = -35000; slice < 35000; slice++) {
            double y = (slice + 0.5) * 1e-4;
            double past = fmax(fabs(y) - straight, 0);
            double square =
                past > 0 && kind == TN_PRIMITIVE_CYLINDER ? 0 : fmax(4 - past * past, 0);
            double mass = M_PI * square * 1e-4;
            tn_vec3 moments = {square / 4 + y * y, square / 2, square / 4 + y * y};
            sum.mass += mass;
            sum.moments = tn_vec3_add_scaled(sum.moments, moments, mass);
        }
        tn_primitive round = {.kind = (tn_primitive_kind)kind, .radius = 2, .length = 3};
        assert_same_mass(tn_compute_primitive_mass(&round), sum, 1e-7);
    }
}

typedef struct naive_answers {
    double fraction; // above 1 for a miss
    tn_vec3 normal;
    double distance;
    bool is_inside;
} naive_answers;

static double compute_segment_distance(tn_vec3 point, tn_vec3 a, tn_vec3 b) {
    tn_vec3 edge = tn_vec3_sub(b, a);
    double share = tn_vec3_dot(tn_vec3_sub(point, a), edge) / tn_vec3_dot(edge, edge);
    return compute_distance(point, tn_vec3_add_scaled(a, edge, fmin(fmax(share, 0), 1)));
}

static bool is_over_triangle(tn_vec3 point, const tn_vec3 *corners, tn_vec3 normal) {
    bool is_over = true;
    for (int i = 0; i < 3; i++) {
        tn_vec3 edge = tn_vec3_sub(corners[(i + 1) % 3], corners[i]);
        is_over &= tn_vec3_dot(normal, tn_vec3_cross(edge, tn_vec3_sub(point, corners[i]))) >= 0;
    }
    return is_over;
}

// Returns whether `from` is behind the triangle.
static bool query_triangle(const tn_vec3 *corners, tn_vec3 from, tn_vec3 to,
                           naive_answers *answers) {
    tn_vec3 normal = tn_vec3_normalize(
        tn_vec3_cross(tn_vec3_sub(corners[1], corners[0]), tn_vec3_sub(corners[2], corners[0])));
    double start = tn_vec3_dot(normal, tn_vec3_sub(from, corners[0]));
    double fraction = start / (start - tn_vec3_dot(normal, tn_vec3_sub(to, corners[0])));
    if (fraction >= 0 && fraction < answers->fraction &&
        is_over_triangle(tn_vec3_add_scaled(from, tn_vec3_sub(to, from), fraction), corners,
                         normal)) {
        answers->fraction = fraction;
        answers->normal = normal;
    }
    if (is_over_triangle(from, corners, normal)) {
        answers->distance = fmin(answers->distance, fabs(start));
    }
    for (int i = 0; i < 3; i++) {
        answers->distance = fmin(answers->distance,
                                 compute_segment_distance(from, corners[i], corners[(i + 1) % 3]));
    }
    return start < 0;
}

// Looks at every triangle, and never at the planes or bounds.
static naive_answers query_naively(const tn_placed *pieces, uint32_t count, tn_vec3 from,
                                   tn_vec3 to) {
    naive_answers answers = {2, {0, 0, 0}, INFINITY, false};
    for (const tn_placed *piece = pieces; piece < pieces + count; piece++) {
        const uint16_t *starts = tn_get_cooked_face_starts(piece->hull);
        const uint8_t *corners = tn_get_cooked_corners(piece->hull);
        bool is_inside = true;
        for (uint32_t face = 0; face < piece->hull->face_count; face++) {
            for (uint32_t i = starts[face] + 2U; i < starts[face + 1]; i++) {
                tn_vec3 triangle[] = {tn_get_placed_vertex(piece, corners[starts[face]]),
                                      tn_get_placed_vertex(piece, corners[i - 1]),
                                      tn_get_placed_vertex(piece, corners[i])};
                is_inside &= query_triangle(triangle, from, to, &answers);
            }
        }
        if (is_inside) {
            return (naive_answers){0, {0, 0, 0}, 0, true};
        }
    }
    return answers;
}

static void test_matches_queries_to_triangle_tests(void **) {
    random_state random = {2};
    tn_placed pieces[40];
    cloud_scatter(&random, pieces, 40, 12, 3);
    int hits = 0;
    int insides = 0;
    for (uint32_t round = 0; round < 2000; round++) {
        uint32_t count = 1 + round % 40;
        tn_vec3 from = cloud_in_ball(&random, 4);
        tn_vec3 to = cloud_in_ball(&random, 4);
        to.y = round % 3 ? to.y : from.y;
        naive_answers expected = query_naively(pieces, count, from, to);
        tn_ray_hit hit;
        assert_int_equal(tn_cast_ray(pieces, count, from, to, &hit), expected.fraction <= 1);
        if (expected.fraction <= 1) {
            assert_true(fabs(hit.fraction - expected.fraction) < 1e-9);
            assert_true(compute_distance(hit.normal, expected.normal) < 1e-9);
            assert_true(tn_placed_contains(&pieces[hit.piece], hit.point, 1e-9));
            hits++;
        }
        tn_closest closest;
        assert_true(tn_find_closest(pieces, count, from, &closest));
        assert_true(fabs(closest.distance - expected.distance) < 1e-9);
        assert_true(fabs(compute_distance(closest.point, from) - expected.distance) < 1e-9);
        assert_true(tn_placed_contains(&pieces[closest.piece], closest.point, 1e-9));
        uint32_t piece;
        assert_int_equal(tn_find_containing(pieces, count, from, &piece), expected.is_inside);
        insides += expected.is_inside;
    }
    assert_true(hits > 400 && hits < 1600 && insides > 20);
    cloud_release(pieces, 40);
}

static tn_placed make_box(tn_vec3 low, tn_vec3 high, const tn_mat3 *rotation, tn_vec3 position) {
    tn_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] =
            (tn_vec3){i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z};
    }
    tn_placed box;
    tn_place_hull(cloud_cook(corners, 8), rotation, position, &box);
    return box;
}

static void test_includes_surface_in_piece(void **) {
    tn_placed box = make_box((tn_vec3){0, 0, 0}, (tn_vec3){1, 2, 3}, &unturned, (tn_vec3){0, 0, 0});
    tn_placed twins[] = {box, box};
    tn_ray_hit hit;
    for (int y = 0; y <= 2; y++) {
        assert_true(tn_cast_ray(twins, 2, (tn_vec3){-1, y, 1}, (tn_vec3){3, y, 1}, &hit));
        assert_true(hit.piece == 0 && hit.fraction == 0.25 && hit.normal.x == -1);
        assert_true(tn_cast_ray(twins, 2, (tn_vec3){2, y, 3}, (tn_vec3){1, y, 3}, &hit));
        assert_true(hit.piece == 0 && hit.fraction == 1 && hit.normal.x == 1);
    }
    assert_false(tn_cast_ray(twins, 2, (tn_vec3){-1, 2.001, 1}, (tn_vec3){3, 2.001, 1}, &hit));
    assert_true(tn_cast_ray(twins, 2, (tn_vec3){0.5, 1, 1}, (tn_vec3){0.5, 1, 1}, &hit));
    uint32_t piece;
    assert_true(tn_find_containing(twins, 2, (tn_vec3){1, 2, 3}, &piece) && piece == 0);
    const tn_vec3 nowhere = {NAN, 1, 1};
    tn_closest closest;
    assert_false(tn_find_containing(twins, 2, nowhere, &piece));
    assert_false(tn_find_closest(twins, 2, nowhere, &closest));
    assert_false(tn_cast_ray(twins, 2, nowhere, (tn_vec3){0, 0, 0}, &hit));
    tn_bounds bounds = tn_compute_placed_bounds(twins, 2);
    assert_true(compute_distance(tn_get_bounds_size(&bounds), (tn_vec3){1, 2, 3}) == 0);
    cloud_release(&box, 1);
}

static uint32_t cull_pieces(const tn_placed *pieces, uint32_t count, bool *stands) {
    void *work_buffer = cloud_allocate(tn_get_cull_scratch_size(count));
    uint32_t standing = tn_cull_pieces(pieces, count, work_buffer, stands);
    free(work_buffer);
    return standing;
}

// Boxes on a grid of 4 by 4 by 4 cells are sets of cells, and so bits.
static uint64_t draw_grid_box(random_state *random, const tn_mat3 *rotation, tn_vec3 position,
                              tn_placed *box) {
    uint32_t low[3];
    uint32_t high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = draw_random_below(random, 4);
        high[axis] = low[axis] + 1 + draw_random_below(random, 4 - low[axis]);
    }
    *box = make_box((tn_vec3){low[0], low[1], low[2]}, (tn_vec3){high[0], high[1], high[2]},
                    rotation, position);
    uint64_t cells = 0;
    for (uint32_t cell = 0; cell < 64; cell++) {
        uint64_t is_in = 1;
        for (int axis = 0; axis < 3; axis++) {
            uint32_t at = (cell >> (2 * axis)) % 4;
            is_in &= at >= low[axis] && at < high[axis];
        }
        cells |= is_in << cell;
    }
    return cells;
}

static void test_matches_culling_to_cell_count(void **) {
    random_state random = {3};
    for (uint32_t round = 0; round < 600; round++) {
        tn_placed boxes[200];
        uint64_t cells[200];
        bool stands[200];
        uint32_t count = round % 11 ? 1 + round % 48 : 60 + round % 141;
        tn_mat3 rotation = round % 5 ? cloud_rotation(&random) : unturned;
        tn_vec3 position = cloud_in_ball(&random, round % 7 ? 1 : 1e7);
        for (uint32_t i = 0; i < count; i++) {
            cells[i] = draw_grid_box(&random, &rotation, position, &boxes[i]);
        }
        uint32_t standing = cull_pieces(boxes, count, stands);
        for (uint32_t i = count; i-- > 0;) {
            uint64_t open = cells[i];
            for (uint32_t other = 0; other < count; other++) {
                open &= other == i ? UINT64_MAX : ~cells[other];
            }
            assert_int_equal(stands[i], open != 0);
            cells[i] = open ? cells[i] : 0;
            standing -= stands[i];
        }
        assert_int_equal(standing, 0);
        cloud_release(boxes, count);
    }
}

static void test_keeps_piece_in_narrow_gap(void **) {
    random_state random = {4};
    for (int round = 0; round < 100; round++) {
        tn_mat3 rotation = cloud_rotation(&random);
        tn_vec3 origin = {0, 0, 0};
        double gap = round % 2 ? 1e-4 : 0;
        tn_placed pieces[] = {
            make_box((tn_vec3){-2, -2, -2}, (tn_vec3){0, 2, 2}, &rotation, origin),
            make_box((tn_vec3){gap, -2, -2}, (tn_vec3){2, 2, 2}, &rotation, origin),
            {.hull = nullptr}};
        cloud_scatter(&random, &pieces[2], 1, 32, 0);
        bool stands[3];
        assert_int_equal(cull_pieces(pieces, 3, stands), gap > 0 ? 3 : 2);
        tn_placed twins[] = {pieces[2], pieces[2]};
        assert_true(cull_pieces(twins, 2, stands) == 1 && stands[0]);
        cloud_release(pieces, 3);
    }
}

// All of space that is near the origin and more than `gap` from `center` in one direction.
static tn_placed make_wall(tn_vec3 normal, tn_vec3 center, double gap) {
    tn_vec3 across = tn_vec3_normalize(tn_vec3_cross(normal, (tn_vec3){1, 2, 4}));
    tn_vec3 up = tn_vec3_cross(normal, across);
    tn_mat3 rotation = {
        {normal.x, across.x, up.x}, {normal.y, across.y, up.y}, {normal.z, across.z, up.z}};
    return make_box((tn_vec3){gap, -3, -3}, (tn_vec3){3, 3, 3}, &rotation, center);
}

// Walls that face the four corners of a tetrahedron, and any others, close in around one point.
static void test_keeps_piece_in_small_cavity(void **) {
    random_state random = {9};
    const tn_vec3 corners[] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    for (uint32_t round = 0; round < 400; round++) {
        tn_placed pieces[13];
        bool stands[13];
        uint32_t walls = 4 + round % 9;
        cloud_scatter(&random, &pieces[walls], 1, round % 25 ? 4 + round % 29 : 255, 0);
        tn_vec3 center = tn_get_placed_vertex(&pieces[walls], 0);
        for (uint32_t i = 1; i < 4; i++) {
            tn_vec3 step = tn_vec3_sub(tn_get_placed_vertex(&pieces[walls], i), center);
            center = tn_vec3_add_scaled(center, step, cloud_between(&random, 0.05, 0.95));
        }
        tn_mat3 rotation = cloud_rotation(&random);
        double gap = round % 2 ? 1e-5 : 0;
        for (uint32_t i = 0; i < walls; i++) {
            tn_vec3 way = i < 4 ? tn_mat3_apply(&rotation, corners[i]) : cloud_in_ball(&random, 1);
            pieces[i] = make_wall(tn_vec3_normalize(way), center, gap);
        }
        cull_pieces(pieces, walls + 1, stands);
        assert_int_equal(stands[walls], gap > 0);
        cloud_release(pieces, walls + 1);
    }
}

// The many small covers must not use up the work that is allowed.
static void test_culls_many_pieces_inside_few(void **) {
    random_state random = {10};
    tn_placed pieces[400];
    bool stands[400];
    cloud_scatter(&random, pieces, 392, 24, 2);
    tn_mat3 rotation = cloud_rotation(&random);
    tn_vec3 origin = {0, 0, 0};
    for (int i = 0; i < 8; i++) {
        tn_vec3 far = {i & 1 ? 4 : -4, i & 2 ? 4 : -4, i & 4 ? 4 : -4};
        pieces[392 + i] = make_box(origin, far, &rotation, origin);
    }
    assert_int_equal(cull_pieces(pieces, 400, stands), 8);
    cloud_release(pieces, 400);
}

static tn_vec3 intersect_planes(const tn_plane *a, const tn_plane *b, const tn_plane *c) {
    tn_mat3 lines = {tn_vec3_cross(b->normal, c->normal), tn_vec3_cross(c->normal, a->normal),
                     tn_vec3_cross(a->normal, b->normal)};
    tn_vec3 sum = tn_mat3_apply_transposed(&lines, (tn_vec3){a->offset, b->offset, c->offset});
    return tn_vec3_scale(sum, 1 / tn_vec3_dot(a->normal, lines.x));
}

static bool is_within(const tn_plane *planes, uint32_t count, tn_vec3 point) {
    bool holds = true;
    for (uint32_t i = 0; holds && i < count; i++) {
        holds = tn_compute_plane_height(&planes[i], point) < 1e-11;
    }
    return holds;
}

// How far the solid within the planes reaches, by trying the point where any three of them meet.
static double compute_extent(const tn_plane *planes, uint32_t count, tn_vec3 direction) {
    double extent = -INFINITY;
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = 0; b < a; b++) {
            for (uint32_t c = 0; c < b; c++) {
                tn_vec3 point = intersect_planes(&planes[a], &planes[b], &planes[c]);
                extent =
                    fmax(extent,
                         is_within(planes, count, point) ? tn_vec3_dot(direction, point) : extent);
            }
        }
    }
    return extent;
}

// Every other cut goes through a corner, where rounding decides which side it is on.
static void test_clips_region_by_planes(void **) {
    random_state random = {11};
    tn_region_store *store = cloud_allocate(sizeof *store);
    for (uint32_t round = 0; round < 100; round++) {
        tn_placed piece;
        cloud_scatter(&random, &piece, 1, 4 + round % 6, 1);
        tn_region region = tn_make_region(&piece, store);
        tn_plane planes[20];
        uint32_t count = 0;
        for (; count < piece.hull->face_count; count++) {
            planes[count] = tn_get_placed_plane(&piece, count);
        }
        for (int cut = 0; cut < 6; cut++) {
            tn_vec3 normal = tn_vec3_normalize(cloud_in_ball(&random, 1));
            tn_vec3 center = tn_compute_region_center(&region);
            tn_vec3 through = cut % 2 ? region.corners[0] : center;
            bool faces_center = tn_vec3_dot(normal, tn_vec3_sub(through, center)) < 0;
            normal = faces_center ? tn_vec3_negate(normal) : normal;
            planes[count] = (tn_plane){normal, tn_vec3_dot(normal, through)};
            assert_true(tn_region_clip_in_place(&region, planes[count++]));
        }
        for (int look = 0; look < 10; look++) {
            tn_vec3 direction = cloud_in_ball(&random, 1);
            double extent = -INFINITY;
            for (uint32_t i = 0; i < region.corner_count; i++) {
                extent = fmax(extent, tn_vec3_dot(direction, region.corners[i]));
            }
            assert_true(fabs(extent - compute_extent(planes, count, direction)) < 1e-7);
        }
        cloud_release(&piece, 1);
    }
    free(store);
}

static void test_preserves_union_when_culling(void **) {
    random_state random = {5};
    tn_placed pieces[200];
    tn_placed left[200];
    bool stands[200];
    cloud_scatter(&random, pieces, 200, 16, 1);
    assert_in_range(cull_pieces(pieces, 200, stands), 50, 180);
    uint32_t count = 0;
    for (uint32_t i = 0; i < 200; i++) {
        left[count] = pieces[i];
        count += stands[i];
    }
    for (int round = 0; round < 100000; round++) {
        tn_vec3 point = cloud_in_ball(&random, 1.6);
        uint32_t piece;
        assert_int_equal(tn_find_containing(left, count, point, &piece),
                         tn_find_containing(pieces, 200, point, &piece));
    }
    cloud_release(pieces, 200);
}

// Returns the scratch that the grouping lies in.
static void *meet_budget(const tn_placed *pieces, uint32_t count, tn_budget budget,
                         tn_grouping *grouping) {
    void *work_buffer = cloud_allocate(tn_get_budget_scratch_size(pieces, count, budget));
    assert_int_equal(tn_merge_to_budget(pieces, count, budget, work_buffer, grouping), TN_HULL_OK);
    assert_int_equal(grouping->count, count < budget.max_pieces ? count : budget.max_pieces);
    for (uint32_t i = 0; i < count; i++) {
        const tn_placed *group = &grouping->groups[grouping->group_of[i]];
        double size = tn_vec3_length(tn_get_bounds_size(&group->bounds));
        assert_true(group->hull == pieces[i].hull ||
                    group->hull->vertex_count <= budget.max_vertices);
        assert_non_null(tn_cooked_verify(group->hull, group->hull->size));
        for (uint32_t k = 0; k < pieces[i].hull->vertex_count; k++) {
            assert_true(tn_placed_contains(group, tn_get_placed_vertex(&pieces[i], k),
                                           TN_HULL_TOLERANCE * size));
        }
    }
    return work_buffer;
}

// Of the hull around the pieces whose bits are set.
static double compute_joined_volume(const tn_placed *pieces, uint32_t members) {
    tn_vec3 points[1024];
    uint32_t count = 0;
    for (uint32_t i = 0; members >> i; i++) {
        for (uint32_t k = 0; (members >> i & 1) && k < pieces[i].hull->vertex_count; k++) {
            points[count++] = tn_get_placed_vertex(&pieces[i], k);
        }
    }
    tn_hull hull = build_hull(points, count);
    return tn_compute_hull_volume(&hull);
}

static void merge_naively(const tn_placed *pieces, uint32_t *groups, uint32_t count) {
    double min_added = INFINITY;
    uint32_t kept = 0;
    uint32_t gone = 1;
    for (uint32_t b = 1; b < count; b++) {
        for (uint32_t a = 0; a < b; a++) {
            double added = compute_joined_volume(pieces, groups[a] | groups[b]) -
                           compute_joined_volume(pieces, groups[a]) -
                           compute_joined_volume(pieces, groups[b]);
            if (added < min_added) {
                min_added = added;
                kept = a;
                gone = b;
            }
        }
    }
    groups[kept] |= groups[gone];
    memmove(groups + gone, groups + gone + 1, (count - gone - 1) * sizeof *groups);
}

static void test_joins_cheapest_pairs(void **) {
    random_state random = {6};
    for (int round = 0; round < 10; round++) {
        tn_placed pieces[12];
        uint32_t groups[12];
        cloud_scatter(&random, pieces, 12, 10, 3);
        for (uint32_t i = 0; i < 12; i++) {
            groups[i] = 1U << i;
        }
        for (uint32_t left = 11; left >= 1; left--) {
            merge_naively(pieces, groups, left + 1);
            tn_grouping grouping;
            void *work_buffer =
                meet_budget(pieces, 12, (tn_budget){left, TN_MAX_VERTEX_CAP}, &grouping);
            for (uint32_t i = 0; i < 12; i++) {
                uint32_t group = grouping.group_of[i];
                assert_true(groups[group] >> i & 1);
                double expected = compute_joined_volume(pieces, groups[group]);
                assert_true(fabs(grouping.groups[group].hull->volume / expected - 1) < 1e-4);
            }
            free(work_buffer);
        }
        cloud_release(pieces, 12);
    }
}

static void test_encloses_pieces_at_any_budget(void **) {
    static const struct {
        uint32_t count, vertices;
        double spread;
        tn_budget budget;
    } cases[] = {{1024, 8, 10, {8, 32}}, {1024, 16, 10, {1, 32}}, {40, 255, 2, {2, 255}},
                 {40, 40, 0, {3, 4}},    {2, 4, 1e9, {1, 8}},     {9, 8, 1e9, {2, 32}},
                 {3, 8, 1, {5, 4}},      {1, 8, 1, {1, 4}},       {0, 8, 1, {1, 32}}};
    static tn_placed pieces[1024];
    random_state random = {7};
    for (size_t i = 0; i < TN_COUNT_OF(cases); i++) {
        cloud_scatter(&random, pieces, cases[i].count, cases[i].vertices, cases[i].spread);
        tn_grouping grouping;
        free(meet_budget(pieces, cases[i].count, cases[i].budget, &grouping));
        cloud_release(pieces, cases[i].count);
    }
}

static void use_in_every_way(const tn_cooked *hull, const tn_placed *valid_piece) {
    tn_placed pieces[3] = {*valid_piece, *valid_piece, *valid_piece};
    tn_place_hull(hull, &unturned, (tn_vec3){0, 0, 0}, &pieces[1]);
    tn_place_hull(hull, &valid_piece->rotation, valid_piece->position, &pieces[2]);
    tn_ray_hit hit;
    tn_closest closest;
    bool stands[3];
    assert_true(tn_cast_ray(pieces, 3, (tn_vec3){3, 2, 1},
                            tn_get_bounds_center(&valid_piece->bounds), &hit));
    assert_true(tn_find_closest(pieces, 3, (tn_vec3){3, 2, 1}, &closest));
    assert_in_range(cull_pieces(pieces, 3, stands), 1, 3);
    tn_placed walled_in[] = {make_wall((tn_vec3){1, 0, 0}, valid_piece->position, 0),
                             make_wall((tn_vec3){-1, 0, 0}, valid_piece->position, 0), pieces[1]};
    assert_in_range(cull_pieces(walled_in, 3, stands), 1, 3);
    cloud_release(walled_in, 2);
    const tn_budget budget = {2, 8};
    void *work_buffer = cloud_allocate(tn_get_budget_scratch_size(pieces, 3, budget));
    tn_grouping grouping;
    assert_true(tn_merge_to_budget(pieces, 3, budget, work_buffer, &grouping) != TN_HULL_OK ||
                grouping.count == 2);
    free(work_buffer);
}

// The sanitizers check the hulls that pass verification.
static void test_handles_corrupt_hulls(void **) {
    random_state random = {8};
    tn_placed valid_piece;
    cloud_scatter(&random, &valid_piece, 1, 16, 0);
    size_t size = valid_piece.hull->size;
    uint8_t *bytes = cloud_allocate(size);
    int rejected_count = 0;
    for (size_t round = 0; round < 4 * size; round++) {
        memcpy(bytes, valid_piece.hull, size);
        assert_null(tn_cooked_verify(bytes, round % size));
        bytes[round % size] ^= (uint8_t)(1 + draw_random_below(&random, 255));
        const tn_cooked *hull = tn_cooked_verify(bytes, size);
        if (hull) {
            use_in_every_way(hull, &valid_piece);
        }
        assert_true(!hull || round % size >= offsetof(tn_cooked, outermost));
        rejected_count += !hull;
    }
    assert_in_range(rejected_count, 500, 3 * size);
    free(bytes);
    cloud_release(&valid_piece, 1);
}

int main() {
    scratch = cloud_allocate(tn_get_hull_scratch_size(1024));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_transforms_mass_properties),
        cmocka_unit_test(test_sums_two_cubes_to_one_box),
        cmocka_unit_test(test_matches_round_masses_to_disc_sums),
        cmocka_unit_test(test_matches_queries_to_triangle_tests),
        cmocka_unit_test(test_includes_surface_in_piece),
        cmocka_unit_test(test_matches_culling_to_cell_count),
        cmocka_unit_test(test_keeps_piece_in_narrow_gap),
        cmocka_unit_test(test_keeps_piece_in_small_cavity),
        cmocka_unit_test(test_culls_many_pieces_inside_few),
        cmocka_unit_test(test_clips_region_by_planes),
        cmocka_unit_test(test_preserves_union_when_culling),
        cmocka_unit_test(test_joins_cheapest_pairs),
        cmocka_unit_test(test_encloses_pieces_at_any_budget),
        cmocka_unit_test(test_handles_corrupt_hulls),
    };
    int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    free(scratch);
    return failures;
}
