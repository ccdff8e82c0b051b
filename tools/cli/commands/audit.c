#include "tools/cli/base/progress.h"
#include "tools/cli/shared/resolver.h"
#include "tools/report/report.h"

static const option_spec top_option = {"top", 0, "N", "report N joint gains (default: 5)"};
static const option_spec value_option = {"value", 0, "STAT",
                                         "what items are worth, for loops (default: value)"};
static const option_spec steps_option = {"steps", 0, "N",
                                         "the most work for each search (default: 150000000)"};

static const char *const TITLES[] = {
    [TENON_FITS_NOTHING] = "Parts that fit nothing",
    [TENON_CHANGES_NOTHING] = "Parts that change nothing",
    [TENON_BEATEN] = "Parts that another beats in every way",
    [TENON_SETTLED_BY_NAME] = "Values that only names settle",
    [TENON_RECIPE_LOOP] = "Recipe loops that gain",
    [TENON_JOINT_GAIN] = "Pairs that gain more together than apart",
};

static_assert(sizeof TITLES / sizeof *TITLES == FINDING_KIND_COUNT);

static void print_audit(const tenon_db *db, const tenon_audit *audit) {
    uint32_t count = tenon_finding_count(audit);
    put_count(output, count, "finding");
    put_text(output, " in ");
    put_count(output, tenon_item_count(db), "item");
    put_text(output, ".\n");
    for (uint32_t kind = 0, i = 0; kind < FINDING_KIND_COUNT; kind++) {
        bool is_truncated = tenon_audit_was_cut_short(audit, (tenon_finding_kind)kind) != 0;
        if (is_truncated || (i < count && get_finding(audit, i).kind == kind)) {
            print_heading(TITLES[kind]);
        }
        for (; i < count && get_finding(audit, i).kind == kind; i++, flush_output_if_full()) {
            tenon_finding finding = get_finding(audit, i);
            put_text(output, "  ");
            put_source_location(output, STYLE_BOLD, &finding.place);
            put_text(output, finding.place.line > 0 ? ": " : "");
            print_line(STYLE_NORMAL, finding.reason);
            if (finding.assembly[0] != '\0') {
                print_format_line(STYLE_NAME, "      %s%s%s", finding.assembly,
                                  finding.with[0] != '\0' ? " --with " : "", finding.with);
            }
        }
        if (is_truncated) {
            print_line(
                STYLE_DIM,
                is_interrupted()
                    ? "  The search was stopped, so there may be others."
                    : "  There were too many to try all, so there may be others (see --steps).");
        }
    }
}

static cli_status audit_data(const command_line *line, resolver *work) {
    uint64_t top = 0;
    uint64_t steps = 0;
    uint32_t stat;
    const char *value = get_option_value(line, &value_option);
    if (parse_integer_option(line, &top_option, 1, TENON_MAX_AUDIT_PAIRS, &top) != CLI_OK ||
        parse_integer_option(line, &steps_option, 1, UINT64_MAX, &steps) != CLI_OK) {
        return CLI_USAGE_ERROR;
    }
    if (value != nullptr && find_name(work->db, TENON_STAT_NAME, value, &stat) != CLI_OK) {
        return CLI_FAILURE;
    }
    tenon_audit_options audit_options = {sizeof audit_options, (uint32_t)top, value, steps};
    tenon_analysis_options options = get_analysis_options(work);
    tenon_audit *audit;
    tenon_error error;
    begin_progress();
    tenon_status status = tenon_audit_run(work->db, &audit_options, &options, &audit, &error);
    end_progress();
    if (status == TENON_OK && has_option(line, &json_option)) {
        require_ok(write_audit_report(json_output, work->db, audit));
    } else if (status == TENON_OK) {
        print_audit(work->db, audit);
    }
    tenon_audit_destroy(audit);
    return report_status(status, &error);
}

const command audit_command = {
    .name = "audit",
    .operands = "DATA",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS(&top_option, &value_option, &steps_option, ANALYSIS_OPTIONS),
    .summary = "find parts and recipes that are useless or surprising",
    .details = "Reports parts that fit nothing, change nothing or are beaten in every way; values\n"
               "that only the order of names settles; recipe loops that gain; and the pairs of\n"
               "parts that gain most over what they gain apart. Findings are not errors: the\n"
               "exit status is 0. Ctrl-C gives those found so far.",
    .examples = "tenon audit data\n"
                "tenon audit data --top 20 --with aiming=true",
    .run_with_resolver = audit_data,
};
