// Runs coroutines. A turn runs one until it waits or ends. A `goto` pushes it on `stack`, below the
// `on enter` and `on leave` handlers, and the turn lasts until the stack is empty. A turn belongs
// to one effect, and has a budget of `max_steps_per_resume`.
#include "effects.h"

#include "../base/portable_math.h"

static bool has_stopped(const tenon_runner *runner, tn_ref effect) {
    return tn_get_instance(runner, effect)->flags & TN_IS_STOPPED;
}

static tn_fault push_coroutine(tenon_runner *runner, tn_ref ref) {
    if (!TN_APPEND(&runner->memory, runner->stack, ref)) {
        return TN_FAULT_MEMORY;
    }
    tn_get_coroutine(runner, ref)->is_stacked = true;
    return TN_NO_FAULT;
}

static tn_fault create_handler_coroutine(tenon_runner *runner, tn_ref effect,
                                         const tn_routine *routine, tn_ref *ref) {
    tn_get_instance(runner, effect)->last_instruction = routine->first;
    runner->machine.remaining_steps -= TN_STEPS_FOR_CALL;
    TN_TRY_FAULT(tn_acquire_coroutine_budget(runner, effect));
    *ref = tn_add_coroutine(runner, effect, routine->register_count);
    if (!*ref) {
        return TN_FAULT_MEMORY;
    }
    tn_coroutine *created = tn_get_coroutine(runner, *ref);
    created->next_instruction = routine->first;
    created->state = tn_get_cancelling_state(routine);
    return TN_NO_FAULT;
}

// Pushes the handlers in source order. The caller reverses them, so that they run in that order.
static tn_fault push_handlers(tenon_runner *runner, tn_ref effect, tn_trigger trigger,
                              uint32_t state) {
    const tn_effect *definition = tn_get_definition(runner, tn_get_instance(runner, effect));
    for (uint32_t i = 0; i < definition->routine_count; i++) {
        const tn_routine *routine =
            &tn_get_runner_db(runner)->routines.data[definition->first_routine + i];
        tn_ref ref;
        if (routine->trigger == trigger && routine->state == state) {
            TN_TRY_FAULT(create_handler_coroutine(runner, effect, routine, &ref));
            TN_TRY_FAULT(push_coroutine(runner, ref));
        }
    }
    runner->machine.remaining_steps -= definition->routine_count;
    return TN_NO_FAULT;
}

static void reverse_stack_from(tenon_runner *runner, uint32_t first) {
    uint32_t *refs = runner->stack.data;
    for (uint32_t end = runner->stack.count; first + 1 < end; first++, end--) {
        tn_ref swapped = refs[first];
        refs[first] = refs[end - 1];
        refs[end - 1] = swapped;
    }
}

// A `goto` in `on leave` replaces a target state that was never entered, so no `on leave` runs for
// it.
static tn_fault change_state(tenon_runner *runner, tn_ref effect, uint32_t state) {
    tn_instance *instance = tn_get_instance(runner, effect);
    uint32_t old_state = instance->state;
    uint32_t first = runner->stack.count;
    instance->state = (uint8_t)state;
    runner->machine.remaining_steps -= TN_STEPS_FOR_CALL + instance->coroutine_count / 8;
    if (old_state > 0) {
        tn_cancel_coroutines(runner, instance, old_state);
    }
    if (old_state > 0 && runner->leave_stack_base == 0) {
        TN_TRY_FAULT(push_handlers(runner, effect, TN_ON_LEAVE, old_state));
    }
    uint32_t leave_handler_count = runner->stack.count - first;
    TN_TRY_FAULT(push_handlers(runner, effect, TN_ON_ENTER, state));
    reverse_stack_from(runner, first);
    runner->leave_stack_base =
        leave_handler_count > 0 ? runner->stack.count - leave_handler_count : 0;
    return TN_NO_FAULT;
}

// Wakes slightly early, because tick lengths are often floats, with a relative error of up to
// 2^-24.
static double compute_wake_time(const tenon_runner *runner, double seconds) {
    double wake_time = runner->machine.time + seconds;
    return wake_time - (seconds * 1e-7 + wake_time * 1e-14);
}

