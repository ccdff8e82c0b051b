// Every pair of modifier operations, on each type and in each form, in searches and in checks. The
// expected results come from resolving every assembly.
//
// Each value that some assembly has must be found by a search for it, and must fail a check that
// denies it. So any value that the search computes wrongly gives a wrong proof here.
#include <math.h>
#include <string.h>
#include <tenon/goal.h>

#include "tests/support/fixture.h"
#include "tests/support/workspace.h"

constexpr int OPERAND_COUNT = 2;
// Two points with a part for each operand or none, and one with or without `marker`.
constexpr int ASSEMBLY_COUNT = (OPERAND_COUNT + 1) * (OPERAND_COUNT + 1) * 2;

typedef enum modifier_form {
    FORM_CONSTANT,
    FORM_COMPUTED,
    FORM_CONDITIONAL,
    FORM_STACKED,
    FORM_COUNT
} modifier_form;

typedef struct operation {
    const char *name;
    const char *operands[OPERAND_COUNT];
    bool can_stack;
} operation;

typedef struct stat_type {
    const char *definition; // of the stat `x`
    const char *reference;  // of a stat that can be compared with it, less the default
    operation operations[12];
} stat_type;

// One `at_least` is above the `at_most`s, so their order shows.
static const stat_type NUMBER = {"default: 10",
                                 "type: number",
                                 {{"set", {"4", "-30"}, false},
                                  {"add", {"3", "-17"}, true},
                                  {"subtract", {"2", "-5"}, true},
                                  {"percent", {"50", "-25"}, true},
                                  {"multiply", {"3", "0.25"}, true},
                                  {"divide", {"8", "0.5"}, true},
                                  {"bonus", {"7", "-1"}, true},
                                  {"reverse", {"true", "true"}, false},
                                  {"override", {"6", "40"}, false},
                                  {"at_least", {"5", "21"}, false},
                                  {"at_most", {"9", "13"}, false}}};

static const stat_type BOOL = {"type: bool",
                               "type: bool",
                               {{"set", {"true", "false"}, false},
                                {"reverse", {"true", "true"}, false},
                                {"override", {"false", "true"}, false}}};

static const stat_type CHOICE = {"type: choice, values: [a, b, c, d, e]",
                                 "type: choice, values: {of: x}",
                                 {{"set", {"b", "c"}, false}, {"override", {"d", "e"}, false}}};

static const stat_type FLAGS = {"type: flags, values: [a, b, c, d], default: [a]",
                                "type: flags, values: {of: x}",
                                {{"set", {"[b]", "[c, d]"}, false},
                                 {"add", {"[b, c]", "[d]"}, false},
                                 {"subtract", {"[a, b]", "[d]"}, false},
                                 {"override", {"[a, d]", "[c]"}, false}}};

static const stat_type COLOR = {"type: color, default: [100, 60, 20]",
                                "type: color",
                                {{"set", {"[1, 2, 3]", "[200, 0, 9]"}, false},
                                 {"add", {"[10, 0, 0]", "[0, 250, 5]"}, false},
                                 {"subtract", {"[7, 0, 0]", "[0, 70, 5]"}, false},
                                 {"multiply", {"2", "0.5"}, false},
                                 {"divide", {"4", "0.25"}, false},
                                 {"reverse", {"true", "true"}, false},
                                 {"override", {"[9, 9, 9]", "[0, 0, 80]"}, false}}};

static const stat_type TEXT = {"type: text, default: a",
                               "type: text",
                               {{"set", {"b", "c"}, false}, {"override", {"d", "e"}, false}}};

// ---- Packs ----

static void write_part(FILE *out, const stat_type *type, const operation *op, char point, int index,
                       modifier_form form) {
    const char *operand = op->operands[index];
    const char *other = op->operands[(index + 1) % OPERAND_COUNT];
    fprintf(out, "  %c%d: {mounts: [%c], ", point, index, point);
    if (form != FORM_COMPUTED || type == &TEXT || strcmp(op->name, "reverse") == 0) {
        fprintf(out, "modifiers: {x: {%s: %s", op->name, operand);
    } else if (type == &COLOR && operand[0] != '[') {
        fprintf(out, "modifiers: {x: {%s: %s if has(marker) else %s", op->name, operand, other);
    } else {
        fprintf(out, "stats: {p: %s, q: %s}, modifiers: {x: {%s: p if has(marker) else q", operand,
                other, op->name);
    }
    fputs(form == FORM_CONDITIONAL ? index == 0 ? ", if: has(marker)" : ", if: not has(marker)"
          : form == FORM_STACKED && op->can_stack ? ", stack: fading"
                                                  : "",
          out);
    fputs("}}}\n", out);
}

