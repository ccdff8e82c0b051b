// Builds a shape: plans which pieces an object has, places and culls them, and applies a piece
// limit.
#include "../assembly/attach_rules.h"
#include "../assembly/tree.h"
#include "../base/error.h"
#include "../geometry/pieces.h"
#include "../geometry/scratch.h"
#include "../stats/outcome.h"
#include "shape.h"

// `plan` and `next_plan` are swapped, so both grow together: a repeated merge does not allocate.
#define TN_RESERVE_IN_PLANS(shape, array, needed)                                                  \
    (TN_RESERVE(&(shape)->memory, (shape)->next_plan.array, needed) &&                             \
     TN_RESERVE(&(shape)->memory, (shape)->plan.array, needed))

static bool is_identity_rotation(tn_quat rotation) {
    return fabs(rotation.x) + fabs(rotation.y) + fabs(rotation.z) <= 0;
}

// child = parent * point * inverse(mount). Most parts are on the host, whose pose is the identity.
static void pose_child(const tn_posed_part *parent, bool is_on_host, tn_pose point, tn_pose mount,
                       tn_posed_part *child) {
    tn_quat relative_rotation =
        is_identity_rotation(mount.rotation)
            ? point.rotation
            : tn_quat_compose(point.rotation, tn_quat_inverse(mount.rotation));
    if (is_identity_rotation(relative_rotation)) {
        child->pose.rotation = parent->pose.rotation;
        child->matrix = parent->matrix;
    } else {
        child->pose.rotation = is_on_host
                                   ? relative_rotation
                                   : tn_quat_compose(parent->pose.rotation, relative_rotation);
        child->matrix = tn_quat_to_mat3(child->pose.rotation);
    }
    tn_vec3 position =
        is_on_host ? point.position : tn_transform_part_point(parent, point.position);
    child->pose.position = tn_vec3_sub(position, tn_mat3_apply(&child->matrix, mount.position));
}

// A part in an `equip` point hides what it replaces, although it is a separate object.
static void attach_posed_part(const tenon_db *db, tn_plan *plan, const tn_part *part,
                              tn_posed_part *posed) {
    tn_posed_part *parent = &plan->parts.data[part->parent - plan->host];
    if (!parent->shape) {
        return;
    }
    uint32_t point = tn_get_item_points(db, parent->item).data[part->point];
    uint32_t mount = tn_find_mount(db, part->item, tn_get_joint_rule(db, point)->kind);
    // Only a corrupt database has a default part with no mount.
    tn_pose mount_pose = mount == TENON_NONE ? TN_POSE_IDENTITY : tn_get_joint_pose(db, mount);
    if (mount != TENON_NONE && tn_get_joint_rule(db, mount)->flags & TN_JOINT_REPLACES) {
        plan->hidden.data[plan->hidden.count++] = (tn_hidden_point){part->parent, part->point};
        parent->hides_points = true;
    }
    pose_child(parent, part->parent == plan->host, tn_get_joint_pose(db, point), mount_pose, posed);
}

