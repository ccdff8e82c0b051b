// Numbers as text, against libc in the C locale.
#include <math.h>
#include <stdio.h>

#include "runtime/base/number.h"
#include "tests/support/random.h"
#include "tests/support/workspace.h"

// `digits` is 0 for the shortest form. The text lasts until the next call.
static const char *print_number(double number, int digits) {
    static char buffer[64];
    tn_writer writer = {buffer, sizeof buffer, 0};
    if (digits > 0) {
        tn_write_rounded(&writer, number, digits);
    } else {
        tn_write_number(&writer, number);
    }
    assert_int_equal(tn_writer_finish(&writer, nullptr), TENON_OK);
    return buffer;
}

static void test_prints_conventional_forms(void **) {
    static const char *const FORMS[] = {"0",
                                        "0.1",
                                        "100",
                                        "-2.5",
                                        "1e21",
                                        "100000000000000000000",
                                        "1e-7",
                                        "0.000001",
                                        "1.5e-7",
                                        "9.799999999999999",
                                        "0.30000000000000004",
                                        "5e-324",
                                        "1e23",
                                        "1.7976931348623157e308",
                                        "5.684341886080802e-14",
                                        "9007199254740992"};
    for (size_t i = 0; i < TN_COUNT_OF(FORMS); i++) {
        assert_string_equal(print_number(strtod(FORMS[i], nullptr), 0), FORMS[i]);
    }
    assert_string_equal(print_number(-0.0, 0), "0");
    assert_string_equal(print_number(-0.0, 6), "0");
    assert_string_equal(print_number(9.799999999999999, 6), "9.8");
    assert_string_equal(print_number(-999.96, 4), "-1000");
    assert_string_equal(print_number(123456, 2), "120000");
}

static int count_significant_digits(const char *text) {
    int count = 0;
    int zeros = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        count += *text != '.';
        zeros = *text == '0' ? zeros + 1 : 0;
    }
    return count - zeros;
}

static void assert_prints_shortest(double number) {
    const char *text = print_number(number, 0);
    int digits = count_significant_digits(text);
    char shorter[64];
    char nearest[64];
    snprintf(shorter, sizeof shorter, "%.*e", digits > 1 ? digits - 2 : 0, number);
    snprintf(nearest, sizeof nearest, "%.*e", digits - 1, number);
    bool is_nearest =
        strtod(nearest, nullptr) != number || strtold(nearest, nullptr) == strtold(text, nullptr);
    if (strtod(text, nullptr) != number || (digits > 1 && strtod(shorter, nullptr) == number) ||
        !is_nearest) {
        fail_with("%.17g printed as %s", number, text);
    }
}

static void test_prints_shortest_round_trip(void **) {
    random_state random = {1};
    for (int i = 0; i < 100000; i++) {
        double significand = (double)(draw_random(&random) >> 11 | 1);
        assert_prints_shortest(ldexp(significand, (int)draw_random_below(&random, 110) - 100));
        assert_prints_shortest(draw_random_hundredths(&random, 1, 99999) *
                               draw_random_hundredths(&random, -300, -1));
        if (i % 20 == 0) {
            assert_prints_shortest(
                ldexp(significand, (int)draw_random_below(&random, 2040) - 1074));
        }
    }
    for (int exponent = -1073; exponent < 1024; exponent++) {
        assert_prints_shortest(ldexp(1, exponent));
        assert_prints_shortest(nextafter(ldexp(1, exponent), 0));
    }
}

static void assert_scans_as_libc(const char *text) {
    char *end;
    double expected = strtod(text, &end);
    double number = 0;
    size_t taken = tn_scan_number(tn_make_text(text), &number);
    if (taken != (size_t)(end - text) || number != expected ||
        !signbit(number) != !signbit(expected)) {
        fail_with("%s scanned as %.17g, in %zu bytes", text, number, taken);
    }
}

static void test_matches_libc_scanning(void **) {
    static const char *const TEXTS[] = {"",
                                        "1else",
                                        "1e+",
                                        "-",
                                        ".",
                                        "-0",
                                        "5.",
                                        "1e999",
                                        "1e-999",
                                        "0e99999999999999999999",
                                        "9007199254740993",
                                        "18446744073709551617"};
    for (size_t i = 0; i < TN_COUNT_OF(TEXTS); i++) {
        assert_scans_as_libc(TEXTS[i]);
    }
    char *past_a_tie = text_printf("9007199254740993.%01000d", 1);
    assert_scans_as_libc(past_a_tie);
    free(past_a_tie);

    static const char ALPHABET[] = "00001234567890123456789..eE-+";
    random_state random = {2};
    for (int i = 0; i < 300000; i++) {
        char text[32] = "";
        for (uint32_t at = draw_random_below(&random, sizeof text); at-- > 0;) {
            text[at] = ALPHABET[draw_random_below(&random, sizeof ALPHABET - 1)];
        }
        assert_scans_as_libc(text);
    }
}

// The point half way between two doubles, cut short at any length, is as hard as a text gets.
static void test_matches_libc_on_hard_cases(void **) {
    random_state random = {3};
    for (int i = 0; i < 20000; i++) {
        double significand = i % 3 == 0 ? 0x1p53 - 1 : (double)(draw_random(&random) >> 11);
        double below = ldexp(significand, (int)draw_random_below(&random, 2096) - 1126);
        char text[1024];
        snprintf(text, sizeof text, "%.*Le", (int)draw_random_below(&random, i % 8 == 0 ? 900 : 25),
                 ((long double)below + nextafter(below, INFINITY)) / 2);
        assert_scans_as_libc(text);

        double number = i % 2 == 0 ? below : draw_random_below(&random, 100000) / 64.0;
        int digits = 1 + (int)draw_random_below(&random, 17);
        snprintf(text, sizeof text, "%.*e", digits - 1, number);
        assert_true(strtold(print_number(number, digits), nullptr) == strtold(text, nullptr));
    }
}

static void test_parses_one_finite_number(void **) {
    static const char *const INVALID_TEXTS[] = {"",     " ",   "0,5", "1 2",
                                                "0x10", "inf", "nan", "1e999"};
    double number = 0;
    for (size_t i = 0; i < TN_COUNT_OF(INVALID_TEXTS); i++) {
        assert_false(tn_parse_number(tn_make_text(INVALID_TEXTS[i]), &number));
    }
    assert_true(tn_parse_number(tn_make_text(" +010 "), &number) && number == 10);
    assert_true(tn_parse_number((tn_text){"1e23", 3}, &number) && number == 100);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_prints_conventional_forms),
        cmocka_unit_test(test_prints_shortest_round_trip),
        cmocka_unit_test(test_matches_libc_scanning),
        cmocka_unit_test(test_matches_libc_on_hard_cases),
        cmocka_unit_test(test_parses_one_finite_number),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
