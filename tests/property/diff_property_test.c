// Compares the warnings of `diff` with an exhaustive enumeration of the saves of small random
// packs. The enumeration uses only the public API, and the loader decides which saves are valid.
#include <string.h>

#include <tenon/analysis.h>

#include "tests/support/fixture.h"
#include "tests/support/random.h"
#include "tests/support/workspace.h"

enum {
    SEED_COUNT = 4000,
    ITEM_COUNT = 7,
    TAG_COUNT = 2,
    MAX_POINTS = 2,
    MAX_LEVEL = 3,
    MAX_TREES = 3000, // a pack with more is skipped
    TREE_CAPACITY = 16
};

// ---- Packs ----

// A point takes items of a higher level than its holder, so a pack has finitely many saves.
static const uint32_t LEVELS[ITEM_COUNT] = {0, 1, 1, 2, 2, 3, 3};

// Each field has its own random stream, so that a mutation changes exactly one field.
typedef struct pack_writer {
    FILE *file;
    random_state field_seeds;
    random_state mutations;
    uint32_t mutation_percent;
} pack_writer;

static random_state begin_field(pack_writer *writer) {
    return (random_state){draw_random(&writer->field_seeds) +
                          draw_random_chance(&writer->mutations, writer->mutation_percent)};
}

static bool draw_flag(pack_writer *writer, uint32_t percent) {
    random_state random = begin_field(writer);
    return draw_random_chance(&random, percent);
}

static void write_tag_list(pack_writer *writer, const char *key, uint32_t percent) {
    random_state random = begin_field(writer);
    if (!draw_random_chance(&random, percent)) {
        return;
    }
    (void)fprintf(writer->file, "%s: [", key);
    for (uint32_t i = draw_random_chance(&random, 5) ? 0 : 1 + draw_random_below(&random, 2); i > 0;
         i--) {
        bool is_item = draw_random_chance(&random, 50);
        (void)fprintf(writer->file, "%c%u, ", is_item ? 'i' : 't',
                      draw_random_below(&random, is_item ? ITEM_COUNT : TAG_COUNT));
    }
    (void)fputs("], ", writer->file);
}

static void write_point(pack_writer *writer, uint32_t item, uint32_t point) {
    random_state random = begin_field(writer);
    uint32_t level =
        LEVELS[item] + 1 + (LEVELS[item] + 1 < MAX_LEVEL && draw_random_chance(&random, 30));
    (void)fprintf(writer->file, "p%u: {kind: k%u, ", point, level);
    write_tag_list(writer, "accepts", 20);
    random = begin_field(writer);
    bool is_locked = draw_flag(writer, 20);
    if (draw_random_chance(&random, 25)) {
        (void)fprintf(writer->file, "default: i%u, locked: %s, ",
                      2 * level - draw_random_below(&random, 2), is_locked ? "true" : "false");
    }
    (void)fprintf(writer->file, "equip: %s}, ", draw_flag(writer, 25) ? "true" : "false");
}

static void write_item(pack_writer *writer, uint32_t item) {
    (void)fprintf(writer->file, "  i%u: {unique: %s, tags: [", item,
                  draw_flag(writer, 15) ? "true" : "false");
    for (uint32_t tag = 0; tag < TAG_COUNT; tag++) {
        if (draw_flag(writer, 40)) {
            (void)fprintf(writer->file, "t%u, ", tag);
        }
    }
    (void)fputs("], ", writer->file);
    write_tag_list(writer, "conflicts", 15);
    if (draw_flag(writer, 95) && item > 0) {
        (void)fprintf(writer->file, "mounts: {k%u: {", LEVELS[item]);
    } else {
        (void)fputs("mounts: {unused: {", writer->file);
    }
    write_tag_list(writer, "onto", 25);
    (void)fputs("}}, points: {", writer->file);
    // The count is not mutated: a removed point is a warning whatever it could hold.
    uint32_t point_count = item == 0                   ? MAX_POINTS
                           : LEVELS[item] == MAX_LEVEL ? 0
                                                       : draw_random_below(&writer->field_seeds, 3);
    for (uint32_t point = 0; point < point_count; point++) {
        write_point(writer, item, point);
    }
    (void)fputs("}}\n", writer->file);
}

// Returns nullptr if the pack's default parts do not fit.
static fixture *compile_pack(const char *path, uint64_t seed, uint32_t mutation_percent) {
    (void)remove(path);
    pack_writer writer = {open_file(path, "w"), {seed}, {~seed}, mutation_percent};
    (void)fputs("items:\n  all_tags: {tags: [t0, t1]}\n", writer.file);
    for (uint32_t item = 0; item < ITEM_COUNT; item++) {
        write_item(&writer, item);
    }
    assert_int_equal(fclose(writer.file), 0);
    tenon_build_options options = {
        .size = sizeof options, .source_count = 1, .sources = &path, .threads = 1};
    tenon_build *build = nullptr;
    bool is_valid = tenon_compile(&options, &build, nullptr) == TENON_OK;
    tenon_build_destroy(build);
    return is_valid ? fixture_from_path(path) : nullptr;
}

// ---- Enumeration ----

typedef struct enumeration {
    fixture *old_pack;
    fixture *new_pack;
    char text[1024];
    struct {
        char path[16];
        uint32_t min_level;
    } points[TREE_CAPACITY]; // every point of the parts in `text`
    uint32_t tree_count;
    uint32_t broken_count;
} enumeration;

