// The runner's C API: actors, edits, parameters, events, memory, and bytes that can't be trusted.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/effects.h>

#include "runtime/base/hash.h"
#include "runtime/database/db.h"
#include "runtime/effects/snapshot.h"
#include "tests/support/fixture.h"

#define PACK "tests/cases/scripts/api.yaml"
#define GUN "gun+rail2:lamp"

// ---- A world of one floor, which is body 7 ----

static int intersect_floor(void *, const double from[3], const double to[3], uint32_t ignored,
                           tenon_ray_hit *hit) {
    if (ignored == 7 || !(from[1] >= 0 && to[1] < 0)) {
        return 0;
    }
    for (int i = 0; i < 3; i++) {
        hit->point[i] = from[i] + (to[i] - from[i]) * from[1] / (from[1] - to[1]);
        hit->normal[i] = i == 1;
    }
    hit->body = 7;
    hit->surface = "snow";
    return 1;
}

// More than fit at the first asking, and in falling order.
static void add_many_bodies(void *, const double[3], double, const char *, tenon_overlap *overlap) {
    for (uint32_t id = 100; id-- > 0;) {
        tenon_overlap_add(overlap, id);
    }
}

static const tenon_world WORLD = {.size = sizeof WORLD,
                                  .gravity = {0, -10, 0},
                                  .ray = intersect_floor,
                                  .overlap = add_many_bodies};
static const tenon_runner_options OPTIONS = {.size = sizeof OPTIONS,
                                             .max_effects = 64,
                                             .max_steps_per_resume = 5000,
                                             .max_steps_per_tick = 20000,
                                             .max_list_bytes = 1 << 16,
                                             .world = &WORLD};

// ---- Short forms ----

typedef struct rig {
    fixture *f;
    tenon_runner *runner;
    uint32_t actor;
} rig;

static int rig_setup(void **state) {
    static rig made;
    made.f = fixture_from_path(PACK);
    fixture_parse(made.f->assembly, GUN);
    assert_ok(tenon_runner_create(made.f->db, &OPTIONS, nullptr, &made.runner));
    assert_ok(tenon_actor_add(made.runner, made.f->assembly, nullptr, &made.actor));
    assert_ok(tenon_tick(made.runner, 0.25));
    *state = &made;
    return 0;
}

static int rig_teardown(void **state) {
    rig *r = *state;
    tenon_runner_destroy(r->runner);
    fixture_destroy(r->f);
    return 0;
}

// The gun's effect and the lamp's start first.
enum {
    TRIGGER,
    LIGHT
};

static tenon_effect_status get_effect_status(const rig *r, uint32_t effect) {
    tenon_effect_status status = {.size = sizeof status};
    assert_ok(tenon_effect_get(r->runner, effect, &status));
    return status;
}

static double get_param(const rig *r, uint32_t effect, const char *name) {
    tenon_argument param;
    assert_ok(tenon_effect_param(
        r->runner, effect,
        tenon_find_param(r->f->db, get_effect_status(r, effect).definition, name), &param));
    return param.value.number;
}

static tenon_command get_command(const rig *r, uint32_t index) {
    tenon_command command = {.size = sizeof command};
    assert_ok(tenon_command_get(r->runner, index, &command));
    return command;
}

static tenon_value get_argument(const rig *r, uint32_t index, uint32_t argument) {
    tenon_argument result;
    assert_ok(tenon_command_argument(r->runner, index, argument, &result));
    return result.value;
}

static void change_assembly(const rig *r, const char *text) {
    fixture_parse(r->f->assembly, text);
    assert_ok(tenon_actor_set_assembly(r->runner, r->actor, r->f->assembly));
    assert_ok(tenon_tick(r->runner, 0.25));
}

// ---- Tests ----

