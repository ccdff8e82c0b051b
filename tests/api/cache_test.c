// The cache, through the C API: what it reuses, and that no state of its file changes a result.
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/read/read.h"
#include "tests/support/fixture.h"
#include "tests/support/random.h"
#include "tests/support/workspace.h"

typedef struct project {
    workspace *space;
    char *cache;
    const char *directory;
    tenon_build_options options;
} project;

static void run_shell(project *p, const char *command) {
    workspace_run(p->space, command, "");
    assert_int_equal(p->space->status, 0);
}

// Three files, a warning, and two models of one hull each.
static int set_up(void **state) {
    project *p = calloc(1, sizeof *p);
    assert_non_null(p);
    p->space = workspace_create();
    p->directory = p->space->directory;
    p->cache = text_printf("%s/build.cache", p->directory);
    p->options = (tenon_build_options){
        .size = sizeof p->options, .sources = &p->directory, .source_count = 1, .threads = 1};
    run_shell(p, "for n in 7 11; do seq 40 | awk -v n=$n '{ print \"v\", $1, $1 * $1 % n, $1 % 5;"
                 "print \"v 0 0 9\\nv 0 9 0\\nf -1 -2 -3\" }' > m$n.obj; done;"
                 "echo 'items: {a: {model: m7.obj}, b: {model: m11.obj, mounts: [none]}}' > a.yaml;"
                 "echo 'items { c { label C } }' > c.kv; echo '{\"items\": {\"d\": {}}}' > d.json");
    *state = p;
    return 0;
}

static int tear_down(void **state) {
    project *p = *state;
    workspace_destroy(p->space);
    free(p->cache);
    free(p);
    return 0;
}

static tenon_build *compile_sources(const project *p, const char *cache) {
    tenon_build_options options = p->options;
    options.cache = cache;
    tenon_build *build = nullptr;
    tenon_compile(&options, &build, nullptr);
    return build;
}

static void assert_same_result(const tenon_build *build, const tenon_build *clean) {
    size_t sizes[2];
    const void *output = tenon_build_output(build, &sizes[0]);
    const void *expected = tenon_build_output(clean, &sizes[1]);
    assert_non_null(expected);
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(output, expected, sizes[1]);
    assert_int_equal(tenon_diagnostic_count(build), tenon_diagnostic_count(clean));
    for (uint32_t i = 0; i < tenon_diagnostic_count(clean); i++) {
        tenon_diagnostic a = {.size = sizeof a};
        tenon_diagnostic b = a;
        assert_ok(tenon_diagnostic_get(build, i, &a));
        assert_ok(tenon_diagnostic_get(clean, i, &b));
        assert_string_equal(a.message, b.message);
        assert_string_equal(a.file, b.file);
        assert_true(a.line == b.line && a.column == b.column);
    }
}

// Builds with the cache and without, and compares. Of the problem, only whether there was one
// lasts.
static tenon_cache_report rebuild_sources(const project *p) {
    tenon_build *clean = compile_sources(p, nullptr);
    tenon_build *build = compile_sources(p, p->cache);
    assert_same_result(build, clean);
    tenon_cache_report report = {.size = sizeof report};
    assert_ok(tenon_build_cache_report(build, &report));
    report.problem = report.problem ? "" : nullptr;
    tenon_build_destroy(build);
    tenon_build_destroy(clean);
    return report;
}

#define assert_reuses(p, files, models, hulls)                                                     \
    do {                                                                                           \
        tenon_cache_report report = rebuild_sources(p);                                            \
        assert_false(report.is_unchanged || report.problem);                                       \
        assert_int_equal(report.files_reused, files);                                              \
        assert_int_equal(report.models_reused, models);                                            \
        assert_int_equal(report.hulls_reused, hulls);                                              \
        assert_true(rebuild_sources(p).is_unchanged);                                              \
    } while (0)

