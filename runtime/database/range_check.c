// The verifier's range check. It is branch-free and uses fixed-size blocks, so that compilers
// vectorize it.
#include "verify.h"

enum {
    RANGE_CHECK_BLOCK = 64
};

// The top bit of (limit - field) is set exactly if the field exceeds the limit.
static TN_ALWAYS_INLINE uint32_t compute_range_excess(uint32_t word, const tn_word_limits *limits) {
    return (limits->max_values[0] - (word & limits->masks[0])) |
           (limits->max_values[1] - (word & limits->masks[1])) |
           (limits->max_values[2] - (word >> 1 & limits->masks[2]));
}

static TN_ALWAYS_INLINE bool check_word_blocks(const uint32_t *words, uint32_t count,
                                               tn_word_limits limits) {
    uint32_t excess = 0;
    for (; count >= RANGE_CHECK_BLOCK; count -= RANGE_CHECK_BLOCK, words += RANGE_CHECK_BLOCK) {
        for (size_t i = 0; i < RANGE_CHECK_BLOCK; i++) {
            excess |= compute_range_excess(words[i], &limits);
        }
    }
    for (size_t i = 0; i < count; i++) {
        excess |= compute_range_excess(words[i], &limits);
    }
    return excess >> 31 == 0;
}

#if TN_MAY_HAVE_AVX2
__attribute__((target("avx2"))) static bool
check_word_blocks_avx2(const uint32_t *words, uint32_t count, tn_word_limits limits) {
    bool are_within = check_word_blocks(words, count, limits);
    TN_LEAVE_AVX2();
    return are_within;
}
#endif

bool tn_check_word_ranges(const uint32_t *words, uint32_t count, tn_word_limits limits) {
#if TN_MAY_HAVE_AVX2
    if (__builtin_cpu_supports("avx2")) {
        return check_word_blocks_avx2(words, count, limits);
    }
#endif
    return check_word_blocks(words, count, limits);
}
