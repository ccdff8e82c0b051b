// The public accessors and queries of a shape.
#include "../base/error.h"
#include "../base/hash.h"
#include "../geometry/pieces.h"
#include "shape.h"

_Static_assert(TENON_MAX_HULL_VERTICES == TN_MAX_VERTEX_CAP &&
                   TENON_MAX_HULL_FACES == 2 * TN_MAX_VERTEX_CAP - 4,
               "callers size their arrays by these");

// A piece as the API numbers it.
typedef struct listed_piece {
    tn_piece_use use;
    tn_placed placed;
} listed_piece;

static uint32_t count_pieces(const tenon_shape *shape) {
    return shape->groups.count > 0 ? shape->groups.count : shape->placed.count;
}

static bool is_listed(const tenon_shape *shape, uint32_t index) {
    return index < count_pieces(shape) + shape->plan.dropped.count;
}

static listed_piece list_piece(const tenon_shape *shape, uint32_t index) {
    const tn_plan *plan = &shape->plan;
    listed_piece piece;
    if (index >= count_pieces(shape)) {
        piece.use = plan->dropped.data[index - count_pieces(shape)];
        tn_place_piece(shape->db, tn_get_posed_part(plan, piece.use.part), piece.use.piece,
                       &piece.placed);
        return piece;
    }
    tn_piece_group group =
        shape->groups.count > 0 ? shape->groups.data[index] : (tn_piece_group){index, TENON_NONE};
    piece = (listed_piece){plan->active.data[group.first], shape->placed.data[group.first]};
    if (group.hull != TENON_NONE) {
        const tn_posed_part *host = plan->parts.data;
        piece.use.fate = TENON_PIECE_JOINED;
        tn_place_hull((const tn_cooked *)(shape->joined_hulls.data + group.hull), &host->matrix,
                      host->pose.position, &piece.placed);
    }
    return piece;
}

tenon_status tenon_shape_get(const tenon_shape *shape, tenon_shape_info *info) {
    TN_TRY(TN_CHECK_GET(true, info));
    info->host = shape->plan.host;
    info->piece_count = count_pieces(shape);
    info->dropped_count = shape->plan.dropped.count;
    info->hidden_count = shape->plan.hidden.count;
    info->mass = shape->mass.mass;
    tn_vec3_store(shape->mass.center, info->center);
    tn_mat3 inertia = tn_get_inertia_tensor(&shape->mass);
    tn_vec3_store(inertia.x, info->inertia);
    tn_vec3_store(inertia.y, info->inertia + 3);
    tn_vec3_store(inertia.z, info->inertia + 6);
    return TENON_OK;
}

void tenon_shape_bounds(const tenon_shape *shape, double *low, double *high) {
    tn_bounds all = {{0, 0, 0}, {0, 0, 0}};
    for (uint32_t i = 0; i < count_pieces(shape); i++) {
        listed_piece piece = list_piece(shape, i);
        tn_bounds bounds = tn_compute_placed_bounds(&piece.placed, 1);
        all = i == 0 ? bounds : tn_bounds_join(&all, &bounds);
    }
    tn_vec3_store(all.low, low);
    tn_vec3_store(all.high, high);
}

static uint64_t hash_vectors(uint64_t hash, tn_vec3 a, tn_vec3 b, tn_vec3 c, tn_vec3 d) {
    double numbers[12];
    tn_vec3_store(a, numbers);
    tn_vec3_store(b, numbers + 3);
    tn_vec3_store(c, numbers + 6);
    tn_vec3_store(d, numbers + 9);
    return tn_hash(numbers, sizeof numbers, hash);
}

uint64_t tenon_shape_fingerprint(const tenon_shape *shape) {
    const tn_mass *body = &shape->mass;
    uint64_t hash =
        hash_vectors(0, (tn_vec3){body->mass, 0, 0}, body->center, body->moments, body->products);
    for (uint32_t i = 0; i < count_pieces(shape); i++) {
        tn_placed piece = list_piece(shape, i).placed;
        hash = tn_hash(piece.hull, piece.hull->size, hash);
        hash = hash_vectors(hash, piece.rotation.x, piece.rotation.y, piece.rotation.z,
                            piece.position);
    }
    return hash;
}

