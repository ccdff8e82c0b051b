// Starting, stopping and faulting effects.
#include "effects.h"

#include "../stats/outcome.h"

static const char *const MOTION_NAMES[TN_MOTION_COUNT] = {"position", "forward", "velocity"};

uint32_t tn_get_first_instruction(const tenon_db *db, uint32_t definition) {
    const tn_effect *effect = &db->effects.data[definition];
    return effect->routine_count > 0 ? db->routines.data[effect->first_routine].first : 0;
}

// Ids wrap around after 2^32 effects.
static uint32_t allocate_effect_id(tenon_runner *runner) {
    while (runner->next_id == TENON_NONE || tn_find_instance(runner, runner->next_id)) {
        runner->next_id++;
    }
    return runner->next_id++;
}

static void inherit_from_spawner(const tenon_runner *runner, tn_instance *effect,
                                 const tn_spawn_parameters *spawn) {
    const tenon_db *db = tn_get_runner_db(runner);
    effect->spawner = tn_get_instance(runner, spawn->spawner)->id;
    effect->root_effect = tn_get_instance(runner, spawn->spawner)->root_effect;
    for (uint32_t motion = 0; motion < TN_MOTION_COUNT; motion++) {
        tn_set_motion(effect, motion, tn_vec3_load(spawn->motion + 3 * (size_t)motion));
    }
    for (const tn_datum *given = spawn->params; given < spawn->params + spawn->param_count;
         given++) {
        for (uint32_t i = 0; i < tn_get_param_count(db, effect->definition); i++) {
            if (tn_get_string(db, tn_get_effect_param(db, effect->definition, i)->name) ==
                given->name) {
                tn_assign_param(runner, effect, i, given->data);
            }
        }
    }
}

// A script of nothing but empty states has no code, and must still enter the first.
static bool has_script(const tenon_db *db, const tn_effect *definition) {
    return definition->routine_count > 0 || tn_get_list(db, definition->states).count > 0;
}

static tn_fault publish_effect_start(tenon_runner *runner, tn_instance *effect) {
    uint32_t param_count = tn_get_param_count(tn_get_runner_db(runner), effect->definition);
    TN_TRY_STATUS(tn_update_params(runner, effect));
    tn_queued_message message = {.kind = TN_MESSAGE_BEGIN, .target = effect->id};
    if (!tn_reserve_command(runner, TN_MOTION_COUNT + param_count) ||
        (has_script(tn_get_runner_db(runner), tn_get_definition(runner, effect)) &&
         tn_enqueue_message(runner, message, NULL) != TENON_OK)) {
        return TN_FAULT_MEMORY;
    }
    tn_add_command(runner, TENON_COMMAND_SPAWN, effect);
    for (uint32_t motion = 0; motion < TN_MOTION_COUNT; motion++) {
        tn_add_command_argument(
            runner, tn_make_vec_datum(MOTION_NAMES[motion], tn_get_motion(runner, effect, motion)));
    }
    for (uint32_t i = 0; i < param_count; i++) {
        tn_add_command_argument(runner, tn_get_param_datum(runner, effect, i));
    }
    return TN_NO_FAULT;
}

// The root effect whose spawn tree has over half of the running effects, or TENON_NONE.
static uint32_t find_majority_root(const tenon_runner *runner) {
    // Boyer-Moore majority vote: finds the only candidate, whose effects are then counted.
    uint32_t root_effect = TENON_NONE;
    uint32_t vote_count = 0;
    TN_EACH_RUNNER_INSTANCE(ref, runner) {
        const tn_instance *effect = tn_get_instance(runner, ref);
        if (!(effect->flags & TN_IS_STOPPED)) {
            root_effect = vote_count == 0 ? effect->root_effect : root_effect;
            vote_count = effect->root_effect == root_effect ? vote_count + 1 : vote_count - 1;
        }
    }
    uint32_t members = 0;
    TN_EACH_RUNNER_INSTANCE(ref, runner) {
        const tn_instance *effect = tn_get_instance(runner, ref);
        members += !(effect->flags & TN_IS_STOPPED) && effect->root_effect == root_effect;
    }
    return members > 1 && members > runner->instance_count / 2 ? root_effect : TENON_NONE;
}

