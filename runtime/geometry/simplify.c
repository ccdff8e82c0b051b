// Greedy edge collapse: the two ends of an edge are replaced by one point outside the mesh,
// choosing the edge and the position that add the least volume. Points are only added to an exact
// mesh, so the result encloses the original regardless of rounding in the search.
#include "simplify.h"

#include <string.h>

#include "hull_mesh.h"

// The limit on new points' coordinates in the frame, where the input's are less than 2.
#define SIMPLIFY_MAX_EXTENT 8.0
#define SIMPLIFY_GRID (TN_MESH_MAX_COORDINATE / SIMPLIFY_MAX_EXTENT)

// A hull with more vertices is first decimated, which adds less than 0.1% to its volume.
#define SIMPLIFY_DECIMATION_THRESHOLD 4096
#define SIMPLIFY_DECIMATION_TOLERANCE 0x1p-12

typedef struct simplifier {
    tn_mesh mesh;
    uint32_t point_count;
    uint32_t point_capacity;
    uint32_t leaf_count; // a tournament tree over the triangles, whose winner has the cheapest edge
    uint32_t *winners;
    double *costs; // 0 until evaluated; not updated when neighbors change
    tn_plane *constraints;
    tn_vec3 *vertices;
    void *hull_scratch;
    tn_frame frame;
    double scale;                          // from the mesh to the frame
    tn_plane limits[TN_LIMIT_PLANE_COUNT]; // on new points, in the space of the mesh
    uint32_t limit_count;
} simplifier;

typedef struct edge_collapse {
    tn_vec3 apex;
    double volume;
} edge_collapse;

static size_t lay_out_simplifier(simplifier *s, void *buffer, size_t count, size_t cap) {
    tn_scratch scratch = {buffer, 0};
    s->point_capacity = (uint32_t)(2 * count);
    tn_mesh_lay_out(&s->mesh, &scratch, s->point_capacity);
    TN_SCRATCH_ARRAY(&scratch, s->winners, 4 * count);
    TN_SCRATCH_ARRAY(&scratch, s->costs, 2 * count);
    TN_SCRATCH_ARRAY(&scratch, s->constraints, 2 * count + TN_LIMIT_PLANE_COUNT);
    TN_SCRATCH_ARRAY(&scratch, s->vertices, 2 * count);
    s->hull_scratch = tn_scratch_allocate(&scratch, tn_get_hull_scratch_size(cap));
    return scratch.used;
}

size_t tn_get_simplify_scratch_size(uint32_t vertex_count, uint32_t max_vertices) {
    simplifier s;
    return lay_out_simplifier(&s, NULL, vertex_count, max_vertices);
}

// Six times the volume between a triangle and the origin.
static double compute_cone_volume(const tn_mesh *mesh, const tn_triangle *triangle) {
    const uint32_t *corners = triangle->corners;
    tn_vec3 a = mesh->points[corners[0]].position;
    return tn_vec3_dot(a, tn_vec3_cross(tn_vec3_sub(mesh->points[corners[1]].position, a),
                                        tn_vec3_sub(mesh->points[corners[2]].position, a)));
}

// Adds the triangles around the start of `edge`, except the one across it, as planes that the new
// point must be above. `gradient` accumulates the gradient of the added volume.
static uint32_t add_collapse_constraints(simplifier *s, uint32_t edge, uint32_t count,
                                         tn_vec3 *gradient) {
    const tn_triangle *triangles = s->mesh.triangles;
    uint32_t last = triangles[edge / 4].twins[edge % 4] / 4;
    while (edge / 4 != last) {
        const tn_triangle *triangle = &triangles[edge / 4];
        s->constraints[count++] =
            (tn_plane){tn_vec3_negate(triangle->pole), -1 - 2 * TN_MESH_EPSILON};
        *gradient =
            tn_vec3_add_scaled(*gradient, triangle->pole, compute_cone_volume(&s->mesh, triangle));
        edge = triangle->twins[tn_get_previous_side(edge % 4)];
    }
    return count;
}

