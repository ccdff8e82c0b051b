// The bytecode of expressions, as stored in the database.
//
// It is a register machine, and every register is a double: heap.h gives each type's encoding. NaN
// means "no value" and propagates through every operation. Only the compiler checks types; the
// machine is memory-safe without them.
#ifndef TN_DATABASE_BYTECODE_H
#define TN_DATABASE_BYTECODE_H

#include "../base/platform.h"

// What an instruction's `k` refers to, which tells the verifier how to check it.
typedef enum tn_operand_kind {
    TN_K_UNUSED,
    TN_K_VALUE,
    TN_K_VALUE_LIST,
    TN_K_FORWARD, // an instruction later in the same program
    TN_K_STAT,
    TN_K_VARIABLE,
    TN_K_TAG
} tn_operand_kind;

// Unless noted, a = b OP c, or a = OP b.
#define TN_OPCODES(X)                                                                              \
    X(RETURN, UNUSED) /* the result is in a */                                                     \
    X(CONSTANT, VALUE)                                                                             \
    X(MOVE, UNUSED)                                                                                \
    X(ADD, UNUSED)                                                                                 \
    X(SUBTRACT, UNUSED)                                                                            \
    X(MULTIPLY, UNUSED)                                                                            \
    X(DIVIDE, UNUSED)                                                                              \
    X(MODULO, UNUSED)                                                                              \
    X(POWER, UNUSED)                                                                               \
    X(MIN, UNUSED)                                                                                 \
    X(MAX, UNUSED)                                                                                 \
    X(ATAN2, UNUSED)                                                                               \
    X(NEGATE, UNUSED)                                                                              \
    X(ABS, UNUSED)                                                                                 \
    X(FLOOR, UNUSED)                                                                               \
    X(CEIL, UNUSED)                                                                                \
    X(ROUND, UNUSED)                                                                               \
    X(SQRT, UNUSED)                                                                                \
    X(SIN, UNUSED)                                                                                 \
    X(COS, UNUSED)                                                                                 \
    X(TAN, UNUSED)                                                                                 \
    X(CURVE, VALUE_LIST) /* k holds x, y, x, y... */                                               \
    X(INDEX, VALUE_LIST)                                                                           \
    X(NOT, UNUSED)                                                                                 \
    X(LESS, UNUSED)                                                                                \
    X(LESS_EQUAL, UNUSED)                                                                          \
    X(EQUAL, UNUSED)                                                                               \
    X(TEXT_EQUAL, UNUSED)                                                                          \
    X(SET_EQUAL, UNUSED)                                                                           \
    X(SET_HAS, UNUSED) /* whether b is in c */                                                     \
    X(SET_SIZE, UNUSED)                                                                            \
    X(SET_UNION, UNUSED)                                                                           \
    X(SET_DIFFERENCE, UNUSED)                                                                      \
    X(SET_INTERSECTION, UNUSED)                                                                    \
    X(JUMP, FORWARD)                                                                               \
    X(JUMP_UNLESS_TRUE, FORWARD) /* these three test a */                                          \
    X(JUMP_UNLESS_FALSE, FORWARD)                                                                  \
    X(JUMP_IF_NO_VALUE, FORWARD)                                                                   \
    X(READ_OWN, STAT) /* from here on, the machine calls `read` */                                 \
    X(READ_PARENT, STAT)                                                                           \
    X(READ_HOST, STAT)                                                                             \
    X(READ_WEARER, STAT)                                                                           \
    X(READ_OTHER, STAT)                                                                            \
    X(READ_TOTAL, STAT)                                                                            \
    X(READ_VARIABLE, VARIABLE)                                                                     \
    X(READ_COUNT, TAG)                                                                             \
    X(READ_HAS, TAG)                                                                               \
    X(READ_ATTACHED, UNUSED)                                                                       \
    X(READ_WORN, UNUSED)

typedef enum tn_opcode {
#define TN_OPCODE_ENUM(name, operand) TN_DO_##name,
    TN_OPCODES(TN_OPCODE_ENUM) TN_OPCODE_COUNT
} tn_opcode;

#define TN_MAX_REGISTERS 255

typedef struct tn_instruction {
    uint8_t opcode;
    uint8_t a; // registers; 0 where unused
    uint8_t b;
    uint8_t c;
    uint32_t k;
} tn_instruction;

// Programs are contiguous in the code section, and each ends with a RETURN.
typedef struct tn_program {
    uint32_t first;
    uint32_t count;
    uint32_t text; // string: its source text
    uint32_t register_count;
} tn_program;

static inline tn_operand_kind tn_get_operand_kind(uint8_t opcode) {
#define TN_OPCODE_OPERAND(name, operand) TN_K_##operand,
    static const uint8_t OPERAND_KINDS[] = {TN_OPCODES(TN_OPCODE_OPERAND)};
    return (tn_operand_kind)OPERAND_KINDS[opcode];
}

#endif
