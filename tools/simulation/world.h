// The collision solid of one body. Round solids are analytic, not hulls, so that a designer can
// calculate where a ray ends.
#ifndef TN_TOOLS_SIMULATION_WORLD_H
#define TN_TOOLS_SIMULATION_WORLD_H

#include <tenon/scene.h>
#include <tenon/world.h>

#include "runtime/base/memory.h"
#include "runtime/base/pose.h"
#include "runtime/geometry/cooked.h"

typedef struct solid {
    const tenon_scene_body *source;
    tn_cooked *hull; // of a box or a hull; otherwise nullptr
    tn_placed placed;
    tn_bounds bounds; // tight
} solid;

// Fails with TENON_OUT_OF_MEMORY. Call solid_destroy even then.
tenon_status solid_create(solid *shape, const tenon_scene_body *source);
void solid_destroy(solid *shape);
void solid_set_pose(solid *shape, tn_pose pose);

typedef struct solid_hit {
    tn_vec3 point;
    tn_vec3 normal;
    double distance;
} solid_hit;

// Finds where the segment enters the solid or, for an inward solid, leaves it.
bool solid_cast_ray(const solid *shape, tn_vec3 from, tn_vec3 to, solid_hit *found);

// Sets `*closest` to the nearest point of the surface. Returns whether `point` is inside.
bool solid_find_closest(const solid *shape, tn_vec3 point, tn_vec3 *closest);

// The support point for the unit vector `direction`.
tn_vec3 solid_find_support(const solid *shape, tn_vec3 direction);

// ---- Trace buffer ----
// The polylines that a simulation traces. Each layer is decimated by powers of two, so that its
// size is bounded and its samples are spread evenly over time.

// Layers below LAYER_MOVE are the values of tenon_trace.
enum {
    LAYER_MOVE = TENON_TRACE_FLIGHT + 1, // of a body, or of an effect that is not in flight
    LAYER_COUNT
};

typedef struct trace_point {
    tn_vec3 position;
    uint64_t frame; // counts the ticks in which its layer received a polyline
    bool is_first;
} trace_point;

typedef struct trace_layer {
    TN_ARRAY(trace_point) points;
    uint64_t frame;
    uint64_t skip_mask; // 2^n - 1: a frame is kept if it has none of these bits
    bool has_pending_frame;
} trace_layer;

typedef struct trace_buffer {
    tn_memory memory;
    trace_layer layers[LAYER_COUNT];
    bool is_truncated;     // a size limit was reached
    bool is_out_of_memory; // sticky, as the trace callback cannot return a status
} trace_buffer;

void trace_add_polyline(trace_buffer *traces, unsigned kind, const double *points, uint32_t count);
void trace_end_tick(trace_buffer *traces);
void trace_free(trace_buffer *traces);

// ---- World ----
// The world of `tenon play`: a scene's bodies, and the tenon_world callbacks that query them. A
// body's id is its index in the scene.

// The mutable state of a body. It holds no pointers.
typedef struct body_state {
    tn_pose pose;
    tn_vec3 velocity;
    tn_vec3 force; // accumulated for the next step
    bool is_removed;
} body_state;

typedef struct simulation_world {
    const tenon_scene *scene;
    body_state *bodies;
    solid *solids;
    trace_buffer *traces; // or nullptr
} simulation_world;

// Fails with TENON_OUT_OF_MEMORY. Call world_close even then.
tenon_status world_open(simulation_world *world, const tenon_scene *scene, trace_buffer *traces);
void world_close(simulation_world *world);

// The result's context points to `world`.
tenon_world world_get_callbacks(simulation_world *world);

void world_set_pose(simulation_world *world, uint32_t body, tn_pose pose);

// Applies a `move` or `remove` event.
void world_apply_event(simulation_world *world, const tenon_scene_event *event);

// Integrates gravity and each body's accumulated force over `seconds`, then clears the force.
void world_advance(simulation_world *world, double seconds);

tn_pose load_pose(const double at[3], const double rotation[4]);

// The identity rotation faces +X.
static inline tn_vec3 get_forward(tn_pose pose) {
    return tn_quat_apply(pose.rotation, (tn_vec3){1, 0, 0});
}

static inline uint32_t world_get_holder(const simulation_world *world) {
    return world->scene->body_count - 1;
}

#endif
