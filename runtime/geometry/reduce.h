// Hull reduction that keeps the result near the bounding box of the true solid.
#ifndef TN_GEOMETRY_REDUCE_H
#define TN_GEOMETRY_REDUCE_H

#include "cooked.h"

// The maximum distance from the bounding box, as a fraction of its longest side.
#define TN_MAX_OVERSHOOT 0.02

// The bounds of rotation * p, over the points `p` of a solid.
typedef struct tn_oriented_bounds {
    tn_mat3 rotation;
    tn_bounds bounds;
} tn_oriented_bounds;

tn_oriented_bounds tn_get_oriented_bounds(const tn_hull *hull, const tn_mat3 *rotation);

// Whether `hull` exceeds `solid_bounds` by at most TN_MAX_OVERSHOOT.
bool tn_is_overshoot_allowed(const tn_hull *hull, const tn_oriented_bounds *solid_bounds);

size_t tn_get_reduce_scratch_size(uint32_t vertex_count, uint32_t max_vertices);

// As tn_hull_simplify. If `max_vertices` is 8 or more, `reduced` also exceeds `solid_bounds` by at
// most TN_MAX_OVERSHOOT, except on a side where `hull` already does: there it keeps to the bounds
// of `hull`, to 1e-4 of their longest side.
void tn_hull_reduce(const tn_hull *hull, uint32_t max_vertices,
                    const tn_oriented_bounds *solid_bounds, void *scratch, tn_hull *reduced);

#endif
