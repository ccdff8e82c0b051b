// Lets effects query and push the physics engine's bodies. This is all the glue that a game needs.
#ifndef EXAMPLES_BULLET_SENSES_H
#define EXAMPLES_BULLET_SENSES_H

#include <tenon/effects.h>

#include "queries.h"

// The game's own data about a body.
typedef struct prop {
    const char *name;
    const char *tag;
    const char *surface;
} prop;

typedef struct level {
    physics_world *physics;
    const prop *props; // one for each body
} level;

// Fills in the callbacks of `world`, which keeps a pointer to `game`.
TENON_LINKAGE void sense_level(level *game, tenon_world *world);

// Applies the FORCE commands of the last tick to the engine's bodies.
TENON_LINKAGE void apply_forces(const level *game, tenon_runner *runner);

#endif