static tenon_status pose_parts(tenon_shape *shape, const tenon_assembly *assembly,
                               uint32_t *piece_count, tenon_error *error) {
    const tenon_db *db = shape->db;
    tn_plan *plan = &shape->next_plan;
    plan->parts.data[0].pose = TN_POSE_IDENTITY;
    plan->parts.data[0].matrix = (tn_mat3){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (uint32_t i = 0; i < plan->parts.count; i++) {
        const tn_part *part = &assembly->parts.data[plan->host + i];
        tn_posed_part *posed = &plan->parts.data[i];
        posed->item = part->item;
        posed->hides_points = false;
        posed->shape = NULL;
        if (i > 0) {
            attach_posed_part(db, plan, part, posed);
        }
        if (part->host != plan->host) {
            continue;
        }
        tn_vec3 position = posed->pose.position;
        if (TN_UNLIKELY(!(fabs(position.x) + fabs(position.y) + fabs(position.z) <=
                          TN_HULL_MAX_COORDINATE))) {
            return TN_FAIL(error, TENON_PAST_LIMIT, "%s is more than 1e50 away from its host",
                           tn_format_part(assembly, plan->host + i).text);
        }
        posed->shape = &db->shapes.data[tn_get_item_traits(db, part->item)->shape];
        *piece_count += posed->shape->piece_count;
    }
    return TENON_OK;
}

static bool is_point_hidden(const tn_plan *plan, uint32_t part, uint32_t point) {
    for (uint32_t i = 0; i < plan->hidden.count; i++) {
        if (plan->hidden.data[i].part == part && plan->hidden.data[i].point == point) {
            return true;
        }
    }
    return false;
}

static tenon_status choose_pieces(tn_plan *plan, tenon_outcome *outcome, uint32_t part) {
    const tn_posed_part *posed = tn_get_posed_part(plan, part);
    for (uint32_t i = 0; i < posed->shape->piece_count; i++) {
        const tn_piece *piece =
            &tn_get_outcome_db(outcome)->pieces.data[posed->shape->first_piece + i];
        bool is_enabled = true;
        if (piece->condition != TENON_NONE) {
            TN_TRY(tn_evaluate_condition(outcome, part, piece->condition, &is_enabled));
        }
        if (!is_enabled) {
            plan->dropped.data[plan->dropped.count++] =
                (tn_piece_use){piece, part, TENON_PIECE_OFF};
        } else if (posed->hides_points && piece->point != TENON_NONE &&
                   is_point_hidden(plan, part, piece->point)) {
            plan->dropped.data[plan->dropped.count++] =
                (tn_piece_use){piece, part, TENON_PIECE_REPLACED};
        } else {
            plan->active.data[plan->active.count++] =
                (tn_piece_use){piece, part, TENON_PIECE_STANDS};
        }
    }
    return TENON_OK;
}

// Poses the parts and selects their pieces, in `shape->next_plan`. Its `dropped` array gets
// capacity for all active pieces too.
static tenon_status plan_object(tenon_shape *shape, tenon_outcome *outcome, uint32_t host,
                                tenon_error *error) {
    const tenon_assembly *assembly = &outcome->assembly;
    uint32_t end = assembly->parts.data[host].end;
    if (!TN_RESERVE_IN_PLANS(shape, parts, end - host) ||
        !TN_RESERVE_IN_PLANS(shape, hidden, end - host)) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    tn_plan *plan = &shape->next_plan;
    plan->host = host;
    plan->parts.count = end - host;
    plan->hidden.count = plan->active.count = plan->dropped.count = 0;
    uint32_t piece_count = 0;
    TN_TRY(pose_parts(shape, assembly, &piece_count, error));
    if (!TN_RESERVE_IN_PLANS(shape, active, piece_count) ||
        !TN_RESERVE_IN_PLANS(shape, dropped, piece_count)) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    for (uint32_t part = host; part < end; part++) {
        if (tn_get_posed_part(plan, part)->shape) {
            TN_TRY(tn_report_status(error, choose_pieces(plan, outcome, part)));
        }
        if (plan->active.count > TENON_MAX_PIECES) {
            return TN_FAIL(error, TENON_PAST_LIMIT,
                           "%s takes the object past the limit of %d pieces",
                           tn_format_part(assembly, part).text, TENON_MAX_PIECES);
        }
    }
    return TENON_OK;
}

// ---- Merging ----
//
// Everything that can fail is done before the shape is modified.

tenon_status tenon_shape_create(const tenon_db *db, const tenon_allocator *allocator,
                                tenon_shape **shape) {
    tn_memory memory;
    *shape = NULL;
    TN_TRY(tn_memory_init(&memory, allocator));
    *shape = tn_allocate(&memory, sizeof **shape);
    if (!*shape) {
        return TENON_OUT_OF_MEMORY;
    }
    **shape = (tenon_shape){.db = db, .memory = memory, .plan.host = TENON_NONE};
    return TENON_OK;
}

static void release_plan(const tn_memory *memory, tn_plan *plan) {
    TN_RELEASE(memory, plan->parts);
    TN_RELEASE(memory, plan->hidden);
    TN_RELEASE(memory, plan->active);
    TN_RELEASE(memory, plan->dropped);
}

void tenon_shape_destroy(tenon_shape *shape) {
    if (!shape) {
        return;
    }
    tn_memory memory = shape->memory;
    release_plan(&memory, &shape->plan);
    release_plan(&memory, &shape->next_plan);
    TN_RELEASE(&memory, shape->placed);
    TN_RELEASE(&memory, shape->groups);
    TN_RELEASE(&memory, shape->joined_hulls);
    TN_RELEASE(&memory, shape->scratch);
    tn_free(&memory, shape, sizeof *shape);
}

typedef struct merge_buffers {
    tn_mass *bodies;
    bool *is_kept;
    void *cull_scratch;
} merge_buffers;

static size_t lay_out_merge(merge_buffers *buffers, void *buffer, const tn_plan *plan) {
    tn_scratch scratch = {buffer, 0};
    TN_SCRATCH_ARRAY(&scratch, buffers->bodies, plan->active.count + plan->parts.count);
    TN_SCRATCH_ARRAY(&scratch, buffers->is_kept, plan->active.count);
    buffers->cull_scratch =
        tn_scratch_allocate(&scratch, tn_get_cull_scratch_size(plan->active.count));
    return scratch.used;
}

static void place_pieces_and_sum_mass(tenon_shape *shape, tn_mass *bodies) {
    // Local copies, which the compiler need not reload after every call.
    const tn_plan plan = shape->plan;
    const tenon_db *db = shape->db;
    tn_placed *placed = shape->placed.data;
    uint32_t count = plan.active.count;
    for (uint32_t i = 0; i < count; i++) {
        const tn_piece *piece = plan.active.data[i].piece;
        const tn_posed_part *part = tn_get_posed_part(&plan, plan.active.data[i].part);
        tn_place_piece(db, part, piece, &placed[i]);
        tn_mass_transform(&piece->mass, &part->matrix, part->pose.position, &bodies[i]);
    }
    shape->placed.count = count;
    for (uint32_t i = 0; i < plan.parts.count; i++) {
        const tn_posed_part *part = &plan.parts.data[i];
        if (part->shape && part->shape->point_mass != 0) {
            tn_vec3 offset = tn_mat3_apply(&part->matrix, part->shape->point_mass_position);
            bodies[count++] = (tn_mass){.mass = part->shape->point_mass,
                                        .center = tn_vec3_add(part->pose.position, offset)};
        }
    }
    shape->mass = tn_mass_sum(bodies, count);
}

static void drop_covered(tenon_shape *shape, const merge_buffers *buffers) {
    tn_plan *plan = &shape->plan;
    uint32_t count = shape->placed.count;
    if (tn_cull_pieces(shape->placed.data, count, buffers->cull_scratch, buffers->is_kept) ==
        count) {
        return;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        tn_piece_use use = plan->active.data[i];
        if (buffers->is_kept[i]) {
            shape->placed.data[kept] = shape->placed.data[i];
            plan->active.data[kept++] = use;
        } else {
            use.fate = TENON_PIECE_COVERED;
            plan->dropped.data[plan->dropped.count++] = use;
        }
    }
    shape->placed.count = plan->active.count = kept;
}

tenon_status tenon_shape_merge(tenon_shape *shape, tenon_outcome *outcome, uint32_t part,
                               tenon_error *error) {
    TN_TRY(tn_report_status(error, tn_get_outcome_db(outcome) == shape->db
                                       ? tn_check_part(outcome, part)
                                       : TENON_BAD_ARGUMENT));
    TN_TRY(plan_object(shape, outcome, outcome->assembly.parts.data[part].host, error));
    tn_plan plan = shape->next_plan;
    merge_buffers buffers;
    if (!TN_RESERVE(&shape->memory, shape->placed, plan.active.count) ||
        !tn_reserve_scratch(shape, lay_out_merge(&buffers, NULL, &plan))) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    shape->next_plan = shape->plan;
    shape->plan = plan;
    shape->groups.count = 0;
    lay_out_merge(&buffers, shape->scratch.data, &plan);
    place_pieces_and_sum_mass(shape, buffers.bodies);
    drop_covered(shape, &buffers);
    return TENON_OK;
}

// ---- The piece limit ----
//
// Joined hulls are copied out of the scratch buffer, so that a later call that fails leaves them
// intact.

static bool keep_grouping(tenon_shape *shape, const tn_grouping *grouping) {
    size_t words = 0;
    for (uint32_t i = 0; i < grouping->count; i++) {
        words += grouping->groups[i].hull->size / sizeof(uint64_t);
    }
    if (!TN_RESERVE(&shape->memory, shape->groups, grouping->count) ||
        !TN_RESERVE(&shape->memory, shape->joined_hulls, words)) {
        return false;
    }
    shape->groups.count = shape->joined_hulls.count = 0;
    for (uint32_t piece = 0; piece < shape->placed.count; piece++) {
        if (grouping->group_of[piece] < shape->groups.count) {
            continue;
        }
        tn_piece_group group = {piece, TENON_NONE};
        const tn_cooked *hull = grouping->groups[grouping->group_of[piece]].hull;
        if (hull != shape->placed.data[piece].hull) {
            group.hull = shape->joined_hulls.count;
            memcpy(shape->joined_hulls.data + group.hull, hull, hull->size);
            shape->joined_hulls.count += hull->size / (uint32_t)sizeof(uint64_t);
        }
        shape->groups.data[shape->groups.count++] = group;
    }
    return true;
}

tenon_status tenon_shape_limit(tenon_shape *shape, uint32_t max_pieces, tenon_error *error) {
    const tn_placed *pieces = shape->placed.data;
    uint32_t count = shape->placed.count;
    if (max_pieces == 0 || count <= max_pieces) {
        shape->groups.count = 0;
        return TENON_OK;
    }
    tn_budget budget = {max_pieces, *shape->db->vertex_cap.data};
    if (!tn_reserve_scratch(shape, tn_get_budget_scratch_size(pieces, count, budget))) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    tn_grouping grouping;
    if (tn_merge_to_budget(pieces, count, budget, shape->scratch.data, &grouping) != TN_HULL_OK) {
        return TN_FAIL(error, TENON_PAST_LIMIT,
                       "pieces that are more than 1e50 away from their host can't be joined");
    }
    return tn_report_status(error,
                            keep_grouping(shape, &grouping) ? TENON_OK : TENON_OUT_OF_MEMORY);
}
