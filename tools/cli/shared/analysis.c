#include "resolver.h"

#include <stdlib.h>
#include <unistd.h>

#include "diagnostics.h"
#include "tools/cli/base/lines.h"
#include "tools/cli/base/progress.h"

static int32_t report_progress(void *, const char *task, uint32_t done, uint32_t total) {
    if (total > 0) {
        show_progress("%s: %u of %u", task, done, total);
    } else {
        show_progress("%s: %.0f s", task, get_elapsed_seconds());
    }
    return is_interrupted();
}

tenon_analysis_options get_analysis_options(const resolver *work) {
    return (tenon_analysis_options){.size = sizeof(tenon_analysis_options),
                                    .context = work->context,
                                    .other = work->against,
                                    .progress = report_progress};
}

void put_source_location(tn_string_builder *out, style text_style, const tenon_place *location) {
    if (location->line > 0) {
        put_format(out, text_style, "%s%s%s:%u", location->pack,
                   location->pack[0] != '\0' ? "/" : "", location->file, location->line);
    }
}

static cli_status add_each_line(resolver *work, tenon_tables *tables) {
    tenon_error error;
    if (report_status(tenon_tables_add(tables, nullptr, &error), &error) != CLI_OK) {
        return CLI_FAILURE;
    }
    cli_status status = CLI_OK;
    line_reader reader = {};
    for (input_line line; read_line(&reader, &line);) {
        if (!validate_line(&line, &error) ||
            tenon_assembly_parse(work->assembly, line.text, &error) != TENON_OK ||
            tenon_tables_add(tables, work->assembly, &error) != TENON_OK) {
            print_input_error(line.number, &error);
            status = CLI_FAILURE;
        }
    }
    free(reader.bytes.data);
    return status;
}

cli_status with_tables(const command_line *line, resolver *work, size_t dash_index,
                       tables_action *action) {
    tenon_tables *tables = nullptr;
    bool reads_input = dash_index < line->operand_count;
    if (reads_input && strcmp(line->operands[dash_index], "-") != 0) {
        return USAGE_ERROR(line, "unexpected '%s'; only '-', for standard input, may come there",
                           line->operands[dash_index]);
    }
    if (reads_input && isatty(STDIN_FILENO)) {
        return USAGE_ERROR(line, "'-' reads assemblies from a file or a pipe, not from a terminal");
    }
    tenon_error error;
    tenon_analysis_options options = get_analysis_options(work);
    cli_status status =
        report_status(tenon_tables_create(work->db, &options, &tables, &error), &error);
    status = status == CLI_OK && reads_input ? add_each_line(work, tables) : status;
    status = status == CLI_OK ? action(line, tables) : status;
    tenon_tables_destroy(tables);
    return status;
}
