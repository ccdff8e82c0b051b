#include "world.h"

#include <stdlib.h>

#include "runtime/base/error.h"
#include "runtime/base/name.h"

static tn_quat load_rotation(const double numbers[4]) {
    return (tn_quat){numbers[0], numbers[1], numbers[2], numbers[3]};
}

tn_pose load_pose(const double at[3], const double rotation[4]) {
    return (tn_pose){tn_vec3_load(at), load_rotation(rotation)};
}

tenon_status world_open(simulation_world *world, const tenon_scene *scene, trace_buffer *traces) {
    *world = (simulation_world){
        .scene = scene,
        .traces = traces,
        .bodies = calloc(scene->body_count, sizeof *world->bodies),
        .solids = calloc(scene->body_count, sizeof *world->solids),
    };
    if (world->bodies == nullptr || world->solids == nullptr) {
        return TENON_OUT_OF_MEMORY;
    }
    for (uint32_t id = 0; id < scene->body_count; id++) {
        const tenon_scene_body *body = &scene->bodies[id];
        TN_TRY(solid_create(&world->solids[id], body));
        world->bodies[id] = (body_state){.velocity = tn_vec3_load(body->velocity)};
        world_set_pose(world, id, load_pose(body->at, body->rotation));
    }
    return TENON_OK;
}

void world_close(simulation_world *world) {
    for (uint32_t id = 0; world->solids != nullptr && id < world->scene->body_count; id++) {
        solid_destroy(&world->solids[id]);
    }
    free(world->solids);
    free(world->bodies);
}

void world_set_pose(simulation_world *world, uint32_t body, tn_pose pose) {
    TN_ASSERT(body < world->scene->body_count);
    world->bodies[body].pose = pose;
    solid_set_pose(&world->solids[body], pose);
}

void world_apply_event(simulation_world *world, const tenon_scene_event *event) {
    TN_ASSERT(event->action != TENON_SCENE_SEND);
    body_state *body = &world->bodies[event->body];
    body->is_removed |= event->action == TENON_SCENE_REMOVE;
    body->velocity = event->velocity != nullptr ? tn_vec3_load(event->velocity) : body->velocity;
    tn_vec3 position = event->at != nullptr ? tn_vec3_load(event->at) : body->pose.position;
    tn_quat rotation = event->rotation ? load_rotation(event->rotation) : body->pose.rotation;
    world_set_pose(world, event->body, (tn_pose){position, rotation});
}

static bool has_body(const simulation_world *world, uint32_t id) {
    return id < world->scene->body_count && !world->bodies[id].is_removed;
}

static int cast_ray(void *context, const double from[3], const double to[3], uint32_t ignored,
                    tenon_ray_hit *hit) {
    const simulation_world *world = context;
    double nearest = INFINITY;
    for (uint32_t id = 0; id < world->scene->body_count; id++) {
        solid_hit found;
        if (id != ignored && has_body(world, id) &&
            solid_cast_ray(&world->solids[id], tn_vec3_load(from), tn_vec3_load(to), &found) &&
            found.distance < nearest) {
            nearest = found.distance;
            tn_vec3_store(found.point, hit->point);
            tn_vec3_store(found.normal, hit->normal);
            hit->body = id;
            hit->surface = world->scene->bodies[id].surface;
        }
    }
    return nearest < INFINITY;
}

// As with items, a body's name is also one of its tags.
static int has_tag(void *context, uint32_t id, const char *tag) {
    const simulation_world *world = context;
    if (!has_body(world, id)) {
        return 0;
    }
    const tenon_scene_body *body = &world->scene->bodies[id];
    bool is_match = tn_matches_name(tn_make_text(tag), body->name);
    for (uint32_t i = 0; i < body->tag_count && !is_match; i++) {
        is_match = tn_matches_name(tn_make_text(tag), body->tags[i]);
    }
    return is_match;
}

static bool is_within_radius(const solid *shape, tn_vec3 center, double radius) {
    if (tn_compute_bounds_gap(&(tn_bounds){center, center}, &shape->bounds) > radius) {
        return false;
    }
    tn_vec3 closest;
    bool is_inside = solid_find_closest(shape, center, &closest);
    return (is_inside && !shape->source->inward) ||
           tn_vec3_length(tn_vec3_sub(closest, center)) <= radius;
}

static void find_overlaps(void *context, const double center[3], double radius, const char *tag,
                          tenon_overlap *overlap) {
    const simulation_world *world = context;
    for (uint32_t id = 0; id < world->scene->body_count; id++) {
        if ((tag[0] == '\0' ? has_body(world, id) : has_tag(context, id, tag)) &&
            is_within_radius(&world->solids[id], tn_vec3_load(center), radius)) {
            tenon_overlap_add(overlap, id);
        }
    }
}

