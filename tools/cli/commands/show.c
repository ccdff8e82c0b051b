#include <stdlib.h>

#include "tools/cli/base/lines.h"
#include "tools/cli/shared/diagnostics.h"
#include "tools/cli/shared/resolver.h"
#include "tools/cli/shared/values.h"
#include "tools/report/outcome.h"

static const option_spec all_option = {"all", 0, nullptr,
                                       "show every stat, not only the relevant ones"};
static const option_spec lenient_option = {"lenient", 0, nullptr,
                                           "keep what still fits, and list what is dropped"};

typedef struct show_state {
    resolver *resolver;
    outcome_view view;
    bool is_json;
    dropped_terms *dropped; // nullptr without --lenient
} show_state;

// ---- Terminal text ----

// `is_last[depth]` is true if the node at `depth` is its parent's last child.
static void put_branch(tn_string_builder *out, const bool *is_last, uint32_t depth) {
    for (uint32_t level = 0; level < depth; level++) {
        put_styled(out, STYLE_DIM, is_last[level] ? "   " : "│  ");
    }
    put_styled(out, STYLE_DIM, is_last[depth] ? "└─ " : "├─ ");
}

static void end_row_with_item(table *rows, tn_string_builder *cell, const tenon_db *db,
                              uint32_t item) {
    tenon_item_info info = get_item_info(db, item);
    put_styled(cell, STYLE_NAME, info.name);
    add_cell(rows, STYLE_NORMAL, info.label);
    end_row(rows);
}

static void add_points(table *rows, const outcome_view *view, uint32_t part, bool *is_last) {
    const tenon_assembly *assembly = tenon_outcome_assembly(view->outcome);
    tenon_part_info parent = get_part_info(assembly, part);
    uint32_t point_count = get_item_info(view->db, parent.item).point_count;
    for (uint32_t point = 0; point < point_count; point++) {
        tenon_joint_info joint = get_point_info(view->db, parent.item, point);
        uint32_t child = tenon_part_at(assembly, part, point);
        tn_string_builder *cell = begin_cell(rows, CELL_LEFT);
        is_last[parent.depth] = point + 1 == point_count;
        put_branch(cell, is_last, parent.depth);
        put_format(cell, STYLE_NORMAL, "%s: ", joint.name);
        if (child == TENON_NONE) {
            put_styled(cell, joint.required ? STYLE_BAD : STYLE_DIM,
                       joint.required ? "(empty, but required)" : "(empty)");
            end_row(rows);
        } else {
            end_row_with_item(rows, cell, view->db, get_part_info(assembly, child).item);
            add_points(rows, view, child, is_last);
        }
    }
}

static void print_parts(const outcome_view *view, const tenon_assembly *assembly) {
    table rows = {.indent = 2};
    bool is_last[TENON_MAX_DEPTH + 1] = {};
    uint32_t root_item = get_part_info(assembly, TENON_ROOT).item;
    end_row_with_item(&rows, begin_cell(&rows, CELL_LEFT), view->db, root_item);
    add_points(&rows, view, TENON_ROOT, is_last);
    print_heading("Parts");
    print_table(&rows);
}

static void print_stats(const outcome_view *view, const tenon_assembly *assembly, uint32_t part) {
    const uint32_t *stats;
    uint32_t count;
    require_ok(get_listed_stats(view, part, &stats, &count));
    if (count == 0) {
        return;
    }
    put_char(output, '\n');
    put_styled(output, STYLE_BOLD, "Stats");
    if (part != TENON_ROOT) {
        put_format(output, STYLE_BOLD, " of %s:%s", get_part_path(assembly, part),
                   get_part_item_name(view->db, assembly, part));
    }
    put_char(output, '\n');
    table rows = {.indent = 2};
    for (uint32_t i = 0; i < count; i++) {
        put_stat_title(begin_cell(&rows, CELL_LEFT), STYLE_NORMAL, view->db, stats[i]);
        tenon_value value;
        require_ok(tenon_read(view->outcome, part, stats[i], &value));
        end_row_with_value(&rows, view->db, &value, get_stat_info(view->db, stats[i]).unit);
    }
    print_table(&rows);
}

static void print_effects(const outcome_view *view, const tenon_assembly *assembly) {
    uint32_t count;
    require_ok(tenon_outcome_effect_count(view->outcome, &count));
    table rows = {.indent = 2};
    for (uint32_t i = 0; i < count; i++) {
        tenon_effect_info effect = {.size = sizeof effect};
        require_ok(tenon_outcome_effect(view->outcome, i, &effect));
        add_cell(&rows, STYLE_NAME, effect.name);
        put_format(begin_cell(&rows, CELL_LEFT), STYLE_DIM, "on %s",
                   effect.part == TENON_ROOT ? get_part_item_name(view->db, assembly, TENON_ROOT)
                                             : get_part_path(assembly, effect.part));
        tn_string_builder *cell = begin_cell(&rows, CELL_LEFT);
        for (uint32_t param = 0; param < effect.param_count; param++) {
            const char *name;
            tenon_value value;
            require_ok(tenon_outcome_effect_param(view->outcome, i, param, &name, &value));
            put_format(cell, STYLE_NORMAL, "%s%s = ", param > 0 ? "; " : "", name);
            put_value(cell, STYLE_NORMAL, view->db, &value);
        }
        end_row(&rows);
    }
    if (count > 0) {
        print_heading("Effects");
    }
    print_table(&rows);
}