static tn_fault return_from_function(tenon_runner *runner, tn_coroutine *coroutine,
                                     double return_address) {
    const tn_effect *definition =
        tn_get_definition(runner, tn_get_instance(runner, coroutine->effect));
    coroutine->next_instruction =
        return_address >= 0 && return_address < UINT32_MAX ? (uint32_t)return_address : TENON_NONE;
    const tn_routine *routine = tn_find_enclosing_routine(tn_get_runner_db(runner), definition,
                                                          coroutine->next_instruction);
    return routine && routine->register_count <= coroutine->register_count ? TN_NO_FAULT
                                                                           : TN_FAULT_DAMAGED;
}

static tn_fault check_before_call(tenon_runner *runner, const tn_call *call) {
    if (runner->machine.out_of_memory) {
        runner->machine.out_of_memory = false;
        return TN_FAULT_MEMORY;
    }
    for (uint32_t i = 0; i < tn_get_opcode_info(call->opcode).required_count; i++) {
        if (isnan(call->registers[i])) {
            return TN_FAULT_NO_VALUE;
        }
    }
    return runner->machine.remaining_steps < 0 ? TN_FAULT_RESUME_STEPS : TN_NO_FAULT;
}

static tn_fault suspend_coroutine(tenon_runner *runner, tn_ref ref, const tn_call *call) {
    bool is_allocated = true;
    if (call->opcode == TN_DO_FINISH) {
        tn_end_coroutine(runner, ref);
    } else if (call->opcode == TN_DO_GOTO) {
        TN_TRY_FAULT(push_coroutine(runner, ref));
        return change_state(runner, call->effect, call->k);
    } else if (call->opcode == TN_DO_WAIT && call->registers[0] > 0) {
        is_allocated =
            tn_add_timer(runner, ref, compute_wake_time(runner, tn_min(call->registers[0], 1e300)));
    } else if (!tn_get_coroutine(runner, ref)->is_ready) {
        is_allocated = tn_enqueue_ready(runner, ref);
    }
    return is_allocated ? TN_NO_FAULT : TN_FAULT_MEMORY;
}

static tn_fault dispatch_call(tenon_runner *runner, tn_coroutine *coroutine, const tn_call *call) {
    if (call->opcode == TN_DO_CALL) {
        call->registers[0] = coroutine->next_instruction;
        coroutine->next_instruction = tn_get_runner_db(runner)->routines.data[call->k].first;
        return TN_NO_FAULT;
    }
    if (call->opcode == TN_DO_COME_BACK) {
        return return_from_function(runner, coroutine, call->registers[0]);
    }
    if (call->opcode >= TN_DO_DETACH && call->opcode <= TN_DO_WRITE_WEARER) {
        return tn_call_with_stats(call, tn_call_assembly);
    }
    return call->opcode <= TN_DO_HALT ? tn_call_effects(call) : tn_call_world(call);
}

// Executes the instruction at which the machine stopped. Returns whether the coroutine continues.
static TN_NOINLINE bool execute_host_instruction(tenon_runner *runner, tn_ref ref,
                                                 tn_instruction instruction) {
    tn_coroutine *coroutine = tn_get_coroutine(runner, ref);
    tn_call call = {runner, coroutine->effect, instruction.opcode, instruction.k,
                    coroutine->registers + instruction.a};
    bool suspends = instruction.opcode == TN_DO_FINISH ||
                    (instruction.opcode >= TN_DO_YIELD && instruction.opcode <= TN_DO_GOTO);
    tn_fault fault = check_before_call(runner, &call);
    if (fault == TN_NO_FAULT) {
        fault = suspends ? suspend_coroutine(runner, ref, &call)
                         : dispatch_call(runner, coroutine, &call);
    }
    if (TN_UNLIKELY(runner->machine.heap.words.count != runner->accounted_words)) {
        tn_fault heap_fault = tn_charge_heap_growth(runner, call.effect);
        fault = fault == TN_NO_FAULT ? heap_fault : fault;
    }
    if (fault != TN_NO_FAULT) {
        tn_fault_effect(runner, call.effect, fault);
    }
    if (instruction.opcode == TN_DO_SPAWN &&
        (fault == TN_FAULT_EFFECTS || fault == TN_FAULT_COMMANDS)) {
        tn_stop_recursive_spawners(runner, call.effect,
                                   tn_get_runner_db(runner)->events.data[instruction.k].effect);
    }
    return !suspends && !has_stopped(runner, call.effect);
}

