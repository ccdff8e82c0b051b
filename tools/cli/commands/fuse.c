#include <stdlib.h>

#include "tools/cli/base/output.h"
#include "tools/cli/base/table.h"
#include "tools/cli/shared/resolver.h"
#include "tools/report/report.h"

static const option_spec list_option = {"list", 0, nullptr,
                                        "show all that these inputs could make"};
static const option_spec recipe_option = {"recipe", 0, "NAME",
                                          "apply this recipe, whatever its priority"};

typedef struct fuse_state {
    const tenon_db *db;
    tenon_fusion *fusion;
    tenon_context *context;
    const tenon_assembly *const *inputs;
    uint32_t input_count;
    bool is_json;
} fuse_state;

// Consecutive equal assemblies share one row.
static void add_assemblies(table *rows, const char *title, const tenon_fusion *fusion,
                           fusion_getter *get) {
    tn_string_builder text = {};
    for (uint32_t first = 0, end; get(fusion, first) != nullptr; first = end) {
        format_assembly(&text, get(fusion, first));
        require_ok(text.status);
        end = first + 1;
        while (get(fusion, end) != nullptr &&
               strcmp(get_assembly_text(get(fusion, end)), text.data) == 0) {
            end++;
        }
        add_cell(rows, STYLE_DIM, title);
        tn_string_builder *cell = begin_cell(rows, CELL_LEFT);
        if (end - first > 1) {
            put_format(cell, STYLE_NORMAL, "%u × ", end - first);
        }
        put_styled(cell, STYLE_NAME, text.data);
        end_row(rows);
    }
    free(text.data);
}

static void print_fusion(const fuse_state *state) {
    tenon_recipe_info recipe = {.size = sizeof recipe};
    require_ok(tenon_recipe_get(state->db, tenon_fusion_recipe(state->fusion), &recipe));
    put_format(output, STYLE_BOLD, "Recipe %s", recipe.name);
    if (recipe.priority != 0) {
        put_format(output, STYLE_DIM, " (priority %d)", recipe.priority);
    }
    put_char(output, '\n');
    table rows = {.indent = 2};
    add_assemblies(&rows, "makes", state->fusion, tenon_fusion_made);
    add_assemblies(&rows, "returns", state->fusion, tenon_fusion_returned);
    print_table(&rows);
}

// A `recipe` of TENON_NONE selects by priority.
static cli_status apply_recipe(const fuse_state *state, uint32_t recipe) {
    tenon_error error;
    tenon_status status =
        recipe == TENON_NONE
            ? tenon_fuse(state->fusion, state->inputs, state->input_count, state->context, &error)
            : tenon_fuse_with(state->fusion, recipe, state->inputs, state->input_count,
                              state->context, &error);
    if (status == TENON_OK && state->is_json) {
        require_ok(write_fusion(json_output, state->db, state->fusion));
    } else if (status == TENON_OK) {
        print_fusion(state);
    }
    return report_status(status, &error);
}

static cli_status apply_each_recipe(const fuse_state *state) {
    const uint32_t *options;
    uint32_t count;
    require_ok(tenon_fusion_options(state->fusion, state->inputs, state->input_count,
                                    state->context, &options, &count));
    uint32_t *recipes =
        resize_array(nullptr, count, sizeof *recipes); // fusing overwrites `options`
    for (uint32_t i = 0; i < count; i++) {
        recipes[i] = options[i];
    }
    if (state->is_json) {
        tn_json_begin_array(json_output, nullptr);
    } else if (count == 0) {
        put_text(output, "No recipe takes these inputs.\n");
    }
    cli_status status = CLI_OK;
    for (uint32_t i = 0; i < count; i++) {
        status = apply_recipe(state, recipes[i]) == CLI_OK ? status : CLI_FAILURE;
    }
    if (state->is_json) {
        tn_json_end_array(json_output);
    }
    free(recipes);
    return status;
}

static cli_status fuse_inputs(const command_line *line, const tenon_db *db) {
    tenon_assembly *inputs[TENON_MAX_RECIPE_INPUTS] = {};
    fuse_state state = {.db = db,
                        .inputs = (const tenon_assembly *const *)inputs,
                        .input_count = (uint32_t)line->operand_count - 1,
                        .is_json = has_option(line, &json_option)};
    require_ok(tenon_fusion_create(db, nullptr, &state.fusion));
    cli_status status = read_context(line, db, &state.context);
    for (uint32_t i = 0; status == CLI_OK && i < state.input_count; i++) {
        status = read_assembly(db, line->operands[i + 1], &inputs[i]);
    }
    uint32_t recipe = TENON_NONE;
    if (status == CLI_OK && has_option(line, &recipe_option)) {
        status = find_name(db, TENON_RECIPE_NAME, get_option_value(line, &recipe_option), &recipe);
    }
    if (status == CLI_OK) {
        status = has_option(line, &list_option) ? apply_each_recipe(&state)
                                                : apply_recipe(&state, recipe);
    }
    for (uint32_t i = 0; i < state.input_count; i++) {
        tenon_assembly_destroy(inputs[i]);
    }
    tenon_context_destroy(state.context);
    tenon_fusion_destroy(state.fusion);
    return status;
}

static cli_status run_fuse(const command_line *line) {
    if (has_option(line, &list_option) && has_option(line, &recipe_option)) {
        return USAGE_ERROR(line, "give either '--list' or '--recipe', not both");
    }
    if (line->operand_count - 1 > TENON_MAX_RECIPE_INPUTS) {
        return FAIL(CLI_FAILURE, "a recipe takes at most %d inputs", TENON_MAX_RECIPE_INPUTS);
    }
    return run_with_database(line, fuse_inputs);
}

const command fuse_command = {
    .name = "fuse",
    .operands = "DATA ASSEMBLY...",
    .min_operands = 2,
    .max_operands = UNLIMITED_OPERANDS,
    .options = OPTIONS(&list_option, &recipe_option, &with_option, DATA_OPTIONS),
    .summary = "apply a recipe",
    .details = "Applies the recipe of highest priority that takes exactly these inputs, in any\n"
               "order. Shows what it makes, and the attached parts that are returned.",
    .examples = "tenon fuse data sword pole\n"
                "tenon fuse data sword pole --list",
    .run = run_fuse,
};
