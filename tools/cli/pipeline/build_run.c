#include "pipeline.h"

#include "tools/cli/shared/diagnostics.h"
#include "tools/report/report.h"

static void print_summary(const tenon_db *db, const char *path) {
    if (path != nullptr) {
        put_format(output, STYLE_NORMAL, "Wrote %s: ", path);
    } else {
        put_text(output, "No errors: ");
    }
    put_count(output, tenon_item_count(db), "item");
    if (tenon_recipe_count(db) > 0) {
        put_text(output, ", ");
        put_count(output, tenon_recipe_count(db), "recipe");
    }
    put_text(output, ".\n");
}

cli_status publish_build(const command_line *line, const tenon_build *build, tenon_status status,
                         tenon_error *error) {
    print_diagnostics(build);
    const char *path = get_option_value(line, &output_option);
    tenon_db *db = nullptr;
    // Verify the output first, so that an invalid database never replaces a valid one.
    if (status == TENON_OK) {
        size_t size;
        const void *bytes = tenon_build_output(build, &size);
        status = tenon_db_open(bytes, size, nullptr, &db, error);
    }
    if (status == TENON_OK) {
        status = check_output_files(line, build, error);
    }
    if (status == TENON_OK && path != nullptr) {
        status = write_outputs(line, build, db, error);
    }
    const char *failure =
        status != TENON_OK && status != TENON_BAD_DEFINITIONS ? error->message : nullptr;
    if (failure != nullptr) {
        print_error("%s", failure);
    }
    if (has_option(line, &json_option)) {
        require_ok(
            write_build_result(json_output, build, status == TENON_OK ? db : nullptr, failure));
    } else if (status == TENON_OK) {
        print_summary(db, path);
    }
    tenon_db_close(db);
    return status == TENON_OK ? CLI_OK : CLI_FAILURE;
}

cli_status build_operands(const command_line *line) {
    build_request request;
    cli_status exit_status =
        read_build_request(line, line->operands, line->operand_count, &request);
    if (exit_status == CLI_OK) {
        tenon_build *build;
        tenon_error error;
        tenon_status status = tenon_compile(&request.options, &build, &error);
        exit_status =
            build ? publish_build(line, build, status, &error) : report_status(status, &error);
        tenon_build_destroy(build);
    }
    free_build_request(&request);
    return exit_status;
}
