#include "tools/cli/pipeline/pipeline.h"

static const option_spec watch_option = {"watch", 0, nullptr, "build again after each change"};

static cli_status run_build(const command_line *line) {
    cli_status status = check_output_options(line);
    if (status != CLI_OK) {
        return status;
    }
    return has_option(line, &watch_option) ? watch_operands(line) : build_operands(line);
}

const command build_command = {
    .name = "build",
    .operands = "SOURCE... -o FILE",
    .min_operands = 1,
    .max_operands = UNLIMITED_OPERANDS,
    .options = OPTIONS(OUTPUT_OPTIONS, &watch_option, &json_option, BUILD_OPTIONS),
    .summary = "compile definitions into a database",
    .details =
        "Compiles YAML, KeyValues and .qc files, and directories of them, into one database.\n"
        "The same sources always give the same bytes. FILE is replaced in one step, and\n"
        "only if there are no errors.",
    .examples = "tenon build data -o items.tenon\n"
                "tenon build data -o items.tenon --werror --strip\n"
                "tenon build data -o items.tenon --header item_ids.h --depfile items.d",
    .run = run_build,
};

// ---- Check ----

const command check_command = {
    .name = "check",
    .operands = "SOURCE...",
    .min_operands = 1,
    .max_operands = UNLIMITED_OPERANDS,
    .options = OPTIONS(&json_option, BUILD_OPTIONS),
    .summary = "compile, and write nothing",
    .details = "Reports the errors and warnings that 'build' would, and writes nothing.",
    .examples = "tenon check data --werror\n"
                "tenon check data --json",
    .run = build_operands,
};
