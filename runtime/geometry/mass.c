#include "mass.h"

#include "simd_double2.h"

// Adds the inertia of a point mass at the offset `arm` from the center.
static inline void add_point_inertia(tn_mass *body, tn_vec3 arm, double mass) {
    tn_vec3 square = {arm.x * arm.x, arm.y * arm.y, arm.z * arm.z};
    tn_vec3 moments = {square.y + square.z, square.x + square.z, square.x + square.y};
    tn_vec3 products = {arm.y * arm.z, arm.x * arm.z, arm.x * arm.y};
    body->moments = tn_vec3_add_scaled(body->moments, moments, mass);
    body->products = tn_vec3_add_scaled(body->products, products, -mass);
}

static tn_vec3 get_corner_offset(const tn_hull *hull, uint32_t corner, tn_vec3 origin) {
    return tn_vec3_sub(hull->vertices[hull->corners[corner]], origin);
}

// Sums tetrahedra that share a vertex of the hull, so its distance from the origin costs no
// precision.
double tn_compute_hull_volume(const tn_hull *hull) {
    tn_vec3 origin = hull->vertices[0];
    double sum = 0;
    for (uint32_t face = 0; face < hull->face_count; face++) {
        tn_vec3 a = get_corner_offset(hull, hull->face_starts[face], origin);
        for (uint32_t i = hull->face_starts[face] + 2; i < hull->face_starts[face + 1]; i++) {
            sum += tn_vec3_dot(a, tn_vec3_cross(get_corner_offset(hull, i - 1, origin),
                                                get_corner_offset(hull, i, origin)));
        }
    }
    return sum / 6;
}

tn_mass tn_compute_hull_mass(const tn_hull *hull) {
    // Tetrahedra that share the center of the bounds cancel exactly where the hull is symmetric.
    tn_vec3 low = hull->vertices[0];
    tn_vec3 high = low;
    for (uint32_t i = 1; i < hull->vertex_count; i++) {
        low = tn_vec3_min(low, hull->vertices[i]);
        high = tn_vec3_max(high, hull->vertices[i]);
    }
    tn_vec3 origin = tn_vec3_scale(tn_vec3_add(low, high), 0.5);
    tn_mass sums = {0};
    for (uint32_t face = 0; face < hull->face_count; face++) {
        tn_vec3 a = get_corner_offset(hull, hull->face_starts[face], origin);
        for (uint32_t i = hull->face_starts[face] + 2; i < hull->face_starts[face + 1]; i++) {
            tn_vec3 b = get_corner_offset(hull, i - 1, origin);
            tn_vec3 c = get_corner_offset(hull, i, origin);
            tn_vec3 total = tn_vec3_add(tn_vec3_add(a, b), c);
            double weight = tn_vec3_dot(a, tn_vec3_cross(b, c));
            sums.mass += weight;
            sums.center = tn_vec3_add_scaled(sums.center, total, weight);
            // A tetrahedron has the inertia of a twentieth of its mass at each corner and at
            // their sum.
            add_point_inertia(&sums, a, weight);
            add_point_inertia(&sums, b, weight);
            add_point_inertia(&sums, c, weight);
            add_point_inertia(&sums, total, weight);
        }
    }
    tn_vec3 arm = tn_vec3_scale(sums.center, 0.25 / sums.mass);
    tn_mass body = {sums.mass / 6, tn_vec3_add(origin, arm), tn_vec3_scale(sums.moments, 1.0 / 120),
                    tn_vec3_scale(sums.products, 1.0 / 120)};
    add_point_inertia(&body, arm, -body.mass);
    return body;
}

tn_mass tn_mass_rescale(const tn_mass *body, double mass) {
    double factor = mass / body->mass;
    return (tn_mass){mass, body->center, tn_vec3_scale(body->moments, factor),
                     tn_vec3_scale(body->products, factor)};
}

// The tensor becomes rotation * inertia * transpose(rotation). The first two rows use SIMD.
void tn_mass_transform(const tn_mass *body, const tn_mat3 *rotation, tn_vec3 position,
                       tn_mass *placed) {
    tn_mat3 inertia = tn_get_inertia_tensor(body);
    tn_vec3x2 rows = tn_vec3x2_make(&rotation->x, &rotation->y);
    tn_vec3x2 xy = {tn_vec3x2_dot_vec3(rows, inertia.x), tn_vec3x2_dot_vec3(rows, inertia.y),
                    tn_vec3x2_dot_vec3(rows, inertia.z)};
    tn_vec3 y = tn_vec3x2_get_second(xy);
    tn_vec3 z = tn_mat3_apply(&inertia, rotation->z);
    tn_double2 with_z = tn_vec3x2_dot_vec3(rows, z);
    tn_double2 center =
        tn_double2_add(tn_vec3x2_dot_vec3(rows, body->center), tn_double2_load_xy(position));
    *placed = (tn_mass){
        body->mass,
        tn_double2_append_z(center, tn_vec3_dot(rotation->z, body->center) + position.z),
        tn_double2_append_z(tn_vec3x2_dot(rows, xy), tn_vec3_dot(rotation->z, z)),
        {tn_double2_get_second(with_z), tn_double2_get_first(with_z), tn_vec3_dot(rotation->x, y)}};
}

tn_mass tn_mass_sum(const tn_mass *bodies, uint32_t count) {
    tn_mass sum = {0};
    tn_vec3 first_moment = {0, 0, 0};
    for (uint32_t i = 0; i < count; i++) {
        sum.mass += bodies[i].mass;
        first_moment = tn_vec3_add_scaled(
            first_moment, tn_vec3_sub(bodies[i].center, bodies[0].center), bodies[i].mass);
    }
    if (sum.mass == 0) {
        return sum;
    }
    sum.center = tn_vec3_add_scaled(bodies[0].center, first_moment, 1 / sum.mass);
    for (uint32_t i = 0; i < count; i++) {
        sum.moments = tn_vec3_add(sum.moments, bodies[i].moments);
        sum.products = tn_vec3_add(sum.products, bodies[i].products);
        add_point_inertia(&sum, tn_vec3_sub(bodies[i].center, sum.center), bodies[i].mass);
    }
    return sum;
}
