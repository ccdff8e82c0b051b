// Merged shapes, their budgets, and queries on them.
#include "answers.h"
#include "draw.h"
#include "support.h"

#define QUERIES 12

static void digest_pieces(digest *sum, const tenon_shape *shape) {
    tenon_shape_info info = {.size = sizeof info};
    require_ok(tenon_shape_get(shape, &info));
    digest_integer(sum, tenon_shape_fingerprint(shape));
    digest_number(sum, info.mass);
    digest_numbers(sum, info.center, 3);
    digest_numbers(sum, info.inertia, 9);
    for (uint32_t piece = 0; piece < info.piece_count; piece++) {
        static double numbers[4 * TENON_MAX_HULL_FACES];
        tenon_hull hull = {.size = sizeof hull};
        require_ok(tenon_shape_piece_hull(shape, piece, &hull));
        require_ok(tenon_shape_vertices(shape, piece, numbers, hull.vertex_count));
        digest_numbers(sum, numbers, (size_t)3 * hull.vertex_count);
        require_ok(tenon_shape_planes(shape, piece, numbers, hull.face_count));
        digest_numbers(sum, numbers, (size_t)4 * hull.face_count);
    }
}

static void digest_hit(digest *sum, const tenon_hit *hit) {
    digest_integer(sum, hit->part);
    digest_number(sum, hit->distance);
    digest_numbers(sum, hit->point, 3);
    digest_numbers(sum, hit->normal, 3);
}

// Each ray goes from around the shape to a point within its bounds, so that many of them hit.
static void digest_queries(digest *sum, random_state *random, const tenon_shape *shape) {
    double low[3], high[3], from[3], to[3];
    tenon_shape_bounds(shape, low, high);
    for (int query = 0; query < QUERIES; query++) {
        for (int axis = 0; axis < 3; axis++) {
            double half = (high[axis] - low[axis]) / 2;
            from[axis] = low[axis] + half + draw_number(random, 3 * half);
            to[axis] = low[axis] + half + draw_number(random, half);
        }
        tenon_hit hit = {.size = sizeof hit};
        require_ok(tenon_shape_ray(shape, from, to, &hit));
        digest_hit(sum, &hit);
        require_ok(tenon_shape_closest(shape, from, &hit));
        digest_hit(sum, &hit);
        require_ok(tenon_shape_contains(shape, to, &hit.part));
        digest_integer(sum, hit.part);
    }
}

static void digest_object(digest *sum, random_state *random, tenon_shape *shape,
                          tenon_outcome *outcome, uint32_t host) {
    tenon_error error;
    if (digest_status(sum, tenon_shape_merge(shape, outcome, host, &error), &error)) {
        digest_pieces(sum, shape);
        digest_queries(sum, random, shape);
        require_ok(tenon_shape_limit(shape, 1 + draw_random_below(random, 4), nullptr));
        digest_pieces(sum, shape);
    }
}

void digest_shapes(digest *sum, const tenon_db *db, uint32_t draws) {
    tenon_assembly *assembly;
    tenon_outcome *outcome;
    tenon_shape *shape;
    require_ok(tenon_assembly_create(db, nullptr, &assembly));
    require_ok(tenon_outcome_create(db, nullptr, &outcome));
    require_ok(tenon_shape_create(db, nullptr, &shape));
    random_state random = {4};
    for (uint32_t item = 0; item < tenon_item_count(db); item++) {
        require_ok(tenon_assembly_start(assembly, item, nullptr));
        uint32_t rounds = get_item_info(db, item).point_count > 0 ? draws + 1 : 1;
        for (uint32_t round = 0; round < rounds; round++) {
            digest_assembly(sum, assembly);
            require_ok(tenon_resolve(outcome, assembly, nullptr, nullptr));
            for (uint32_t part = 0; part < tenon_part_count(assembly); part++) {
                if (get_part_info(assembly, part).host == part) {
                    digest_object(sum, &random, shape, outcome, part);
                }
            }
            draw_assembly(&random, db, item, assembly);
        }
    }
    tenon_shape_destroy(shape);
    tenon_outcome_destroy(outcome);
    tenon_assembly_destroy(assembly);
}