static inline void resume_coroutine(tenon_runner *runner, tn_ref ref) {
    const tn_instruction *code = tn_get_runner_db(runner)->script_code.data;
    tn_coroutine *coroutine = tn_get_coroutine(runner, ref);
    // A `yield` usually ends a loop body, and the jump is cheaper here than in the machine.
    if (code[coroutine->next_instruction].opcode == TN_DO_LOOP) {
        coroutine->next_instruction = code[coroutine->next_instruction].k;
    }
    for (bool continues = true; continues;) {
        tn_instance *effect = tn_get_instance(runner, coroutine->effect);
        runner->machine.values = effect->values;
        uint32_t instruction = tn_execute_code(&runner->machine, code, 0,
                                               coroutine->next_instruction, coroutine->registers);
        effect->last_instruction = instruction;
        coroutine->next_instruction = instruction + 1;
        // Fast path: a coroutine that yields stays in the ready list.
        if (TN_LIKELY(code[instruction].opcode == TN_DO_YIELD && coroutine->is_ready &&
                      runner->machine.remaining_steps >= 0)) {
            return;
        }
        continues = execute_host_instruction(runner, ref, code[instruction]);
    }
}

static TN_NOINLINE void drain_stack(tenon_runner *runner) {
    while (runner->stack.count > 0) {
        tn_ref ref = runner->stack.data[--runner->stack.count];
        if (runner->stack.count < runner->leave_stack_base) {
            runner->leave_stack_base = 0;
        }
        tn_get_coroutine(runner, ref)->is_stacked = false;
        if (tn_get_coroutine(runner, ref)->effect) {
            resume_coroutine(runner, ref);
        } else {
            tn_free_coroutine_if_unused(runner, ref);
        }
    }
}

static inline void begin_turn(tenon_runner *runner) {
    runner->machine.remaining_steps = runner->options.max_steps_per_resume;
}

static inline void end_turn(tenon_runner *runner, tn_ref effect) {
    if (TN_UNLIKELY(runner->stack.count > 0)) {
        drain_stack(runner);
    }
    int64_t used = runner->options.max_steps_per_resume - runner->machine.remaining_steps;
    tn_refresh_usage(runner, tn_get_instance(runner, effect))->steps += (uint32_t)used;
    // An effect that begins has up to three consecutive turns, even if the first exhausted the
    // budget.
    bool was_within_budget = runner->steps.remaining >= 0;
    runner->steps.remaining -= used;
    if (TN_UNLIKELY(runner->steps.remaining < 0) && was_within_budget) {
        tn_reclaim_steps(runner, effect);
    }
}

static void end_turn_with_fault(tenon_runner *runner, tn_ref effect, tn_fault fault) {
    if (fault != TN_NO_FAULT) {
        tn_fault_effect(runner, effect, fault);
    }
    end_turn(runner, effect);
}

void tn_resume_ready(tenon_runner *runner) {
    uint32_t count = runner->due_count;
    uint32_t kept = 0;
    uint32_t next = 0;
    for (; next < count && runner->steps.remaining >= 0; next++) {
        tn_ref ref = runner->ready.data[next];
        tn_ref effect = tn_get_coroutine(runner, ref)->effect;
        if (TN_LIKELY(effect)) {
            begin_turn(runner);
            resume_coroutine(runner, ref);
            end_turn(runner, effect);
        }
        tn_coroutine *coroutine = tn_get_coroutine(runner, ref);
        if (TN_LIKELY(coroutine->effect && !coroutine->heap_index)) {
            runner->ready.data[kept++] = ref;
        } else {
            coroutine->is_ready = false;
            tn_free_coroutine_if_unused(runner, ref);
        }
    }
    if (kept < next) {
        memmove(runner->ready.data + kept, runner->ready.data + next,
                (runner->ready.count - next) * sizeof *runner->ready.data);
        runner->ready.count -= next - kept;
        // While the list had gaps, appended entries may have been compared with a stale one.
        runner->sorted_ready_count = count - (next - kept);
    }
    runner->due_count = 0;
}

