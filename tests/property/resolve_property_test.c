// Random packs and assemblies, against a naive resolver and against Tenon's own promises.
// To search further than the usual seeds: property_test FIRST_SEED COUNT
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/property/naive/random_fixture.h"
#include "tests/property/naive/resolve.h"

enum {
    ASSEMBLIES_PER_PACK = 6
};

static uint64_t first_seed = 1;
static uint64_t seed_count = 80;

// What the running test has met, so that it can't pass by checking nothing.
static struct {
    size_t checked, is_unstable, without_value;
    unsigned rejection_reasons;
} seen;

typedef struct readings {
    naive_value of[MAX_TREE][STATS];
} readings;

static bool are_identical(const naive_value *a, const naive_value *b) {
    bool same = isnan(a->number)
                    ? isnan(b->number)
                    : a->number == b->number && !signbit(a->number) == !signbit(b->number);
    for (int channel = 0; channel < 4 && !isnan(a->number); channel++) {
        same &= a->channels[channel] == b->channels[channel];
    }
    return same;
}

static bool close_to(naive_value value, const naive_value *expected) {
    if (fabs(value.number - expected->number) <= 1e-9 * fmax(1, fabs(expected->number))) {
        value.number = expected->number;
    }
    return are_identical(&value, expected);
}

static void fail_on_stat(const random_fixture *t, int part, int stat, const naive_value *got,
                         const naive_value *expected) {
    const double *a = got->channels;
    const double *b = expected->channels;
    fail_random_fixture(t, "s%d of part %d is %.17g (%g %g %g %g), not %.17g (%g %g %g %g)", stat,
                        part, got->number, a[0], a[1], a[2], a[3], expected->number, b[0], b[1],
                        b[2], b[3]);
}

static void expect_identical(const random_fixture *t, int part, int stat, naive_value got,
                             const readings *expected) {
    seen.checked++;
    if (!are_identical(&got, &expected->of[part][stat])) {
        fail_on_stat(t, part, stat, &got, &expected->of[part][stat]);
    }
}

static void resolve(random_fixture *t, const tenon_assembly *assembly) {
    const tenon_assembly *other = t->spare.count > 0 ? t->f->spare : nullptr;
    assert_ok(tenon_resolve_against(t->f->outcome, assembly, other, t->f->context, nullptr));
}

static naive_value read_stat(random_fixture *t, int part, int stat) {
    tenon_value value;
    assert_ok(tenon_read(t->f->outcome, (uint32_t)part, t->stat_ids[stat], &value));
    assert_int_equal(value.type, t->pack.stats[stat].type);
    return read_fixture_value(&value);
}

static void read_all(random_fixture *t, readings *all) {
    resolve(t, t->f->assembly);
    for (int part = 0; part < t->tree.count; part++) {
        for (int stat = 0; stat < STATS; stat++) {
            all->of[part][stat] = read_stat(t, part, stat);
        }
    }
}

typedef struct naive_pair {
    naive_resolver own, other;
} naive_pair;

static void start_naive(const random_fixture *t, naive_pair *pair) {
    pair->other = (naive_resolver){.pack = &t->pack, .level = t->level, .alert = t->alert};
    pair->own = pair->other;
    pair->other.tree = &t->spare;
    pair->own.tree = &t->tree;
    pair->own.other = t->spare.count > 0 ? &pair->other : nullptr;
}

// Calls `check` on many assemblies, with every stat as Tenon gave it when read in order.
static void for_each_assembly(void (*check)(random_fixture *, const readings *)) {
    memset(&seen, 0, sizeof seen);
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        random_fixture *t = create_random_fixture(seed);
        for (int i = 0; i < ASSEMBLIES_PER_PACK; i++) {
            readings all = {};
            build_random_assembly(t);
            read_all(t, &all);
            check(t, &all);
        }
        seen.rejection_reasons |= t->rejection_reasons;
        destroy_random_fixture(t);
    }
    assert_true(seen.checked > seed_count * STATS);
}

