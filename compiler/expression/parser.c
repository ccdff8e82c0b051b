// A precedence-climbing parser. After the first error, every function returns nullptr.
#include "parser.h"

#include "runtime/base/number.h"

// Python's precedence levels, in ascending order.
typedef enum precedence {
    NOT_AN_OPERATOR,
    CONDITIONAL,
    DISJUNCTION,
    CONJUNCTION,
    NEGATION,
    COMPARISON,
    SUM,
    PRODUCT,
    SIGN,
    POWER
} precedence;

static tn_syntax *parse_with_precedence(tn_parser *in, precedence min_precedence);

tn_syntax *tn_report_syntax_error(tn_parser *in, uint32_t offset, const char *format, ...) {
    if (!in->has_failed) {
        va_list arguments;
        va_start(arguments, format);
        const char *message = tn_arena_format_list(in->scope->arena, format, arguments);
        va_end(arguments);
        tn_error(in->scope->log, tn_get_scalar_location(in->scope->sources, in->scalar, offset),
                 "%s", message);
    }
    in->has_failed = true;
    return nullptr;
}

static tn_token peek_token(const tn_parser *in) {
    tn_text source = tn_get_node_text(in->scalar);
    return in->is_script ? tn_scan_script_token(source, in->token.end, in->open_brackets == 0)
                         : tn_scan_token(source, in->token.end);
}

tn_token tn_consume_token(tn_parser *in) {
    tn_token_kind kind = in->token.kind;
    in->open_brackets += kind == TN_TOKEN_OPEN || kind == TN_TOKEN_OPEN_SQUARE;
    in->open_brackets -=
        in->open_brackets > 0 && (kind == TN_TOKEN_CLOSE || kind == TN_TOKEN_CLOSE_SQUARE);
    in->previous = in->token;
    in->token = peek_token(in);
    if (in->token.kind == TN_TOKEN_ERROR) {
        tn_report_syntax_error(in, in->token.offset, "%s", in->token.error);
    }
    return in->previous;
}

bool tn_accept_token(tn_parser *in, tn_token_kind kind) {
    bool matches = in->token.kind == kind;
    if (matches) {
        tn_consume_token(in);
    }
    return matches;
}

bool tn_is_block_keyword(const tn_token *token) {
    return token->kind == TN_TOKEN_NAME &&
           (tn_matches_name(token->text, "end") || tn_matches_name(token->text, "elseif") ||
            tn_matches_name(token->text, "then") || tn_matches_name(token->text, "do"));
}

static tn_syntax *report_unexpected_script_token(tn_parser *in, const char *expected) {
    tn_token found = in->token;
    tn_text gap = {in->scalar->text + in->previous.end, found.offset - in->previous.end};
    if (found.kind == TN_TOKEN_END || found.kind == TN_TOKEN_LINE_END ||
        tn_text_contains(gap, '\n')) {
        return tn_report_syntax_error(in, in->previous.end, "expected %s, but the line ends here",
                                      expected);
    }
    return tn_report_syntax_error(
        in, found.offset, "expected %s, not '%.*s'%s", expected, TN_QUOTED(found.text),
        found.kind == TN_TOKEN_ASSIGN  ? "; write '==' to compare"
        : found.kind == TN_TOKEN_COLON ? "; a block starts with no colon, and closes with 'end'"
                                       : "");
}

tn_syntax *tn_report_unexpected_token(tn_parser *in, const char *expected) {
    if (in->is_script) {
        return report_unexpected_script_token(in, expected);
    }
    tn_token found = in->token;
    tn_token after = peek_token(in);
    if (found.kind == TN_TOKEN_COMMA && in->previous.kind == TN_TOKEN_NUMBER &&
        after.kind == TN_TOKEN_NUMBER) {
        return tn_report_syntax_error(
            in, found.offset,
            "a number can't hold a comma: write decimals with a point, as in 0.5");
    }
    if (found.kind == TN_TOKEN_NAME && in->previous.kind == TN_TOKEN_NAME) {
        return tn_report_syntax_error(
            in, found.offset,
            "expected %s; in an expression, a name has '_' for a space: '%.*s_%.*s'", expected,
            TN_QUOTED(in->previous.text), TN_QUOTED(found.text));
    }
    if (found.kind == TN_TOKEN_END && in->previous.kind == TN_TOKEN_PERCENT) {
        return tn_report_syntax_error(
            in, in->previous.offset,
            "'%%' gives a remainder; a percentage has no sign, as in 'percent: 10'");
    }
    if (found.kind == TN_TOKEN_END) {
        return tn_report_syntax_error(in, found.offset, "expected %s, but the expression ends here",
                                      expected);
    }
    return tn_report_syntax_error(in, found.offset, "expected %s, not '%.*s'", expected,
                                  TN_QUOTED(found.text));
}

bool tn_expect_token(tn_parser *in, tn_token_kind kind, const char *expected) {
    return tn_accept_token(in, kind) || tn_report_unexpected_token(in, expected) != nullptr;
}

