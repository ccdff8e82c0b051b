#include "command.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    OPERAND_CODE = 1,     // getopt_long's code for an operand, given a leading '-'
    FIRST_LONG_CODE = 256 // plus its index: the code of an option with no letter
};

const option_spec help_option = {"help", 'h', nullptr, "show this help"};
const option_spec json_option = {"json", 0, nullptr, "print JSON"};

void print_usage_hint(const command *spec) {
    put_format(error_output, STYLE_NORMAL, "usage: tenon %s%s%s", spec->name,
               spec->operands[0] != '\0' ? " " : "", spec->operands);
    put_char(error_output, '\n');
    put_text(error_output, "options:");
    for (const option_spec *const *option = spec->options; *option != nullptr; option++) {
        put_format(error_output, STYLE_NORMAL, " --%s", (*option)->name);
    }
    put_char(error_output, '\n');
}

static int get_option_code(const command *spec, size_t index) {
    char letter = spec->options[index]->letter;
    return letter != 0 ? letter : FIRST_LONG_CODE + (int)index;
}

static const option_spec *find_option(const command *spec, int code) {
    for (size_t i = 0; spec->options[i] != nullptr; i++) {
        if (get_option_code(spec, i) == code) {
            return spec->options[i];
        }
    }
    return nullptr;
}

// Returns getopt_long's table for `spec`, and appends its short option string to `letters`.
static struct option *build_getopt_table(const command *spec, tn_string_builder *letters) {
    size_t count = 0;
    while (spec->options[count] != nullptr) {
        count++;
    }
    struct option *table = resize_array(nullptr, count + 1, sizeof *table);
    put_text(letters, "-:");
    for (size_t i = 0; i < count; i++) {
        const option_spec *option = spec->options[i];
        int argument_kind = option->value != nullptr ? required_argument : no_argument;
        table[i] = (struct option){option->name, argument_kind, nullptr, get_option_code(spec, i)};
        if (option->letter != 0) {
            put_char(letters, option->letter);
            put_text(letters, option->value != nullptr ? ":" : "");
        }
    }
    table[count] = (struct option){};
    put_char(letters, '\0');
    return table;
}

// getopt_long accepts any unambiguous prefix of a long option.
static bool is_option_prefix(const command *spec, const char *argument) {
    const char *name = argument + strspn(argument, "-");
    size_t length = strcspn(name, "=");
    for (const option_spec *const *option = spec->options; *option != nullptr; option++) {
        if (length > 0 && name == argument + 2 && strncmp((*option)->name, name, length) == 0) {
            return true;
        }
    }
    return false;
}

static cli_status report_invalid_option(const command_line *line, const char *argument) {
    const char *name = line->command->name;
    const option_spec *option = find_option(line->command, optopt);
    if (option != nullptr && option->value != nullptr) {
        return USAGE_ERROR(line, "'%s' must be followed by %s", argument, option->value);
    }
    if (option != nullptr) {
        return USAGE_ERROR(line, "'--%s' takes no value", option->name);
    }
    if (optopt != 0) {
        return USAGE_ERROR(line, "'%s' has no option '-%c'", name, optopt);
    }
    if (is_option_prefix(line->command, argument)) {
        return USAGE_ERROR(line, "'%s' could be more than one option; spell it out", argument);
    }
    return USAGE_ERROR(line, "'%s' has no option '%s'", name, argument);
}

static cli_status parse_arguments(command_line *line, int argc, char **argv) {
    tn_string_builder letters = {};
    struct option *table = build_getopt_table(line->command, &letters);
    cli_status status = CLI_OK;
    int code;
    while (status == CLI_OK &&
           (code = getopt_long(argc, argv, letters.data, table, nullptr)) != -1) {
        const option_spec *option = find_option(line->command, code);
        if (code == OPERAND_CODE) {
            line->operands[line->operand_count++] = optarg;
        } else if (option != nullptr) {
            line->options =
                resize_array(line->options, line->option_count + 1, sizeof(given_option));
            line->options[line->option_count++] =
                (given_option){option, option->value != nullptr ? optarg : ""};
        } else {
            status = report_invalid_option(line, argv[optind - 1]);
        }
    }
    for (int i = optind; i < argc; i++) { // those after "--"
        line->operands[line->operand_count++] = argv[i];
    }
    free(table);
    free(letters.data);
    return status;
}

cli_status parse_command_line(const command *spec, int argc, char **argv, command_line *line) {
    *line = (command_line){.command = spec,
                           .operands = resize_array(nullptr, (size_t)argc, sizeof(char *))};
    cli_status status = parse_arguments(line, argc, argv);
    if (status != CLI_OK || has_option(line, &help_option)) {
        return status;
    }
    if (line->operand_count <= spec->min_operands) {
        return USAGE_ERROR(line, "'%s' needs %s", spec->name, spec->operands);
    }
    memmove(line->operands, line->operands + 1, --line->operand_count * sizeof(char *));
    if (line->operand_count > spec->max_operands) {
        bool takes_assembly = strstr(spec->operands, "ASSEMBLY") != nullptr;
        return USAGE_ERROR(line, "unexpected argument '%s'%s", line->operands[spec->max_operands],
                           takes_assembly ? "; an assembly is one word, as in ITEM+ITEM" : "");
    }
    return CLI_OK;
}

void free_command_line(command_line *line) {
    free(line->operands);
    free(line->options);
}

bool expects_value(const command *spec, const char *argument) {
    for (const option_spec *const *option = spec->options; *option != nullptr; option++) {
        const char letter[] = {'-', (*option)->letter, '\0'};
        if (((*option)->letter != 0 && strcmp(argument, letter) == 0) ||
            (strncmp(argument, "--", 2) == 0 && strcmp(argument + 2, (*option)->name) == 0)) {
            return (*option)->value != nullptr;
        }
    }
    return false;
}

const char *get_next_option_value(const command_line *line, const option_spec *option,
                                  size_t *cursor) {
    while (*cursor < line->option_count) {
        const given_option *given = &line->options[(*cursor)++];
        if (given->option == option) {
            return given->value;
        }
    }
    return nullptr;
}

const char *get_option_value(const command_line *line, const option_spec *option) {
    for (size_t i = line->option_count; i > 0; i--) {
        if (line->options[i - 1].option == option) {
            return line->options[i - 1].value;
        }
    }
    return nullptr;
}

cli_status parse_integer_option(const command_line *line, const option_spec *option, uint64_t min,
                                uint64_t max, uint64_t *number) {
    const char *text = get_option_value(line, option);
    if (text == nullptr) {
        return CLI_OK;
    }
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    bool is_integer = text[0] >= '0' && text[0] <= '9' && *end == '\0' && errno == 0;
    if (is_integer && *number < min && max >= UINT32_MAX) { // omit an impractically large maximum
        return USAGE_ERROR(line, "'--%s' must be at least %" PRIu64, option->name, min);
    }
    if (!is_integer || *number < min || *number > max) {
        return USAGE_ERROR(line,
                           "'--%s' takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                           option->name, min, max, text);
    }
    return CLI_OK;
}