static double compute_added_volume(tn_mesh *mesh, uint32_t slot, tn_vec3 apex) {
    uint32_t first = mesh->free_count;
    tn_mesh_open_hole(mesh, slot, apex);
    double volume = 0;
    for (; mesh->free_count > first; mesh->free_count--) {
        tn_triangle *triangle = &mesh->triangles[mesh->free_slots[mesh->free_count - 1]];
        volume += compute_cone_volume(mesh, triangle) * (tn_vec3_dot(triangle->pole, apex) - 1);
        triangle->is_deleted = false;
    }
    return volume;
}

// The volume is infinite if no point is feasible, as at the edges of a box.
static edge_collapse plan_collapse(simplifier *s, uint32_t edge) {
    const tn_triangle *triangle = &s->mesh.triangles[edge / 4];
    tn_vec3 gradient = {0, 0, 0};
    uint32_t count = add_collapse_constraints(s, edge, 0, &gradient);
    count = add_collapse_constraints(s, triangle->twins[edge % 4], count, &gradient);
    for (uint32_t i = 0; i < s->limit_count; i++) {
        s->constraints[count++] = s->limits[i];
    }

    const tn_vec3 high = {TN_MESH_MAX_COORDINATE, TN_MESH_MAX_COORDINATE, TN_MESH_MAX_COORDINATE};
    tn_linear program;
    tn_linear_begin(&program, gradient, tn_vec3_negate(high), high);
    bool is_found = tn_linear_solve(&program, s->constraints, count, TN_MESH_EPSILON / 4, 32);
    tn_vec3 apex = tn_mesh_snap(program.point);
    if (!is_found || !(tn_vec3_length(apex) < TN_MESH_MAX_COORDINATE) ||
        !(tn_vec3_dot(triangle->pole, apex) > 1 + TN_MESH_EPSILON)) {
        return (edge_collapse){apex, HUGE_VAL};
    }
    return (edge_collapse){apex, compute_added_volume(&s->mesh, edge / 4, apex)};
}

// An edge is evaluated by the triangle in which it runs to the higher point index.
static edge_collapse find_cheapest_collapse(simplifier *s, uint32_t slot) {
    const tn_triangle *triangle = &s->mesh.triangles[slot];
    edge_collapse best = {{0, 0, 0}, HUGE_VAL};
    for (uint32_t side = 0; side < 3 && !triangle->is_deleted; side++) {
        if (triangle->corners[side] < triangle->corners[tn_get_next_side(side)]) {
            edge_collapse plan = plan_collapse(s, 4 * slot + side);
            best = plan.volume < best.volume ? plan : best;
        }
    }
    return best;
}

static void update_tournament_node(simplifier *s, uint32_t node) {
    uint32_t left = s->winners[2 * node];
    uint32_t right = s->winners[2 * node + 1];
    s->winners[node] = s->costs[right] < s->costs[left] ? right : left;
}

static void set_cost(simplifier *s, uint32_t slot, double cost) {
    s->costs[slot] = cost;
    for (uint32_t node = (s->leaf_count + slot) / 2; node > 0; node /= 2) {
        update_tournament_node(s, node);
    }
}

