// The JSON reader, which builds trees from YAJL's events.
#ifndef TN_COMPILER_READ_JSON_JSON_H
#define TN_COMPILER_READ_JSON_JSON_H

#include "compiler/base/diagnostics.h"
#include "compiler/read/reader.h"

void tn_read_json(tn_reader *reader);

// ---- Errors ----
// Finds the position and cause of an error in JSON. All pointers are into the source's text.

// The characters that YAJL skips between tokens.
#define TN_JSON_WHITESPACE " \t\n\v\f"

// The parser's state after the last token that it accepted.
typedef struct tn_json_failure {
    const tn_source *source;
    const char *token_end;
    const char *open_bracket; // the innermost unclosed { or [, or nullptr
    char separator;           // the ':' or ',' that must precede the next key or value, or '\0'
    bool is_after_root;
} tn_json_failure;

// Always reports one error.
void tn_json_report_failure(tn_diagnostics *log, const tn_json_failure *failure);

// Reports an error and returns false if the string that opens at `quote` is malformed, or has an
// escape that YAJL accepts but Tenon does not: a NUL or a lone surrogate.
bool tn_json_check_string(tn_diagnostics *log, const tn_source *source, const char *quote);

#endif
