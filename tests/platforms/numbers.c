// The portable mathematics, and numbers as text: on values at the edges, and on seeded ones.
#include <float.h>
#include <math.h>

#include "answers.h"
#include "draw.h"
#include "runtime/base/number.h"
#include "runtime/base/portable_math.h"

#define DRAWS 2000

static const double edges[] = {
    0,      0x1p-1074, DBL_MIN, 1e-300, 1e-9,   1e-7,   0.1,  1.0 / 3, 0.49999999999999994,
    0.5,    1,         1.15,    2,      2.5,    30,     45,   90,      89.99999999999999,
    180,    360,       1023.5,  0x1p31, 0x1p32, 1e15,   1e21, 1e22,    0x1.0000000000001p0,
    0x1p53, 0x1p63,    0x1p64,  1e23,   1e300,  DBL_MAX};

// Halfway between two doubles, or a hair to one side; at the ends of the range; or not numbers.
static const char *const texts[] = {"9007199254740993",
                                    "9007199254740993.0000000000000000000000000000000000000001",
                                    "1.00000000000000011102230246251565404236316680908203125",
                                    "1.00000000000000011102230246251565404236316680908203126",
                                    "2.2250738585072011e-308",
                                    "2.4703282292062327e-324",
                                    "2.4703282292062328e-324",
                                    "1.7976931348623158e308",
                                    "1.7976931348623159e308",
                                    "8.41e21",
                                    "1e-99999999999999999999",
                                    "1e99999999999999999999",
                                    "-0",
                                    "010",
                                    "+.5",
                                    "1,5",
                                    "0x10",
                                    "inf",
                                    "nan"};

static double get_edge_value(size_t index) {
    return index % 2 == 0 ? edges[index / 2] : -edges[index / 2];
}

static void digest_functions(digest *sum, double x, double y) {
    double results[] = {tn_sin(x),      tn_cos(x),    tn_tan(x),
                        tn_atan2(y, x), tn_pow(x, y), tn_modulo(x, y)};
    digest_numbers(sum, results, TN_COUNT_OF(results));
    for (int way = TN_ROUND_NEAREST; way <= TN_ROUND_UP && y > 0; way++) {
        digest_number(sum, tn_round(x, y, (tn_rounding)way));
    }
}

void digest_mathematics(digest *sum) {
    for (size_t i = 0; i < 2 * TN_COUNT_OF(edges); i++) {
        for (size_t j = 0; j < 2 * TN_COUNT_OF(edges); j++) {
            digest_functions(sum, get_edge_value(i), get_edge_value(j));
        }
    }
    random_state random = {1};
    for (int i = 0; i < DRAWS; i++) {
        double x = draw_number(&random, 720);
        digest_functions(sum, x, draw_number(&random, 8));
    }
}

static void digest_reading(digest *sum, const char *text) {
    double number = 0;
    digest_integer(sum, tn_scan_number(tn_make_text(text), &number));
    digest_number(sum, number);
}

// At 0 digits it is the shortest text that is exact.
static void digest_writing(digest *sum, double number, int digits) {
    char text[64];
    tn_writer writer = {text, sizeof text, 0};
    if (digits == 0) {
        tn_write_number(&writer, number);
    } else {
        tn_write_rounded(&writer, number, digits);
    }
    digest_integer(sum, tn_writer_finish(&writer, nullptr));
    digest_text(sum, text);
    digest_reading(sum, text);
}

void digest_number_text(digest *sum) {
    for (size_t i = 0; i < TN_COUNT_OF(texts); i++) {
        digest_reading(sum, texts[i]);
    }
    for (size_t i = 0; i < 2 * TN_COUNT_OF(edges); i++) {
        for (int digits = 0; digits <= 17; digits++) {
            digest_writing(sum, get_edge_value(i), digits);
        }
    }
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        digest_writing(sum, ldexp(1, exponent), 0);
    }
    random_state random = {2};
    for (int i = 0; i < DRAWS; i++) {
        double fraction = draw_number(&random, 1);
        digest_writing(sum, ldexp(fraction, (int)draw_random_below(&random, 2090) - 1066), 0);
        digest_writing(sum, fraction * 1000, i % 18);
    }
}
