// Building with --cache, beside a clean build of the same sources.
#include <math.h>

#include "catalog.h"

constexpr int ROUNDS = 3;
constexpr int MODELS = 200;
constexpr int RINGS = 32;
constexpr int SEGMENTS = 64;

typedef struct project {
    const char *name;
    const char *directory;
    void (*change)(struct project *); // one file, in a way that no earlier build has seen
    uint32_t changes;
} project;

// A lumpy ball of quadrilaterals, open at the poles.
static void write_model(const char *directory, uint32_t number, uint64_t seed) {
    random_state random = {seed};
    FILE *out = bench_open(bench_text("%s/model_%u.obj", directory, number), "w");
    for (int i = 0; i < RINGS * SEGMENTS; i++) {
        int ring = i / SEGMENTS;
        double down = M_PI * (ring + 0.5) / RINGS;
        double around = 2 * M_PI * (i % SEGMENTS) / SEGMENTS;
        double radius = draw_random_hundredths(&random, 90, 110);
        fprintf(out, "v %.5f %.5f %.5f\n", radius * sin(down) * cos(around), radius * cos(down),
                radius * sin(down) * sin(around));
    }
    for (int i = 0; i < (RINGS - 1) * SEGMENTS; i++) {
        int next = i - i % SEGMENTS + (i + 1) % SEGMENTS;
        fprintf(out, "f %d %d %d %d\n", i + 1, next + 1, next + SEGMENTS + 1, i + SEGMENTS + 1);
    }
    bench_close(out);
}

static const char *write_models() {
    const char *directory = bench_directory("cache-models");
    FILE *items = bench_open(bench_text("%s/items.yaml", directory), "w");
    fputs("items:\n", items);
    for (uint32_t i = 0; i < MODELS; i++) {
        fprintf(items, "  item_%u: {model: model_%u.obj}\n", i, i);
        write_model(directory, i, i);
    }
    bench_close(items);
    return directory;
}

static void change_model(project *p) {
    write_model(p->directory, 0, MODELS + p->changes++);
}

static void append(project *p, const char *file, const char *format) {
    FILE *out = bench_open(bench_text("%s/%s", p->directory, file), "a");
    fprintf(out, format, p->changes++);
    bench_close(out);
}

// A new item in the first file moves the ids and offsets of nearly all the others.
static void change_yaml(project *p) {
    append(p, "items_000000.yaml", "  added_%u: {stats: {stat_0: 1}}\n");
}

static void change_keyvalues(project *p) {
    append(p, "items_000000.kv", "items { added_%u { stats { stat_0 1 } } }\n");
}

static void change(void *data) {
    ((project *)data)->change(data);
}

static void compare_with_peer(project p, double target) {
    const char *cache = bench_path("bench.cache");
    const char *outputs[] = {bench_path("cache-clean.tenon"), bench_path("cache-rebuilt.tenon")};
    bench_command clean = {.arguments = {bench_tenon(), "build", p.directory, "-o", outputs[0]}};
    bench_command cached = {
        .arguments = {bench_tenon(), "build", p.directory, "-o", outputs[1], "--cache", cache}};
    bench_command compare = {.arguments = {"cmp", outputs[0], outputs[1]}};
    bench_command forget = {.arguments = {"rm", "-f", cache}};
    enum {
        FIRST = 1,
        CHANGED = 3,
        CLEAN,
        UNCHANGED = 6
    };
    bench_side sides[] = {{bench_run_command, &forget, 0},
                          [FIRST] = {bench_run_command, &cached, 0},
                          {change, &p, 0},
                          [CHANGED] = {bench_run_command, &cached, 0},
                          [CLEAN] = {bench_run_command, &clean, 0},
                          {bench_run_command, &compare, 0},
                          [UNCHANGED] = {bench_run_command, &cached, 0},
                          {bench_run_command, &compare, 0}};
    bench_compare(sides, sizeof sides / sizeof *sides, ROUNDS);
    double peer = sides[CLEAN].seconds;
    bench_print_comparison(bench_text("Rebuild %s, one file changed", p.name),
                           sides[CHANGED].seconds, "clean build", peer, target);
    bench_print_comparison("The same, with nothing changed", sides[UNCHANGED].seconds,
                           "clean build", peer, 0);
    bench_print_comparison("The same, with an empty cache", sides[FIRST].seconds, "clean build",
                           peer, 0);
}

void bench_area(int, char **) {
    catalog c = catalog_write(100000);
    compare_with_peer((project){"100,000 items from YAML", c.yaml, change_yaml, 0}, 3);
    compare_with_peer((project){"100,000 items from KeyValues", c.keyvalues, change_keyvalues, 0},
                      0);
    compare_with_peer((project){"200 items with a model each", write_models(), change_model, 0}, 3);
}
