// `fits`, `audit` and `diff` on generated packs of several shapes.
#include <tenon/analysis.h>
#include <tenon/fits.h>

#include "harness.h"
#include "tests/support/random.h"

enum {
    STATS = 24
};

typedef struct shape {
    const char *name;
    uint32_t hosts, parts, kinds;
    uint32_t points;          // of a host
    uint32_t dense;           // if not 0, every part modifies this many stats, and the same ones
    uint32_t nesting_percent; // of parts that have a point, and of those that have a conflict
    uint32_t recipes;
} shape;

static void write_part(FILE *file, const shape *pack, uint32_t part, random_state *random) {
    static const char *const OPS[] = {"add", "percent", "bonus", "add", "percent", "set"};
    uint32_t first = pack->dense ? 0 : draw_random_below(random, STATS);
    fprintf(file, "  p%u: {mounts: [k%u], ", part, part % pack->kinds);
    if (draw_random_chance(random, pack->nesting_percent)) {
        fprintf(file, "points: {k%u: {}}, ", draw_random_below(random, pack->kinds));
    }
    if (draw_random_chance(random, pack->nesting_percent)) {
        fprintf(file, "conflicts: [p%u], ", draw_random_below(random, pack->parts));
    }
    fprintf(file, "modifiers: {");
    for (uint32_t i = 0; i < (pack->dense ? pack->dense : 4); i++) {
        fprintf(file, "%ss%u: {%s: %g}", i > 0 ? ", " : "", (first + i) % STATS,
                OPS[pack->dense ? 0 : draw_random_below(random, 6)],
                draw_random_hundredths(random, 1, 900));
    }
    fprintf(file, "}}\n");
}

static tenon_db *generate(const shape *pack, uint64_t seed) {
    random_state random = {seed};
    const char *path = bench_path("analysis.yaml");
    FILE *file = bench_open(path, "w");
    fprintf(file, "stats:\n  dps: {formula: s0 * s1 / (1 + s2), better: higher}\n");
    for (uint32_t stat = 0; stat < STATS; stat++) {
        fprintf(file, "  s%u: {default: 10, better: %s}\n", stat,
                stat % 3 == 2 ? "lower" : "higher");
    }
    fprintf(file, "items:\n");
    for (uint32_t host = 0; host < pack->hosts; host++) {
        fprintf(file, "  h%u: {stats: {s0: %u}, points: {", host,
                10 + draw_random_below(&random, 90));
        for (uint32_t i = 0; i < pack->points; i++) {
            fprintf(file, "%sk%u: {}", i > 0 ? ", " : "", (host * 7 + i) % pack->kinds);
        }
        fprintf(file, "}}\n");
    }
    for (uint32_t part = 0; part < pack->parts; part++) {
        write_part(file, pack, part, &random);
    }
    for (uint32_t i = 0; i < pack->recipes; i++) {
        fprintf(file, "%s  r%u: {inputs: {p%u: 2}, makes: p%u, count: %u}\n", i ? "" : "recipes:\n",
                i, draw_random_below(&random, pack->parts), i, 1 + draw_random_below(&random, 3));
    }
    bench_close(file);
    return bench_compile(path, "analysis.tenon");
}

typedef struct listing {
    tenon_fits *fits;
    tenon_assembly *assembly;
} listing;

static void list_fits(void *data) {
    listing *work = data;
    uint32_t count = 0;
    tenon_fit fit = {.size = sizeof fit};
    tenon_change change = {.size = sizeof change};
    BENCH_OK(tenon_fits_start(work->fits, work->assembly, nullptr, nullptr));
    for (; tenon_fits_next(work->fits, nullptr, &fit) == TENON_OK; count++) {
        for (uint32_t i = 0; i < fit.change_count; i++) {
            BENCH_OK(tenon_fits_change(work->fits, i, &change));
        }
    }
    BENCH_REQUIRE(count == 500);
}

// Every second point is filled first.
static void time_fits(shape pack) {
    tenon_db *db = generate(&pack, 1);
    listing work;
    BENCH_OK(tenon_fits_create(db, nullptr, &work.fits));
    BENCH_OK(tenon_assembly_create(db, nullptr, &work.assembly));
    BENCH_OK(tenon_assembly_parse(work.assembly, "h0", nullptr));
    for (uint32_t point = 0; point < pack.points; point += 2) {
        uint32_t part = tenon_find_item(db, bench_text("p%u", point));
        BENCH_OK(tenon_attach(work.assembly, TENON_ROOT, point, part, nullptr));
    }
    bench_print(&(bench_row){.work = bench_text("`fits`, 500 candidates: %s", pack.name),
                             .tenon = bench_best(list_fits, &work, 50),
                             .limit = 1e-3});
    tenon_assembly_destroy(work.assembly);
    tenon_fits_destroy(work.fits);
    tenon_db_close(db);
}

static void run_audit(void *db) {
    tenon_audit *audit;
    BENCH_OK(tenon_audit_run(db, nullptr, nullptr, &audit, nullptr));
    BENCH_REQUIRE(tenon_finding_count(audit) > 0);
    tenon_audit_destroy(audit);
}

static void run_diff(void *data) {
    tenon_db **versions = data;
    tenon_diff *diff;
    BENCH_OK(tenon_diff_run(versions[0], versions[1], nullptr, nullptr, &diff, nullptr));
    BENCH_REQUIRE(tenon_difference_count(diff) > 0);
    tenon_diff_destroy(diff);
}

void bench_area(int pack_count, char **packs) {
    static const shape AUDITED[] = {
        {"1,000 hosts of 6 points", 1000, 9000, 40, 6, 0, 0, 0},
        {"5,000 hosts, one kind of point", 5000, 5000, 1, 1, 0, 0, 0},
        {"one host, parts of 16 modifiers", 1, 9999, 2, 2, 16, 0, 0},
        {"nesting, conflicts, 5,000 recipes", 500, 9500, 200, 20, 0, 30, 5000},
    };
    (void)pack_count, (void)packs;
    time_fits((shape){"a host with 10 parts", 1, 1000, 20, 20, 0, 0, 0});
    time_fits((shape){"among 100,000 items", 1000, 99000, 990, 10, 0, 0, 0});
    time_fits((shape){"each with 16 modifiers", 1, 1000, 4, 4, 16, 0, 0});
    for (size_t i = 0; i < sizeof AUDITED / sizeof *AUDITED; i++) {
        tenon_db *db = generate(&AUDITED[i], 1);
        bench_print(&(bench_row){.work = bench_text("`audit`, 10,000 items: %s", AUDITED[i].name),
                                 .tenon = bench_best(run_audit, db, 1),
                                 .limit = 10});
        tenon_db_close(db);
    }
    tenon_db *versions[2];
    versions[0] = generate(&AUDITED[3], 1);
    versions[1] = generate(&AUDITED[3], 2);
    bench_print_time("`diff`, 10,000 items that all changed", bench_best(run_diff, versions, 1));
    tenon_db_close(versions[0]);
    tenon_db_close(versions[1]);
}
