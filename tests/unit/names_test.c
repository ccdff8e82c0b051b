// Sets of names: finding, sorting, and suggesting among many.
#include "compiler/base/names.h"
#include "tests/support/random.h"
#include "tests/support/reading.h"

// Few letters, so that near names and ties are common.
static tn_text random_word(random_state *random, char *buffer, uint32_t longest,
                           const char *letters) {
    size_t length = 1 + draw_random_below(random, longest);
    for (size_t i = 0; i < length; i++) {
        buffer[i] = letters[draw_random_below(random, (uint32_t)strlen(letters))];
    }
    return (tn_text){buffer, length};
}

static tn_names random_names(reading_bench *bench, random_state *random, uint32_t count) {
    tn_names names = {};
    char buffer[32];
    while (names.list.count < count) {
        tn_names_add(&bench->arena, &names, random_word(random, buffer, 20, "abc_\xC3"), 0);
    }
    return names;
}

static void test_finds_name_in_any_spelling(void **state) {
    random_state random = {1};
    tn_names names = random_names(*state, &random, 2000);
    for (uint32_t id = 0; id < names.list.count; id++) {
        tn_text name = tn_get_name_text(&names, id);
        char spelling[32];
        for (size_t i = 0; i < name.length; i++) {
            char c = name.data[i];
            const char *others = c == '_' ? " -" : c == 'a' ? "aA" : c == 'c' ? "cC" : nullptr;
            spelling[i] = (char)(others ? others[draw_random_below(&random, 2)] : c);
        }
        assert_int_equal(tn_names_find(&names, (tn_text){spelling, name.length}), id);
        spelling[draw_random_below(&random, (uint32_t)name.length)] = '.';
        assert_int_equal(tn_names_find(&names, (tn_text){spelling, name.length}), TENON_NONE);
    }
}

static void test_sorts_names_by_bytes(void **state) {
    reading_bench *bench = *state;
    random_state random = {2};
    uint32_t ids[3000];
    tn_names names = random_names(bench, &random, TN_COUNT_OF(ids));
    shuffle_randomly(&random, ids, TN_COUNT_OF(ids));
    tn_names_sort(&bench->arena, &names, ids, TN_COUNT_OF(ids));
    for (size_t i = 1; i < TN_COUNT_OF(ids); i++) {
        assert_true(strcmp(names.list.data[ids[i - 1]].name, names.list.data[ids[i]].name) < 0);
    }
}

static void test_matches_suggestions_of_linear_scan(void **state) {
    reading_bench *bench = *state;
    random_state random = {3};
    tn_names names = random_names(bench, &random, 300);
    uint32_t suggested = 0;
    for (int round = 0; round < 2000; round++) {
        char buffer[32];
        tn_text expected = random_word(&random, buffer, 14, "abc_");
        tn_name_suggester scan;
        tn_init_suggester(&scan, expected);
        TN_EACH (const tn_named, named, names.list) {
            tn_add_suggester_candidate(&scan, named->name);
        }
        assert_ptr_equal(tn_find_nearest_name(&names, expected),
                         scan.distance <= 3 ? scan.best : nullptr);
        suggested += scan.best != nullptr;
        if (round % 10 == 0) {
            tn_names_add(&bench->arena, &names, expected, 0);
        }
    }
    assert_in_range(suggested, 500, 1900);
}

static void test_visits_few_trie_nodes(void **state) {
    reading_bench *bench = *state;
    tn_names names = {};
    for (uint32_t i = 0; i < 50000; i++) {
        tn_names_add(&bench->arena, &names,
                     tn_make_text(tn_arena_format(&bench->arena, "item_%u", i)), 0);
    }
    assert_string_equal(tn_find_nearest_name(&names, tn_make_text("itme_31415")), "item_31415");
    assert_null(tn_find_nearest_name(&names, tn_make_text("crossbow_31415")));
    assert_in_range(names.trie->steps, 1, names.list.count);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, reading_set_up, reading_tear_down)

int main() {
    const struct CMUnitTest tests[] = {
        TEST(test_finds_name_in_any_spelling),
        TEST(test_sorts_names_by_bytes),
        TEST(test_matches_suggestions_of_linear_scan),
        TEST(test_visits_few_trie_nodes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
