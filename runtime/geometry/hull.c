// A hull is built in three steps: snap the points to an integer grid in a normalized frame, run
// Quickhull with exact predicates, and merge coplanar triangles into faces.
//
// An exact hull would keep every point that rounding has moved off an edge or a face. So the points
// are first perturbed radially by a few millionths, more with distance from the center. That makes
// flat faces slightly concave, and leaves only true vertices. Occasionally it also flips an edge;
// the hull of those vertices is then rebuilt without perturbation.
#include "hull.h"

#include <float.h>
#include <string.h>

#include "../base/portable_math.h"
#include "hull_mesh.h"
#include "simd_double2.h"

#define HULL_GRID (TN_MESH_MAX_COORDINATE / 2)
#define HULL_PERTURBATION 0x1p-18
#define HULL_FLAT 1e-6

typedef struct hull_builder {
    tn_mesh mesh;
    tn_hull hull;
    tn_vec3 *copies; // the points of a slab, or the vertices of a rebuild
} hull_builder;

static size_t lay_out_builder(hull_builder *builder, void *buffer, size_t count) {
    tn_scratch scratch = {buffer, 0};
    size_t max_points = 2 * count; // a slab has each point twice
    tn_mesh_lay_out(&builder->mesh, &scratch, max_points);
    TN_SCRATCH_ARRAY(&scratch, builder->hull.vertices, max_points);
    TN_SCRATCH_ARRAY(&scratch, builder->hull.planes, 2 * max_points);
    TN_SCRATCH_ARRAY(&scratch, builder->hull.face_starts, 2 * max_points);
    TN_SCRATCH_ARRAY(&scratch, builder->hull.corners, 6 * max_points);
    TN_SCRATCH_ARRAY(&scratch, builder->copies, max_points);
    return scratch.used;
}

size_t tn_get_hull_scratch_size(size_t point_count) {
    hull_builder builder;
    return lay_out_builder(&builder, NULL, point_count > TN_HULL_MAX_POINTS ? 0 : point_count);
}

static void build_snapped_mesh(hull_builder *builder, const tn_frame *frame, const tn_vec3 *points,
                               uint32_t count, double perturbation) {
    tn_mesh *mesh = &builder->mesh;
    for (uint32_t i = 0; i < count; i++) {
        tn_vec3 position = tn_transform_to_frame(frame, points[i]);
        double scale = HULL_GRID + HULL_GRID * perturbation * tn_vec3_dot(position, position);
        mesh->points[i].position = tn_mesh_snap(tn_vec3_scale(position, scale));
    }
    tn_mesh_build(mesh, count, frame->simplex, TN_MESH_EPSILON);
    const uint32_t *list;
    builder->hull.vertex_count = tn_mesh_list_vertices(mesh, count, &list);
    for (uint32_t i = 0; i < builder->hull.vertex_count; i++) {
        builder->hull.vertices[i] = points[list[i]];
    }
}

static inline tn_vec3x2 load_corner_pair(const tn_triangle *two, int corner,
                                         const tn_vec3 *points) {
    return tn_vec3x2_make(&points[two[0].corners[corner]], &points[two[1].corners[corner]]);
}

// False if a triangle is too thin to have a reliable normal, or was inverted by snapping. A locally
// convex surface is convex only if every triangle faces outward.
static bool compute_normals_from_points(tn_mesh *mesh, const tn_vec3 *points, tn_vec3 center) {
    const tn_double2 zero = tn_double2_splat(0);
    tn_double2 valid_count = zero;
    for (uint32_t slot = 0; slot < mesh->slot_count; slot += 2) {
        tn_triangle *two = &mesh->triangles[slot];
        tn_vec3x2 a = load_corner_pair(two, 0, points);
        tn_vec3x2 ab = tn_vec3x2_sub(load_corner_pair(two, 1, points), a);
        tn_vec3x2 ac = tn_vec3x2_sub(load_corner_pair(two, 2, points), a);
        tn_vec3x2 area = tn_vec3x2_cross(ab, ac);
        tn_double2 square = tn_vec3x2_dot(area, area);
        tn_double2 too_thin = tn_double2_mul(
            tn_double2_mul(tn_double2_splat(1e-14), tn_vec3x2_dot(ab, ab)), tn_vec3x2_dot(ac, ac));
        tn_double2 outward =
            tn_vec3x2_dot(area, tn_vec3x2_sub(a, tn_vec3x2_make(&center, &center)));
        tn_double2 counts = tn_double2_mask_gt(
            outward, zero, tn_double2_make(!two[0].is_deleted, !two[1].is_deleted));
        valid_count = tn_double2_add(valid_count, tn_double2_mask_gt(square, too_thin, counts));
        tn_vec3x2 normals =
            tn_vec3x2_scale(area, tn_double2_div(tn_double2_splat(1), tn_double2_sqrt(square)));
        two[0].pole = tn_vec3x2_get_first(normals);
        two[1].pole = tn_vec3x2_get_second(normals);
    }
    return tn_double2_get_first(valid_count) + tn_double2_get_second(valid_count) ==
           mesh->slot_count - mesh->free_count;
}

