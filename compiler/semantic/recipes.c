// Compiles the `recipes` section.
#include <tenon/recipe.h>

#include "model.h"

static bool check_count_range(const tn_scope *scope, const tn_node *node, int32_t count,
                              int32_t max_count) {
    if (count < 1 || count > max_count) {
        tn_error(scope->log, node->location, "a count here must be from 1 to %d", max_count);
    }
    return count >= 1 && count <= max_count;
}

static uint32_t compile_inputs(tn_model *model, const tn_node *inputs) {
    const tn_scope *scope = &model->scope;
    tn_nodes entries =
        tn_get_entries(scope, inputs, "a mapping of tags to counts, such as {bottle: 1}");
    tn_ids tags = {};
    TN_EACH (const tn_node, entry, entries) {
        uint32_t tag = tn_expect_tag(scope, tn_get_node_key(entry), entry->key_location);
        int32_t count = 0;
        bool is_valid = tn_read_integer(scope, entry, &count) &&
                        check_count_range(scope, entry, count, TENON_MAX_RECIPE_INPUTS) &&
                        tag != TENON_NONE;
        while (is_valid && count-- > 0) {
            TN_PUSH(model->arena, tags, tag);
        }
    }
    if (tags.count > TENON_MAX_RECIPE_INPUTS) {
        tn_error(scope->log, tn_get_node_location(inputs), "a recipe can take at most %d inputs",
                 TENON_MAX_RECIPE_INPUTS);
    }
    return tn_add_list(&model->db, TN_LIST_OF_TAGS, tags.data, tags.count);
}

static void compile_recipe(tn_model *model, uint32_t id) {
    const tn_scope *scope = &model->scope;
    const tn_catalog *recipes = &model->catalogs[TN_SECTION_RECIPES];
    const tn_field_value *values[TN_RECIPE_FIELD_COUNT];
    bool is_valid = tn_read_definition(model, TN_SECTION_RECIPES, id, values);
    const tn_node *inputs = tn_get_field_node(values[TN_RECIPE_INPUTS]);
    bool has_inputs = inputs && (inputs->length > 0 || (inputs->flags & TN_NODE_MISSING));
    if (is_valid && (!has_inputs || !values[TN_RECIPE_MAKES])) {
        tn_error(scope->log, tn_get_definition_location(recipes, id), "a recipe needs '%s'",
                 has_inputs ? "makes" : "inputs");
    }
    int32_t count = tn_get_integer_or(values[TN_RECIPE_COUNT], 1);
    if (values[TN_RECIPE_COUNT]) {
        check_count_range(scope, values[TN_RECIPE_COUNT]->node, count, TENON_MAX_RECIPE_COUNT);
    }
    tn_recipe recipe = {.name = tn_add_string(&model->db, tn_get_name_text(&recipes->names, id)),
                        .makes = values[TN_RECIPE_MAKES] ? values[TN_RECIPE_MAKES]->item : 0,
                        .count = (uint32_t)count,
                        .priority = tn_get_integer_or(values[TN_RECIPE_PRIORITY], 0)};
    recipe.inputs = compile_inputs(model, inputs);
    recipe.condition =
        tn_compile_condition(scope, tn_get_field_node(values[TN_RECIPE_IF]), TN_READS_CONTEXT);
    TN_PUSH(model->arena, model->db.recipes, recipe);
    tn_add_symbol(&model->db, TENON_RECIPE_NAME, tn_get_name_text(&recipes->names, id), id);
}

void tn_compile_recipes(tn_model *model) {
    for (uint32_t id = 0; id < model->catalogs[TN_SECTION_RECIPES].layers.count; id++) {
        compile_recipe(model, id);
    }
}
