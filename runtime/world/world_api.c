// The functions of tenon/world.h: argument checks, and conversions between arrays and vectors.
#include "../base/error.h"
#include "world.h"

static bool is_finite_point(const double point[3]) {
    return tn_vec3_is_finite(tn_vec3_load(point));
}

bool tn_is_valid_world(const tenon_world *world) {
    return !world || (TN_IS_SIZED(world) && is_finite_point(world->gravity));
}

static tenon_status load_view(const tenon_world *world, const tenon_view *view, tn_view *loaded) {
    if (!tn_is_valid_world(world) || !TN_IS_SIZED(view) || !is_finite_point(view->from) ||
        !is_finite_point(view->direction) || !isfinite(view->degrees) || !isfinite(view->range)) {
        return TENON_BAD_ARGUMENT;
    }
    *loaded = (tn_view){tn_vec3_load(view->from), tn_vec3_load(view->direction), view->degrees,
                        view->range};
    return TENON_OK;
}

tenon_status tenon_ray(const tenon_world *world, const double from[3], const double to[3],
                       uint32_t ignored, tenon_ray_hit *hit) {
    if (!tn_is_valid_world(world) || !TN_IS_SIZED(hit) || !is_finite_point(from) ||
        !is_finite_point(to)) {
        return TENON_BAD_ARGUMENT;
    }
    tn_world_adapter adapter = tn_make_world_adapter(world);
    tn_contact contact = tn_query_ray(&adapter, tn_vec3_load(from), tn_vec3_load(to), ignored);
    hit->hit = contact.hit;
    hit->body = contact.body;
    tn_vec3_store(contact.point, hit->point);
    tn_vec3_store(contact.normal, hit->normal);
    hit->distance = contact.distance;
    hit->surface = contact.surface;
    return TENON_OK;
}

double tenon_view_angle(const double from[3], const double direction[3], const double point[3]) {
    if (!is_finite_point(from) || !is_finite_point(direction) || !is_finite_point(point)) {
        return NAN;
    }
    return tn_compute_view_angle(tn_vec3_load(from), tn_vec3_load(direction), tn_vec3_load(point));
}

tenon_status tenon_sees(const tenon_world *world, const tenon_view *view, uint32_t body,
                        uint32_t *seen) {
    tn_view loaded;
    TN_TRY(load_view(world, view, &loaded));
    if (body == TENON_NONE) {
        return TENON_BAD_ID;
    }
    tn_world_adapter adapter = tn_make_world_adapter(world);
    *seen = tn_is_body_visible(&adapter, &loaded, body);
    return TENON_OK;
}

tenon_status tenon_cone(const tenon_world *world, const tenon_view *view, const double up[3],
                        double *points, uint32_t count) {
    tn_view loaded;
    TN_TRY(load_view(world, view, &loaded));
    if (count < 3 || (up && !is_finite_point(up))) {
        return TENON_BAD_ARGUMENT;
    }
    tn_world_adapter adapter = tn_make_world_adapter(world);
    tn_cast_cone(&adapter, &loaded, up ? tn_vec3_load(up) : (tn_vec3){0, 0, 0}, points, count);
    return TENON_OK;
}

tenon_status tenon_within(const tenon_world *world, const double center[3], double radius,
                          const char *tag, uint32_t *bodies, uint32_t capacity, uint32_t *count) {
    if (!tn_is_valid_world(world) || !is_finite_point(center) || !isfinite(radius)) {
        return TENON_BAD_ARGUMENT;
    }
    tn_world_adapter adapter = tn_make_world_adapter(world);
    *count = tn_query_within(&adapter, tn_vec3_load(center), radius, tag, bodies, capacity);
    return *count <= capacity ? TENON_OK : TENON_BUFFER_TOO_SMALL;
}

tenon_status tenon_nearest(const tenon_world *world, const double center[3], const char *tag,
                           uint32_t *body) {
    if (!tn_is_valid_world(world) || !is_finite_point(center)) {
        return TENON_BAD_ARGUMENT;
    }
    tn_world_adapter adapter = tn_make_world_adapter(world);
    *body = tn_query_nearest(&adapter, tn_vec3_load(center), tag);
    return TENON_OK;
}

tenon_status tenon_closest(const tenon_world *world, uint32_t body, const double point[3],
                           double closest[3]) {
    if (!tn_is_valid_world(world) || !is_finite_point(point)) {
        return TENON_BAD_ARGUMENT;
    }
    tn_world_adapter adapter = tn_make_world_adapter(world);
    tn_vec3 found;
    if (!tn_query_closest(&adapter, body, tn_vec3_load(point), &found)) {
        return TENON_BAD_ID;
    }
    tn_vec3_store(found, closest);
    return TENON_OK;
}

tenon_status tenon_throw_path(const tenon_world *world, const tenon_throw *thrown, double *points,
                              uint32_t capacity, uint32_t *count) {
    if (!tn_is_valid_world(world) || !TN_IS_SIZED(thrown) || !is_finite_point(thrown->from) ||
        !is_finite_point(thrown->velocity) || !isfinite(thrown->gravity) ||
        !isfinite(thrown->bounce) || !isfinite(thrown->step) || thrown->step <= 0) {
        return TENON_BAD_ARGUMENT;
    }
    tn_world_adapter adapter = tn_make_world_adapter(world);
    tn_projectile projectile = {.position = tn_vec3_load(thrown->from),
                                .velocity = tn_vec3_load(thrown->velocity),
                                .gravity = thrown->gravity,
                                .bounce = thrown->bounce,
                                .ignored = thrown->ignored};
    *count = tn_predict_path(&adapter, projectile, thrown->step, points, capacity);
    return TENON_OK;
}
