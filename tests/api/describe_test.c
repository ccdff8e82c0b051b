// Descriptions, as <tenon/describe.h> promises.
#include <math.h>
#include <string.h>

#include "tests/support/fixture.h"

// The item's first line of that kind about that stat (or nullptr). Its size is 0 if there is none.
static tenon_line find_line(const fixture *f, const char *item, const tenon_known *known,
                            tenon_line_kind kind, const char *stat) {
    tenon_line line = {.size = sizeof line};
    uint32_t cursor = 0;
    tenon_status status;
    while ((status = tenon_describe(f->db, fixture_item(f, item), known, &cursor, &line)) ==
           TENON_OK) {
        if (line.kind == kind && line.stat == (stat ? fixture_stat(f, stat) : TENON_NONE)) {
            return line;
        }
    }
    assert_status(status, TENON_EMPTY);
    return (tenon_line){};
}

static void test_describes_modifier_as_fields_and_text(void **state) {
    fixture *f = *state;
    tenon_line line = find_line(f, "rangefinder", nullptr, TENON_LINE_MODIFIER, "damage");
    assert_int_equal(line.op, TENON_OP_PERCENT);
    assert_int_equal(line.target, TENON_TO_HOST);
    assert_int_equal(line.benefit, 1);
    assert_near(line.value.number, 20);
    assert_string_equal(line.expression, "");
    assert_string_equal(line.condition, "aiming");
    assert_int_equal(line.joint, TENON_NONE);

    char text[128];
    uint32_t item = fixture_item(f, "rangefinder");
    assert_ok(tenon_line_format(f->db, item, &line, text, sizeof text, nullptr));
    assert_non_null(strstr(text, "+20% "));
    assert_non_null(strstr(text, " while aiming"));
}

static void test_derives_benefit_from_better(void **state) {
    fixture *f = *state;
    assert_int_equal(find_line(f, "scope", nullptr, TENON_LINE_MODIFIER, "aim_cone").benefit, 1);
    assert_int_equal(find_line(f, "rifle", nullptr, TENON_LINE_MODIFIER, "aim_cone").benefit, 1);
    assert_int_equal(find_line(f, "silencer", nullptr, TENON_LINE_MODIFIER, "damage").benefit, -1);
    tenon_line computed = find_line(f, "rangefinder", nullptr, TENON_LINE_MODIFIER, "fire_rate");
    assert_string_equal(computed.expression, "1 / quality");
    assert_true(isnan(computed.value.number));
}

static void test_fills_fields_of_each_line_kind(void **state) {
    fixture *f = *state;
    assert_near(find_line(f, "rifle", nullptr, TENON_LINE_BASE, "fire_rate").value.number, 4);
    tenon_line roll = find_line(f, "coil_barrel", nullptr, TENON_LINE_ROLL, "quality");
    assert_near(roll.value.number, 10);
    assert_near(roll.high, 20);
    tenon_line mount = find_line(f, "rangefinder", nullptr, TENON_LINE_MOUNT, nullptr);
    assert_int_equal(mount.tag_count, 1);
    assert_int_equal(mount.tags[0], tenon_find_tag(f->db, "rifle"));
    assert_int_equal(find_line(f, "rifle", nullptr, TENON_LINE_POINT, nullptr).count, 1);
    assert_int_equal(find_line(f, "coil_barrel", nullptr, TENON_LINE_CONFLICT, nullptr).tag_count,
                     1);
    assert_true(find_line(f, "rangefinder", nullptr, TENON_LINE_UNIQUE, nullptr).size);
    assert_string_equal(
        find_line(f, "rangefinder", nullptr, TENON_LINE_REQUIRES, nullptr).condition, "has(scope)");
    assert_string_equal(find_line(f, "coil_barrel", nullptr, TENON_LINE_ACTIVE, nullptr).condition,
                        "wear < 1");
}

static void test_omits_unknown_stats(void **state) {
    fixture *f = *state;
    uint32_t stats[] = {fixture_stat(f, "fire_rate"), fixture_stat(f, "quality")};
    tenon_known known = {sizeof known, 1, stats};
    assert_false(find_line(f, "rangefinder", &known, TENON_LINE_MODIFIER, "damage").size);
    assert_string_equal(
        find_line(f, "rangefinder", &known, TENON_LINE_MODIFIER, "fire_rate").expression, "?");
    known.stat_count = 2;
    assert_string_equal(
        find_line(f, "rangefinder", &known, TENON_LINE_MODIFIER, "fire_rate").expression,
        "1 / quality");
}

static void test_hides_unknown_stats_in_sentences(void **state) {
    fixture *f = *state;
    uint32_t fire_rate = fixture_stat(f, "fire_rate");
    tenon_known known = {sizeof known, 1, &fire_rate};
    int lines = 0;
    for (uint32_t item = 0; item < tenon_item_count(f->db); item++) {
        tenon_line line = {.size = sizeof line};
        for (uint32_t at = 0; tenon_describe(f->db, item, &known, &at, &line) == TENON_OK;
             lines++) {
            char text[256];
            assert_ok(tenon_line_format(f->db, item, &line, text, sizeof text, nullptr));
            assert_null(strstr(text, "amage"));
            assert_null(strstr(text, "uality"));
            assert_null(strstr(text, "wear <"));
        }
    }
    assert_true(lines > 10);
}

static void test_accepts_line_without_step(void **state) {
    fixture *f = *state;
    uint32_t item = fixture_item(f, "rangefinder");
    tenon_line line = {.size = offsetof(tenon_line, step), .step = 123};
    uint32_t cursor = 0;
    char text[128];
    assert_ok(tenon_describe(f->db, item, nullptr, &cursor, &line));
    assert_ok(tenon_line_format(f->db, item, &line, text, sizeof text, nullptr));
    assert_near(line.step, 123);
    line.size = offsetof(tenon_line, count);
    assert_status(tenon_describe(f->db, item, nullptr, &cursor, &line), TENON_BAD_ARGUMENT);
}

int main() {
    const struct CMUnitTest tests[] = {
        fixture_test(test_describes_modifier_as_fields_and_text),
        fixture_test(test_derives_benefit_from_better),
        fixture_test(test_fills_fields_of_each_line_kind),
        fixture_test(test_omits_unknown_stats),
        fixture_test(test_hides_unknown_stats_in_sentences),
        fixture_test(test_accepts_line_without_step),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
