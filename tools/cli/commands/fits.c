#include <math.h>
#include <stdlib.h>

#include "tools/cli/shared/resolver.h"
#include "tools/cli/shared/values.h"
#include "tools/report/report.h"

static const option_spec why_option = {"why", 0, "ITEM", "say at each point why it fits or not"};
static const option_spec swaps_option = {"swaps", 0, nullptr,
                                         "also try in place of every part that is not locked"};
static const option_spec from_option = {"from", 0, "ITEM,...",
                                        "try only these items; may be repeated"};

static void put_point_path(tn_string_builder *out, const fits_query *query, uint32_t part,
                           uint32_t point) {
    tn_string_builder path = {};
    format_point_path(&path, query, part, point);
    put_styled(out, STYLE_BOLD, require_string(&path));
    free(path.data);
}

static bool read_fit(const fits_query *query, tenon_fit *fit) {
    *fit = (tenon_fit){.size = sizeof *fit};
    tenon_status status = tenon_fits_next(query->fits, nullptr, fit);
    require_ok(status == TENON_EMPTY ? TENON_OK : status);
    return status == TENON_OK;
}

static void add_change(table *rows, const fits_query *query, const tenon_change *change) {
    const tenon_db *db = query->db;
    style text_style = get_benefit_style(change->benefit);
    tn_string_builder *cell = begin_cell(rows, CELL_LEFT);
    if (change->part != TENON_ROOT) {
        put_format(cell, STYLE_DIM, "%s.", get_part_path(query->assembly, change->part));
    }
    put_styled(cell, STYLE_NORMAL, tenon_stat_name(db, change->stat));
    add_cell(rows, text_style, change->benefit > 0 ? "better" : change->benefit < 0 ? "worse" : "");
    cell = begin_cell(rows, CELL_LEFT);
    put_value(cell, STYLE_NORMAL, db, &change->before);
    put_text(cell, " → ");
    put_value(cell, text_style, db, &change->after);
    if (change->after.type == TENON_NUMBER && !isnan(change->after.number)) {
        put_unit(cell, get_stat_info(db, change->stat).unit);
    }
}

static void add_new_problems(table *rows, const fits_query *query) {
    tenon_outcome *after = tenon_fits_outcome(query->fits);
    uint32_t count;
    require_ok(tenon_problem_count(after, &count));
    for (uint32_t i = 0; i < count; i++) {
        bool is_new;
        require_ok(check_new_problem(query, i, &is_new));
        if (is_new) {
            add_cell(rows, STYLE_NORMAL, "");
            put_format(begin_cell(rows, CELL_LEFT), STYLE_WARNING, "but %s",
                       get_problem_text(after, i));
            end_row(rows);
        }
    }
}

static void add_fit(table *rows, const fits_query *query, const tenon_fit *fit) {
    const char *name = tenon_item_name(query->db, fit->item);
    for (uint32_t i = 0; i == 0 || i < fit->change_count; i++) {
        add_cell(rows, STYLE_NAME, i == 0 ? name : "");
        if (fit->change_count == 0) {
            add_cell(rows, STYLE_DIM, "no stat changes");
        } else {
            tenon_change change = {.size = sizeof change};
            require_ok(tenon_fits_change(query->fits, i, &change));
            add_change(rows, query, &change);
        }
        end_row(rows);
    }
    add_new_problems(rows, query);
}

static void print_point(const fits_query *query, const tenon_fit *fit) {
    put_char(output, '\n');
    put_point_path(output, query, fit->part, fit->point);
    if (fit->repeats > 0) {
        put_format(output, STYLE_BOLD, " %s %s", fit->repeats > 1 ? "to" : "or",
                   get_point_name(query, fit->part, fit->point + fit->repeats));
    }
    if (fit->replaced != TENON_NONE) {
        put_format(output, STYLE_NORMAL, ", in place of %s",
                   get_part_item_name(query->db, query->assembly, fit->replaced));
    }
    put_char(output, '\n');
}

