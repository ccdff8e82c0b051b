// Errors and warnings, gathered so that one run reports many.
#ifndef TN_COMPILER_BASE_DIAGNOSTICS_H
#define TN_COMPILER_BASE_DIAGNOSTICS_H

#include <tenon/compiler.h>

#include "arena.h"
#include "source.h"

typedef struct tn_diagnostic {
    tenon_severity severity;
    tn_location location;
    const char *path; // where there is no location: the file as a whole, or nullptr
    const char *message;
} tn_diagnostic;

// One thread's diagnostics. Zero it and set `arena` to start.
typedef struct tn_diagnostics {
    tn_arena *arena;
    TN_ARRAY(tn_diagnostic) list;
    uint32_t error_count;
} tn_diagnostics;

// A message starts in lower case, names the cause and, where it can, the fix. It quotes names
// 'like this' and has no full stop.
TN_PRINTF(3) void tn_error(tn_diagnostics *log, tn_location location, const char *format, ...);
TN_PRINTF(3) void tn_warning(tn_diagnostics *log, tn_location location, const char *format, ...);
TN_PRINTF(3) void tn_file_error(tn_diagnostics *log, const char *path, const char *format, ...);

// A second location for the error or warning just reported.
TN_PRINTF(3) void tn_note(tn_diagnostics *log, tn_location location, const char *format, ...);

// Copies `other`'s diagnostics, whose messages must last as long, to the end of the log.
void tn_diagnostics_append(tn_diagnostics *log, const tn_diagnostics *other);

typedef TN_ARRAY(tenon_diagnostic) tn_diagnostic_list;

// Sorts `log` by path and position, each entry with its notes, drops duplicates (as from a
// YAML alias or a file included twice), and computes lines, columns and excerpts.
tn_diagnostic_list tn_diagnostics_finish(const tn_diagnostics *log, const tn_sources *sources);

#endif
