// Type-checks statements and emits their bytecode. A compile_ function that returns bool returns
// whether control can fall through.
#include "unit.h"

static bool compile_block(tn_unit *unit, const tn_statement *first);

static tn_emitter *get_emitter(const tn_unit *unit) {
    return &unit->routine->out;
}

static uint32_t emit_without_registers(const tn_unit *unit, uint32_t opcode, uint32_t k) {
    return tn_emit_instruction(get_emitter(unit), opcode, 0, 0, 0, k);
}

static void mark_line(const tn_unit *unit, uint32_t offset) {
    TN_PUSH(tn_get_scope(unit)->arena, unit->routine->marks,
            (tn_line_mark){get_emitter(unit)->code.count, offset});
}

// Returns the jump that is taken if `condition` is false.
static uint32_t emit_test(tn_unit *unit, const tn_term *condition) {
    uint32_t tested =
        condition ? tn_emit_term_in_place(get_emitter(unit), condition, unit->free_register) : 0;
    return tn_emit_instruction(get_emitter(unit), TN_DO_BRANCH, tested, 0, 0, 0);
}

static const tn_term *check_condition(const tn_unit *unit, const tn_statement *statement) {
    return statement->has_syntax_error ? nullptr
                                       : tn_check_typed(unit, statement->values[0], TN_BOOL_TYPE);
}

static void patch_jumps(const tn_unit *unit, const tn_ids *jumps) {
    TN_EACH (const uint32_t, jump, *jumps) {
        tn_patch_jump(get_emitter(unit), *jump);
    }
}

static bool compile_if(tn_unit *unit, const tn_statement *branch) {
    tn_ids exits = {};
    bool falls_through = false;
    for (; branch && branch->kind == TN_STATEMENT_IF; branch = branch->else_branch) {
        mark_line(unit, branch->offset);
        uint32_t skip = emit_test(unit, check_condition(unit, branch));
        falls_through |= compile_block(unit, branch->body);
        if (branch->else_branch) {
            TN_PUSH(tn_get_scope(unit)->arena, exits, emit_without_registers(unit, TN_DO_JUMP, 0));
        }
        tn_patch_jump(get_emitter(unit), skip);
    }
    falls_through |= !branch || compile_block(unit, branch->body);
    patch_jumps(unit, &exits);
    return falls_through;
}

// ---- Loops ----

typedef struct loop {
    const tn_statement *statement;
    uint32_t start;
    tn_ids exits;
    const tn_term *counter; // a local that is incremented by `step` in each iteration, or nullptr
    const tn_term *step;
} loop;

static void emit_loop_test(tn_unit *unit, loop *current_loop, const tn_term *condition) {
    if (!tn_is_constant(condition) || condition->constant == 0) {
        uint32_t jump = emit_test(unit, condition);
        TN_PUSH(tn_get_scope(unit)->arena, current_loop->exits, jump);
    }
}

static bool close_loop(tn_unit *unit, loop *current_loop) {
    tn_ids *outer = unit->breaks;
    unit->breaks = &current_loop->exits;
    compile_block(unit, current_loop->statement->body);
    unit->breaks = outer;
    mark_line(unit, current_loop->statement->offset);
    const tn_term *next = tn_make_binary_term(tn_get_scope(unit), TN_NUMBER_TYPE, TN_DO_ADD,
                                              current_loop->counter, current_loop->step);
    if (next) {
        tn_emit_assignment(get_emitter(unit), next, current_loop->counter->k, unit->free_register);
    }
    emit_without_registers(unit, TN_DO_LOOP, current_loop->start);
    patch_jumps(unit, &current_loop->exits);
    return current_loop->exits.count > 0;
}

static bool compile_while(tn_unit *unit, const tn_statement *statement) {
    loop current_loop = {.statement = statement, .start = get_emitter(unit)->code.count};
    emit_loop_test(unit, &current_loop, check_condition(unit, statement));
    return close_loop(unit, &current_loop);
}

