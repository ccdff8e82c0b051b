#include "bigint.h"

#include <math.h>

void tn_bigint_set(tn_bigint *bigint, uint64_t value) {
    for (bigint->count = 0; value != 0; value >>= 32) {
        bigint->limbs[bigint->count++] = (uint32_t)value;
    }
}

void tn_bigint_multiply_add(tn_bigint *bigint, uint32_t factor, uint32_t term) {
    uint64_t carry = term;
    for (uint32_t i = 0; i < bigint->count; i++) {
        carry += (uint64_t)bigint->limbs[i] * factor;
        bigint->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry != 0) {
        TN_ASSERT(bigint->count < TN_COUNT_OF(bigint->limbs));
        bigint->limbs[bigint->count++] = (uint32_t)carry;
    }
}

int tn_bigint_count_bits(const tn_bigint *bigint) {
    if (bigint->count == 0) {
        return 0;
    }
    int top;
    frexp(bigint->limbs[bigint->count - 1], &top);
    return 32 * ((int)bigint->count - 1) + top;
}

// Returns whether there was a remainder.
static bool divide_bigint(tn_bigint *bigint, uint32_t divisor) {
    uint64_t rest = 0;
    for (uint32_t i = bigint->count; i-- > 0;) {
        rest = rest << 32 | bigint->limbs[i];
        bigint->limbs[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    bigint->count -= bigint->count > 0 && bigint->limbs[bigint->count - 1] == 0;
    return rest != 0;
}

// Returns a product of powers of 5 or 2 that fits one limb, and subtracts them from the exponents.
static uint32_t extract_limb_factor(int *fives, int *twos) {
    uint32_t factor = 1;
    for (; *fives > 0 && factor <= UINT32_MAX / 5; --*fives) {
        factor *= 5;
    }
    if (factor == 1) {
        int shift = *twos < 31 ? *twos : 31;
        *twos -= shift;
        factor <<= shift;
    }
    return factor;
}

uint64_t tn_bigint_scale(tn_bigint *bigint, int fives, int twos, bool *has_fraction) {
    while (fives > 0 || twos > 0) {
        tn_bigint_multiply_add(bigint, extract_limb_factor(&fives, &twos), 0);
    }
    *has_fraction = false;
    for (fives = -fives, twos = -twos; fives > 0 || twos > 0;) {
        *has_fraction |= divide_bigint(bigint, extract_limb_factor(&fives, &twos));
    }
    uint64_t whole = 0;
    for (uint32_t i = bigint->count; i-- > 0;) {
        whole = whole << 32 | bigint->limbs[i];
    }
    return whole;
}
