// Compares the search's formulas with the evaluator, assembly by assembly, on random packs. The
// arguments are the number of packs and the first seed.
//
// Comparing optima rarely exposes a wrong formula: the evaluator gives every reported value, so the
// formula has to be wrong at the optimum, and by enough to prune it. Here any wrong value fails.
#include <math.h>
#include <tenon/goal.h>

#include "runtime/lowering/graph.h"
#include "runtime/search/search_state.h"
#include "tests/property/naive/generate.h"
#include "tests/property/naive/print.h"
#include "tests/support/fixture.h"
#include "tests/support/workspace.h"

constexpr int ASSEMBLIES_PER_GOAL = 8;

static uint64_t pack_count = 300;
static uint64_t first_seed = 1;

typedef struct comparison {
    uint64_t seed;
    random_state random;
    char *yaml;
    fixture *f;
    const char *expression; // of the goal; the stat `stat_name` has the same formula
    const char *stat_name;
    uint64_t assembly_count;
    uint64_t tight_count; // assemblies for which the formula gave one value
} comparison;

// ---- The search's internals ----

// Decides every point at random, and sets `*assembly`. `*common` is the intersection of the goal's
// intervals along the way, each of which must contain the assembly's value. Returns false if the
// decisions conflict.
static bool select_random_assembly(tenon_search *search, random_state *random,
                                   tenon_assembly *assembly, tn_interval *common) {
    tn_decisions *choices = &search->decisions;
    *common = TN_ANY_INTERVAL;
    for (bool is_open = true; is_open;) {
        for (uint32_t length = TENON_NONE; length != choices->trail_length;) {
            length = choices->trail_length;
            if (!tn_propagate_decisions(choices)) {
                return false;
            }
        }
        assert_true(tn_bound_graph(&search->graph));
        tn_interval interval = tn_get_interval(&search->graph, search->score_formula);
        *common = (tn_interval){fmax(common->low, interval.low), fmin(common->high, interval.high),
                                common->may_be_nan && interval.may_be_nan};
        is_open = false;
        for (uint32_t i = 0; i < choices->live_count && !is_open; i++) {
            tn_range options = choices->live[i].options;
            uint32_t count = options.end - options.first;
            is_open = count > 1;
            if (is_open &&
                !tn_select_option(
                    choices,
                    choices->live_options[options.first + draw_random_below(random, count)])) {
                return false;
            }
        }
    }
    uint32_t selected[TENON_MAX_PARTS];
    uint32_t count = 0;
    for (uint32_t option = 0; option < search->space.options.count; option++) {
        if (tn_is_live(choices, option) && search->space.options.data[option].item != TENON_NONE) {
            assert_true(count < TENON_MAX_PARTS);
            selected[count++] = option;
        }
    }
    assert_ok(tn_build_assembly(&search->space, (tn_build){selected, count, 0}, assembly));
    return true;
}

static void compare_assembly(comparison *test, tn_interval interval) {
    fixture *f = test->f;
    assert_ok(tenon_resolve(f->outcome, f->assembly, f->context, nullptr));
    double expected = fixture_number(f, TENON_ROOT, test->stat_name);
    if (isnan(expected) ? !interval.may_be_nan : !tn_contains_value(interval, expected)) {
        fprintf(stderr, "%s\n", test->yaml);
        fail_with("seed %llu: %s of %s is %.17g, outside the interval [%.17g, %.17g]",
                  (unsigned long long)test->seed, test->expression, fixture_text(f->assembly).chars,
                  expected, interval.low, interval.high);
    }
    test->assembly_count++;
    test->tight_count += interval.high - interval.low <= 1e-9 * fmax(1, fabs(expected));
}

static void compare_goal(comparison *test, const char *root) {
    fixture *f = test->f;
    tenon_goal_options goal = {.size = sizeof goal, .value = test->expression};
    tenon_search_options options = {
        .size = sizeof options, .assembly = root, .context = f->context};
    tenon_build *build;
    tenon_search *search;
    assert_ok(tenon_compile_goal(f->db, &goal, &build, &options.goal, nullptr));
    assert_ok(tenon_search_create(f->db, &options, nullptr, &search, nullptr));
    uint32_t initial_length = search->decisions.trail_length;
    for (int i = 0; i < ASSEMBLIES_PER_GOAL && !search->is_finished; i++) {
        tn_interval interval;
        if (select_random_assembly(search, &test->random, f->assembly, &interval)) {
            compare_assembly(test, interval);
        }
        tn_undo_decisions(&search->decisions, initial_length);
    }
    tenon_search_destroy(search);
    tenon_build_destroy(build);
}

// ---- Random packs ----

// Each point accepts a few later items, which keeps the search space small and free of cycles. A
// requirement would narrow the intervals to the assemblies that meet it, so there are none.
static void restrict_pack(naive_pack *pack, random_state *random) {
    for (uint32_t id = 0; id < ITEMS; id++) {
        naive_item *item = &pack->items[id];
        uint32_t accepts = 0;
        item->requirement = nullptr;
        if (id == ITEMS - 1 || (id > 0 && item->point_count > 0)) {
            item->point_count = id < ITEMS - 1 && item->points->count < 3 ? item->points->count : 0;
        }
        for (naive_point *point = item->points; point < item->points + item->point_count; point++) {
            if (point->index == 0) {
                accepts = point->default_item == NOTHING ? 0 : 1u << point->default_item;
                for (int i = 0; i < (id == 0 ? 5 : 2); i++) {
                    accepts |= 1u << (id + 1 + draw_random_below(random, ITEMS - id - 1));
                }
            }
            point->accepts = accepts << DECLARED_TAGS;
            point->required = false;
        }
    }
}

