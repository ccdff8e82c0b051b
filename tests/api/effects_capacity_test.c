// Timed buffs on many actors: none may be lost to a capacity.
#include <stdlib.h>
#include <tenon/effects.h>

#include "tests/support/exercise.h"

static const char DEFINITIONS[] =
    "effects:\n"
    "  timer: {script: \"on start wait 2\\n detach part end\"}\n"
    "  pulse: {script: 'on poke for i = 1, 200 do end\n\n emit first\n\n emit second end'}\n"
    "items:\n"
    "  guard: {points: {status: {count: 3}}, stats: {effects: [pulse]}}\n"
    "  haste: {mounts: [status], stats: {effects: [timer]}}\n";

typedef struct crowd_result {
    uint32_t command_counts[TENON_COMMAND_FAULT + 1];
    uint32_t remaining_buff_count;
} crowd_result;

// Ticks once a second. With `pokes`, each actor gets two events a tick. Restores a snapshot after
// the first tick.
static crowd_result run_crowd(tenon_runner_options options, const char *assembly,
                              uint32_t actor_count, uint32_t tick_count, bool pokes) {
    fixture *f = fixture_from_yaml(DEFINITIONS);
    tenon_runner *runner;
    crowd_result result = {};
    options.size = sizeof options;
    assert_ok(tenon_runner_create(f->db, &options, nullptr, &runner));
    fixture_parse(f->assembly, assembly);
    for (uint32_t i = 0, actor; i < actor_count; i++) {
        assert_ok(tenon_actor_add(runner, f->assembly, nullptr, &actor));
    }
    for (uint32_t tick = 0; tick < tick_count; tick++) {
        for (uint32_t i = 0; pokes && i < 2 * actor_count; i++) {
            assert_ok(tenon_actor_send(runner, i / 2, "poke", nullptr, 0));
        }
        assert_ok(tenon_tick(runner, 1));
        tenon_command command = {.size = sizeof command};
        for (uint32_t i = 0; tenon_command_get(runner, i, &command) == TENON_OK; i++) {
            result.command_counts[command.kind]++;
        }
        if (tick == 0) {
            size_t size;
            uint8_t *bytes = exercise_save(runner, &size);
            assert_ok(tenon_runner_restore(runner, bytes, size, nullptr));
            free(bytes);
        }
    }
    for (uint32_t actor = 0; actor < actor_count; actor++) {
        result.remaining_buff_count += tenon_part_count(tenon_actor_assembly(runner, actor)) - 1;
    }
    tenon_runner_destroy(runner);
    fixture_destroy(f);
    return result;
}

static void test_holds_10000_actors_by_default(void **) {
    crowd_result result =
        run_crowd((tenon_runner_options){}, "guard+haste+haste+haste", 10000, 3, true);
    assert_int_equal(result.command_counts[TENON_COMMAND_FAULT], 0);
    assert_int_equal(result.command_counts[TENON_COMMAND_EMIT], 10000 * 3 * 2 * 2);
    assert_int_equal(result.remaining_buff_count, 0);
}

// 20 actors have 40 effects, of which 20 never stop. Each buff's failure to start is reported at
// most once.
static void test_defers_effects_past_max_effects(void **) {
    crowd_result result =
        run_crowd((tenon_runner_options){.max_effects = 24}, "guard+haste", 20, 40, false);
    assert_int_equal(result.command_counts[TENON_COMMAND_FAULT], 40 - 24);
    assert_int_equal(result.command_counts[TENON_COMMAND_SPAWN], 40);
    assert_int_equal(result.remaining_buff_count, 0);
}

static void test_defers_effects_past_max_coroutines(void **) {
    crowd_result result =
        run_crowd((tenon_runner_options){.max_coroutines = 6}, "guard+haste", 20, 20, false);
    assert_int_equal(result.command_counts[TENON_COMMAND_FAULT], 20 - 6);
    assert_int_equal(result.command_counts[TENON_COMMAND_DETACH], 20);
    assert_int_equal(result.remaining_buff_count, 0);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_holds_10000_actors_by_default),
        cmocka_unit_test(test_defers_effects_past_max_effects),
        cmocka_unit_test(test_defers_effects_past_max_coroutines),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
