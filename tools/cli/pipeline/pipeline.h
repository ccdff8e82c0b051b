// One run of `build` or `check`: compiles, writes the requested files and prints a summary.
#ifndef TN_TOOLS_CLI_PIPELINE_PIPELINE_H
#define TN_TOOLS_CLI_PIPELINE_PIPELINE_H

#include <tenon/pipeline.h>

#include "tools/cli/base/command.h"
#include "tools/cli/shared/sources.h"

// Compiles the operands of `line`, and writes the database if it has -o.
cli_status build_operands(const command_line *line);

// The steps after compiling. `status` and `error` are the results of tenon_compile.
cli_status publish_build(const command_line *line, const tenon_build *build, tenon_status status,
                         tenon_error *error);

// ---- The files that 'build' writes ----

extern const option_spec output_option, header_option, id_prefix_option, depfile_option;

#define OUTPUT_OPTIONS &output_option, &header_option, &id_prefix_option, &depfile_option

// Rejects a missing -o, and an invalid or unused --id-prefix.
cli_status check_output_options(const command_line *line);

// `db` is the opened output of `build`.
tenon_status write_outputs(const command_line *line, const tenon_build *build, const tenon_db *db,
                           tenon_error *error);

// Builds the operands of `line` after each change, until a signal ends the program. Returns only
// for a usage error.
cli_status watch_operands(const command_line *line);

#endif
