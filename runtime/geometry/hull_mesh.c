#include "hull_mesh.h"

#include <string.h>

#include "simd_double2.h"

// Up to this many points, outside sets cost more to maintain than they save.
#define MESH_FEW_POINTS 64
#define MESH_BATCH 32

void tn_mesh_lay_out(tn_mesh *mesh, tn_scratch *scratch, size_t max_points) {
    // Branchless appends write one element past the end of each list.
    size_t max_triangles = 2 * max_points + 4;
    TN_SCRATCH_ARRAY(scratch, mesh->points, max_points);
    TN_SCRATCH_ARRAY(scratch, mesh->triangles, max_triangles);
    TN_SCRATCH_ARRAY(scratch, mesh->free_slots, max_triangles);
    TN_SCRATCH_ARRAY(scratch, mesh->horizon, max_points + 4);
    TN_SCRATCH_ARRAY(scratch, mesh->queue, max_triangles);
    TN_SCRATCH_ARRAY(scratch, mesh->list, max_points + 1);
    TN_SCRATCH_ARRAY(scratch, mesh->heads, max_points + 1);
    mesh->queue_capacity = (uint32_t)max_triangles;
}

// Integers modulo 2^64. When a floating-point determinant is inconclusive because large terms
// cancel, it is known to be small, so its low 64 bits give it exactly.
typedef struct modular_vector {
    uint64_t x, y, z;
} modular_vector;

static modular_vector make_modular_vector(tn_vec3 v) {
    return (modular_vector){(uint64_t)(int64_t)v.x, (uint64_t)(int64_t)v.y, (uint64_t)(int64_t)v.z};
}

static double convert_from_modular(uint64_t bits) {
    int64_t value;
    memcpy(&value, &bits, sizeof value);
    return (double)value;
}

