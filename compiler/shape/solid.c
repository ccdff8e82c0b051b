#include "solid.h"

#include "compiler/cache/entries.h"
#include "runtime/geometry/reduce.h"

// The inner hull of a polyhedron may have this many vertices even if the vertex cap is lower.
constexpr uint32_t MIN_INNER_VERTEX_CAP = 96;

tn_solid tn_make_point_solid(const tn_vec3 *points, uint32_t count) {
    return (tn_solid){points, count, .digest = tn_hash(points, count * sizeof *points, 0)};
}

tn_solid tn_make_primitive_solid(tn_primitive primitive) {
    double sizes[] = {primitive.size.x, primitive.size.y, primitive.size.z, primitive.radius,
                      primitive.length};
    return (tn_solid){.primitive = primitive,
                      .digest = tn_hash(sizes, sizeof sizes, primitive.kind)};
}

static uint32_t get_vertex_cap(const tn_cooker *cooker) {
    return *cooker->db->vertex_cap.data;
}

static tn_hull_status build_hull(tn_cooker *cooker, uint32_t point_count, tn_hull *hull) {
    TN_ENSURE(cooker->db->arena, cooker->build_scratch,
              tn_get_hull_scratch_size(point_count) / sizeof(uint64_t) + 1);
    return tn_hull_build(cooker->points.data, point_count, cooker->build_scratch.data, hull);
}

static void *reserve_reduce_scratch(tn_cooker *cooker, const tn_hull *hull) {
    TN_ENSURE(cooker->db->arena, cooker->reduce_scratch,
              tn_get_reduce_scratch_size(hull->vertex_count, TN_MAX_VERTEX_CAP) / sizeof(uint64_t) +
                  1);
    return cooker->reduce_scratch.data;
}

static tn_primitive scale_primitive(tn_primitive primitive, double scale) {
    return (tn_primitive){primitive.kind, tn_vec3_scale(primitive.size, scale),
                          primitive.radius * scale, primitive.length * scale};
}

// Fills `cooker->points`, and returns their number.
static uint32_t gather_points(tn_cooker *cooker, const tn_solid *solid, tn_conversion conversion) {
    TN_ENSURE(cooker->db->arena, cooker->points, solid->point_count + TN_MAX_VERTEX_CAP);
    if (!solid->points) {
        tn_primitive primitive = scale_primitive(solid->primitive, conversion.scale);
        return tn_get_enclosing_points(&primitive, get_vertex_cap(cooker), cooker->points.data);
    }
    for (uint32_t i = 0; i < solid->point_count; i++) {
        cooker->points.data[i] = tn_convert_point(conversion, solid->points[i]);
    }
    return solid->point_count;
}

static tn_mass compute_true_mass(const tn_solid *solid, double scale, const tn_hull *hull) {
    tn_primitive primitive = scale_primitive(solid->primitive, scale);
    tn_mass exact = solid->points ? (tn_mass){} : tn_compute_primitive_mass(&primitive);
    // A primitive whose volume underflows uses the mass of the slab that replaced it.
    bool is_usable = exact.mass > TN_HULL_MIN_SIZE * TN_HULL_MIN_SIZE * TN_HULL_MIN_SIZE;
    return is_usable ? exact : tn_compute_hull_mass(hull);
}

static const tn_cooked *write_reduced_hull(tn_cooker *cooker, const tn_hull *hull,
                                           const tn_oriented_bounds *solid_bounds) {
    tn_hull reduced;
    tn_hull_reduce(hull, get_vertex_cap(cooker), solid_bounds, reserve_reduce_scratch(cooker, hull),
                   &reduced);
    return tn_hull_cook(&reduced, cooker->output.data);
}

// Appends `solid` and `inner`, which may be nullptr, to the hull in the output.
static void write_true_solid(tn_cooker *cooker, tn_true_solid solid, const tn_hull *inner) {
    const tn_cooked *hull = (const void *)cooker->output.data;
    tn_true_solid *record = (void *)(cooker->output.data + hull->size / sizeof(uint64_t));
    solid.size = (uint32_t)sizeof solid + (inner ? tn_hull_cook(inner, record + 1)->size : 0);
    *record = solid;
}

