// The queue of messages to effects and actors: events, and requests to begin or stop.
#include "effects.h"

#include "../base/error.h"
#include "../base/name.h"

uint32_t tn_find_event_name(const tenon_db *db, const char *spelling) {
    tn_name name;
    uint32_t count = tn_fold_name(tn_make_text(spelling), &name) ? db->event_names.count : 0;
    const uint32_t *found = db->event_names.data;
    for (; count > 1; count -= count / 2) {
        found += strcmp(tn_get_string(db, found[count / 2]), name.data) <= 0 ? count / 2 : 0;
    }
    return count > 0 && strcmp(tn_get_string(db, *found), name.data) == 0 ? *found : TENON_NONE;
}

tenon_status tn_enqueue_message(tenon_runner *runner, tn_queued_message message,
                                const tn_datum *arguments) {
    tn_event_queue *queue = &runner->event_queue;
    if (!TN_RESERVE(&runner->memory, queue->arguments,
                    (size_t)queue->arguments.count + message.argument_count) ||
        !TN_APPEND(&runner->memory, queue->messages, message)) {
        return TENON_OUT_OF_MEMORY;
    }
    for (uint32_t i = 0; i < message.argument_count; i++) {
        queue->arguments.data[queue->arguments.count++] = arguments[i];
    }
    return TENON_OK;
}

static tenon_status post_message(tenon_runner *runner, tn_queued_message message,
                                 const tn_datum *arguments) {
    return tn_count_queued_messages(runner) < runner->options.max_coroutines
               ? tn_enqueue_message(runner, message, arguments)
               : TENON_FULL;
}

static void compact_event_queue(tn_event_queue *queue) {
    queue->messages.count -= queue->first_message;
    memmove(queue->messages.data, queue->messages.data + queue->first_message,
            queue->messages.count * sizeof *queue->messages.data);
    queue->arguments.count -= queue->first_argument;
    if (queue->arguments.count > 0) {
        memmove(queue->arguments.data, queue->arguments.data + queue->first_argument,
                queue->arguments.count * sizeof *queue->arguments.data);
    }
    queue->first_message = queue->first_argument = 0;
}

tn_queued_message tn_dequeue_message(tenon_runner *runner,
                                     tn_datum arguments[TENON_MAX_ARGUMENTS]) {
    TN_ASSERT(tn_count_queued_messages(runner) > 0);
    tn_event_queue *queue = &runner->event_queue;
    if (queue->first_message >= tn_count_queued_messages(runner)) {
        compact_event_queue(queue);
    }
    tn_queued_message message = queue->messages.data[queue->first_message++];
    for (uint32_t i = 0; i < message.argument_count; i++) {
        arguments[i] = queue->arguments.data[queue->first_argument++];
    }
    return message;
}

void tn_requeue_message(tenon_runner *runner, tn_message_kind kind) {
    TN_ASSERT(runner->event_queue.first_message > 0);
    tn_queued_message *message =
        &runner->event_queue.messages.data[--runner->event_queue.first_message];
    runner->event_queue.first_argument -= message->argument_count;
    message->kind = kind;
}

// ---- Collisions ----

void tn_find_collide_names(tenon_runner *runner) {
    static const char *const NAMES[TN_COLLIDE_ARGUMENTS] = {"point", "normal", "surface", "body"};
    runner->collide = tn_find_event_name(tn_get_runner_db(runner), "collide");
    for (int i = 0; i < TN_COLLIDE_ARGUMENTS; i++) {
        runner->collide_arguments[i] = tn_find_event_name(tn_get_runner_db(runner), NAMES[i]);
    }
}

tn_fault tn_post_collision(tenon_runner *runner, uint32_t effect, const tn_contact *contact) {
    if (runner->collide == TENON_NONE) {
        return TN_NO_FAULT;
    }
    tn_datum all[TN_COLLIDE_ARGUMENTS] = {
        {.type = {TENON_VEC, 0}},
        {.type = {TENON_VEC, 0}},
        {.type = {TENON_TEXT, 0}},
        {NULL, {TENON_BODY, 0}, {tn_id_to_handle(contact->body)}}};
    tn_store_vec_registers(contact->point, all[0].data);
    tn_store_vec_registers(contact->normal, all[1].data);
    TN_TRY_STATUS(tn_value_heap_add_text(&runner->value_heap, contact->surface, all[2].data));
    tn_queued_message message = {TN_MESSAGE_TO_EFFECT, effect, runner->collide, 0};
    for (int i = 0; i < TN_COLLIDE_ARGUMENTS; i++) {
        if (runner->collide_arguments[i] != TENON_NONE) {
            all[i].name = tn_get_string(tn_get_runner_db(runner), runner->collide_arguments[i]);
            all[message.argument_count++] = all[i];
        }
    }
    tenon_status status = post_message(runner, message, all);
    return status == TENON_FULL ? TN_FAULT_QUEUE_FULL : tn_convert_to_fault(status);
}

