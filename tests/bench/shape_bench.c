// Merged shapes through the public API, beside Bullet. Each row runs over several objects, so that
// the processor can't learn the branches of one.
#include <stdlib.h>
#include <tenon/shape.h>

#include "bullet_peer.h"
#include "harness.h"
#include "tests/support/clouds.h"

constexpr int MAX_OBJECTS = 32;
constexpr int VERTICES = 16;
constexpr int RAYS = 8192;

typedef struct object_kind {
    uint32_t objects;
    uint32_t parts;
    uint32_t pieces_a_part;
    double spread; // the radius within which the parts lie
    double merge_target;
} object_kind;

typedef struct shape_work {
    object_kind kind;
    uint32_t repeats;
    uint32_t max_pieces;
    tenon_db *db;
    tenon_outcome *outcomes[MAX_OBJECTS];
    tenon_shape *shapes[MAX_OBJECTS];
    tenon_shape *reused;
    bullet_peer *peers[MAX_OBJECTS];
    tn_vec3 rays[RAYS][2];
    double distances[RAYS];
    double peer_fractions[RAYS];
} shape_work;

static void write_vector(FILE *file, tn_vec3 v) {
    fprintf(file, "[%.9f, %.9f, %.9f]", v.x, v.y, v.z);
}

static void write_pose(FILE *file, random_state *random, double spread) {
    fputs("at: ", file);
    write_vector(file, cloud_in_ball(random, spread));
    fputs(", rotate: ", file);
    write_vector(file, cloud_in_ball(random, 180));
}

static void write_pieces(FILE *file, random_state *random, uint32_t count) {
    tn_placed pieces[8];
    cloud_scatter(random, pieces, count, VERTICES, count > 1 ? 1 : 0);
    fputs("    shape:\n", file);
    for (uint32_t piece = 0; piece < count; piece++) {
        fprintf(file, "      piece%u: {hull: [", piece);
        for (uint32_t i = 0; i < pieces[piece].hull->vertex_count; i++) {
            fputs(i > 0 ? ", " : "", file);
            write_vector(file, tn_get_placed_vertex(&pieces[piece], i));
        }
        fputs("]}\n", file);
    }
    cloud_release(pieces, count);
}

// A host with all its other parts as defaults, each at a turned point of its own.
static void write_object(FILE *file, random_state *random, object_kind kind, uint32_t object) {
    fprintf(file, "  host%u:\n    points:\n", object);
    for (uint32_t part = 1; part < kind.parts; part++) {
        fprintf(file, "      point%u: {kind: slot, default: part%u_%u, ", part, object, part);
        write_pose(file, random, kind.spread);
        fputs("}\n", file);
    }
    write_pieces(file, random, kind.pieces_a_part);
    for (uint32_t part = 1; part < kind.parts; part++) {
        fprintf(file, "  part%u_%u:\n    mounts: {slot: {at: [0, 0.1, 0]}}\n", object, part);
        write_pieces(file, random, kind.pieces_a_part);
    }
}

// Bullet gets every piece, the covered ones too, already placed.
static bullet_peer *make_peer(const tenon_shape *shape, uint32_t count) {
    bullet_peer *peer = bullet_create();
    for (uint32_t i = 0; i < count; i++) {
        tenon_piece_info piece = {.size = sizeof piece};
        tenon_hull hull = {.size = sizeof hull};
        BENCH_OK(tenon_shape_piece(shape, i, &piece));
        BENCH_OK(tenon_shape_piece_hull(shape, i, &hull));
        BENCH_REQUIRE(hull.vertex_count == VERTICES);
        const double *q = piece.pose.rotation;
        tn_mat3 rotation = tn_quat_to_mat3((tn_quat){q[0], q[1], q[2], q[3]});
        bullet_add_piece(peer, hull.vertices, VERTICES, &rotation.x.x, piece.pose.position);
    }
    bullet_merge(peer);
    return peer;
}

static void start_work(shape_work *work, object_kind kind) {
    uint32_t pieces = kind.parts * kind.pieces_a_part;
    random_state random = {pieces + kind.parts};
    FILE *file = bench_open(bench_path("shapes.yaml"), "w");
    fputs("items:\n", file);
    for (uint32_t i = 0; i < kind.objects; i++) {
        write_object(file, &random, kind, i);
    }
    bench_close(file);
    work->kind = kind;
    work->repeats = 4096 / (pieces * kind.objects);
    work->db = bench_compile(bench_path("shapes.yaml"), "shapes.tenon");
    tenon_assembly *assembly;
    BENCH_OK(tenon_assembly_create(work->db, nullptr, &assembly));
    BENCH_OK(tenon_shape_create(work->db, nullptr, &work->reused));
    for (uint32_t i = 0; i < kind.objects; i++) {
        BENCH_OK(tenon_outcome_create(work->db, nullptr, &work->outcomes[i]));
        BENCH_OK(tenon_shape_create(work->db, nullptr, &work->shapes[i]));
        BENCH_OK(tenon_assembly_parse(assembly, bench_text("host%u", i), nullptr));
        BENCH_OK(tenon_resolve(work->outcomes[i], assembly, nullptr, nullptr));
        BENCH_OK(tenon_shape_merge(work->shapes[i], work->outcomes[i], TENON_ROOT, nullptr));
        work->peers[i] = make_peer(work->shapes[i], pieces);
    }
    tenon_assembly_destroy(assembly);
}

