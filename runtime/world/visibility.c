#include "world.h"

#include "../base/portable_math.h"

// A point on the boundary of a cone is inside it, regardless of rounding.
#define CONE_EPSILON 1e-12

// A hit within this fraction of the ray's end does not occlude: a ray to the base of a body ends on
// the floor. It is large enough for an engine that uses floats.
#define OCCLUSION_TOLERANCE 1e-5

enum {
    BOX_SAMPLE_COUNT = 9 // the center and the corners
};

typedef struct view_cone {
    tn_vec3 from;
    tn_vec3 axis;
    double range;
    double cosine; // of half the angle
} view_cone;

double tn_compute_view_angle(tn_vec3 from, tn_vec3 direction, tn_vec3 point) {
    // Halving first keeps the difference of finite points finite.
    tn_vec3 toward =
        tn_vec3_normalize(tn_vec3_sub(tn_vec3_scale(point, 0.5), tn_vec3_scale(from, 0.5)));
    tn_vec3 axis = tn_vec3_normalize(direction);
    return tn_atan2(tn_vec3_length(tn_vec3_cross(axis, toward)), tn_vec3_dot(axis, toward));
}

static double get_half_angle(const tn_view *view) {
    return view->degrees < 0 ? 0 : view->degrees > 360 ? 180 : view->degrees / 2;
}

static tn_vec3 clamp_to_body(const tn_body *body, tn_vec3 point) {
    return tn_vec3_min(tn_vec3_max(point, body->low), body->high);
}

// The cone's support function, for a direction whose cosine with the axis is `axis_cosine`.
static double compute_cone_support(const view_cone *cone, double axis_cosine) {
    if (axis_cosine >= cone->cosine) {
        return cone->range;
    }
    double sines = (1 - axis_cosine * axis_cosine) * (1 - cone->cosine * cone->cosine);
    double fraction = axis_cosine * cone->cosine + (sines > 0 ? sqrt(sines) : 0);
    return cone->range * ((fraction > 0 ? fraction : 0) + CONE_EPSILON);
}

static bool does_cone_overlap_interval(const view_cone *cone, double axis_cosine, double low,
                                       double high) {
    return low <= compute_cone_support(cone, axis_cosine) &&
           -high <= compute_cone_support(cone, -axis_cosine);
}

static bool does_cone_overlap_box(const view_cone *cone, const tn_body *body) {
    tn_vec3 low = tn_vec3_sub(body->low, cone->from);
    tn_vec3 high = tn_vec3_sub(body->high, cone->from);
    return does_cone_overlap_interval(cone, cone->axis.x, low.x, high.x) &&
           does_cone_overlap_interval(cone, cone->axis.z, low.z, high.z) &&
           does_cone_overlap_interval(cone, cone->axis.y, low.y, high.y);
}

static bool is_point_in_cone(const view_cone *cone, tn_vec3 point) {
    tn_vec3 toward = tn_vec3_sub(point, cone->from);
    double distance = tn_vec3_length(toward);
    return distance <= cone->range &&
           tn_vec3_dot(toward, cone->axis) >= distance * (cone->cosine - CONE_EPSILON);
}

static bool has_line_of_sight(tn_world_adapter *adapter, tn_vec3 from, tn_vec3 point,
                              uint32_t body) {
    tn_contact contact = tn_query_contact(adapter, from, point, body);
    tn_trace_segment(adapter, TENON_TRACE_SIGHT, from, contact.point);
    return !contact.hit ||
           contact.distance >= tn_vec3_length(tn_vec3_sub(point, from)) * (1 - OCCLUSION_TOLERANCE);
}

// The center, then the upper corners, which are the most likely to be visible over cover.
static tn_vec3 get_box_sample(const tn_body *body, uint32_t index) {
    if (index == 0) {
        return tn_vec3_scale(tn_vec3_add(body->low, body->high), 0.5);
    }
    uint32_t corner = index - 1;
    return (tn_vec3){corner & 1 ? body->low.x : body->high.x,
                     corner & 4 ? body->low.y : body->high.y,
                     corner & 2 ? body->low.z : body->high.z};
}

