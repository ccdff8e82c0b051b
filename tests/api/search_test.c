// The search as a game uses it: stats and limits, slices, and an allocator that fails.
#include <math.h>
#include <string.h>
#include <tenon/goal.h>

#include "tests/property/search/guns.h"
#include "tests/support/allocation_failure.h"
#include "tests/support/fixture.h"

static const char PACK[] =
    "stats: {damage: {}, weight: {}, name: {type: text}}\n"
    "items:\n"
    "  rifle: {stats: {damage: 10}, points: {rail: {count: 3}}}\n"
    "  big: {mounts: [rail], unique: true, modifiers: {damage: {add: 9}, weight: {add: 4}}}\n"
    "  small: {mounts: [rail], modifiers: {damage: {add: 5}, weight: {add: 2}}}\n";

static tenon_search_info get_info(const tenon_search *search) {
    tenon_search_info info = {.size = sizeof info};
    assert_ok(tenon_search_get(search, &info));
    return info;
}

static double get_best_value(const fixture *f, const tenon_search_options *options) {
    tenon_search *search;
    double value;
    assert_ok(tenon_search_create(f->db, options, nullptr, &search, nullptr));
    assert_ok(tenon_search_run(search, UINT64_MAX));
    assert_true(get_info(search).proven);
    assert_ok(tenon_search_result(search, 0, f->assembly, &value));
    assert_status(tenon_search_result(search, 1, nullptr, nullptr), TENON_BAD_ID);
    tenon_search_destroy(search);
    return value;
}

static void test_searches_without_compiler(void **) {
    fixture *f = fixture_from_yaml(PACK);
    tenon_limit light = {fixture_stat(f, "weight"), -INFINITY, 6};
    uint32_t inventory[] = {fixture_item(f, "big"), fixture_item(f, "small")};
    tenon_search_options options = {
        .size = sizeof options, .stat = fixture_stat(f, "damage"), .assembly = "rifle"};
    assert_near(get_best_value(f, &options), 10 + 9 + 5 + 5);
    options.limits = &light;
    options.limit_count = 1;
    assert_near(get_best_value(f, &options), 10 + 5 + 5 + 5);
    options.inventory = inventory;
    options.inventory_count = 2;
    assert_near(get_best_value(f, &options), 10 + 9 + 5);
    options.inventory_count = 0;
    assert_near(get_best_value(f, &options), 10);
    assert_assembly(f->assembly, "rifle");
    fixture_destroy(f);
}

static void test_rejects_misuse(void **) {
    fixture *f = fixture_from_yaml(PACK);
    const uint32_t size = sizeof(tenon_search_options);
    uint32_t damage = fixture_stat(f, "damage");
    const struct {
        tenon_search_options options;
        tenon_status status;
    } cases[] = {
        {{.stat = damage, .assembly = "rifle"}, TENON_BAD_ARGUMENT},
        {{.size = size, .stat = damage}, TENON_BAD_ARGUMENT},
        {{.size = size, .stat = damage, .assembly = "rifle", .limit_count = 1}, TENON_BAD_ARGUMENT},
        {{.size = size, .stat = damage, .assembly = "rifle", .inventory_count = 1},
         TENON_BAD_ARGUMENT},
        {{.size = size, .stat = TENON_NONE, .assembly = "rifle"}, TENON_BAD_ID},
        {{.size = size, .stat = fixture_stat(f, "name"), .assembly = "rifle"}, TENON_WRONG_TYPE},
        {{.size = size, .stat = damage, .assembly = "rifle+big+big"}, TENON_NOT_UNIQUE},
        {{.size = size, .stat = damage, .assembly = "rifle", .top = TENON_MAX_TOP + 1},
         TENON_PAST_LIMIT},
        {{.size = size, .stat = damage, .assembly = "rifle", .against = f->spare}, TENON_EMPTY},
        {{.size = size,
          .stat = damage,
          .assembly = "rifle",
          .inventory = &(uint32_t){TENON_NONE},
          .inventory_count = 1},
         TENON_BAD_ID},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tenon_search *search;
        assert_status(tenon_search_create(f->db, &cases[i].options, nullptr, &search, nullptr),
                      cases[i].status);
        assert_null(search);
    }
    size_t length;
    assert_status(
        tenon_count_assemblies(f->db, "rifle", 100000, nullptr, nullptr, 0, &length, nullptr),
        TENON_BUFFER_TOO_SMALL);
    assert_int_equal(length, 1);
    assert_status(
        tenon_count_assemblies(f->db, nullptr, 100000, nullptr, nullptr, 0, nullptr, nullptr),
        TENON_BAD_ARGUMENT);
    fixture_destroy(f);
}

