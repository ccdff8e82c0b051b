// Host calls on effects: spawning, events, parameters and motion.
#include "../base/hash.h"
#include "../stats/outcome.h"
#include "effects.h"

// Reads an event's arguments from the registers that follow the instruction's own.
static const tn_event *gather_arguments(const tn_call *call, tn_datum data[TENON_MAX_ARGUMENTS]) {
    const tenon_db *db = tn_get_runner_db(call->runner);
    const tn_event *event = &db->events.data[call->k];
    const double *next = call->registers + tn_get_opcode_info(call->opcode).span;
    for (uint32_t i = 0; i < event->argument_count; i++) {
        const tn_argument *argument = &db->arguments.data[event->first_argument + i];
        data[i] =
            (tn_datum){tn_get_string(db, argument->name), {argument->type, argument->domain}, {0}};
        for (uint32_t j = 0; j < tn_get_type_width(argument->type); j++) {
            data[i].data[j] = *next++;
        }
    }
    tn_charge_steps(call, TN_STEPS_FOR_CALL);
    return event;
}

// A new effect's parameter expressions are evaluated immediately.
static void charge_for_params(const tn_call *call, uint32_t definition) {
    const tenon_db *db = tn_get_runner_db(call->runner);
    for (uint32_t i = 0; i < tn_get_param_count(db, definition); i++) {
        const tn_param *param = tn_get_effect_param(db, definition, i);
        for (uint32_t j = 0; j < tn_get_type_width(param->type); j++) {
            tn_charge_steps(
                call,
                db->programs.data[j == 0 ? param->program : param->vec_programs[j - 1]].count);
        }
    }
}

static tn_fault spawn_effect(const tn_call *call) {
    tn_datum params[TENON_MAX_ARGUMENTS];
    const tn_event *event = gather_arguments(call, params);
    tn_spawn_parameters spawn = {.definition = event->effect,
                                 .actor = tn_get_caller(call)->actor,
                                 .part = tn_get_caller(call)->part,
                                 .spawner = call->effect,
                                 .motion = call->registers,
                                 .params = params,
                                 .param_count = event->argument_count};
    uint32_t id = TENON_NONE;
    TN_TRY_FAULT(tn_acquire_command_budget(call->runner, call->effect, 0));
    TN_TRY_FAULT(tn_start_effect(call->runner, &spawn, &id));
    charge_for_params(call, event->effect);
    tn_refresh_usage(call->runner, tn_get_caller(call))->message_count++; // its TN_MESSAGE_BEGIN
    call->registers[0] = tn_id_to_handle(id);
    return TN_NO_FAULT;
}

static tn_fault send_event(const tn_call *call) {
    tn_datum arguments[TENON_MAX_ARGUMENTS];
    const tn_event *event = gather_arguments(call, arguments);
    tn_queued_message message = {TN_MESSAGE_TO_EFFECT, tn_handle_to_id(call->registers[0]),
                                 event->name, event->argument_count};
    if (!tn_find_instance(call->runner, message.target)) {
        return TN_NO_FAULT;
    }
    TN_TRY_FAULT(tn_acquire_message_budget(call->runner, call->effect));
    return tn_convert_to_fault(tn_enqueue_message(call->runner, message, arguments));
}

static tn_fault emit_event(const tn_call *call) {
    tenon_runner *runner = call->runner;
    tn_datum arguments[TENON_MAX_ARGUMENTS];
    const tn_event *event = gather_arguments(call, arguments);
    TN_TRY_FAULT(tn_acquire_command_budget(runner, call->effect, event->argument_count));
    tn_add_command(runner, TENON_COMMAND_EMIT, tn_get_caller(call))->subject =
        tn_get_string(tn_get_runner_db(runner), event->name);
    for (uint32_t i = 0; i < event->argument_count; i++) {
        tn_add_command_argument(runner, arguments[i]);
    }
    return TN_NO_FAULT;
}

static tn_fault get_param(const tn_call *call) {
    tn_instance *effect = tn_get_caller(call);
    const tn_param *param =
        tn_get_effect_param(tn_get_runner_db(call->runner), effect->definition, call->k);
    TN_TRY_STATUS(tn_update_params(call->runner, effect));
    for (uint32_t i = 0; i < tn_get_type_width(param->type); i++) {
        call->registers[i] = effect->values[param->slot + i];
    }
    return TN_NO_FAULT;
}

