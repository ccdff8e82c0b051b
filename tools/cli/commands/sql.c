#include <math.h>

#include "tools/cli/base/progress.h"
#include "tools/cli/shared/resolver.h"
#include "tools/cli/shared/values.h"
#include "tools/report/report.h"
#include "tools/report/unicode.h"

static const option_spec csv_option = {"csv", 0, nullptr, "print CSV, for a spreadsheet"};

static void begin_table(tenon_tables *tables, table *rows) {
    for (uint32_t i = 0; i < tenon_tables_column_count(tables); i++) {
        add_cell(rows, STYLE_BOLD, get_cell(tables, i).column);
    }
    end_row(rows);
}

static void add_table_row(tenon_tables *tables, table *rows) {
    for (uint32_t i = 0; i < tenon_tables_column_count(tables); i++) {
        tenon_cell cell = get_cell(tables, i);
        if (cell.type == TENON_CELL_NUMBER && fabs(cell.number) < 1e15) {
            put_value(begin_cell(rows, CELL_LEFT), STYLE_NORMAL, nullptr,
                      &(tenon_value){.type = TENON_NUMBER, .number = cell.number});
        } else {
            add_cell(rows, STYLE_NORMAL, cell.text);
        }
    }
    end_row(rows);
}

// CSV has no escapes, so a control character becomes '?'. Returns the number of bytes consumed.
static size_t put_csv_character(const char *text) {
    uint32_t c;
    size_t size = decode_character(text, strnlen(text, 4), &c);
    if (((c < 0xA0 && tn_is_unprintable(c)) && c != '\t' && c != '\r' && c != '\n') ||
        c == REPLACEMENT_CHARACTER) {
        put_char(output, '?');
    } else {
        put_text(output, c == '"' ? "\"" : "");
        put_bytes(output, text, size);
    }
    return size;
}

// An apostrophe before text that starts like a formula prevents CSV injection. Some spreadsheets
// split at a semicolon or a tab, so text that contains one is quoted too.
static void put_csv_text(const char *text) {
    const char *start = text + strspn(text, " \n");
    bool looks_like_formula = *start != '\0' && strchr("=+-@\t\r", *start) != nullptr;
    bool is_quoted = text[0] == '\0' || text[strcspn(text, ",;\"\t\r\n")] != '\0';
    put_text(output, is_quoted ? "\"" : "");
    put_text(output, looks_like_formula ? "'" : "");
    while (*text != '\0') {
        text += put_csv_character(text);
    }
    put_text(output, is_quoted ? "\"" : "");
}

static void print_csv_header(tenon_tables *tables) {
    for (uint32_t i = 0; i < tenon_tables_column_count(tables); i++) {
        put_text(output, i > 0 ? "," : "");
        put_csv_text(get_cell(tables, i).column);
    }
    put_char(output, '\n');
}

static void print_csv_row(tenon_tables *tables) {
    uint32_t count = tenon_tables_column_count(tables);
    for (uint32_t i = 0; i < count; i++) {
        tenon_cell cell = get_cell(tables, i);
        put_text(output, i > 0 ? "," : "");
        if (isfinite(cell.number)) {
            put_text(output, cell.text);
        } else if (cell.type != TENON_CELL_NULL || count == 1) { // or the line would be blank
            put_csv_text(cell.text);
        }
    }
    put_char(output, '\n');
}

static cli_status print_result(const command_line *line, tenon_tables *tables) {
    tenon_error error;
    begin_progress();
    tenon_status status = tenon_tables_query(tables, line->operands[1], &error);
    status = status == TENON_OK ? tenon_tables_next_row(tables, &error) : status;
    end_progress();
    if (status != TENON_OK && status != TENON_EMPTY) {
        return report_status(status, &error);
    }
    if (has_option(line, &json_option)) {
        return report_status(write_sql_report(json_output, tables, status == TENON_OK, &error),
                             &error);
    }
    bool is_csv = has_option(line, &csv_option);
    table rows = {};
    is_csv ? print_csv_header(tables) : begin_table(tables, &rows);
    for (; status == TENON_OK; status = tenon_tables_next_row(tables, &error)) {
        is_csv ? print_csv_row(tables) : add_table_row(tables, &rows);
        flush_output_if_full();
    }
    if (!is_csv) {
        print_table(&rows);
    }
    return report_status(status == TENON_EMPTY ? TENON_OK : status, &error);
}

static cli_status query_data(const command_line *line, resolver *work) {
    return with_tables(line, work, 2, print_result);
}

static cli_status run_sql(const command_line *line) {
    if (has_option(line, &csv_option) && has_option(line, &json_option)) {
        return USAGE_ERROR(line, "'--csv' and '--json' can't be used together");
    }
    return run_with_resolver(line, query_data);
}

const command sql_command = {
    .name = "sql",
    .operands = "DATA QUERY [-]",
    .min_operands = 2,
    .max_operands = 3,
    .options = OPTIONS(&csv_option, ANALYSIS_OPTIONS),
    .summary = "query items and outcomes in SQL",
    .details = "Runs one SQLite statement, which may only read. The tables are items, tags,\n"
               "stats, members, bases, points, mounts, conflicts, requirements, modifiers,\n"
               "recipes, recipe_inputs, fits, assemblies, outcomes and equipped_stats; only those\n"
               "that the query uses are filled. The outcomes are those of every default build and\n"
               "single attachment or, with '-', of the assemblies on standard input, one a line.",
    .examples = "tenon sql data \"select item, value from outcomes where stat = 'dps'\"\n"
                "tenon sql data 'select * from modifiers' --csv > modifiers.csv\n"
                "tenon sql data 'select sql from sqlite_schema' --csv",
    .run = run_sql,
};
