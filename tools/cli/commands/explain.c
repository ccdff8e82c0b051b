#include <math.h>
#include <stdlib.h>

#include "tools/cli/shared/resolver.h"
#include "tools/cli/shared/values.h"
#include "tools/report/outcome.h"

// By tenon_origin; nullptr where the item is named instead.
static const char *const ORIGIN_PHRASES[] = {[TENON_FROM_DEFAULT] = "the stat's default",
                                             [TENON_FROM_FORMULA] = "the stat's formula",
                                             [TENON_FROM_ITEM] = nullptr,
                                             [TENON_FROM_OWN_VALUE] = "this copy's own value"};

static void put_source(tn_string_builder *out, style text_style, const explanation *subject,
                       const tenon_step *step) {
    const char *phrase = step->op == TENON_OP_BASE ? ORIGIN_PHRASES[step->origin]
                         : is_modifier_step(step)  ? nullptr
                                                   : "the stat";
    if (phrase != nullptr) {
        put_styled(out, text_style, phrase);
        return;
    }
    if (step->part != TENON_ROOT) {
        put_format(out, text_style, "%s:", get_part_path(subject->assembly, step->part));
    }
    put_styled(out, text_style, get_part_item_name(subject->db, subject->assembly, step->part));
}

static void put_location(tn_string_builder *out, const tenon_place *place) {
    if (place->line > 0) {
        put_format(out, STYLE_DIM, "%s:%u", place->file, place->line);
    }
    if (place->line > 0 && place->pack[0] != '\0') {
        put_format(out, STYLE_DIM, " (%s)", place->pack);
    }
}

// Starts an indented row under the step, for details that have no column.
static tn_string_builder *begin_detail_row(table *rows) {
    end_row(rows);
    tn_string_builder *cell = begin_cell(rows, CELL_LEFT);
    put_spaces(cell, 4);
    return cell;
}

static void add_detail_rows(table *rows, const tenon_step *step) {
    if (step->expression[0] != '\0') {
        put_format(begin_detail_row(rows), STYLE_DIM, "= %s", step->expression);
    }
    if (step->condition[0] != '\0') {
        put_format(begin_detail_row(rows), STYLE_DIM, "if %s", step->condition);
    }
    if (step->stack[0] != '\0' && step->verdict == TENON_APPLIED) {
        put_format(begin_detail_row(rows), STYLE_DIM, "weight %g in the stack %s", step->weight,
                   step->stack);
    }
    if (step->verdict != TENON_APPLIED) {
        put_format(begin_detail_row(rows), STYLE_BAD, "not applied: %s",
                   tenon_verdict_text(step->verdict));
    }
}

static void add_step(table *rows, const explanation *subject, const tenon_step *step) {
    bool applied = step->verdict == TENON_APPLIED;
    style text_style = applied ? STYLE_NORMAL : STYLE_DIM;
    tn_string_builder *operation = begin_cell(rows, CELL_LEFT);
    put_styled(operation, text_style, tenon_op_name(step->op));
    if (step->op != TENON_OP_BASE && !isnan(step->operand.number)) {
        put_char(operation, ' ');
        put_value(operation, text_style, subject->db, &step->operand);
    }
    if (applied) {
        put_value(begin_cell(rows, CELL_LEFT), STYLE_BOLD, subject->db, &step->result);
    } else {
        add_cell(rows, text_style, "-");
    }
    put_source(begin_cell(rows, CELL_LEFT), text_style, subject, step);
    put_location(begin_cell(rows, CELL_LEFT), &step->place);
    add_detail_rows(rows, step);
    end_row(rows);
}

static void print_explanation(const explanation *subject) {
    table rows = {.indent = 2};
    add_cell(&rows, STYLE_DIM, "step");
    add_cell(&rows, STYLE_DIM, "value");
    add_cell(&rows, STYLE_DIM, "from");
    end_row(&rows);
    for (uint32_t i = 0; i < subject->step_count; i++) {
        tenon_step step = {.size = sizeof step};
        require_ok(tenon_explain_step(subject->outcome, i, &step));
        add_step(&rows, subject, &step);
    }
    tenon_value value;
    require_ok(tenon_read(subject->outcome, subject->part, subject->stat, &value));
    put_stat_title(output, STYLE_BOLD, subject->db, subject->stat);
    put_format(output, STYLE_NORMAL,
               " of %s: ", get_part_item_name(subject->db, subject->assembly, subject->part));
    put_value(output, STYLE_BOLD, subject->db, &value);
    put_unit(output, isnan(value.number) ? "" : get_stat_info(subject->db, subject->stat).unit);
    put_text(output, "\n\n");
    print_table(&rows);
}

// Parses `operand` as "[PATH.]STAT".
static cli_status parse_stat_operand(explanation *subject, const char *operand) {
    const char *dot = strrchr(operand, '.');
    cli_status status = CLI_OK;
    if (dot != nullptr) {
        tn_string_builder path = {};
        tenon_error error;
        put_bytes(&path, operand, (size_t)(dot - operand));
        status = report_status(
            tenon_part_find(subject->assembly, require_string(&path), &subject->part, &error),
            &error);
        free(path.data);
    }
    return status != CLI_OK ? status
                            : find_name(subject->db, TENON_STAT_NAME,
                                        dot != nullptr ? dot + 1 : operand, &subject->stat);
}

static cli_status explain_stat(const command_line *line, resolver *state) {
    explanation subject = {state->db, state->assembly, state->outcome, TENON_ROOT, TENON_NONE, 0};
    cli_status status = resolve_text(state, line->operands[1]);
    if (status == CLI_OK) {
        status = parse_stat_operand(&subject, line->operands[2]);
    }
    if (status == CLI_OK) {
        require_ok(tenon_explain(subject.outcome, subject.part, subject.stat, &subject.step_count));
        if (has_option(line, &json_option)) {
            require_ok(write_explanation(json_output, &subject));
        } else {
            print_explanation(&subject);
        }
    }
    return status;
}

const command explain_command = {
    .name = "explain",
    .operands = "DATA ASSEMBLY [PATH.]STAT",
    .min_operands = 3,
    .max_operands = 3,
    .options = OPTIONS(RESOLVER_OPTIONS),
    .summary = "show how a stat got its value",
    .details = "Shows each step that gave a stat its value: the part, file and line behind it\n"
               "and the value so far, and why any modifier did not apply. The stat is the\n"
               "root's, or that of the part at PATH, such as barrel.muzzle.",
    .examples = "tenon explain data rifle+coil_barrel damage\n"
                "tenon explain data rifle+coil_barrel barrel.damage --json",
    .run_with_resolver = explain_stat,
};
