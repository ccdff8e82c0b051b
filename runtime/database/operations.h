// The table of modifier operations. Every pass reads an operation's properties from here; none
// does arithmetic or ordering comparisons on tenon_op.
#ifndef TN_DATABASE_OPERATIONS_H
#define TN_DATABASE_OPERATIONS_H

#include "../include/tenon/explain.h"
#include "layout.h"

// How the operands of one phase combine.
typedef enum tn_combination {
    TN_COMBINE_NONE, // not a modifier: the base, rounding and the stat's own limits
    TN_COMBINE_REPLACE,
    TN_COMBINE_SUM,
    TN_COMBINE_PRODUCT,
    TN_COMBINE_TOGGLE,
    TN_COMBINE_CLAMP
} tn_combination;

// Bit masks of tenon_type.
enum {
    TN_FOR_NUMBER = 1 << TENON_NUMBER,
    TN_FOR_BOOL = 1 << TENON_BOOL,
    TN_FOR_FLAGS = 1 << TENON_FLAGS,
    TN_FOR_COLOR = 1 << TENON_COLOR,
    TN_FOR_ANY = 0xFF
};

// One row per operation, in evaluation order; `context` is passed through to X. The columns are
// the tenon_op, its key in definitions, the first six fields of tn_operation, the operand's syntax
// (see compiler/semantic/fields.h) and the description in the JSON Schema.
// clang-format off
#define TN_OPERATIONS(X, context) \
    X(context, SET,      "set",      1, SET,      REPLACE, false, SET,      TN_FOR_ANY,                                  VALUE,      "Replaces the base.") \
    X(context, ADD,      "add",      2, ADD,      SUM,     true,  ADD,      TN_FOR_NUMBER | TN_FOR_FLAGS | TN_FOR_COLOR, VALUE,      "Adds a number, flags or a color.") \
    X(context, SUBTRACT, "subtract", 2, ADD,      SUM,     true,  SUBTRACT, TN_FOR_NUMBER | TN_FOR_FLAGS | TN_FOR_COLOR, VALUE,      "Subtracts a number, flags or a color.") \
    X(context, PERCENT,  "percent",  3, PERCENT,  SUM,     true,  PERCENT,  TN_FOR_NUMBER,                               EXPRESSION, "Percentages are summed, then applied.") \
    X(context, MULTIPLY, "multiply", 4, MULTIPLY, PRODUCT, true,  MULTIPLY, TN_FOR_NUMBER | TN_FOR_COLOR,                VALUE,      "Factors compound. A color takes one or three.") \
    X(context, DIVIDE,   "divide",   4, MULTIPLY, PRODUCT, true,  INDIRECT, TN_FOR_NUMBER | TN_FOR_COLOR,                VALUE,      "Divisors compound. A color takes one or three.") \
    X(context, BONUS,    "bonus",    5, BONUS,    SUM,     true,  BONUS,    TN_FOR_NUMBER,                               EXPRESSION, "An add that no factor scales.") \
    X(context, REVERSE,  "reverse",  6, REVERSE,  TOGGLE,  false, INDIRECT, TN_FOR_NUMBER | TN_FOR_BOOL | TN_FOR_COLOR,  EXPRESSION, "If true, negates a number or a bool, or inverts a color.") \
    X(context, OVERRIDE, "override", 7, OVERRIDE, REPLACE, false, INDIRECT, TN_FOR_ANY,                                  VALUE,      "Replaces the result.") \
    X(context, AT_LEAST, "at_least", 8, AT_LEAST, CLAMP,   false, INDIRECT, TN_FOR_NUMBER,                               EXPRESSION, "Raises the result to this.") \
    X(context, AT_MOST,  "at_most",  9, AT_MOST,  CLAMP,   false, INDIRECT, TN_FOR_NUMBER,                               EXPRESSION, "Lowers the result to this.")

enum {
    TN_OP_CAPACITY = 32 // exceeds every tenon_op, so a set of operations fits in a uint32_t
};

typedef struct tn_operation {
    uint8_t phase;       // operations apply in ascending phase; those of one phase commute
    uint8_t primary;     // the tenon_op that this one is the inverse of, or else itself
    uint8_t combination; // tn_combination
    bool can_stack;      // on a number
    uint8_t entry_kind;  // the tn_entry_kind of its constant form, or TN_ENTRY_INDIRECT
    uint8_t types;       // the TN_FOR_ mask of the stat types that it applies to
    int8_t direction;    // 1 or -1 if a larger operand raises or lowers a sum or product; else 0
    uint8_t neutral;     // the operand with no effect, for a sum, product or toggle
} tn_operation;

#define TN_OPERATION_ROW(context, op, name, phase, primary, combination, can_stack, entry, types, ...) \
    [TENON_OP_##op] = {phase, TENON_OP_##primary, TN_COMBINE_##combination, can_stack, TN_ENTRY_##entry, types, \
        TN_COMBINE_##combination != TN_COMBINE_SUM && TN_COMBINE_##combination != TN_COMBINE_PRODUCT ? 0 \
            : TENON_OP_##primary == TENON_OP_##op ? 1 : -1, \
        TN_COMBINE_##combination == TN_COMBINE_PRODUCT},
#define TN_OPERATION_BY_ENTRY(context, op, name, phase, primary, combination, can_stack, entry, ...) \
    | (uint64_t)TENON_OP_##op << 8 * TN_ENTRY_##entry
// clang-format on

// `op` must be below TN_OP_CAPACITY. All fields are 0 for a tenon_op that is not a modifier's.
static inline const tn_operation *tn_get_operation(uint32_t op) {
    static const tn_operation OPERATIONS[TN_OP_CAPACITY] = {TN_OPERATIONS(TN_OPERATION_ROW, )};
    TN_ASSERT(op < TN_OP_CAPACITY);
    return &OPERATIONS[op];
}

// The tenon_op of an entry of `entry_kind`, which must not be TN_ENTRY_INDIRECT.
static inline uint8_t tn_get_entry_op(uint32_t entry_kind) {
    TN_ASSERT(entry_kind < TN_ENTRY_INDIRECT);
    const uint64_t byte_per_kind = 0 TN_OPERATIONS(TN_OPERATION_BY_ENTRY, );
    return (uint8_t)(byte_per_kind >> 8 * entry_kind);
}

// Accepts any value of `op`.
static inline bool tn_is_modifier_op(uint32_t op) {
    return op < TN_OP_CAPACITY && tn_get_operation(op)->combination != TN_COMBINE_NONE;
}

static inline bool tn_is_replacing_op(uint32_t op) {
    return tn_get_operation(op)->combination == TN_COMBINE_REPLACE;
}

static inline bool tn_is_product_op(uint32_t op) {
    return tn_get_operation(op)->combination == TN_COMBINE_PRODUCT;
}

static inline bool tn_is_inverse_op(uint32_t op) {
    return tn_get_operation(op)->direction < 0;
}

static inline bool tn_op_supports_type(uint32_t op, uint32_t type) {
    return (tn_get_operation(op)->types >> type & 1) != 0;
}

#endif
