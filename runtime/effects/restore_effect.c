// Restores one effect from a snapshot: it is resumed, restarted or dropped.
#include "snapshot.h"

#include "../base/name.h"
#include "../stats/outcome.h"
#include "effects.h"

typedef struct effect_loader {
    tn_snapshot_reader *reader;
    const tenon_db *db;
    tn_ref ref;                  // 0 if the effect is dropped
    const tn_effect *definition; // likewise NULL
    const char *restart_reason;  // NULL while it can resume
} effect_loader;

static bool can_resume(const effect_loader *loader) {
    return loader->ref && !loader->restart_reason && loader->reader->status == TENON_OK;
}

static void require_match(effect_loader *loader, bool matches, const char *restart_reason) {
    if (!matches && !loader->restart_reason) {
        loader->restart_reason = restart_reason;
    }
}

static tn_instance *get_loaded_effect(const effect_loader *loader) {
    return tn_get_instance(loader->reader->runner, loader->ref);
}

static bool is_saved_name(const tenon_db *db, const char *saved_name, uint32_t string) {
    return strcmp(saved_name, tn_get_string(db, string)) == 0 ||
           tn_matches_name(tn_make_text(saved_name), tn_get_string(db, string));
}

// ---- Variables and coroutines ----

static const tn_script_variable *find_script_variable(const tenon_db *db, uint32_t head,
                                                      const char *name) {
    const tn_script_variable *variable = tn_get_script_variable(db, head);
    while (variable && !is_saved_name(db, name, variable->name)) {
        variable = tn_get_script_variable(db, variable->next);
    }
    return variable;
}

// Every variable of the list at `head` must have been saved. Others are ignored.
static void restore_variables(effect_loader *loader, uint32_t head, double *values,
                              uint32_t value_count) {
    // It advances once for each match, and is itself the match while the order is unchanged.
    uint32_t cursor = head;
    TN_EACH_ELEMENT(remaining_count, loader->reader) {
        tn_saved_value saved = tn_decode_named_value(loader->reader);
        if (!can_resume(loader) || cursor == TENON_NONE) {
            continue;
        }
        const tn_script_variable *variable = find_script_variable(loader->db, cursor, saved.name);
        variable = variable ? variable : find_script_variable(loader->db, head, saved.name);
        if (variable) {
            tn_value_type type = {variable->type, variable->domain};
            require_match(
                loader,
                tn_is_variable_in_bounds(variable, value_count) &&
                    tn_convert_script_value(loader->reader, &saved, type, values + variable->index),
                "the type of one of its variables changed");
            cursor = loader->db->script_variables.data[cursor].next;
        }
    }
    require_match(loader, cursor == TENON_NONE, "one of its variables is not in the snapshot");
}

static const tn_resume_point *find_point_at_token(const tenon_db *db, const tn_effect *effect,
                                                  uint32_t token_index) {
    if (effect->resume_point_count == 0) {
        return NULL;
    }
    const tn_resume_point *points = &db->resume_points.data[effect->first_resume_point];
    uint32_t first = 0;
    for (uint32_t count = effect->resume_point_count; count > 1; count -= count / 2) {
        first += points[points[first + count / 2].sorted_index].token_index <= token_index
                     ? count / 2
                     : 0;
    }
    const tn_resume_point *point = &points[points[first].sorted_index];
    return point->token_index == token_index ? point : NULL;
}

// A coroutine's frames, which are restored from the wait outwards.
typedef struct call_stack {
    const tn_routine *outermost; // so far; NULL before the first frame
    uint32_t next_instruction;
    double registers[UINT8_MAX + 1];
} call_stack;

// False unless `point` is the wait, or a call of the previous frame's function. The verifier has
// checked that a caller has at least the registers of its callee.
static bool link_frame(const effect_loader *loader, call_stack *stack,
                       const tn_resume_point *point) {
    const tenon_db *db = loader->db;
    const tn_routine *callee = stack->outermost;
    const tn_routine *routine =
        tn_find_enclosing_routine(db, loader->definition, point->instruction);
    const tn_instruction *previous = &db->script_code.data[point->instruction - 1];
    if (!routine || point->instruction == routine->first) {
        return false;
    }
    stack->outermost = routine;
    if (!callee) {
        stack->next_instruction = point->instruction;
        return previous->opcode == TN_DO_WAIT || previous->opcode == TN_DO_YIELD;
    }
    stack->registers[previous->a] = point->instruction;
    return previous->opcode == TN_DO_CALL && &db->routines.data[previous->k] == callee;
}

