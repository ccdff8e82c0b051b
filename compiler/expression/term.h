// The typed expression tree, after name resolution and constant folding.
//
// A nullptr term means that an error has been reported. Constructors propagate it.
#ifndef TN_COMPILER_EXPRESSION_TERM_H
#define TN_COMPILER_EXPRESSION_TERM_H

#include "scope.h"

typedef enum tn_term_kind {
    TN_TERM_CONSTANT,
    TN_TERM_OPERATION, // one instruction, on up to two operands
    TN_TERM_AND,
    TN_TERM_OR,
    TN_TERM_CONDITIONAL, // operands: condition, value if true, value if false
    TN_TERM_LERP,
    TN_TERM_INHERITING, // evaluates operand 1 with TN_TERM_INHERITED bound to operand 0
    TN_TERM_INHERITED,
    // Only effects use the remaining kinds.
    TN_TERM_TUPLE,       // `arguments` in consecutive registers, such as a vec's components
    TN_TERM_FIELD,       // the operand's registers from offset `k` on
    TN_TERM_ELEMENTWISE, // `opcode` per component of two vecs, or of a vec and a number
    TN_TERM_REDUCTION,   // elementwise `opcode`, then a reduction by the opcode `k`
    TN_TERM_CROSS,
    TN_TERM_NORMALIZE,
    TN_TERM_LOCAL,   // a local variable in register `k`
    TN_TERM_CALL,    // a tn_script_opcode applied to `arguments`
    TN_TERM_FUNCTION // a call of routine `k`, whose registers start at `base`
} tn_term_kind;

typedef struct tn_term {
    tn_term_kind kind;
    tn_value_type type;
    tn_opcode opcode;
    uint32_t k;
    uint32_t height;
    double constant; // never NaN
    const struct tn_term *operands[3];
    const struct tn_term *const *arguments;
    uint32_t argument_count;
    uint32_t base;
    const struct tn_token *waiting_callee; // the name in a call of a function that can wait
    const char *text; // display text of a root term; nullptr for a subexpression
} tn_term;

#define TN_NUMBER_TYPE ((tn_value_type){TENON_NUMBER, 0})
#define TN_BOOL_TYPE ((tn_value_type){TENON_BOOL, 0})

#define TN_SIMPLE_TYPE(type) ((tn_value_type){type, 0})

static inline bool tn_is_same_type(tn_value_type a, tn_value_type b) {
    return a.type == b.type && a.domain == b.domain;
}

static inline bool tn_is_constant(const tn_term *term) {
    return term && term->kind == TN_TERM_CONSTANT;
}

const tn_term *tn_make_constant_term(const tn_scope *scope, tn_value_type type, double constant);

// Returns an arena copy of `term`, or nullptr if one of its `operand_count` operands is nullptr.
const tn_term *tn_make_compound_term(const tn_scope *scope, tn_term term, uint32_t operand_count);

// Returns an instruction term with no operands.
const tn_term *tn_make_read_term(const tn_scope *scope, tn_value_type type, tn_opcode opcode,
                                 uint32_t k);

// Copies `arguments`. Returns nullptr if one of them is nullptr.
const tn_term *tn_make_call_term(const tn_scope *scope, tn_value_type type, tn_script_opcode opcode,
                                 uint32_t k, const tn_term *const *arguments, uint32_t count);

// `components` has one term for each register of `type`.
const tn_term *tn_make_tuple_term(const tn_scope *scope, tn_value_type type,
                                  const tn_term *const *components);

// Returns a constant with `number` in each register of `type`.
const tn_term *tn_make_filled_term(const tn_scope *scope, tn_value_type type, double number);

const tn_term *tn_make_field_term(const tn_scope *scope, tn_value_type type, const tn_term *owner,
                                  uint32_t offset);

// These fold to a constant if all operands are constants and the result is not NaN.
const tn_term *tn_make_unary_term(const tn_scope *scope, tn_value_type type, tn_opcode opcode,
                                  uint32_t k, const tn_term *operand);
const tn_term *tn_make_binary_term(const tn_scope *scope, tn_value_type type, tn_opcode opcode,
                                   const tn_term *left, const tn_term *right);

#endif
