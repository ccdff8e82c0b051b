// A recursive-descent parser. After an error it skips the rest of the line but still tracks blocks,
// so that one syntax error gives one diagnostic.
#include "parser.h"

static tn_statement *parse_block(tn_parser *parser);

static bool is_at_word(const tn_parser *parser, const char *word) {
    return parser->token.kind == TN_TOKEN_NAME && tn_matches_name(parser->token.text, word);
}

static bool accept_word(tn_parser *parser, const char *word) {
    return is_at_word(parser, word) && tn_accept_token(parser, TN_TOKEN_NAME);
}

static bool is_at_block_end(const tn_parser *parser) {
    return parser->token.kind == TN_TOKEN_END || parser->token.kind == TN_TOKEN_ELSE ||
           is_at_word(parser, "end") || is_at_word(parser, "elseif");
}

static bool is_at_statement_end(const tn_parser *parser) {
    return parser->token.kind == TN_TOKEN_LINE_END || is_at_block_end(parser);
}

// Events, states, effects and points may be named like `worn`, since no expression names them.
static bool can_be_name(const tn_token *token) {
    return token->kind == TN_TOKEN_QUOTED ||
           (token->kind == TN_TOKEN_NAME && !tn_is_block_keyword(token)) ||
           (token->kind >= TN_TOKEN_INHERITED && token->kind <= TN_TOKEN_OTHER);
}

static tn_token peek_token(const tn_parser *parser) {
    return tn_scan_script_token(tn_get_node_text(parser->scalar), parser->token.end, true);
}

static bool is_before_name(const tn_parser *parser) {
    tn_token next = peek_token(parser);
    return can_be_name(&next);
}

// Whether a declaration such as `on fire` starts here, at any nesting level. `on = 1` is not one.
static bool is_at_declaration(const tn_parser *parser) {
    return (is_at_word(parser, "on") || is_at_word(parser, "function") ||
            is_at_word(parser, "state")) &&
           is_before_name(parser);
}

// After an error, skips to the end of the line, an `end` or `opener`, and returns true.
static bool recover_from_error(tn_parser *parser, const char *opener) {
    if (!parser->has_failed) {
        return false;
    }
    // The lexer skips line ends inside brackets, so rescan.
    if (parser->open_brackets > 0) {
        parser->token =
            tn_scan_script_token(tn_get_node_text(parser->scalar), parser->previous.end, true);
    }
    while (parser->token.kind != TN_TOKEN_END && parser->token.kind != TN_TOKEN_LINE_END &&
           !is_at_word(parser, "end") && !(opener && is_at_word(parser, opener))) {
        uint32_t next = parser->token.end + (parser->token.kind == TN_TOKEN_ERROR);
        parser->token = tn_scan_script_token(tn_get_node_text(parser->scalar), next, true);
    }
    parser->open_brackets = 0;
    parser->has_failed = false;
    return true;
}

static tn_token parse_name(tn_parser *parser, const char *expected) {
    if (!can_be_name(&parser->token) || parser->has_failed) {
        tn_report_unexpected_token(parser, expected);
        return (tn_token){.offset = parser->token.offset};
    }
    tn_text text = parser->token.text;
    if (text.length == 0 || text.length > TENON_MAX_NAME ||
        tn_measure_name_prefix(text) < text.length) {
        tn_report_syntax_error(parser, parser->token.offset,
                               "a name has from 1 to %d letters, digits and '_'", TENON_MAX_NAME);
        return (tn_token){.offset = parser->token.offset};
    }
    return tn_consume_token(parser);
}

// Parses a name that expressions can refer to.
static tn_token parse_identifier(tn_parser *parser, const char *expected) {
    if (parser->token.kind != TN_TOKEN_NAME) {
        tn_report_unexpected_token(parser, expected);
    }
    return parse_name(parser, expected);
}

