// The garbage-collected heap of the texts, sets and lists that scripts create at run time. Each is
// an immutable block of the virtual machine's heap.
//
// A script refers to a block by a negative handle that is never reused; an invalid handle reads as
// empty. A conservative mark-compact collection runs between ticks, and only once enough has been
// allocated to amortize it, so most runners never collect.
#ifndef TN_EFFECTS_RUNNER_H
#define TN_EFFECTS_RUNNER_H

#include "../assembly/tree.h"
#include "../base/memory.h"
#include "../database/value.h"
#include "../include/tenon/base.h"
#include "../include/tenon/effects.h"
#include "../vm/machine.h"
#include "../world/world.h"

enum {
    TN_WORDS_IN_POINT = 3 * sizeof(double) / sizeof(uint32_t)
};

typedef struct tn_value_block {
    double handle;
    uint32_t offset; // of its block
    uint32_t is_marked;
} tn_value_block;

typedef struct tn_value_heap {
    tn_heap *heap;
    TN_ARRAY(tn_value_block) directory; // by descending handle and ascending offset
    double last_handle;                 // the most recently allocated
    uint32_t live_words;                // after the last collection
    uint32_t max_words;
} tn_value_heap;

// A named, typed value that is passed into or out of a script.
typedef struct tn_datum {
    const char *name; // one of the database's strings, or a literal
    tn_value_type type;
    double data[3];
} tn_datum;

// Converts a script's handle to the tn_heap handle of the same block, valid until the next tick.
double tn_value_heap_resolve(const tn_value_heap *value_heap, double handle);

// The words of a list, aligned for doubles. Both results are valid until the next allocation.
tn_list tn_value_heap_get_list(const tn_value_heap *value_heap, double handle);
const char *tn_value_heap_get_text(const tn_value_heap *value_heap, double handle);

// The calls below may fail with TENON_FULL or TENON_OUT_OF_MEMORY.

// Adds a zeroed block. tn_value_heap_shrink can truncate it until the next is added.
tenon_status tn_value_heap_add(tn_value_heap *value_heap, size_t word_count, void **words,
                               double *handle);
void tn_value_heap_shrink(tn_value_heap *value_heap, uint32_t word_count);

tenon_status tn_value_heap_add_text(tn_value_heap *value_heap, const char *text, double *handle);

// Copies the block `*handle` of `source`, which may be this heap, and sets `*handle` to the copy's.
tenon_status tn_value_heap_copy(tn_value_heap *value_heap, const tn_heap *source, double *handle);

// Checks `value`, from the game, against `datum->type`, and stores it in `datum`.
tenon_status tn_value_heap_import(tn_value_heap *value_heap, const tenon_value *value,
                                  tn_datum *datum);
tenon_value tn_value_heap_export(const tn_value_heap *value_heap, const tn_datum *datum);

// The total size, in words, of the blocks that `values` may refer to.
uint64_t tn_value_heap_measure(const tn_value_heap *value_heap, const double *values,
                               uint32_t count);

// A collection: mark every value that may be a handle, then sweep the unmarked blocks and compact.
void tn_value_heap_mark(tn_value_heap *value_heap, const double *values, uint32_t count);
void tn_value_heap_sweep(tn_value_heap *value_heap);

static inline bool tn_has_domain(uint32_t type) {
    return type == TENON_CHOICE || type == TENON_FLAGS;
}

// Conversions between a body or effect id and its representation in a register.
static inline double tn_id_to_handle(uint32_t id) {
    return (uint32_t)(id + 1);
}

static inline uint32_t tn_handle_to_id(double handle) {
    return handle >= 1 && handle <= UINT32_MAX ? (uint32_t)handle - 1 : TENON_NONE;
}

// ---- The run-time errors that stop an effect ----