static void check_against_naive(random_fixture *t, const readings *all) {
    naive_pair naive;
    start_naive(t, &naive);
    for (int stat = 0; stat < STATS; stat++) {
        for (int part = t->tree.count - 1; part >= 0; part--) {
            naive_result expected = naive_resolve(&naive.own, part, stat);
            *(expected.is_unstable ? &seen.is_unstable : &seen.checked) += 1;
            seen.without_value += isnan(expected.value.number) != 0;
            if (!expected.is_unstable && !close_to(all->of[part][stat], &expected.value)) {
                fail_on_stat(t, part, stat, &all->of[part][stat], &expected.value);
            }
        }
    }
    int32_t complete = 0;
    assert_ok(tenon_is_complete(t->f->outcome, &complete));
    naive_result expected = naive_complete(&naive.own);
    if (!expected.is_unstable && complete != expected.value.number) {
        fail_random_fixture(t, "complete is %d", complete);
    }
}

static void test_matches_naive_resolver(void **) {
    for_each_assembly(check_against_naive);
    assert_true(seen.is_unstable < seen.checked / 20);
    assert_in_range(seen.without_value, 1, seen.checked / 5);
    unsigned every_reason = 2 * REASON(TENON_POINT_LOCKED) - 1;
    assert_int_equal(seen.rejection_reasons, every_reason & ~REASON(TENON_POINT_EMPTY));
}

static void check_explanations(random_fixture *t, const readings *all) {
    resolve(t, t->f->assembly);
    for (int part = 0; part < t->tree.count; part++) {
        for (int stat = STATS - 1; stat >= 0; stat--) {
            uint32_t count = 0;
            tenon_step last = {.size = sizeof last};
            assert_ok(tenon_explain(t->f->outcome, (uint32_t)part, t->stat_ids[stat], &count));
            assert_ok(tenon_explain_step(t->f->outcome, count - 1, &last));
            expect_identical(t, part, stat, read_fixture_value(&last.result), all);
            expect_identical(t, part, stat, read_stat(t, part, stat), all);
        }
    }
}

static void test_ends_explanation_at_read_value(void **) {
    for_each_assembly(check_explanations);
}

static void expect_same_in_random_order(random_fixture *t, const readings *all) {
    uint32_t order[MAX_TREE * STATS];
    uint32_t count = (uint32_t)t->tree.count * STATS;
    shuffle_randomly(&t->random, order, count);
    for (uint32_t i = 0; i < count; i++) {
        int part = (int)order[i] / STATS;
        int stat = (int)order[i] % STATS;
        expect_identical(t, part, stat, read_stat(t, part, stat), all);
    }
}

static void expect_same_in_one_call(random_fixture *t, int part, const readings *all) {
    int stats[STATS];
    uint32_t ids[STATS];
    uint32_t count = 0;
    for (int stat = STATS - 1; stat >= 0; stat--) {
        if (t->pack.stats[stat].type <= TENON_CHOICE) {
            stats[count] = stat;
            ids[count++] = t->stat_ids[stat];
        }
    }
    double numbers[STATS];
    assert_ok(tenon_read_numbers(t->f->outcome, (uint32_t)part, ids, count, numbers));
    for (uint32_t i = 0; i < count; i++) {
        expect_identical(t, part, stats[i], (naive_value){.number = numbers[i]}, all);
    }
}

static void check_read_orders(random_fixture *t, const readings *all) {
    resolve(t, t->f->assembly);
    expect_same_in_random_order(t, all);
    for (int part = 0; part < t->tree.count; part++) {
        resolve(t, t->f->assembly);
        expect_same_in_one_call(t, part, all);
    }
}

static void test_ignores_read_order(void **) {
    for_each_assembly(check_read_orders);
}

// Fails the one allocation at which the countdown in `context` reaches 0.
static void *reallocate_counting_down(void *context, void *memory, size_t, size_t new_size) {
    if (new_size == 0) {
        free(memory);
        return nullptr;
    }
    return --*(int *)context == 0 ? nullptr : realloc(memory, new_size);
}

// Reads the root's numbers in a random order, the first alone and then all in one call.
static tenon_status read_numbers_in_random_order(random_fixture *t) {
    uint32_t order[STATS];
    uint32_t ids[STATS];
    uint32_t count = 0;
    double numbers[STATS];
    shuffle_randomly(&t->random, order, STATS);
    for (int i = 0; i < STATS; i++) {
        ids[count] = t->stat_ids[order[i]];
        count += t->pack.stats[order[i]].type <= TENON_CHOICE;
    }
    tenon_status status = tenon_read_numbers(t->f->outcome, TENON_ROOT, ids, count > 0, numbers);
    return status == TENON_OK ? tenon_read_numbers(t->f->outcome, TENON_ROOT, ids, count, numbers)
                              : status;
}

