// Counts, best assemblies and checks on random small packs, against a brute-force enumeration. The
// arguments are the number of packs of each kind, and the first seed.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/goal.h>
#include <unistd.h>

#include "tests/property/naive/generate.h"
#include "tests/property/naive/print.h"
#include "tests/property/search/guns.h"
#include "tests/property/search/listing.h"
#include "tests/support/workspace.h"

enum {
    MAX_LISTED = 1500,
    GOALS_PER_PACK = 4,
    MAX_UNPROVEN_STEPS = 300000,
    MAX_FLAT_STEPS = 20000000,
    MAX_EXPRESSION = 400
};

static uint64_t pack_count = 60;
static uint64_t first_seed = 1;
static uint32_t search_count;
static uint32_t proven_count;

// The pack defines the stats `goal<N>` and `holds<N>` by the same text that the search is given, so
// the listing needs only to read them.
typedef struct question {
    char goal[MAX_EXPRESSION];
    char condition[MAX_EXPRESSION];
} question;

typedef struct search_fixture {
    uint64_t seed;
    random_state random;
    char *yaml;
    fixture *f;
    question questions[GOALS_PER_PACK];
    const char *own_stat;
    listing all;
    char start[1024];
    char owns[256];
    uint32_t inventory[8];
    // For packs that nest without limit, and whose root is complete only with this many parts or
    // fewer.
    uint32_t part_limit;
    bool may_be_unproven;
} search_fixture;

#define REQUIRE(t, condition) ((condition) ? (void)0 : fail_search_fixture(t, #condition, __LINE__))

static void fail_search_fixture(const search_fixture *t, const char *what, int line) {
    fprintf(stderr, "%s\nseed %llu, on %s\n", t->yaml, (unsigned long long)t->seed, t->start);
    fail_msg("line %d: not true: %s", line, what);
}

static uint32_t draw_below(search_fixture *t, uint32_t limit) {
    return draw_random_below(&t->random, limit);
}

// ---- Questions ----

typedef struct vocabulary {
    char numbers[STATS + 2][40];
    double sizes[STATS + 2]; // a value that each is often near
    uint32_t count;
} vocabulary;

// $A, $B and $C stand for numbers to read, and $a, $b and $c for values near them.
static void expand_pattern(search_fixture *t, char *out, const char *pattern,
                           const vocabulary *words) {
    uint32_t picks[] = {draw_below(t, words->count), draw_below(t, words->count),
                        draw_below(t, words->count)};
    for (; *pattern != '\0'; pattern++) {
        if (*pattern != '$') {
            *out++ = *pattern;
        } else if (*++pattern < 'a') {
            out += sprintf(out, "%s", words->numbers[picks[*pattern - 'A']]);
        } else {
            out += sprintf(out, "%.1f",
                           words->sizes[picks[*pattern - 'a']] *
                               draw_random_hundredths(&t->random, 85, 130));
        }
    }
    *out = '\0';
}

