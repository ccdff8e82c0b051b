#include "clouds.h"

#include <stdlib.h>

#include "runtime/base/portable_math.h"

double cloud_between(random_state *random, double low, double high) {
    return low + (high - low) * (double)(draw_random(random) >> 11) * 0x1p-53;
}

static tn_vec3 draw_in_cube(random_state *random, double low, double high) {
    double x = cloud_between(random, low, high);
    double y = cloud_between(random, low, high);
    return (tn_vec3){x, y, cloud_between(random, low, high)};
}

tn_vec3 cloud_in_ball(random_state *random, double radius) {
    tn_vec3 point;
    do {
        point = draw_in_cube(random, -1, 1);
    } while (tn_vec3_dot(point, point) > 1);
    return tn_vec3_scale(point, radius);
}

tn_mat3 cloud_rotation(random_state *random) {
    tn_vec3 angles = draw_in_cube(random, -180, 180);
    return tn_quat_to_mat3(tn_quat_from_degrees(angles.x, angles.y, angles.z));
}

static void fill_boxes(random_state *random, tn_vec3 *points, uint32_t count) {
    for (uint32_t first = 0; first < count; first += 8) {
        tn_mat3 rotation = cloud_rotation(random);
        tn_vec3 center = cloud_in_ball(random, 0.5);
        tn_vec3 half = draw_in_cube(random, 0.1, 0.5);
        for (uint32_t i = 0; i < 8 && first + i < count; i++) {
            tn_vec3 corner = {i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y,
                              i & 4 ? half.z : -half.z};
            points[first + i] = tn_vec3_add(center, tn_mat3_apply(&rotation, corner));
        }
    }
}

static tn_vec3 draw_on_box_edge(random_state *random) {
    double at[3];
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = draw_random_chance(random, 50) ? 0.5 : -0.5;
    }
    double share = 1 - tn_pow(10, cloud_between(random, -12, 0));
    at[draw_random_below(random, 3)] *= share;
    return (tn_vec3){at[0], at[1], at[2]};
}

static tn_vec3 make_circle_point(uint32_t step, uint32_t steps, double height) {
    return (tn_vec3){tn_cos(360.0 * step / steps), height, tn_sin(360.0 * step / steps)};
}

static tn_vec3 draw_point(random_state *random, cloud_kind kind, const tn_vec3 *points, uint32_t i,
                          uint32_t count) {
    switch (kind) {
    case CLOUD_SPHERE: return tn_vec3_normalize(cloud_in_ball(random, 1));
    case CLOUD_CYLINDER: return make_circle_point(i / 2, (count + 1) / 2, i % 2 ? 1 : -1);
    case CLOUD_CONE: return i == 0 ? (tn_vec3){0, 1, 0} : make_circle_point(i, count - 1, 0);
    case CLOUD_EDGES: return draw_on_box_edge(random);
    case CLOUD_LATTICE: {
        tn_vec3 at = draw_in_cube(random, -2, 3);
        return (tn_vec3){floor(at.x) / 4, floor(at.y) / 4, floor(at.z) / 4};
    }
    case CLOUD_REPEATED:
        if (i >= 7) {
            double shift =
                draw_random_chance(random, 50) ? 0 : tn_pow(10, cloud_between(random, -17, -3));
            tn_vec3 original = points[draw_random_below(random, 7)];
            return tn_vec3_add(original, cloud_in_ball(random, shift));
        }
        return cloud_in_ball(random, 1);
    default: return cloud_in_ball(random, 1);
    }
}

void cloud_fill(random_state *random, cloud_kind kind, tn_vec3 *points, uint32_t count) {
    if (kind == CLOUD_BOXES) {
        fill_boxes(random, points, count);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        points[i] = draw_point(random, kind, points, i, count);
    }
}

void *cloud_allocate(size_t size) {
    void *block = malloc(size);
    if (!block) {
        abort();
    }
    return block;
}

tn_cooked *cloud_cook(const tn_vec3 *points, uint32_t count) {
    void *scratch = cloud_allocate(tn_get_hull_scratch_size(count));
    tn_hull hull;
    if (tn_hull_build(points, count, scratch, &hull) != TN_HULL_OK) {
        abort();
    }
    tn_cooked *cooked = cloud_allocate(tn_get_cooked_size(&hull));
    tn_hull_cook(&hull, cooked);
    free(scratch);
    return cooked;
}

void cloud_scatter(random_state *random, tn_placed *pieces, uint32_t count, uint32_t vertices,
                   double spread) {
    tn_vec3 *points = cloud_allocate(vertices * sizeof *points);
    for (uint32_t piece = 0; piece < count; piece++) {
        tn_vec3 radii = draw_in_cube(random, 0.4, 1);
        cloud_fill(random, CLOUD_SPHERE, points, vertices);
        for (uint32_t i = 0; i < vertices; i++) {
            points[i] =
                (tn_vec3){points[i].x * radii.x, points[i].y * radii.y, points[i].z * radii.z};
        }
        tn_mat3 rotation = cloud_rotation(random);
        tn_vec3 position = cloud_in_ball(random, spread);
        tn_place_hull(cloud_cook(points, vertices), &rotation, position, &pieces[piece]);
    }
    free(points);
}

void cloud_release(tn_placed *pieces, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        union {
            const tn_cooked *shared;
            void *owned;
        } hull = {pieces[i].hull};
        free(hull.owned);
    }
}
