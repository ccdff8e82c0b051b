// The audit's dominated and no-effect parts, against resolving every part on every host: each such
// part is reported, and no other. The arguments are the number of random packs and the first seed.
#include <string.h>
#include <tenon/analysis.h>

#include "tests/support/fixture.h"
#include "tests/support/random.h"
#include "tests/support/workspace.h"

constexpr int STAT_COUNT = 2;
constexpr int PART_COUNT = 8;
constexpr int OPERAND_COUNT = 4;
constexpr int HOST_COUNT = 2;
constexpr int CASE_COUNT = HOST_COUNT * 2; // each host, with `night` false and true

static uint64_t pack_count = 1000;
static uint64_t first_seed = 1;

// Operations that the audit ranks against each other. The bases are such that any two operands give
// different results on some host.
typedef struct operation_group {
    const char *type;
    const char *bases[HOST_COUNT];
    const char *names[2];
    const char *operands[OPERAND_COUNT]; // ascending
    bool is_optional;                    // a part may lack the modifier
    bool can_stack;
} operation_group;

#define CHOICE "choice, values: [a, b, c, d]"
#define FLAGS "flags, values: [a, b]"

static const operation_group GROUPS[] = {
    {"number", {"10", "-100"}, {"add", "subtract"}, {"-3", "0", "2", "3"}, true, true},
    {"number", {"10", "100"}, {"percent"}, {"-20", "0", "10", "50"}, true, true},
    {"number", {"10", "-100"}, {"percent"}, {"-20", "0", "10", "50"}, true, true},
    {"number", {"10", "100"}, {"multiply", "divide"}, {"0.5", "1", "2", "4"}, true, true},
    {"number", {"10", "-100"}, {"multiply", "divide"}, {"0.5", "1", "2", "4"}, true, true},
    {"number", {"10", "-100"}, {"bonus"}, {"-3", "0", "2", "3"}, true, true},
    {"number", {"10", "-100"}, {"reverse"}, {"true", "true", "true", "true"}, true, false},
    {"number", {"10", "100"}, {"set"}, {"-5", "0", "10", "200"}, false, false},
    {"number", {"10", "100"}, {"override"}, {"-5", "0", "10", "200"}, false, false},
    {"number", {"-10", "100"}, {"at_least"}, {"-5", "0", "20", "200"}, false, false},
    {"number", {"-10", "300"}, {"at_most"}, {"-50", "0", "20", "200"}, false, false},
    {"bool", {"false", "true"}, {"set"}, {"false", "false", "true", "true"}, false, false},
    {"bool", {"false", "true"}, {"override"}, {"false", "false", "true", "true"}, false, false},
    {"bool", {"false", "true"}, {"reverse"}, {"true", "true", "true", "true"}, true, false},
    {CHOICE, {"a", "d"}, {"set"}, {"a", "b", "c", "d"}, false, false},
    {CHOICE, {"a", "d"}, {"override"}, {"a", "b", "c", "d"}, false, false},
    {FLAGS, {"[]", "[a, b]"}, {"add", "subtract"}, {"[]", "[a]", "[b]", "[a, b]"}, true, false},
    {FLAGS, {"[]", "[a, b]"}, {"set"}, {"[]", "[a]", "[b]", "[a, b]"}, false, false},
    {FLAGS, {"[]", "[a, b]"}, {"override"}, {"[]", "[a]", "[b]", "[a, b]"}, false, false}};

typedef enum modifier_form {
    FORM_CONSTANT,
    FORM_COMPUTED,
    FORM_CONDITIONAL,
    FORM_STACKED,
    FORM_COUNT
} modifier_form;

typedef struct random_stat {
    const operation_group *group;
    modifier_form form;
    int direction; // of `better`: 1 for higher, -1 for lower, 0 for neither
} random_stat;

// ---- Random packs ----

