// The sample scenes, on the same simulation as `tenon play`.
#include "scenes.h"

#include <stdlib.h>

#include "answers.h"
#include "draw.h"
#include "support.h"
#include "tools/simulation/simulation.h"

#define SECONDS 12
#define TICKS_TO_A_SNAPSHOT 25

static void digest_commands(digest *sum, const simulation *sim) {
    for (uint32_t i = 0; i < tenon_command_count(sim->runner); i++) {
        tenon_command command = simulation_get_command(sim, i);
        digest_text(sum, command.name);
        digest_text(sum, command.message);
        uint64_t fields[] = {sim->tick_count, command.kind, command.effect, command.spawner,
                             command.part};
        digest_bytes(sum, fields, sizeof fields);
        for (uint32_t j = 0; j < command.argument_count; j++) {
            tenon_argument argument = simulation_get_argument(sim, i, j);
            digest_text(sum, argument.name);
            digest_value(sum, sim->db, &argument.value);
        }
    }
}

// The run goes on from the snapshot. As its bytes are the same everywhere, each platform thereby
// restores what every other one saves.
static void save_and_restore(digest *snapshots, const simulation *sim) {
    tn_string_builder saved = {};
    TN_FORMAT_INTO(&saved, tenon_runner_save, sim->runner);
    require_ok(saved.status);
    digest_bytes(snapshots, saved.data, saved.length);
    require_ok(tenon_runner_restore(sim->runner, saved.data, saved.length, nullptr));
    free(saved.data);
}

static void play_scene(digest *sum, digest *snapshots, simulation *sim) {
    while (simulation_get_time(sim, sim->tick_count) < SECONDS) {
        require_ok(simulation_tick(sim, nullptr));
        digest_commands(sum, sim);
        if (sim->tick_count % TICKS_TO_A_SNAPSHOT == 0) {
            save_and_restore(snapshots, sim);
        }
    }
    digest_assembly(sum, tenon_actor_assembly(sim->runner, sim->actor));
}

// Each is played as it is, and then at another step in a drawn context.
void digest_scenes(digest *sum, digest *snapshots, const tenon_db *samples) {
    tenon_assembly *assembly;
    tenon_context *context;
    require_ok(tenon_assembly_create(samples, nullptr, &assembly));
    require_ok(tenon_context_create(samples, nullptr, &context));
    random_state random = {5};
    for (size_t run = 0; run < 2 * sample_scene_count; run++) {
        const sample_scene *sample = &sample_scenes[run / 2];
        bool is_varied = run % 2 == 1;
        require_ok(tenon_assembly_parse(assembly, sample->assembly, nullptr));
        draw_context(&random, samples, context);
        simulation sim;
        require_ok(simulation_open(&sim, samples, &sample->scene, is_varied ? 1.0 / 60 : 0.02, run,
                                   nullptr));
        require_ok(simulation_add_actor(&sim, assembly, is_varied ? context : nullptr, nullptr));
        play_scene(sum, snapshots, &sim);
        simulation_close(&sim);
    }
    tenon_context_destroy(context);
    tenon_assembly_destroy(assembly);
}