// X(name, message). The message's %s is the fault's subject.
#define TN_FAULTS(X)                                                                               \
    X(NO_FAULT, "")                                                                                \
    X(FAULT_MEMORY, "out of memory")                                                               \
    X(FAULT_RESUME_STEPS, "it ran too many instructions without waiting: is this loop endless?")   \
    X(FAULT_TICK_STEPS, "the tick ran too many instructions, and this effect ran the most")        \
    X(FAULT_EFFECTS, "too many effects are running to start '%s'")                                 \
    X(FAULT_SPAWN_TREE,                                                                            \
      "too many effects are running, and this one's spawn tree has most of them")                  \
    X(FAULT_COROUTINES, "too many coroutines are running, and this effect has the most")           \
    X(FAULT_START_COROUTINES, "too many coroutines are running to start '%s'")                     \
    X(FAULT_QUEUE_FULL, "too many events are waiting to be delivered")                             \
    X(FAULT_MESSAGES, "too many events are waiting, and this effect sent the most")                \
    X(FAULT_COMMANDS, "the tick has too many commands, and this effect issued the most")           \
    X(FAULT_HEAP_FULL, "lists and texts exceed max_list_bytes")                                    \
    X(FAULT_HEAP_USAGE, "lists and texts exceed max_list_bytes, and this effect has the most")     \
    X(FAULT_NO_VALUE, "this needs a value and has none, as after a division by zero")              \
    X(FAULT_NO_EFFECT, "this reads from an effect that is none, or has stopped")                   \
    X(FAULT_NO_BODY, "this reads from a body that is none, or is gone")                            \
    X(FAULT_INDEX, "the list index is out of range")                                               \
    X(FAULT_RANGE, "%s is out of range")                                                           \
    X(FAULT_ARGUMENT, "the argument '%s' was sent with another type than this handler gives it")   \
    X(FAULT_NO_POINT, "its part has no point '%s' to detach from")                                 \
    X(FAULT_LOCKED, "that part is locked in place, or is the root")                                \
    X(FAULT_DAMAGED, "its code or its snapshot is damaged")

typedef enum tn_fault {
#define TN_FAULT_ENUM(name, message) TN_##name,
    TN_FAULTS(TN_FAULT_ENUM)
} tn_fault;

// Returns the fault of `call` from the calling function, if there is one.
#define TN_TRY_FAULT(call)                                                                         \
    do {                                                                                           \
        tn_fault met = (call);                                                                     \
        if (met != TN_NO_FAULT) {                                                                  \
            return met;                                                                            \
        }                                                                                          \
    } while (0)

// Converts a status of the value heap or the evaluator.
static inline tn_fault tn_convert_to_fault(tenon_status status) {
    return status == TENON_OK              ? TN_NO_FAULT
           : status == TENON_FULL          ? TN_FAULT_HEAP_FULL
           : status == TENON_OUT_OF_MEMORY ? TN_FAULT_MEMORY
                                           : TN_FAULT_NO_VALUE;
}

#define TN_TRY_STATUS(call) TN_TRY_FAULT(tn_convert_to_fault(call))

// ---- Slab ----
// An allocator of variable-size records in one growable array. A tn_ref stays valid when the array
// grows; a pointer does not. 0 is the null reference.

typedef uint32_t tn_ref;

// A zeroed slab is empty.
typedef struct tn_slab {
    TN_ARRAY(uint64_t) words;
    tn_ids free_by_size; // the head of the free list for each size, in words
} tn_slab;

static inline void *tn_slab_get(const tn_slab *slab, tn_ref record) {
    return slab->words.data + record;
}

// The record is zeroed. 0 when out of memory.
tn_ref tn_slab_allocate(tn_slab *slab, const tn_memory *memory, size_t size);
void tn_slab_free(tn_slab *slab, tn_ref record, size_t size);
void tn_slab_release(tn_slab *slab, const tn_memory *memory);

// ---- Runner ----
// The data structures of the effect runner.
//
// An effect instance is one record that ends with its parameters and variables, and a coroutine is
// one record that ends with its registers, so a resume touches two or three cache lines. Neither
// contains a pointer. A tick visits only due coroutines, projectiles and dirty actors.

enum {
    // The low bits, one for each tn_motion, are set once that vector no longer tracks the part.
    TN_PINNED = (1 << TN_MOTION_COUNT) - 1,
    TN_IS_FLYING = 8,
    TN_IS_IN_PROJECTILES = 16,
    TN_HAS_BEGUN = 32,
    TN_AWAITS_MESSAGE = 64, // see TN_MESSAGE_TO_REMAINING
    TN_IS_STOPPED = 128     // the record stays in its actor's list until the tick ends
};

// A running effect.
typedef struct tn_instance {
    tn_projectile projectile; // holds the position and velocity even if it is not launched
    tn_vec3 forward;
    uint64_t assigned; // a bit for each parameter that overrides its expression
    uint32_t version;  // of its actor, when the unassigned parameters were evaluated
    uint32_t id;
    uint32_t definition;
    uint32_t spawner;     // id, or none
    uint32_t root_effect; // the id of the part's effect at the root of its spawn tree
    uint32_t actor;
    uint32_t random_count; // calls of `random` so far
    tn_ref previous, next; // in its actor
    tn_ref children[2];    // in its bucket's tree; once stopped, [0] links the stopped list
    tn_ref first_coroutine;
    uint32_t coroutine_count;
    uint32_t usage_tick; // the tick to which the next four counters apply
    uint32_t steps, command_count, message_count, allocated_words;
    uint32_t last_instruction; // gives the line of a fault
    uint16_t part;
    uint8_t state;
    uint8_t flags;
    double values[];
} tn_instance;

