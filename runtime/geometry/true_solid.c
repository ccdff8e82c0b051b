#include "cooked.h"

#include "../base/portable_math.h"

_Static_assert(sizeof(tn_true_solid) == 32, "the layout is a file format");

const tn_true_solid *tn_verify_true_solid(const tn_cooked *hull, size_t available) {
    if (available - hull->size < sizeof(tn_true_solid)) {
        return NULL;
    }
    const tn_true_solid *solid = tn_get_true_solid(hull);
    size_t expected_size = sizeof *solid;
    if (solid->kind != TN_SOLID_EXACT) {
        const tn_cooked *inner =
            tn_cooked_verify(solid + 1, available - hull->size - sizeof *solid);
        if (!inner) {
            return NULL;
        }
        expected_size += inner->size;
    }
    bool is_valid = solid->kind <= TN_SOLID_CAPSULE && solid->size == expected_size &&
                    isfinite(solid->radius) && solid->radius >= 0 && isfinite(solid->half_length) &&
                    solid->half_length >= 0;
    return is_valid ? solid : NULL;
}

static double get_axis_distance(tn_vec3 point) {
    return sqrt(point.x * point.x + point.z * point.z);
}

// Whether a cylinder or capsule contains a ball of `ball_radius` around every point that is at most
// `radial` from its axis and `axial` from its center along that axis.
static bool round_solid_contains(const tn_true_solid *solid, double radial, double axial,
                                 double ball_radius, double margin) {
    double past_end = axial - solid->half_length;
    if (solid->kind == TN_SOLID_CYLINDER) {
        return tn_max(radial - solid->radius, past_end) + ball_radius <= margin;
    }
    past_end = tn_max(past_end, 0);
    return sqrt(radial * radial + past_end * past_end) + ball_radius <= solid->radius + margin;
}

// A capsule is the hull of two balls, and a cylinder that of two discs.
static bool contains_round_piece(const tn_placed *cover, const tn_placed *piece, double margin) {
    const tn_true_solid *solid = piece->solid;
    tn_vec3 center = tn_placed_localize(cover, piece->position);
    tn_vec3 axis = tn_mat3_apply_transposed(&cover->rotation,
                                            tn_mat3_apply(&piece->rotation, (tn_vec3){0, 1, 0}));
    double disc_radius = solid->kind == TN_SOLID_CYLINDER ? solid->radius : 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        tn_vec3 end = tn_vec3_add_scaled(center, axis, sign * solid->half_length);
        if (!round_solid_contains(cover->solid, get_axis_distance(end) + disc_radius,
                                  fabs(end.y) + disc_radius * get_axis_distance(axis),
                                  solid->radius - disc_radius, margin)) {
            return false;
        }
    }
    return true;
}

static bool contains_hull_vertices(const tn_placed *cover, const tn_placed *piece, double margin) {
    for (uint32_t i = 0; i < piece->hull->vertex_count; i++) {
        tn_vec3 vertex = tn_placed_localize(cover, tn_get_placed_vertex(piece, i));
        if (!round_solid_contains(cover->solid, get_axis_distance(vertex), fabs(vertex.y), 0,
                                  margin)) {
            return false;
        }
    }
    return true;
}

// The poses are equal if they move no vertex of the hull, and so no point of the solid, apart.
static bool is_duplicate_polyhedron(const tn_placed *cover, const tn_placed *piece, double margin) {
    if (!piece->solid || piece->solid->kind != TN_SOLID_POLYHEDRON ||
        piece->solid->digest != cover->solid->digest) {
        return false;
    }
    for (uint32_t i = 0; i < piece->hull->vertex_count; i++) {
        tn_vec3 vertex = tn_placed_localize(cover, tn_get_placed_vertex(piece, i));
        if (!(tn_vec3_length(tn_vec3_sub(vertex, tn_get_cooked_vertices(piece->hull)[i])) <=
              margin)) {
            return false;
        }
    }
    return true;
}

bool tn_true_solid_contains(const tn_placed *cover, const tn_placed *piece, double margin) {
    if (cover->solid->kind == TN_SOLID_POLYHEDRON) {
        return is_duplicate_polyhedron(cover, piece, margin);
    }
    bool is_round = tn_is_reduced(piece) && piece->solid->kind != TN_SOLID_POLYHEDRON;
    return (is_round && contains_round_piece(cover, piece, margin)) ||
           contains_hull_vertices(cover, piece, margin);
}
