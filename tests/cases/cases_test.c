// Runs the case files that tests/cases/README.md describes. An argument is either a case file, or
// a word that picks those under tests/cases/ whose path holds it.
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/text.h"
#include "tests/support/expect.h"

typedef struct case_file {
    const char *path;
    char *text;
    char **lines;
    size_t line_count;
    size_t expectations;
    workspace *space;
} case_file;

// The lines from its heading up to `end`.
typedef struct section {
    size_t heading;
    size_t end;
} section;

static bool is_blank(const char *line) {
    return tn_text_trim(tn_make_text(line)).length == 0;
}

static bool is_skipped(const char *line) {
    return line[0] == '#' || is_blank(line);
}

static void write_escaped(FILE *stream, const char *line) {
    while (*line != '\0') {
        const char *hex = skip_prefix(line, "\\x");
        bool escape =
            hex != nullptr && tn_parse_hex_digit(hex[0]) >= 0 && tn_parse_hex_digit(hex[1]) >= 0;
        putc(escape ? tn_parse_hex_digit(hex[0]) * 16 + tn_parse_hex_digit(hex[1]) : *line, stream);
        line += escape ? 4 : 1;
    }
}

static void write_file(const case_file *test, section part, char *words) {
    char *rest = nullptr;
    const char *name = strtok_r(words, " ", &rest);
    bool crlf = false, bom = false, escapes = false;
    for (const char *word; (word = strtok_r(nullptr, " ", &rest)) != nullptr;) {
        bool *option = strcmp(word, "crlf") == 0      ? &crlf
                       : strcmp(word, "bom") == 0     ? &bom
                       : strcmp(word, "escapes") == 0 ? &escapes
                                                      : nullptr;
        if (option == nullptr) {
            fail_with("%s:%zu: unknown file option '%s'", test->path, part.heading + 1, word);
        }
        *option = true;
    }
    while (part.end > part.heading + 1 && is_blank(test->lines[part.end - 1])) {
        part.end--;
    }
    char *bytes = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    fputs(bom ? "\xEF\xBB\xBF" : "", stream);
    for (size_t i = part.heading + 1; i < part.end; i++) {
        if (escapes) {
            write_escaped(stream, test->lines[i]);
        } else {
            fputs(test->lines[i], stream);
        }
        fputs(crlf ? "\r\n" : "\n", stream);
    }
    assert_int_equal(fclose(stream), 0);
    workspace_write(test->space, name, bytes, size);
    free(bytes);
}

// The text of a `stdin` line, or nullptr for any other.
static const char *get_input(const char *line) {
    return strcmp(line, "stdin") == 0 ? "" : skip_prefix(line, "stdin ");
}

static char *gather_input(const case_file *test, section part) {
    char *input = text_printf("%s", "");
    for (size_t i = part.heading + 1; i < part.end; i++) {
        if (get_input(test->lines[i]) != nullptr) {
            char *longer = text_printf("%s%s\n", input, get_input(test->lines[i]));
            free(input);
            input = longer;
        }
    }
    return input;
}

// Prints why a line does not hold, if it doesn't, and frees that.
static bool report_result(const case_file *test, size_t index, char *why) {
    if (why == nullptr) {
        return true;
    }
    fprintf(stderr, "%s:%zu: %s\n    %s\n", test->path, index + 1, test->lines[index], why);
    free(why);
    return false;
}

static char *expect_status(const workspace *space, const char *expected) {
    char *status = text_printf("%d", space->status);
    char *why =
        strcmp(status, expected) == 0 ? nullptr : text_printf("the exit status is %s", status);
    free(status);
    return why;
}

