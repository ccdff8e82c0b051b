// Resolving, reading and explaining, as <tenon/outcome.h>, context.h and explain.h promise.
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/fixture.h"

static void assert_value(const fixture *f, const tenon_value *value, const char *expected) {
    char text[64];
    assert_ok(tenon_value_format(f->db, value, text, sizeof text, nullptr));
    assert_string_equal(text, expected);
}

static void assert_stat(fixture *f, const char *stat, const char *expected) {
    tenon_value value;
    assert_ok(tenon_read(f->outcome, TENON_ROOT, fixture_stat(f, stat), &value));
    assert_value(f, &value, expected);
}

static void assert_variable(fixture *f, const char *variable, const char *expected) {
    tenon_value value;
    assert_ok(tenon_context_get(f->context, tenon_find_variable(f->db, variable), &value));
    assert_value(f, &value, expected);
}

static void test_reads_every_type(void **state) {
    fixture *f = *state;
    fixture_resolve(f, "rifle+coil_barrel+ammo=cell+engraving=mine");
    assert_stat(f, "dps", "140"); // (20 × 1.5 + 5) × 4
    assert_stat(f, "loaded", "false");
    assert_stat(f, "ammo", "cell");
    assert_stat(f, "damage_types", "pierce,shock");
    assert_stat(f, "muzzle_color", "#60a0ffff");
    assert_stat(f, "engraving", "mine");
    assert_near(fixture_number(f, TENON_ROOT, "ammo"), 1);
    for (uint32_t member = 0; member < 3; member++) {
        int32_t has = -1;
        assert_ok(tenon_read_flag(f->outcome, 0, fixture_stat(f, "damage_types"), member, &has));
        assert_int_equal(has, member < 2);
    }
}

// Largest first, the two great amounts cancel before any 1 is added; in any other order, a 1 is
// lost in rounding. The counts lie on both sides of each limit of the short cuts.
static void test_sums_computed_amounts_largest_first(void **) {
    fixture *f = fixture_from_yaml(
        "context: {level: {default: 1}}\n"
        "stats: {power: {}}\n"
        "items:\n"
        "  host: {stats: {power: 0}, points: {slot: {count: 80}}}\n"
        "  a_bit: {mounts: [slot], modifiers: {power: {add: level}}}\n"
        "  gain: {mounts: [slot], modifiers: {power: {add: level * 1e17}}}\n"
        "  loss: {mounts: [slot], modifiers: {power: {subtract: level * 1e17}}}\n");
    uint32_t stats[20];
    double numbers[20];
    for (size_t i = 0; i < 20; i++) {
        stats[i] = fixture_stat(f, "power");
    }
    char text[512] = "host+gain+loss";
    size_t length = strlen(text);
    for (int ones = 1; ones <= 70; ones++) {
        length += (size_t)snprintf(text + length, sizeof text - length, "+a_bit");
        fixture_resolve(f, text);
        assert_near(fixture_number(f, TENON_ROOT, "power"), ones);
        fixture_resolve(f, text);
        assert_ok(tenon_read_numbers(f->outcome, TENON_ROOT, stats, 20, numbers));
        assert_near(numbers[19], ones);
    }
    fixture_destroy(f);
}

static void test_sets_context_by_id_and_text(void **state) {
    fixture *f = *state;
    assert_variable(f, "callsign", "nobody");
    assert_ok(tenon_context_parse(f->context, "weather=wind,rain", nullptr));
    assert_ok(tenon_context_parse(f->context, "Callsign=Kite", nullptr));
    assert_ok(tenon_context_set_number(f->context, tenon_find_variable(f->db, "stance"), 1));
    assert_status(tenon_context_parse(f->context, "weather=rain,hail", nullptr), TENON_BAD_VALUE);
    assert_status(tenon_context_parse(f->context, "mood=1", nullptr), TENON_UNKNOWN_VARIABLE);
    assert_status(tenon_context_parse(f->context, "aiming", nullptr), TENON_BAD_SYNTAX);
    assert_variable(f, "weather", "rain,wind");
    assert_variable(f, "callsign", "Kite");
    assert_variable(f, "stance", "prone");
}

