#include "drawing.h"

#include <stdlib.h>

// In pixels. It keeps a piece from occluding what lies on its surface.
constexpr double SHADOW_MARGIN = 0.04;

// The cosine of the smallest angle between faces that is drawn as a crease, so that round solids
// look smooth.
constexpr double CREASE_COSINE = 0.68;

static tn_vec3 get_corner(const figure *projected, uint32_t corner) {
    return projected->points[projected->piece->hull.corners[corner]];
}

// With Y down, the corners run clockwise.
static tn_vec3 compute_face_normal(const figure *projected, uint32_t face) {
    const uint16_t *face_starts = projected->piece->hull.face_starts;
    tn_vec3 first = get_corner(projected, face_starts[face]);
    tn_vec3 sum = {0, 0, 0};
    for (uint32_t i = face_starts[face] + 2u; i < face_starts[face + 1]; i++) {
        sum = tn_vec3_add(sum, tn_vec3_cross(tn_vec3_sub(get_corner(projected, i), first),
                                             tn_vec3_sub(get_corner(projected, i - 1), first)));
    }
    return tn_vec3_normalize(sum);
}

bool is_front_facing(const figure *projected, uint32_t face) {
    return projected->normals[face].z > 1e-6;
}

static void add_shadow_plane(figure *projected, tn_vec3 normal, tn_vec3 through) {
    projected->shadow[projected->shadow_count++] =
        (tn_plane){normal, tn_vec3_dot(normal, through) - SHADOW_MARGIN};
}

static void add_edge(figure *projected, uint32_t face, uint32_t neighbor, figure_edge edge) {
    if (!is_front_facing(projected, neighbor)) {
        tn_vec3 along = tn_vec3_sub(edge.to, edge.from);
        add_shadow_plane(projected, tn_vec3_normalize((tn_vec3){-along.y, along.x, 0}), edge.from);
        projected->edges[projected->edge_count++] = edge;
        return;
    }
    const double *planes = projected->piece->hull.planes;
    double cosine =
        tn_vec3_dot(tn_vec3_load(planes + 4 * face), tn_vec3_load(planes + 4 * neighbor));
    if (face < neighbor && cosine < CREASE_COSINE) {
        projected->edges[projected->edge_count++] = edge;
    }
}

static uint32_t get_next_corner(const tenon_hull *hull, uint32_t face, uint32_t corner) {
    return corner + 1 < hull->face_starts[face + 1] ? corner + 1 : hull->face_starts[face];
}

// `edge_faces[a * vertex_count + b]` is scratch for the face that has the directed edge a, b.
static void find_edges(figure *projected, uint16_t *edge_faces) {
    const tenon_hull *hull = &projected->piece->hull;
    for (uint32_t face = 0; face < hull->face_count; face++) {
        for (uint32_t i = hull->face_starts[face]; i < hull->face_starts[face + 1]; i++) {
            edge_faces[hull->corners[i] * hull->vertex_count +
                       hull->corners[get_next_corner(hull, face, i)]] = (uint16_t)face;
        }
    }
    for (uint32_t face = 0; face < hull->face_count; face++) {
        if (!is_front_facing(projected, face)) {
            continue;
        }
        add_shadow_plane(projected, projected->normals[face],
                         get_corner(projected, hull->face_starts[face]));
        for (uint32_t i = hull->face_starts[face]; i < hull->face_starts[face + 1]; i++) {
            uint32_t next = get_next_corner(hull, face, i);
            // The hull of an untrusted database may be open, which leaves this entry 0.
            uint32_t neighbor =
                edge_faces[hull->corners[next] * hull->vertex_count + hull->corners[i]];
            add_edge(projected, face, neighbor,
                     (figure_edge){get_corner(projected, i), get_corner(projected, next)});
        }
    }
}

tenon_status create_figure(figure *projected, const object_piece *piece, const camera *view) {
    const tenon_hull *hull = &piece->hull;
    size_t corner_count = hull->face_starts[hull->face_count];
    *projected =
        (figure){.piece = piece,
                 .points = calloc(hull->vertex_count, sizeof *projected->points),
                 .normals = calloc(hull->face_count, sizeof *projected->normals),
                 .edges = calloc(corner_count, sizeof *projected->edges),
                 .shadow = calloc(corner_count + hull->face_count, sizeof *projected->shadow)};
    uint16_t *edge_faces =
        calloc((size_t)hull->vertex_count * hull->vertex_count, sizeof *edge_faces);
    if (!projected->points || !projected->normals || !projected->edges || !projected->shadow ||
        !edge_faces) {
        free(edge_faces);
        return TENON_OUT_OF_MEMORY;
    }
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        projected->points[i] = project_point(view, piece->vertices[i]);
        tn_bounds point = {projected->points[i], projected->points[i]};
        projected->bounds = i == 0 ? point : tn_bounds_join(&projected->bounds, &point);
    }
    for (uint32_t face = 0; face < hull->face_count; face++) {
        projected->normals[face] = compute_face_normal(projected, face);
    }
    find_edges(projected, edge_faces);
    free(edge_faces);
    return TENON_OK;
}

void free_figure(figure *projected) {
    free(projected->points);
    free(projected->normals);
    free(projected->edges);
    free(projected->shadow);
}

bool can_occlude(const figure *front, const figure *back) {
    tn_bounds shadow = front->bounds;
    shadow.low.z = -HUGE_VAL;
    return front != back && front->shadow_count > 0 &&
           tn_compute_bounds_gap(&shadow, &back->bounds) < 0;
}

// ---- Edges ----

static tn_vec3 interpolate_point(tn_vec3 from, tn_vec3 to, double fraction) {
    return tn_vec3_add_scaled(from, tn_vec3_sub(to, from), fraction);
}

