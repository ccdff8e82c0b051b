// Generated guns whose parts all have a price: what raises one stat more weighs more, and most
// parts also hurt another stat.
//
// The root is `gun`. Its stats are damage, rate, accuracy, recoil, weight, score (which only adds
// up) and, with formulas, handling and dps.
#ifndef TN_TESTS_PROPERTY_SEARCH_GUNS_H
#define TN_TESTS_PROPERTY_SEARCH_GUNS_H

#include "tests/support/random.h"

typedef enum gun_operations {
    GUN_MIXED,
    GUN_ADDS,
    GUN_PERCENTS,
    GUN_FACTORS
} gun_operations;

typedef struct gun_shape {
    uint32_t points;     // kinds of point, the nested ones included
    uint32_t candidates; // for each
    uint32_t nested;     // the last kinds are offered by half the candidates for an earlier one
    uint32_t chain;      // 1 to nest each of those in the one before it
    uint32_t conflicts;  // pairs of parts
    uint32_t count;      // of each point on the root; 0 means 1
    uint32_t unique_percent;
    uint32_t fancy_percent; // of parts that have a stack, a condition, a requirement or the like
    gun_operations operations;
    bool weighs_parts; // weight is a total of each part's own, and not a modifier
    bool has_ties;     // parts come in three grades, each with one weight and score
} gun_shape;

typedef struct gun_part {
    double weight;
    double score;
    uint32_t conflict_count;
    uint32_t conflicts[16];
} gun_part;

// Part `p<N>` is candidate N % candidates for point `k<N / candidates>`.
typedef struct gun {
    gun_shape shape;
    gun_part *parts;
    char *yaml;
    double weight_limit; // tight enough to matter
} gun;

gun gun_generate(gun_shape shape, uint64_t seed);
void gun_free(gun *made);

// The kind of point whose even candidates offer a nested one.
uint32_t gun_parent_point(const gun_shape *shape, uint32_t point);

#endif
