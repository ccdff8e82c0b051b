// Runs the magnet sample in Bullet: a pearl is thrown between two swords, and attracts the one that
// is made of whalium. Usage: magnet DATABASE
#include <stdio.h>
#include <stdlib.h>
#include <tenon/tenon.h>

#include "handoff.h"
#include "senses.h"

#define TICKS_PER_SECOND 120

static const prop PROPS[] = {{"whalium sword", "whalium", "metal"}, {"steel sword", "", "metal"}};
static const tenon_pose PROP_POSES[] = {{{4, 0.1, 1}, {0, 0, 0, 1}}, {{4, 0.1, -1}, {0, 0, 0, 1}}};

// For brevity, this example exits at the first failure.
static void exit_on_error(tenon_status status) {
    if (status != TENON_OK) {
        fprintf(stderr, "%s\n", tenon_status_name(status));
        exit(1);
    }
}

static void add_swords(const tenon_db *db, tenon_assembly *assembly, physics_world *physics) {
    tenon_outcome *outcome;
    tenon_shape *shape;
    physics_hull **shared = calloc(tenon_hull_count(db) + 1, sizeof *shared);
    exit_on_error(shared ? TENON_OK : TENON_OUT_OF_MEMORY);
    exit_on_error(tenon_outcome_create(db, NULL, &outcome));
    exit_on_error(tenon_shape_create(db, NULL, &shape));
    exit_on_error(tenon_assembly_parse(assembly, "sword", NULL));
    exit_on_error(tenon_resolve(outcome, assembly, NULL, NULL));
    exit_on_error(tenon_shape_merge(shape, outcome, TENON_ROOT, NULL));
    for (int i = 0; i < 2; i++) {
        physics_body *body;
        exit_on_error(hand_off(physics, shared, shape, &PROP_POSES[i], &body));
    }
    tenon_shape_destroy(shape);
    tenon_outcome_destroy(outcome);
    free(shared);
}

static void send_pull_event(const tenon_db *db, tenon_runner *runner, uint32_t actor,
                            const char *event) {
    tenon_argument which = {.name = "which"};
    exit_on_error(tenon_event_argument_type(db, event, which.name, &which.value));
    which.value.number = tenon_find_member(db, which.value.domain, "pull");
    exit_on_error(tenon_actor_send(runner, actor, event, &which, 1));
}

static void print_props(const level *game, int tick) {
    printf("%4.2f s", (double)tick / TICKS_PER_SECOND);
    for (uint32_t id = 0; id < 2; id++) {
        tenon_body body = {.size = sizeof body};
        physics_describe(physics_body_at(game->physics, id), &body);
        printf("  %s at %5.2f %5.2f %5.2f", PROPS[id].name, body.position[0], body.position[1],
               body.position[2]);
    }
    putchar('\n');
}

static void run_simulation(const tenon_db *db, const tenon_assembly *gloves, level *game) {
    tenon_world world;
    tenon_runner *runner;
    uint32_t actor;
    sense_level(game, &world);
    tenon_runner_options options = {.size = sizeof options, .world = &world};
    exit_on_error(tenon_runner_create(db, &options, NULL, &runner));
    exit_on_error(tenon_actor_add(runner, gloves, NULL, &actor));
    exit_on_error(tenon_actor_set_pose(runner, actor, (double[]){0, 2, 0}, NULL, NULL));
    for (int tick = 0; tick <= 2 * TICKS_PER_SECOND; tick++) {
        if (tick == TICKS_PER_SECOND / 2 || tick == TICKS_PER_SECOND) {
            send_pull_event(db, runner, actor, tick == TICKS_PER_SECOND ? "manifest" : "throw");
        }
        exit_on_error(tenon_tick(runner, 1.0 / TICKS_PER_SECOND));
        apply_forces(game, runner);
        physics_step(game->physics, 1.0 / TICKS_PER_SECOND);
        if (tick % (TICKS_PER_SECOND / 4) == 0) {
            print_props(game, tick);
        }
    }
    tenon_runner_destroy(runner);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: magnet DATABASE\n", stderr);
        return 2;
    }
    tenon_db *db;
    tenon_assembly *assembly;
    exit_on_error(tenon_db_load(argv[1], NULL, &db, NULL));
    exit_on_error(tenon_assembly_create(db, NULL, &assembly));
    level game = {physics_create(), PROPS};
    add_swords(db, assembly, game.physics);
    exit_on_error(tenon_assembly_parse(assembly, "magnet_gloves", NULL));
    run_simulation(db, assembly, &game);
    physics_destroy(game.physics);
    tenon_assembly_destroy(assembly);
    tenon_db_close(db);
    return 0;
}