static void end_work(shape_work *work) {
    for (uint32_t i = 0; i < work->kind.objects; i++) {
        bullet_destroy(work->peers[i]);
        tenon_shape_destroy(work->shapes[i]);
        tenon_outcome_destroy(work->outcomes[i]);
    }
    tenon_shape_destroy(work->reused);
    tenon_db_close(work->db);
}

static void merge_with_tenon(void *data) {
    shape_work *work = data;
    for (uint32_t i = 0; i < work->repeats * work->kind.objects; i++) {
        tenon_outcome *outcome = work->outcomes[i % work->kind.objects];
        BENCH_OK(tenon_shape_merge(work->reused, outcome, TENON_ROOT, nullptr));
    }
}

static void merge_with_peer(void *data) {
    shape_work *work = data;
    for (uint32_t i = 0; i < work->repeats * work->kind.objects; i++) {
        bullet_merge(work->peers[i % work->kind.objects]);
    }
}

static void compare_merges(shape_work *work) {
    object_kind kind = work->kind;
    bench_side sides[] = {{merge_with_tenon, work, 0}, {merge_with_peer, work, 0}};
    bench_compare(sides, 2, 100);
    double merges = work->repeats * kind.objects;
    bench_print_comparison(bench_text("Merge %u pieces from %u parts, weigh and cull",
                                      kind.parts * kind.pieces_a_part, kind.parts),
                           sides[0].seconds / merges, "Bullet", sides[1].seconds / merges,
                           kind.merge_target);
}

// The rays at one object come together.
static uint32_t get_ray_object(const shape_work *work, uint32_t ray) {
    return ray * work->kind.objects / RAYS;
}

static bool cast_one(shape_work *work, uint32_t ray) {
    tenon_hit hit = {.size = sizeof hit};
    BENCH_OK(tenon_shape_ray(work->shapes[get_ray_object(work, ray)], &work->rays[ray][0].x,
                             &work->rays[ray][1].x, &hit));
    work->distances[ray] = hit.distance;
    return hit.part != TENON_NONE;
}

static void cast_with_tenon(void *data) {
    for (uint32_t i = 0; i < RAYS; i++) {
        cast_one(data, i);
    }
}

static void cast_with_peer(void *data) {
    shape_work *work = data;
    for (uint32_t i = 0; i < RAYS; i++) {
        work->peer_fractions[i] = bullet_ray(work->peers[get_ray_object(work, i)],
                                             &work->rays[i][0].x, &work->rays[i][1].x);
    }
}

static void compare_rays(shape_work *work, double target) {
    random_state random = {1};
    double spread = work->kind.spread;
    for (uint32_t i = 0; i < RAYS; i++) {
        bool must_hit = draw_random_below(&random, 3) > 0;
        tn_vec3 *ray = work->rays[i];
        do {
            ray[0] = tn_vec3_scale(tn_vec3_normalize(cloud_in_ball(&random, 1)), 2 * spread + 2);
            ray[1] = tn_vec3_sub(cloud_in_ball(&random, 2 * spread), ray[0]);
        } while (cast_one(work, i) != must_hit);
    }
    bench_side sides[] = {{cast_with_tenon, work, 0}, {cast_with_peer, work, 0}};
    bench_compare(sides, 2, 9);
    int agreed = 0;
    for (uint32_t i = 0; i < RAYS; i++) {
        double length = tn_vec3_length(tn_vec3_sub(work->rays[i][1], work->rays[i][0]));
        double fraction = work->distances[i] > 0 ? work->distances[i] / length : 1;
        agreed += fabs(fraction - work->peer_fractions[i]) < 0.01;
    }
    BENCH_REQUIRE(agreed > 0.9 * RAYS); // Bullet's casts stop short, and so catch near misses
    bench_print_comparison(bench_text("A ray at %u pieces, two thirds hitting",
                                      work->kind.parts * work->kind.pieces_a_part),
                           sides[0].seconds / RAYS, "Bullet", sides[1].seconds / RAYS, target);
}

static void limit_all(void *data) {
    shape_work *work = data;
    for (uint32_t i = 0; i < work->kind.objects; i++) {
        tenon_shape_info info = {.size = sizeof info};
        BENCH_OK(tenon_shape_limit(work->shapes[i], work->max_pieces, nullptr));
        BENCH_OK(tenon_shape_get(work->shapes[i], &info));
        BENCH_REQUIRE(info.piece_count == work->max_pieces);
    }
}

static void time_budget(shape_work *work, uint32_t max_pieces) {
    work->max_pieces = max_pieces;
    bench_print_time(bench_text("Piece budget, from %u to %u",
                                work->kind.parts * work->kind.pieces_a_part, max_pieces),
                     bench_best(limit_all, work, 5) / work->kind.objects);
}

static void compare_all(object_kind kind, double ray_target, uint32_t budget) {
    static shape_work work;
    start_work(&work, kind);
    compare_merges(&work);
    if (budget > 0) {
        compare_rays(&work, ray_target);
        time_budget(&work, budget);
        time_budget(&work, 1);
    }
    end_work(&work);
}

void bench_area(int, char **) {
    compare_all((object_kind){MAX_OBJECTS, 4, 4, 1.5, 2}, 0, 0);
    compare_all((object_kind){MAX_OBJECTS, 16, 1, 2, 2}, 10, 4);
    compare_all((object_kind){2, 256, 4, 8, 0}, 0, 32);
}
