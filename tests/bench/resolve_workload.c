#include "resolve_workload.h"

#include <stdlib.h>

// Items come in families, as guns and their attachments do. A family's hosts and parts draw on one
// pool of stats, so that about seven modifiers in eight fall on a stat that their host has.
enum {
    FAMILIES = 10,
    POOL_STATS = 26,
    UNSLOTTED_PERCENT = 5 // of modifiers, which fall outside the pool
};

static int compare_ids(const void *a, const void *b) {
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

// A family's pool is the start of its own order of all the stats.
static void generate_host(workload_host *host, random_state *random, const uint32_t *order) {
    pick_workload_stats(random, POOL_STATS, host->stats, HOST_STATS);
    for (int i = 0; i < HOST_STATS; i++) {
        host->stats[i] = order[host->stats[i]];
        host->bases[i] = draw_workload_value(random);
    }
    qsort(host->stats, HOST_STATS, sizeof *host->stats, compare_ids);
}

static void generate_part(workload_part *part, random_state *random, const uint32_t *order) {
    uint32_t pooled[PART_MODIFIERS];
    uint32_t strays[PART_MODIFIERS];
    pick_workload_stats(random, POOL_STATS, pooled, PART_MODIFIERS);
    pick_workload_stats(random, WORKLOAD_STATS - POOL_STATS, strays, PART_MODIFIERS);
    for (int i = 0; i < PART_MODIFIERS; i++) {
        uint32_t pick =
            draw_random_chance(random, UNSLOTTED_PERCENT) ? POOL_STATS + strays[i] : pooled[i];
        part->modifiers[i] = get_workload_modifier(random, order[pick]);
    }
}

static void generate(resolve_workload *a) {
    random_state random = {1};
    for (uint32_t family = 0; family < FAMILIES; family++) {
        uint32_t order[WORKLOAD_STATS];
        shuffle_randomly(&random, order, WORKLOAD_STATS);
        for (uint32_t host = family; host < a->host_count; host += FAMILIES) {
            generate_host(&a->hosts[host], &random, order);
        }
        for (uint32_t part = family; part < a->part_count; part += FAMILIES) {
            generate_part(&a->parts[part], &random, order);
        }
    }
    for (workload_loadout *l = a->loadouts; l < a->loadouts + a->loadout_count; l++) {
        l->host = draw_random_below(&random, a->host_count);
        pick_workload_stats(&random, a->part_count / FAMILIES, l->parts, HOST_CHILDREN);
        for (int i = 0; i < HOST_CHILDREN; i++) {
            l->parts[i] = l->parts[i] * FAMILIES + l->host % FAMILIES;
        }
    }
}

static void write_yaml(const resolve_workload *a, const char *path) {
    FILE *out = bench_open(path, "w");
    workload_print_declarations(out);
    fputs("items:\n", out);
    for (uint32_t host = 0; host < a->host_count; host++) {
        fprintf(out, "  host_%05u:\n    points: {slot: {count: %d}}\n", host, HOST_CHILDREN);
        workload_print_bases(out, a->hosts[host].stats, a->hosts[host].bases, HOST_STATS);
    }
    for (uint32_t part = 0; part < a->part_count; part++) {
        fprintf(out, "  part_%05u:\n    mounts: [slot]\n", part);
        workload_print_modifiers(out, a->parts[part].modifiers, PART_MODIFIERS);
    }
    bench_close(out);
}

void assemble_workload(const resolve_workload *a, const workload_loadout *loadout,
                       tenon_assembly *assembly) {
    BENCH_OK(tenon_assembly_start(assembly, loadout->host, nullptr));
    for (uint32_t point = 0; point < HOST_CHILDREN; point++) {
        uint32_t item = a->host_count + loadout->parts[point];
        BENCH_OK(tenon_attach(assembly, TENON_ROOT, point, item, nullptr));
    }
}

resolve_workload create_workload(uint32_t item_count, uint32_t loadout_count) {
    resolve_workload a = {.host_count = item_count / 10, .loadout_count = loadout_count};
    a.part_count = item_count - a.host_count;
    a.hosts = calloc(a.host_count, sizeof *a.hosts);
    a.parts = calloc(a.part_count, sizeof *a.parts);
    a.loadouts = calloc(loadout_count, sizeof *a.loadouts);
    a.assemblies = calloc(loadout_count, sizeof *a.assemblies);
    BENCH_REQUIRE(a.hosts && a.parts && a.loadouts && a.assemblies);
    generate(&a);

    const char *source = bench_path(bench_text("resolve-%u.yaml", item_count));
    write_yaml(&a, source);
    a.db = bench_compile(source, bench_text("resolve-%u.tenon", item_count));
    for (int stat = 0; stat < WORKLOAD_STATS; stat++) {
        a.stat_ids[stat] = tenon_find_stat(a.db, bench_text("stat_%d", stat));
    }
    for (uint32_t i = 0; i < loadout_count; i++) {
        BENCH_OK(tenon_assembly_create(a.db, nullptr, &a.assemblies[i]));
        assemble_workload(&a, &a.loadouts[i], a.assemblies[i]);
    }
    return a;
}

void destroy_workload(resolve_workload *a) {
    for (uint32_t i = 0; i < a->loadout_count; i++) {
        tenon_assembly_destroy(a->assemblies[i]);
    }
    tenon_db_close(a->db);
    free(a->assemblies);
    free(a->loadouts);
    free(a->parts);
    free(a->hosts);
}
