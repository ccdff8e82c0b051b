// Generated sources of many shapes, for timing the compiler at any size.
#ifndef TESTS_BENCH_PROJECTS_H
#define TESTS_BENCH_PROJECTS_H

#include "workload.h"

// What a build of the sources must give.
typedef struct project_result {
    uint32_t items;
    uint32_t errors; // each with a suggestion
} project_result;

typedef struct project {
    const char *name;
    const char *work; // what follows the size in its row
    uint32_t largest_size;
    project_result (*write)(const char *directory, uint32_t size);
} project;

// The last has no name.
extern const project PROJECTS[];

#endif
