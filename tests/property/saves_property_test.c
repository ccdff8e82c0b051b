// Random assemblies are saved with one random pack, and loaded with it and with a later version
// that has other defaults, locks, conflicts, hosts, stats and flags.
#include <stdio.h>
#include <string.h>

#include "tests/support/fixture.h"
#include "tests/support/random.h"
#include "tests/support/workspace.h"

enum {
    PACKS = 2000,
    SAVES_PER_PACK = 12,
    ITEMS = 7,
    FIRST_PART = 2, // the items before it have no mounts
    ROOTS = 3,      // so the last of these is a loose part
    MAX_POINT_COUNT = 3,
    MAX_REPORT_ENTRIES = 512
};

static uint32_t pick_from(random_state *random, uint32_t first) {
    return first + draw_random_below(random, ITEMS - first);
}

// Defaults come later in the pack than their item, so there is no cycle.
static void write_point(FILE *pack, uint32_t item, uint32_t point, uint32_t kind,
                        random_state *rules) {
    (void)fprintf(pack, "p%u: {kind: k%u", point, kind);
    if (item + 1 < ITEMS && draw_random_chance(rules, 30)) {
        (void)fprintf(pack, ", default: i%u, locked: %s",
                      pick_from(rules, item < FIRST_PART ? FIRST_PART : item + 1),
                      draw_random_chance(rules, 25) ? "true" : "false");
    }
    (void)fprintf(pack, ", equip: %s}, ", draw_random_chance(rules, 20) ? "true" : "false");
}

// `frame` picks what both versions have, and `rules` what may differ.
static void write_item(FILE *pack, uint32_t item, random_state *frame, random_state *rules) {
    (void)fprintf(pack, "  i%u: {unique: %s", item,
                  draw_random_chance(rules, 10) ? "true" : "false");
    if (draw_random_chance(rules, 15)) {
        (void)fprintf(pack, ", conflicts: [i%u]", pick_from(rules, FIRST_PART));
    }
    if (item >= FIRST_PART && draw_random_chance(rules, 30)) {
        (void)fprintf(pack, ", mounts: {k0: {onto: [i%u]}, k1: {}}",
                      draw_random_below(rules, ROOTS));
    } else if (item >= FIRST_PART) {
        (void)fputs(", mounts: [k0, k1]", pack);
    }
    (void)fputs(", points: {", pack);
    uint32_t count = item < ROOTS ? MAX_POINT_COUNT : draw_random_below(frame, MAX_POINT_COUNT);
    for (uint32_t point = 0; point < count; point++) {
        write_point(pack, item, point, draw_random_below(frame, 2), rules);
    }
    (void)fputs("}}\n", pack);
}

// The low bits of `changed` remove a flag and change the type of `wear`.
static void write_stats(FILE *pack, uint32_t changed) {
    (void)fprintf(pack, "stats: {wear: {type: %s}, perks: {type: flags, values: [a, %sc]}}\n",
                  changed % 8 == 7 ? "bool" : "number", changed % 2 == 1 ? "" : "b, ");
}

// `changed` has a bit for each item. nullptr if the defaults don't fit, as often they won't.
static fixture *compile_version(const char *path, uint64_t seed, uint32_t changed) {
    (void)remove(path); // some file systems write a truncated file out to disk as it is closed
    FILE *pack = open_file(path, "w");
    random_state frame = {seed};
    write_stats(pack, changed);
    (void)fprintf(pack, "recipes: {r: {inputs: {i0: 1}, makes: i%u, count: 2}}\nitems:\n",
                  draw_random_below(&frame, ROOTS));
    for (uint32_t item = 0; item < ITEMS; item++) {
        random_state rules = {draw_random(&frame) + ((changed >> item) & 1)};
        write_item(pack, item, &frame, &rules);
    }
    assert_int_equal(fclose(pack), 0);
    tenon_build_options options = {
        .size = sizeof options, .source_count = 1, .sources = &path, .threads = 1};
    tenon_build *build = nullptr;
    bool compiles = tenon_compile(&options, &build, nullptr) == TENON_OK;
    tenon_build_destroy(build);
    return compiles ? fixture_from_path(path) : nullptr;
}

static uint32_t get_item_by_number(const fixture *f, uint32_t number) {
    return fixture_item(f, (char[]){'i', (char)('0' + number), '\0'});
}

// Most edits are rejected. Swaps move whole subtrees, and so produce assemblies that attaching
// cannot.
static void assemble_at_random(fixture *f, random_state *random) {
    assert_ok(tenon_assembly_start(
        f->assembly, get_item_by_number(f, draw_random_below(random, ROOTS)), nullptr));
    for (uint32_t steps = draw_random_below(random, 10); steps > 0; steps--) {
        uint32_t part = draw_random_below(random, tenon_part_count(f->assembly));
        uint32_t point = draw_random_below(random, MAX_POINT_COUNT);
        uint32_t item = get_item_by_number(f, pick_from(random, FIRST_PART));
        if (draw_random_chance(random, 60)) {
            tenon_attach(f->assembly, part, point, item, nullptr);
            continue;
        }
        if (draw_random_chance(random, 50)) {
            assert_ok(tenon_assembly_start(f->spare, item, nullptr));
        }
        tenon_swap(f->assembly, part, point, f->spare, f->spare, nullptr);
    }
}

static void set_random_values(fixture *f, random_state *random) {
    static const uint32_t MEMBERS[] = {0, 1, 2};
    for (uint32_t part = 0; part < tenon_part_count(f->assembly); part++) {
        tenon_value perks = {.type = TENON_FLAGS,
                             .members = MEMBERS + draw_random_below(random, 2),
                             .member_count = 2};
        if (draw_random_chance(random, 30)) {
            assert_ok(tenon_own_set_number(f->assembly, part, tenon_find_stat(f->db, "wear"),
                                           part + 0.5));
        }
        if (draw_random_chance(random, 30)) {
            assert_ok(tenon_own_set(f->assembly, part, tenon_find_stat(f->db, "perks"), &perks));
        }
    }
}

