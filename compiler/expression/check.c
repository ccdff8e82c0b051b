// Type checking of operators. Types are inferred bottom-up, except that a quoted name or a list
// takes its type from the other operand or from the expected type (`hint`).
#include "checker.h"

static const tn_term *check_syntax(const tn_checker *checker, const tn_syntax *syntax,
                                   const tn_value_type *hint);

static bool needs_hint(const tn_scope *scope, const tn_syntax *syntax) {
    switch (syntax->kind) {
    case TN_SYNTAX_LIST: return true;
    case TN_SYNTAX_ATOM:
        return syntax->token.kind == TN_TOKEN_QUOTED &&
               !tn_is_quoted_identifier(scope, syntax->token.text);
    case TN_SYNTAX_INDEX: return syntax->first->first && needs_hint(scope, syntax->first->first);
    case TN_SYNTAX_CONDITIONAL:
        return needs_hint(scope, syntax->first->next->next) && needs_hint(scope, syntax->first);
    case TN_SYNTAX_INFIX:
        return needs_hint(scope, syntax->first->next) && needs_hint(scope, syntax->first);
    default: return false;
    }
}

// Checks two operands that must have the same type, unless `may_mix` and one has an effect type.
static void check_matching_operands(const tn_checker *checker, const tn_syntax *left,
                                    const tn_syntax *right, const tn_value_type *hint, bool may_mix,
                                    const tn_term *terms[2]) {
    const tn_syntax *sides[] = {left, right};
    size_t first_checked = !needs_hint(checker->scope, right) && needs_hint(checker->scope, left);
    const tn_syntax *second_checked = sides[1 - first_checked];
    terms[first_checked] = check_syntax(checker, sides[first_checked], hint);
    if (terms[first_checked]) {
        const tn_term *other = check_syntax(checker, second_checked, &terms[first_checked]->type);
        // In `aiming * 2` the left operand is the error, and the caller reports the operation.
        bool is_left_invalid = first_checked == 0 && terms[0]->type.type != TENON_NUMBER &&
                               terms[0]->type.type != TENON_FLAGS;
        terms[1 - first_checked] =
            may_mix && (is_left_invalid || tn_has_effect_type(terms[first_checked]) ||
                        tn_has_effect_type(other))
                ? other
                : tn_require_type(checker, second_checked, other, terms[first_checked]->type);
    } else {
        // With no type hint, a quoted name would only cause a cascading error.
        terms[1 - first_checked] = needs_hint(checker->scope, second_checked)
                                       ? nullptr
                                       : check_syntax(checker, second_checked, hint);
    }
}

static const tn_term *reject_operands(const tn_checker *checker, const tn_syntax *infix,
                                      tn_value_type type) {
    return tn_reject_expression(checker, infix->token.offset, "'%.*s' does not work on %s",
                                TN_QUOTED(infix->token.text),
                                tn_describe_type(checker->scope, type));
}

// Returns TN_DO_RETURN if `type` does not support the operator.
static tn_opcode get_arithmetic_opcode(tn_token_kind token, uint32_t type) {
    bool is_flags = type == TENON_FLAGS;
    if (type != TENON_NUMBER && !is_flags) {
        return TN_DO_RETURN;
    }
    switch (token) {
    case TN_TOKEN_PLUS: return is_flags ? TN_DO_SET_UNION : TN_DO_ADD;
    case TN_TOKEN_MINUS: return is_flags ? TN_DO_SET_DIFFERENCE : TN_DO_SUBTRACT;
    case TN_TOKEN_STAR: return is_flags ? TN_DO_SET_INTERSECTION : TN_DO_MULTIPLY;
    case TN_TOKEN_SLASH: return is_flags ? TN_DO_RETURN : TN_DO_DIVIDE;
    case TN_TOKEN_PERCENT: return is_flags ? TN_DO_RETURN : TN_DO_MODULO;
    default: return is_flags ? TN_DO_RETURN : TN_DO_POWER;
    }
}

