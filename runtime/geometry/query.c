// Rays are tested against bounds first, and then clipped by two planes at a time.
#include "pieces.h"

#include "../base/portable_math.h"
#include "containment.h"

enum {
    RAY_BATCH = 32
};

// The range of fractions in which a ray is inside a volume. It is empty if `enter > leave`.
typedef struct ray_span {
    double enter;
    double leave;
} ray_span;

typedef struct ray_path {
    tn_vec3 from;
    tn_vec3 direction;
    tn_vec3 inverse; // of each component of `direction`, clamped to be finite
} ray_path;

static inline double compute_finite_inverse(double value) {
    return tn_max(-1e200, tn_min(1e200, 1 / value));
}

static inline ray_span clip_to_bounds(const ray_path *ray, const tn_bounds *bounds) {
    tn_vec3 low = tn_vec3_sub(bounds->low, ray->from);
    tn_vec3 high = tn_vec3_sub(bounds->high, ray->from);
    tn_vec3 a = {low.x * ray->inverse.x, low.y * ray->inverse.y, low.z * ray->inverse.z};
    tn_vec3 b = {high.x * ray->inverse.x, high.y * ray->inverse.y, high.z * ray->inverse.z};
    tn_vec3 first = tn_vec3_min(a, b);
    tn_vec3 last = tn_vec3_max(a, b);
    return (ray_span){tn_max(first.z, tn_max(first.y, first.x)),
                      tn_min(last.z, tn_min(last.y, last.x))};
}

// Clips `span` to the hull. Returns the entry face, which is valid if `span->enter` changed.
static uint32_t clip_to_hull(const tn_placed *piece, const ray_path *ray, ray_span *span) {
    tn_vec3 from = tn_placed_localize(piece, ray->from);
    tn_vec3 back = tn_mat3_apply_transposed(&piece->rotation, tn_vec3_negate(ray->direction));
    const tn_plane *planes = tn_get_cooked_planes(piece->hull);
    uint32_t count = piece->hull->face_count;
    tn_argmax2 enter = {tn_double2_splat(span->enter), tn_double2_splat(0)};
    tn_double2 leave = tn_double2_splat(span->leave);
    tn_double2 index = tn_double2_make(0, 1);
    for (uint32_t i = 0; i < count; i += 2) {
        const tn_plane *a = &planes[i];
        const tn_plane *b = &planes[i + (i + 1 < count)];
        tn_double2 approach = tn_double2_dot(&a->normal, &b->normal, &back);
        tn_double2 height = tn_double2_sub(tn_double2_dot(&a->normal, &b->normal, &from),
                                           tn_double2_make(a->offset, b->offset));
        // NaN for a ray in the plane, which both ends of the span then ignore.
        tn_double2 crossing = tn_double2_div(height, approach);
        // Selects, without a branch, which end of the span each crossing applies to.
        tn_double2 side = tn_double2_signed_infinity(approach);
        tn_argmax2_update(&enter, tn_double2_min(side, crossing), index);
        leave = tn_double2_min(tn_double2_max(side, crossing), leave);
        index = tn_double2_add(index, tn_double2_splat(2));
    }
    // If the count is odd the last plane was tested twice, and the first lane wins the tie.
    uint32_t face;
    span->enter = tn_argmax2_reduce(&enter, &face);
    span->leave = tn_min(tn_double2_get_second(leave), tn_double2_get_first(leave));
    return face;
}

typedef struct ray_best {
    uint32_t piece;
    uint32_t face;
    double fraction;
    bool starts_inside;
} ray_best;

static void cast_at_piece(const tn_placed *pieces, uint32_t piece, const ray_path *ray,
                          ray_best *best) {
    ray_span span = {-HUGE_VAL, best->fraction};
    uint32_t face = clip_to_hull(&pieces[piece], ray, &span);
    double fraction = tn_max(0, span.enter);
    if (fraction <= span.leave && (fraction < best->fraction || piece < best->piece)) {
        *best = (ray_best){piece, face, fraction, span.enter < 0};
    }
}

// Tests the nearest bounds first, since a hit there prunes most of the others.
static void cast_at_batch(const tn_placed *pieces, uint32_t first, uint32_t end,
                          const ray_path *ray, ray_best *best) {
    uint32_t candidates[RAY_BATCH] = {0};
    double entries[RAY_BATCH] = {0};
    uint32_t count = 0;
    for (uint32_t piece = first; piece < end; piece++) {
        ray_span span = clip_to_bounds(ray, &pieces[piece].bounds);
        candidates[count] = piece;
        entries[count] = span.enter;
        count += (span.enter <= tn_min(best->fraction, span.leave)) & (span.leave >= 0);
    }
    while (count > 0) {
        uint32_t nearest = 0;
        for (uint32_t i = 1; i < count; i++) {
            nearest = entries[i] < entries[nearest] ? i : nearest;
        }
        if (entries[nearest] > best->fraction) {
            return;
        }
        cast_at_piece(pieces, candidates[nearest], ray, best);
        count--;
        candidates[nearest] = candidates[count];
        entries[nearest] = entries[count];
    }
}

