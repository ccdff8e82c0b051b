// Runs the compiler's first pass by itself, in a temporary directory.
#ifndef TESTS_SUPPORT_READING_H
#define TESTS_SUPPORT_READING_H

#include "compiler/read/read.h"
#include "workspace.h"

typedef struct reading_bench {
    workspace *space;         // its directory is the working directory during the test
    char *previous_directory; // the previous working directory
    tn_arena arena;
    tn_diagnostics log;
    tenon_build_options options;
} reading_bench;

// cmocka's set-up and tear-down, for a `reading_bench *` as the state.
int reading_set_up(void **state);
int reading_tear_down(void **state);

void reading_write(reading_bench *bench, const char *name, const char *text);

// Starts a new log, and reads the paths, which are separated by spaces.
tn_reading reading_run(reading_bench *bench, const char *paths);

// Starts a new log, and returns the file's JSON, or else a line for each diagnostic.
const char *reading_json(reading_bench *bench, const char *path);

// A line for each diagnostic: `file:line:column: severity: message`.
const char *reading_report(reading_bench *bench, const tn_sources *sources);

#endif
