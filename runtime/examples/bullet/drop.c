// Merges a rifle and drops it on a floor in Bullet. Usage: drop DATABASE [ASSEMBLY]
#include <stdio.h>
#include <stdlib.h>
#include <tenon/tenon.h>

#include "handoff.h"

#define STEPS_PER_SECOND 240
#define MAX_STEPS (20 * STEPS_PER_SECOND)

static void simulate_fall(physics_world *world, const physics_body *body) {
    for (int step = 0; step < MAX_STEPS && !physics_is_at_rest(body); step++) {
        if (step % (STEPS_PER_SECOND / 4) == 0) {
            tenon_pose pose;
            physics_get_pose(body, &pose);
            printf("%5.2f s  host at %6.3f %6.3f %6.3f\n", (double)step / STEPS_PER_SECOND,
                   pose.position[0], pose.position[1], pose.position[2]);
        }
        physics_step(world, 1.0 / STEPS_PER_SECOND);
    }
    puts(physics_is_at_rest(body) ? "at rest" : "still moving");
}

static tenon_status drop_shape(const tenon_db *db, const tenon_shape *shape) {
    const tenon_pose muzzle_down = {{0, 1.2, 0}, {0.1, 0.1, -0.5, 0.8544}};
    physics_hull **shared = calloc(tenon_hull_count(db) + 1, sizeof *shared);
    if (!shared) {
        return TENON_OUT_OF_MEMORY;
    }
    physics_world *world = physics_create();
    physics_body *body;
    tenon_status status = hand_off(world, shared, shape, &muzzle_down, &body);
    if (status == TENON_OK) {
        simulate_fall(world, body);
    }
    physics_destroy(world);
    free(shared);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 3) {
        fputs("usage: drop DATABASE [ASSEMBLY]\n", stderr);
        return 2;
    }
    const char *text = argc == 3 ? argv[2] : "rifle+coil_barrel+scope";
    tenon_db *db = NULL;
    tenon_assembly *rifle = NULL;
    tenon_outcome *outcome = NULL;
    tenon_shape *shape = NULL;
    tenon_error error = {TENON_OK, ""};

    tenon_status status = tenon_db_load(argv[1], NULL, &db, &error);
    status = status ? status : tenon_assembly_create(db, NULL, &rifle);
    status = status ? status : tenon_outcome_create(db, NULL, &outcome);
    status = status ? status : tenon_shape_create(db, NULL, &shape);
    status = status ? status : tenon_assembly_parse(rifle, text, &error);
    status = status ? status : tenon_resolve(outcome, rifle, NULL, &error);
    status = status ? status : tenon_shape_merge(shape, outcome, TENON_ROOT, &error);
    status = status ? status : drop_shape(db, shape);

    if (status != TENON_OK) {
        fprintf(stderr, "%s %s\n", tenon_status_name(status), error.message);
    }
    tenon_shape_destroy(shape);
    tenon_outcome_destroy(outcome);
    tenon_assembly_destroy(rifle);
    tenon_db_close(db);
    return status != TENON_OK;
}
