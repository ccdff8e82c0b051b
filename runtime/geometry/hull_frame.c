// Fits a normalized frame to a point cloud, from a large tetrahedron of its points.
#include "hull_mesh.h"

typedef struct farthest_point {
    uint32_t point;
    double square;
} farthest_point;

static inline void update_farthest(farthest_point *best, uint32_t point, double square) {
    // Branchless, because the comparison is unpredictable in a small cloud.
    uint32_t farther = 0U - (square > best->square);
    best->point ^= (best->point ^ point) & farther;
    best->square = best->square > square ? best->square : square;
}

static farthest_point find_farthest_from_point(const tn_vec3 *points, uint32_t count,
                                               tn_vec3 from) {
    farthest_point best = {0, 0};
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        tn_vec3 offset = tn_vec3_sub(points[i], from);
        double square = tn_vec3_dot(offset, offset);
        update_farthest(&best, i, square);
        total += square;
    }
    best.square = isfinite(total) ? best.square : NAN;
    return best;
}

static farthest_point find_farthest_from_line(const tn_vec3 *points, uint32_t count, tn_vec3 from,
                                              tn_vec3 along) {
    farthest_point best = {0, 0};
    for (uint32_t i = 0; i < count; i++) {
        tn_vec3 across = tn_vec3_cross(along, tn_vec3_sub(points[i], from));
        update_farthest(&best, i, tn_vec3_dot(across, across));
    }
    return best;
}

static farthest_point find_farthest_from_plane(const tn_vec3 *points, uint32_t count, tn_vec3 from,
                                               tn_vec3 normal) {
    farthest_point best = {0, 0};
    for (uint32_t i = 0; i < count; i++) {
        double height = tn_vec3_dot(normal, tn_vec3_sub(points[i], from));
        update_farthest(&best, i, height * height);
    }
    return best;
}

void tn_frame_fit(tn_frame *frame, const tn_vec3 *points, uint32_t count) {
    TN_ASSERT(count > 0);
    uint32_t first = find_farthest_from_point(points, count, points[0]).point;
    tn_vec3 anchor = points[first];

    farthest_point second = find_farthest_from_point(points, count, anchor);
    double length = sqrt(second.square);
    tn_vec3 to_second = tn_vec3_sub(points[second.point], anchor);
    tn_vec3 along = tn_vec3_scale(to_second, 1 / length);

    farthest_point third = find_farthest_from_line(points, count, anchor, along);
    double width = sqrt(third.square);
    tn_vec3 to_third = tn_vec3_sub(points[third.point], anchor);
    tn_vec3 up = tn_vec3_scale(tn_vec3_cross(along, to_third), 1 / width);
    tn_vec3 across = tn_vec3_cross(up, along);

    uint32_t fourth = find_farthest_from_plane(points, count, anchor, up).point;
    tn_vec3 to_fourth = tn_vec3_sub(points[fourth], anchor);
    double height = tn_vec3_dot(up, to_fourth);

    frame->simplex[0] = first;
    frame->simplex[height < 0 ? 1 : 2] = second.point;
    frame->simplex[height < 0 ? 2 : 1] = third.point;
    frame->simplex[3] = fourth;
    frame->anchor = anchor;
    frame->axes = (tn_mat3){along, across, up};
    frame->extent = (tn_vec3){length, width, fabs(height)};
    frame->stretch = (tn_mat3){tn_vec3_scale(along, 1 / length), tn_vec3_scale(across, 1 / width),
                               tn_vec3_scale(up, 1 / fabs(height))};
    tn_vec3 sum = tn_vec3_add(tn_vec3_add(to_second, to_third), to_fourth);
    frame->center = tn_mat3_apply(&frame->stretch, tn_vec3_scale(sum, 0.25));
}

tn_vec3 tn_transform_from_frame(const tn_frame *frame, tn_vec3 point) {
    tn_vec3 p = tn_vec3_add(point, frame->center);
    tn_vec3 offset = {p.x * frame->extent.x, p.y * frame->extent.y, p.z * frame->extent.z};
    return tn_vec3_add(frame->anchor, tn_mat3_apply_transposed(&frame->axes, offset));
}