static void close_block(tn_parser *parser, const tn_token *opener) {
    bool has_aborted = parser->token.kind == TN_TOKEN_END && parser->token.error;
    if (!has_aborted && !accept_word(parser, "end")) {
        tn_report_syntax_error(parser, opener->offset, "this '%.*s' has no 'end'",
                               TN_QUOTED(opener->text));
        parser->has_failed = false;
    }
}

static tn_statement *create_statement(tn_parser *parser, tn_statement_kind kind) {
    tn_statement *statement = TN_NEW(parser->scope->arena, tn_statement, 1);
    statement->kind = kind;
    statement->offset = parser->token.offset;
    return statement;
}

// ---- Statements of one line ----

static void parse_event(tn_parser *parser, tn_statement *statement, const char *expected) {
    statement->name = parse_name(parser, expected);
    statement->arguments =
        tn_accept_token(parser, TN_TOKEN_OPEN) ? tn_parse_arguments(parser) : nullptr;
}

static void parse_spawn(tn_parser *parser, tn_statement *spawn) {
    static const char *const CLAUSES[TN_MOTION_COUNT] = {"at", "facing", "moving"};
    parse_event(parser, spawn, "the name of an effect");
    // The clauses may be in any order, so each is tried at each position.
    for (uint32_t i = 0; i < TN_MOTION_COUNT * TN_MOTION_COUNT && !parser->has_failed; i++) {
        uint32_t clause = i % TN_MOTION_COUNT;
        if (!spawn->values[clause] && accept_word(parser, CLAUSES[clause])) {
            spawn->values[clause] = tn_parse_value(parser);
        }
    }
}

static void parse_right_side(tn_parser *parser, tn_statement *statement) {
    if (is_at_word(parser, "spawn") && is_before_name(parser)) {
        statement->body = create_statement(parser, TN_STATEMENT_SPAWN);
        tn_consume_token(parser);
        parse_spawn(parser, statement->body);
    } else {
        statement->values[0] = tn_parse_value(parser);
    }
}

static void parse_var(tn_parser *parser, tn_statement *var) {
    var->name = parse_identifier(parser, "a name for the variable");
    if (tn_accept_token(parser, TN_TOKEN_COLON)) {
        var->type = parse_name(parser, "a type");
    }
    if (tn_accept_token(parser, TN_TOKEN_ASSIGN)) {
        parse_right_side(parser, var);
    } else if (!tn_is_token_present(&var->type)) {
        tn_report_unexpected_token(parser, "'=' and a value, or ':' and a type");
    }
}

// Without this, `wiat 1` and `local x = 1` would be reported only as a missing '='.
static void report_unknown_statement(tn_parser *parser, const tn_syntax *first) {
    static const char *const WORDS[] = {"var",    "if",    "while", "for",   "break",
                                        "return", "yield", "wait",  "goto",  "spawn",
                                        "send",   "emit",  "stop",  "detach"};
    if (first->kind != TN_SYNTAX_ATOM || first->token.kind != TN_TOKEN_NAME) {
        tn_report_syntax_error(parser, first->start,
                               "this value is not used: expected a statement");
        return;
    }
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, first->token.text);
    for (size_t i = 0; i < TN_COUNT_OF(WORDS); i++) {
        tn_add_suggester_candidate(&nearest, WORDS[i]);
    }
    const char *suggestion = tn_matches_name(first->token.text, "local") ? "var" : nearest.best;
    tn_report_syntax_error(parser, first->start, "unknown statement '%.*s'%s%s%s",
                           TN_QUOTED(first->token.text), TN_SUGGESTION(suggestion));
}

