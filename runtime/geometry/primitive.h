// Boxes, spheres, cylinders and capsules, centered on the origin. The round ones lie along Y.
#ifndef TN_GEOMETRY_PRIMITIVE_H
#define TN_GEOMETRY_PRIMITIVE_H

#include "mass.h"
#include "simplify.h"

typedef enum tn_primitive_kind {
    TN_PRIMITIVE_BOX,
    TN_PRIMITIVE_SPHERE,
    TN_PRIMITIVE_CYLINDER,
    TN_PRIMITIVE_CAPSULE
} tn_primitive_kind;

typedef struct tn_primitive {
    tn_primitive_kind kind;
    tn_vec3 size; // of a box, in full
    double radius;
    double length; // of a cylinder, or of a capsule's straight part: its ends add two radii
} tn_primitive;

// The exact mass properties at a density of 1. They are zero for a flat primitive: use its hull's.
tn_mass tn_compute_primitive_mass(const tn_primitive *primitive);

// Writes points whose hull encloses `primitive`, and returns their number: at most `max_vertices`,
// except that a box needs 8 and the others 6. The hull of a round primitive is symmetric about Y
// and touches it at both ends.
uint32_t tn_get_enclosing_points(const tn_primitive *primitive, uint32_t max_vertices,
                                 tn_vec3 points[TN_MAX_VERTEX_CAP]);

// Writes points on the surface of a round primitive, and returns how many.
uint32_t tn_get_surface_points(const tn_primitive *primitive, tn_vec3 points[TN_MAX_VERTEX_CAP]);

// The greatest dot product of the unit vector `direction` with a point of a round primitive.
double tn_get_support_distance(const tn_primitive *primitive, tn_vec3 direction);

#endif
