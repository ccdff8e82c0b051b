// Type checking of calls to the built-in functions.
#include "checker.h"

// Exactly one of `check`, `check_by_opcode` and `vec_kind` is set.
typedef struct builtin_function {
    const char *name;
    const char *parameters; // for messages
    uint32_t min_arguments;
    uint32_t max_arguments;
    const tn_term *(*check_by_opcode)(const tn_checker *checker, const tn_syntax *call,
                                      tn_opcode opcode);
    tn_opcode opcode;
    bool is_for_vecs;
    const tn_term *(*check)(const tn_checker *checker, const tn_syntax *call);
    tn_term_kind vec_kind;
} builtin_function;

static const tn_term *check_number(const tn_checker *checker, const tn_syntax *syntax) {
    return tn_check_as(checker, syntax, TN_NUMBER_TYPE);
}

static const tn_term *check_unary(const tn_checker *checker, const tn_syntax *call,
                                  tn_opcode opcode) {
    return tn_make_unary_term(checker->scope, TN_NUMBER_TYPE, opcode, 0,
                              check_number(checker, call->first));
}

// Left-folds the arguments with `opcode`.
static const tn_term *check_chain(const tn_checker *checker, const tn_syntax *call,
                                  tn_opcode opcode) {
    const tn_term *term = check_number(checker, call->first);
    for (const tn_syntax *next = call->first->next; next; next = next->next) {
        term = tn_make_binary_term(checker->scope, TN_NUMBER_TYPE, opcode, term,
                                   check_number(checker, next));
    }
    return term;
}

static const tn_term *check_clamp(const tn_checker *checker, const tn_syntax *call) {
    const tn_term *x = check_number(checker, call->first);
    const tn_term *low = check_number(checker, call->first->next);
    const tn_term *high = check_number(checker, call->first->next->next);
    const tn_term *raised = tn_make_binary_term(checker->scope, TN_NUMBER_TYPE, TN_DO_MAX, x, low);
    return tn_make_binary_term(checker->scope, TN_NUMBER_TYPE, TN_DO_MIN, raised, high);
}

static const tn_term *check_lerp(const tn_checker *checker, const tn_syntax *call) {
    const tn_scope *scope = checker->scope;
    tn_value_type number = TN_NUMBER_TYPE;
    const tn_term *a = checker->check(checker, call->first, &number);
    tn_value_type type = a && a->type.type == TENON_VEC ? a->type : number;
    a = tn_require_type(checker, call->first, a, type);
    const tn_term *b = tn_check_as(checker, call->first->next, type);
    const tn_term *c = check_number(checker, call->first->next->next);
    if (!tn_is_constant(a)) {
        return tn_make_compound_term(
            scope, (tn_term){.kind = TN_TERM_LERP, .type = type, .operands = {a, b, c}}, 3);
    }
    const tn_term *difference = tn_make_binary_term(scope, number, TN_DO_SUBTRACT, b, a);
    return tn_make_binary_term(scope, number, TN_DO_ADD, a,
                               tn_make_binary_term(scope, number, TN_DO_MULTIPLY, difference, c));
}

static bool add_curve_point(const tn_checker *checker, const tn_syntax *point, tn_ids *values) {
    const tn_scope *scope = checker->scope;
    if (point->kind != TN_SYNTAX_LIST || point->child_count != 2) {
        return tn_reject_expression(checker, point->start,
                                    "a point of a curve is a pair, such as [50, 0.4]");
    }
    const tn_term *x = tn_check_constant(checker, point->first, TN_NUMBER_TYPE);
    const tn_term *y = tn_check_constant(checker, point->first->next, TN_NUMBER_TYPE);
    if (!x || !y) {
        return false;
    }
    if (values->count > 0 &&
        x->constant <= scope->db->values.data[values->data[values->count - 2]]) {
        return tn_reject_expression(checker, point->start,
                                    "the points of a curve must be in increasing order of x");
    }
    TN_PUSH(scope->arena, *values, tn_add_value(scope->db, x->constant));
    TN_PUSH(scope->arena, *values, tn_add_value(scope->db, y->constant));
    return true;
}

