// Registers are allocated as a stack: a term stores its value in `target` and may clobber all
// higher registers. Vec operations are expanded to scalar instructions.
#include "emit.h"

#include "checker.h"

void tn_use_registers(tn_emitter *out, uint32_t first, uint32_t count) {
    out->register_count = first + count > out->register_count ? first + count : out->register_count;
}

uint32_t tn_emit_instruction(tn_emitter *out, uint32_t opcode, uint32_t a, uint32_t b, uint32_t c,
                             uint32_t k) {
    uint32_t width = opcode < TN_OPCODE_COUNT ? 1 : tn_get_opcode_info(opcode).span;
    tn_use_registers(out, a, width > 0 ? width : 1);
    TN_PUSH(out->scope->arena, out->code,
            (tn_instruction){(uint8_t)opcode, (uint8_t)a, (uint8_t)b, (uint8_t)c, k});
    return out->code.count - 1;
}

void tn_patch_jump(tn_emitter *out, uint32_t jump) {
    TN_ASSERT(jump < out->code.count);
    out->code.data[jump].k = out->code.count;
}

void tn_emit_moves(tn_emitter *out, uint32_t to, uint32_t from, uint32_t count) {
    for (uint32_t i = 0; to != from && i < count; i++) {
        tn_emit_instruction(out, TN_DO_MOVE, to + i, from + i, 0, 0);
    }
}

static uint32_t get_term_width(const tn_term *term) {
    return tn_get_register_width(term->type);
}

uint32_t tn_emit_term_in_place(tn_emitter *out, const tn_term *term, uint32_t target) {
    if (term->kind == TN_TERM_LOCAL) {
        return term->k;
    }
    if (term->kind == TN_TERM_FIELD && term->operands[0]->kind == TN_TERM_LOCAL) {
        return term->operands[0]->k + term->k;
    }
    tn_emit_term(out, term, target);
    return target;
}

// The operand stays pending until the term that uses it has been emitted.
static void push_operand(tn_emitter *out, const tn_term *term, uint32_t first_register) {
    if (out->is_script) {
        TN_PUSH(out->scope->arena, out->operands, (tn_pending_operand){term->type, first_register});
    }
}

static uint32_t emit_operand(tn_emitter *out, const tn_term *term, uint32_t target) {
    uint32_t first_register = tn_emit_term_in_place(out, term, target);
    push_operand(out, term, first_register == target ? target : TENON_NONE);
    return first_register;
}

// Returns the register after the last term's value.
static uint32_t emit_terms(tn_emitter *out, const tn_term *const *terms, uint32_t count,
                           uint32_t target) {
    for (uint32_t i = 0; i < count && terms[i]; i++) {
        tn_emit_term(out, terms[i], target);
        push_operand(out, terms[i], target);
        target += get_term_width(terms[i]);
    }
    return target;
}

// A script reads a stat through a separate program, because the evaluator may restart the read.
static void emit_script_read(tn_emitter *out, const tn_term *term, uint32_t result) {
    const tn_instruction code[] = {{.opcode = (uint8_t)term->opcode, .k = term->k},
                                   {.opcode = TN_DO_RETURN}};
    tn_emit_instruction(
        out, tn_uses_handles(term->type.type) ? TN_DO_EVALUATE_HANDLE : TN_DO_EVALUATE, result, 0,
        0, tn_add_program(out->scope->db, code, TN_COUNT_OF(code), 1, 0));
}

static void emit_operation(tn_emitter *out, const tn_term *term, uint32_t result,
                           uint32_t first_temporary) {
    if (out->is_script && tn_opcode_reads(term->opcode)) {
        emit_script_read(out, term, result);
        return;
    }
    uint32_t registers[2] = {0, 0};
    for (uint32_t i = 0; i < 2 && term->operands[i]; i++) {
        registers[i] = emit_operand(out, term->operands[i], first_temporary);
        first_temporary += registers[i] == first_temporary;
    }
    // Fetch after evaluating both operands: one may suspend, and a fetched value lasts one tick.
    for (uint32_t i = 0; out->is_script && i < 2 && term->operands[i]; i++) {
        if (tn_uses_handles(term->operands[i]->type.type) && !tn_is_constant(term->operands[i])) {
            tn_emit_moves(out, first_temporary, registers[i], 1);
            tn_emit_instruction(out, TN_DO_FETCH, first_temporary, 0, 0, 0);
            registers[i] = first_temporary++;
        }
    }
    tn_emit_instruction(out, term->opcode, result, registers[0], registers[1], term->k);
    if (out->is_script && tn_opcode_makes_set(term->opcode)) {
        tn_emit_instruction(out, TN_DO_KEEP, result, 0, 0, 0);
    }
}

