// Input that was chosen to collide costs no more probes than other input, in the compiler's tables
// and in the database's name table.
#include <math.h>

#include "compiler/base/hash_index.h"
#include "compiler/base/names.h"
#include "compiler/import/model_file.h"
#include "compiler/write/builder.h"
#include "tests/support/fixture.h"
#include "tests/support/reading.h"

enum {
    KEY_BITS = 12,
    KEY_COUNT = 1 << KEY_BITS,
    MAX_MEAN_PROBE_COUNT = 8 // colliding keys would take KEY_COUNT / 2
};

static tn_arena *get_arena(void **state) {
    return &((reading_bench *)*state)->arena;
}

static void assert_short_probes(const tn_index *index) {
    uint64_t probe_count = 0;
    for (uint32_t i = 0; i <= index->mask; i++) {
        probe_count += index->slots[i].id_after ? (i - index->slots[i].hash) & index->mask : 0;
    }
    assert_int_equal(index->count, KEY_COUNT);
    assert_in_range(probe_count, 0, KEY_COUNT * MAX_MEAN_PROBE_COUNT);
}

// Each bit of a key's number selects one of two blocks.
static void test_distinguish_similar_spellings(void **state) {
    static const char *const BLOCKS[][2] = {
        {"\xD0\x90", "\xD0\xB0"}, // Cyrillic letters that differ as ASCII's two cases do
        {"+", "."},
        {"aaaaaaaaaaaaaaaa", "aaaaaaa\xE1"
                             "aaa\xE1"
                             "aaa\xE1"}, // these cancel in a 64-bit multiply and xor-shift
    };
    for (size_t pair = 0; pair < TN_COUNT_OF(BLOCKS); pair++) {
        tn_names names = {};
        for (uint32_t key = 0; key < KEY_COUNT; key++) {
            const char *name = "";
            for (int bit = 0; bit < KEY_BITS; bit++) {
                name =
                    tn_arena_format(get_arena(state), "%s%s", name, BLOCKS[pair][key >> bit & 1]);
            }
            tn_names_add(get_arena(state), &names, tn_make_text(name), 0);
        }
        assert_short_probes(&names.index);
    }
}

static void test_hash_spellings_as_folded(void **) {
    for (size_t length = 1; length <= 17; length++) {
        for (size_t index = 0; index < length; index++) {
            for (int byte = 0; byte < 256; byte++) {
                char spelling[] = "Ab-cD e_f9Z@[`{/,";
                char folded[sizeof spelling];
                spelling[index] = (char)byte;
                for (size_t i = 0; i < sizeof spelling; i++) {
                    folded[i] = tn_fold_char(spelling[i]);
                }
                assert_int_equal(tn_hash_spelling((tn_text){spelling, length}),
                                 tn_hash_spelling((tn_text){folded, length}));
            }
        }
    }
}

typedef struct tables {
    tn_names names;
    tn_key_table keys;
    tn_builder builder;
    tn_weld weld;
} tables;

enum {
    TABLE_COUNT = 7
};

// Adds a key that is derived from `number` to one of the tables, and returns that table's index.
static const tn_index *insert_key(tables *set, tn_arena *arena, int table, uint32_t number) {
    tn_text text = tn_make_text(tn_arena_format(arena, "key_%u", number));
    tn_vec3 vertex = {number, 0, 0};
    tn_scene_node node = {.vertices = {.data = &vertex, .count = 1}};
    switch (table) {
    case 0: tn_names_add(arena, &set->names, text, 0); return &set->names.index;
    case 1: tn_key_set(&set->keys, arena, text, 0); return &set->keys.index;
    case 2: tn_add_string(&set->builder, text); return &set->builder.strings_index;
    case 3: tn_add_value(&set->builder, number); return &set->builder.values_index;
    case 4:
        tn_add_list(&set->builder, TN_LIST_OF_STATS, &number, 1);
        return &set->builder.lists_index;
    case 5:
        tn_add_program(&set->builder, &(tn_instruction){}, 1, 1, number);
        return &set->builder.programs_index;
    default: tn_weld_node(&set->weld, &node); return &set->weld.index;
    }
}

static void initialize_tables(tables *set, tn_arena *arena) {
    *set = (tables){.keys.is_exact = true, .weld.scratch = arena};
    tn_builder_init(&set->builder, arena);
}

// Keys that cluster under one process's hash key are spread under another's.
static void test_spread_keys_under_new_hash_key(void **state) {
    enum {
        OVERSAMPLING = 16
    };
    tn_arena *arena = get_arena(state);
    for (int table = 0; table < TABLE_COUNT; table++) {
        tables set;
        initialize_tables(&set, arena);
        const tn_index *index = nullptr;
        for (uint32_t number = 0; number < 2 * OVERSAMPLING * KEY_COUNT; number++) {
            index = insert_key(&set, arena, table, number);
        }
        uint32_t *hashes = TN_NEW(arena, uint32_t, index->count); // by id, which is the number
        for (uint32_t i = 0; i <= index->mask; i++) {
            if (index->slots[i].id_after) {
                hashes[index->slots[i].id_after - 1] = index->slots[i].hash;
            }
        }
        tn_hash_key = tn_hash(&tn_hash_key, sizeof tn_hash_key, 0);
        initialize_tables(&set, arena);
        for (uint32_t number = 0, added = 0; added < KEY_COUNT; number++) {
            if (hashes[number] % (4 * KEY_COUNT) < 4 * KEY_COUNT / OVERSAMPLING) {
                index = insert_key(&set, arena, table, number);
                added++;
            }
        }
        assert_short_probes(index);
    }
}

