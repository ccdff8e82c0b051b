// Checks definitions against a table of expected values: table_test [DATA TABLE.tsv]
//
// The table's columns are assembly, stat and value, under a line of headings. A number must agree
// within 1e-5, relative or absolute. Flags are a sorted list with commas, or "-" for none.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <jansson.h>

#include "tests/support/workspace.h"

#define TOLERANCE 1e-5

enum {
    ASSEMBLY,
    STAT,
    VALUE,
    COLUMN_COUNT
};

typedef struct row {
    const char *cells[COLUMN_COUNT];
} row;

typedef struct table {
    char *text;
    row *rows;
    size_t count;
} table;

static const char *data_path = "tests/integration/table";
static const char *table_path = "tests/integration/table/expected.tsv";

static table read_table() {
    table read = {.text = read_file_text(table_path)};
    if (read.text == nullptr) {
        fail_with("cannot read %s", table_path);
    }
    read.rows = test_calloc(strlen(read.text) / COLUMN_COUNT + 1, sizeof(row));
    char *rest = read.text;
    text_next_line(&rest);
    for (char *line; (line = text_next_line(&rest)) != nullptr; read.count++) {
        char *cells = nullptr;
        for (size_t column = 0; column < COLUMN_COUNT; column++) {
            const char *cell = strtok_r(column == 0 ? line : nullptr, "\t", &cells);
            if (cell == nullptr) {
                fail_with("%s:%zu: a cell is missing", table_path, read.count + 2);
            }
            read.rows[read.count].cells[column] = cell;
        }
    }
    return read;
}

static bool starts_assembly(const table *expected, size_t index) {
    return index == 0 || strcmp(expected->rows[index].cells[ASSEMBLY],
                                expected->rows[index - 1].cells[ASSEMBLY]) != 0;
}

// Leaves one line of JSON for each run of rows with the same assembly.
static void show_assemblies(workspace *space, const table *expected) {
    char *input = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&input, &size);
    for (size_t i = 0; i < expected->count; i++) {
        if (starts_assembly(expected, i)) {
            fprintf(stream, "%s\n", expected->rows[i].cells[ASSEMBLY]);
        }
    }
    assert_int_equal(fclose(stream), 0);
    char *data = realpath(data_path, nullptr);
    if (data == nullptr) {
        fail_with("cannot find %s", data_path);
    }
    assert_int_equal(setenv("TABLE_DATA", data, 1), 0);
    workspace_run(space, "tenon show \"$TABLE_DATA\" - --all --json", input);
    assert_string_equal(space->err, "");
    free(data);
    free(input);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static char *format_flags(const json_t *flags) {
    size_t count = json_array_size(flags);
    const char **names = test_calloc(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = json_string_value(json_array_get(flags, i));
    }
    qsort(names, count, sizeof *names, compare_names);
    char *text = text_printf("%s", count > 0 ? names[0] : "-");
    for (size_t i = 1; i < count; i++) {
        char *longer = text_printf("%s,%s", text, names[i]);
        free(text);
        text = longer;
    }
    test_free(names);
    return text;
}

static char *format_cell(const json_t *value) {
    return value == nullptr        ? text_printf("no such stat")
           : json_is_array(value)  ? format_flags(value)
           : json_is_string(value) ? text_printf("%s", json_string_value(value))
                                   : json_dumps(value, JSON_ENCODE_ANY);
}

static bool is_close(double number, const char *cell) {
    char *end;
    double expected_value = strtod(cell, &end);
    return *end == '\0' &&
           fabs(number - expected_value) <= TOLERANCE * fmax(1, fabs(expected_value));
}

static bool is_row_correct(const row *expected_value, const json_t *answer) {
    const json_t *error = json_object_get(answer, "error");
    const json_t *value =
        json_object_get(json_object_get(answer, "stats"), expected_value->cells[STAT]);
    char *found = format_cell(error != nullptr ? error : value);
    bool holds = json_is_number(value)
                     ? is_close(json_number_value(value), expected_value->cells[VALUE])
                     : value != nullptr && strcmp(found, expected_value->cells[VALUE]) == 0;
    if (!holds) {
        print_error("%s: %s should be %s; found %s\n", expected_value->cells[ASSEMBLY],
                    expected_value->cells[STAT], expected_value->cells[VALUE], found);
    }
    free(found);
    return holds;
}

static void test_matches_every_row(void **) {
    table expected = read_table();
    assert_int_not_equal(expected.count, 0);
    workspace *space = workspace_create();
    show_assemblies(space, &expected);
    char *answers = space->out;
    json_t *answer = nullptr;
    size_t wrong = 0;
    for (size_t i = 0; i < expected.count; i++) {
        if (starts_assembly(&expected, i)) {
            json_decref(answer);
            answer = json_loads(text_next_line(&answers), JSON_DECODE_INT_AS_REAL, nullptr);
            assert_non_null(answer);
        }
        wrong += !is_row_correct(&expected.rows[i], answer);
    }
    print_message("%zu of %zu rows hold\n", expected.count - wrong, expected.count);
    json_decref(answer);
    workspace_destroy(space);
    test_free(expected.rows);
    free(expected.text);
    assert_int_equal(wrong, 0);
}

int main(int argc, char **argv) {
    if (argc == 3) {
        data_path = argv[1];
        table_path = argv[2];
    } else if (argc != 1) {
        fputs("usage: table_test [DATA TABLE.tsv]\n", stderr);
        return 2;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_matches_every_row)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
