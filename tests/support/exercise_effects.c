#include <stdlib.h>
#include <string.h>

#include "exercise.h"
#include "runtime/database/db.h"

// ---- A world with one body, which is in the way of half of all rays ----

static int ray(void *, const double from[3], const double to[3], uint32_t ignored,
               tenon_ray_hit *hit) {
    hit->body = 1;
    hit->normal[1] = 1;
    memcpy(hit->point, to, sizeof hit->point);
    return ignored != 1 && to[1] <= from[1];
}

static void overlap(void *, const double[3], double, const char *, tenon_overlap *found) {
    tenon_overlap_add(found, 1);
}

static int body(void *, uint32_t id, tenon_body *info) {
    *info = (tenon_body){info->size, {0, 0, -2}, {0, 0, 1}, {-1, -1, -3}, {1, 1, -1}, "post"};
    return id <= 1;
}

tenon_runner *exercise_runner(const tenon_db *db) {
    tenon_world world = {sizeof world, nullptr, {0, -10, 0}, ray, overlap, .body = body};
    tenon_runner_options options = {.size = sizeof options,
                                    .max_effects = 64,
                                    .max_coroutines = 128,
                                    .max_commands = 128,
                                    .max_steps_per_resume = 2000,
                                    .max_steps_per_tick = 5000,
                                    .max_list_bytes = 1 << 16,
                                    .world = &world};
    tenon_runner *runner = nullptr;
    assert_ok(tenon_runner_create(db, &options, nullptr, &runner));
    return runner;
}

// ---- Playing ----

static void use_commands(const tenon_db *db, tenon_runner *runner) {
    tenon_command command = {.size = sizeof command};
    tenon_argument argument;
    for (uint32_t i = 0; tenon_command_get(runner, i, &command) == TENON_OK; i++) {
        exercise_text(command.name);
        exercise_text(command.message);
        exercise_text(command.place.file);
        for (uint32_t j = 0; tenon_command_argument(runner, i, j, &argument) == TENON_OK; j++) {
            exercise_value(db, &argument.value);
        }
    }
}

static void use_effects(const tenon_db *db, tenon_runner *runner, const char *event) {
    uint32_t effects[4];
    uint32_t count = tenon_runner_effects(runner, effects, TN_COUNT_OF(effects));
    tenon_effect_status status = {.size = sizeof status};
    tenon_argument param;
    for (uint32_t i = 0; i < count && i < TN_COUNT_OF(effects); i++) {
        assert_ok(tenon_effect_get(runner, effects[i], &status));
        exercise_text(status.state);
        for (uint32_t j = 0; tenon_effect_param(runner, effects[i], j, &param) == TENON_OK; j++) {
            exercise_value(db, &param.value);
        }
        tenon_effect_send(runner, effects[i], event, nullptr, 0);
    }
}

void exercise_ticks(const tenon_db *db, tenon_runner *runner, uint32_t count) {
    for (uint32_t tick = 0; tick < count; tick++) {
        tenon_tick(runner, 0.25);
        use_commands(db, runner);
        uint32_t events = db->events.count;
        use_effects(db, runner,
                    events ? tn_get_string(db, db->events.data[tick % events].name) : "fire");
    }
}

uint8_t *exercise_save(const tenon_runner *runner, size_t *size) {
    tenon_runner_save(runner, nullptr, 0, size);
    uint8_t *bytes = malloc(*size);
    assert_ok(tenon_runner_save(runner, bytes, *size, size));
    return bytes;
}

void exercise_effects(fixture *f) {
    tenon_runner *runner = exercise_runner(f->db);
    uint32_t actor = 0;
    if (tenon_actor_add(runner, f->assembly, f->context, &actor) == TENON_OK) {
        size_t size = 0;
        tenon_actor_set_holder(runner, actor, 0);
        exercise_ticks(f->db, runner, 5);
        uint8_t *snapshot = exercise_save(runner, &size);
        tenon_runner_restore(runner, snapshot, size, nullptr);
        free(snapshot);
        exercise_ticks(f->db, runner, 2);
        tenon_actor_remove(runner, actor);
        exercise_ticks(f->db, runner, 1);
    }
    tenon_runner_destroy(runner);
}
