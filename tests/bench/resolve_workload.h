// The workload for resolving: hosts, the parts that go on them, and many different assemblies.
// It is kept as plain data for the peers, and as a database and assemblies for Tenon.
#ifndef TN_TESTS_BENCH_RESOLVE_WORKLOAD_H
#define TN_TESTS_BENCH_RESOLVE_WORKLOAD_H

#include "workload.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HOST_STATS = 24,
    HOST_CHILDREN = 6,
    PART_MODIFIERS = 5
};

typedef struct workload_host {
    uint32_t stats[HOST_STATS]; // ascending
    double bases[HOST_STATS];
} workload_host;

typedef struct workload_part {
    workload_modifier modifiers[PART_MODIFIERS];
} workload_part;

typedef struct workload_loadout {
    uint32_t host;
    uint32_t parts[HOST_CHILDREN];
} workload_loadout;

// Hosts are the first items of the database, and parts the rest. Names sort as their numbers do.
typedef struct resolve_workload {
    uint32_t host_count, part_count, loadout_count;
    workload_host *hosts;
    workload_part *parts;
    workload_loadout *loadouts;

    tenon_db *db;
    uint32_t stat_ids[WORKLOAD_STATS];
    tenon_assembly **assemblies; // one for each loadout
} resolve_workload;

// `item_count` is a multiple of 100. A tenth of the items are hosts.
resolve_workload create_workload(uint32_t item_count, uint32_t loadout_count);
void destroy_workload(resolve_workload *a);

// Starts the host, and attaches each part.
void assemble_workload(const resolve_workload *a, const workload_loadout *loadout,
                       tenon_assembly *assembly);

#ifdef __cplusplus
}
#endif

#endif
