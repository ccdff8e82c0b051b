// Hands a merged shape to the physics engine. This is all the glue that a game needs.
#ifndef EXAMPLES_BULLET_HANDOFF_H
#define EXAMPLES_BULLET_HANDOFF_H

#include "physics.h"

// `shared` has tenon_hull_count entries and starts zeroed. It keeps the engine's copy of each
// hull, which is made once however many bodies use it.
TENON_LINKAGE tenon_status hand_off(physics_world *world, physics_hull **shared,
                                    const tenon_shape *shape, const tenon_pose *start,
                                    physics_body **body);

#endif