// Each effect has its own random stream, so its results don't depend on other effects' calls.
static double draw_random_number(const tn_call *call, double low, double high) {
    tn_instance *effect = tn_get_caller(call);
    uint32_t key[] = {effect->id, effect->random_count++};
    double fraction =
        (double)(tn_hash(key, sizeof key, call->runner->options.seed) >> 11) * 0x1p-53;
    return tn_normalize_number(low + (high - low) * fraction);
}

static tn_fault launch_effect(const tn_call *call) {
    tenon_runner *runner = call->runner;
    tn_instance *effect = tn_get_caller(call);
    tn_vec3 position = tn_get_motion(runner, effect, TN_POSITION);
    if (!tn_vec3_is_finite(position)) {
        return TN_FAULT_NO_VALUE;
    }
    if (!(effect->flags & TN_IS_IN_PROJECTILES) &&
        !TN_APPEND(&runner->memory, runner->projectiles, effect->id)) {
        return TN_FAULT_MEMORY;
    }
    effect->forward = tn_get_motion(runner, effect, TN_FORWARD);
    effect->projectile = tn_load_projectile(call, position, call->registers);
    effect->flags |= TN_PINNED | TN_IS_FLYING | TN_IS_IN_PROJECTILES;
    return TN_NO_FAULT;
}

// Handles the opcodes whose argument is an effect handle.
static tn_fault call_on_effect_handle(const tn_call *call) {
    tenon_runner *runner = call->runner;
    tn_ref ref = tn_find_instance(runner, tn_handle_to_id(call->registers[0]));
    if (call->opcode == TN_DO_IS_STOPPED) {
        call->registers[0] = ref == 0;
    } else if (!ref) {
        return call->opcode == TN_DO_STOP ? TN_NO_FAULT : TN_FAULT_NO_EFFECT;
    } else if (call->opcode == TN_DO_STOP) {
        tn_stop_effect(runner, ref);
    } else if (call->opcode == TN_DO_GET_STATE) {
        call->registers[0] = tn_get_state_name(runner, tn_get_instance(runner, ref));
    } else {
        tn_store_vec_registers(tn_get_motion(runner, tn_get_instance(runner, ref), call->k),
                               call->registers);
    }
    return TN_NO_FAULT;
}

tn_fault tn_call_effects(const tn_call *call) {
    tn_value_heap *value_heap = &call->runner->value_heap;
    double *registers = call->registers;
    tn_instance *caller = tn_get_caller(call);
    switch (call->opcode) {
    case TN_DO_SPAWN: return tn_call_with_stats(call, spawn_effect);
    case TN_DO_SEND: return send_event(call);
    case TN_DO_EMIT: return emit_event(call);
    case TN_DO_GET_PARAM: return tn_call_with_stats(call, get_param);
    case TN_DO_LAUNCH: return launch_effect(call);
    case TN_DO_KEEP:
        return tn_convert_to_fault(tn_value_heap_copy(value_heap, value_heap->heap, registers));
    case TN_DO_FETCH: registers[0] = tn_value_heap_resolve(value_heap, registers[0]); break;
    case TN_DO_SET_PARAM: tn_assign_param(call->runner, caller, call->k, registers); break;
    case TN_DO_RANDOM: registers[0] = draw_random_number(call, registers[0], registers[1]); break;
    case TN_DO_SELF: registers[0] = tn_id_to_handle(caller->id); break;
    case TN_DO_SPAWNER: registers[0] = tn_id_to_handle(caller->spawner); break;
    case TN_DO_HOLDER:
        registers[0] = tn_id_to_handle(tn_get_actor(call->runner, caller)->holder);
        break;
    case TN_DO_SET_MOTION: tn_set_motion(caller, call->k, tn_vec3_load(registers)); break;
    case TN_DO_HALT:
        if (caller->flags & TN_IS_FLYING) {
            caller->flags &= (uint8_t)~TN_IS_FLYING;
            caller->projectile.velocity = (tn_vec3){0, 0, 0};
        }
        break;
    default: return call_on_effect_handle(call);
    }
    return TN_NO_FAULT;
}
