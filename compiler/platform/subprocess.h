// A forked child process, for work that may crash, hang or exhaust memory. Parent and child send
// each other messages in alternation.
//
// Locks that the host's other threads hold stay locked in the child, so the child must use nothing
// of the host's, including its allocator. The C library makes malloc safe after fork, and a child
// that blocks on any other lock times out.
#ifndef TN_COMPILER_PLATFORM_SUBPROCESS_H
#define TN_COMPILER_PLATFORM_SUBPROCESS_H

#include <sys/types.h>

#include "compiler/base/arena.h"

typedef struct tn_resource_limits {
    uint32_t seconds; // of CPU time
    uint64_t bytes;
} tn_resource_limits;

typedef struct tn_message {
    uint32_t kind;
    tn_text bytes; // when received, they are aligned to 8 and followed by a NUL
} tn_message;

// One end of the socket pair between parent and child.
typedef struct tn_channel {
    int socket;
    bool has_timed_out;
    bool has_overflowed; // a message was longer than `max_size`
} tn_channel;

// Both return false on failure, after which `channel` is unusable.
bool tn_send_message(tn_channel *channel, tn_message message);
bool tn_receive_message(tn_channel *channel, tn_arena *arena, uint64_t max_size,
                        tn_message *message);

// ---- In the child ----

typedef struct tn_child_context {
    tn_channel channel;
    tn_arena arena;        // uses malloc; the child exits on allocation failure
    uint64_t initial_size; // the process's virtual memory size at the fork, or 0 if unknown
    uint32_t task_start;   // in seconds of CPU time
} tn_child_context;

// Clears the arena, and restarts the measurement of CPU time.
void tn_begin_task(tn_child_context *self);

// Sets the total CPU time and memory that the current task may use.
void tn_limit_task(const tn_child_context *self, tn_resource_limits limits);

[[noreturn]] void tn_exit_out_of_memory();

// ---- In the parent ----

// All zero if no child is running.
typedef struct tn_child {
    pid_t id;
    tn_channel channel;
} tn_child;

typedef enum tn_exit_cause {
    TN_CHILD_CRASHED,
    TN_CHILD_TIMED_OUT,
    TN_CHILD_OUT_OF_MEMORY
} tn_exit_cause;

// The child calls `serve` and then exits. It inherits none of the host's descriptors or signal
// handlers, and can't open files. It exits soon after the channel closes, as when the host is
// killed. On failure, returns false with errno set.
bool tn_start_child(tn_child *child, void (*serve)(tn_child_context *self, const void *context),
                    const void *context);

// Sets the timeout for replies from `child`, derived from `limits.seconds`. It applies to a blocked
// child, which never reaches its CPU time limit.
void tn_set_child_timeout(const tn_child *child, tn_resource_limits limits);

// Terminates and reaps `child`, if it is running. If its channel had failed, returns the cause.
tn_exit_cause tn_terminate_child(tn_child *child);

#endif
