// Effect instances: allocation, lookup by id, motion and parameters.
#include "effects.h"

#include "../base/error.h"
#include "../stats/outcome.h"

static size_t compute_instance_size(const tenon_runner *runner, uint32_t definition) {
    return sizeof(tn_instance) +
           tn_get_runner_db(runner)->effects.data[definition].value_count * sizeof(double);
}

// ---- The id table ----

// Each bucket is a digital search tree on the bits of the id, highest first. It seldom has more
// than one node, and its depth is at most 32 even for ids chosen to collide.
//
// Returns the link to the instance `id`, or the null link where it would be inserted.
static tn_ref *find_instance_link(const tenon_runner *runner, uint32_t id) {
    tn_ref *link = &runner->buckets.data[id & (runner->buckets.count - 1)];
    for (uint32_t id_bits = id; *link && tn_get_instance(runner, *link)->id != id; id_bits <<= 1) {
        link = &tn_get_instance(runner, *link)->children[id_bits >> 31];
    }
    return link;
}

tn_ref tn_find_instance(const tenon_runner *runner, uint32_t id) {
    return runner->buckets.count > 0 ? *find_instance_link(runner, id) : 0;
}

static void insert_into_bucket(tenon_runner *runner, tn_ref ref) {
    tn_instance *effect = tn_get_instance(runner, ref);
    effect->children[0] = effect->children[1] = 0;
    *find_instance_link(runner, effect->id) = ref;
}

// Any leaf of its subtree can replace it, since their ids share the prefix that leads there.
static void remove_from_bucket(tenon_runner *runner, tn_instance *effect) {
    tn_ref *link = find_instance_link(runner, effect->id);
    tn_ref *leaf = link;
    for (tn_instance *node = effect; node->children[0] || node->children[1];
         node = tn_get_instance(runner, *leaf)) {
        leaf = &node->children[node->children[0] == 0];
    }
    tn_ref replacement = *leaf;
    *leaf = 0;
    if (leaf != link) {
        memcpy(tn_get_instance(runner, replacement)->children, effect->children,
               sizeof effect->children);
        *link = replacement;
    }
}

static bool grow_buckets(tenon_runner *runner) {
    uint32_t count = runner->buckets.count > 0 ? 2 * runner->buckets.count : 16;
    if (!TN_RESERVE(&runner->memory, runner->buckets, count)) {
        return false;
    }
    memset(runner->buckets.data, 0, count * sizeof *runner->buckets.data);
    runner->buckets.count = count;
    TN_EACH_RUNNER_INSTANCE(ref, runner) {
        if (!(tn_get_instance(runner, ref)->flags & TN_IS_STOPPED)) {
            insert_into_bucket(runner, ref);
        }
    }
    return true;
}

// ---- Each actor's list ----

static void link_into_actor(tenon_runner *runner, tn_ref ref, uint32_t id) {
    tn_instance *effect = tn_get_instance(runner, ref);
    tn_actor *actor = runner->actors.data[id];
    effect->actor = id;
    effect->previous = actor->last;
    effect->next = 0;
    *(actor->last ? &tn_get_instance(runner, actor->last)->next : &actor->first) = ref;
    actor->last = ref;
}

static void unlink_from_actor(tenon_runner *runner, const tn_instance *effect) {
    tn_actor *actor = tn_get_actor(runner, effect);
    *(effect->previous ? &tn_get_instance(runner, effect->previous)->next : &actor->first) =
        effect->next;
    *(effect->next ? &tn_get_instance(runner, effect->next)->previous : &actor->last) =
        effect->previous;
}

void tn_move_instance(tenon_runner *runner, tn_ref ref, uint32_t actor) {
    unlink_from_actor(runner, tn_get_instance(runner, ref));
    link_into_actor(runner, ref, actor);
    tn_get_instance(runner, ref)->version = 0;
}

void tn_free_actor_if_unused(tenon_runner *runner, uint32_t id) {
    tn_actor *actor = runner->actors.data[id];
    if (actor->kind == TN_ACTOR_RETAINED && !actor->first && !actor->is_dirty) {
        actor->kind = TN_ACTOR_FREE;
        runner->lowest_free_actor = id < runner->lowest_free_actor ? id : runner->lowest_free_actor;
    }
}

// ---- Allocation ----

tn_ref tn_add_instance(tenon_runner *runner, uint32_t id, uint32_t definition, uint32_t actor) {
    TN_ASSERT(!tn_find_instance(runner, id));
    size_t commands = runner->commands.count + 1 + 2 * ((size_t)runner->instance_count + 1);
    if ((runner->instance_count == runner->buckets.count && !grow_buckets(runner)) ||
        !TN_RESERVE(&runner->memory, runner->commands, commands)) {
        return 0;
    }
    tn_ref ref = tn_slab_allocate(&runner->instances, &runner->memory,
                                  compute_instance_size(runner, definition));
    if (ref) {
        tn_instance *created = tn_get_instance(runner, ref);
        created->id = id;
        created->definition = definition;
        created->last_instruction = tn_get_first_instruction(tn_get_runner_db(runner), definition);
        insert_into_bucket(runner, ref);
        link_into_actor(runner, ref, actor);
        runner->instance_count++;
    }
    return ref;
}