// ---- From the game ----

// An event or argument that no handler declares is dropped.
static tenon_status post_from_game(tenon_runner *runner, tn_queued_message message,
                                   const char *event, const tenon_argument *arguments,
                                   uint32_t count) {
    const tenon_db *db = tn_get_runner_db(runner);
    tn_datum data[TENON_MAX_ARGUMENTS];
    if (count > TENON_MAX_ARGUMENTS) {
        return TENON_PAST_LIMIT;
    }
    message.event = tn_find_event_name(db, event);
    for (uint32_t i = 0; i < count; i++) {
        const tenon_value *value = &arguments[i].value;
        tn_datum datum = {.type = {value->type, tn_has_domain(value->type) ? value->domain : 0}};
        if (!arguments[i].name || !tn_is_argument_type(db, datum.type)) {
            return TENON_BAD_ARGUMENT;
        }
        TN_TRY(tn_value_heap_import(&runner->value_heap, value, &datum));
        uint32_t name = tn_find_event_name(db, arguments[i].name);
        if (name != TENON_NONE) {
            datum.name = tn_get_string(db, name);
            data[message.argument_count++] = datum;
        }
    }
    return message.event == TENON_NONE ? TENON_OK : post_message(runner, message, data);
}

tenon_status tenon_actor_send(tenon_runner *runner, uint32_t actor, const char *event,
                              const tenon_argument *arguments, uint32_t count) {
    tn_queued_message message = {.kind = TN_MESSAGE_TO_ACTOR, .target = actor};
    return tn_find_live_actor(runner, actor)
               ? post_from_game(runner, message, event, arguments, count)
               : TENON_BAD_ID;
}

tenon_status tenon_effect_send(tenon_runner *runner, uint32_t effect, const char *event,
                               const tenon_argument *arguments, uint32_t count) {
    tn_queued_message message = {.kind = TN_MESSAGE_TO_EFFECT, .target = effect};
    return tn_find_instance(runner, effect)
               ? post_from_game(runner, message, event, arguments, count)
               : TENON_BAD_ID;
}

tenon_status tenon_effect_stop(tenon_runner *runner, uint32_t effect) {
    tn_queued_message message = {.kind = TN_MESSAGE_STOP, .target = effect};
    return tn_find_instance(runner, effect) ? post_message(runner, message, NULL) : TENON_BAD_ID;
}

static const tn_argument *find_argument(const tenon_db *db, const tn_event *event, uint32_t name) {
    for (uint32_t i = 0; i < event->argument_count; i++) {
        if (db->arguments.data[event->first_argument + i].name == name) {
            return &db->arguments.data[event->first_argument + i];
        }
    }
    return NULL;
}

tenon_status tenon_event_argument_type(const tenon_db *db, const char *event, const char *argument,
                                       tenon_value *type) {
    uint32_t event_name = tn_find_event_name(db, event);
    uint32_t argument_name = argument ? tn_find_event_name(db, argument) : TENON_NONE;
    const tn_effect *last = db->effects.count > 0 ? &db->effects.data[db->effects.count - 1] : NULL;
    for (uint32_t i = 0; last && i < last->first_routine + last->routine_count; i++) {
        const tn_routine *routine = &db->routines.data[i];
        if (routine->trigger != TN_ON_EVENT || db->events.data[routine->event].name != event_name) {
            continue;
        }
        const tn_argument *found =
            find_argument(db, &db->events.data[routine->event], argument_name);
        if (found) {
            *type = (tenon_value){.type = (tenon_type)found->type, .domain = found->domain};
        }
        if (found || !argument) {
            return TENON_OK;
        }
    }
    return TENON_BAD_ID;
}
