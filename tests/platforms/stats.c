// Resolving, explaining, describing and fusing.
#include <stdlib.h>

#include "answers.h"
#include "draw.h"
#include "support.h"

static void digest_explanation(digest *sum, const tenon_db *db, tenon_outcome *outcome,
                               uint32_t stat) {
    uint32_t count;
    require_ok(tenon_explain(outcome, TENON_ROOT, stat, &count));
    for (uint32_t i = 0; i < count; i++) {
        tenon_step step = {.size = sizeof step};
        require_ok(tenon_explain_step(outcome, i, &step));
        digest_text(sum, tenon_op_name(step.op));
        digest_integer(sum, step.verdict);
        digest_value(sum, db, &step.result);
    }
}

static void digest_part(digest *sum, const tenon_db *db, tenon_outcome *outcome, uint32_t part) {
    const uint32_t *stats;
    uint32_t count;
    require_ok(tenon_stats_in_play(outcome, part, &stats, &count));
    // Last first: formulas tend to follow what they read, so this makes the evaluator go deep.
    while (count-- > 0) {
        tenon_value value;
        require_ok(tenon_read(outcome, part, stats[count], &value));
        digest_text(sum, tenon_stat_name(db, stats[count]));
        digest_value(sum, db, &value);
        if (part == TENON_ROOT) {
            digest_explanation(sum, db, outcome, stats[count]);
        }
    }
}

static void digest_effects(digest *sum, const tenon_db *db, tenon_outcome *outcome) {
    tenon_effect_info effect = {.size = sizeof effect};
    for (uint32_t i = 0; tenon_outcome_effect(outcome, i, &effect) == TENON_OK; i++) {
        digest_text(sum, effect.name);
        for (uint32_t param = 0; param < effect.param_count; param++) {
            const char *name;
            tenon_value value;
            require_ok(tenon_outcome_effect_param(outcome, i, param, &name, &value));
            digest_value(sum, db, &value);
        }
    }
}

static void digest_outcome(digest *sum, const tenon_db *db, tenon_outcome *outcome) {
    for (uint32_t part = 0; part < tenon_part_count(tenon_outcome_assembly(outcome)); part++) {
        digest_part(sum, db, outcome, part);
    }
    uint32_t problems;
    require_ok(tenon_problem_count(outcome, &problems));
    for (uint32_t i = 0; i < problems; i++) {
        tn_string_builder text = {};
        digest_text(sum, format_problem(&text, outcome, i));
        require_ok(text.status);
        free(text.data);
    }
    digest_effects(sum, db, outcome);
}

void digest_stats(digest *sum, const tenon_db *db, uint32_t draws) {
    tenon_assembly *drawn, *parsed, *other;
    tenon_context *context;
    tenon_outcome *outcome;
    require_ok(tenon_assembly_create(db, nullptr, &drawn));
    require_ok(tenon_assembly_create(db, nullptr, &parsed));
    require_ok(tenon_assembly_create(db, nullptr, &other));
    require_ok(tenon_context_create(db, nullptr, &context));
    require_ok(tenon_outcome_create(db, nullptr, &outcome));
    random_state random = {3};
    for (uint32_t item = 0; item < tenon_item_count(db); item++) {
        require_ok(tenon_assembly_start(drawn, item, nullptr));
        require_ok(tenon_resolve(outcome, drawn, nullptr, nullptr));
        digest_outcome(sum, db, outcome);
        for (uint32_t draw = 0; draw < draws; draw++) {
            draw_assembly(&random, db, item, drawn);
            draw_assembly(&random, db, draw_random_below(&random, tenon_item_count(db)), other);
            draw_context(&random, db, context);
            digest_assembly(sum, drawn);
            tn_string_builder text = {};
            require_ok(tenon_assembly_parse(parsed, format_assembly(&text, drawn), nullptr));
            free(text.data);
            require_ok(tenon_resolve_against(outcome, parsed, other, context, nullptr));
            digest_outcome(sum, db, outcome);
        }
    }
    tenon_outcome_destroy(outcome);
    tenon_context_destroy(context);
    tenon_assembly_destroy(other);
    tenon_assembly_destroy(parsed);
    tenon_assembly_destroy(drawn);
}

static void digest_description(digest *sum, const tenon_db *db, uint32_t item) {
    tn_string_builder text = {};
    tenon_line line = {.size = sizeof line};
    for (uint32_t cursor = 0; tenon_describe(db, item, nullptr, &cursor, &line) == TENON_OK;) {
        TN_FORMAT_INTO(&text, tenon_line_format, db, item, &line);
        require_ok(text.status);
        digest_text(sum, text.data);
    }
    free(text.data);
}

static uint32_t find_tagged_item(const tenon_db *db, uint32_t tag) {
    uint32_t item = 0;
    while (item + 1 < tenon_item_count(db) && !tenon_item_has_tag(db, item, tag)) {
        item++;
    }
    return item;
}

static void digest_recipe(digest *sum, const tenon_db *db, tenon_fusion *fusion, uint32_t recipe) {
    tenon_recipe_info info = {.size = sizeof info};
    require_ok(tenon_recipe_get(db, recipe, &info));
    tenon_assembly **inputs = calloc(info.input_count + 1, sizeof *inputs);
    if (inputs == nullptr) {
        exit_with_error("calloc", "out of memory");
    }
    random_state random = {recipe};
    for (uint32_t i = 0; i < info.input_count; i++) {
        require_ok(tenon_assembly_create(db, nullptr, &inputs[i]));
        draw_assembly(&random, db, find_tagged_item(db, info.inputs[i]), inputs[i]);
    }
    tenon_error error;
    tenon_status status = tenon_fuse_with(fusion, recipe, (const tenon_assembly *const *)inputs,
                                          info.input_count, nullptr, &error);
    if (digest_status(sum, status, &error)) {
        digest_assembly(sum, tenon_fusion_made(fusion, 0));
        digest_integer(sum, tenon_fusion_returned_count(fusion));
    }
    for (uint32_t i = 0; i < info.input_count; i++) {
        tenon_assembly_destroy(inputs[i]);
    }
    free(inputs);
}

void digest_catalog(digest *sum, const tenon_db *db) {
    for (uint32_t item = 0; item < tenon_item_count(db); item++) {
        digest_description(sum, db, item);
    }
    tenon_fusion *fusion;
    require_ok(tenon_fusion_create(db, nullptr, &fusion));
    for (uint32_t recipe = 0; recipe < tenon_recipe_count(db); recipe++) {
        digest_recipe(sum, db, fusion, recipe);
    }
    tenon_fusion_destroy(fusion);
}
