#include "fusion.h"

#include "../base/error.h"
#include "../base/memory.h"
#include "../stats/outcome.h"

// An input may have several of a recipe's tags, so assigning inputs to the recipe's slots is a
// bipartite matching.
typedef struct matching {
    const tenon_db *db;
    const tenon_assembly *const *inputs;
    tn_list required_tags;
    uint16_t input_by_slot[TENON_MAX_RECIPE_INPUTS];
    uint16_t slot_by_input[TENON_MAX_RECIPE_INPUTS];
} matching;

enum {
    UNMATCHED = UINT16_MAX
};

static void augment_matching(matching *match, uint16_t slot, const uint16_t *reached_from) {
    while (slot != UNMATCHED) {
        uint16_t input = reached_from[slot];
        uint16_t vacated = match->slot_by_input[input];
        match->input_by_slot[slot] = input;
        match->slot_by_input[input] = slot;
        slot = vacated;
    }
}

// Matches `input` by a breadth-first search for an augmenting path. Returns false if there is none.
static bool find_augmenting_path(matching *match, uint16_t input) {
    uint16_t reached_from[TENON_MAX_RECIPE_INPUTS];
    uint16_t queue[TENON_MAX_RECIPE_INPUTS] = {input};
    memset(reached_from, 0xFF, sizeof reached_from);
    for (uint32_t next = 0, queued = 1; next < queued; next++) {
        uint32_t item = match->inputs[queue[next]]->parts.data[TENON_ROOT].item;
        for (uint32_t slot = 0; slot < match->required_tags.count; slot++) {
            if (reached_from[slot] != UNMATCHED ||
                !tn_has_tag(match->db, item, match->required_tags.data[slot])) {
                continue;
            }
            reached_from[slot] = queue[next];
            if (match->input_by_slot[slot] == UNMATCHED) {
                augment_matching(match, (uint16_t)slot, reached_from);
                return true;
            }
            queue[queued++] = match->input_by_slot[slot];
        }
    }
    return false;
}

static bool inputs_match(const tenon_db *db, const tn_recipe *recipe,
                         const tenon_assembly *const *inputs, uint32_t count) {
    matching match;
    match.db = db;
    match.inputs = inputs;
    match.required_tags = tn_get_list(db, recipe->inputs);
    if (match.required_tags.count != count) {
        return false;
    }
    memset(match.input_by_slot, 0xFF, count * sizeof *match.input_by_slot);
    memset(match.slot_by_input, 0xFF, count * sizeof *match.slot_by_input);
    for (uint32_t input = 0; input < count; input++) {
        if (!find_augmenting_path(&match, (uint16_t)input)) {
            return false;
        }
    }
    return true;
}

// A recipe's condition reads only the context, but the evaluator needs a resolved assembly.
static tenon_status validate_and_resolve_inputs(tenon_fusion *fusion,
                                                const tenon_assembly *const *inputs, uint32_t count,
                                                const tenon_context *context) {
    for (uint32_t i = 0; i < count; i++) {
        if (tn_get_assembly_db(inputs[i]) != tn_get_outcome_db(fusion->outcome)) {
            return TENON_BAD_ARGUMENT;
        }
        if (inputs[i]->parts.count == 0) {
            return TENON_EMPTY;
        }
    }
    return count > 0 ? tenon_resolve(fusion->outcome, inputs[0], context, NULL) : TENON_OK;
}

// Ascending keys order recipes by descending priority, then by declaration.
static uint64_t compute_recipe_rank(const tenon_db *db, uint32_t recipe) {
    return (uint64_t)((int64_t)INT32_MAX - db->recipes.data[recipe].priority) << 32 | recipe;
}

