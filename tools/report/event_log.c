#include "event_log.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/base/error.h"

// ---- Entries ----

static void check_status(event_log *log, tenon_status status) {
    log->status = log->status ? log->status : status;
}

static void add_argument(event_log *log, const char *name, tenon_value value, bool is_detail) {
    if (!TN_APPEND(&log->memory, log->entry.arguments, (log_argument){name, value, is_detail})) {
        check_status(log, TENON_OUT_OF_MEMORY);
    }
}

static void add_text(event_log *log, const char *name, const char *text, bool is_detail) {
    add_argument(log, name, (tenon_value){.type = TENON_TEXT, .text = text}, is_detail);
}

static void add_vector(event_log *log, const char *name, tn_vec3 v) {
    add_argument(log, name, (tenon_value){.type = TENON_VEC, .vec = {v.x, v.y, v.z}}, false);
}

// Passes an entry, with the arguments added since the previous one, to the callback.
static void emit_entry(event_log *log, log_type type, const char *name,
                       const tenon_command *command) {
    log->entry.type = type;
    log->entry.name = name;
    log->entry.command = command;
    if (log->status == TENON_OK) {
        log->status = log->callback(log->context, &log->entry);
    }
    log->entry.command = nullptr;
    log->entry.arguments.count = 0;
}

static void log_scene_event(event_log *log, const tenon_scene_event *event) {
    for (uint32_t i = 0; i < event->argument_count; i++) {
        add_argument(log, event->arguments[i].name, event->arguments[i].value, false);
    }
    if (event->at != nullptr) {
        add_vector(log, "position", tn_vec3_load(event->at));
    }
    if (event->rotation != nullptr) {
        add_vector(log, "forward", get_forward(log->sim->world.bodies[event->body].pose));
    }
    if (event->velocity != nullptr) {
        add_vector(log, "velocity", tn_vec3_load(event->velocity));
    }
    emit_entry(log, LOG_SEND + (uint32_t)event->action, event->name, nullptr);
}

// A spawn's first arguments are its position, forward and velocity. One that has the same name as a
// parameter is qualified with "self.", as it is in the script.
static void qualify_motion_names(log_entry *entry) {
    static const char *const QUALIFIED[] = {"self.position", "self.forward", "self.velocity"};
    log_argument *arguments = entry->arguments.data;
    for (uint32_t i = TN_COUNT_OF(QUALIFIED); i < entry->arguments.count; i++) {
        for (uint32_t motion = 0; motion < TN_COUNT_OF(QUALIFIED); motion++) {
            if (strcmp(arguments[i].name, arguments[motion].name) == 0) {
                arguments[motion].name = QUALIFIED[motion];
            }
        }
    }
}

static void log_command(event_log *log, uint32_t index) {
    tenon_command command = simulation_get_command(log->sim, index);
    bool is_spawn = command.kind == TENON_COMMAND_SPAWN;
    if (command.kind == TENON_COMMAND_FAULT) {
        add_text(log, "message", command.message, false);
        add_text(log, "pack", command.place.pack, true);
        add_text(log, "file", command.place.file, false);
        add_argument(log, "line", (tenon_value){.number = command.place.line}, false);
    }
    for (uint32_t i = 0; i < command.argument_count; i++) {
        tenon_argument argument = simulation_get_argument(log->sim, index, i);
        // A spawn's forward is a detail, and so is a velocity of zero.
        bool is_detail =
            is_spawn &&
            (i == 1 || (i == 2 && tn_vec3_length(tn_vec3_load(argument.value.vec)) == 0));
        add_argument(log, argument.name, argument.value, is_detail);
    }
    if (is_spawn) {
        qualify_motion_names(&log->entry);
    }
    emit_entry(log, (log_type)command.kind, command.name, &command);
}

static bool had_value(event_log *log, const char *path, uint32_t stat, const tenon_value *value) {
    uint32_t part;
    tenon_value previous;
    return tenon_part_find(log->previous, path, &part, nullptr) == TENON_OK &&
           tenon_own_get(log->previous, part, stat, &previous) == TENON_OK &&
           strcmp(format_value(&log->text, log->sim->db, &previous),
                  format_value(&log->other_text, log->sim->db, value)) == 0;
}

static void log_changes(event_log *log, const tenon_assembly *assembly, uint32_t part) {
    const tenon_db *db = log->sim->db;
    const char *path = format_part_path(&log->path, assembly, part);
    check_status(log, log->path.status);
    for (uint32_t stat = 0; stat < tenon_stat_count(db); stat++) {
        tenon_value value;
        if (tenon_own_get(assembly, part, stat, &value) == TENON_OK && !isnan(value.number) &&
            !had_value(log, path, stat, &value)) {
            add_text(log, "path", path, part == TENON_ROOT);
            add_argument(log, "value", value, false);
            emit_entry(log, LOG_CHANGE, tenon_stat_name(db, stat), nullptr);
        }
    }
}

