#include "targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/scene.h>
#include <unistd.h>

#include "compiler/base/source.h"
#include "compiler/import/gltf.h"
#include "compiler/import/model_files.h"
#include "compiler/import/model_nodes.h"
#include "compiler/import/smd.h"
#include "runtime/base/hash.h"
#include "runtime/effects/snapshot.h"
#include "tests/support/exercise.h"
#include "tests/support/hull_checks.h"
#include "tests/support/workspace.h"

// ---- The compiler's readers, through files in a directory of this process's own ----

static char directory[] = "/tmp/tenon-fuzz-XXXXXX";

static void remove_own_directory() {
    if (!remove_directory(directory)) {
        abort();
    }
}

// The path is valid until the next call.
static const char *write_source(const char *name, const char *before, const void *bytes,
                                size_t size) {
    static char path[sizeof directory + 32];
    if (path[0] == '\0') {
        assert_non_null(mkdtemp(directory));
        assert_int_equal(atexit(remove_own_directory), 0);
    }
    (void)snprintf(path, sizeof path, "%s/%s", directory, name);
    (void)remove(path); // some file systems write a truncated file out to disk as it is closed
    FILE *file = open_file(path, "wb");
    assert_true(fputs(before, file) >= 0 && fwrite(bytes, 1, size, file) == size);
    assert_int_equal(fclose(file), 0);
    return path;
}

// Either compilation fails with an error, or the result opens and can be used.
static void compile_and_use(const char *path, const char *beside) {
    const char *sources[] = {path, beside};
    tenon_build_options options = {.size = sizeof options,
                                   .source_count = beside ? 2 : 1,
                                   .sources = sources,
                                   .threads = 1,
                                   .check_steps = 100000};
    tenon_build *build = nullptr;
    tenon_status status = tenon_compile(&options, &build, nullptr);
    bool has_error = false;
    tenon_diagnostic found = {.size = sizeof found};
    for (uint32_t i = 0; build && tenon_diagnostic_get(build, i, &found) == TENON_OK; i++) {
        has_error |= found.severity == TENON_ERROR;
        assert_true(strlen(found.message) > 0);
    }
    assert_status(status, has_error ? TENON_BAD_DEFINITIONS : TENON_OK);
    if (status == TENON_OK) {
        size_t size = 0;
        const void *bytes = tenon_build_output(build, &size);
        tenon_db *db = nullptr;
        assert_ok(tenon_db_open(bytes, size, nullptr, &db, nullptr));
        exercise_database(db);
    }
    tenon_build_destroy(build);
}

#define DECLARATIONS "tests/fuzz/declarations.yaml"

static void fuzz_yaml(const uint8_t *bytes, size_t size) {
    compile_and_use(write_source("input.yaml", "", bytes, size), nullptr);
}

static void fuzz_json(const uint8_t *bytes, size_t size) {
    compile_and_use(write_source("input.json", "", bytes, size), nullptr);
}

static void fuzz_keyvalues(const uint8_t *bytes, size_t size) {
    write_source("other.txt", "items { included { tags a } }", "", 0);
    compile_and_use(write_source("input.kv", "", bytes, size), nullptr);
}

static void fuzz_qc(const uint8_t *bytes, size_t size) {
    write_source("other.qci", "$definevariable n 1\n$attachment merge02 root 0 0 $n$\n", "", 0);
    compile_and_use(write_source("input.qc", "", bytes, size), DECLARATIONS);
}

// The first byte picks where the rest goes, as the last value of a KeyValues file.
static void fuzz_expression(const uint8_t *bytes, size_t size) {
    static const char *const PREFIXES[] = {"stats { damage ", "stats { loaded ", "stats { ammo ",
                                           "stats { types ",  "stats { tint ",   "stats { note ",
                                           "x { requires ",   "x { active "};
    if (size == 0 || memchr(bytes + 1, '"', size - 1)) {
        return;
    }
    const char *prefix = PREFIXES[bytes[0] % (sizeof PREFIXES / sizeof *PREFIXES)];
    bool is_nested = prefix[0] != 'x';
    char *text = malloc(size + 128);
    assert_non_null(text);
    int length = sprintf(text, "items { subject { extends gun %s\"%.*s\" %s } }",
                         is_nested ? prefix : prefix + 4, (int)size - 1, (const char *)bytes + 1,
                         is_nested ? "}" : "");
    compile_and_use(write_source("input.kv", "", text, (size_t)length), DECLARATIONS);
    free(text);
}