tenon_status tenon_shape_piece(const tenon_shape *shape, uint32_t piece, tenon_piece_info *info) {
    TN_TRY(TN_CHECK_GET(is_listed(shape, piece), info));
    listed_piece listed = list_piece(shape, piece);
    tn_piece_use use = listed.use;
    tn_pose pose = {listed.placed.position, TN_QUAT_IDENTITY};
    info->fate = use.fate;
    info->part = use.part;
    info->hull = TENON_NONE;
    if (use.fate != TENON_PIECE_JOINED) {
        info->hull = use.piece->hull;
        pose.rotation =
            tn_get_piece_rotation(shape->db, tn_get_posed_part(&shape->plan, use.part), use.piece);
    }
    tn_export_pose(pose, &info->pose);
    return TENON_OK;
}

static void export_hull(const tn_cooked *cooked, tenon_hull *hull) {
    hull->vertex_count = cooked->vertex_count;
    hull->face_count = cooked->face_count;
    hull->volume = cooked->volume;
    hull->vertices = (const double *)tn_get_cooked_vertices(cooked);
    hull->planes = (const double *)tn_get_cooked_planes(cooked);
    hull->face_starts = tn_get_cooked_face_starts(cooked);
    hull->corners = tn_get_cooked_corners(cooked);
}

uint32_t tenon_hull_count(const tenon_db *db) {
    return db->hulls.count;
}

tenon_status tenon_hull_get(const tenon_db *db, uint32_t id, tenon_hull *hull) {
    TN_TRY(TN_CHECK_GET(id < db->hulls.count, hull));
    export_hull(tn_get_cooked_hull(db, id), hull);
    return TENON_OK;
}

tenon_status tenon_shape_piece_hull(const tenon_shape *shape, uint32_t piece, tenon_hull *hull) {
    TN_TRY(TN_CHECK_GET(is_listed(shape, piece), hull));
    export_hull(list_piece(shape, piece).placed.hull, hull);
    return TENON_OK;
}

// Places `piece`, and checks that `capacity` is enough for its planes or its vertices.
static tenon_status place_piece_checked(const tenon_shape *shape, uint32_t piece,
                                        bool is_for_planes, uint32_t capacity, tn_placed *placed) {
    if (!is_listed(shape, piece)) {
        return TENON_BAD_ID;
    }
    *placed = list_piece(shape, piece).placed;
    uint32_t count = is_for_planes ? placed->hull->face_count : placed->hull->vertex_count;
    return capacity < count ? TENON_BUFFER_TOO_SMALL : TENON_OK;
}

tenon_status tenon_shape_vertices(const tenon_shape *shape, uint32_t piece, double *vertices,
                                  uint32_t capacity) {
    tn_placed placed;
    TN_TRY(place_piece_checked(shape, piece, false, capacity, &placed));
    for (uint32_t i = 0; i < placed.hull->vertex_count; i++) {
        tn_vec3_store(tn_get_placed_vertex(&placed, i), vertices + 3 * i);
    }
    return TENON_OK;
}

tenon_status tenon_shape_planes(const tenon_shape *shape, uint32_t piece, double *planes,
                                uint32_t capacity) {
    tn_placed placed;
    TN_TRY(place_piece_checked(shape, piece, true, capacity, &placed));
    for (uint32_t i = 0; i < placed.hull->face_count; i++) {
        tn_plane plane = tn_get_placed_plane(&placed, i);
        tn_vec3_store(plane.normal, planes + 4 * i);
        planes[4 * i + 3] = plane.offset + 0.0; // never -0
    }
    return TENON_OK;
}

// ---- Poses of parts and points ----