static void parse_assignment_or_call(tn_parser *parser, tn_statement *statement) {
    tn_token after = peek_token(parser);
    if (after.kind >= TN_TOKEN_PLUS && after.kind <= TN_TOKEN_SLASH &&
        after.end < parser->scalar->length && parser->scalar->text[after.end] == '=') {
        tn_report_syntax_error(parser, after.offset,
                               "there is no '%c=': write '%.*s = %.*s %c ...'", after.text.data[0],
                               TN_QUOTED(parser->token.text), TN_QUOTED(parser->token.text),
                               after.text.data[0]);
    }
    const tn_syntax *first = tn_parse_value(parser);
    if (first && tn_accept_token(parser, TN_TOKEN_ASSIGN)) {
        statement->kind = TN_STATEMENT_ASSIGN;
        statement->values[1] = first;
        parse_right_side(parser, statement);
    } else if (first && first->kind != TN_SYNTAX_CALL) {
        report_unknown_statement(parser, first);
    } else {
        statement->values[0] = first;
    }
}

static void parse_after_keyword(tn_parser *parser, tn_statement *statement) {
    switch (statement->kind) {
    case TN_STATEMENT_VAR: parse_var(parser, statement); break;
    case TN_STATEMENT_RETURN:
    case TN_STATEMENT_STOP:
        if (!is_at_statement_end(parser)) {
            parse_right_side(parser, statement);
        }
        break;
    case TN_STATEMENT_WAIT:
        statement->kind =
            accept_word(parser, "until") ? TN_STATEMENT_WAIT_UNTIL : TN_STATEMENT_WAIT;
        statement->values[0] = tn_parse_value(parser);
        break;
    case TN_STATEMENT_GOTO: statement->name = parse_name(parser, "the name of a state"); break;
    case TN_STATEMENT_DETACH: statement->name = parse_name(parser, "the name of a point"); break;
    case TN_STATEMENT_SPAWN: parse_spawn(parser, statement); break;
    case TN_STATEMENT_SEND:
        statement->values[0] = tn_parse_value(parser);
        parse_event(parser, statement, "the name of an event, after the effect that gets it");
        break;
    case TN_STATEMENT_EMIT: parse_event(parser, statement, "the name of an event"); break;
    default: break;
    }
}

// ---- Statements with blocks ----

static void parse_body(tn_parser *parser, tn_statement *statement, const char *opener) {
    if (!is_at_word(parser, opener)) {
        tn_report_unexpected_token(parser, tn_arena_format(parser->scope->arena, "'%s'", opener));
    }
    statement->has_syntax_error = recover_from_error(parser, opener);
    accept_word(parser, opener);
    statement->body = parse_block(parser);
}

static void parse_if(tn_parser *parser, tn_statement *branch) {
    for (;; branch = branch->else_branch) {
        branch->values[0] = tn_parse_value(parser);
        parse_body(parser, branch, "then");
        if (!is_at_word(parser, "elseif")) {
            break;
        }
        branch->else_branch = create_statement(parser, TN_STATEMENT_IF);
        tn_consume_token(parser);
    }
    if (parser->token.kind == TN_TOKEN_ELSE) {
        branch->else_branch = create_statement(parser, TN_STATEMENT_ELSE);
        tn_consume_token(parser);
        branch->else_branch->body = parse_block(parser);
    }
}

static void parse_for(tn_parser *parser, tn_statement *loop) {
    loop->name = parse_identifier(parser, "a name for the loop's variable");
    if (tn_accept_token(parser, TN_TOKEN_IN)) {
        loop->kind = TN_STATEMENT_FOR_IN;
        loop->values[0] = tn_parse_value(parser);
    } else if (tn_expect_token(parser, TN_TOKEN_ASSIGN, "'=' or 'in'")) {
        loop->values[0] = tn_parse_value(parser);
        tn_expect_token(parser, TN_TOKEN_COMMA, "',' and the last number");
        loop->values[1] = tn_parse_value(parser);
        loop->values[2] =
            tn_accept_token(parser, TN_TOKEN_COMMA) ? tn_parse_value(parser) : nullptr;
    }
    parse_body(parser, loop, "do");
}

