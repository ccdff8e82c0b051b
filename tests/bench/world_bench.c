// What Tenon adds to a question to the world. The callbacks here do next to nothing, so that the
// time is Tenon's own and not an engine's.
#include <tenon/world.h>

#include "harness.h"
#include "tests/support/random.h"

constexpr int BODIES = 10000;
constexpr int OUTLINE = 18;
constexpr int PATH = 100;
constexpr int ROUNDS = 15;

typedef struct crowd {
    tenon_world world;
    double positions[BODIES][3];
    bool has_wall; // across the view, at x = 1
    uint32_t seen;
    uint32_t rays;
} crowd;

static const tenon_view VIEW = {sizeof VIEW, {0, 1, 0}, {1, 0, 0}, 90, 30};

static int cast(void *context, const double from[3], const double to[3], uint32_t,
                tenon_ray_hit *hit) {
    crowd *c = context;
    c->rays++;
    if (!c->has_wall) {
        return 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        hit->point[axis] = from[axis] + (to[axis] - from[axis]) / to[0];
    }
    hit->normal[0] = -1;
    return 1;
}

static int describe(void *context, uint32_t body, tenon_body *info) {
    const crowd *c = context;
    for (int axis = 0; axis < 3; axis++) {
        info->position[axis] = c->positions[body][axis];
        info->low[axis] = c->positions[body][axis] - 0.5;
        info->high[axis] = c->positions[body][axis] + 0.5;
    }
    return 1;
}

static void look_at_all(void *data) {
    crowd *c = data;
    c->seen = c->rays = 0;
    for (uint32_t body = 0; body < BODIES; body++) {
        uint32_t seen;
        BENCH_OK(tenon_sees(&c->world, &VIEW, body, &seen));
        c->seen += seen;
    }
}

static void outline_many(void *data) {
    crowd *c = data;
    double points[3 * OUTLINE];
    for (int i = 0; i < BODIES; i++) {
        BENCH_OK(tenon_cone(&c->world, &VIEW, nullptr, points, OUTLINE));
    }
}

static void aim_many(void *data) {
    crowd *c = data;
    tenon_throw thrown = {sizeof thrown, TENON_NONE, {0, 1, 0}, {8, 6, 0}, 1, 0.5, 0.02};
    double points[3 * PATH];
    for (int i = 0; i < BODIES / 10; i++) {
        uint32_t count;
        BENCH_OK(tenon_throw_path(&c->world, &thrown, points, PATH, &count));
        BENCH_REQUIRE(count == PATH);
    }
}

// Each stands from 10 to 20 along X, ahead or behind, and within 5 to the side.
static void time_sight(crowd *c, const char *work, double side, uint32_t rays_each, bool is_seen) {
    random_state random = {1};
    for (int i = 0; i < BODIES; i++) {
        c->positions[i][0] = side * draw_random_hundredths(&random, 1000, 2000);
        c->positions[i][2] = draw_random_hundredths(&random, -500, 500);
    }
    bench_print_time(work, bench_best(look_at_all, c, ROUNDS) / BODIES);
    BENCH_REQUIRE(c->rays == rays_each * BODIES && c->seen == (is_seen ? BODIES : 0));
}

void bench_area(int, char **) {
    static crowd c;
    c.world = (tenon_world){.size = sizeof c.world,
                            .context = &c,
                            .gravity = {0, -9.81, 0},
                            .ray = cast,
                            .body = describe};
    time_sight(&c, "sees: a body behind the viewer (no ray)", -1, 0, false);
    time_sight(&c, "sees: a body in plain view (1 ray)", 1, 1, true);
    c.has_wall = true;
    time_sight(&c, "sees: a body behind a wall (9 rays)", 1, 9, false);
    bench_print_time("cone: an outline of 17 rays", bench_best(outline_many, &c, ROUNDS) / BODIES);
    c.has_wall = false;
    bench_print_time("throw_path: 100 points", bench_best(aim_many, &c, ROUNDS) * 10 / BODIES);
}
