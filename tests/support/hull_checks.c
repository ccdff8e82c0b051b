#include "hull_checks.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "clouds.h"

uint32_t current_seed;

static int compare_edges(const void *a, const void *b) {
    return memcmp(a, b, 2 * sizeof(uint32_t));
}

// Every edge is there once in each direction, and the surface is a sphere's.
static void require_closed(const tn_hull *hull) {
    uint32_t count = hull->face_starts[hull->face_count];
    require(hull->vertex_count + hull->face_count == count / 2 + 2);
    uint32_t (*edges)[2] = cloud_allocate(count * sizeof *edges);
    for (uint32_t face = 0; face < hull->face_count; face++) {
        uint32_t first = hull->face_starts[face];
        uint32_t end = hull->face_starts[face + 1];
        require(end >= first + 3);
        for (uint32_t i = first; i < end; i++) {
            require(hull->corners[i] < hull->vertex_count);
            edges[i][0] = hull->corners[i];
            edges[i][1] = hull->corners[i + 1 < end ? i + 1 : first];
        }
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t back[2] = {edges[i][1], edges[i][0]};
        require(i == 0 || compare_edges(edges[i - 1], edges[i]) != 0);
        require(bsearch(back, edges, count, sizeof *edges, compare_edges));
    }
    free(edges);
}

double compute_hull_size(const tn_hull *hull) {
    double size = 0;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        size = fmax(size, tn_vec3_length(tn_vec3_sub(hull->vertices[i], hull->vertices[0])));
    }
    return size;
}

void require_inside(const tn_hull *hull, const tn_vec3 *cloud, uint32_t count, double tolerance) {
    for (uint32_t face = 0; face < hull->face_count; face++) {
        for (uint32_t i = 0; i < count; i++) {
            require(tn_compute_plane_height(&hull->planes[face], cloud[i]) <= tolerance);
        }
    }
}

void require_valid_hull(const tn_hull *hull, const tn_vec3 *cloud, uint32_t count) {
    double size = compute_hull_size(hull);
    double tolerance = TN_HULL_TOLERANCE * size + 8 * DBL_EPSILON * tn_vec3_length(cloud[0]);
    require_closed(hull);
    require_inside(hull, cloud, count, tolerance);
    require_inside(hull, hull->vertices, hull->vertex_count, tolerance);
    for (uint32_t face = 0; face < hull->face_count; face++) {
        const tn_plane *plane = &hull->planes[face];
        const uint32_t *corners = hull->corners + hull->face_starts[face];
        uint32_t sides = hull->face_starts[face + 1] - hull->face_starts[face];
        require(fabs(tn_vec3_length(plane->normal) - 1) < 1e-12);
        for (uint32_t i = 0; i < sides; i++) {
            tn_vec3 at = hull->vertices[corners[i]];
            tn_vec3 out = tn_vec3_sub(hull->vertices[corners[(i + 1) % sides]], at);
            tn_vec3 back = tn_vec3_sub(hull->vertices[corners[(i + sides - 1) % sides]], at);
            require(fabs(tn_compute_plane_height(plane, at)) <= tolerance);
            require(tn_vec3_dot(plane->normal, tn_vec3_cross(out, back)) > -1e-9 * size * size);
        }
    }
}
