#include "cooked.h"

#include <string.h>

#include "mass.h"

_Static_assert(sizeof(tn_cooked) == 72 && sizeof(tn_plane) == 32, "the layout is a file format");

static size_t compute_cooked_size(size_t vertices, size_t faces, size_t corners) {
    size_t size = sizeof(tn_cooked) + vertices * sizeof(tn_vec3) + faces * sizeof(tn_plane) +
                  (faces + 1) * sizeof(uint16_t) + corners;
    return (size + 7) & ~(size_t)7;
}

size_t tn_get_cooked_size(const tn_hull *hull) {
    return compute_cooked_size(hull->vertex_count, hull->face_count,
                               hull->face_starts[hull->face_count]);
}

size_t tn_get_max_cooked_size(uint32_t vertex_count) {
    size_t triangles = 2 * (size_t)vertex_count - 4;
    return compute_cooked_size(vertex_count, triangles, 3 * triangles);
}

static uint32_t find_support_vertex(const tn_hull *hull, tn_vec3 direction) {
    uint32_t best = 0;
    double farthest = -HUGE_VAL;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        double distance = tn_vec3_dot(direction, hull->vertices[i]);
        best = distance > farthest ? i : best;
        farthest = distance > farthest ? distance : farthest;
    }
    return best;
}

// The sign of a zero would give equal hulls different bytes.
static tn_vec3 clear_negative_zeros(tn_vec3 v) {
    return tn_vec3_add(v, (tn_vec3){0, 0, 0});
}

const tn_cooked *tn_hull_cook(const tn_hull *hull, void *block) {
    TN_ASSERT(hull->vertex_count <= TN_MAX_VERTEX_CAP);
    size_t size = tn_get_cooked_size(hull);
    tn_cooked *cooked = memset(block, 0, size);
    cooked->size = (uint32_t)size;
    cooked->vertex_count = (uint16_t)hull->vertex_count;
    cooked->face_count = (uint16_t)hull->face_count;
    cooked->volume = tn_compute_hull_volume(hull);
    for (int octant = 0; octant < 8; octant++) {
        tn_vec3 direction = {octant & 1 ? 1 : -1, octant & 2 ? 1 : -1, octant & 4 ? 1 : -1};
        cooked->outermost[octant] = (uint8_t)find_support_vertex(hull, direction);
    }
    tn_vec3 *vertices = (tn_vec3 *)(cooked + 1);
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        vertices[i] = clear_negative_zeros(hull->vertices[i]);
        tn_bounds point = {vertices[i], vertices[i]};
        cooked->bounds = i == 0 ? point : tn_bounds_join(&cooked->bounds, &point);
    }
    tn_plane *planes = (tn_plane *)(vertices + hull->vertex_count);
    for (uint32_t i = 0; i < hull->face_count; i++) {
        tn_vec3 normal = clear_negative_zeros(hull->planes[i].normal);
        double offset = tn_vec3_dot(normal, vertices[find_support_vertex(hull, normal)]);
        planes[i] = (tn_plane){normal, offset + 0.0};
    }
    uint16_t *face_starts = (uint16_t *)(planes + hull->face_count);
    for (uint32_t i = 0; i <= hull->face_count; i++) {
        face_starts[i] = (uint16_t)hull->face_starts[i];
    }
    uint8_t *corners = (uint8_t *)(face_starts + hull->face_count + 1);
    for (uint32_t i = 0; i < hull->face_starts[hull->face_count]; i++) {
        corners[i] = (uint8_t)hull->corners[i];
    }
    return cooked;
}

static bool are_vertex_indexes(const uint8_t *indexes, uint32_t count, const tn_cooked *hull) {
    for (uint32_t i = 0; i < count; i++) {
        if (indexes[i] >= hull->vertex_count) {
            return false;
        }
    }
    return true;
}

