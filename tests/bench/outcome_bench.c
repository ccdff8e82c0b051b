// What a game does with one loadout, at three sizes: each kind of modifier, the changes of every
// frame, editing, text, explaining and fusing.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "workload.h"

constexpr int NUMBERS = 8;
constexpr int ITEMS_OF_A_KIND = 50;
constexpr int REPEATS = 200;
constexpr int ROUNDS = 9;

// Each kind of part changes the host in one way.
static const char *const KINDS[] = {"plain", "conditional", "stacked", "flags", "color"};

static void write_modifier(FILE *out, random_state *random, size_t kind) {
    uint32_t stat = draw_random_below(random, NUMBERS);
    double value = draw_workload_value(random);
    switch (kind) {
    case 0: fprintf(out, "n%u: {add: %.2f}", stat, value); break;
    case 1: fprintf(out, "n%u: {percent: %.2f * (1 - wear), if: aiming}", stat, value); break;
    case 2: fprintf(out, "n%u: {percent: %.2f, stack: fading}", stat, value); break;
    case 3: fprintf(out, "traits: {add: [t%u, t%u]}", stat, draw_random_below(random, 200)); break;
    default: fprintf(out, "tint: {multiply: %.3f}", 0.95 + value / 1000); break;
    }
}

static void write_stats(FILE *out, uint32_t stat_count) {
    fputs("context: {aiming: {type: bool}}\nstacks: {fading: [1, 0.87, 0.57, 0.28]}\nstats:\n"
          "  wear: {state: true, fuse: max}\n  tint: {type: color, default: '#806040'}\n"
          "  power: {formula: n0 * n1 * (1 - wear)}\n  traits: {type: flags, values: [t0",
          out);
    for (int member = 1; member < 200; member++) {
        fprintf(out, ", t%d", member);
    }
    fputs("]}\n", out);
    for (uint32_t stat = 0; stat < stat_count - 4; stat++) {
        fprintf(out, "  n%u: {min: 0%s}\n", stat, stat < 2 ? ", fuse: sum" : "");
    }
}

static tenon_db *make_database(uint32_t stat_count) {
    const char *path = bench_path("loadout.yaml");
    FILE *out = bench_open(path, "w");
    random_state random = {11};
    write_stats(out, stat_count);
    fputs("recipes: {join: {inputs: {host: 2}, makes: host}}\nitems:\n"
          "  host: {stats: {n0: 10, n1: 2}, points: {slot: {count: 255}}}\n",
          out);
    for (size_t kind = 0; kind < sizeof KINDS / sizeof *KINDS; kind++) {
        for (int item = 0; item < ITEMS_OF_A_KIND; item++) {
            fprintf(out, "  %s%d: {mounts: [slot], modifiers: {", KINDS[kind], item);
            write_modifier(out, &random, kind);
            fputs("}}\n", out);
        }
    }
    bench_close(out);
    return bench_compile(path, "loadout.tenon");
}

typedef struct loadout {
    tenon_assembly *assembly;
    tenon_assembly *spare; // starts as a bare host
    tenon_outcome *outcome;
    tenon_context *context;
    tenon_fusion *fusion;
    uint32_t stats[NUMBERS + 3]; // the numbers, the formula, the flags and the color
    uint32_t aiming, wear;
    char text[8192];
    void (*step)(struct loadout *, uint32_t repeat);
} loadout;