// Collapses edges until `max_vertices` is met or no collapse is feasible. False if it made none.
static bool collapse_edges(simplifier *s, uint32_t max_vertices) {
    tn_mesh *mesh = &s->mesh;
    uint32_t points_before = s->point_count;
    s->leaf_count = mesh->slot_count;
    for (uint32_t slot = 0; slot < s->leaf_count; slot++) {
        s->costs[slot] = 0;
        s->winners[s->leaf_count + slot] = slot;
    }
    for (uint32_t node = s->leaf_count - 1; node > 0; node--) {
        update_tournament_node(s, node);
    }
    while (tn_mesh_count_vertices(mesh) > max_vertices && s->point_count < s->point_capacity &&
           s->costs[s->winners[1]] < HUGE_VAL) {
        uint32_t slot = s->winners[1];
        edge_collapse plan = find_cheapest_collapse(s, slot);
        set_cost(s, slot, plan.volume);
        if (s->winners[1] != slot || plan.volume == HUGE_VAL) {
            continue;
        }
        tn_mesh_open_hole(mesh, slot, plan.apex);
        mesh->points[s->point_count].position = plan.apex;
        tn_mesh_fill_hole(mesh, s->point_count++);
        if (mesh->slot_count > s->leaf_count) {
            return false; // no vertex was removed, and the mesh has outgrown the tournament tree
        }
        for (uint32_t i = 0; i < mesh->horizon_count; i++) {
            set_cost(s, mesh->horizon[i], 0);
        }
    }
    return s->point_count > points_before;
}

static double compute_mesh_volume(const tn_mesh *mesh) {
    double volume = 0;
    for (uint32_t slot = 0; slot < mesh->slot_count; slot++) {
        volume += mesh->triangles[slot].is_deleted
                      ? 0
                      : compute_cone_volume(mesh, &mesh->triangles[slot]);
    }
    return volume;
}

// False if the mesh can't be reduced to `max_vertices`.
static bool collapse_to_cap(simplifier *s, uint32_t max_vertices) {
    bool has_progress = true;
    while (has_progress && tn_mesh_count_vertices(&s->mesh) > max_vertices) {
        has_progress = collapse_edges(s, max_vertices);
    }
    return tn_mesh_count_vertices(&s->mesh) <= max_vertices;
}

static uint32_t copy_vertices(simplifier *s) {
    const uint32_t *list;
    uint32_t count = tn_mesh_list_vertices(&s->mesh, s->point_count, &list);
    for (uint32_t i = 0; i < count; i++) {
        s->vertices[i] = s->mesh.points[list[i]].position;
    }
    return count;
}

// At the lowest caps, edge collapse is wasteful or fails, and a simple enclosing solid may be
// smaller.
static uint32_t choose_vertices(simplifier *s, uint32_t max_vertices) {
    if (max_vertices >= 8 && collapse_to_cap(s, max_vertices)) {
        return copy_vertices(s);
    }
    collapse_to_cap(s, TN_MAX_PYRAMID_POINTS);
    // The smallest of a tetrahedron and of the pyramids and prisms based on a triangle of the mesh.
    uint32_t count = copy_vertices(s);
    tn_enclosure enclosure = {.count = 4};
    enclosure.volume = tn_find_enclosing_tetrahedron(s->vertices, count, enclosure.vertices);
    for (uint32_t slot = 0; count <= TN_MAX_PYRAMID_POINTS && slot < s->mesh.slot_count; slot++) {
        const tn_triangle *base = &s->mesh.triangles[slot];
        if (!base->is_deleted) {
            tn_try_pyramids(s->vertices, count, base->pole, max_vertices, &enclosure);
        }
    }
    if (collapse_to_cap(s, max_vertices) && compute_mesh_volume(&s->mesh) < enclosure.volume) {
        return copy_vertices(s);
    }
    memcpy(s->vertices, enclosure.vertices, enclosure.count * sizeof *enclosure.vertices);
    return enclosure.count;
}

static void load_vertices(simplifier *s, const tn_hull *hull, uint32_t max_vertices,
                          void *scratch) {
    lay_out_simplifier(s, scratch, hull->vertex_count, max_vertices);
    tn_frame_fit(&s->frame, hull->vertices, hull->vertex_count);
    s->limit_count = 0;
    s->point_count = hull->vertex_count;
    for (uint32_t i = 0; i < s->point_count; i++) {
        tn_vec3 position = tn_transform_to_frame(&s->frame, hull->vertices[i]);
        s->mesh.points[i].position = tn_mesh_snap(tn_vec3_scale(position, SIMPLIFY_GRID));
    }
}