static sqlite3 *run_sql(const project *p, const char *sql) {
    sqlite3 *db = nullptr;
    assert_int_equal(sqlite3_open(p->cache, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    return db;
}

static size_t get_cache_size(const project *p) {
    struct stat status;
    assert_int_equal(stat(p->cache, &status), 0);
    return (size_t)status.st_size;
}

static void test_rebuilds_only_changed_inputs(void **state) {
    project *p = *state;
    assert_reuses(p, 0, 0, 0);
    run_shell(p, "sed -i s/C/Sea/ c.kv");
    assert_reuses(p, 2, 2, 2);
    run_shell(p, "sed -i 's/^v 40 /v 41 /' m7.obj");
    assert_reuses(p, 3, 1, 1);
    run_shell(p, "mkdir sub && mv d.json sub/e.json");
    assert_reuses(p, 3, 2, 2);
    p->options.max_vertices = 6;
    assert_reuses(p, 3, 2, 0);
    p->options.kv_escapes = 1;
    assert_reuses(p, 2, 2, 2);
    p->options.strip = 1;
    assert_reuses(p, 3, 2, 2);
    p->options.threads = 3;
    assert_true(rebuild_sources(p).is_unchanged);
}

static void test_caches_work_of_failed_build(void **state) {
    project *p = *state;
    run_shell(p, "echo 'items: {e: {extends: nothing}}' > e.yaml");
    tenon_build_destroy(compile_sources(p, p->cache));
    run_shell(p, "rm e.yaml");
    assert_reuses(p, 3, 2, 2);
}

static void test_replaces_corrupt_rows_and_other_layouts(void **state) {
    static const char SWAP_ROWS[] =
        "CREATE TEMP TABLE old AS SELECT * FROM entries; UPDATE entries SET (checksum, bytes) ="
        "(SELECT checksum, bytes FROM old WHERE old.key != entries.key)";
    static const char *const DAMAGE[] = {"UPDATE entries SET bytes = CAST(bytes || 'x' AS BLOB)",
                                         "UPDATE entries SET bytes = NULL",
                                         "UPDATE entries SET bytes = 7, checksum = 'text'",
                                         SWAP_ROWS,
                                         "DROP TABLE entries",
                                         "DELETE FROM entries; ALTER TABLE uses DROP COLUMN size",
                                         "PRAGMA user_version = 0"};
    project *p = *state;
    rebuild_sources(p);
    for (size_t i = 0; i < sizeof DAMAGE / sizeof *DAMAGE; i++) {
        sqlite3_close(run_sql(p, DAMAGE[i]));
        assert_reuses(p, 0, 0, 0);
    }
}

// Most of a small file is zeros that nothing reads, so the flips go to bytes that are in use. Bytes
// 68 to 71 name the file's owner: with another name there, it is another program's.
static void test_recovers_from_truncation_and_bit_flips(void **state) {
    project *p = *state;
    rebuild_sources(p);
    size_t size = get_cache_size(p);
    char *original = malloc(size);
    FILE *file = open_file(p->cache, "rb");
    assert_int_equal(fread(original, 1, size, file), size);
    fclose(file);
    random_state random = {6};
    for (uint32_t round = 0; round < 150; round++) {
        size_t at;
        do {
            at = draw_random_below(&random, round % 4 == 0 ? 68 : (uint32_t)size);
        } while (at >= 68 && (original[at] == 0 || at < 72));
        char before = original[at];
        original[at] = (char)(before ^ 1 << draw_random_below(&random, 8));
        workspace_write(p->space, "build.cache", original, round % 5 == 0 ? at : size);
        original[at] = before;
        assert_null(rebuild_sources(p).problem);
        assert_true(rebuild_sources(p).is_unchanged);
    }
    free(original);
}

static void test_preserves_foreign_database(void **state) {
    project *p = *state;
    sqlite3_close(run_sql(p, "CREATE TABLE entries (key, checksum, bytes)"));
    run_shell(p, "cp build.cache copy");
    assert_non_null(rebuild_sources(p).problem);
    run_shell(p, "cmp build.cache copy");
}

static void test_builds_without_write_lock(void **state) {
    project *p = *state;
    rebuild_sources(p);
    sqlite3 *writer = run_sql(p, "BEGIN IMMEDIATE; DELETE FROM entries");
    assert_true(rebuild_sources(p).is_unchanged);
    sqlite3_close(writer);
}

typedef struct sharer {
    project own;
    pthread_t thread;
    tenon_build *builds[8];
} sharer;

static void *build_with_each_cap(void *context) {
    sharer *self = context;
    for (uint32_t i = 0; i < 8; i++) {
        self->own.options.max_vertices = 4 + i;
        self->builds[i] = compile_sources(&self->own, self->own.cache);
    }
    return nullptr;
}

static void test_shares_file_between_builds(void **state) {
    project *p = *state;
    sharer sharers[4];
    for (uint32_t i = 0; i < 4; i++) {
        sharers[i].own = *p;
        sharers[i].own.options.threads = 2;
        assert_int_equal(
            pthread_create(&sharers[i].thread, nullptr, build_with_each_cap, &sharers[i]), 0);
    }
    for (uint32_t i = 0; i < 4; i++) {
        pthread_join(sharers[i].thread, nullptr);
    }
    for (uint32_t cap = 0; cap < 8; cap++) {
        p->options.max_vertices = 4 + cap;
        tenon_build *clean = compile_sources(p, nullptr);
        for (uint32_t i = 0; i < 4; i++) {
            assert_same_result(sharers[i].builds[cap], clean);
            tenon_build_destroy(sharers[i].builds[cap]);
        }
        tenon_build_destroy(clean);
        assert_true(rebuild_sources(p).is_unchanged);
    }
}

// With no cache, with a part of it in use, and with all of it.
static void test_returns_out_of_memory(void **state) {
    project *p = *state;
    run_shell(p, "seq 3000 | sed 's/.*/  i&: {label: x}/; 1i items:' > many.yaml");
    for (int round = 0; round < 3; round++) {
        p->options.strip = round > 0;
        tenon_build *build = nullptr;
        for (size_t failing_request = 1; !build; failing_request++) {
            tracked_memory memory;
            tracked_memory_start(&memory, failing_request);
            p->options.allocator = &memory.allocator;
            build = compile_sources(p, p->cache);
            assert_true(!build == has_allocation_failed(&memory));
            tenon_build_destroy(build);
            assert_int_equal(memory.live_blocks, 0);
        }
        p->options.allocator = nullptr;
        assert_true(rebuild_sources(p).is_unchanged);
    }
}

// ---- Below the API ----

static void assert_same_tree(const tn_node *a, const tn_node *b) {
    assert_true(a->kind == b->kind && a->flags == b->flags && a->length == b->length);
    assert_true(a->location == b->location && a->key_location == b->key_location);
    assert_true(a->key ? b->key && tn_text_equals(tn_get_node_key(a), tn_get_node_key(b))
                       : !b->key);
    if (a->kind == TN_SCALAR) {
        assert_true(b->text && tn_text_equals(tn_get_node_text(a), tn_get_node_text(b)));
        return;
    }
    for (uint32_t i = 0; i < a->length; i++) {
        assert_same_tree(&a->children[i], &b->children[i]);
    }
}

static void test_round_trips_trees(void **state) {
    project *p = *state;
    run_shell(
        p,
        "long=$(seq -s x 200); : > empty.yaml;"
        "printf '%s\\n' 'a: &x {b: ~, \"c\\td\": \"\", e: , f: [[], {}, [g]]}' 'h: {<<: *x}'"
        " 'i: |' '  j' \"$long: $long\" \"# $long\" \"k: [$(seq -s , 300)]\" --- 'l:' > odd.yaml;"
        "echo \"a { b \\\"$long\\\" b null c { } }\" > odd.kv;"
        // These aliases stand for so much that the file is not worth keeping.
        "printf '%s\\n' \"a: &a [$(seq -s , 99)]\" \"b: [$(yes '*a,' | head -99 | xargs)]\" > "
        "wide.yaml");
    tn_arena arena = {};
    assert_ok(tn_memory_init(&arena.memory, nullptr));
    tn_diagnostics log = {.arena = &arena};
    tn_reading parsed = tn_read_sources(&p->options, &log);
    for (uint32_t round = 0; round < 2; round++) {
        const char *problem;
        tn_cache *cache = tn_cache_create(&arena, tn_store_open(p->cache, &problem));
        tn_source_scan survey = tn_scan_sources(&p->options, cache, &log);
        tn_reading recalled = tn_finish_reading(&survey, &log);
        assert_null(tn_cache_save(cache));
        tn_store_close(cache->store);
        assert_int_equal(cache->reuse_counts[TN_CACHED_TREE], round * 6);
        assert_int_equal(recalled.documents.count, 7);
        for (uint32_t i = 0; i < parsed.documents.count; i++) {
            assert_same_tree(&parsed.documents.data[i].root, &recalled.documents.data[i].root);
        }
    }
    assert_int_equal(log.list.count, 0);
    tn_arena_release(&arena);
}

static bool use_entry(const project *p, uint64_t other_compiler, uint64_t digest, tn_text bytes) {
    tn_arena arena = {};
    assert_ok(tn_memory_init(&arena.memory, nullptr));
    const char *problem;
    tn_cache *cache = tn_cache_create(&arena, tn_store_open(p->cache, &problem));
    cache->compiler_fingerprint += other_compiler;
    size_t size;
    bool is_there = tn_cache_get(cache, &arena, TN_CACHED_HULL, digest, &size) != nullptr;
    if (bytes.data) {
        tn_cache_put(cache, &arena, TN_CACHED_HULL, digest, bytes);
    }
    assert_null(tn_cache_save(cache));
    tn_store_close(cache->store);
    tn_arena_release(&arena);
    return is_there;
}

static void test_isolates_entries_by_compiler(void **state) {
    assert_false(use_entry(*state, 0, 1, tn_make_text("bytes")));
    assert_true(use_entry(*state, 0, 1, (tn_text){}));
    assert_false(use_entry(*state, 1, 1, (tn_text){}));
}

static void test_evicts_old_entries(void **state) {
    project *p = *state;
    size_t size = (size_t)TN_STORE_MAX_UNUSED_BYTES / 4;
    char *bytes = calloc(1, size);
    for (uint64_t i = 0; i < 7; i++) {
        use_entry(p, 0, i, (tn_text){bytes, size});
    }
    free(bytes);
    assert_in_range(get_cache_size(p), 5 * size, 5 * size + size / 8);
    assert_false(use_entry(p, 0, 1, (tn_text){}));
    assert_true(use_entry(p, 0, 2, (tn_text){}));

    char *aging =
        text_printf("UPDATE uses SET build = build - %d WHERE build < 7", TN_STORE_MAX_UNUSED_AGE);
    sqlite3_close(run_sql(p, aging));
    free(aging);
    use_entry(p, 0, 7, tn_make_text("small"));
    assert_false(use_entry(p, 0, 5, (tn_text){}));
    assert_true(use_entry(p, 0, 6, (tn_text){}));
}

#define project_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main() {
    const struct CMUnitTest tests[] = {
        project_test(test_rebuilds_only_changed_inputs),
        project_test(test_caches_work_of_failed_build),
        project_test(test_replaces_corrupt_rows_and_other_layouts),
        project_test(test_recovers_from_truncation_and_bit_flips),
        project_test(test_preserves_foreign_database),
        project_test(test_builds_without_write_lock),
        project_test(test_shares_file_between_builds),
        project_test(test_returns_out_of_memory),
        project_test(test_round_trips_trees),
        project_test(test_isolates_entries_by_compiler),
        project_test(test_evicts_old_entries),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
