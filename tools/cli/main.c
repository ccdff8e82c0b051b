// The entry point of `tenon`: finds the command and runs it.
#include <signal.h>
#include <strings.h>

#include "tools/cli/base/command.h"
#include "tools/cli/shared/resolver.h"
#include "tools/cli/shared/sources.h"

// One row for each file in tools/cli/commands, in the order that help lists them.
#define EACH_COMMAND(ROW)                                                                          \
    ROW(init)                                                                                      \
    ROW(build)                                                                                     \
    ROW(check)                                                                                     \
    ROW(tree)                                                                                      \
    ROW(list)                                                                                      \
    ROW(show)                                                                                      \
    ROW(explain)                                                                                   \
    ROW(describe)                                                                                  \
    ROW(fits)                                                                                      \
    ROW(fuse)                                                                                      \
    ROW(play)                                                                                      \
    ROW(shape)                                                                                     \
    ROW(count)                                                                                     \
    ROW(best)                                                                                      \
    ROW(audit)                                                                                     \
    ROW(diff)                                                                                      \
    ROW(export)                                                                                    \
    ROW(sql)                                                                                       \
    ROW(schema)

#define DECLARE(name) extern const command name##_command;
#define ADDRESS(name) &name##_command,

EACH_COMMAND(DECLARE)

static cli_status run_help(const command_line *line);

static const command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .max_operands = 1,
    .options = (const option_spec *const[]){&help_option, nullptr},
    .summary = "show how a command is used",
    .details = "Lists the commands, or shows how one of them is used.",
    .examples = "tenon help show",
    .run = run_help,
};

static const command *const commands[] = {EACH_COMMAND(ADDRESS)(&help_command), nullptr};

// Prints an error and returns nullptr for an unknown `name`. `option` precedes it, or is nullptr.
static const command *find_command(const char *name, const char *option) {
    for (const command *const *entry = commands; *entry != nullptr; entry++) {
        if (strcasecmp((*entry)->name, name) == 0) {
            return *entry;
        }
    }
    if (option != nullptr) {
        print_error("there is no command '%s', and no option '%s' that takes a value", name,
                    option);
    } else {
        print_error("there is no command '%s'", name);
    }
    put_text(error_output, "commands:");
    for (const command *const *entry = commands; *entry != nullptr; entry++) {
        put_format(error_output, STYLE_NORMAL, " %s", (*entry)->name);
    }
    put_char(error_output, '\n');
    return nullptr;
}

static cli_status run_help(const command_line *line) {
    if (line->operand_count == 0) {
        print_overview(commands);
        return CLI_OK;
    }
    const command *topic = find_command(line->operands[0], nullptr);
    if (topic == nullptr) {
        return CLI_USAGE_ERROR;
    }
    print_command_help(topic);
    return CLI_OK;
}

static cli_status run_command(const command *spec, int argc, char **argv) {
    if (spec == nullptr) {
        return CLI_USAGE_ERROR;
    }
    command_line line;
    cli_status status = parse_command_line(spec, argc, argv, &line);
    if (status == CLI_OK && has_option(&line, &help_option)) {
        print_command_help(spec);
    } else if (status == CLI_OK && (status = validate_output_options(&line)) == CLI_OK) {
        status = spec->run_with_resolver   ? run_with_resolver(&line, spec->run_with_resolver)
                 : spec->run_with_database ? run_with_database(&line, spec->run_with_database)
                                           : spec->run(&line);
    }
    free_command_line(&line);
    return status;
}

static bool any_command_expects_value(const char *argument) {
    for (const command *const *entry = commands; *entry != nullptr; entry++) {
        if (expects_value(*entry, argument)) {
            return true;
        }
    }
    return false;
}

// Options may precede the command, so its name is the first argument that is not part of an option.
static cli_status dispatch_command(int argc, char **argv) {
    bool is_help_requested = false;
    const char *option = nullptr; // the previous argument, if it is an option with no value
    for (int i = 1; i < argc; i += 1 + any_command_expects_value(argv[i])) {
        if (argv[i][0] != '-') {
            return run_command(find_command(argv[i], option), argc, argv);
        }
        if (strcmp(argv[i], "--version") == 0) {
            put_text(output, "tenon " TENON_VERSION "\n");
            return CLI_OK;
        }
        option = any_command_expects_value(argv[i]) ? nullptr : argv[i];
        is_help_requested |= strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0;
    }
    if (argc > 1 && !is_help_requested) {
        return FAIL(CLI_USAGE_ERROR, "'%s' without a command; 'tenon help' lists them", argv[1]);
    }
    print_overview(commands);
    return is_help_requested ? CLI_OK : FAIL(CLI_USAGE_ERROR, "no command was given");
}

int main(int argc, char **argv) {
    // A write past RLIMIT_FSIZE then fails with an error, so the temporary file is removed.
    signal(SIGXFSZ, SIG_IGN);
    cli_status status = dispatch_command(argc, argv);
    flush_output();
    return (int)status;
}
