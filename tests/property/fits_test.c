// The listing of what fits, against trying every item at every point and reading every stat.
#include <math.h>
#include <string.h>

#include <tenon/fits.h>

#include "tests/property/naive/random_fixture.h"

enum {
    SEEDS = 300
};

static bool are_equal(const tenon_value *a, const tenon_value *b) {
    size_t size = a->member_count * sizeof *a->members;
    return (fabs(a->number - b->number) <= 1e-12 * fabs(a->number) ||
            (isnan(a->number) && isnan(b->number))) &&
           a->color == b->color && strcmp(a->text, b->text) == 0 &&
           a->member_count == b->member_count &&
           (size == 0 || memcmp(a->members, b->members, size) == 0);
}

static void check_changes(fixture *f, tenon_fits *fits, const tenon_fit *fit, uint32_t host) {
    uint32_t count = 0;
    for (uint32_t part = TENON_ROOT; part <= host; part += host > 0 ? host : 1) {
        for (uint32_t stat = 0; stat < tenon_stat_count(f->db); stat++) {
            tenon_value before, after;
            tenon_change change = {.size = sizeof change};
            assert_ok(tenon_read(f->outcome, part, stat, &before));
            assert_ok(tenon_read(tenon_fits_outcome(fits), part, stat, &after));
            if (!are_equal(&before, &after)) {
                assert_ok(tenon_fits_change(fits, count++, &change));
                assert_true(change.part == part && change.stat == stat);
                assert_true(are_equal(&change.before, &before) && are_equal(&change.after, &after));
            }
        }
    }
    assert_int_equal(count, fit->change_count);
}

// A step at a time, which must make no difference.
static tenon_status get_next_fit(tenon_fits *fits, tenon_fit *fit) {
    tenon_status status;
    do {
        uint32_t steps = 1;
        status = tenon_fits_next(fits, &steps, fit);
    } while (status == TENON_OUT_OF_STEPS);
    return status;
}

static uint32_t check_points_of(fixture *f, tenon_fits *fits, uint32_t part, tenon_assembly *copy) {
    tenon_part_info info = {.size = sizeof info};
    tenon_item_info holder = {.size = sizeof holder};
    uint32_t count = 0;
    assert_ok(tenon_part_get(f->assembly, part, &info));
    assert_ok(tenon_item_get(f->db, info.item, &holder));
    for (uint32_t point = 0; point < holder.point_count; point++) {
        uint32_t child = tenon_part_at(f->assembly, part, point);
        tenon_part_info present = {.size = sizeof present, .item = TENON_NONE};
        tenon_part_get(f->assembly, child, &present);
        for (uint32_t item = 0; item < tenon_item_count(f->db); item++) {
            tenon_fit fit = {.size = sizeof fit};
            assert_ok(tenon_assembly_copy(copy, f->assembly, TENON_ROOT));
            assert_ok(tenon_assembly_start(f->spare, item, nullptr));
            if (item != present.item &&
                tenon_swap(copy, part, point, f->spare, nullptr, nullptr) == TENON_OK) {
                assert_ok(get_next_fit(fits, &fit));
                assert_assembly(tenon_outcome_assembly(tenon_fits_outcome(fits)),
                                fixture_text(copy).chars);
                assert_int_equal(fit.replaced, child);
                check_changes(f, fits, &fit, info.host);
                count++;
            }
        }
        count += child != TENON_NONE ? check_points_of(f, fits, child, copy) : 0;
    }
    return count;
}

static void test_matches_exhaustive_attachment(void **) {
    uint32_t count = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        random_fixture *t = create_random_fixture(seed);
        fixture *f = t->f;
        tenon_fits *fits;
        tenon_assembly *copy;
        tenon_fits_options options = {.size = sizeof options, .context = f->context, .swaps = 1};
        build_random_assembly(t);
        assert_ok(tenon_fits_create(f->db, nullptr, &fits));
        assert_ok(tenon_assembly_create(f->db, nullptr, &copy));
        assert_ok(tenon_resolve(f->outcome, f->assembly, f->context, nullptr));
        assert_ok(tenon_fits_start(fits, f->assembly, &options, nullptr));
        count += check_points_of(f, fits, TENON_ROOT, copy);
        assert_status(get_next_fit(fits, &(tenon_fit){.size = sizeof(tenon_fit)}), TENON_EMPTY);
        tenon_assembly_destroy(copy);
        tenon_fits_destroy(fits);
        destroy_random_fixture(t);
    }
    assert_true(count > SEEDS);
}

static uint32_t count_fits(fixture *f, tracked_memory *memory) {
    tenon_fits *fits;
    tenon_fit fit = {.size = sizeof fit};
    uint32_t changes = 0;
    while (tenon_fits_create(f->db, &memory->allocator, &fits) != TENON_OK) {
        assert_int_equal(memory->live_blocks, 0);
    }
    while (tenon_fits_start(fits, f->assembly, nullptr, nullptr) != TENON_OK) {
        assert_status(tenon_fits_next(fits, nullptr, &fit), TENON_EMPTY);
    }
    for (tenon_status status; (status = tenon_fits_next(fits, nullptr, &fit)) != TENON_EMPTY;) {
        changes += status == TENON_OK ? 1 + fit.change_count : 0;
    }
    tenon_fits_destroy(fits);
    assert_int_equal(memory->live_blocks, 0);
    return changes;
}

static void test_resumes_after_allocation_failure(void **) {
    fixture *f = fixture_from_path("data");
    tracked_memory memory;
    fixture_parse(f->assembly, "explorer+rifle");
    tracked_memory_start(&memory, 0);
    uint32_t expected = count_fits(f, &memory);
    assert_true(expected > 0);
    for (size_t failing_request = memory.requests; failing_request > 0; failing_request--) {
        tracked_memory_start(&memory, failing_request);
        assert_int_equal(count_fits(f, &memory), expected);
    }
    fixture_destroy(f);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_matches_exhaustive_attachment),
                                       cmocka_unit_test(test_resumes_after_allocation_failure)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