static void check_reads_after_a_failure(random_fixture *t, const readings *all) {
    tenon_outcome *usual = t->f->outcome;
    for (int failing_request = 1, countdown = 0; countdown <= 0; failing_request++) {
        tenon_allocator allocator = {sizeof allocator, reallocate_counting_down, &countdown};
        countdown = 0;
        assert_ok(tenon_outcome_create(t->f->db, &allocator, &t->f->outcome));
        resolve(t, t->f->assembly);
        countdown = failing_request;
        tenon_status status = read_numbers_in_random_order(t);
        int left = countdown;
        assert_status(status, left > 0 ? TENON_OK : TENON_OUT_OF_MEMORY);
        countdown = 0;
        expect_same_in_one_call(t, TENON_ROOT, all);
        expect_same_in_random_order(t, all);
        tenon_outcome_destroy(t->f->outcome);
        countdown = left;
    }
    t->f->outcome = usual;
}

static void test_reads_correctly_after_allocation_failure(void **) {
    for_each_assembly(check_reads_after_a_failure);
}

static void reparse(const random_fixture *t, const tenon_assembly *assembly,
                    tenon_assembly *parsed) {
    assembly_text text = fixture_text(assembly);
    tenon_error error;
    if (tenon_assembly_parse(parsed, text.chars, &error) != TENON_OK) {
        fail_random_fixture(t, "parsing the formatted assembly failed: %s", error.message);
    }
    assert_assembly(parsed, text.chars);
}

// The spare is often something that was taken off, which must be just as fit to save.
static void check_round_trip(random_fixture *t, const readings *all) {
    tenon_assembly *parsed = nullptr;
    assert_ok(tenon_assembly_create(t->f->db, nullptr, &parsed));
    if (t->spare.count > 0) {
        reparse(t, t->f->spare, parsed);
    }
    reparse(t, t->f->assembly, parsed);
    resolve(t, parsed);
    tenon_assembly_destroy(parsed);
    expect_same_in_random_order(t, all);
}

static void test_round_trips_canonical_text(void **) {
    for_each_assembly(check_round_trip);
}

// Tree order may break a tie between two `set`s. Returns whether all results are unchanged.
static bool have_same_results(naive_resolver *before, naive_resolver *after, int last_part) {
    for (int part = 0; part <= last_part; part++) {
        for (int stat = 0; stat < STATS; stat++) {
            naive_result a = naive_resolve(before, part, stat);
            naive_result b = naive_resolve(after, part, stat);
            if (!close_to(a.value, &b.value)) {
                return false;
            }
        }
    }
    return true;
}

static void check_permutation(random_fixture *t, const readings *all) {
    naive_pair before;
    naive_pair after;
    naive_tree original = t->tree;
    start_naive(t, &before);
    start_naive(t, &after);
    before.own.tree = &original;
    int parent = permute_random_assembly(t);
    if (parent == NOTHING || !have_same_results(&before.own, &after.own, parent)) {
        return;
    }
    resolve(t, t->f->assembly);
    for (int part = 0; part <= parent; part++) {
        for (int stat = 0; stat < STATS; stat++) {
            expect_identical(t, part, stat, read_stat(t, part, stat), all);
        }
    }
}

static void test_ignores_order_within_counted_point(void **) {
    for_each_assembly(check_permutation);
}

int main(int argc, char **argv) {
    if (argc == 3) {
        first_seed = strtoull(argv[1], nullptr, 10);
        seed_count = strtoull(argv[2], nullptr, 10);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_matches_naive_resolver),
        cmocka_unit_test(test_ends_explanation_at_read_value),
        cmocka_unit_test(test_ignores_read_order),
        cmocka_unit_test(test_reads_correctly_after_allocation_failure),
        cmocka_unit_test(test_round_trips_canonical_text),
        cmocka_unit_test(test_ignores_order_within_counted_point),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
