// Quickhull: a convex triangle mesh around the origin that grows one point at a time. The points
// have integer coordinates, so orientation tests are exact and rounding can't corrupt the topology.
#ifndef TN_GEOMETRY_HULL_MESH_H
#define TN_GEOMETRY_HULL_MESH_H

#include "polyhedron.h"
#include "scratch.h"

// The limit on the magnitude of a coordinate.
#define TN_MESH_MAX_COORDINATE 0x1p35

// Much greater than the rounding error of dot(pole, point).
#define TN_MESH_EPSILON 0x1p-22

#define TN_MESH_NONE UINT32_MAX

typedef struct tn_mesh_point {
    tn_vec3 position;
    uint32_t next; // in its triangle's outside set
    uint32_t tag;  // scratch for the current phase
} tn_mesh_point;

// A half-edge's id is 4 * triangle + side. Side `s` runs from corner `s` to the next.
typedef struct tn_triangle {
    // The plane is dot(pole, point) = 1. That product is the factor by which the mesh must be
    // scaled for the plane to reach the point.
    tn_vec3 pole;
    uint32_t corners[3];
    uint32_t twins[3]; // the opposite half-edges
    uint32_t outside;  // the head of its outside set
    uint32_t farthest;
    float farthest_excess;
    bool is_deleted;
    bool is_queued;
} tn_triangle;

typedef struct tn_mesh {
    tn_mesh_point *points;
    tn_triangle *triangles;
    uint32_t slot_count;  // of triangles, including deleted ones; always even
    uint32_t *free_slots; // the slots of deleted triangles
    uint32_t free_count;
    uint32_t *horizon; // the edges around the last hole, then the triangles that fill it
    uint32_t horizon_count;
    uint32_t *queue; // a ring buffer of the triangles that have outside points
    uint32_t queue_capacity;
    uint32_t *heads; // of the lists of orphans: the outside sets of the last hole's triangles
    uint32_t *list;  // point indices; scratch for the current phase
} tn_mesh;

// These two avoid a modulo with a lookup table in a constant, two bits for each side.
static inline uint32_t tn_get_next_side(uint32_t side) {
    return (9U >> (2 * side)) & 3;
}

static inline uint32_t tn_get_previous_side(uint32_t side) {
    return (18U >> (2 * side)) & 3;
}

static inline uint32_t tn_mesh_count_vertices(const tn_mesh *mesh) {
    return (mesh->slot_count - mesh->free_count) / 2 + 2;
}

static inline tn_vec3 tn_mesh_snap(tn_vec3 point) {
    // A double of this magnitude has no fraction bits.
    const tn_vec3 magic = {0x1.8p52, 0x1.8p52, 0x1.8p52};
    return tn_vec3_sub(tn_vec3_add(point, magic), magic);
}

void tn_mesh_lay_out(tn_mesh *mesh, tn_scratch *scratch, size_t max_points);

// Builds the hull of the first `count` points. The tetrahedron `simplex` must contain the origin
// well inside. Scaled by 1 + `tolerance`, which is at least TN_MESH_EPSILON, the mesh contains all
// the points.
void tn_mesh_build(tn_mesh *mesh, uint32_t count, const uint32_t simplex[4], double tolerance);

// Deletes the triangles that are visible from `apex`, starting with `first`. They are pushed on
// `free_slots`, and stay intact until the hole is filled.
void tn_mesh_open_hole(tn_mesh *mesh, uint32_t first, tn_vec3 apex);

// Closes the hole with a fan of triangles to the point `apex`.
void tn_mesh_fill_hole(tn_mesh *mesh, uint32_t apex);

// Lists the vertices among the first `count` points, in order, and returns their number. Sets each
// one's `tag` to its index in `*list`, and `next` to TN_MESH_NONE. `*list` is valid until the next
// tn_mesh_build.
uint32_t tn_mesh_list_vertices(tn_mesh *mesh, uint32_t count, const uint32_t **list);

// ---- The normalized frame (hull_frame.c) ----
//
// It is centered inside the point cloud and scaled to similar extents on all axes, so thin clouds
// and those far from the origin need no special cases.

typedef struct tn_frame {
    uint32_t simplex[4]; // a large tetrahedron; from the last point, the others run clockwise
    tn_vec3 anchor;      // the first vertex of `simplex`
    tn_mat3 axes;        // unit vectors along the length, the width and the height
    tn_vec3 extent;      // of the cloud from `anchor`, along each axis
    tn_mat3 stretch;     // the axes divided by the extent
    tn_vec3 center;      // of the tetrahedron, after scaling
} tn_frame;

// `count` is at least 1. An extent is NaN if a point is not finite. If an extent is near zero, the
// later axes are undefined.
void tn_frame_fit(tn_frame *frame, const tn_vec3 *points, uint32_t count);

// Maps each coordinate of a point of the cloud into [-1.75, 1.75].
static inline tn_vec3 tn_transform_to_frame(const tn_frame *frame, tn_vec3 point) {
    tn_vec3 stretched = tn_mat3_apply(&frame->stretch, tn_vec3_sub(point, frame->anchor));
    return tn_vec3_sub(stretched, frame->center);
}

tn_vec3 tn_transform_from_frame(const tn_frame *frame, tn_vec3 point);

// `points` are the mesh's points before snapping, and each triangle's `pole` must have been
// replaced by its unit normal in that space. Triangles whose normals differ by less than `angle`
// radians share a face if it stays convex. `hull` must have its vertices, from
// tn_mesh_list_vertices, and capacity for the rest.
//
// Destroys the mesh. The hull is always closed. Returns whether it is also convex at every edge.
bool tn_convert_mesh_to_hull(tn_mesh *mesh, const tn_vec3 *points, double angle, tn_hull *hull);

#endif
