#include "report.h"

#include <math.h>

#include "runtime/base/platform.h"

static void assert_ok([[maybe_unused]] tenon_status status) {
    TN_ASSERT(status == TENON_OK);
}

tenon_item_info get_item_info(const tenon_db *db, uint32_t item) {
    tenon_item_info info = {.size = sizeof info};
    assert_ok(tenon_item_get(db, item, &info));
    return info;
}

tenon_stat_info get_stat_info(const tenon_db *db, uint32_t stat) {
    tenon_stat_info info = {.size = sizeof info};
    assert_ok(tenon_stat_get(db, stat, &info));
    return info;
}

tenon_part_info get_part_info(const tenon_assembly *assembly, uint32_t part) {
    tenon_part_info info = {.size = sizeof info};
    assert_ok(tenon_part_get(assembly, part, &info));
    return info;
}

tenon_joint_info get_point_info(const tenon_db *db, uint32_t item, uint32_t point) {
    tenon_joint_info info = {.size = sizeof info};
    assert_ok(tenon_point_get(db, item, point, &info));
    return info;
}

const char *get_part_item_name(const tenon_db *db, const tenon_assembly *assembly, uint32_t part) {
    return tenon_item_name(db, get_part_info(assembly, part).item);
}

const char *format_assembly(tn_string_builder *text, const tenon_assembly *assembly) {
    TN_FORMAT_INTO(text, tenon_assembly_format, assembly);
    return tn_builder_get_string(text);
}

const char *format_part_path(tn_string_builder *text, const tenon_assembly *assembly,
                             uint32_t part) {
    TN_FORMAT_INTO(text, tenon_part_path, assembly, part);
    return tn_builder_get_string(text);
}

const char *format_value(tn_string_builder *text, const tenon_db *db, const tenon_value *value) {
    TN_FORMAT_INTO(text, tenon_value_format, db, value);
    return tn_builder_get_string(text);
}

const char *format_problem(tn_string_builder *text, tenon_outcome *outcome, uint32_t index) {
    TN_FORMAT_INTO(text, tenon_problem_format, outcome, index);
    return tn_builder_get_string(text);
}

void write_json_assembly(tn_json_writer *json, const char *key, const tenon_assembly *assembly) {
    tn_json_write_string(json, key, format_assembly(&json->scratch, assembly));
}

void write_json_part_path(tn_json_writer *json, const char *key, const tenon_assembly *assembly,
                          uint32_t part) {
    tn_json_write_string(json, key, format_part_path(&json->scratch, assembly, part));
}

void write_json_position(tn_json_writer *json, const char *key, uint32_t position) {
    tn_json_write_number(json, key, position > 0 ? (double)position : (double)NAN);
}

void write_json_numbers(tn_json_writer *json, const char *key, const double *numbers,
                        size_t count) {
    tn_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        tn_json_write_number(json, nullptr, numbers[i]);
    }
    tn_json_end_array(json);
}

static void write_elements(tn_json_writer *json, const char *key, const tenon_db *db,
                           const tenon_value *list) {
    tn_json_begin_array(json, key);
    for (uint32_t i = 0; i < list->member_count; i++) {
        if (list->type == TENON_POINTS) {
            write_json_numbers(json, nullptr, list->points + 3 * (size_t)i, 3);
        } else if (list->type == TENON_BODIES) {
            tn_json_write_number(json, nullptr, list->members[i]);
        } else {
            tn_json_write_string(json, nullptr,
                                 tenon_member_name(db, list->domain, list->members[i]));
        }
    }
    tn_json_end_array(json);
}

void write_json_value(tn_json_writer *json, const char *key, const tenon_db *db,
                      const tenon_value *value) {
    bool is_id = value->type == TENON_BODY || value->type == TENON_EFFECT;
    if (value->type == TENON_NUMBER || is_id || isnan(value->number)) {
        tn_json_write_number(json, key, value->number);
    } else if (value->type == TENON_VEC) {
        write_json_numbers(json, key, value->vec, 3);
    } else if (value->type == TENON_BOOL) {
        tn_json_write_bool(json, key, value->number != 0);
    } else if (value->type == TENON_FLAGS || value->type >= TENON_POINTS) {
        write_elements(json, key, db, value);
    } else {
        tn_json_write_string(json, key, format_value(&json->scratch, db, value));
    }
}

void write_json_tags(tn_json_writer *json, const char *key, const tenon_db *db,
                     const uint32_t *tags, uint32_t tag_count) {
    tn_json_begin_array(json, key);
    for (uint32_t i = 0; i < tag_count; i++) {
        tn_json_write_string(json, nullptr, tenon_tag_name(db, tags[i]));
    }
    tn_json_end_array(json);
}

void write_json_problems(tn_json_writer *json, tenon_outcome *outcome) {
    uint32_t count = 0;
    tn_json_check(json, tenon_problem_count(outcome, &count));
    tn_json_begin_array(json, "problems");
    for (uint32_t i = 0; i < count; i++) {
        tn_json_write_string(json, nullptr, format_problem(&json->scratch, outcome, i));
    }
    tn_json_end_array(json);
}
