// The phases of one tick, in tenon_tick.
#include "effects.h"

// Kahan summation, so that fifty ticks of 0.02 sum to 1.
static void advance_clock(tenon_runner *runner, double dt) {
    tn_machine *machine = &runner->machine;
    double step = (runner->tick_count++ > 0 ? dt : 0) - runner->time_error;
    double time = machine->time + step;
    runner->time_error = (time - machine->time) - step;
    machine->time = time;
    machine->dt = tn_normalize_number(dt);
}

// A collection is due when the words allocated since the last exceed its cost, or the heap is
// filling.
static bool is_collection_due(const tenon_runner *runner) {
    const tn_value_heap *value_heap = &runner->value_heap;
    uint32_t words = value_heap->heap->words.count;
    uint64_t added = words - value_heap->live_words;
    uint64_t work =
        (uint64_t)value_heap->live_words + runner->instance_count + runner->coroutine_count;
    return added > work + 64 || words > tn_get_value_heap_limit(runner) / (added > 0 ? 4 : 2);
}

static void collect_value_heap(tenon_runner *runner) {
    tn_value_heap *value_heap = &runner->value_heap;
    TN_EACH_RUNNER_INSTANCE(effect_ref, runner) {
        const tn_instance *effect = tn_get_instance(runner, effect_ref);
        tn_value_heap_mark(value_heap, effect->values,
                           tn_get_definition(runner, effect)->value_count);
        for (tn_ref ref = effect->first_coroutine; ref; ref = tn_get_coroutine(runner, ref)->next) {
            const tn_coroutine *coroutine = tn_get_coroutine(runner, ref);
            tn_value_heap_mark(value_heap, coroutine->registers, coroutine->register_count);
        }
    }
    for (uint32_t i = runner->event_queue.first_argument; i < runner->event_queue.arguments.count;
         i++) {
        tn_value_heap_mark(value_heap, runner->event_queue.arguments.data[i].data, 1);
    }
    tn_value_heap_sweep(value_heap);
}

static tn_fault advance_launched_effect(tenon_runner *runner, tn_instance *effect) {
    tn_world_adapter adapter = tn_make_world_adapter(&runner->world);
    tn_contact contact = tn_advance_projectile(&adapter, &effect->projectile, runner->machine.dt);
    if (!tn_vec3_is_finite(effect->projectile.position) ||
        !tn_vec3_is_finite(effect->projectile.velocity)) {
        return TN_FAULT_NO_VALUE;
    }
    return contact.hit ? tn_post_collision(runner, effect->id, &contact) : TN_NO_FAULT;
}

static void advance_launched_effects(tenon_runner *runner) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < runner->projectiles.count; i++) {
        tn_ref ref = tn_find_instance(runner, runner->projectiles.data[i]);
        tn_instance *effect = ref ? tn_get_instance(runner, ref) : NULL;
        if (effect && (effect->flags & TN_IS_FLYING)) {
            runner->projectiles.data[kept++] = effect->id;
            tn_fault fault = advance_launched_effect(runner, effect);
            if (fault != TN_NO_FAULT) {
                tn_fault_effect(runner, ref, fault);
            }
        } else if (effect) {
            effect->flags &= (uint8_t)~TN_IS_IN_PROJECTILES;
        }
    }
    runner->projectiles.count = kept;
}

