// The event log of `tenon play`: an entry for each scene event, effect command and stat change of a
// simulation, and the JSON of an entry.
#ifndef TN_TOOLS_REPORT_EVENT_LOG_H
#define TN_TOOLS_REPORT_EVENT_LOG_H

#include "report.h"
#include "tools/simulation/simulation.h"

typedef enum log_type {
    LOG_SPAWN, // these six are the values of tenon_command_kind
    LOG_STOP,
    LOG_EMIT,
    LOG_FORCE,
    LOG_DETACH,
    LOG_FAULT,
    LOG_SEND, // these three are in the order of tenon_scene_action
    LOG_MOVE,
    LOG_REMOVE,
    LOG_CHANGE, // a script wrote a stat
    LOG_MOVED,  // the final state of a body that has a mass
    LOG_END
} log_type;

typedef struct log_argument {
    const char *name;
    tenon_value value;
    bool is_detail; // a summary may omit it
} log_argument;

typedef struct log_entry {
    double time;
    log_type type;
    const char *name;
    const tenon_command *command; // nullptr unless an effect issued it
    TN_ARRAY(log_argument) arguments;
} log_entry;

// `entry` is valid during the call. A failure is returned to the log's caller.
typedef tenon_status log_callback(void *context, const log_entry *entry);

typedef struct event_log {
    const simulation *sim;
    log_callback *callback;
    void *context;
    tn_memory memory;
    tenon_status status; // the first failure
    log_entry entry;
    tenon_assembly *previous; // the actor's assembly after the previous tick
    tn_string_builder previous_text, text, other_text, path;
} event_log;

// `sim` must have its actor. Call event_log_close even after a failure.
tenon_status event_log_open(event_log *log, const simulation *sim, log_callback *callback,
                            void *context);
void event_log_close(event_log *log);

// Passes the entries of the latest tick to the callback. Call it after each simulation_tick.
tenon_status log_tick(event_log *log);

// Passes the LOG_MOVED entries and the LOG_END entry, after the last tick.
tenon_status log_final_state(event_log *log);

const char *get_log_type_name(log_type type);

// Returns nullptr if `id` is no body of the scene.
const char *get_body_name(const simulation *sim, double id);

tenon_status write_log_entry(tn_json_writer *json, const simulation *sim, const log_entry *entry);

#endif
