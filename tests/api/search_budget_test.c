// Packs that are small to write and vast to search. Whatever they hold, work and memory must stay
// in proportion to the steps that a game allows.
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/fixture.h"

enum {
    MANY = 1500,
    SETUP_STEPS = 20000
};

typedef void pack_writer(FILE *out);

// Each pack has a root `gun`, and a stat `d`.
static fixture *create_written_fixture(pack_writer *write) {
    char *yaml;
    size_t size;
    FILE *out = open_memstream(&yaml, &size);
    assert_non_null(out);
    write(out);
    fclose(out);
    fixture *f = fixture_from_yaml(yaml);
    free(yaml);
    return f;
}

// Four megabytes, which each call starts afresh.
static const tenon_allocator *get_limited_allocator() {
    static uint64_t buffer[1 << 19];
    static tenon_allocator allocator;
    assert_ok(tenon_buffer_allocator(buffer, sizeof buffer, &allocator));
    return &allocator;
}

static tenon_search_options make_maximize_options(const fixture *f) {
    return (tenon_search_options){
        .size = sizeof(tenon_search_options), .stat = fixture_stat(f, "d"), .assembly = "gun"};
}

static uint64_t get_steps(const tenon_search *search) {
    tenon_search_info info = {.size = sizeof info};
    assert_ok(tenon_search_get(search, &info));
    return info.steps;
}

// Each part has its own list of candidates, and each list has all the parts.
static void write_many_lists(FILE *out) {
    fputs("stats: {d: {}}\nitems:\n  gun: {points: {k: {}}}\n", out);
    for (int i = 0; i < MANY; i++) {
        fprintf(out, "  p%d: {tags: [part], mounts: [k], points: {k: {accepts: [part, p%d]}}}\n", i,
                i);
    }
}

// Each of 1,000 sockets has to turn down all the parts.
static void write_many_rejections(FILE *out) {
    fputs("stats: {d: {}}\nitems:\n  other: {points: {j: {}}}\n  gun: {points: {k: {count: 10}}}\n"
          "  rail: {mounts: [k], points: {j: {count: 100}}}\n",
          out);
    for (int i = 0; i < MANY; i++) {
        fprintf(out, "  p%d: {mounts: {j: {onto: [other]}}}\n", i);
    }
}

// Each of 1,000 options has a long requirement that reads no stat.
static void write_long_requirements(FILE *out) {
    fputs("stats: {d: {}}\ncontext: {v: {}}\nitems:\n  gun: {points: {k: {count: 10}}}\n"
          "  rail: {mounts: [k], points: {j: {count: 100}}}\n  p: {mounts: [j], requires: [",
          out);
    for (int i = 0; i < MANY; i++) {
        fprintf(out, "v + v < %d, ", i + 1);
    }
    fputs("v < 1]}\n", out);
}

static void test_stops_setup_at_step_limit(void **) {
    pack_writer *const writers[] = {write_many_lists, write_many_rejections,
                                    write_long_requirements};
    for (size_t i = 0; i < sizeof writers / sizeof *writers; i++) {
        fixture *f = create_written_fixture(writers[i]);
        tenon_search_options options = make_maximize_options(f);
        tenon_search *search;
        options.max_setup_steps = SETUP_STEPS;
        assert_status(
            tenon_search_create(f->db, &options, get_limited_allocator(), &search, nullptr),
            TENON_PAST_LIMIT);
        assert_null(search);
        fixture_destroy(f);
    }
}

static void test_charges_count_for_candidates(void **) {
    fixture *f = create_written_fixture(write_many_lists);
    char digits[32];
    assert_status(tenon_count_assemblies(f->db, "gun", 100000, get_limited_allocator(), digits,
                                         sizeof digits, nullptr, nullptr),
                  TENON_OUT_OF_STEPS);
    fixture_destroy(f);
}

// Written out in full, the requirement has 2^28 terms.
static void write_doubling_requirement(FILE *out) {
    fputs("stats:\n  d: {}\n  b0: {type: bool, formula: d < 2}\n", out);
    for (int i = 1; i <= 28; i++) {
        fprintf(out, "  b%d: {type: bool, formula: b%d and b%d}\n", i, i - 1, i - 1);
    }
    fputs("items:\n  gun: {points: {k: {count: 3}}, requires: [b28]}\n"
          "  p: {mounts: [k], modifiers: {d: {add: 1}}}\n",
          out);
}

static void test_decomposes_repeated_condition_once(void **) {
    fixture *f = create_written_fixture(write_doubling_requirement);
    tenon_search_options options = make_maximize_options(f);
    tenon_search *search;
    double value;
    options.max_setup_steps = SETUP_STEPS;
    assert_ok(tenon_search_create(f->db, &options, get_limited_allocator(), &search, nullptr));
    assert_ok(tenon_search_run(search, SETUP_STEPS));
    assert_ok(tenon_search_result(search, 0, nullptr, &value));
    assert_near(value, 1);
    tenon_search_destroy(search);
    fixture_destroy(f);
}