// A computed operand is high by day where it is low by night, so that two different ones are
// incomparable, as the audit takes them to be. It also compares the modifiers of a stat with no
// `better` as written, so each has one spelling there.
static void write_modifier(FILE *out, const random_stat *stat, int index, random_state *random) {
    const operation_group *group = stat->group;
    bool is_ranked = stat->direction != 0 && stat->form != FORM_COMPUTED;
    if (is_ranked && group->is_optional && draw_random_chance(random, 25)) {
        return;
    }
    uint32_t operand = draw_random_below(random, OPERAND_COUNT);
    fprintf(out, "s%d: {%s: ", index,
            group->names[is_ranked && group->names[1] && draw_random_chance(random, 50)]);
    if (stat->form == FORM_COMPUTED) {
        fprintf(out, "s%d_%u if night else s%d_%u", index, operand, index,
                OPERAND_COUNT - 1 - operand);
    } else {
        fputs(group->operands[operand], out);
    }
    fputs(stat->form == FORM_CONDITIONAL ? ", if: night}, "
          : stat->form == FORM_STACKED   ? ", stack: fading}, "
                                         : "}, ",
          out);
}

static random_stat generate_stat(random_state *random) {
    random_stat stat = {&GROUPS[draw_random_below(random, sizeof GROUPS / sizeof *GROUPS)],
                        (modifier_form)draw_random_below(random, FORM_COUNT),
                        draw_random_chance(random, 10)   ? 0
                        : draw_random_chance(random, 50) ? 1
                                                         : -1};
    // Equal operands would make equal modifiers from different expressions.
    bool has_equal_operands = strcmp(stat.group->operands[0], stat.group->operands[1]) == 0;
    if ((stat.form == FORM_STACKED && !stat.group->can_stack) ||
        (stat.form == FORM_COMPUTED && has_equal_operands)) {
        stat.form = FORM_CONSTANT;
    }
    return stat;
}

static void write_stat(FILE *out, const random_stat *stat, int index) {
    const char *type = stat->group->type;
    fprintf(out, "  s%d: {type: %s%s}\n", index, type,
            stat->direction == 0  ? ""
            : stat->direction > 0 ? ", better: higher"
                                  : ", better: lower");
    for (int i = 0; stat->form == FORM_COMPUTED && i < OPERAND_COUNT; i++) {
        fprintf(out, "  s%d_%d: {type: %.*s, default: %s", index, i, (int)strcspn(type, ","), type,
                stat->group->operands[i]);
        if (strchr(type, ',')) {
            fprintf(out, ", values: {of: s%d}", index);
        }
        fputs("}\n", out);
    }
}

// Returns YAML to free.
static char *generate_pack(random_stat *stats, random_state *random) {
    char *yaml;
    size_t size;
    FILE *out = open_memstream(&yaml, &size);
    fputs("context: {night: {type: bool}}\nstacks: {fading: [1, 0.5]}\nstats:\n", out);
    for (int i = 0; i < STAT_COUNT; i++) {
        stats[i] = generate_stat(random);
        write_stat(out, &stats[i], i);
    }
    fputs("items:\n", out);
    for (int host = 0; host < HOST_COUNT; host++) {
        fprintf(out, "  host%d: {points: {slot: {}}, stats: {", host);
        for (int i = 0; i < STAT_COUNT; i++) {
            fprintf(out, "s%d: %s, ", i, stats[i].group->bases[host]);
        }
        fputs("}}\n", out);
    }
    for (int part = 0; part < PART_COUNT; part++) {
        fprintf(out, "  part%d: {mounts: [slot], modifiers: {", part);
        for (int i = 0; i < STAT_COUNT; i++) {
            write_modifier(out, &stats[i], i, random);
        }
        fputs("}}\n", out);
    }
    fclose(out);
    return yaml;
}

// ---- Enumeration ----

// A stat is two numbers here: flags have one for each member, and other types use the first.
typedef struct part_values {
    double at[CASE_COUNT][STAT_COUNT][2];
} part_values;

// `part` is an index, or -1 for the bare hosts.
static part_values resolve_part(fixture *f, int part) {
    part_values values = {};
    for (int i = 0; i < CASE_COUNT; i++) {
        char *assembly = text_printf(part < 0 ? "host%d" : "host%d+part%d", i / 2, part);
        assert_ok(tenon_context_parse(f->context, i % 2 ? "night=true" : "night=false", nullptr));
        fixture_resolve(f, assembly);
        free(assembly);
        for (int stat = 0; stat < STAT_COUNT; stat++) {
            const char name[] = {'s', (char)('0' + stat), '\0'};
            tenon_value value;
            assert_ok(tenon_read(f->outcome, TENON_ROOT, fixture_stat(f, name), &value));
            if (value.type != TENON_FLAGS) {
                values.at[i][stat][0] = value.number;
            }
            for (uint32_t j = 0; value.type == TENON_FLAGS && j < value.member_count; j++) {
                values.at[i][stat][value.members[j]] = 1;
            }
        }
    }
    return values;
}

