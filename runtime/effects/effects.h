// The interfaces between the source files of the effect runner. runner.h has the data structures.
#ifndef TN_EFFECTS_EFFECTS_H
#define TN_EFFECTS_EFFECTS_H

#include "runner.h"

// Initializes an empty runner at its final address. Call tn_runner_release even on failure.
tenon_status tn_runner_init(tenon_runner *runner, const tenon_db *db,
                            const tenon_runner_options *options, const tn_memory *memory);
void tn_runner_release(tenon_runner *runner);

// Updates the runner's pointers to itself. Required after it is copied to another address.
void tn_relocate_runner(tenon_runner *runner);

// ---- Actors (actor.c) ----

// Appends a free actor. False when out of memory.
bool tn_append_actor(tenon_runner *runner);
void tn_destroy_actor(tenon_runner *runner, tn_actor *actor);

// Creates the actor's outcome and context; required before it leaves TN_ACTOR_FREE. Their size
// grows with the database, so a snapshot's free actors, a few bytes each, don't get them.
tenon_status tn_init_actor_stats(const tenon_runner *runner, tn_actor *actor);

// Marks the actor dirty. Required after any change to its assembly or context.
void tn_mark_actor_dirty(tenon_runner *runner, uint32_t id);

tenon_status tn_resolve_changed_actor(tn_actor *actor);

// Resolves the actor's outcome if it is stale.
static inline tenon_status tn_resolve_actor(tn_actor *actor) {
    return actor->is_resolved ? TENON_OK : tn_resolve_changed_actor(actor);
}

// The step cost of copying the texts and flags among the assembly's instance values.
uint64_t tn_count_text_copy_steps(const tenon_assembly *assembly);

// The cumulative step cost of resolving and reading its stats. Only differences are meaningful.
uint64_t tn_count_stat_steps(const tn_actor *actor);

// ---- Effect instances (instance.c) ----

// 0 unless the effect `id` is running.
tn_ref tn_find_instance(const tenon_runner *runner, uint32_t id);

// Appends an instance at its first instruction to `actor`, and reserves its fault and stop
// commands. Returns 0 when out of memory. Invalidates pointers to instances.
tn_ref tn_add_instance(tenon_runner *runner, uint32_t id, uint32_t definition, uint32_t actor);

// Marks the instance stopped and removes it from the id table.
void tn_retire_instance(tenon_runner *runner, tn_ref ref);

// Frees the retired instances, and any retained actor that is left with none.
void tn_free_retired_instances(tenon_runner *runner);

void tn_move_instance(tenon_runner *runner, tn_ref ref, uint32_t actor);
void tn_free_actor_if_unused(tenon_runner *runner, uint32_t id);

tn_vec3 tn_get_motion(const tenon_runner *runner, const tn_instance *effect, uint32_t motion);
void tn_set_motion(tn_instance *effect, uint32_t motion, tn_vec3 value);

// Returns a string id.
uint32_t tn_get_state_name(const tenon_runner *runner, const tn_instance *effect);

// Re-evaluates the unassigned parameters if the actor has changed.
tenon_status tn_update_params(tenon_runner *runner, tn_instance *effect);
tn_datum tn_get_param_datum(const tenon_runner *runner, const tn_instance *effect, uint32_t index);
void tn_assign_param(const tenon_runner *runner, tn_instance *effect, uint32_t index,
                     const double *value);

// Stores `v` in register form: never infinite, nor -0.
static inline void tn_store_vec_registers(tn_vec3 v, double *registers) {
    tn_vec3_store(
        (tn_vec3){tn_normalize_number(v.x), tn_normalize_number(v.y), tn_normalize_number(v.z)},
        registers);
}

static inline tn_datum tn_make_vec_datum(const char *name, tn_vec3 v) {
    return (tn_datum){name, {TENON_VEC, 0}, {v.x, v.y, v.z}};
}

// ---- Starting and stopping (lifetime.c) ----

typedef struct tn_spawn_parameters {
    uint32_t definition;
    uint32_t actor;
    uint32_t part;
    // The remaining fields are set only by a `spawn` statement.
    tn_ref spawner;
    const double *motion;   // position, forward and velocity
    const tn_datum *params; // those that the statement assigns
    uint32_t param_count;
} tn_spawn_parameters;

