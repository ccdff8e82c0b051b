#include "senses.h"

#include <string.h>

static int cast_ray(void *context, const double from[3], const double to[3], uint32_t ignored,
                    tenon_ray_hit *hit) {
    const level *game = context;
    if (!physics_cast(game->physics, from, to, ignored, hit)) {
        return 0;
    }
    hit->surface = hit->body == TENON_NONE ? "ground" : game->props[hit->body].surface;
    return 1;
}

static int has_tag(void *context, uint32_t id, const char *tag) {
    const level *game = context;
    return physics_body_at(game->physics, id) && strcmp(game->props[id].tag, tag) == 0;
}

typedef struct sphere {
    level *game;
    const double *center;
    double radius;
    const char *tag;
    tenon_overlap *found;
} sphere;

// The engine's broad phase returns a superset: every body whose bounding box is near.
static void add_if_inside(void *context, uint32_t id) {
    const sphere *query = context;
    physics_body *body = physics_body_at(query->game->physics, id);
    double point[3];
    if ((query->tag[0] == '\0' || has_tag(query->game, id, query->tag)) &&
        physics_closest(body, query->center, point) <= query->radius) {
        tenon_overlap_add(query->found, id);
    }
}

static void find_overlaps(void *context, const double center[3], double radius, const char *tag,
                          tenon_overlap *found) {
    sphere query = {context, center, radius, tag, found};
    physics_visit_nearby(query.game->physics, center, radius, add_if_inside, &query);
}

static int find_closest(void *context, uint32_t id, const double point[3], double found[3]) {
    const level *game = context;
    physics_body *body = physics_body_at(game->physics, id);
    if (body) {
        physics_closest(body, point, found);
    }
    return body != NULL;
}

static int describe_body(void *context, uint32_t id, tenon_body *info) {
    const level *game = context;
    const physics_body *body = physics_body_at(game->physics, id);
    if (body) {
        physics_describe(body, info);
        info->name = game->props[id].name;
    }
    return body != NULL;
}

void sense_level(level *game, tenon_world *world) {
    *world = (tenon_world){.size = sizeof *world,
                           .context = game,
                           .gravity = {0, -10, 0}, // Bullet's default
                           .ray = cast_ray,
                           .overlap = find_overlaps,
                           .closest = find_closest,
                           .body = describe_body,
                           .has_tag = has_tag};
}

void apply_forces(const level *game, tenon_runner *runner) {
    tenon_command command = {.size = sizeof command};
    for (uint32_t i = 0; tenon_command_get(runner, i, &command) == TENON_OK; i++) {
        tenon_argument body, force, point;
        if (command.kind == TENON_COMMAND_FORCE &&
            tenon_command_argument(runner, i, 0, &body) == TENON_OK &&
            tenon_command_argument(runner, i, 1, &force) == TENON_OK) {
            int has_point = tenon_command_argument(runner, i, 2, &point) == TENON_OK;
            // A script may refer to a removed body or, after a restore, to one that never existed.
            physics_body *pushed = physics_body_at(game->physics, (uint32_t)body.value.number);
            if (pushed) {
                physics_push(pushed, force.value.vec, has_point ? point.value.vec : NULL);
            }
        }
    }
}