bool tn_cast_ray(const tn_placed *pieces, uint32_t count, tn_vec3 from, tn_vec3 to,
                 tn_ray_hit *hit) {
    tn_vec3 direction = tn_vec3_sub(to, from);
    if (!tn_vec3_is_finite(direction)) {
        return false;
    }
    ray_path ray = {from,
                    direction,
                    {compute_finite_inverse(direction.x), compute_finite_inverse(direction.y),
                     compute_finite_inverse(direction.z)}};
    ray_best best = {count, 0, 1, false};
    for (uint32_t first = 0; first < count; first += RAY_BATCH) {
        cast_at_batch(pieces, first, count - first < RAY_BATCH ? count : first + RAY_BATCH, &ray,
                      &best);
    }
    if (best.piece == count) {
        return false;
    }
    tn_vec3 normal = tn_get_placed_plane(&pieces[best.piece], best.face).normal;
    *hit =
        (tn_ray_hit){best.piece, best.fraction, tn_vec3_add_scaled(from, direction, best.fraction),
                     best.starts_inside ? (tn_vec3){0, 0, 0} : normal};
    return true;
}

static void update_closest(tn_closest *best, tn_vec3 point, tn_vec3 candidate) {
    double distance = tn_vec3_length(tn_vec3_sub(point, candidate));
    if (distance < best->distance) {
        best->distance = distance;
        best->point = candidate;
    }
}

static void find_closest_on_face(const tn_cooked *hull, uint32_t face, tn_vec3 point,
                                 tn_closest *best) {
    const tn_vec3 *vertices = tn_get_cooked_vertices(hull);
    const uint8_t *corners = tn_get_cooked_corners(hull);
    const uint16_t *starts = tn_get_cooked_face_starts(hull);
    const tn_plane *plane = &tn_get_cooked_planes(hull)[face];
    bool is_over_face = true;
    tn_vec3 start = vertices[corners[starts[face + 1] - 1]];
    for (uint32_t i = starts[face]; i < starts[face + 1]; i++) {
        tn_vec3 edge = tn_vec3_sub(vertices[corners[i]], start);
        tn_vec3 offset = tn_vec3_sub(point, start);
        if (tn_vec3_dot(plane->normal, tn_vec3_cross(edge, offset)) <= 0) {
            double fraction = tn_vec3_dot(offset, edge) / tn_vec3_dot(edge, edge);
            fraction = tn_min(1, tn_max(0, fraction)); // 0 for the NaN of a zero-length edge
            update_closest(best, point, tn_vec3_add_scaled(start, edge, fraction));
            is_over_face = false;
        }
        start = vertices[corners[i]];
    }
    if (is_over_face) {
        update_closest(
            best, point,
            tn_vec3_add_scaled(point, plane->normal, -tn_compute_plane_height(plane, point)));
    }
}

static void find_closest_on_piece(const tn_placed *pieces, uint32_t index, tn_vec3 point,
                                  tn_closest *best) {
    const tn_placed *piece = &pieces[index];
    tn_vec3 local = tn_placed_localize(piece, point);
    tn_closest found = {index, best->distance, local};
    bool is_inside = true;
    for (uint32_t face = 0; face < piece->hull->face_count; face++) {
        double height = tn_compute_plane_height(&tn_get_cooked_planes(piece->hull)[face], local);
        if (height > best->distance) {
            return;
        }
        if (height > 0) {
            find_closest_on_face(piece->hull, face, local, &found);
            is_inside = false;
        }
    }
    if (is_inside) {
        *best = (tn_closest){index, 0, point};
    } else if (found.distance < best->distance) {
        found.point = tn_vec3_add(tn_mat3_apply(&piece->rotation, found.point), piece->position);
        *best = found;
    }
}

bool tn_find_closest(const tn_placed *pieces, uint32_t count, tn_vec3 point, tn_closest *closest) {
    if (!tn_vec3_is_finite(point)) {
        return false;
    }
    tn_closest best = {count, HUGE_VAL, point};
    for (uint32_t i = 0; i < count && best.distance > 0; i++) {
        if (tn_compute_bounds_gap(&pieces[i].bounds, &(tn_bounds){point, point}) < best.distance) {
            find_closest_on_piece(pieces, i, point, &best);
        }
    }
    if (best.piece < count) {
        *closest = best;
    }
    return best.piece < count;
}

bool tn_find_containing(const tn_placed *pieces, uint32_t count, tn_vec3 point, uint32_t *piece) {
    for (uint32_t i = 0; i < count; i++) {
        tn_vec3 size = tn_get_bounds_size(&pieces[i].bounds);
        double margin = 1e-9 * (size.x + size.y + size.z) / 3;
        if (tn_compute_bounds_gap(&pieces[i].bounds, &(tn_bounds){point, point}) <= margin &&
            tn_placed_contains(&pieces[i], point, margin)) {
            *piece = i;
            return true;
        }
    }
    return false;
}
