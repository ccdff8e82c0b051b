// count and best. Our times run from an open database and the goal's text to a proven answer.
#include <glpk.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <tenon/goal.h>

#include "harness.h"
#include "tests/property/search/guns.h"

constexpr int SEEDS = 8;
constexpr int MAX_STEPS = 40000000;

static const gun_shape RIFLE = {.points = 20, .candidates = 8, .nested = 6, .conflicts = 24};
static const char PRODUCT[] = "damage * rate * accuracy";

typedef struct job {
    const tenon_db *db;
    const char *assembly;
    const char *goal;
    const char *condition; // or nullptr
    double value;
    bool is_done;
} job;

static void run_best(void *data) {
    job *it = data;
    tenon_goal_options texts = {.size = sizeof texts,
                                .value = it->goal,
                                .conditions = &it->condition,
                                .condition_count = it->condition != nullptr};
    tenon_search_options options = {.size = sizeof options, .assembly = it->assembly};
    tenon_search_info info = {.size = sizeof info};
    tenon_build *build;
    tenon_search *search;
    BENCH_OK(tenon_compile_goal(it->db, &texts, &build, &options.goal, nullptr));
    BENCH_OK(tenon_search_create(it->db, &options, nullptr, &search, nullptr));
    tenon_search_run(search, MAX_STEPS);
    BENCH_OK(tenon_search_get(search, &info));
    it->is_done = tenon_search_result(search, 0, nullptr, &it->value) == TENON_OK && info.proven;
    tenon_search_destroy(search);
    tenon_build_destroy(build);
}

static void run_count(void *data) {
    job *it = data;
    char digits[TENON_MAX_COUNT_DIGITS + 1];
    it->is_done = tenon_count_assemblies(it->db, it->assembly, MAX_STEPS, nullptr, digits,
                                         sizeof digits, nullptr, nullptr) == TENON_OK;
}

// The slowest of several jobs, and how many ran out of steps.
typedef struct worst {
    double seconds;
    int unfinished;
} worst;

// A slow job is run only once.
static void time_job(worst *so_far, void (*run)(void *), job it) {
    double seconds = bench_best(run, &it, 1);
    seconds = seconds < 0.05 ? bench_best(run, &it, 5) : seconds;
    so_far->seconds = fmax(so_far->seconds, seconds);
    so_far->unfinished += !it.is_done;
}

static void print_worst(const char *work, worst it, double limit) {
    bench_print(&(bench_row){
        .work = it.unfinished ? bench_text("%s (%d unfinished)", work, it.unfinished) : work,
        .tenon = it.seconds,
        .limit = limit});
}

static tenon_db *compile_gun(const gun *made) {
    FILE *file = bench_open(bench_path("gun.yaml"), "w");
    fputs(made->yaml, file);
    bench_close(file);
    return bench_compile(bench_path("gun.yaml"), "gun.tenon");
}

// `run` is run_best, or run_count with no goal. A `limit` of 0 is none.
static void time_guns(const char *work, void (*run)(void *), gun_shape shape, const char *goal,
                      uint64_t seeds, double limit) {
    worst slowest = {};
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        gun made = gun_generate(shape, seed);
        tenon_db *db = compile_gun(&made);
        const char *light = bench_text("weight <= %.3f", made.weight_limit);
        time_job(&slowest, run, (job){db, "gun", goal, light, 0, false});
        tenon_db_close(db);
        gun_free(&made);
    }
    print_worst(bench_text("%s, worst of %d", work, (int)seeds), slowest, limit);
}

static void time_shape(const char *name, gun_shape shape, const char *goal) {
    time_guns(bench_text("best, %s", name), run_best, shape, goal, 2, 0);
    time_guns(bench_text("count, %s", name), run_count, shape, nullptr, 2, 0);
}

