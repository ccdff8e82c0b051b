// Restores a snapshot into a new runner, which replaces the old one only on success. Lists and
// links are rebuilt, so a corrupt snapshot can't produce a dangling reference.
#include "../base/error.h"
#include "../base/hash.h"
#include "effects.h"
#include "snapshot.h"

// ---- Actors ----

static tn_pose decode_pose(tn_snapshot_reader *reader) {
    tn_vec3 position = tn_decode_vec(reader);
    tn_vec3 axis = tn_decode_vec(reader);
    return (tn_pose){.position = position,
                     .rotation = {axis.x, axis.y, axis.z, tn_decode_f64(reader)}};
}

// Loads `text` again, now that `count` is known, to get the reason for each dropped term.
static void report_dropped_terms(tn_snapshot_reader *reader, tenon_assembly *assembly,
                                 const char *text, uint32_t count, const char *role) {
    const tn_memory *memory = &reader->runner->memory;
    TN_ARRAY(tenon_dropped_term) terms = {0};
    size_t size = strlen(text) + 1;
    char *term_text = tn_allocate(memory, size);
    if (tn_require_memory(reader, term_text && TN_RESERVE(memory, terms, count)) &&
        tn_require_ok(reader,
                      tenon_assembly_load(assembly, text, terms.data, count, &terms.count, NULL))) {
        for (uint32_t i = 0; term_text && i < count && i < terms.count; i++) {
            memcpy(term_text, text + terms.data[i].offset, terms.data[i].length);
            term_text[terms.data[i].length] = '\0';
            tn_report_change(reader, TENON_RESTORE_TERM_DROPPED, term_text, "in %s: %s", role,
                             terms.data[i].reason.message);
        }
    }
    TN_RELEASE(memory, terms);
    tn_free(memory, term_text, size);
}

// If not even a lenient load succeeds, `assembly` stays empty and that is reported as `loss_kind`.
static void restore_assembly(tn_snapshot_reader *reader, tenon_assembly *assembly, const char *text,
                             const char *role, tenon_restore_change_kind loss_kind) {
    tenon_error error;
    uint32_t dropped_count = 0;
    tenon_status status = text[0] == '\0' ? TENON_OK : tenon_assembly_parse(assembly, text, NULL);
    if (status == TENON_OK || !tn_require_memory(reader, status != TENON_OUT_OF_MEMORY)) {
        return;
    }
    status = tenon_assembly_load(assembly, text, NULL, 0, &dropped_count, &error);
    if (status != TENON_OK && tn_require_memory(reader, status != TENON_OUT_OF_MEMORY)) {
        tn_report_change(reader, loss_kind, text, "%s no longer loads: %s", role, error.message);
    } else if (status == TENON_OK && dropped_count > 0) {
        report_dropped_terms(reader, assembly, text, dropped_count, role);
    }
}

static void restore_context(tn_snapshot_reader *reader, tenon_context *context) {
    TN_EACH_ELEMENT(remaining_count, reader) {
        tn_saved_value saved = tn_decode_named_value(reader);
        bool was_default = tn_decode_u8(reader) != 0;
        uint32_t variable = tenon_find_variable(tn_get_runner_db(reader->runner), saved.name);
        bool is_restored =
            variable != TENON_NONE && tn_convert_context_value(reader, &saved, context, variable);
        if (!is_restored && !was_default) {
            tn_report_change(
                reader, TENON_RESTORE_VALUE_DROPPED, saved.name,
                "the context variable '%s' was removed, or no longer takes its saved value",
                saved.name);
        }
    }
}

// Gives the part that is now at the saved path, or TENON_NONE. `parts->indices` gets it only if it
// is also the same item. `by_path` has this function's results for the earlier parts.
static uint32_t restore_child_part(tn_snapshot_reader *reader, const tenon_assembly *assembly,
                                   const uint32_t *by_path, tn_saved_parts *parts) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    uint32_t saved_parent = tn_decode_u32(reader);
    const char *point = tn_decode_name(reader);
    uint32_t item = tenon_find_item(db, tn_decode_name(reader));
    uint32_t parent =
        tn_require_valid(reader, saved_parent < parts->count) ? by_path[saved_parent] : TENON_NONE;
    uint32_t part =
        parent == TENON_NONE
            ? TENON_NONE
            : tenon_part_at(assembly, parent,
                            tenon_find_point(db, assembly->parts.data[parent].item, point));
    parts->indices[parts->count] =
        part != TENON_NONE && assembly->parts.data[part].item == item ? part : TENON_NONE;
    return part;
}

