// Seeded point clouds and their hulls, for the geometry tests and benchmarks.
#ifndef TESTS_SUPPORT_CLOUDS_H
#define TESTS_SUPPORT_CLOUDS_H

#include "random.h"
#include "runtime/geometry/cooked.h"

typedef enum cloud_kind {
    CLOUD_BALL,
    CLOUD_SPHERE,
    CLOUD_BOXES, // the corners of several rotated boxes
    CLOUD_LATTICE,
    CLOUD_CYLINDER,
    CLOUD_CONE,
    CLOUD_REPEATED, // duplicates of a few points, some slightly perturbed
    CLOUD_EDGES,    // along the edges of a box, denser towards its corners
    CLOUD_KINDS
} cloud_kind;

double cloud_between(random_state *random, double low, double high);
tn_vec3 cloud_in_ball(random_state *random, double radius);
tn_mat3 cloud_rotation(random_state *random);

// The radius is about 1. A small cloud may be coplanar.
void cloud_fill(random_state *random, cloud_kind kind, tn_vec3 *points, uint32_t count);

// Returns uninitialized memory. Terminates the program on allocation failure, as the functions
// below do for a degenerate cloud.
void *cloud_allocate(size_t size);

// Returns the cooked hull of the points, which the caller frees.
tn_cooked *cloud_cook(const tn_vec3 *points, uint32_t count);

// Turned hulls of `vertices` on ellipsoids of radius up to 1, centered in a ball of radius
// `spread`.
void cloud_scatter(random_state *random, tn_placed *pieces, uint32_t count, uint32_t vertices,
                   double spread);

// Frees the pieces' hulls.
void cloud_release(tn_placed *pieces, uint32_t count);

#endif
