// Creating and destroying a runner, and the public accessors of its effects.
#include "runner.h"

#include "../base/error.h"
#include "../base/name.h"
#include "../stats/outcome.h"
#include "effects.h"

static uint32_t get_option_or_default(uint32_t given, uint32_t default_value) {
    return given > 0 ? given : default_value;
}

static tenon_runner_options apply_runner_defaults(const tenon_runner_options *given) {
    return (tenon_runner_options){
        .size = sizeof *given,
        .max_effects = get_option_or_default(given->max_effects, 1 << 18),
        .max_coroutines = get_option_or_default(given->max_coroutines, 1 << 20),
        .max_commands = get_option_or_default(given->max_commands, 1 << 20),
        .max_steps_per_resume = get_option_or_default(given->max_steps_per_resume, 100000),
        .max_steps_per_tick = get_option_or_default(given->max_steps_per_tick, 100000000),
        .max_list_bytes = get_option_or_default(given->max_list_bytes, 256 << 20),
        .seed = given->seed};
}

void tn_relocate_runner(tenon_runner *runner) {
    runner->machine.heap.memory = &runner->memory;
    runner->value_heap.heap = &runner->machine.heap;
}

tenon_status tn_runner_init(tenon_runner *runner, const tenon_db *db,
                            const tenon_runner_options *options, const tn_memory *memory) {
    *runner = (tenon_runner){.machine = {.heap = {.db = db}},
                             .memory = *memory,
                             .options = apply_runner_defaults(options),
                             .world = *tn_make_world_adapter(options->world).world};
    tn_relocate_runner(runner);
    runner->value_heap.max_words = 2 * tn_get_value_heap_limit(runner);
    tn_find_collide_names(runner);
    tenon_allocator allocator = tn_get_runner_allocator(runner);
    TN_TRY(tenon_assembly_create(db, &allocator, &runner->edited));
    return tenon_assembly_create(db, &allocator, &runner->dropped);
}

void tn_runner_release(tenon_runner *runner) {
    const tn_memory *memory = &runner->memory;
    for (uint32_t i = 0; i < runner->actors.count; i++) {
        tn_destroy_actor(runner, runner->actors.data[i]);
    }
    TN_RELEASE(memory, runner->actors);
    TN_RELEASE(memory, runner->dirty_actors);
    TN_RELEASE(memory, runner->machine.heap.words);
    TN_RELEASE(memory, runner->value_heap.directory);
    tn_slab_release(&runner->instances, memory);
    TN_RELEASE(memory, runner->buckets);
    TN_RELEASE(memory, runner->projectiles);
    tn_slab_release(&runner->coroutines, memory);
    TN_RELEASE(memory, runner->ready);
    TN_RELEASE(memory, runner->timers);
    TN_RELEASE(memory, runner->stack);
    TN_RELEASE(memory, runner->event_queue.messages);
    TN_RELEASE(memory, runner->event_queue.arguments);
    TN_RELEASE(memory, runner->commands);
    TN_RELEASE(memory, runner->command_arguments);
    TN_RELEASE(memory, runner->changes);
    TN_RELEASE(memory, runner->change_texts);
    TN_RELEASE(memory, runner->sort_buffer);
    TN_RELEASE(memory, runner->bindings);
    TN_RELEASE(memory, runner->receivers);
    tenon_assembly_destroy(runner->edited);
    tenon_assembly_destroy(runner->dropped);
}

tenon_status tenon_runner_create(const tenon_db *db, const tenon_runner_options *options,
                                 const tenon_allocator *allocator, tenon_runner **runner) {
    static const tenon_runner_options DEFAULTS = {.size = sizeof DEFAULTS};
    tn_memory memory;
    *runner = NULL;
    options = options ? options : &DEFAULTS;
    if (!TN_IS_SIZED(options) || !tn_is_valid_world(options->world)) {
        return TENON_BAD_ARGUMENT;
    }
    TN_TRY(tn_memory_init(&memory, allocator));
    tenon_runner *created = tn_allocate(&memory, sizeof *created);
    tenon_status status =
        created ? tn_runner_init(created, db, options, &memory) : TENON_OUT_OF_MEMORY;
    if (status != TENON_OK) {
        tenon_runner_destroy(created);
        return status;
    }
    *runner = created;
    return TENON_OK;
}

void tenon_runner_destroy(tenon_runner *runner) {
    if (runner) {
        tn_memory memory = runner->memory;
        tn_runner_release(runner);
        tn_free(&memory, runner, sizeof *runner);
    }
}

// ---- Accessors ----

uint32_t tenon_runner_effects(const tenon_runner *runner, uint32_t *effects, uint32_t capacity) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < runner->actors.count && count < capacity; i++) {
        TN_EACH_INSTANCE(ref, runner, runner->actors.data[i]) {
            if (count < capacity) {
                effects[count++] = tn_get_instance(runner, ref)->id;
            }
        }
    }
    return runner->instance_count;
}