static void compute_normals_from_grid(tn_mesh *mesh, const tn_frame *frame) {
    for (uint32_t slot = 0; slot < mesh->slot_count; slot++) {
        tn_vec3 *pole = &mesh->triangles[slot].pole;
        if (!mesh->triangles[slot].is_deleted) {
            *pole = tn_vec3_normalize(tn_mat3_apply_transposed(&frame->stretch, *pole));
        }
    }
}

static void build_in_frame(hull_builder *builder, const tn_frame *frame, const tn_vec3 *points,
                           uint32_t count) {
    tn_mesh *mesh = &builder->mesh;
    tn_hull *hull = &builder->hull;
    // On a thin hull, even a small angle between triangles is significant.
    double angle = tn_min(TN_HULL_TOLERANCE / 2, 1e-3 * frame->extent.z / frame->extent.x);

    build_snapped_mesh(builder, frame, points, count, HULL_PERTURBATION);
    tn_vec3 center = tn_transform_from_frame(frame, (tn_vec3){0, 0, 0});
    if (compute_normals_from_points(mesh, points, center) &&
        tn_convert_mesh_to_hull(mesh, points, angle, hull)) {
        return;
    }
    uint32_t corner_count = hull->vertex_count;
    memcpy(builder->copies, hull->vertices, corner_count * sizeof *hull->vertices);
    tn_frame refitted;
    tn_frame_fit(&refitted, builder->copies, corner_count);
    build_snapped_mesh(builder, &refitted, builder->copies, corner_count, 0);
    compute_normals_from_grid(mesh, &refitted);
    tn_convert_mesh_to_hull(mesh, builder->copies, angle, hull);
}

static void make_slab(const tn_frame *frame, const tn_vec3 *points, uint32_t count,
                      double thickness, tn_vec3 *slab) {
    tn_vec3 up = frame->axes.z;
    for (uint32_t i = 0; i < count; i++) {
        double height = tn_vec3_dot(up, tn_vec3_sub(points[i], frame->anchor));
        slab[2 * i] = tn_vec3_add_scaled(points[i], up, thickness / 2 - height);
        slab[2 * i + 1] = tn_vec3_add_scaled(points[i], up, -thickness / 2 - height);
    }
}

static double compute_max_norm(tn_vec3 v) {
    return tn_max(fabs(v.z), tn_max(fabs(v.y), fabs(v.x)));
}

// TN_HULL_OK if the points are finite, in range and not all the same.
static tn_hull_status check_range(const tn_vec3 *points, uint32_t count) {
    double largest = 0;
    double spread = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!tn_vec3_is_finite(points[i])) {
            return TN_HULL_NOT_FINITE;
        }
        largest = tn_max(largest, compute_max_norm(points[i]));
        spread = tn_max(spread, compute_max_norm(tn_vec3_sub(points[i], points[0])));
    }
    if (spread == 0) {
        return TN_HULL_COLLINEAR;
    }
    return largest > TN_HULL_MAX_COORDINATE || spread < TN_HULL_MIN_SIZE ? TN_HULL_OUT_OF_RANGE
                                                                         : TN_HULL_OK;
}

tn_hull_status tn_hull_build(const tn_vec3 *points, size_t count, void *scratch, tn_hull *hull) {
    if (count == 0 || count > TN_HULL_MAX_POINTS) {
        return count == 0 ? TN_HULL_COLLINEAR : TN_HULL_TOO_MANY_POINTS;
    }
    uint32_t used = (uint32_t)count;
    tn_frame frame;
    tn_frame_fit(&frame, points, used);
    double size = frame.extent.x;
    double max_coordinate = compute_max_norm(frame.anchor) + size;
    if (!(max_coordinate < TN_HULL_MAX_COORDINATE && size > 4 * TN_HULL_MIN_SIZE)) {
        tn_hull_status status = check_range(points, used);
        if (status != TN_HULL_OK) {
            return status;
        }
    }
    // Far from the origin, the spacing of doubles limits the smallest measurable thickness.
    double min_thickness = HULL_FLAT * size + 4 * DBL_EPSILON * max_coordinate;
    if (frame.extent.y <= min_thickness) {
        return TN_HULL_COLLINEAR;
    }
    hull_builder builder;
    lay_out_builder(&builder, scratch, count);
    if (frame.extent.z <= min_thickness) {
        make_slab(&frame, points, used, tn_max(1e-3 * frame.extent.y, 10 * min_thickness),
                  builder.copies);
        points = builder.copies;
        used *= 2;
        tn_frame_fit(&frame, points, used);
    }
    build_in_frame(&builder, &frame, points, used);
    *hull = builder.hull;
    return TN_HULL_OK;
}

void tn_hull_build_solid(const tn_vec3 *points, uint32_t count, void *scratch, tn_hull *hull) {
    hull_builder builder;
    lay_out_builder(&builder, scratch, count);
    tn_frame frame;
    tn_frame_fit(&frame, points, count);
    build_in_frame(&builder, &frame, points, count);
    *hull = builder.hull;
}