static void fuzz_script(const uint8_t *bytes, size_t size) {
    write_source("input.script", "", bytes, size);
    const char *pack =
        "effects: {subject: {script: input.script, params: {alpha: 1, size: rate}}}\n"
        "items: {carrier: {extends: gun, stats: {effects: [subject]}}}\n";
    compile_and_use(write_source("scripted.yaml", pack, "", 0), DECLARATIONS);
}

// ---- What we read of models ourselves. Assimp runs in a child process, and is not tried here ----

static void read_obj_and_smd(tn_arena *arena, tn_text bytes) {
    tn_text text = tn_decode_text(arena, tn_arena_copy_string(arena, bytes), bytes.length);
    tn_read_obj_model(arena, arena, text, &(tn_model_file){});
    tn_model_file file = {};
    if (tn_read_smd_model(arena, arena, text, &file) == nullptr) {
        // A split by normals never merges or drops a component.
        assert_true(tn_select_smoothing_groups(arena, &file, 1).count >= file.components.count);
    }
}

typedef struct model_input {
    tn_arena arena;
    tn_text bytes;
} model_input;

static void read_as_each_format(void *context) {
    model_input *input = context;
    tn_arena *arena = &input->arena;
    tn_scene scene;
    read_obj_and_smd(arena, input->bytes);
    tn_unpack_scene(
        arena, (tn_text){tn_arena_copy_string(arena, input->bytes), input->bytes.length}, &scene);
}

// Replaces the child process's memory limit: `context` counts the bytes that may still be
// allocated.
static void *reallocate_within_budget(void *context, void *memory, size_t, size_t new_size) {
    size_t *budget = context;
    if (new_size == 0) {
        free(memory);
        return nullptr;
    }
    if (new_size > *budget) {
        return nullptr;
    }
    *budget -= new_size;
    return realloc(memory, new_size);
}

static tn_text get_input_bytes(void *context, const char *) {
    return ((const model_input *)context)->bytes;
}

static bool decode_draco_as_zeros(void *, const tn_draco_request *) {
    return true;
}

static void read_as_gltf(void *context) {
    model_input *input = context;
    tn_gltf_callbacks callbacks = {input, get_input_bytes, decode_draco_as_zeros};
    tn_scene scene;
    if (tn_read_gltf(&input->arena, &callbacks, "model.gltf", &scene) == nullptr) {
        TN_EACH (const tn_scene_node, node, scene) {
            TN_EACH (const tn_edge, edge, node->edges) {
                assert_true(edge->from < node->vertices.count && edge->to < node->vertices.count);
            }
        }
    }
}

static void fuzz_gltf(const uint8_t *bytes, size_t size) {
    model_input input = {.bytes = {(const char *)bytes, size}};
    size_t budget = (size_t)16 << 20;
    tenon_allocator allocator = {sizeof allocator, reallocate_within_budget, &budget};
    assert_ok(tn_memory_init(&input.arena.memory, &allocator));
    tn_catch_out_of_memory(&input.arena, read_as_gltf, &input);
    tn_arena_release(&input.arena);
}

// As a glTF, an OBJ, an SMD, the child's answer, and the bones that a .qc looks up.
static void fuzz_model(const uint8_t *bytes, size_t size) {
    fuzz_gltf(bytes, size);
    model_input input = {.bytes = {(const char *)bytes, size}};
    assert_ok(tn_memory_init(&input.arena.memory, nullptr));
    assert_true(tn_catch_out_of_memory(&input.arena, read_as_each_format, &input));
    tn_arena_release(&input.arena);
    write_source("bones.smd", "", bytes, size);
    const char *script = "$body b bones\n$attachment merge01 root 1 0 0\n"
                         "$hbox 0 tip 0 0 0 1 1 1\n$keyvalues { tenon { } }\n";
    compile_and_use(write_source("boned.qc", script, "", 0), nullptr);
}

