#include "fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "workspace.h"

void assert_near_at(double number, double expected, const char *file, int line) {
    if (!(fabs(number - expected) <= 1e-9 * fmax(1, fabs(expected)))) {
        print_error("%.17g is not %.17g\n", number, expected);
        _fail(file, line);
    }
}

void fixture_print_diagnostics(const tenon_build *build) {
    for (uint32_t i = 0; build && i < tenon_diagnostic_count(build); i++) {
        tenon_diagnostic found = {.size = sizeof found};
        assert_ok(tenon_diagnostic_get(build, i, &found));
        print_error("%s:%u:%u: %s\n%s\n", found.file, found.line, found.column, found.message,
                    found.excerpt);
    }
}

fixture *fixture_from_db(tenon_db *db) {
    fixture *f = test_calloc(1, sizeof *f);
    f->db = db;
    assert_ok(tenon_assembly_create(db, nullptr, &f->assembly));
    assert_ok(tenon_assembly_create(db, nullptr, &f->spare));
    assert_ok(tenon_context_create(db, nullptr, &f->context));
    assert_ok(tenon_outcome_create(db, nullptr, &f->outcome));
    assert_ok(tenon_fusion_create(db, nullptr, &f->fusion));
    return f;
}

fixture *fixture_from_paths(const char *const *paths, uint32_t count) {
    const char *path = paths[0];
    tenon_build_options options = {.size = sizeof options, .source_count = count, .sources = paths};
    tenon_build *build = nullptr;
    tenon_error error;
    if (tenon_compile(&options, &build, &error) != TENON_OK) {
        fixture_print_diagnostics(build);
        fail_msg("%s: %s", path, error.message);
    }
    size_t size = 0;
    const void *bytes = tenon_build_output(build, &size);
    tenon_db *db = nullptr;
    if (tenon_db_open(bytes, size, nullptr, &db, &error) != TENON_OK) {
        fail_msg("%s: %s", path, error.message);
    }
    fixture *f = fixture_from_db(db);
    f->build = build;
    return f;
}

fixture *fixture_from_path(const char *path) {
    return fixture_from_paths(&path, 1);
}

// The file stays behind if it does not compile, for the diagnostics to point at.
fixture *fixture_from_yaml(const char *yaml) {
    workspace *space = workspace_create();
    workspace_write(space, "pack.yaml", yaml, strlen(yaml));
    char *path = text_printf("%s/pack.yaml", space->directory);
    fixture *f = fixture_from_path(path);
    free(path);
    workspace_destroy(space);
    return f;
}

void fixture_destroy(fixture *f) {
    tenon_fusion_destroy(f->fusion);
    tenon_outcome_destroy(f->outcome);
    tenon_context_destroy(f->context);
    tenon_assembly_destroy(f->spare);
    tenon_assembly_destroy(f->assembly);
    tenon_db_close(f->db);
    tenon_build_destroy(f->build);
    test_free(f);
}

int fixture_setup(void **state) {
    *state = fixture_from_path(FIXTURE_PACK);
    return 0;
}

int fixture_teardown(void **state) {
    fixture_destroy(*state);
    return 0;
}

static uint32_t require_id(uint32_t id, const char *name) {
    if (id == TENON_NONE) {
        fail_msg("'%s' is not in the database", name);
    }
    return id;
}

uint32_t fixture_item(const fixture *f, const char *name) {
    return require_id(tenon_find_item(f->db, name), name);
}

uint32_t fixture_stat(const fixture *f, const char *name) {
    return require_id(tenon_find_stat(f->db, name), name);
}

uint32_t fixture_point(const fixture *f, const char *item, const char *name) {
    return require_id(tenon_find_point(f->db, fixture_item(f, item), name), name);
}

void fixture_parse(tenon_assembly *assembly, const char *text) {
    tenon_error error;
    if (tenon_assembly_parse(assembly, text, &error) != TENON_OK) {
        fail_msg("%s: %s", text, error.message);
    }
}

void fixture_resolve(fixture *f, const char *text) {
    fixture_parse(f->assembly, text);
    assert_ok(tenon_resolve(f->outcome, f->assembly, f->context, nullptr));
}

double fixture_number(fixture *f, uint32_t part, const char *stat) {
    double number = 0;
    assert_ok(tenon_read_number(f->outcome, part, fixture_stat(f, stat), &number));
    return number;
}

assembly_text fixture_text(const tenon_assembly *assembly) {
    assembly_text text;
    text.chars[0] = '\0';
    if (tenon_part_count(assembly) > 0) {
        assert_ok(tenon_assembly_format(assembly, text.chars, sizeof text.chars, nullptr));
    }
    return text;
}

// Each block follows a header that holds its size. That also leaves it aligned to 8 bytes and no
// more, which is all that an allocator has to promise.
static void *tracked_reallocate(void *context, void *block, size_t old_size, size_t new_size) {
    tracked_memory *memory = context;
    uint64_t *header = block ? (uint64_t *)block - 1 : nullptr;
    if (header) {
        assert_int_equal(old_size, *header);
    }
    if (new_size == 0) {
        memory->live_blocks -= header != nullptr;
        free(header);
        return nullptr;
    }
    if (++memory->requests == memory->failing_request) {
        return nullptr;
    }
    uint64_t *resized = realloc(header, sizeof *header + new_size);
    if (!resized) {
        return nullptr;
    }
    *resized = new_size;
    memory->live_blocks += block == nullptr;
    return resized + 1;
}

void tracked_memory_start(tracked_memory *memory, size_t failing_request) {
    *memory = (tracked_memory){
        .allocator = {sizeof(tenon_allocator), tracked_reallocate, memory},
        .failing_request = failing_request,
    };
}

bool has_allocation_failed(const tracked_memory *memory) {
    return memory->failing_request != 0 && memory->requests >= memory->failing_request;
}
