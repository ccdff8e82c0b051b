// The convex hull of a point cloud. simplify.h and reduce.h approximate a hull, cooked.h stores it,
// and pieces.h culls, joins and queries placed hulls.
//
// Nothing here allocates, and results are bit-identical on every platform. A `scratch` buffer has
// at least the size that its `_scratch_size` function returns, is aligned to 8 bytes and needs no
// initialization. A hull's "size" is a distance between two of its points that is at least half of
// its diameter.
#ifndef TN_GEOMETRY_HULL_H
#define TN_GEOMETRY_HULL_H

#include "polyhedron.h"

#define TN_HULL_MAX_POINTS (1U << 20)

// Within these limits, volumes and inertias neither overflow nor underflow.
#define TN_HULL_MIN_SIZE 1e-50
#define TN_HULL_MAX_COORDINATE 1e50

typedef enum tn_hull_status {
    TN_HULL_OK,
    TN_HULL_COLLINEAR,    // to 1e-6 of their length; also one point, or none
    TN_HULL_NOT_FINITE,   // a coordinate is infinite or NaN
    TN_HULL_OUT_OF_RANGE, // past TN_HULL_MIN_SIZE or TN_HULL_MAX_COORDINATE
    TN_HULL_TOO_MANY_POINTS
} tn_hull_status;

// About 700 bytes a point, for the worst case. Unless most points are on the hull, only about 5% is
// touched, so don't clear it.
size_t tn_get_hull_scratch_size(size_t point_count);

// `hull` is stored in `scratch`, and does not refer to `points`. Its vertices are exact input
// points, unless they are coplanar to 1e-6 of their size. The hull is then a slab, centered on
// their plane, whose thickness is about 1e-3 of its width and at least 1e-5 of its size.
tn_hull_status tn_hull_build(const tn_vec3 *points, size_t count, void *scratch, tn_hull *hull);

// The same for points that are known to have a volume, however small: no checks, and no slab.
void tn_hull_build_solid(const tn_vec3 *points, uint32_t count, void *scratch, tn_hull *hull);

#endif
