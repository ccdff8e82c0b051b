// The script compiler. Script expressions extend stat expressions with more names and types.
#ifndef TN_COMPILER_SCRIPT_SCRIPT_H
#define TN_COMPILER_SCRIPT_SCRIPT_H

#include "compiler/expression/scope.h"

typedef struct tn_scripts {
    const tn_scope *scope;
    const tn_node **texts;  // a scalar for each effect of the database, or nullptr
    const tn_names *points; // those that items declare, without the numbers that `count` adds
    bool keeps_lines;
} tn_scripts;

// Compiles all scripts together, since they send each other events. The effects' parameters must
// already be in the database.
void tn_compile_scripts(const tn_scripts *scripts);

// Returns the script of a `script` field, loading the file if it names one, or nullptr after an
// error. `sources` must be finalized before the result is used.
const tn_node *tn_load_script_text(const tn_scope *scope, tn_sources *sources,
                                   const tn_node *field);

// Whether the text starts with a keyword of a top-level declaration, followed by whitespace.
bool tn_starts_with_script_keyword(tn_text text);

#endif