static const tn_term *check_arithmetic(const tn_checker *checker, const tn_syntax *infix,
                                       const tn_value_type *hint) {
    const tn_term *terms[2];
    check_matching_operands(checker, infix->first, infix->first->next, hint, true, terms);
    if (!terms[0] || !terms[1]) {
        return nullptr;
    }
    bool is_mixed = tn_has_effect_type(terms[0]) || tn_has_effect_type(terms[1]);
    tn_opcode opcode =
        get_arithmetic_opcode(infix->token.kind, is_mixed ? TENON_NUMBER : terms[0]->type.type);
    if (opcode == TN_DO_RETURN) {
        return reject_operands(checker, infix, terms[0]->type);
    }
    if ((opcode == TN_DO_DIVIDE || opcode == TN_DO_MODULO) && tn_is_constant(terms[1]) &&
        terms[1]->constant == 0) {
        return tn_reject_expression(checker, infix->first->next->start, "this divides by zero");
    }
    return is_mixed
               ? tn_check_mixed_arithmetic(checker, infix, opcode, terms)
               : tn_make_binary_term(checker->scope, terms[0]->type, opcode, terms[0], terms[1]);
}

static const tn_term *negate_term_if(const tn_scope *scope, bool is_negated, const tn_term *term) {
    return is_negated ? tn_make_unary_term(scope, TN_BOOL_TYPE, TN_DO_NOT, 0, term) : term;
}

static const tn_term *check_equality(const tn_checker *checker, const tn_syntax *infix) {
    const tn_term *terms[2];
    check_matching_operands(checker, infix->first, infix->first->next, nullptr, false, terms);
    uint32_t type = terms[0] ? terms[0]->type.type : TENON_NUMBER;
    if (type >= TENON_POINTS) {
        return reject_operands(checker, infix, terms[0]->type);
    }
    tn_opcode opcode = type == TENON_TEXT    ? TN_DO_TEXT_EQUAL
                       : type == TENON_FLAGS ? TN_DO_SET_EQUAL
                                             : TN_DO_EQUAL;
    return negate_term_if(
        checker->scope, infix->token.kind == TN_TOKEN_NOT_EQUAL,
        type == TENON_VEC
            ? tn_make_vec_equality_term(checker->scope, terms[0], terms[1])
            : tn_make_binary_term(checker->scope, TN_BOOL_TYPE, opcode, terms[0], terms[1]));
}

static const tn_term *check_order(const tn_checker *checker, const tn_syntax *infix) {
    tn_token_kind token = infix->token.kind;
    const tn_term *left = tn_check_as(checker, infix->first, TN_NUMBER_TYPE);
    const tn_term *right = tn_check_as(checker, infix->first->next, TN_NUMBER_TYPE);
    bool is_strict = token == TN_TOKEN_LESS || token == TN_TOKEN_GREATER;
    bool is_reversed = token == TN_TOKEN_GREATER || token == TN_TOKEN_GREATER_EQUAL;
    return tn_make_binary_term(checker->scope, TN_BOOL_TYPE,
                               is_strict ? TN_DO_LESS : TN_DO_LESS_EQUAL,
                               is_reversed ? right : left, is_reversed ? left : right);
}

// Either `'shock' in damage_types` or `ammo in ['bolt', 'cell']`.
static const tn_term *check_membership(const tn_checker *checker, const tn_syntax *infix) {
    const tn_syntax *sides[] = {infix->first, infix->first->next};
    const uint32_t types[] = {TENON_CHOICE, TENON_FLAGS};
    const tn_term *terms[2];
    size_t first_checked = !needs_hint(checker->scope, sides[1]);
    terms[first_checked] = check_syntax(checker, sides[first_checked], nullptr);
    if (!terms[first_checked]) {
        return nullptr;
    }
    if (first_checked == 1 && tn_has_effect_type(terms[1])) {
        return negate_term_if(checker->scope, infix->token.kind == TN_TOKEN_NOT,
                              tn_check_contains(checker, infix, terms[1]));
    }
    if (terms[first_checked]->type.type != types[first_checked]) {
        return tn_reject_expression(checker, sides[first_checked]->start,
                                    "'in' looks for a choice in flags, but this is %s",
                                    tn_describe_type(checker->scope, terms[first_checked]->type));
    }
    terms[1 - first_checked] =
        tn_check_as(checker, sides[1 - first_checked],
                    (tn_value_type){types[1 - first_checked], terms[first_checked]->type.domain});
    return negate_term_if(
        checker->scope, infix->token.kind == TN_TOKEN_NOT,
        tn_make_binary_term(checker->scope, TN_BOOL_TYPE, TN_DO_SET_HAS, terms[0], terms[1]));
}

static const tn_term *check_logic(const tn_checker *checker, const tn_syntax *infix) {
    bool is_and = infix->token.kind == TN_TOKEN_AND;
    const tn_term *left = tn_check_as(checker, infix->first, TN_BOOL_TYPE);
    const tn_term *right = tn_check_as(checker, infix->first->next, TN_BOOL_TYPE);
    if (tn_is_constant(left) && right) {
        return (left->constant != 0) == is_and ? right : left;
    }
    tn_term term = {
        .kind = is_and ? TN_TERM_AND : TN_TERM_OR, .type = TN_BOOL_TYPE, .operands = {left, right}};
    return tn_make_compound_term(checker->scope, term, 2);
}