static void test_store_nan_once(void **state) {
    tn_builder builder;
    tn_builder_init(&builder, get_arena(state));
    assert_int_equal(tn_add_value(&builder, (double)NAN), tn_add_value(&builder, (double)NAN));
}

// Otherwise a chance collision, which depends on the hash key, would change the database.
static void test_reject_prefix_with_equal_hash(void **state) {
    const uint32_t records[] = {7, 8, 9};
    tn_builder builders[2];
    tn_index_slot *slots[2];
    for (uint32_t i = 0; i < 2; i++) {
        tn_builder_init(&builders[i], get_arena(state));
        TN_INTERN_RUN(&builders[i], points, records, 2 + i);
        for (slots[i] = builders[i].points_index.slots; slots[i]->id_after == 0; slots[i]++) {
        }
    }
    tn_add_to_index(get_arena(state), &builders[1].points_index, slots[0]->hash,
                    slots[1]->id_after - 1);
    assert_int_equal(TN_INTERN_RUN(&builders[1], points, records, 2), 3);
}

static tenon_build *compile_items() {
    tenon_build_options options = {
        .size = sizeof options, .source_count = 1, .sources = (const char *[]){"items.yaml"}};
    tenon_build *build = nullptr;
    assert_ok(tenon_compile(&options, &build, nullptr));
    return build;
}

// With seed 0, at most `names_per_slot` names start at each of the table's first slots.
static void assert_short_name_probes(reading_bench *bench, uint32_t names_per_slot) {
    enum {
        SLOT_COUNT = (KEY_COUNT + 1) * 3 / 2 + 1 // there is one built-in stat
    };
    uint32_t *name_counts = TN_NEW(&bench->arena, uint32_t, SLOT_COUNT);
    FILE *file = open_file("items.yaml", "w");
    fputs("items:\n", file);
    for (uint32_t number = 0, added = 0; added < KEY_COUNT; number++) {
        char name[32];
        snprintf(name, sizeof name, "item_%u", number);
        uint32_t slot = tn_get_first_name_slot(tn_hash_name(tn_make_text(name), TENON_ITEM_NAME, 0),
                                               SLOT_COUNT);
        if (slot < KEY_COUNT / names_per_slot && name_counts[slot]++ < names_per_slot) {
            fprintf(file, "  %s: {}\n", name);
            added++;
        }
    }
    fclose(file);

    tenon_build *build = compile_items();
    size_t size;
    const void *bytes = tenon_build_output(build, &size);
    tenon_db *db;
    assert_ok(tenon_db_open(bytes, size, nullptr, &db, nullptr));
    assert_int_equal(db->name_slots.count, SLOT_COUNT);
    uint64_t probe_count = 0;
    for (uint32_t first = 0; first < SLOT_COUNT; first++) {
        for (uint32_t slot = first; db->name_slots.data[slot % SLOT_COUNT] != 0; slot++) {
            probe_count++;
        }
    }
    assert_in_range(probe_count, 0, SLOT_COUNT * MAX_MEAN_PROBE_COUNT);
    for (uint32_t item = 0; item < KEY_COUNT; item++) {
        assert_int_equal(tenon_find_item(db, tenon_item_name(db, item)), item);
    }
    assert_int_equal(tenon_find_item(db, "undefined"), TENON_NONE);

    tn_hash_key++;
    tenon_build *rebuild = compile_items();
    size_t rebuild_size;
    assert_memory_equal(tenon_build_output(rebuild, &rebuild_size), bytes, size);
    tenon_build_destroy(rebuild);
    tenon_db_close(db);
    tenon_build_destroy(build);
}

static void test_reseed_colliding_names(void **state) {
    assert_short_name_probes(*state, 64);
}

static void test_reseed_adjacent_names(void **state) {
    assert_short_name_probes(*state, 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, reading_set_up, reading_tear_down)

int main() {
    tn_hash_key = 0x243F6A8885A308D3u; // for repeatable probe counts
    const struct CMUnitTest tests[] = {
        TEST(test_distinguish_similar_spellings),  TEST(test_hash_spellings_as_folded),
        TEST(test_spread_keys_under_new_hash_key), TEST(test_store_nan_once),
        TEST(test_reject_prefix_with_equal_hash),  TEST(test_reseed_colliding_names),
        TEST(test_reseed_adjacent_names),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