static void test_keeps_outcome_after_input_changes(void **state) {
    fixture *f = *state;
    assert_ok(tenon_context_parse(f->context, "upgrade=2", nullptr));
    fixture_parse(f->assembly, "rifle+coil_barrel+engraving=mine");
    fixture_parse(f->spare, "soldier+health=336");
    assert_ok(tenon_resolve_against(f->outcome, f->assembly, f->spare, f->context, nullptr));
    fixture_parse(f->assembly, "rag+engraving=else");
    fixture_parse(f->spare, "rag+health=1");
    assert_ok(tenon_context_parse(f->context, "upgrade=0", nullptr));
    assert_near(fixture_number(f, TENON_ROOT, "time_to_kill"), 336 / (35 * 1.2 * 4));
    assert_stat(f, "engraving", "mine");
    assert_assembly(tenon_outcome_assembly(f->outcome), "rifle+barrel:coil_barrel+engraving=mine");
}

static void test_resolves_own_assembly_copy(void **state) {
    fixture *f = *state;
    fixture_resolve(f, "rifle+coil_barrel+engraving=mine+health=70");
    const tenon_assembly *copy = tenon_outcome_assembly(f->outcome);
    assert_ok(tenon_resolve_against(f->outcome, copy, copy, nullptr, nullptr));
    assert_near(fixture_number(f, TENON_ROOT, "time_to_kill"), 70.0 / 140);
    assert_stat(f, "engraving", "mine");

    fixture_parse(f->assembly, "pistol");
    copy = tenon_outcome_assembly(f->outcome);
    assert_ok(tenon_resolve_against(f->outcome, f->assembly, copy, nullptr, nullptr));
    assert_near(fixture_number(f, TENON_ROOT, "time_to_kill"), 70.0 / 20);
}

static void test_resets_state_between_resolves(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "rifle+coil_barrel");
    fixture_parse(f->spare, "soldier");
    assert_ok(tenon_resolve_against(f->outcome, f->assembly, f->spare, nullptr, nullptr));
    assert_near(fixture_number(f, TENON_ROOT, "time_to_kill"), 240.0 / 140);
    fixture_resolve(f, "pistol");
    assert_near(fixture_number(f, TENON_ROOT, "time_to_kill"), 100.0 / 20);
    fixture_resolve(f, "rag");
    assert_true(isnan(fixture_number(f, TENON_ROOT, "time_to_kill")));
    assert_stat(f, "time_to_kill", "none");
}

static void test_lists_relevant_stats(void **state) {
    fixture *f = *state;
    fixture_resolve(f, "pistol+wear=0.5");
    const uint32_t *stats = nullptr;
    uint32_t count = 0;
    assert_ok(tenon_stats_in_play(f->outcome, TENON_ROOT, &stats, &count));
    static const char *const expected[] = {"damage",       "aim_cone", "dps",
                                           "time_to_kill", "reach",    "wear"};
    assert_int_equal(count, sizeof expected / sizeof *expected);
    for (uint32_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        assert_string_equal(tenon_stat_name(f->db, stats[i]), expected[i]);
    }
}

static void assert_one_problem(fixture *f, const char *text, tenon_problem_kind kind,
                               const char *expression, int32_t expect_complete) {
    uint32_t count = 0;
    int32_t complete = -1;
    tenon_problem problem = {.size = sizeof problem};
    fixture_resolve(f, text);
    assert_ok(tenon_is_complete(f->outcome, &complete));
    assert_int_equal(complete, expect_complete);
    assert_ok(tenon_problem_count(f->outcome, &count));
    assert_int_equal(count, 1);
    assert_ok(tenon_problem_get(f->outcome, 0, &problem));
    assert_int_equal(problem.kind, kind);
    assert_string_equal(problem.expression, expression);
    assert_int_equal(problem.point, kind == TENON_PROBLEM_EMPTY_POINT ? 0 : TENON_NONE);
    assert_int_equal(problem.stat,
                     kind == TENON_PROBLEM_SKIPPED ? fixture_stat(f, "fire_rate") : TENON_NONE);
}

