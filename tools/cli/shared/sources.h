// Compiler options from the command line.
#ifndef TN_TOOLS_CLI_SHARED_SOURCES_H
#define TN_TOOLS_CLI_SHARED_SOURCES_H

#include <tenon/compiler.h>
#include <tenon/database.h>
#include <tenon/pipeline.h>

#include "tools/cli/base/command.h"

extern const option_spec define_option, undefine_option, kv_escapes_option, root_option;
extern const option_spec include_option, max_vertices_option, check_steps_option;
extern const option_spec werror_option, strip_option, threads_option, cache_option;

#define READER_OPTIONS &define_option, &undefine_option, &kv_escapes_option, &root_option
#define SOURCE_OPTIONS &include_option, &max_vertices_option, &check_steps_option, READER_OPTIONS
#define BUILD_OPTIONS &werror_option, &strip_option, &threads_option, &cache_option, SOURCE_OPTIONS

// The compiler's options, and the arrays that they point to.
typedef struct build_request {
    tenon_build_options options;
    const char **sources;
    const char **roots;
    tenon_define *defines;
} build_request;

// The sources are `paths` and the values of -I. Free `request` even on failure.
cli_status read_build_request(const command_line *line, const char *const *paths, size_t path_count,
                              build_request *request);
void free_build_request(build_request *request);

// tenon_compile or tenon_compile_tree.
typedef tenon_status compile_function(const tenon_build_options *, tenon_build **, tenon_error *);

// Compiles `paths` and the values of -I, and prints the diagnostics. `*build` is nullptr on
// failure.
cli_status compile_sources(const command_line *line, compile_function *compile,
                           const char *const *paths, size_t path_count, tenon_build **build);

// ---- The options that name a file to write, in any command ----

// Runs before every command: rejects an empty path, two outputs at one path, and an output that
// would replace a source file.
cli_status validate_output_options(const command_line *line);

// Repeats the source file check with the inputs that `build` read. `build` may be nullptr.
tenon_status check_output_files(const command_line *line, const tenon_build *build,
                                tenon_error *error);

// Creates every missing directory above the file. `path` is modified during the call.
cli_status create_parent_directories(char *path);

// ---- The DATA operand: a compiled database, or sources that are compiled in memory ----

#define DATA_OPTIONS &json_option, SOURCE_OPTIONS

// A database, and the build or file mapping that owns its bytes.
typedef struct database_input {
    const char *path;
    tenon_db *db;
    tenon_build *build; // nullptr for a compiled database
    void *mapping;
    size_t mapping_size;
} database_input;

// Close `input` even on failure. Only open_first_operand rejects source options for a compiled
// database.
cli_status open_database_input(const command_line *line, const char *path, database_input *input);
cli_status open_first_operand(const command_line *line, database_input *input);
void close_database_input(database_input *input);

// Reports a usage error if `line` has any of SOURCE_OPTIONS.
cli_status reject_source_options(const command_line *line, const database_input *compiled);

typedef cli_status database_action(const command_line *line, const tenon_db *db);

// Opens the first operand of `line`, runs `action` on it, and closes it.
cli_status run_with_database(const command_line *line, database_action *action);

// Replaces `path` atomically, unless it is the open DATA operand or one of its source files.
cli_status save_file(const char *path, const void *bytes, size_t size);

// Looks up `name`, or prints an error that suggests the nearest one.
cli_status find_name(const tenon_db *db, tenon_name_kind kind, const char *name, uint32_t *id);

typedef struct id_list {
    uint32_t *data; // nullptr only if the option was not given
    uint32_t count;
} id_list;

// Calls find_name for each name in a repeatable, comma-separated `option`. Free `list->data`.
cli_status find_names(const command_line *line, const option_spec *option, const tenon_db *db,
                      tenon_name_kind kind, id_list *list);

#endif
