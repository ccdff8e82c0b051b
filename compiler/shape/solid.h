// Convex solids, and cooking them into the database's hulls.
#ifndef TN_COMPILER_SHAPE_SOLID_H
#define TN_COMPILER_SHAPE_SOLID_H

#include "compiler/cache/cache.h"
#include "compiler/write/builder.h"
#include "conversion.h"
#include "runtime/geometry/primitive.h"

// The hull of its points or, if they are nullptr, the primitive.
typedef struct tn_solid {
    const tn_vec3 *points;
    uint32_t point_count;
    tn_primitive primitive;
    uint64_t digest; // of the content
} tn_solid;

tn_solid tn_make_point_solid(const tn_vec3 *points, uint32_t count);
tn_solid tn_make_primitive_solid(tn_primitive primitive);

typedef struct tn_cooked_solid {
    uint64_t key; // a hash of all inputs of the other fields
    tn_hull_status status;
    uint32_t hull;
    tn_mass mass; // before it was simplified, at a density of 1
} tn_cooked_solid;

// To initialize, zero it and set `db`, whose vertex cap must be set.
typedef struct tn_cooker {
    tn_builder *db;
    tn_cache *cache; // or nullptr
    TN_ARRAY(tn_cooked_solid) cooked;
    tn_index index;
    TN_ARRAY(tn_vec3) points;
    TN_ARRAY(uint64_t) build_scratch;
    TN_ARRAY(uint64_t) reduce_scratch;
    TN_ARRAY(uint64_t) output; // a hull, its tn_true_solid and its inner hull
} tn_cooker;

// Equal solids are cooked once, and equal hulls stored once. A primitive is only scaled.
// `rotation` is the piece's: it is not applied, but selects the axes of the bounding box that
// limits a reduced hull.
tn_cooked_solid tn_cook_solid(tn_cooker *cooker, const tn_solid *solid, tn_conversion conversion,
                              tn_quat rotation);

#endif