// A part that was not saved starts at its parent's pose.
static void restore_parts(tn_snapshot_reader *reader, tn_actor *actor, tn_saved_parts *parts) {
    const tenon_assembly *assembly = &actor->assembly;
    uint32_t by_path[TENON_MAX_PARTS];
    bool is_posed[TENON_MAX_PARTS] = {false};
    bool has_poses = tn_decode_u8(reader) != 0;
    uint32_t count = tn_decode_u32(reader);
    uint32_t pose_count = has_poses ? assembly->parts.count : 0;
    if (!tn_require_valid(reader, count > 0 && count <= TENON_MAX_PARTS) ||
        !tn_require_memory(reader,
                           TN_RESERVE(&reader->runner->memory, actor->part_poses, pose_count))) {
        return;
    }
    by_path[0] = parts->indices[0] = assembly->parts.count > 0 ? TENON_ROOT : TENON_NONE;
    for (; parts->count < count; parts->count++) {
        uint32_t part =
            parts->count > 0 ? restore_child_part(reader, assembly, by_path, parts) : by_path[0];
        tn_pose pose = has_poses ? decode_pose(reader) : TN_POSE_IDENTITY;
        by_path[parts->count] = part;
        if (part < pose_count) {
            actor->part_poses.data[part] = pose;
            is_posed[part] = true;
        }
    }
    actor->part_poses.count = pose_count;
    for (uint32_t part = 1; part < pose_count; part++) {
        if (!is_posed[part]) {
            actor->part_poses.data[part] =
                actor->part_poses.data[assembly->parts.data[part].parent];
        }
    }
}

static void restore_bindings(tn_snapshot_reader *reader, tn_actor *actor,
                             const tn_saved_parts *parts) {
    const tenon_db *db = tn_get_runner_db(reader->runner);
    TN_EACH_ELEMENT(remaining_count, reader) {
        tn_effect_binding binding = {.part = tn_decode_part(reader, parts)};
        binding.definition = tenon_find_member(db, TN_EFFECTS_DOMAIN, tn_decode_name(reader));
        binding.effect = tn_decode_u32(reader);
        if (binding.part != TENON_NONE && binding.definition < db->effects.count) {
            tn_require_memory(reader, TN_APPEND(&reader->runner->memory, actor->bindings, binding));
        }
    }
    tn_sort_bindings(&actor->bindings);
}

// Every actor is left dirty, so the next tick applies any change to its parts' effects.
static void restore_actor(tn_snapshot_reader *reader) {
    tenon_runner *runner = reader->runner;
    uint32_t id = runner->actors.count;
    uint8_t kind = tn_decode_u8(reader);
    if (!tn_require_valid(reader, kind <= TN_ACTOR_RETAINED) ||
        !tn_require_memory(reader, tn_append_actor(runner)) || kind == TN_ACTOR_FREE ||
        !tn_require_ok(reader, tn_init_actor_stats(runner, runner->actors.data[id]))) {
        return;
    }
    tn_actor *actor = runner->actors.data[id];
    reader->actor = kind == TN_ACTOR_LIVE ? id : TENON_NONE;
    actor->holder = tn_decode_u32(reader);
    actor->pose = decode_pose(reader);
    actor->velocity = tn_decode_vec(reader);
    const char *text = tn_decode_inline_text(reader);
    tn_require_valid(reader, text[0] != '\0');
    restore_assembly(reader, &actor->assembly, text, "the actor's assembly",
                     TENON_RESTORE_ACTOR_DROPPED);
    restore_assembly(reader, &actor->other, tn_decode_inline_text(reader), "the 'other' assembly",
                     TENON_RESTORE_VALUE_DROPPED);
    if (actor->assembly.parts.count > 0) {
        actor->kind = (tn_actor_kind)kind;
        tn_mark_actor_dirty(runner, id);
    }
    tn_saved_parts parts = {0};
    restore_context(reader, actor->context);
    restore_parts(reader, actor, &parts);
    restore_bindings(reader, actor, &parts);
    TN_EACH_ELEMENT(remaining_count, reader) {
        tn_restore_effect(reader, id, &parts);
    }
}

