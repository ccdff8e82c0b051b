// Compiling through a file provider: an archive in memory, an unsaved buffer, and failures.
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include <tenon/pipeline.h>
#include <tenon/scene.h>

#include "tests/support/fixture.h"
#include "tests/support/workspace.h"

typedef struct archive_file {
    const char *path;
    const char *text;
} archive_file;

#define TETRAHEDRON(size)                                                                          \
    ("v 0 0 0\nv " size " 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")

enum {
    INCLUDE_INDEX = 2,
    SCRIPT_INDEX,
    MODEL_INDEX,
    SECRET_INDEX,
    FILE_COUNT = 7
};

static const archive_file FILES[FILE_COUNT] = {
    {"/mod/items.yaml", "items: {lamp: {model: models/lamp.obj, stats: {effects: [glow]}}}\n"
                        "effects: {glow: {script: scripts/glow.script}}\n"},
    {"/mod/more.kv", "#base \"SHARED\\Base.txt\"\nitems { club { label Club } }\n"},
    [INCLUDE_INDEX] = {"/mod/shared/base.txt", "items { stick { label Stick } }\n"},
    [SCRIPT_INDEX] = {"/mod/scripts/glow.script", "on start\n  emit lit(level = 3)\nend\n"},
    [MODEL_INDEX] = {"/mod/models/lamp.obj", TETRAHEDRON("1")},
    [SECRET_INDEX] = {"/private/secret.txt", "items { secret { label Secret } }\n"},
    {"/mod/room.scene.yaml", "gravity: [0, -2, 0]\n"},
};

typedef struct archive {
    archive_file files[FILE_COUNT];
    atomic_int read_counts[FILE_COUNT];
    atomic_int call_count;
    int failing_call; // from 1
    tenon_file_provider provider;
    tenon_build_options options;
} archive;

// Returns the part of `path` below `directory`, or nullptr.
static const char *get_relative_path(const char *path, const char *directory) {
    const char *rest = skip_prefix(path, directory[1] != '\0' ? directory : "");
    return rest && rest[0] == '/' ? rest + 1 : nullptr;
}

static int32_t get_archive_info(void *context, const char *path, tenon_file_info *info) {
    archive *self = context;
    if (++self->call_count == self->failing_call) {
        return EIO;
    }
    for (size_t i = 0; i < FILE_COUNT; i++) {
        bool is_file = strcmp(self->files[i].path, path) == 0;
        if (is_file || get_relative_path(self->files[i].path, path)) {
            info->type = is_file ? TENON_FILE_REGULAR : TENON_FILE_DIRECTORY;
            info->length = strlen(self->files[i].text);
            return 0;
        }
    }
    return ENOENT;
}

static int32_t read_archive_file(void *context, const char *path, void *buffer, size_t capacity,
                                 size_t *length) {
    archive *self = context;
    if (++self->call_count == self->failing_call) {
        return EIO;
    }
    for (size_t i = 0; i < FILE_COUNT; i++) {
        if (strcmp(self->files[i].path, path) == 0) {
            self->read_counts[i]++;
            memcpy(buffer, self->files[i].text, capacity);
            *length = capacity;
            return 0;
        }
    }
    return ENOENT;
}

static int32_t list_archive_directory(void *context, const char *path,
                                      tenon_directory_visitor *visit, void *visit_context) {
    archive *self = context;
    if (++self->call_count == self->failing_call) {
        return EIO;
    }
    for (size_t i = 0; i < FILE_COUNT; i++) {
        const char *rest = get_relative_path(self->files[i].path, path);
        if (rest) {
            char name[64];
            snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, "/"), rest);
            visit(visit_context, name);
        }
    }
    return 0;
}

