#include "handoff.h"

static tenon_status hand_off_piece(physics_world *world, physics_hull **shared,
                                   const tenon_shape *shape, uint32_t index,
                                   physics_piece *result) {
    tenon_piece_info piece = {.size = sizeof piece};
    tenon_hull hull = {.size = sizeof hull};
    tenon_status status = tenon_shape_piece(shape, index, &piece);
    status = status ? status : tenon_shape_piece_hull(shape, index, &hull);
    if (status != TENON_OK) {
        return status;
    }
    // A joined piece has no hull id, so its hull is not shared.
    physics_hull *unshared = NULL;
    physics_hull **slot = piece.hull == TENON_NONE ? &unshared : &shared[piece.hull];
    if (!*slot) {
        *slot = physics_add_hull(world, &hull);
    }
    *result = (physics_piece){*slot, piece.pose};
    return TENON_OK;
}

tenon_status hand_off(physics_world *world, physics_hull **shared, const tenon_shape *shape,
                      const tenon_pose *start, physics_body **body) {
    physics_piece pieces[TENON_MAX_PIECES];
    tenon_shape_info info = {.size = sizeof info};
    tenon_status status = tenon_shape_get(shape, &info);
    for (uint32_t i = 0; i < info.piece_count && status == TENON_OK; i++) {
        status = hand_off_piece(world, shared, shape, i, &pieces[i]);
    }
    if (status == TENON_OK) {
        *body = physics_add_body(world, pieces, info.piece_count, &info, start);
    }
    return status;
}
