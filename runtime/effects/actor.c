// Actors: their assemblies, contexts, poses and stats.
#include "../base/error.h"
#include "../stats/outcome.h"
#include "effects.h"

void tn_destroy_actor(tenon_runner *runner, tn_actor *actor) {
    tenon_outcome_destroy(actor->outcome);
    tenon_context_destroy(actor->context);
    tn_assembly_release(&actor->assembly);
    tn_assembly_release(&actor->other);
    TN_RELEASE(&runner->memory, actor->part_poses);
    TN_RELEASE(&runner->memory, actor->bindings);
    tn_free(&runner->memory, actor, sizeof *actor);
}

bool tn_append_actor(tenon_runner *runner) {
    const tenon_db *db = tn_get_runner_db(runner);
    const tn_memory *memory = &runner->memory;
    tn_actor *actor = tn_allocate(memory, sizeof *actor);
    if (!actor) {
        return false;
    }
    tn_assembly_init(&actor->assembly, db, memory);
    tn_assembly_init(&actor->other, db, memory);
    actor->version = 1;
    if (!TN_RESERVE(memory, runner->dirty_actors, runner->actors.count + 1) ||
        !TN_APPEND(memory, runner->actors, actor)) {
        tn_destroy_actor(runner, actor);
        return false;
    }
    return true;
}

tenon_status tn_init_actor_stats(const tenon_runner *runner, tn_actor *actor) {
    const tenon_db *db = tn_get_runner_db(runner);
    tenon_allocator allocator = tn_get_runner_allocator(runner);
    TN_TRY(actor->outcome ? TENON_OK : tenon_outcome_create(db, &allocator, &actor->outcome));
    return actor->context ? TENON_OK : tenon_context_create(db, &allocator, &actor->context);
}

void tn_mark_actor_dirty(tenon_runner *runner, uint32_t id) {
    tn_actor *actor = runner->actors.data[id];
    TN_ASSERT(actor->is_dirty || runner->dirty_actors.count < runner->dirty_actors.capacity);
    actor->is_resolved = false;
    actor->version += actor->version == UINT32_MAX ? 2 : 1;
    if (!actor->is_dirty) {
        actor->is_dirty = true;
        runner->dirty_actors.data[runner->dirty_actors.count++] = id;
    }
}

static bool copy_context(tenon_context *context, const tenon_context *source) {
    if (!source) {
        TN_ASSIGN(context->values, context->heap.db->variable_defaults);
        context->heap.words.count = 0;
        return true;
    }
    if (!TN_RESERVE(&context->memory, context->heap.words, source->heap.words.count)) {
        return false;
    }
    TN_ASSIGN(context->values, source->values);
    TN_ASSIGN(context->heap.words, source->heap.words);
    return true;
}

static void clear_other_assembly(tn_actor *actor) {
    actor->other.parts.count = actor->other.instance_values.count = actor->other.heap.words.count =
        0;
}

// Initializes the free actor with the lowest id. It stays free until the caller sets its kind.
static tenon_status prepare_actor(tenon_runner *runner, const tenon_assembly *assembly,
                                  const tenon_context *context, uint32_t *id) {
    while (runner->lowest_free_actor < runner->actors.count &&
           runner->actors.data[runner->lowest_free_actor]->kind != TN_ACTOR_FREE) {
        runner->lowest_free_actor++;
    }
    if (runner->lowest_free_actor == runner->actors.count && !tn_append_actor(runner)) {
        return TENON_OUT_OF_MEMORY;
    }
    tn_actor *actor = runner->actors.data[runner->lowest_free_actor];
    TN_TRY(tn_init_actor_stats(runner, actor));
    if (!tn_assembly_reserve(&actor->assembly, assembly) ||
        !copy_context(actor->context, context)) {
        return TENON_OUT_OF_MEMORY;
    }
    tn_assembly_assign(&actor->assembly, assembly);
    actor->pose = TN_POSE_IDENTITY;
    actor->velocity = (tn_vec3){0, 0, 0};
    actor->holder = TENON_NONE;
    clear_other_assembly(actor);
    actor->part_poses.count = actor->bindings.count = 0;
    *id = runner->lowest_free_actor;
    return TENON_OK;
}

