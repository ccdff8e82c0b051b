// Assemblies from the command line, resolved with --with, --against and --seed.
#ifndef TN_TOOLS_CLI_SHARED_RESOLVER_H
#define TN_TOOLS_CLI_SHARED_RESOLVER_H

#include <tenon/analysis.h>
#include <tenon/tenon.h>

#include "sources.h"

extern const option_spec with_option, against_option, seed_option;

#define RESOLVER_OPTIONS &with_option, &against_option, &seed_option, DATA_OPTIONS

// Destroy `*context` and `*assembly` even on failure.
cli_status read_context(const command_line *line, const tenon_db *db, tenon_context **context);
cli_status read_assembly(const tenon_db *db, const char *text, tenon_assembly **assembly);

typedef struct resolver {
    const tenon_db *db;
    tenon_context *context;
    tenon_assembly *against; // or nullptr
    tenon_assembly *assembly;
    tenon_outcome *outcome;
    bool has_seed;
    uint64_t seed;
} resolver;

// Close `state` even on failure.
cli_status open_resolver(const command_line *line, const tenon_db *db, resolver *state);
void close_resolver(resolver *state);

typedef cli_status resolver_action(const command_line *line, resolver *state);

// As run_with_database, with a resolver for the database.
cli_status run_with_resolver(const command_line *line, resolver_action *action);

// Rolls `state->assembly` if there is a seed, and resolves it into `state->outcome`.
tenon_status resolve_assembly(resolver *state, tenon_error *error);

// Parses `text` into `state->assembly` and resolves it. Prints any error.
cli_status resolve_text(resolver *state, const char *text);

// ---- Helpers for the commands that call <tenon/analysis.h> ----

#define ANALYSIS_OPTIONS &with_option, &against_option, DATA_OPTIONS

// Returns the resolver's context with a progress callback that cancels on Ctrl-C. Run the analysis
// between begin_progress and end_progress.
tenon_analysis_options get_analysis_options(const resolver *work);

// Appends "pack/file:line", or nothing if the database is stripped.
void put_source_location(tn_string_builder *out, style text_style, const tenon_place *location);

typedef cli_status tables_action(const command_line *line, tenon_tables *tables);

// Creates the tables, runs `action` on them, and destroys them. An operand at `dash_index` must be
// '-', and restricts the outcomes to the assemblies on standard input.
cli_status with_tables(const command_line *line, resolver *work, size_t dash_index,
                       tables_action *action);

#endif
