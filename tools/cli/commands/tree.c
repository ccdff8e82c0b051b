#include "tools/cli/shared/sources.h"

static cli_status run_tree(const command_line *line) {
    tenon_build *build;
    cli_status status = compile_sources(line, tenon_compile_tree, line->operands, 1, &build);
    if (status != CLI_OK) {
        return status;
    }
    size_t size;
    const char *json = tenon_build_output(build, &size);
    put_bytes(output, json, size);
    put_text(output, size > 0 && json[size - 1] == '\n' ? "" : "\n");
    tenon_build_destroy(build);
    return CLI_OK;
}

const command tree_command = {
    .name = "tree",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS(&json_option, READER_OPTIONS),
    .summary = "print a file as it was read",
    .details = "Prints one source file as the compiler read it, with its includes, aliases and\n"
               "conditions evaluated. The output is always JSON, and a mapping is a list of\n"
               "[key, value] pairs, since keys may repeat.",
    .examples = "echo 'items { rifle { label \"Survey rifle\" } }' > rifle.kv\n"
                "tenon tree rifle.kv",
    .run = run_tree,
};
