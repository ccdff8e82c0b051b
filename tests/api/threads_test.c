// Many readers of one database, and many compilers at once. `make test-races` runs this under
// ThreadSanitizer.
#include <pthread.h>

#include "tests/support/fixture.h"
#include "tests/support/output_hash.h"

enum {
    THREADS = 6
};

typedef struct job {
    const fixture *shared;
    uint64_t result;
} job;

static void expect_from_every_thread(const fixture *f, void *(*work)(void *), uint64_t expected) {
    pthread_t threads[THREADS];
    job jobs[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (job){f, 0};
        assert_int_equal(pthread_create(&threads[i], nullptr, work, &jobs[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], nullptr), 0);
    }
    assert_int_not_equal(expected, 0);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(jobs[i].result, expected);
    }
}

static void *read_everything(void *data) {
    job *mine = data;
    mine->result = compute_output_hash(mine->shared->db);
    return nullptr;
}

static void test_shares_database_between_threads(void **state) {
    const fixture *f = *state;
    expect_from_every_thread(f, read_everything, compute_output_hash(f->db));
}

static void *resolve_the_shared_assembly(void *data) {
    job *mine = data;
    const fixture *f = mine->shared;
    tenon_outcome *outcome = nullptr;
    double damage = 0;
    bool is_read =
        tenon_outcome_create(f->db, nullptr, &outcome) == TENON_OK &&
        tenon_resolve_against(outcome, f->assembly, f->assembly, f->context, nullptr) == TENON_OK &&
        tenon_read_number(outcome, TENON_ROOT, tenon_find_stat(f->db, "damage"), &damage) ==
            TENON_OK;
    mine->result = is_read ? (uint64_t)damage : 0;
    tenon_outcome_destroy(outcome);
    return nullptr;
}

static void test_shares_assembly_and_context_between_threads(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "rifle+coil_barrel");
    expect_from_every_thread(f, resolve_the_shared_assembly, 24 + 6);
}

static void *compile_on_several_threads(void *data) {
    job *mine = data;
    const char *source = "data";
    tenon_build_options options = {
        .size = sizeof options, .source_count = 1, .sources = &source, .threads = 4};
    tenon_build *build = nullptr;
    tenon_db *db = nullptr;
    size_t size = 0;
    if (tenon_compile(&options, &build, nullptr) == TENON_OK) {
        const void *bytes = tenon_build_output(build, &size);
        mine->result = tenon_db_open(bytes, size, nullptr, &db, nullptr) == TENON_OK
                           ? tenon_db_checksum(db)
                           : 0;
    }
    tenon_db_close(db);
    tenon_build_destroy(build);
    return nullptr;
}

static void test_builds_identically_in_parallel(void **state) {
    const fixture *f = *state;
    expect_from_every_thread(f, compile_on_several_threads, tenon_db_checksum(f->db));
}

static int open_samples(void **state) {
    *state = fixture_from_path("data");
    return 0;
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_shares_database_between_threads, open_samples,
                                        fixture_teardown),
        cmocka_unit_test_setup_teardown(test_shares_assembly_and_context_between_threads,
                                        open_samples, fixture_teardown),
        cmocka_unit_test_setup_teardown(test_builds_identically_in_parallel, open_samples,
                                        fixture_teardown),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