static void init_archive(archive *self) {
    static const char *const SOURCES[] = {"mod"};
    *self = (archive){.provider = {.size = sizeof self->provider,
                                   .context = self,
                                   .get_info = get_archive_info,
                                   .read_file = read_archive_file,
                                   .list_directory = list_archive_directory},
                      .options = {.size = sizeof self->options,
                                  .sources = SOURCES,
                                  .source_count = 1,
                                  .strip = 1,
                                  .file_provider = &self->provider}};
    memcpy(self->files, FILES, sizeof FILES);
}

static tenon_diagnostic get_first_diagnostic(const tenon_build *build) {
    tenon_diagnostic diagnostic = {.size = sizeof diagnostic, .message = ""};
    tenon_diagnostic_get(build, 0, &diagnostic);
    return diagnostic;
}

static tenon_build *compile_valid(const tenon_build_options *options) {
    tenon_build *build = nullptr;
    if (tenon_compile(options, &build, nullptr) != TENON_OK) {
        fail_with("the build failed: %s", build ? get_first_diagnostic(build).message : "");
    }
    return build;
}

static bool has_same_output(const tenon_build *build, const tenon_build *expected) {
    size_t sizes[2];
    const void *output = tenon_build_output(build, &sizes[0]);
    const void *expected_output = tenon_build_output(expected, &sizes[1]);
    return sizes[0] == sizes[1] && memcmp(output, expected_output, sizes[0]) == 0;
}

// Asserts that `build` equals a build of the extracted `files`, and destroys it.
static void assert_matches_file_system(tenon_build *build, const archive_file *files) {
    workspace *space = workspace_create();
    for (size_t i = 0; i < FILE_COUNT; i++) {
        workspace_write(space, files[i].path + 1, files[i].text, strlen(files[i].text));
    }
    char *source = text_printf("%s/mod", space->directory);
    // An earlier version's struct ends before `file_provider`, so that field must be ignored.
    tenon_build_options options = {.size = offsetof(tenon_build_options, file_provider),
                                   .sources = (const char *[]){source},
                                   .source_count = 1,
                                   .strip = 1,
                                   .file_provider = &(tenon_file_provider){}};
    tenon_build *expected = compile_valid(&options);
    assert_true(has_same_output(build, expected));
    tenon_build_destroy(expected);
    tenon_build_destroy(build);
    free(source);
    workspace_destroy(space);
}

static void append_input(void *text, const char *path) {
    snprintf((char *)text + strlen(text), 64, "%s ", path);
}

static void test_compile_archive(void **) {
    archive mod;
    init_archive(&mod);
    tenon_build *build = compile_valid(&mod.options);
    int call_count = mod.call_count;
    char inputs[1024] = "";
    assert_ok(tenon_build_visit_inputs(build, append_input, inputs));
    assert_string_equal(inputs, "mod/ mod/items.yaml mod/models/ mod/models/lamp.obj mod/more.kv "
                                "mod/scripts/ mod/scripts/glow.script mod/shared/ "
                                "mod/shared/base.txt ");
    assert_int_equal(mod.call_count, call_count);
    assert_matches_file_system(build, FILES);
}

// Assimp runs in a child process, which gets the buffer from the provider in the parent.
static void test_read_gltf_buffer(void **) {
    archive mod;
    init_archive(&mod);
    mod.files[0].text = "items: {lamp: {model: models/lamp.gltf}}\n";
    mod.files[MODEL_INDEX] = (archive_file){
        "/mod/models/lamp.gltf",
        "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0}],"
        " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}],"
        " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 6, 'type': 'VEC3'}],"
        " 'bufferViews': [{'buffer': 0, 'byteLength': 72}],"
        " 'buffers': [{'byteLength': 72, 'uri': '../lamp.bin'}]}"};
    char *json = text_printf("%s", mod.files[MODEL_INDEX].text);
    for (char *quote = json; (quote = strchr(quote, '\'')) != nullptr;) {
        *quote = '"';
    }
    mod.files[MODEL_INDEX].text = json;
    // As floats, "AAAA" is about 12 and "BBBB" about 49: two faces of a tetrahedron.
    mod.files[SCRIPT_INDEX] =
        (archive_file){"/mod/lamp.bin", "AAAAAAAAAAAABBBBAAAAAAAAAAAABBBBAAAA"
                                        "AAAAAAAAAAAABBBBAAAAAAAAAAAAAAAABBBB"};
    tenon_build *build = nullptr;
    if (tenon_compile(&mod.options, &build, nullptr) == TENON_OK) {
        assert_true(mod.read_counts[SCRIPT_INDEX] > 0);
        assert_matches_file_system(build, mod.files);
    } else {
        assert_non_null(strstr(get_first_diagnostic(build).message, "without Assimp"));
        tenon_build_destroy(build);
    }
    free(json);
}

