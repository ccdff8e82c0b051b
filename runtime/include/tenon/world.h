// The game's world, as effects see it. The game implements a few queries as callbacks. The calls
// below are built on them, and scripts use the same calls. None of them allocates.
//
// Points and directions are three doubles. A direction need not be a unit vector. Angles are in
// degrees. A body is any id that the game chooses, except TENON_NONE. A call returns
// TENON_BAD_ARGUMENT for a number that is not finite. A NULL `world` is empty and has no gravity.
#ifndef TENON_WORLD_H
#define TENON_WORLD_H

#include "base.h"

typedef struct tenon_ray_hit {
    uint32_t size;
    uint32_t hit;  // 1 or 0
    uint32_t body; // TENON_NONE for a miss, and for scenery that is no body
    double point[3];
    double normal[3];    // a unit vector, out of the surface; zero for a miss
    double distance;     // from the start of the ray to `point`
    const char *surface; // such as "snow", or ""
} tenon_ray_hit;

typedef struct tenon_body {
    uint32_t size;
    double position[3];
    double forward[3];
    double low[3], high[3]; // its box, along the world's axes
    const char *name;
} tenon_body;

// Collects the answer to one `overlap` callback, and is valid until that returns.
typedef struct tenon_overlap tenon_overlap;

// Adds `body` to `overlap`, in any order but only once. This may call `closest` and `body`.
TENON_API void tenon_overlap_add(tenon_overlap *overlap, uint32_t body);

typedef enum tenon_trace {
    TENON_TRACE_RAY = 0,   // from the start to where it ended
    TENON_TRACE_SIGHT = 1, // the same, for a ray of `sees`
    TENON_TRACE_CONE = 2,  // an outline
    TENON_TRACE_AIM = 3,   // a predicted path
    TENON_TRACE_FLIGHT = 4 // one step of a launched effect
} tenon_trace;

// Any callback may be NULL, and then finds nothing. Those that return an int return 0 for false.
// Text that they return must last as long as the caller uses it: for scripts, to the tick's end.
typedef struct tenon_world {
    uint32_t size;
    void *context;
    double gravity[3];

    // Finds the first surface that faces the segment, passing through the body `ignored` (which
    // may be TENON_NONE) and out of any body that it starts in. Sets the hit's `point` and
    // `normal`, and its `body` and `surface` if it has them.
    int (*ray)(void *context, const double from[3], const double to[3], uint32_t ignored,
               tenon_ray_hit *hit);

    // Calls tenon_overlap_add for each body that has `tag` and intersects the sphere. The tag ""
    // matches every body. `radius` is infinite in a query for the nearest body.
    void (*overlap)(void *context, const double center[3], double radius, const char *tag,
                    tenon_overlap *overlap);

    // Sets `closest` to the point of the surface of `body` that is nearest to `point`. Without this
    // callback the body's bounding box is used.
    int (*closest)(void *context, uint32_t body, const double point[3], double closest[3]);

    // Fills `info`, or returns 0 if `body` does not exist.
    int (*body)(void *context, uint32_t body, tenon_body *info);

    int (*has_tag)(void *context, uint32_t body, const char *tag);

    // For debug drawing: receives each traced line as `count` `points`.
    void (*trace)(void *context, tenon_trace kind, const double *points, uint32_t count);
} tenon_world;

// Casts a ray from `from` to `to`, skipping the body `ignored`. For a miss, `hit->point` is `to`.
TENON_API tenon_status tenon_ray(const tenon_world *world, const double from[3], const double to[3],
                                 uint32_t ignored, tenon_ray_hit *hit);

// Returns the angle, from 0 to 180, between `direction` and the vector from `from` to `point`. It
// is 0 if either has no length, and NaN if a number is not finite.
TENON_API double tenon_view_angle(const double from[3], const double direction[3],
                                  const double point[3]);

typedef struct tenon_view {
    uint32_t size;
    double from[3];
    double direction[3];
    double degrees; // the full angle, from edge to edge
    double range;
} tenon_view;

// Sets `*seen` to 1 if the center or a corner of the box of `body` is in `view` and not occluded,
// and otherwise to 0. A box outside the cone's bounding box costs no ray. For a body so large that
// the cone passes between those points, a point near its axis is tried.
TENON_API tenon_status tenon_sees(const tenon_world *world, const tenon_view *view, uint32_t body,
                                  uint32_t *seen);

// The outline of a slice through the cone, as `count` points (at least 3): the apex, then the ends
// of evenly spread rays, counter-clockwise about `up`. With `up` NULL or zero, it is against
// gravity, or else +Y; a side view passes the axis that points at the camera.
TENON_API tenon_status tenon_cone(const tenon_world *world, const tenon_view *view,
                                  const double up[3], double *points, uint32_t count);

// Writes to `bodies`, by ascending id, those with `tag` that intersect the sphere, and sets
// `*count`. If that exceeds `capacity`, it returns TENON_BUFFER_TOO_SMALL and the list is
// undefined.
TENON_API tenon_status tenon_within(const tenon_world *world, const double center[3], double radius,
                                    const char *tag, uint32_t *bodies, uint32_t capacity,
                                    uint32_t *count);

// Sets `*body` to the one with `tag` whose surface is nearest to `center`, the lowest id among
// equals; or to TENON_NONE.
TENON_API tenon_status tenon_nearest(const tenon_world *world, const double center[3],
                                     const char *tag, uint32_t *body);

// Sets `closest` to the point of `body` nearest to `point`. Returns TENON_BAD_ID for no such body.
TENON_API tenon_status tenon_closest(const tenon_world *world, uint32_t body, const double point[3],
                                     double closest[3]);

typedef struct tenon_throw {
    uint32_t size;
    uint32_t ignored; // the body that throws, which it passes through; or TENON_NONE
    double from[3];
    double velocity[3];
    double gravity; // a factor on the world's: 1 for an ordinary throw
    double bounce;  // the fraction of its speed that it keeps at a contact
    double step;    // the length of a tick in seconds, above 0
} tenon_throw;

// Writes to `points` the start of `thrown` and its position after each tick, and sets `*count`. In
// a static world they equal a script's `launch` to the bit. The path ends at `capacity` points, at
// rest, or before a step that would overflow a double.
TENON_API tenon_status tenon_throw_path(const tenon_world *world, const tenon_throw *thrown,
                                        double *points, uint32_t capacity, uint32_t *count);

#endif
