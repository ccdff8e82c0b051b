// Follows the README and the guides as a reader would, in a directory that has data/ and
// build/tenon:
//
//  - A fenced block whose first line is "# path/name.yaml" or "// name.kv" becomes that file.
//  - In a `console` block each "$ " line is run, and the lines below it must be what it prints.
//    A line "..." stands for any lines.
//  - Other blocks are left alone.
//
// It also holds the manual to the files that it quotes or links to.
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/database/layout.h"
#include "tests/support/workspace.h"

typedef struct page {
    const char *path;
    char *text;
    workspace *space;
    size_t commands;
} page;

static size_t measure_line(const char *text) {
    return strcspn(text, "\n");
}

static const char *read_next_line(const char *text) {
    return text + measure_line(text) + (text[measure_line(text)] == '\n');
}

static bool is_only_blank_lines(const char *text) {
    return text[strspn(text, "\n")] == '\0';
}

static bool is_expected_output(const char *shown, const char *printed) {
    for (; !is_only_blank_lines(shown);
         shown = read_next_line(shown), printed = read_next_line(printed)) {
        if (skip_prefix(shown + strspn(shown, " "), "...\n") != nullptr) {
            while (!is_expected_output(read_next_line(shown), printed)) {
                if (*printed == '\0') {
                    return false;
                }
                printed = read_next_line(printed);
            }
            return true;
        }
        if (measure_line(shown) != measure_line(printed) ||
            strncmp(shown, printed, measure_line(shown)) != 0) {
            return false;
        }
    }
    return is_only_blank_lines(printed);
}

// The first line from here on that starts with the prefix, or else the end of the text.
static const char *find_line(const char *text, const char *prefix) {
    while (*text != '\0' && skip_prefix(text, prefix) == nullptr) {
        text = read_next_line(text);
    }
    return text;
}

static void run_console(page *doc, const char *block) {
    for (const char *line = find_line(block, "$ "); *line != '\0';) {
        const char *end = find_line(read_next_line(line), "$ ");
        int length = (int)measure_line(line);
        // The previous status is carried over, for "echo $?".
        char *command =
            text_printf("exec 2>&1; (exit %d); %.*s", doc->space->status, length - 2, line + 2);
        char *shown = text_printf("%.*s", (int)(end - read_next_line(line)), read_next_line(line));
        workspace_run(doc->space, command, "");
        if (!is_expected_output(shown, doc->space->out)) {
            fprintf(stderr, "%.*s\n-- %s shows:\n%s-- but it prints:\n%s", length, line, doc->path,
                    shown, doc->space->out);
            fail();
        }
        free(command);
        free(shown);
        doc->commands++;
        line = end;
    }
}

static void write_if_file(const page *doc, const char *block) {
    const char *name = block[0] == '#' ? skip_prefix(block, "# ") : skip_prefix(block, "// ");
    if (name == nullptr) {
        return;
    }
    char *path = text_printf("%.*s", (int)measure_line(name), name);
    if (strchr(path, ' ') == nullptr && strchr(path, '.') != nullptr) {
        workspace_write(doc->space, path, block, strlen(block));
    }
    free(path);
}

static void follow_page(void **state) {
    page *doc = *state;
    for (const char *fence = find_line(doc->text, "```"); *fence != '\0';) {
        const char *start = read_next_line(fence);
        const char *end = find_line(start, "```");
        char *block = text_printf("%.*s", (int)(end - start), start);
        if (skip_prefix(fence, "```console") != nullptr) {
            run_console(doc, block);
        } else {
            write_if_file(doc, block);
        }
        free(block);
        fence = find_line(read_next_line(end), "```");
    }
    assert_int_not_equal(doc->commands, 0);
}

static int open_page(void **state) {
    page *doc = *state;
    doc->text = read_file_text(doc->path);
    if (doc->text == nullptr) {
        return -1;
    }
    doc->space = workspace_create();
    workspace_run(doc->space,
                  "ln -s \"$DATA\" data && mkdir build && ln -s \"$(command -v tenon)\" build", "");
    return doc->space->status;
}

static int close_page(void **state) {
    page *doc = *state;
    workspace_destroy(doc->space);
    free(doc->text);
    return 0;
}

