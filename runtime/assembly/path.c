#include "../base/error.h"
#include "../base/name.h"
#include "../database/db.h"
#include "../database/value.h"
#include "tree.h"

void tn_write_path(tn_writer *writer, const tenon_assembly *assembly, uint32_t from,
                   uint32_t part) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    const tn_part *parts = assembly->parts.data;
    for (uint32_t at = from; at != part;) {
        uint32_t child = at + 1;
        while (parts[child].end <= part) {
            child = parts[child].end;
        }
        if (at != from) {
            tn_write_char(writer, '.');
        }
        tn_write(writer, tn_get_string(
                             db, tn_get_point_rule(db, parts[at].item, parts[child].point)->name));
        at = child;
    }
}

void tn_write_site_path(tn_writer *writer, const tenon_assembly *assembly, const tn_site *site) {
    if (site->part != TENON_ROOT) {
        tn_write_path(writer, assembly, TENON_ROOT, site->part);
        tn_write_char(writer, '.');
    }
    tn_write(writer, tn_get_string(tn_get_assembly_db(assembly), site->rule->name));
}

void tn_write_part(tn_writer *writer, const tenon_assembly *assembly, uint32_t part) {
    tn_write_char(writer, '\'');
    tn_write(writer,
             tn_get_item_name(tn_get_assembly_db(assembly), assembly->parts.data[part].item));
    tn_write(writer, part == TENON_ROOT ? "" : "' at '");
    tn_write_path(writer, assembly, TENON_ROOT, part);
    tn_write_char(writer, '\'');
}

tn_message_fragment tn_format_site(const tenon_assembly *assembly, const tn_site *site) {
    tn_message_fragment phrase;
    tn_writer writer = {phrase.text, sizeof phrase.text, 0};
    tn_write_site_path(&writer, assembly, site);
    tn_writer_finish(&writer, NULL);
    return phrase;
}

tn_message_fragment tn_format_part(const tenon_assembly *assembly, uint32_t part) {
    tn_message_fragment phrase;
    tn_writer writer = {phrase.text, sizeof phrase.text, 0};
    tn_write_part(&writer, assembly, part);
    tn_writer_finish(&writer, NULL);
    return phrase;
}

static tenon_status require_filled(const tenon_assembly *assembly, const tn_site *site,
                                   tenon_error *error) {
    return site->end > site->first
               ? TENON_OK
               : TN_FAIL(error, TENON_POINT_EMPTY, "there is no part at '%s': the point is empty",
                         tn_format_site(assembly, site).text);
}

tenon_status tn_find_site(const tenon_assembly *assembly, tn_text path, tn_site *site,
                          tenon_error *error) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    *site = (tn_site){.end = assembly->parts.count};
    for (tn_text name; tn_text_split(&path, '.', &name);) {
        TN_TRY(require_filled(assembly, site, error));
        uint32_t item = assembly->parts.data[site->first].item;
        uint32_t last = tn_find_last_child(assembly, site->first);
        uint32_t point = tn_find_point_from(
            db, item, name, last == site->first ? 0 : assembly->parts.data[last].point);
        if (point == TENON_NONE) {
            const char *nearest = tn_suggest_point_name(db, item, name);
            return TN_FAIL(error, TENON_UNKNOWN_POINT, "%s has no point '%.*s'%s%s%s",
                           tn_format_part(assembly, site->first).text, TN_QUOTED(name),
                           TN_SUGGESTION(nearest));
        }
        *site = tn_get_site(assembly, site->first, point);
    }
    return TENON_OK;
}

tenon_status tn_find_part(const tenon_assembly *assembly, tn_text path, uint32_t *part,
                          tenon_error *error) {
    tn_site site = {0};
    if (path.length > 0) {
        TN_TRY(tn_find_site(assembly, path, &site, error));
        TN_TRY(require_filled(assembly, &site, error));
    }
    *part = site.first;
    return TENON_OK;
}

tenon_status tenon_part_find(const tenon_assembly *assembly, const char *path, uint32_t *part,
                             tenon_error *error) {
    return assembly->parts.count == 0
               ? tn_report_status(error, TENON_EMPTY)
               : tn_find_part(assembly, tn_text_trim(tn_make_text(path)), part, error);
}

tenon_status tenon_part_path(const tenon_assembly *assembly, uint32_t part, char *buffer,
                             size_t capacity, size_t *length) {
    tn_writer writer = {buffer, capacity, 0};
    bool exists = part < assembly->parts.count;
    tn_write_path(&writer, assembly, TENON_ROOT, exists ? part : TENON_ROOT);
    tenon_status status = tn_writer_finish(&writer, length);
    return exists ? status : TENON_BAD_ID;
}

// ---- An assembly as canonical text ----

static void write_points(tn_writer *writer, const tenon_assembly *assembly) {
    for (tn_site site = {0}; tn_advance_site(assembly, &site);) {
        bool is_filled = site.end > site.first;
        if (is_filled || site.rule->default_item != TENON_NONE) {
            tn_write_char(writer, '+');
            tn_write_site_path(writer, assembly, &site);
            tn_write_char(writer, ':');
        }
        if (is_filled) {
            tn_write(writer, tn_get_item_name(tn_get_assembly_db(assembly),
                                              assembly->parts.data[site.first].item));
        }
    }
}

static void write_instance_value(tn_writer *writer, const tenon_assembly *assembly,
                                 const tn_instance_value *instance_value) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    uint32_t stat = instance_value->stat;
    tenon_value value =
        tn_export_value(&assembly->heap, tn_get_db_stat_type(db, stat), instance_value->value);
    tn_write_char(writer, '+');
    tn_write_path(writer, assembly, TENON_ROOT, tn_get_instance_part(instance_value));
    tn_write(writer, tn_get_instance_part(instance_value) == TENON_ROOT ? "" : ".");
    tn_write(writer, tenon_stat_name(db, stat));
    tn_write_char(writer, '=');
    tn_write_escaped_value(writer, db, &value);
}

tenon_status tenon_assembly_format(const tenon_assembly *assembly, char *buffer, size_t capacity,
                                   size_t *length) {
    tn_writer writer = {buffer, capacity, 0};
    if (assembly->parts.count == 0) {
        tn_writer_finish(&writer, length);
        return TENON_EMPTY;
    }
    tn_write(&writer,
             tn_get_item_name(tn_get_assembly_db(assembly), assembly->parts.data[TENON_ROOT].item));
    write_points(&writer, assembly);
    for (uint32_t i = 0; i < assembly->instance_values.count; i++) {
        write_instance_value(&writer, assembly, &assembly->instance_values.data[i]);
    }
    bool is_too_long = writer.length > TENON_MAX_TEXT_LENGTH;
    tenon_status status = tn_writer_finish(&writer, length);
    return is_too_long ? TENON_PAST_LIMIT : status;
}

tenon_status tn_report_text_too_long(tenon_error *error) {
    return TN_FAIL(error, TENON_PAST_LIMIT,
                   "assembly text is longer than the limit of %d bytes (%d MiB)",
                   TENON_MAX_TEXT_LENGTH, TENON_MAX_TEXT_LENGTH >> 20);
}

tenon_status tn_check_text_length(const tenon_assembly *assembly, tenon_error *error) {
    return tenon_assembly_format(assembly, NULL, 0, NULL) == TENON_PAST_LIMIT
               ? tn_report_text_too_long(error)
               : TENON_OK;
}