static void test_lists_problems_before_any_read(void **state) {
    fixture *f = *state;
    assert_one_problem(f, "rifle+barrel:", TENON_PROBLEM_EMPTY_POINT, "", 0);
    assert_one_problem(f, "rifle+rangefinder+rail1.quality=1", TENON_PROBLEM_REQUIREMENT,
                       "has(scope)", 0);
    assert_one_problem(f, "rifle+rangefinder+scope", TENON_PROBLEM_SKIPPED, "1 / quality", 1);
}

static void test_evaluates_effect_parameters_in_context(void **state) {
    fixture *f = *state;
    uint32_t count = 0;
    tenon_effect_info effect = {.size = sizeof effect};
    const char *name = nullptr;
    tenon_value value;
    assert_ok(tenon_context_parse(f->context, "upgrade=2", nullptr));
    fixture_resolve(f, "soldier+rifle+coil_barrel");
    assert_ok(tenon_outcome_effect_count(f->outcome, &count));
    assert_int_equal(count, 1);
    assert_ok(tenon_outcome_effect(f->outcome, 0, &effect));
    assert_string_equal(effect.asset, "fx/sparks");
    assert_int_equal(effect.part, 1);
    assert_ok(tenon_outcome_effect_param(f->outcome, 0, 0, &name, &value));
    assert_string_equal(name, "scale");
    assert_near(value.number, 1.5);

    fixture_resolve(f, "rifle+coil_barrel+barrel.wear=1");
    assert_ok(tenon_outcome_effect_count(f->outcome, &count));
    assert_int_equal(count, 0);
}

// The step of the root's stat that has this operation and source part.
static tenon_step explain_stat(fixture *f, const char *stat, tenon_op op, uint32_t part) {
    uint32_t count = 0;
    tenon_step step = {.size = sizeof step};
    assert_ok(tenon_explain(f->outcome, TENON_ROOT, fixture_stat(f, stat), &count));
    for (uint32_t i = 0; i < count; i++) {
        assert_ok(tenon_explain_step(f->outcome, i, &step));
        if (step.op == op && step.part == part) {
            return step;
        }
    }
    fail_msg("%s has no %s from part %u", stat, tenon_op_name(op), part);
    return step;
}

static void test_reports_step_values_and_sources(void **state) {
    fixture *f = *state;
    assert_ok(tenon_context_parse(f->context, "upgrade=2", nullptr));
    fixture_resolve(f, "rifle+coil_barrel+wear=0.5");
    assert_near(explain_stat(f, "damage", TENON_OP_ADD, 1).result.number, 35);
    tenon_step step = explain_stat(f, "damage", TENON_OP_PERCENT, 1);
    assert_near(step.operand.number, 20);
    assert_near(step.result.number, 42);
    assert_string_equal(step.expression, "10 * upgrade");
    assert_string_equal(step.place.pack, "fixture");
    assert_string_equal(step.place.file, "fixture.yaml");
    assert_int_equal(explain_stat(f, "damage", TENON_OP_BASE, 0).origin, TENON_FROM_ITEM);
    assert_int_equal(explain_stat(f, "dps", TENON_OP_BASE, 0).origin, TENON_FROM_FORMULA);
    assert_int_equal(explain_stat(f, "health", TENON_OP_BASE, 0).origin, TENON_FROM_DEFAULT);
    assert_int_equal(explain_stat(f, "wear", TENON_OP_BASE, 0).origin, TENON_FROM_OWN_VALUE);
}

