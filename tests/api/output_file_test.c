// The library's write calls: files that they must not replace, and replacing an SQLite database.
#include <sqlite3.h>
#include <unistd.h>

#include <tenon/pipeline.h>

#include "tests/support/fixture.h"
#include "tests/support/reading.h"

static void test_reject_unread_source(void **state) {
    reading_write(*state, "items.yaml", "items: {club: {}}");
    reading_write(*state, "other.KV", "items { }");
    assert_int_equal(symlink("other.KV", "link.cache"), 0);
    tenon_build_options options = {.size = sizeof options,
                                   .source_count = 1,
                                   .sources = (const char *[]){"items.yaml"},
                                   .cache = "link.cache"};
    tenon_build *build;
    assert_ok(tenon_compile(&options, &build, nullptr));
    tenon_cache_report report = {.size = sizeof report};
    assert_ok(tenon_build_cache_report(build, &report));
    assert_non_null(strstr(report.problem, "is a source file"));
    assert_int_equal(tenon_build_write(build, "other.KV", nullptr), TENON_CANNOT_WRITE);
    assert_int_equal(tenon_depfile_write(build, "other.KV", "db", nullptr), TENON_CANNOT_WRITE);
    assert_int_equal(tenon_write_file(nullptr, "link.cache", "x", 1, nullptr), TENON_CANNOT_WRITE);
    char *text = read_file_text("other.KV");
    assert_string_equal(text, "items { }");
    free(text);
    tenon_build_destroy(build);
}

static sqlite3 *open_database(const char *path, const char *sql) {
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    return db;
}

static void assert_query_result(sqlite3 *db, const char *sql, const char *expected) {
    sqlite3_stmt *query;
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &query, nullptr), SQLITE_OK);
    assert_int_equal(sqlite3_step(query), SQLITE_ROW);
    assert_string_equal((const char *)sqlite3_column_text(query, 0), expected);
    sqlite3_finalize(query);
}

static void assert_exported_tables() {
    sqlite3 *db = open_database("tables", "");
    assert_query_result(db, "pragma integrity_check", "ok");
    assert_query_result(db, "select count(*) from items", "1");
    sqlite3_close(db);
}

// `sql` leaves a log or a journal beside the database for as long as the connection is open.
static void export_over_connection(reading_bench *bench, const char *sql) {
    reading_write(bench, "items.yaml", "items: {club: {}}");
    sqlite3 *old = open_database("tables", sql);
    workspace_run(bench->space, "ln -s tables link && tenon export items.yaml -o link && ls", "");
    assert_int_equal(bench->space->status, 0);
    assert_null(strstr(bench->space->out, "tables-"));
    assert_exported_tables();
    assert_query_result(old, "select x from old", "7");
    sqlite3_close(old);
    assert_exported_tables();
}

static void test_export_over_open_wal(void **state) {
    export_over_connection(
        *state, "pragma journal_mode = wal; create table old(x); insert into old values (7)");
}

static void test_export_over_open_journal(void **state) {
    export_over_connection(*state, "create table old(x); begin; insert into old values (7)");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, reading_set_up, reading_tear_down)

int main() {
    const struct CMUnitTest tests[] = {
        TEST(test_reject_unread_source),
        TEST(test_export_over_open_wal),
        TEST(test_export_over_open_journal),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
