// Writes snapshots. Equal runners give equal bytes, regardless of their memory layout.
#include "../base/error.h"
#include "../base/hash.h"
#include "../base/hash_index.h"
#include "../stats/outcome.h"
#include "effects.h"
#include "snapshot.h"

typedef struct blob_entry {
    tn_text content;
    tn_value_type type;
    uint32_t number; // from 1
} blob_entry;

// Counts every byte in `size`, and stores those within `capacity`.
typedef struct snapshot_writer {
    const tenon_runner *runner;
    char *buffer;
    size_t capacity;
    size_t size;
    tenon_status status; // a failure other than a full buffer
    uint32_t blob_count;
    TN_ARRAY(blob_entry) blobs; // by address and by content; the caller frees these two
    tn_index blob_index;
} snapshot_writer;

static void encode_bytes(snapshot_writer *writer, const void *bytes, size_t size) {
    if (size > 0 && writer->size <= writer->capacity && size <= writer->capacity - writer->size) {
        memcpy(writer->buffer + writer->size, bytes, size);
    }
    writer->size += size;
}

// The runtime builds only for little-endian targets, so integers are copied as they are.
static void encode_u8(snapshot_writer *writer, uint32_t value) {
    encode_bytes(writer, &(uint8_t){(uint8_t)value}, 1);
}

static void encode_u32(snapshot_writer *writer, uint32_t value) {
    encode_bytes(writer, &value, sizeof value);
}

static void encode_u64(snapshot_writer *writer, uint64_t value) {
    encode_bytes(writer, &value, sizeof value);
}

static void encode_f64(snapshot_writer *writer, double value) {
    uint64_t bits = 0x7FF8000000000000u;
    if (!isnan(value)) {
        memcpy(&bits, &value, sizeof bits);
    }
    encode_u64(writer, bits);
}

// Overwrites the u32 that was encoded at `offset`.
static void patch_u32(snapshot_writer *writer, size_t offset, uint32_t value) {
    size_t size = writer->size;
    writer->size = offset;
    encode_u32(writer, value);
    writer->size = size;
}

// ---- Blobs ----

// Returns the number of the blob that equals `key` and was added with `hash`, or 0.
static uint32_t find_blob(const snapshot_writer *writer, blob_entry key, uint32_t hash) {
    tn_probe probe = {.hash = hash};
    for (uint32_t id; (id = tn_find_next_in_index(&writer->blob_index, &probe)) != TENON_NONE;) {
        const blob_entry *blob = &writer->blobs.data[id];
        if (blob->type.type == key.type.type && blob->type.domain == key.type.domain &&
            blob->content.length == key.content.length &&
            (blob->content.data == key.content.data ||
             tn_text_equals(blob->content, key.content))) {
            return blob->number;
        }
    }
    return 0;
}

static void add_blob(snapshot_writer *writer, blob_entry blob, uint32_t hash) {
    const tn_memory *memory = &writer->runner->memory;
    if (!TN_APPEND(memory, writer->blobs, blob) ||
        !tn_insert_into_index(memory, &writer->blob_index, hash, writer->blobs.count - 1)) {
        writer->status = TENON_OUT_OF_MEMORY;
    }
}

// The lookup by address avoids hashing a long list once for each variable that refers to it.
static uint32_t intern_blob(snapshot_writer *writer, tn_value_type type, tn_text content) {
    uintptr_t address = (uintptr_t)content.data;
    uint32_t address_hash = (uint32_t)tn_hash(&address, sizeof address, 1);
    blob_entry blob = {content, type, 0};
    blob.number = find_blob(writer, blob, address_hash);
    if (blob.number == 0 && writer->status == TENON_OK) {
        uint32_t content_hash = (uint32_t)tn_hash(content.data, content.length, 0);
        blob.number = find_blob(writer, blob, content_hash);
        if (blob.number == 0) {
            blob.number = ++writer->blob_count;
            add_blob(writer, blob, content_hash);
        }
        add_blob(writer, blob, address_hash);
    }
    return blob.number;
}

static const char *get_member_name_or_empty(const tenon_db *db, uint32_t domain, double member) {
    return member >= 0 && member < tenon_member_count(db, domain)
               ? tenon_member_name(db, domain, (uint32_t)member)
               : "";
}