static bool has_valid_faces(const tn_cooked *hull) {
    const uint16_t *starts = tn_get_cooked_face_starts(hull);
    for (uint32_t face = 0; face < hull->face_count; face++) {
        const tn_plane *plane = &tn_get_cooked_planes(hull)[face];
        if (starts[face + 1] < starts[face] + 3 || !isfinite(plane->offset) ||
            !(fabs(tn_vec3_dot(plane->normal, plane->normal) - 1) < 1e-6)) {
            return false;
        }
    }
    // Euler's formula for a closed surface.
    uint32_t corner_count = 2 * ((uint32_t)hull->vertex_count + hull->face_count - 2);
    return starts[0] == 0 && starts[hull->face_count] == corner_count &&
           hull->size == compute_cooked_size(hull->vertex_count, hull->face_count, corner_count) &&
           are_vertex_indexes(tn_get_cooked_corners(hull), corner_count, hull);
}

static bool has_valid_vertices(const tn_cooked *hull) {
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        tn_vec3 vertex = tn_get_cooked_vertices(hull)[i];
        if (!tn_vec3_is_finite(vertex) ||
            tn_compute_bounds_gap(&hull->bounds, &(tn_bounds){vertex, vertex}) > 0) {
            return false;
        }
    }
    return tn_vec3_is_finite(hull->bounds.low) && tn_vec3_is_finite(hull->bounds.high) &&
           isfinite(hull->volume) && hull->volume > 0 &&
           are_vertex_indexes(hull->outermost, 8, hull);
}

const tn_cooked *tn_cooked_verify(const void *bytes, size_t available) {
    if ((uintptr_t)bytes % 8 != 0 || available < sizeof(tn_cooked)) {
        return NULL;
    }
    const tn_cooked *hull = bytes;
    bool fits = hull->size <= available && hull->vertex_count <= TN_MAX_VERTEX_CAP &&
                hull->face_count >= 4 && hull->face_count <= 2 * hull->vertex_count - 4 &&
                hull->size >= compute_cooked_size(hull->vertex_count, hull->face_count, 0);
    return fits && has_valid_faces(hull) && has_valid_vertices(hull) ? hull : NULL;
}

static inline double project_half_extent(tn_vec3 axis, tn_vec3 half) {
    return fabs(axis.x) * half.x + fabs(axis.y) * half.y + fabs(axis.z) * half.z;
}

void tn_place_hull(const tn_cooked *hull, const tn_mat3 *rotation, tn_vec3 position,
                   tn_placed *placed) {
    tn_vec3 center = tn_mat3_apply(rotation, tn_get_bounds_center(&hull->bounds));
    // Slightly more than half, so that rounding can't leave a vertex outside.
    tn_vec3 half = tn_vec3_scale(tn_get_bounds_size(&hull->bounds), 0.5 + 0x1p-40);
    tn_vec3 extent = {project_half_extent(rotation->x, half),
                      project_half_extent(rotation->y, half),
                      project_half_extent(rotation->z, half)};
    placed->bounds.low = tn_vec3_add(tn_vec3_sub(center, extent), position);
    placed->bounds.high = tn_vec3_add(tn_vec3_add(center, extent), position);
    placed->hull = hull;
    placed->solid = NULL;
    placed->rotation = *rotation;
    placed->position = position;
}

tn_bounds tn_compute_placed_bounds(const tn_placed *pieces, uint32_t count) {
    tn_vec3 first = count > 0 ? tn_get_placed_vertex(&pieces[0], 0) : (tn_vec3){0, 0, 0};
    tn_bounds bounds = {first, first};
    for (uint32_t piece = 0; piece < count; piece++) {
        for (uint32_t i = 0; i < pieces[piece].hull->vertex_count; i++) {
            tn_vec3 vertex = tn_get_placed_vertex(&pieces[piece], i);
            bounds = (tn_bounds){tn_vec3_min(bounds.low, vertex), tn_vec3_max(bounds.high, vertex)};
        }
    }
    return bounds;
}
