// Checks on random small packs with rolls, state, recipes and context, against an enumeration of
// every value. The arguments are how many packs of each kind to try, and the first seed.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/fixture.h"
#include "tests/support/random.h"
#include "tests/support/workspace.h"

enum {
    MAX_TEXT = 8192,
    MAX_QUALITIES = 16,
    LEVEL_COUNT = 3,
    CONTEXT_COUNT = 16,
    POINT_COUNT = 2
};

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static uint64_t pack_count = 30;
static uint64_t first_seed = 1;

typedef struct text_buffer {
    char chars[MAX_TEXT];
    size_t length;
} text_buffer;

// The values of `quality` that a copy of one item can have.
typedef struct quality_set {
    double values[MAX_QUALITIES];
    uint32_t count;
} quality_set;

typedef struct test_pack {
    uint64_t seed;
    random_state random;
    bool is_continuous; // then the enumeration is only a sample
    text_buffer yaml;
    quality_set qualities[2]; // of `ore` and `gem`
    fixture *compiled;
    // Over the complete assemblies.
    bool has_undefined_score;
    double min_score, max_score;
} test_pack;

static const char *const PART_NAMES[] = {"ore", "gem"};

// ---- Generating ----

[[gnu::format(printf, 2, 3)]] static void append_text(text_buffer *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text->length +=
        (size_t)vsnprintf(text->chars + text->length, MAX_TEXT - text->length, format, arguments);
    va_end(arguments);
    assert_true(text->length < MAX_TEXT);
}

#define PICK(pack, choices) (choices)[draw_random_below(&(pack)->random, COUNT_OF(choices))]

// In a template, N stands for a number, B for a condition and V for one of `variables`.
static void append_expression(test_pack *pack, char kind, const char *variables, uint32_t depth) {
    static const char *const NUMBERS[] = {"(N + N)",
                                          "(N - N)",
                                          "(N * N)",
                                          "(N * (3 - N))",
                                          "(N / (1 + abs(N)))",
                                          "(N / (N + 2.5))",
                                          "min(N, N)",
                                          "max(N, N)",
                                          "(N if B else N)",
                                          "(N if B else 0)",
                                          "floor(N)",
                                          "(N ^ 2)",
                                          "(N % 2)",
                                          "[2, 5, 1][floor(level)]",
                                          "curve(N, [[0, 1], [1, 4], [3, 2]])",
                                          "V"};
    static const char *const CONDITIONS[] = {"(N < N)",  "(N >= N)", "(N == N)", "(B and B)",
                                             "(B or B)", "(not B)",  "aiming"};
    static const char *const LEAF_NUMBERS[] = {"V", "V", "V", "V", "size(weather)", "2", "0.3"};
    static const char *const LEAF_CONDITIONS[] = {
        "aiming", "(mode == 'fog')", "('rain' in weather)", "(mode in weather)", "(V > 1)"};
    if (kind == 'V') {
        size_t length = strcspn(variables, " ");
        const char *name =
            draw_random_chance(&pack->random, 50) ? variables : variables + length + 1;
        append_text(&pack->yaml, "%.*s", (int)strcspn(name, " "), name);
        return;
    }
    const char *pattern = kind == 'N' ? (depth > 0 ? PICK(pack, NUMBERS) : PICK(pack, LEAF_NUMBERS))
                          : depth > 0 ? PICK(pack, CONDITIONS)
                                      : PICK(pack, LEAF_CONDITIONS);
    for (; *pattern; pattern++) {
        if (strchr("NBV", *pattern)) {
            append_expression(pack, *pattern, variables,
                              draw_random_below(&pack->random, depth + !depth));
        } else {
            append_text(&pack->yaml, "%c", *pattern);
        }
    }
}