// ---- Against a database ----

// Compiled once, and kept outside cmocka's count of blocks.
static fixture *open_compiled(const char *path, tenon_build **build) {
    tenon_build_options options = {.size = sizeof options, .source_count = 1, .sources = &path};
    if (!*build) {
        assert_ok(tenon_compile(&options, build, nullptr));
    }
    size_t size = 0;
    const void *bytes = tenon_build_output(*build, &size);
    tenon_db *db = nullptr;
    assert_ok(tenon_db_open(bytes, size, nullptr, &db, nullptr));
    return fixture_from_db(db);
}

static fixture *open_fixture() {
    static tenon_build *build;
    return open_compiled(FIXTURE_PACK, &build);
}

static fixture *open_samples() {
    static tenon_build *build;
    return open_compiled("data", &build);
}

static void fuzz_scene(const uint8_t *bytes, size_t size) {
    fixture *f = open_samples();
    const char *path = write_source("input.scene.yaml", "", bytes, size);
    tenon_build_options options = {.size = sizeof options, .source_count = 1, .sources = &path};
    tenon_build *build = nullptr;
    tenon_status status = tenon_compile_scene(&options, f->db, &build, nullptr);
    assert_non_null(build);
    assert_true(status == TENON_OK || tenon_diagnostic_count(build) > 0);
    tenon_build_destroy(build);
    fixture_destroy(f);
}

// Two bytes select a sample and a time. Each following three are an offset in its snapshot and a
// new byte for it, so a saved input stays useful when the samples or the format change.
static void fuzz_snapshot(const uint8_t *bytes, size_t size) {
    if (size < 2) {
        return;
    }
    fixture *f = open_samples();
    tenon_runner *runner = exercise_runner(f->db);
    uint32_t actor = 0;
    exercise_assemble(f, bytes[0] % tenon_item_count(f->db));
    tenon_actor_add(runner, f->assembly, nullptr, &actor);
    exercise_ticks(f->db, runner, bytes[1] % 24);
    size_t length = 0;
    uint8_t *snapshot = exercise_save(runner, &length);
    uint8_t *body = snapshot + TN_SNAPSHOT_HEADER_SIZE;
    size_t body_length = length - TN_SNAPSHOT_HEADER_SIZE;
    for (size_t i = 2; i + 3 <= size; i += 3) {
        body[(bytes[i] + 256u * bytes[i + 1]) % body_length] = bytes[i + 2];
    }
    uint64_t sum = tn_hash(body, body_length, 0);
    memcpy(snapshot + TN_SNAPSHOT_CHECKSUM_OFFSET, &sum, sizeof sum);
    tenon_status status = tenon_runner_restore(runner, snapshot, length, nullptr);
    assert_true(status == TENON_OK || size >= 5);
    exercise_ticks(f->db, runner, 8);
    tenon_restore_change change = {.size = sizeof change};
    for (uint32_t i = 0; tenon_restore_change_get(runner, i, &change) == TENON_OK; i++) {
        exercise_text(change.subject);
        exercise_text(change.message);
    }
    free(exercise_save(runner, &length));
    free(snapshot);
    tenon_runner_destroy(runner);
    fixture_destroy(f);
}

