// Enclosing pyramids and prisms. The points are projected onto the base plane, in perspective from
// the apex for a pyramid and in parallel for a prism. Any polygon that contains the projection is a
// valid base.
#include "../base/memory.h"
#include "../base/portable_math.h"
#include "simplify.h"

// ---- Polygons. They lie where z is 0, and run counter-clockwise. ----

typedef struct base_polygon {
    tn_vec3 corners[2 * TN_MAX_PYRAMID_POINTS];
    uint32_t count;
} base_polygon;

static double compute_cross_2d(tn_vec3 a, tn_vec3 b) {
    return a.x * b.y - a.y * b.x;
}

// Twice the area of a triangle; negative if it runs clockwise.
static double compute_orientation_2d(tn_vec3 a, tn_vec3 b, tn_vec3 c) {
    return compute_cross_2d(tn_vec3_sub(b, a), tn_vec3_sub(c, a));
}

static tn_vec3 get_base_corner(const base_polygon *base, uint32_t index) {
    return base->corners[index % base->count];
}

static double compute_base_area(const base_polygon *base) {
    double twice = 0;
    for (uint32_t i = 2; i < base->count; i++) {
        twice += compute_orientation_2d(base->corners[0], base->corners[i - 1], base->corners[i]);
    }
    return twice / 2;
}

static bool is_left_of(const tn_vec3 *a, const tn_vec3 *b) {
    return a->x != b->x ? a->x < b->x : a->y < b->y;
}

TN_DEFINE_SORT(sort_left_to_right, tn_vec3, is_left_of)

// Andrew's monotone chain: the lower hull of the sorted points, then the upper hull.
static void build_hull_2d(tn_vec3 *projection, uint32_t count, base_polygon *base) {
    sort_left_to_right(projection, count);
    tn_vec3 *corners = base->corners;
    uint32_t used = 0;
    for (uint32_t i = 0, min_count = 1; i + 1 < 2 * count; i++) {
        tn_vec3 point = projection[i < count ? i : 2 * count - 2 - i];
        min_count = i == count ? used : min_count;
        while (used > min_count &&
               compute_orientation_2d(corners[used - 2], corners[used - 1], point) <= 0) {
            used--;
        }
        corners[used++] = point;
    }
    base->count = used > 0 ? used - 1 : 0; // the last is the first again
}

// Removes the edge whose neighbors, extended to their intersection, add the least area. False if
// the neighbors of every edge diverge.
static bool drop_cheapest_edge(base_polygon *base) {
    double min_area = HUGE_VAL;
    uint32_t chosen = 0;
    tn_vec3 intersection = {0, 0, 0};
    for (uint32_t i = 0; i < base->count; i++) {
        tn_vec3 start = base->corners[i];
        tn_vec3 end = get_base_corner(base, i + 1);
        tn_vec3 before = tn_vec3_sub(start, get_base_corner(base, i + base->count - 1));
        tn_vec3 after = tn_vec3_sub(get_base_corner(base, i + 2), end);
        double extension =
            compute_cross_2d(tn_vec3_sub(end, start), after) / compute_cross_2d(before, after);
        tn_vec3 point = tn_vec3_add_scaled(start, before, extension);
        double added = fabs(compute_orientation_2d(start, point, end));
        if (compute_cross_2d(before, after) > 0 && added < min_area) {
            min_area = added;
            chosen = i;
            intersection = point;
        }
    }
    base->corners[chosen + 1 < base->count ? chosen + 1 : 0] = intersection;
    base->count--;
    for (uint32_t i = chosen; i < base->count; i++) {
        base->corners[i] = base->corners[i + 1];
    }
    return min_area < HUGE_VAL;
}

// The smallest enclosing triangle that shares corner `index` of `quad`. Its opposite side passes
// through the opposite corner, at its midpoint if that contains the other two.
static base_polygon make_corner_triangle(const base_polygon *quad, uint32_t index) {
    tn_vec3 corner = quad->corners[index];
    tn_vec3 right = tn_vec3_sub(get_base_corner(quad, index + 1), corner);
    tn_vec3 across = tn_vec3_sub(get_base_corner(quad, index + 2), corner);
    tn_vec3 left = tn_vec3_sub(get_base_corner(quad, index + 3), corner);
    // `across` is u * right + v * left.
    double u = compute_cross_2d(across, left) / compute_cross_2d(right, left);
    double v = compute_cross_2d(right, across) / compute_cross_2d(right, left);
    double to_right = 2 * u < 1 ? 1 : 2 * v < 1 ? u / (1 - v) : 2 * u;
    double to_left = 2 * v < 1 ? 1 : 2 * u < 1 ? v / (1 - u) : 2 * v;
    return (base_polygon){{corner, tn_vec3_add_scaled(corner, right, to_right),
                           tn_vec3_add_scaled(corner, left, to_left)},
                          3};
}