static void test_skips_lines_only_at_ellipsis(void **) {
    assert_true(is_expected_output("a\n...\nd\n", "a\nb\nc\nd\n"));
    assert_true(is_expected_output("a\n...\n", "a\n"));
    assert_false(is_expected_output("a\n...\nd\n", "a\nd\ne\n"));
    assert_false(is_expected_output("a\n", "a\nb\n"));
    assert_false(is_expected_output("a\nb\n", "a\n"));
    assert_false(is_expected_output("a\n", "ab\n"));
    assert_false(is_expected_output("", "error\n"));
}

static char *read_required_file(const char *path) {
    char *text = read_file_text(path);
    if (text == nullptr) {
        fail_with("cannot read %s", path);
    }
    return text;
}

// The tests of installing build that file, and so vouch for the README's copy.
static void test_quotes_first_example_in_readme(void **) {
    char *readme = read_required_file("README.md");
    char *program = read_required_file("runtime/examples/first.c");
    char *block = text_printf("```c\n%s```\n", program);
    assert_non_null(strstr(readme, block));
    free(block);
    free(program);
    free(readme);
}

static void test_lists_database_sections_in_order(void **) {
#define SECTION_NAME(name, type) #name,
    static const char *const SECTIONS[] = {TN_SECTIONS(SECTION_NAME)};
    char *manual = read_required_file("man/tenon-database.5");
    const char *row = find_line(manual, ".It Li ");
    for (size_t i = 0; i < TN_COUNT_OF(SECTIONS); i++) {
        char *start = text_printf(".It Li %s Ta", SECTIONS[i]);
        if (skip_prefix(row, start) == nullptr) {
            fail_with("expected the row for %s at: %.40s", SECTIONS[i], row);
        }
        row = read_next_line(row);
        free(start);
    }
    assert_non_null(skip_prefix(row, ".El"));
    free(manual);
}

// Gives the number of links to files. What follows a '#' is not checked.
static size_t check_links(const char *path) {
    char *text = read_required_file(path);
    const char *slash = strrchr(path, '/');
    int directory_length = slash != nullptr ? (int)(slash + 1 - path) : 0;
    size_t count = 0;
    for (const char *link = text; (link = strstr(link, "](")) != nullptr;) {
        link += strlen("](");
        int length = (int)strcspn(link, "#)");
        char *target = text_printf("%.*s%.*s", directory_length, path, length, link);
        if (length > 0 && strstr(target, "://") == nullptr) {
            if (access(target, F_OK) != 0) {
                fail_with("%s links to %s, which is not there", path, target);
            }
            count++;
        }
        free(target);
    }
    free(text);
    return count;
}

static void test_resolves_every_link(void **) {
    glob_t paths;
    assert_int_equal(glob("*.md", 0, nullptr, &paths), 0);
    assert_int_equal(glob("data/*.md", GLOB_APPEND, nullptr, &paths), 0);
    assert_int_equal(glob("docs/*.md", GLOB_APPEND, nullptr, &paths), 0);
    assert_int_equal(glob("tests/*/*.md", GLOB_APPEND, nullptr, &paths), 0);
    size_t links = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        links += check_links(paths.gl_pathv[i]);
    }
    globfree(&paths);
    assert_int_not_equal(links, 0);
}

static int follow_pages() {
    enum {
        MAX_PAGES = 32
    };
    static page pages[MAX_PAGES];
    struct CMUnitTest tests[MAX_PAGES];
    glob_t paths;
    if (glob("README.md", 0, nullptr, &paths) != 0 ||
        glob("docs/*.md", GLOB_APPEND, nullptr, &paths) != 0 || paths.gl_pathc > MAX_PAGES) {
        return 1;
    }
    size_t count = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        char *text = read_file_text(paths.gl_pathv[i]);
        pages[i].path = paths.gl_pathv[i];
        if (text && strstr(text, "```console")) {
            tests[count++] =
                (struct CMUnitTest){pages[i].path, follow_page, open_page, close_page, &pages[i]};
        }
        free(text);
    }
    int failures = count > 0 ? _cmocka_run_group_tests("pages", tests, count, nullptr, nullptr) : 1;
    globfree(&paths);
    return failures;
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_skips_lines_only_at_ellipsis),
        cmocka_unit_test(test_quotes_first_example_in_readme),
        cmocka_unit_test(test_lists_database_sections_in_order),
        cmocka_unit_test(test_resolves_every_link),
    };
    int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    return failures + follow_pages();
}
