#include "world.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/geometry/pieces.h"

// ---- Spheres, cylinders and capsules, in local space: centered on the origin, along Y ----

// A sphere is a capsule of length 0.
static double get_half_length(const tenon_scene_body *body) {
    return body->solid == TENON_SOLID_SPHERE ? 0 : body->length / 2;
}

static bool has_flat_ends(const tenon_scene_body *body) {
    return body->solid == TENON_SOLID_CYLINDER;
}

static tn_vec3 project_to_xz(tn_vec3 v) {
    return (tn_vec3){v.x, 0, v.z};
}

// The support point for the unit vector `direction`.
static tn_vec3 round_find_support(const tenon_scene_body *body, tn_vec3 direction) {
    tn_vec3 end = {0, copysign(get_half_length(body), direction.y), 0};
    tn_vec3 radial = has_flat_ends(body) ? tn_vec3_normalize(project_to_xz(direction)) : direction;
    return tn_vec3_add_scaled(end, radial, body->radius);
}

static tn_vec3 project_to_axis(const tenon_scene_body *body, tn_vec3 point) {
    return (tn_vec3){0, fmax(-get_half_length(body), fmin(point.y, get_half_length(body))), 0};
}

// Ray-sphere intersection: the smallest t at which from + t * delta is within `radius` of the
// origin, or NaN.
static double intersect_sphere(tn_vec3 from, tn_vec3 delta, double radius) {
    double length_squared = tn_vec3_dot(delta, delta);
    if (length_squared == 0) {
        return NAN;
    }
    double nearest = -tn_vec3_dot(from, delta) / length_squared;
    tn_vec3 offset = tn_vec3_add_scaled(from, delta, nearest);
    double discriminant = radius * radius - tn_vec3_dot(offset, offset);
    return discriminant < 0 ? NAN : nearest - sqrt(discriminant / length_squared);
}

// The same for the end cap at `side`, which is 1 or -1.
static double intersect_cap(const tenon_scene_body *body, tn_vec3 from, tn_vec3 delta,
                            double side) {
    from.y -= side * get_half_length(body);
    if (!has_flat_ends(body)) {
        double t = intersect_sphere(from, delta, body->radius);
        return side * (from.y + delta.y * t) >= 0 ? t : NAN;
    }
    double t = side * delta.y < 0 ? -from.y / delta.y : NAN;
    tn_vec3 off_axis = project_to_xz(tn_vec3_add_scaled(from, delta, t));
    return tn_vec3_length(off_axis) <= body->radius ? t : NAN;
}

// Finds where a segment that starts outside enters the solid. Returns false if it does not.
static bool round_cast_ray(const tenon_scene_body *body, tn_vec3 from, tn_vec3 to, tn_vec3 *point,
                           tn_vec3 *normal) {
    tn_vec3 delta = tn_vec3_sub(to, from);
    double side = intersect_sphere(project_to_xz(from), project_to_xz(delta), body->radius);
    side = fabs(from.y + delta.y * side) <= get_half_length(body) ? side : NAN;
    // fmin ignores a NaN operand.
    double end = fmin(intersect_cap(body, from, delta, 1), intersect_cap(body, from, delta, -1));
    double t = fmin(side, end);
    if (!(t >= 0 && t <= 1)) {
        return false;
    }
    *point = tn_vec3_add_scaled(from, delta, t);
    *normal = has_flat_ends(body) && t == end
                  ? (tn_vec3){0, delta.y < 0 ? 1 : -1, 0}
                  : tn_vec3_normalize(tn_vec3_sub(*point, project_to_axis(body, *point)));
    return true;
}

// Sets `*closest` to the nearest point of the surface. Returns whether `point` is inside.
static bool round_find_closest(const tenon_scene_body *body, tn_vec3 point, tn_vec3 *closest) {
    tn_vec3 core = project_to_axis(body, point);
    tn_vec3 radial = has_flat_ends(body) ? project_to_xz(point) : tn_vec3_sub(point, core);
    double side_depth = body->radius - tn_vec3_length(radial);
    double cap_depth = has_flat_ends(body) ? get_half_length(body) - fabs(point.y) : INFINITY;
    if (side_depth > 0 && cap_depth < side_depth) {
        *closest = (tn_vec3){point.x, copysign(get_half_length(body), point.y), point.z};
    } else {
        tn_vec3 direction =
            tn_vec3_length(radial) > 0 ? tn_vec3_normalize(radial) : (tn_vec3){1, 0, 0};
        *closest = tn_vec3_add_scaled(core, direction, body->radius);
    }
    return side_depth >= 0 && cap_depth >= 0;
}

// ---- Any solid, in world space ----

// A ray's origin is moved back by this distance, so that one that starts on a surface hits if it
// points in and misses if it points out, however the origin was rounded.
constexpr double RAY_BACKOFF = 1e-9;

static bool is_round(const solid *shape) {
    return shape->hull == nullptr && shape->source->solid != TENON_SOLID_NONE;
}

tenon_status solid_create(solid *shape, const tenon_scene_body *source) {
    *shape = (solid){.source = source};
    if (source->solid != TENON_SOLID_BOX && source->solid != TENON_SOLID_HULL) {
        return TENON_OK;
    }
    tn_vec3 *points = calloc(source->vertex_count, sizeof *points);
    void *scratch = malloc(tn_get_hull_scratch_size(source->vertex_count));
    if (points != nullptr && scratch != nullptr) {
        memcpy(points, source->vertices, source->vertex_count * sizeof *points);
        tn_hull hull;
        tn_hull_build_solid(points, source->vertex_count, scratch, &hull);
        shape->hull = malloc(tn_get_cooked_size(&hull));
        if (shape->hull != nullptr) {
            tn_hull_cook(&hull, shape->hull);
        }
    }
    free(scratch);
    free(points);
    return shape->hull != nullptr ? TENON_OK : TENON_OUT_OF_MEMORY;
}

