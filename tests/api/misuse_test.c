// Wrong calls: bad ids, sizes and types, small buffers, and objects of two databases.
#include <math.h>
#include <string.h>

#include "tests/support/fixture.h"

#define assert_bad_id(call) assert_status(call, TENON_BAD_ID)
#define assert_bad_argument(call) assert_status(call, TENON_BAD_ARGUMENT)

// Of three parts, with problems and one effect.
#define SAMPLE "rifle+barrel:coil_barrel+rail1:rangefinder"

// The first id past the end, or TENON_NONE.
static uint32_t get_invalid_id(uint32_t count, int none) {
    return none ? TENON_NONE : count;
}

static void test_rejects_bad_database_ids(void **state) {
    const tenon_db *db = ((fixture *)*state)->db;
    uint32_t rifle = fixture_item(*state, "rifle");
    tenon_item_info item = {.size = sizeof item};
    tenon_joint_info joint = {.size = sizeof joint};
    tenon_stat_info stat = {.size = sizeof stat};
    tenon_recipe_info recipe = {.size = sizeof recipe};
    tenon_line line = {.size = sizeof line};
    tenon_value value;
    for (int none = 0; none < 2; none++) {
        uint32_t no_item = get_invalid_id(tenon_item_count(db), none);
        uint32_t cursor = 0;
        assert_null(tenon_item_name(db, no_item));
        assert_null(tenon_stat_name(db, get_invalid_id(tenon_stat_count(db), none)));
        assert_null(tenon_variable_name(db, get_invalid_id(tenon_variable_count(db), none)));
        assert_null(tenon_tag_name(db, get_invalid_id(tenon_tag_count(db), none)));
        assert_null(tenon_recipe_name(db, get_invalid_id(tenon_recipe_count(db), none)));
        assert_null(tenon_member_name(db, 0, get_invalid_id(tenon_member_count(db, 0), none)));
        assert_int_equal(tenon_find_point(db, no_item, "barrel"), TENON_NONE);
        assert_int_equal(tenon_item_has_tag(db, no_item, no_item), 0);
        assert_bad_id(tenon_item_get(db, no_item, &item));
        assert_bad_id(tenon_point_get(db, no_item, 0, &joint));
        assert_bad_id(tenon_point_get(db, rifle, get_invalid_id(3, none), &joint));
        assert_bad_id(tenon_mount_get(db, rifle, get_invalid_id(1, none), &joint));
        assert_bad_id(tenon_stat_get(db, get_invalid_id(tenon_stat_count(db), none), &stat));
        assert_bad_id(
            tenon_variable_default(db, get_invalid_id(tenon_variable_count(db), none), &value));
        assert_bad_id(tenon_recipe_get(db, get_invalid_id(tenon_recipe_count(db), none), &recipe));
        assert_bad_id(tenon_describe(db, no_item, nullptr, &cursor, &line));
    }
    assert_int_equal(tenon_member_count(db, TENON_NONE), 0);
    assert_null(tenon_member_name(db, TENON_NONE, 0));
    assert_int_equal(tenon_find_member(db, TENON_NONE, "bolt"), TENON_NONE);
}

// Domain ids near the top must not wrap around into the names of items or stats.
static void test_rejects_bad_domain(void **state) {
    fixture *f = *state;
    for (uint32_t back = 0; back < 64; back++) {
        assert_int_equal(tenon_find_member(f->db, TENON_NONE - back, "rifle"), TENON_NONE);
        assert_int_equal(tenon_find_member(f->db, TENON_NONE - back, "damage"), TENON_NONE);
    }
}

