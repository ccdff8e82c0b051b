// Outer and inner approximations of a hull, with fewer vertices.
#ifndef TN_GEOMETRY_SIMPLIFY_H
#define TN_GEOMETRY_SIMPLIFY_H

#include "hull.h"

size_t tn_get_simplify_scratch_size(uint32_t vertex_count, uint32_t max_vertices);

// Builds a hull of at most `max_vertices` that encloses `hull`. It is stored in `scratch`, which
// must not hold `hull`. A hull within the cap is returned as it is, sharing its arrays. `simple`
// may be `hull`.
void tn_hull_simplify(const tn_hull *hull, uint32_t max_vertices, void *scratch, tn_hull *simple);

enum {
    TN_LIMIT_PLANE_COUNT = 6
};

// The same, with no new vertex above any of the `limits`, which enclose `hull`. `hull` has more
// than `max_vertices`. Returns false, and leaves `simple` unchanged, if it can't meet the cap.
bool tn_hull_simplify_within(const tn_hull *hull, uint32_t max_vertices,
                             const tn_plane limits[TN_LIMIT_PLANE_COUNT], void *scratch,
                             tn_hull *simple);

// Builds the hull of at most `max_vertices` of the vertices of `hull`, chosen to lose little depth.
// `scratch` is as for tn_hull_simplify.
void tn_hull_inscribe(const tn_hull *hull, uint32_t max_vertices, void *scratch, tn_hull *inner);

// ---- Enclosing pyramids and prisms (pyramid.c) ----
//
// For the lowest vertex caps, where edge collapse fails: no edge of a box can be collapsed, yet a
// prism of 6 vertices encloses it in 2 times its volume, where a tetrahedron takes 4.5.

#define TN_MAX_PYRAMID_POINTS 16

// The smallest solid around the points that has been found so far.
typedef struct tn_enclosure {
    tn_vec3 vertices[2 * TN_MAX_PYRAMID_POINTS];
    uint32_t count;
    double volume; // multiplied by 6
} tn_enclosure;

// Tries several solids of at most `max_vertices` whose base has the normal `outward`, and replaces
// `best` with any that is smaller. The points have a volume, and `count` is at most
// TN_MAX_PYRAMID_POINTS.
void tn_try_pyramids(const tn_vec3 *points, uint32_t count, tn_vec3 outward, uint32_t max_vertices,
                     tn_enclosure *best);

// Finds a small tetrahedron around `points`, which surround the origin with similar extents in all
// directions. Returns 6 times its volume.
double tn_find_enclosing_tetrahedron(const tn_vec3 *points, uint32_t count, tn_vec3 corners[4]);

// ---- Linear program ----
// Minimizes dot(objective, point) over an intersection of half-spaces in three dimensions, by the
// dual simplex method.

typedef struct tn_linear {
    tn_vec3 objective;
    tn_vec3 point;    // the current vertex, where three of the planes meet
    tn_vec3 edges[3]; // the directions in which two of them meet; none decreases the objective
} tn_linear;

// Starts at the optimal corner of the box from `low` to `high`. Its three sides are constraints
// only until pivots replace them.
void tn_linear_begin(tn_linear *program, tn_vec3 objective, tn_vec3 low, tn_vec3 high);

// A point satisfies a plane if its height is at most `tolerance`. False if the program is
// infeasible, or is not solved in `max_iterations`.
bool tn_linear_solve(tn_linear *program, const tn_plane *planes, uint32_t count, double tolerance,
                     int max_iterations);

#endif