static void test_read_scene_and_tree(void **) {
    archive mod;
    init_archive(&mod);
    tenon_build *build = nullptr;
    mod.options.sources = (const char *[]){"mod/room.scene.yaml"};
    assert_ok(tenon_compile_tree(&mod.options, &build, nullptr));
    size_t size;
    assert_non_null(strstr(tenon_build_output(build, &size), "gravity"));
    tenon_build_destroy(build);
    assert_ok(tenon_compile_scene(&mod.options, nullptr, &build, nullptr));
    assert_true(((const tenon_scene *)tenon_build_output(build, &size))->gravity[1] == -2);
    tenon_build_destroy(build);
}

static void test_enforce_allowed_paths(void **) {
    archive mod;
    init_archive(&mod);
    mod.files[INCLUDE_INDEX].text = "#base \"../../private/secret.txt\"\nitems {}\n";
    tenon_build *build = nullptr;
    assert_int_equal(tenon_compile(&mod.options, &build, nullptr), TENON_BAD_DEFINITIONS);
    assert_non_null(strstr(get_first_diagnostic(build).message, "outside the build's directories"));
    assert_int_equal(mod.read_counts[SECRET_INDEX], 0);
    tenon_build_destroy(build);

    mod.options.roots = (const char *[]){"private"};
    mod.options.root_count = 1;
    tenon_build_destroy(compile_valid(&mod.options));
    assert_int_equal(mod.read_counts[SECRET_INDEX], 1);
}

// A failed callback gives a diagnostic or the complete database, never one that lacks a file.
static void test_fail_each_callback(void **) {
    archive mod;
    init_archive(&mod);
    mod.options.threads = 1;
    tenon_build *expected = compile_valid(&mod.options);
    int call_count = mod.call_count;
    int reported_count = 0;
    for (mod.failing_call = 1; mod.failing_call <= call_count; mod.failing_call++) {
        mod.call_count = 0;
        tenon_build *build = nullptr;
        tenon_status status = tenon_compile(&mod.options, &build, nullptr);
        assert_true(status == TENON_BAD_DEFINITIONS ||
                    (status == TENON_OK && has_same_output(build, expected)));
        reported_count += strstr(get_first_diagnostic(build).message, strerror(EIO) + 1) != nullptr;
        tenon_build_destroy(build);
    }
    assert_true(reported_count >= SECRET_INDEX); // at least once for each file that is read
    tenon_build_destroy(expected);
}

static void test_reject_incomplete_provider(void **) {
    archive mod;
    init_archive(&mod);
    tenon_build *build = nullptr;
    mod.provider.read_file = nullptr;
    assert_int_equal(tenon_compile(&mod.options, &build, nullptr), TENON_BAD_ARGUMENT);
    init_archive(&mod);
    mod.provider.size = 0;
    assert_int_equal(tenon_compile(&mod.options, &build, nullptr), TENON_BAD_ARGUMENT);
    assert_int_equal(tenon_get_default_file_provider(&mod.provider), TENON_BAD_ARGUMENT);
}

static void assert_cached_build(archive *mod, bool is_unchanged) {
    tenon_build *build = compile_valid(&mod->options);
    tenon_cache_report report = {.size = sizeof report};
    assert_ok(tenon_build_cache_report(build, &report));
    bool has_cache = !report.problem || !strstr(report.problem, "without SQLite");
    assert_int_equal(report.is_unchanged, is_unchanged && has_cache);
    assert_matches_file_system(build, mod->files);
}