static const tn_term *check_curve(const tn_checker *checker, const tn_syntax *call) {
    const tn_term *x = check_number(checker, call->first);
    const tn_syntax *points = call->first->next;
    if (points->kind != TN_SYNTAX_LIST || points->child_count == 0) {
        return tn_reject_expression(checker, points->start,
                                    "expected a list of points, such as [[0, 1], [50, 0.4]]");
    }
    tn_ids values = {};
    for (const tn_syntax *point = points->first; point; point = point->next) {
        if (!add_curve_point(checker, point, &values)) {
            return nullptr;
        }
    }
    uint32_t list = tn_add_list(checker->scope->db, TN_LIST_OF_VALUES, values.data, values.count);
    return tn_make_unary_term(checker->scope, TN_NUMBER_TYPE, TN_DO_CURVE, list, x);
}

static const tn_term *check_size(const tn_checker *checker, const tn_syntax *call) {
    const tn_term *set = checker->check(checker, call->first, nullptr);
    if (set && (set->type.type == TENON_POINTS || set->type.type == TENON_BODIES)) {
        return tn_make_count_term(checker->scope, set);
    }
    if (set && set->type.type != TENON_FLAGS) {
        return tn_reject_expression(checker, call->first->start, "expected flags, but this is %s",
                                    tn_describe_type(checker->scope, set->type));
    }
    return tn_make_unary_term(checker->scope, TN_NUMBER_TYPE, TN_DO_SET_SIZE, 0, set);
}

// Returns the token of a first argument that must be a name, or nullptr after an error.
static const tn_token *get_name_argument(const tn_checker *checker, const tn_syntax *call,
                                         const char *what) {
    const tn_syntax *argument = call->first;
    if (argument->kind != TN_SYNTAX_ATOM || argument->token.kind == TN_TOKEN_NUMBER) {
        tn_reject_expression(checker, argument->start, "expected the name of a %s", what);
        return nullptr;
    }
    return &argument->token;
}

static const tn_term *check_total(const tn_checker *checker, const tn_syntax *call) {
    const tn_token *name = get_name_argument(checker, call, "stat");
    const tn_term *term = name ? tn_check_stat_read(checker, name, TN_DO_READ_TOTAL) : nullptr;
    return tn_require_type(checker, call->first, term, TN_NUMBER_TYPE);
}

static const tn_term *check_tagged(const tn_checker *checker, const tn_syntax *call,
                                   tn_opcode opcode) {
    const tn_token *name = get_name_argument(checker, call, "tag");
    uint32_t tag = name ? tn_find_tag(checker->scope, name->text) : TENON_NONE;
    if (name && tag == TENON_NONE) {
        tn_expect_tag(checker->scope, name->text, tn_get_offset_location(checker, name->offset));
    }
    tn_value_type type = opcode == TN_DO_READ_HAS ? TN_BOOL_TYPE : TN_NUMBER_TYPE;
    return tag == TENON_NONE ? nullptr : tn_check_read(checker, &call->token, type, opcode, tag);
}

static const tn_term *check_vec(const tn_checker *checker, const tn_syntax *call) {
    const tn_term *components[3];
    components[0] = check_number(checker, call->first);
    components[1] = check_number(checker, call->first->next);
    components[2] = check_number(checker, call->first->next->next);
    return tn_make_tuple_term(checker->scope, TN_SIMPLE_TYPE(TENON_VEC), components);
}

// Returns a term of `kind` on one or two vecs. TN_TERM_REDUCTION is the dot product, in which a
// single operand is used on both sides.
static const tn_term *check_vec_operation(const tn_checker *checker, const tn_syntax *call,
                                          tn_term_kind kind) {
    tn_value_type vec = TN_SIMPLE_TYPE(TENON_VEC);
    tn_term term = {.kind = kind, .type = vec};
    if (kind == TN_TERM_REDUCTION) {
        term = (tn_term){kind, TN_NUMBER_TYPE, .opcode = TN_DO_MULTIPLY, .k = TN_DO_ADD};
    }
    const tn_syntax *argument = call->first;
    for (uint32_t i = 0; i < 2 && argument; i++, argument = argument->next) {
        term.operands[i] = tn_check_as(checker, argument, vec);
    }
    return tn_make_compound_term(checker->scope, term, call->child_count);
}

static const tn_term *check_length(const tn_checker *checker, const tn_syntax *call) {
    const tn_term *square = check_vec_operation(checker, call, TN_TERM_REDUCTION);
    return tn_make_unary_term(checker->scope, TN_NUMBER_TYPE, TN_DO_SQRT, 0, square);
}