typedef struct tn_coroutine {
    uint64_t sequence; // creation order
    uint32_t next_instruction;
    tn_ref effect;         // 0 once it has ended
    tn_ref previous, next; // in its effect
    uint32_t heap_index;   // its index in `timers` + 1, or 0
    uint8_t register_count;
    uint8_t state; // whose exit cancels it, or 0
    bool is_ready; // the record stays, even after it ends, while `ready` or `stack` lists it
    bool is_stacked;
    double registers[];
} tn_coroutine;

typedef struct tn_timer {
    double wake_time;
    tn_ref coroutine;
} tn_timer;

typedef struct tn_sequenced_coroutine {
    uint64_t sequence;
    tn_ref coroutine;
} tn_sequenced_coroutine;

// An effect that a part should run. The binding outlives a stopped effect, so that the effect
// restarts only after the part has lost and regained it.
typedef struct tn_effect_binding {
    uint32_t part;
    uint32_t definition;
    uint32_t effect; // id, or none while it waits for capacity
} tn_effect_binding;

typedef TN_ARRAY(tn_effect_binding) tn_effect_bindings;

typedef enum tn_actor_kind {
    TN_ACTOR_FREE,
    TN_ACTOR_LIVE,
    // The last state of an actor, kept for effects whose parts were removed. Hidden from the game.
    TN_ACTOR_RETAINED
} tn_actor_kind;

typedef struct tn_actor {
    tn_actor_kind kind;
    bool is_resolved;
    bool is_dirty;    // its bindings may be stale
    uint32_t version; // never 0; it changes with the assembly and the context
    tn_ref first, last;
    uint64_t last_write_tick; // the last tick in which a script wrote one of its stats
    uint64_t past_steps;      // the step cost of earlier resolves
    tenon_outcome *outcome;   // this and the context are NULL until it is first used
    tenon_context *context;
    tenon_assembly assembly;
    tenon_assembly other; // empty if there is none
    uint32_t holder;
    tn_pose pose;
    tn_vec3 velocity;
    TN_ARRAY(tn_pose) part_poses; // one for each part, or none at all
    tn_effect_bindings bindings;  // in order of part and definition
} tn_actor;

typedef enum tn_message_kind {
    TN_MESSAGE_BEGIN,
    TN_MESSAGE_STOP,
    TN_MESSAGE_TO_EFFECT,
    TN_MESSAGE_TO_ACTOR,
    // A TN_MESSAGE_TO_ACTOR whose delivery was interrupted by the tick's step budget. It goes to
    // the actor's effects that have TN_AWAITS_MESSAGE.
    TN_MESSAGE_TO_REMAINING
} tn_message_kind;

typedef struct tn_queued_message {
    uint32_t kind;
    uint32_t target; // id
    uint32_t event;  // string
    uint32_t argument_count;
} tn_queued_message;

typedef TN_ARRAY(tn_datum) tn_data;

// A FIFO queue. `arguments` holds the arguments of all messages, in the same order.
typedef struct tn_event_queue {
    TN_ARRAY(tn_queued_message) messages;
    tn_data arguments;
    uint32_t first_message;
    uint32_t first_argument;
} tn_event_queue;

typedef struct tn_command {
    const char *subject; // an emitted event's name, or the %s of a fault's message
    uint32_t effect, definition, spawner, actor;
    uint32_t first_argument;
    uint32_t instruction; // of a fault
    uint16_t part;
    uint8_t kind;
    uint8_t fault;
    uint8_t argument_count;
} tn_command;

// A tenon_restore_change, whose texts are offsets into the runner's `change_texts`.
typedef struct tn_restore_change {
    tenon_restore_change_kind kind;
    uint32_t actor, effect;
    uint32_t subject, message;
} tn_restore_change;

// A per-tick budget. The usage of a stopped top consumer is refunded out of `reserve`, so a tick
// uses at most twice the configured limit.
typedef struct tn_tick_budget {
    int64_t remaining;
    int64_t reserve;
} tn_tick_budget;

enum {
    TN_COLLIDE_ARGUMENTS = 4
};

struct tenon_runner {
    tn_machine machine;
    tn_memory memory;
    tenon_runner_options options; // with the defaults filled in, and no world
    tenon_world world;
    tn_value_heap value_heap;
    double time_error; // the compensation term of the Kahan sum of tick lengths
    uint64_t tick_count;

    TN_ARRAY(tn_actor *) actors;
    uint32_t lowest_free_actor; // none below it is free
    tn_ids dirty_actors;        // actor ids; has capacity for all actors

