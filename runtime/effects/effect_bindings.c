// Reconciles the running effects with those that the actors' parts should run.
#include "effects.h"

#include "../base/memory.h"
#include "../stats/outcome.h"

static bool is_binding_before(const tn_effect_binding *a, const tn_effect_binding *b) {
    return a->part != b->part ? a->part < b->part : a->definition < b->definition;
}

TN_DEFINE_SORT(sort_binding_array, tn_effect_binding, is_binding_before)

void tn_sort_bindings(tn_effect_bindings *bindings) {
    sort_binding_array(bindings->data, bindings->count);
}

// Fills `runner->bindings` with the effects that the actor's parts should run, without effect ids.
static bool collect_bindings(tenon_runner *runner, tn_actor *actor) {
    uint32_t count;
    if (tn_resolve_actor(actor) != TENON_OK ||
        tenon_outcome_effect_count(actor->outcome, &count) != TENON_OK ||
        !TN_RESERVE(&runner->memory, runner->bindings, count) ||
        !TN_RESERVE(&runner->memory, actor->bindings, count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        tn_running_effect expected = actor->outcome->effects.data[i];
        runner->bindings.data[i] = (tn_effect_binding){expected.part, expected.effect, TENON_NONE};
    }
    runner->bindings.count = count;
    return true;
}

static const tn_effect_binding *find_binding(const tn_effect_bindings *bindings, uint32_t *from,
                                             const tn_effect_binding *query) {
    for (; *from < bindings->count; ++*from) {
        const tn_effect_binding *binding = &bindings->data[*from];
        if (!is_binding_before(binding, query)) {
            return is_binding_before(query, binding) ? NULL : binding;
        }
    }
    return NULL;
}

// The coroutines that the effects started in this tick will need once they begin.
typedef struct coroutine_reservation {
    uint64_t count;
    bool has_checked_monopoly;
    bool has_monopoly;
} coroutine_reservation;

static uint32_t count_initial_coroutines(const tenon_db *db, const tn_effect *definition) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < definition->routine_count; i++) {
        const tn_routine *routine = &db->routines.data[definition->first_routine + i];
        count += routine->trigger == TN_ON_START ||
                 (routine->trigger == TN_ON_ENTER && routine->state == 1);
    }
    return count;
}

// Exceeding `max_coroutines` faults the effect that has the most. That is acceptable only if one
// effect monopolizes them, or if `count` exceeds the limit by itself.
static bool can_reserve_coroutines(const tenon_runner *runner, coroutine_reservation *reservation,
                                   uint32_t count) {
    uint32_t limit = runner->options.max_coroutines;
    if (count == 0 || count > limit ||
        runner->coroutine_count + reservation->count + count <= limit) {
        return true;
    }
    if (!reservation->has_checked_monopoly) {
        reservation->has_checked_monopoly = true;
        reservation->has_monopoly = tn_has_coroutine_monopoly(runner);
    }
    return reservation->has_monopoly && reservation->count + count <= limit / 2;
}

// Only the first failure is reported. `binding->effect` stays TENON_NONE after a failure.
static void start_binding(tenon_runner *runner, uint32_t actor, tn_effect_binding *binding,
                          bool is_retry, coroutine_reservation *reservation) {
    if (is_retry && runner->instance_count >= runner->options.max_effects) {
        return;
    }
    const tenon_db *db = tn_get_runner_db(runner);
    const tn_effect *definition = &db->effects.data[binding->definition];
    uint32_t coroutine_count = count_initial_coroutines(db, definition);
    tn_spawn_parameters spawn = {
        .definition = binding->definition, .actor = actor, .part = binding->part};
    runner->fault_subject = tn_get_string(db, definition->name);
    tn_fault fault = can_reserve_coroutines(runner, reservation, coroutine_count)
                         ? tn_start_effect(runner, &spawn, &binding->effect)
                         : TN_FAULT_START_COROUTINES;
    runner->ran_out_of_memory |= fault == TN_FAULT_MEMORY;
    if (fault == TN_NO_FAULT) {
        reservation->count += coroutine_count;
    } else if (!is_retry) {
        tn_report_start_failure(runner, &spawn, fault);
    }
}

// False if an effect is left waiting for capacity.
static bool reconcile_bindings(tenon_runner *runner, uint32_t id,
                               coroutine_reservation *reservation) {
    bool has_started_all = true;
    tn_actor *actor = runner->actors.data[id];
    for (uint32_t i = 0, from = 0; i < actor->bindings.count; i++) {
        const tn_effect_binding *binding = &actor->bindings.data[i];
        tn_ref ref = find_binding(&runner->bindings, &from, binding)
                         ? 0
                         : tn_find_instance(runner, binding->effect);
        if (ref) {
            tn_stop_effect(runner, ref);
        }
    }
    for (uint32_t i = 0, from = 0; i < runner->bindings.count; i++) {
        tn_effect_binding *binding = &runner->bindings.data[i];
        const tn_effect_binding *existing = find_binding(&actor->bindings, &from, binding);
        binding->effect = existing ? existing->effect : TENON_NONE;
        if (binding->effect == TENON_NONE) {
            start_binding(runner, id, binding, existing != NULL, reservation);
        }
        has_started_all &= binding->effect != TENON_NONE;
    }
    TN_ASSIGN(actor->bindings, runner->bindings);
    return has_started_all;
}

static void reconcile_retained_actor(tenon_runner *runner, uint32_t id) {
    TN_EACH_INSTANCE(ref, runner, runner->actors.data[id]) {
        if (tn_get_instance(runner, ref)->spawner == TENON_NONE) {
            tn_stop_effect(runner, ref);
        }
    }
    runner->actors.data[id]->is_dirty = false;
    tn_free_actor_if_unused(runner, id);
}

// Retained actors are processed first, so that a part's effects stop before its replacement's
// start.
void tn_reconcile_actors(tenon_runner *runner) {
    tn_ids *ids = &runner->dirty_actors;
    uint32_t count = tn_sort_ids(ids->data, ids->count);
    for (uint32_t i = 0; i < count; i++) {
        if (!tn_find_live_actor(runner, ids->data[i])) {
            reconcile_retained_actor(runner, ids->data[i]);
        }
    }
    coroutine_reservation reservation = {0};
    ids->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        tn_actor *actor = tn_find_live_actor(runner, ids->data[i]);
        if (!actor) {
            continue;
        }
        bool has_list = collect_bindings(runner, actor);
        runner->ran_out_of_memory |= !has_list;
        actor->is_dirty = !has_list || !reconcile_bindings(runner, ids->data[i], &reservation);
        if (actor->is_dirty) {
            ids->data[ids->count++] = ids->data[i];
        }
    }
}
