// Point-in-hull tests, inline because they dominate culling. Points are in the hull's local space,
// except for tn_placed_contains.
#ifndef TN_GEOMETRY_CONTAINMENT_H
#define TN_GEOMETRY_CONTAINMENT_H

#include <string.h>

#include "cooked.h"
#include "simd_double2.h"

// Two numbers whose sum is the point's height above the plane.
static inline tn_double2 tn_compute_height_terms(const tn_plane *plane, tn_vec3 point) {
    tn_double2 rest = tn_double2_make(plane->normal.z, plane->offset);
    return tn_double2_add(
        tn_double2_mul(tn_double2_load_xy(plane->normal), tn_double2_load_xy(point)),
        tn_double2_mul(rest, tn_double2_make(point.z, -1)));
}

static inline tn_double2 tn_compute_two_heights(const tn_plane *planes, tn_vec3 point) {
    return tn_double2_hadd(tn_compute_height_terms(planes, point),
                           tn_compute_height_terms(planes + 1, point));
}

static inline bool tn_four_planes_contain(const tn_plane *planes, tn_vec3 point, double margin) {
    tn_double2 heights = tn_double2_max(tn_compute_two_heights(planes, point),
                                        tn_compute_two_heights(planes + 2, point));
    return tn_double2_all_le(heights, tn_double2_splat(margin));
}

// Whether the point is no more than `margin` above any plane.
static inline bool tn_planes_contain(const tn_cooked *hull, tn_vec3 point, double margin) {
    // The last four may overlap those before them.
    const tn_plane *last = tn_get_cooked_planes(hull) + hull->face_count - 4;
    for (const tn_plane *planes = tn_get_cooked_planes(hull); planes < last; planes += 4) {
        if (!tn_four_planes_contain(planes, point, margin)) {
            return false;
        }
    }
    return tn_four_planes_contain(last, point, margin);
}

// The same for the hull's bounding box, as a cheap early rejection.
static inline bool tn_bounds_contain(const tn_cooked *hull, tn_vec3 point, double margin) {
    const tn_bounds *bounds = &hull->bounds;
    tn_double2 xy =
        tn_double2_max(tn_double2_sub(tn_double2_load_xy(bounds->low), tn_double2_load_xy(point)),
                       tn_double2_sub(tn_double2_load_xy(point), tn_double2_load_xy(bounds->high)));
    tn_double2 z = tn_double2_make(bounds->low.z - point.z, point.z - bounds->high.z);
    return tn_double2_all_le(tn_double2_max(xy, z), tn_double2_splat(margin));
}

static inline bool tn_placed_contains(const tn_placed *piece, tn_vec3 point, double margin) {
    tn_vec3 local = tn_placed_localize(piece, point);
    return tn_bounds_contain(piece->hull, local, margin) &&
           tn_planes_contain(piece->hull, local, margin);
}

// Returns the maximum height of `point` above a plane, and sets `*face` to that plane's face.
static inline double tn_find_max_height(const tn_cooked *hull, tn_vec3 point, uint32_t *face) {
    const tn_plane *planes = tn_get_cooked_planes(hull);
    tn_argmax2 argmax = {tn_compute_two_heights(planes, point), tn_double2_make(0, 1)};
    // If the count is odd, the second plane is tested twice.
    uint32_t next = 2 - hull->face_count % 2U;
    tn_double2 index = tn_double2_make(next, next + 1);
    for (; next < hull->face_count; next += 2) {
        tn_argmax2_update(&argmax, tn_compute_two_heights(planes + next, point), index);
        index = tn_double2_add(index, tn_double2_splat(2));
    }
    return tn_argmax2_reduce(&argmax, face);
}

// ---- Grid ----
// A broad phase for point-in-hull tests. The overall bounds are sliced along each axis, and each
// slice has a bitmask of the pieces that overlap it. A cell's candidates are the AND of its three
// slices.

enum {
    TN_GRID_BATCH = 64,
    TN_GRID_SLICES = 128
};

typedef struct tn_grid_slice {
    uint64_t x, y, z;
} tn_grid_slice;

