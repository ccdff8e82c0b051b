// The unconstrained simplification is used if it is within the bounds. Otherwise there are two
// candidates: a simplification whose new vertices are constrained to the bounds, which can fail,
// and the bounding box clipped by planes of the hull, which can't.
#include "reduce.h"

#include "../base/portable_math.h"
#include "containment.h"
#include "mass.h"
#include "scratch.h"
#include "simplify.h"

enum {
    REDUCE_BOX_VERTICES = 8,
    // Above this cap, a constrained simplification is not compared with the clipped box.
    REDUCE_MAX_COMPARED_CAP = 24
};

typedef struct hull_reducer {
    void *simplify_scratch;
    void *hull_scratch;
    void *box_block;
    tn_region_store *store;
} hull_reducer;

static size_t lay_out_reducer(hull_reducer *reducer, void *buffer, uint32_t vertex_count,
                              uint32_t max_vertices) {
    tn_scratch scratch = {buffer, 0};
    reducer->simplify_scratch =
        tn_scratch_allocate(&scratch, tn_get_simplify_scratch_size(vertex_count, max_vertices));
    reducer->hull_scratch = tn_scratch_allocate(&scratch, tn_get_hull_scratch_size(max_vertices));
    reducer->box_block = tn_scratch_allocate(&scratch, tn_get_max_cooked_size(REDUCE_BOX_VERTICES));
    TN_SCRATCH_ARRAY(&scratch, reducer->store, 1);
    return scratch.used;
}

size_t tn_get_reduce_scratch_size(uint32_t vertex_count, uint32_t max_vertices) {
    hull_reducer reducer;
    return lay_out_reducer(&reducer, NULL, vertex_count, max_vertices);
}

tn_oriented_bounds tn_get_oriented_bounds(const tn_hull *hull, const tn_mat3 *rotation) {
    tn_vec3 first = tn_mat3_apply(rotation, hull->vertices[0]);
    tn_bounds bounds = {first, first};
    for (uint32_t i = 1; i < hull->vertex_count; i++) {
        tn_vec3 vertex = tn_mat3_apply(rotation, hull->vertices[i]);
        bounds = tn_bounds_join(&bounds, &(tn_bounds){vertex, vertex});
    }
    return (tn_oriented_bounds){*rotation, bounds};
}

// Moves each side outward by `fraction` of the longest side.
static tn_bounds expand_bounds(const tn_bounds *bounds, double fraction) {
    tn_vec3 size = tn_get_bounds_size(bounds);
    double distance = fraction * tn_max(size.x, tn_max(size.y, size.z));
    tn_vec3 margin = {distance, distance, distance};
    return (tn_bounds){tn_vec3_sub(bounds->low, margin), tn_vec3_add(bounds->high, margin)};
}

bool tn_is_overshoot_allowed(const tn_hull *hull, const tn_oriented_bounds *solid_bounds) {
    tn_bounds limit = expand_bounds(&solid_bounds->bounds, TN_MAX_OVERSHOOT);
    tn_bounds actual = tn_get_oriented_bounds(hull, &solid_bounds->rotation).bounds;
    return tn_compute_bounds_gap(&limit, &(tn_bounds){actual.low, actual.low}) <= 0 &&
           tn_compute_bounds_gap(&limit, &(tn_bounds){actual.high, actual.high}) <= 0;
}

static bool simplify_within_bounds(const hull_reducer *reducer, const tn_hull *hull,
                                   uint32_t max_vertices, const tn_oriented_bounds *solid_bounds,
                                   tn_hull *result) {
    const tn_mat3 *axes = &solid_bounds->rotation;
    tn_bounds hull_bounds = tn_get_oriented_bounds(hull, axes).bounds;
    // Both fractions allow for rounding, and for the tolerance of the hull builder.
    tn_bounds required = expand_bounds(&hull_bounds, 2 * TN_HULL_TOLERANCE);
    tn_bounds allowed = expand_bounds(&solid_bounds->bounds, 0.98 * TN_MAX_OVERSHOOT);
    tn_bounds limit = tn_bounds_join(&required, &allowed);
    const tn_plane planes[TN_LIMIT_PLANE_COUNT] = {
        {axes->x, limit.high.x}, {tn_vec3_negate(axes->x), -limit.low.x},
        {axes->y, limit.high.y}, {tn_vec3_negate(axes->y), -limit.low.y},
        {axes->z, limit.high.z}, {tn_vec3_negate(axes->z), -limit.low.z}};
    return tn_hull_simplify_within(hull, max_vertices, planes, reducer->simplify_scratch, result);
}