static void test_reports_verdicts_of_skipped_steps(void **state) {
    fixture *f = *state;
    fixture_resolve(f, "rifle+coil_barrel+rangefinder+barrel.wear=1");
    assert_int_equal(explain_stat(f, "damage", TENON_OP_ADD, 1).verdict, TENON_INACTIVE);
    assert_string_equal(explain_stat(f, "damage", TENON_OP_ADD, 1).condition, "wear < 1");
    assert_int_equal(explain_stat(f, "damage", TENON_OP_PERCENT, 2).verdict, TENON_CONDITION_FALSE);
    assert_int_equal(explain_stat(f, "fire_rate", TENON_OP_ADD, 2).verdict, TENON_HAS_NO_VALUE);

    fixture_resolve(f, "rifle+scope+scope");
    tenon_step first = explain_stat(f, "aim_cone", TENON_OP_SUBTRACT, 2);
    tenon_step second = explain_stat(f, "aim_cone", TENON_OP_SUBTRACT, 3);
    assert_int_equal(first.verdict + second.verdict, TENON_APPLIED + TENON_PAST_STACK);
    assert_near(first.weight + second.weight, 1);
    assert_string_equal(first.stack, "optics");
}

enum {
    CHAIN = 10000
};

typedef struct chain_reading {
    fixture *f;
    double number; // stays 0 if any call fails
} chain_reading;

static void *read_end_of_chain(void *data) {
    chain_reading *reading = data;
    fixture *f = reading->f;
    uint32_t end = tenon_find_stat(f->db, "end");
    const uint32_t *stats = nullptr;
    uint32_t count = 0;
    if (tenon_resolve(f->outcome, f->assembly, nullptr, nullptr) == TENON_OK &&
        tenon_explain(f->outcome, TENON_ROOT, end, &count) == TENON_OK &&
        tenon_resolve(f->outcome, f->assembly, nullptr, nullptr) == TENON_OK &&
        tenon_stats_in_play(f->outcome, TENON_ROOT, &stats, &count) == TENON_OK && count > CHAIN) {
        tenon_read_number(f->outcome, TENON_ROOT, end, &reading->number);
    }
    return nullptr;
}

// Games resolve on job threads and fibres, whose stacks are small.
static void test_bounds_stack_for_long_formula_chain(void **) {
    char *yaml = nullptr;
    size_t length = 0;
    FILE *out = open_memstream(&yaml, &length);
    assert_non_null(out);
    fprintf(out, "items: {thing: {stats: {s0: 0.5}}}\nstats:\n  end: {formula: s%d}\n", CHAIN);
    for (int stat = CHAIN; stat > 0; stat--) {
        fprintf(out, "  s%d: {formula: s%d + 1}\n", stat, stat - 1);
    }
    fputs("  s0: {}\n", out);
    assert_int_equal(fclose(out), 0);
    chain_reading reading = {fixture_from_yaml(yaml), 0};
    free(yaml);
    fixture_parse(reading.f->assembly, "thing");

    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, 128 << 10), 0);
    assert_int_equal(pthread_create(&thread, &attributes, read_end_of_chain, &reading), 0);
    assert_int_equal(pthread_join(thread, nullptr), 0);
    pthread_attr_destroy(&attributes);
    assert_near(reading.number, (double)CHAIN + 0.5);
    fixture_destroy(reading.f);
}

int main() {
    const struct CMUnitTest tests[] = {
        fixture_test(test_reads_every_type),
        cmocka_unit_test(test_sums_computed_amounts_largest_first),
        fixture_test(test_sets_context_by_id_and_text),
        fixture_test(test_keeps_outcome_after_input_changes),
        fixture_test(test_resolves_own_assembly_copy),
        fixture_test(test_resets_state_between_resolves),
        fixture_test(test_lists_relevant_stats),
        fixture_test(test_lists_problems_before_any_read),
        fixture_test(test_evaluates_effect_parameters_in_context),
        fixture_test(test_reports_step_values_and_sources),
        fixture_test(test_reports_verdicts_of_skipped_steps),
        cmocka_unit_test(test_bounds_stack_for_long_formula_chain),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