// The instruction that a fault is reported at until the effect has run.
uint32_t tn_get_first_instruction(const tenon_db *db, uint32_t definition);

// Adds the SPAWN command and queues TN_MESSAGE_BEGIN. Invalidates pointers to instances.
tn_fault tn_start_effect(tenon_runner *runner, const tn_spawn_parameters *spawn, uint32_t *id);

// Both are no-ops for a stopped effect. The fault is reported at `last_instruction`.
void tn_stop_effect(tenon_runner *runner, tn_ref ref);
void tn_fault_effect(tenon_runner *runner, tn_ref ref, tn_fault fault);

// Adds a FAULT command for a part's effect that could not start.
void tn_report_start_failure(tenon_runner *runner, const tn_spawn_parameters *spawn,
                             tn_fault fault);

// ---- Effect bindings (effect_bindings.c) ----

// Sorts by part, then definition.
void tn_sort_bindings(tn_effect_bindings *bindings);

// Starts and stops effects to match the parts of each dirty actor. An actor with an effect that
// could not start stays dirty, so that the next tick retries it.
void tn_reconcile_actors(tenon_runner *runner);

// ---- Coroutine records and wait queues (coroutine.c) ----

// Adds a coroutine with the next sequence number and zeroed registers. Returns 0 when out of
// memory. Invalidates pointers to coroutines.
tn_ref tn_add_coroutine(tenon_runner *runner, tn_ref effect, uint8_t register_count);

void tn_end_coroutine(tenon_runner *runner, tn_ref ref);

// Ends the coroutines of `effect` that belong to `state`, or all of them if `state` is 0.
void tn_cancel_coroutines(tenon_runner *runner, const tn_instance *effect, uint32_t state);

// Frees the record if the coroutine has ended and is in neither `ready` nor `stack`.
void tn_free_coroutine_if_unused(tenon_runner *runner, tn_ref ref);

// The next three are false when out of memory.
bool tn_enqueue_ready(tenon_runner *runner, tn_ref ref);
bool tn_add_timer(tenon_runner *runner, tn_ref ref, double wake_time);

// Moves the coroutines of expired timers to `ready`, and sorts it by sequence number.
bool tn_expire_timers(tenon_runner *runner);

// The state whose exit cancels a coroutine of `handler`, or 0.
static inline uint8_t tn_get_cancelling_state(const tn_routine *handler) {
    return handler->trigger == TN_ON_LEAVE ? 0 : handler->state;
}

// The routine of `effect` that contains `instruction`, or NULL.
const tn_routine *tn_find_enclosing_routine(const tenon_db *db, const tn_effect *effect,
                                            uint32_t instruction);

// ---- Scheduler (scheduler.c) ----
//
// Each of these runs script code, which may start, stop or fault any effect.

// Resumes the due coroutines until the tick's step budget is exhausted.
void tn_resume_ready(tenon_runner *runner);

// Runs `on start` and enters the first state, unless that has been done.
void tn_begin_effect(tenon_runner *runner, tn_ref effect);

// Starts each handler that `effect` has for `message->event`.
void tn_deliver_event(tenon_runner *runner, tn_ref effect, const tn_queued_message *message,
                      const tn_datum *arguments);

// ---- Event queue (event_queue.c) ----
//
// Event and argument names are interned in the database, so they are compared by address.

// The string id, if some handler has an event or an argument of that name; else TENON_NONE.
uint32_t tn_find_event_name(const tenon_db *db, const char *spelling);

// Fails only when out of memory: the caller enforces the queue's limit.
tenon_status tn_enqueue_message(tenon_runner *runner, tn_queued_message message,
                                const tn_datum *arguments);

tn_fault tn_post_collision(tenon_runner *runner, uint32_t effect, const tn_contact *contact);
void tn_find_collide_names(tenon_runner *runner);

static inline uint32_t tn_count_queued_messages(const tenon_runner *runner) {
    return runner->event_queue.messages.count - runner->event_queue.first_message;
}

// The queue must not be empty.
tn_queued_message tn_dequeue_message(tenon_runner *runner, tn_datum arguments[TENON_MAX_ARGUMENTS]);