static const tn_term *check_infix(const tn_checker *checker, const tn_syntax *infix,
                                  const tn_value_type *hint) {
    switch (infix->token.kind) {
    case TN_TOKEN_AND:
    case TN_TOKEN_OR: return check_logic(checker, infix);
    case TN_TOKEN_IN:
    case TN_TOKEN_NOT: return check_membership(checker, infix);
    case TN_TOKEN_EQUAL:
    case TN_TOKEN_NOT_EQUAL: return check_equality(checker, infix);
    case TN_TOKEN_LESS:
    case TN_TOKEN_LESS_EQUAL:
    case TN_TOKEN_GREATER:
    case TN_TOKEN_GREATER_EQUAL: return check_order(checker, infix);
    default: return check_arithmetic(checker, infix, hint);
    }
}

static const tn_term *check_prefix(const tn_checker *checker, const tn_syntax *prefix) {
    if (prefix->token.kind == TN_TOKEN_NOT) {
        return negate_term_if(checker->scope, true,
                              tn_check_as(checker, prefix->first, TN_BOOL_TYPE));
    }
    const tn_term *operand = check_syntax(checker, prefix->first, &TN_NUMBER_TYPE);
    if (operand && operand->type.type == TENON_VEC) {
        double sign = prefix->token.kind == TN_TOKEN_PLUS ? 1 : -1;
        return tn_make_elementwise_term(
            checker->scope, TN_DO_MULTIPLY, operand,
            tn_make_constant_term(checker->scope, TN_NUMBER_TYPE, sign));
    }
    const tn_term *number = tn_require_type(checker, prefix->first, operand, TN_NUMBER_TYPE);
    return prefix->token.kind == TN_TOKEN_PLUS
               ? number
               : tn_make_unary_term(checker->scope, TN_NUMBER_TYPE, TN_DO_NEGATE, 0, number);
}

static const tn_term *check_conditional(const tn_checker *checker, const tn_syntax *syntax,
                                        const tn_value_type *hint) {
    const tn_term *values[2];
    check_matching_operands(checker, syntax->first, syntax->first->next->next, hint, false, values);
    const tn_term *condition = tn_check_as(checker, syntax->first->next, TN_BOOL_TYPE);
    if (!values[0] || !values[1]) {
        return nullptr;
    }
    if (tn_is_constant(condition)) {
        return values[condition->constant == 0];
    }
    tn_term term = {.kind = TN_TERM_CONDITIONAL,
                    .type = values[0]->type,
                    .operands = {condition, values[0], values[1]}};
    return tn_make_compound_term(checker->scope, term, 3);
}

static const tn_term *check_index(const tn_checker *checker, const tn_syntax *syntax,
                                  const tn_value_type *hint) {
    const tn_scope *scope = checker->scope;
    const tn_syntax *list = syntax->first;
    if (list->kind != TN_SYNTAX_LIST || list->child_count == 0) {
        return tn_reject_expression(checker, list->start,
                                    "only a list of constants can be indexed, as in [3, 1, 2][i]");
    }
    const tn_term *first = check_syntax(checker, list->first, hint);
    tn_ids values = {};
    for (const tn_syntax *next = list->first; next; next = next->next) {
        const tn_term *element = next == list->first && tn_is_constant(first) ? first
                                 : first ? tn_check_constant(checker, next, first->type)
                                         : nullptr;
        if (!element) {
            return nullptr;
        }
        TN_PUSH(scope->arena, values, tn_add_value(scope->db, element->constant));
    }
    uint32_t elements = tn_add_list(scope->db, TN_LIST_OF_VALUES, values.data, values.count);
    return first ? tn_make_unary_term(scope, first->type, TN_DO_INDEX, elements,
                                      tn_check_as(checker, list->next, TN_NUMBER_TYPE))
                 : nullptr;
}

// A term's height can exceed its syntax tree's, because `min` and `max` chain their arguments.
static const tn_term *check_height(const tn_checker *checker, uint32_t offset,
                                   const tn_term *term) {
    return term && term->height > TN_MAX_EXPRESSION_HEIGHT + 1
               ? tn_reject_expression(checker, offset,
                                      "an expression can chain at most %d operations",
                                      TN_MAX_EXPRESSION_HEIGHT)
               : term;
}

