// Item and stat information of an open database, as specified by <tenon/database.h>.
#include <string.h>

#include "tests/support/fixture.h"

static void test_finds_names_in_any_spelling(void **state) {
    fixture *f = *state;
    assert_string_equal(tenon_item_name(f->db, fixture_item(f, "Coil Barrel")), "coil_barrel");
    assert_string_equal(tenon_stat_name(f->db, fixture_stat(f, "AIM-CONE")), "aim_cone");
    assert_int_equal(fixture_item(f, "carbine"), fixture_item(f, "rifle"));
    assert_int_equal(fixture_stat(f, "harm"), fixture_stat(f, "damage"));
    assert_int_equal(fixture_point(f, "rifle", "Bore"), fixture_point(f, "rifle", "barrel"));
}

static void test_rejects_unknown_names(void **state) {
    fixture *f = *state;
    char too_long[4 * TENON_MAX_NAME] = {};
    memset(too_long, 'a', sizeof too_long - 1);
    const char *names[] = {"", "rifl", "rifles", "firearm", "damage", "\xff", too_long};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_int_equal(tenon_find_item(f->db, names[i]), TENON_NONE);
    }
    assert_int_equal(tenon_find_stat(f->db, "rifle"), TENON_NONE);
    assert_string_equal(tenon_nearest_name(f->db, TENON_ITEM_NAME, "riffle"), "rifle");
    assert_null(tenon_nearest_name(f->db, TENON_STAT_NAME, too_long));
}

static void test_numbers_items_by_name(void **state) {
    const tenon_db *db = ((fixture *)*state)->db;
    assert_true(tenon_item_count(db) > 1);
    for (uint32_t item = 1; item < tenon_item_count(db); item++) {
        assert_true(strcmp(tenon_item_name(db, item - 1), tenon_item_name(db, item)) < 0);
        assert_int_equal(tenon_find_item(db, tenon_item_name(db, item)), item);
        assert_int_equal(tenon_find_tag(db, tenon_item_name(db, item)), item);
    }
}

static void test_inherits_tags(void **state) {
    fixture *f = *state;
    uint32_t rifle = fixture_item(f, "rifle");
    tenon_item_info info = {.size = sizeof info};
    assert_ok(tenon_item_get(f->db, rifle, &info));
    assert_string_equal(info.label, "Survey rifle");
    assert_string_equal(info.description, "Slow and steady");
    assert_int_equal(info.tag_count, 2);
    assert_int_equal(info.point_count, 3);
    assert_int_equal(info.mount_count, 1);
    assert_int_equal(tenon_item_has_tag(f->db, rifle, rifle), 1);
    assert_int_equal(tenon_item_has_tag(f->db, rifle, tenon_find_tag(f->db, "firearm")), 1);
    assert_int_equal(tenon_item_has_tag(f->db, rifle, tenon_find_tag(f->db, "weapon")), 1);
    assert_int_equal(tenon_item_has_tag(f->db, rifle, tenon_find_tag(f->db, "optic")), 0);
}

static void test_reports_joint_pose_and_rules(void **state) {
    fixture *f = *state;
    tenon_joint_info joint = {.size = sizeof joint};
    assert_ok(tenon_point_get(f->db, fixture_item(f, "rifle"), 2, &joint));
    assert_string_equal(joint.name, "rail2");
    assert_string_equal(joint.kind, "rail");
    assert_int_equal(joint.tag_count, 2);
    assert_int_equal(joint.default_item, TENON_NONE);
    assert_near(joint.at[0], 0.125);
    assert_near(joint.at[1], 0.25);
    assert_near(joint.rotation[3], 1);
    assert_ok(tenon_point_get(f->db, fixture_item(f, "pistol"), 0, &joint));
    assert_int_equal(joint.default_item, fixture_item(f, "plain_barrel"));
    assert_int_equal(joint.locked, 1);
    assert_ok(tenon_mount_get(f->db, fixture_item(f, "coil_barrel"), 0, &joint));
    assert_int_equal(joint.replaces, 1);
    assert_near(joint.at[0], -0.25);
}

static void test_reports_stat_declaration(void **state) {
    fixture *f = *state;
    tenon_stat_info info = {.size = sizeof info};
    assert_ok(tenon_stat_get(f->db, fixture_stat(f, "fire_rate"), &info));
    assert_string_equal(info.unit, "/s");
    assert_int_equal(info.better, 1);
    assert_near(info.default_value.number, 1);
    assert_ok(tenon_stat_get(f->db, fixture_stat(f, "dps"), &info));
    assert_string_equal(info.formula, "damage * fire_rate");
    assert_ok(tenon_stat_get(f->db, fixture_stat(f, "damage_types"), &info));
    assert_int_equal(info.default_value.type, TENON_FLAGS);
    assert_int_equal(tenon_member_count(f->db, info.default_value.domain), 3);
    assert_int_equal(tenon_find_member(f->db, info.default_value.domain, "Burn"), 2);
    assert_int_equal(tenon_find_member(f->db, info.default_value.domain, "cell"), TENON_NONE);
}

static void test_counts_lines_from_one(void **) {
    fixture *f = fixture_from_yaml("stats:\n  mass_kg: {}\nitems:\n\n  rock: {}\n");
    tenon_stat_info stat = {.size = sizeof stat};
    tenon_item_info item = {.size = sizeof item};
    assert_ok(tenon_stat_get(f->db, fixture_stat(f, "mass_kg"), &stat));
    assert_ok(tenon_item_get(f->db, 0, &item));
    assert_int_equal(stat.place.line, 2);
    assert_int_equal(item.place.line, 5);
    assert_string_equal(item.place.pack, "");
    fixture_destroy(f);
}

int main() {
    const struct CMUnitTest tests[] = {
        fixture_test(test_finds_names_in_any_spelling),
        fixture_test(test_rejects_unknown_names),
        fixture_test(test_numbers_items_by_name),
        fixture_test(test_inherits_tags),
        fixture_test(test_reports_joint_pose_and_rules),
        fixture_test(test_reports_stat_declaration),
        cmocka_unit_test(test_counts_lines_from_one),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
