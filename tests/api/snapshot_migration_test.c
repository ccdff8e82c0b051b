// Restoring a snapshot after the definitions have changed. See tests/api/saves/README.md for the
// files.
#include <glob.h>
#include <string.h>
#include <tenon/effects.h>

#include "tests/support/exercise.h"
#include "tests/support/random.h"
#include "tests/support/workspace.h"

#define SAMPLE_DIRECTORY "tests/api/saves/effects/1"
#define SAMPLE_ASSEMBLY "staff+grip:wrap+tip:gem"
#define TICK_SECONDS 0.5

typedef struct game {
    fixture *f;
    tenon_runner *runner;
} game;

typedef struct text_buffer {
    char chars[16384];
} text_buffer;

#define APPEND_TEXT(buffer, ...)                                                                   \
    snprintf((buffer).chars + strlen((buffer).chars),                                              \
             sizeof(buffer).chars - strlen((buffer).chars), __VA_ARGS__)

static game open_game(fixture *f, const tenon_allocator *allocator) {
    game opened = {.f = f};
    assert_ok(tenon_runner_create(f->db, nullptr, allocator, &opened.runner));
    return opened;
}

static void close_game(game g) {
    tenon_runner_destroy(g.runner);
    fixture_destroy(g.f);
}

static void add_actor(game g, const char *assembly) {
    uint32_t actor;
    fixture_parse(g.f->assembly, assembly);
    assert_ok(tenon_actor_add(g.runner, g.f->assembly, g.f->context, &actor));
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Flags are sorted by name, since the order of their ids depends on the definitions.
static void append_argument(text_buffer *log, const tenon_db *db, const tenon_argument *argument) {
    const tenon_value *value = &argument->value;
    char text[256];
    assert_ok(tenon_value_format(db, value, text, sizeof text, nullptr));
    APPEND_TEXT(*log, " %s=%s", argument->name, value->type == TENON_FLAGS ? "" : text);
    const char *names[16] = {};
    uint32_t count = value->type == TENON_FLAGS ? value->member_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        names[i] = tenon_member_name(db, value->domain, value->members[i]);
    }
    qsort((void *)names, count, sizeof *names, compare_strings);
    for (uint32_t i = 0; i < count; i++) {
        APPEND_TEXT(*log, "%s%s", i > 0 ? "," : "", names[i]);
    }
}

// One line for each command, which starts with the tick's index.
static text_buffer run_ticks(game g, uint32_t tick_count) {
    static const char *const PREFIXES[] = {"spawn ", "stop ", "", "force ", "detach ", "fault "};
    text_buffer log = {};
    for (uint32_t tick = 0; tick < tick_count; tick++) {
        assert_ok(tenon_tick(g.runner, TICK_SECONDS));
        tenon_command command = {.size = sizeof command};
        for (uint32_t i = 0; tenon_command_get(g.runner, i, &command) == TENON_OK; i++) {
            APPEND_TEXT(log, "%u %s%s", tick, PREFIXES[command.kind], command.name);
            tenon_argument argument;
            for (uint32_t j = 0; command.kind == TENON_COMMAND_EMIT &&
                                 tenon_command_argument(g.runner, i, j, &argument) == TENON_OK;
                 j++) {
                append_argument(&log, g.f->db, &argument);
            }
            APPEND_TEXT(log, "\n");
        }
    }
    return log;
}

static void transfer_snapshot(game source, game target) {
    size_t size;
    uint8_t *bytes = exercise_save(source.runner, &size);
    assert_ok(tenon_runner_restore(target.runner, bytes, size, nullptr));
    free(bytes);
}

static text_buffer list_changes(game g) {
    static const char *const KINDS[] = {"restarted", "effect", "actor", "term", "value", "event"};
    text_buffer list = {};
    tenon_restore_change change = {.size = sizeof change};
    for (uint32_t i = 0; i < tenon_restore_change_count(g.runner); i++) {
        assert_ok(tenon_restore_change_get(g.runner, i, &change));
        assert_string_not_equal(change.message, "");
        APPEND_TEXT(list, "%s%s %s", i > 0 ? ", " : "", KINDS[change.kind], change.subject);
    }
    return list;
}

// Queues an event with a choice, flags and a text for actor 0.
static void send_hit(game g) {
    tenon_argument arguments[] = {
        {.name = "kind"}, {.name = "marks"}, {"note", {.type = TENON_TEXT, .text = "ouch"}}};
    assert_ok(tenon_event_argument_type(g.f->db, "hit", "kind", &arguments[0].value));
    assert_ok(tenon_event_argument_type(g.f->db, "hit", "marks", &arguments[1].value));
    uint32_t heavy = tenon_find_member(g.f->db, arguments[1].value.domain, "heavy");
    arguments[0].value.number = tenon_find_member(g.f->db, arguments[0].value.domain, "ice");
    arguments[1].value.members = &heavy;
    arguments[1].value.member_count = 1;
    assert_ok(tenon_actor_send(g.runner, 0, "hit", arguments, 3));
}