// The point where the axis enters the body's box, or else a point of the box near the axis.
static tn_vec3 find_point_near_axis(const view_cone *cone, const tn_body *body) {
    tn_vec3 facing = {cone->axis.x < 0 ? body->high.x : body->low.x,
                      cone->axis.y < 0 ? body->high.y : body->low.y,
                      cone->axis.z < 0 ? body->high.z : body->low.z};
    double gaps[3], axis[3], entry = 0;
    tn_vec3_store(tn_vec3_sub(facing, cone->from), gaps);
    tn_vec3_store(cone->axis, axis);
    for (uint32_t i = 0; i < 3; i++) {
        if (axis[i] != 0 && gaps[i] / axis[i] > entry) {
            entry = gaps[i] / axis[i];
        }
    }
    entry = entry < cone->range ? entry : cone->range;
    return clamp_to_body(body, tn_vec3_add_scaled(cone->from, cone->axis, entry));
}

// An early rejection of most bodies, without trigonometry.
static bool is_far_or_behind(const tn_view *view, const tn_body *body) {
    tn_vec3 direction = view->direction;
    tn_vec3 foremost = {direction.x < 0 ? body->low.x : body->high.x,
                        direction.y < 0 ? body->low.y : body->high.y,
                        direction.z < 0 ? body->low.z : body->high.z};
    return (view->degrees < 180 && tn_vec3_dot(tn_vec3_sub(foremost, view->from), direction) < 0) ||
           tn_vec3_length(tn_vec3_sub(clamp_to_body(body, view->from), view->from)) > view->range;
}

bool tn_is_body_visible(tn_world_adapter *adapter, const tn_view *view, uint32_t id) {
    tn_body body;
    if (!tn_query_body(adapter, id, &body) || is_far_or_behind(view, &body)) {
        return false;
    }
    view_cone cone = {view->from, tn_vec3_normalize(view->direction), view->range,
                      tn_cos(get_half_angle(view))};
    if (!does_cone_overlap_box(&cone, &body)) {
        return false;
    }
    bool any_in_cone = false;
    for (uint32_t i = 0; i < BOX_SAMPLE_COUNT; i++) {
        tn_vec3 point = get_box_sample(&body, i);
        if (is_point_in_cone(&cone, point)) {
            any_in_cone = true;
            if (has_line_of_sight(adapter, cone.from, point, id)) {
                return true;
            }
        }
    }
    if (any_in_cone) {
        return false;
    }
    tn_vec3 point = find_point_near_axis(&cone, &body);
    return is_point_in_cone(&cone, point) && has_line_of_sight(adapter, cone.from, point, id);
}

// A unit vector to the left of `axis`, from the first up vector that is not parallel to it.
static tn_vec3 compute_left_vector(const tn_world_adapter *adapter, tn_vec3 axis, tn_vec3 up) {
    tn_vec3 ups[] = {
        up, tn_vec3_negate(tn_vec3_load(adapter->world->gravity)), {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < TN_COUNT_OF(ups); i++) {
        tn_vec3 left = tn_vec3_cross(tn_vec3_normalize(ups[i]), axis);
        if (tn_vec3_length(left) > CONE_EPSILON) {
            return tn_vec3_normalize(left);
        }
    }
    return (tn_vec3){0, 0, 0};
}

void tn_cast_cone(tn_world_adapter *adapter, const tn_view *view, tn_vec3 up, double *points,
                  uint32_t count) {
    TN_ASSERT(count >= 3);
    tn_vec3 axis = tn_vec3_normalize(view->direction);
    tn_vec3 left = compute_left_vector(adapter, axis, up);
    double half = get_half_angle(view);
    double range = view->range > 0 ? view->range : 0;
    double gaps = count - 2;
    tn_vec3_store(view->from, points);
    for (uint32_t i = 1; i < count; i++) {
        double angle = half * (2.0 * (i - 1) - gaps) / gaps;
        tn_vec3 direction =
            tn_vec3_add_scaled(tn_vec3_scale(axis, tn_cos(angle)), left, tn_sin(angle));
        tn_vec3 end = tn_vec3_add_scaled(view->from, direction, range);
        tn_vec3_store(tn_query_contact(adapter, view->from, end, TENON_NONE).point,
                      points + (size_t)3 * i);
    }
    tn_trace_polyline(adapter, TENON_TRACE_CONE, points, count);
}