static void add_restored_coroutine(const effect_loader *loader, const call_stack *stack,
                                   uint64_t sequence, double wake_time) {
    tn_snapshot_reader *reader = loader->reader;
    tenon_runner *runner = reader->runner;
    uint64_t next_sequence = runner->next_sequence;
    tn_require_ok(reader,
                  runner->coroutine_count < runner->options.max_coroutines ? TENON_OK : TENON_FULL);
    tn_ref ref = tn_add_coroutine(runner, loader->ref, stack->outermost->register_count);
    runner->next_sequence = next_sequence;
    if (!tn_require_memory(reader, ref != 0)) {
        return;
    }
    tn_coroutine *coroutine = tn_get_coroutine(runner, ref);
    coroutine->sequence = sequence;
    coroutine->state = tn_get_cancelling_state(stack->outermost);
    coroutine->next_instruction = stack->next_instruction;
    memcpy(coroutine->registers, stack->registers, coroutine->register_count * sizeof(double));
    get_loaded_effect(loader)->last_instruction = stack->next_instruction - 1;
    tn_require_memory(reader, isnan(wake_time) ? tn_enqueue_ready(runner, ref)
                                               : tn_add_timer(runner, ref, wake_time));
}

static void restore_coroutine(effect_loader *loader) {
    static const char INVALID_STACK[] = "its saved position is not in the script";
    uint64_t sequence = tn_decode_u64(loader->reader);
    double wake_time = tn_decode_f64_or_nan(loader->reader);
    call_stack stack = {0};
    TN_EACH_ELEMENT(remaining_count, loader->reader) {
        uint32_t token_index = tn_decode_u32(loader->reader);
        const tn_resume_point *point =
            can_resume(loader) ? find_point_at_token(loader->db, loader->definition, token_index)
                               : NULL;
        bool is_linked = point && link_frame(loader, &stack, point);
        require_match(loader, is_linked, INVALID_STACK);
        restore_variables(loader, is_linked ? point->variables : TENON_NONE, stack.registers,
                          is_linked ? stack.outermost->register_count : 0);
    }
    bool is_complete = stack.outermost && stack.outermost->trigger != TN_ON_CALL;
    require_match(loader, is_complete, INVALID_STACK);
    if (is_complete && can_resume(loader)) {
        add_restored_coroutine(loader, &stack, sequence, wake_time);
    }
}

// ---- The effect ----

static void restore_state(effect_loader *loader) {
    const char *name = tn_decode_name(loader->reader);
    if (!can_resume(loader) || name[0] == '\0') {
        return;
    }
    tn_list states = tn_get_list(loader->db, loader->definition->states);
    for (uint32_t i = 0; i < states.count; i++) {
        if (is_saved_name(loader->db, name, states.data[i])) {
            get_loaded_effect(loader)->state = (uint8_t)(i + 1);
            return;
        }
    }
    require_match(loader, false, "its saved state is not in the script");
}

static void restore_param(const effect_loader *loader) {
    tn_snapshot_reader *reader = loader->reader;
    tn_saved_value saved = tn_decode_named_value(reader);
    if (!loader->ref) {
        return;
    }
    tn_instance *effect = get_loaded_effect(loader);
    uint32_t index = tenon_find_param(loader->db, effect->definition, saved.name);
    tn_datum param =
        index != TENON_NONE ? tn_get_param_datum(reader->runner, effect, index) : (tn_datum){0};
    if (index != TENON_NONE && tn_convert_script_value(reader, &saved, param.type, param.data)) {
        tn_assign_param(reader->runner, effect, index, param.data);
    } else {
        tn_report_change(reader, TENON_RESTORE_VALUE_DROPPED, saved.name,
                         "the assigned parameter '%s' was removed, or its type changed",
                         saved.name);
    }
}

static void restore_motion(tn_snapshot_reader *reader, tn_instance *effect) {
    tn_vec3 *motions[TN_MOTION_COUNT] = {&effect->projectile.position, &effect->forward,
                                         &effect->projectile.velocity};
    for (uint32_t motion = 0; motion < TN_MOTION_COUNT; motion++) {
        if (effect->flags >> motion & 1) {
            *motions[motion] = tn_decode_vec(reader);
        }
    }
    if (effect->flags & TN_IS_FLYING) {
        effect->projectile.gravity = tn_decode_f64(reader);
        effect->projectile.bounce = tn_decode_f64(reader);
        effect->projectile.ignored = tn_decode_u32(reader);
        effect->projectile.resting = tn_decode_u8(reader) != 0;
    }
}