static void test_keeps_effect_state_after_renumbering(void **state) {
    rig *r = *state;
    assert_ok(tenon_actor_set_part_pose(r->runner, r->actor, 1, (double[]){2, 0, 0}, nullptr));
    assert_ok(tenon_actor_set_pose(r->runner, r->actor, (double[]){0, 5, 0}, (double[]){0, 1, 0, 1},
                                   nullptr));
    change_assembly(r, "gun+rail1:weight+rail2:lamp");
    assert_int_equal(tenon_command_count(r->runner), 0);
    assert_int_equal(get_effect_status(r, LIGHT).part, 2);
    assert_near(get_param(r, LIGHT, "age"), 2);
    // A quarter turn about Y takes +X to -Z.
    assert_near(get_effect_status(r, LIGHT).position[1], 5);
    assert_near(get_effect_status(r, LIGHT).position[2], -2);
    assert_near(get_effect_status(r, LIGHT).forward[2], -1);

    change_assembly(r, "gun+rail1:lamp");
    assert_int_equal(get_command(r, 0).kind, TENON_COMMAND_STOP);
    assert_int_equal(get_command(r, 0).effect, LIGHT);
    assert_int_equal(get_command(r, 1).kind, TENON_COMMAND_SPAWN);
    assert_near(get_param(r, get_command(r, 1).effect, "age"), 1);
}

static void test_tracks_parameter_until_assigned(void **state) {
    rig *r = *state;
    uint32_t radius = tenon_find_param(r->f->db, get_effect_status(r, LIGHT).definition, "Radius");
    assert_near(get_param(r, LIGHT, "radius"), 1);
    assert_ok(tenon_context_parse(r->f->context, "upgrade=2", nullptr));
    assert_ok(tenon_actor_set_context(r->runner, r->actor, r->f->context));
    assert_near(get_param(r, LIGHT, "radius"), 3);
    assert_ok(tenon_effect_set_param(r->runner, LIGHT, radius, &(tenon_value){.number = 9}));
    fixture_parse(r->f->spare, "gun+heat=4");
    assert_ok(tenon_actor_set_other(r->runner, r->actor, r->f->spare));
    assert_near(get_param(r, LIGHT, "radius"), 9);
    assert_ok(tenon_effect_set_param(r->runner, LIGHT, radius, nullptr));
    assert_near(get_param(r, LIGHT, "radius"), 7);
    assert_status(
        tenon_effect_set_param(r->runner, LIGHT, radius, &(tenon_value){.type = TENON_VEC}),
        TENON_WRONG_TYPE);
    assert_status(tenon_effect_set_param(r->runner, LIGHT, TENON_NONE, nullptr), TENON_BAD_ID);
}

static void test_keeps_projectile_after_actor_removal(void **state) {
    rig *r = *state;
    assert_ok(tenon_actor_set_pose(r->runner, r->actor, (double[]){0, 1, 0}, nullptr, nullptr));
    assert_ok(tenon_actor_send(r->runner, r->actor, "Fire", nullptr, 0));
    assert_ok(tenon_tick(r->runner, 0.25));
    uint32_t shot = get_command(r, 0).effect;
    assert_assembly(tenon_actor_assembly(r->runner, r->actor), GUN "+heat=1");
    assert_ok(tenon_actor_remove(r->runner, r->actor));
    assert_null(tenon_actor_assembly(r->runner, r->actor));
    assert_ok(tenon_tick(r->runner, 0.25));
    assert_int_equal(tenon_runner_effects(r->runner, nullptr, 0), 1);
    assert_int_equal(get_effect_status(r, shot).actor, TENON_NONE);
    // From a height of 1 it lands after 0.45 seconds.
    assert_ok(tenon_tick(r->runner, 0.25));
    assert_string_equal(get_command(r, 0).name, "landed");
    assert_string_equal(get_argument(r, 0, 0).text, "snow");
    assert_near(get_argument(r, 0, 1).number, 7);
    assert_near(get_argument(r, 0, 2).number, 1);
    assert_int_equal(get_argument(r, 0, 3).member_count, 100);
    assert_int_equal(get_argument(r, 0, 3).members[99], 99);
}

