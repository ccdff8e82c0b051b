// Fusing, as <tenon/recipe.h> promises.
#include <string.h>

#include "tests/support/fixture.h"

typedef struct pair {
    const tenon_assembly *of[2];
} pair;

static pair parse_inputs(fixture *f, const char *first, const char *second) {
    fixture_parse(f->assembly, first);
    fixture_parse(f->spare, second);
    return (pair){{f->assembly, f->spare}};
}

static tenon_status fuse_inputs(fixture *f, const char *first, const char *second) {
    return tenon_fuse(f->fusion, parse_inputs(f, first, second).of, 2, f->context, nullptr);
}

static uint32_t find_recipe(const fixture *f, const char *name) {
    return tenon_find_recipe(f->db, name);
}

static void test_reads_recipe_info(void **state) {
    fixture *f = *state;
    tenon_recipe_info info = {.size = sizeof info};
    assert_ok(tenon_recipe_get(f->db, find_recipe(f, "flares"), &info));
    assert_int_equal(info.makes, fixture_item(f, "flare"));
    assert_int_equal(info.count, 2);
    assert_int_equal(info.priority, 1);
    assert_string_equal(info.condition, "upgrade > 0");
    assert_ok(tenon_recipe_get(f->db, find_recipe(f, "rag_flare"), &info));
    assert_int_equal(info.input_count, 2);
    assert_int_equal(info.inputs[1], tenon_find_tag(f->db, "rag"));
}

static void test_fuses_inputs_in_any_order(void **state) {
    fixture *f = *state;
    assert_ok(fuse_inputs(f, "bottle+wear=0.25", "rag+wear=0.5"));
    assert_assembly(tenon_fusion_made(f->fusion, 0), "molotov+value=3+wear=0.5");
    assert_ok(fuse_inputs(f, "rag+wear=0.5", "bottle+wear=0.25"));
    assert_assembly(tenon_fusion_made(f->fusion, 0), "molotov+value=3+wear=0.5");
    assert_int_equal(tenon_fusion_recipe(f->fusion), find_recipe(f, "molotov"));
    assert_int_equal(tenon_fusion_made_count(f->fusion), 1);
    assert_null(tenon_fusion_made(f->fusion, 1));
    assert_assembly(f->assembly, "rag+wear=0.5");
}

static void test_omits_missing_value_from_mean(void **) {
    fixture *f = fixture_from_yaml("stats: {size: {}, purity: {fuse: mean, formula: 8 / size}}\n"
                                   "items: {ore: {}}\n"
                                   "recipes: {melt: {inputs: {ore: 2}, makes: ore}}\n");
    assert_ok(fuse_inputs(f, "ore+size=2", "ore+size=0"));
    assert_assembly(tenon_fusion_made(f->fusion, 0), "ore+purity=4");
    fixture_destroy(f);
}

static void test_selects_recipe_by_priority_or_choice(void **state) {
    fixture *f = *state;
    assert_ok(tenon_context_parse(f->context, "upgrade=1", nullptr));
    assert_ok(fuse_inputs(f, "bottle+wear=0.5", "rag"));
    assert_int_equal(tenon_fusion_made_count(f->fusion), 2);
    assert_assembly(tenon_fusion_made(f->fusion, 1), "flare+value=1.5+wear=0.5");

    pair both = parse_inputs(f, "bottle", "rag");
    const uint32_t *options = nullptr;
    uint32_t count = 0;
    assert_ok(tenon_fusion_options(f->fusion, both.of, 2, f->context, &options, &count));
    assert_int_equal(count, 2);
    assert_int_equal(options[0], find_recipe(f, "flares"));
    assert_int_equal(options[1], find_recipe(f, "molotov"));
    assert_ok(
        tenon_fuse_with(f->fusion, find_recipe(f, "molotov"), both.of, 2, f->context, nullptr));
    assert_int_equal(tenon_fusion_recipe(f->fusion), find_recipe(f, "molotov"));
    assert_status(
        tenon_fuse_with(f->fusion, find_recipe(f, "flares"), both.of, 2, nullptr, nullptr),
        TENON_NO_RECIPE);
    assert_status(tenon_fuse_with(f->fusion, TENON_NONE, both.of, 2, nullptr, nullptr),
                  TENON_BAD_ID);
}

static void test_keeps_results_after_failed_fusion(void **state) {
    fixture *f = *state;
    tenon_error error;
    assert_ok(fuse_inputs(f, "bottle+wear=0.5", "rag"));
    const tenon_assembly *made = tenon_fusion_made(f->fusion, 0);
    assert_status(fuse_inputs(f, "bottle", "bottle"), TENON_NO_RECIPE);
    assert_status(tenon_fuse(f->fusion, nullptr, 0, nullptr, nullptr), TENON_NO_RECIPE);
    assert_status(tenon_fuse(f->fusion, parse_inputs(f, "rag", "rag").of, 2, nullptr, &error),
                  TENON_RECIPE_TIE);
    assert_non_null(strstr(error.message, "rag_flare"));
    assert_non_null(strstr(error.message, "rag_molotov"));
    assert_int_equal(tenon_fusion_recipe(f->fusion), find_recipe(f, "molotov"));
    assert_assembly(made, "molotov+value=3+wear=0.5");
}

static void test_transfers_or_returns_attached_parts(void **state) {
    fixture *f = *state;
    assert_ok(fuse_inputs(f, "rifle+silencer+rangefinder+scope+rail1.wear=0.25+rail2.wear=1",
                          "rag+wear=0.5"));
    assert_assembly(tenon_fusion_made(f->fusion, 0),
                    "pistol+barrel:plain_barrel+barrel.muzzle:silencer+rail:scope"
                    "+value=11+wear=0.5+rail.wear=1");
    assert_int_equal(tenon_fusion_returned_count(f->fusion), 1);
    assert_assembly(tenon_fusion_returned(f->fusion, 0), "rangefinder+wear=0.25");
}

static void test_accepts_result_as_input(void **state) {
    fixture *f = *state;
    assert_ok(fuse_inputs(f, "pistol+scope", "rag+wear=0.5"));
    for (int round = 0; round < 3; round++) {
        pair next = {{tenon_fusion_made(f->fusion, 0), f->spare}};
        assert_ok(tenon_fuse(f->fusion, next.of, 2, nullptr, nullptr));
    }
    assert_assembly(tenon_fusion_made(f->fusion, 0),
                    "pistol+barrel:plain_barrel+rail:scope+value=4+wear=0.5");
}

int main() {
    const struct CMUnitTest tests[] = {
        fixture_test(test_reads_recipe_info),
        fixture_test(test_fuses_inputs_in_any_order),
        cmocka_unit_test(test_omits_missing_value_from_mean),
        fixture_test(test_selects_recipe_by_priority_or_choice),
        fixture_test(test_keeps_results_after_failed_fusion),
        fixture_test(test_transfers_or_returns_attached_parts),
        fixture_test(test_accepts_result_as_input),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
