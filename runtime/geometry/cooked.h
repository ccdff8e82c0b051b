// A cooked hull is a pointer-free block of bytes that is used without loading. A placed hull adds a
// transform. Coordinates stay doubles, so no precision is lost far from the origin.
#ifndef TN_GEOMETRY_COOKED_H
#define TN_GEOMETRY_COOKED_H

#include "hull.h"

typedef struct tn_bounds {
    tn_vec3 low;
    tn_vec3 high;
} tn_bounds;

// The header of the block, aligned to 8 bytes. The arrays below follow in order, zero-padded to a
// multiple of 8. Equal hulls have equal bytes, so they can be hashed and compared.
typedef struct tn_cooked {
    uint32_t size; // of the whole block
    uint16_t vertex_count;
    uint16_t face_count;
    uint8_t outermost[8]; // a far vertex in each octant: bits 0, 1 and 2 are set for +X, +Y and +Z
    tn_bounds bounds;
    double volume;
} tn_cooked;

// The arrays of tn_hull. No vertex is above any plane.
static inline const tn_vec3 *tn_get_cooked_vertices(const tn_cooked *hull) {
    return (const tn_vec3 *)(hull + 1);
}

static inline const tn_plane *tn_get_cooked_planes(const tn_cooked *hull) {
    return (const tn_plane *)(tn_get_cooked_vertices(hull) + hull->vertex_count);
}

static inline const uint16_t *tn_get_cooked_face_starts(const tn_cooked *hull) {
    return (const uint16_t *)(tn_get_cooked_planes(hull) + hull->face_count);
}

static inline const uint8_t *tn_get_cooked_corners(const tn_cooked *hull) {
    return (const uint8_t *)(tn_get_cooked_face_starts(hull) + hull->face_count + 1);
}

// The hull has at most TN_MAX_VERTEX_CAP vertices. A box takes 496 bytes.
size_t tn_get_cooked_size(const tn_hull *hull);

// An upper bound for any hull of at most `vertex_count` vertices.
size_t tn_get_max_cooked_size(uint32_t vertex_count);

// Writes all tn_get_cooked_size bytes of `block`, and returns it.
const tn_cooked *tn_hull_cook(const tn_hull *hull, void *block);

// The hull at `bytes`, or NULL if it is corrupt, misaligned or longer than `available`. It takes
// linear time and does not check convexity, but every function in this directory terminates and
// stays in bounds on a hull that passes.
const tn_cooked *tn_cooked_verify(const void *bytes, size_t available);

typedef struct tn_true_solid tn_true_solid;

// A point `p` of the hull is at rotation * p + position.
typedef struct tn_placed {
    tn_bounds bounds; // of the placed hull; tight only for rotations by right angles
    const tn_cooked *hull;
    const tn_true_solid *solid; // NULL, as tn_place_hull sets it, if the hull is the solid
    tn_mat3 rotation;
    tn_vec3 position;
} tn_placed;

// `rotation` comes from tn_quat_to_mat3, once for all the hulls of a part.
void tn_place_hull(const tn_cooked *hull, const tn_mat3 *rotation, tn_vec3 position,
                   tn_placed *placed);

static inline tn_vec3 tn_get_placed_vertex(const tn_placed *placed, uint32_t vertex) {
    tn_vec3 rotated =
        tn_mat3_apply(&placed->rotation, tn_get_cooked_vertices(placed->hull)[vertex]);
    return tn_vec3_add(rotated, placed->position);
}

static inline tn_plane tn_get_placed_plane(const tn_placed *placed, uint32_t face) {
    tn_plane plane = tn_get_cooked_planes(placed->hull)[face];
    tn_vec3 normal = tn_mat3_apply(&placed->rotation, plane.normal);
    return (tn_plane){normal, plane.offset + tn_vec3_dot(normal, placed->position)};
}

// Transforms `point` into the hull's local space.
static inline tn_vec3 tn_placed_localize(const tn_placed *placed, tn_vec3 point) {
    return tn_mat3_apply_transposed(&placed->rotation, tn_vec3_sub(point, placed->position));
}

// The tight bounds of all their vertices; zero if there are none.
tn_bounds tn_compute_placed_bounds(const tn_placed *pieces, uint32_t count);

static inline tn_bounds tn_bounds_join(const tn_bounds *a, const tn_bounds *b) {
    return (tn_bounds){tn_vec3_min(a->low, b->low), tn_vec3_max(a->high, b->high)};
}

static inline tn_vec3 tn_get_bounds_center(const tn_bounds *bounds) {
    return tn_vec3_scale(tn_vec3_add(bounds->low, bounds->high), 0.5);
}

static inline tn_vec3 tn_get_bounds_size(const tn_bounds *bounds) {
    return tn_vec3_sub(bounds->high, bounds->low);
}

// The largest separation of `a` and `b` along an axis: zero if they touch, negative if they
// overlap.
static inline double tn_compute_bounds_gap(const tn_bounds *a, const tn_bounds *b) {
    tn_vec3 gaps = tn_vec3_max(tn_vec3_sub(a->low, b->high), tn_vec3_sub(b->low, a->high));
    double wider = gaps.x > gaps.y ? gaps.x : gaps.y;
    return wider > gaps.z ? wider : gaps.z;
}

// ---- True solid ----
// What the database records about the solid that a hull encloses. A reduced hull is larger than its
// solid, so it can't show that another piece is covered.

typedef enum tn_solid_kind {
    TN_SOLID_EXACT,      // the hull is the solid
    TN_SOLID_POLYHEDRON, // with more vertices than the cap
    TN_SOLID_CYLINDER,
    TN_SOLID_CAPSULE // or a sphere, whose `half_length` is 0
} tn_solid_kind;

// Follows its hull's block. Unless it is exact, the block of an inner hull, which lies inside the
// solid, follows it in turn.
struct tn_true_solid {
    uint32_t kind;
    uint32_t size;   // with the inner hull
    uint64_t digest; // of a polyhedron's vertices, in any order
    double radius;   // of a cylinder or capsule, which is centered on the origin and lies along Y
    double half_length;
};

// `hull` must be in a database, or be followed by its record as it would be there.
static inline const tn_true_solid *tn_get_true_solid(const tn_cooked *hull) {
    return (const tn_true_solid *)((const uint64_t *)hull + hull->size / sizeof(uint64_t));
}

static inline bool tn_is_reduced(const tn_placed *piece) {
    return piece->solid && piece->solid->kind != TN_SOLID_EXACT;
}

// A hull inside the true solid of `piece`, in the same space as its own hull.
static inline const tn_cooked *tn_get_inner_hull(const tn_placed *piece) {
    return tn_is_reduced(piece) ? (const tn_cooked *)(piece->solid + 1) : piece->hull;
}

static inline tn_placed tn_make_inner_piece(const tn_placed *piece) {
    tn_placed inner = *piece;
    inner.hull = tn_get_inner_hull(piece);
    inner.solid = NULL;
    return inner;
}

// The record after `hull`, or NULL if it is invalid. `hull` has passed tn_cooked_verify with the
// same `available`.
const tn_true_solid *tn_verify_true_solid(const tn_cooked *hull, size_t available);

// True only if the true solid of the reduced piece `cover` contains that of `piece`, to within
// `margin`. It detects a piece inside a round solid and a duplicate, and uses no inner hull.
bool tn_true_solid_contains(const tn_placed *cover, const tn_placed *piece, double margin);

#endif
