// Each sample is played once, with a snapshot after every tick. A second process, which has only
// the files, goes on from each snapshot to the end, and must give the very same commands.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/base/string_builder.h"
#include "runtime/base/hash.h"
#include "tests/support/fixture.h"
#include "tests/support/workspace.h"
#include "tools/simulation/simulation.h"

#define STEP 0.02
#define PROGRAM BUILD_DIRECTORY "/tests/snapshot_test"

// What the second process needs besides the runner and the bodies, whose bytes follow it.
typedef struct frame {
    uint64_t commands; // a hash of the tick's commands, and of the assembly after it
    uint32_t next_event;
    size_t snapshot_size;
} frame;

typedef struct sample {
    tenon_build *scene;
    simulation sim;
} sample;

static void open_sample(sample *s, const tenon_db *db, const char *path, uint64_t seed) {
    tenon_build_options options = {.size = sizeof options, .sources = &path, .source_count = 1};
    size_t size;
    assert_ok(tenon_compile_scene(&options, db, &s->scene, nullptr));
    assert_ok(
        simulation_open(&s->sim, db, tenon_build_output(s->scene, &size), STEP, seed, nullptr));
}

static void close_sample(sample *s) {
    simulation_close(&s->sim);
    tenon_build_destroy(s->scene);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return tn_hash(text, strlen(text), hash);
}

static uint64_t hash_value(uint64_t hash, const tenon_db *db, const tenon_value *value) {
    if (value->type == TENON_POINTS && value->member_count > 0) {
        return tn_hash(value->points, 3 * sizeof(double) * value->member_count, hash);
    }
    if (value->type == TENON_VEC) {
        return tn_hash(value->vec, sizeof value->vec, hash);
    }
    char text[512];
    assert_ok(tenon_value_format(db, value, text, sizeof text, nullptr));
    return hash_text(hash, text);
}

static uint64_t play_tick(simulation *sim) {
    assert_ok(simulation_tick(sim, nullptr));
    uint64_t hash = hash_text(0, fixture_text(tenon_actor_assembly(sim->runner, sim->actor)).chars);
    for (uint32_t i = 0; i < tenon_command_count(sim->runner); i++) {
        tenon_command given = simulation_get_command(sim, i);
        uint32_t ids[] = {given.kind, given.effect, given.spawner, given.actor, given.part};
        hash = hash_text(tn_hash(ids, sizeof ids, hash), given.name);
        for (uint32_t j = 0; j < given.argument_count; j++) {
            tenon_argument argument = simulation_get_argument(sim, i, j);
            hash = hash_value(hash_text(hash, argument.name), sim->db, &argument.value);
        }
    }
    return hash;
}

// ---- The second process ----

typedef struct saved_tick {
    frame head;
    body_state *bodies;
    char *snapshot;
} saved_tick;

static bool read_tick(FILE *file, uint32_t body_count, saved_tick *tick) {
    if (fread(&tick->head, sizeof tick->head, 1, file) != 1) {
        return false;
    }
    if (tick->head.snapshot_size > (1u << 30)) {
        return false;
    }
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.TaintedAlloc): the count is from a compiled scene
    tick->bodies = calloc(body_count, sizeof *tick->bodies);
    tick->snapshot = calloc(tick->head.snapshot_size, 1);
    if (tick->bodies == nullptr || tick->snapshot == nullptr ||
        fread(tick->bodies, sizeof *tick->bodies, body_count, file) != body_count ||
        fread(tick->snapshot, tick->head.snapshot_size, 1, file) != 1) {
        fail_with("can't read a snapshot: out of memory, or the file is truncated");
    }
    return true;
}

static bool resumes_identically(simulation *sim, const saved_tick *ticks, size_t from,
                                size_t count) {
    const saved_tick *start = &ticks[from];
    tenon_error error;
    if (tenon_runner_restore(sim->runner, start->snapshot, start->head.snapshot_size, &error)) {
        fail_with("can't restore: %s", error.message);
    }
    for (uint32_t id = 0; id < sim->world.scene->body_count; id++) {
        sim->world.bodies[id] = start->bodies[id];
        world_set_pose(&sim->world, id, start->bodies[id].pose);
    }
    sim->tick_count = from + 1;
    sim->next_event = start->head.next_event;
    for (size_t tick = from + 1; tick < count; tick++) {
        if (play_tick(sim) != ticks[tick].head.commands) {
            fprintf(stderr, "restored after tick %zu, it differs at tick %zu\n", from, tick);
            return false;
        }
    }
    return true;
}

