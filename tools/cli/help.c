#include "tools/cli/base/command.h"

#include "tools/cli/base/table.h"

void print_overview(const command *const *commands) {
    put_text(output, "Tenon compiles item definitions, and resolves the stats of merged items.\n\n"
                     "usage: tenon COMMAND [ARGUMENT...] [OPTION...]\n");
    print_heading("Commands");
    table rows = {.indent = 2};
    for (; *commands != nullptr; commands++) {
        add_cell(&rows, STYLE_NAME, (*commands)->name);
        add_cell(&rows, STYLE_NORMAL, (*commands)->operands);
        add_cell(&rows, STYLE_NORMAL, (*commands)->summary);
        end_row(&rows);
    }
    print_table(&rows);
    put_text(output, "\nDATA is a compiled database, or a source file or directory.\n"
                     "An ASSEMBLY is an item and what is attached to it: ITEM+ITEM+POINT:ITEM.\n"
                     "'tenon help COMMAND' shows a command's options, and examples.\n"
                     "'tenon --version' shows the version.\n");
}

void print_command_help(const command *topic) {
    put_format(output, STYLE_BOLD, "usage: tenon %s %s%s[OPTION...]", topic->name, topic->operands,
               topic->operands[0] != '\0' ? " " : "");
    put_text(output, "\n\n");
    print_lines(topic->details, 0);
    print_heading("Options");
    table rows = {.indent = 2};
    for (size_t i = 0; topic->options[i] != nullptr; i++) {
        const option_spec *option = topic->options[i];
        tn_string_builder *cell = begin_cell(&rows, CELL_LEFT);
        if (option->letter != 0) {
            put_format(cell, STYLE_NAME, "-%c, ", option->letter);
        } else {
            put_spaces(cell, sizeof "-x, " - 1);
        }
        put_format(cell, STYLE_NAME, "--%s", option->name);
        if (option->value != nullptr) {
            put_format(cell, STYLE_NORMAL, " %s", option->value);
        }
        add_cell(&rows, STYLE_NORMAL, option->help);
        end_row(&rows);
    }
    print_table(&rows);
    print_heading("Examples");
    print_lines(topic->examples, 2);
}