static tenon_status store_assembly(event_log *log) {
    const tenon_assembly *assembly = tenon_actor_assembly(log->sim->runner, log->sim->actor);
    format_assembly(&log->previous_text, assembly);
    TN_TRY(log->previous_text.status);
    return tenon_assembly_copy(log->previous, assembly, TENON_ROOT);
}

tenon_status event_log_open(event_log *log, const simulation *sim, log_callback *callback,
                            void *context) {
    *log = (event_log){.sim = sim, .callback = callback, .context = context};
    TN_TRY(tn_memory_init(&log->memory, nullptr));
    TN_TRY(tenon_assembly_create(sim->db, nullptr, &log->previous));
    return store_assembly(log);
}

void event_log_close(event_log *log) {
    TN_RELEASE(&log->memory, log->entry.arguments);
    tenon_assembly_destroy(log->previous);
    free(log->previous_text.data);
    free(log->text.data);
    free(log->other_text.data);
    free(log->path.data);
}

tenon_status log_tick(event_log *log) {
    const simulation *sim = log->sim;
    TN_ASSERT(sim->tick_count > 0);
    log->entry.time = simulation_get_time(sim, sim->tick_count - 1);
    for (uint32_t i = sim->first_due_event; i < sim->next_event; i++) {
        log_scene_event(log, &sim->world.scene->events[i]);
    }
    for (uint32_t i = 0; i < tenon_command_count(sim->runner); i++) {
        log_command(log, i);
    }
    const tenon_assembly *assembly = tenon_actor_assembly(sim->runner, sim->actor);
    if (strcmp(format_assembly(&log->text, assembly), tn_builder_get_string(&log->previous_text)) !=
        0) {
        check_status(log, log->text.status);
        for (uint32_t part = 0; part < tenon_part_count(assembly); part++) {
            log_changes(log, assembly, part);
        }
        check_status(log, log->text.status ? log->text.status : log->other_text.status);
        check_status(log, store_assembly(log));
    }
    return log->status;
}

tenon_status log_final_state(event_log *log) {
    const tenon_scene *scene = log->sim->world.scene;
    for (uint32_t id = 0; id < scene->body_count; id++) {
        const body_state *body = &log->sim->world.bodies[id];
        tn_vec3 displacement = tn_vec3_sub(body->pose.position, tn_vec3_load(scene->bodies[id].at));
        if (scene->bodies[id].mass > 0 && !body->is_removed &&
            tn_vec3_length(displacement) > 1e-9) {
            add_vector(log, "position", body->pose.position);
            add_vector(log, "velocity", body->velocity);
            emit_entry(log, LOG_MOVED, scene->bodies[id].name, nullptr);
        }
    }
    emit_entry(log, LOG_END, tn_builder_get_string(&log->previous_text), nullptr);
    return log->status;
}

const char *get_log_type_name(log_type type) {
    static const char *const NAMES[] = {
        [LOG_SPAWN] = "spawn",   [LOG_STOP] = "stop",     [LOG_EMIT] = "emit",
        [LOG_FORCE] = "force",   [LOG_DETACH] = "detach", [LOG_FAULT] = "fault",
        [LOG_SEND] = "send",     [LOG_MOVE] = "move",     [LOG_REMOVE] = "remove",
        [LOG_CHANGE] = "change", [LOG_MOVED] = "moved",   [LOG_END] = "end",
    };
    return NAMES[type];
}

const char *get_body_name(const simulation *sim, double id) {
    const tenon_scene *scene = sim->world.scene;
    return id < scene->body_count ? scene->bodies[(uint32_t)id].name : nullptr;
}

// ---- JSON ----

static void write_argument(tn_json_writer *json, const simulation *sim,
                           const log_argument *argument) {
    const tenon_value *value = &argument->value;
    if (value->type == TENON_BODY) {
        tn_json_write_string(json, argument->name, get_body_name(sim, value->number));
    } else if (value->type == TENON_BODIES && !isnan(value->number)) {
        tn_json_begin_array(json, argument->name);
        for (uint32_t i = 0; i < value->member_count; i++) {
            tn_json_write_string(json, nullptr, get_body_name(sim, value->members[i]));
        }
        tn_json_end_array(json);
    } else {
        write_json_value(json, argument->name, sim->db, value);
    }
}

tenon_status write_log_entry(tn_json_writer *json, const simulation *sim, const log_entry *entry) {
    const tenon_command *command = entry->command;
    tn_json_begin_object(json, nullptr);
    tn_json_write_number(json, "time", entry->time);
    tn_json_write_string(json, "type", get_log_type_name(entry->type));
    tn_json_write_string(json, "name", entry->name);
    if (command != nullptr) {
        tn_json_write_string(json, "effect", command->effect_name);
        tn_json_write_number(json, "id",
                             command->effect == TENON_NONE ? NAN : (double)command->effect);
    }
    if (command != nullptr && entry->type == LOG_SPAWN) {
        tn_json_write_optional_string(json, "asset", command->asset);
    }
    tn_json_begin_object(json, "args");
    for (uint32_t i = 0; i < entry->arguments.count; i++) {
        write_argument(json, sim, &entry->arguments.data[i]);
    }
    tn_json_end_object(json);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}
