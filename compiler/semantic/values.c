#include "field_values.h"

#include "compiler/expression/emit.h"
#include "runtime/base/number.h"

static bool is_reserved_or_declared(const tn_scope *scope, tn_text name) {
    return tn_is_keyword(name) || tn_names_find(scope->stats, name) != TENON_NONE ||
           tn_names_find(scope->variables, name) != TENON_NONE;
}

// Returns whether `text` is a list of member names, possibly misspelled. `a - b` and `x if c else
// y` are also valid names, so text that starts with a keyword, stat or variable is an expression.
static bool is_member_list(const tn_scope *scope, tn_value_type type, tn_text text) {
    const tn_names *members = &scope->domains.data[type.domain].members;
    for (tn_text name; tn_text_split(&text, ',', &name);) {
        bool is_member = name.length == 0 || tn_names_find(members, name) != TENON_NONE;
        if (!is_member &&
            (tn_measure_name_prefix(name) < name.length ||
             is_reserved_or_declared(scope, (tn_text){name.data, tn_measure_word(name)}))) {
            return false;
        }
    }
    return true;
}

static tn_literal_status read_members(const tn_scope *scope, const tn_node *node,
                                      tn_value_type type, double *constant) {
    if (node->kind == TN_SCALAR && !is_member_list(scope, type, tn_get_node_text(node))) {
        return TN_READ_EXPRESSION;
    }
    uint32_t error_count = scope->log->error_count;
    tn_node value = *node;
    if (type.type == TENON_CHOICE) {
        value.flags &= (uint8_t)~TN_NODE_HAS_FALLBACKS; // only flags use the fallback entries
    }
    tn_located_names names = tn_read_names(scope, &value);
    if (type.type == TENON_CHOICE && names.count != 1 && scope->log->error_count == error_count) {
        tn_report_expected(scope, node, "one choice");
    }
    uint32_t *members = TN_NEW(scope->arena, uint32_t, names.count);
    bool is_valid = scope->log->error_count == error_count;
    for (uint32_t i = 0; i < names.count; i++) {
        members[i] = tn_expect_member(scope, type, names.data[i].text, names.data[i].location);
        is_valid &= members[i] != TENON_NONE;
    }
    if (!is_valid) {
        return TN_READ_ERROR;
    }
    *constant = type.type == TENON_CHOICE
                    ? members[0]
                    : tn_add_set(scope->db, TN_LIST_OF_MEMBERS, members, names.count);
    return TN_READ_CONSTANT;
}

bool tn_read_color(const tn_scope *scope, const tn_node *node, uint32_t *color) {
    static const char EXPECTED[] = "a color: #rrggbb[aa], or three or four numbers from 0 to 255";
    if (node->kind == TN_SCALAR && tn_parse_color(tn_text_trim(tn_get_node_text(node)), color)) {
        return true;
    }
    double channels[4];
    uint32_t count = tn_read_numbers(scope, node, channels, 3, 4, EXPECTED);
    if (tn_pack_color(channels, count, color)) {
        return true;
    }
    tn_color_error cause;
    if (tn_detect_unit_color(channels, count, &cause)) {
        tn_error(scope->log, node->location, "%s", cause.text);
    } else if (count > 0) {
        tn_error(scope->log, node->location, "a color's channels go from 0 to 255");
    }
    return false;
}

static tn_literal_status read_color(const tn_scope *scope, const tn_node *node, double *constant) {
    uint32_t color = 0;
    if (node->kind == TN_SCALAR) {
        tn_text text = tn_text_trim(tn_get_node_text(node));
        double channels[8];
        // A single unknown word is more likely a color name such as `red` than a misspelled stat.
        bool is_color_word =
            tn_measure_word(text) == text.length && !is_reserved_or_declared(scope, text);
        if (!is_color_word && text.data[0] != '#' && !tn_parse_color(text, &color) &&
            tn_parse_numbers(text, channels, 8) == 0) {
            return TN_READ_EXPRESSION;
        }
    }
    if (!tn_read_color(scope, node, &color)) {
        return TN_READ_ERROR;
    }
    *constant = color;
    return TN_READ_CONSTANT;
}

