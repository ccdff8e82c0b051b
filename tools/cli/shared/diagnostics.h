#ifndef TN_TOOLS_CLI_SHARED_DIAGNOSTICS_H
#define TN_TOOLS_CLI_SHARED_DIAGNOSTICS_H

#include <tenon/compiler.h>

// Prints "file:line:column: error: message", then the excerpt and a caret if there is one.
void print_diagnostic(const tenon_diagnostic *diagnostic);

// Prints `error` for line number `line` of standard input.
void print_input_error(size_t line, const tenon_error *error);

// Prints every diagnostic of `build`, then the error and warning counts.
void print_diagnostics(const tenon_build *build);

#endif
