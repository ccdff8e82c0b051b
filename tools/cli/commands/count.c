#include "tools/cli/shared/sources.h"
#include "tools/report/report.h"

constexpr int DEFAULT_STEPS = 100000000;

static const option_spec steps_option = {"steps", 0, "N",
                                         "fail after N steps (default: 100000000)"};

static cli_status count_assemblies(const command_line *line, const tenon_db *db) {
    uint64_t steps = DEFAULT_STEPS;
    if (parse_integer_option(line, &steps_option, 0, UINT64_MAX, &steps) != CLI_OK) {
        return CLI_USAGE_ERROR;
    }
    char digits[TENON_MAX_COUNT_DIGITS + 1];
    tenon_error error;
    const char *assembly = line->operands[1];
    tenon_count_info info = {.size = sizeof info};
    tenon_status status = tenon_count_assemblies_with_info(db, assembly, steps, nullptr, digits,
                                                           sizeof digits, nullptr, &info, &error);
    if (status == TENON_OUT_OF_STEPS) {
        return FAIL(CLI_FAILURE, "%s: name more of the parts, or raise --steps", error.message);
    }
    if (status != TENON_OK) {
        return FAIL(CLI_FAILURE, "in '%s': %s", assembly, error.message);
    }
    if (has_option(line, &json_option)) {
        require_ok(write_count(json_output, digits, &info));
    } else {
        put_text(output, digits);
        put_char(output, '\n');
        if (info.omits_self_nesting) {
            put_text(error_output,
                     "Not counted: assemblies with an item beneath a copy of itself.\n");
        }
    }
    return CLI_OK;
}

const command count_command = {
    .name = "count",
    .operands = "DATA ASSEMBLY",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTIONS(&steps_option, DATA_OPTIONS),
    .summary = "count the assemblies that can be built on one",
    .details = "Keeps what ASSEMBLY names, the parts above those and the locked ones, and counts\n"
               "every way to fill, swap or empty the other points, complete or not. The order\n"
               "within a counted point is ignored. Assemblies with an item beneath a copy of\n"
               "itself are left out, and it says when there are any.",
    .examples = "tenon count data rifle\n"
                "tenon count data rifle+scope",
    .run_with_database = count_assemblies,
};