static void encode_blob(snapshot_writer *writer, tn_value_type type, tn_text content) {
    uint32_t known_count = writer->blob_count;
    uint32_t index = content.length > 0 ? intern_blob(writer, type, content) : 0;
    encode_u32(writer, index);
    if (index <= known_count) {
        return;
    }
    size_t start = writer->size;
    encode_u32(writer, 0);
    if (type.type == TENON_FLAGS) {
        for (size_t offset = 0; offset < content.length; offset += sizeof(uint32_t)) {
            uint32_t member;
            memcpy(&member, content.data + offset, sizeof member);
            const char *name =
                get_member_name_or_empty(tn_get_runner_db(writer->runner), type.domain, member);
            encode_bytes(writer, name, strlen(name) + 1);
        }
    } else {
        encode_bytes(writer, content.data, content.length + (type.type == TENON_TEXT));
    }
    patch_u32(writer, start, (uint32_t)(writer->size - start - sizeof(uint32_t)));
}

// `name` must outlive the writer.
static void encode_name(snapshot_writer *writer, const char *name) {
    encode_blob(writer, (tn_value_type){TENON_TEXT, 0}, tn_make_text(name));
}

// ---- Values ----

// The bytes in memory of a text, set or list.
static tn_text get_blob_content(const tn_heap *heap, uint32_t type, double handle) {
    if (type == TENON_TEXT) {
        return tn_make_text(tn_heap_get_text(heap, handle));
    }
    tn_list words = tn_heap_get_set(heap, handle);
    return (tn_text){(const char *)words.data, words.count * sizeof *words.data};
}

// A handle in `value` belongs to `heap`.
static void encode_value(snapshot_writer *writer, const tn_heap *heap, tn_value_type type,
                         const double *value) {
    if (type.type != TENON_VEC && isnan(*value)) {
        encode_u8(writer, type.type + TN_SNAPSHOT_NO_VALUE);
        return;
    }
    encode_u8(writer, type.type);
    if (tn_is_blob_type(type.type)) {
        encode_blob(writer, type, get_blob_content(heap, type.type, *value));
    } else if (type.type == TENON_CHOICE) {
        encode_name(writer, get_member_name_or_empty(heap->db, type.domain, *value));
    } else if (type.type == TENON_BODY || type.type == TENON_EFFECT) {
        encode_u32(writer, tn_handle_to_id(*value));
    } else {
        for (uint32_t i = 0; i < tn_get_type_width(type.type); i++) {
            encode_f64(writer, value[i]);
        }
    }
}

// A handle in `value` belongs to the runner's value heap.
static void encode_script_value(snapshot_writer *writer, tn_value_type type, const double *value) {
    const tn_value_heap *value_heap = &writer->runner->value_heap;
    double handle = tn_is_blob_type(type.type) ? tn_value_heap_resolve(value_heap, *value) : 0;
    encode_value(writer, value_heap->heap, type, tn_is_blob_type(type.type) ? &handle : value);
}

// ---- Records ----

// A u32 that precedes its elements, and is patched as they are encoded.
typedef struct element_counter {
    size_t offset;
    uint32_t count;
} element_counter;

static element_counter begin_elements(snapshot_writer *writer) {
    element_counter counter = {writer->size, 0};
    encode_u32(writer, 0);
    return counter;
}

static void count_element(snapshot_writer *writer, element_counter *counter) {
    patch_u32(writer, counter->offset, ++counter->count);
}

static void save_string(snapshot_writer *writer, uint32_t string) {
    encode_name(writer, tn_get_string(tn_get_runner_db(writer->runner), string));
}

static void save_vec(snapshot_writer *writer, tn_vec3 vec) {
    encode_f64(writer, vec.x);
    encode_f64(writer, vec.y);
    encode_f64(writer, vec.z);
}

static void save_pose(snapshot_writer *writer, const tn_pose *pose) {
    save_vec(writer, pose->position);
    save_vec(writer, (tn_vec3){pose->rotation.x, pose->rotation.y, pose->rotation.z});
    encode_f64(writer, pose->rotation.w);
}

// ---- Effects ----