static const tn_term *check_syntax(const tn_checker *checker, const tn_syntax *syntax,
                                   const tn_value_type *hint) {
    const tn_term *term;
    if (checker->check_first && checker->check_first(checker, syntax, hint, &term)) {
        return term;
    }
    switch (syntax->kind) {
    case TN_SYNTAX_ATOM: return tn_check_atom(checker, &syntax->token, hint);
    case TN_SYNTAX_MEMBER: return tn_check_member(checker, syntax);
    case TN_SYNTAX_CALL:
        return check_height(checker, syntax->start, tn_check_call(checker, syntax));
    case TN_SYNTAX_LIST: return tn_check_list(checker, syntax, hint);
    case TN_SYNTAX_INDEX: return check_index(checker, syntax, hint);
    case TN_SYNTAX_PREFIX: return check_prefix(checker, syntax);
    case TN_SYNTAX_INFIX: return check_infix(checker, syntax, hint);
    case TN_SYNTAX_CONDITIONAL: return check_conditional(checker, syntax, hint);
    }
    return nullptr;
}

const tn_term *tn_check_expression(const tn_scope *scope, const tn_parsed_expression *parsed,
                                   const tn_value_type *type, tn_read_access access,
                                   const tn_term *inherited) {
    if (!parsed->root) {
        return nullptr;
    }
    // Evaluate `inherited` once into a register. Inlining it would double the code at each level of
    // inheritance that uses it twice.
    bool binds_inherited = inherited && parsed->uses_inherited && !tn_is_constant(inherited);
    tn_checker checker = {.scope = scope,
                          .scalar = parsed->scalar,
                          .access = access,
                          .inherited = inherited,
                          .check = check_syntax};
    if (binds_inherited) {
        checker.inherited = tn_make_compound_term(
            scope, (tn_term){.kind = TN_TERM_INHERITED, .type = inherited->type}, 0);
    }
    const tn_term *term = type ? tn_check_as(&checker, parsed->root, *type)
                               : check_syntax(&checker, parsed->root, nullptr);
    if (term && binds_inherited) {
        term = tn_make_compound_term(scope,
                                     (tn_term){.kind = TN_TERM_INHERITING,
                                               .type = term->type,
                                               .operands = {inherited, term}},
                                     2);
    }
    return tn_attach_source_text(scope, check_height(&checker, 0, term), parsed, inherited);
}

tn_checker tn_make_effect_checker(const tn_scope *scope, const tn_node *scalar) {
    return (tn_checker){.scope = scope,
                        .scalar = scalar,
                        .access = TN_READS_ALL,
                        .check = check_syntax,
                        .has_vecs = true};
}

const tn_term *tn_check_param(const tn_scope *scope, const tn_parsed_expression *parsed) {
    tn_checker checker = tn_make_effect_checker(scope, parsed->scalar);
    return parsed->root ? tn_attach_source_text(
                              scope, check_syntax(&checker, parsed->root, nullptr), parsed, nullptr)
                        : nullptr;
}

// ---- Shared helpers ----

tn_location tn_get_offset_location(const tn_checker *checker, uint32_t offset) {
    return tn_get_mapped_location(checker->scope->sources, checker->scalar, checker->map, offset);
}

const tn_term *tn_reject_expression(const tn_checker *checker, uint32_t offset, const char *format,
                                    ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = tn_arena_format_list(checker->scope->arena, format, arguments);
    va_end(arguments);
    tn_error(checker->scope->log, tn_get_offset_location(checker, offset), "%s", message);
    return nullptr;
}

const tn_term *tn_require_type(const tn_checker *checker, const tn_syntax *syntax,
                               const tn_term *term, tn_value_type type) {
    if (!term || tn_is_same_type(term->type, type)) {
        return term;
    }
    bool suggests_comparison = type.type == TENON_BOOL && term->type.type == TENON_NUMBER;
    return tn_reject_expression(checker, syntax->start, "expected %s, but this is %s%s",
                                tn_describe_type(checker->scope, type),
                                tn_describe_type(checker->scope, term->type),
                                suggests_comparison ? "; compare it, as in '> 0'" : "");
}

const tn_term *tn_check_as(const tn_checker *checker, const tn_syntax *syntax, tn_value_type type) {
    return tn_require_type(checker, syntax, checker->check(checker, syntax, &type), type);
}