static void test_delivers_and_validates_event(void **state) {
    rig *r = *state;
    uint32_t second;
    assert_ok(tenon_actor_add(r->runner, r->f->assembly, nullptr, &second));
    assert_ok(tenon_tick(r->runner, 0.25));
    char text[] = "hello";
    tenon_argument words[] = {{"unheard", {.number = 1}},
                              {"words", {.type = TENON_TEXT, .text = text}}};
    assert_ok(tenon_actor_send(r->runner, second, "say", words, 2));
    assert_ok(tenon_actor_send(r->runner, second, "unheard", nullptr, 0));
    text[0] = 'j';
    assert_ok(
        tenon_effect_send(r->runner, TRIGGER, "say", &(tenon_argument){"words", {.number = 1}}, 1));
    assert_ok(tenon_effect_stop(r->runner, LIGHT));
    assert_ok(tenon_tick(r->runner, 0.25));
    assert_int_equal(tenon_command_count(r->runner), 4);
    assert_int_equal(get_command(r, 0).actor, second);
    assert_string_equal(get_argument(r, 0, 0).text, "hello");
    assert_non_null(strstr(get_command(r, 1).message, "'words' was sent with another type"));
    assert_string_equal(get_command(r, 1).place.file, "api.yaml");
    assert_status(tenon_effect_stop(r->runner, LIGHT), TENON_BAD_ID);
    assert_status(tenon_actor_send(r->runner, TENON_NONE, "say", nullptr, 0), TENON_BAD_ID);
    assert_status(tenon_tick(r->runner, NAN), TENON_BAD_ARGUMENT);
}

static void test_ends_wait_on_time_with_float_ticks(void **state) {
    rig *r = *state;
    assert_ok(tenon_actor_send(r->runner, r->actor, "nap", nullptr, 0));
    int ticks = -1;
    do {
        assert_ok(tenon_tick(r->runner, 0.02F));
        ticks++;
    } while (tenon_command_count(r->runner) == 0);
    assert_int_equal(ticks, 500);
}

// Uses most of what a runner has. It goes on whatever fails, and gives the first failure.
static tenon_status play_round(tenon_runner *runner) {
    static const char *const EVENTS[] = {"fire", "say", "survey", "fire", "flip"};
    tenon_argument words = {"words", {.type = TENON_TEXT, .text = "some words to keep"}};
    tenon_status first = TENON_OK;
    for (size_t i = 0; i < TN_COUNT_OF(EVENTS); i++) {
        tenon_status sent = tenon_actor_send(runner, 0, EVENTS[i], &words, 1);
        tenon_status ticked = tenon_tick(runner, 0.25);
        first = first != TENON_OK ? first : sent != TENON_OK ? sent : ticked;
        for (uint32_t j = 0; j < tenon_command_count(runner); j++) {
            tenon_command command = {.size = sizeof command};
            assert_ok(tenon_command_get(runner, j, &command));
            for (tenon_argument argument; command.argument_count-- > 0;) {
                assert_ok(tenon_command_argument(runner, j, command.argument_count, &argument));
                tenon_value_format(nullptr, &argument.value, nullptr, 0, nullptr);
            }
        }
    }
    return first;
}

static void test_ticks_without_allocation_when_warm(void **state) {
    rig *r = *state;
    tracked_memory memory;
    tenon_runner *runner;
    tracked_memory_start(&memory, 0);
    assert_ok(tenon_runner_create(r->f->db, &OPTIONS, &memory.allocator, &runner));
    assert_ok(tenon_actor_add(runner, r->f->assembly, nullptr, &r->actor));
    size_t warm = 0;
    for (int round = 0; round < 300; round++) {
        warm = round == 20 ? memory.requests : warm;
        assert_ok(play_round(runner));
    }
    assert_int_equal(memory.requests, warm);
    assert_ok(tenon_effect_send(runner, TRIGGER, "fire", nullptr, 0));
    tenon_runner_destroy(runner);
    assert_int_equal(memory.live_blocks, 0);
}