static inline modular_vector compute_modular_cross(tn_vec3 first, tn_vec3 second) {
    modular_vector a = make_modular_vector(first);
    modular_vector b = make_modular_vector(second);
    return (modular_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

TN_NOINLINE static bool is_exactly_above(const tn_mesh *mesh, const tn_triangle *triangle,
                                         const tn_vec3 *point) {
    tn_vec3 a = mesh->points[triangle->corners[0]].position;
    tn_vec3 ab = tn_vec3_sub(mesh->points[triangle->corners[1]].position, a);
    tn_vec3 ac = tn_vec3_sub(mesh->points[triangle->corners[2]].position, a);
    tn_vec3 ap = tn_vec3_sub(*point, a);
    // The differences are exact and at most 2^36, which keeps the error here below 2^60.
    double estimate = tn_vec3_dot(tn_vec3_cross(ab, ac), ap);
    if (fabs(estimate) > 0x1p61) {
        return estimate > 0;
    }
    modular_vector normal = compute_modular_cross(ab, ac);
    modular_vector offset = make_modular_vector(ap);
    return convert_from_modular(normal.x * offset.x + normal.y * offset.y + normal.z * offset.z) >
           0;
}

// The pole of the plane through `a`, `b` and `c`, with a relative error of 2^-33 even for a sliver.
static inline tn_vec3 compute_pole(tn_vec3 a, tn_vec3 b, tn_vec3 c) {
    tn_vec3 ab = tn_vec3_sub(b, a);
    tn_vec3 ac = tn_vec3_sub(c, a);
    tn_vec3 normal = tn_vec3_cross(ab, ac);
    if (TN_UNLIKELY(fabs(normal.x) + fabs(normal.y) + fabs(normal.z) < 0x1p56)) {
        modular_vector exact = compute_modular_cross(ab, ac);
        normal = (tn_vec3){convert_from_modular(exact.x), convert_from_modular(exact.y),
                           convert_from_modular(exact.z)};
    }
    return tn_vec3_scale(normal, 1 / tn_vec3_dot(normal, a));
}

static inline void set_triangle(tn_triangle *triangle, const tn_mesh_point *points, uint32_t a,
                                uint32_t b, uint32_t c) {
    triangle->pole = compute_pole(points[a].position, points[b].position, points[c].position);
    triangle->corners[0] = a;
    triangle->corners[1] = b;
    triangle->corners[2] = c;
    triangle->outside = TN_MESH_NONE;
    triangle->farthest = 0;
    triangle->farthest_excess = 0;
    triangle->is_deleted = false;
}

// A point's excess is dot(pole, point) - 1. `excesses` is NULL, or has it for every triangle.
static inline bool is_above(const tn_mesh *mesh, uint32_t slot, const tn_vec3 *point,
                            const double *excesses) {
    const tn_triangle *triangle = &mesh->triangles[slot];
    double excess = excesses ? excesses[slot] : tn_vec3_dot(triangle->pole, *point) - 1;
    return TN_UNLIKELY(fabs(excess) < TN_MESH_EPSILON) ? is_exactly_above(mesh, triangle, point)
                                                       : excess > 0;
}

// Visibility tests are unpredictable, so the loops in this file are branchless. They also load
// before they store, because a load can stall on a store whose address is not yet known.
static TN_ALWAYS_INLINE void open_mesh_hole(tn_mesh *mesh, uint32_t first, tn_vec3 apex,
                                            const double *excesses) {
    tn_triangle *triangles = mesh->triangles;
    uint32_t *free_slots = mesh->free_slots;
    uint32_t *horizon = mesh->horizon;
    size_t next = mesh->free_count;
    size_t end = next + 1;
    size_t horizon_count = 0;
    free_slots[next] = first;
    triangles[first].is_deleted = true;
    for (; next < end; next++) {
        const uint32_t *twins = triangles[free_slots[next]].twins;
        uint32_t a = twins[0], b = twins[1], c = twins[2];
        bool sees_a = is_above(mesh, a / 4, &apex, excesses);
        bool sees_b = is_above(mesh, b / 4, &apex, excesses);
        bool sees_c = is_above(mesh, c / 4, &apex, excesses);
        size_t after_a = end + (sees_a != triangles[a / 4].is_deleted);
        size_t after_b = after_a + (sees_b != triangles[b / 4].is_deleted);
        size_t after_c = after_b + (sees_c != triangles[c / 4].is_deleted);
        triangles[a / 4].is_deleted = sees_a;
        triangles[b / 4].is_deleted = sees_b;
        triangles[c / 4].is_deleted = sees_c;
        free_slots[end] = a / 4;
        free_slots[after_a] = b / 4;
        free_slots[after_b] = c / 4;
        end = after_c;
        horizon[horizon_count] = a;
        horizon_count += !sees_a;
        horizon[horizon_count] = b;
        horizon_count += !sees_b;
        horizon[horizon_count] = c;
        horizon_count += !sees_c;
    }
    mesh->free_count = (uint32_t)end;
    mesh->horizon_count = (uint32_t)horizon_count;
}

void tn_mesh_open_hole(tn_mesh *mesh, uint32_t first, tn_vec3 apex) {
    open_mesh_hole(mesh, first, apex, NULL);
}

void tn_mesh_fill_hole(tn_mesh *mesh, uint32_t apex) {
    tn_triangle *triangles = mesh->triangles;
    tn_mesh_point *points = mesh->points;
    uint32_t *horizon = mesh->horizon;
    uint32_t horizon_count = mesh->horizon_count;
    // A hole has at most two more edges than it had triangles.
    if (mesh->free_count < horizon_count) {
        for (int i = 0; i < 2; i++) {
            triangles[mesh->slot_count].is_queued = false;
            mesh->free_slots[mesh->free_count++] = mesh->slot_count++;
        }
    }
    mesh->free_count -= horizon_count;
    const uint32_t *slots = mesh->free_slots + mesh->free_count;
    for (uint32_t i = 0; i < horizon_count; i++) {
        uint32_t edge = horizon[i];
        uint32_t slot = slots[i];
        tn_triangle *neighbor = &triangles[edge / 4];
        uint32_t start = neighbor->corners[tn_get_next_side(edge % 4)];
        set_triangle(&triangles[slot], points, start, neighbor->corners[edge % 4], apex);
        triangles[slot].twins[0] = edge;
        neighbor->twins[edge % 4] = 4 * slot;
        points[start].tag = slot;
        horizon[i] = slot;
    }
    for (uint32_t i = 0; i < horizon_count; i++) {
        uint32_t slot = horizon[i];
        uint32_t following = points[triangles[slot].corners[1]].tag;
        triangles[slot].twins[1] = 4 * following + 2;
        triangles[following].twins[2] = 4 * slot + 1;
    }
}

static void make_tetrahedron(tn_mesh *mesh, const uint32_t simplex[4]) {
    static const uint8_t corners[4][3] = {{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}};
    static const uint8_t twins[4][3] = {{4, 8, 12}, {0, 14, 9}, {1, 6, 13}, {2, 10, 5}};
    for (uint32_t i = 0; i < 4; i++) {
        tn_triangle *triangle = &mesh->triangles[i];
        set_triangle(triangle, mesh->points, simplex[corners[i][0]], simplex[corners[i][1]],
                     simplex[corners[i][2]]);
        for (int side = 0; side < 3; side++) {
            triangle->twins[side] = twins[i][side];
        }
        triangle->is_queued = false;
        mesh->horizon[i] = i;
    }
    mesh->slot_count = mesh->horizon_count = 4;
    mesh->free_count = 0;
}

typedef struct triangle_queue {
    uint32_t front;
    uint32_t back;
} triangle_queue;

static inline uint32_t advance_queue_index(const tn_mesh *mesh, uint32_t index, bool moves) {
    index += moves;
    return index == mesh->queue_capacity ? 0 : index;
}

// Adds `orphan` to the outside set of the new triangle `horizon[index]`, if its excess is greater
// than `tolerance`. The masks are branchless selects.
static inline void assign_orphan(tn_mesh *mesh, uint32_t orphan, double index, double pole_dot,
                                 double tolerance) {
    tn_triangle *triangle = &mesh->triangles[mesh->horizon[(int32_t)index]];
    float excess = (float)(pole_dot - 1);
    uint32_t outside = triangle->outside;
    uint32_t farthest = triangle->farthest;
    float farthest_excess = triangle->farthest_excess;
    mesh->points[orphan].next = outside;
    triangle->outside = outside ^ ((outside ^ orphan) & (0U - (pole_dot - 1 > tolerance)));
    triangle->farthest = farthest ^ ((farthest ^ orphan) & (0U - (excess > farthest_excess)));
    triangle->farthest_excess = farthest_excess > excess ? farthest_excess : excess;
}

// Iterates over the concatenation of the lists that start at `heads`.
typedef struct orphan_iterator {
    uint32_t orphan;
    const uint32_t *heads;
} orphan_iterator;

static inline uint32_t take_orphan(const tn_mesh *mesh, orphan_iterator *iterator) {
    uint32_t orphan = iterator->orphan;
    uint32_t next = mesh->points[orphan].next;
    uint32_t has_ended = next == TN_MESH_NONE;
    iterator->orphan = next & (*iterator->heads | (has_ended - 1));
    iterator->heads += has_ended;
    return orphan;
}

// Assigns each orphan to the new triangle that it is farthest above, or discards it. The cache
// misses of the list traversal overlap with the arithmetic for the previous two orphans.
static inline void assign_orphan_batch(tn_mesh *mesh, orphan_iterator *iterator, double tolerance) {
    uint32_t orphans[MESH_BATCH];
    double indices[MESH_BATCH];
    double pole_dots[MESH_BATCH];
    uint32_t count = 0;
    for (uint32_t i = 0; i < MESH_BATCH && iterator->orphan != TN_MESH_NONE; i += 2) {
        orphans[i] = take_orphan(mesh, iterator);
        bool has_second = iterator->orphan != TN_MESH_NONE;
        orphans[i + 1] = has_second ? take_orphan(mesh, iterator) : orphans[i];
        count += 1U + has_second;
        tn_vec3x2 both = tn_vec3x2_make(&mesh->points[orphans[i]].position,
                                        &mesh->points[orphans[i + 1]].position);
        tn_double2 index = tn_double2_splat(0);
        tn_argmax2 argmax = {index, index};
        for (uint32_t k = 0; k < mesh->horizon_count; k++) {
            tn_argmax2_update(
                &argmax, tn_vec3x2_dot_vec3(both, mesh->triangles[mesh->horizon[k]].pole), index);
            index = tn_double2_add(index, tn_double2_splat(1));
        }
        indices[i] = tn_double2_get_first(argmax.index);
        indices[i + 1] = tn_double2_get_second(argmax.index);
        pole_dots[i] = tn_double2_get_first(argmax.value);
        pole_dots[i + 1] = tn_double2_get_second(argmax.value);
    }
    for (uint32_t i = 0; i < count; i++) {
        assign_orphan(mesh, orphans[i], indices[i], pole_dots[i], tolerance);
    }
}

// The last apex is one of the orphans. It is discarded, since it is above none of the new
// triangles.
static void assign_orphans(tn_mesh *mesh, double tolerance, triangle_queue *queue) {
    orphan_iterator iterator = {mesh->heads[0], mesh->heads + 1};
    while (iterator.orphan != TN_MESH_NONE) {
        assign_orphan_batch(mesh, &iterator, tolerance);
    }
    uint32_t back = queue->back;
    for (uint32_t k = 0, end = mesh->horizon_count; k < end; k++) {
        uint32_t slot = mesh->horizon[k];
        tn_triangle *triangle = &mesh->triangles[slot];
        bool joins = (triangle->outside != TN_MESH_NONE) & !triangle->is_queued;
        triangle->is_queued |= joins;
        mesh->queue[back] = slot;
        back = advance_queue_index(mesh, back, joins);
    }
    queue->back = back;
}

// Saves the heads of the removed triangles' outside sets, before their slots are reused.
static void collect_orphans(tn_mesh *mesh, uint32_t first_free) {
    uint32_t *heads = mesh->heads;
    size_t lists = 0;
    for (uint32_t i = first_free, end = mesh->free_count; i < end; i++) {
        uint32_t head = mesh->triangles[mesh->free_slots[i]].outside;
        heads[lists] = head;
        lists += head != TN_MESH_NONE;
    }
    heads[lists] = TN_MESH_NONE;
}

// The incremental algorithm: each point is tested against every triangle.
static void build_small_mesh(tn_mesh *mesh, uint32_t count, const uint32_t simplex[4],
                             double tolerance) {
    tn_triangle *triangles = mesh->triangles;
    double excesses[2 * MESH_FEW_POINTS];
    uint32_t pending_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        mesh->list[pending_count] = i;
        pending_count +=
            (i != simplex[0]) & (i != simplex[1]) & (i != simplex[2]) & (i != simplex[3]);
    }
    for (uint32_t i = 0; i < pending_count; i++) {
        uint32_t apex = mesh->list[i];
        tn_vec3 position = mesh->points[apex].position;
        tn_argmax2 argmax = {tn_double2_splat(0), tn_double2_splat(0)};
        tn_double2 index = tn_double2_make(0, 1);
        for (uint32_t slot = 0; slot < mesh->slot_count; slot += 2) {
            tn_double2 pole_dot =
                tn_double2_dot(&triangles[slot].pole, &triangles[slot + 1].pole, &position);
            tn_double2 excess = tn_double2_sub(pole_dot, tn_double2_splat(1));
            memcpy(&excesses[slot], &excess, sizeof excess);
            tn_argmax2_update(&argmax, pole_dot, index);
            index = tn_double2_add(index, tn_double2_splat(2));
        }
        uint32_t highest;
        if (tn_argmax2_reduce(&argmax, &highest) - 1 > tolerance) {
            open_mesh_hole(mesh, highest, position, excesses);
            tn_mesh_fill_hole(mesh, apex);
            for (uint32_t k = 0; k < mesh->free_count; k++) {
                triangles[mesh->free_slots[k]].pole = (tn_vec3){0, 0, 0};
            }
        }
    }
}

void tn_mesh_build(tn_mesh *mesh, uint32_t count, const uint32_t simplex[4], double tolerance) {
    triangle_queue queue = {0, 0};
    make_tetrahedron(mesh, simplex);
    if (count <= MESH_FEW_POINTS) {
        build_small_mesh(mesh, count, simplex, tolerance);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        mesh->points[i].next = i + 1;
    }
    mesh->points[count - 1].next = TN_MESH_NONE;
    mesh->heads[0] = 0;
    mesh->heads[1] = TN_MESH_NONE;
    assign_orphans(mesh, tolerance, &queue);
    while (queue.front != queue.back) {
        uint32_t slot = mesh->queue[queue.front];
        queue.front = advance_queue_index(mesh, queue.front, true);
        tn_triangle *triangle = &mesh->triangles[slot];
        triangle->is_queued = false;
        if (triangle->is_deleted || triangle->outside == TN_MESH_NONE) {
            continue;
        }
        uint32_t apex = triangle->farthest;
        uint32_t first_free = mesh->free_count;
        tn_mesh_open_hole(mesh, slot, mesh->points[apex].position);
        collect_orphans(mesh, first_free);
        tn_mesh_fill_hole(mesh, apex);
        assign_orphans(mesh, tolerance, &queue);
    }
}

uint32_t tn_mesh_list_vertices(tn_mesh *mesh, uint32_t count, const uint32_t **list) {
    tn_mesh_point *points = mesh->points;
    for (uint32_t i = 0; i < count; i++) {
        points[i].tag = 0;
    }
    for (uint32_t slot = 0; slot < mesh->slot_count; slot++) {
        const tn_triangle *triangle = &mesh->triangles[slot];
        if (!triangle->is_deleted) {
            points[triangle->corners[0]].tag = 1;
            points[triangle->corners[1]].tag = 1;
            points[triangle->corners[2]].tag = 1;
        }
    }
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t is_corner = points[i].tag;
        points[i].tag = listed;
        points[i].next = TN_MESH_NONE;
        mesh->list[listed] = i;
        listed += is_corner;
    }
    *list = mesh->list;
    return listed;
}
