// Runs one assembly's effects in a scene, tick by tick. The assembly follows the scene's holder.
#ifndef TN_TOOLS_SIMULATION_SIMULATION_H
#define TN_TOOLS_SIMULATION_SIMULATION_H

#include <tenon/effects.h>

#include "world.h"

// The runner points into it, so it must not be moved while it is open.
typedef struct simulation {
    const tenon_db *db;
    simulation_world world;
    tenon_runner *runner;
    uint32_t actor;
    double step;
    uint64_t tick_count; // completed so far
    // The latest tick applied the scene's events in [first_due_event, next_event).
    uint32_t first_due_event, next_event;
} simulation;

// Rays, cones and paths are recorded in `traces`, unless that is nullptr. Call simulation_close
// even after a failure.
tenon_status simulation_open(simulation *sim, const tenon_db *db, const tenon_scene *scene,
                             double step, uint64_t seed, trace_buffer *traces);
void simulation_close(simulation *sim);

// Adds the actor that the holder carries. `context` and `other` may be nullptr.
tenon_status simulation_add_actor(simulation *sim, const tenon_assembly *assembly,
                                  const tenon_context *context, const tenon_assembly *other);

// Parses a duration. Returns false unless `text` is a number from 0 to 1e9.
bool simulation_parse_seconds(const char *text, double *seconds);

// There is a tick at time 0, and one at `seconds` if that is a multiple of `step`.
uint64_t simulation_count_ticks(double seconds, double step);

// The time of `tick`, free of accumulated rounding error.
double simulation_get_time(const simulation *sim, uint64_t tick);

// Advances the bodies, applies the scene's due events, and ticks the effects, whose commands are
// then in the runner. Fails with TENON_FULL if a due event does not fit in the runner's queue.
tenon_status simulation_tick(simulation *sim, tenon_error *error);

// The indexes must be in range for the latest tick.
tenon_command simulation_get_command(const simulation *sim, uint32_t index);
tenon_argument simulation_get_argument(const simulation *sim, uint32_t index, uint32_t argument);

// ---- Record ----
// The data that the SVG of a simulation shows besides the scene: traces and spawn positions.

typedef struct spawn_mark {
    tn_vec3 position;
    uint32_t name_index; // into `effect_names`
} spawn_mark;

typedef struct effect_sample {
    uint32_t effect;
    bool is_flying;
    tn_vec3 position;
} effect_sample;

typedef struct recording {
    trace_buffer traces;
    TN_ARRAY(spawn_mark) marks;
    TN_ARRAY(const char *) effect_names; // in order of first spawn
    TN_ARRAY(effect_sample) effects;     // after the previous tick, by ascending id
    TN_ARRAY(tn_vec3) body_positions;    // after the previous tick
} recording;

// An `allocator` of nullptr stands for malloc.
tenon_status recording_init(recording *recorded, const tenon_allocator *allocator);

// Call it after each simulation_tick. Fails with TENON_OUT_OF_MEMORY.
tenon_status record_tick(recording *recorded, const simulation *sim);
void recording_free(recording *recorded);

#endif
