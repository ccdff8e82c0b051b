// Runs the scripts in tests/cases/scripts/, whose README describes their format.
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <tenon/effects.h>

#include "tests/support/fixture.h"
#include "tests/support/workspace.h"

enum {
    TICKS = 12
};

typedef struct play {
    const char *name;
    const char *text;
    fixture *f;
    tenon_runner *runner;
    const char *expected; // the rest of the text, which holds the next "#>"
} play;

static uint32_t parse_directive(const play *p, const char *line_start) {
    const char *found = strstr(p->text, line_start);
    return found ? (uint32_t)strtoul(found + strlen(line_start), nullptr, 10) : 0;
}

static tenon_runner *create_runner(const play *p) {
    tenon_world world = {.size = sizeof world, .gravity = {0, -16, 0}};
    tenon_runner_options options = {.size = sizeof options,
                                    .max_effects = parse_directive(p, "\n#effects "),
                                    .max_coroutines = parse_directive(p, "\n#coroutines "),
                                    .max_commands = parse_directive(p, "\n#commands "),
                                    .max_steps_per_tick = parse_directive(p, "\n#steps "),
                                    .max_list_bytes = parse_directive(p, "\n#lists "),
                                    .world = &world};
    tenon_runner *runner;
    assert_ok(tenon_runner_create(p->f->db, &options, nullptr, &runner));
    return runner;
}

static void send_events(const play *p, int tick) {
    char *start = text_printf("\n#send %d ", tick);
    for (const char *at = p->text; (at = strstr(at, start)) != nullptr; at++) {
        const char *name = at + strlen(start);
        char *event = text_printf("%.*s", (int)strcspn(name, "\n"), name);
        assert_ok(tenon_actor_send(p->runner, 0, event, nullptr, 0));
        free(event);
    }
    free(start);
}

static void move_through_snapshot(play *p) {
    static char bytes[2][1 << 16];
    size_t sizes[2];
    assert_ok(tenon_runner_save(p->runner, bytes[0], sizeof bytes[0], &sizes[0]));
    tenon_runner_destroy(p->runner);
    p->runner = create_runner(p);
    assert_ok(tenon_runner_restore(p->runner, bytes[0], sizes[0], nullptr));
    assert_ok(tenon_runner_save(p->runner, bytes[1], sizeof bytes[1], &sizes[1]));
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);
}

static void write_command(FILE *out, const play *p, uint32_t index, const tenon_command *command) {
    static const char *const KINDS[] = {"spawn", "stop", "emit", "force", "detach", "fault"};
    fprintf(out, "%s %s", KINDS[command->kind], command->name);
    if (command->kind == TENON_COMMAND_FAULT) {
        fprintf(out, " %u %s", command->place.line, command->message);
    }
    for (uint32_t i = 0; i < command->argument_count; i++) {
        tenon_argument argument;
        char value[256];
        assert_ok(tenon_command_argument(p->runner, index, i, &argument));
        assert_ok(tenon_value_format(p->f->db, &argument.value, value, sizeof value, nullptr));
        fprintf(out, " %s=%s", argument.name, value);
    }
}

static void check_command(play *p, int tick, uint32_t index) {
    tenon_command command = {.size = sizeof command};
    assert_ok(tenon_command_get(p->runner, index, &command));
    if (command.kind <= TENON_COMMAND_STOP && !strstr(p->text, "\n#shows spawn")) {
        return;
    }
    char got[1024] = "";
    FILE *out = fmemopen(got, sizeof got, "w");
    fprintf(out, "%d ", tick);
    write_command(out, p, index, &command);
    fclose(out);
    const char *line = strstr(p->expected, "\n#> ");
    p->expected = line ? line + strlen("\n#> ") : "nothing more";
    size_t length = strcspn(p->expected, "\n");
    if (strncmp(got, p->expected, length) != 0 ||
        (got[length] != '\0' && command.kind != TENON_COMMAND_FAULT)) {
        fail_with("%s:\n  expected %.*s\n  but got  %s", p->name, (int)length, p->expected, got);
    }
}

static void play_through(play *p, bool moves) {
    uint32_t actor;
    p->expected = p->text;
    p->runner = create_runner(p);
    assert_ok(tenon_actor_add(p->runner, p->f->assembly, nullptr, &actor));
    for (int tick = 0; tick < TICKS; tick++) {
        send_events(p, tick);
        if (moves) {
            move_through_snapshot(p);
        }
        assert_ok(tenon_tick(p->runner, 0.25));
        for (uint32_t i = 0; i < tenon_command_count(p->runner); i++) {
            check_command(p, tick, i);
        }
    }
    tenon_runner_destroy(p->runner);
    if (p->expected == p->text || strstr(p->expected, "\n#> ")) {
        fail_with("%s: an expected command never came", p->name);
    }
}

// A lone script becomes a quoted scalar, in which line ends are escaped so that none is folded.
static char *get_pack(const char *text) {
    const char *script = skip_prefix(text, "script: |");
    if (!script) {
        return text_printf("%s", text);
    }
    char *yaml;
    size_t size;
    FILE *out = open_memstream(&yaml, &size);
    fputs("effects: {main: {script: \"", out);
    for (; *script != '\0' && !skip_prefix(script, "\n#"); script++) {
        fputs(*script == '\n' ? "\\n\\\n" : (char[]){*script, '\0'}, out);
    }
    fputs("\"}}\nitems: {it: {stats: {effects: [main]}}}\n", out);
    fclose(out);
    return yaml;
}

static void play_case(const char *name, const char *text) {
    char *yaml = get_pack(text);
    play p = {.name = name, .text = text, .f = fixture_from_yaml(yaml)};
    fixture_parse(p.f->assembly, "it");
    play_through(&p, false);
    play_through(&p, true);
    fixture_destroy(p.f);
    free(yaml);
}

static void test_produces_expected_commands(void **) {
    glob_t files;
    assert_int_equal(glob("tests/cases/scripts/*.plays", 0, nullptr, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *file = read_file_text(files.gl_pathv[i]);
        for (char *rest = file; rest;) {
            const char *name = skip_prefix(text_next_line(&rest), "=== ");
            char *end = strstr(rest, "\n=== ");
            if (end) {
                *end = '\0';
            }
            play_case(name, rest);
            rest = end ? end + 1 : nullptr;
        }
        free(file);
    }
    globfree(&files);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_produces_expected_commands)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
