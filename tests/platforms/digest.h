// A running hash of all that the runtime answers. It is FNV-1a, which shares no code with the
// runtime's own hash, and it takes numbers by their bits.
#ifndef TESTS_PLATFORMS_DIGEST_H
#define TESTS_PLATFORMS_DIGEST_H

#include <tenon/tenon.h>

#include "runtime/base/platform.h"

#define DIGEST_START 0xCBF29CE484222325u

typedef struct digest {
    uint64_t hash;
    bool traces; // prints each thing that it takes, to find where two platforms part
} digest;

void digest_integer(digest *sum, uint64_t integer);
void digest_text(digest *sum, const char *text);
void digest_bytes(digest *sum, const void *bytes, size_t size);

// Every NaN counts as the same, since processors differ in its sign. The two zeros do not.
void digest_number(digest *sum, double number);
void digest_numbers(digest *sum, const double *numbers, size_t count);

// Both its bits and its text.
void digest_value(digest *sum, const tenon_db *db, const tenon_value *value);

// Hashes the canonical text of `assembly`.
void digest_assembly(digest *sum, const tenon_assembly *assembly);

// Whether the call succeeded. If it did not, the digest takes the message.
bool digest_status(digest *sum, tenon_status status, const tenon_error *error);

#endif
