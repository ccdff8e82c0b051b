// Queries on the bodies of physics.h. Ids are in order of creation, from 0.
#ifndef EXAMPLES_BULLET_QUERIES_H
#define EXAMPLES_BULLET_QUERIES_H

#include <tenon/world.h>

#include "physics.h"

#ifdef __cplusplus
extern "C" {
#endif

// NULL if `id` is out of range.
physics_body *physics_body_at(physics_world *world, uint32_t id);

// Sets the hit's point, normal and body, which is TENON_NONE for the floor.
int physics_cast(physics_world *world, const double from[3], const double to[3], uint32_t ignored,
                 tenon_ray_hit *hit);

// Visits each body whose bounding box is within `max_distance` of `point` on every axis.
void physics_visit_nearby(physics_world *world, const double point[3], double max_distance,
                          void (*visit)(void *context, uint32_t id), void *context);

// Returns the distance.
double physics_closest(physics_body *body, const double point[3], double closest[3]);

// Sets the position, which is the center of mass, the forward direction and the box.
void physics_describe(const physics_body *body, tenon_body *info);

// For the next step. `point` is NULL for the center of mass.
void physics_push(physics_body *body, const double force[3], const double point[3]);

#ifdef __cplusplus
}
#endif

#endif