static game start_sample(fixture *f, uint32_t tick_count) {
    game g = open_game(f, nullptr);
    assert_ok(tenon_context_parse(f->context, "weather=rain", nullptr));
    add_actor(g, SAMPLE_ASSEMBLY);
    run_ticks(g, tick_count);
    send_hit(g);
    return g;
}

// ---- Snapshot files ----

static void check_snapshot_file(const char *directory, const char *definitions) {
    char *snapshot_path = text_printf("%s/snapshot.bin", directory);
    char *expected_path =
        text_printf("%.*s.txt", (int)(strlen(definitions) - strlen(".yaml")), definitions);
    char *expected = read_file_text(expected_path);
    static char bytes[1 << 16];
    FILE *file = fopen(snapshot_path, "rb");
    if (!file) {
        fail_with("can't open %s", snapshot_path);
    }
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    game g = open_game(fixture_from_paths((const char *[]){definitions}, 1), nullptr);
    assert_ok(tenon_runner_restore(g.runner, bytes, size, nullptr));
    assert_string_equal(list_changes(g).chars, "");
    assert_string_equal(run_ticks(g, 20).chars, expected);
    close_game(g);
    free(expected);
    free(expected_path);
    free(snapshot_path);
}

static void test_resumes_every_snapshot_file(void **) {
    glob_t paths;
    assert_int_equal(glob("tests/api/saves/effects/*/*.yaml", 0, nullptr, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        char *directory = strdup(paths.gl_pathv[i]);
        *strrchr(directory, '/') = '\0';
        check_snapshot_file(directory, paths.gl_pathv[i]);
        free(directory);
    }
    globfree(&paths);
}

// ---- Unrelated changes ----

// Writes `required` and a random subset of `optional` in random order. Both end with nullptr.
static void append_shuffled(text_buffer *yaml, random_state *random, const char *const *required,
                            const char *const *optional) {
    const char *entries[16];
    uint32_t order[16];
    uint32_t count = 0;
    for (; *required; required++) {
        entries[count++] = *required;
    }
    for (; *optional; optional++) {
        entries[count] = *optional;
        count += draw_random_chance(random, 50);
    }
    shuffle_randomly(random, order, count);
    for (uint32_t i = 0; i < count; i++) {
        APPEND_TEXT(*yaml, "%s%s", i > 0 ? ", " : "", entries[order[i]]);
    }
}

#define STRINGS(...) ((const char *const[]){__VA_ARGS__, nullptr})

static void append_random_script(text_buffer *yaml, random_state *random, const char *path,
                                 const char *extra) {
    char *script = read_file_text(path);
    APPEND_TEXT(*yaml, "    script: |\n      -- revision %u\n", draw_random_below(random, 100));
    for (char *rest = script, *line; (line = text_next_line(&rest)) != nullptr;) {
        APPEND_TEXT(*yaml, "      %*s%s%s\n", (int)draw_random_below(random, 3), "", line,
                    draw_random_chance(random, 20) ? " -- comment\n" : "");
    }
    APPEND_TEXT(*yaml, "      %s\n", extra);
    free(script);
}

// Calls that wait while operands of each kind are pending, and random numbers.
static const char EXTRA_HANDLER[] =
    "on start var n = 1 + power\n      while true do\n"
    "      emit mix(flags = perks + ['quiet'] + (known if pause(0.5) > 0 else ['quick']),"
    " choice = element, text = self.state, roll = random(0, 1),"
    " v = cross(vec(n, time, pause(0.5)), position + vec(1, 2, time) * pause(0)),"
    " lerp = lerp(time, n, pause(1)), list = route)\n      end end";

static fixture *compile_random_definitions(random_state *random) {
    text_buffer yaml = {};
    APPEND_TEXT(yaml, "stats:\n%s  power: {}\n  element: {type: choice, values: [",
                draw_random_chance(random, 50) ? "  mood: {type: choice, values: [calm, ice]}\n"
                                               : "");
    append_shuffled(&yaml, random, STRINGS("fire", "ice"), STRINGS("acid", "void"));
    APPEND_TEXT(yaml, "]}\n  perks: {type: flags, values: [");
    append_shuffled(&yaml, random, STRINGS("quick", "quiet", "heavy"), STRINGS("loud", "slow"));
    APPEND_TEXT(yaml, "]}\ncontext: {");
    append_shuffled(&yaml, random, STRINGS("weather: {type: choice, values: [sun, rain]}"),
                    STRINGS("night: {type: bool}", "zone: {type: text}"));
    APPEND_TEXT(yaml, "}\neffects:\n");
    if (draw_random_chance(random, 50)) {
        APPEND_TEXT(yaml, "  aura: {script: 'on greet(kind: text) wait %u end'}\n",
                    draw_random_below(random, 9));
    }
    APPEND_TEXT(yaml, "  caster:\n");
    append_random_script(&yaml, random, SAMPLE_DIRECTORY "/caster.script", EXTRA_HANDLER);
    APPEND_TEXT(yaml, "  spark:\n    params: {");
    append_shuffled(&yaml, random, STRINGS("tint: element"), STRINGS("size: 2", "axis: [0, 1, 0]"));
    APPEND_TEXT(yaml, "}\n");
    append_random_script(&yaml, random, SAMPLE_DIRECTORY "/spark.script", "");
    APPEND_TEXT(yaml, "items:\n  %s, points: {",
                draw_random_chance(random, 50) ? "staff: {formerly: rod" : "rod: {formerly: staff");
    append_shuffled(&yaml, random, STRINGS("grip: {}", "tip: {}"), STRINGS("strap: {}"));
    APPEND_TEXT(
        yaml,
        "}}\n  wrap: {mounts: [grip]}\n  filler%u: {}\n  gem: {mounts: [tip], stats: {power: 10, "
        "element: ice, perks: [quick, heavy], effects: [caster]}}\n",
        draw_random_below(random, 100));
    return fixture_from_yaml(yaml.chars);
}

static void test_keeps_commands_across_unrelated_changes(void **) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        random_state random = {seed};
        game original =
            start_sample(compile_random_definitions(&random), draw_random_below(&random, 16));
        game restored = open_game(compile_random_definitions(&random), nullptr);
        transfer_snapshot(original, restored);
        assert_string_equal(list_changes(restored).chars, "");
        text_buffer expected = run_ticks(original, 24);
        assert_non_null(strstr(expected.chars, " mix "));
        assert_null(strstr(expected.chars, "fault"));
        assert_string_equal(run_ticks(restored, 24).chars, expected.chars);
        close_game(original);
        close_game(restored);
    }
}

