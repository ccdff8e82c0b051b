#include "values.h"

#include <math.h>
#include <stdio.h>

// The result is valid until the next call.
static const char *format_rounded(double number) {
    static char text[32];
    bool keeps_all_digits = fabs(number) >= 1e5 && fabs(number) < 1e15;
    snprintf(text, sizeof text, keeps_all_digits ? "%.0f" : "%.6g", number == 0 ? 0 : number);
    return text;
}

void put_value(tn_string_builder *out, style text_style, const tenon_db *db,
               const tenon_value *value) {
    if (isnan(value->number)) {
        put_styled(out, STYLE_DIM, "no value");
    } else if (value->type == TENON_NUMBER) {
        put_styled(out, text_style, format_rounded(value->number));
    } else if (value->type == TENON_VEC) {
        for (int i = 0; i < 3; i++) {
            put_format(out, text_style, "%s%s", i > 0 ? ", " : "(", format_rounded(value->vec[i]));
        }
        put_styled(out, text_style, ")");
    } else if (value->type == TENON_POINTS) {
        put_format(out, text_style, "%u point%s", value->member_count,
                   value->member_count == 1 ? "" : "s");
    } else if (value->type == TENON_FLAGS) {
        put_styled(out, STYLE_DIM, value->member_count == 0 ? "none" : "");
        for (uint32_t i = 0; i < value->member_count; i++) {
            put_text(out, i > 0 ? ", " : "");
            put_styled(out, text_style, tenon_member_name(db, value->domain, value->members[i]));
        }
    } else {
        const char *text = get_value_text(db, value);
        put_styled(out, text_style, text[0] != '\0' ? text : "\"\"");
    }
}

void put_unit(tn_string_builder *out, const char *unit) {
    bool is_adjacent =
        unit[0] == '\0' || unit[0] == '/' || unit[0] == '%' || strcmp(unit, "°") == 0;
    put_text(out, is_adjacent ? "" : " ");
    put_styled(out, STYLE_DIM, unit);
}

void end_row_with_value(table *rows, const tenon_db *db, const tenon_value *value,
                        const char *unit) {
    if (value->type == TENON_NUMBER && !isnan(value->number)) {
        const char *text = format_rounded(value->number);
        size_t integer_length = strcspn(text, ".e");
        put_bytes(begin_cell(rows, CELL_RIGHT), text, integer_length);
        tn_string_builder *rest = begin_cell(rows, CELL_JOINED);
        put_text(rest, text + integer_length);
        put_unit(rest, unit);
    } else {
        put_value(begin_cell(rows, CELL_LEFT), STYLE_NORMAL, db, value);
    }
    end_row(rows);
}

void put_stat_title(tn_string_builder *out, style text_style, const tenon_db *db, uint32_t stat) {
    tenon_stat_info info = get_stat_info(db, stat);
    bool has_label = info.label[0] != '\0';
    put_styled(out, text_style, has_label ? info.label : info.name);
    if (has_label && tenon_find_stat(db, info.label) != stat) {
        put_format(out, STYLE_DIM, " (%s)", info.name);
    }
}

void put_tags(tn_string_builder *out, style text_style, const tenon_db *db, const uint32_t *tags,
              uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        put_format(out, text_style, "%s%s", i > 0 ? ", " : "", tenon_tag_name(db, tags[i]));
    }
}
