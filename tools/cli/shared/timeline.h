// Prints an event log as terminal text, and collapses runs of ticks that have the same entries.
#ifndef TN_TOOLS_CLI_SHARED_TIMELINE_H
#define TN_TOOLS_CLI_SHARED_TIMELINE_H

#include "tools/cli/base/output.h"
#include "tools/report/event_log.h"

typedef struct timeline {
    const simulation *sim;
    bool collapses_repeats;
    int decimals; // of a time
    tn_string_builder text,
        signature; // of this tick: its lines, and the same without times and numbers
    tn_string_builder deferred_text, previous_signature; // of the previous tick
    uint64_t repeat_count;
} timeline;

void timeline_open(timeline *log, const simulation *sim, bool collapses_repeats);
void timeline_add_entry(timeline *log, const log_entry *entry);
void timeline_end_tick(timeline *log);

// Prints the deferred lines, and frees the buffers.
void timeline_close(timeline *log);

#endif