// Independent of the order of the vertices and of the signs of zeros.
static uint64_t hash_vertices(const tn_hull *hull) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        tn_vec3 vertex = tn_vec3_add(hull->vertices[i], (tn_vec3){});
        sum += tn_hash(&vertex, sizeof vertex, 0);
    }
    return sum;
}

static void cook_polyhedron(tn_cooker *cooker, const tn_hull *hull, const tn_mat3 *rotation) {
    tn_oriented_bounds solid_bounds = tn_get_oriented_bounds(hull, rotation);
    write_reduced_hull(cooker, hull, &solid_bounds);
    uint32_t cap = get_vertex_cap(cooker);
    if (hull->vertex_count <= cap) {
        write_true_solid(cooker, (tn_true_solid){.kind = TN_SOLID_EXACT}, nullptr);
        return;
    }
    tn_hull inner;
    tn_hull_inscribe(hull, cap > MIN_INNER_VERTEX_CAP ? cap : MIN_INNER_VERTEX_CAP,
                     reserve_reduce_scratch(cooker, hull), &inner);
    write_true_solid(cooker,
                     (tn_true_solid){.kind = TN_SOLID_POLYHEDRON, .digest = hash_vertices(hull)},
                     &inner);
}

static bool build_ring_hull(tn_cooker *cooker, const tn_primitive *primitive, uint32_t max_vertices,
                            tn_hull *hull) {
    uint32_t point_count = tn_get_enclosing_points(primitive, max_vertices, cooker->points.data);
    return build_hull(cooker, point_count, hull) == TN_HULL_OK;
}

// Replaces the output with the smaller of two hulls within `solid_bounds`: a reduction of the
// finest ring hull, and the finest ring hull within the cap that needs none.
static void write_bounded_round_hull(tn_cooker *cooker, const tn_primitive *primitive,
                                     const tn_oriented_bounds *solid_bounds) {
    tn_hull hull;
    double volume = build_ring_hull(cooker, primitive, TN_MAX_VERTEX_CAP, &hull)
                        ? write_reduced_hull(cooker, &hull, solid_bounds)->volume
                        : HUGE_VAL;
    for (uint32_t cap = get_vertex_cap(cooker); cap >= 8; cap -= 2) {
        if (build_ring_hull(cooker, primitive, cap, &hull) && hull.vertex_count <= cap &&
            tn_is_overshoot_allowed(&hull, solid_bounds)) {
            if (tn_compute_hull_volume(&hull) < volume) {
                tn_hull_cook(&hull, cooker->output.data);
            }
            return;
        }
    }
}

// `hull` is the ring hull for the vertex cap.
static void cook_round_solid(tn_cooker *cooker, const tn_primitive *primitive, const tn_hull *hull,
                             const tn_mat3 *rotation) {
    tn_vec3 half_size = {tn_get_support_distance(primitive, rotation->x),
                         tn_get_support_distance(primitive, rotation->y),
                         tn_get_support_distance(primitive, rotation->z)};
    tn_oriented_bounds solid_bounds = {*rotation, {tn_vec3_negate(half_size), half_size}};
    write_reduced_hull(cooker, hull, &solid_bounds);
    if (get_vertex_cap(cooker) >= 8 && !tn_is_overshoot_allowed(hull, &solid_bounds)) {
        write_bounded_round_hull(cooker, primitive, &solid_bounds);
    }
    tn_hull inner;
    if (build_hull(cooker, tn_get_surface_points(primitive, cooker->points.data), &inner) !=
        TN_HULL_OK) {
        // The radius is at the builder's lower limit, where culling can't resolve the difference.
        write_true_solid(cooker, (tn_true_solid){.kind = TN_SOLID_EXACT}, nullptr);
        return;
    }
    tn_true_solid solid = {
        .kind = primitive->kind == TN_PRIMITIVE_CYLINDER ? TN_SOLID_CYLINDER : TN_SOLID_CAPSULE,
        .radius = fabs(primitive->radius),
        .half_length = primitive->kind == TN_PRIMITIVE_SPHERE ? 0 : fabs(primitive->length) / 2};
    write_true_solid(cooker, solid, &inner);
}