static void emit_logic(tn_emitter *out, const tn_term *term, uint32_t target) {
    tn_emit_term(out, term->operands[0], target);
    tn_opcode test = term->kind == TN_TERM_AND ? TN_DO_JUMP_UNLESS_TRUE : TN_DO_JUMP_UNLESS_FALSE;
    uint32_t short_circuit = tn_emit_instruction(out, test, target, 0, 0, 0);
    tn_emit_term(out, term->operands[1], target);
    tn_patch_jump(out, short_circuit);
}

static void emit_conditional(tn_emitter *out, const tn_term *term, uint32_t target) {
    tn_emit_term(out, term->operands[0], target);
    uint32_t unless_true = tn_emit_instruction(out, TN_DO_JUMP_UNLESS_TRUE, target, 0, 0, 0);
    tn_emit_term(out, term->operands[1], target);
    uint32_t done = tn_emit_instruction(out, TN_DO_JUMP, 0, 0, 0, 0);
    tn_patch_jump(out, unless_true);
    // If the condition has no value, propagate that to every register of the result.
    for (uint32_t i = 1; i < get_term_width(term); i++) {
        tn_emit_moves(out, target + i, target, 1);
    }
    uint32_t if_no_value = tn_emit_instruction(out, TN_DO_JUMP_IF_NO_VALUE, target, 0, 0, 0);
    tn_emit_term(out, term->operands[2], target);
    tn_patch_jump(out, done);
    tn_patch_jump(out, if_no_value);
}

static void emit_lerp(tn_emitter *out, const tn_term *term, uint32_t target) {
    uint32_t factor = emit_terms(out, term->operands, 3, target) - 1;
    for (uint32_t from = target, to = target + get_term_width(term); to < factor; from++, to++) {
        tn_emit_instruction(out, TN_DO_SUBTRACT, to, to, from, 0);
        tn_emit_instruction(out, TN_DO_MULTIPLY, to, to, factor, 0);
        tn_emit_instruction(out, TN_DO_ADD, from, from, to, 0);
    }
}

// ---- Vecs ----

// A single operand is used on both sides. Emits x last, since `target` may hold a scalar operand.
static void emit_elementwise(tn_emitter *out, const tn_term *term, uint32_t target) {
    const tn_term *left = term->operands[0];
    const tn_term *right = term->operands[1] ? term->operands[1] : left;
    uint32_t b = emit_operand(out, left, target);
    uint32_t c = term->operands[1] ? tn_emit_term_in_place(out, right, target + 3) : b;
    for (uint32_t i = 3; i-- > 0;) {
        tn_emit_instruction(out, term->opcode, target + i, b + (get_term_width(left) > 1 ? i : 0),
                            c + (get_term_width(right) > 1 ? i : 0), 0);
    }
}

static void emit_reduction(tn_emitter *out, uint32_t opcode, uint32_t first) {
    tn_emit_instruction(out, opcode, first, first, first + 1, 0);
    tn_emit_instruction(out, opcode, first, first, first + 2, 0);
}

static void emit_cross(tn_emitter *out, const tn_term *term, uint32_t target) {
    uint32_t b = emit_operand(out, term->operands[0], target + 4);
    uint32_t c = tn_emit_term_in_place(out, term->operands[1], target + 7);
    for (uint32_t i = 0; i < 3; i++) {
        tn_emit_instruction(out, TN_DO_MULTIPLY, target + i, b + (i + 1) % 3, c + (i + 2) % 3, 0);
        tn_emit_instruction(out, TN_DO_MULTIPLY, target + 3, b + (i + 2) % 3, c + (i + 1) % 3, 0);
        tn_emit_instruction(out, TN_DO_SUBTRACT, target + i, target + i, target + 3, 0);
    }
}