// Undoes the last tn_dequeue_message, and changes that message's kind to `kind`.
void tn_requeue_message(tenon_runner *runner, tn_message_kind kind);

// ---- Commands for the game (commands.c) ----

// Reserves one command, in addition to a fault and a stop command for each running effect.
bool tn_reserve_command(tenon_runner *runner, uint32_t argument_count);

// The capacity must be reserved. Arguments are added to the last command.
tn_command *tn_add_command(tenon_runner *runner, tenon_command_kind kind,
                           const tn_instance *effect);
void tn_add_command_argument(tenon_runner *runner, tn_datum argument);

// ---- Budget enforcement (budget_enforcement.c) ----
//
// When a budget that all effects share is exhausted, the top consumer faults. That need not be the
// effect whose request exceeded the limit.

// Called when `failed` could not spawn `definition`. Stops the effects with the same root that
// spawn recursively, which would otherwise refill every freed slot.
void tn_stop_recursive_spawners(tenon_runner *runner, tn_ref failed, uint32_t definition);

// Whether one effect has more than half of `max_coroutines`, and more than one.
bool tn_has_coroutine_monopoly(const tenon_runner *runner);

// Each of these three acquires one unit for `ref`, faulting the top consumer if the budget is
// exhausted. If that is `ref` itself, the fault is returned.
tn_fault tn_acquire_coroutine_budget(tenon_runner *runner, tn_ref ref);
tn_fault tn_acquire_command_budget(tenon_runner *runner, tn_ref ref, uint32_t argument_count);
tn_fault tn_acquire_message_budget(tenon_runner *runner, tn_ref ref);

// The same for the value heap, after allocation: charges `ref` for all growth since
// `accounted_words`.
tn_fault tn_charge_heap_growth(tenon_runner *runner, tn_ref ref);

// Called when the tick exceeds its step budget. If `steps.left` stays negative, the tick must end.
void tn_reclaim_steps(tenon_runner *runner, tn_ref ref);

// ---- Host calls (call_*.c) ----
//
// Instructions that the virtual machine leaves to the runner, and that don't suspend the coroutine.

// The step costs of work outside the virtual machine.
enum {
    TN_STEPS_FOR_CALL = 8, // for a game callback, command, event, handler or `goto`
    TN_STEPS_FOR_EDIT = 16 // for each part of the assembly
};

typedef struct tn_call {
    tenon_runner *runner;
    tn_ref effect;
    uint32_t opcode;
    uint32_t k;
    double *registers; // the arguments, checked for missing values; the result overwrites them
} tn_call;

static inline tn_instance *tn_get_caller(const tn_call *call) {
    return tn_get_instance(call->runner, call->effect);
}

static inline void tn_charge_steps(const tn_call *call, uint64_t steps) {
    call->runner->machine.remaining_steps -= (int64_t)steps;
}

// Runs a call that reads stats. If a script wrote a stat of the actor in this tick, the caller is
// charged for re-evaluation. Otherwise it is free: it happens once, and its cost depends on what
// the game has already read, which must not affect step counts.
static inline tn_fault tn_call_with_stats(const tn_call *call,
                                          tn_fault (*handler)(const tn_call *)) {
    const tn_actor *actor = tn_get_actor(call->runner, tn_get_caller(call));
    if (TN_LIKELY(actor->last_write_tick != call->runner->tick_count)) {
        return handler(call);
    }
    uint64_t before = tn_count_stat_steps(actor);
    tn_fault fault = handler(call);
    uint64_t after = tn_count_stat_steps(actor);
    tn_charge_steps(call, after > before ? after - before : 0);
    return fault;
}

// `registers` holds the velocity, the gravity factor and the bounce.
static inline tn_projectile tn_load_projectile(const tn_call *call, tn_vec3 position,
                                               const double *registers) {
    return (tn_projectile){.position = position,
                           .velocity = tn_vec3_load(registers),
                           .gravity = registers[3],
                           .bounce = registers[4],
                           .ignored = tn_get_actor(call->runner, tn_get_caller(call))->holder};
}

// Opcodes up to TN_DO_HALT; opcodes that read or change the assembly; and all others.
tn_fault tn_call_effects(const tn_call *call);
tn_fault tn_call_assembly(const tn_call *call);
tn_fault tn_call_world(const tn_call *call);

#endif
