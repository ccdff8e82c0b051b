// Just enough of Bullet to be called from C: a world with gravity along -Y and a floor at Y = 0.
#ifndef EXAMPLES_BULLET_PHYSICS_H
#define EXAMPLES_BULLET_PHYSICS_H

#include <tenon/shape.h>

#ifdef __cplusplus
extern "C" {
#endif

// The world owns its hulls and bodies.
typedef struct physics_world physics_world;
typedef struct physics_hull physics_hull;
typedef struct physics_body physics_body;

physics_world *physics_create(void);
void physics_destroy(physics_world *world);
void physics_step(physics_world *world, double seconds);

physics_hull *physics_add_hull(physics_world *world, const tenon_hull *hull);

typedef struct physics_piece {
    physics_hull *hull;
    tenon_pose pose;
} physics_piece;

// A body with the mass, center and inertia in `info`. Its poses are those of the host.
physics_body *physics_add_body(physics_world *world, const physics_piece *pieces, uint32_t count,
                               const tenon_shape_info *info, const tenon_pose *start);
void physics_get_pose(const physics_body *body, tenon_pose *pose);
int physics_is_at_rest(const physics_body *body);

#ifdef __cplusplus
}
#endif

#endif