// A keyword that is followed by `=` is an ordinary name.
static tn_statement_kind classify_statement(const tn_parser *parser) {
    static const char *const WORDS[] = {
        [TN_STATEMENT_VAR] = "var",      [TN_STATEMENT_RETURN] = "return",
        [TN_STATEMENT_WHILE] = "while",  [TN_STATEMENT_FOR] = "for",
        [TN_STATEMENT_BREAK] = "break",  [TN_STATEMENT_YIELD] = "yield",
        [TN_STATEMENT_WAIT] = "wait",    [TN_STATEMENT_GOTO] = "goto",
        [TN_STATEMENT_STOP] = "stop",    [TN_STATEMENT_SPAWN] = "spawn",
        [TN_STATEMENT_SEND] = "send",    [TN_STATEMENT_EMIT] = "emit",
        [TN_STATEMENT_DETACH] = "detach"};
    for (size_t kind = 0; kind < TN_COUNT_OF(WORDS); kind++) {
        if (WORDS[kind] && is_at_word(parser, WORDS[kind]) &&
            peek_token(parser).kind != TN_TOKEN_ASSIGN) {
            return (tn_statement_kind)kind;
        }
    }
    return parser->token.kind == TN_TOKEN_IF ? TN_STATEMENT_IF : TN_STATEMENT_CALL;
}

static tn_statement *parse_statement(tn_parser *parser) {
    tn_statement *statement = create_statement(parser, classify_statement(parser));
    tn_statement_kind kind = statement->kind;
    tn_token word = kind == TN_STATEMENT_CALL ? parser->token : tn_consume_token(parser);
    bool is_compound = kind >= TN_STATEMENT_IF && kind <= TN_STATEMENT_FOR;
    switch (kind) {
    case TN_STATEMENT_IF: parse_if(parser, statement); break;
    case TN_STATEMENT_FOR: parse_for(parser, statement); break;
    case TN_STATEMENT_WHILE:
        statement->values[0] = tn_parse_value(parser);
        parse_body(parser, statement, "do");
        break;
    case TN_STATEMENT_CALL: parse_assignment_or_call(parser, statement); break;
    default: parse_after_keyword(parser, statement); break;
    }
    if (is_compound) {
        close_block(parser, &word);
    }
    if (!is_at_statement_end(parser) && !is_at_declaration(parser)) {
        tn_report_unexpected_token(parser, "the end of the line");
    }
    statement->has_syntax_error |= recover_from_error(parser, nullptr) && !is_compound;
    return statement;
}

static void skip_blank_lines(tn_parser *parser) {
    do {
        recover_from_error(parser, nullptr);
    } while (tn_accept_token(parser, TN_TOKEN_LINE_END));
}

// Past the limit, the rest of the script is not read.
static tn_statement *parse_block(tn_parser *parser) {
    tn_statement *first = nullptr;
    tn_statement **last = &first;
    if (++parser->nesting > TN_MAX_NESTING) {
        tn_report_syntax_error(parser, parser->token.offset,
                               "blocks are nested too deeply: the limit is %d levels",
                               TN_MAX_NESTING);
        parser->token = (tn_token){
            .offset = parser->scalar->length, .end = parser->scalar->length, .error = ""};
    }
    for (skip_blank_lines(parser); !is_at_block_end(parser) && !is_at_declaration(parser);
         skip_blank_lines(parser)) {
        *last = parse_statement(parser);
        last = &(*last)->next;
    }
    parser->nesting--;
    return first;
}

// ---- The top level ----

static void parse_parameters(tn_parser *parser, tn_procedure *procedure) {
    while (parser->token.kind != TN_TOKEN_CLOSE && !parser->has_failed) {
        tn_typed_name parameter = {.name = parse_identifier(parser, "the name of an argument")};
        tn_expect_token(parser, TN_TOKEN_COLON, "':' and its type");
        parameter.type = parse_name(parser, "a type");
        if (tn_is_token_present(&parameter.name)) {
            TN_PUSH(parser->scope->arena, procedure->parameters, parameter);
        }
        if (!tn_accept_token(parser, TN_TOKEN_COMMA)) {
            break;
        }
    }
    tn_expect_token(parser, TN_TOKEN_CLOSE, "',' or ')'");
}

