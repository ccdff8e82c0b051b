#include "report.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/base/error.h"

static void write_source_location(tn_json_writer *json, const tenon_place *location) {
    tn_json_write_optional_string(json, "pack", location->pack);
    tn_json_write_optional_string(json, "file", location->file);
    write_json_position(json, "line", location->line);
}

// ---- Audit ----

tenon_finding get_finding(const tenon_audit *audit, uint32_t index) {
    tenon_finding finding = {.size = sizeof finding};
    [[maybe_unused]] tenon_status status = tenon_finding_get(audit, index, &finding);
    TN_ASSERT(status == TENON_OK);
    return finding;
}

tenon_status write_audit_report(tn_json_writer *json, const tenon_db *db,
                                const tenon_audit *audit) {
    tn_json_begin_object(json, nullptr);
    tn_json_begin_array(json, "findings");
    for (uint32_t i = 0; i < tenon_finding_count(audit); i++, tn_json_end_record(json)) {
        tenon_finding finding = get_finding(audit, i);
        tn_json_begin_object(json, nullptr);
        tn_json_write_string(json, "kind", tenon_finding_kind_name(finding.kind));
        tn_json_write_string(json, "item", tenon_item_name(db, finding.item));
        tn_json_write_string(json, "other", tenon_item_name(db, finding.other));
        tn_json_write_string(json, "stat", tenon_stat_name(db, finding.stat));
        tn_json_write_number(json, "amount", finding.amount);
        tn_json_write_string(json, "reason", finding.reason);
        tn_json_write_optional_string(json, "assembly", finding.assembly);
        tn_json_write_optional_string(json, "with", finding.with);
        write_source_location(json, &finding.place);
        tn_json_end_object(json);
    }
    tn_json_end_array(json);
    tn_json_begin_array(json, "cut_short");
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        if (tenon_audit_was_cut_short(audit, (tenon_finding_kind)kind)) {
            tn_json_write_string(json, nullptr, tenon_finding_kind_name((tenon_finding_kind)kind));
        }
    }
    tn_json_end_array(json);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}

// ---- Diff ----

tenon_difference get_difference(const tenon_diff *diff, uint32_t index) {
    tenon_difference difference = {.size = sizeof difference};
    [[maybe_unused]] tenon_status status = tenon_difference_get(diff, index, &difference);
    TN_ASSERT(status == TENON_OK);
    return difference;
}

static void write_value(tn_json_writer *json, const char *key, const char *text, double number) {
    if (isnan(number)) {
        tn_json_write_string(json, key, text);
    } else {
        tn_json_write_number(json, key, number);
    }
}

static void write_difference(tn_json_writer *json, const tenon_difference *difference) {
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "subject", tenon_subject_name(difference->subject));
    tn_json_write_string(json, "name", difference->name);
    tn_json_write_string(json, "kind", tenon_difference_kind_name(difference->kind));
    tn_json_write_string(json, "message", difference->message);
    tn_json_write_optional_string(json, "assembly", difference->assembly);
    if (difference->kind == TENON_RESOLVED) {
        tn_json_write_string(json, "stat", difference->stat);
        write_value(json, "before", difference->before, difference->before_number);
        write_value(json, "after", difference->after, difference->after_number);
        tn_json_write_number(json, "benefit", difference->benefit);
    }
    write_source_location(json, &difference->place);
    tn_json_end_object(json);
}

tenon_status write_diff_report(tn_json_writer *json, const tenon_diff *diff) {
    tn_json_begin_object(json, nullptr);
    for (uint32_t breaks_saves = 0; breaks_saves <= 1; breaks_saves++) {
        tn_json_begin_array(json, breaks_saves ? "warnings" : "changes");
        for (uint32_t i = 0; i < tenon_difference_count(diff); i++, tn_json_end_record(json)) {
            tenon_difference difference = get_difference(diff, i);
            if (difference.breaks_saves == breaks_saves) {
                write_difference(json, &difference);
            }
        }
        tn_json_end_array(json);
    }
    tn_json_end_object(json);
    return tn_json_get_status(json);
}

// ---- SQL ----

tenon_cell get_cell(tenon_tables *tables, uint32_t column) {
    tenon_cell cell = {.size = sizeof cell};
    [[maybe_unused]] tenon_status status = tenon_tables_cell(tables, column, &cell);
    TN_ASSERT(status == TENON_OK);
    return cell;
}

// Whether `cell` holds a 64-bit integer that a double may not represent exactly.
static bool is_long_integer(const tenon_cell *cell) {
    return fabs(cell->number) >= 0x1p53 &&
           strspn(cell->text, "-0123456789") == strlen(cell->text) && fabs(cell->number) <= 0x1p63;
}

// Appends the key of each column to `keys`, with its NUL. A name that an earlier column has gets
// ":" and the column's number, since a JSON parser would keep only one of two equal keys.
static void list_column_keys(tn_string_builder *keys, tenon_tables *tables) {
    for (uint32_t column = 0; column < tenon_tables_column_count(tables); column++) {
        const char *name = get_cell(tables, column).column;
        bool is_duplicate = false;
        for (size_t offset = 0; keys->status == TENON_OK && offset < keys->length;
             offset += strlen(keys->data + offset) + 1) {
            is_duplicate |= strcmp(keys->data + offset, name) == 0;
        }
        tn_append_format(keys, is_duplicate ? "%s:%u" : "%s", name, column + 1);
        tn_append_char(keys, '\0');
    }
}

static void write_row(tn_json_writer *json, tenon_tables *tables, const char *key) {
    tn_json_begin_object(json, nullptr);
    for (uint32_t i = 0; i < tenon_tables_column_count(tables); i++, key += strlen(key) + 1) {
        tenon_cell cell = get_cell(tables, i);
        if (cell.type == TENON_CELL_TEXT || is_long_integer(&cell)) {
            tn_json_write_string(json, key, cell.text);
        } else {
            tn_json_write_number(json, key, cell.number);
        }
    }
    tn_json_end_object(json);
    tn_json_end_record(json);
}

tenon_status write_sql_report(tn_json_writer *json, tenon_tables *tables, bool has_row,
                              tenon_error *error) {
    tn_string_builder keys = {};
    list_column_keys(&keys, tables);
    tenon_status status = tn_json_check(json, keys.status) && has_row ? TENON_OK : TENON_EMPTY;
    tn_json_begin_array(json, nullptr);
    for (; status == TENON_OK && tn_json_get_status(json) == TENON_OK;
         status = tenon_tables_next_row(tables, error)) {
        write_row(json, tables, tn_builder_get_string(&keys));
    }
    tn_json_end_array(json);
    free(keys.data);
    return status == TENON_OK || status == TENON_EMPTY
               ? tn_report_status(error, tn_json_get_status(json))
               : status;
}

tenon_status write_export_report(tn_json_writer *json, const char *path, size_t size) {
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "file", path);
    tn_json_write_number(json, "bytes", (double)size);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}