static void save_variables(snapshot_writer *writer, uint32_t head, const double *values,
                           uint32_t value_count) {
    const tenon_db *db = tn_get_runner_db(writer->runner);
    element_counter counter = begin_elements(writer);
    for (const tn_script_variable *variable = tn_get_script_variable(db, head);
         variable && tn_is_variable_in_bounds(variable, value_count);
         variable = tn_get_script_variable(db, variable->next)) {
        count_element(writer, &counter);
        save_string(writer, variable->name);
        encode_script_value(writer, (tn_value_type){variable->type, variable->domain},
                            values + variable->index);
    }
}

static const tn_resume_point *find_point_at_instruction(const tenon_db *db, const tn_effect *effect,
                                                        double instruction) {
    if (effect->resume_point_count == 0) {
        return NULL;
    }
    const tn_resume_point *point = &db->resume_points.data[effect->first_resume_point];
    for (uint32_t count = effect->resume_point_count; count > 1; count -= count / 2) {
        uint32_t half = count / 2;
        point += point[half].instruction <= instruction ? half : 0;
    }
    return point->instruction == instruction ? point : NULL;
}

// The call stack, from the wait outwards. A function's first register holds its return address.
static void save_frames(snapshot_writer *writer, const tn_effect *definition,
                        const tn_coroutine *coroutine) {
    const tenon_db *db = tn_get_runner_db(writer->runner);
    element_counter counter = begin_elements(writer);
    const tn_resume_point *point =
        find_point_at_instruction(db, definition, coroutine->next_instruction);
    while (point && counter.count < definition->routine_count) {
        count_element(writer, &counter);
        encode_u32(writer, point->token_index);
        save_variables(writer, point->variables, coroutine->registers, coroutine->register_count);
        const tn_routine *routine = tn_find_enclosing_routine(db, definition, point->instruction);
        bool has_caller = routine && routine->trigger == TN_ON_CALL &&
                          routine->first_argument < coroutine->register_count;
        point = has_caller ? find_point_at_instruction(
                                 db, definition, coroutine->registers[routine->first_argument])
                           : NULL;
    }
}

// In reverse order, because restoring prepends each to the list.
static void save_coroutines(snapshot_writer *writer, const tn_instance *effect) {
    const tenon_runner *runner = writer->runner;
    tn_ref ref = effect->first_coroutine;
    while (ref && tn_get_coroutine(runner, ref)->next) {
        ref = tn_get_coroutine(runner, ref)->next;
    }
    encode_u32(writer, effect->coroutine_count);
    for (; ref; ref = tn_get_coroutine(runner, ref)->previous) {
        const tn_coroutine *coroutine = tn_get_coroutine(runner, ref);
        encode_u64(writer, coroutine->sequence);
        encode_f64(writer, coroutine->heap_index
                               ? runner->timers.data[coroutine->heap_index - 1].wake_time
                               : TN_NO_VALUE);
        save_frames(writer, tn_get_definition(runner, effect), coroutine);
    }
}

static void save_assigned_params(snapshot_writer *writer, const tn_instance *effect) {
    element_counter counter = begin_elements(writer);
    for (uint32_t i = 0;
         i < tn_get_param_count(tn_get_runner_db(writer->runner), effect->definition); i++) {
        if (effect->assigned >> i & 1) {
            tn_datum param = tn_get_param_datum(writer->runner, effect, i);
            count_element(writer, &counter);
            encode_name(writer, param.name);
            encode_script_value(writer, param.type, param.data);
        }
    }
}

static void save_motion(snapshot_writer *writer, const tn_instance *effect) {
    for (uint32_t motion = 0; motion < TN_MOTION_COUNT; motion++) {
        if (effect->flags >> motion & 1) {
            save_vec(writer, tn_get_motion(writer->runner, effect, motion));
        }
    }
    if (effect->flags & TN_IS_FLYING) {
        encode_f64(writer, effect->projectile.gravity);
        encode_f64(writer, effect->projectile.bounce);
        encode_u32(writer, effect->projectile.ignored);
        encode_u8(writer, effect->projectile.resting);
    }
}