void solid_destroy(solid *shape) {
    free(shape->hull);
}

static double get_extent(const solid *shape, tn_vec3 local_direction) {
    return tn_vec3_dot(round_find_support(shape->source, local_direction), local_direction);
}

void solid_set_pose(solid *shape, tn_pose pose) {
    tn_mat3 rotation = tn_quat_to_mat3(pose.rotation);
    if (shape->hull != nullptr) {
        tn_place_hull(shape->hull, &rotation, pose.position, &shape->placed);
        shape->bounds = tn_compute_placed_bounds(&shape->placed, 1);
        return;
    }
    shape->placed = (tn_placed){.rotation = rotation, .position = pose.position};
    tn_vec3 extents = {0, 0, 0};
    if (is_round(shape)) {
        extents = (tn_vec3){get_extent(shape, rotation.x), get_extent(shape, rotation.y),
                            get_extent(shape, rotation.z)};
    }
    shape->bounds =
        (tn_bounds){tn_vec3_sub(pose.position, extents), tn_vec3_add(pose.position, extents)};
}

static tn_vec3 transform_to_world(const solid *shape, tn_vec3 point) {
    return tn_vec3_add(tn_mat3_apply(&shape->placed.rotation, point), shape->placed.position);
}

// Returns false for a miss, and for a segment that starts inside.
static bool find_entry(const solid *shape, tn_vec3 from, tn_vec3 to, solid_hit *found) {
    if (shape->hull != nullptr) {
        tn_ray_hit hit = {};
        bool is_hit = tn_cast_ray(&shape->placed, 1, from, to, &hit);
        *found = (solid_hit){.point = hit.point, .normal = hit.normal};
        return is_hit && tn_vec3_length(hit.normal) > 0;
    }
    tn_vec3 point, normal;
    if (!is_round(shape) ||
        !round_cast_ray(shape->source, tn_placed_localize(&shape->placed, from),
                        tn_placed_localize(&shape->placed, to), &point, &normal)) {
        return false;
    }
    *found = (solid_hit){.point = transform_to_world(shape, point),
                         .normal = tn_mat3_apply(&shape->placed.rotation, normal)};
    return true;
}

// Snaps a hit on an axis-aligned face to that face's exact coordinate.
static double snap_to_face(double coordinate, double normal, double low, double high) {
    return normal == 1 ? high : normal == -1 ? low : coordinate;
}

bool solid_cast_ray(const solid *shape, tn_vec3 from, tn_vec3 to, solid_hit *found) {
    tn_bounds ray_bounds = {tn_vec3_min(from, to), tn_vec3_max(from, to)};
    if (tn_compute_bounds_gap(&ray_bounds, &shape->bounds) > RAY_BACKOFF) {
        return false;
    }
    tn_vec3 start =
        tn_vec3_add_scaled(from, tn_vec3_normalize(tn_vec3_sub(to, from)), -RAY_BACKOFF);
    // The exit point is the entry point of the reversed segment.
    bool inward = shape->source->inward;
    if (!find_entry(shape, inward ? to : start, inward ? start : to, found)) {
        return false;
    }
    const tn_bounds *box = &shape->bounds;
    tn_vec3 point = found->point;
    tn_vec3 normal = found->normal;
    found->point = (tn_vec3){snap_to_face(point.x, normal.x, box->low.x, box->high.x),
                             snap_to_face(point.y, normal.y, box->low.y, box->high.y),
                             snap_to_face(point.z, normal.z, box->low.z, box->high.z)};
    found->normal = inward ? tn_vec3_negate(normal) : normal;
    found->distance = tn_vec3_length(tn_vec3_sub(found->point, from));
    return true;
}

static tn_vec3 project_to_nearest_face(const solid *shape, tn_vec3 point) {
    tn_plane nearest = tn_get_placed_plane(&shape->placed, 0);
    for (uint32_t face = 1; face < shape->hull->face_count; face++) {
        tn_plane plane = tn_get_placed_plane(&shape->placed, face);
        if (tn_compute_plane_height(&plane, point) > tn_compute_plane_height(&nearest, point)) {
            nearest = plane;
        }
    }
    return tn_vec3_add_scaled(point, nearest.normal, -tn_compute_plane_height(&nearest, point));
}

bool solid_find_closest(const solid *shape, tn_vec3 point, tn_vec3 *closest) {
    tn_closest found;
    if (is_round(shape)) {
        tn_vec3 local;
        bool is_inside =
            round_find_closest(shape->source, tn_placed_localize(&shape->placed, point), &local);
        *closest = transform_to_world(shape, local);
        return is_inside;
    }
    if (shape->hull == nullptr || !tn_find_closest(&shape->placed, 1, point, &found)) {
        *closest = shape->placed.position;
        return false;
    }
    *closest = found.distance == 0 ? project_to_nearest_face(shape, point) : found.point;
    return found.distance == 0;
}

tn_vec3 solid_find_support(const solid *shape, tn_vec3 direction) {
    if (shape->hull == nullptr) {
        tn_vec3 local = tn_mat3_apply_transposed(&shape->placed.rotation, direction);
        return is_round(shape) ? transform_to_world(shape, round_find_support(shape->source, local))
                               : shape->placed.position;
    }
    tn_vec3 best = tn_get_placed_vertex(&shape->placed, 0);
    for (uint32_t i = 1; i < shape->hull->vertex_count; i++) {
        tn_vec3 vertex = tn_get_placed_vertex(&shape->placed, i);
        best = tn_vec3_dot(vertex, direction) > tn_vec3_dot(best, direction) ? vertex : best;
    }
    return best;
}