static void print_fits(const fits_query *query) {
    print_line(STYLE_BOLD, get_assembly_text(query->assembly));
    tenon_fit fit;
    bool has_more = read_fit(query, &fit);
    put_text(output, has_more ? "" : "\nNothing fits.\n");
    while (has_more) {
        table rows = {.indent = 2};
        print_point(query, &fit);
        for (tenon_fit first = fit; has_more && fit.part == first.part && fit.point == first.point;
             has_more = read_fit(query, &fit)) {
            add_fit(&rows, query, &fit);
        }
        print_table(&rows);
    }
}

static void print_verdicts(const fits_query *query, uint32_t item) {
    table rows = {};
    tenon_point_verdict verdict = {.size = sizeof verdict};
    for (uint32_t i = 0; tenon_fits_why(query->fits, item, i, &verdict) == TENON_OK; i++) {
        bool fits = verdict.reason.status == TENON_OK;
        put_point_path(begin_cell(&rows, CELL_LEFT), query, verdict.part, verdict.point);
        add_cell(&rows, fits ? STYLE_GOOD : STYLE_NORMAL, fits ? "fits" : verdict.reason.message);
        end_row(&rows);
    }
    if (rows.count == 0) {
        print_format_line(STYLE_NORMAL, "Nothing fits: '%s' has no points.",
                          get_part_item_name(query->db, query->assembly, TENON_ROOT));
    }
    print_table(&rows);
}

// Reports the verdicts for `verdict_item`, or lists every fit if it is TENON_NONE.
static void report_fits(const command_line *line, resolver *state, id_list inventory,
                        uint32_t verdict_item) {
    bool is_json = has_option(line, &json_option);
    fits_query query = {state->db, state->assembly, state->outcome, nullptr};
    tenon_fits_options options = {.size = sizeof options,
                                  .item_count = inventory.count,
                                  .items = inventory.data,
                                  .context = state->context,
                                  .other = state->against,
                                  .swaps = has_option(line, &swaps_option),
                                  .skip_repeats = !is_json};
    require_ok(tenon_fits_create(state->db, nullptr, &query.fits));
    require_ok(tenon_fits_start(query.fits, state->assembly, &options, nullptr));
    if (is_json) {
        require_ok(verdict_item != TENON_NONE
                       ? write_fit_verdicts(json_output, &query, verdict_item)
                       : write_fits(json_output, &query));
    } else if (verdict_item != TENON_NONE) {
        print_verdicts(&query, verdict_item);
    } else {
        print_fits(&query);
    }
    tenon_fits_destroy(query.fits);
}

static cli_status list_fits(const command_line *line, resolver *state) {
    uint32_t verdict_item = TENON_NONE;
    id_list inventory = {};
    cli_status status = resolve_text(state, line->operands[1]);
    if (status == CLI_OK) {
        status = has_option(line, &why_option)
                     ? find_name(state->db, TENON_ITEM_NAME, get_option_value(line, &why_option),
                                 &verdict_item)
                     : find_names(line, &from_option, state->db, TENON_ITEM_NAME, &inventory);
    }
    if (status == CLI_OK) {
        report_fits(line, state, inventory, verdict_item);
    }
    free(inventory.data);
    return status;
}

static cli_status run_fits(const command_line *line) {
    if (has_option(line, &why_option) && has_option(line, &from_option)) {
        return USAGE_ERROR(line, "give either '--why' or '--from', not both");
    }
    return run_with_resolver(line, list_fits);
}

const command fits_command = {
    .name = "fits",
    .operands = "DATA ASSEMBLY",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTIONS(&why_option, &swaps_option, &from_option, RESOLVER_OPTIONS),
    .summary = "list what could be attached, and what it would change",
    .details = "Lists each item that could go in an empty point, or in place of a default part\n"
               "that is not locked, with every resolved stat that would change.",
    .examples = "tenon fits data rifle\n"
                "tenon fits data rifle+coil_barrel --swaps --from short_barrel,scope\n"
                "tenon fits data rifle+suppressor --why overcharger",
    .run = run_fits,
};