static void test_ignores_sufficient_step_limit(void **) {
    fixture *f = create_written_fixture(write_doubling_requirement);
    tenon_search_options options = make_maximize_options(f);
    tenon_search *search;
    assert_ok(tenon_search_create(f->db, &options, nullptr, &search, nullptr));
    uint64_t needed = get_steps(search);
    tenon_search_destroy(search);
    for (options.max_setup_steps = 1; options.max_setup_steps < needed; options.max_setup_steps++) {
        assert_status(tenon_search_create(f->db, &options, nullptr, &search, nullptr),
                      TENON_PAST_LIMIT);
    }
    options.max_setup_steps = needed + 1;
    assert_ok(tenon_search_create(f->db, &options, nullptr, &search, nullptr));
    assert_int_equal(get_steps(search), needed);
    tenon_search_destroy(search);
    fixture_destroy(f);
}

// A large space with a limit that matters, so that each branch takes many tries.
static void write_wide_gun(FILE *out) {
    fputs(
        "stats: {d: {}, w: {}}\nitems:\n  gun: {points: {k: {count: 40}}, requires: [w <= 777]}\n",
        out);
    for (int i = 0; i < MANY / 3; i++) {
        fprintf(out,
                "  p%d: {mounts: [k], unique: true, modifiers: {d: {add: %d}, w: {add: %d}}}\n", i,
                i + i * 7 % 13, i + 1);
    }
}

static void test_bounds_overrun_by_setup_steps(void **) {
    fixture *f = create_written_fixture(write_wide_gun);
    tenon_search_options options = make_maximize_options(f);
    tenon_search *search;
    assert_ok(tenon_search_create(f->db, &options, nullptr, &search, nullptr));
    uint64_t setup = get_steps(search);
    for (int slice = 0; slice < 150; slice++) {
        uint64_t before = get_steps(search);
        assert_status(tenon_search_run(search, 1), TENON_OUT_OF_STEPS);
        assert_in_range(get_steps(search) - before, 1, setup / 2);
    }
    tenon_search_destroy(search);
    fixture_destroy(f);
}

// Half the optics go in each point, and no two can be together.
static void write_many_optics(FILE *out) {
    fputs("stats: {d: {}}\nitems:\n  gun: {points: {k0: {}, k1: {}}}\n", out);
    for (int i = 0; i <= 4 * MANY; i++) {
        fprintf(out,
                "  p%d: {tags: [optic], conflicts: [optic], mounts: [k%d], modifiers: {d: {add: "
                "%d}}}\n",
                i, i % 2, i);
    }
}

// Trying the pairs would take a step for every four, and there are nine million.
static void test_avoids_pairwise_search_of_conflict_class(void **) {
    fixture *f = create_written_fixture(write_many_optics);
    tenon_search_options options = make_maximize_options(f);
    tenon_search *search;
    double value;
    assert_ok(tenon_search_create(f->db, &options, nullptr, &search, nullptr));
    assert_ok(tenon_search_run(search, 500000));
    assert_ok(tenon_search_result(search, 0, nullptr, &value));
    assert_near(value, 4 * MANY);
    tenon_search_destroy(search);
    fixture_destroy(f);
}

static void test_charges_step_for_point_without_candidates(void **) {
    fixture *f = fixture_from_yaml("items: {gun: {points: {k: {count: 10}}}}\n");
    tenon_fits *fits;
    tenon_fit fit = {.size = sizeof fit};
    fixture_parse(f->assembly, "gun");
    assert_ok(tenon_fits_create(f->db, nullptr, &fits));
    assert_ok(tenon_fits_start(fits, f->assembly, nullptr, nullptr));
    uint32_t steps = 4;
    assert_status(tenon_fits_next(fits, &steps, &fit), TENON_OUT_OF_STEPS);
    steps = 100;
    assert_status(tenon_fits_next(fits, &steps, &fit), TENON_EMPTY);
    assert_int_equal(steps, 100 - 6);
    tenon_fits_destroy(fits);
    fixture_destroy(f);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stops_setup_at_step_limit),
        cmocka_unit_test(test_charges_count_for_candidates),
        cmocka_unit_test(test_decomposes_repeated_condition_once),
        cmocka_unit_test(test_ignores_sufficient_step_limit),
        cmocka_unit_test(test_bounds_overrun_by_setup_steps),
        cmocka_unit_test(test_avoids_pairwise_search_of_conflict_class),
        cmocka_unit_test(test_charges_step_for_point_without_candidates),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
