#include "primitive.h"

#include "../base/portable_math.h"

#define PRIMITIVE_PI 3.14159265358979323846

static tn_mass compute_box_mass(tn_vec3 size) {
    double volume = size.x * size.y * size.z;
    tn_vec3 square = {size.x * size.x, size.y * size.y, size.z * size.z};
    tn_vec3 sums = {square.y + square.z, square.x + square.z, square.x + square.y};
    return (tn_mass){.mass = volume, .moments = tn_vec3_scale(sums, volume / 12)};
}

static double get_straight_length(const tn_primitive *primitive) {
    return primitive->kind == TN_PRIMITIVE_SPHERE ? 0 : primitive->length;
}

tn_mass tn_compute_primitive_mass(const tn_primitive *primitive) {
    if (primitive->kind == TN_PRIMITIVE_BOX) {
        return compute_box_mass(primitive->size);
    }
    double r = primitive->radius;
    double length = get_straight_length(primitive);
    double tube = PRIMITIVE_PI * r * r * length;
    double ends = primitive->kind == TN_PRIMITIVE_CYLINDER ? 0 : PRIMITIVE_PI * r * r * r * 4 / 3;
    double along = (tube / 2 + ends * 2 / 5) * r * r;
    // The center of a half ball is 3/8 of its radius from its flat side.
    double across = tube * (r * r / 4 + length * length / 12) +
                    ends * (r * r * 2 / 5 + length * length / 4 + length * r * 3 / 8);
    return (tn_mass){.mass = tube + ends, .moments = {across, along, across}};
}

// A round primitive is enclosed by `rings` rings of points on each side of its center. Seen along Y
// or from the side, they form polygons that circumscribe its silhouette.
typedef struct primitive_ring {
    double radius; // the apothem
    double height;
} primitive_ring;

// Ring 0 is nearest to the center.
static primitive_ring compute_ring(const tn_primitive *primitive, uint32_t rings, uint32_t ring) {
    double half_length = get_straight_length(primitive) / 2;
    if (primitive->kind == TN_PRIMITIVE_CYLINDER) {
        return (primitive_ring){primitive->radius, half_length};
    }
    double half_step = 45.0 / rings;
    double latitude = (2 * ring + 1) * half_step;
    double circumradius = primitive->radius / tn_cos(half_step);
    return (primitive_ring){
        ring == 0 ? primitive->radius : circumradius * tn_cos(latitude),
        half_length + (ring + 1 == rings ? primitive->radius : circumradius * tn_sin(latitude))};
}

// Up to a constant factor.
static double compute_ring_volume(const tn_primitive *primitive, uint32_t rings, uint32_t sides) {
    primitive_ring below = {primitive->radius, 0};
    double sum = 0;
    for (uint32_t i = 0; i < rings; i++) {
        primitive_ring above = compute_ring(primitive, rings, i);
        double both = above.radius + below.radius;
        sum += (above.height - below.height) * (both * both - above.radius * below.radius);
        below = above;
    }
    return sum * sides * tn_tan(180.0 / sides);
}

static uint32_t find_tightest_ring_count(const tn_primitive *primitive, uint32_t pairs) {
    uint32_t best = 1;
    for (uint32_t rings = 2;
         primitive->kind != TN_PRIMITIVE_CYLINDER && rings * rings <= pairs && pairs / rings >= 3;
         rings++) {
        if (compute_ring_volume(primitive, rings, pairs / rings) <
            compute_ring_volume(primitive, best, pairs / best)) {
            best = rings;
        }
    }
    return best;
}

uint32_t tn_get_enclosing_points(const tn_primitive *primitive, uint32_t max_vertices,
                                 tn_vec3 points[TN_MAX_VERTEX_CAP]) {
    uint32_t count = 0;
    if (primitive->kind == TN_PRIMITIVE_BOX) {
        tn_vec3 half = tn_vec3_scale(primitive->size, 0.5);
        for (; count < 8; count++) {
            points[count] = (tn_vec3){count & 1 ? half.x : -half.x, count & 2 ? half.y : -half.y,
                                      count & 4 ? half.z : -half.z};
        }
        return count;
    }
    uint32_t pairs = max_vertices < 6 ? 3 : max_vertices / 2;
    uint32_t rings = find_tightest_ring_count(primitive, pairs);
    uint32_t sides = pairs / rings;
    for (uint32_t i = 0; i < rings; i++) {
        primitive_ring ring = compute_ring(primitive, rings, i);
        for (uint32_t side = 0; side < sides; side++) {
            double angle = (2 * side + 1) * 180.0 / sides;
            double x = ring.radius * (tn_cos(angle) / tn_cos(180.0 / sides));
            double z = ring.radius * (tn_sin(angle) / tn_cos(180.0 / sides));
            points[count++] = (tn_vec3){x, ring.height, z};
            points[count++] = (tn_vec3){x, -ring.height, z};
        }
    }
    return count;
}

uint32_t tn_get_surface_points(const tn_primitive *primitive, tn_vec3 points[TN_MAX_VERTEX_CAP]) {
    bool is_cylinder = primitive->kind == TN_PRIMITIVE_CYLINDER;
    uint32_t ring_count = is_cylinder ? 1 : 4;
    uint32_t count = 0;
    for (uint32_t ring = 0; ring < ring_count; ring++) {
        double radius = primitive->radius * tn_cos(30.0 * ring);
        double height =
            get_straight_length(primitive) / 2 + primitive->radius * tn_sin(30.0 * ring);
        uint32_t side_count = is_cylinder ? 32 : ring < 3 ? 16 : 1; // the last ring is the pole
        for (uint32_t side = 0; side < side_count; side++) {
            double angle = side * 360.0 / side_count;
            tn_vec3 point = {radius * tn_cos(angle), height, radius * tn_sin(angle)};
            points[count++] = point;
            points[count++] = (tn_vec3){point.x, -height, point.z};
        }
    }
    return count;
}

double tn_get_support_distance(const tn_primitive *primitive, tn_vec3 direction) {
    double radial = primitive->kind == TN_PRIMITIVE_CYLINDER
                        ? sqrt(direction.x * direction.x + direction.z * direction.z)
                        : 1;
    return primitive->radius * radial + fabs(direction.y) * get_straight_length(primitive) / 2;
}