static void test_invalidate_cache(void **) {
    static const char *const EDITS[] = {[INCLUDE_INDEX] = "items { staff { label Staff } }\n",
                                        [SCRIPT_INDEX] = "on start\n  emit lit(level = 4)\nend\n",
                                        [MODEL_INDEX] = TETRAHEDRON("2")};
    archive mod;
    init_archive(&mod);
    workspace *space = workspace_create();
    char *cache = text_printf("%s/build.cache", space->directory);
    mod.options.cache = cache;
    assert_cached_build(&mod, false);
    for (size_t i = INCLUDE_INDEX; i <= MODEL_INDEX; i++) {
        assert_cached_build(&mod, true);
        mod.files[i].text = EDITS[i];
        assert_cached_build(&mod, false);
    }
    free(cache);
    workspace_destroy(space);
}

// ---- An unsaved buffer ----

typedef struct editor {
    tenon_file_provider disk;
    char path[4096];
    const char *text;
} editor;

static int32_t get_editor_info(void *context, const char *path, tenon_file_info *info) {
    const editor *self = context;
    int32_t error = self->disk.get_info(nullptr, path, info);
    info->length = strcmp(path, self->path) == 0 ? strlen(self->text) : info->length;
    return error;
}

static int32_t read_editor_file(void *context, const char *path, void *buffer, size_t capacity,
                                size_t *length) {
    const editor *self = context;
    if (strcmp(path, self->path) != 0) {
        return self->disk.read_file(nullptr, path, buffer, capacity, length);
    }
    memcpy(buffer, self->text, capacity);
    *length = capacity;
    return 0;
}

static void test_compile_unsaved_buffer(void **) {
    workspace *space = workspace_create();
    workspace_run(space, "echo 'items: {a: {}}' > a.yaml; echo 'items: {b: {}}' > b.yaml", "");
    editor self = {.disk.size = sizeof self.disk, .text = "items:\n  a: {inherits_typo: b}\n"};
    assert_ok(tenon_get_default_file_provider(&self.disk));
    char *path = text_printf("%s/a.yaml", space->directory);
    assert_int_equal(self.disk.resolve_path(nullptr, path, self.path, sizeof self.path), 0);
    tenon_file_provider provider = self.disk;
    provider.context = &self;
    provider.get_info = get_editor_info;
    provider.read_file = read_editor_file;
    tenon_build_options options = {.size = sizeof options,
                                   .sources = (const char *[]){space->directory},
                                   .source_count = 1,
                                   .file_provider = &provider};
    tenon_build *build = nullptr;
    assert_int_equal(tenon_compile(&options, &build, nullptr), TENON_BAD_DEFINITIONS);
    tenon_diagnostic diagnostic = get_first_diagnostic(build);
    assert_string_equal(diagnostic.file, path);
    assert_int_equal(diagnostic.line, 2);
    assert_non_null(strstr(diagnostic.excerpt, "inherits_typo"));
    tenon_build_destroy(build);

    self.text = "items: {a: {}, c: {}}\n";
    build = compile_valid(&options);
    workspace_write(space, "a.yaml", self.text, strlen(self.text));
    options.file_provider = nullptr;
    tenon_build *expected = compile_valid(&options);
    assert_true(has_same_output(build, expected));
    tenon_build_destroy(expected);
    tenon_build_destroy(build);
    free(path);
    workspace_destroy(space);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_compile_archive),
        cmocka_unit_test(test_read_gltf_buffer),
        cmocka_unit_test(test_read_scene_and_tree),
        cmocka_unit_test(test_enforce_allowed_paths),
        cmocka_unit_test(test_fail_each_callback),
        cmocka_unit_test(test_reject_incomplete_provider),
        cmocka_unit_test(test_invalidate_cache),
        cmocka_unit_test(test_compile_unsaved_buffer),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