typedef struct armed {
    fixture *f;
    tenon_build *build;
    tenon_search_options options;
} armed;

static armed create_gun_fixture(gun_shape shape) {
    gun made = gun_generate(shape, 1);
    armed it = {fixture_from_yaml(made.yaml),
                nullptr,
                {.size = sizeof it.options, .top = 3, .assembly = "gun"}};
    tenon_goal_options texts = {.size = sizeof texts,
                                .value = "damage * rate / recoil",
                                .conditions = &(const char *){"weight <= 5"},
                                .condition_count = 1};
    assert_ok(tenon_compile_goal(it.f->db, &texts, &it.build, &it.options.goal, nullptr));
    gun_free(&made);
    return it;
}

static void destroy_gun_fixture(const armed *it) {
    tenon_build_destroy(it->build);
    fixture_destroy(it->f);
}

static void test_gives_same_result_in_slices(void **) {
    armed it = create_gun_fixture(
        (gun_shape){.points = 14, .candidates = 8, .nested = 4, .conflicts = 20});
    tenon_search *whole;
    tenon_search *sliced;
    assert_ok(tenon_search_create(it.f->db, &it.options, nullptr, &whole, nullptr));
    assert_ok(tenon_search_create(it.f->db, &it.options, nullptr, &sliced, nullptr));
    assert_ok(tenon_search_run(whole, UINT64_MAX));
    int slices = 0;
    for (; tenon_search_run(sliced, 10) == TENON_OUT_OF_STEPS; slices++) {
        assert_false(get_info(sliced).proven);
        assert_true(get_info(sliced).bound >= get_info(whole).bound);
    }
    assert_true(slices > 1);
    assert_int_equal(get_info(sliced).steps, get_info(whole).steps);
    for (uint32_t i = 0; i < it.options.top; i++) {
        assert_ok(tenon_search_result(whole, i, it.f->assembly, nullptr));
        assert_ok(tenon_search_result(sliced, i, it.f->spare, nullptr));
        assert_assembly(it.f->assembly, fixture_text(it.f->spare).chars);
    }
    tenon_search_destroy(whole);
    tenon_search_destroy(sliced);
    destroy_gun_fixture(&it);
}

static tenon_status search_with(const armed *it, const tenon_allocator *allocator) {
    tenon_search *search;
    tenon_status status = tenon_search_create(it->f->db, &it->options, allocator, &search, nullptr);
    if (status == TENON_OK) {
        status = tenon_search_run(search, UINT64_MAX);
        assert_int_equal(get_info(search).proven, status == TENON_OK);
        for (uint32_t i = 0; i < get_info(search).result_count; i++) {
            assert_ok(tenon_search_result(search, i, it->f->assembly, nullptr));
            fixture_parse(it->f->spare, fixture_text(it->f->assembly).chars); // so it fits
        }
    }
    tenon_search_destroy(search);
    return status;
}

static tenon_status count_with(const armed *it, const tenon_allocator *allocator) {
    char digits[32];
    return tenon_count_assemblies(it->f->db, "gun+k01:p1", UINT64_MAX, allocator, digits,
                                  sizeof digits, nullptr, nullptr);
}

static void test_survives_each_allocation_failure(void **) {
    armed it = create_gun_fixture((gun_shape){.points = 5,
                                              .candidates = 4,
                                              .nested = 1,
                                              .conflicts = 6,
                                              .count = 2,
                                              .unique_percent = 30,
                                              .fancy_percent = 50});
    it.options.context = it.f->context;
    for (int job = 0; job < 2; job++) {
        tracked_memory memory;
        size_t failing_request = 0;
        do {
            tracked_memory_start(&memory, ++failing_request);
            tenon_status status = (job ? count_with : search_with)(&it, &memory.allocator);
            assert_status(status, has_allocation_failed(&memory) ? TENON_OUT_OF_MEMORY : TENON_OK);
            assert_int_equal(memory.live_blocks, 0);
        } while (has_allocation_failed(&memory));
    }
    destroy_gun_fixture(&it);
}

// The check holds only because of `unique`, which a search that is short of memory could overlook.
static void test_reports_no_check_failure_when_out_of_memory(void **) {
    compile_with_each_failure("tests/property/search/tight_check.yaml");
}

// The best value within a weight, which must be proven within a million steps.
static double prove_quickly(const gun *made, const char *goal, double weight) {
    fixture *f = fixture_from_yaml(made->yaml);
    tenon_limit light = {fixture_stat(f, "weight"), -INFINITY, weight};
    tenon_goal_options texts = {.size = sizeof texts, .value = goal};
    tenon_search_options options = {
        .size = sizeof options, .assembly = "gun", .limits = &light, .limit_count = 1};
    tenon_build *build;
    tenon_search *search;
    double value = NAN;
    assert_ok(tenon_compile_goal(f->db, &texts, &build, &options.goal, nullptr));
    assert_ok(tenon_search_create(f->db, &options, nullptr, &search, nullptr));
    assert_ok(tenon_search_run(search, 1000000));
    assert_ok(tenon_search_result(search, 0, nullptr, &value));
    tenon_search_destroy(search);
    tenon_build_destroy(build);
    fixture_destroy(f);
    return value;
}