static void run_queries(search_fixture *t, const vocabulary *words) {
    static const char *const GOALS[] = {
        "$A",
        "$A",
        "$A * $B * $C",
        "$A * $B / $C",
        "$A + 2 * $B - $C",
        "abs($A - $a)",
        "($A - $a) * ($B - $b)",
        "($A - $a) ^ 2 - $B",
        "min($A * $b, $B * $a)",
        "max($A, $B) + $C",
        "sin($A * 40) + cos($B * 25)",
        "$A % 3 + floor($B / 2)",
        "sqrt($A - $a) * $B",
        "1 / ($A - $a)",
        "$A if $B < $b else $C",
        "$A ^ 1.5 * sqrt($B) / $C ^ 0.3",
        "curve($A, [[0, 1], [5, 7], [9, 2], [44, 5], [50, 0]]) * $B",
        "round($A * $B) + ceil($C)",
        "[3, 1, 4, 1, 5][floor($A) % 6] + atan2($B, $C) + tan($A)",
        "$A * $B / max(($C - $c) * $A, 0.1)",
        "($A * (1 + $A / $a) + $B * $C) / (1 + $A / $a + $C)",
        "$A * $B + $C * $a"};
    static const char *const CONDITIONS[] = {"true",
                                             "$A <= $a",
                                             "$A <= $a",
                                             "$A > $a",
                                             "$A < $a and $B >= $b",
                                             "$A * $B >= $a * $b",
                                             "$A < $a or $B > $b",
                                             "not ($A * $b <= $B * $a)",
                                             "floor($A) == floor($a)",
                                             "$A / $B < $a / $b",
                                             "$A <= 1.3 * $a",
                                             "$A * $B <= 1.5 * $a * $b"};
    for (question *it = t->questions; it < t->questions + GOALS_PER_PACK; it++) {
        expand_pattern(t, it->goal, GOALS[draw_below(t, sizeof GOALS / sizeof *GOALS)], words);
        expand_pattern(t, it->condition,
                       CONDITIONS[draw_below(t, sizeof CONDITIONS / sizeof *CONDITIONS)], words);
    }
}

// The pack's `stats` must be a block, indented by two.
static void open_pack(search_fixture *t, const char *yaml) {
    size_t size;
    const char *stats = strncmp(yaml, "stats:\n", 7) == 0 ? yaml : strstr(yaml, "\nstats:\n") + 1;
    FILE *out = open_memstream(&t->yaml, &size);
    fprintf(out, "%.*s", (int)(stats + 7 - yaml), yaml);
    for (int i = 0; i < GOALS_PER_PACK; i++) {
        fprintf(out, "  goal%d: {formula: \"%s\"}\n  holds%d: {type: bool, formula: \"%s\"}\n", i,
                t->questions[i].goal, i, t->questions[i].condition);
    }
    fputs(stats + 7, out);
    fclose(out);
    t->f = fixture_from_yaml(t->yaml);
    t->all = (listing){.f = t->f, .part_limit = t->part_limit};
}

// ---- Counts and best assemblies ----

static void compare_count(search_fixture *t) {
    uint32_t classes = 0;
    bool has_self_nesting = false;
    const char *previous_key = "";
    for (const listed *entry = t->all.data; entry < t->all.data + t->all.count; entry++) {
        has_self_nesting |= entry->is_self_nested;
        if (!entry->is_self_nested) {
            classes += strcmp(entry->key, previous_key) != 0;
            previous_key = entry->key;
        }
    }
    tenon_count_info info = {.size = sizeof info};
    char digits[32];
    assert_ok(tenon_count_assemblies_with_info(t->f->db, t->start, UINT64_MAX, nullptr, digits,
                                               sizeof digits, nullptr, &info, nullptr));
    REQUIRE(t, strtoul(digits, nullptr, 10) == classes);
    REQUIRE(t, info.omits_self_nesting || !has_self_nesting);
}

static double read_named(search_fixture *t, const char *name, int index) {
    char stat[16];
    snprintf(stat, sizeof stat, "%s%d", name, index);
    return fixture_number(t->f, TENON_ROOT, stat);
}

static bool resolve_complete(search_fixture *t, const char *text, const tenon_assembly *against) {
    int32_t complete;
    fixture_parse(t->f->assembly, text);
    assert_ok(
        tenon_resolve_against(t->f->outcome, t->f->assembly, against, t->f->context, nullptr));
    assert_ok(tenon_is_complete(t->f->outcome, &complete));
    return complete;
}

static double compute_score(search_fixture *t, const char *text, int index,
                            const tenon_search_options *options) {
    bool is_complete = resolve_complete(t, text, options->against);
    double value = read_named(t, "goal", index);
    return is_complete && read_named(t, "holds", index) == 1 && !isnan(value)
               ? options->minimize ? -value : value
               : -(double)INFINITY;
}

