// Ten times the input may take at most twelve times the memory, and gives the right result.
#include <stdio.h>

#include "tests/support/fixture.h"
#include "tests/support/reading.h"

enum {
    SMALL = 200,
    MAX_GROWTH = 12
};

static size_t bytes_taken;

static void *count_bytes(void *, void *memory, size_t old_size, size_t new_size) {
    bytes_taken += new_size > old_size ? new_size - old_size : 0;
    if (new_size == 0) {
        free(memory);
        return nullptr;
    }
    return realloc(memory, new_size);
}

// Pack n of `count` is the format, which is given n and the next number around the ring.
static tenon_build *build_packs(reading_bench *bench, const char *format, unsigned count) {
    for (unsigned pack = 0; pack < count; pack++) {
        char name[32];
        char *text = text_printf(format, pack, (pack + 1) % count);
        snprintf(name, sizeof name, "%u/pack.yaml", pack);
        reading_write(bench, name, text);
        free(text);
    }
    bytes_taken = 0;
    tenon_allocator allocator = {sizeof allocator, count_bytes, nullptr};
    tenon_build_options options = {.size = sizeof options,
                                   .source_count = 1,
                                   .sources = (const char *[]){"."},
                                   .threads = 1,
                                   .allocator = &allocator};
    tenon_build *build = nullptr;
    tenon_compile(&options, &build, nullptr);
    assert_non_null(build);
    return build;
}

// Returns the larger build.
static tenon_build *assert_linear(reading_bench *bench, const char *format) {
    tenon_build_destroy(build_packs(bench, format, SMALL));
    size_t small = bytes_taken;
    tenon_build *build = build_packs(bench, format, 10 * SMALL);
    assert_in_range(bytes_taken, small, MAX_GROWTH * small);
    return build;
}

static void test_scales_with_packs_adding_flags(void **state) {
    reading_write(*state, "base.yaml", "stats: {marks: {type: flags}}");
    tenon_build *build =
        assert_linear(*state, "pack: {name: p%u}\npatches: {stats: {marks: {values: [mark_%u]}}}");
    assert_int_equal(tenon_diagnostic_count(build), 0);
    tenon_build_destroy(build);
}

static void test_scales_with_packs_patching_one_field(void **state) {
    reading_write(*state, "base.yaml", "items: {base: {}}");
    tenon_build *build =
        assert_linear(*state, "pack: {name: p%u}\npatches: {items: {base: {label: L%u}}}");
    assert_int_equal(tenon_diagnostic_count(build), 2 * (10 * SMALL - 1)); // each has a note
    tenon_build_destroy(build);
}

static void test_scales_with_long_pack_cycle(void **state) {
    tenon_build *build = assert_linear(*state, "pack: {name: p%u, requires: p%u}");
    tenon_diagnostic cycle = {.size = sizeof cycle};
    assert_int_equal(tenon_diagnostic_count(build), 1);
    assert_ok(tenon_diagnostic_get(build, 0, &cycle));
    assert_non_null(strstr(cycle.message, "cycle between packs: p0 -> p1 -> p2 -> "));
    assert_non_null(strstr(cycle.message, " -> ... -> p0"));
    tenon_build_destroy(build);
}

static void test_maps_same_locations_as_full_scan(void **state) {
    reading_write(
        *state, "a.yaml",
        "block: |\n  some words é剣\n\n    and an indented line, long enough for marks\n  end\n"
        "folded: >\n  some words é剣 that go on\n  and on, for long enough to have marks\n"
        "quoted: \"tabs\\t and \\\"quotes\\\" and \\u00e9 that go on\n  for long enough\"\n"
        "single: 'it''s folded as well, and it goes on\n  for long enough''s sake'\n");
    tn_reading reading = reading_run(*state, "a.yaml");
    assert_int_equal(reading.documents.count, 1);
    TN_EACH_CHILD (scalar, &reading.documents.data->root) {
        const tn_scalar_checkpoint *map =
            tn_make_scalar_map(&((reading_bench *)*state)->arena, reading.sources, scalar);
        assert_in_range(map[1].text_offset, 24, 32);
        for (size_t offset = 0; offset <= scalar->length; offset++) {
            assert_int_equal(tn_get_mapped_location(reading.sources, scalar, map, offset),
                             tn_get_scalar_location(reading.sources, scalar, offset));
        }
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, reading_set_up, reading_tear_down)

int main() {
    const struct CMUnitTest tests[] = {
        TEST(test_scales_with_packs_adding_flags),
        TEST(test_scales_with_packs_patching_one_field),
        TEST(test_scales_with_long_pack_cycle),
        TEST(test_maps_same_locations_as_full_scan),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