typedef struct snapshot {
    char bytes[8192];
    size_t size;
} snapshot;

// Contains timers, projectiles, lists, a retained actor and a queued event.
static snapshot create_busy_snapshot(const rig *r) {
    snapshot taken;
    assert_ok(tenon_context_parse(r->f->context, "weather=sleet", nullptr));
    assert_ok(tenon_actor_set_context(r->runner, r->actor, r->f->context));
    assert_ok(tenon_actor_set_part_pose(r->runner, r->actor, 1, (double[]){0, 9, 0}, nullptr));
    assert_ok(play_round(r->runner));
    assert_ok(tenon_actor_send(r->runner, r->actor, "shed", nullptr, 0));
    assert_ok(tenon_tick(r->runner, 0.25));
    tenon_argument words = {"words", {.type = TENON_TEXT, .text = "later"}};
    assert_ok(tenon_actor_send(r->runner, r->actor, "say", &words, 1));
    assert_ok(tenon_runner_save(r->runner, taken.bytes, sizeof taken.bytes, &taken.size));
    return taken;
}

static tenon_status run_actor_lifecycle(const rig *r, const snapshot *saved,
                                        tracked_memory *memory) {
    tenon_runner *runner;
    uint32_t actor;
    tenon_status status = tenon_runner_create(r->f->db, &OPTIONS, &memory->allocator, &runner);
    status = status == TENON_OK ? tenon_actor_add(runner, r->f->assembly, r->f->context, &actor)
                                : status;
    status = status == TENON_OK ? tenon_actor_send(runner, actor, "shed", nullptr, 0) : status;
    status = status == TENON_OK ? play_round(runner) : status;
    status = status == TENON_OK ? tenon_runner_restore(runner, saved->bytes, saved->size, nullptr)
                                : status;
    status = status == TENON_OK ? play_round(runner) : status;
    if (runner && status != TENON_OK) {
        assert_ok(tenon_tick(runner, 0.25));
    }
    tenon_runner_destroy(runner);
    return status;
}

static void test_survives_each_allocation_failure(void **state) {
    rig *r = *state;
    snapshot saved = create_busy_snapshot(r);
    tracked_memory memory;
    size_t failing_request = 0;
    do {
        tracked_memory_start(&memory, ++failing_request);
        tenon_status status = run_actor_lifecycle(r, &saved, &memory);
        assert_status(status, has_allocation_failed(&memory) ? TENON_OUT_OF_MEMORY : TENON_OK);
        assert_int_equal(memory.live_blocks, 0);
    } while (has_allocation_failed(&memory));
    assert_true(failing_request > 50);
}

static void test_rejects_snapshot_atomically(void **state) {
    rig *r = *state;
    snapshot saved = create_busy_snapshot(r);
    snapshot after;
    for (size_t size = 0; size < saved.size; size++) {
        assert_status(tenon_runner_restore(r->runner, saved.bytes, size, nullptr), TENON_DAMAGED);
        char *exact = malloc(size + 1);
        assert_status(tenon_runner_save(r->runner, exact + 1, size, &after.size),
                      TENON_BUFFER_TOO_SMALL);
        assert_int_equal(after.size, saved.size);
        free(exact);
    }
    assert_ok(tenon_runner_save(r->runner, after.bytes, sizeof after.bytes, &after.size));
    assert_memory_equal(saved.bytes, after.bytes, saved.size);

    fixture *stranger = fixture_from_yaml("items: {gun: {}}");
    tenon_runner *other;
    assert_ok(tenon_runner_create(stranger->db, nullptr, nullptr, &other));
    assert_ok(tenon_runner_restore(other, saved.bytes, saved.size, nullptr));
    assert_int_equal(tenon_runner_effects(other, nullptr, 0), 0);
    assert_true(tenon_restore_change_count(other) > 0);
    tenon_runner_destroy(other);
    fixture_destroy(stranger);
    assert_ok(tenon_runner_create(r->f->db,
                                  &(tenon_runner_options){.size = sizeof OPTIONS, .max_effects = 1},
                                  nullptr, &other));
    assert_status(tenon_runner_restore(other, saved.bytes, saved.size, nullptr), TENON_FULL);
    tenon_runner_destroy(other);
}