typedef struct load_report {
    tenon_dropped_term entries[MAX_REPORT_ENTRIES];
    uint32_t count;
} load_report;

static bool is_reported(const load_report *report, size_t offset, size_t length) {
    for (uint32_t i = 0; i < report->count; i++) {
        if (report->entries[i].offset == offset && report->entries[i].length == length) {
            return true;
        }
    }
    return false;
}

// Writes a term without the flags that were reported.
static void write_expected_term(FILE *expected, const load_report *report, const char *save,
                                const char *term, size_t length) {
    const char *end = term + length;
    const char *equals = memchr(term, '=', length);
    const char *value = equals ? equals + 1 : end;
    (void)fprintf(expected, "+%.*s", (int)(value - term), term);
    for (const char *separator = ""; value < end; value += strcspn(value, ",+") + 1) {
        size_t size = strcspn(value, ",+");
        if (!is_reported(report, (size_t)(value - save), size)) {
            (void)fprintf(expected, "%s%.*s", separator, (int)size, value);
            separator = ",";
        }
    }
    (void)fputc('+', expected);
}

// Each part and value of `save` is either in the loaded assembly or reported, and no reported part
// is in it. Terms that only empty a point hold neither.
static void assert_save_conserved(fixture *f, const char *save) {
    static load_report report;
    assert_ok(tenon_assembly_load(f->assembly, save, report.entries, MAX_REPORT_ENTRIES,
                                  &report.count, nullptr));
    assert_true(report.count <= MAX_REPORT_ENTRIES);
    char *loaded = text_printf("%s+", fixture_text(f->assembly).chars);
    for (const char *plus = strchr(save, '+'); plus; plus = strchr(plus + 1, '+')) {
        const char *term = plus + 1;
        size_t length = strcspn(term, "+");
        char expected[256] = "";
        FILE *stream = fmemopen(expected, sizeof expected, "w");
        write_expected_term(stream, &report, save, term, length);
        assert_int_equal(fclose(stream), 0);
        bool is_present = strstr(loaded, expected) != nullptr;
        if (term[length - 1] != ':' &&
            is_present == is_reported(&report, (size_t)(term - save), length)) {
            fail_msg("%s is %s: %s loads as %s", expected,
                     is_present ? "present but reported" : "lost", save, loaded);
        }
    }
    free(loaded);
}

// Gives the number of terms that were dropped.
static uint32_t load_and_save_again(fixture *f, const char *save) {
    uint32_t dropped = 0;
    assert_ok(tenon_assembly_load(f->assembly, save, nullptr, 0, &dropped, nullptr));
    assembly_text loaded = fixture_text(f->assembly);
    fixture_parse(f->spare, loaded.chars);
    assert_assembly(f->spare, loaded.chars);
    if (tenon_assembly_parse(f->spare, save, nullptr) == TENON_OK) {
        assert_int_equal(dropped, 0);
        assert_assembly(f->spare, loaded.chars);
    }
    return dropped;
}

static void assert_loads_whole(fixture *f, const char *save) {
    assert_int_equal(load_and_save_again(f, save), 0);
    assert_assembly(f->assembly, save);
}

// A player also keeps what was swapped out, and what a recipe makes or hands back.
static void save_by_products(fixture *f) {
    const tenon_assembly *input = f->assembly;
    bool has_fused = tenon_fuse(f->fusion, &input, 1, nullptr, nullptr) == TENON_OK;
    if (tenon_part_count(f->spare) > 0) {
        assert_loads_whole(f, fixture_text(f->spare).chars);
    }
    for (uint32_t i = 0; has_fused && i < tenon_fusion_made_count(f->fusion); i++) {
        assert_loads_whole(f, fixture_text(tenon_fusion_made(f->fusion, i)).chars);
    }
    for (uint32_t i = 0; has_fused && i < tenon_fusion_returned_count(f->fusion); i++) {
        assert_loads_whole(f, fixture_text(tenon_fusion_returned(f->fusion, i)).chars);
    }
}

// Gives the number of saves that lost something.
static uint32_t migrate_saves(fixture *earlier, fixture *later, random_state *random) {
    uint32_t lossy = 0;
    for (uint32_t i = 0; i < SAVES_PER_PACK; i++) {
        assemble_at_random(earlier, random);
        set_random_values(earlier, random);
        assembly_text save = fixture_text(earlier->assembly);
        save_by_products(earlier);
        assert_loads_whole(earlier, save.chars);
        assert_save_conserved(later, save.chars);
        lossy += load_and_save_again(later, save.chars) > 0;
    }
    return lossy;
}

static void test_loads_and_saves_again_after_changes(void **) {
    workspace *space = workspace_create();
    char *path = text_printf("%s/pack.yaml", space->directory);
    uint32_t lossy = 0;
    for (uint64_t seed = 0; seed < PACKS; seed++) {
        random_state random = {~seed};
        fixture *earlier = compile_version(path, seed, 0);
        if (!earlier) {
            continue;
        }
        fixture *later = compile_version(path, seed, draw_random_below(&random, 1u << ITEMS));
        if (later) {
            lossy += migrate_saves(earlier, later, &random);
            fixture_destroy(later);
        }
        fixture_destroy(earlier);
    }
    // The changes must bite, or this has shown little.
    assert_true(lossy > PACKS / 10);
    free(path);
    workspace_destroy(space);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_loads_and_saves_again_after_changes)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
