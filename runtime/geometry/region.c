// Clipping adds a corner on each crossed edge, and connects those in pairs across each face. This
// is robust to rounding: a face's boundary crosses a plane an even number of times, however its
// corners are classified, and each new corner is interpolated between two old ones.
#include "containment.h"

#include <string.h>

#define REGION_NONE UINT16_MAX

// The second face of an edge traverses it in the opposite direction.
static void list_region_edge(tn_region *region, uint16_t from, uint16_t to, uint16_t face) {
    for (uint32_t i = region->edge_count; i-- > 0;) {
        tn_region_edge *edge = &region->edges[i];
        if ((edge->ends[0] == to) & (edge->ends[1] == from)) {
            edge->faces[1] = face;
            return;
        }
    }
    region->edges[region->edge_count++] = (tn_region_edge){{from, to}, {face, face}};
}

tn_region tn_make_region(const tn_placed *piece, tn_region_store *store) {
    const tn_cooked *hull = piece->hull;
    tn_region region = {store, store->corners,  store->edges, hull->vertex_count,
                        0,     hull->face_count};
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        region.corners[i] = tn_get_placed_vertex(piece, i);
    }
    const uint16_t *starts = tn_get_cooked_face_starts(hull);
    const uint8_t *corners = tn_get_cooked_corners(hull);
    for (uint16_t face = 0; face < hull->face_count; face++) {
        uint16_t from = corners[starts[face + 1] - 1];
        for (uint32_t i = starts[face]; i < starts[face + 1]; from = corners[i++]) {
            list_region_edge(&region, from, corners[i], face);
        }
    }
    return region;
}

tn_vec3 tn_compute_region_center(const tn_region *region) {
    // Summing offsets from one corner keeps precision far from the origin.
    tn_vec3 sum = {0, 0, 0};
    for (uint32_t i = 1; i < region->corner_count; i++) {
        sum = tn_vec3_add(sum, tn_vec3_sub(region->corners[i], region->corners[0]));
    }
    return tn_vec3_add_scaled(region->corners[0], sum, 1.0 / region->corner_count);
}

static inline bool has_region_capacity(const tn_region *region, uint32_t corners, uint32_t edges) {
    const tn_region_store *store = region->store;
    size_t used_corners = (size_t)(region->corners - store->corners) + region->corner_count;
    size_t used_edges = (size_t)(region->edges - store->edges) + region->edge_count;
    return used_corners + corners <= TN_REGION_CORNERS && used_edges + edges <= TN_REGION_EDGES;
}

static inline void join_across_face(tn_region *clipped, uint16_t face, uint16_t corner) {
    uint16_t *unpaired = &clipped->store->unpaired_corners[face];
    bool is_second = *unpaired != REGION_NONE;
    clipped->edges[clipped->edge_count] =
        (tn_region_edge){{*unpaired, corner}, {face, (uint16_t)(clipped->face_count - 1)}};
    clipped->edge_count += is_second;
    *unpaired = is_second ? REGION_NONE : corner;
}

static inline void cut_region_edge(const tn_region *region, tn_region_edge edge,
                                   const tn_plane *plane, tn_region *clipped) {
    const uint16_t *corner_map = region->store->corner_map;
    tn_vec3 a = region->corners[edge.ends[0]];
    tn_vec3 b = region->corners[edge.ends[1]];
    double height = tn_compute_plane_height(plane, a);
    double fraction = height / (height - tn_compute_plane_height(plane, b));
    uint16_t corner = (uint16_t)clipped->corner_count++;
    clipped->corners[corner] = tn_vec3_add_scaled(a, tn_vec3_sub(b, a), fraction);
    // The clipped end maps to REGION_NONE, which is all ones.
    uint16_t kept = corner_map[edge.ends[0]] & corner_map[edge.ends[1]];
    clipped->edges[clipped->edge_count++] =
        (tn_region_edge){{kept, corner}, {edge.faces[0], edge.faces[1]}};
    join_across_face(clipped, edge.faces[0], corner);
    join_across_face(clipped, edge.faces[1], corner);
}

// Copies the surviving edges, lists those that cross the plane, and returns the number of the
// latter.
static uint32_t keep_region_edges(const tn_region *region, tn_region *clipped) {
    tn_region_store *store = region->store;
    uint32_t crossing_count = 0;
    for (uint32_t i = 0; i < region->edge_count; i++) {
        tn_region_edge edge = region->edges[i];
        uint16_t a = store->corner_map[edge.ends[0]];
        uint16_t b = store->corner_map[edge.ends[1]];
        clipped->edges[clipped->edge_count] =
            (tn_region_edge){{a, b}, {edge.faces[0], edge.faces[1]}};
        clipped->edge_count += (a != REGION_NONE) & (b != REGION_NONE);
        store->crossings[crossing_count] = (uint16_t)i;
        crossing_count += (a == REGION_NONE) != (b == REGION_NONE);
    }
    return crossing_count;
}

// Branchless appends write one element past the end of each list.
bool tn_region_clip(const tn_region *region, tn_plane plane, tn_region *clipped) {
    tn_region_store *store = region->store;
    *clipped = (tn_region){.store = store,
                           .corners = region->corners + region->corner_count,
                           .edges = region->edges + region->edge_count,
                           .face_count = region->face_count + 1};
    if (clipped->face_count > TN_REGION_FACES ||
        !has_region_capacity(clipped, region->corner_count, region->edge_count)) {
        return false;
    }
    for (uint32_t i = 0; i < region->corner_count; i++) {
        bool is_kept = tn_compute_plane_height(&plane, region->corners[i]) <= 0;
        store->corner_map[i] = is_kept ? (uint16_t)clipped->corner_count : REGION_NONE;
        clipped->corners[clipped->corner_count] = region->corners[i];
        clipped->corner_count += is_kept;
    }
    uint32_t crossing_count = keep_region_edges(region, clipped);
    if (!has_region_capacity(clipped, crossing_count, 2 * crossing_count + 1)) {
        return false;
    }
    memset(store->unpaired_corners, 0xFF, region->face_count * sizeof *store->unpaired_corners);
    for (uint32_t i = 0; i < crossing_count; i++) {
        cut_region_edge(region, region->edges[store->crossings[i]], &plane, clipped);
    }
    return clipped->corner_count > 0;
}

bool tn_region_clip_in_place(tn_region *region, tn_plane plane) {
    tn_region clipped;
    if (!tn_region_clip(region, plane, &clipped)) {
        return false;
    }
    clipped.corners =
        memmove(region->corners, clipped.corners, clipped.corner_count * sizeof *clipped.corners);
    clipped.edges =
        memmove(region->edges, clipped.edges, clipped.edge_count * sizeof *clipped.edges);
    *region = clipped;
    return true;
}