static bool is_in_object(const tn_plan *plan, uint32_t part) {
    return part - plan->host < plan->parts.count && tn_get_posed_part(plan, part)->shape;
}

tenon_status tenon_shape_part(const tenon_shape *shape, uint32_t part, tenon_placement *placement) {
    TN_TRY(TN_CHECK_GET(is_in_object(&shape->plan, part), placement));
    const tn_posed_part *posed = tn_get_posed_part(&shape->plan, part);
    tn_export_pose(posed->pose, &placement->pose);
    placement->model = tn_get_string(shape->db, posed->shape->model);
    return TENON_OK;
}

tenon_status tenon_shape_point(const tenon_shape *shape, uint32_t part, uint32_t point,
                               tenon_pose *pose) {
    if (!is_in_object(&shape->plan, part)) {
        return TENON_BAD_ID;
    }
    const tn_posed_part *posed = tn_get_posed_part(&shape->plan, part);
    tn_list points = tn_get_item_points(shape->db, posed->item);
    if (point >= points.count) {
        return TENON_BAD_ID;
    }
    tn_export_pose(tn_pose_compose(posed->pose, tn_get_joint_pose(shape->db, points.data[point])),
                   pose);
    return TENON_OK;
}

tenon_status tenon_shape_hidden(const tenon_shape *shape, uint32_t index, uint32_t *part,
                                uint32_t *point) {
    if (index >= shape->plan.hidden.count) {
        return TENON_BAD_ID;
    }
    *part = shape->plan.hidden.data[index].part;
    *point = shape->plan.hidden.data[index].point;
    return TENON_OK;
}

// ---- Ray, closest point and containment ----

static tenon_status report_miss(bool is_in_range, tenon_hit *hit) {
    if (!is_in_range) {
        return TENON_BAD_VALUE;
    }
    *hit = (tenon_hit){.size = hit->size, .part = TENON_NONE};
    return TENON_OK;
}

tenon_status tenon_shape_ray(const tenon_shape *shape, const double *from, const double *to,
                             tenon_hit *hit) {
    TN_TRY(TN_CHECK_GET(true, hit));
    tn_vec3 start = tn_vec3_load(from);
    tn_vec3 end = tn_vec3_load(to);
    tn_ray_hit found;
    if (!tn_cast_ray(shape->placed.data, shape->placed.count, start, end, &found)) {
        return report_miss(tn_vec3_is_finite(tn_vec3_sub(end, start)), hit);
    }
    hit->part = shape->plan.active.data[found.piece].part;
    hit->distance = tn_vec3_length(tn_vec3_sub(found.point, start));
    tn_vec3_store(found.point, hit->point);
    tn_vec3_store(found.normal, hit->normal);
    return TENON_OK;
}

tenon_status tenon_shape_closest(const tenon_shape *shape, const double *point, tenon_hit *hit) {
    TN_TRY(TN_CHECK_GET(true, hit));
    tn_vec3 position = tn_vec3_load(point);
    tn_closest found;
    if (!tn_find_closest(shape->placed.data, shape->placed.count, position, &found)) {
        // With pieces to find, a miss means that the square of the distance overflowed.
        return report_miss(tn_vec3_is_finite(position) && shape->placed.count == 0, hit);
    }
    hit->part = shape->plan.active.data[found.piece].part;
    hit->distance = found.distance;
    tn_vec3_store(found.point, hit->point);
    tn_vec3_store(tn_vec3_normalize(tn_vec3_sub(position, found.point)), hit->normal);
    return TENON_OK;
}

tenon_status tenon_shape_contains(const tenon_shape *shape, const double *point, uint32_t *part) {
    tn_vec3 position = tn_vec3_load(point);
    if (!tn_vec3_is_finite(position)) {
        return TENON_BAD_VALUE;
    }
    uint32_t piece;
    *part = tn_find_containing(shape->placed.data, shape->placed.count, position, &piece)
                ? shape->plan.active.data[piece].part
                : TENON_NONE;
    return TENON_OK;
}
