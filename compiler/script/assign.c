// Variable declarations, and assignments to variables and state stats.
#include "unit.h"

static void report_redeclaration(const tn_unit *unit, const tn_token *name, const char *first) {
    tn_reject_expression(&unit->checker, name->offset, "there is already a %s '%.*s'", first,
                         TN_QUOTED(name->text));
}

tn_storage_location tn_declare_local(tn_unit *unit, const tn_token *name, tn_storage storage,
                                     tn_value_type type) {
    tn_storage_location location = {storage, unit->free_register, type};
    unit->free_register += tn_get_register_width(type);
    tn_use_registers(&unit->routine->out, location.index, tn_get_register_width(type));
    // Past the limit the routine is rejected anyway, and more names would only slow each lookup.
    if (!name || !tn_is_token_present(name) || location.index > 4 * TN_MAX_REGISTERS) {
        return location;
    }
    for (uint32_t i = unit->first_local_of_block; i < unit->locals.count; i++) {
        if (tn_is_same_name(name->text, unit->locals.data[i].name)) {
            report_redeclaration(unit, name, "variable");
        }
    }
    TN_PUSH(tn_get_scope(unit)->arena, unit->locals,
            (tn_local){tn_fold_unit_name(unit, name->text), location});
    tn_add_script_variable(tn_get_scope(unit), &unit->routine->out.locals,
                           tn_fold_unit_name(unit, name->text), type, location.index);
    return location;
}

static tn_storage_location declare_value(tn_unit *unit, const tn_token *name, tn_value_type type) {
    tn_arena *arena = tn_get_scope(unit)->arena;
    tn_storage_location location = {TN_IN_VALUES, unit->effect->value_count, type};
    uint32_t id = tn_names_add(arena, &unit->variables, name->text, 0);
    if (id < unit->variable_locations.count) {
        report_redeclaration(unit, name,
                             unit->variable_locations.data[id].storage == TN_IN_PARAM ? "parameter"
                                                                                      : "variable");
        return location;
    }
    TN_PUSH(arena, unit->variable_locations, location);
    tn_add_script_variable(tn_get_scope(unit), &unit->effect->variables,
                           tn_fold_unit_name(unit, name->text), type, location.index);
    unit->effect->value_count += tn_get_register_width(type);
    if (location.index <= TN_MAX_EFFECT_VALUES &&
        unit->effect->value_count > TN_MAX_EFFECT_VALUES) {
        tn_reject_expression(&unit->checker, name->offset,
                             "an effect's parameters and variables can hold at most %d numbers",
                             TN_MAX_EFFECT_VALUES);
    }
    return location;
}

const tn_term *tn_check_right_side(tn_unit *unit, const tn_statement *statement,
                                   const tn_value_type *type) {
    if (statement->has_syntax_error) {
        return nullptr;
    }
    if (!statement->body) {
        return type ? tn_check_typed(unit, statement->values[0], *type)
                    : tn_check_any(unit, statement->values[0]);
    }
    const tn_term *spawn = tn_check_event_statement(unit, statement->body);
    return type && !tn_has_failed(*type)
               ? tn_require_type(&unit->checker, &(tn_syntax){.start = statement->body->offset},
                                 spawn, *type)
               : spawn;
}

static void emit_store(tn_unit *unit, tn_storage_location location, const tn_term *value) {
    tn_emitter *out = &unit->routine->out;
    if (location.storage == TN_IN_REGISTERS) {
        tn_emit_assignment(out, value, location.index, unit->free_register);
        return;
    }
    uint32_t from = tn_emit_term_in_place(out, value, unit->free_register);
    if (location.storage != TN_IN_VALUES) {
        tn_emit_instruction(out,
                            location.storage == TN_IN_PARAM ? TN_DO_SET_PARAM : TN_DO_SET_MOTION,
                            from, 0, 0, location.index);
        return;
    }
    for (uint32_t i = 0; i < tn_get_register_width(location.type); i++) {
        tn_emit_instruction(out, TN_DO_SET_VALUE, from + i, 0, 0, location.index + i);
    }
}