static int compare_descending(const void *a, const void *b) {
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

// Two copies of an item can tie for a `set`, so the orders of one assembly may differ in value.
// This gives each assembly's worst score and its best, in two descending lists.
static void rank_listed(search_fixture *t, int index, const tenon_search_options *options,
                        double *worsts, double *bests) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < MAX_LISTED + 8; i++) {
        worsts[i] = bests[i] = -(double)INFINITY;
    }
    for (uint32_t i = 0; i < t->all.count; i++) {
        double score = compute_score(t, t->all.data[i].text, index, options);
        bool is_new = i == 0 || strcmp(t->all.data[i].key, t->all.data[i - 1].key) != 0;
        count += is_new;
        worsts[count - 1] = is_new ? score : fmin(worsts[count - 1], score);
        bests[count - 1] = fmax(bests[count - 1], score);
    }
    qsort(worsts, count, sizeof *worsts, compare_descending);
    qsort(bests, count, sizeof *bests, compare_descending);
}

static bool is_at_least(double score, double minimum) {
    return score >= minimum || score >= minimum - 2e-11 * fabs(minimum);
}

static void compare_best(search_fixture *t, int index) {
    static double worsts[MAX_LISTED + 8];
    static double bests[MAX_LISTED + 8];
    const char *condition = t->questions[index].condition;
    tenon_goal_options texts = {sizeof texts, 1,      t->questions[index].goal, &condition, nullptr,
                                nullptr,      nullptr};
    tenon_search_options options = {.size = sizeof options,
                                    .minimize = draw_below(t, 3) == 0,
                                    .top = draw_below(t, 2) ? 1 : 1 + draw_below(t, 6),
                                    .assembly = t->start,
                                    .inventory = t->all.inventory,
                                    .inventory_count = t->all.inventory_count,
                                    .context = t->f->context,
                                    .against = draw_below(t, 2) ? t->f->spare : nullptr};
    double sign = options.minimize ? -1 : 1;
    tenon_build *build;
    tenon_search *search;
    tenon_search_info info = {.size = sizeof info};
    assert_ok(
        tenon_assembly_start(t->f->spare, draw_below(t, tenon_item_count(t->f->db)), nullptr));
    assert_ok(tenon_compile_goal(t->f->db, &texts, &build, &options.goal, nullptr));
    assert_ok(tenon_search_create(t->f->db, &options, nullptr, &search, nullptr));
    rank_listed(t, index, &options, worsts, bests);
    while (tenon_search_run(search, 1) == TENON_OUT_OF_STEPS) {
        assert_ok(tenon_search_get(search, &info));
        REQUIRE(t, !info.proven && is_at_least(sign * info.bound, worsts[0]));
        // A few goals that bound poorly are too slow to prove among 255 parts.
        t->may_be_unproven |= t->part_limit > 0 && info.steps > MAX_FLAT_STEPS;
        if (t->may_be_unproven && info.steps > MAX_UNPROVEN_STEPS) {
            break;
        }
    }
    assert_ok(tenon_search_get(search, &info));
    REQUIRE(t, info.proven || (t->may_be_unproven &&
                               (is_at_least(sign * info.bound, worsts[0]) || isinf(worsts[0]))));
    proven_count += info.proven;
    search_count++;
    for (uint32_t i = 0; i < options.top; i++) {
        double value = -sign * (double)INFINITY;
        if (i < info.result_count) {
            assert_ok(tenon_search_result(search, i, t->f->assembly, &value));
            REQUIRE(t, compute_score(t, fixture_text(t->f->assembly).chars, index, &options) ==
                           sign * value);
        }
        if ((info.proven && !is_at_least(sign * value, worsts[i])) || sign * value > bests[i]) {
            fprintf(stderr, "question %d, sign %g, place %u: %.17g, not %.17g\n", index, sign, i,
                    sign * value, bests[i]);
            fail_search_fixture(t, "the results are the best", __LINE__);
        }
    }
    tenon_search_destroy(search);
    tenon_build_destroy(build);
}

