#include "simulation.h"

#include "runtime/base/error.h"
#include "runtime/base/memory.h"

constexpr int MAX_MARKS = 5000;

tenon_status recording_init(recording *recorded, const tenon_allocator *allocator) {
    *recorded = (recording){};
    return tn_memory_init(&recorded->traces.memory, allocator);
}

static bool intern_effect_name(recording *recorded, const char *name, uint32_t *index) {
    for (*index = 0; *index < recorded->effect_names.count; ++*index) {
        if (strcmp(recorded->effect_names.data[*index], name) == 0) {
            return true;
        }
    }
    return TN_APPEND(&recorded->traces.memory, recorded->effect_names, name);
}

static tenon_status record_spawns(recording *recorded, const simulation *sim) {
    for (uint32_t i = 0; i < tenon_command_count(sim->runner); i++) {
        tenon_command command = simulation_get_command(sim, i);
        if (command.kind != TENON_COMMAND_SPAWN) {
            continue;
        }
        if (recorded->marks.count == MAX_MARKS) {
            recorded->traces.is_truncated = true;
            break;
        }
        tenon_argument position = simulation_get_argument(sim, i, 0);
        spawn_mark mark = {.position = tn_vec3_load(position.value.vec)};
        if (!intern_effect_name(recorded, command.name, &mark.name_index) ||
            !TN_APPEND(&recorded->traces.memory, recorded->marks, mark)) {
            return TENON_OUT_OF_MEMORY;
        }
    }
    return TENON_OK;
}

static void record_move(recording *recorded, tn_vec3 from, tn_vec3 to) {
    if (tn_vec3_length(tn_vec3_sub(to, from)) > 0) {
        trace_add_polyline(&recorded->traces, LAYER_MOVE,
                           (double[]){from.x, from.y, from.z, to.x, to.y, to.z}, 2);
    }
}

// Records the displacement of effects that a script or the holder moved. Projectile paths come from
// the world's trace callback.
static tenon_status record_effect_moves(recording *recorded, const simulation *sim) {
    const tn_memory *memory = &recorded->traces.memory;
    uint32_t count = tenon_runner_effects(sim->runner, nullptr, 0);
    tn_ids ids = {};
    typeof(recorded->effects) previous = recorded->effects, current = {};
    if (!TN_RESERVE(memory, ids, count) || !TN_RESERVE(memory, current, count)) {
        TN_RELEASE(memory, ids);
        return TENON_OUT_OF_MEMORY;
    }
    tenon_runner_effects(sim->runner, ids.data, count);
    tn_sort_ids(ids.data, count);
    for (uint32_t i = 0, match = 0; i < count; i++) {
        tenon_effect_status status = {.size = sizeof status};
        tenon_effect_get(sim->runner, ids.data[i], &status);
        effect_sample sample = {ids.data[i], status.flying, tn_vec3_load(status.position)};
        while (match < previous.count && previous.data[match].effect < sample.effect) {
            match++;
        }
        if (match < previous.count && previous.data[match].effect == sample.effect &&
            !previous.data[match].is_flying && !sample.is_flying) {
            record_move(recorded, previous.data[match].position, sample.position);
        }
        current.data[current.count++] = sample;
    }
    recorded->effects = current;
    TN_RELEASE(memory, previous);
    TN_RELEASE(memory, ids);
    return TENON_OK;
}

static tenon_status record_body_moves(recording *recorded, const simulation_world *world) {
    for (uint32_t id = 0; id < world->scene->body_count; id++) {
        if (id == recorded->body_positions.count &&
            !TN_APPEND(&recorded->traces.memory, recorded->body_positions,
                       tn_vec3_load(world->scene->bodies[id].at))) {
            return TENON_OUT_OF_MEMORY;
        }
        tn_vec3 *last = &recorded->body_positions.data[id];
        record_move(recorded, *last, world->bodies[id].pose.position);
        *last = world->bodies[id].pose.position;
    }
    return TENON_OK;
}

tenon_status record_tick(recording *recorded, const simulation *sim) {
    TN_TRY(record_spawns(recorded, sim));
    TN_TRY(record_effect_moves(recorded, sim));
    TN_TRY(record_body_moves(recorded, &sim->world));
    trace_end_tick(&recorded->traces);
    return recorded->traces.is_out_of_memory ? TENON_OUT_OF_MEMORY : TENON_OK;
}

void recording_free(recording *recorded) {
    const tn_memory *memory = &recorded->traces.memory;
    trace_free(&recorded->traces);
    TN_RELEASE(memory, recorded->marks);
    TN_RELEASE(memory, recorded->effect_names);
    TN_RELEASE(memory, recorded->effects);
    TN_RELEASE(memory, recorded->body_positions);
}