void tn_compile_var(tn_unit *unit, const tn_statement *var) {
    bool has_type = tn_is_token_present(&var->type);
    tn_value_type type = tn_read_type(unit, &var->type);
    const tn_term *value = var->values[0] || var->body
                               ? tn_check_right_side(unit, var, has_type ? &type : nullptr)
                               : tn_make_default_term(unit, type);
    if (value && value->type.type == TN_VOID) {
        value = tn_reject_expression(&unit->checker, var->offset, "this call has no result");
    }
    type = value ? value->type : type;
    if (unit->routine->procedure) {
        tn_emit_temporary(unit, value);
        tn_declare_local(unit, &var->name, TN_IN_REGISTERS, type);
    } else if (tn_is_token_present(&var->name)) {
        tn_storage_location location = declare_value(unit, &var->name, type);
        if (value) {
            emit_store(unit, location, value);
        }
    }
}

// ---- Assignment ----

static bool find_storage_location(const tn_unit *unit, const tn_syntax *target,
                                  tn_storage_location *location) {
    if (target->kind == TN_SYNTAX_MEMBER) {
        return tn_is_builtin(unit, target->first, "self") &&
               tn_find_motion(target->token.text, location);
    }
    return target->kind == TN_SYNTAX_ATOM && target->token.kind == TN_TOKEN_NAME &&
           tn_find_variable(unit, target->token.text, location);
}

// `v.y = value` is `v = vec(v.x, value, v.z)`, with the value first since it may wait.
static void assign_component(tn_unit *unit, const tn_statement *assignment, tn_storage_location vec,
                             uint32_t component) {
    const tn_scope *scope = tn_get_scope(unit);
    uint32_t free_register = unit->free_register;
    tn_emit_temporary(unit, tn_check_right_side(unit, assignment, &TN_NUMBER_TYPE));
    tn_storage_location value = tn_declare_local(unit, nullptr, TN_IN_REGISTERS, TN_NUMBER_TYPE);
    const tn_term *parts[3];
    for (uint32_t i = 0; i < 3; i++) {
        parts[i] = i == component ? tn_make_variable_term(unit, value)
                                  : tn_make_field_term(scope, TN_NUMBER_TYPE,
                                                       tn_make_variable_term(unit, vec), i);
    }
    emit_store(unit, vec, tn_make_tuple_term(scope, vec.type, parts));
    unit->free_register = free_register;
}

// `read` is the term that reads the target.
static void assign_stat(tn_unit *unit, const tn_statement *assignment, const tn_term *read) {
    const tn_syntax *target = assignment->values[1];
    tn_opcode reads = read->kind == TN_TERM_OPERATION ? read->opcode : TN_DO_RETURN;
    if (reads != TN_DO_READ_OWN && reads != TN_DO_READ_HOST && reads != TN_DO_READ_WEARER) {
        tn_reject_expression(
            &unit->checker, target->start,
            "this can't be assigned: a script sets its variables, parameters and motion, and "
            "state stats of its part, host or wearer");
        return;
    }
    if (!tn_get_scope(unit)->db->stat_traits.data[read->k].is_state) {
        tn_reject_expression(
            &unit->checker, target->token.offset,
            "'%.*s' can't be assigned: a script writes only stats with 'state: true'",
            TN_QUOTED(target->token.text));
        return;
    }
    const tn_term *value = tn_check_right_side(unit, assignment, &read->type);
    tn_script_opcode writes = reads == TN_DO_READ_OWN    ? TN_DO_WRITE_OWN
                              : reads == TN_DO_READ_HOST ? TN_DO_WRITE_HOST
                                                         : TN_DO_WRITE_WEARER;
    tn_emit_temporary(unit, tn_make_call_term(tn_get_scope(unit), TN_SIMPLE_TYPE(TN_VOID), writes,
                                              read->k, &value, 1));
}

void tn_compile_assignment(tn_unit *unit, const tn_statement *assignment) {
    const tn_syntax *target = assignment->values[1];
    const tn_term *read = tn_check_any(unit, target);
    tn_storage_location location;
    if (!read) {
        return;
    }
    bool is_whole = find_storage_location(unit, target, &location);
    bool is_component = !is_whole && target->kind == TN_SYNTAX_MEMBER &&
                        find_storage_location(unit, target->first, &location) &&
                        location.type.type == TENON_VEC;
    if (!is_whole && !is_component) {
        assign_stat(unit, assignment, read);
    } else if (location.storage == TN_IN_LOOP) {
        tn_reject_expression(&unit->checker, target->start, "a loop's variable can't be assigned");
    } else if (is_component) {
        assign_component(unit, assignment, location, read->k);
    } else {
        const tn_term *value = tn_check_right_side(unit, assignment, &location.type);
        if (value) {
            emit_store(unit, location, value);
        }
    }
}
