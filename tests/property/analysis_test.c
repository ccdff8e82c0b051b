// Audits and diffs of random packs, checked by loading what they show; and their failures.
#include <tenon/analysis.h>

#include "tests/property/naive/random_fixture.h"

enum {
    SEEDS = 200
};

static void check_audit(fixture *f, uint32_t *shown) {
    tenon_audit *audit;
    tenon_finding finding = {.size = sizeof finding};
    assert_ok(tenon_audit_run(f->db, nullptr, nullptr, &audit, nullptr));
    for (uint32_t i = 0; tenon_finding_get(audit, i, &finding) == TENON_OK; i++) {
        assert_true(finding.place.line > 0);
        if (finding.assembly[0] != '\0') {
            fixture_parse(f->assembly, finding.assembly);
            ++*shown;
        }
        for (uint32_t host = 0;
             finding.kind == TENON_FITS_NOTHING && host < tenon_item_count(f->db); host++) {
            assert_ok(tenon_assembly_start(f->assembly, host, nullptr));
            assert_int_not_equal(tenon_attach_anywhere(f->assembly, finding.item, nullptr, nullptr),
                                 TENON_OK);
        }
    }
    tenon_audit_destroy(audit);
}

static void check_diff(fixture *old, fixture *new, uint32_t *shown) {
    tenon_diff *diff;
    tenon_difference difference = {.size = sizeof difference};
    assert_ok(tenon_diff_run(old->db, new->db, nullptr, nullptr, &diff, nullptr));
    assert_int_equal(tenon_difference_count(diff) == 0, old == new);
    for (uint32_t i = 0; tenon_difference_get(diff, i, &difference) == TENON_OK; i++) {
        if (difference.kind == TENON_MISFIT && difference.assembly[0] != '\0') {
            fixture_parse(old->assembly, difference.assembly);
            assert_int_not_equal(tenon_assembly_parse(new->assembly, difference.assembly, nullptr),
                                 TENON_OK);
            ++*shown;
        }
    }
    tenon_diff_destroy(diff);
}

static void test_loads_reported_assemblies(void **) {
    uint32_t findings = 0, incompatible_count = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        random_fixture *old = create_random_fixture(seed);
        random_fixture *new = create_random_fixture(seed + SEEDS);
        check_audit(old->f, &findings);
        check_diff(old->f, old->f, &incompatible_count);
        check_diff(old->f, new->f, &incompatible_count);
        destroy_random_fixture(new);
        destroy_random_fixture(old);
    }
    assert_true(findings > 0 && incompatible_count > 0);
}

static int32_t cancel_immediately(void *, const char *, uint32_t, uint32_t) {
    return 1;
}

static void test_cancels_analyses(void **state) {
    fixture *f = *state;
    tenon_analysis_options options = {.size = sizeof options, .progress = cancel_immediately};
    tenon_audit *audit;
    tenon_diff *diff;
    assert_ok(tenon_audit_run(f->db, nullptr, &options, &audit, nullptr));
    assert_true(tenon_audit_was_cut_short(audit, TENON_JOINT_GAIN));
    tenon_audit_destroy(audit);
    assert_status(tenon_diff_run(f->db, f->db, nullptr, &options, &diff, nullptr),
                  TENON_OUT_OF_STEPS);
}

static void test_frees_memory_after_allocation_failure(void **state) {
    fixture *f = *state;
    tracked_memory memory;
    tenon_analysis_options options = {.size = sizeof options, .allocator = &memory.allocator};
    for (size_t failing_request = 1; failing_request == 1 || has_allocation_failed(&memory);
         failing_request++) {
        tenon_audit *audit;
        tenon_diff *diff;
        tracked_memory_start(&memory, failing_request);
        bool fails = tenon_audit_run(f->db, nullptr, &options, &audit, nullptr) != TENON_OK;
        fails |= tenon_diff_run(f->db, f->db, nullptr, &options, &diff, nullptr) != TENON_OK;
        assert_int_equal(fails, has_allocation_failed(&memory));
        tenon_audit_destroy(audit);
        tenon_diff_destroy(diff);
        assert_int_equal(memory.live_blocks, 0);
    }
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_loads_reported_assemblies),
                                       fixture_test(test_cancels_analyses),
                                       fixture_test(test_frees_memory_after_allocation_failure)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
