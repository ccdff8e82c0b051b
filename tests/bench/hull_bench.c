// The hull builder beside Bullet. It runs over many different clouds, so that the processor can't
// learn the branches of one.
#include <stdlib.h>

#include "bullet_peer.h"
#include "harness.h"
#include "runtime/geometry/mass.h"
#include "runtime/geometry/simplify.h"
#include "tests/support/clouds.h"

enum {
    POINTS_IN_A_RUN = 32000
};

typedef struct hull_work {
    tn_vec3 *points;
    uint32_t size;
    uint32_t clouds;
    void *scratch;
    void *simplify_scratch; // nullptr for no vertex cap
    bullet_peer *peer;
    double tenon_vertices;
    double peer_vertices;
} hull_work;

static void build_with_tenon(void *data) {
    hull_work *work = data;
    work->tenon_vertices = 0;
    for (uint32_t i = 0; i < work->clouds; i++) {
        tn_hull hull;
        BENCH_REQUIRE(tn_hull_build(work->points + i * work->size, work->size, work->scratch,
                                    &hull) == TN_HULL_OK);
        if (work->simplify_scratch) {
            tn_hull_simplify(&hull, TN_DEFAULT_VERTEX_CAP, work->simplify_scratch, &hull);
        }
        work->tenon_vertices += hull.vertex_count;
    }
}

static void build_with_peer(void *data) {
    hull_work *work = data;
    work->peer_vertices = 0;
    for (uint32_t i = 0; i < work->clouds; i++) {
        work->peer_vertices +=
            bullet_hull(work->peer, &work->points[i * work->size].x, (int)work->size);
    }
}

static hull_work start_hulls(cloud_kind kind, uint32_t size) {
    hull_work work = {.size = size, .clouds = size < POINTS_IN_A_RUN ? POINTS_IN_A_RUN / size : 1};
    work.points = cloud_allocate(sizeof *work.points * work.clouds * size);
    work.scratch = cloud_allocate(tn_get_hull_scratch_size(size));
    work.peer = bullet_create();
    random_state random = {size};
    for (uint32_t i = 0; i < work.clouds; i++) {
        cloud_fill(&random, kind, work.points + i * size, size);
    }
    return work;
}

static void end_hulls(hull_work *work) {
    bullet_destroy(work->peer);
    free(work->simplify_scratch);
    free(work->scratch);
    free(work->points);
}

static void compare_hulls(cloud_kind kind, const char *where, uint32_t size) {
    hull_work work = start_hulls(kind, size);
    bench_side sides[] = {{build_with_tenon, &work, 0}, {build_with_peer, &work, 0}};
    bench_compare(sides, 2, 5);
    // Bullet's coarser grid loses a few.
    BENCH_REQUIRE(fabs(work.tenon_vertices / work.peer_vertices - 1) < 0.05);
    bench_print_comparison(bench_text("Hull of %u %s", size, where), sides[0].seconds / work.clouds,
                           "Bullet", sides[1].seconds / work.clouds, 4);
    end_hulls(&work);
}

static void time_capped_hull(cloud_kind kind, uint32_t size, const char *name) {
    hull_work work = start_hulls(kind, size);
    work.simplify_scratch =
        cloud_allocate(tn_get_simplify_scratch_size(size, TN_DEFAULT_VERTEX_CAP));
    bench_print_time(name, bench_best(build_with_tenon, &work, 5) / work.clouds);
    end_hulls(&work);
}

void bench_area(int, char **) {
    static const uint32_t sizes[] = {16, 64, 256, 2000};
    for (size_t i = 0; i < TN_COUNT_OF(sizes); i++) {
        compare_hulls(CLOUD_BALL, "points in a ball", sizes[i]);
        compare_hulls(CLOUD_SPHERE, "points on a sphere", sizes[i]);
        compare_hulls(CLOUD_BOXES, "corners of boxes", sizes[i]);
    }
    time_capped_hull(CLOUD_SPHERE, 64, "Hull of 64 on a sphere, capped at 32");
    time_capped_hull(CLOUD_BALL, 1000000, "Hull of a million in a ball, capped");
}