static void test_rejects_bad_assembly_ids(void **state) {
    fixture *f = *state;
    tenon_assembly *a = f->assembly;
    uint32_t scope = fixture_item(f, "scope");
    uint32_t wear = fixture_stat(f, "wear");
    tenon_part_info info = {.size = sizeof info};
    tenon_value value = {.type = TENON_NUMBER};
    char path[32];
    fixture_parse(a, SAMPLE);
    fixture_parse(f->spare, "scope");
    for (int none = 0; none < 2; none++) {
        uint32_t no_part = get_invalid_id(3, none);
        uint32_t no_point = get_invalid_id(3, none);
        uint32_t no_item = get_invalid_id(tenon_item_count(f->db), none);
        uint32_t no_stat = get_invalid_id(tenon_stat_count(f->db), none);
        assert_bad_id(tenon_assembly_start(a, no_item, nullptr));
        assert_bad_id(tenon_assembly_copy(f->spare, a, no_part));
        assert_bad_id(tenon_attach(a, no_part, 2, scope, nullptr));
        assert_bad_id(tenon_attach(a, 0, no_point, scope, nullptr));
        assert_bad_id(tenon_attach(a, 0, 2, no_item, nullptr));
        assert_bad_id(tenon_can_attach(a, 0, 2, no_item, nullptr));
        assert_bad_id(tenon_attach_anywhere(a, no_item, nullptr, nullptr));
        assert_bad_id(tenon_swap(a, no_part, 2, f->spare, f->spare, nullptr));
        assert_bad_id(tenon_swap(a, 0, no_point, f->spare, f->spare, nullptr));
        assert_bad_id(tenon_detach(a, no_part, f->spare, nullptr));
        assert_bad_id(tenon_own_set(a, no_part, wear, &value));
        assert_bad_id(tenon_own_set(a, 0, no_stat, &value));
        assert_bad_id(tenon_own_set_number(a, 0, no_stat, 1));
        assert_bad_id(tenon_own_get(a, no_part, wear, &value));
        assert_bad_id(tenon_own_clear(a, 0, no_stat));
        assert_bad_id(tenon_roll(a, no_part, 1));
        assert_bad_id(tenon_part_get(a, no_part, &info));
        assert_bad_id(tenon_part_path(a, no_part, path, sizeof path, nullptr));
        assert_int_equal(tenon_part_at(a, no_part, 0), TENON_NONE);
        assert_int_equal(tenon_part_at(a, 0, no_point), TENON_NONE);
    }
    assert_assembly(a, SAMPLE);
    assert_assembly(f->spare, "scope");
}

static void test_rejects_bad_outcome_ids(void **state) {
    fixture *f = *state;
    tenon_outcome *o = f->outcome;
    uint32_t damage = fixture_stat(f, "damage");
    tenon_problem problem = {.size = sizeof problem};
    tenon_effect_info effect = {.size = sizeof effect};
    tenon_step step = {.size = sizeof step};
    tenon_value value;
    double numbers[2];
    const uint32_t *stats = nullptr;
    const char *name = nullptr;
    uint32_t steps = 0;
    uint32_t problems = 0;
    int32_t has = 0;
    fixture_resolve(f, SAMPLE);
    assert_ok(tenon_problem_count(o, &problems));
    for (int none = 0; none < 2; none++) {
        uint32_t no_part = get_invalid_id(3, none);
        uint32_t no_stat = get_invalid_id(tenon_stat_count(f->db), none);
        assert_bad_id(tenon_read_number(o, no_part, damage, numbers));
        assert_bad_id(tenon_read_number(o, 0, no_stat, numbers));
        assert_bad_id(tenon_read_numbers(o, no_part, &damage, 1, numbers));
        assert_bad_id(tenon_read_numbers(o, 0, (uint32_t[]){damage, no_stat}, 2, numbers));
        assert_bad_id(tenon_read(o, no_part, damage, &value));
        assert_bad_id(tenon_read(o, 0, no_stat, &value));
        assert_bad_id(
            tenon_read_flag(o, 0, fixture_stat(f, "damage_types"), get_invalid_id(3, none), &has));
        assert_bad_id(tenon_stats_in_play(o, no_part, &stats, &steps));
        assert_bad_id(tenon_problem_get(o, get_invalid_id(problems, none), &problem));
        assert_bad_id(tenon_problem_format(o, get_invalid_id(problems, none), nullptr, 0, nullptr));
        assert_bad_id(tenon_outcome_effect(o, get_invalid_id(1, none), &effect));
        assert_bad_id(tenon_outcome_effect_param(o, 0, get_invalid_id(1, none), &name, &value));
        assert_bad_id(tenon_explain(o, no_part, damage, &steps));
        assert_bad_id(tenon_explain(o, 0, no_stat, &steps));
        assert_ok(tenon_explain(o, 0, damage, &steps));
        assert_bad_id(tenon_explain_step(o, get_invalid_id(steps, none), &step));

        uint32_t no_variable = get_invalid_id(tenon_variable_count(f->db), none);
        assert_bad_id(tenon_context_set(f->context, no_variable, &(tenon_value){}));
        assert_bad_id(tenon_context_set_number(f->context, no_variable, 1));
        assert_bad_id(tenon_context_get(f->context, no_variable, &value));
    }
    assert_near(fixture_number(f, TENON_ROOT, "damage"), 35);
}

