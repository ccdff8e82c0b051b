// The arithmetic of a number's evaluation steps 0 to 5. Each phase has its own accumulator, so
// modifiers can be processed in any order and without a branch on the operation.
#ifndef TN_STATS_ACCUMULATORS_H
#define TN_STATS_ACCUMULATORS_H

#include "../database/heap.h"
#include "../vm/machine.h"

enum {
    TN_ACCUMULATOR_BASE,
    TN_ACCUMULATOR_ADD,
    TN_ACCUMULATOR_PERCENT,
    TN_ACCUMULATOR_MULTIPLY,
    TN_ACCUMULATOR_BONUS,
    TN_ACCUMULATOR_COUNT
};

typedef struct tn_accumulators {
    double values[TN_ACCUMULATOR_COUNT];
} tn_accumulators;

// Values are never -0, so -0 marks a base that has not been set.
#define TN_NEUTRAL_ACCUMULATORS {{-0.0, 0, 0, 1, 0}}

// An integer comparison of the bits is cheaper than a floating-point one.
static inline uint64_t tn_get_accumulator_bits(const tn_accumulators *accumulators,
                                               size_t accumulator) {
    uint64_t bits;
    memcpy(&bits, &accumulators->values[accumulator], sizeof bits);
    return bits;
}

static inline bool tn_has_accumulated_base(const tn_accumulators *accumulators) {
    return tn_get_accumulator_bits(accumulators, TN_ACCUMULATOR_BASE) != (uint64_t)1 << 63;
}

// Every constant entry is applied as accumulator = accumulator * (keep + value * scale) + value *
// shift. With coefficients of 0, 1 and -1, this rounds exactly as the operation alone would.
typedef struct tn_accumulator_rule {
    double keep;
    double scale;
    double shift;
    size_t accumulator;
} tn_accumulator_rule;

static inline const tn_accumulator_rule *tn_get_accumulator_rule(uint32_t entry_kind) {
    static const tn_accumulator_rule RULES[] = {
        [TN_ENTRY_SET] = {0, 0, 1, TN_ACCUMULATOR_BASE},
        [TN_ENTRY_ADD] = {1, 0, 1, TN_ACCUMULATOR_ADD},
        [TN_ENTRY_SUBTRACT] = {1, 0, -1, TN_ACCUMULATOR_ADD},
        [TN_ENTRY_PERCENT] = {1, 0, 1, TN_ACCUMULATOR_PERCENT},
        [TN_ENTRY_MULTIPLY] = {0, 1, 0, TN_ACCUMULATOR_MULTIPLY},
        [TN_ENTRY_BONUS] = {1, 0, 1, TN_ACCUMULATOR_BONUS},
    };
    TN_ASSERT(entry_kind < TN_COUNT_OF(RULES));
    return &RULES[entry_kind];
}

static inline void tn_accumulate(tn_accumulators *accumulators, uint32_t entry_kind, double value) {
    const tn_accumulator_rule *rule = tn_get_accumulator_rule(entry_kind);
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): no caller passes TN_ENTRY_INDIRECT
    double *accumulator = &accumulators->values[rule->accumulator];
    *accumulator = *accumulator * (rule->keep + value * rule->scale) + value * rule->shift;
}

// The entry kind whose rule accumulates the operand of `op`, after it has been negated or inverted
// if `op` is an inverse.
static inline uint32_t tn_get_accumulator_kind(uint32_t op) {
    return tn_get_operation(tn_get_operation(op)->primary)->entry_kind;
}

// The sort key of computed amounts, which are accumulated in descending magnitude, positive first.
// The sum then does not depend on which copy of an item is in which point.
static inline uint64_t tn_compute_magnitude_key(double amount) {
    uint64_t bits;
    memcpy(&bits, &amount, sizeof bits);
    return bits << 1 | ~bits >> 63;
}

// `divisor` is the product of the `divide` operands, kept separate so that 10 / 3 rounds once.
static inline double tn_combine_accumulators(const tn_accumulators *accumulators, double base,
                                             double divisor) {
    double value = base + accumulators->values[TN_ACCUMULATOR_ADD];
    if (TN_UNLIKELY(tn_get_accumulator_bits(accumulators, TN_ACCUMULATOR_PERCENT) != 0)) {
        value *= 1 + accumulators->values[TN_ACCUMULATOR_PERCENT] / 100;
    }
    return tn_normalize_number(value * accumulators->values[TN_ACCUMULATOR_MULTIPLY] / divisor +
                               accumulators->values[TN_ACCUMULATOR_BONUS]);
}

// ---- Fold ----
// Folds one stat's steps into its value. The steps arrive with evaluated operands, and are left in
// application order with their running results, which form the explanation.

typedef struct tn_fold_step {
    double operand;
    double amount; // the operand, signed and scaled by its stack weight
    double weight;
    double result;
    uint32_t sequence; // order among modifiers, by source part rank
    int32_t priority;
    uint32_t stack;    // or TENON_NONE
    uint32_t factors;  // or TENON_NONE
    uint16_t part;     // the source part
    uint16_t position; // index in the item's modifiers or bases
    uint8_t op;        // tenon_op
    uint8_t verdict;   // tenon_verdict
    uint8_t origin;    // tenon_origin
    bool is_constant;  // whether gathering would have accumulated it
} tn_fold_step;

// Runs steps 0 to 8; `steps[0]` is the base. For a number, `accumulators` may already include
// constant modifiers that are not in `steps`.
double tn_fold_steps(tn_machine *machine, uint32_t type, const tn_accumulators *accumulators,
                     tn_fold_step *steps, uint32_t count);

#endif