// ---- Checks ----

// Gives the assembly that the build printed, or "" if it passed.
static assembly_text build_with_check(search_fixture *t, int index) {
    char path[] = "/tmp/tenon-check-XXXXXX";
    char file[sizeof path + 16];
    assert_non_null(mkdtemp(path));
    snprintf(file, sizeof file, "%s/pack.yaml", path);
    FILE *out = open_file(file, "w");
    bool has_alert = tenon_find_variable(t->f->db, "alert") != TENON_NONE;
    fprintf(out, "%s\nchecks: {it: {for: %s, expect: \"%s\", with: {%s}}}\n", t->yaml, t->start,
            t->questions[index].condition, has_alert ? "alert: false" : "");
    fclose(out);
    tenon_build_options options = {
        .size = sizeof options, .source_count = 1, .sources = &(const char *){file}, .threads = 1};
    tenon_build *build;
    tenon_status status = tenon_compile(&options, &build, nullptr);
    assembly_text breach = {""};
    tenon_diagnostic diagnostic = {.size = sizeof diagnostic};
    for (uint32_t i = 0; tenon_diagnostic_get(build, i, &diagnostic) == TENON_OK; i++) {
        if (diagnostic.severity == TENON_ERROR &&
            strstr(diagnostic.message, "has no complete assembly")) {
            for (uint32_t j = 0; j < t->all.count; j++) {
                REQUIRE(t, !resolve_complete(t, t->all.data[j].text, nullptr));
            }
            status = TENON_OK;
        } else if (diagnostic.severity == TENON_ERROR) {
            REQUIRE(t,
                    sscanf(diagnostic.message, "check 'it' fails for: %8000s", breach.chars) == 1);
        }
    }
    REQUIRE(t, (status == TENON_OK) == (breach.chars[0] == '\0'));
    tenon_build_destroy(build);
    remove(file);
    rmdir(path);
    return breach;
}

static bool breaks_check(search_fixture *t, const char *text, int index) {
    return resolve_complete(t, text, nullptr) && read_named(t, "holds", index) != 1;
}

static void compare_check(search_fixture *t, int index) {
    assembly_text breach = build_with_check(t, index);
    if (breach.chars[0] != '\0') {
        REQUIRE(t, breaks_check(t, breach.chars, index));
        return;
    }
    for (uint32_t first = 0, end = 0; first < t->all.count; first = end) {
        bool some_order_holds = false;
        for (; end < t->all.count && strcmp(t->all.data[end].key, t->all.data[first].key) == 0;
             end++) {
            some_order_holds |= !breaks_check(t, t->all.data[end].text, index);
        }
        REQUIRE(t, some_order_holds);
    }
}

// ---- Starts ----

// Names a few points of an assembly that is known to fit.
static void pin_random_parts(search_fixture *t, const char *text) {
    listing *all = &t->all;
    char *terms = strdup(text);
    char *rest = strchr(terms, '+');
    for (char *term; rest && all->pin_count < MAX_PINS && (term = strtok_r(rest, "+", &rest));) {
        pin it = {.item = tenon_find_item(t->f->db, strchr(term, ':') + 1)};
        snprintf(it.path, sizeof it.path, "%.*s", (int)strcspn(term, ":"), term);
        const char *dot = strrchr(it.path, '.');
        bool has_parent = !dot;
        for (const pin *above = all->pins; dot && above < all->pins + all->pin_count; above++) {
            has_parent |= strlen(above->path) == (size_t)(dot - it.path) &&
                          strncmp(above->path, it.path, strlen(above->path)) == 0;
        }
        if (has_parent && draw_below(t, it.item == TENON_NONE ? 6 : 2) == 0) {
            it.has_own = it.item != TENON_NONE && draw_below(t, 5) == 0 && t->owns[0] == '\0';
            if (it.has_own) {
                snprintf(t->owns, sizeof t->owns, "+%s.%s=3", it.path, t->own_stat);
            }
            snprintf(t->start + strlen(t->start), 128, "+%s", term);
            all->pins[all->pin_count++] = it;
        }
    }
    snprintf(t->start + strlen(t->start), sizeof t->owns, "%s", t->owns);
    all->owns = t->owns;
    free(terms);
}