void tn_retire_instance(tenon_runner *runner, tn_ref ref) {
    tn_instance *effect = tn_get_instance(runner, ref);
    TN_ASSERT(!(effect->flags & TN_IS_STOPPED));
    remove_from_bucket(runner, effect);
    effect->children[0] = runner->first_stopped;
    effect->flags |= TN_IS_STOPPED;
    runner->first_stopped = ref;
    runner->stopped_count++;
    runner->instance_count--;
}

void tn_free_retired_instances(tenon_runner *runner) {
    while (runner->first_stopped) {
        tn_ref ref = runner->first_stopped;
        const tn_instance *effect = tn_get_instance(runner, ref);
        runner->first_stopped = effect->children[0];
        runner->stopped_count--;
        unlink_from_actor(runner, effect);
        tn_free_actor_if_unused(runner, effect->actor);
        tn_slab_free(&runner->instances, ref, compute_instance_size(runner, effect->definition));
    }
}

// ---- Motion and state ----

tn_vec3 tn_get_motion(const tenon_runner *runner, const tn_instance *effect, uint32_t motion) {
    const tn_actor *actor = tn_get_actor(runner, effect);
    if (effect->flags & (1u << motion)) {
        return motion == TN_POSITION  ? effect->projectile.position
               : motion == TN_FORWARD ? effect->forward
                                      : effect->projectile.velocity;
    }
    if (motion == TN_VELOCITY) {
        return actor->velocity;
    }
    tn_pose pose = actor->part_poses.count > 0
                       ? tn_pose_compose(actor->pose, actor->part_poses.data[effect->part])
                       : actor->pose;
    return motion == TN_POSITION ? pose.position : tn_quat_apply(pose.rotation, (tn_vec3){1, 0, 0});
}

void tn_set_motion(tn_instance *effect, uint32_t motion, tn_vec3 value) {
    effect->flags = (uint8_t)(effect->flags | 1u << motion);
    if (motion == TN_FORWARD) {
        effect->forward = tn_vec3_normalize(value);
    } else {
        *(motion == TN_POSITION ? &effect->projectile.position : &effect->projectile.velocity) =
            value;
        effect->projectile.resting = false;
    }
}

uint32_t tn_get_state_name(const tenon_runner *runner, const tn_instance *effect) {
    tn_list states =
        tn_get_list(tn_get_runner_db(runner), tn_get_definition(runner, effect)->states);
    return effect->state > 0 ? states.data[effect->state - 1] : 0;
}

// ---- Parameters ----

tenon_status tn_update_params(tenon_runner *runner, tn_instance *effect) {
    const tenon_db *db = tn_get_runner_db(runner);
    tn_actor *actor = tn_get_actor(runner, effect);
    if (effect->version == actor->version) {
        return TENON_OK;
    }
    for (uint32_t i = 0; i < tn_get_param_count(db, effect->definition); i++) {
        const tn_param *param = tn_get_effect_param(db, effect->definition, i);
        double *value = &effect->values[param->slot];
        if (effect->assigned >> i & 1) {
            continue;
        }
        TN_TRY(tn_resolve_actor(actor));
        TN_TRY(tn_evaluate_param(actor->outcome, effect->part, param, value));
        if (tn_uses_handles(param->type)) {
            TN_TRY(tn_value_heap_copy(&runner->value_heap, &actor->outcome->machine.heap, value));
        }
    }
    effect->version = actor->version;
    return TENON_OK;
}

tn_datum tn_get_param_datum(const tenon_runner *runner, const tn_instance *effect, uint32_t index) {
    const tenon_db *db = tn_get_runner_db(runner);
    const tn_param *param = tn_get_effect_param(db, effect->definition, index);
    const double *value = &effect->values[param->slot];
    return param->type == TENON_VEC
               ? tn_make_vec_datum(tn_get_string(db, param->name), tn_vec3_load(value))
               : (tn_datum){tn_get_string(db, param->name), {param->type, param->domain}, {*value}};
}

void tn_assign_param(const tenon_runner *runner, tn_instance *effect, uint32_t index,
                     const double *value) {
    const tn_param *param =
        tn_get_effect_param(tn_get_runner_db(runner), effect->definition, index);
    memcpy(&effect->values[param->slot], value, tn_get_type_width(param->type) * sizeof *value);
    effect->assigned |= (uint64_t)1 << index;
}
