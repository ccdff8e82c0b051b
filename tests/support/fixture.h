// Shared support for the C API tests: compiled definitions, wrappers of common calls, and an
// allocator that counts and injects failures. Each function fails the running test on error.
#ifndef TESTS_SUPPORT_FIXTURE_H
#define TESTS_SUPPORT_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <tenon/compiler.h>
#include <tenon/tenon.h>

// A small pack that uses every feature.
#define FIXTURE_PACK "tests/support/fixture.yaml"

#define assert_status(call, expected)                                                              \
    assert_string_equal(tenon_status_name(call), tenon_status_name(expected))
#define assert_ok(call) assert_status(call, TENON_OK)

// cmocka's comparison has only float precision.
#define assert_near(number, expected) assert_near_at(number, expected, __FILE__, __LINE__)
void assert_near_at(double number, double expected, const char *file, int line);

#define assert_assembly(assembly, text) assert_string_equal(fixture_text(assembly).chars, text)

// An open database, with one of each object made from it.
typedef struct fixture {
    tenon_build *build;
    tenon_db *db;
    tenon_assembly *assembly;
    tenon_assembly *spare;
    tenon_context *context;
    tenon_outcome *outcome;
    tenon_fusion *fusion;
} fixture;

fixture *fixture_from_db(tenon_db *db); // takes ownership of `db`
fixture *fixture_from_path(const char *path);
fixture *fixture_from_paths(const char *const *paths, uint32_t count);
fixture *fixture_from_yaml(const char *yaml);
void fixture_destroy(fixture *f);
void fixture_print_diagnostics(const tenon_build *build);

// A cmocka test whose state is a new fixture of FIXTURE_PACK.
#define fixture_test(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)
int fixture_setup(void **state);
int fixture_teardown(void **state);

// Ids by name.
uint32_t fixture_item(const fixture *f, const char *name);
uint32_t fixture_stat(const fixture *f, const char *name);
uint32_t fixture_point(const fixture *f, const char *item, const char *name);

void fixture_parse(tenon_assembly *assembly, const char *text);

// Parses into the fixture's assembly, and resolves that in its context.
void fixture_resolve(fixture *f, const char *text);
double fixture_number(fixture *f, uint32_t part, const char *stat);

typedef struct assembly_text {
    char chars[8192];
} assembly_text;

// The canonical text, or "" for an assembly with no root.
assembly_text fixture_text(const tenon_assembly *assembly);

// A single-threaded allocator. It also checks that each block is freed with its allocated size.
typedef struct tracked_memory {
    tenon_allocator allocator;
    size_t requests;        // to allocate or resize, including the failed one
    size_t failing_request; // the request that fails, counting from 1; 0 for none
    size_t live_blocks;
} tracked_memory;

void tracked_memory_start(tracked_memory *memory, size_t failing_request);
bool has_allocation_failed(const tracked_memory *memory);

#endif