// Stops a spawn tree that uses most of `max_effects`, so that an unrelated effect can start. Only
// the tree's first effect reports the fault.
static void stop_majority_tree(tenon_runner *runner, const tn_spawn_parameters *spawn) {
    uint32_t root_effect = runner->steps.reserve > 0 ? find_majority_root(runner) : TENON_NONE;
    tn_charge_effect_scan(runner);
    if (root_effect == TENON_NONE ||
        (spawn->spawner && tn_get_instance(runner, spawn->spawner)->root_effect == root_effect)) {
        return;
    }
    uint32_t count = runner->instance_count;
    TN_EACH_RUNNER_INSTANCE(ref, runner) {
        bool is_in_tree = tn_get_instance(runner, ref)->root_effect == root_effect;
        if (is_in_tree && runner->instance_count == count) {
            tn_fault_effect(runner, ref, TN_FAULT_SPAWN_TREE);
        } else if (is_in_tree) {
            tn_stop_effect(runner, ref);
        }
    }
}

tn_fault tn_start_effect(tenon_runner *runner, const tn_spawn_parameters *spawn, uint32_t *id) {
    const tenon_db *db = tn_get_runner_db(runner);
    if (runner->instance_count >= runner->options.max_effects) {
        stop_majority_tree(runner, spawn);
    }
    if (runner->instance_count >= runner->options.max_effects) {
        runner->fault_subject = tn_get_string(db, db->effects.data[spawn->definition].name);
        return TN_FAULT_EFFECTS;
    }
    tn_ref ref =
        tn_add_instance(runner, allocate_effect_id(runner), spawn->definition, spawn->actor);
    if (!ref) {
        return TN_FAULT_MEMORY;
    }
    tn_instance *effect = tn_get_instance(runner, ref);
    effect->part = (uint16_t)spawn->part;
    effect->spawner = TENON_NONE;
    effect->root_effect = effect->id;
    if (spawn->spawner) {
        inherit_from_spawner(runner, effect, spawn);
    }
    tn_fault fault = publish_effect_start(runner, effect);
    if (fault == TN_NO_FAULT) {
        *id = effect->id;
    } else {
        tn_retire_instance(runner, ref);
    }
    return fault;
}

void tn_stop_effect(tenon_runner *runner, tn_ref ref) {
    const tn_instance *effect = tn_get_instance(runner, ref);
    if (!(effect->flags & TN_IS_STOPPED)) {
        tn_cancel_coroutines(runner, effect, 0);
        tn_add_command(runner, TENON_COMMAND_STOP, effect);
        tn_retire_instance(runner, ref);
    }
}

static void add_fault_command(tenon_runner *runner, const tn_instance *effect, tn_fault fault) {
    tn_command *command = tn_add_command(runner, TENON_COMMAND_FAULT, effect);
    command->fault = (uint8_t)fault;
    command->subject = runner->fault_subject;
}

void tn_fault_effect(tenon_runner *runner, tn_ref ref, tn_fault fault) {
    const tn_instance *effect = tn_get_instance(runner, ref);
    runner->ran_out_of_memory |= fault == TN_FAULT_MEMORY;
    if (!(effect->flags & TN_IS_STOPPED)) {
        add_fault_command(runner, effect, fault);
        tn_stop_effect(runner, ref);
    }
}

void tn_report_start_failure(tenon_runner *runner, const tn_spawn_parameters *spawn,
                             tn_fault fault) {
    tn_instance placeholder = {
        .id = TENON_NONE,
        .definition = spawn->definition,
        .spawner = TENON_NONE,
        .actor = spawn->actor,
        .last_instruction = tn_get_first_instruction(tn_get_runner_db(runner), spawn->definition),
        .part = (uint16_t)spawn->part};
    bool is_allocated = tn_reserve_command(runner, 0);
    runner->ran_out_of_memory |= fault == TN_FAULT_MEMORY || !is_allocated;
    if (is_allocated) {
        add_fault_command(runner, &placeholder, fault);
    }
}