// The bits of TN_GRID_BATCH pieces.
typedef struct tn_grid_batch {
    uint64_t active;
    tn_grid_slice slices[TN_GRID_SLICES + 1];
} tn_grid_batch;

typedef struct tn_grid {
    tn_grid_batch *batches;
    uint32_t batch_count;
    uint32_t last_slice; // one less than a power of two
    tn_vec3 corner;
    tn_vec3 scale;
} tn_grid;

typedef struct tn_grid_cell {
    uint32_t x, y, z;
} tn_grid_cell;

// `batches` and `batch_count` must be set. Each piece's bounds are expanded by `margin`, and all
// pieces start active.
void tn_grid_fill(tn_grid *grid, const tn_placed *pieces, uint32_t count, const tn_bounds *all,
                  double margin);

static inline uint32_t tn_grid_extract_slice(const tn_grid *grid, double magic) {
    uint64_t bits;
    memcpy(&bits, &magic, sizeof bits);
    return (uint32_t)bits & grid->last_slice;
}

static inline tn_grid_cell tn_grid_find_cell(const tn_grid *grid, tn_vec3 point) {
    // A double of this magnitude has no fraction bits, so the low bits of the sum are the nearest
    // integer. Unlike a cast, this is defined for any value.
    const double magic = 0x1.8p52;
    tn_double2 offset = tn_double2_sub(tn_double2_load_xy(point), tn_double2_load_xy(grid->corner));
    tn_double2 xy = tn_double2_add(tn_double2_mul(offset, tn_double2_load_xy(grid->scale)),
                                   tn_double2_splat(magic));
    double z = (point.z - grid->corner.z) * grid->scale.z + magic;
    return (tn_grid_cell){tn_grid_extract_slice(grid, tn_double2_get_first(xy)),
                          tn_grid_extract_slice(grid, tn_double2_get_second(xy)),
                          tn_grid_extract_slice(grid, z)};
}

static inline uint64_t tn_grid_get_candidates(const tn_grid_batch *batch, tn_grid_cell cell) {
    const tn_grid_slice *slices = batch->slices;
    return slices[cell.x].x & slices[cell.y].y & slices[cell.z].z & batch->active;
}

// Deactivates an active piece, or reactivates it.
static inline void tn_grid_toggle(tn_grid *grid, uint32_t piece) {
    grid->batches[piece / TN_GRID_BATCH].active ^= (uint64_t)1 << piece % TN_GRID_BATCH;
}

// ---- Region ----
// A convex polyhedron of only corners and edges, for repeated clipping by planes. Regions are
// allocated from a store in stack order.

// Capacity for several of the largest hulls, and for as many cuts as one can have faces.
enum {
    TN_REGION_CORNERS = 1024,
    TN_REGION_EDGES = 3072,
    TN_REGION_FACES = 1024
};

typedef struct tn_region_edge {
    uint16_t ends[2];
    uint16_t faces[2];
} tn_region_edge;

typedef struct tn_region_store {
    tn_vec3 corners[TN_REGION_CORNERS];
    tn_region_edge edges[TN_REGION_EDGES];
    // Scratch for one clip.
    uint16_t corner_map[TN_REGION_CORNERS];  // from a corner of the input to that of the result
    uint16_t crossings[TN_REGION_EDGES / 2]; // the edges that are cut
    uint16_t
        unpaired_corners[TN_REGION_FACES]; // for each face, a new corner that is not yet connected
} tn_region_store;

typedef struct tn_region {
    tn_region_store *store;
    tn_vec3 *corners;
    tn_region_edge *edges;
    uint32_t corner_count;
    uint32_t edge_count;
    uint32_t face_count; // including those that were clipped away
} tn_region;

// Makes the first region of `store`.
tn_region tn_make_region(const tn_placed *piece, tn_region_store *store);

// The mean of its corners.
tn_vec3 tn_compute_region_center(const tn_region *region);

// Clips `region` to the inside of `plane`. `clipped` overwrites what follows `region` in the store.
// False if it is empty, or the store is full.
bool tn_region_clip(const tn_region *region, tn_plane plane, tn_region *clipped);

// The same, but the result replaces `region`.
bool tn_region_clip_in_place(tn_region *region, tn_plane plane);

#endif
