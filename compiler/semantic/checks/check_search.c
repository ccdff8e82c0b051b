// A search uses the build's allocator instead of the arena, so that its memory is freed
// immediately. A longjmp while a search exists would leak it.
#include "check_search.h"

#include "compiler/expression/emit.h"
#include "runtime/stats/outcome.h"

enum {
    DEFAULT_STEP_LIMIT = 1000000000,
    SEARCH_SETUP_STEPS = 200 // the fixed cost of a search, which its step count excludes
};

void tn_require_memory(const tn_model *model, tenon_status status) {
    if (status == TENON_OUT_OF_MEMORY) {
        tn_arena_fail(model->arena);
    }
}

static void *reallocate_fallibly(void *context, void *memory, size_t old_size, size_t new_size) {
    tn_arena *arena = context;
    jmp_buf *outer = arena->out_of_memory;
    jmp_buf inner;
    void *volatile block = nullptr;
    arena->out_of_memory = &inner;
    if (setjmp(inner) == 0) {
        block = tn_make_arena_allocator(arena).reallocate(arena, memory, old_size, new_size);
    }
    arena->out_of_memory = outer;
    return block;
}

tenon_allocator tn_make_fallible_allocator(tn_arena *arena) {
    return (tenon_allocator){sizeof(tenon_allocator), reallocate_fallibly, arena};
}

uint64_t tn_get_check_step_limit(const tn_model *model) {
    return model->options->check_steps > 0 ? model->options->check_steps : DEFAULT_STEP_LIMIT;
}

static uint64_t clamp_steps(const tn_check_searcher *searcher, uint64_t steps) {
    return steps < searcher->steps_left ? steps : searcher->steps_left;
}

void tn_spend_check_steps(tn_check_searcher *searcher, uint64_t steps) {
    searcher->steps_left -= clamp_steps(searcher, steps);
}

void tn_init_check_searcher(tn_check_searcher *searcher, tn_model *model, const tn_node *node) {
    uint32_t false_program =
        tn_emit_program(&model->scope, tn_make_constant_term(&model->scope, TN_BOOL_TYPE, 0), node);
    // The builder now holds the image's contents and the checks' programs.
    *searcher = (tn_check_searcher){.model = model,
                                    .db = tn_get_builder_view(&model->db),
                                    .false_program = false_program,
                                    .steps_left = tn_get_check_step_limit(model)};
    tenon_allocator allocator = tn_make_fallible_allocator(model->arena);
    if (!tn_index_parts(&searcher->index, &searcher->db,
                        &(tn_memory){allocator.reallocate, allocator.context})) {
        tn_arena_fail(model->arena);
    }
    tn_require_memory(model,
                      tenon_assembly_create(&searcher->db, &allocator, &searcher->found_assembly));
    tn_require_memory(model,
                      tenon_context_create(&searcher->db, &allocator, &searcher->found_context));
}

// Sets `*search` to nullptr if it fails.
static tenon_status create_search(tn_check_searcher *searcher, uint32_t item, tenon_goal goal,
                                  tenon_search **search) {
    const tn_memory *memory = &searcher->model->arena->memory;
    tenon_allocator allocator = {sizeof allocator, memory->reallocate, memory->context};
    goal.base = &searcher->db;
    goal.db = searcher->db;
    goal.index = &searcher->index;
    tenon_search_options options = {.size = sizeof options,
                                    .assembly = tn_get_item_name(&searcher->db, item),
                                    .goal = &goal,
                                    .context = searcher->found_context,
                                    .max_setup_steps =
                                        clamp_steps(searcher, TENON_DEFAULT_SETUP_STEPS)};
    // The context starts from the defaults and the pinned variables.
    tenon_context *context = searcher->found_context;
    context->heap.words.count = 0;
    TN_ASSIGN(context->values, searcher->db.variable_defaults);
    for (uint32_t i = 0; i < goal.free_values->pin_count; i++) {
        if (!goal.free_values->pins[i].is_stat) {
            context->values.data[goal.free_values->pins[i].id] = goal.free_values->pins[i].value;
        }
    }
    searcher->fused_stats.count = searcher->fused_items.count = 0;
    *search = nullptr;
    tenon_status status =
        searcher->steps_left == 0
            ? TENON_OUT_OF_STEPS
            : tenon_search_create(&searcher->db, &options, &allocator, search, nullptr);
    if (status != TENON_OK) {
        tn_spend_check_steps(searcher, options.max_setup_steps);
        return status;
    }
    tn_memory list_memory = {reallocate_fallibly, searcher->model->arena};
    return tn_list_fused_values(*search, &list_memory, &searcher->fused_stats,
                                &searcher->fused_items)
               ? TENON_OK
               : TENON_OUT_OF_MEMORY;
}