static void test_rejects_struct_without_size(void **state) {
    fixture *f = *state;
    uint32_t rifle = fixture_item(f, "rifle");
    uint32_t count = 0;
    fixture_resolve(f, SAMPLE);
    assert_bad_argument(tenon_item_get(f->db, rifle, &(tenon_item_info){}));
    assert_bad_argument(tenon_point_get(f->db, rifle, 0, &(tenon_joint_info){}));
    assert_bad_argument(tenon_mount_get(f->db, rifle, 0, &(tenon_joint_info){}));
    assert_bad_argument(tenon_stat_get(f->db, 0, &(tenon_stat_info){}));
    assert_bad_argument(tenon_recipe_get(f->db, 0, &(tenon_recipe_info){}));
    assert_bad_argument(tenon_part_get(f->assembly, 0, &(tenon_part_info){}));
    assert_bad_argument(tenon_problem_get(f->outcome, 0, &(tenon_problem){}));
    assert_bad_argument(tenon_outcome_effect(f->outcome, 0, &(tenon_effect_info){}));
    assert_bad_argument(tenon_describe(f->db, rifle, nullptr, &count, &(tenon_line){}));
    assert_bad_argument(tenon_describe(f->db, rifle, &(tenon_known){}, &count,
                                       &(tenon_line){.size = sizeof(tenon_line)}));
    assert_ok(tenon_explain(f->outcome, 0, 0, &count));
    assert_bad_argument(tenon_explain_step(f->outcome, 0, &(tenon_step){}));

    tenon_assembly *assembly = nullptr;
    tenon_build *build = nullptr;
    assert_bad_argument(tenon_assembly_create(f->db, &(tenon_allocator){}, &assembly));
    assert_bad_argument(tenon_compile(&(tenon_build_options){}, &build, nullptr));
    assert_null(build);
}

static void test_rejects_invalid_values(void **state) {
    fixture *f = *state;
    tenon_assembly *a = f->assembly;
    uint32_t types = fixture_stat(f, "damage_types");
    uint32_t damage = fixture_stat(f, "damage");
    tenon_value text = {.type = TENON_TEXT, .text = "x"};
    tenon_value flags = {.type = TENON_FLAGS, .members = (uint32_t[]){3}, .member_count = 1};
    double numbers[2];
    int32_t has = 0;
    fixture_resolve(f, SAMPLE);
    assert_status(tenon_own_set(a, 0, damage, &text), TENON_WRONG_TYPE);
    assert_status(tenon_own_set_number(a, 0, types, 1), TENON_WRONG_TYPE);
    assert_status(tenon_read_number(f->outcome, 0, types, numbers), TENON_WRONG_TYPE);
    assert_status(tenon_read_numbers(f->outcome, 0, (uint32_t[]){damage, types}, 2, numbers),
                  TENON_WRONG_TYPE);
    assert_status(tenon_read_flag(f->outcome, 0, damage, 0, &has), TENON_WRONG_TYPE);
    assert_status(tenon_context_set(f->context, tenon_find_variable(f->db, "upgrade"), &text),
                  TENON_WRONG_TYPE);

    assert_int_not_equal(tenon_own_set(a, 0, types, &flags), TENON_OK);
    assert_int_not_equal(tenon_own_set_number(a, 0, fixture_stat(f, "ammo"), 2), TENON_OK);
    assert_int_not_equal(tenon_own_set_number(a, 0, fixture_stat(f, "ammo"), 0.5), TENON_OK);
    assert_int_not_equal(tenon_own_set_number(a, 0, fixture_stat(f, "ammo"), -1), TENON_OK);
    assert_int_not_equal(tenon_own_set_number(a, 0, damage, INFINITY), TENON_OK);
    assert_assembly(a, SAMPLE);
}

static void test_reports_empty_objects(void **state) {
    fixture *f = *state;
    double number = 0;
    int32_t complete = 0;
    char text[8];
    assert_status(tenon_resolve(f->outcome, f->assembly, nullptr, nullptr), TENON_EMPTY);
    assert_status(tenon_read_number(f->outcome, 0, fixture_stat(f, "damage"), &number),
                  TENON_EMPTY);
    assert_status(tenon_is_complete(f->outcome, &complete), TENON_EMPTY);
    assert_status(tenon_assembly_format(f->assembly, text, sizeof text, nullptr), TENON_EMPTY);
    assert_status(tenon_attach_anywhere(f->assembly, 0, nullptr, nullptr), TENON_EMPTY);
    fixture_parse(f->assembly, "rifle");
    assert_status(tenon_swap(f->assembly, 0, 0, f->spare, nullptr, nullptr), TENON_EMPTY);
    assert_int_equal(tenon_fusion_made_count(f->fusion), 0);
    assert_null(tenon_fusion_made(f->fusion, 0));
    assert_null(tenon_fusion_returned(f->fusion, 0));
}