// Evaluates `value` once, into a read-only local.
static const tn_term *store_in_local(tn_unit *unit, const tn_token *name, const tn_term *value) {
    tn_emit_temporary(unit, value);
    return tn_make_variable_term(
        unit, tn_declare_local(unit, name, TN_IN_LOOP, value ? value->type : TN_FAILED_TYPE));
}

// The same for a loop's implicit state, which only a snapshot knows by `name`.
static const tn_term *store_loop_state(tn_unit *unit, const char *name, const tn_term *value) {
    const tn_term *local = store_in_local(unit, nullptr, value);
    if (local) {
        tn_add_script_variable(tn_get_scope(unit), &get_emitter(unit)->locals, name, local->type,
                               local->k);
    }
    return local;
}

static const tn_term *check_step(const tn_unit *unit, const tn_syntax *step) {
    const tn_term *term = step ? tn_check_typed(unit, step, TN_NUMBER_TYPE)
                               : tn_make_constant_term(tn_get_scope(unit), TN_NUMBER_TYPE, 1);
    return !step || !term || (tn_is_constant(term) && term->constant != 0)
               ? term
               : tn_reject_expression(&unit->checker, step->start,
                                      "a loop's step must be a constant other than 0");
}

static bool compile_for(tn_unit *unit, const tn_statement *statement) {
    const tn_term *first = tn_check_typed(unit, statement->values[0], TN_NUMBER_TYPE);
    const tn_term *last = tn_check_typed(unit, statement->values[1], TN_NUMBER_TYPE);
    loop current_loop = {.statement = statement, .step = check_step(unit, statement->values[2])};
    current_loop.counter = store_in_local(unit, &statement->name, first);
    last = tn_is_constant(last) ? last : store_loop_state(unit, "#last", last);
    bool is_descending = current_loop.step && current_loop.step->constant < 0;
    current_loop.start = get_emitter(unit)->code.count;
    emit_loop_test(unit, &current_loop,
                   tn_make_binary_term(tn_get_scope(unit), TN_BOOL_TYPE, TN_DO_LESS_EQUAL,
                                       is_descending ? last : current_loop.counter,
                                       is_descending ? current_loop.counter : last));
    return close_loop(unit, &current_loop);
}

static bool compile_for_in(tn_unit *unit, const tn_statement *statement) {
    const tn_scope *scope = tn_get_scope(unit);
    const tn_term *list = tn_check_any(unit, statement->values[0]);
    if (list && list->type.type != TENON_POINTS && list->type.type != TENON_BODIES) {
        list = tn_reject_expression(&unit->checker, statement->values[0]->start,
                                    "expected a list of points or bodies, but this is %s",
                                    tn_describe_type(scope, list->type));
    }
    list = store_loop_state(unit, "#list", list);
    loop current_loop = {.statement = statement,
                         .step = tn_make_constant_term(scope, TN_NUMBER_TYPE, 1)};
    current_loop.counter =
        store_loop_state(unit, "#index", tn_make_constant_term(scope, TN_NUMBER_TYPE, 0));
    current_loop.start = get_emitter(unit)->code.count;
    emit_loop_test(unit, &current_loop,
                   tn_make_binary_term(scope, TN_BOOL_TYPE, TN_DO_LESS, current_loop.counter,
                                       list ? tn_make_count_term(scope, list) : nullptr));
    store_in_local(unit, &statement->name,
                   list ? tn_make_element_term(scope, list, current_loop.counter) : nullptr);
    return close_loop(unit, &current_loop);
}

static void emit_yield(const tn_unit *unit, const tn_statement *statement) {
    emit_without_registers(unit, TN_DO_YIELD, 0);
    tn_add_resume_point(get_emitter(unit), statement->offset);
}

