// What players saved must load whole, for ever. See tests/api/saves/README.md.
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/fixture.h"
#include "tests/support/workspace.h"

static uint32_t count_of(const char *text, char mark) {
    uint32_t count = 0;
    for (; *text; text++) {
        count += *text == mark;
    }
    return count;
}

// With its own definitions the text must come back as it was. With later ones names may differ,
// but no part or value may go missing.
static void load_save(fixture *f, char *line, bool are_its_own) {
    char *tab = strchr(line, '\t');
    if (tab == nullptr) {
        fail_with("no tab in: %s", line);
    }
    *tab = '\0';
    fixture_resolve(f, line);
    assert_near(fixture_number(f, TENON_ROOT, "power"), strtod(tab + 1, nullptr));
    assembly_text loaded = fixture_text(f->assembly);
    if (are_its_own) {
        assert_string_equal(loaded.chars, line);
    } else {
        assert_int_equal(count_of(loaded.chars, ':'), count_of(line, ':'));
        assert_int_equal(count_of(loaded.chars, '='), count_of(line, '='));
    }
}

// Destroys the fixture.
static void load_saves(fixture *f, const char *directory, bool are_its_own) {
    char *path = text_printf("%s/saves.txt", directory);
    char *saves = read_file_text(path);
    assert_non_null(saves);
    size_t loaded = 0;
    for (char *rest = saves, *line; (line = text_next_line(&rest)) != nullptr;) {
        if (*line != '\0') {
            load_save(f, line, are_its_own);
            loaded++;
        }
    }
    assert_int_not_equal(loaded, 0);
    free(saves);
    free(path);
    fixture_destroy(f);
}

// A directory with a mod.yaml goes on top of the definitions, and any other replaces them.
static void load_with_later(const char *directory, const char *definitions, const char *later) {
    char *mod = text_printf("%s/mod.yaml", later);
    const char *sources[] = {later, definitions};
    load_saves(fixture_from_paths(sources, access(mod, R_OK) == 0 ? 2 : 1), directory, false);
    free(mod);
}

static void test_loads_every_save(void **) {
    glob_t directories;
    assert_int_equal(glob("tests/api/saves/[0-9]*", 0, nullptr, &directories), 0);
    for (size_t i = 0; i < directories.gl_pathc; i++) {
        const char *directory = directories.gl_pathv[i];
        char *definitions = text_printf("%s/items.yaml", directory);
        char *pattern = text_printf("%s/later/*", directory);
        load_saves(fixture_from_path(definitions), directory, true);
        glob_t later;
        assert_int_equal(glob(pattern, 0, nullptr, &later), 0);
        for (size_t j = 0; j < later.gl_pathc; j++) {
            load_with_later(directory, definitions, later.gl_pathv[j]);
        }
        globfree(&later);
        free(pattern);
        free(definitions);
    }
    globfree(&directories);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_loads_every_save)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