static void time_rifles() {
    static const char *const MAKE_UPS[] = {"", ", adds", ", percents", ", factors"};
    static const char RATIO[] = "damage * rate / recoil";
    gun_shape shape = RIFLE;
    time_guns("best, 20 x 8 gun", run_best, shape, PRODUCT, SEEDS, 0.1);
    time_guns("count, 20 x 8 gun", run_count, shape, nullptr, SEEDS, 0.01);
    for (; shape.operations <= GUN_FACTORS; shape.operations++) {
        time_guns(bench_text("best, 20 x 8 gun, divisor%s", MAKE_UPS[shape.operations]), run_best,
                  shape, RATIO, SEEDS, 0.1);
    }
    shape = RIFLE;
    shape.weighs_parts = true;
    time_guns("best, 20 x 8 gun, divisor, total()", run_best, shape, RATIO, SEEDS, 0.1);
    shape = RIFLE;
    shape.has_ties = true;
    time_guns("best, 20 x 8 gun, ties, linear", run_best, shape, "score", SEEDS, 0.1);
    time_guns("best, 20 x 8 gun, ties", run_best, shape, PRODUCT, SEEDS, 0.1);
    time_guns("best, 20 x 8 gun, ties, divisor", run_best, shape, RATIO, SEEDS, 0.1);
}

// ---- GLPK ----

typedef struct peer_job {
    const gun *gun;
    glp_iocp settings;
    double value;
} peer_job;

typedef struct row {
    int length;
    int columns[1024]; // from 1, as are these
    double factors[1024];
} row;

static void put_term(row *it, uint32_t part, double factor) {
    it->columns[++it->length] = (int)part + 1;
    it->factors[it->length] = factor;
}

static void end_row(glp_prob *problem, row *it, int kind, double limit) {
    int index = glp_add_rows(problem, 1);
    glp_set_row_bnds(problem, index, kind, limit, limit);
    glp_set_mat_row(problem, index, it->length, it->columns, it->factors);
    it->length = 0;
}

// One binary for each part, and a row for each point, each conflict and the weight.
static void define_problem(glp_prob *problem, const gun *made) {
    static row it;
    const gun_shape *shape = &made->shape;
    uint32_t parts = shape->points * shape->candidates;
    glp_set_obj_dir(problem, GLP_MAX);
    glp_add_cols(problem, (int)parts);
    for (uint32_t part = 0; part < parts; part++) {
        glp_set_col_kind(problem, (int)part + 1, GLP_BV);
        glp_set_obj_coef(problem, (int)part + 1, made->parts[part].score);
        put_term(&it, part, made->parts[part].weight);
    }
    end_row(problem, &it, GLP_UP, made->weight_limit + 0.005 - 2.5);
    for (uint32_t point = 0; point < shape->points; point++) {
        bool is_nested = point >= shape->points - shape->nested;
        for (uint32_t i = 0; i < shape->candidates; i++) {
            put_term(&it, point * shape->candidates + i, 1);
            if (is_nested && i % 2 == 0) {
                put_term(&it, gun_parent_point(shape, point) * shape->candidates + i, -1);
            }
        }
        end_row(problem, &it, point == 0 ? GLP_FX : GLP_UP, !is_nested);
    }
    for (uint32_t part = 0; part < parts; part++) {
        for (uint32_t i = 0; i < made->parts[part].conflict_count; i++) {
            put_term(&it, part, 1);
            put_term(&it, made->parts[part].conflicts[i], 1);
            end_row(problem, &it, GLP_UP, 1);
        }
    }
}

static void run_peer(void *data) {
    peer_job *it = data;
    glp_prob *problem = glp_create_prob();
    define_problem(problem, it->gun);
    if (!it->settings.presolve) {
        BENCH_REQUIRE(glp_simplex(problem, nullptr) == 0);
    }
    BENCH_REQUIRE(glp_intopt(problem, &it->settings) == 0 && glp_mip_status(problem) == GLP_OPT);
    it->value = glp_mip_obj_val(problem);
    glp_delete_prob(problem);
}

