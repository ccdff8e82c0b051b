// The code generator: converts a term to bytecode.
#ifndef TN_COMPILER_EXPRESSION_EMIT_H
#define TN_COMPILER_EXPRESSION_EMIT_H

#include "term.h"

// Adds `term`, which was read from `source`, to the database and returns its program index. Returns
// TENON_NONE if `term` is nullptr, or after reporting that it needs too many registers.
uint32_t tn_emit_program(const tn_scope *scope, const tn_term *term, const tn_node *source);

// ---- Interface for the script compiler ----

// An evaluated operand that stays live while the operation's later operands are evaluated.
typedef struct tn_pending_operand {
    tn_value_type type;
    uint32_t first_register; // TENON_NONE for a local that is used in place
} tn_pending_operand;

typedef struct tn_pending_resume_point {
    uint32_t instruction;
    uint32_t offset; // in the script's text
    uint32_t variables;
} tn_pending_resume_point;

// Jump targets are indexes into `code`.
typedef struct tn_emitter {
    const tn_scope *scope;
    TN_ARRAY(tn_instruction) code;
    uint32_t register_count; // above TN_MAX_REGISTERS, `code` is invalid
    uint32_t inherited;      // the register that holds the value of `inherited`
    bool is_script;
    uint32_t locals; // head of the linked list of script variables in scope, or TENON_NONE
    TN_ARRAY(tn_pending_operand) operands;
    TN_ARRAY(tn_pending_resume_point) resume_points;
} tn_emitter;

// `opcode` is a tn_opcode or a tn_script_opcode. Returns the index of the instruction.
uint32_t tn_emit_instruction(tn_emitter *out, uint32_t opcode, uint32_t a, uint32_t b, uint32_t c,
                             uint32_t k);

// Sets the target of the instruction at index `jump` to the next instruction.
void tn_patch_jump(tn_emitter *out, uint32_t jump);

void tn_use_registers(tn_emitter *out, uint32_t first, uint32_t count);

// Copies in ascending order, so the ranges may overlap if `to` < `from`.
void tn_emit_moves(tn_emitter *out, uint32_t to, uint32_t from, uint32_t count);

// Emits `term` into the registers from `target` on. May clobber all higher registers.
void tn_emit_term(tn_emitter *out, const tn_term *term, uint32_t target);

// Like tn_emit_term, but does not copy a local. Returns the register that holds the value.
uint32_t tn_emit_term_in_place(tn_emitter *out, const tn_term *term, uint32_t target);

// Emits `term` into register `local`. Temporaries start at `first_temporary`, which is higher.
void tn_emit_assignment(tn_emitter *out, const tn_term *term, uint32_t local,
                        uint32_t first_temporary);

// ---- Resume points ----
//
// The source-level names by which a snapshot refers to a suspended script's position and values.
// tenon-snapshot(5) specifies them. Saves contain them, so they must never change.

// Prepends a variable at register or slot `index` to the linked list `*head`. A hit adds one for
// each field.
void tn_add_script_variable(const tn_scope *scope, uint32_t *head, const char *name,
                            tn_value_type type, uint32_t index);

// Records that a coroutine can be suspended before the next instruction, by the token at `offset`.
void tn_add_resume_point(tn_emitter *out, uint32_t offset);

#endif
