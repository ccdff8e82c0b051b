#include "world.h"

#include "../base/memory.h"

// Collects either a list of bodies or, if `nearest_to` is set, the nearest one.
struct tenon_overlap {
    tn_world_adapter *adapter;
    uint32_t *bodies;
    uint32_t capacity;
    uint32_t count;
    const tn_vec3 *nearest_to;
    uint32_t nearest;
    double distance;
};

tn_world_adapter tn_make_world_adapter(const tenon_world *world) {
    static const tenon_world empty_space = {.size = sizeof empty_space};
    return (tn_world_adapter){world ? world : &empty_space, 0};
}

// Engines usually return unit vectors, and normalizing is the most expensive step of a query.
static tn_vec3 normalize_if_needed(tn_vec3 v) {
    return fabs(tn_vec3_dot(v, v) - 1) < 1e-15 ? v : tn_vec3_normalize(v);
}

tn_contact tn_query_contact(tn_world_adapter *adapter, tn_vec3 from, tn_vec3 to, uint32_t ignored) {
    const tenon_world *world = adapter->world;
    double length = tn_vec3_length(tn_vec3_sub(to, from));
    tn_contact miss = {.body = TENON_NONE, .point = to, .distance = length, .surface = ""};
    adapter->call_count++;
    // Physics engines assert on a ray of zero or infinite length.
    if (!world->ray || length == 0 || !isfinite(length)) {
        return miss;
    }
    tenon_ray_hit hit = {.size = sizeof hit, .body = TENON_NONE};
    if (!world->ray(world->context, (double[]){from.x, from.y, from.z},
                    (double[]){to.x, to.y, to.z}, ignored, &hit)) {
        return miss;
    }
    tn_vec3 point = tn_vec3_load(hit.point);
    tn_vec3 normal = tn_vec3_load(hit.normal);
    if (!tn_vec3_is_finite(point) || !tn_vec3_is_finite(normal)) {
        return miss;
    }
    return (tn_contact){.hit = true,
                        .body = hit.body,
                        .point = point,
                        .normal = normalize_if_needed(normal),
                        .distance = tn_vec3_length(tn_vec3_sub(point, from)),
                        .surface = hit.surface ? hit.surface : ""};
}

tn_contact tn_query_ray(tn_world_adapter *adapter, tn_vec3 from, tn_vec3 to, uint32_t ignored) {
    tn_contact contact = tn_query_contact(adapter, from, to, ignored);
    tn_trace_segment(adapter, TENON_TRACE_RAY, from, contact.point);
    return contact;
}

bool tn_query_body(tn_world_adapter *adapter, uint32_t id, tn_body *body) {
    const tenon_world *world = adapter->world;
    tenon_body info = {.size = sizeof info, .forward = {1, 0, 0}};
    adapter->call_count++;
    if (id == TENON_NONE || !world->body || !world->body(world->context, id, &info)) {
        return false;
    }
    *body = (tn_body){tn_vec3_load(info.position), tn_vec3_load(info.forward),
                      tn_vec3_load(info.low), tn_vec3_load(info.high), info.name ? info.name : ""};
    if (!tn_vec3_is_finite(body->position) || !tn_vec3_is_finite(body->forward) ||
        !tn_vec3_is_finite(body->low) || !tn_vec3_is_finite(body->high)) {
        return false;
    }
    body->forward = normalize_if_needed(body->forward);
    return true;
}

bool tn_query_closest(tn_world_adapter *adapter, uint32_t body, tn_vec3 point, tn_vec3 *closest) {
    const tenon_world *world = adapter->world;
    if (!world->closest) {
        tn_body box;
        if (!tn_query_body(adapter, body, &box)) {
            return false;
        }
        *closest = tn_vec3_min(tn_vec3_max(point, box.low), box.high);
        return true;
    }
    double found[3] = {0};
    adapter->call_count++;
    if (body == TENON_NONE ||
        !world->closest(world->context, body, (double[]){point.x, point.y, point.z}, found)) {
        return false;
    }
    *closest = tn_vec3_load(found);
    return tn_vec3_is_finite(*closest);
}

bool tn_query_tag(tn_world_adapter *adapter, uint32_t body, const char *tag) {
    const tenon_world *world = adapter->world;
    adapter->call_count++;
    return body != TENON_NONE && world->has_tag && world->has_tag(world->context, body, tag);
}

static void keep_if_nearer(tenon_overlap *overlap, uint32_t body) {
    tn_vec3 closest;
    if (!tn_query_closest(overlap->adapter, body, *overlap->nearest_to, &closest)) {
        return;
    }
    double distance = tn_vec3_length(tn_vec3_sub(closest, *overlap->nearest_to));
    if (distance < overlap->distance ||
        (distance == overlap->distance && body < overlap->nearest)) {
        overlap->nearest = body;
        overlap->distance = distance;
    }
}

void tenon_overlap_add(tenon_overlap *overlap, uint32_t body) {
    if (body == TENON_NONE) {
        return;
    }
    if (overlap->nearest_to) {
        keep_if_nearer(overlap, body);
        return;
    }
    if (overlap->count < overlap->capacity) {
        overlap->bodies[overlap->count] = body;
    }
    overlap->count++;
    overlap->adapter->call_count++;
}

static void gather_overlap(tenon_overlap *overlap, tn_vec3 center, double radius, const char *tag) {
    const tenon_world *world = overlap->adapter->world;
    overlap->adapter->call_count++;
    if (world->overlap && radius >= 0) {
        world->overlap(world->context, (double[]){center.x, center.y, center.z}, radius,
                       tag ? tag : "", overlap);
    }
}

uint32_t tn_query_within(tn_world_adapter *adapter, tn_vec3 center, double radius, const char *tag,
                         uint32_t *bodies, uint32_t capacity) {
    tenon_overlap overlap = {.adapter = adapter, .bodies = bodies, .capacity = capacity};
    gather_overlap(&overlap, center, radius, tag);
    return overlap.count <= capacity ? tn_sort_ids(bodies, overlap.count) : overlap.count;
}

uint32_t tn_query_nearest(tn_world_adapter *adapter, tn_vec3 center, const char *tag) {
    tenon_overlap overlap = {
        .adapter = adapter, .nearest_to = &center, .nearest = TENON_NONE, .distance = INFINITY};
    gather_overlap(&overlap, center, INFINITY, tag);
    return overlap.nearest;
}

void tn_trace_polyline(const tn_world_adapter *adapter, tenon_trace kind, const double *points,
                       uint32_t count) {
    if (adapter->world->trace) {
        adapter->world->trace(adapter->world->context, kind, points, count);
    }
}

void tn_trace_segment(const tn_world_adapter *adapter, tenon_trace kind, tn_vec3 from, tn_vec3 to) {
    tn_trace_polyline(adapter, kind, (double[]){from.x, from.y, from.z, to.x, to.y, to.z}, 2);
}