typedef enum ordering {
    ORDER_EQUAL,
    ORDER_BETTER,
    ORDER_WORSE_OR_INCOMPARABLE
} ordering;

static ordering compare_values(const random_stat *stats, const part_values *a,
                               const part_values *b) {
    ordering order = ORDER_EQUAL;
    for (int i = 0; i < CASE_COUNT; i++) {
        for (int stat = 0; stat < STAT_COUNT; stat++) {
            for (int j = 0; j < 2; j++) {
                double difference = a->at[i][stat][j] - b->at[i][stat][j];
                if (difference != 0 && difference * stats[stat].direction <= 0) {
                    return ORDER_WORSE_OR_INCOMPARABLE;
                }
                order = difference != 0 ? ORDER_BETTER : order;
            }
        }
    }
    return order;
}

// Returns the finding of `kind` about `item`; its `item` is TENON_NONE if there is none.
static tenon_finding find_finding(const tenon_audit *audit, tenon_finding_kind kind,
                                  uint32_t item) {
    tenon_finding finding = {.size = sizeof finding};
    for (uint32_t i = 0; tenon_finding_get(audit, i, &finding) == TENON_OK; i++) {
        if (finding.kind == kind && finding.item == item) {
            return finding;
        }
    }
    return (tenon_finding){.item = TENON_NONE, .other = TENON_NONE};
}

typedef struct finding_counts {
    uint64_t no_effect;
    uint64_t dominated;
} finding_counts;

static void compare_audit(uint64_t seed, finding_counts *counts) {
    random_stat stats[STAT_COUNT];
    char *yaml = generate_pack(stats, &(random_state){seed});
    fixture *f = fixture_from_yaml(yaml);
    uint32_t first_item = fixture_item(f, "part0"); // ids are in order of name
    part_values bare = resolve_part(f, -1);
    part_values values[PART_COUNT];
    bool has_effect[PART_COUNT];
    for (int part = 0; part < PART_COUNT; part++) {
        values[part] = resolve_part(f, part);
        has_effect[part] = compare_values(stats, &values[part], &bare) != ORDER_EQUAL;
    }
    tenon_audit *audit;
    assert_ok(tenon_audit_run(f->db, nullptr, nullptr, &audit, nullptr));
    for (uint32_t part = 0; part < PART_COUNT; part++) {
        tenon_finding no_effect = find_finding(audit, TENON_CHANGES_NOTHING, first_item + part);
        tenon_finding dominated = find_finding(audit, TENON_BEATEN, first_item + part);
        bool is_dominated = false;
        bool names_better_part = false;
        for (uint32_t other = 0; other < PART_COUNT; other++) {
            if (has_effect[part] && has_effect[other] &&
                compare_values(stats, &values[other], &values[part]) == ORDER_BETTER) {
                is_dominated = true;
                names_better_part |= dominated.other == first_item + other;
            }
        }
        if ((no_effect.item == TENON_NONE) != has_effect[part] ||
            (is_dominated ? !names_better_part : dominated.item != TENON_NONE)) {
            fprintf(stderr, "%s\n", yaml);
            fail_with("seed %llu, part%u: expected has_effect %d and is_dominated %d; reported: %s",
                      (unsigned long long)seed, part, has_effect[part], is_dominated,
                      no_effect.reason   ? no_effect.reason
                      : dominated.reason ? dominated.reason
                                         : "nothing");
        }
        counts->no_effect += !has_effect[part];
        counts->dominated += is_dominated;
    }
    tenon_audit_destroy(audit);
    fixture_destroy(f);
    free(yaml);
}

static void test_findings_match_enumeration(void **) {
    finding_counts counts = {};
    for (uint64_t seed = first_seed; seed < first_seed + pack_count; seed++) {
        compare_audit(seed, &counts);
    }
    assert_true(counts.no_effect > pack_count / 20 && counts.dominated > pack_count);
}

int main(int argc, char **argv) {
    pack_count = argc > 1 ? strtoull(argv[1], nullptr, 10) : pack_count;
    first_seed = argc > 2 ? strtoull(argv[2], nullptr, 10) : first_seed;
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_findings_match_enumeration)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