static int find_closest(void *context, uint32_t id, const double point[3], double closest[3]) {
    const simulation_world *world = context;
    if (!has_body(world, id)) {
        return 0;
    }
    tn_vec3 found;
    solid_find_closest(&world->solids[id], tn_vec3_load(point), &found);
    tn_vec3_store(found, closest);
    return 1;
}

static int get_body(void *context, uint32_t id, tenon_body *info) {
    const simulation_world *world = context;
    if (!has_body(world, id)) {
        return 0;
    }
    tn_vec3_store(world->bodies[id].pose.position, info->position);
    tn_vec3_store(get_forward(world->bodies[id].pose), info->forward);
    tn_vec3_store(world->solids[id].bounds.low, info->low);
    tn_vec3_store(world->solids[id].bounds.high, info->high);
    info->name = world->scene->bodies[id].name;
    return 1;
}

static void record_trace(void *context, tenon_trace kind, const double *points, uint32_t count) {
    const simulation_world *world = context;
    trace_add_polyline(world->traces, kind, points, count);
}

tenon_world world_get_callbacks(simulation_world *world) {
    tenon_world callbacks = {.size = sizeof callbacks,
                             .context = world,
                             .ray = cast_ray,
                             .overlap = find_overlaps,
                             .closest = find_closest,
                             .body = get_body,
                             .has_tag = has_tag,
                             .trace = world->traces != nullptr ? record_trace : nullptr};
    memcpy(callbacks.gravity, world->scene->gravity, sizeof callbacks.gravity);
    return callbacks;
}

// ---- Trace buffer ----

constexpr int MAX_POINTS = 100000; // per layer

// More frames than this would be illegible. Paths are connected, so they are never decimated.
static const uint64_t MAX_FRAMES[LAYER_COUNT] = {
    [TENON_TRACE_RAY] = 100, [TENON_TRACE_SIGHT] = 24,          [TENON_TRACE_CONE] = 6,
    [TENON_TRACE_AIM] = 12,  [TENON_TRACE_FLIGHT] = UINT64_MAX, [LAYER_MOVE] = UINT64_MAX,
};

static bool is_last_polyline(const trace_layer *layer, const double *points, uint32_t count) {
    size_t stored_count = layer->points.count;
    if (stored_count < count) {
        return false;
    }
    const trace_point *last = layer->points.data + (stored_count - count);
    for (uint32_t i = 0; i < count; i++) {
        if (tn_vec3_length(tn_vec3_sub(last[i].position, tn_vec3_load(&points[3 * i]))) != 0) {
            return false;
        }
    }
    return true;
}

void trace_add_polyline(trace_buffer *traces, unsigned kind, const double *points, uint32_t count) {
    TN_ASSERT(kind < LAYER_COUNT);
    trace_layer *layer = &traces->layers[kind];
    if (count < 2 || is_last_polyline(layer, points, count)) {
        return;
    }
    layer->has_pending_frame = true;
    if (layer->frame & layer->skip_mask) {
        return;
    }
    if (layer->points.count + count > MAX_POINTS) {
        traces->is_truncated = true;
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        trace_point point = {tn_vec3_load(&points[3 * i]), layer->frame, i == 0};
        traces->is_out_of_memory |= !TN_APPEND(&traces->memory, layer->points, point);
    }
}

static void decimate_layer(trace_layer *layer) {
    trace_point *points = layer->points.data;
    uint32_t kept = 0;
    layer->skip_mask = layer->skip_mask * 2 + 1;
    for (size_t i = 0; i < layer->points.count; i++) {
        if (!(points[i].frame & layer->skip_mask)) {
            points[kept++] = points[i];
        }
    }
    layer->points.count = kept;
}

void trace_end_tick(trace_buffer *traces) {
    for (unsigned kind = 0; kind < LAYER_COUNT; kind++) {
        trace_layer *layer = &traces->layers[kind];
        layer->frame += layer->has_pending_frame;
        layer->has_pending_frame = false;
        if (layer->frame / (layer->skip_mask + 1) > MAX_FRAMES[kind]) {
            decimate_layer(layer);
        }
    }
}

void trace_free(trace_buffer *traces) {
    for (unsigned kind = 0; kind < LAYER_COUNT; kind++) {
        TN_RELEASE(&traces->memory, traces->layers[kind].points);
    }
}