static tn_trigger classify_trigger(const tn_token *event) {
    return tn_matches_name(event->text, "start")   ? TN_ON_START
           : tn_matches_name(event->text, "enter") ? TN_ON_ENTER
           : tn_matches_name(event->text, "leave") ? TN_ON_LEAVE
                                                   : TN_ON_EVENT;
}

static void parse_procedure(tn_parser *parser, tn_script_tree *syntax_tree, uint32_t state) {
    bool is_function = is_at_word(parser, "function");
    tn_token opener = tn_consume_token(parser);
    tn_procedure procedure = {.state = state, .first_call = parser->calls.count};
    procedure.name = is_function ? parse_identifier(parser, "a name for the function")
                                 : parse_name(parser, "the name of an event");
    procedure.trigger = is_function ? TN_ON_CALL : classify_trigger(&procedure.name);
    if (tn_accept_token(parser, TN_TOKEN_OPEN)) {
        parse_parameters(parser, &procedure);
    }
    if (is_function && tn_accept_token(parser, TN_TOKEN_COLON)) {
        procedure.result = parse_name(parser, "a type");
    }
    procedure.has_syntax_error = recover_from_error(parser, nullptr);
    procedure.body = parse_block(parser);
    procedure.end = parser->token.offset;
    procedure.call_count = parser->calls.count - procedure.first_call;
    close_block(parser, &opener);
    if (tn_is_token_present(&procedure.name)) {
        TN_PUSH(parser->scope->arena, syntax_tree->procedures, procedure);
    }
}

// A misplaced statement is parsed whole, so that its `end` does not cause a second error.
static void report_misplaced_statement(tn_parser *parser, const char *expected) {
    tn_report_unexpected_token(parser, expected);
    if (is_at_block_end(parser)) {
        tn_consume_token(parser);
    } else {
        parse_statement(parser);
    }
}

static void parse_state(tn_parser *parser, tn_script_tree *syntax_tree) {
    tn_token opener = tn_consume_token(parser);
    tn_token name = parse_name(parser, "a name for the state");
    TN_PUSH(parser->scope->arena, syntax_tree->states, name);
    for (skip_blank_lines(parser);
         parser->token.kind != TN_TOKEN_END && !is_at_word(parser, "end") &&
         !is_at_word(parser, "state") && !is_at_word(parser, "function");
         skip_blank_lines(parser)) {
        if (is_at_word(parser, "on")) {
            parse_procedure(parser, syntax_tree, syntax_tree->states.count);
        } else {
            report_misplaced_statement(parser, "'on' or 'end' in a state");
        }
    }
    close_block(parser, &opener);
}

tn_script_tree tn_parse_script(const tn_scope *scope, const tn_node *scalar) {
    tn_parser parser = {.scope = scope, .scalar = scalar, .is_script = true};
    tn_script_tree syntax_tree = {};
    tn_statement **last = &syntax_tree.variables;
    tn_consume_token(&parser);
    for (skip_blank_lines(&parser); parser.token.kind != TN_TOKEN_END; skip_blank_lines(&parser)) {
        if (classify_statement(&parser) == TN_STATEMENT_VAR) {
            *last = parse_statement(&parser);
            last = &(*last)->next;
        } else if (is_at_word(&parser, "on") || is_at_word(&parser, "function")) {
            parse_procedure(&parser, &syntax_tree, 0);
        } else if (is_at_word(&parser, "state")) {
            parse_state(&parser, &syntax_tree);
        } else {
            report_misplaced_statement(&parser,
                                       "'var', 'on', 'function' or 'state' outside a handler");
        }
    }
    syntax_tree.calls = parser.calls.data;
    return syntax_tree;
}