// Divides by the length, or by 1 where that is 0.
static void emit_normalize(tn_emitter *out, const tn_term *term, uint32_t target) {
    uint32_t v = tn_emit_term_in_place(out, term->operands[0], target);
    uint32_t length = target + 3;
    for (uint32_t i = 0; i < 3; i++) {
        tn_emit_instruction(out, TN_DO_MULTIPLY, length + i, v + i, v + i, 0);
    }
    emit_reduction(out, TN_DO_ADD, length);
    tn_emit_instruction(out, TN_DO_SQRT, length, length, 0, 0);
    tn_emit_instruction(out, TN_DO_CONSTANT, length + 1, 0, 0, tn_add_value(out->scope->db, 0));
    tn_emit_instruction(out, TN_DO_EQUAL, length + 1, length, length + 1, 0);
    tn_emit_instruction(out, TN_DO_ADD, length, length, length + 1, 0);
    for (uint32_t i = 0; i < 3; i++) {
        tn_emit_instruction(out, TN_DO_DIVIDE, target + i, v + i, length, 0);
    }
}

// ---- Calls and dispatch ----

// A function's register 0 is the return address. The next hold its arguments, then its result.
static void emit_call(tn_emitter *out, const tn_term *term, uint32_t target) {
    uint32_t operand_count = out->operands.count;
    uint32_t end = emit_terms(out, term->arguments, term->argument_count, target);
    out->operands.count = operand_count;
    if (term->kind == TN_TERM_CALL) {
        tn_emit_instruction(out, term->opcode, target, 0, 0, term->k);
        return;
    }
    tn_emit_moves(out, term->base + 1, target, end - target);
    tn_emit_instruction(out, TN_DO_CALL, term->base, 0, 0, term->k);
    if (term->waiting_callee) {
        tn_add_resume_point(out, term->waiting_callee->offset);
    }
    tn_emit_moves(out, target, term->base + 1, get_term_width(term));
}

void tn_emit_term(tn_emitter *out, const tn_term *term, uint32_t target) {
    uint32_t operand_count = out->operands.count;
    tn_use_registers(out, target, get_term_width(term));
    switch (term->kind) {
    case TN_TERM_CONSTANT:
        tn_emit_instruction(out, TN_DO_CONSTANT, target, 0, 0,
                            tn_add_value(out->scope->db, term->constant));
        break;
    case TN_TERM_OPERATION: emit_operation(out, term, target, target); break;
    case TN_TERM_AND:
    case TN_TERM_OR: emit_logic(out, term, target); break;
    case TN_TERM_CONDITIONAL: emit_conditional(out, term, target); break;
    case TN_TERM_LERP: emit_lerp(out, term, target); break;
    case TN_TERM_INHERITING:
        tn_emit_term(out, term->operands[0], target);
        out->inherited = target;
        tn_emit_term(out, term->operands[1], target + 1);
        tn_emit_moves(out, target, target + 1, 1);
        break;
    case TN_TERM_INHERITED:
        tn_emit_instruction(out, TN_DO_MOVE, target, out->inherited, 0, 0);
        break;
    case TN_TERM_TUPLE: emit_terms(out, term->arguments, term->argument_count, target); break;
    case TN_TERM_FIELD:
        tn_emit_moves(out, target, tn_emit_term_in_place(out, term->operands[0], target) + term->k,
                      get_term_width(term));
        break;
    case TN_TERM_ELEMENTWISE: emit_elementwise(out, term, target); break;
    case TN_TERM_REDUCTION:
        emit_elementwise(out, term, target);
        emit_reduction(out, term->k, target);
        break;
    case TN_TERM_CROSS: emit_cross(out, term, target); break;
    case TN_TERM_NORMALIZE: emit_normalize(out, term, target); break;
    case TN_TERM_LOCAL: tn_emit_moves(out, target, term->k, get_term_width(term)); break;
    case TN_TERM_CALL:
    case TN_TERM_FUNCTION: emit_call(out, term, target); break;
    }
    out->operands.count = operand_count;
}

void tn_emit_assignment(tn_emitter *out, const tn_term *term, uint32_t local,
                        uint32_t first_temporary) {
    if (term->kind == TN_TERM_OPERATION) {
        emit_operation(out, term, local, first_temporary);
        out->operands.count = 0;
    } else {
        uint32_t value_register =
            tn_emit_term_in_place(out, term, tn_is_constant(term) ? local : first_temporary);
        tn_emit_moves(out, local, value_register, get_term_width(term));
    }
}