// Returns a number that depends on the stat, to be freed; nullptr for a color or text.
static char *format_stat_goal(tenon_type type, int stat, bool is_total) {
    switch (type) {
    case TENON_NUMBER: return text_printf(is_total ? "total(s%d)" : "s%d", stat);
    case TENON_BOOL: return text_printf("1 if s%d else 0", stat);
    case TENON_FLAGS: return text_printf("size(s%d)", stat);
    default: return nullptr;
    }
}

// Adds a stat `goal<N>` for each of `expressions` that is not nullptr, and compares each on `root`.
// `yaml` must have its `stats` as a block, indented by two.
static void compare_pack(comparison *test, const char *yaml, const char *root,
                         char *const *expressions, int count) {
    size_t size;
    const char *stats = skip_prefix(yaml, "stats:\n");
    stats = stats ? stats : strstr(yaml, "\nstats:\n") + strlen("\nstats:\n");
    FILE *out = open_memstream(&test->yaml, &size);
    fprintf(out, "%.*s", (int)(stats - yaml), yaml);
    for (int i = 0; i < count; i++) {
        if (expressions[i]) {
            fprintf(out, "  goal%d: {formula: \"%s\"}\n", i, expressions[i]);
        }
    }
    fputs(stats, out);
    fclose(out);
    test->f = fixture_from_yaml(test->yaml);
    for (int i = 0; i < count; i++) {
        if (expressions[i]) {
            char *stat_name = text_printf("goal%d", i);
            test->expression = expressions[i];
            test->stat_name = stat_name;
            compare_goal(test, root);
            free(stat_name);
        }
    }
    fixture_destroy(test->f);
    free(test->yaml);
}

static void test_stat_formulas_match_evaluator(void **) {
    static naive_pack pack;
    comparison test = {};
    for (test.seed = first_seed; test.seed < first_seed + pack_count; test.seed++) {
        char *expressions[2 * STATS];
        test.random = (random_state){test.seed};
        naive_pack_generate(&pack, &test.random);
        restrict_pack(&pack, &test.random);
        for (int i = 0; i < 2 * STATS; i++) {
            tenon_type type = pack.stats[i / 2].type;
            expressions[i] =
                i % 2 == 0 || type == TENON_NUMBER ? format_stat_goal(type, i / 2, i % 2) : nullptr;
        }
        char *yaml = naive_pack_yaml(&pack);
        compare_pack(&test, yaml, "i0", expressions, 2 * STATS);
        free(yaml);
        for (int i = 0; i < 2 * STATS; i++) {
            free(expressions[i]);
        }
    }
    // An interval that contains everything would pass too.
    assert_true(test.assembly_count > 50 * pack_count);
    assert_true(test.tight_count > test.assembly_count * 9 / 10);
}

// The operands have narrow, wide, negative and zero-crossing intervals while points are open.
static void test_function_intervals_contain_values(void **) {
    static char *const EXPRESSIONS[] = {"x + y",
                                        "x - y",
                                        "x * y",
                                        "x / y",
                                        "x % y",
                                        "x ^ 2",
                                        "x ^ 3",
                                        "x ^ y",
                                        "-x",
                                        "abs(x)",
                                        "min(x, y)",
                                        "max(x, y)",
                                        "floor(x / 3)",
                                        "ceil(x / 3)",
                                        "round(x / 3)",
                                        "sqrt(x)",
                                        "sin(x * 30)",
                                        "cos(x * 30)",
                                        "tan(x * 30)",
                                        "atan2(x, y)",
                                        "curve(x, [[-3, 1], [0, 7], [2, -4], [5, 0]])",
                                        "[3, 1, 4, 1, 5][x]",
                                        "1 if x < y else 0",
                                        "1 if x <= y else 0",
                                        "1 if x == y else 0",
                                        "x if x > 0 and not y > 0 else y",
                                        "x if x > 0 or 1 / y > 0 else y"};
    comparison test = {};
    for (test.seed = first_seed; test.seed < first_seed + pack_count / 4; test.seed++) {
        char *yaml;
        size_t size;
        test.random = (random_state){test.seed};
        FILE *out = open_memstream(&yaml, &size);
        fputs("stats:\n", out);
        for (int stat = 0; stat < 2; stat++) {
            fprintf(out, "  %c: {default: %d}\n", "xy"[stat],
                    (int)draw_random_below(&test.random, 13) - 6);
        }
        fputs("items:\n  host: {points: {k0: {}, k1: {}, k2: {}, k3: {}}}\n", out);
        for (int part = 0; part < 8; part++) {
            fprintf(out, "  p%d: {mounts: [k%d], modifiers: {%c: {add: %g}}}\n", part, part % 4,
                    "xy"[part % 2], draw_random_below(&test.random, 9) / 2.0 - 2);
        }
        fclose(out);
        compare_pack(&test, yaml, "host", EXPRESSIONS, sizeof EXPRESSIONS / sizeof *EXPRESSIONS);
        free(yaml);
    }
    assert_true(test.tight_count > test.assembly_count * 9 / 10);
}

int main(int argc, char **argv) {
    pack_count = argc > 1 ? strtoull(argv[1], nullptr, 10) : pack_count;
    first_seed = argc > 2 ? strtoull(argv[2], nullptr, 10) : first_seed;
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_stat_formulas_match_evaluator),
                                       cmocka_unit_test(test_function_intervals_contain_values)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
