#include "effects.h"

void tn_stop_recursive_spawners(tenon_runner *runner, tn_ref failed, uint32_t definition) {
    const tn_instance *spawner = tn_get_instance(runner, failed);
    if (spawner->spawner == TENON_NONE && spawner->definition != definition) {
        return;
    }
    TN_EACH_INSTANCE(ref, runner, tn_get_actor(runner, spawner)) {
        const tn_instance *effect = tn_get_instance(runner, ref);
        runner->machine.remaining_steps--;
        bool is_recursive =
            effect->spawner == TENON_NONE
                ? effect->definition == definition || effect->definition == spawner->definition
                : tn_get_definition(runner, effect)->can_spawn;
        if (is_recursive && effect->root_effect == spawner->root_effect) {
            tn_stop_effect(runner, ref);
        }
    }
}

// ---- Finding the top consumer ----

// The greater of the words that `effect` allocated in this tick and the words that it references.
static uint64_t measure_heap_usage(tenon_runner *runner, const tn_instance *effect) {
    if (effect->flags & TN_IS_STOPPED) {
        return effect->allocated_words;
    }
    uint32_t scanned_count = tn_get_definition(runner, effect)->value_count;
    uint64_t referenced_words =
        tn_value_heap_measure(&runner->value_heap, effect->values, scanned_count);
    for (tn_ref ref = effect->first_coroutine; ref; ref = tn_get_coroutine(runner, ref)->next) {
        const tn_coroutine *coroutine = tn_get_coroutine(runner, ref);
        referenced_words += tn_value_heap_measure(&runner->value_heap, coroutine->registers,
                                                  coroutine->register_count);
        scanned_count += coroutine->register_count;
    }
    runner->steps.reserve -= scanned_count;
    return referenced_words > effect->allocated_words ? referenced_words : effect->allocated_words;
}

// The effect's per-tick usage counter for the resource whose exhaustion causes `fault`.
static uint32_t *get_usage_counter(const tenon_runner *runner, tn_ref ref, tn_fault fault) {
    tn_instance *effect = tn_refresh_usage(runner, tn_get_instance(runner, ref));
    return fault == TN_FAULT_COMMANDS     ? &effect->command_count
           : fault == TN_FAULT_MESSAGES   ? &effect->message_count
           : fault == TN_FAULT_HEAP_USAGE ? &effect->allocated_words
                                          : &effect->steps;
}

typedef struct resource_consumer {
    tn_ref effect;
    uint64_t used;
} resource_consumer;

static resource_consumer measure_usage(tenon_runner *runner, tn_ref ref, tn_fault fault) {
    const tn_instance *effect = tn_refresh_usage(runner, tn_get_instance(runner, ref));
    return (resource_consumer){ref, fault == TN_FAULT_COROUTINES ? effect->coroutine_count
                                    : fault == TN_FAULT_HEAP_USAGE
                                        ? measure_heap_usage(runner, effect)
                                        : *get_usage_counter(runner, ref, fault)};
}

// The effect that uses the most of the resource of `fault`; `requester` wins ties. It may be a
// stopped effect, in which case no running effect is penalized.
static resource_consumer find_top_consumer(tenon_runner *runner, tn_ref requester, tn_fault fault) {
    resource_consumer top_consumer = measure_usage(runner, requester, fault);
    TN_EACH_RUNNER_INSTANCE(ref, runner) {
        resource_consumer next = measure_usage(runner, ref, fault);
        top_consumer = next.used > top_consumer.used ? next : top_consumer;
    }
    tn_charge_effect_scan(runner);
    return top_consumer;
}

// Refunds the usage of `consumer` to `budget`, up to `budget->reserve`. False if the refund is 0.
static bool refund_usage(tenon_runner *runner, resource_consumer consumer, tn_fault fault,
                         tn_tick_budget *budget) {
    int64_t refund =
        (int64_t)consumer.used < budget->reserve ? (int64_t)consumer.used : budget->reserve;
    *get_usage_counter(runner, consumer.effect, fault) = 0;
    if (refund > 0) {
        budget->remaining += refund;
        budget->reserve -= refund;
    }
    return refund > 0;
}

