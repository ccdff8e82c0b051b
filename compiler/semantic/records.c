#include "shapes.h"

// The `name` of a removed record.
#define TOMBSTONE TENON_NONE

uint32_t tn_intern_record_name(tn_model *model, tn_text spelling) {
    uint32_t name = tn_names_add(model->arena, &model->record_names, spelling, TN_NO_LOCATION);
    if (name == model->record_name_uses.count) {
        TN_PUSH(model->arena, model->record_name_uses, (tn_name_use){});
    }
    return name;
}

tn_record tn_make_empty_record(tn_model *model, const tn_mapping_schema *schema, tn_text name,
                               tn_location location) {
    return (tn_record){tn_intern_record_name(model, name), location,
                       TN_NEW(model->scope.arena, const tn_field_value *, schema->count), false};
}

static void read_mapped_records(tn_model *model, const tn_node *map,
                                const tn_mapping_schema *schema, tn_records *records) {
    const tn_scope *scope = &model->scope;
    tn_nodes entries = tn_get_entries(scope, map, "");
    TN_ENSURE(scope->arena, *records, records->count + entries.count);
    TN_EACH (const tn_node, entry, entries) {
        if (!tn_expect_valid_name(scope, tn_get_node_key(entry), entry->key_location)) {
            continue;
        }
        tn_record record =
            tn_make_empty_record(model, schema, tn_get_node_key(entry), entry->key_location);
        if (tn_is_null(entry)) {
            record.values = nullptr;
        } else {
            record.has_error = !tn_read_field_values(scope, entry, schema, record.values);
        }
        TN_PUSH(scope->arena, *records, record);
    }
}

tn_records tn_read_records(tn_model *model, const tn_node *node, const tn_mapping_schema *schema) {
    tn_records records = {};
    tn_nodes elements = tn_get_elements(node);
    TN_EACH (const tn_node, element, elements) {
        if (element->kind == TN_MAP) {
            read_mapped_records(model, element, schema, &records);
            continue;
        }
        tn_located_names names = tn_read_names(&model->scope, element);
        TN_EACH (const tn_located_name, name, names) {
            TN_PUSH(model->scope.arena, records,
                    tn_make_empty_record(model, schema, name->text, name->location));
        }
    }
    return records;
}

static TN_NOINLINE void warn_nothing_removed(tn_model *model, const tn_mapping_schema *schema,
                                             tn_records records, tn_record removal) {
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, tn_get_name_text(&model->record_names, removal.name));
    for (uint32_t i = 0; i < records.count && i < TN_MAX_JOINTS; i++) {
        if (records.data[i].name != TOMBSTONE) {
            tn_add_suggester_candidate(&nearest,
                                       model->record_names.list.data[records.data[i].name].name);
        }
    }
    tn_warning(model->scope.log, removal.location, "there is no %s '%s' to remove%s%s%s",
               schema->name, nearest.query.data, TN_SUGGESTION(nearest.best));
}

// A `socket` replaces the `at` and `rotate` that earlier layers wrote.
static void drop_written_pose(const tn_mapping_schema *schema, const tn_field_value **values,
                              const tn_field_value *const *later) {
    bool gives_socket = (schema == &TN_POINT_SCHEMA && tn_is_set(later[TN_POINT_SOCKET])) ||
                        (schema == &TN_MOUNT_SCHEMA && tn_is_set(later[TN_MOUNT_SOCKET]));
    for (uint32_t field = TN_POINT_AT; gives_socket && field <= TN_POINT_ROTATE; field++) {
        values[field] = tn_is_written(values[field]) ? nullptr : values[field];
    }
}

void tn_overlay_records(tn_model *model, const tn_mapping_schema *schema, tn_records *records,
                        tn_records later, bool is_own) {
    TN_EACH (const tn_record, change, later) {
        // `positions` is a sparse set: an index is valid only if it holds the name, so it is never
        // cleared.
        size_t list = schema == &TN_POINT_SCHEMA ? 0 : schema == &TN_MOUNT_SCHEMA ? 1 : 2;
        uint32_t *index = &model->record_name_uses.data[change->name].positions[list];
        bool exists = *index < records->count && records->data[*index].name == change->name;
        if (change->values && !exists) {
            *index = records->count;
            TN_PUSH(model->scratch, *records,
                    (tn_record){change->name, change->location,
                                TN_NEW(model->scratch, const tn_field_value *, schema->count),
                                false});
        }
        if (change->values) {
            drop_written_pose(schema, records->data[*index].values, change->values);
            tn_overlay_field_values(model->scratch, schema, records->data[*index].values,
                                    change->values);
            records->data[*index].has_error |= change->has_error;
        } else if (exists) {
            records->data[*index].name = TOMBSTONE;
        } else if (is_own) {
            warn_nothing_removed(model, schema, *records, *change);
        }
    }
}

void tn_compact_records(tn_records *records) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < records->count; i++) {
        if (records->data[i].name != TOMBSTONE) {
            records->data[kept++] = records->data[i];
        }
    }
    records->count = kept;
}
