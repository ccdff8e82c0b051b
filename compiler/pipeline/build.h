// The definition of tenon_build, and the driver that all compiling entry points share.
#ifndef TN_COMPILER_PIPELINE_BUILD_H
#define TN_COMPILER_PIPELINE_BUILD_H

#include <tenon/compiler.h>

#include "compiler/base/arena.h"
#include "compiler/base/diagnostics.h"
#include "compiler/platform/file.h"

// The result of a run. Its trees and tables are freed when the run ends.
struct tenon_build {
    tn_arena arena;
    tenon_cache_report cache;
    tn_text output;
    tn_diagnostic_list diagnostics;
    tn_file_access access;
    tn_string_list source_paths; // the sources to search for directories; empty with a provider
    tn_string_list read_paths;   // the files that were read, as they were reached
    tn_string_list real_paths;   // the same files, with links resolved
};

typedef struct tn_run {
    const tenon_build_options *options;
    tn_diagnostics log; // its arena is the run's working memory
    tn_arena *scratch;
    tenon_build *build;
    tn_arena *output_arena; // the arena of `build`
    const tn_sources *sources;
} tn_run;

// Records a file that the build read. The run's sources are recorded without this call.
void tn_record_build_input(tenon_build *build, const char *path, const char *real_path);

// Sets `run->sources`, and returns the output, which is allocated in the build's arena.
typedef tn_text tn_run_callback(tn_run *run);

// Validates the caller's `options`, which may be of an earlier, smaller version, and copies them.
tenon_status tn_copy_build_options(const tenon_build_options *options, tenon_build_options *copy,
                                   tenon_error *error);

// Calls `work`, and returns as tenon_compile does. `options` must be of the current size.
tenon_status tn_build_run(const tenon_build_options *options, tn_run_callback *work,
                          tenon_build **build, tenon_error *error);

// ---- Inputs ----
//
// The files and directories that a build depends on.

// `paths` are those of tenon_build_visit_inputs. They and `arena` are valid during the call.
typedef tenon_status tn_input_callback(void *context, const tn_string_list *paths, tn_arena *arena);

// Returns the result of `callback`, or TENON_OUT_OF_MEMORY.
tenon_status tn_call_with_inputs(const tenon_build *build, tn_input_callback *callback,
                                 void *context);

// TENON_CANNOT_WRITE if writing `bytes` to `path` would destroy a definition, model or script.
// `input_paths` are the real paths of the files that a build read. Only the start of `bytes` is
// used.
tenon_status tn_check_output_path(tn_string_list input_paths, const char *path, tn_text bytes,
                                  tenon_error *error);

#endif
