#include "merged_object.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/error.h"

static tenon_status read_part(merged_object *object, uint32_t part) {
    tenon_part_info info = get_part_info(object->assembly, part);
    object->item_names[part] = tenon_item_name(object->db, info.item);
    tn_string_builder path = {};
    format_part_path(&path, object->assembly, part);
    object->paths[part] = path.data;
    TN_TRY(path.status);
    if (info.host != object->info.host) {
        return TENON_OK;
    }
    object_part *added = &object->parts[object->part_count++];
    *added = (object_part){
        part, info.item, {.size = sizeof added->item}, {.size = sizeof added->placement}, 0};
    TN_TRY(tenon_item_get(object->db, info.item, &added->item));
    return tenon_shape_part(object->shape, part, &added->placement);
}

static tenon_status read_piece(const tenon_shape *shape, uint32_t index, object_piece *piece) {
    *piece = (object_piece){.info.size = sizeof piece->info, .hull.size = sizeof piece->hull};
    TN_TRY(tenon_shape_piece(shape, index, &piece->info));
    TN_TRY(tenon_shape_piece_hull(shape, index, &piece->hull));
    piece->vertices = calloc(piece->hull.vertex_count, sizeof *piece->vertices);
    return piece->vertices == nullptr
               ? TENON_OUT_OF_MEMORY
               : tenon_shape_vertices(shape, index, (double *)piece->vertices,
                                      piece->hull.vertex_count);
}

tenon_status read_merged_object(merged_object *object, const tenon_db *db,
                                const tenon_assembly *assembly, const tenon_shape *shape) {
    *object = (merged_object){
        .db = db, .assembly = assembly, .shape = shape, .info.size = sizeof object->info};
    TN_TRY(tenon_shape_get(shape, &object->info));
    tenon_shape_bounds(shape, object->low, object->high);
    snprintf(object->fingerprint, sizeof object->fingerprint, "%016" PRIx64,
             tenon_shape_fingerprint(shape));
    for (uint32_t part = 0; part < tenon_part_count(assembly); part++) {
        TN_TRY(read_part(object, part));
    }
    uint32_t count = object->info.piece_count + object->info.dropped_count;
    object->pieces = calloc((size_t)count + 1, sizeof *object->pieces);
    if (object->pieces == nullptr) {
        return TENON_OUT_OF_MEMORY;
    }
    object->total_piece_count = count;
    for (uint32_t i = 0; i < count; i++) {
        TN_TRY(read_piece(shape, i, &object->pieces[i]));
        uint32_t index = find_part_index(object, object->pieces[i].info.part);
        object->parts[index].piece_count += i < object->info.piece_count;
    }
    return TENON_OK;
}

void free_merged_object(merged_object *object) {
    for (uint32_t i = 0; i < object->total_piece_count; i++) {
        free(object->pieces[i].vertices);
    }
    for (uint32_t part = 0; part < TENON_MAX_PARTS; part++) {
        free(object->paths[part]);
    }
    free(object->pieces);
}

uint32_t find_part_index(const merged_object *object, uint32_t part) {
    uint32_t index = 0;
    while (object->parts[index].part != part) {
        index++;
        TN_ASSERT(index < object->part_count);
    }
    return index;
}

const char *get_hidden_path(const merged_object *object, uint32_t index) {
    uint32_t part, point;
    [[maybe_unused]] tenon_status status = tenon_shape_hidden(object->shape, index, &part, &point);
    TN_ASSERT(status == TENON_OK);
    return object->paths[tenon_part_at(object->assembly, part, point)];
}

double get_object_size(const merged_object *object) {
    return tn_vec3_length(tn_vec3_sub(tn_vec3_load(object->high), tn_vec3_load(object->low)));
}

const char *get_fate_name(tenon_piece_fate fate) {
    static const char *const names[] = {[TENON_PIECE_STANDS] = "stands",
                                        [TENON_PIECE_JOINED] = "joined",
                                        [TENON_PIECE_OFF] = "off",
                                        [TENON_PIECE_REPLACED] = "replaced",
                                        [TENON_PIECE_COVERED] = "covered"};
    return names[fate];
}
