// The .qc scanner (scanner.c) and preprocessor (tokens.c).
#ifndef TN_COMPILER_READ_QC_TOKENS_H
#define TN_COMPILER_READ_QC_TOKENS_H

#include "compiler/read/reader.h"

typedef enum tn_qc_token_kind {
    TN_QC_END,
    TN_QC_BARE,
    TN_QC_QUOTED,
    TN_QC_OPEN,
    TN_QC_CLOSE,
    TN_QC_CONDITION
} tn_qc_token_kind;

typedef struct tn_qc_token {
    tn_qc_token_kind kind;
    tn_text text;
    tn_location location;
    bool is_true;           // the value of a condition
    tn_text unset_variable; // the first in it, if any; an error only if the token is used
} tn_qc_token;

typedef struct tn_qc_cursor {
    const tn_source *source;
    const char *at;
} tn_qc_cursor;

// Reads the raw token at `cursor` and advances past it. Returns false after a fatal error.
bool tn_qc_scan_token(tn_reader *reader, tn_qc_cursor *cursor, tn_qc_token *token);

static inline bool tn_qc_is_string(const tn_qc_token *token) {
    return token->kind == TN_QC_BARE || token->kind == TN_QC_QUOTED;
}

// A $definemacro. Its first line has the macro's name and parameters. Each line with \\ in it is
// followed by a line of the body.
typedef struct tn_qc_macro {
    tn_text name;
    tn_key_table parameters; // maps names to argument indexes
    uint32_t parameter_count;
    tn_source body; // only valid for scanning: a copy of the text, with the file's locations
} tn_qc_macro;

// Parses and skips the definition after the word $definemacro. Returns nullptr after an error.
const tn_qc_macro *tn_qc_read_macro(tn_reader *reader, tn_qc_cursor *cursor);

// ---- The token stream, with includes, variables and macros expanded ----

// A file, or the body of a macro, that is being read.
typedef struct tn_qc_frame {
    tn_qc_cursor cursor;
    const tn_qc_macro *macro; // nullptr for a file
    uint32_t first_argument;
} tn_qc_frame;

// Zero it, set `reader`, and call tn_qc_start_tokens.
typedef struct tn_qc_tokens {
    tn_reader *reader;
    tn_qc_token next;
    tn_qc_frame frames[TN_MAX_NESTING];
    uint32_t depth;
    TN_ARRAY(tn_qc_token) arguments; // of the macros among the frames
    tn_key_table macro_names;
    TN_ARRAY(const tn_qc_macro *) macros;
    tn_key_table variable_names;
    TN_ARRAY(tn_qc_token) variables;
    tn_location failed_include;
    bool may_define_item; // a file contains "hlss_" or "tenon"
    bool has_stopped;
} tn_qc_tokens;

void tn_qc_start_tokens(tn_qc_tokens *tokens);

// Each advances by one token. Only tn_qc_take_token reports an undefined variable in it.
void tn_qc_skip_token(tn_qc_tokens *tokens);
tn_qc_token tn_qc_take_token(tn_qc_tokens *tokens);

// Ends the token stream after an unrecoverable error.
void tn_qc_stop_tokens(tn_qc_tokens *tokens);

// Reports `message`, unless the stream has already stopped, and stops it.
void tn_qc_fail(tn_qc_tokens *tokens, tn_location location, const char *message);

// Calls tn_qc_fail and returns true if the next token is a bare word that contains a brace.
bool tn_qc_reject_joined_brace(tn_qc_tokens *tokens);

#endif