static void test_proves_minimal_divisors_in_few_steps(void **) {
    for (gun_operations operations = GUN_MIXED; operations <= GUN_FACTORS; operations++) {
        gun_shape shape = {
            .points = 20, .candidates = 8, .nested = 6, .conflicts = 24, .operations = operations};
        gun made = gun_generate(shape, 7);
        prove_quickly(&made, "damage * rate / recoil", made.weight_limit);
        gun_free(&made);
    }
}

enum {
    WEIGHT_CAPACITY = 440 // for parts, in hundredths
};

// Lets `after` have a part, with another on it unless that is nullptr, as well as what `before`
// has.
static void try_parts(double *after, const double *before, const gun_part *part,
                      const gun_part *on_it) {
    long weight = lround(100 * (part->weight + (on_it ? on_it->weight : 0)));
    for (long left = weight; left <= WEIGHT_CAPACITY; left++) {
        after[left] =
            fmax(after[left], before[left - weight] + part->score + (on_it ? on_it->score : 0));
    }
}

// For a gun with no conflicts, whose first point is required.
static double compute_best_score(const gun *made) {
    uint32_t candidates = made->shape.candidates;
    uint32_t on_root = made->shape.points - made->shape.nested;
    double before[WEIGHT_CAPACITY + 1] = {};
    double after[WEIGHT_CAPACITY + 1];
    for (uint32_t point = 0; point < on_root; point++) {
        for (uint32_t left = 0; left <= WEIGHT_CAPACITY; left++) {
            after[left] = point == 0 ? -(double)INFINITY : before[left];
        }
        for (uint32_t i = 0; i < candidates; i++) {
            const gun_part *part = &made->parts[point * candidates + i];
            try_parts(after, before, part, nullptr);
            for (uint32_t j = 0; point < made->shape.nested && i % 2 == 0 && j < candidates; j++) {
                try_parts(after, before, part, &made->parts[(on_root + point) * candidates + j]);
            }
        }
        memcpy(before, after, sizeof before);
    }
    return before[WEIGHT_CAPACITY];
}

// Millions of assemblies share the best score, and a little weight is left over in each.
static void test_proves_ties_in_few_steps(void **) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        gun made = gun_generate(
            (gun_shape){.points = 20, .candidates = 8, .nested = 6, .has_ties = true}, seed);
        assert_near(prove_quickly(&made, "score", 2.505 + (double)WEIGHT_CAPACITY / 100),
                    compute_best_score(&made));
        gun_free(&made);
    }
}

// Nine adapters that all take two of one another unfold into billions of options. Each modifies its
// parent, so their arrangement matters and the space can't be flat.
static void test_leaves_excessive_nesting_unproven(void **) {
    fixture *f = fixture_from_yaml(
        "stats: {damage: {}}\n"
        "items:\n"
        "  base: {points: {k: {}}}\n"
        "  x: {abstract: true, mounts: [k], points: {k: {count: 2}},\n"
        "      modifiers: {damage: {add: damage + 1, to: parent}}}\n"
        "  a: {extends: x}\n  b: {extends: x}\n  c: {extends: x}\n  d: {extends: x}\n"
        "  e: {extends: x}\n  f: {extends: x}\n  g: {extends: x}\n  h: {extends: x}\n"
        "  i: {extends: x}\n");
    tenon_search_options options = {
        .size = sizeof options, .stat = fixture_stat(f, "damage"), .assembly = "base"};
    tenon_search *search;
    assert_ok(tenon_search_create(f->db, &options, nullptr, &search, nullptr));
    tenon_search_run(search, 1000000);
    assert_false(get_info(search).proven);
    assert_true(isinf(get_info(search).bound));
    tenon_search_destroy(search);
    fixture_destroy(f);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_searches_without_compiler),
        cmocka_unit_test(test_rejects_misuse),
        cmocka_unit_test(test_gives_same_result_in_slices),
        cmocka_unit_test(test_survives_each_allocation_failure),
        cmocka_unit_test(test_reports_no_check_failure_when_out_of_memory),
        cmocka_unit_test(test_proves_minimal_divisors_in_few_steps),
        cmocka_unit_test(test_proves_ties_in_few_steps),
        cmocka_unit_test(test_leaves_excessive_nesting_unproven),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