tenon_status tenon_effect_get(const tenon_runner *runner, uint32_t effect,
                              tenon_effect_status *status) {
    const tenon_db *db = tn_get_runner_db(runner);
    tn_ref ref = tn_find_instance(runner, effect);
    TN_TRY(TN_CHECK_GET(ref, status));
    const tn_instance *found = tn_get_instance(runner, ref);
    bool has_part = tn_find_live_actor(runner, found->actor) != NULL;
    *status =
        (tenon_effect_status){.size = status->size,
                              .definition = found->definition,
                              .spawner = found->spawner,
                              .actor = has_part ? found->actor : TENON_NONE,
                              .part = has_part ? found->part : TENON_NONE,
                              .param_count = tn_get_param_count(db, found->definition),
                              .flying = (found->flags & TN_IS_FLYING) != 0,
                              .name = tn_get_string(db, tn_get_definition(runner, found)->name),
                              .asset = tn_get_string(db, tn_get_definition(runner, found)->asset),
                              .state = tn_get_string(db, tn_get_state_name(runner, found))};
    tn_store_vec_registers(tn_get_motion(runner, found, TN_POSITION), status->position);
    tn_store_vec_registers(tn_get_motion(runner, found, TN_FORWARD), status->forward);
    tn_store_vec_registers(tn_get_motion(runner, found, TN_VELOCITY), status->velocity);
    return TENON_OK;
}

uint32_t tenon_find_param(const tenon_db *db, uint32_t definition, const char *name) {
    uint32_t count = definition < db->effects.count ? tn_get_param_count(db, definition) : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (tn_matches_name(tn_make_text(name),
                            tn_get_string(db, tn_get_effect_param(db, definition, i)->name))) {
            return i;
        }
    }
    return TENON_NONE;
}

// NULL unless `effect` is running and has the parameter `param`.
static tn_instance *find_param_owner(const tenon_runner *runner, uint32_t effect, uint32_t param) {
    tn_ref ref = tn_find_instance(runner, effect);
    tn_instance *found = ref ? tn_get_instance(runner, ref) : NULL;
    return found && param < tn_get_param_count(tn_get_runner_db(runner), found->definition) ? found
                                                                                            : NULL;
}

tenon_status tenon_effect_param(tenon_runner *runner, uint32_t effect, uint32_t param,
                                tenon_argument *result) {
    tn_instance *found = find_param_owner(runner, effect, param);
    TN_TRY(found ? tn_update_params(runner, found) : TENON_BAD_ID);
    tn_datum datum = tn_get_param_datum(runner, found, param);
    *result = (tenon_argument){datum.name, tn_value_heap_export(&runner->value_heap, &datum)};
    return TENON_OK;
}

tenon_status tenon_effect_set_param(tenon_runner *runner, uint32_t effect, uint32_t param,
                                    const tenon_value *value) {
    tn_instance *found = find_param_owner(runner, effect, param);
    if (!found) {
        return TENON_BAD_ID;
    }
    if (!value) {
        found->assigned &= ~((uint64_t)1 << param);
        found->version = 0;
        return TENON_OK;
    }
    tn_datum datum = tn_get_param_datum(runner, found, param);
    TN_TRY(tn_value_heap_import(&runner->value_heap, value, &datum));
    tn_assign_param(runner, found, param, datum.data);
    return TENON_OK;
}

// ---- Slab ----

enum {
    SLAB_EXACT_WORDS = 32
};

// A freed record is reused only for its own size class. Large sizes are rounded up to four classes
// for each power of two, which bounds the fragmentation that a script can cause.
static uint32_t compute_size_class(size_t size) {
    uint32_t words = (uint32_t)((size + sizeof(uint64_t) - 1) / sizeof(uint64_t));
    if (TN_LIKELY(words <= SLAB_EXACT_WORDS)) {
        return words;
    }
    uint32_t granularity = SLAB_EXACT_WORDS / 4;
    while (words > 8 * granularity) {
        granularity *= 2;
    }
    return (words + granularity - 1) / granularity * granularity;
}

tn_ref tn_slab_allocate(tn_slab *slab, const tn_memory *memory, size_t size) {
    uint32_t words = compute_size_class(size);
    if (!TN_RESERVE(memory, slab->free_by_size, words + 1)) {
        return 0;
    }
    while (slab->free_by_size.count <= words) {
        slab->free_by_size.data[slab->free_by_size.count++] = 0;
    }
    tn_ref record = slab->free_by_size.data[words];
    if (record) {
        memcpy(&slab->free_by_size.data[words], tn_slab_get(slab, record), sizeof record);
    } else {
        record = slab->words.count > 0 ? slab->words.count : 1;
        if (!TN_RESERVE(memory, slab->words, (size_t)record + words)) {
            return 0;
        }
        slab->words.count = record + words;
    }
    memset(tn_slab_get(slab, record), 0, size);
    return record;
}

void tn_slab_free(tn_slab *slab, tn_ref record, size_t size) {
    TN_ASSERT(record != 0 && record < slab->words.count);
    tn_ref *first = &slab->free_by_size.data[compute_size_class(size)];
    memcpy(tn_slab_get(slab, record), first, sizeof record);
    *first = record;
}

void tn_slab_release(tn_slab *slab, const tn_memory *memory) {
    TN_RELEASE(memory, slab->words);
    TN_RELEASE(memory, slab->free_by_size);
}