static tenon_status check_assembly(const tenon_runner *runner, const tenon_assembly *assembly) {
    return tn_get_assembly_db(assembly) != tn_get_runner_db(runner) ? TENON_BAD_ARGUMENT
           : assembly->parts.count == 0                             ? TENON_EMPTY
                                                                    : TENON_OK;
}

static tenon_status check_context(const tenon_runner *runner, const tenon_context *context) {
    return context && context->heap.db != tn_get_runner_db(runner) ? TENON_BAD_ARGUMENT : TENON_OK;
}

tenon_status tenon_actor_add(tenon_runner *runner, const tenon_assembly *assembly,
                             const tenon_context *context, uint32_t *actor) {
    TN_TRY(check_assembly(runner, assembly));
    TN_TRY(check_context(runner, context));
    TN_TRY(prepare_actor(runner, assembly, context, actor));
    runner->actors.data[*actor]->kind = TN_ACTOR_LIVE;
    tn_mark_actor_dirty(runner, *actor);
    return TENON_OK;
}

tenon_status tenon_actor_remove(tenon_runner *runner, uint32_t actor) {
    tn_actor *found = tn_find_live_actor(runner, actor);
    if (!found) {
        return TENON_BAD_ID;
    }
    found->kind = TN_ACTOR_RETAINED;
    found->bindings.count = 0;
    tn_mark_actor_dirty(runner, actor);
    return TENON_OK;
}

const tenon_assembly *tenon_actor_assembly(const tenon_runner *runner, uint32_t actor) {
    const tn_actor *found = tn_find_live_actor(runner, actor);
    return found ? &found->assembly : NULL;
}

tenon_status tenon_actor_set_context(tenon_runner *runner, uint32_t actor,
                                     const tenon_context *context) {
    tn_actor *found = tn_find_live_actor(runner, actor);
    TN_TRY(found ? check_context(runner, context) : TENON_BAD_ID);
    if (!copy_context(found->context, context)) {
        return TENON_OUT_OF_MEMORY;
    }
    tn_mark_actor_dirty(runner, actor);
    return TENON_OK;
}

tenon_status tenon_actor_set_other(tenon_runner *runner, uint32_t actor,
                                   const tenon_assembly *other) {
    tn_actor *found = tn_find_live_actor(runner, actor);
    if (!found) {
        return TENON_BAD_ID;
    }
    if (other) {
        TN_TRY(tenon_assembly_copy(&found->other, other, TENON_ROOT));
    } else {
        clear_other_assembly(found);
    }
    tn_mark_actor_dirty(runner, actor);
    return TENON_OK;
}

tenon_status tenon_actor_set_holder(tenon_runner *runner, uint32_t actor, uint32_t body) {
    tn_actor *found = tn_find_live_actor(runner, actor);
    if (found) {
        found->holder = body;
    }
    return found ? TENON_OK : TENON_BAD_ID;
}

tenon_status tenon_actor_outcome(tenon_runner *runner, uint32_t actor, tenon_outcome **outcome) {
    tn_actor *found = tn_find_live_actor(runner, actor);
    TN_TRY(found ? tn_resolve_actor(found) : TENON_BAD_ID);
    *outcome = found->outcome;
    return TENON_OK;
}

// ---- Poses ----

static bool read_pose(const double position[3], const double rotation[4], tn_pose *pose) {
    *pose = TN_POSE_IDENTITY;
    pose->position = position ? tn_vec3_load(position) : pose->position;
    if (rotation) {
        if (!tn_vec3_is_finite(tn_vec3_load(rotation)) || !isfinite(rotation[3])) {
            return false;
        }
        pose->rotation =
            tn_quat_normalize((tn_quat){rotation[0], rotation[1], rotation[2], rotation[3]});
    }
    return tn_vec3_is_finite(pose->position);
}

tenon_status tenon_actor_set_pose(tenon_runner *runner, uint32_t actor, const double position[3],
                                  const double rotation[4], const double velocity[3]) {
    tn_actor *found = tn_find_live_actor(runner, actor);
    tn_vec3 new_velocity = velocity ? tn_vec3_load(velocity) : (tn_vec3){0, 0, 0};
    tn_pose pose;
    if (!found || !read_pose(position, rotation, &pose) || !tn_vec3_is_finite(new_velocity)) {
        return found ? TENON_BAD_ARGUMENT : TENON_BAD_ID;
    }
    found->pose = pose;
    found->velocity = new_velocity;
    return TENON_OK;
}

