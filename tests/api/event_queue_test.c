// An event for an actor, when the tick's steps run out before all of its effects have received it.
#include "tests/support/fixture.h"
#include "tests/support/workspace.h"

constexpr int EFFECT_COUNT = 40;
constexpr int EVENT_COUNT = 3;

static fixture *create_listeners() {
    char *yaml;
    size_t size;
    FILE *out = open_memstream(&yaml, &size);
    fputs("effects:\n", out);
    for (int i = 0; i < EFFECT_COUNT; i++) {
        fprintf(out,
                "  e%d: {script: 'on hit(amount: number) emit received(amount = amount) end'}\n",
                i);
    }
    fputs("items: {it: {stats: {effects: [", out);
    for (int i = 0; i < EFFECT_COUNT; i++) {
        fprintf(out, "e%d, ", i);
    }
    fputs("]}}}\n", out);
    fclose(out);
    fixture *f = fixture_from_yaml(yaml);
    free(yaml);
    return f;
}

static void test_deferred_event_keeps_arguments(void **) {
    fixture *f = create_listeners();
    tenon_runner_options options = {.size = sizeof options, .max_steps_per_tick = 200};
    tenon_runner *runner;
    uint32_t actor;
    fixture_parse(f->assembly, "it");
    assert_ok(tenon_runner_create(f->db, &options, nullptr, &runner));
    assert_ok(tenon_actor_add(runner, f->assembly, nullptr, &actor));
    for (int tick = 0; tick < EFFECT_COUNT; tick++) {
        assert_ok(tenon_tick(runner, 0.25)); // starts the effects
    }
    for (int event = 0; event < EVENT_COUNT; event++) {
        tenon_argument amount = {"amount", {.type = TENON_NUMBER, .number = 100 + event}};
        assert_ok(tenon_actor_send(runner, actor, "hit", &amount, 1));
    }
    int received_counts[EFFECT_COUNT] = {};
    bool has_faulted[EFFECT_COUNT] = {}; // as some do when a tick exceeds its steps
    int deferred_count = 0;
    for (int tick = 0; tick < EFFECT_COUNT; tick++) {
        assert_ok(tenon_tick(runner, 0.25));
        tenon_command command = {.size = sizeof command};
        for (uint32_t i = 0; tenon_command_get(runner, i, &command) == TENON_OK; i++) {
            long effect = strtol(command.effect_name + 1, nullptr, 10);
            has_faulted[effect] |= command.kind == TENON_COMMAND_FAULT;
            if (command.kind == TENON_COMMAND_EMIT) {
                tenon_argument amount;
                assert_ok(tenon_command_argument(runner, i, 0, &amount));
                assert_near(amount.value.number, 100 + received_counts[effect]);
                deferred_count += tick > 0 && received_counts[effect] == 0;
                received_counts[effect]++;
            }
        }
    }
    assert_true(deferred_count > 0);
    for (int effect = 0; effect < EFFECT_COUNT; effect++) {
        assert_true(has_faulted[effect] || received_counts[effect] == EVENT_COUNT);
    }
    tenon_runner_destroy(runner);
    fixture_destroy(f);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_deferred_event_keeps_arguments)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