// An effect that was listed twice would move twice in each tick.
static void restore_projectile(tn_snapshot_reader *reader) {
    tenon_runner *runner = reader->runner;
    tn_ref ref = tn_find_instance(runner, tn_decode_u32(reader));
    if (ref) {
        tn_instance *effect = tn_get_instance(runner, ref);
        tn_require_valid(reader, !(effect->flags & TN_IS_IN_PROJECTILES));
        tn_require_memory(reader, TN_APPEND(&runner->memory, runner->projectiles, effect->id));
        effect->flags |= TN_IS_IN_PROJECTILES;
    }
}

// ---- Events ----

// The domain of the stat or context variable `owner`; else the domain that a handler declares for
// `argument`; else TENON_NONE.
static uint32_t find_argument_domain(const tenon_db *db, const char *owner, const char *event,
                                     const char *argument) {
    uint32_t stat = tenon_find_stat(db, owner);
    uint32_t variable = tenon_find_variable(db, owner);
    tenon_value declared;
    tn_value_type type = {TENON_NUMBER, 0};
    if (stat != TENON_NONE || variable != TENON_NONE) {
        type =
            stat != TENON_NONE ? tn_get_db_stat_type(db, stat) : tn_get_variable_type(db, variable);
    }
    if (!tn_has_domain(type.type) &&
        tenon_event_argument_type(db, event, argument, &declared) == TENON_OK) {
        type = (tn_value_type){declared.type, declared.domain};
    }
    return tn_has_domain(type.type) ? type.domain : TENON_NONE;
}

static bool restore_argument(tn_snapshot_reader *reader, const char *event, tn_datum *argument) {
    const tenon_db *db = tn_get_runner_db(reader->runner);
    tn_saved_value saved = tn_decode_named_value(reader);
    uint32_t name = tn_find_event_name(db, saved.name);
    uint32_t domain = tn_has_domain(saved.type)
                          ? find_argument_domain(db, tn_decode_name(reader), event, saved.name)
                          : 0;
    if (name == TENON_NONE || domain == TENON_NONE) {
        tn_report_change(reader, TENON_RESTORE_VALUE_DROPPED, saved.name,
                         "no handler takes the argument '%s' of the queued event '%s' any more",
                         saved.name, event);
        return false;
    }
    *argument = (tn_datum){tn_get_string(db, name), {saved.type, domain}, {0}};
    return tn_convert_script_value(reader, &saved, argument->type, argument->data);
}

// Only the first message can be partly delivered.
static void restore_message(tn_snapshot_reader *reader) {
    tenon_runner *runner = reader->runner;
    tn_datum arguments[TENON_MAX_ARGUMENTS];
    uint32_t last_kind =
        tn_count_queued_messages(runner) > 0 ? TN_MESSAGE_TO_ACTOR : TN_MESSAGE_TO_REMAINING;
    tn_queued_message message = {.kind = tn_decode_u8(reader)};
    message.target = tn_decode_u32(reader);
    const char *event = tn_decode_name(reader);
    bool is_event = message.kind >= TN_MESSAGE_TO_EFFECT;
    bool is_for_actor = message.kind >= TN_MESSAGE_TO_ACTOR;
    reader->actor = is_for_actor ? message.target : TENON_NONE;
    reader->effect = is_for_actor ? TENON_NONE : message.target;
    message.event = is_event ? tn_find_event_name(tn_get_runner_db(runner), event) : 0;
    tn_require_valid(reader, message.kind <= last_kind &&
                                 (!is_for_actor || message.target < runner->actors.count));
    TN_EACH_ELEMENT(remaining_count, reader) {
        if (tn_require_valid(reader, message.argument_count < TENON_MAX_ARGUMENTS)) {
            message.argument_count +=
                restore_argument(reader, event, &arguments[message.argument_count]);
        }
    }
    if (reader->status != TENON_OK) {
        return;
    }
    // The id of a dropped actor is reused, and the new actor must not get the event.
    if (message.event == TENON_NONE ||
        (is_for_actor && runner->actors.data[message.target]->kind == TN_ACTOR_FREE)) {
        tn_report_change(reader, TENON_RESTORE_EVENT_DROPPED, event,
                         "the queued event '%s' no longer has %s", event,
                         message.event == TENON_NONE ? "a handler" : "an actor");
    } else {
        tn_require_ok(reader, tn_enqueue_message(runner, message, arguments));
    }
}