void tn_begin_effect(tenon_runner *runner, tn_ref effect) {
    tn_instance *instance = tn_get_instance(runner, effect);
    const tn_effect *definition = tn_get_definition(runner, instance);
    if (instance->flags & (TN_HAS_BEGUN | TN_IS_STOPPED)) {
        return;
    }
    instance->flags |= TN_HAS_BEGUN;
    begin_turn(runner);
    tn_fault fault = push_handlers(runner, effect, TN_ON_START, 0);
    reverse_stack_from(runner, 0);
    end_turn_with_fault(runner, effect, fault);
    if (tn_get_list(tn_get_runner_db(runner), definition->states).count > 0 &&
        !has_stopped(runner, effect) && tn_get_instance(runner, effect)->state == 0) {
        begin_turn(runner);
        end_turn_with_fault(runner, effect, change_state(runner, effect, 1));
    }
}

// An argument that was not sent is `none`, or has no value.
static tn_fault bind_argument(tenon_runner *runner, const tn_argument *expected,
                              const tn_datum *given, uint32_t count, double *registers) {
    const char *name = tn_get_string(tn_get_runner_db(runner), expected->name);
    const tn_datum *found = NULL;
    for (uint32_t i = 0; i < count; i++) {
        found = given[i].name == name ? &given[i] : found;
    }
    if (found && (found->type.type != expected->type || found->type.domain != expected->domain)) {
        runner->fault_subject = name;
        return TN_FAULT_ARGUMENT;
    }
    bool is_handle = expected->type == TENON_BODY || expected->type == TENON_EFFECT;
    for (uint32_t i = 0; i < tn_get_type_width(expected->type); i++) {
        registers[i] = found ? found->data[i] : is_handle ? 0 : TN_NO_VALUE;
    }
    return TN_NO_FAULT;
}

static tn_fault push_event_handler(tenon_runner *runner, tn_ref effect, const tn_routine *routine,
                                   const tn_datum *arguments, uint32_t count) {
    const tenon_db *db = tn_get_runner_db(runner);
    const tn_event *event = &db->events.data[routine->event];
    tn_ref ref;
    TN_TRY_FAULT(create_handler_coroutine(runner, effect, routine, &ref));
    double *next = tn_get_coroutine(runner, ref)->registers + routine->first_argument;
    for (uint32_t i = 0; i < event->argument_count; i++) {
        const tn_argument *expected = &db->arguments.data[event->first_argument + i];
        TN_TRY_FAULT(bind_argument(runner, expected, arguments, count, next));
        next += tn_get_type_width(expected->type);
    }
    return push_coroutine(runner, ref);
}

// All handlers are chosen before any runs, so a state that one of them enters does not get the
// event too.
void tn_deliver_event(tenon_runner *runner, tn_ref effect, const tn_queued_message *message,
                      const tn_datum *arguments) {
    const tenon_db *db = tn_get_runner_db(runner);
    tn_begin_effect(runner, effect);
    const tn_instance *receiver = tn_get_instance(runner, effect);
    const tn_effect *definition = tn_get_definition(runner, receiver);
    uint32_t count = has_stopped(runner, effect) ? 0 : definition->routine_count;
    tn_fault fault = TN_NO_FAULT;
    begin_turn(runner);
    runner->machine.remaining_steps -= 1 + count;
    for (uint32_t i = 0; i < count && fault == TN_NO_FAULT; i++) {
        const tn_routine *routine = &db->routines.data[definition->first_routine + i];
        if (routine->trigger == TN_ON_EVENT &&
            db->events.data[routine->event].name == message->event &&
            (routine->state == 0 || routine->state == receiver->state)) {
            fault = push_event_handler(runner, effect, routine, arguments, message->argument_count);
        }
    }
    reverse_stack_from(runner, 0);
    end_turn_with_fault(runner, effect, fault);
}
