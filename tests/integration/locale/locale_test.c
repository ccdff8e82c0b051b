// A game may set any locale. `make test-locale` makes the ones that this needs.
#include <locale.h>

#include "tests/support/fixture.h"
#include "tests/support/output_hash.h"

// Turkish has a decimal comma too, and its lower case of I is not i.
static const char *const LOCALES[] = {"de_DE.UTF-8", "tr_TR.UTF-8"};

static void enter_locale(size_t index) {
    assert_non_null(setlocale(LC_ALL, LOCALES[index]));
    assert_string_equal(localeconv()->decimal_point, ",");
}

static void test_compiles_samples_in_any_locale(void **) {
    assert_non_null(setlocale(LC_ALL, "C"));
    fixture *baseline = fixture_from_path("data");
    uint64_t expected = compute_output_hash(baseline->db);
    assert_int_not_equal(expected, 0);
    for (size_t i = 0; i < sizeof LOCALES / sizeof *LOCALES; i++) {
        enter_locale(i);
        fixture *local = fixture_from_path("data");
        assert_int_equal(tenon_db_checksum(local->db), tenon_db_checksum(baseline->db));
        assert_int_equal(compute_output_hash(local->db), expected);
        fixture_destroy(local);
    }
    fixture_destroy(baseline);
}

static void test_parses_case_and_decimals_in_any_locale(void **) {
    for (size_t i = 0; i < sizeof LOCALES / sizeof *LOCALES; i++) {
        enter_locale(i);
        fixture *f = fixture_from_yaml(
            "STATS: {SIZE: {MIN: 0}}\nITEMS: {PIPE: {STATS: {SIZE: 1.2345678901234567e-30}}}\n");
        fixture_resolve(f, "Pipe");
        assert_true(fixture_number(f, TENON_ROOT, "SIZE") == 1.2345678901234567e-30);
        fixture_parse(f->assembly, "PIPE+SIZE=1.2345678901234567e-30");
        assert_assembly(f->assembly, "pipe+size=1.2345678901234567e-30");
        fixture_destroy(f);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_compiles_samples_in_any_locale),
        cmocka_unit_test(test_parses_case_and_decimals_in_any_locale)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