tn_literal_status tn_read_constant(const tn_scope *scope, const tn_node *node, tn_value_type type,
                                   double *constant) {
    bool may_be_list = type.type == TENON_FLAGS || type.type == TENON_COLOR ||
                       (type.type == TENON_CHOICE && node->length == 1);
    bool is_scalar = node->kind == TN_SCALAR && !(node->flags & (TN_NODE_MISSING | TN_NODE_NULL));
    if (!is_scalar && !(node->kind == TN_LIST && may_be_list)) {
        tn_report_expected(scope, node, tn_describe_type(scope, type));
        return TN_READ_ERROR;
    }
    bool flag = false;
    switch (type.type) {
    case TENON_CHOICE:
    case TENON_FLAGS: return read_members(scope, node, type, constant);
    case TENON_COLOR: return read_color(scope, node, constant);
    case TENON_NUMBER:
        return tn_parse_number(tn_get_node_text(node), constant) ? TN_READ_CONSTANT
                                                                 : TN_READ_EXPRESSION;
    case TENON_BOOL:
        if (!tn_parse_bool(tn_get_node_text(node), &flag)) {
            return TN_READ_EXPRESSION;
        }
        *constant = flag;
        return TN_READ_CONSTANT;
    default: *constant = tn_add_string(scope->db, tn_get_node_text(node)); return TN_READ_CONSTANT;
    }
}

const tn_term *tn_read_value(const tn_scope *scope, const tn_node *node, tn_value_type type,
                             tn_read_access access) {
    double constant = 0;
    tn_literal_status kind = tn_read_constant(scope, node, type, &constant);
    if (kind != TN_READ_EXPRESSION) {
        return kind == TN_READ_CONSTANT ? tn_make_constant_term(scope, type, constant + 0.0)
                                        : nullptr;
    }
    tn_parsed_expression parsed = tn_parse_expression(scope, node);
    return tn_check_expression(scope, &parsed, &type, access, nullptr);
}

static const tn_term *read_scalar_param(const tn_scope *scope, const tn_node *node) {
    if (!tn_expect_scalar(scope, node, "a constant or an expression")) {
        return nullptr;
    }
    tn_text text = tn_text_trim(tn_get_node_text(node));
    bool flag;
    if (text.length > 0 && text.data[0] == '#') {
        return tn_read_value(scope, node, (tn_value_type){TENON_COLOR, 0}, TN_READS_ALL);
    }
    if (tn_parse_bool(text, &flag) && !tn_is_digit(text.data[0]) &&
        !is_reserved_or_declared(scope, text)) {
        return tn_make_constant_term(scope, TN_BOOL_TYPE, flag);
    }
    tn_parsed_expression parsed = tn_parse_expression(scope, node);
    return tn_check_param(scope, &parsed);
}

const tn_term *tn_read_param(const tn_scope *scope, const tn_node *node) {
    if (node->kind != TN_LIST || node->length != 3 || tn_is_repeated(node)) {
        return read_scalar_param(scope, node);
    }
    const tn_term *components[3];
    for (uint32_t i = 0; i < 3; i++) {
        components[i] = tn_read_value(scope, &node->children[i], TN_NUMBER_TYPE, TN_READS_ALL);
    }
    return tn_make_tuple_term(scope, TN_SIMPLE_TYPE(TENON_VEC), components);
}

uint32_t tn_compile_condition(const tn_scope *scope, const tn_node *node, tn_read_access access) {
    const tn_term *term =
        tn_is_given(node) ? tn_read_value(scope, node, TN_BOOL_TYPE, access) : nullptr;
    return tn_is_constant(term) && term->constant != 0 ? TENON_NONE
                                                       : tn_emit_program(scope, term, node);
}