static void compare_searches(search_fixture *t) {
    if (!t->all.inventory && t->part_limit == 0) {
        compare_count(t);
    }
    for (int index = 0; index < GOALS_PER_PACK; index++) {
        compare_best(t, index);
    }
}

// False if the pack has too many assemblies to list.
static bool compare_on(search_fixture *t, uint32_t root) {
    t->all.root = root;
    snprintf(t->start, sizeof t->start, "%s", tenon_item_name(t->f->db, root));
    if (!listing_fill(&t->all, MAX_LISTED) || t->all.count < 4) {
        listing_clear(&t->all);
        return false;
    }
    compare_searches(t);
    if (!t->may_be_unproven) {
        compare_check(t, 0);
        compare_check(t, 1);
    }
    tenon_context_parse(t->f->context, "level=3", nullptr);
    if (draw_below(t, 2)) {
        pin_random_parts(t, t->all.data[draw_below(t, t->all.count)].text);
    }
    if (t->all.pin_count == 0 || draw_below(t, 3) == 0) {
        t->all.inventory = t->inventory;
        t->all.inventory_count = draw_below(t, 9);
        for (uint32_t i = 0; i < t->all.inventory_count; i++) {
            t->inventory[i] = draw_below(t, tenon_item_count(t->f->db));
        }
    }
    listing_clear(&t->all);
    // A default part that `start` keeps may conflict with a part that it names.
    if (tenon_assembly_parse(t->f->assembly, t->start, nullptr) == TENON_OK &&
        listing_fill(&t->all, MAX_LISTED)) {
        compare_searches(t);
    }
    listing_clear(&t->all);
    return true;
}

// ---- Packs ----

// Leaves parts few points, makes each point accept only a few items, and one item a root that
// merges onto nothing.
static void narrow_pack(naive_pack *pack, search_fixture *t) {
    for (naive_item *item = pack->items; item < pack->items + ITEMS; item++) {
        uint32_t accepts = 0;
        if (item > pack->items && item->point_count > 0) {
            item->point_count =
                item->points->count < 3 && draw_below(t, 4) > 0 ? item->points->count : 0;
        }
        for (naive_point *point = item->points; point < item->points + item->point_count; point++) {
            if (point->index == 0) {
                accepts = 1u << (DECLARED_TAGS + (point->default_item != NOTHING
                                                      ? (uint32_t)point->default_item
                                                      : draw_below(t, ITEMS)));
                for (uint32_t more = item == pack->items ? 3 : draw_below(t, 3) == 0; more > 0;
                     more--) {
                    accepts |= 1u << (DECLARED_TAGS + draw_below(t, ITEMS));
                }
            }
            point->accepts = accepts;
        }
    }
    naive_item *root = pack->items;
    memset(root->mounts, 0, sizeof root->mounts);
    for (naive_modifier *it = root->modifiers; it < root->modifiers + root->modifier_count; it++) {
        root->mounts[EQUIP_KIND] |= it->to <= TENON_TO_PARENT;
    }
}