static tn_region make_box_region(const hull_reducer *reducer, const tn_oriented_bounds *box) {
    const tn_bounds *bounds = &box->bounds;
    tn_vec3 corners[REDUCE_BOX_VERTICES];
    for (int i = 0; i < REDUCE_BOX_VERTICES; i++) {
        corners[i] = (tn_vec3){i & 1 ? bounds->high.x : bounds->low.x,
                               i & 2 ? bounds->high.y : bounds->low.y,
                               i & 4 ? bounds->high.z : bounds->low.z};
    }
    tn_hull hull;
    tn_hull_build_solid(corners, REDUCE_BOX_VERTICES, reducer->hull_scratch, &hull);
    tn_placed placed = {.hull = tn_hull_cook(&hull, reducer->box_block)};
    tn_region region = tn_make_region(&placed, reducer->store);
    for (uint32_t i = 0; i < region.corner_count; i++) {
        tn_vec3 vertex = tn_get_cooked_vertices(placed.hull)[i];
        region.corners[i] = tn_mat3_apply_transposed(&box->rotation, vertex);
    }
    return region;
}

// The plane of the face that `point` is highest above, offset so that no vertex is above it.
static tn_plane find_separating_plane(const tn_hull *hull, tn_vec3 point) {
    tn_plane best = hull->planes[0];
    double max_height = tn_compute_plane_height(&best, point);
    for (uint32_t i = 1; i < hull->face_count; i++) {
        double height = tn_compute_plane_height(&hull->planes[i], point);
        if (height > max_height) {
            max_height = height;
            best = hull->planes[i];
        }
    }
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        best.offset = tn_max(best.offset, tn_vec3_dot(best.normal, hull->vertices[i]));
    }
    return best;
}

// Makes the deepest cut that leaves at most `max_vertices`. False if none exceeds `min_depth`.
static bool clip_region(tn_region *region, const tn_hull *hull, uint32_t max_vertices,
                        double min_depth) {
    tn_plane best = {{0, 0, 0}, 0};
    double max_depth = min_depth;
    for (uint32_t i = 0; i < region->corner_count; i++) {
        tn_plane plane = find_separating_plane(hull, region->corners[i]);
        double depth = tn_compute_plane_height(&plane, region->corners[i]);
        tn_region clipped;
        if (depth > max_depth && tn_region_clip(region, plane, &clipped) &&
            clipped.corner_count <= max_vertices) {
            max_depth = depth;
            best = plane;
        }
    }
    return max_depth > min_depth && tn_region_clip_in_place(region, best);
}

static void clip_bounding_box(const hull_reducer *reducer, const tn_hull *hull,
                              uint32_t max_vertices, const tn_mat3 *rotation, tn_hull *result) {
    tn_oriented_bounds box = tn_get_oriented_bounds(hull, rotation);
    tn_region region = make_box_region(reducer, &box);
    double min_depth = TN_HULL_TOLERANCE * tn_vec3_length(tn_get_bounds_size(&box.bounds));
    uint32_t cut_count = 0;
    while (cut_count < max_vertices && clip_region(&region, hull, max_vertices, min_depth)) {
        cut_count++;
    }
    // Scaling compensates for the corners that the hull builder may omit.
    tn_vec3 center = tn_compute_region_center(&region);
    for (uint32_t i = 0; i < region.corner_count; i++) {
        tn_vec3 offset = tn_vec3_sub(region.corners[i], center);
        region.corners[i] = tn_vec3_add_scaled(region.corners[i], offset, 2 * TN_HULL_TOLERANCE);
    }
    tn_hull_build_solid(region.corners, region.corner_count, reducer->hull_scratch, result);
}

void tn_hull_reduce(const tn_hull *hull, uint32_t max_vertices,
                    const tn_oriented_bounds *solid_bounds, void *scratch, tn_hull *reduced) {
    const tn_hull original = *hull;
    hull_reducer reducer;
    lay_out_reducer(&reducer, scratch, original.vertex_count, max_vertices);
    tn_hull_simplify(&original, max_vertices, reducer.simplify_scratch, reduced);
    if (original.vertex_count <= max_vertices || max_vertices < REDUCE_BOX_VERTICES ||
        tn_is_overshoot_allowed(reduced, solid_bounds)) {
        return;
    }
    bool is_simplified =
        simplify_within_bounds(&reducer, &original, max_vertices, solid_bounds, reduced);
    if (is_simplified && max_vertices > REDUCE_MAX_COMPARED_CAP) {
        return;
    }
    tn_hull clipped;
    clip_bounding_box(&reducer, &original, max_vertices, &solid_bounds->rotation, &clipped);
    if (!is_simplified || tn_compute_hull_volume(&clipped) < tn_compute_hull_volume(reduced)) {
        *reduced = clipped;
    }
}