static void append_modifier(test_pack *pack, const char *stat) {
    static const char *const OPERATIONS[] = {"add",      "add",      "subtract", "percent",
                                             "multiply", "multiply", "at_most",  "at_least",
                                             "set",      "bonus"};
    uint32_t operation = draw_random_below(&pack->random, COUNT_OF(OPERATIONS));
    append_text(&pack->yaml, "      %s: {%s: \"", stat, OPERATIONS[operation]);
    append_expression(pack, 'N', "quality level", draw_random_below(&pack->random, 3));
    append_text(&pack->yaml, "\"%s",
                operation < 3 && draw_random_chance(&pack->random, 20) ? ", stack: fading" : "");
    if (draw_random_chance(&pack->random, 40)) {
        append_text(&pack->yaml, ", if: \"");
        append_expression(pack, 'B', "quality level", draw_random_below(&pack->random, 2));
        append_text(&pack->yaml, "\"");
    }
    append_text(&pack->yaml, "}\n");
}

static void append_part(test_pack *pack, const char *name, const char *base) {
    append_text(&pack->yaml, "  %s:\n    mounts: [rail]\n    %s\n", name, base);
    if (draw_random_chance(&pack->random, 30)) {
        append_text(&pack->yaml, "    requires: [\"");
        append_expression(pack, 'B', "quality level", 1);
        append_text(&pack->yaml, "\"]\n");
    }
    append_text(&pack->yaml, "    modifiers:\n");
    append_modifier(pack, "damage");
    append_modifier(pack, "rate");
}

static bool has_quality(const quality_set *set, double value) {
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->values[i] == value) {
            return true;
        }
    }
    return false;
}

// A gem is made of two ores, by the `fusing`th of sum, mean, min and max.
static void list_qualities(test_pack *pack, uint32_t fusing) {
    quality_set *ores = &pack->qualities[0];
    quality_set *gems = &pack->qualities[1];
    *ores = (quality_set){{0, 1.5, 3}, 3};
    *gems = (quality_set){{1}, 1};
    for (uint32_t i = 0; i < ores->count * ores->count; i++) {
        double a = ores->values[i / ores->count];
        double b = ores->values[i % ores->count];
        double results[] = {a + b, (a + b) / 2, fmin(a, b), fmax(a, b)};
        if (!has_quality(gems, results[fusing])) {
            gems->values[gems->count++] = results[fusing];
        }
    }
}

static void generate_pack(test_pack *pack) {
    static const char *const FUSINGS[] = {"sum", "mean", "min", "max"};
    uint32_t fusing = draw_random_below(&pack->random, COUNT_OF(FUSINGS));
    list_qualities(pack, fusing);
    append_text(&pack->yaml,
                "context:\n"
                "  aiming: {type: bool}\n"
                "  weather: {type: flags, values: [rain, fog]}\n"
                "  mode: {type: choice, values: {of: weather}}\n"
                "stacks: {fading: [1, 0.5]}\n"
                "recipes: {cut: {inputs: {ore: 2}, makes: gem}}\n"
                "stats:\n"
                "  quality: {fuse: %s}\n"
                "  level: {state: true, min: 0, max: 2%s}\n"
                "  damage: {default: 2}\n"
                "  rate: {default: 1}\n"
                "  score: {formula: \"damage * rate + ",
                FUSINGS[fusing], pack->is_continuous ? "" : ", step: 1");
    append_expression(pack, 'N', "damage level", draw_random_below(&pack->random, 3));
    append_text(&pack->yaml, "\"}\nitems:\n  gun:\n    points: {rail: {count: %d}}\n", POINT_COUNT);
    if (draw_random_chance(&pack->random, 30)) {
        append_text(&pack->yaml, "    requires: [\"rate + level %s 2\"]\n",
                    draw_random_chance(&pack->random, 50) ? "<=" : ">");
    }
    append_part(pack, "ore",
                pack->is_continuous ? "rolls: {quality: [0, 3]}"
                                    : "rolls: {quality: {min: 0, max: 3, step: 3}}");
    append_part(pack, "gem", "stats: {quality: 1}");
}

// ---- Enumerating ----