static void test_rejects_objects_of_another_database(void **state) {
    fixture *f = *state;
    fixture *g = fixture_from_yaml("items: {scope: {}}");
    const tenon_assembly *foreign = g->assembly;
    fixture_parse(f->assembly, SAMPLE);
    fixture_parse(f->spare, "scope");
    fixture_parse(g->assembly, "scope");
    assert_bad_argument(tenon_assembly_copy(f->assembly, foreign, 0));
    assert_bad_argument(tenon_swap(f->assembly, 0, 2, foreign, nullptr, nullptr));
    assert_bad_argument(tenon_swap(f->assembly, 0, 1, f->spare, g->spare, nullptr));
    assert_bad_argument(tenon_detach(f->assembly, 1, g->spare, nullptr));
    assert_bad_argument(tenon_resolve(f->outcome, foreign, nullptr, nullptr));
    assert_bad_argument(tenon_resolve(f->outcome, f->assembly, g->context, nullptr));
    assert_bad_argument(tenon_resolve_against(f->outcome, f->assembly, foreign, nullptr, nullptr));
    assert_bad_argument(tenon_fuse(f->fusion, &foreign, 1, nullptr, nullptr));
    assert_assembly(f->assembly, SAMPLE);
    fixture_destroy(g);
}

// Each call that writes text, by its number.
static tenon_status write_text(fixture *f, int call, char *buffer, size_t size, size_t *length) {
    tenon_value value;
    tenon_line line = {.size = sizeof line};
    uint32_t cursor = 0;
    uint32_t rifle = fixture_item(f, "rifle");
    assert_ok(tenon_read(f->outcome, 0, fixture_stat(f, "damage_types"), &value));
    assert_ok(tenon_describe(f->db, rifle, nullptr, &cursor, &line));
    switch (call) {
    case 0: return tenon_assembly_format(f->assembly, buffer, size, length);
    case 1: return tenon_part_path(f->assembly, 1, buffer, size, length);
    case 2: return tenon_value_format(f->db, &value, buffer, size, length);
    case 3: return tenon_problem_format(f->outcome, 0, buffer, size, length);
    default: return tenon_line_format(f->db, rifle, &line, buffer, size, length);
    }
}

static void test_truncates_text_to_buffer(void **state) {
    fixture *f = *state;
    fixture_resolve(f, SAMPLE);
    for (int call = 0; call < 5; call++) {
        char whole[512];
        size_t length = 0;
        assert_ok(write_text(f, call, whole, sizeof whole, nullptr));
        assert_status(write_text(f, call, nullptr, 0, &length), TENON_BUFFER_TOO_SMALL);
        assert_int_equal(length, strlen(whole));
        for (size_t size = 1; size <= strlen(whole) + 1; size++) {
            char *buffer = test_malloc(size);
            assert_status(write_text(f, call, buffer, size, &length),
                          size > strlen(whole) ? TENON_OK : TENON_BUFFER_TOO_SMALL);
            assert_int_equal(length, strlen(whole));
            assert_non_null(memchr(buffer, '\0', size));
            assert_int_equal(strncmp(buffer, whole, strlen(buffer)), 0);
            test_free(buffer);
        }
    }
}

static void test_returns_null_for_invalid_enums(void **) {
    assert_string_equal(tenon_status_name(TENON_CONFLICT), "TENON_CONFLICT");
    assert_null(tenon_type_name((tenon_type)(TENON_TEXT + 1)));
    assert_null(tenon_op_name((tenon_op)(TENON_OP_MAX + 1)));
    assert_null(tenon_target_name((tenon_target)(TENON_TO_ALL + 1)));
    assert_null(tenon_verdict_text((tenon_verdict)(TENON_PAST_STACK + 1)));
}

int main() {
    const struct CMUnitTest tests[] = {
        fixture_test(test_rejects_bad_database_ids),
        fixture_test(test_rejects_bad_domain),
        fixture_test(test_rejects_bad_assembly_ids),
        fixture_test(test_rejects_bad_outcome_ids),
        fixture_test(test_rejects_struct_without_size),
        fixture_test(test_rejects_invalid_values),
        fixture_test(test_reports_empty_objects),
        fixture_test(test_rejects_objects_of_another_database),
        fixture_test(test_truncates_text_to_buffer),
        cmocka_unit_test(test_returns_null_for_invalid_enums),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
