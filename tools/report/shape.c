#include "merged_object.h"

static void write_vectors(tn_json_writer *json, const char *key, const double *numbers,
                          size_t count) {
    tn_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        write_json_numbers(json, nullptr, numbers + 3 * i, 3);
    }
    tn_json_end_array(json);
}

// Writes the members "path" and "item", which are null for TENON_NONE.
static void write_part_name(tn_json_writer *json, const merged_object *object, uint32_t part) {
    bool is_part = part != TENON_NONE;
    tn_json_write_string(json, "path", is_part ? object->paths[part] : nullptr);
    tn_json_write_string(json, "item", is_part ? object->item_names[part] : nullptr);
}

static void write_pose(tn_json_writer *json, const tenon_pose *pose) {
    write_json_numbers(json, "position", pose->position, 3);
    write_json_numbers(json, "rotation", pose->rotation, 4);
}

static void write_faces(tn_json_writer *json, const tenon_hull *hull) {
    tn_json_begin_array(json, "faces");
    for (uint32_t face = 0; face < hull->face_count; face++) {
        tn_json_begin_array(json, nullptr);
        for (uint32_t i = hull->face_starts[face]; i < hull->face_starts[face + 1]; i++) {
            tn_json_write_number(json, nullptr, hull->corners[i]);
        }
        tn_json_end_array(json);
    }
    tn_json_end_array(json);
}

static void write_pieces(tn_json_writer *json, const merged_object *object) {
    tn_json_begin_array(json, "pieces");
    for (uint32_t i = 0; i < object->info.piece_count; i++) {
        const object_piece *piece = &object->pieces[i];
        tn_json_begin_object(json, nullptr);
        write_part_name(json, object, piece->info.part);
        tn_json_write_number(json, "hull",
                             piece->info.hull == TENON_NONE ? (double)NAN : piece->info.hull);
        write_pose(json, &piece->info.pose);
        tn_json_write_number(json, "volume", piece->hull.volume);
        write_vectors(json, "vertices", (const double *)piece->vertices, piece->hull.vertex_count);
        write_faces(json, &piece->hull);
        tn_json_end_object(json);
    }
    tn_json_end_array(json);
    tn_json_begin_array(json, "dropped");
    for (uint32_t i = object->info.piece_count; i < object->total_piece_count; i++) {
        tn_json_begin_object(json, nullptr);
        write_part_name(json, object, object->pieces[i].info.part);
        tn_json_write_string(json, "reason", get_fate_name(object->pieces[i].info.fate));
        tn_json_end_object(json);
    }
    tn_json_end_array(json);
}

static void write_parts(tn_json_writer *json, const merged_object *object) {
    tn_json_begin_array(json, "parts");
    for (const object_part *part = object->parts; part < object->parts + object->part_count;
         part++) {
        tn_json_begin_object(json, nullptr);
        write_part_name(json, object, part->part);
        write_pose(json, &part->placement.pose);
        tn_json_write_optional_string(json, "model", part->placement.model);
        tn_json_end_object(json);
    }
    tn_json_end_array(json);
    tn_json_begin_array(json, "hidden");
    for (uint32_t i = 0; i < object->info.hidden_count; i++) {
        tn_json_write_string(json, nullptr, get_hidden_path(object, i));
    }
    tn_json_end_array(json);
}

static void write_hit(tn_json_writer *json, const char *key, const merged_object *object,
                      const tenon_hit *hit) {
    tn_json_begin_object(json, key);
    tn_json_write_bool(json, "hit", hit->part != TENON_NONE);
    write_part_name(json, object, hit->part);
    if (hit->part != TENON_NONE) {
        write_json_numbers(json, "point", hit->point, 3);
        write_json_numbers(json, "normal", hit->normal, 3);
        tn_json_write_number(json, "distance", hit->distance);
    } else {
        tn_json_write_null(json, "point");
        tn_json_write_null(json, "normal");
        tn_json_write_null(json, "distance");
    }
    tn_json_end_object(json);
}

tenon_status write_shape_report(tn_json_writer *json, const merged_object *object,
                                const shape_queries *queries) {
    tn_json_begin_object(json, nullptr);
    write_json_assembly(json, "assembly", object->assembly);
    tn_json_write_string(json, "object", object->paths[object->info.host]);
    write_pieces(json, object);
    write_parts(json, object);
    tn_json_write_number(json, "mass", object->info.mass);
    write_json_numbers(json, "center", object->info.center, 3);
    write_vectors(json, "inertia", object->info.inertia, 3);
    tn_json_begin_array(json, "bounds");
    write_json_numbers(json, nullptr, object->low, 3);
    write_json_numbers(json, nullptr, object->high, 3);
    tn_json_end_array(json);
    tn_json_write_string(json, "fingerprint", object->fingerprint);
    if (queries->ray) {
        write_hit(json, "ray", object, queries->ray);
    }
    if (queries->closest) {
        write_hit(json, "closest", object, queries->closest);
    }
    if (queries->containing_part) {
        tn_json_begin_object(json, "contains");
        tn_json_write_bool(json, "hit", *queries->containing_part != TENON_NONE);
        write_part_name(json, object, *queries->containing_part);
        tn_json_end_object(json);
    }
    tn_json_end_object(json);
    return tn_json_get_status(json);
}
