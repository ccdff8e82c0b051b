// Host calls on the effect's assembly: reading stats, writing state stats and detaching parts.
#include "../base/error.h"
#include "../database/db.h"
#include "../stats/outcome.h"
#include "../stats/targets.h"
#include "effects.h"

static tenon_status evaluate_for_script(const tn_call *call) {
    tn_actor *actor = tn_get_actor(call->runner, tn_get_caller(call));
    tn_charge_steps(call, tn_get_runner_db(call->runner)->programs.data[call->k].count);
    TN_TRY(tn_resolve_actor(actor));
    TN_TRY(
        tn_evaluate_program(actor->outcome, tn_get_caller(call)->part, call->k, call->registers));
    return call->opcode == TN_DO_EVALUATE_HANDLE
               ? tn_value_heap_copy(&call->runner->value_heap, &actor->outcome->machine.heap,
                                    call->registers)
               : TENON_OK;
}

static tenon_status find_limit(const tn_call *call, uint32_t part, uint32_t program,
                               double *limit) {
    tn_actor *actor = tn_get_actor(call->runner, tn_get_caller(call));
    if (program == TENON_NONE) {
        return TENON_OK;
    }
    tn_charge_steps(call, tn_get_runner_db(call->runner)->programs.data[program].count);
    TN_TRY(tn_resolve_actor(actor));
    return tn_evaluate_program(actor->outcome, part, program, limit);
}

// Clamps the instance value itself. Otherwise subtracting at the minimum would accumulate a hidden
// deficit.
static tenon_status clamp_instance_value(const tn_call *call, uint32_t part, double *number) {
    const tenon_db *db = tn_get_runner_db(call->runner);
    double min = db->stats.data[call->k].min;
    double max = db->stats.data[call->k].max;
    TN_TRY(find_limit(call, part, db->stat_traits.data[call->k].min_program, &min));
    TN_TRY(find_limit(call, part, db->stat_traits.data[call->k].max_program, &max));
    *number = *number < min ? min : *number;
    *number = *number > max ? max : *number;
    return TENON_OK;
}

// A write to a missing host or wearer is a no-op.
static tenon_status write_state(const tn_call *call) {
    tenon_runner *runner = call->runner;
    const tn_instance *effect = tn_get_caller(call);
    tenon_assembly *assembly = &tn_get_actor(runner, effect)->assembly;
    uint32_t part = call->opcode == TN_DO_WRITE_OWN ? effect->part
                    : call->opcode == TN_DO_WRITE_HOST
                        ? assembly->parts.data[effect->part].host
                        : tn_get_wearer(assembly->parts.data, effect->part);
    if (part == TENON_NONE) {
        return TENON_OK;
    }
    tn_datum datum = {
        "", tn_get_db_stat_type(tn_get_runner_db(runner), call->k), {call->registers[0]}};
    TN_TRY(datum.type.type == TENON_NUMBER ? clamp_instance_value(call, part, datum.data)
                                           : TENON_OK);
    const tn_instance_value *instance_value = tn_find_instance_value(assembly, part, call->k);
    if (instance_value && instance_value->value == datum.data[0] &&
        !tn_uses_handles(datum.type.type)) {
        return TENON_OK;
    }
    tenon_value value = tn_value_heap_export(&runner->value_heap, &datum);
    TN_TRY(tenon_own_set(assembly, part, call->k, &value));
    tn_charge_steps(call, TN_STEPS_FOR_CALL + assembly->parts.count);
    if (tn_uses_handles(value.type)) {
        tn_charge_steps(call,
                        assembly->instance_values.count / 8 + tn_count_text_copy_steps(assembly));
    }
    tn_get_actor(runner, effect)->last_write_tick = runner->tick_count;
    tn_mark_actor_dirty(runner, effect->actor);
    return TENON_OK;
}

// Stores the path of a part, or with TENON_NONE the text of the whole assembly.
static tenon_status store_assembly_text(tn_value_heap *value_heap, const tenon_assembly *assembly,
                                        uint32_t part, double *handle) {
    void *text = NULL;
    size_t length = 0;
    for (int pass = 0; pass < 2; pass++) {
        TN_TRY(pass == 0 ? TENON_OK : tn_value_heap_add(value_heap, length / 4 + 1, &text, handle));
        if (part == TENON_NONE) {
            tenon_assembly_format(assembly, text, text ? length + 1 : 0, &length);
        } else {
            tenon_part_path(assembly, part, text, text ? length + 1 : 0, &length);
        }
    }
    return TENON_OK;
}

static tn_fault detach_script_part(const tn_call *call, const tenon_assembly *assembly,
                                   uint32_t part) {
    tenon_runner *runner = call->runner;
    tn_datum path = {.name = "path", .type = {TENON_TEXT, 0}};
    tn_datum text = {.name = "assembly", .type = {TENON_TEXT, 0}};
    tn_charge_steps(call, TN_STEPS_FOR_EDIT * assembly->parts.count);
    TN_TRY_STATUS(tenon_assembly_copy(runner->edited, assembly, TENON_ROOT));
    tenon_status status = tenon_detach(runner->edited, part, runner->dropped, NULL);
    if (status != TENON_OK) {
        return status == TENON_OUT_OF_MEMORY ? TN_FAULT_MEMORY : TN_FAULT_LOCKED;
    }
    TN_TRY_STATUS(store_assembly_text(&runner->value_heap, assembly, part, path.data));
    TN_TRY_STATUS(store_assembly_text(&runner->value_heap, runner->dropped, TENON_NONE, text.data));
    TN_TRY_FAULT(tn_acquire_command_budget(runner, call->effect, 2));
    // Copied for the command, because an effect that detaches its own part moves to a retained
    // actor.
    tn_instance before = *tn_get_caller(call);
    TN_TRY_STATUS(tenon_actor_set_assembly(runner, before.actor, runner->edited));
    tn_add_command(runner, TENON_COMMAND_DETACH, &before);
    tn_add_command_argument(runner, path);
    tn_add_command_argument(runner, text);
    return TN_NO_FAULT;
}

// A no-op if the point is empty or the effect's part has been removed.
static tn_fault detach_for_script(const tn_call *call) {
    const tenon_db *db = tn_get_runner_db(call->runner);
    const tenon_assembly *assembly = tenon_actor_assembly(call->runner, tn_get_caller(call)->actor);
    const char *name = tn_get_string(db, call->k);
    uint32_t part = tn_get_caller(call)->part;
    if (assembly && name[0] != '\0') {
        uint32_t point = tn_find_point(db, assembly->parts.data[part].item, tn_make_text(name));
        if (point == TENON_NONE) {
            call->runner->fault_subject = name;
            return TN_FAULT_NO_POINT;
        }
        part = tenon_part_at(assembly, part, point);
    }
    return assembly && part != TENON_NONE ? detach_script_part(call, assembly, part) : TN_NO_FAULT;
}

tn_fault tn_call_assembly(const tn_call *call) {
    switch (call->opcode) {
    case TN_DO_DETACH: return detach_for_script(call);
    case TN_DO_EVALUATE:
    case TN_DO_EVALUATE_HANDLE: return tn_convert_to_fault(evaluate_for_script(call));
    default: return tn_convert_to_fault(write_state(call));
    }
}
