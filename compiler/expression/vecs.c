// Type checking of the operators, functions and fields of vecs, handles and lists.
#include "checker.h"

#define VEC_TYPE TN_SIMPLE_TYPE(TENON_VEC)

const tn_term *tn_make_elementwise_term(const tn_scope *scope, tn_opcode opcode,
                                        const tn_term *left, const tn_term *right) {
    return tn_make_compound_term(scope,
                                 (tn_term){.kind = TN_TERM_ELEMENTWISE,
                                           .type = VEC_TYPE,
                                           .opcode = opcode,
                                           .operands = {left, right}},
                                 2);
}

const tn_term *tn_make_vec_equality_term(const tn_scope *scope, const tn_term *left,
                                         const tn_term *right) {
    tn_term equal = {.kind = TN_TERM_REDUCTION,
                     .type = TN_BOOL_TYPE,
                     .opcode = TN_DO_EQUAL,
                     .k = TN_DO_MULTIPLY,
                     .operands = {left, right}};
    return tn_make_compound_term(scope, equal, 2);
}

// ---- Lists ----

static bool has_points(const tn_term *list) {
    return list->type.type == TENON_POINTS;
}

static bool is_list(const tn_term *term) {
    return has_points(term) || term->type.type == TENON_BODIES;
}

static tn_value_type get_element_type(const tn_term *list) {
    return TN_SIMPLE_TYPE(has_points(list) ? TENON_VEC : TENON_BODY);
}

const tn_term *tn_make_count_term(const tn_scope *scope, const tn_term *list) {
    return tn_make_call_term(scope, TN_NUMBER_TYPE,
                             has_points(list) ? TN_DO_COUNT_POINTS : TN_DO_COUNT_BODIES, 0, &list,
                             1);
}

const tn_term *tn_make_element_term(const tn_scope *scope, const tn_term *list,
                                    const tn_term *index) {
    const tn_term *arguments[] = {list, index};
    return tn_make_call_term(scope, get_element_type(list),
                             has_points(list) ? TN_DO_POINT_AT : TN_DO_BODY_AT, 0, arguments, 2);
}

// ---- Operators ----

const tn_term *tn_check_mixed_arithmetic(const tn_checker *checker, const tn_syntax *infix,
                                         tn_opcode opcode, const tn_term *const terms[2]) {
    const tn_scope *scope = checker->scope;
    uint32_t left = terms[0]->type.type;
    uint32_t right = terms[1]->type.type;
    if (opcode == TN_DO_ADD && is_list(terms[0]) && right == get_element_type(terms[0]).type) {
        return tn_make_call_term(scope, terms[0]->type,
                                 has_points(terms[0]) ? TN_DO_ADD_POINT : TN_DO_ADD_BODY, 0, terms,
                                 2);
    }
    bool is_sum = opcode == TN_DO_ADD || opcode == TN_DO_SUBTRACT;
    bool scales = opcode == TN_DO_MULTIPLY || opcode == TN_DO_DIVIDE;
    if ((is_sum && left == TENON_VEC && right == TENON_VEC) ||
        (scales && left == TENON_VEC && right == TENON_NUMBER) ||
        (opcode == TN_DO_MULTIPLY && left == TENON_NUMBER && right == TENON_VEC)) {
        return tn_make_elementwise_term(scope, opcode, terms[0], terms[1]);
    }
    bool suggests_product = opcode == TN_DO_MULTIPLY && left == TENON_VEC && right == TENON_VEC;
    return tn_reject_expression(
        checker, infix->token.offset, "'%.*s' does not work on %s and %s%s",
        TN_QUOTED(infix->token.text), tn_describe_type(scope, terms[0]->type),
        tn_describe_type(scope, terms[1]->type), suggests_product ? "; use dot or cross" : "");
}

