// Real definitions: a query on the samples from start to exit, and each pack in BENCH_ARGS.
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

constexpr int MAX_ASSEMBLIES = 10000;
constexpr int QUERIES = 20000; // a pack's assemblies are repeated to make this many
constexpr int ROUNDS = 5;

static void time_query(const char *work, const char *data) {
    bench_command show = {.arguments = {bench_tenon(), "show", data, "rifle+coil_barrel+scope"}};
    bench_print_time(work, bench_best(bench_run_command, &show, 50));
}

typedef struct pack {
    tenon_db *db;
    tenon_outcome *outcome;
    uint32_t count;
    char *texts[MAX_ASSEMBLIES];
    tenon_assembly *assemblies[MAX_ASSEMBLIES];
} pack;

// The first column, below its heading. An assembly that fills several rows counts once.
static void read_assemblies(pack *p, const char *path) {
    FILE *file = bench_open(path, "r");
    char *line = nullptr;
    size_t capacity = 0;
    for (int row = 0; p->count < MAX_ASSEMBLIES && getline(&line, &capacity, file) > 0; row++) {
        line[strcspn(line, "\t\r\n")] = '\0';
        if (row == 0 || !*line || (p->count > 0 && strcmp(line, p->texts[p->count - 1]) == 0)) {
            continue;
        }
        tenon_error error;
        BENCH_OK(tenon_assembly_create(p->db, nullptr, &p->assemblies[p->count]));
        if (tenon_assembly_parse(p->assemblies[p->count], line, &error) != TENON_OK) {
            bench_fail("%s:%d: %s", path, row + 1, error.message);
        }
        p->texts[p->count] = strdup(line);
        BENCH_REQUIRE(p->texts[p->count++]);
    }
    free(line);
    bench_close(file);
    BENCH_REQUIRE(p->count > 0);
}

static void resolve_all(void *data) {
    pack *p = data;
    for (uint32_t query = 0; query < QUERIES; query++) {
        const uint32_t *stats = nullptr;
        uint32_t count = 0;
        BENCH_OK(tenon_resolve(p->outcome, p->assemblies[query % p->count], nullptr, nullptr));
        BENCH_OK(tenon_stats_in_play(p->outcome, TENON_ROOT, &stats, &count));
        for (uint32_t i = 0; i < count; i++) {
            tenon_value value;
            BENCH_OK(tenon_read(p->outcome, TENON_ROOT, stats[i], &value));
        }
    }
}

static double time_show(const pack *p, const char *database) {
    bench_command show = {.arguments = {bench_tenon(), "show", database, "-", "--json"},
                          .input = bench_path("queries.txt")};
    FILE *queries = bench_open(show.input, "w");
    for (uint32_t query = 0; query < QUERIES; query++) {
        fprintf(queries, "%s\n", p->texts[query % p->count]);
    }
    bench_close(queries);
    return bench_best(bench_run_command, &show, ROUNDS);
}

static void time_pack(char *directory) {
    const char *table = bench_text("%s/expected.tsv", directory);
    pack *p = calloc(1, sizeof *p);
    BENCH_REQUIRE(p);
    p->db = bench_compile(directory, "pack.tenon");
    BENCH_OK(tenon_outcome_create(p->db, nullptr, &p->outcome));
    read_assemblies(p, table);

    const char *name = basename(directory);
    bench_print_time(bench_text("%s: resolve, and read the stats in play", name),
                     bench_best(resolve_all, p, ROUNDS) / QUERIES);
    bench_print_time(bench_text("%s: a line of `show - --json`", name),
                     time_show(p, bench_path("pack.tenon")) / QUERIES);

    for (uint32_t i = 0; i < p->count; i++) {
        tenon_assembly_destroy(p->assemblies[i]);
        free(p->texts[i]);
    }
    tenon_outcome_destroy(p->outcome);
    tenon_db_close(p->db);
    free(p);
}

void bench_area(int pack_count, char **packs) {
    tenon_db_close(bench_compile("data", "samples.tenon"));
    time_query("`tenon show` on the samples' sources, start to exit", "data");
    time_query("`tenon show` on their database, start to exit", bench_path("samples.tenon"));
    for (int i = 0; i < pack_count; i++) {
        time_pack(packs[i]);
    }
}