// Called when `ref` exhausts `budget`. Faults the top consumer, or returns `fault` if that is `ref`
// or nothing can be refunded.
static tn_fault reclaim_budget(tenon_runner *runner, tn_ref ref, tn_fault fault,
                               tn_tick_budget *budget) {
    bool can_search = budget->reserve > 0 && runner->steps.reserve > 0;
    resource_consumer top_consumer =
        can_search ? find_top_consumer(runner, ref, fault) : measure_usage(runner, ref, fault);
    if (!refund_usage(runner, top_consumer, fault, budget) || top_consumer.effect == ref) {
        return fault;
    }
    tn_fault_effect(runner, top_consumer.effect, fault);
    return TN_NO_FAULT;
}

// ---- Budgets ----

bool tn_has_coroutine_monopoly(const tenon_runner *runner) {
    TN_EACH_RUNNER_INSTANCE(ref, runner) {
        uint32_t count = tn_get_instance(runner, ref)->coroutine_count;
        if (count > 1 && count > runner->options.max_coroutines / 2) {
            return true;
        }
    }
    return false;
}

tn_fault tn_acquire_coroutine_budget(tenon_runner *runner, tn_ref ref) {
    if (runner->coroutine_count < runner->options.max_coroutines) {
        return TN_NO_FAULT;
    }
    tn_ref top_consumer = runner->steps.reserve > 0
                              ? find_top_consumer(runner, ref, TN_FAULT_COROUTINES).effect
                              : ref;
    if (top_consumer == ref) {
        return TN_FAULT_COROUTINES;
    }
    tn_fault_effect(runner, top_consumer, TN_FAULT_COROUTINES);
    return TN_NO_FAULT;
}

tn_fault tn_acquire_command_budget(tenon_runner *runner, tn_ref ref, uint32_t argument_count) {
    if (runner->command_budget.remaining == 0) {
        TN_TRY_FAULT(reclaim_budget(runner, ref, TN_FAULT_COMMANDS, &runner->command_budget));
    }
    runner->command_budget.remaining--;
    ++*get_usage_counter(runner, ref, TN_FAULT_COMMANDS);
    return tn_reserve_command(runner, argument_count) ? TN_NO_FAULT : TN_FAULT_MEMORY;
}

tn_fault tn_acquire_message_budget(tenon_runner *runner, tn_ref ref) {
    while (tn_count_queued_messages(runner) >= runner->message_budget.remaining) {
        TN_TRY_FAULT(reclaim_budget(runner, ref, TN_FAULT_MESSAGES, &runner->message_budget));
    }
    ++*get_usage_counter(runner, ref, TN_FAULT_MESSAGES);
    return TN_NO_FAULT;
}

tn_fault tn_charge_heap_growth(tenon_runner *runner, tn_ref ref) {
    uint32_t words = runner->value_heap.heap->words.count;
    *get_usage_counter(runner, ref, TN_FAULT_HEAP_USAGE) +=
        words > runner->accounted_words ? words - runner->accounted_words : 0;
    runner->accounted_words = words;
    return words > runner->heap_budget.remaining
               ? reclaim_budget(runner, ref, TN_FAULT_HEAP_USAGE, &runner->heap_budget)
               : TN_NO_FAULT;
}

void tn_reclaim_steps(tenon_runner *runner, tn_ref ref) {
    resource_consumer top_consumer = find_top_consumer(runner, ref, TN_FAULT_TICK_STEPS);
    tn_fault_effect(runner, top_consumer.effect, TN_FAULT_TICK_STEPS);
    refund_usage(runner, top_consumer, TN_FAULT_TICK_STEPS, &runner->steps);
}
