// What the readers make of files. Runs tests/unit/read/*.cases (see the README there), and each
// directory given as an argument, in which NAME.kv or NAME.vdf stands beside NAME.json or
// NAME.error.
#include <glob.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

#include "tests/support/reading.h"

static char **directories;

// A number in the expected tree stands for any text that is within rounding of it.
static bool trees_match(const json_t *expected, const json_t *got) {
    if (json_is_number(expected) && json_is_string(got)) {
        char *end;
        double number = strtod(json_string_value(got), &end);
        return !*end && fabs(number - json_number_value(expected)) < 1e-9;
    }
    if (!json_is_array(expected) || !json_is_array(got)) {
        return json_equal(expected, got);
    }
    for (size_t i = 0; i < json_array_size(expected); i++) {
        if (!trees_match(json_array_get(expected, i), json_array_get(got, i))) {
            return false;
        }
    }
    return json_array_size(expected) == json_array_size(got);
}

// Each is a run of JSON values, one for each document.
static bool json_matches(reading_bench *bench, const char *expected, const char *got) {
    json_t *trees[2];
    for (size_t i = 0; i < 2; i++) {
        char *list = tn_arena_format(&bench->arena, "[%s]", i ? got : expected);
        for (char *at = strstr(list, "]\n["); at; at = strstr(at, "]\n[")) {
            at[1] = ',';
        }
        trees[i] = json_loads(list, 0, nullptr);
    }
    bool matches = trees[0] && trees[1] && trees_match(trees[0], trees[1]);
    json_decref(trees[0]);
    json_decref(trees[1]);
    return matches;
}

// Each expected line is a source location, a space, and words from the diagnostic.
static bool report_matches(reading_bench *bench, const char *expected, const char *got) {
    char *expected_lines =
        tn_arena_copy_string(&bench->arena, tn_text_trim(tn_make_text(expected)));
    char *got_lines = tn_arena_copy_string(&bench->arena, tn_text_trim(tn_make_text(got)));
    for (char *expected_line; (expected_line = text_next_line(&expected_lines));) {
        const char *line = text_next_line(&got_lines);
        size_t location_length = strcspn(expected_line, " ");
        if (!line || !expected_line[location_length] ||
            strncmp(line, expected_line, location_length) != 0 ||
            !strstr(line + location_length, expected_line + location_length + 1)) {
            return false;
        }
    }
    return !text_next_line(&got_lines);
}

typedef struct reading_case {
    const char *title;
    const char *main_file;
    const char *section; // the line that began the text being gathered
    const char *text;
    tenon_define defines[4];
} reading_case;

static void set_option(reading_bench *bench, reading_case *current, const char *option) {
    if (strcmp(option, "--kv-escapes") == 0) {
        bench->options.kv_escapes = 1;
        return;
    }
    assert_true(bench->options.define_count < TN_COUNT_OF(current->defines));
    current->defines[bench->options.define_count++] = (tenon_define){option + 3, option[1] == 'D'};
    bench->options.defines = current->defines;
}

// Returns the number of failures.
static int end_section(reading_bench *bench, reading_case *current) {
    const char *name = skip_prefix(current->section, "@file ");
    const char *option = skip_prefix(current->section, "@option ");
    bool is_tree = strcmp(current->section, "@tree") == 0;
    if (name) {
        reading_write(bench, name, current->text);
        current->main_file = current->main_file ? current->main_file : name;
    } else if (option) {
        set_option(bench, current, option);
    } else if (skip_prefix(current->section, "@case ")) {
        *current = (reading_case){.title = current->section};
        bench->options = (tenon_build_options){.size = sizeof bench->options};
    } else {
        assert_true(is_tree || strcmp(current->section, "@report") == 0);
        const char *got = reading_json(bench, current->main_file);
        if (!(is_tree ? json_matches : report_matches)(bench, current->text, got)) {
            print_error("%s\nexpected:\n%s\ngot:\n%s\n", current->title, current->text, got);
            return 1;
        }
    }
    return 0;
}

static int run_case_file(reading_bench *bench, const char *path) {
    char *text = read_file_text(path);
    char *rest = text;
    reading_case current = {.section = text_next_line(&rest), .text = ""};
    int failures = 0;
    for (const char *line; (line = text_next_line(&rest));) {
        if (line[0] == '@') {
            failures += end_section(bench, &current);
            current.section = line;
            current.text = "";
        } else {
            current.text = tn_arena_format(&bench->arena, "%s%s\n", current.text, line);
        }
    }
    failures += end_section(bench, &current);
    free(text);
    return failures;
}

static int run_pair(reading_bench *bench, const char *path) {
    int stem = (int)(strrchr(path, '.') - path);
    char *json = read_file_text(tn_arena_format(&bench->arena, "%.*s.json", stem, path));
    char *error = read_file_text(tn_arena_format(&bench->arena, "%.*s.error", stem, path));
    const char *got = reading_json(bench, path);
    bool passes = json && json_matches(bench, json, got);
    if (error) {
        long line = strtol(error, nullptr, 10);
        passes = bench->log.error_count > 0 &&
                 skip_prefix(got, tn_arena_format(&bench->arena, "%s:%ld:", path, line));
    }
    if (!passes) {
        print_error("%s gave:\n%s\n", path, got);
    }
    free(json);
    free(error);
    return !passes;
}

// Returns how many files there were.
static size_t run_all(reading_bench *bench, const char *directory, const char *extension,
                      int (*run)(reading_bench *, const char *)) {
    const char *base = directory[0] == '/' ? "" : bench->previous_directory;
    glob_t found = {};
    glob(tn_arena_format(&bench->arena, "%s/%s/*%s", base, directory, extension), 0, nullptr,
         &found);
    size_t count = found.gl_pathc;
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        failures += run(bench, found.gl_pathv[i]);
    }
    globfree(&found);
    assert_int_equal(failures, 0);
    return count;
}

static void test_reads_case_files(void **state) {
    assert_true(run_all(*state, "tests/unit/read", ".cases", run_case_file) > 0);
}

static void test_reads_case_directories(void **state) {
    for (char **directory = directories; *directory; directory++) {
        size_t count = run_all(*state, *directory, ".kv", run_pair);
        assert_true(count + run_all(*state, *directory, ".vdf", run_pair) > 0);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest own[] = {
        cmocka_unit_test_setup_teardown(test_reads_case_files, reading_set_up, reading_tear_down)};
    const struct CMUnitTest given[] = {cmocka_unit_test_setup_teardown(
        test_reads_case_directories, reading_set_up, reading_tear_down)};
    directories = argv + 1;
    int failures = cmocka_run_group_tests(own, nullptr, nullptr);
    return failures + (argc > 1 ? cmocka_run_group_tests(given, nullptr, nullptr) : 0);
}