static const int CHANGES[] = {1, -1, 3, 0x40, 0x80};

// These two tests rely on the sanitizers. Checksums are recomputed, so that the validation after
// the checksum test runs.
static void test_handles_forged_snapshots(void **state) {
    rig *r = *state;
    snapshot saved = create_busy_snapshot(r);
    size_t start = TN_SNAPSHOT_HEADER_SIZE;
    size_t tried = (saved.size - start) * TN_COUNT_OF(CHANGES);
    size_t accepted = 0;
    for (size_t i = 0; i < tried; i++) {
        snapshot forged = saved;
        char *byte = &forged.bytes[start + i / TN_COUNT_OF(CHANGES)];
        *byte = (char)(*byte + CHANGES[i % TN_COUNT_OF(CHANGES)]);
        uint64_t checksum = tn_hash(forged.bytes + start, forged.size - start, 0);
        memcpy(forged.bytes + TN_SNAPSHOT_CHECKSUM_OFFSET, &checksum, sizeof checksum);
        if (tenon_runner_restore(r->runner, forged.bytes, forged.size, nullptr) == TENON_OK) {
            accepted++;
            play_round(r->runner);
        }
    }
    assert_in_range(accepted, 1, tried - 1);
}

static bool play_if_it_opens(char *image, size_t size) {
    uint64_t checksum = tn_hash(image + TN_CHECKSUM_START, size - TN_CHECKSUM_START, 0);
    memcpy(image + offsetof(tn_header, checksum), &checksum, sizeof checksum);
    tenon_db *db;
    tenon_assembly *assembly;
    tenon_runner *runner;
    uint32_t actor;
    if (tenon_db_open(image, size, nullptr, &db, nullptr) != TENON_OK) {
        return false;
    }
    assert_ok(tenon_assembly_create(db, nullptr, &assembly));
    fixture_parse(assembly, GUN);
    assert_ok(tenon_runner_create(db, &OPTIONS, nullptr, &runner));
    assert_ok(tenon_actor_add(runner, assembly, nullptr, &actor));
    play_round(runner);
    tenon_runner_destroy(runner);
    tenon_assembly_destroy(assembly);
    tenon_db_close(db);
    return true;
}

static void test_handles_forged_bytecode(void **state) {
    const tenon_db *db = ((rig *)*state)->f->db;
    const char *original = db->strings.data - sizeof(tn_header);
    tn_header header;
    memcpy(&header, original, sizeof header);
    size_t start = header.effects.offset;
    size_t end = header.script_lines.offset + header.script_lines.count * sizeof(tn_script_line);
    size_t tried = (end - start) * TN_COUNT_OF(CHANGES);
    size_t accepted = 0;
    char *image = malloc(header.size);
    for (size_t i = 0; i < tried; i++) {
        memcpy(image, original, header.size);
        char *byte = &image[start + i / TN_COUNT_OF(CHANGES)];
        *byte = (char)(*byte + CHANGES[i % TN_COUNT_OF(CHANGES)]);
        accepted += play_if_it_opens(image, header.size);
    }
    free(image);
    assert_in_range(accepted, 1, tried - 1);
}

#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

int main() {
    const struct CMUnitTest tests[] = {
        rig_test(test_keeps_effect_state_after_renumbering),
        rig_test(test_tracks_parameter_until_assigned),
        rig_test(test_keeps_projectile_after_actor_removal),
        rig_test(test_delivers_and_validates_event),
        rig_test(test_ends_wait_on_time_with_float_ticks),
        rig_test(test_ticks_without_allocation_when_warm),
        rig_test(test_survives_each_allocation_failure),
        rig_test(test_rejects_snapshot_atomically),
        rig_test(test_handles_forged_snapshots),
        rig_test(test_handles_forged_bytecode),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
