// The expression parser: builds a syntax tree with unresolved names.
#ifndef TN_COMPILER_EXPRESSION_PARSER_H
#define TN_COMPILER_EXPRESSION_PARSER_H

#include "lexer.h"
#include "scope.h"

// Bounds the recursion depth of later passes. The height of `a + b + c` is 3.
constexpr int TN_MAX_EXPRESSION_HEIGHT = 1024;

typedef enum tn_syntax_kind {
    TN_SYNTAX_ATOM,        // the token: a number, name, quoted text or keyword
    TN_SYNTAX_MEMBER,      // first . token
    TN_SYNTAX_CALL,        // token(children)
    TN_SYNTAX_LIST,        // [children]
    TN_SYNTAX_INDEX,       // first[second]
    TN_SYNTAX_PREFIX,      // token first
    TN_SYNTAX_INFIX,       // first token second
    TN_SYNTAX_CONDITIONAL, // first if second else third
} tn_syntax_kind;

typedef struct tn_syntax {
    tn_syntax_kind kind;
    tn_token token;
    uint32_t start; // byte offset of the subtree's first token
    uint32_t height;
    uint32_t child_count;
    struct tn_syntax *first;
    struct tn_syntax *next; // next sibling
    const tn_token *label;  // in a script, the `name =` before an argument; or nullptr
} tn_syntax;

typedef struct tn_parsed_expression {
    const tn_node *scalar;
    const tn_syntax *root; // nullptr after a reported error
    bool uses_inherited;
} tn_parsed_expression;

tn_parsed_expression tn_parse_expression(const tn_scope *scope, const tn_node *scalar);

// ---- Interface for the script parser ----

typedef struct tn_parser {
    const tn_scope *scope;
    const tn_node *scalar;
    tn_token previous;
    tn_token token;
    uint32_t nesting;
    bool has_failed; // suppresses further errors
    bool uses_inherited;
    bool is_script;
    uint32_t open_brackets;
    TN_ARRAY(const tn_syntax *) calls; // the calls parsed so far in a script
} tn_parser;

// Consumes the current token and returns it.
tn_token tn_consume_token(tn_parser *in);
bool tn_accept_token(tn_parser *in, tn_token_kind kind);
bool tn_expect_token(tn_parser *in, tn_token_kind kind, const char *expected);

// Returns whether `token` is `end`, `elseif`, `then` or `do`.
bool tn_is_block_keyword(const tn_token *token);

// These report an error and return nullptr.
TN_PRINTF(3)
tn_syntax *tn_report_syntax_error(tn_parser *in, uint32_t offset, const char *format, ...);
tn_syntax *tn_report_unexpected_token(tn_parser *in, const char *expected);

tn_syntax *tn_parse_value(tn_parser *in);

// Call after the opening parenthesis. Returns the first argument, or nullptr.
tn_syntax *tn_parse_arguments(tn_parser *in);

#endif