// ---- Reported changes ----

static const char BASE_DEFINITIONS[] =
    "stats:\n"
    "  element: {type: choice, values: [fire, ice]}\n"
    "  perks: {type: flags, values: [quick, heavy]}\n"
    "  level: {default: 1}\n"
    "context: {zone: {type: text}}\n"
    "effects:\n"
    "  fuse:\n"
    "    script: |\n"
    "      var kind = element\n"
    "      var marks = perks\n"
    "      var copy = level\n"
    "      on start\n"
    "        emit reward\n"
    "        spawn smoke(size = 5)\n"
    "        wait 2\n"
    "        emit explode(is_fire = kind == 'fire', marks = marks)\n"
    "      end\n"
    "  smoke: {params: {size: 1}, script: \"on start wait 1\\n emit puff(size = size) end\"}\n"
    "  alarm: {script: 'on ring emit rang end'}\n"
    "items:\n"
    "  crate: {points: {slot: {}}, stats: {effects: [alarm]}}\n"
    "  bomb: {mounts: [slot], stats: {element: ice, perks: [quick, heavy], effects: [fuse]}}\n";

typedef struct migration {
    const char *replacements[5]; // pairs of old and new text in BASE_DEFINITIONS
    const char *expected_changes;
    const char *expected_commands;
} migration;

// The snapshot is taken at 0.5 s, so the tick with index i is at 1 + i / 2 seconds.
static const migration MIGRATIONS[] = {
    {{"wait 1", "wait 1.5"},
     "restarted smoke",
     "0 rang\n2 explode is_fire=false marks=heavy,quick\n3 puff size=5\n"},
    {{"level: {default: 1}", "level: {type: bool}"},
     "restarted fuse",
     "0 rang\n0 reward\n0 spawn smoke\n0 puff size=5\n2 puff size=5\n4 explode is_fire=false "
     "marks=heavy,quick\n"},
    {{" ice", " acid", "quick", "slow"},
     "value marks, value kind",
     "0 rang\n0 puff size=5\n2 explode is_fire=false marks=heavy\n"},
    {{"alarm", "siren", "ring", "wail"},
     "effect alarm, event ring",
     "0 spawn siren\n0 puff size=5\n2 explode is_fire=false marks=heavy,quick\n"},
    {{"bomb", "mine", "zone", "region"},
     "term slot:bomb, value zone, effect fuse, value smoke",
     "0 rang\n0 puff size=5\n"},
    {{"crate", "box"},
     "actor crate+slot:bomb, effect alarm, effect fuse, effect smoke, event ring",
     ""},
    {{"fuse:", "timer:\n    formerly: fuse", "[fuse]", "[timer]"},
     "",
     "0 rang\n0 puff size=5\n2 explode is_fire=false marks=heavy,quick\n"},
    {{"zone: {", "region: {formerly: zone, "},
     "",
     "0 rang\n0 puff size=5\n2 explode is_fire=false marks=heavy,quick\n"},
    {{"[alarm]", "[]"},
     "",
     "0 stop alarm\n0 puff size=5\n2 explode is_fire=false marks=heavy,quick\n"},
};

