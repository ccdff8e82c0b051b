// Hull invariants. A failed check fails the running test, and prints the seed.
#ifndef TESTS_SUPPORT_HULL_CHECKS_H
#define TESTS_SUPPORT_HULL_CHECKS_H

#include "runtime/geometry/hull.h"
#include "workspace.h"

extern uint32_t current_seed;

#define require(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_with("seed %u: not true: %s", current_seed, #condition);                          \
        }                                                                                          \
    } while (0)

double compute_hull_size(const tn_hull *hull);

void require_inside(const tn_hull *hull, const tn_vec3 *cloud, uint32_t count, double tolerance);

// The hull must be closed and convex, and contain every point.
void require_valid_hull(const tn_hull *hull, const tn_vec3 *cloud, uint32_t count);

#endif
