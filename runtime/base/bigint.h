// Unsigned integers large enough to convert any double to decimal and back exactly. The C library's
// conversions are not always correctly rounded, and so differ between platforms.
#ifndef TN_BASE_BIGINT_H
#define TN_BASE_BIGINT_H

#include "platform.h"

#define TN_BIGINT_BITS 2816

// No result or intermediate value may exceed TN_BIGINT_BITS.
typedef struct tn_bigint {
    uint32_t count;
    uint32_t limbs[TN_BIGINT_BITS / 32]; // least significant first
} tn_bigint;

void tn_bigint_set(tn_bigint *bigint, uint64_t value);
void tn_bigint_multiply_add(tn_bigint *bigint, uint32_t factor, uint32_t term);
int tn_bigint_count_bits(const tn_bigint *bigint);

// Returns floor(bigint * 5^fives * 2^twos), which must fit in 64 bits. It overwrites `bigint`.
uint64_t tn_bigint_scale(tn_bigint *bigint, int fives, int twos, bool *has_fraction);

#endif
