#include "tools/cli/base/progress.h"
#include "tools/cli/shared/resolver.h"
#include "tools/report/report.h"

static const option_spec strict_option = {"strict", 0, nullptr, "exit with 1 if a save may break"};

static uint32_t count_warnings(const tenon_diff *diff) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < tenon_difference_count(diff); i++) {
        count += get_difference(diff, i).breaks_saves;
    }
    return count;
}

static bool is_resolved_on_host(const tenon_difference *difference) {
    return difference->kind == TENON_RESOLVED &&
           strcmp(difference->assembly, difference->name) != 0;
}

static void print_change(const tenon_difference *change, const tenon_difference *previous) {
    static const char *const TITLES[] = {"Stats", "Context", "Stacks", "Items", "Recipes"};
    bool starts_subject = previous->name == nullptr || previous->subject != change->subject;
    if (starts_subject) {
        print_heading(TITLES[change->subject]);
    }
    if (starts_subject || strcmp(previous->name, change->name) != 0) {
        print_format_line(STYLE_NAME, "  %s", change->name);
    }
    if (is_resolved_on_host(change) && previous->assembly != change->assembly) {
        print_format_line(STYLE_DIM, "    as in %s:", change->assembly);
    }
    put_spaces(output, is_resolved_on_host(change) ? 6 : 4);
    put_styled(output, STYLE_NORMAL, change->message);
    if (change->benefit != 0) {
        put_text(output, ", ");
        put_styled(output, change->benefit > 0 ? STYLE_GOOD : STYLE_BAD,
                   change->benefit > 0 ? "better" : "worse");
    }
    put_char(output, '\n');
}

static void print_warning(const tenon_difference *warning) {
    put_text(output, "  ");
    put_source_location(output, STYLE_BOLD, &warning->place);
    put_text(output, warning->place.line > 0 ? ": " : "");
    put_styled(output, STYLE_WARNING, "warning: ");
    print_format_line(STYLE_NORMAL, "%s: %s", warning->name, warning->message);
    if (warning->assembly[0] != '\0') {
        print_format_line(STYLE_NAME, "      %s", warning->assembly);
    }
}

static bool has_unproven_warning(const tenon_diff *diff) {
    for (uint32_t i = 0; i < tenon_difference_count(diff); i++) {
        tenon_difference difference = get_difference(diff, i);
        if (difference.kind == TENON_MISFIT && difference.assembly[0] == '\0') {
            return true;
        }
    }
    return false;
}

static void print_diff(const tenon_diff *diff) {
    uint32_t count = tenon_difference_count(diff);
    uint32_t warnings = count_warnings(diff);
    if (count == 0) {
        put_text(output, "No changes.\n");
        return;
    }
    put_count(output, count, "change");
    print_format_line(STYLE_NORMAL, ", of which %u %s break a save.", warnings,
                      has_unproven_warning(diff) ? "may" : "would");
    tenon_difference previous = {};
    for (uint32_t i = 0; i < count; i++, flush_output_if_full()) {
        tenon_difference change = get_difference(diff, i);
        if (!change.breaks_saves) {
            print_change(&change, &previous);
            previous = change;
        }
    }
    if (warnings > 0) {
        print_heading("Saves");
    }
    for (uint32_t i = 0; i < count; i++, flush_output_if_full()) {
        tenon_difference warning = get_difference(diff, i);
        if (warning.breaks_saves) {
            print_warning(&warning);
        }
    }
}

static cli_status run_comparison(const command_line *line, const resolver *old,
                                 const resolver *new) {
    tenon_analysis_options old_options = get_analysis_options(old);
    tenon_analysis_options options = get_analysis_options(new);
    tenon_diff *diff;
    tenon_error error;
    begin_progress();
    tenon_status status = tenon_diff_run(old->db, new->db, &old_options, &options, &diff, &error);
    end_progress();
    if (status != TENON_OK) {
        return report_status(status, &error);
    }
    if (has_option(line, &json_option)) {
        require_ok(write_diff_report(json_output, diff));
    } else {
        print_diff(diff);
    }
    bool fails = has_option(line, &strict_option) && count_warnings(diff) > 0;
    tenon_diff_destroy(diff);
    return fails ? CLI_FAILURE : CLI_OK;
}

// A database is usually compared with sources, so source options are accepted if either operand is
// a source path.
static cli_status run_diff(const command_line *line) {
    database_input old;
    database_input new = {};
    cli_status status = open_database_input(line, line->operands[0], &old);
    status = status == CLI_OK ? open_database_input(line, line->operands[1], &new) : status;
    if (status == CLI_OK && old.build == nullptr && new.build == nullptr) {
        status = reject_source_options(line, &new);
    }
    resolver old_resolver = {};
    resolver new_resolver = {};
    status = status == CLI_OK ? open_resolver(line, old.db, &old_resolver) : status;
    status = status == CLI_OK ? open_resolver(line, new.db, &new_resolver) : status;
    status = status == CLI_OK ? run_comparison(line, &old_resolver, &new_resolver) : status;
    close_resolver(&new_resolver);
    close_resolver(&old_resolver);
    close_database_input(&new);
    close_database_input(&old);
    return status;
}

const command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTIONS(&strict_option, ANALYSIS_OPTIONS),
    .summary = "say what a change of data does to outcomes and saves",
    .details = "Lists the stats, items and recipes that changed, with what each item now comes\n"
               "to, and warns of each change that is not proven harmless to saved assemblies.\n"
               "OLD and NEW are each a database or sources. Options apply to both, but those\n"
               "for sources pass over a database.",
    .examples = "tenon build data -o released.tenon\n"
                "tenon diff released.tenon data\n"
                "tenon diff released.tenon data --strict",
    .run = run_diff,
};