const tn_term *tn_check_contains(const tn_checker *checker, const tn_syntax *infix,
                                 const tn_term *container) {
    if (!is_list(container) && container->type.type != TENON_BODY) {
        return tn_reject_expression(checker, infix->first->next->start,
                                    "'in' looks in flags, a list or a body's tags, but this is %s",
                                    tn_describe_type(checker->scope, container->type));
    }
    tn_value_type type =
        is_list(container) ? get_element_type(container) : TN_SIMPLE_TYPE(TENON_TEXT);
    const tn_term *arguments[] = {tn_check_as(checker, infix->first, type), container};
    tn_script_opcode opcode = !is_list(container)     ? TN_DO_BODY_HAS
                              : has_points(container) ? TN_DO_HAS_POINT
                                                      : TN_DO_HAS_BODY;
    return tn_make_call_term(checker->scope, TN_BOOL_TYPE, opcode, 0, arguments, 2);
}

// ---- Fields ----

typedef struct builtin_field {
    const char *name;
    uint32_t owner; // the type that has the field
    uint32_t type;
    uint32_t opcode; // 0 if the field is stored at register offset `k` of the owner
    uint32_t k;
} builtin_field;

static const builtin_field FIELDS[] = {
    {"x", TENON_VEC, TENON_NUMBER, 0, 0},
    {"y", TENON_VEC, TENON_NUMBER, 0, 1},
    {"z", TENON_VEC, TENON_NUMBER, 0, 2},
    {"hit", TN_HIT, TENON_BOOL, 0, TN_HIT_HIT},
    {"point", TN_HIT, TENON_VEC, 0, TN_HIT_POINT},
    {"normal", TN_HIT, TENON_VEC, 0, TN_HIT_NORMAL},
    {"distance", TN_HIT, TENON_NUMBER, 0, TN_HIT_DISTANCE},
    {"surface", TN_HIT, TENON_TEXT, 0, TN_HIT_SURFACE},
    {"body", TN_HIT, TENON_BODY, 0, TN_HIT_BODY},
    {"position", TENON_BODY, TENON_VEC, TN_DO_BODY_MOTION, TN_POSITION},
    {"forward", TENON_BODY, TENON_VEC, TN_DO_BODY_MOTION, TN_FORWARD},
    {"name", TENON_BODY, TENON_TEXT, TN_DO_BODY_NAME, 0},
    {"position", TENON_EFFECT, TENON_VEC, TN_DO_GET_MOTION, TN_POSITION},
    {"forward", TENON_EFFECT, TENON_VEC, TN_DO_GET_MOTION, TN_FORWARD},
    {"velocity", TENON_EFFECT, TENON_VEC, TN_DO_GET_MOTION, TN_VELOCITY},
    {"state", TENON_EFFECT, TENON_TEXT, TN_DO_GET_STATE, 0},
};

const char *tn_get_hit_field(uint32_t offset, tn_value_type *type) {
    const builtin_field *field = FIELDS;
    while (field->owner != TN_HIT || field->k != offset) {
        field++;
        TN_ASSERT(field < FIELDS + TN_COUNT_OF(FIELDS));
    }
    *type = TN_SIMPLE_TYPE(field->type);
    return field->name;
}

const tn_term *tn_check_field(const tn_checker *checker, const tn_syntax *member,
                              const tn_term *owner) {
    const tn_scope *scope = checker->scope;
    const char *others = "";
    if (!owner) {
        return nullptr;
    }
    for (const builtin_field *field = FIELDS; field < FIELDS + TN_COUNT_OF(FIELDS); field++) {
        tn_value_type type = TN_SIMPLE_TYPE(field->type);
        if (field->owner == owner->type.type && tn_matches_name(member->token.text, field->name)) {
            return field->opcode ? tn_make_call_term(scope, type, (tn_script_opcode)field->opcode,
                                                     field->k, &owner, 1)
                                 : tn_make_field_term(scope, type, owner, field->k);
        }
        if (field->owner == owner->type.type) {
            others = tn_arena_format(scope->arena, "%s%s .%s", others, others[0] ? "" : ", only",
                                     field->name);
        }
    }
    return tn_reject_expression(checker, member->token.offset, "%s has no '.%.*s'%s",
                                tn_describe_type(scope, owner->type), TN_QUOTED(member->token.text),
                                others);
}