// Sets `*score` for the fixture's assembly and context. Returns whether that is complete.
static bool evaluate_score(fixture *compiled, double *score) {
    int32_t is_complete;
    assert_ok(tenon_resolve(compiled->outcome, compiled->assembly, compiled->context, nullptr));
    assert_ok(tenon_is_complete(compiled->outcome, &is_complete));
    *score = fixture_number(compiled, TENON_ROOT, "score");
    return is_complete;
}

static void enumerate_contexts(test_pack *pack) {
    static const char *const WEATHERS[] = {"weather=", "weather=rain", "weather=fog",
                                           "weather=rain,fog"};
    tenon_context *context = pack->compiled->context;
    for (uint32_t i = 0; i < CONTEXT_COUNT; i++) {
        double score;
        assert_ok(tenon_context_parse(context, WEATHERS[i / 4], nullptr));
        assert_ok(tenon_context_parse(context, i & 1 ? "aiming=true" : "aiming=false", nullptr));
        assert_ok(tenon_context_parse(context, i & 2 ? "mode=rain" : "mode=fog", nullptr));
        if (evaluate_score(pack->compiled, &score)) {
            pack->has_undefined_score |= isnan(score);
            pack->min_score = fmin(pack->min_score, score);
            pack->max_score = fmax(pack->max_score, score);
        }
    }
}

static void enumerate_parts(test_pack *pack, text_buffer *text, uint32_t point) {
    size_t length = text->length;
    if (point > POINT_COUNT) {
        fixture_parse(pack->compiled->assembly, text->chars);
        enumerate_contexts(pack);
        return;
    }
    enumerate_parts(pack, text, point + 1);
    for (size_t item = 0; item < COUNT_OF(PART_NAMES); item++) {
        const quality_set *qualities = &pack->qualities[item];
        for (uint32_t i = 0; i < qualities->count * LEVEL_COUNT; i++) {
            text->length = length;
            append_text(text, "+rail%u:%s+rail%u.quality=%g+rail%u.level=%u", point,
                        PART_NAMES[item], point, qualities->values[i / LEVEL_COUNT], point,
                        i % LEVEL_COUNT);
            enumerate_parts(pack, text, point + 1);
        }
    }
    text->length = length;
    text->chars[length] = '\0';
}

// ---- Comparing ----

// Returns the first error of a build with the check `expect`, or "" if there is none.
static text_buffer compile_check(const test_pack *pack, const char *expect) {
    text_buffer yaml = pack->yaml;
    append_text(&yaml, "checks: {it: {for: gun, expect: \"%s\", steps: 300000}}\n", expect);
    workspace *space = workspace_create();
    char *path = text_printf("%s/pack.yaml", space->directory);
    workspace_write(space, "pack.yaml", yaml.chars, yaml.length);
    tenon_build_options options = {
        .size = sizeof options, .source_count = 1, .sources = &(const char *){path}, .threads = 1};
    tenon_build *build;
    tenon_compile(&options, &build, nullptr);
    free(path);
    workspace_destroy(space);
    text_buffer error = {};
    tenon_diagnostic diagnostic = {.size = sizeof diagnostic};
    for (uint32_t i = 0; tenon_diagnostic_get(build, i, &diagnostic) == TENON_OK; i++) {
        if (diagnostic.severity == TENON_ERROR && error.length == 0) {
            append_text(&error, "%s", diagnostic.message);
        }
    }
    tenon_build_destroy(build);
    return error;
}

// Whether a player can hold each instance value of the fixture's assembly.
static bool is_reachable(const test_pack *pack) {
    fixture *compiled = pack->compiled;
    bool is_legal = true;
    tenon_part_info part = {.size = sizeof part};
    for (uint32_t i = 0; tenon_part_get(compiled->assembly, i, &part) == TENON_OK; i++) {
        tenon_value quality;
        assert_ok(
            tenon_own_get(compiled->assembly, i, fixture_stat(compiled, "quality"), &quality));
        const quality_set *set = &pack->qualities[part.item == fixture_item(compiled, "gem")];
        double highest = 0;
        for (uint32_t j = 0; j < set->count; j++) {
            highest = fmax(highest, set->values[j]);
        }
        is_legal &= isnan(quality.number) ||
                    (i != TENON_ROOT &&
                     (pack->is_continuous ? quality.number >= 0 && quality.number <= highest
                                          : has_quality(set, quality.number)));
    }
    return is_legal;
}