static void *copy_exactly(const uint8_t *bytes, size_t size, size_t extra) {
    uint8_t *copy = calloc(size + extra + (size + extra == 0), 1);
    assert_non_null(copy);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

static char *format_canonical_text(const tenon_assembly *assembly) {
    size_t length = 0;
    tenon_assembly_format(assembly, nullptr, 0, &length);
    char *text = copy_exactly(nullptr, 0, length + 1);
    assert_ok(tenon_assembly_format(assembly, text, length + 1, nullptr));
    return text;
}

static void assert_same_text(const tenon_assembly *assembly, const char *expected) {
    char *text = format_canonical_text(assembly);
    assert_string_equal(text, expected);
    free(text);
}

// What loads has a canonical text that parses to itself, and a lenient load of good text drops
// nothing.
static void fuzz_assembly(const uint8_t *bytes, size_t size) {
    fixture *f = open_fixture();
    char *text = copy_exactly(bytes, size, 1);
    tenon_error error;
    tenon_dropped_term dropped[4];
    uint32_t count = 0;
    bool is_strictly_right = tenon_assembly_parse(f->spare, text, &error) == TENON_OK;
    tenon_context_parse(f->context, text, &error);
    if (tenon_assembly_load(f->assembly, text, dropped, 4, &count, &error) == TENON_OK) {
        char *canonical = format_canonical_text(f->assembly);
        if (is_strictly_right) {
            assert_int_equal(count, 0);
            assert_same_text(f->spare, canonical);
        }
        fixture_parse(f->spare, canonical);
        assert_same_text(f->spare, canonical);
        exercise_assembly(f);
        free(canonical);
    } else {
        assert_false(is_strictly_right);
    }
    free(text);
    fixture_destroy(f);
}

static void fuzz_database(const uint8_t *bytes, size_t size) {
    uint8_t *copy = copy_exactly(bytes, size, 0);
    exercise_forged_database(copy, size);
    free(copy);
}

// The first byte selects the encoding of the rest: small integers produce degenerate hulls, and raw
// floats and doubles produce extreme values.
static size_t read_cloud(const uint8_t *bytes, size_t size, tn_vec3 *cloud) {
    size_t width = bytes[0] % 4 < 2 ? 1 : bytes[0] % 4 == 2 ? sizeof(float) : sizeof(double);
    size_t count = (size - 1) / width / 3;
    tn_quat turn =
        tn_quat_from_degrees(bytes[0] % 4 == 1 ? bytes[0] : 0, bytes[0] % 4 == 1 ? 37 : 0, 0);
    for (size_t i = 0; i < count; i++) {
        double xyz[3];
        for (size_t axis = 0; axis < 3; axis++) {
            const uint8_t *at = bytes + 1 + (3 * i + axis) * width;
            float single = 0;
            xyz[axis] = *at;
            if (width == sizeof(float)) {
                xyz[axis] = *(float *)memcpy(&single, at, width);
            } else if (width == sizeof(double)) {
                memcpy(&xyz[axis], at, width);
            }
        }
        cloud[i] = (tn_vec3){xyz[0], xyz[1], xyz[2]};
        cloud[i] = width == 1 ? tn_quat_apply(turn, cloud[i]) : cloud[i];
    }
    return count;
}

static void fuzz_hull(const uint8_t *bytes, size_t size) {
    tn_vec3 *cloud = copy_exactly(nullptr, 0, size * sizeof *cloud);
    uint32_t count = size > 0 ? (uint32_t)read_cloud(bytes, size, cloud) : 0;
    void *scratch = malloc(tn_get_hull_scratch_size(count));
    tn_hull hull;
    if (tn_hull_build(cloud, count, scratch, &hull) == TN_HULL_OK) {
        require_valid_hull(&hull, cloud, count);
    }
    free(scratch);
    free(cloud);
}

const fuzz_target fuzz_targets[] = {{"yaml", fuzz_yaml},
                                    {"json", fuzz_json},
                                    {"keyvalues", fuzz_keyvalues},
                                    {"qc", fuzz_qc},
                                    {"expression", fuzz_expression},
                                    {"script", fuzz_script},
                                    {"model", fuzz_model},
                                    {"scene", fuzz_scene},
                                    {"snapshot", fuzz_snapshot},
                                    {"assembly", fuzz_assembly},
                                    {"database", fuzz_database},
                                    {"hull", fuzz_hull},
                                    {nullptr, nullptr}};