const tn_term *tn_check_constant(const tn_checker *checker, const tn_syntax *syntax,
                                 tn_value_type type) {
    const tn_term *term = tn_check_as(checker, syntax, type);
    return !term || tn_is_constant(term)
               ? term
               : tn_reject_expression(checker, syntax->start, "a list can hold only constants");
}

const tn_term *tn_reject_argument_count(const tn_checker *checker, const tn_syntax *call,
                                        const char *parameters) {
    return tn_reject_expression(checker, call->start,
                                "expected %.*s(%s), but this has %u argument%s",
                                TN_QUOTED(call->token.text), parameters, call->child_count,
                                call->child_count == 1 ? "" : "s");
}

const tn_term *tn_check_read(const tn_checker *checker, const tn_token *name, tn_value_type type,
                             tn_opcode opcode, uint32_t k) {
    static const char *const RULES[] = {
        [TN_READS_NOTHING] = "this must be a constant (a stat's 'formula' can be any expression)",
        [TN_READS_CONTEXT] = "only context variables can",
        [TN_READS_STATE] = "'active' reads only context, and stats with 'state: true'"};
    tn_read_access required = opcode == TN_DO_READ_VARIABLE ? TN_READS_CONTEXT : TN_READS_STATE;
    if (tn_get_operand_kind((uint8_t)opcode) == TN_K_STAT &&
        !checker->scope->db->stat_traits.data[k].is_state) {
        required = TN_READS_ALL;
    }
    if (required > checker->access) {
        return tn_reject_expression(checker, name->offset, "'%.*s' can't be read here: %s",
                                    TN_QUOTED(name->text), RULES[checker->access]);
    }
    return tn_is_untyped(checker->scope, name->text)
               ? nullptr
               : tn_make_read_term(checker->scope, type, opcode, k);
}

const tn_term *tn_check_stat_read(const tn_checker *checker, const tn_token *name,
                                  tn_opcode opcode) {
    uint32_t stat = tn_names_find(checker->scope->stats, name->text);
    if (stat == TENON_NONE) {
        tn_expect_stat(checker->scope, name->text, tn_get_offset_location(checker, name->offset));
        return nullptr;
    }
    return tn_check_read(checker, name, tn_get_stat_type(checker->scope, stat), opcode, stat);
}

// ---- Builds the text that descriptions and explanations show for an expression ----

// Longer text is shown as `inherited`, because expansion can double it at each level.
constexpr int MAX_EXPANDED_LENGTH = 200;

static const char *format_inherited(const tn_scope *scope, const tn_term *inherited) {
    if (!tn_is_constant(inherited)) {
        bool is_short = inherited->text && strlen(inherited->text) <= MAX_EXPANDED_LENGTH;
        return !is_short ? "inherited"
               : strchr(inherited->text, ' ')
                   ? tn_arena_format(scope->arena, "(%s)", inherited->text)
                   : inherited->text;
    }
    char text[MAX_EXPANDED_LENGTH];
    tenon_db view = tn_get_builder_view(scope->db);
    tenon_value value = tn_export_constant(&view, inherited->type, inherited->constant);
    if (tenon_value_format(&view, &value, text, sizeof text, nullptr) != TENON_OK) {
        return "inherited";
    }
    return tn_arena_format(scope->arena, value.type == TENON_FLAGS ? "[%s]" : "%s", text);
}

const tn_term *tn_attach_source_text(const tn_scope *scope, const tn_term *term,
                                     const tn_parsed_expression *parsed, const tn_term *inherited) {
    if (!term) {
        return nullptr;
    }
    const char *expansion =
        parsed->uses_inherited && inherited ? format_inherited(scope, inherited) : "";
    // Only the expansion of `inherited` can make the text longer than its source.
    tn_text source = tn_get_node_text(parsed->scalar);
    size_t capacity = source.length + source.length / strlen("inherited") * strlen(expansion) + 1;
    tn_writer writer = {tn_arena_allocate(scope->arena, capacity), capacity, 0};
    uint32_t end = 0;
    for (tn_token token; (token = tn_scan_token(source, end)).kind > TN_TOKEN_ERROR;
         end = token.end) {
        tn_write(&writer, token.offset > end && end > 0 ? " " : "");
        tn_write_text(&writer,
                      token.kind == TN_TOKEN_INHERITED
                          ? tn_make_text(expansion)
                          : (tn_text){source.data + token.offset, token.end - token.offset});
    }
    TN_ASSERT(writer.length < capacity);
    tn_writer_finish(&writer, nullptr);
    tn_term *copy = tn_arena_copy(scope->arena, term, sizeof *term);
    copy->text = writer.buffer;
    return copy;
}