static bool reduce_base(base_polygon *base, uint32_t max_corners) {
    while (base->count > max_corners && base->count > 4) {
        if (!drop_cheapest_edge(base)) {
            return false;
        }
    }
    if (base->count > max_corners) {
        // No edge of a parallelogram can be dropped, so the last step has its own rule.
        base_polygon quad = *base;
        for (uint32_t i = 0; i < 4; i++) {
            base_polygon triangle = make_corner_triangle(&quad, i);
            *base =
                i == 0 || compute_base_area(&triangle) < compute_base_area(base) ? triangle : *base;
        }
    }
    return base->count >= 3;
}

// Rounding can tilt an edge that was extended from a very short one. Such a base is rejected.
static bool contains_projection(const base_polygon *base, const tn_vec3 *projection,
                                uint32_t count) {
    bool covers = true;
    for (uint32_t edge = 0; edge < base->count; edge++) {
        tn_vec3 start = base->corners[edge];
        tn_vec3 end = get_base_corner(base, edge + 1);
        double tolerance =
            1e-8 * tn_vec3_length(tn_vec3_sub(end, start)) * sqrt(compute_base_area(base));
        for (uint32_t i = 0; i < count; i++) {
            covers &= compute_orientation_2d(start, end, projection[i]) >= -tolerance;
        }
    }
    return covers;
}

// ---- Solids ----

// The points, transformed so that the lowest is at z = 0.
typedef struct aligned_points {
    tn_vec3 data[TN_MAX_PYRAMID_POINTS];
    uint32_t count;
    tn_mat3 axes;
    double min_z;        // the z that was subtracted
    tn_vec3 base_center; // the centroid of the lowest points
    tn_vec3 axis;        // from there to the centroid of the highest
} aligned_points;

static tn_vec3 find_centroid_at_height(const aligned_points *points, double z, double tolerance) {
    tn_vec3 sum = {0, 0, 0};
    double count = 0;
    for (uint32_t i = 0; i < points->count; i++) {
        if (fabs(points->data[i].z - z) <= tolerance) {
            sum = tn_vec3_add(sum, points->data[i]);
            count++;
        }
    }
    return (tn_vec3){sum.x / count, sum.y / count, z};
}

static void align_points(aligned_points *aligned, const tn_vec3 *points, uint32_t count,
                         tn_vec3 outward) {
    tn_vec3 up = tn_vec3_negate(tn_vec3_normalize(outward));
    tn_vec3 aside = fabs(up.x) < 0.5 ? (tn_vec3){1, 0, 0} : (tn_vec3){0, 1, 0};
    tn_vec3 along = tn_vec3_normalize(tn_vec3_cross(aside, up));
    *aligned = (aligned_points){
        .count = count, .axes = {along, tn_vec3_cross(up, along), up}, .min_z = HUGE_VAL};
    for (uint32_t i = 0; i < count; i++) {
        aligned->data[i] = tn_mat3_apply(&aligned->axes, points[i]);
        aligned->min_z = tn_min(aligned->min_z, aligned->data[i].z);
    }
    double height = 0;
    for (uint32_t i = 0; i < count; i++) {
        aligned->data[i].z -= aligned->min_z;
        height = tn_max(height, aligned->data[i].z);
    }
    aligned->base_center = find_centroid_at_height(aligned, 0, height / 100);
    aligned->axis =
        tn_vec3_sub(find_centroid_at_height(aligned, height, height / 100), aligned->base_center);
}

static void add_enclosing_vertex(tn_enclosure *solid, const aligned_points *points,
                                 tn_vec3 position) {
    position.z += points->min_z;
    solid->vertices[solid->count++] = tn_mat3_apply_transposed(&points->axes, position);
}

// If a base of `max_corners` around `projection` gives a smaller solid, replaces `best` with that
// base; the caller adds the top. The volume is `depth` times the base's area.
static bool try_base(const aligned_points *points, tn_vec3 *projection, uint32_t max_corners,
                     double depth, tn_enclosure *best) {
    base_polygon base;
    build_hull_2d(projection, points->count, &base);
    if (!reduce_base(&base, max_corners) ||
        !(6 * depth * compute_base_area(&base) < best->volume) ||
        !contains_projection(&base, projection, points->count)) {
        return false;
    }
    best->count = 0;
    best->volume = 6 * depth * compute_base_area(&base);
    for (uint32_t i = 0; i < base.count; i++) {
        add_enclosing_vertex(best, points, (tn_vec3){base.corners[i].x, base.corners[i].y, 0});
    }
    return true;
}