static void save_effect(snapshot_writer *writer, const tn_instance *effect) {
    const tn_effect *definition = tn_get_definition(writer->runner, effect);
    encode_u32(writer, effect->id);
    save_string(writer, definition->name);
    encode_u64(writer, definition->fingerprint);
    encode_u32(writer, effect->part);
    encode_u32(writer, effect->spawner);
    encode_u32(writer, effect->root_effect);
    encode_u32(writer, effect->random_count);
    encode_u8(writer, effect->flags & TN_SNAPSHOT_EFFECT_FLAGS);
    save_motion(writer, effect);
    save_string(writer, tn_get_state_name(writer->runner, effect));
    save_assigned_params(writer, effect);
    save_variables(writer, definition->variables, effect->values, definition->value_count);
    save_coroutines(writer, effect);
}

// ---- Actors ----

// It ends with a NUL, and is "" for an empty assembly.
static void save_assembly(snapshot_writer *writer, const tenon_assembly *assembly) {
    size_t capacity = writer->size < writer->capacity ? writer->capacity - writer->size : 0;
    size_t length = 0;
    char *buffer = capacity > 0 ? writer->buffer + writer->size : NULL;
    if (assembly->parts.count > 0 &&
        tenon_assembly_format(assembly, buffer, capacity, &length) == TENON_PAST_LIMIT) {
        writer->status = TENON_PAST_LIMIT;
    }
    writer->size += length;
    encode_u8(writer, 0);
}

static bool has_default_value(const tenon_context *context, uint32_t variable) {
    const tn_heap *heap = &context->heap;
    uint32_t type = heap->db->variables.data[variable].type;
    double value = context->values.data[variable];
    double default_value = heap->db->variable_defaults.data[variable];
    return tn_uses_handles(type) ? tn_text_equals(get_blob_content(heap, type, value),
                                                  get_blob_content(heap, type, default_value))
                                 : value == default_value;
}

static void save_context(snapshot_writer *writer, const tenon_context *context) {
    const tenon_db *db = context->heap.db;
    encode_u32(writer, context->values.count);
    for (uint32_t i = 0; i < context->values.count; i++) {
        save_string(writer, db->variables.data[i].name);
        encode_value(writer, &context->heap, tn_get_variable_type(db, i), &context->values.data[i]);
        encode_u8(writer, has_default_value(context, i));
    }
}

static void save_parts(snapshot_writer *writer, const tn_actor *actor) {
    const tenon_db *db = tn_get_runner_db(writer->runner);
    const tn_part *parts = actor->assembly.parts.data;
    encode_u8(writer, actor->part_poses.count > 0);
    encode_u32(writer, actor->assembly.parts.count);
    for (uint32_t i = 0; i < actor->assembly.parts.count; i++) {
        if (i != TENON_ROOT) {
            encode_u32(writer, parts[i].parent);
            save_string(writer,
                        tn_get_point_rule(db, parts[parts[i].parent].item, parts[i].point)->name);
            encode_name(writer, tn_get_item_name(db, parts[i].item));
        }
        if (actor->part_poses.count > 0) {
            save_pose(writer, &actor->part_poses.data[i]);
        }
    }
}

static void save_actor(snapshot_writer *writer, const tn_actor *actor) {
    const tenon_runner *runner = writer->runner;
    encode_u32(writer, actor->holder);
    save_pose(writer, &actor->pose);
    save_vec(writer, actor->velocity);
    save_assembly(writer, &actor->assembly);
    save_assembly(writer, &actor->other);
    save_context(writer, actor->context);
    save_parts(writer, actor);
    encode_u32(writer, actor->bindings.count);
    for (uint32_t i = 0; i < actor->bindings.count; i++) {
        const tn_effect_binding *binding = &actor->bindings.data[i];
        encode_u32(writer, binding->part);
        save_string(writer, tn_get_runner_db(runner)->effects.data[binding->definition].name);
        encode_u32(writer, binding->effect);
    }
    element_counter counter = begin_elements(writer);
    TN_EACH_INSTANCE(ref, runner, actor) {
        count_element(writer, &counter);
        save_effect(writer, tn_get_instance(runner, ref));
    }
}

// ---- Events ----

