// What case files can't see of compiling shapes and models.
#include <assimp/cimport.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/base/paths.h"
#include "compiler/pipeline/build.h"
#include "tests/support/workspace.h"

typedef struct allocation_budget {
    size_t allocations_left;
    size_t bytes_held;
} allocation_budget;

static void *reallocate_with_limit(void *context, void *memory, size_t old_size, size_t new_size) {
    allocation_budget *left = context;
    if (new_size == 0) {
        left->bytes_held -= old_size;
        free(memory);
        return nullptr;
    }
    if (left->allocations_left == 0) {
        return nullptr;
    }
    left->allocations_left--;
    left->bytes_held += new_size - old_size;
    return realloc(memory, new_size);
}

static tenon_build_options make_options(const char *const *directory) {
    return (tenon_build_options){
        .size = sizeof(tenon_build_options), .sources = directory, .source_count = 1, .threads = 1};
}

// Large enough that the file, and the arrays made of it, each need an allocation of their own.
static workspace *create_model_workspace() {
    workspace *space = workspace_create();
    workspace_run(
        space,
        "mkdir sub; head -c 48 /dev/zero | tr '\\0' A > m.bin;"
        "echo '{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0]}], \"scene\": 0,"
        " \"nodes\": [{\"name\": \"MOUNT_a\", \"mesh\": 0}], \"meshes\": [{\"primitives\":"
        " [{\"attributes\": {\"POSITION\": 0}}]}], \"accessors\": [{\"bufferView\": 0,"
        " \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"}], \"bufferViews\":"
        " [{\"buffer\": 0, \"byteLength\": 48}], \"buffers\": [{\"uri\": \"m.bin\","
        " \"byteLength\": 48}]}' > m.gltf;"
        "seq 2000 | awk '{ print \"v\", $1, $1 % 7, $1 % 11;"
        " print \"v 0 0 9\\nv 0 9 0\\nf -1 -2 -3\" }' > m.obj;"
        "echo 'items: {a: {model: m.obj}, b: {model: ./m.obj}, d: {model: m.gltf}}' > a.yaml;"
        "echo 'items: {c: {shape: {p: {mesh: ../m.obj}}}, e: {model: ../m.gltf}}' > sub/c.yaml",
        "");
    assert_int_equal(space->status, 0);
    return space;
}

static size_t count_listings(const tenon_build *build, const char *name) {
    size_t count = 0;
    TN_EACH (const char *, path, build->real_paths) {
        count += strcmp(strrchr(*path, '/') + 1, name) == 0;
    }
    return count;
}

static void test_reads_model_files_once(void **) {
    workspace *space = create_model_workspace();
    const char *directory = space->directory;
    tenon_build_options options = make_options(&directory);
    tenon_build *build;
    assert_int_equal(tenon_compile(&options, &build, nullptr), TENON_OK);
    // Each way to a model is an input, but only reading it lists what it pulls in.
    assert_int_equal(count_listings(build, "m.obj"), 3);
    assert_int_equal(count_listings(build, "m.gltf"), 2);
    assert_int_equal(count_listings(build, "m.bin"), 1);
    tenon_build_destroy(build);
    workspace_destroy(space);
}

static void test_survives_each_allocation_failure(void **) {
    workspace *space = create_model_workspace();
    const char *directory = space->directory;
    size_t allowed = 0;
    for (tenon_status status = TENON_OUT_OF_MEMORY; status != TENON_OK; allowed++) {
        allocation_budget left = {allowed, 0};
        tenon_allocator allocator = {sizeof allocator, reallocate_with_limit, &left};
        tenon_build_options options = make_options(&directory);
        options.allocator = &allocator;
        tenon_build *build;
        status = tenon_compile(&options, &build, nullptr);
        assert_true(status == TENON_OK || status == TENON_OUT_OF_MEMORY);
        tenon_build_destroy(build);
        assert_int_equal(left.bytes_held, 0);
        assert_int_equal(waitpid(-1, nullptr, WNOHANG), -1); // no child process is left
    }
    assert_true(allowed > 10);
    workspace_destroy(space);
}

static void test_rejects_invalid_vertex_cap(void **) {
    const char *directory = "data";
    const uint32_t caps[] = {3, 4, 255, 256};
    for (size_t i = 0; i < TN_COUNT_OF(caps); i++) {
        tenon_build_options options = make_options(&directory);
        options.max_vertices = caps[i];
        tenon_build *build;
        assert_int_equal(tenon_compile(&options, &build, nullptr),
                         i == 0 || i == 3 ? TENON_BAD_ARGUMENT : TENON_OK);
        tenon_build_destroy(build);
    }
}

static void test_normalizes_paths_lexically(void **) {
    const char *const pairs[][2] = {{"a/./b//c.glb", "a/b/c.glb"},
                                    {"a/b/../../c.glb", "c.glb"},
                                    {"a/../../../c.glb", "../../c.glb"},
                                    {"../a/../c.glb", "../c.glb"},
                                    {"/a/../c.glb", "/c.glb"}};
    tn_arena arena = {};
    assert_int_equal(tn_memory_init(&arena.memory, nullptr), TENON_OK);
    for (size_t i = 0; i < TN_COUNT_OF(pairs); i++) {
        assert_string_equal(tn_arena_copy_string(&arena, tn_normalize_path(&arena, pairs[i][0])),
                            pairs[i][1]);
    }
    tn_arena_release(&arena);
}

// A call in the child process ends it, which the compiler reports as a crash.
static void exit_unless_host(const char *, char *host_id) {
    if (getpid() != *(const pid_t *)(void *)host_id) {
        _exit(EXIT_FAILURE);
    }
}

static void load_function(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    assert_non_null(address);
    memcpy(function, &address, sizeof address);
}

static void test_isolates_host_log_stream(void **) {
    void *library = dlopen("libassimp.so", RTLD_NOW);
    assert_non_null(library);
    void (*attach_stream)(const struct aiLogStream *);
    void (*detach_streams)();
    load_function(library, "aiAttachLogStream", (void *)&attach_stream);
    load_function(library, "aiDetachAllLogStreams", (void *)&detach_streams);
    pid_t host_id = getpid();
    attach_stream(&(struct aiLogStream){exit_unless_host, (char *)&host_id});

    workspace *space = create_model_workspace();
    const char *directory = space->directory;
    tenon_build_options options = make_options(&directory);
    tenon_build *build;
    assert_int_equal(tenon_compile(&options, &build, nullptr), TENON_OK);
    tenon_build_destroy(build);

    workspace_run(space, "echo { > m.fbx; echo 'items: {f: {model: m.fbx}}' > f.yaml", "");
    assert_int_not_equal(tenon_compile(&options, &build, nullptr), TENON_OK);
    tenon_diagnostic diagnostic = {.size = sizeof diagnostic};
    assert_int_equal(tenon_diagnostic_get(build, 0, &diagnostic), TENON_OK);
    assert_non_null(strstr(diagnostic.message, "(Assimp: "));
    tenon_build_destroy(build);
    workspace_destroy(space);
    detach_streams();
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reads_model_files_once),
        cmocka_unit_test(test_survives_each_allocation_failure),
        cmocka_unit_test(test_isolates_host_log_stream),
        cmocka_unit_test(test_rejects_invalid_vertex_cap),
        cmocka_unit_test(test_normalizes_paths_lexically),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