// Returns YAML to free, which ends within the block of `stats`.
static char *format_pack(const stat_type *type, const operation *first, const operation *second,
                         modifier_form form) {
    char *yaml;
    size_t size;
    FILE *out = open_memstream(&yaml, &size);
    fputs("stacks: {fading: [1, 0.5]}\n"
          "items:\n"
          "  host: {points: {a: {}, b: {}, c: {}}}\n"
          "  marker: {mounts: [c]}\n",
          out);
    for (int index = 0; index < OPERAND_COUNT; index++) {
        write_part(out, type, first, 'a', index, form);
        write_part(out, type, second, 'b', index, form);
    }
    fprintf(out, "stats:\n  x: {%s}\n  p: {%s}\n  q: {%s}\n", type->definition, type->reference,
            type->reference);
    fclose(out);
    return yaml;
}

// ---- Enumeration ----

typedef struct value_text {
    char chars[40];
} value_text;

typedef struct enumeration {
    value_text values[ASSEMBLY_COUNT]; // distinct
    int value_count;
    double min, max; // for a number
} enumeration;

static value_text resolve_value(fixture *f, const char *assembly) {
    tenon_value value;
    value_text text;
    fixture_resolve(f, assembly);
    assert_ok(tenon_read(f->outcome, TENON_ROOT, fixture_stat(f, "x"), &value));
    assert_ok(tenon_value_format(f->db, &value, text.chars, sizeof text.chars, nullptr));
    return text;
}

static enumeration enumerate_values(const char *yaml) {
    static const char *const FIRSTS[] = {"", "+a0", "+a1"};
    static const char *const SECONDS[] = {"", "+b0", "+b1"};
    enumeration all = {.min = INFINITY, .max = -INFINITY};
    fixture *f = fixture_from_yaml(yaml);
    for (int i = 0; i < ASSEMBLY_COUNT; i++) {
        char *assembly =
            text_printf("host%s%s%s", FIRSTS[i % 3], SECONDS[i / 3 % 3], i < 9 ? "" : "+marker");
        value_text value = resolve_value(f, assembly);
        free(assembly);
        int index = 0;
        while (index < all.value_count && strcmp(all.values[index].chars, value.chars) != 0) {
            index++;
        }
        all.values[index] = value;
        all.value_count += index == all.value_count;
        all.min = fmin(all.min, strtod(value.chars, nullptr));
        all.max = fmax(all.max, strtod(value.chars, nullptr));
    }
    fixture_destroy(f);
    return all;
}

// Returns `yaml` with a stat `value<N>` for each value, to be freed.
static char *append_value_stats(const char *yaml, const stat_type *type, const enumeration *all) {
    char *extended;
    size_t size;
    FILE *out = open_memstream(&extended, &size);
    fputs(yaml, out);
    for (int i = 0; i < all->value_count; i++) {
        fprintf(out,
                type == &FLAGS   ? "  value%d: {%s, default: [%s]}\n"
                : type == &COLOR ? "  value%d: {%s, default: '%s'}\n"
                                 : "  value%d: {%s, default: %s}\n",
                i, type->reference, all->values[i].chars);
    }
    fclose(out);
    return extended;
}

// ---- Searches ----

// Returns the value of `x` in the best assembly, or "no assembly".
static value_text search_value(fixture *f, const char *value, const char *condition,
                               bool minimize) {
    tenon_goal_options goal = {
        .size = sizeof goal, .value = value, .conditions = &condition, .condition_count = 1};
    tenon_search_options options = {
        .size = sizeof options, .assembly = "host", .minimize = minimize};
    tenon_search_info info = {.size = sizeof info};
    tenon_build *build;
    tenon_search *search;
    value_text found = {"no assembly"};
    assert_ok(tenon_compile_goal(f->db, &goal, &build, &options.goal, nullptr));
    assert_ok(tenon_search_create(f->db, &options, nullptr, &search, nullptr));
    assert_ok(tenon_search_run(search, UINT64_MAX));
    assert_ok(tenon_search_get(search, &info));
    assert_true(info.proven);
    if (tenon_search_result(search, 0, f->spare, nullptr) == TENON_OK) {
        found = resolve_value(f, fixture_text(f->spare).chars);
    }
    tenon_search_destroy(search);
    tenon_build_destroy(build);
    return found;
}

