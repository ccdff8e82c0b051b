// Mass, center of mass and inertia.
#ifndef TN_GEOMETRY_MASS_H
#define TN_GEOMETRY_MASS_H

#include "hull.h"

// Ten doubles without padding, stored directly in the database. A point mass has only `mass` and
// `center`.
typedef struct tn_mass {
    double mass;
    tn_vec3 center;
    tn_vec3 moments;  // the inertia tensor about the center: its xx, yy and zz
    tn_vec3 products; // and its yz, xz and xy, with their sign: xy is minus the integral of x * y
} tn_mass;

double tn_compute_hull_volume(const tn_hull *hull);

// At a density of 1, so that `mass` is the volume.
tn_mass tn_compute_hull_mass(const tn_hull *hull);

// `body`, whose mass must not be zero, with its density scaled to give it `mass`.
tn_mass tn_mass_rescale(const tn_mass *body, double mass);

// `placed` may be `body`.
void tn_mass_transform(const tn_mass *body, const tn_mat3 *rotation, tn_vec3 position,
                       tn_mass *placed);

// The `bodies` are in one space, and are summed in order. If the total mass is 0, all fields are.
tn_mass tn_mass_sum(const tn_mass *bodies, uint32_t count);

static inline tn_mat3 tn_get_inertia_tensor(const tn_mass *body) {
    tn_vec3 moments = body->moments;
    tn_vec3 p = body->products;
    return (tn_mat3){{moments.x, p.z, p.y}, {p.z, moments.y, p.x}, {p.y, p.x, moments.z}};
}

#endif