tenon_status tenon_actor_set_part_pose(tenon_runner *runner, uint32_t actor, uint32_t part,
                                       const double position[3], const double rotation[4]) {
    tn_actor *found = tn_find_live_actor(runner, actor);
    tn_pose pose;
    if (!found || part >= found->assembly.parts.count) {
        return TENON_BAD_ID;
    }
    if (!read_pose(position, rotation, &pose)) {
        return TENON_BAD_ARGUMENT;
    }
    if (!TN_RESERVE(&runner->memory, found->part_poses, found->assembly.parts.count)) {
        return TENON_OUT_OF_MEMORY;
    }
    while (found->part_poses.count < found->assembly.parts.count) {
        found->part_poses.data[found->part_poses.count++] = TN_POSE_IDENTITY;
    }
    found->part_poses.data[part] = pose;
    return TENON_OK;
}

// ---- Editing ----

// For each part of an assembly, its index in the edited assembly, or TENON_NONE. The surviving
// parts keep their relative order.
typedef uint32_t part_map[TENON_MAX_PARTS];

static void map_parts(const tenon_assembly *before, const tenon_assembly *after, part_map map) {
    for (uint32_t i = 0; i < before->parts.count; i++) {
        const tn_part *part = &before->parts.data[i];
        uint32_t new_index = i == 0 ? 0 : tenon_part_at(after, map[part->parent], part->point);
        map[i] = new_index != TENON_NONE && after->parts.data[new_index].item == part->item
                     ? new_index
                     : TENON_NONE;
    }
}

static bool has_orphans(const tenon_runner *runner, const tn_actor *actor, const part_map map) {
    TN_EACH_INSTANCE(ref, runner, actor) {
        if (map[tn_get_instance(runner, ref)->part] == TENON_NONE) {
            return true;
        }
    }
    return false;
}

static tenon_status create_retained_actor(tenon_runner *runner, const tn_actor *actor,
                                          uint32_t *id) {
    TN_TRY(prepare_actor(runner, &actor->assembly, actor->context, id));
    tn_actor *retained = runner->actors.data[*id];
    if (!TN_RESERVE(&runner->memory, retained->part_poses, actor->part_poses.count) ||
        !tn_assembly_reserve(&retained->other, &actor->other)) {
        return TENON_OUT_OF_MEMORY;
    }
    TN_ASSIGN(retained->part_poses, actor->part_poses);
    tn_assembly_assign(&retained->other, &actor->other);
    retained->holder = actor->holder;
    retained->pose = actor->pose;
    retained->kind = TN_ACTOR_RETAINED;
    tn_mark_actor_dirty(runner, *id);
    return TENON_OK;
}

