#include <math.h>
#include <stdlib.h>

#include <tenon/goal.h>

#include "tools/cli/base/progress.h"
#include "tools/cli/shared/diagnostics.h"
#include "tools/cli/shared/resolver.h"
#include "tools/cli/shared/values.h"
#include "tools/report/report.h"

enum {
    SLICE_STEPS = 50000
};

static const option_spec max_option = {"max", 0, "EXPR", "the expression to maximize"};
static const option_spec min_option = {"min", 0, "EXPR", "the expression to minimize"};
static const option_spec where_option = {"where", 0, "EXPR", "a constraint; may be repeated"};
static const option_spec top_option = {"top", 0, "N", "how many to find (default: 1)"};
static const option_spec from_option = {"from", 0, "ITEM,...",
                                        "use only these, each as often as it is listed"};
static const option_spec seconds_option = {"seconds", 0, "N",
                                           "stop after this long (default: 60; 0 for never)"};
static const option_spec steps_option = {"steps", 0, "N",
                                         "stop after this much work, the same on any machine"};

typedef struct best_query {
    const command_line *line;
    tenon_search_options options;
    double seconds;
    uint64_t steps;
    resolver *resolver;
    tenon_build *build;
    tenon_search *search;
} best_query;

// ---- Arguments ----

static cli_status read_limits(best_query *query) {
    const command_line *line = query->line;
    uint64_t top = 1;
    size_t goal_count = 0;
    for (size_t i = 0; i < line->option_count; i++) {
        goal_count +=
            line->options[i].option == &max_option || line->options[i].option == &min_option;
    }
    if (goal_count != 1) {
        return USAGE_ERROR(line,
                           "give one --max or one --min, with an expression such as 'damage'");
    }
    if (parse_integer_option(line, &top_option, 1, TENON_MAX_TOP, &top) != CLI_OK ||
        parse_integer_option(line, &steps_option, 0, UINT64_MAX, &query->steps) != CLI_OK) {
        return CLI_USAGE_ERROR;
    }
    query->options.top = (uint32_t)top;
    query->options.minimize = has_option(line, &min_option);
    const char *seconds = get_option_value(line, &seconds_option);
    char *end = nullptr;
    query->seconds = seconds ? strtod(seconds, &end) : has_option(line, &steps_option) ? 0 : 60;
    if (seconds && (end == seconds || *end != '\0' || !(query->seconds >= 0))) {
        return USAGE_ERROR(line, "'--seconds' takes a number such as 2.5, not '%s'", seconds);
    }
    return CLI_OK;
}

static cli_status compile_goal(best_query *query) {
    const option_spec *goal_option = query->options.minimize ? &min_option : &max_option;
    const char **conditions =
        resize_array(nullptr, query->line->option_count + 1, sizeof *conditions);
    tenon_goal_options options = {.size = sizeof options,
                                  .value = get_option_value(query->line, goal_option),
                                  .conditions = conditions,
                                  .value_name = query->options.minimize ? "--min" : "--max",
                                  .condition_name = "--where"};
    for (size_t cursor = 0; (conditions[options.condition_count] =
                                 get_next_option_value(query->line, &where_option, &cursor));) {
        options.condition_count++;
    }
    tenon_error error;
    tenon_status status = tenon_compile_goal(query->resolver->db, &options, &query->build,
                                             &query->options.goal, &error);
    free(conditions);
    if (query->build != nullptr) {
        print_diagnostics(query->build);
    }
    return status == TENON_BAD_DEFINITIONS ? CLI_FAILURE : report_status(status, &error);
}

// ---- The search ----

static tenon_search_info get_search_info(const best_query *query) {
    tenon_search_info info = {.size = sizeof info};
    require_ok(tenon_search_get(query->search, &info));
    return info;
}

// Returns why the search stopped early, or nullptr if its result is proven.
static const char *run_search(const best_query *query) {
    for (uint64_t start = get_search_info(query).steps, remaining_steps = query->steps;;) {
        tenon_status status = tenon_search_run(
            query->search, remaining_steps < SLICE_STEPS ? remaining_steps : SLICE_STEPS);
        tenon_search_info info = get_search_info(query);
        if (status != TENON_OUT_OF_STEPS) {
            return status != TENON_OK ? "out of memory"
                   : info.proven      ? nullptr
                                      : "the parts nest in too many ways to try them all";
        }
        if (info.steps - start >= query->steps) {
            return "out of steps";
        }
        if (is_interrupted() || (query->seconds > 0 && get_elapsed_seconds() >= query->seconds)) {
            return is_interrupted() ? "interrupted" : "out of time";
        }
        remaining_steps = query->steps - (info.steps - start);
        double best;
        if (tenon_search_result(query->search, 0, nullptr, &best) == TENON_OK) {
            show_progress("%.0f s: best so far %g, bound %g", get_elapsed_seconds(), best,
                          info.bound);
        } else {
            show_progress("%.0f s: nothing found so far", get_elapsed_seconds());
        }
    }
}