static void compile_wait_until(tn_unit *unit, const tn_statement *statement) {
    uint32_t start = get_emitter(unit)->code.count;
    uint32_t exit_jump =
        emit_test(unit, tn_make_unary_term(tn_get_scope(unit), TN_BOOL_TYPE, TN_DO_NOT, 0,
                                           check_condition(unit, statement)));
    emit_yield(unit, statement);
    emit_without_registers(unit, TN_DO_LOOP, start);
    tn_patch_jump(get_emitter(unit), exit_jump);
}

// ---- Simple statements ----

static void compile_break(tn_unit *unit, const tn_statement *statement) {
    if (unit->breaks) {
        TN_PUSH(tn_get_scope(unit)->arena, *unit->breaks,
                emit_without_registers(unit, TN_DO_JUMP, 0));
    } else {
        tn_reject_expression(&unit->checker, statement->offset, "'break' must be inside a loop");
    }
}

static void emit_epilogue(const tn_unit *unit) {
    const tn_procedure *procedure = unit->routine->procedure;
    bool is_function = procedure && procedure->trigger == TN_ON_CALL;
    tn_emit_instruction(get_emitter(unit), is_function ? TN_DO_COME_BACK : TN_DO_FINISH,
                        is_function ? unit->routine->base : 0, 0, 0, 0);
}

static void compile_return(tn_unit *unit, const tn_statement *statement) {
    tn_value_type result = unit->routine->result;
    bool has_value = statement->values[0] || statement->body;
    if (has_value && result.type == TN_VOID) {
        tn_reject_expression(&unit->checker, statement->offset,
                             "only a function that gives its result's type can return a value");
    } else if (has_value) {
        const tn_term *value = tn_check_right_side(unit, statement, &result);
        if (value) {
            tn_emit_moves(get_emitter(unit), unit->routine->base + 1,
                          tn_emit_term_in_place(get_emitter(unit), value, unit->free_register),
                          tn_get_register_width(result));
        }
    } else if (result.type < TN_VOID) {
        tn_reject_expression(&unit->checker, statement->offset, "this function must return %s",
                             tn_describe_type(tn_get_scope(unit), result));
    }
    emit_epilogue(unit);
}

static void emit_unary_call(tn_unit *unit, tn_script_opcode opcode, const tn_term *argument) {
    tn_emit_temporary(unit, tn_make_call_term(tn_get_scope(unit), TN_SIMPLE_TYPE(TN_VOID), opcode,
                                              0, &argument, 1));
}

static bool compile_stop(tn_unit *unit, const tn_statement *statement) {
    bool is_self = !statement->values[0] && !statement->body;
    emit_unary_call(unit, TN_DO_STOP,
                    is_self ? tn_make_self_term(unit)
                            : tn_check_right_side(unit, statement, &TN_SIMPLE_TYPE(TENON_EFFECT)));
    return !is_self;
}

static void compile_goto(const tn_unit *unit, const tn_token *name) {
    uint32_t state = tn_names_find(&unit->states, name->text);
    if (state == TENON_NONE) {
        tn_report_unknown_name(tn_get_scope(unit),
                               tn_get_offset_location(&unit->checker, name->offset), "state",
                               name->text, tn_find_nearest_name(&unit->states, name->text));
    }
    emit_without_registers(unit, TN_DO_GOTO, state + 1);
}

static void compile_call(tn_unit *unit, const tn_syntax *call) {
    const tn_term *term = tn_check_any(unit, call);
    if (term && term->kind != TN_TERM_FUNCTION && term->type.type != TN_VOID) {
        tn_reject_expression(&unit->checker, call->start, "the result of '%.*s' is not used",
                             TN_QUOTED(call->token.text));
    }
    tn_emit_temporary(unit, term);
}

