// The order of diagnostics, and their lines, columns and excerpts.
#include "compiler/platform/file.h"
#include "tests/support/reading.h"

static tn_sources *create_sources(reading_bench *bench) {
    tenon_build_options options = {.roots = (const char *[]){"."}, .root_count = 1};
    return tn_sources_create(&bench->arena, tn_create_file_access(&bench->arena, &options));
}

static const tn_source *load_source(reading_bench *bench, tn_sources *sources, const char *name,
                                    const char *text) {
    const char *problem = nullptr;
    reading_write(bench, name, text);
    const tn_source *source = tn_source_load(sources, &bench->arena, name, &problem);
    assert_non_null(source);
    tn_update_source_index(sources, &bench->arena);
    return source;
}

static void test_sorts_and_deduplicates_diagnostics(void **state) {
    reading_bench *bench = *state;
    tn_sources *sources = create_sources(bench);
    tn_location b = load_source(bench, sources, "b", "one\ntwo")->start;
    tn_location a = load_source(bench, sources, "a", "one")->start;
    tn_location a_again = load_source(bench, sources, "x/../a", "one")->start;
    for (int i = 0; i < 2; i++) {
        tn_error(&bench->log, b + 7, "at the end");
        tn_note(&bench->log, a + 1, "see");
    }
    tn_warning(&bench->log, b, "odd");
    tn_error(&bench->log, a_again, "bad \033[0m");
    tn_error(&bench->log, a, "bad \033[0m");
    tn_file_error(&bench->log, "b", "whole");
    tn_file_error(&bench->log, nullptr, "nowhere");
    assert_string_equal(reading_report(bench, sources), ":0:0: error: nowhere\n"
                                                        "a:1:1: error: bad ?[0m\n"
                                                        "b:0:0: error: whole\n"
                                                        "b:1:1: warning: odd\n"
                                                        "b:2:4: error: at the end\n"
                                                        "a:1:2: note: see\n");
}

static tenon_diagnostic get_diagnostic_at_mark(reading_bench *bench, const char *text) {
    tn_sources *sources = create_sources(bench);
    const tn_source *source = load_source(bench, sources, "a", text);
    tn_error(&bench->log, tn_get_source_location(source, strchr(source->text.data, '@')), "here");
    return tn_diagnostics_finish(&bench->log, sources).data[0];
}

static void test_counts_columns_and_caret_cells(void **state) {
    tenon_diagnostic shown = get_diagnostic_at_mark(*state, "first\r\n\tä剣\033\xFF@!\r\nlast");
    assert_int_equal(shown.line, 2);
    assert_int_equal(shown.column, 6);
    assert_string_equal(shown.excerpt, "    ä剣??@!");
    assert_int_equal(shown.caret, 4 + 1 + 2 + 1 + 1);
}

static void test_truncates_long_excerpt(void **state) {
    char *line = text_printf("%5000s%5000s", "@", "end");
    tenon_diagnostic shown = get_diagnostic_at_mark(*state, line);
    free(line);
    assert_int_equal(shown.column, 5000);
    assert_in_range(strlen(shown.excerpt), 80, 200);
    assert_int_equal(shown.excerpt[shown.caret], '@');
    assert_memory_equal(shown.excerpt, "...", 3);
}

static void test_ends_after_token(void **state) {
    static const struct {
        const char *token;
        const char *rest;
        const char *message;
    } CASES[] = {{"dämage_2", ": 1", "unknown"},
                 {"-1.5e3", ", 2]", "too low"},
                 {"\"a \\\" }\"", " b", "bad text"},
                 {"[1, {a: ']'}]", "] ", "bad list"},
                 {"[", "1,\n2]", "continues on the next line"},
                 {"aim cone", ": 3", "unknown stat 'aim cone'"},
                 {"*", "2", "unexpected"},
                 {"", "\nnext", "the line ends here"}};
    reading_bench *bench = *state;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char *text = text_printf("\nx: %s%s", CASES[i].token, CASES[i].rest);
        tn_sources *sources = create_sources(bench);
        const tn_source *source = load_source(bench, sources, "a", text);
        free(text);
        bench->log.list.count = 0;
        tn_error(&bench->log, source->start + 4, "%s", CASES[i].message);
        tenon_diagnostic result = tn_diagnostics_finish(&bench->log, sources).data[0];
        assert_int_equal(result.end_line, 2);
        // The first token has one character of two bytes.
        assert_int_equal(result.end_column, 4 + strlen(CASES[i].token) - (i == 0));
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, reading_set_up, reading_tear_down)

int main() {
    const struct CMUnitTest tests[] = {
        TEST(test_sorts_and_deduplicates_diagnostics),
        TEST(test_counts_columns_and_caret_cells),
        TEST(test_ends_after_token),
        TEST(test_truncates_long_excerpt),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
