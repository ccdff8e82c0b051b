// The pieces from which seeded items are made.
#ifndef TESTS_BENCH_WORKLOAD_H
#define TESTS_BENCH_WORKLOAD_H

#include "harness.h"
#include "tests/support/random.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    WORKLOAD_STATS = 256 // named stat_0, stat_1…
};

typedef enum workload_op {
    WORKLOAD_ADD,
    WORKLOAD_MULTIPLY,
    WORKLOAD_SET
} workload_op;

typedef struct workload_modifier {
    uint32_t stat;
    workload_op op;
    double value;
} workload_modifier;

const char *get_workload_op_name(workload_op op);

// From 0.01 to 99.99.
double draw_workload_value(random_state *random);

// 45% add, 45% multiply and 10% set.
workload_modifier get_workload_modifier(random_state *random, uint32_t stat);

// Fills `picks` with different numbers below `limit`.
void pick_workload_stats(random_state *random, uint32_t limit, uint32_t *picks, uint32_t count);

// The `stats` section, and an item's `stats` and `modifiers` fields, in YAML.
void workload_print_declarations(FILE *out);
void workload_print_bases(FILE *out, const uint32_t *stats, const double *values, int count);
void workload_print_modifiers(FILE *out, const workload_modifier *modifiers, int count);

#ifdef __cplusplus
}
#endif

#endif
