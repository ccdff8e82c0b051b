// Merges the coplanar triangles of a mesh into convex polygonal faces.
#include "hull_mesh.h"

typedef struct face_tracer {
    tn_triangle *triangles;
    tn_mesh_point
        *marks; // `tag` is a point's vertex index, and `next` the last face that contains it
    const tn_vec3 *points;
    uint32_t *edges; // a stack of the face's unvisited edges
    double angle_squared;
    tn_hull hull;
    uint32_t corner_count;
    bool is_convex;
} face_tracer;

static inline uint32_t get_edge_start(const face_tracer *tracer, uint32_t edge) {
    return tracer->triangles[edge / 4].corners[edge % 4];
}

static inline uint32_t get_edge_end(const face_tracer *tracer, uint32_t edge) {
    return tracer->triangles[edge / 4].corners[tn_get_next_side(edge % 4)];
}

static inline uint32_t get_opposite_corner(const face_tracer *tracer, uint32_t edge) {
    return tracer->triangles[edge / 4].corners[tn_get_previous_side(edge % 4)];
}

static inline bool turns_left(tn_vec3 normal, tn_vec3 a, tn_vec3 b, tn_vec3 c) {
    return tn_vec3_dot(normal, tn_vec3_cross(tn_vec3_sub(b, a), tn_vec3_sub(c, b))) > 0;
}

static inline bool is_coplanar_with(const face_tracer *tracer, tn_vec3 normal, uint32_t edge) {
    tn_vec3 difference = tn_vec3_sub(tracer->triangles[edge / 4].pole, normal);
    return tn_vec3_dot(difference, difference) <= tracer->angle_squared;
}

// Whether the triangle of `edge` is on or below the plane through `origin` with `normal`.
static inline bool is_below(const face_tracer *tracer, tn_vec3 normal, tn_vec3 origin,
                            uint32_t edge) {
    return tn_vec3_dot(normal,
                       tn_vec3_sub(tracer->points[get_opposite_corner(tracer, edge)], origin)) <= 0;
}

// Whether the face stays flat and convex if it absorbs the triangle of `twin`. `before` and `after`
// are the boundary vertices on either side of that edge.
static bool can_absorb(const face_tracer *tracer, tn_vec3 normal, uint32_t twin, tn_vec3 before,
                       tn_vec3 after) {
    uint32_t opposite = get_opposite_corner(tracer, twin);
    const tn_vec3 *points = tracer->points;
    return is_coplanar_with(tracer, normal, twin) && !tracer->triangles[twin / 4].is_deleted &&
           tracer->marks[opposite].next != tracer->hull.face_count &&
           turns_left(normal, before, points[get_edge_end(tracer, twin)], points[opposite]) &&
           turns_left(normal, points[opposite], points[get_edge_start(tracer, twin)], after);
}

// The area-weighted mean of the triangles' planes, which is robust to slivers.
static tn_plane fit_polygon_plane(const tn_hull *hull, const uint32_t *corners, uint32_t count,
                                  tn_vec3 first_normal) {
    tn_vec3 origin = hull->vertices[corners[0]];
    tn_vec3 area = {0, 0, 0};
    for (uint32_t i = 2; i < count; i++) {
        area = tn_vec3_add(area, tn_vec3_cross(tn_vec3_sub(hull->vertices[corners[i - 1]], origin),
                                               tn_vec3_sub(hull->vertices[corners[i]], origin)));
    }
    double length = tn_vec3_length(area);
    tn_vec3 mean = {area.x / length, area.y / length, area.z / length};
    // A face that is itself a sliver has no better normal than its first triangle's.
    tn_vec3 tilt = tn_vec3_sub(mean, first_normal);
    bool is_valid = tn_vec3_dot(tilt, tilt) < TN_HULL_TOLERANCE * TN_HULL_TOLERANCE;
    tn_plane plane = {is_valid ? mean : first_normal, -HUGE_VAL};
    for (uint32_t i = 0; i < count; i++) {
        double offset = tn_vec3_dot(plane.normal, hull->vertices[corners[i]]);
        plane.offset = plane.offset > offset ? plane.offset : offset;
    }
    return plane;
}

