// The data structures of a shape. merge.c builds them, and shape_queries.c reads them.
#ifndef TN_SHAPE_SHAPE_H
#define TN_SHAPE_SHAPE_H

#include "../database/db.h"
#include "../geometry/cooked.h"
#include "../include/tenon/shape.h"

typedef struct tn_posed_part {
    tn_pose pose;
    tn_mat3 matrix;        // the same rotation
    const tn_shape *shape; // NULL for a part of another object
    uint32_t item;
    bool hides_points;
} tn_posed_part;

// One piece of one part.
typedef struct tn_piece_use {
    const tn_piece *piece;
    uint32_t part;
    tenon_piece_fate fate;
} tn_piece_use;

typedef struct tn_hidden_point {
    uint16_t part;
    uint16_t point;
} tn_hidden_point;

// The posed parts of an object and their selected pieces, before any geometry is computed.
typedef struct tn_plan {
    uint32_t host;
    TN_ARRAY(tn_posed_part) parts; // from the host on
    TN_ARRAY(tn_hidden_point) hidden;
    TN_ARRAY(tn_piece_use) active;
    TN_ARRAY(tn_piece_use) dropped;
} tn_plan;

// One piece of the shape after the piece limit is applied.
typedef struct tn_piece_group {
    uint32_t first; // an index into `active`
    uint32_t hull;  // an offset into `joined_hulls`, or TENON_NONE for an unmerged piece
} tn_piece_group;

struct tenon_shape {
    const tenon_db *db;
    tn_memory memory;
    tn_plan plan;
    tn_plan next_plan; // a merge that fails has modified only this

    TN_ARRAY(tn_placed) placed; // one for each active piece
    tn_mass mass;

    TN_ARRAY(tn_piece_group) groups; // empty unless the budget has joined pieces
    TN_ARRAY(uint64_t) joined_hulls;

    TN_ARRAY(uint64_t) scratch;
};

static inline bool tn_reserve_scratch(tenon_shape *shape, size_t size) {
    return TN_RESERVE(&shape->memory, shape->scratch, (size + 7) / 8);
}

static inline const tn_cooked *tn_get_cooked_hull(const tenon_db *db, uint32_t hull) {
    return (const tn_cooked *)(db->hull_words.data + db->hulls.data[hull]);
}

static inline tn_quat tn_load_rotation(const tenon_db *db, uint32_t vector) {
    const double *components = db->vectors.data[vector].data;
    return (tn_quat){components[0], components[1], components[2], components[3]};
}

static inline tn_pose tn_get_joint_pose(const tenon_db *db, uint32_t joint) {
    const uint32_t *value_ids = db->joints.data[joint].at;
    const double *values = db->values.data;
    return (tn_pose){{values[value_ids[0]], values[value_ids[1]], values[value_ids[2]]},
                     tn_load_rotation(db, tn_get_joint_rule(db, joint)->rotation)};
}

static inline const tn_posed_part *tn_get_posed_part(const tn_plan *plan, uint32_t part) {
    return &plan->parts.data[part - plan->host];
}

// From a part's space to the host's.
static inline tn_vec3 tn_transform_part_point(const tn_posed_part *part, tn_vec3 point) {
    return tn_vec3_add(tn_mat3_apply(&part->matrix, point), part->pose.position);
}

static inline tn_quat tn_get_piece_rotation(const tenon_db *db, const tn_posed_part *part,
                                            const tn_piece *piece) {
    return piece->rotation == TENON_NONE
               ? part->pose.rotation
               : tn_quat_compose(part->pose.rotation, tn_load_rotation(db, piece->rotation));
}

static inline void tn_place_piece(const tenon_db *db, const tn_posed_part *part,
                                  const tn_piece *piece, tn_placed *placed) {
    const tn_mat3 *rotation = &part->matrix;
    tn_mat3 rotated;
    if (piece->rotation != TENON_NONE) {
        rotated = tn_quat_to_mat3(tn_get_piece_rotation(db, part, piece));
        rotation = &rotated;
    }
    tn_place_hull(tn_get_cooked_hull(db, piece->hull), rotation,
                  tn_transform_part_point(part, piece->at), placed);
    placed->solid = tn_get_true_solid(placed->hull);
}

static inline void tn_export_pose(tn_pose pose, tenon_pose *out) {
    tn_vec3_store(pose.position, out->position);
    tn_vec3_store((tn_vec3){pose.rotation.x, pose.rotation.y, pose.rotation.z}, out->rotation);
    out->rotation[3] = pose.rotation.w + 0.0;
}

#endif