// The receivers are the actor's effects at the start of delivery, whatever the handlers then spawn
// or move. If the step budget is exhausted, delivery continues at the start of the next tick.
static void deliver_to_actor(tenon_runner *runner, const tn_queued_message *message,
                             const tn_datum *arguments) {
    const tn_actor *actor = tn_find_live_actor(runner, message->target);
    if (!actor) {
        return;
    }
    runner->receivers.count = 0;
    TN_EACH_INSTANCE(ref, runner, actor) {
        tn_instance *effect = tn_get_instance(runner, ref);
        if (message->kind == TN_MESSAGE_TO_ACTOR || (effect->flags & TN_AWAITS_MESSAGE)) {
            runner->ran_out_of_memory |= !TN_APPEND(&runner->memory, runner->receivers, ref);
        }
        effect->flags &= (uint8_t)~TN_AWAITS_MESSAGE;
    }
    uint32_t next = 0;
    for (; next < runner->receivers.count && runner->steps.remaining >= 0; next++) {
        tn_deliver_event(runner, runner->receivers.data[next], message, arguments);
    }
    if (next < runner->receivers.count) {
        tn_requeue_message(runner, TN_MESSAGE_TO_REMAINING);
    }
    for (; next < runner->receivers.count; next++) {
        tn_get_instance(runner, runner->receivers.data[next])->flags |= TN_AWAITS_MESSAGE;
    }
}

static void deliver_messages(tenon_runner *runner, uint32_t max_count) {
    tn_datum arguments[TENON_MAX_ARGUMENTS];
    for (; max_count > 0 && tn_count_queued_messages(runner) > 0 && runner->steps.remaining >= 0;
         max_count--) {
        tn_queued_message message = tn_dequeue_message(runner, arguments);
        tn_ref effect = tn_find_instance(runner, message.target);
        if (message.kind >= TN_MESSAGE_TO_ACTOR) {
            deliver_to_actor(runner, &message, arguments);
        } else if (effect && message.kind == TN_MESSAGE_TO_EFFECT) {
            tn_deliver_event(runner, effect, &message, arguments);
        } else if (effect && message.kind == TN_MESSAGE_BEGIN) {
            tn_begin_effect(runner, effect);
        } else if (effect) {
            tn_stop_effect(runner, effect);
        }
    }
}

// Parts' new effects begin before the game's events are delivered, although they were queued later.
static void begin_new_effects(tenon_runner *runner, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end && runner->steps.remaining >= 0; i++) {
        tn_ref effect = tn_find_instance(runner, runner->event_queue.messages.data[i].target);
        if (effect) {
            tn_begin_effect(runner, effect);
        }
    }
}

static void begin_tick(tenon_runner *runner, double dt) {
    const tenon_runner_options *options = &runner->options;
    advance_clock(runner, dt);
    runner->commands.count = runner->command_arguments.count = 0;
    runner->steps = (tn_tick_budget){options->max_steps_per_tick, options->max_steps_per_tick};
    runner->command_budget = (tn_tick_budget){options->max_commands, options->max_commands};
    runner->message_budget = (tn_tick_budget){options->max_coroutines, options->max_coroutines};
    runner->heap_budget =
        (tn_tick_budget){tn_get_value_heap_limit(runner), tn_get_value_heap_limit(runner)};
    if (is_collection_due(runner)) {
        collect_value_heap(runner);
    }
    runner->ran_out_of_memory = !tn_expire_timers(runner);
    runner->due_count = runner->sorted_ready_count;
}

tenon_status tenon_tick(tenon_runner *runner, double dt) {
    if (!(dt >= 0 && isfinite(runner->machine.time + 2 * dt))) {
        return TENON_BAD_ARGUMENT;
    }
    begin_tick(runner, dt);
    uint32_t first_new = runner->event_queue.messages.count;
    tn_reconcile_actors(runner);
    uint32_t end_of_new = runner->event_queue.messages.count;
    advance_launched_effects(runner);
    runner->accounted_words = runner->value_heap.heap->words.count;
    uint32_t early_message_count = tn_count_queued_messages(runner);
    begin_new_effects(runner, first_new, end_of_new);
    deliver_messages(runner, early_message_count);
    tn_resume_ready(runner);
    deliver_messages(runner, UINT32_MAX);
    tn_free_retired_instances(runner);
    return runner->ran_out_of_memory ? TENON_OUT_OF_MEMORY : TENON_OK;
}

double tenon_runner_time(const tenon_runner *runner) {
    return runner->machine.time;
}