// Prints how many snapshots went on alike.
static int resume_all(const char *database, const char *scene, const char *snapshots) {
    tenon_db *db;
    sample s;
    assert_ok(tenon_db_load(database, nullptr, &db, nullptr));
    open_sample(&s, db, scene, 0);
    uint32_t body_count = s.sim.world.scene->body_count;
    close_sample(&s);
    FILE *file = fopen(snapshots, "rb");
    if (file == nullptr) {
        fail_with("can't open %s", snapshots);
    }
    saved_tick *ticks = nullptr;
    size_t count = 0, alike = 0;
    for (saved_tick tick; read_tick(file, body_count, &tick); ticks[count++] = tick) {
        saved_tick *grown = realloc(ticks, (count + 1) * sizeof *ticks);
        assert_non_null(grown);
        ticks = grown;
    }
    fclose(file);
    for (size_t from = 0; from < count; from++) {
        open_sample(&s, db, scene, 0); // a new runner, with another seed and no actor
        alike += resumes_identically(&s.sim, ticks, from, count);
        close_sample(&s);
        free(ticks[from].bodies);
        free(ticks[from].snapshot);
    }
    printf("%zu", alike);
    free(ticks);
    tenon_db_close(db);
    return 0;
}

// ---- The first ----

static void save_tick(tn_string_builder *saved, const simulation *sim, uint64_t commands) {
    frame head;
    memset(&head, 0, sizeof head);
    head.commands = commands;
    head.next_event = sim->next_event;
    assert_status(tenon_runner_save(sim->runner, nullptr, 0, &head.snapshot_size),
                  TENON_BUFFER_TOO_SMALL);
    tn_append_bytes(saved, (const char *)&head, sizeof head);
    tn_append_bytes(saved, (const char *)sim->world.bodies,
                    sim->world.scene->body_count * sizeof *sim->world.bodies);
    assert_true(tn_builder_reserve(saved, head.snapshot_size));
    assert_ok(tenon_runner_save(sim->runner, saved->data + saved->length, head.snapshot_size,
                                &head.snapshot_size));
    saved->length += head.snapshot_size;
}

// A scene's first line is a comment: "# tenon play DATA ASSEMBLY --scene ...".
static void read_assembly_of(fixture *f, const char *scene) {
    char *text = read_file_text(scene);
    char assembly[256];
    assert_int_equal(sscanf(text, "# tenon play %*s %255s", assembly), 1);
    fixture_parse(f->assembly, assembly);
    free(text);
}

static void check_scene(fixture *f, workspace *space, const char *scene) {
    sample s;
    open_sample(&s, f->db, scene, 7);
    read_assembly_of(f, scene);
    assert_ok(simulation_add_actor(&s.sim, f->assembly, nullptr, nullptr));
    const tenon_scene *read = s.sim.world.scene;
    double last = read->event_count > 0 ? read->events[read->event_count - 1].time : 0;
    tn_string_builder saved = {};
    uint32_t commands = 0;
    while (simulation_get_time(&s.sim, s.sim.tick_count) <= fmax(5, last + 1)) {
        save_tick(&saved, &s.sim, play_tick(&s.sim));
        commands += tenon_command_count(s.sim.runner);
    }
    assert_true(commands > 3);
    workspace_write(space, "snapshots", saved.data, saved.length);
    char *command = text_printf("'%s' samples.tenon \"$DATA/../%s\" snapshots", PROGRAM, scene);
    workspace_run(space, command, "");
    if (space->status != 0 || strtoull(space->out, nullptr, 10) != s.sim.tick_count) {
        fail_with("%s: %s", scene, space->err);
    }
    free(command);
    free(saved.data);
    close_sample(&s);
}

static void test_resumes_every_sample_from_every_tick(void **) {
    fixture *f = fixture_from_path("data");
    workspace *space = workspace_create();
    size_t size;
    const char *database = tenon_build_output(f->build, &size);
    workspace_write(space, "samples.tenon", database, size);
    glob_t scenes;
    assert_int_equal(glob("data/*/*.scene.yaml", 0, nullptr, &scenes), 0);
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        check_scene(f, space, scenes.gl_pathv[i]);
    }
    globfree(&scenes);
    workspace_destroy(space);
    fixture_destroy(f);
}

int main(int argc, char **argv) {
    if (argc == 4) {
        return resume_all(argv[1], argv[2], argv[3]);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_resumes_every_sample_from_every_tick),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