// `first` and its siblings become the children.
static tn_syntax *make_syntax(tn_parser *in, tn_syntax_kind kind, tn_token token,
                              tn_syntax *first) {
    if (in->has_failed) {
        return nullptr;
    }
    tn_syntax result = {
        .kind = kind, .token = token, .start = token.offset, .height = 1, .first = first};
    for (const tn_syntax *child = first; child; child = child->next) {
        result.child_count++;
        result.start = child->start < result.start ? child->start : result.start;
        result.height = child->height >= result.height ? child->height + 1 : result.height;
    }
    if (result.height > TN_MAX_EXPRESSION_HEIGHT) {
        return tn_report_syntax_error(in, token.offset,
                                      "an expression can chain at most %d operations",
                                      TN_MAX_EXPRESSION_HEIGHT);
    }
    return tn_arena_copy(in->scope->arena, &result, sizeof result);
}

static tn_syntax *link_sibling(tn_syntax *first, tn_syntax *next) {
    if (first) {
        TN_ASSERT(!first->next);
        first->next = next;
    }
    return first;
}

static tn_syntax *parse_element(tn_parser *in, bool may_have_label) {
    if (!may_have_label || !tn_is_word_token(&in->token) ||
        peek_token(in).kind != TN_TOKEN_ASSIGN) {
        return parse_with_precedence(in, CONDITIONAL);
    }
    tn_token label = tn_consume_token(in);
    tn_consume_token(in);
    tn_syntax *value = parse_with_precedence(in, CONDITIONAL);
    if (value) {
        value->label = tn_arena_copy(in->scope->arena, &label, sizeof label);
    }
    return value;
}

// Parses the elements after an opening bracket. A trailing comma is allowed.
static tn_syntax *parse_elements(tn_parser *in, tn_token_kind closer, const char *expected) {
    tn_syntax *first = nullptr;
    tn_syntax **last = &first;
    while (in->token.kind != closer &&
           (*last = parse_element(in, closer == TN_TOKEN_CLOSE)) != nullptr &&
           tn_accept_token(in, TN_TOKEN_COMMA)) {
        last = &(*last)->next;
    }
    tn_expect_token(in, closer, expected);
    return first;
}

tn_syntax *tn_parse_arguments(tn_parser *in) {
    return parse_elements(in, TN_TOKEN_CLOSE, "',' or ')'");
}

static bool is_atom(tn_token_kind kind) {
    return kind == TN_TOKEN_NUMBER || kind == TN_TOKEN_NAME || kind == TN_TOKEN_QUOTED ||
           (kind >= TN_TOKEN_TRUE && kind <= TN_TOKEN_OTHER);
}

static tn_syntax *parse_primary(tn_parser *in) {
    tn_token token = in->token;
    if (tn_accept_token(in, TN_TOKEN_OPEN)) {
        tn_syntax *inner = parse_with_precedence(in, CONDITIONAL);
        return tn_expect_token(in, TN_TOKEN_CLOSE, "')'") ? inner : nullptr;
    }
    if (tn_accept_token(in, TN_TOKEN_OPEN_SQUARE)) {
        return make_syntax(in, TN_SYNTAX_LIST, token,
                           parse_elements(in, TN_TOKEN_CLOSE_SQUARE, "',' or ']'"));
    }
    if (!is_atom(token.kind) || (in->is_script && tn_is_block_keyword(&token))) {
        return tn_report_unexpected_token(in, "a value");
    }
    tn_consume_token(in);
    in->uses_inherited |= token.kind == TN_TOKEN_INHERITED;
    if (token.kind == TN_TOKEN_NAME && tn_accept_token(in, TN_TOKEN_OPEN)) {
        tn_syntax *call = make_syntax(in, TN_SYNTAX_CALL, token, tn_parse_arguments(in));
        if (call && in->is_script) {
            TN_PUSH(in->scope->arena, in->calls, call);
        }
        return call;
    }
    return make_syntax(in, TN_SYNTAX_ATOM, token, nullptr);
}

static tn_syntax *parse_postfix(tn_parser *in) {
    tn_syntax *value = parse_primary(in);
    while (value) {
        tn_token token = in->token;
        if (tn_accept_token(in, TN_TOKEN_OPEN_SQUARE)) {
            link_sibling(value, parse_with_precedence(in, CONDITIONAL));
            tn_expect_token(in, TN_TOKEN_CLOSE_SQUARE, "']'");
            value = make_syntax(in, TN_SYNTAX_INDEX, token, value);
        } else if (tn_accept_token(in, TN_TOKEN_DOT)) {
            bool is_name = in->token.kind == TN_TOKEN_NAME || in->token.kind == TN_TOKEN_QUOTED;
            value = is_name ? make_syntax(in, TN_SYNTAX_MEMBER, tn_consume_token(in), value)
                            : tn_report_unexpected_token(in, "the name of a stat");
        } else {
            break;
        }
    }
    return value;
}