static const builtin_function FUNCTIONS[] = {
    {"min", "a, b, ...", 2, TN_MAX_EXPRESSION_HEIGHT, check_chain, .opcode = TN_DO_MIN},
    {"max", "a, b, ...", 2, TN_MAX_EXPRESSION_HEIGHT, check_chain, .opcode = TN_DO_MAX},
    {"clamp", "x, low, high", 3, 3, .check = check_clamp},
    {"lerp", "from, to, share", 3, 3, .check = check_lerp},
    {"abs", "x", 1, 1, check_unary, .opcode = TN_DO_ABS},
    {"floor", "x", 1, 1, check_unary, .opcode = TN_DO_FLOOR},
    {"ceil", "x", 1, 1, check_unary, .opcode = TN_DO_CEIL},
    {"round", "x", 1, 1, check_unary, .opcode = TN_DO_ROUND},
    {"sqrt", "x", 1, 1, check_unary, .opcode = TN_DO_SQRT},
    {"sin", "degrees", 1, 1, check_unary, .opcode = TN_DO_SIN},
    {"cos", "degrees", 1, 1, check_unary, .opcode = TN_DO_COS},
    {"tan", "degrees", 1, 1, check_unary, .opcode = TN_DO_TAN},
    {"atan2", "y, x", 2, 2, check_chain, .opcode = TN_DO_ATAN2},
    {"curve", "x, points", 2, 2, .check = check_curve},
    {"size", "flags", 1, 1, .check = check_size},
    {"total", "stat", 1, 1, .check = check_total},
    {"has", "tag", 1, 1, check_tagged, .opcode = TN_DO_READ_HAS},
    {"count", "tag", 1, 1, check_tagged, .opcode = TN_DO_READ_COUNT},
    {"vec", "x, y, z", 3, 3, .is_for_vecs = true, .check = check_vec},
    {"dot", "a, b", 2, 2, .is_for_vecs = true, .vec_kind = TN_TERM_REDUCTION},
    {"cross", "a, b", 2, 2, .is_for_vecs = true, .vec_kind = TN_TERM_CROSS},
    {"length", "v", 1, 1, .is_for_vecs = true, .check = check_length},
    {"normalize", "v", 1, 1, .is_for_vecs = true, .vec_kind = TN_TERM_NORMALIZE},
};

static bool is_available(const tn_checker *checker, const builtin_function *builtin) {
    return checker->has_vecs || !builtin->is_for_vecs;
}

static TN_NOINLINE const tn_term *report_unknown_function(const tn_checker *checker,
                                                          const tn_token *name) {
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, name->text);
    for (size_t i = 0; i < TN_COUNT_OF(FUNCTIONS); i++) {
        if (is_available(checker, &FUNCTIONS[i])) {
            tn_add_suggester_candidate(&nearest, FUNCTIONS[i].name);
        }
    }
    if (checker->offer_names) {
        checker->offer_names(checker, true, &nearest);
    }
    return tn_reject_expression(checker, name->offset, "unknown function '%.*s'%s%s%s",
                                TN_QUOTED(name->text), TN_SUGGESTION(nearest.best));
}

const tn_term *tn_check_call(const tn_checker *checker, const tn_syntax *call) {
    for (const builtin_function *builtin = FUNCTIONS; builtin < FUNCTIONS + TN_COUNT_OF(FUNCTIONS);
         builtin++) {
        if (!tn_matches_name(call->token.text, builtin->name) || !is_available(checker, builtin)) {
            continue;
        }
        if (call->child_count < builtin->min_arguments ||
            call->child_count > builtin->max_arguments) {
            return tn_reject_argument_count(checker, call, builtin->parameters);
        }
        for (const tn_syntax *argument = call->first; argument; argument = argument->next) {
            if (argument->label) {
                return tn_reject_expression(checker, argument->label->offset,
                                            "the arguments of '%s' are positional", builtin->name);
            }
        }
        return builtin->check             ? builtin->check(checker, call)
               : builtin->check_by_opcode ? builtin->check_by_opcode(checker, call, builtin->opcode)
                                          : check_vec_operation(checker, call, builtin->vec_kind);
    }
    return report_unknown_function(checker, &call->token);
}