static tn_text format_node(tn_arena *arena, const tn_node *node) {
    if (node->kind != TN_LIST) {
        return node->kind == TN_SCALAR ? tn_text_trim(tn_get_node_text(node)) : tn_make_text("");
    }
    size_t capacity = sizeof "[]";
    TN_EACH_CHILD (element, node) {
        capacity += element->kind == TN_SCALAR ? element->length + strlen(", ") : 0;
    }
    tn_writer writer = {tn_arena_allocate(arena, capacity), capacity, 0};
    tn_write(&writer, "[");
    TN_EACH_CHILD (element, node) {
        if (element->kind == TN_SCALAR) {
            tn_write(&writer, writer.length > 1 ? ", " : "");
            tn_write_text(&writer, tn_text_trim(tn_get_node_text(element)));
        }
    }
    tn_write(&writer, "]");
    return (tn_text){writer.buffer, writer.length};
}

uint32_t tn_emit_program(const tn_scope *scope, const tn_term *term, const tn_node *source) {
    if (!term) {
        return TENON_NONE;
    }
    tn_emitter out = {.scope = scope};
    tn_emit_term(&out, term, 0);
    TN_ASSERT(out.operands.count == 0 && out.resume_points.count == 0);
    tn_emit_instruction(&out, TN_DO_RETURN, 0, 0, 0, 0);
    if (out.register_count > TN_MAX_REGISTERS) {
        tn_error(scope->log, source->location,
                 "this expression is nested too deeply: split it between stats");
        return TENON_NONE;
    }
    // A literal constant or list has no `text`, because it was not parsed as an expression.
    tn_text text = term->text ? tn_make_text(term->text) : format_node(scope->arena, source);
    return tn_add_program(scope->db, out.code.data, out.code.count, out.register_count,
                          tn_add_string(scope->db, text));
}

// ---- Resume points ----

static bool has_variable_named(const tn_builder *db, uint32_t head, uint32_t name) {
    while (head != TENON_NONE && db->script_variables.data[head].name != name) {
        head = db->script_variables.data[head].next;
    }
    return head != TENON_NONE;
}

static void prepend_variable(const tn_scope *scope, uint32_t *head, const char *name,
                             tn_value_type type, uint32_t index) {
    tn_script_variable variable = {tn_add_string(scope->db, tn_make_text(name)), type.type,
                                   type.domain, index, *head};
    for (int occurrence = 2; has_variable_named(scope->db, *head, variable.name); occurrence++) {
        const char *numbered = tn_arena_format(scope->arena, "%s#%d", name, occurrence);
        variable.name = tn_add_string(scope->db, tn_make_text(numbered));
    }
    *head = TN_INTERN(scope->db, script_variables, &variable);
}

void tn_add_script_variable(const tn_scope *scope, uint32_t *head, const char *name,
                            tn_value_type type, uint32_t index) {
    // Either case is a compile error that is reported elsewhere.
    if (type.type > TN_HIT || index > TN_MAX_EFFECT_VALUES) {
        return;
    }
    if (type.type != TN_HIT) {
        prepend_variable(scope, head, name, type, index);
        return;
    }
    for (uint32_t offset = 0; offset < TN_HIT_WIDTH;) {
        tn_value_type field_type;
        const char *field = tn_get_hit_field(offset, &field_type);
        prepend_variable(scope, head, tn_arena_format(scope->arena, "%s.%s", name, field),
                         field_type, index + offset);
        offset += tn_get_type_width(field_type.type);
    }
}

void tn_add_resume_point(tn_emitter *out, uint32_t offset) {
    const tn_scope *scope = out->scope;
    tn_pending_resume_point point = {out->code.count, offset, out->locals};
    for (uint32_t i = 0; i < out->operands.count && i <= TN_MAX_EFFECT_VALUES; i++) {
        const tn_pending_operand *operand = &out->operands.data[i];
        if (operand->first_register != TENON_NONE) {
            tn_add_script_variable(scope, &point.variables, tn_arena_format(scope->arena, "#%u", i),
                                   operand->type, operand->first_register);
        }
    }
    TN_PUSH(scope->arena, out->resume_points, point);
}