static tn_hull_status cook_solid_hull(tn_cooker *cooker, const tn_solid *solid,
                                      tn_conversion conversion, const tn_mat3 *rotation,
                                      tn_hull_with_mass *result) {
    if (solid->point_count > TN_HULL_MAX_POINTS) {
        return TN_HULL_TOO_MANY_POINTS;
    }
    tn_hull hull;
    tn_hull_status status = build_hull(cooker, gather_points(cooker, solid, conversion), &hull);
    if (status != TN_HULL_OK) {
        return status;
    }
    size_t max_size = 2 * tn_get_max_cooked_size(TN_MAX_VERTEX_CAP) + sizeof(tn_true_solid);
    TN_ENSURE(cooker->db->arena, cooker->output, max_size / sizeof(uint64_t));
    result->mass = compute_true_mass(solid, conversion.scale, &hull);
    result->hull = (const void *)cooker->output.data;
    if (solid->points || solid->primitive.kind == TN_PRIMITIVE_BOX) {
        cook_polyhedron(cooker, &hull, rotation);
    } else {
        tn_primitive primitive = scale_primitive(solid->primitive, conversion.scale);
        cook_round_solid(cooker, &primitive, &hull, rotation);
    }
    return TN_HULL_OK;
}

static uint32_t store_hull(tn_builder *db, const tn_cooked *hull) {
    const uint64_t *block = (const void *)hull;
    uint32_t size = hull->size + tn_get_true_solid(hull)->size;
    uint32_t start = TN_INTERN_RUN(db, hull_words, block, size / (uint32_t)sizeof *block);
    return TN_INTERN(db, hulls, &start);
}

// A rotation that only permutes the axes leaves the bounding box as it is, so it becomes the
// identity, and such pieces share a hull.
static tn_mat3 get_bounds_rotation(tn_quat rotation) {
    tn_mat3 matrix = tn_quat_to_mat3(rotation);
    const tn_vec3 rows[] = {matrix.x, matrix.y, matrix.z};
    for (size_t i = 0; i < TN_COUNT_OF(rows); i++) {
        if (fabs(rows[i].x) + fabs(rows[i].y) + fabs(rows[i].z) > 1 + 1e-12) {
            return matrix;
        }
    }
    return (tn_mat3){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
}

static tn_cooked_solid cook_or_load_cached(tn_cooker *cooker, const tn_solid *solid,
                                           tn_conversion conversion, const tn_mat3 *rotation,
                                           uint64_t key) {
    tn_cache *cache = solid->point_count >= TN_MIN_CACHED_POINT_COUNT ? cooker->cache : nullptr;
    tn_hull_with_mass result;
    if (!cache || !tn_get_hull(cache, cooker->db->arena, key, &result)) {
        tn_hull_status status = cook_solid_hull(cooker, solid, conversion, rotation, &result);
        if (status != TN_HULL_OK) {
            return (tn_cooked_solid){.key = key, .status = status};
        }
        if (cache) {
            tn_put_hull(cache, cooker->db->arena, key, result);
        }
    }
    return (tn_cooked_solid){key, TN_HULL_OK, store_hull(cooker->db, result.hull), result.mass};
}

tn_cooked_solid tn_cook_solid(tn_cooker *cooker, const tn_solid *solid, tn_conversion conversion,
                              tn_quat rotation) {
    tn_mat3 axes = get_bounds_rotation(rotation);
    double options[] = {conversion.scale, conversion.is_z_up, get_vertex_cap(cooker)};
    uint64_t key = tn_hash(options, sizeof options, tn_hash(&axes, sizeof axes, solid->digest));
    tn_probe probe = {.hash = tn_hash_keyed_word(key)};
    for (uint32_t id; (id = tn_find_next_in_index(&cooker->index, &probe)) != TENON_NONE;) {
        if (cooker->cooked.data[id].key == key) {
            return cooker->cooked.data[id];
        }
    }
    tn_cooked_solid cooked = cook_or_load_cached(cooker, solid, conversion, &axes, key);
    tn_add_to_index(cooker->db->arena, &cooker->index, probe.hash, cooker->cooked.count);
    TN_PUSH(cooker->db->arena, cooker->cooked, cooked);
    return cooked;
}
