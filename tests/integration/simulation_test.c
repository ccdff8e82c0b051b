// The simulation reports its failures as statuses.
#include <stdlib.h>

#include "tests/support/fixture.h"
#include "tools/simulation/simulation.h"

static const char DEFINITIONS[] = "items: {it: {stats: {effects: [gun]}}}\n"
                                  "effects:\n"
                                  "  bullet: {}\n"
                                  "  gun: {script: on fire spawn bullet end}\n";

static const tenon_scene_body HOLDER = {.name = "holder",
                                        .surface = "",
                                        .solid = TENON_SOLID_NONE,
                                        .rotation = {0, 0, 0, 1},
                                        .mass = 1};
static const tenon_scene_event FIRE = {
    .action = TENON_SCENE_SEND, .name = "fire", .body = TENON_NONE};

static void open_simulation(simulation *sim, fixture *f, const tenon_scene *scene,
                            trace_buffer *traces) {
    fixture_parse(f->assembly, "it");
    assert_ok(simulation_open(sim, f->db, scene, 0.02, 0, traces));
    assert_ok(simulation_add_actor(sim, f->assembly, nullptr, nullptr));
}

static void test_recording_reports_each_allocation_failure(void **) {
    fixture *f = fixture_from_yaml(DEFINITIONS);
    tenon_scene scene = {.gravity = {0, -10, 0},
                         .bodies = &HOLDER,
                         .body_count = 1,
                         .events = &FIRE,
                         .event_count = 1};
    size_t failure_count = 0;
    for (tenon_status status = TENON_OUT_OF_MEMORY; status != TENON_OK;) {
        tracked_memory memory;
        tracked_memory_start(&memory, failure_count + 1);
        recording recorded;
        simulation sim;
        assert_ok(recording_init(&recorded, &memory.allocator));
        open_simulation(&sim, f, &scene, &recorded.traces);
        do {
            assert_ok(simulation_tick(&sim, nullptr));
            status = record_tick(&recorded, &sim);
        } while (status == TENON_OK && sim.tick_count < 5);
        assert_status(status, has_allocation_failed(&memory) ? TENON_OUT_OF_MEMORY : TENON_OK);
        failure_count += status != TENON_OK;
        simulation_close(&sim);
        recording_free(&recorded);
        assert_int_equal(memory.live_blocks, 0);
    }
    assert_true(failure_count >= 5); // at least one for each array of a recording
    fixture_destroy(f);
}

static void test_tick_reports_full_event_queue(void **) {
    constexpr uint32_t EVENT_COUNT = (1 << 20) + 1; // one more than the default max_coroutines
    fixture *f = fixture_from_yaml(DEFINITIONS);
    tenon_scene_event *events = calloc(EVENT_COUNT, sizeof *events);
    assert_non_null(events);
    for (uint32_t i = 0; i < EVENT_COUNT; i++) {
        events[i] = FIRE;
    }
    tenon_scene scene = {
        .bodies = &HOLDER, .body_count = 1, .events = events, .event_count = EVENT_COUNT};
    simulation sim;
    tenon_error error;
    open_simulation(&sim, f, &scene, nullptr);
    assert_status(simulation_tick(&sim, &error), TENON_FULL);
    assert_non_null(strstr(error.message, "event queue"));
    simulation_close(&sim);
    free(events);
    fixture_destroy(f);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_recording_reports_each_allocation_failure),
        cmocka_unit_test(test_tick_reports_full_event_queue),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
