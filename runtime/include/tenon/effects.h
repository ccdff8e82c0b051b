// Running effects. A runner holds any number of actors, each an assembly with a context and a pose,
// and runs the effects of their parts and those that they spawn. Each frame the game updates the
// actors, calls tenon_tick, and executes the commands. tenon-script(5) has the language.
//
// The same calls give the same commands on every platform. Once a runner has grown to fit its work,
// ticking allocates nothing. The world's callbacks must not call the runner that calls them.
#ifndef TENON_EFFECTS_H
#define TENON_EFFECTS_H

#include "database.h"
#include "outcome.h"
#include "world.h"

#define TENON_MAX_ARGUMENTS 32 // of one event
#define TENON_MAX_PARAMS 64    // of one effect

typedef struct tenon_runner tenon_runner;

// A capacity of 0 selects the default beside it. Memory is allocated on demand, so a large capacity
// costs nothing by itself. tenon-effects(3) says what happens when one is exceeded.
typedef struct tenon_runner_options {
    uint32_t size;
    uint32_t max_effects;          // 262,144
    uint32_t max_coroutines;       // 1,048,576; also the events that may wait to be delivered
    uint32_t max_commands;         // 1,048,576 that scripts give in one tick
    uint32_t max_steps_per_resume; // 100,000 instructions from one wait to the next
    uint32_t max_steps_per_tick;   // 100,000,000
    uint32_t max_list_bytes;       // 256 MiB of lists, and of texts and flags from outside
    uint64_t seed;                 // for `random`
    const tenon_world *world;      // it is copied; NULL is empty space
} tenon_runner_options;

// Creates `*runner`, which `db` must outlive. `options` and `allocator` may be NULL. Returns
// TENON_BAD_ARGUMENT if the options or the world lack their `size`, or gravity is not finite.
TENON_API tenon_status tenon_runner_create(const tenon_db *db, const tenon_runner_options *options,
                                           const tenon_allocator *allocator, tenon_runner **runner);
TENON_API void tenon_runner_destroy(tenon_runner *runner);

// ---- Actors. Their effects start and stop at the next tick. ----
//
// These calls fail with TENON_BAD_ID for an actor that is not there, TENON_EMPTY for an assembly
// with no parts, and TENON_BAD_ARGUMENT for one of another database or a number that is not finite.

// Adds an actor with copies of `assembly` and `context` (or NULL), and sets `*actor` to its id. The
// id of a removed actor may be reused.
TENON_API tenon_status tenon_actor_add(tenon_runner *runner, const tenon_assembly *assembly,
                                       const tenon_context *context, uint32_t *actor);

// Stops the effects of the parts of `actor`. Effects that they spawned continue, and read the last
// values of its stats.
TENON_API tenon_status tenon_actor_remove(tenon_runner *runner, uint32_t actor);

// Returns the assembly of `actor` as scripts have changed it, or NULL for a bad id. It is valid
// until the actor is removed.
TENON_API const tenon_assembly *tenon_actor_assembly(const tenon_runner *runner, uint32_t actor);

// Replaces the assembly of `actor`, instance values too, so edit a fresh copy of
// tenon_actor_assembly. A part with the same item and path as before keeps its effects and its
// pose.
TENON_API tenon_status tenon_actor_set_assembly(tenon_runner *runner, uint32_t actor,
                                                const tenon_assembly *assembly);

TENON_API tenon_status tenon_actor_set_context(tenon_runner *runner, uint32_t actor,
                                               const tenon_context *context);

// Copies `other`, whose root `other.x` reads. It is initially NULL, which reads each stat's
// default.
TENON_API tenon_status tenon_actor_set_other(tenon_runner *runner, uint32_t actor,
                                             const tenon_assembly *other);

// Sets `*outcome` to the stats of `actor`, valid until the next call on `runner`. Do not resolve or
// destroy it.
TENON_API tenon_status tenon_actor_outcome(tenon_runner *runner, uint32_t actor,
                                           tenon_outcome **outcome);

// Sets the world pose of the root of `actor`. `rotation` is a quaternion (x, y, z, w) that turns +X
// to `forward`. NULL selects the initial value: the origin, no rotation or no velocity.
TENON_API tenon_status tenon_actor_set_pose(tenon_runner *runner, uint32_t actor,
                                            const double position[3], const double rotation[4],
                                            const double velocity[3]);