// The peer gets whichever of its settings is fastest on each problem. The limit lies between two
// hundredths, so that rounding can't make the two sides disagree on what is within it.
static void compare_with_solver(const char *name, gun_shape shape) {
    enum {
        SETTINGS = 4
    };
    double tenon_seconds = 0;
    double peer_seconds = 0;
    glp_term_out(GLP_OFF);
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        gun made = gun_generate(shape, seed);
        tenon_db *db = compile_gun(&made);
        job it = {db, "gun", "score", bench_text("weight <= %.3f", made.weight_limit + 0.005),
                  0,  false};
        peer_job peers[SETTINGS];
        bench_side sides[SETTINGS + 1] = {[SETTINGS] = {run_best, &it, 0}};
        for (int i = 0; i < SETTINGS; i++) {
            peers[i].gun = &made;
            glp_init_iocp(&peers[i].settings);
            peers[i].settings.presolve = i == 1;
            peers[i].settings.br_tech = i == 2 ? GLP_BR_PCH : GLP_BR_DTH;
            peers[i].settings.cov_cuts = peers[i].settings.mir_cuts = i == 3;
            sides[i] = (bench_side){run_peer, &peers[i], 0};
        }
        bench_compare(sides, SETTINGS + 1, 5);
        double fastest = INFINITY;
        for (int i = 0; i < SETTINGS; i++) {
            BENCH_REQUIRE(it.is_done && fabs(it.value - peers[i].value) < 1e-6);
            fastest = fmin(fastest, sides[i].seconds);
        }
        tenon_seconds += sides[SETTINGS].seconds / SEEDS;
        peer_seconds += fastest / SEEDS;
        tenon_db_close(db);
        gun_free(&made);
    }
    bench_print_comparison(bench_text("best, linear, %s, mean of %d", name, SEEDS), tenon_seconds,
                           "GLPK", peer_seconds, 10);
}

// ---- Real packs ----

// Each item with points is searched for each number, and for products of three.
static void time_pack(char *directory) {
    tenon_db *db = bench_compile(directory, "searched.tenon");
    const char *names[64];
    uint32_t count = 0;
    tenon_stat_info stat = {.size = sizeof stat};
    for (uint32_t id = 0; count < 64 && tenon_stat_get(db, id, &stat) == TENON_OK; id++) {
        if (stat.default_value.type == TENON_NUMBER) {
            names[count++] = stat.name;
        }
    }
    worst singles = {};
    worst products = {};
    tenon_item_info item = {.size = sizeof item};
    for (uint32_t id = 0; tenon_item_get(db, id, &item) == TENON_OK; id++) {
        for (uint32_t i = 0; item.point_count > 0 && i < count; i++) {
            const char *product = bench_text("%s * %s * %s", names[i], names[(i + 1) % count],
                                             names[(i + 5) % count]);
            time_job(&singles, run_best, (job){db, item.name, names[i], nullptr, 0, false});
            time_job(&products, run_best, (job){db, item.name, product, nullptr, 0, false});
        }
    }
    if (singles.seconds > 0) {
        const char *name = basename(directory);
        print_worst(bench_text("best, %s, one stat, worst", name), singles, 0.01);
        print_worst(bench_text("best, %s, three stats, worst", name), products, 0.01);
    }
    tenon_db_close(db);
}

void bench_area(int pack_count, char **packs) {
    time_rifles();
    compare_with_solver("20 x 8", RIFLE);
    compare_with_solver(
        "40 x 16", (gun_shape){.points = 40, .candidates = 16, .nested = 12, .conflicts = 200});
    for (int i = 0; i < pack_count; i++) {
        time_pack(packs[i]);
    }
    time_shape(
        "12 deep",
        (gun_shape){.points = 16, .candidates = 4, .nested = 11, .chain = 1, .conflicts = 10},
        PRODUCT);
    time_shape("40 x 50 wide", (gun_shape){.points = 40, .candidates = 50, .conflicts = 40},
               PRODUCT);
    time_shape("4 x 5 counted",
               (gun_shape){.points = 5,
                           .candidates = 12,
                           .nested = 1,
                           .conflicts = 6,
                           .count = 5,
                           .unique_percent = 50},
               PRODUCT);
    time_shape("150 conflicts",
               (gun_shape){.points = 20, .candidates = 8, .nested = 6, .conflicts = 150}, PRODUCT);
    time_shape(
        "formulas",
        (gun_shape){
            .points = 14, .candidates = 8, .nested = 4, .conflicts = 16, .fancy_percent = 30},
        "dps * accuracy * handling");
}