// Charges the search's steps, and aborts the build if `status` is TENON_OUT_OF_MEMORY.
static void destroy_search(tn_check_searcher *searcher, tenon_search *search, tenon_status status) {
    tenon_search_info info = {.size = sizeof info};
    if (search) {
        tenon_search_get(search, &info);
    }
    tenon_search_destroy(search);
    tn_spend_check_steps(searcher, SEARCH_SETUP_STEPS + info.steps);
    tn_require_memory(searcher->model, status);
}

tn_check_answer tn_run_check_query(tn_check_searcher *searcher, const tn_check_query *query) {
    tenon_goal goal = {.value = TENON_NONE,
                       .assertion = query->claim,
                       .conditions = query->conditions,
                       .free_values = &query->free_values};
    tenon_search *search;
    tenon_search_info info = {.size = sizeof info};
    tn_check_answer answer = {};
    tenon_status status = create_search(searcher, query->item, goal, &search);
    if (status == TENON_OK) {
        status = tenon_search_run(search, clamp_steps(searcher, query->steps));
        tenon_search_get(search, &info);
    }
    if (info.result_count > 0 && status != TENON_OUT_OF_MEMORY) {
        status = tn_extract_counterexample(search, searcher->found_assembly,
                                           searcher->found_context, &answer.uses_fused_values);
    }
    destroy_search(searcher, search, status);
    answer.verdict = info.result_count > 0          ? TN_SEARCH_FOUND
                     : info.proven                  ? TN_SEARCH_FOUND_NONE
                     : status == TENON_OUT_OF_STEPS ? TN_SEARCH_OUT_OF_STEPS
                                                    : TN_SEARCH_TOO_LARGE;
    return answer;
}

uint32_t tn_emit_threshold_test(tn_check_searcher *searcher, uint32_t program, uint32_t member,
                                double sign, double threshold) {
    tn_builder *db = &searcher->model->db;
    tn_program source = db->programs.data[program];
    tn_emitter out = {.scope = &searcher->model->scope};
    // All but the final RETURN, which leaves the value in register 0.
    for (uint32_t i = 0; i + 1 < source.count; i++) {
        tn_instruction copy = db->code.data[source.first + i];
        bool is_jump = tn_get_operand_kind(copy.opcode) == TN_K_FORWARD;
        tn_emit_instruction(&out, copy.opcode, copy.a, copy.b, copy.c,
                            is_jump ? copy.k - source.first : copy.k);
    }
    if (member != TENON_NONE) {
        tn_emit_instruction(&out, TN_DO_CONSTANT, 1, 0, 0, tn_add_value(db, member));
        tn_emit_instruction(&out, TN_DO_SET_HAS, 0, 1, 0, 0);
    }
    tn_emit_instruction(&out, TN_DO_CONSTANT, 1, 0, 0, tn_add_value(db, sign * threshold));
    tn_emit_instruction(&out, TN_DO_LESS, 0, sign < 0, sign > 0, 0);
    tn_emit_instruction(&out, TN_DO_RETURN, 0, 0, 0, 0);
    uint32_t test =
        tn_add_program(db, out.code.data, out.code.count,
                       source.register_count < 2 ? 2 : source.register_count, source.text);
    searcher->db = tn_get_builder_view(db);
    return test;
}

tn_interval tn_bound_program(tn_check_searcher *searcher, uint32_t item, uint32_t program,
                             tn_free_values free_values) {
    tenon_goal goal = {.value = program, .assertion = TENON_NONE, .free_values = &free_values};
    tenon_search *search;
    tenon_status status = create_search(searcher, item, goal, &search);
    tn_interval interval = status == TENON_OK ? tn_bound_goal_value(search) : TN_ANY_INTERVAL;
    destroy_search(searcher, search, status);
    return interval;
}
