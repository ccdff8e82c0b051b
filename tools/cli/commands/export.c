#include <stdlib.h>

#include "tools/cli/base/progress.h"
#include "tools/cli/shared/resolver.h"
#include "tools/report/report.h"

static const option_spec output_option = {"output", 'o', "FILE", "the SQLite file to write"};
static const option_spec tables_option = {"tables", 0, "NAME,...",
                                          "only these tables; may be repeated"};

// Returns the values of '--tables' as one comma-separated list, or nullptr. The caller frees it.
static char *join_table_names(const command_line *line) {
    tn_string_builder names = {};
    size_t cursor = 0;
    for (const char *more;
         (more = get_next_option_value(line, &tables_option, &cursor)) != nullptr;) {
        put_text(&names, more);
        put_char(&names, ',');
        names.data[names.length] = '\0';
    }
    return names.data;
}

static cli_status write_tables(const command_line *line, tenon_tables *tables) {
    const char *path = get_option_value(line, &output_option);
    char *names = join_table_names(line);
    const void *bytes;
    size_t size;
    tenon_error error;
    begin_progress();
    tenon_status status = tenon_tables_export(tables, names, &bytes, &size, &error);
    end_progress();
    free(names);
    if (status == TENON_PAST_LIMIT) {
        return FAIL(CLI_FAILURE, "%s ('--tables' picks the tables)", error.message);
    }
    if (report_status(status, &error) != CLI_OK || save_file(path, bytes, size) != CLI_OK) {
        return CLI_FAILURE;
    }
    if (has_option(line, &json_option)) {
        require_ok(write_export_report(json_output, path, size));
    } else {
        print_format_line(STYLE_NORMAL, "Wrote %s.", path);
    }
    return CLI_OK;
}

static cli_status export_data(const command_line *line, resolver *work) {
    return with_tables(line, work, 1, write_tables);
}

static cli_status run_export(const command_line *line) {
    if (!has_option(line, &output_option)) {
        return USAGE_ERROR(line, "'export' needs a file to write: -o FILE");
    }
    return run_with_resolver(line, export_data);
}

const command export_command = {
    .name = "export",
    .operands = "DATA [-] -o FILE",
    .min_operands = 1,
    .max_operands = 2,
    .options = OPTIONS(&output_option, &tables_option, ANALYSIS_OPTIONS),
    .summary = "write items and outcomes as an SQLite file",
    .details = "Writes the tables that 'tenon sql' queries. The outcomes are those of every\n"
               "default build and single attachment or, with '-', of the assemblies on standard\n"
               "input, one a line. The file is replaced atomically, and only on success.",
    .examples = "tenon export data -o items.sqlite\n"
                "echo rifle+scope | tenon export data - -o builds.sqlite\n"
                "tenon export data --tables items,tags,modifiers -o items.sqlite",
    .run = run_export,
};