static bool compile_simple(tn_unit *unit, const tn_statement *statement) {
    switch (statement->kind) {
    case TN_STATEMENT_ASSIGN: tn_compile_assignment(unit, statement); break;
    case TN_STATEMENT_CALL: compile_call(unit, statement->values[0]); break;
    case TN_STATEMENT_RETURN: compile_return(unit, statement); return false;
    case TN_STATEMENT_BREAK: compile_break(unit, statement); return false;
    case TN_STATEMENT_STOP: return compile_stop(unit, statement);
    case TN_STATEMENT_YIELD: emit_yield(unit, statement); break;
    case TN_STATEMENT_WAIT:
        emit_unary_call(unit, TN_DO_WAIT,
                        tn_check_typed(unit, statement->values[0], TN_NUMBER_TYPE));
        tn_add_resume_point(get_emitter(unit), statement->offset);
        break;
    case TN_STATEMENT_WAIT_UNTIL: compile_wait_until(unit, statement); break;
    case TN_STATEMENT_GOTO: compile_goto(unit, &statement->name); break;
    default: tn_emit_temporary(unit, tn_check_event_statement(unit, statement)); break;
    }
    return true;
}

// Runs `compile` in a new lexical scope.
static bool compile_scoped(tn_unit *unit, const tn_statement *statement,
                           bool (*compile)(tn_unit *, const tn_statement *)) {
    uint32_t first_local = unit->first_local_of_block;
    uint32_t free_register = unit->free_register;
    uint32_t outer_locals = get_emitter(unit)->locals;
    unit->first_local_of_block = unit->locals.count;
    bool falls_through = compile(unit, statement);
    unit->locals.count = unit->first_local_of_block;
    unit->first_local_of_block = first_local;
    unit->free_register = free_register;
    get_emitter(unit)->locals = outer_locals;
    return falls_through;
}

static bool compile_statement(tn_unit *unit, const tn_statement *statement) {
    mark_line(unit, statement->offset);
    switch (statement->kind) {
    case TN_STATEMENT_VAR: tn_compile_var(unit, statement); return true;
    case TN_STATEMENT_IF: return compile_if(unit, statement);
    case TN_STATEMENT_WHILE: return compile_while(unit, statement);
    case TN_STATEMENT_FOR: return compile_scoped(unit, statement, compile_for);
    case TN_STATEMENT_FOR_IN: return compile_scoped(unit, statement, compile_for_in);
    default: return !statement->has_syntax_error && compile_simple(unit, statement);
    }
}

static bool compile_statements(tn_unit *unit, const tn_statement *first) {
    bool falls_through = true;
    for (const tn_statement *statement = first; statement; statement = statement->next) {
        falls_through &= compile_statement(unit, statement);
    }
    return falls_through;
}

static bool compile_block(tn_unit *unit, const tn_statement *first) {
    return compile_scoped(unit, first, compile_statements);
}

void tn_compile_routine(tn_unit *unit) {
    tn_routine_builder *routine = unit->routine;
    TN_ASSERT(routine->compile_state == TN_COMPILING);
    const tn_procedure *procedure = routine->procedure;
    routine->out = (tn_emitter){.scope = tn_get_scope(unit),
                                .register_count = routine->base,
                                .is_script = true,
                                .locals = TENON_NONE};
    unit->locals.count = unit->first_local_of_block = 0;
    unit->free_register = routine->base + (procedure && procedure->trigger == TN_ON_CALL);
    mark_line(unit, procedure ? procedure->name.offset : 0);
    for (uint32_t i = 0; procedure && i < procedure->parameters.count; i++) {
        tn_declare_local(unit, &procedure->parameters.data[i].name, TN_IN_REGISTERS,
                         routine->formals[i].type);
    }
    bool falls_through =
        compile_statements(unit, procedure ? procedure->body : unit->syntax_tree.variables);
    if (procedure && falls_through && routine->result.type < TN_VOID) {
        tn_reject_expression(
            &unit->checker, procedure->end, "'%.*s' can get here without returning %s",
            TN_QUOTED(procedure->name.text), tn_describe_type(tn_get_scope(unit), routine->result));
    }
    emit_epilogue(unit);
}
