// The plane and hull types that this directory shares.
#ifndef TN_GEOMETRY_POLYHEDRON_H
#define TN_GEOMETRY_POLYHEDRON_H

#include "../base/pose.h"

// The range of every `max_vertices` in this directory.
#define TN_MIN_VERTEX_CAP 4
#define TN_DEFAULT_VERTEX_CAP 32
#define TN_MAX_VERTEX_CAP 255

// No input point is outside a hull, and no vertex is off its face, by more than this fraction of
// the hull's size. Points that protrude less may be omitted, so a rotated box with nearly collinear
// points on its edges still has 8 vertices and 6 faces.
#define TN_HULL_TOLERANCE 2e-5

// The inside is where dot(normal, point) <= offset.
typedef struct tn_plane {
    tn_vec3 normal;
    double offset;
} tn_plane;

static inline double tn_compute_plane_height(const tn_plane *plane, tn_vec3 point) {
    return tn_vec3_dot(plane->normal, point) - plane->offset;
}

// A closed convex solid. Face `f` is a convex polygon in `planes[f]`, whose normal has length 1.
// Its vertices, counter-clockwise from outside, are `vertices[corners[i]]` for `i` from
// `face_starts[f]` up to but not including `face_starts[f + 1]`.
typedef struct tn_hull {
    uint32_t vertex_count;
    uint32_t face_count;
    tn_vec3 *vertices;
    tn_plane *planes;
    uint32_t *face_starts;
    uint32_t *corners;
} tn_hull;

#endif