// Finds the interval of `edge`, as fractions of its length, that `front` occludes. Returns false if
// it is empty.
static bool find_occluded_interval(const figure *front, figure_edge edge, double *enter,
                                   double *leave) {
    *enter = 0;
    *leave = 1;
    for (uint32_t i = 0; i < front->shadow_count && *enter < *leave; i++) {
        double from = tn_compute_plane_height(&front->shadow[i], edge.from);
        double to = tn_compute_plane_height(&front->shadow[i], edge.to);
        if (from > 0 && to > 0) {
            return false;
        }
        *enter = from > 0 ? fmax(*enter, from / (from - to)) : *enter;
        *leave = to > 0 ? fmin(*leave, from / (from - to)) : *leave;
    }
    return *enter < *leave;
}

void trace_edge(svg_path *path, figure_edge edge, const figure *const *occluders, uint32_t count) {
    if (!(hypot(edge.to.x - edge.from.x, edge.to.y - edge.from.y) > 4 * SHADOW_MARGIN)) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        double enter, leave;
        if (find_occluded_interval(occluders[i], edge, &enter, &leave)) {
            figure_edge before = {edge.from, interpolate_point(edge.from, edge.to, enter)};
            figure_edge after = {interpolate_point(edge.from, edge.to, leave), edge.to};
            trace_edge(path, before, occluders + i + 1, count - i - 1);
            trace_edge(path, after, occluders + i + 1, count - i - 1);
            return;
        }
    }
    svg_move_to(path, edge.from.x, edge.from.y);
    svg_line_to(path, edge.to.x, edge.to.y);
}

// ---- Faces ----

typedef struct polygon {
    tn_vec3 *vertices;
    uint32_t count;
} polygon;

// Sutherland-Hodgman clipping. Allocates the part above `plane` if `side` is 1, or below it if -1.
// Its `vertices` are nullptr if allocation fails.
static polygon clip_polygon(polygon source, const tn_plane *plane, double side) {
    polygon clipped = {calloc(2 * (size_t)source.count + 1, sizeof *clipped.vertices), 0};
    for (uint32_t i = 0; clipped.vertices != nullptr && i < source.count; i++) {
        tn_vec3 next = source.vertices[(i + 1) % source.count];
        double from = side * tn_compute_plane_height(plane, source.vertices[i]);
        double to = side * tn_compute_plane_height(plane, next);
        if (from > 0) {
            clipped.vertices[clipped.count++] = source.vertices[i];
        }
        if ((from > 0) != (to > 0)) {
            clipped.vertices[clipped.count++] =
                interpolate_point(source.vertices[i], next, from / (from - to));
        }
    }
    return clipped;
}

// Whether `face` is thinner than SHADOW_MARGIN, as are the remnants between pieces that touch.
static bool is_sliver(polygon face) {
    double area = 0, perimeter = 0;
    for (uint32_t i = 0; i < face.count; i++) {
        tn_vec3 from = tn_vec3_sub(face.vertices[i], face.vertices[0]);
        tn_vec3 to = tn_vec3_sub(face.vertices[(i + 1) % face.count], face.vertices[0]);
        area += tn_vec3_cross(from, to).z / 2;
        perimeter += hypot(to.x - from.x, to.y - from.y);
    }
    return !(fabs(area) > SHADOW_MARGIN * perimeter);
}

static bool has_separating_plane(const figure *front, polygon face) {
    for (uint32_t plane = 0; plane < front->shadow_count; plane++) {
        uint32_t above = 0;
        while (above < face.count &&
               tn_compute_plane_height(&front->shadow[plane], face.vertices[above]) > 0) {
            above++;
        }
        if (above == face.count) {
            return true;
        }
    }
    return false;
}

// Takes ownership of `face`.
static tenon_status trace_polygon(svg_path *path, polygon face, const figure *const *occluders,
                                  uint32_t count) {
    if (face.vertices == nullptr) {
        return TENON_OUT_OF_MEMORY;
    }
    if (is_sliver(face)) {
        free(face.vertices);
        return TENON_OK;
    }
    while (count > 0 &&
           (occluders[0]->shadow_count == 0 || has_separating_plane(occluders[0], face))) {
        occluders++;
        count--;
    }
    if (count == 0) {
        for (uint32_t i = 0; i < face.count; i++) {
            (i == 0 ? svg_move_to : svg_line_to)(path, face.vertices[i].x, face.vertices[i].y);
        }
        svg_close_subpath(path);
    }
    tenon_status status = TENON_OK;
    for (uint32_t i = 0; count > 0 && i < occluders[0]->shadow_count && face.count > 0 && !status;
         i++) {
        const tn_plane *plane = &occluders[0]->shadow[i];
        status = trace_polygon(path, clip_polygon(face, plane, 1), occluders + 1, count - 1);
        polygon rest = clip_polygon(face, plane, -1);
        free(face.vertices);
        face = rest;
    }
    status = face.vertices == nullptr ? TENON_OUT_OF_MEMORY : status;
    free(face.vertices);
    return status;
}

tenon_status trace_face(svg_path *path, const figure *projected, uint32_t face,
                        const figure *const *occluders, uint32_t count) {
    const uint16_t *face_starts = projected->piece->hull.face_starts;
    polygon source = {.count = (uint32_t)(face_starts[face + 1] - face_starts[face])};
    source.vertices = calloc(source.count, sizeof *source.vertices);
    for (uint32_t i = 0; source.vertices != nullptr && i < source.count; i++) {
        source.vertices[i] = get_corner(projected, face_starts[face] + i);
    }
    return trace_polygon(path, source, occluders, count);
}