// Sets the pose of `part` in the root's space. It is initially the identity.
TENON_API tenon_status tenon_actor_set_part_pose(tenon_runner *runner, uint32_t actor,
                                                 uint32_t part, const double position[3],
                                                 const double rotation[4]);

// Sets the `body` that scripts call `holder`, and that their projectiles ignore; or TENON_NONE.
TENON_API tenon_status tenon_actor_set_holder(tenon_runner *runner, uint32_t actor, uint32_t body);

// ---- Events. They are copied, and delivered in the next tick, in order. ----

typedef struct tenon_argument {
    const char *name;
    tenon_value value;
} tenon_argument;

// These queue `event` with `count` `arguments`: for every effect of `actor`, spawned ones too, or
// for one `effect`. An event with no handler is no error. They return TENON_FULL if the queue or
// its lists and texts exceed a capacity. An argument of the wrong type is a fault of the effect.
TENON_API tenon_status tenon_actor_send(tenon_runner *runner, uint32_t actor, const char *event,
                                        const tenon_argument *arguments, uint32_t count);
TENON_API tenon_status tenon_effect_send(tenon_runner *runner, uint32_t effect, const char *event,
                                         const tenon_argument *arguments, uint32_t count);

// For parsing events from text. Sets the `type` and `domain` of `*type` from the first handler of
// `event` that lists `argument`, or returns TENON_BAD_ID if none does. If `argument` is NULL, it
// tests whether any script handles `event`. It scans every handler.
TENON_API tenon_status tenon_event_argument_type(const tenon_db *db, const char *event,
                                                 const char *argument, tenon_value *type);

// ---- Ticking ----

// `dt` is the seconds since the last tick; the first is at time 0. A script's fault is a command,
// not a failure. If memory runs out the tick is still finished: the effects that needed it fault,
// and the status says so. A `dt` below 0 or not finite is TENON_BAD_ARGUMENT, and no tick happens.
TENON_API tenon_status tenon_tick(tenon_runner *runner, double dt);

// Returns the time of the latest tick, in seconds.
TENON_API double tenon_runner_time(const tenon_runner *runner);

typedef enum tenon_command_kind {
    TENON_COMMAND_SPAWN = 0, // an effect has begun, a part's or a spawned one
    TENON_COMMAND_STOP = 1,  // it has ended, for whatever reason
    TENON_COMMAND_EMIT = 2,
    TENON_COMMAND_FORCE = 3,  // arguments: body, force and, unless it is at the center, point
    TENON_COMMAND_DETACH = 4, // arguments: path, and assembly, the text of what came off
    TENON_COMMAND_FAULT = 5   // a STOP follows, unless the effect could not begin yet
} tenon_command_kind;

// A SPAWN's arguments are position, forward and velocity, and then the effect's parameters.
typedef struct tenon_command {
    uint32_t size;
    tenon_command_kind kind;
    uint32_t effect;  // the running effect that it is about, or comes from
    uint32_t spawner; // of that effect; TENON_NONE for a part's
    uint32_t actor;   // TENON_NONE, as is the part, for an effect that has outlived its part
    uint32_t part;
    uint32_t argument_count;
    const char *name; // EMIT: the event's. Otherwise the effect's
    const char *effect_name;
    const char *asset;
    const char *message; // FAULT: why, valid until the next tenon_command_get. Otherwise ""
    tenon_place place;   // FAULT: where
} tenon_command;

// These read the commands of the latest tick by `index`. They last until the next tick or restore,
// and the pointers in `result` until the next call that takes a non-const `runner`.
TENON_API uint32_t tenon_command_count(const tenon_runner *runner);
TENON_API tenon_status tenon_command_get(tenon_runner *runner, uint32_t index,
                                         tenon_command *command);
TENON_API tenon_status tenon_command_argument(const tenon_runner *runner, uint32_t index,
                                              uint32_t argument, tenon_argument *result);

// ---- Running effects. Their ids count up from 0, and one that has stopped is a bad id. ----

