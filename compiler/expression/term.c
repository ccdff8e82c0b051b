#include "term.h"

#include "runtime/vm/machine.h"

const tn_term *tn_make_compound_term(const tn_scope *scope, tn_term term, uint32_t operand_count) {
    TN_ASSERT(operand_count <= TN_COUNT_OF(term.operands));
    term.height = 1;
    for (uint32_t i = 0; i < operand_count; i++) {
        const tn_term *operand = term.operands[i];
        if (!operand) {
            return nullptr;
        }
        term.height = operand->height >= term.height ? operand->height + 1 : term.height;
    }
    return tn_arena_copy(scope->arena, &term, sizeof term);
}

const tn_term *tn_make_constant_term(const tn_scope *scope, tn_value_type type, double constant) {
    return tn_make_compound_term(
        scope, (tn_term){.kind = TN_TERM_CONSTANT, .type = type, .constant = constant}, 0);
}

const tn_term *tn_make_read_term(const tn_scope *scope, tn_value_type type, tn_opcode opcode,
                                 uint32_t k) {
    return tn_make_compound_term(
        scope, (tn_term){.kind = TN_TERM_OPERATION, .type = type, .opcode = opcode, .k = k}, 0);
}

static const tn_term *attach_arguments(const tn_scope *scope, tn_term call,
                                       const tn_term *const *arguments, uint32_t count) {
    const tn_term **copies = TN_NEW(scope->arena, const tn_term *, count + 1);
    call.height = 1;
    call.arguments = copies;
    call.argument_count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (!arguments[i]) {
            return nullptr;
        }
        copies[i] = arguments[i];
        call.height = copies[i]->height >= call.height ? copies[i]->height + 1 : call.height;
    }
    return tn_arena_copy(scope->arena, &call, sizeof call);
}

const tn_term *tn_make_call_term(const tn_scope *scope, tn_value_type type, tn_script_opcode opcode,
                                 uint32_t k, const tn_term *const *arguments, uint32_t count) {
    tn_term call = {.kind = TN_TERM_CALL, .type = type, .opcode = (tn_opcode)opcode, .k = k};
    return attach_arguments(scope, call, arguments, count);
}

const tn_term *tn_make_tuple_term(const tn_scope *scope, tn_value_type type,
                                  const tn_term *const *components) {
    return attach_arguments(scope, (tn_term){.kind = TN_TERM_TUPLE, .type = type}, components,
                            tn_get_register_width(type));
}

const tn_term *tn_make_filled_term(const tn_scope *scope, tn_value_type type, double number) {
    const tn_term *components[TN_HIT_WIDTH];
    for (uint32_t i = 0; i < TN_COUNT_OF(components); i++) {
        components[i] =
            i > 0 ? components[0] : tn_make_constant_term(scope, TN_NUMBER_TYPE, number);
    }
    return tn_make_tuple_term(scope, type, components);
}

const tn_term *tn_make_field_term(const tn_scope *scope, tn_value_type type, const tn_term *owner,
                                  uint32_t offset) {
    return tn_make_compound_term(
        scope, (tn_term){.kind = TN_TERM_FIELD, .type = type, .k = offset, .operands = {owner}}, 1);
}

// Evaluates the instruction on the runtime's VM, so that folding can't change a result.
static double fold_operation(const tn_scope *scope, const tn_term *term) {
    const tn_instruction code[] = {{(uint8_t)term->opcode, 0, 0, 1, term->k},
                                   {.opcode = TN_DO_RETURN}};
    double registers[] = {term->operands[0]->constant,
                          term->operands[1] ? term->operands[1]->constant : 0};
    tenon_db view = tn_get_builder_view(scope->db);
    view.code.data = code;
    tenon_allocator allocator = tn_make_arena_allocator(scope->arena);
    tn_memory memory = {allocator.reallocate, allocator.context};
    tn_machine machine = {.heap = {&view, &memory, {0}}};
    tn_execute_expression(&machine, 0, 0, registers);
    if (term->type.type == TENON_FLAGS && registers[0] < 0) {
        tn_list result = tn_heap_get_set(&machine.heap, registers[0]);
        return tn_add_list(scope->db, TN_LIST_OF_MEMBERS, result.data, result.count);
    }
    return registers[0];
}

static const tn_term *make_operation_term(const tn_scope *scope, tn_term term,
                                          uint32_t operand_count) {
    term.kind = TN_TERM_OPERATION;
    bool is_constant =
        tn_is_constant(term.operands[0]) && tn_is_constant(term.operands[operand_count - 1]);
    double constant = is_constant ? fold_operation(scope, &term) : TN_NO_VALUE;
    return isnan(constant) ? tn_make_compound_term(scope, term, operand_count)
                           : tn_make_constant_term(scope, term.type, constant);
}

const tn_term *tn_make_unary_term(const tn_scope *scope, tn_value_type type, tn_opcode opcode,
                                  uint32_t k, const tn_term *operand) {
    return make_operation_term(
        scope, (tn_term){.type = type, .opcode = opcode, .k = k, .operands = {operand}}, 1);
}

const tn_term *tn_make_binary_term(const tn_scope *scope, tn_value_type type, tn_opcode opcode,
                                   const tn_term *left, const tn_term *right) {
    return make_operation_term(
        scope, (tn_term){.type = type, .opcode = opcode, .operands = {left, right}}, 2);
}