// With `kind` nullptr, the kinds take turns. It comes resolved.
static loadout *loadout_create(const tenon_db *db, uint32_t part_count, const char *kind) {
    loadout *l = calloc(1, sizeof *l);
    BENCH_REQUIRE(l);
    l->aiming = tenon_find_variable(db, "aiming");
    l->wear = tenon_find_stat(db, "wear");
    BENCH_OK(tenon_assembly_create(db, nullptr, &l->assembly));
    BENCH_OK(tenon_assembly_create(db, nullptr, &l->spare));
    BENCH_OK(tenon_outcome_create(db, nullptr, &l->outcome));
    BENCH_OK(tenon_fusion_create(db, nullptr, &l->fusion));
    BENCH_OK(tenon_context_create(db, nullptr, &l->context));
    BENCH_OK(tenon_context_parse(l->context, "aiming=true", nullptr));
    BENCH_OK(tenon_assembly_parse(l->assembly, "host+wear=0.1", nullptr));
    for (uint32_t part = 0; part < part_count; part++) {
        const char *name =
            bench_text("%s%u", kind ? kind : KINDS[part % 5], part * 7 % ITEMS_OF_A_KIND);
        BENCH_OK(tenon_attach(l->assembly, TENON_ROOT, part, tenon_find_item(db, name), nullptr));
    }
    for (uint32_t i = 0; i < NUMBERS + 3; i++) {
        static const char *const OTHERS[] = {"power", "traits", "tint"};
        l->stats[i] = tenon_find_stat(db, i < NUMBERS ? bench_text("n%u", i) : OTHERS[i - NUMBERS]);
    }
    BENCH_OK(tenon_assembly_format(l->assembly, l->text, sizeof l->text, nullptr));
    BENCH_OK(tenon_assembly_parse(l->spare, "host", nullptr));
    BENCH_OK(tenon_resolve(l->outcome, l->assembly, l->context, nullptr));
    return l;
}

static void loadout_destroy(loadout *l) {
    tenon_context_destroy(l->context);
    tenon_fusion_destroy(l->fusion);
    tenon_outcome_destroy(l->outcome);
    tenon_assembly_destroy(l->spare);
    tenon_assembly_destroy(l->assembly);
    free(l);
}

static void resolve_and_read_all(loadout *l, uint32_t) {
    double numbers[NUMBERS + 1];
    tenon_value value;
    BENCH_OK(tenon_resolve(l->outcome, l->assembly, l->context, nullptr));
    BENCH_OK(tenon_read_numbers(l->outcome, TENON_ROOT, l->stats, NUMBERS + 1, numbers));
    BENCH_OK(tenon_read(l->outcome, TENON_ROOT, l->stats[NUMBERS + 1], &value));
    BENCH_OK(tenon_read(l->outcome, TENON_ROOT, l->stats[NUMBERS + 2], &value));
}

static void read_power(loadout *l, uint32_t) {
    double power;
    BENCH_OK(tenon_read_number(l->outcome, TENON_ROOT, l->stats[NUMBERS], &power));
}

static void resolve_and_read_power(loadout *l, uint32_t repeat) {
    BENCH_OK(tenon_resolve(l->outcome, l->assembly, l->context, nullptr));
    read_power(l, repeat);
}

static void change_context(loadout *l, uint32_t repeat) {
    BENCH_OK(tenon_context_set_number(l->context, l->aiming, repeat % 2));
    resolve_and_read_power(l, repeat);
}

static void change_state(loadout *l, uint32_t repeat) {
    BENCH_OK(tenon_own_set_number(l->assembly, TENON_ROOT, l->wear, repeat / 1000.0));
    resolve_and_read_power(l, repeat);
}

static void explain_number(loadout *l, uint32_t repeat) {
    uint32_t count = 0;
    tenon_step step = {.size = sizeof step};
    BENCH_OK(tenon_resolve(l->outcome, l->assembly, l->context, nullptr));
    BENCH_OK(tenon_explain(l->outcome, TENON_ROOT, l->stats[repeat % NUMBERS], &count));
    for (uint32_t i = 0; i < count; i++) {
        BENCH_OK(tenon_explain_step(l->outcome, i, &step));
    }
}

static void detach_and_attach(loadout *l, uint32_t repeat) {
    uint32_t point = repeat % (tenon_part_count(l->assembly) - 1);
    BENCH_OK(tenon_detach(l->assembly, point + 1, l->spare, nullptr));
    BENCH_OK(tenon_swap(l->assembly, TENON_ROOT, point, l->spare, nullptr, nullptr));
}

static void write_text(loadout *l, uint32_t) {
    BENCH_OK(tenon_assembly_format(l->assembly, l->text, sizeof l->text, nullptr));
}