static bool try_wild_pack(search_fixture *t) {
    static naive_pack pack;
    vocabulary words = {.numbers = {"count(t1)"}, .sizes = {1}, .count = 1};
    naive_pack_generate(&pack, &t->random);
    narrow_pack(&pack, t);
    for (int stat = STATS - 1; stat >= 0 && words.count < 6; stat--) {
        static const char *const READINGS[] = {[TENON_NUMBER] = "s%d",
                                               [TENON_BOOL] = "(4 if s%d else 1)",
                                               [TENON_FLAGS] = "size(s%d)"};
        tenon_type type = pack.stats[stat].type;
        if (type <= TENON_FLAGS && READINGS[type]) {
            bool sums = type == TENON_NUMBER && draw_below(t, 4) == 0;
            words.sizes[words.count] = 3;
            snprintf(words.numbers[words.count++], sizeof *words.numbers,
                     sums ? "total(s%d)" : READINGS[type], stat);
        }
    }
    run_queries(t, &words);
    char *yaml = naive_pack_yaml(&pack);
    open_pack(t, yaml);
    free(yaml);
    t->own_stat = "s0";
    return compare_on(t, fixture_item(t->f, "i0"));
}

static bool try_gun(search_fixture *t) {
    static const vocabulary WORDS = {
        {"damage", "rate", "accuracy", "recoil", "weight", "weight", "score", "dps", "handling"},
        {42, 6, 46, 9, 3.2, 3.2, 15, 180, 1},
        9};
    gun_shape shape = {.points = 2 + draw_below(t, 4),
                       .chain = draw_below(t, 2),
                       .conflicts = draw_below(t, 6),
                       .unique_percent = 30,
                       .fancy_percent = 40 * draw_below(t, 3)};
    shape.candidates = shape.points == 5 ? 3 : 4;
    shape.nested = draw_below(t, shape.points / 2 + 1);
    shape.operations = (gun_operations)draw_below(t, 4);
    shape.weighs_parts = draw_below(t, 4) == 0;
    shape.has_ties = draw_below(t, 4) == 0;
    shape.count = shape.points == 2 ? 2 + shape.nested : 1;
    run_queries(t, &WORDS);
    gun made = gun_generate(shape, t->seed);
    open_pack(t, made.yaml);
    gun_free(&made);
    t->own_stat = "weight";
    return compare_on(t, fixture_item(t->f, "gun"));
}

// Parts mostly set stats, as materials do, so goals are formulas over a few choices.
static bool try_tool(search_fixture *t) {
    static const vocabulary WORDS = {{"s0", "s1", "s2", "s3"}, {3, 3, 3, 3}, 4};
    char *yaml;
    size_t size;
    FILE *out = open_memstream(&yaml, &size);
    fprintf(out, "stats:\n  s0: {}\n  s1: {default: -1}\n  s2: {min: 0.5}\n  s3: {default: 2}\n"
                 "items:\n  tool: {points: {k0: {required: true}, k1: {}, k2: {}}}\n");
    for (uint32_t part = 0; part < 15; part++) {
        fprintf(out, "  p%u: {mounts: [k%u], conflicts: [p%u], modifiers: {", part, part % 3,
                draw_below(t, 4) == 0 ? draw_below(t, 15) : part);
        if (draw_below(t, 5) > 0) {
            fprintf(out, "s%u: {set: %.2f}, ", part % 3,
                    draw_random_hundredths(&t->random, -200, 900));
        }
        fprintf(out, "s3: {%s: %u}}}\n", part % 3 == 0 ? "set" : "add", draw_below(t, 4));
    }
    fclose(out);
    run_queries(t, &WORDS);
    open_pack(t, yaml);
    free(yaml);
    t->own_stat = "s3";
    return compare_on(t, fixture_item(t->f, "tool"));
}