// The name of a stat or context variable whose members are those of `domain`.
static const char *find_domain_owner(const tenon_db *db, uint32_t domain) {
    for (uint32_t i = 0; i < db->stats.count; i++) {
        if (tn_has_domain(db->stats.data[i].type) && db->stat_traits.data[i].domain == domain) {
            return tenon_stat_name(db, i);
        }
    }
    for (uint32_t i = 0; i < db->variables.count; i++) {
        if (tn_has_domain(db->variables.data[i].type) && db->variables.data[i].domain == domain) {
            return tenon_variable_name(db, i);
        }
    }
    return "";
}

static void save_arguments(snapshot_writer *writer, uint32_t first, uint32_t count) {
    const tenon_db *db = tn_get_runner_db(writer->runner);
    element_counter counter = begin_elements(writer);
    for (uint32_t i = first; i < first + count; i++) {
        const tn_datum *argument = &writer->runner->event_queue.arguments.data[i];
        if (tn_find_event_name(db, argument->name) != TENON_NONE) {
            count_element(writer, &counter);
            encode_name(writer, argument->name);
            encode_script_value(writer, argument->type, argument->data);
            if (tn_has_domain(argument->type.type)) {
                encode_name(writer, find_domain_owner(db, argument->type.domain));
            }
        }
    }
}

// A script can send events and arguments that no handler names. Those are omitted.
static void save_event_queue(snapshot_writer *writer) {
    const tenon_db *db = tn_get_runner_db(writer->runner);
    const tn_event_queue *queue = &writer->runner->event_queue;
    uint32_t first_argument = queue->first_argument;
    element_counter counter = begin_elements(writer);
    for (uint32_t i = queue->first_message; i < queue->messages.count; i++) {
        const tn_queued_message *message = &queue->messages.data[i];
        const char *event =
            message->kind >= TN_MESSAGE_TO_EFFECT ? tn_get_string(db, message->event) : "";
        if (event[0] == '\0' || tn_find_event_name(db, event) != TENON_NONE) {
            count_element(writer, &counter);
            encode_u8(writer, message->kind);
            encode_u32(writer, message->target);
            encode_name(writer, event);
            save_arguments(writer, first_argument, message->argument_count);
        }
        first_argument += message->argument_count;
    }
}

static void save_runner(snapshot_writer *writer, const tenon_runner *runner) {
    encode_u64(writer, runner->options.seed);
    encode_f64(writer, runner->machine.time);
    encode_f64(writer, runner->time_error);
    encode_u64(writer, runner->tick_count);
    encode_u32(writer, runner->next_id);
    encode_u64(writer, runner->next_sequence);
    encode_u32(writer, runner->actors.count);
    for (uint32_t i = 0; i < runner->actors.count; i++) {
        encode_u8(writer, runner->actors.data[i]->kind);
        if (runner->actors.data[i]->kind != TN_ACTOR_FREE) {
            save_actor(writer, runner->actors.data[i]);
        }
    }
    element_counter counter = begin_elements(writer);
    for (uint32_t i = 0; i < runner->projectiles.count; i++) {
        if (tn_find_instance(runner, runner->projectiles.data[i])) {
            count_element(writer, &counter);
            encode_u32(writer, runner->projectiles.data[i]);
        }
    }
    save_event_queue(writer);
}

tenon_status tenon_runner_save(const tenon_runner *runner, void *buffer, size_t capacity,
                               size_t *size) {
    snapshot_writer writer = {.runner = runner,
                              .buffer = buffer,
                              .capacity = buffer ? capacity : 0,
                              .size = TN_SNAPSHOT_HEADER_SIZE};
    save_runner(&writer, runner);
    TN_RELEASE(&runner->memory, writer.blobs);
    tn_release_index(&runner->memory, &writer.blob_index);
    *size = writer.size;
    TN_TRY(writer.status);
    if (writer.size > writer.capacity) {
        return TENON_BUFFER_TOO_SMALL;
    }
    writer.size = 0;
    encode_bytes(&writer, TN_SNAPSHOT_MAGIC, sizeof TN_SNAPSHOT_MAGIC - 1);
    encode_u64(&writer, TN_SNAPSHOT_VERSION);
    encode_u64(&writer, tn_hash(writer.buffer + TN_SNAPSHOT_HEADER_SIZE,
                                *size - TN_SNAPSHOT_HEADER_SIZE, 0));
    return TENON_OK;
}