static void build_initial_mesh(simplifier *s) {
    double tolerance = s->point_count > SIMPLIFY_DECIMATION_THRESHOLD
                           ? SIMPLIFY_DECIMATION_TOLERANCE
                           : TN_MESH_EPSILON;
    tn_mesh_build(&s->mesh, s->point_count, s->frame.simplex, tolerance);
    // Scaling compensates for the points omitted here, and for any that the final build omits.
    s->scale = (1 + tolerance + TN_HULL_TOLERANCE) / SIMPLIFY_GRID;
}

static void build_outer_hull(simplifier *s, uint32_t vertex_count, tn_hull *simple) {
    for (uint32_t i = 0; i < vertex_count; i++) {
        s->vertices[i] =
            tn_transform_from_frame(&s->frame, tn_vec3_scale(s->vertices[i], s->scale));
    }
    tn_hull_build_solid(s->vertices, vertex_count, s->hull_scratch, simple);
}

void tn_hull_simplify(const tn_hull *hull, uint32_t max_vertices, void *scratch, tn_hull *simple) {
    if (hull->vertex_count <= max_vertices) {
        *simple = *hull;
        return;
    }
    simplifier s;
    load_vertices(&s, hull, max_vertices, scratch);
    build_initial_mesh(&s);
    build_outer_hull(&s, choose_vertices(&s, max_vertices), simple);
}

// The result has an offset of 1, so that its heights have the scale of a pole's.
static tn_plane convert_plane_to_mesh(const simplifier *s, const tn_plane *plane) {
    double distance =
        -tn_compute_plane_height(plane, tn_transform_from_frame(&s->frame, (tn_vec3){0, 0, 0}));
    tn_vec3 normal = tn_mat3_apply(&s->frame.axes, plane->normal);
    tn_vec3 extent = s->frame.extent;
    tn_vec3 stretched = {normal.x * extent.x, normal.y * extent.y, normal.z * extent.z};
    return (tn_plane){tn_vec3_scale(stretched, s->scale / distance), 1};
}

bool tn_hull_simplify_within(const tn_hull *hull, uint32_t max_vertices,
                             const tn_plane limits[TN_LIMIT_PLANE_COUNT], void *scratch,
                             tn_hull *simple) {
    TN_ASSERT(hull->vertex_count > max_vertices);
    simplifier s;
    load_vertices(&s, hull, max_vertices, scratch);
    build_initial_mesh(&s);
    for (; s.limit_count < TN_LIMIT_PLANE_COUNT; s.limit_count++) {
        s.limits[s.limit_count] = convert_plane_to_mesh(&s, &limits[s.limit_count]);
    }
    if (!collapse_to_cap(&s, max_vertices)) {
        return false;
    }
    build_outer_hull(&s, copy_vertices(&s), simple);
    return true;
}

// Bisects for the smallest tolerance at which the mesh meets the cap. At the upper end it is a
// tetrahedron.
void tn_hull_inscribe(const tn_hull *hull, uint32_t max_vertices, void *scratch, tn_hull *inner) {
    if (hull->vertex_count <= max_vertices) {
        *inner = *hull;
        return;
    }
    simplifier s;
    load_vertices(&s, hull, max_vertices, scratch);
    double low = 0x1p-16;
    double high = 0x1p10;
    for (int step = 0; step < 7; step++) {
        double tolerance = sqrt(low * high);
        tn_mesh_build(&s.mesh, s.point_count, s.frame.simplex, tolerance);
        if (tn_mesh_count_vertices(&s.mesh) <= max_vertices) {
            high = tolerance;
        } else {
            low = tolerance;
        }
    }
    tn_mesh_build(&s.mesh, s.point_count, s.frame.simplex, high);
    const uint32_t *indexes;
    uint32_t count = tn_mesh_list_vertices(&s.mesh, s.point_count, &indexes);
    for (uint32_t i = 0; i < count; i++) {
        s.vertices[i] = hull->vertices[indexes[i]];
    }
    tn_hull_build_solid(s.vertices, count, s.hull_scratch, inner);
}
