// The lexer for expressions and scripts.
#ifndef TN_COMPILER_EXPRESSION_LEXER_H
#define TN_COMPILER_EXPRESSION_LEXER_H

#include "runtime/base/text.h"

#define TN_KEYWORDS(X)                                                                             \
    X(AND, "and")                                                                                  \
    X(OR, "or")                                                                                    \
    X(NOT, "not")                                                                                  \
    X(IF, "if")                                                                                    \
    X(ELSE, "else")                                                                                \
    X(IN, "in")                                                                                    \
    X(TRUE, "true")                                                                                \
    X(FALSE, "false")                                                                              \
    X(INHERITED, "inherited")                                                                      \
    X(ATTACHED, "attached")                                                                        \
    X(WORN, "worn")                                                                                \
    X(PARENT, "parent")                                                                            \
    X(HOST, "host")                                                                                \
    X(WEARER, "wearer")                                                                            \
    X(OTHER, "other")

// A symbol precedes any symbol that is its prefix.
#define TN_SYMBOLS(X)                                                                              \
    X(LESS_EQUAL, "<=")                                                                            \
    X(GREATER_EQUAL, ">=")                                                                         \
    X(EQUAL, "==")                                                                                 \
    X(NOT_EQUAL, "!=")                                                                             \
    X(LESS, "<")                                                                                   \
    X(GREATER, ">")                                                                                \
    X(PLUS, "+")                                                                                   \
    X(MINUS, "-")                                                                                  \
    X(STAR, "*")                                                                                   \
    X(SLASH, "/")                                                                                  \
    X(PERCENT, "%")                                                                                \
    X(CARET, "^")                                                                                  \
    X(OPEN, "(")                                                                                   \
    X(CLOSE, ")")                                                                                  \
    X(OPEN_SQUARE, "[")                                                                            \
    X(CLOSE_SQUARE, "]")                                                                           \
    X(COMMA, ",")                                                                                  \
    X(DOT, ".")

typedef enum tn_token_kind {
    TN_TOKEN_END,
    TN_TOKEN_ERROR, // `error` holds the message
    TN_TOKEN_NUMBER,
    TN_TOKEN_NAME,
    TN_TOKEN_QUOTED,   // `text` excludes the quotes
    TN_TOKEN_LINE_END, // only scripts have these three
    TN_TOKEN_ASSIGN,
    TN_TOKEN_COLON,
#define TN_TOKEN_ENUM(name, spelling) TN_TOKEN_##name,
    TN_KEYWORDS(TN_TOKEN_ENUM) TN_SYMBOLS(TN_TOKEN_ENUM)
} tn_token_kind;

typedef struct tn_token {
    tn_token_kind kind;
    uint32_t offset; // byte offset in the source
    uint32_t end;
    tn_text text;
    double number;
    const char *error;
} tn_token;

// Returns the first token at or after `offset`.
tn_token tn_scan_token(tn_text source, uint32_t offset);

// Skips comments too. Script keywords are TN_TOKEN_NAME here, so that stats can use those names.
tn_token tn_scan_script_token(tn_text source, uint32_t offset, bool emits_line_ends);

static inline bool tn_is_word_token(const tn_token *token) {
    return token->kind == TN_TOKEN_NAME ||
           (token->kind >= TN_TOKEN_AND && token->kind <= TN_TOKEN_OTHER);
}

bool tn_is_keyword(tn_text name);

#endif