    tn_slab instances;
    uint32_t instance_count;
    uint32_t next_id;
    tn_ids buckets; // of instances, by the low bits of their ids
    tn_ref first_stopped;
    uint32_t stopped_count;
    tn_ids projectiles; // ids, in order of launch

    tn_slab coroutines;
    uint32_t coroutine_count;
    uint64_t next_sequence;
    tn_ids ready;                // those to resume at the next tick
    uint32_t sorted_ready_count; // the length of the sorted prefix of `ready`
    TN_ARRAY(tn_timer) timers;   // a binary min-heap
    uint32_t due_count;          // the length of the prefix of `ready` to resume in this tick
    tn_ids stack;                // coroutines to resume immediately, top first
    // While `on leave` handlers run, the next state has not been entered, and this is the number of
    // coroutines below them on `stack`. Otherwise 0.
    uint32_t leave_stack_base;

    tn_event_queue event_queue;
    uint32_t collide; // strings, or none where no handler names them
    uint32_t collide_arguments[TN_COLLIDE_ARGUMENTS];

    // Of the last tick. Capacity is always reserved for each effect to fault and stop.
    TN_ARRAY(tn_command) commands;
    tn_data command_arguments;
    tn_tick_budget steps, command_budget;       // `left` decreases with use
    tn_tick_budget message_budget, heap_budget; // `left` is a limit on the current size
    const char *fault_subject;
    uint32_t accounted_words; // the value heap's size when its growth was last charged
    bool ran_out_of_memory;

    // Of the last restore.
    TN_ARRAY(tn_restore_change) changes;
    TN_ARRAY(char) change_texts;

    // Scratch space.
    TN_ARRAY(tn_sequenced_coroutine) sort_buffer;
    tn_effect_bindings bindings;
    tn_ids receivers;
    tenon_assembly *edited, *dropped;
    char message[400];
};

static inline const tenon_db *tn_get_runner_db(const tenon_runner *runner) {
    return runner->machine.heap.db;
}

static inline tenon_allocator tn_get_runner_allocator(const tenon_runner *runner) {
    return (tenon_allocator){sizeof(tenon_allocator), runner->memory.reallocate,
                             runner->memory.context};
}

static inline tn_instance *tn_get_instance(const tenon_runner *runner, tn_ref instance) {
    return tn_slab_get(&runner->instances, instance);
}

static inline tn_coroutine *tn_get_coroutine(const tenon_runner *runner, tn_ref coroutine) {
    return tn_slab_get(&runner->coroutines, coroutine);
}

static inline const tn_effect *tn_get_definition(const tenon_runner *runner,
                                                 const tn_instance *effect) {
    return &tn_get_runner_db(runner)->effects.data[effect->definition];
}

static inline tn_actor *tn_get_actor(const tenon_runner *runner, const tn_instance *effect) {
    return runner->actors.data[effect->actor];
}

// NULL unless actor `id` is TN_ACTOR_LIVE.
static inline tn_actor *tn_find_live_actor(const tenon_runner *runner, uint32_t id) {
    tn_actor *actor = id < runner->actors.count ? runner->actors.data[id] : NULL;
    return actor && actor->kind == TN_ACTOR_LIVE ? actor : NULL;
}

// In words. The heap's hard limit is twice this, which leaves time to stop the top consumer.
static inline uint32_t tn_get_value_heap_limit(const tenon_runner *runner) {
    return runner->options.max_list_bytes / (uint32_t)sizeof(uint32_t);
}

// Resets the usage counters of `effect` if they are from an earlier tick. Returns `effect`.
static inline tn_instance *tn_refresh_usage(const tenon_runner *runner, tn_instance *effect) {
    if (effect->usage_tick != (uint32_t)runner->tick_count) {
        effect->usage_tick = (uint32_t)runner->tick_count;
        effect->steps = effect->command_count = effect->message_count = effect->allocated_words = 0;
    }
    return effect;
}

// Charges a scan of all effects to the step reserve, which bounds the scans in one tick.
static inline void tn_charge_effect_scan(tenon_runner *runner) {
    runner->steps.reserve -=
        (int64_t)runner->actors.count + runner->instance_count + runner->stopped_count;
}

// Includes stopped instances. The loop body must not start an effect.
#define TN_EACH_INSTANCE(ref, runner, actor)                                                       \
    for (tn_ref ref = (actor)->first; ref; (ref) = tn_get_instance(runner, ref)->next)

#define TN_EACH_RUNNER_INSTANCE(ref, runner)                                                       \
    for (uint32_t actor_id = 0; actor_id < (runner)->actors.count; actor_id++)                     \
    TN_EACH_INSTANCE(ref, runner, (runner)->actors.data[actor_id])

#endif
