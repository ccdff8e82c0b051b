// Seeded random numbers (SplitMix64) for tests and benchmarks, in C and C++.
#ifndef TN_TESTS_SUPPORT_RANDOM_H
#define TN_TESTS_SUPPORT_RANDOM_H

#include <stdint.h>

typedef struct random_state {
    uint64_t state; // starts as the seed
} random_state;

static inline uint64_t draw_random(random_state *random) {
    random->state += 0x9E3779B97F4A7C15u;
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
    return bits ^ (bits >> 31);
}

// From 0 to `limit` - 1.
static inline uint32_t draw_random_below(random_state *random, uint32_t limit) {
    return (uint32_t)(((draw_random(random) >> 32) * limit) >> 32);
}

static inline bool draw_random_chance(random_state *random, uint32_t percent) {
    return draw_random_below(random, 100) < percent;
}

// A number with two decimals, from `low` up to `high`, both given in hundredths.
static inline double draw_random_hundredths(random_state *random, int32_t low, int32_t high) {
    return (low + (int32_t)draw_random_below(random, (uint32_t)(high - low + 1))) / 100.0;
}

// Fills `order` with a permutation of 0 to `count` - 1.
static inline void shuffle_randomly(random_state *random, uint32_t *order, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = draw_random_below(random, i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

#endif