static tn_syntax *parse_prefix(tn_parser *in, precedence min_precedence) {
    tn_token token = in->token;
    bool is_sign = token.kind == TN_TOKEN_MINUS || token.kind == TN_TOKEN_PLUS;
    if (!is_sign && !(token.kind == TN_TOKEN_NOT && min_precedence <= NEGATION)) {
        return parse_postfix(in);
    }
    tn_consume_token(in);
    return make_syntax(in, TN_SYNTAX_PREFIX, token,
                       parse_with_precedence(in, is_sign ? SIGN : NEGATION));
}

static precedence get_precedence(tn_token_kind kind) {
    switch (kind) {
    case TN_TOKEN_IF: return CONDITIONAL;
    case TN_TOKEN_OR: return DISJUNCTION;
    case TN_TOKEN_AND: return CONJUNCTION;
    case TN_TOKEN_NOT: // as in `not in`
    case TN_TOKEN_IN:
    case TN_TOKEN_LESS:
    case TN_TOKEN_LESS_EQUAL:
    case TN_TOKEN_GREATER:
    case TN_TOKEN_GREATER_EQUAL:
    case TN_TOKEN_EQUAL:
    case TN_TOKEN_NOT_EQUAL: return COMPARISON;
    case TN_TOKEN_PLUS:
    case TN_TOKEN_MINUS: return SUM;
    case TN_TOKEN_STAR:
    case TN_TOKEN_SLASH:
    case TN_TOKEN_PERCENT: return PRODUCT;
    case TN_TOKEN_CARET: return POWER;
    default: return NOT_AN_OPERATOR;
    }
}

static tn_syntax *parse_infix(tn_parser *in, tn_syntax *left) {
    tn_token token = tn_consume_token(in);
    precedence level = get_precedence(token.kind);
    if (level == CONDITIONAL) {
        tn_syntax *condition = parse_with_precedence(in, DISJUNCTION);
        tn_expect_token(in, TN_TOKEN_ELSE, "'else'");
        link_sibling(left, link_sibling(condition, parse_with_precedence(in, CONDITIONAL)));
        return make_syntax(in, TN_SYNTAX_CONDITIONAL, token, left);
    }
    if (token.kind == TN_TOKEN_NOT) {
        tn_expect_token(in, TN_TOKEN_IN, "'in'");
    }
    link_sibling(left, parse_with_precedence(in, level == POWER ? SIGN : (precedence)(level + 1)));
    if (level == COMPARISON && get_precedence(in->token.kind) == COMPARISON) {
        return tn_report_syntax_error(in, in->token.offset,
                                      "comparisons can't be chained: join them with 'and'");
    }
    return make_syntax(in, TN_SYNTAX_INFIX, token, left);
}

static tn_syntax *parse_with_precedence(tn_parser *in, precedence min_precedence) {
    // A nesting level usually recurses twice: for the bracket and for an operator.
    if (in->nesting > 2 * TN_MAX_NESTING) {
        tn_report_syntax_error(
            in, in->token.offset,
            "this expression is nested too deeply: the limit is %d brackets and operators",
            2 * TN_MAX_NESTING);
    }
    in->nesting++;
    tn_syntax *value = in->has_failed ? nullptr : parse_prefix(in, min_precedence);
    while (value && get_precedence(in->token.kind) >= min_precedence) {
        value = parse_infix(in, value);
    }
    in->nesting--;
    return value;
}

tn_syntax *tn_parse_value(tn_parser *in) {
    return parse_with_precedence(in, CONDITIONAL);
}

// Reports a whole value such as `10-20`: two numbers joined by a hyphen, with no space.
static bool report_range(const tn_scope *scope, const tn_node *scalar) {
    tn_text text = tn_text_trim(tn_get_node_text(scalar));
    double number;
    tn_text low = {text.data, tn_scan_number(text, &number)};
    if (low.length == 0 || low.length + 1 >= text.length || text.data[low.length] != '-') {
        return false;
    }
    tn_text high = {text.data + low.length + 1, text.length - low.length - 1};
    if (tn_scan_number(high, &number) != high.length) {
        return false;
    }
    tn_error(scope->log, scalar->location,
             "'%.*s' looks like a range: for a random base, give the stat [%.*s, %.*s] under an "
             "item's 'rolls'; to subtract, put spaces around the '-'",
             TN_QUOTED(text), TN_QUOTED(low), TN_QUOTED(high));
    return true;
}

tn_parsed_expression tn_parse_expression(const tn_scope *scope, const tn_node *scalar) {
    if (report_range(scope, scalar)) {
        return (tn_parsed_expression){.scalar = scalar};
    }
    tn_parser in = {.scope = scope, .scalar = scalar};
    tn_consume_token(&in);
    const tn_syntax *root = parse_with_precedence(&in, CONDITIONAL);
    if (in.token.kind != TN_TOKEN_END) {
        tn_report_unexpected_token(&in, "an operator");
    }
    return (tn_parsed_expression){scalar, in.has_failed ? nullptr : root, in.uses_inherited};
}