// ---- Results ----

static void put_number(tn_string_builder *out, style text_style, double number) {
    put_value(out, text_style, nullptr, &(tenon_value){.number = number});
}

static void print_verdict(const best_query *query, const tenon_search_info *info,
                          const char *stop_reason) {
    if (stop_reason == nullptr) {
        put_styled(output, STYLE_GOOD, "Proven: ");
        put_text(output,
                 info->result_count == 0 ? "no complete assembly meets the conditions and gives "
                                           "the goal a value.\n"
                 : info->result_count < query->options.top ? "there are no others.\n"
                                                           : "no other assembly does better.\n");
        return;
    }
    put_styled(output, STYLE_WARNING, "Not proven: ");
    put_text(output, stop_reason);
    if (isfinite(info->bound)) {
        put_text(output, query->options.minimize ? ". None is below " : ". None is above ");
        put_number(output, STYLE_NORMAL, info->bound);
    }
    put_text(output, ".\n");
}

static void print_results(const best_query *query, const char *stop_reason) {
    tenon_search_info info = get_search_info(query);
    table rows = {};
    for (uint32_t i = 0; i < info.result_count; i++) {
        double value;
        require_ok(tenon_search_result(query->search, i, query->resolver->assembly, &value));
        put_number(begin_cell(&rows, CELL_RIGHT), STYLE_BOLD, value);
        add_cell(&rows, STYLE_NAME, get_assembly_text(query->resolver->assembly));
        end_row(&rows);
    }
    print_table(&rows);
    print_verdict(query, &info, stop_reason);
    if (tenon_search_uses_roll_middles(query->search)) {
        put_text(output,
                 "Rolls were taken at their middles; a rolled item may do better or worse.\n");
    }
}

static cli_status find_best(const command_line *line, resolver *state) {
    best_query query = {.line = line,
                        .resolver = state,
                        .options = {.size = sizeof query.options,
                                    .assembly = line->operands[1],
                                    .context = state->context,
                                    .against = state->against},
                        .steps = UINT64_MAX};
    id_list inventory = {};
    cli_status status = read_limits(&query);
    status =
        status ? status : find_names(line, &from_option, state->db, TENON_ITEM_NAME, &inventory);
    status = status ? status : compile_goal(&query);
    query.options.inventory = inventory.data;
    query.options.inventory_count = inventory.count;
    tenon_error error;
    if (status == CLI_OK && tenon_search_create(state->db, &query.options, nullptr, &query.search,
                                                &error) != TENON_OK) {
        status = FAIL(CLI_FAILURE, "in '%s': %s", query.options.assembly, error.message);
    }
    if (status == CLI_OK) {
        begin_progress();
        const char *stop_reason = run_search(&query);
        end_progress();
        if (has_option(line, &json_option)) {
            require_ok(write_search_results(json_output, query.search, state->assembly));
        } else {
            print_results(&query, stop_reason);
        }
    }
    tenon_search_destroy(query.search);
    tenon_build_destroy(query.build);
    free(inventory.data);
    return status;
}

const command best_command = {
    .name = "best",
    .operands = "DATA ASSEMBLY",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTIONS(&max_option, &min_option, &where_option, &top_option, &from_option,
                       &seconds_option, &steps_option, &with_option, &against_option, DATA_OPTIONS),
    .summary = "find the best complete assemblies that can be built on one",
    .details =
        "Keeps what ASSEMBLY names, the parts above those and the locked ones, and searches\n"
        "every way to fill, swap or empty the other points. It says whether its answer is\n"
        "proven. Out of time, or on Ctrl-C, it gives the best so far and a bound.",
    .examples = "tenon best data rifle --max dps\n"
                "tenon best data rifle+scope --max dps --where 'aim_cone <= 2' --top 3",
    .run_with_resolver = find_best,
};