// Risers hold each other and themselves without limit, so the search's space is flat or cut. The
// root's `requires` keeps the complete assemblies few enough to list.
static bool try_riser_pack(search_fixture *t) {
    static const vocabulary WORDS = {
        {"s0", "s1", "s2", "count(p0)", "total(s1)"}, {5, 5, 5, 1, 6}, 5};
    static const char *const POINTS[] = {"a: {kind: k}",
                                         "k: {count: 2}",
                                         "a: {kind: k}, b: {kind: k}",
                                         "a: {kind: k, required: true}, b: {kind: k}",
                                         "a: {kind: k, accepts: [p0, p3]}, b: {kind: k}",
                                         "a: {kind: k, default: p3}, b: {kind: k}",
                                         "a: {kind: k}, lens: {}",
                                         "a: {kind: k}, lens: {equip: true}"};
    static const char *const OPERATIONS[] = {"add",      "add",     "subtract", "multiply",
                                             "multiply", "percent", "at_least", "set"};
    static const char *const TARGETS[] = {"self", "object", "all", "parent", "children"};
    constexpr uint32_t POINTS_COUNT = sizeof POINTS / sizeof *POINTS;
    char *yaml;
    size_t size;
    FILE *out = open_memstream(&yaml, &size);
    t->part_limit = 4 + draw_below(t, 2);
    fprintf(
        out,
        "stats:\n  s0: {default: 4}\n  s1: {}\n  s2: {default: 3}\n  size: {default: 1}\nitems:\n"
        "  base: {points: {%s}, requires: [size <= %u]}\n"
        "  part: {abstract: true, modifiers: {size: {add: 1, to: all}}}\n"
        "  lens: {extends: part, mounts: [lens], modifiers: {s0: {add: 2, to: all}}}\n",
        POINTS[draw_below(t, POINTS_COUNT)], t->part_limit);
    for (uint32_t part = 0; part < 4; part++) {
        fprintf(out, "  p%u: {extends: part, mounts: [k], unique: %s, points: {%s}, ", part,
                draw_below(t, 4) == 0 ? "true" : "false",
                part < 2                        ? POINTS[draw_below(t, POINTS_COUNT)]
                : part == 2 && draw_below(t, 2) ? "lens: {}"
                                                : "");
        if (part < 3 && draw_below(t, 5) == 0) {
            fprintf(out, "conflicts: [p%u], ", draw_below(t, 3));
        }
        fprintf(out, "modifiers: {s%u: {%s: %.2f, to: %s}}}\n", draw_below(t, 3),
                OPERATIONS[draw_below(t, 8)], draw_random_hundredths(&t->random, 50, 300),
                draw_below(t, 5) == 0 ? TARGETS[draw_below(t, 5)] : "host");
    }
    fclose(out);
    // With these the arrangement of the parts matters, so the space can't be flat.
    t->may_be_unproven =
        strstr(yaml, "to: parent") || strstr(yaml, "to: children") || strstr(yaml, "{set:");
    run_queries(t, &WORDS);
    open_pack(t, yaml);
    free(yaml);
    t->own_stat = "s1";
    return compare_on(t, fixture_item(t->f, "base"));
}

static void try_packs(bool (*try_one)(search_fixture *), uint64_t count) {
    uint64_t compared = 0;
    for (uint64_t seed = first_seed; compared < count; seed++) {
        search_fixture t = {.seed = seed, .random = {seed}};
        compared += try_one(&t);
        fixture_destroy(t.f);
        free(t.yaml);
    }
}

static void test_matches_enumeration_on_random_packs(void **) {
    try_packs(try_wild_pack, pack_count);
}

static void test_matches_enumeration_on_guns(void **) {
    try_packs(try_gun, pack_count);
}

static void test_matches_enumeration_on_tools(void **) {
    try_packs(try_tool, pack_count);
}

static void test_matches_enumeration_on_self_nesting_packs(void **) {
    search_count = proven_count = 0;
    try_packs(try_riser_pack, (pack_count + 3) / 4);
    assert_true(proven_count * 2 > search_count);
}

int main(int argc, char **argv) {
    pack_count = argc > 1 ? strtoull(argv[1], nullptr, 10) : pack_count;
    first_seed = argc > 2 ? strtoull(argv[2], nullptr, 10) : first_seed;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_matches_enumeration_on_random_packs),
        cmocka_unit_test(test_matches_enumeration_on_guns),
        cmocka_unit_test(test_matches_enumeration_on_tools),
        cmocka_unit_test(test_matches_enumeration_on_self_nesting_packs),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
