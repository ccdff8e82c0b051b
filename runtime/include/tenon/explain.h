// The steps that give a stat its value. The evaluator itself records them, so the last result has
// the same bits as a read of the stat.
#ifndef TENON_EXPLAIN_H
#define TENON_EXPLAIN_H

#include "base.h"
#include "database.h"
#include "outcome.h"
#include "value.h"

// In the order in which they apply. Those from `set` to `at_most` are what a modifier can do.
typedef enum tenon_op {
    TENON_OP_BASE = 0,
    TENON_OP_SET = 1,
    TENON_OP_ADD = 2,
    TENON_OP_SUBTRACT = 3,
    TENON_OP_PERCENT = 4,
    TENON_OP_MULTIPLY = 5,
    TENON_OP_DIVIDE = 6,
    TENON_OP_BONUS = 7,
    TENON_OP_REVERSE = 8,
    TENON_OP_OVERRIDE = 9,
    TENON_OP_AT_LEAST = 10,
    TENON_OP_AT_MOST = 11,
    TENON_OP_ROUND = 12,
    TENON_OP_MIN = 13,
    TENON_OP_MAX = 14
} tenon_op;

// The parts to which a modifier applies.
typedef enum tenon_target {
    TENON_TO_HOST = 0,
    TENON_TO_PARENT = 1,
    TENON_TO_CHILDREN = 2,
    TENON_TO_SELF = 3,
    TENON_TO_WEARER = 4,
    TENON_TO_OBJECT = 5,
    TENON_TO_ALL = 6
} tenon_target;

// Whether a step applied, and if not, why.
typedef enum tenon_verdict {
    TENON_APPLIED = 0,
    TENON_REACHES_NOBODY = 1, // such as `to: wearer` on a part that is not worn
    TENON_LACKS_TAG = 2,      // the part has none of the `only` tags
    TENON_INACTIVE = 3,       // the source part's `active` is false
    TENON_CONDITION_FALSE = 4,
    TENON_HAS_NO_VALUE = 5,
    TENON_OUTRANKED = 6, // another `set` or `override` won
    TENON_PAST_STACK = 7 // its rank in its stack has no weight
} tenon_verdict;

// The origin of a base value.
typedef enum tenon_origin {
    TENON_FROM_DEFAULT = 0,
    TENON_FROM_FORMULA = 1,
    TENON_FROM_ITEM = 2,
    TENON_FROM_OWN_VALUE = 3
} tenon_origin;

typedef struct tenon_step {
    uint32_t size;
    tenon_op op;
    tenon_verdict verdict;
    tenon_origin origin; // for the base
    uint32_t part;       // the part that has the modifier; otherwise the part being explained
    tenon_target target;
    double weight;          // from its stack, else 1
    tenon_value operand;    // no value for `reverse`, or if it was not evaluated
    tenon_value result;     // the running value after this step
    const char *expression; // the operand as written, or "" for a constant
    const char *condition;  // its `if`, or the `active` that disabled it; or ""
    const char *stack;      // or ""
    tenon_place place;
} tenon_step;

// Re-evaluates `stat` of `part` and sets `*step_count`. The steps last until the next explain or
// resolve.
TENON_API tenon_status tenon_explain(tenon_outcome *outcome, uint32_t part, uint32_t stat,
                                     uint32_t *step_count);

// Fills `step` with the step at `index`. Its pointers are valid until any other call on `outcome`.
TENON_API tenon_status tenon_explain_step(const tenon_outcome *outcome, uint32_t index,
                                          tenon_step *step);

// These return static strings: the keyword of `op` or `target` ("at_least", "wearer"), and
// `verdict` as an English phrase. Each is NULL for a number out of range.
TENON_API const char *tenon_op_name(tenon_op op);
TENON_API const char *tenon_target_name(tenon_target target);
TENON_API const char *tenon_verdict_text(tenon_verdict verdict);

#endif
