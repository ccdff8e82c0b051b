// The only caller of the game's callbacks. It counts the calls, supplies defaults for missing
// callbacks and validates the results. Arguments must be finite, throughout this directory.
#ifndef TN_WORLD_WORLD_H
#define TN_WORLD_WORLD_H

#include "../base/pose.h"
#include "../include/tenon/world.h"

typedef struct tn_world_adapter {
    const tenon_world *world; // never NULL
    uint64_t call_count;      // the callbacks made plus the bodies found
} tn_world_adapter;

typedef struct tn_contact {
    bool hit;
    uint32_t body;
    tn_vec3 point;
    tn_vec3 normal;
    double distance;
    const char *surface; // never NULL
} tn_contact;

typedef struct tn_body {
    tn_vec3 position;
    tn_vec3 forward; // a unit vector
    tn_vec3 low, high;
    const char *name; // never NULL
} tn_body;

// A NULL `world` is an empty one.
tn_world_adapter tn_make_world_adapter(const tenon_world *world);

// Casts a ray without tracing it, for callers that trace their own polyline.
tn_contact tn_query_contact(tn_world_adapter *adapter, tn_vec3 from, tn_vec3 to, uint32_t ignored);
tn_contact tn_query_ray(tn_world_adapter *adapter, tn_vec3 from, tn_vec3 to, uint32_t ignored);

// These are false if there is no such body.
bool tn_query_body(tn_world_adapter *adapter, uint32_t id, tn_body *body);
bool tn_query_closest(tn_world_adapter *adapter, uint32_t body, tn_vec3 point, tn_vec3 *closest);
bool tn_query_tag(tn_world_adapter *adapter, uint32_t body, const char *tag);

// Returns the number of bodies. `bodies` is valid, and ascending, only if that is at most
// `capacity`.
uint32_t tn_query_within(tn_world_adapter *adapter, tn_vec3 center, double radius, const char *tag,
                         uint32_t *bodies, uint32_t capacity);
uint32_t tn_query_nearest(tn_world_adapter *adapter, tn_vec3 center, const char *tag);

// `points` holds `3 * count` numbers.
void tn_trace_polyline(const tn_world_adapter *adapter, tenon_trace kind, const double *points,
                       uint32_t count);
void tn_trace_segment(const tn_world_adapter *adapter, tenon_trace kind, tn_vec3 from, tn_vec3 to);

// ---- Visibility tests and projectile motion. tenon/world.h has the contracts ----

typedef struct tn_view {
    tn_vec3 from;
    tn_vec3 direction;
    double degrees;
    double range;
} tn_view;

bool tn_is_valid_world(const tenon_world *world);
double tn_compute_view_angle(tn_vec3 from, tn_vec3 direction, tn_vec3 point);

// False for a body that does not exist.
bool tn_is_body_visible(tn_world_adapter *adapter, const tn_view *view, uint32_t id);

// Writes `count` points, at least 3, of three numbers each. `up` may be zero.
void tn_cast_cone(tn_world_adapter *adapter, const tn_view *view, tn_vec3 up, double *points,
                  uint32_t count);

// ---- Projectiles ----
//
// A launched effect and a predicted path use the same integration steps, so they agree.

typedef struct tn_projectile {
    tn_vec3 position;
    tn_vec3 velocity;
    double gravity; // a factor on the world's gravity
    double bounce;
    uint32_t ignored; // a body that it passes through, or TENON_NONE
    bool resting;     // its last contact stopped it; false at launch
} tn_projectile;

// Advances by `seconds`, or to the first contact. Resting on a surface is not a contact.
tn_contact tn_advance_projectile(tn_world_adapter *adapter, tn_projectile *projectile,
                                 double seconds);

// Writes the start and a point for each step, three numbers each. Returns the number of points.
uint32_t tn_predict_path(tn_world_adapter *adapter, tn_projectile projectile, double step,
                         double *points, uint32_t capacity);

#endif