// Writes the first `capacity` ids to `effects`, by actor and oldest first. Returns the total count.
TENON_API uint32_t tenon_runner_effects(const tenon_runner *runner, uint32_t *effects,
                                        uint32_t capacity);

typedef struct tenon_effect_status {
    uint32_t size;
    uint32_t definition; // its id as a member of the `effects` stat
    uint32_t spawner;    // these three as in a command
    uint32_t actor;
    uint32_t part;
    uint32_t param_count;
    uint32_t flying;  // 1 from `launch` until `halt`
    const char *name; // these are valid as long as the database
    const char *asset;
    const char *state; // "" if it has none
    double position[3];
    double forward[3];
    double velocity[3];
} tenon_effect_status;

TENON_API tenon_status tenon_effect_get(const tenon_runner *runner, uint32_t effect,
                                        tenon_effect_status *status);

// Returns the index of the parameter `name` of the effect `definition`, or TENON_NONE.
TENON_API uint32_t tenon_find_param(const tenon_db *db, uint32_t definition, const char *name);

// Reads `param` of `effect`. The pointers in `result` are valid until the next call on `runner`.
TENON_API tenon_status tenon_effect_param(tenon_runner *runner, uint32_t effect, uint32_t param,
                                          tenon_argument *result);

// Overrides the expression of `param` with `value`, or restores the expression if `value` is NULL.
TENON_API tenon_status tenon_effect_set_param(tenon_runner *runner, uint32_t effect, uint32_t param,
                                              const tenon_value *value);

// Stops `effect` in the next tick, as `stop` does. A spawned effect with no script ends only so.
TENON_API tenon_status tenon_effect_stop(tenon_runner *runner, uint32_t effect);

// ---- Snapshots: all but the capacities, the world and the commands, as portable bytes ----

// A snapshot refers to definitions by name, so it is a save: it restores with later builds of the
// data and in later releases. tenon-snapshot(5) has the format.

// Writes a snapshot to `buffer`, and sets `*size` to its full size; TENON_BUFFER_TOO_SMALL if that
// exceeds `capacity`. It allocates a temporary table, so it can return TENON_OUT_OF_MEMORY. It
// returns TENON_PAST_LIMIT if an actor's text exceeds TENON_MAX_TEXT_LENGTH.
TENON_API tenon_status tenon_runner_save(const tenon_runner *runner, void *buffer, size_t capacity,
                                         size_t *size);

// Replaces the state of `runner` by the snapshot of `size` `bytes`; actors and effects keep their
// ids. An effect whose script is unchanged resumes exactly, and tenon_restore_change_get lists what
// could not be kept. `bytes` may be untrusted. A failure changes nothing: TENON_DAMAGED,
// TENON_WRONG_VERSION, or TENON_FULL if the snapshot exceeds a capacity.
TENON_API tenon_status tenon_runner_restore(tenon_runner *runner, const void *bytes, size_t size,
                                            tenon_error *error);

// Each comment starts with the change's `subject`.
typedef enum tenon_restore_change_kind {
    TENON_RESTORE_EFFECT_RESTARTED = 0, // its name. It runs `on start` in the next tick
    TENON_RESTORE_EFFECT_DROPPED = 1,   // its name. Its definition, part or actor is gone
    TENON_RESTORE_ACTOR_DROPPED = 2,    // its assembly text, whose root item is gone
    TENON_RESTORE_TERM_DROPPED = 3,     // the term of assembly text, as from tenon_assembly_load
    TENON_RESTORE_VALUE_DROPPED = 4,    // what held it, such as a variable, parameter or argument
    TENON_RESTORE_EVENT_DROPPED = 5     // its name. It was queued, and has no handler or actor now
} tenon_restore_change_kind;

typedef struct tenon_restore_change {
    uint32_t size;
    tenon_restore_change_kind kind;
    uint32_t actor; // ids, or TENON_NONE
    uint32_t effect;
    const char *subject;
    const char *message;
} tenon_restore_change;

// These read the changes of the latest successful restore by `index`. They last until the next one.
TENON_API uint32_t tenon_restore_change_count(const tenon_runner *runner);
TENON_API tenon_status tenon_restore_change_get(const tenon_runner *runner, uint32_t index,
                                                tenon_restore_change *change);

#endif