static fixture *compile_migration(const migration *edit) {
    text_buffer yaml = {};
    for (const char *rest = BASE_DEFINITIONS; *rest;) {
        const char *const *pair = edit->replacements;
        while (*pair && strncmp(rest, *pair, strlen(*pair)) != 0) {
            pair += 2;
        }
        APPEND_TEXT(yaml, "%.*s", *pair ? (int)strlen(pair[1]) : 1, *pair ? pair[1] : rest);
        rest += *pair ? strlen(*pair) : 1;
    }
    return fixture_from_yaml(yaml.chars);
}

static game start_base_game() {
    game g = open_game(fixture_from_yaml(BASE_DEFINITIONS), nullptr);
    assert_ok(tenon_context_parse(g.f->context, "zone=cave", nullptr));
    add_actor(g, "crate+bomb");
    run_ticks(g, 2);
    assert_ok(tenon_actor_send(g.runner, 0, "ring", nullptr, 0));
    return g;
}

static void test_reports_each_loss(void **) {
    game original = start_base_game();
    for (size_t i = 0; i < sizeof MIGRATIONS / sizeof *MIGRATIONS; i++) {
        game restored = open_game(compile_migration(&MIGRATIONS[i]), nullptr);
        transfer_snapshot(original, restored);
        assert_string_equal(list_changes(restored).chars, MIGRATIONS[i].expected_changes);
        transfer_snapshot(restored, restored);
        assert_string_equal(list_changes(restored).chars, "");
        assert_string_equal(run_ticks(restored, 8).chars, MIGRATIONS[i].expected_commands);
        close_game(restored);
    }
    close_game(original);
}

static void test_survives_each_allocation_failure(void **) {
    game original = start_base_game();
    size_t size;
    uint8_t *bytes = exercise_save(original.runner, &size);
    for (size_t i = 0; i < sizeof MIGRATIONS / sizeof *MIGRATIONS; i++) {
        fixture *f = compile_migration(&MIGRATIONS[i]);
        tracked_memory memory;
        size_t failing_request = 0;
        do {
            tracked_memory_start(&memory, 0);
            game g = open_game(f, &memory.allocator);
            memory.failing_request = memory.requests + ++failing_request;
            size_t saved_size;
            tenon_status status = tenon_runner_restore(g.runner, bytes, size, nullptr);
            assert_true(status == TENON_OK || tenon_runner_effects(g.runner, nullptr, 0) == 0);
            status =
                status == TENON_OK ? tenon_runner_save(g.runner, nullptr, 0, &saved_size) : status;
            assert_status(status, has_allocation_failed(&memory) ? TENON_OUT_OF_MEMORY
                                                                 : TENON_BUFFER_TOO_SMALL);
            tenon_runner_destroy(g.runner);
            assert_int_equal(memory.live_blocks, 0);
        } while (has_allocation_failed(&memory));
        fixture_destroy(f);
    }
    free(bytes);
    close_game(original);
}

// With a path, writes the sample's snapshot at 1 s there instead of testing.
int main(int argc, char **argv) {
    if (argc == 2) {
        game g = start_sample(fixture_from_path(SAMPLE_DIRECTORY "/items.yaml"), 3);
        size_t size;
        uint8_t *bytes = exercise_save(g.runner, &size);
        FILE *file = fopen(argv[1], "wbx");
        bool is_written = file && fwrite(bytes, size, 1, file) == 1;
        is_written = file && fclose(file) == 0 && is_written;
        free(bytes);
        close_game(g);
        return !is_written;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_resumes_every_snapshot_file),
        cmocka_unit_test(test_keeps_commands_across_unrelated_changes),
        cmocka_unit_test(test_reports_each_loss),
        cmocka_unit_test(test_survives_each_allocation_failure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