// Sets `*disabled_recipe` to a recipe that matches but whose condition is false, or TENON_NONE.
static tenon_status find_options(tenon_fusion *fusion, const tenon_assembly *const *inputs,
                                 uint32_t count, const tenon_context *context,
                                 uint32_t *disabled_recipe) {
    const tenon_db *db = tn_get_outcome_db(fusion->outcome);
    TN_TRY(validate_and_resolve_inputs(fusion, inputs, count, context));
    fusion->ranks.count = 0;
    *disabled_recipe = TENON_NONE;
    for (uint32_t recipe = 0; count > 0 && recipe < db->recipes.count; recipe++) {
        bool is_true;
        if (!inputs_match(db, &db->recipes.data[recipe], inputs, count)) {
            continue;
        }
        TN_TRY(tn_evaluate_condition(fusion->outcome, TENON_ROOT,
                                     db->recipes.data[recipe].condition, &is_true));
        if (!is_true) {
            *disabled_recipe = recipe;
        } else if (!TN_APPEND(tn_get_outcome_memory(fusion->outcome), fusion->ranks,
                              compute_recipe_rank(db, recipe))) {
            return TENON_OUT_OF_MEMORY;
        }
    }
    if (!TN_RESERVE(tn_get_outcome_memory(fusion->outcome), fusion->options, fusion->ranks.count)) {
        return TENON_OUT_OF_MEMORY;
    }
    tn_sort_keys(fusion->ranks.data, fusion->ranks.count);
    fusion->options.count = fusion->ranks.count;
    for (uint32_t i = 0; i < fusion->ranks.count; i++) {
        fusion->options.data[i] = (uint32_t)fusion->ranks.data[i];
    }
    return TENON_OK;
}

tenon_status tenon_fusion_options(tenon_fusion *fusion, const tenon_assembly *const *inputs,
                                  uint32_t count, const tenon_context *context,
                                  const uint32_t **recipes, uint32_t *recipe_count) {
    uint32_t disabled_recipe;
    TN_TRY(find_options(fusion, inputs, count, context, &disabled_recipe));
    *recipes = fusion->options.data;
    *recipe_count = fusion->options.count;
    return TENON_OK;
}

static tenon_status report_false_condition(const tenon_db *db, uint32_t recipe,
                                           tenon_error *error) {
    return TN_FAIL(error, TENON_NO_RECIPE, "the recipe '%s' takes these inputs, but only if %s",
                   tenon_recipe_name(db, recipe),
                   tn_get_program_text(db, db->recipes.data[recipe].condition));
}

static tenon_status report_no_recipe(const tenon_db *db, const tenon_assembly *const *inputs,
                                     uint32_t count, tenon_error *error) {
    char names[400];
    tn_writer writer = {names, sizeof names, 0};
    for (uint32_t i = 0; i < count; i++) {
        tn_write(&writer, i > 0 ? ", " : ": ");
        tn_write(&writer, tn_get_item_name(db, inputs[i]->parts.data[TENON_ROOT].item));
    }
    tn_writer_finish(&writer, NULL);
    return TN_FAIL(error, TENON_NO_RECIPE, "no recipe takes just these inputs%s", names);
}

tenon_status tn_choose_recipe(tenon_fusion *fusion, const tenon_assembly *const *inputs,
                              uint32_t count, const tenon_context *context, uint32_t *recipe,
                              tenon_error *error) {
    const tenon_db *db = tn_get_outcome_db(fusion->outcome);
    uint32_t disabled_recipe;
    TN_TRY(tn_report_status(error, find_options(fusion, inputs, count, context, &disabled_recipe)));
    const uint32_t *options = fusion->options.data;
    if (*recipe != TENON_NONE) {
        for (uint32_t i = 0; i < fusion->options.count; i++) {
            if (options[i] == *recipe) {
                return TENON_OK;
            }
        }
        return inputs_match(db, &db->recipes.data[*recipe], inputs, count)
                   ? report_false_condition(db, *recipe, error)
                   : TN_FAIL(error, TENON_NO_RECIPE, "the recipe '%s' takes other inputs",
                             tenon_recipe_name(db, *recipe));
    }
    if (fusion->options.count == 0) {
        return disabled_recipe != TENON_NONE ? report_false_condition(db, disabled_recipe, error)
                                             : report_no_recipe(db, inputs, count, error);
    }
    if (fusion->options.count > 1 &&
        db->recipes.data[options[0]].priority == db->recipes.data[options[1]].priority) {
        return TN_FAIL(error, TENON_RECIPE_TIE,
                       "the recipes '%s' and '%s' both apply, and have the same priority",
                       tenon_recipe_name(db, options[0]), tenon_recipe_name(db, options[1]));
    }
    *recipe = options[0];
    return TENON_OK;
}
