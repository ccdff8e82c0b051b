#include "digest.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "support.h"

static void take_byte(digest *sum, uint8_t byte) {
    sum->hash = (sum->hash ^ byte) * 0x100000001B3u;
}

void digest_integer(digest *sum, uint64_t integer) {
    if (sum->traces) {
        printf("%" PRIx64 "\n", integer);
    }
    for (int shift = 0; shift < 64; shift += 8) {
        take_byte(sum, (uint8_t)(integer >> shift));
    }
}

void digest_text(digest *sum, const char *text) {
    if (sum->traces) {
        puts(text);
    }
    do {
        take_byte(sum, (uint8_t)*text);
    } while (*text++ != '\0');
}

void digest_bytes(digest *sum, const void *bytes, size_t size) {
    digest_integer(sum, size);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        digest_integer(sum, word);
    }
}

void digest_number(digest *sum, double number) {
    uint64_t bits = UINT64_MAX;
    if (!isnan(number)) {
        memcpy(&bits, &number, sizeof bits);
    }
    digest_integer(sum, bits);
}

void digest_numbers(digest *sum, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        digest_number(sum, numbers[i]);
    }
}

void digest_value(digest *sum, const tenon_db *db, const tenon_value *value) {
    if (value->type == TENON_POINTS) {
        digest_numbers(sum, value->points, (size_t)3 * value->member_count);
        return;
    }
    if (value->type == TENON_NUMBER) {
        digest_number(sum, value->number);
    } else if (value->type == TENON_VEC && !isnan(value->number)) {
        digest_numbers(sum, value->vec, 3);
    }
    tn_string_builder text = {};
    digest_text(sum, format_value(&text, db, value));
    require_ok(text.status);
    free(text.data);
}

void digest_assembly(digest *sum, const tenon_assembly *assembly) {
    tn_string_builder text = {};
    digest_text(sum, format_assembly(&text, assembly));
    require_ok(text.status);
    free(text.data);
}

bool digest_status(digest *sum, tenon_status status, const tenon_error *error) {
    digest_text(sum, status == TENON_OK ? "" : error->message);
    return status == TENON_OK;
}