static void parse_text(loadout *l, uint32_t) {
    BENCH_OK(tenon_assembly_parse(l->spare, l->text, nullptr));
}

static void fuse_with_bare_host(loadout *l, uint32_t) {
    const tenon_assembly *inputs[] = {l->assembly, l->spare};
    BENCH_OK(tenon_fuse(l->fusion, inputs, 2, nullptr, nullptr));
}

static void repeat_step(void *data) {
    loadout *l = data;
    for (uint32_t repeat = 0; repeat < REPEATS; repeat++) {
        l->step(l, repeat);
    }
}

static double time_step(const tenon_db *db, uint32_t part_count, const char *kind,
                        void (*step)(loadout *, uint32_t)) {
    loadout *l = loadout_create(db, part_count, kind);
    l->step = step;
    double seconds = bench_best(repeat_step, l, ROUNDS) / REPEATS;
    loadout_destroy(l);
    return seconds;
}

// An assembly holds 256 parts, so the largest size is not ten times the middle one.
static void time_at_three_sizes(const tenon_db *db, const char *work, const char *kind,
                                void (*step)(loadout *, uint32_t)) {
    static const uint32_t SIZES[] = {6, 60, 250};
    for (size_t i = 0; i < 3; i++) {
        bench_print_time(bench_text("%s, %u parts", work, SIZES[i]),
                         time_step(db, SIZES[i], kind, step));
    }
}

static void *resolve_for_a_while(void *data) {
    for (uint32_t repeat = 0; repeat < 50 * REPEATS; repeat++) {
        resolve_and_read_all(data, repeat);
    }
    return nullptr;
}

static void resolve_in_turn(void *data) {
    loadout **pair = data;
    resolve_for_a_while(pair[0]);
    resolve_for_a_while(pair[1]);
}

static void resolve_side_by_side(void *data) {
    loadout **pair = data;
    pthread_t other;
    BENCH_REQUIRE(pthread_create(&other, nullptr, resolve_for_a_while, pair[1]) == 0);
    resolve_for_a_while(pair[0]);
    pthread_join(other, nullptr);
}

static void compare_threads(const tenon_db *db) {
    loadout *pair[] = {loadout_create(db, 60, nullptr), loadout_create(db, 60, nullptr)};
    bench_side sides[] = {{resolve_side_by_side, pair, 0}, {resolve_in_turn, pair, 0}};
    bench_compare(sides, 2, 5);
    bench_print_comparison("Resolve 60 mixed parts on two threads, one database",
                           sides[0].seconds / (100 * REPEATS), "one thread",
                           sides[1].seconds / (100 * REPEATS), 0);
    loadout_destroy(pair[0]);
    loadout_destroy(pair[1]);
}

void bench_area(int, char **) {
    tenon_db *db = make_database(16);
    for (size_t kind = 0; kind < sizeof KINDS / sizeof *KINDS; kind++) {
        time_at_three_sizes(db, bench_text("Resolve and read 11 stats: %s", KINDS[kind]),
                            KINDS[kind], resolve_and_read_all);
    }
    time_at_three_sizes(db, "Change the context, and read a formula", nullptr, change_context);
    time_at_three_sizes(db, "Change a state, and read a formula", nullptr, change_state);
    bench_print_time("Read one stat again", time_step(db, 60, nullptr, read_power));
    time_at_three_sizes(db, "Resolve and explain a stat", nullptr, explain_number);
    time_at_three_sizes(db, "Detach a part and put it back", nullptr, detach_and_attach);
    time_at_three_sizes(db, "Write assembly text", nullptr, write_text);
    time_at_three_sizes(db, "Parse assembly text", nullptr, parse_text);
    time_at_three_sizes(db, "Fuse, moving every part", nullptr, fuse_with_bare_host);
    compare_threads(db);

    tenon_db *wide = make_database(16384);
    bench_print_comparison("Resolve 60 mixed parts among 16,384 stats",
                           time_step(wide, 60, nullptr, resolve_and_read_all), "among 16",
                           time_step(db, 60, nullptr, resolve_and_read_all), 0);
    tenon_db_close(wide);
    tenon_db_close(db);
}