// ---- The runner ----

static void queue_restarts(tn_snapshot_reader *reader) {
    tenon_runner *runner = reader->runner;
    for (uint32_t i = 0; i < runner->changes.count; i++) {
        if (runner->changes.data[i].kind == TENON_RESTORE_EFFECT_RESTARTED) {
            tn_queued_message message = {.kind = TN_MESSAGE_BEGIN,
                                         .target = runner->changes.data[i].effect};
            tn_require_ok(reader, tn_enqueue_message(runner, message, NULL));
        }
    }
}

static void restore_runner(tn_snapshot_reader *reader) {
    tenon_runner *runner = reader->runner;
    runner->options.seed = tn_decode_u64(reader);
    runner->machine.time = tn_decode_f64(reader);
    runner->time_error = tn_decode_f64(reader);
    runner->tick_count = tn_decode_u64(reader);
    runner->next_id = tn_decode_u32(reader);
    runner->next_sequence = tn_decode_u64(reader);
    // `time_error` is a rounding error, so it is tiny relative to the time. A larger one could
    // overflow the clock.
    tn_require_valid(reader, fabs(runner->time_error) <= runner->machine.time * 1e-12);
    TN_EACH_ELEMENT(remaining_count, reader) {
        restore_actor(reader);
    }
    TN_EACH_ELEMENT(remaining_count, reader) {
        restore_projectile(reader);
    }
    TN_EACH_ELEMENT(remaining_count, reader) {
        restore_message(reader);
    }
    if (tn_require_valid(reader, reader->remaining.length == 0)) {
        queue_restarts(reader);
    }
}

static tenon_status check_snapshot_header(tn_snapshot_reader *reader, tenon_error *error) {
    uint64_t magic = tn_decode_u64(reader);
    uint64_t version = tn_decode_u64(reader);
    uint64_t checksum = tn_decode_u64(reader);
    if (reader->status != TENON_OK || memcmp(&magic, TN_SNAPSHOT_MAGIC, sizeof magic) != 0) {
        return TN_FAIL(error, TENON_DAMAGED, "this is not a snapshot of effects");
    }
    if (version != TN_SNAPSHOT_VERSION) {
        return TN_FAIL(error, TENON_WRONG_VERSION,
                       "the snapshot has format version %llu, and this release reads version %u",
                       (unsigned long long)version, TN_SNAPSHOT_VERSION);
    }
    if (checksum != tn_hash(reader->remaining.data, reader->remaining.length, 0)) {
        return TN_FAIL(error, TENON_DAMAGED, "the snapshot is damaged or truncated");
    }
    return TENON_OK;
}

tenon_status tenon_runner_restore(tenon_runner *runner, const void *bytes, size_t size,
                                  tenon_error *error) {
    tenon_runner restored;
    tn_snapshot_reader reader = {.runner = &restored,
                                 .remaining = {size > 0 ? bytes : "", size},
                                 .actor = TENON_NONE,
                                 .effect = TENON_NONE};
    TN_TRY(check_snapshot_header(&reader, error));
    tenon_runner_options options = runner->options;
    options.world = &runner->world;
    if (tn_require_ok(&reader, tn_runner_init(&restored, tn_get_runner_db(runner), &options,
                                              &runner->memory))) {
        restore_runner(&reader);
    }
    TN_RELEASE(&restored.memory, reader.blobs);
    TN_RELEASE(&restored.memory, reader.members);
    tn_runner_release(reader.status == TENON_OK ? runner : &restored);
    switch (reader.status) {
    case TENON_OK:
        *runner = restored;
        tn_relocate_runner(runner);
        return TENON_OK;
    case TENON_FULL:
        return TN_FAIL(error, TENON_FULL,
                       "the snapshot holds more than this runner's capacities allow");
    case TENON_DAMAGED: return TN_FAIL(error, TENON_DAMAGED, "the snapshot is damaged");
    default: return tn_report_status(error, reader.status);
    }
}