// Traces the boundary of triangle `seed`, extending it around each neighbor that can be absorbed.
static tn_plane trace_polygon(face_tracer *tracer, uint32_t seed) {
    const tn_hull *hull = &tracer->hull;
    const tn_triangle *triangle = &tracer->triangles[seed];
    uint32_t *corners = hull->corners + tracer->corner_count;
    uint32_t count = 0;
    uint32_t depth = 0;
    for (uint32_t side = 3; side-- > 0;) {
        tracer->edges[depth++] = 4 * seed + side;
        tracer->marks[triangle->corners[side]].next = hull->face_count;
    }
    tn_vec3 before = tracer->points[triangle->corners[2]];
    while (depth > 0) {
        uint32_t edge = tracer->edges[--depth];
        uint32_t twin = tracer->triangles[edge / 4].twins[edge % 4];
        tn_vec3 after = depth > 0 ? tracer->points[get_edge_end(tracer, tracer->edges[depth - 1])]
                                  : hull->vertices[corners[1]];
        if (can_absorb(tracer, triangle->pole, twin, before, after)) {
            tracer->triangles[twin / 4].is_deleted = true;
            tracer->marks[get_opposite_corner(tracer, twin)].next = hull->face_count;
            tracer->edges[depth++] = twin / 4 * 4 + tn_get_previous_side(twin % 4);
            tracer->edges[depth++] = twin / 4 * 4 + tn_get_next_side(twin % 4);
        } else {
            corners[count++] = tracer->marks[get_edge_start(tracer, edge)].tag;
            before = tracer->points[get_edge_start(tracer, edge)];
            tracer->is_convex &= is_below(tracer, tracer->triangles[edge / 4].pole, before, twin);
        }
    }
    tracer->corner_count += count;
    return fit_polygon_plane(hull, corners, count, triangle->pole);
}

static tn_plane trace_face(face_tracer *tracer, uint32_t seed) {
    tn_triangle *triangle = &tracer->triangles[seed];
    tn_vec3 normal = triangle->pole;
    triangle->is_deleted = true;
    const uint32_t *twins = triangle->twins;
    if (is_coplanar_with(tracer, normal, twins[0]) || is_coplanar_with(tracer, normal, twins[1]) ||
        is_coplanar_with(tracer, normal, twins[2])) {
        return trace_polygon(tracer, seed);
    }
    tn_vec3 origin = tracer->points[triangle->corners[0]];
    tracer->is_convex &= is_below(tracer, normal, origin, twins[0]) &&
                         is_below(tracer, normal, origin, twins[1]) &&
                         is_below(tracer, normal, origin, twins[2]);
    uint32_t *corners = tracer->hull.corners + tracer->corner_count;
    corners[0] = tracer->marks[triangle->corners[0]].tag;
    corners[1] = tracer->marks[triangle->corners[1]].tag;
    corners[2] = tracer->marks[triangle->corners[2]].tag;
    tracer->corner_count += 3;
    return (tn_plane){normal, tn_vec3_dot(normal, origin)};
}

bool tn_convert_mesh_to_hull(tn_mesh *mesh, const tn_vec3 *points, double angle, tn_hull *hull) {
    face_tracer tracer = {mesh->triangles, mesh->points, points, mesh->horizon,
                          angle * angle,   *hull,        0,      true};
    tracer.hull.face_count = 0;
    for (uint32_t slot = 0; slot < mesh->slot_count; slot++) {
        if (!mesh->triangles[slot].is_deleted) {
            tracer.hull.face_starts[tracer.hull.face_count] = tracer.corner_count;
            tn_plane plane = trace_face(&tracer, slot);
            tracer.hull.planes[tracer.hull.face_count++] = plane;
        }
    }
    tracer.hull.face_starts[tracer.hull.face_count] = tracer.corner_count;
    hull->face_count = tracer.hull.face_count;
    return tracer.is_convex;
}
