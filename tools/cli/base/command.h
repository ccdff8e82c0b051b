// Command declarations and argument parsing. A new command is one file in tools/cli/commands that
// defines a `command`, and one row in tools/cli/main.c.
#ifndef TN_TOOLS_CLI_BASE_COMMAND_H
#define TN_TOOLS_CLI_BASE_COMMAND_H

#include <stdint.h>

#include "output.h"

// An option is identified by its address, so that commands can share one.
typedef struct option_spec {
    const char *name;  // without the dashes
    char letter;       // its short form, or 0
    const char *value; // the value's placeholder in help; nullptr for a flag
    const char *help;
} option_spec;

typedef struct command_line command_line;
struct resolver;

#define UNLIMITED_OPERANDS SIZE_MAX

// Declares a command's options, and adds --help.
#define OPTIONS(...) ((const option_spec *const[]){__VA_ARGS__, &help_option, nullptr})

typedef struct command {
    const char *name;
    const char *operands; // as help shows them: "DATA [TAG]"
    size_t min_operands;
    size_t max_operands;
    const option_spec *const *options;
    const char *summary;
    const char *details;
    const char *examples;
    // Exactly one of these is set. The last two receive the opened first operand.
    cli_status (*run)(const command_line *line);
    cli_status (*run_with_database)(const command_line *line, const tenon_db *db);
    cli_status (*run_with_resolver)(const command_line *line, struct resolver *state);
} command;

typedef struct given_option {
    const option_spec *option;
    const char *value; // "" for a flag
} given_option;

struct command_line {
    const command *command;
    const char **operands;
    size_t operand_count;
    given_option *options; // in the order given
    size_t option_count;
};

extern const option_spec help_option;
extern const option_spec json_option;

// Parses `argv`, whose first operand is the command's name. Free `line` even on failure.
cli_status parse_command_line(const command *spec, int argc, char **argv, command_line *line);
void free_command_line(command_line *line);

// Whether `argument`, such as "-I", is an option of `spec` that takes the next argument as its
// value.
bool expects_value(const command *spec, const char *argument);

// Returns the last value given for `option`, or nullptr.
const char *get_option_value(const command_line *line, const option_spec *option);

static inline bool has_option(const command_line *line, const option_spec *option) {
    return get_option_value(line, option) != nullptr;
}

// Returns each value of a repeatable `option`, then nullptr. `*cursor` starts at 0.
const char *get_next_option_value(const command_line *line, const option_spec *option,
                                  size_t *cursor);

// Parses an integer from `min` to `max`. Leaves `*number` unchanged if `option` was not given.
cli_status parse_integer_option(const command_line *line, const option_spec *option, uint64_t min,
                                uint64_t max, uint64_t *number);

// Prints an error and the command's usage, and evaluates to CLI_USAGE_ERROR.
#define USAGE_ERROR(line, ...)                                                                     \
    (print_error(__VA_ARGS__), print_usage_hint((line)->command), CLI_USAGE_ERROR)

void print_usage_hint(const command *spec);

// ---- Help ----

// `commands` is nullptr-terminated.
void print_overview(const command *const *commands);

void print_command_help(const command *topic);

#endif