// Loads the assembly and options of a failure into the fixture.
static void load_counterexample(fixture *compiled, char *text) {
    char *rest;
    for (uint32_t variable = 0; variable < tenon_variable_count(compiled->db); variable++) {
        tenon_value value;
        assert_ok(tenon_variable_default(compiled->db, variable, &value));
        assert_ok(tenon_context_set(compiled->context, variable, &value));
    }
    fixture_parse(compiled->assembly, strtok_r(text, " ", &rest));
    while (strtok_r(nullptr, " ", &rest)) {
        assert_ok(tenon_context_parse(compiled->context, strtok_r(nullptr, " ", &rest), nullptr));
    }
}

// Compares the check `sign * score <= limit` with the enumeration. Returns whether it was decided.
static bool compare_check(test_pack *pack, double sign, double limit) {
    static const char PREFIX[] = "check 'it' fails for: ";
    char expect[80];
    snprintf(expect, sizeof expect, "score %s %.17g", sign > 0 ? "<=" : ">=", sign * limit);
    text_buffer error = compile_check(pack, expect);
    bool is_false = pack->has_undefined_score ||
                    (sign > 0 ? pack->max_score > limit : -pack->min_score > limit);
    bool is_decided = !strstr(error.chars, "is not proven");
    bool is_right = is_decided ? error.length == 0 && !is_false : pack->is_continuous;
    if (strncmp(error.chars, PREFIX, strlen(PREFIX)) == 0) {
        text_buffer text = error;
        double score;
        load_counterexample(pack->compiled, text.chars + strlen(PREFIX));
        is_right = evaluate_score(pack->compiled, &score) && !(sign * score <= limit) &&
                   is_reachable(pack);
    }
    if (!is_right) {
        fprintf(stderr, "%s", pack->yaml.chars);
        fail_msg("seed %llu: '%s' gives \"%s\"", (unsigned long long)pack->seed, expect,
                 error.chars);
    }
    return is_decided;
}

static void compare_packs(bool is_continuous) {
    uint64_t check_count = 0;
    uint64_t decided_count = 0;
    for (uint64_t seed = first_seed; seed < first_seed + pack_count; seed++) {
        test_pack pack = {.seed = seed,
                          .random = {seed},
                          .is_continuous = is_continuous,
                          .min_score = NAN,
                          .max_score = NAN};
        generate_pack(&pack);
        pack.compiled = fixture_from_yaml(pack.yaml.chars);
        for (uint32_t level = 0; level < LEVEL_COUNT; level++) {
            text_buffer text = {};
            append_text(&text, "gun+level=%u", level);
            enumerate_parts(&pack, &text, 1);
        }
        for (uint32_t i = 0; i < 4 && !isnan(pack.max_score); i++, check_count++) {
            double sign = i < 2 ? 1 : -1;
            double limit = i < 2 ? pack.max_score : -pack.min_score;
            decided_count += compare_check(&pack, sign, i % 2 == 0 ? limit : limit - 1e-9);
        }
        fixture_destroy(pack.compiled);
    }
    print_message("%llu of %llu checks were decided\n", (unsigned long long)decided_count,
                  (unsigned long long)check_count);
    assert_true(decided_count * 4 > check_count * 3);
}

static void test_checks_match_enumeration_of_discrete_values(void **) {
    compare_packs(false);
}

static void test_checks_cover_samples_of_continuous_values(void **) {
    compare_packs(true);
}

int main(int argc, char **argv) {
    pack_count = argc > 1 ? strtoull(argv[1], nullptr, 10) : pack_count;
    first_seed = argc > 2 ? strtoull(argv[2], nullptr, 10) : first_seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_checks_match_enumeration_of_discrete_values),
        cmocka_unit_test(test_checks_cover_samples_of_continuous_values),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