static void print_problems(const outcome_view *view) {
    uint32_t count;
    require_ok(tenon_problem_count(view->outcome, &count));
    if (count > 0) {
        int32_t is_complete;
        require_ok(tenon_is_complete(view->outcome, &is_complete));
        print_heading(is_complete ? "Problems" : "Problems (it is not complete)");
    }
    for (uint32_t i = 0; i < count; i++) {
        print_format_line(STYLE_BAD, "  %s", get_problem_text(view->outcome, i));
    }
}

static void print_outcome(const outcome_view *view) {
    const tenon_assembly *assembly = tenon_outcome_assembly(view->outcome);
    print_line(STYLE_BOLD, get_assembly_text(assembly));
    print_parts(view, assembly);
    for (uint32_t part = 0; part < tenon_part_count(assembly); part++) {
        print_stats(view, assembly, part);
    }
    print_effects(view, assembly);
    print_problems(view);
}

static void print_dropped_terms(const dropped_terms *dropped) {
    if (dropped->count > 0) {
        print_heading("Dropped");
    }
    for (uint32_t i = 0; i < dropped->count; i++) {
        const tenon_dropped_term *term = &dropped->terms[i];
        if (term->length > 0) {
            put_format(output, STYLE_BAD, "  %.*s", (int)term->length,
                       dropped->text + term->offset);
        }
        print_format_line(STYLE_NORMAL, "  %s", term->reason.message);
    }
    if (dropped->total_count > dropped->count) {
        print_format_line(STYLE_NORMAL, "  and %u more", dropped->total_count - dropped->count);
    }
}

// ---- The command ----

// Loads and resolves `text`, and prints the outcome on success.
static tenon_status show_assembly(show_state *show, const char *text, tenon_error *error) {
    tenon_assembly *assembly = show->resolver->assembly;
    tenon_status status = show->dropped != nullptr
                              ? load_leniently(assembly, text, show->dropped, error)
                              : tenon_assembly_parse(assembly, text, error);
    status = status == TENON_OK ? resolve_assembly(show->resolver, error) : status;
    if (status == TENON_OK && show->is_json) {
        require_ok(write_outcome(json_output, &show->view, show->dropped));
    } else if (status == TENON_OK) {
        print_outcome(&show->view);
        if (show->dropped != nullptr) {
            print_dropped_terms(show->dropped);
        }
    }
    return status;
}

static cli_status show_each_line(show_state *show) {
    cli_status status = CLI_OK;
    line_reader reader = {};
    for (input_line line; read_line(&reader, &line); flush_output_if_full()) {
        tenon_error error;
        if (validate_line(&line, &error) && show_assembly(show, line.text, &error) == TENON_OK) {
            put_text(output, show->is_json ? "" : "\n");
            continue;
        }
        status = CLI_FAILURE;
        if (show->is_json) {
            require_ok(write_line_error(json_output, line.number, &error));
        } else {
            print_input_error(line.number, &error);
            flush_output();
        }
    }
    free(reader.bytes.data);
    return status;
}

static cli_status show_assemblies(const command_line *line, resolver *state) {
    uint32_t stat_count = tenon_stat_count(state->db);
    uint32_t *all_stats = has_option(line, &all_option)
                              ? resize_array(nullptr, stat_count, sizeof *all_stats)
                              : nullptr;
    for (uint32_t stat = 0; all_stats != nullptr && stat < stat_count; stat++) {
        all_stats[stat] = stat;
    }
    dropped_terms dropped = {};
    show_state show = {.resolver = state,
                       .view = {state->db, state->outcome, all_stats},
                       .is_json = has_option(line, &json_option),
                       .dropped = has_option(line, &lenient_option) ? &dropped : nullptr};
    const char *text = line->operands[1];
    tenon_error error;
    cli_status status = strcmp(text, "-") == 0
                            ? show_each_line(&show)
                            : report_status(show_assembly(&show, text, &error), &error);
    free(all_stats);
    free(dropped.terms);
    return status;
}

const command show_command = {
    .name = "show",
    .operands = "DATA ASSEMBLY",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTIONS(&all_option, &lenient_option, RESOLVER_OPTIONS),
    .summary = "resolve an assembly and show its stats",
    .details = "Shows an assembly's parts, stats, effects and problems.\n\n"
               "ASSEMBLY is an item followed by terms: +ITEM attaches one where it fits,\n"
               "+POINT:ITEM puts it at that point, +POINT: empties the point, and +STAT=VALUE\n"
               "gives this copy its own value. '-' reads assemblies from standard input, one a\n"
               "line, and answers each in turn.",
    .examples = "tenon show data rifle+coil_barrel+scope\n"
                "tenon show data rifle+scope --with aiming=true\n"
                "printf 'rifle\\nrifle+scope\\n' | tenon show data - --json",
    .run_with_resolver = show_assemblies,
};
