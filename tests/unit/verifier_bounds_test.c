// The database verifier rejects an index that is exactly one past its range. Random damage seldom
// produces that value, and reading one element past a section stays within the file.
#include <string.h>

#include "runtime/database/verify.h"
#include "tests/support/fixture.h"

// It has an element in each section below.
static const char PACK[] =
    "stats: {damage: {}, dps: {formula: damage * 2}}\n"
    "stacks: {fading: [1, 0.5]}\n"
    "effects: {glow: {params: {radius: damage}}}\n"
    "recipes: {melt: {inputs: {gun: 1}, makes: grip}}\n"
    "items:\n"
    "  gun:\n"
    "    rolls: {damage: [1, 3]}\n"
    "    points: {rail: {}}\n"
    "    shape: {body: {box: [1, 1, 1]}}\n"
    "  grip: {mounts: [rail], modifiers: {damage: {add: 1, stack: fading}}}\n";

// Overwrites `field` with `limit`, expects damage, and restores it.
static void assert_limit_rejected(const tenon_db *db, void *field, size_t size, uint32_t limit,
                                  const char *name) {
    uint32_t original;
    uint8_t byte = (uint8_t)limit;
    assert_true(size == sizeof limit || (size == 1 && byte == limit));
    memcpy(&original, field, size);
    memcpy(field, size == 1 ? (void *)&byte : (void *)&limit, size);
    const char *damage = tn_find_invalid_section(db);
    memcpy(field, &original, size);
    if (!damage) {
        fail_msg("%s = %u passes the verifier", name, limit);
    }
    assert_null(tn_find_invalid_section(db));
}

// For the first element of `section`. `db` is open on the writable `bytes`.
#define ASSERT_LIMIT(section, field, limit)                                                        \
    (assert_true(db->section.count > 0),                                                           \
     assert_limit_rejected(db, bytes + ((const char *)&db->section.data->field - bytes),           \
                           sizeof db->section.data->field, limit, #section "." #field))

static void check_item_indexes(const tenon_db *db, char *bytes) {
    ASSERT_LIMIT(items, name, db->strings.count);
    ASSERT_LIMIT(items, traits, db->traits.count);
    ASSERT_LIMIT(items, tags, db->lists.count);
    ASSERT_LIMIT(traits, label, db->strings.count);
    ASSERT_LIMIT(traits, description, db->strings.count);
    ASSERT_LIMIT(traits, shape, db->shapes.count);
    ASSERT_LIMIT(traits, mounts, db->lists.count);
    ASSERT_LIMIT(traits, conflicts, db->lists.count);
    ASSERT_LIMIT(traits, requirements, db->lists.count);
    ASSERT_LIMIT(traits, active, db->programs.count);
    ASSERT_LIMIT(traits, rolls, db->lists.count);
    ASSERT_LIMIT(joints, rule, db->joint_rules.count);
    ASSERT_LIMIT(joints, at[0], db->values.count);
    ASSERT_LIMIT(joints, at[1], db->values.count);
    ASSERT_LIMIT(joints, at[2], db->values.count);
    ASSERT_LIMIT(joint_rules, name, db->strings.count);
    ASSERT_LIMIT(joint_rules, kind, db->strings.count);
    ASSERT_LIMIT(joint_rules, tags, db->lists.count);
    ASSERT_LIMIT(joint_rules, default_item, db->items.count);
    ASSERT_LIMIT(joint_rules, formerly, db->lists.count);
    ASSERT_LIMIT(joint_rules, rotation, db->vectors.count);
    ASSERT_LIMIT(recipes, makes, db->items.count);
    ASSERT_LIMIT(recipes, inputs, db->lists.count);
    ASSERT_LIMIT(recipes, condition, db->programs.count);
    ASSERT_LIMIT(shapes, model, db->strings.count);
    ASSERT_LIMIT(pieces, hull, db->hulls.count);
    ASSERT_LIMIT(pieces, condition, db->programs.count);
    ASSERT_LIMIT(pieces, rotation, db->vectors.count);
}

static void check_stat_indexes(const tenon_db *db, char *bytes) {
    ASSERT_LIMIT(modifiers, program, db->programs.count);
    ASSERT_LIMIT(modifiers, condition, db->programs.count);
    ASSERT_LIMIT(modifiers, only, db->lists.count);
    ASSERT_LIMIT(modifiers, stack, db->stacks.count);
    ASSERT_LIMIT(modifiers, factors, db->vectors.count);
    ASSERT_LIMIT(modifiers, op, TENON_OP_AT_MOST + 1);
    ASSERT_LIMIT(modifiers, target, TENON_TO_ALL + 1);
    ASSERT_LIMIT(rolls, stat, db->stats.count);
    ASSERT_LIMIT(rolls, low, db->values.count);
    ASSERT_LIMIT(rolls, high, db->values.count);
    ASSERT_LIMIT(rolls, step, db->values.count);
    ASSERT_LIMIT(stats, formula, db->programs.count);
    ASSERT_LIMIT(stat_traits, name, db->strings.count);
    ASSERT_LIMIT(stat_traits, min_program, db->programs.count);
    ASSERT_LIMIT(stat_traits, max_program, db->programs.count);
    ASSERT_LIMIT(stat_traits, dependents, db->lists.count);
    ASSERT_LIMIT(stacks, weights, db->lists.count);
}

static void check_code_indexes(const tenon_db *db, char *bytes) {
    ASSERT_LIMIT(effects, name, db->strings.count);
    ASSERT_LIMIT(effects, condition, db->programs.count);
    ASSERT_LIMIT(effects, params, db->lists.count);
    ASSERT_LIMIT(params, program, db->programs.count);
    ASSERT_LIMIT(programs, text, db->strings.count);
    ASSERT_LIMIT(code, opcode, TN_OPCODE_COUNT);
    ASSERT_LIMIT(code, a, db->programs.data->register_count);
    ASSERT_LIMIT(code, b, db->programs.data->register_count);
    ASSERT_LIMIT(code, c, db->programs.data->register_count);
}

static void test_indexes_past_range_are_rejected(void **) {
    fixture *f = fixture_from_yaml(PACK);
    size_t size = 0;
    const void *output = tenon_build_output(f->build, &size);
    char *bytes = test_malloc(size);
    tenon_db *db;
    memcpy(bytes, output, size);
    assert_ok(tenon_db_open(bytes, size, nullptr, &db, nullptr));
    check_item_indexes(db, bytes);
    check_stat_indexes(db, bytes);
    check_code_indexes(db, bytes);
    tenon_db_close(db);
    test_free(bytes);
    fixture_destroy(f);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_indexes_past_range_are_rejected)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