static void run_command(case_file *test, section part, const char *command) {
    char *input = gather_input(test, part);
    workspace_run(test->space, command, input);
    free(input);
    bool passed = true;
    bool states_status = false;
    for (size_t i = part.heading + 1; i < part.end; i++) {
        const char *line = test->lines[i];
        if (!is_skipped(line) && get_input(line) == nullptr) {
            const char *status = skip_prefix(line, "exit ");
            states_status |= status != nullptr;
            test->expectations++;
            passed &= report_result(test, i,
                                    status != nullptr ? expect_status(test->space, status)
                                                      : expect_line(test->space, line));
        }
    }
    if (!states_status) {
        passed &= report_result(test, part.heading, expect_status(test->space, "0"));
    }
    if (!passed) {
        fprintf(stderr, "$ %s\n%.4000s%.4000s", command, test->space->out, test->space->err);
        fail();
    }
}

static size_t find_next_heading(const case_file *test, size_t from) {
    while (from < test->line_count && skip_prefix(test->lines[from], "--- ") == nullptr) {
        from++;
    }
    return from;
}

static void run_section(case_file *test, section part) {
    char *heading = test->lines[part.heading];
    const char *rest;
    if ((rest = skip_prefix(heading, "--- file ")) != nullptr && !is_blank(rest)) {
        write_file(test, part, heading + (rest - heading));
    } else if ((rest = skip_prefix(heading, "--- run ")) != nullptr) {
        run_command(test, part, rest);
    } else {
        fail_with("%s:%zu: unknown section: %s", test->path, part.heading + 1, heading);
    }
}

static void run_case(void **state) {
    case_file *test = *state;
    section part = {0, find_next_heading(test, 0)};
    for (size_t i = 0; i < part.end; i++) {
        if (!is_skipped(test->lines[i])) {
            fail_with("%s:%zu: only comments go before the first section", test->path, i + 1);
        }
    }
    while (part.end < test->line_count) {
        part = (section){part.end, find_next_heading(test, part.end + 1)};
        run_section(test, part);
    }
    if (test->expectations == 0) {
        fail_with("%s expects nothing", test->path);
    }
}

static int open_case(void **state) {
    case_file *test = *state;
    test->text = read_file_text(test->path);
    if (test->text == nullptr) {
        return -1;
    }
    test->lines = calloc(strlen(test->text) + 1, sizeof *test->lines);
    if (test->lines == nullptr) {
        return -1;
    }
    char *rest = test->text;
    while ((test->lines[test->line_count] = text_next_line(&rest)) != nullptr) {
        test->line_count++;
    }
    test->space = workspace_create();
    return 0;
}

static int close_case(void **state) {
    case_file *test = *state;
    workspace_destroy(test->space);
    free(test->lines);
    free(test->text);
    return 0;
}

static bool is_case_file(const char *word) {
    const char *extension = strrchr(word, '.');
    return extension != nullptr && strcmp(extension, ".case") == 0 && access(word, R_OK) == 0;
}

static bool is_picked(const char *path, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (!is_case_file(argv[i]) && strstr(path, argv[i]) != nullptr) {
            return true;
        }
    }
    return argc == 1;
}

static int run_cases(case_file *cases, size_t count) {
    struct CMUnitTest *tests = count > 0 ? calloc(count, sizeof *tests) : nullptr;
    if (tests == nullptr) {
        fputs("there are no such cases\n", stderr);
        return 1;
    }
    for (size_t i = 0; i < count; i++) {
        tests[i] = (struct CMUnitTest){cases[i].path, run_case, open_case, close_case, &cases[i]};
    }
    int failures = _cmocka_run_group_tests("cases", tests, count, nullptr, nullptr);
    free(tests);
    return failures != 0;
}

int main(int argc, char **argv) {
    glob_t found = {};
    glob("tests/cases/*/*.case", 0, nullptr, &found);
    glob("tests/cases/*/*/*.case", GLOB_APPEND, nullptr, &found);
    case_file *cases = calloc(found.gl_pathc + (size_t)argc, sizeof *cases);
    if (cases == nullptr) {
        return 1;
    }
    size_t count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (is_picked(found.gl_pathv[i], argc, argv)) {
            cases[count++].path = found.gl_pathv[i];
        }
    }
    for (int i = 1; i < argc; i++) {
        if (is_case_file(argv[i])) {
            cases[count++].path = argv[i];
        }
    }
    int status = run_cases(cases, count);
    free(cases);
    globfree(&found);
    return status;
}
