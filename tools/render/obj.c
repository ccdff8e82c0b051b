#include "drawing.h"

#include <tenon/pipeline.h>

#include "runtime/base/error.h"

// OBJ indexes of vertices and normals start at 1 and run through the whole file.
typedef struct obj_start {
    uint32_t vertex;
    uint32_t normal;
} obj_start;

static void append_vector(tn_string_builder *out, const char *kind, tn_vec3 v) {
    tn_append_format(out, "%s %.15g %.15g %.15g\n", kind, v.x, v.y, v.z);
}

static tenon_status append_piece(tn_string_builder *out, const merged_object *object,
                                 uint32_t index, obj_start start) {
    const object_piece *piece = &object->pieces[index];
    const tenon_hull *hull = &piece->hull;
    tn_append_format(out, "o %s_%u\n", object->item_names[piece->info.part], index);
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        append_vector(out, "v", piece->vertices[i]);
    }
    double planes[4 * TENON_MAX_HULL_FACES];
    TN_TRY(tenon_shape_planes(object->shape, index, planes, TENON_MAX_HULL_FACES));
    for (uint32_t face = 0; face < hull->face_count; face++) {
        append_vector(out, "vn", tn_vec3_load(planes + 4 * face));
    }
    for (uint32_t face = 0; face < hull->face_count; face++) {
        tn_append_char(out, 'f');
        for (uint32_t i = hull->face_starts[face]; i < hull->face_starts[face + 1]; i++) {
            tn_append_format(out, " %u//%u", start.vertex + hull->corners[i], start.normal + face);
        }
        tn_append_char(out, '\n');
    }
    return TENON_OK;
}

tenon_status render_shape_obj(tn_string_builder *out, const merged_object *object) {
    tn_append_format(out, TENON_OBJ_SIGNATURE "%s\n", object->fingerprint);
    obj_start start = {1, 1};
    for (uint32_t i = 0; i < object->info.piece_count; i++) {
        TN_TRY(append_piece(out, object, i, start));
        start.vertex += object->pieces[i].hull.vertex_count;
        start.normal += object->pieces[i].hull.face_count;
    }
    return out->status;
}