static void try_pyramid(const aligned_points *points, double height_factor, uint32_t max_vertices,
                        tn_enclosure *best) {
    tn_vec3 apex = tn_vec3_add_scaled(points->base_center, points->axis, height_factor);
    tn_vec3 projection[TN_MAX_PYRAMID_POINTS];
    for (uint32_t i = 0; i < points->count; i++) {
        tn_vec3 ray = tn_vec3_sub(points->data[i], apex);
        projection[i] = tn_vec3_add_scaled(apex, ray, -apex.z / ray.z);
    }
    if (try_base(points, projection, max_vertices - 1, apex.z / 3, best)) {
        add_enclosing_vertex(best, points, apex);
    }
}

static void try_prism(const aligned_points *points, uint32_t max_vertices, tn_enclosure *best) {
    tn_vec3 axis = points->axis;
    tn_vec3 projection[TN_MAX_PYRAMID_POINTS];
    for (uint32_t i = 0; i < points->count; i++) {
        projection[i] = tn_vec3_add_scaled(points->data[i], axis, -points->data[i].z / axis.z);
    }
    if (try_base(points, projection, max_vertices / 2, axis.z, best)) {
        tn_vec3 rise = tn_mat3_apply_transposed(&points->axes, axis);
        for (uint32_t i = 0; i < best->count; i++) {
            best->vertices[best->count + i] = tn_vec3_add(best->vertices[i], rise);
        }
        best->count *= 2;
    }
}

void tn_try_pyramids(const tn_vec3 *points, uint32_t count, tn_vec3 outward, uint32_t max_vertices,
                     tn_enclosure *best) {
    TN_ASSERT(count <= TN_MAX_PYRAMID_POINTS);
    // The smallest pyramid around a box is three times as tall as it, and around a ball twice.
    static const double HEIGHT_FACTORS[] = {1.5, 2, 3};
    aligned_points aligned;
    align_points(&aligned, points, count, outward);
    for (size_t i = 0; i < TN_COUNT_OF(HEIGHT_FACTORS); i++) {
        try_pyramid(&aligned, HEIGHT_FACTORS[i], max_vertices, best);
    }
    if (max_vertices >= 6) {
        try_prism(&aligned, max_vertices, best);
    }
}

// ---- Tetrahedron ----
// Any four vectors that sum to zero are the normals of a tetrahedron, whose faces are then offset
// to touch the points. A pattern search moves shrinking steps from one normal to another.

typedef struct tetrahedron_fit {
    tn_vec3 normals[4];
    double offsets[4];
    double volume;
} tetrahedron_fit;

static void fit_face_offsets(tetrahedron_fit *fit, const tn_vec3 *points, uint32_t count) {
    const tn_vec3 *normals = fit->normals;
    double depth = 0;
    for (int face = 0; face < 4; face++) {
        double offset = -HUGE_VAL;
        for (uint32_t i = 0; i < count; i++) {
            double distance = tn_vec3_dot(normals[face], points[i]);
            offset = offset > distance ? offset : distance;
        }
        fit->offsets[face] = offset;
        depth += offset;
    }
    double determinant = tn_vec3_dot(normals[0], tn_vec3_cross(normals[1], normals[2]));
    fit->volume = fabs(determinant) > 1e-3 ? depth * depth * depth / fabs(determinant) : HUGE_VAL;
}

static void perturb_normals(tetrahedron_fit *best, const tn_vec3 *points, uint32_t count,
                            double step) {
    for (int move = 0; move < 4 * 3 * 3; move++) {
        int to = move % 4;
        int from = (to + 1 + move / 4 % 3) % 4;
        int axis = move / 12;
        tn_vec3 shift = {axis == 0 ? step : 0, axis == 1 ? step : 0, axis == 2 ? step : 0};
        tetrahedron_fit fit = *best;
        fit.normals[to] = tn_vec3_add(fit.normals[to], shift);
        fit.normals[from] = tn_vec3_sub(fit.normals[from], shift);
        fit_face_offsets(&fit, points, count);
        *best = fit.volume < best->volume ? fit : *best;
    }
}

double tn_find_enclosing_tetrahedron(const tn_vec3 *points, uint32_t count, tn_vec3 corners[4]) {
    tetrahedron_fit fit = {.normals = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}}};
    fit_face_offsets(&fit, points, count);
    double step = 1;
    for (int iteration = 0; iteration < 24; iteration++) {
        perturb_normals(&fit, points, count, step);
        step *= 0.8;
    }
    for (int corner = 0; corner < 4; corner++) {
        int a = (corner + 1) % 4;
        int b = (corner + 2) % 4;
        int c = (corner + 3) % 4;
        const tn_vec3 *n = fit.normals;
        tn_mat3 edges = {tn_vec3_cross(n[b], n[c]), tn_vec3_cross(n[c], n[a]),
                         tn_vec3_cross(n[a], n[b])};
        tn_vec3 offsets = {fit.offsets[a], fit.offsets[b], fit.offsets[c]};
        corners[corner] = tn_vec3_scale(tn_mat3_apply_transposed(&edges, offsets),
                                        1 / tn_vec3_dot(n[a], edges.x));
    }
    return fit.volume;
}