static uint32_t append_points(enumeration *trees, uint32_t point_count, const char *prefix,
                              uint32_t item) {
    uint32_t id = fixture_item(trees->old_pack, (char[]){'i', (char)('0' + item), '\0'});
    for (uint32_t point = 0; point < MAX_POINTS; point++) {
        const char name[] = {'p', (char)('0' + point), '\0'};
        if (tenon_find_point(trees->old_pack->db, id, name) != TENON_NONE) {
            char path[sizeof trees->points->path];
            (void)snprintf(path, sizeof path, "%.8s%s%s", prefix, *prefix ? "." : "", name);
            memcpy(trees->points[point_count].path, path, sizeof path);
            trees->points[point_count++].min_level = LEVELS[item] + 1;
        }
    }
    return point_count;
}

static void check_tree(enumeration *trees) {
    trees->tree_count++;
    if (tenon_assembly_parse(trees->old_pack->assembly, trees->text, nullptr) == TENON_OK) {
        char save[sizeof trees->text];
        assert_ok(tenon_assembly_format(trees->old_pack->assembly, save, sizeof save, nullptr));
        trees->broken_count +=
            tenon_assembly_parse(trees->new_pack->assembly, save, nullptr) != TENON_OK;
    }
}

// Tries every content of the points from `index` on. `length` is that of `text` so far.
static void enumerate_points(enumeration *trees, size_t length, uint32_t index,
                             uint32_t point_count) {
    if (index == point_count) {
        check_tree(trees);
        return;
    }
    const char *path = trees->points[index].path;
    for (uint32_t item = 0; item < ITEM_COUNT && trees->tree_count <= MAX_TREES; item++) {
        // Item 0 has no usable mount, so it stands for an empty point.
        if (item > 0 && LEVELS[item] < trees->points[index].min_level) {
            continue;
        }
        char term[32];
        size_t term_length = (size_t)(item > 0 ? snprintf(term, sizeof term, "+%s:i%u", path, item)
                                               : snprintf(term, sizeof term, "+%s:", path));
        memcpy(trees->text + length, term, term_length + 1);
        // No later term can make up for these errors.
        tenon_status status = tenon_assembly_parse(trees->old_pack->assembly, trees->text, nullptr);
        if (status != TENON_NO_MOUNT && status != TENON_NOT_ACCEPTED &&
            status != TENON_POINT_LOCKED) {
            enumerate_points(trees, length + term_length, index + 1,
                             item > 0 ? append_points(trees, point_count, path, item)
                                      : point_count);
        }
    }
}

// ---- The property ----

typedef struct statistics {
    uint32_t breaking_count; // of changes that break a save
    uint32_t example_count;  // of those, with an example
    uint32_t harmless_count;
    uint32_t false_warning_count; // of those, with a warning
} statistics;

static void check_change(fixture *old_pack, fixture *new_pack, uint64_t seed, statistics *totals) {
    enumeration trees = {.old_pack = old_pack, .new_pack = new_pack};
    for (uint32_t root = 0; root < ITEM_COUNT; root++) {
        size_t length = (size_t)snprintf(trees.text, sizeof trees.text, "i%u", root);
        enumerate_points(&trees, length, 0, append_points(&trees, 0, "", root));
    }
    if (trees.tree_count > MAX_TREES) {
        return;
    }
    tenon_diff *diff;
    tenon_difference difference = {.size = sizeof difference};
    bool has_warning = false;
    bool has_example = false;
    assert_ok(tenon_diff_run(old_pack->db, new_pack->db, nullptr, nullptr, &diff, nullptr));
    for (uint32_t i = 0; tenon_difference_get(diff, i, &difference) == TENON_OK; i++) {
        has_warning |= difference.breaks_saves != 0;
        if (difference.breaks_saves && difference.assembly[0] != '\0') {
            has_example = true;
            fixture_parse(old_pack->assembly, difference.assembly);
            assert_int_not_equal(
                tenon_assembly_parse(new_pack->assembly, difference.assembly, nullptr), TENON_OK);
        }
    }
    bool is_changed = tenon_difference_count(diff) > 0;
    tenon_diff_destroy(diff);
    if (trees.broken_count > 0 ? !has_warning : has_example) {
        fail_with("seed %llu: %u saves break, but the warnings disagree", (unsigned long long)seed,
                  trees.broken_count);
    }
    totals->breaking_count += trees.broken_count > 0;
    totals->example_count += has_example;
    totals->harmless_count += trees.broken_count == 0 && is_changed;
    totals->false_warning_count += trees.broken_count == 0 && has_warning;
}

static void test_warns_of_every_breaking_change(void **) {
    workspace *space = workspace_create();
    char *path = text_printf("%s/pack.yaml", space->directory);
    statistics totals = {};
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        fixture *old_pack = compile_pack(path, seed, 0);
        fixture *new_pack = old_pack ? compile_pack(path, seed, 6) : nullptr;
        if (new_pack) {
            check_change(old_pack, new_pack, seed, &totals);
            fixture_destroy(new_pack);
        }
        if (old_pack) {
            fixture_destroy(old_pack);
        }
    }
    print_message(
        "%u breaking changes, %u with an example; %u harmless changes, %u with a warning\n",
        totals.breaking_count, totals.example_count, totals.harmless_count,
        totals.false_warning_count);
    assert_true(totals.breaking_count > SEED_COUNT / 10 && totals.harmless_count > SEED_COUNT / 10);
    assert_true(totals.example_count * 10 >= totals.breaking_count * 9);
    assert_true(totals.false_warning_count * 10 <= totals.harmless_count);
    free(path);
    workspace_destroy(space);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_warns_of_every_breaking_change)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