static void compare_searches(fixture *f, const char *yaml, const stat_type *type,
                             const enumeration *all) {
    for (int i = 0; i < all->value_count; i++) {
        char *condition = text_printf("x == value%d", i);
        value_text found = search_value(f, "count(marker)", condition, i % 2);
        if (strcmp(found.chars, all->values[i].chars) != 0) {
            fail_with("the search for %s found %s in:\n%s", condition, found.chars, yaml);
        }
        free(condition);
    }
    if (type == &NUMBER) {
        assert_near(strtod(search_value(f, "x", "true", false).chars, nullptr), all->max);
        assert_near(strtod(search_value(f, "x", "true", true).chars, nullptr), all->min);
    }
}

// ---- Checks ----

// The check `c<N>` denies value N and must fail. The check `valid` allows every value.
static tenon_build *compile_with_checks(const workspace *space, const char *yaml, int value_count) {
    char *path = text_printf("%s/checks.yaml", space->directory);
    FILE *out = open_file(path, "w");
    fprintf(out, "%schecks:\n", yaml);
    for (int i = 0; i < value_count; i++) {
        fprintf(out, "  c%d: {for: host, expect: x != value%d}\n", i, i);
    }
    fputs("  valid: {for: host, expect: x == value0", out);
    for (int i = 1; i < value_count; i++) {
        fprintf(out, " or x == value%d", i);
    }
    fputs("}\n", out);
    fclose(out);
    tenon_build_options options = {
        .size = sizeof options, .source_count = 1, .sources = &(const char *){path}, .threads = 1};
    tenon_build *build;
    assert_int_not_equal(tenon_compile(&options, &build, nullptr), TENON_OK);
    free(path);
    return build;
}

static void compare_checks(fixture *f, const workspace *space, const char *yaml,
                           const enumeration *all) {
    tenon_build *build = compile_with_checks(space, yaml, all->value_count);
    tenon_diagnostic diagnostic = {.size = sizeof diagnostic};
    int failure_count = 0;
    for (uint32_t i = 0; tenon_diagnostic_get(build, i, &diagnostic) == TENON_OK; i++) {
        if (diagnostic.severity != TENON_ERROR) {
            continue;
        }
        const char *number = skip_prefix(diagnostic.message, "check 'c");
        char assembly[100];
        if (!number || sscanf(number, "%*[0-9]' fails for: %99s", assembly) != 1) {
            fail_with("unexpected error \"%s\" in:\n%s", diagnostic.message, yaml);
        }
        assert_string_equal(resolve_value(f, assembly).chars,
                            all->values[strtol(number, nullptr, 10)].chars);
        failure_count++;
    }
    if (failure_count != all->value_count) {
        fail_with("%d checks failed, expected %d, in:\n%s", failure_count, all->value_count, yaml);
    }
    tenon_build_destroy(build);
}

// ---- Pairs of operations ----

static void compare_pack(const workspace *space, const stat_type *type, char *base_yaml) {
    enumeration all = enumerate_values(base_yaml);
    assert_true(all.value_count > 1);
    char *yaml = append_value_stats(base_yaml, type, &all);
    fixture *f = fixture_from_yaml(yaml);
    compare_searches(f, yaml, type, &all);
    compare_checks(f, space, yaml, &all);
    fixture_destroy(f);
    free(yaml);
}

static void test_operation_pairs(void **state) {
    const stat_type *type = *(const stat_type **)*state;
    workspace *space = workspace_create();
    for (const operation *first = type->operations; first->name; first++) {
        for (const operation *second = first; second->name; second++) {
            for (modifier_form form = 0; form < FORM_COUNT; form++) {
                if (form != FORM_STACKED || first->can_stack || second->can_stack) {
                    char *yaml = format_pack(type, first, second, form);
                    compare_pack(space, type, yaml);
                    free(yaml);
                }
            }
        }
    }
    workspace_destroy(space);
}

#define TYPE_TEST(name, type)                                                                      \
    {                                                                                              \
        "test_" name "_operation_pairs", test_operation_pairs, nullptr, nullptr,                   \
            (void *)&(const stat_type *) {                                                         \
            &(type)                                                                                \
        }                                                                                          \
    }

int main() {
    const struct CMUnitTest tests[] = {TYPE_TEST("number", NUMBER), TYPE_TEST("bool", BOOL),
                                       TYPE_TEST("choice", CHOICE), TYPE_TEST("flags", FLAGS),
                                       TYPE_TEST("color", COLOR),   TYPE_TEST("text", TEXT)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
