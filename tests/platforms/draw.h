// Seeded inputs, which are the same on every platform.
#ifndef TESTS_PLATFORMS_DRAW_H
#define TESTS_PLATFORMS_DRAW_H

#include <tenon/tenon.h>

#include "tests/support/random.h"

// From -`size` to `size`, with all 53 bits in use.
double draw_number(random_state *random, double size);

// The item with random parts in about three of every four points, and its rolls drawn.
void draw_assembly(random_state *random, const tenon_db *db, uint32_t item,
                   tenon_assembly *assembly);

// Sets every number, bool and choice.
void draw_context(random_state *random, const tenon_db *db, tenon_context *context);

#endif