// A spawned effect keeps its motion and assigned parameters, which hold its spawn arguments.
static void restart_effect(const effect_loader *loader) {
    tn_instance *effect = get_loaded_effect(loader);
    const char *name = tn_get_string(loader->db, loader->definition->name);
    bool is_spawned = effect->spawner != TENON_NONE;
    tn_cancel_coroutines(loader->reader->runner, effect, 0);
    effect->state = 0;
    effect->last_instruction = tn_get_first_instruction(loader->db, effect->definition);
    effect->flags &= TN_AWAITS_MESSAGE | (is_spawned ? TN_PINNED : 0);
    effect->assigned = is_spawned ? effect->assigned : 0;
    tn_report_change(loader->reader, TENON_RESTORE_EFFECT_RESTARTED, name,
                     "the effect '%s' restarts: %s", name, loader->restart_reason);
}

// False, after reporting why, if the effect is dropped. A spawned one that has lost its part is
// moved to the root.
static bool check_effect_exists(tn_snapshot_reader *reader, const char *name, uint32_t actor,
                                uint32_t definition, bool is_spawned, uint32_t *part) {
    const char *reason = NULL;
    if (definition >= tn_get_runner_db(reader->runner)->effects.count) {
        reason = "it is no longer defined";
    } else if (reader->runner->actors.data[actor]->kind == TN_ACTOR_FREE) {
        reason = "its actor was dropped";
    } else if (*part == TENON_NONE && !is_spawned) {
        reason = "its part was dropped";
    } else if (*part == TENON_NONE) {
        *part = TENON_ROOT;
        tn_report_change(reader, TENON_RESTORE_VALUE_DROPPED, name,
                         "the spawned effect '%s' now reads the root: its part was dropped", name);
    }
    if (reason) {
        tn_report_change(reader, TENON_RESTORE_EFFECT_DROPPED, name,
                         "the effect '%s' was dropped: %s", name, reason);
    }
    return !reason;
}

static tn_ref add_restored_effect(tn_snapshot_reader *reader, uint32_t definition, uint32_t actor) {
    tenon_runner *runner = reader->runner;
    tn_require_valid(reader,
                     reader->effect != TENON_NONE && !tn_find_instance(runner, reader->effect));
    if (!tn_require_ok(reader, runner->instance_count < runner->options.max_effects ? TENON_OK
                                                                                    : TENON_FULL)) {
        return 0;
    }
    tn_ref ref = tn_add_instance(runner, reader->effect, definition, actor);
    return tn_require_memory(reader, ref != 0) ? ref : 0;
}

uint32_t tn_decode_part(tn_snapshot_reader *reader, const tn_saved_parts *parts) {
    uint32_t index = tn_decode_u32(reader);
    return tn_require_valid(reader, index < parts->count) ? parts->indices[index] : TENON_NONE;
}

void tn_restore_effect(tn_snapshot_reader *reader, uint32_t actor, const tn_saved_parts *parts) {
    const tenon_db *db = tn_get_runner_db(reader->runner);
    effect_loader loader = {.reader = reader, .db = db};
    reader->effect = tn_decode_u32(reader);
    const char *name = tn_decode_name(reader);
    uint64_t fingerprint = tn_decode_u64(reader);
    uint32_t part = tn_decode_part(reader, parts);
    uint32_t spawner = tn_decode_u32(reader);
    uint32_t definition = tenon_find_member(db, TN_EFFECTS_DOMAIN, name);
    if (check_effect_exists(reader, name, actor, definition, spawner != TENON_NONE, &part)) {
        loader.ref = add_restored_effect(reader, definition, actor);
    }
    tn_instance discarded = {0};
    tn_instance *effect = loader.ref ? get_loaded_effect(&loader) : &discarded;
    if (loader.ref) {
        loader.definition = &db->effects.data[definition];
        effect->part = (uint16_t)part;
        require_match(&loader, fingerprint == loader.definition->fingerprint, "its script changed");
    }
    effect->spawner = spawner;
    effect->root_effect = tn_decode_u32(reader);
    effect->random_count = tn_decode_u32(reader);
    effect->flags = tn_decode_u8(reader);
    tn_require_valid(reader, (effect->flags & ~TN_SNAPSHOT_EFFECT_FLAGS) == 0);
    restore_motion(reader, effect);
    restore_state(&loader);
    TN_EACH_ELEMENT(remaining_count, reader) {
        restore_param(&loader);
    }
    restore_variables(&loader, loader.ref ? loader.definition->variables : TENON_NONE,
                      effect->values, loader.ref ? loader.definition->value_count : 0);
    TN_EACH_ELEMENT(remaining_count, reader) {
        restore_coroutine(&loader);
    }
    if (loader.ref && loader.restart_reason && reader->status == TENON_OK) {
        restart_effect(&loader);
    }
    reader->effect = TENON_NONE;
}
