// Parses a script into a syntax tree of handlers, functions and statements, without resolving
// names. An expression with a syntax error, which has been reported, is nullptr.
#ifndef TN_COMPILER_SCRIPT_PARSER_H
#define TN_COMPILER_SCRIPT_PARSER_H

#include "compiler/expression/parser.h"

typedef enum tn_statement_kind {
    TN_STATEMENT_VAR,    // var name: type = values[0], or = the spawn in `body`
    TN_STATEMENT_ASSIGN, // values[1] = values[0], likewise
    TN_STATEMENT_RETURN, // return values[0], likewise
    TN_STATEMENT_CALL,
    TN_STATEMENT_IF, // `else_branch` is the next branch, of this kind too
    TN_STATEMENT_ELSE,
    TN_STATEMENT_WHILE,
    TN_STATEMENT_FOR,    // for name = values[0], values[1], values[2]
    TN_STATEMENT_FOR_IN, // for name in values[0]
    TN_STATEMENT_BREAK,
    TN_STATEMENT_YIELD,
    TN_STATEMENT_WAIT,
    TN_STATEMENT_WAIT_UNTIL,
    TN_STATEMENT_GOTO,
    TN_STATEMENT_STOP,  // stop values[0], if that is given
    TN_STATEMENT_SPAWN, // spawn name(arguments) at values[0] facing values[1] moving values[2]
    TN_STATEMENT_SEND,  // send values[0] name(arguments)
    TN_STATEMENT_EMIT,
    TN_STATEMENT_DETACH
} tn_statement_kind;

// An omitted token has the kind TN_TOKEN_END.
typedef struct tn_statement {
    tn_statement_kind kind;
    uint32_t offset;
    bool has_syntax_error; // in its first line
    tn_token name;
    tn_token type;
    const tn_syntax *values[3];
    const tn_syntax *arguments;
    struct tn_statement *body;
    struct tn_statement *else_branch;
    struct tn_statement *next;
} tn_statement;

typedef struct tn_typed_name {
    tn_token name;
    tn_token type;
} tn_typed_name;

// A handler or a function.
typedef struct tn_procedure {
    tn_trigger trigger;
    uint32_t state; // counting from 1, or 0
    bool has_syntax_error;
    tn_token name;
    tn_token result; // its type
    TN_ARRAY(tn_typed_name) parameters;
    tn_statement *body;
    uint32_t end; // the offset of its last token
    uint32_t first_call, call_count;
} tn_procedure;

typedef struct tn_script_tree {
    tn_statement *variables;
    TN_ARRAY(tn_procedure) procedures;
    TN_ARRAY(tn_token) states;
    const tn_syntax *const *calls; // every call in the script, in source order
} tn_script_tree;

tn_script_tree tn_parse_script(const tn_scope *scope, const tn_node *scalar);

static inline bool tn_is_token_present(const tn_token *token) {
    return token->kind != TN_TOKEN_END;
}

#endif
