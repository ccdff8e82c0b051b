#include "report.h"

uint32_t look_up_name(const tenon_db *db, tenon_name_kind kind, const char *name,
                      tn_string_builder *message) {
    static const struct {
        const char *noun;
        uint32_t (*find)(const tenon_db *, const char *);
    } KINDS[] = {[TENON_ITEM_NAME] = {"item", tenon_find_item},
                 [TENON_STAT_NAME] = {"stat", tenon_find_stat},
                 [TENON_VARIABLE_NAME] = {"context variable", tenon_find_variable},
                 [TENON_TAG_NAME] = {"tag", tenon_find_tag},
                 [TENON_RECIPE_NAME] = {"recipe", tenon_find_recipe}};
    uint32_t id = KINDS[kind].find(db, name);
    if (id != TENON_NONE) {
        return id;
    }
    if (kind == TENON_ITEM_NAME && tenon_find_tag(db, name) != TENON_NONE) {
        tn_append_format(message, "'%s' is an abstract item or a tag; 'tenon list' gives its items",
                         name);
    } else if (kind == TENON_STAT_NAME && tenon_find_variable(db, name) != TENON_NONE) {
        tn_append_format(message, "'%s' is a context variable, not a stat", name);
    } else {
        tn_append_format(message, "unknown %s '%s'", KINDS[kind].noun, name);
        const char *nearest = tenon_nearest_name(db, kind, name);
        if (nearest != nullptr) {
            tn_append_format(message, "; did you mean '%s'?", nearest);
        }
    }
    return TENON_NONE;
}

bool is_item_listed(const tenon_db *db, uint32_t item, uint32_t tag) {
    return tag == TENON_NONE || tenon_item_has_tag(db, item, tag);
}

tenon_status write_item_list(tn_json_writer *json, const tenon_db *db, uint32_t tag) {
    tn_json_begin_array(json, nullptr);
    for (uint32_t item = 0; item < tenon_item_count(db); item++) {
        if (is_item_listed(db, item, tag)) {
            tenon_item_info info = get_item_info(db, item);
            tn_json_begin_object(json, nullptr);
            tn_json_write_string(json, "name", info.name);
            tn_json_write_string(json, "label", info.label);
            write_json_tags(json, "tags", db, info.tags, info.tag_count);
            tn_json_end_object(json);
            tn_json_end_record(json);
        }
    }
    tn_json_end_array(json);
    return tn_json_get_status(json);
}

bool read_description_line(const description *subject, uint32_t *cursor, tenon_line *line,
                           tn_string_builder *sentence) {
    *line = (tenon_line){.size = sizeof *line};
    tenon_status status = tenon_describe(subject->db, subject->item, subject->known, cursor, line);
    if (status == TENON_EMPTY || !tn_builder_check(sentence, status)) {
        return false;
    }
    TN_FORMAT_INTO(sentence, tenon_line_format, subject->db, subject->item, line);
    return sentence->status == TENON_OK;
}

// The sentence for `line` is in `json->scratch`.
static void write_line(tn_json_writer *json, const description *subject, const tenon_line *line) {
    static const char *const KIND_NAMES[] = {
        [TENON_LINE_BASE] = "base",         [TENON_LINE_ROLL] = "roll",
        [TENON_LINE_MODIFIER] = "modifier", [TENON_LINE_MOUNT] = "mount",
        [TENON_LINE_POINT] = "point",       [TENON_LINE_CONFLICT] = "conflict",
        [TENON_LINE_UNIQUE] = "unique",     [TENON_LINE_REQUIRES] = "requires",
        [TENON_LINE_ACTIVE] = "active"};
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "text", json->scratch.data);
    tn_json_write_string(json, "kind", KIND_NAMES[line->kind]);
    if (line->stat != TENON_NONE) {
        tn_json_write_string(json, "stat", tenon_stat_name(subject->db, line->stat));
        write_json_value(json, "value", subject->db, &line->value);
        tn_json_write_optional_string(json, "expression", line->expression);
    }
    if (line->kind == TENON_LINE_ROLL) {
        tn_json_write_number(json, "high", line->high);
        tn_json_write_number(json, "step", line->step);
    } else if (line->kind == TENON_LINE_MODIFIER) {
        tn_json_write_string(json, "op", tenon_op_name(line->op));
        tn_json_write_string(json, "to", tenon_target_name(line->target));
        tn_json_write_number(json, "benefit", line->benefit);
        tn_json_write_optional_string(json, "stack", line->stack);
    } else if (line->kind == TENON_LINE_POINT || line->kind == TENON_LINE_MOUNT) {
        tenon_joint_info joint = {.size = sizeof joint};
        tn_json_check(json, (line->kind == TENON_LINE_POINT ? tenon_point_get : tenon_mount_get)(
                                subject->db, subject->item, line->joint, &joint));
        tn_json_write_string(json, "joint", joint.name);
        tn_json_write_string(json, "joint_kind", joint.kind);
        if (line->kind == TENON_LINE_POINT) {
            tn_json_write_number(json, "count", line->count);
        }
    }
    tn_json_write_optional_string(json, "condition", line->condition);
    bool matches_nothing = line->tag_count == 1 && !tenon_tag_name(subject->db, line->tags[0])[0];
    write_json_tags(json, "tags", subject->db, line->tags, matches_nothing ? 0 : line->tag_count);
    if (matches_nothing) {
        tn_json_write_bool(json, "matches_nothing", true);
    }
    tn_json_end_object(json);
}

const char *get_free_text(const description *subject) {
    return subject->known == nullptr ? get_item_info(subject->db, subject->item).description : "";
}

tenon_status write_description(tn_json_writer *json, const description *subject) {
    tenon_item_info info = get_item_info(subject->db, subject->item);
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "item", info.name);
    tn_json_write_string(json, "label", info.label);
    tn_json_write_string(json, "description", get_free_text(subject));
    tn_json_begin_array(json, "lines");
    tenon_line line;
    for (uint32_t cursor = 0; read_description_line(subject, &cursor, &line, &json->scratch);) {
        write_line(json, subject, &line);
    }
    tn_json_end_array(json);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}