static void map_effects(tenon_runner *runner, tn_actor *actor, const part_map map,
                        uint32_t retained) {
    for (tn_ref ref = actor->first, next; ref; ref = next) {
        tn_instance *effect = tn_get_instance(runner, ref);
        next = effect->next;
        if (map[effect->part] == TENON_NONE) {
            tn_move_instance(runner, ref, retained);
        } else {
            effect->part = (uint16_t)map[effect->part];
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < actor->bindings.count; i++) {
        tn_effect_binding binding = actor->bindings.data[i];
        binding.part = map[binding.part];
        actor->bindings.data[kept] = binding;
        kept += binding.part != TENON_NONE;
    }
    actor->bindings.count = kept;
}

// `part_poses` must have capacity for the new poses after the old. A new part gets its parent's
// pose.
static void map_poses(tn_actor *actor, const tenon_assembly *after, const part_map map) {
    TN_ASSERT(actor->part_poses.count + after->parts.count <= actor->part_poses.capacity);
    tn_pose *old_poses = actor->part_poses.data;
    tn_pose *new_poses = old_poses + actor->part_poses.count;
    for (uint32_t part = 0, from = 0; part < after->parts.count; part++) {
        while (from < actor->part_poses.count && map[from] == TENON_NONE) {
            from++;
        }
        bool is_kept = from < actor->part_poses.count && map[from] == part;
        new_poses[part] = is_kept    ? old_poses[from++]
                          : part > 0 ? new_poses[after->parts.data[part].parent]
                                     : TN_POSE_IDENTITY;
    }
    actor->part_poses.count = after->parts.count;
    memmove(old_poses, new_poses, after->parts.count * sizeof *old_poses);
}

tenon_status tenon_actor_set_assembly(tenon_runner *runner, uint32_t actor,
                                      const tenon_assembly *assembly) {
    tn_actor *found = tn_find_live_actor(runner, actor);
    TN_TRY(found ? check_assembly(runner, assembly) : TENON_BAD_ID);
    part_map map = {0};
    map_parts(&found->assembly, assembly, map);
    uint32_t poses = found->part_poses.count;
    if (!tn_assembly_reserve(&found->assembly, assembly) ||
        !TN_RESERVE(&runner->memory, found->part_poses,
                    poses ? poses + assembly->parts.count : 0)) {
        return TENON_OUT_OF_MEMORY;
    }
    uint32_t retained = TENON_NONE;
    TN_TRY(has_orphans(runner, found, map) ? create_retained_actor(runner, found, &retained)
                                           : TENON_OK);
    map_effects(runner, found, map, retained);
    if (poses > 0) {
        map_poses(found, assembly, map);
    }
    tn_assembly_assign(&found->assembly, assembly);
    tn_mark_actor_dirty(runner, actor);
    return TENON_OK;
}

// ---- Stats ----

// The number of values, modifiers or words of text that cost one step.
enum {
    STAT_RECORDS_IN_STEP = 8
};

// The records that lazy evaluation has created since the last resolve.
static uint64_t count_outcome_records(const tenon_outcome *outcome) {
    const tenon_assembly *assembly = &outcome->assembly;
    return (uint64_t)assembly->entry_count + assembly->instance_values.count +
           outcome->slots.count + outcome->cells.count + outcome->links.count;
}

static uint64_t count_actor_records(const tn_actor *actor) {
    const tenon_outcome *outcome = actor->outcome;
    const tenon_outcome *other = outcome->has_other ? outcome->other : NULL;
    return count_outcome_records(outcome) + (other ? count_outcome_records(other) : 0);
}

// The heap's size is not used, because it may differ after a restore.
uint64_t tn_count_text_copy_steps(const tenon_assembly *assembly) {
    uint64_t words = 0;
    for (uint32_t i = 0; assembly->heap.words.count > 0 && i < assembly->instance_values.count;
         i++) {
        const tn_instance_value *instance_value = &assembly->instance_values.data[i];
        uint32_t type = tn_get_assembly_db(assembly)->stats.data[instance_value->stat].type;
        words += type == TENON_TEXT
                     ? 1 + strlen(tn_heap_get_text(&assembly->heap, instance_value->value)) / 4
                 : type == TENON_FLAGS
                     ? 1 + tn_heap_get_set(&assembly->heap, instance_value->value).count
                     : 0;
    }
    return words / STAT_RECORDS_IN_STEP;
}

// The step cost of what a resolve copies besides the records.
static uint64_t count_input_copy_steps(const tn_actor *actor) {
    const tenon_context *context = actor->context;
    return tn_count_text_copy_steps(&actor->assembly) + tn_count_text_copy_steps(&actor->other) +
           (context->values.count + context->heap.words.count) / STAT_RECORDS_IN_STEP;
}

tenon_status tn_resolve_changed_actor(tn_actor *actor) {
    const tenon_assembly *other = actor->other.parts.count > 0 ? &actor->other : NULL;
    uint64_t work = count_actor_records(actor) / STAT_RECORDS_IN_STEP;
    TN_TRY(tenon_resolve_against(actor->outcome, &actor->assembly, other, actor->context, NULL));
    actor->past_steps += work + count_input_copy_steps(actor);
    actor->is_resolved = true;
    return TENON_OK;
}

// An outcome's machine has no budget, so its steps count down from 0.
uint64_t tn_count_stat_steps(const tn_actor *actor) {
    const tenon_outcome *outcome = actor->outcome;
    int64_t steps_left = outcome->machine.remaining_steps +
                         (outcome->other ? outcome->other->machine.remaining_steps : 0);
    return actor->past_steps + count_actor_records(actor) / STAT_RECORDS_IN_STEP -
           (uint64_t)steps_left;
}
