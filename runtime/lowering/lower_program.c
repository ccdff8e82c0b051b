#include "lower.h"

#include "../base/memory.h"
#include "../stats/outcome.h"

enum {
    MAX_COUNTED_MEMBERS = 1024
};

// For code whose operands have not been lowered.
static uint32_t skip_code(tn_lowering *job) {
    job->has_skipped_code = true;
    return TN_UNKNOWN;
}

// ---- Sets ----

static uint32_t lower_member_of_compound(tn_lowering *job, tn_formula set, uint32_t member) {
    tn_graph *graph = job->graph;
    uint32_t a = tn_lower_member(job, set.a, member);
    uint32_t b = tn_lower_member(job, set.b, member);
    if (set.kind == TN_FORMULA_SELECT) {
        return tn_make_conditional(graph, TN_FORMULA_SELECT, set.c, a, b);
    }
    return tn_apply_opcode(
        graph, set.opcode == TN_DO_SET_UNION ? TN_DO_MAX : TN_DO_MIN, a,
        set.opcode == TN_DO_SET_DIFFERENCE ? tn_apply_opcode(graph, TN_DO_NOT, b, TN_ZERO) : b);
}

uint32_t tn_lower_member(tn_lowering *job, uint32_t set, uint32_t member) {
    const tn_formula *formula = tn_get_formula(job->graph, set);
    if (member == TENON_NONE || tn_has_no_value(formula->interval)) {
        return set;
    }
    if (formula->kind == TN_FORMULA_CONSTANT) {
        tn_list members = tn_heap_get_set(&job->start_outcome->machine.heap, formula->estimate);
        return tn_contains_id(members.data, members.count, member) ? TN_ONE : TN_ZERO;
    }
    if (formula->kind == TN_FORMULA_SET_STAT) {
        return job->lower_stat(job, formula->scope, formula->k, member);
    }
    if (formula->kind == TN_FORMULA_SET_VARIABLE) {
        return tn_lower_variable(job, formula->k, member);
    }
    uint32_t key[] = {set, member};
    uint32_t holds = tn_table_get(&job->memo, key, 2);
    if (holds != TENON_NONE) {
        return holds;
    }
    if ((formula->kind != TN_FORMULA_SET_OPERATION && formula->kind != TN_FORMULA_SELECT) ||
        !tn_enter_lowering_level(job)) {
        return skip_code(job);
    }
    holds = lower_member_of_compound(job, *formula, member);
    job->depth--;
    tn_table_put(job->pool, &job->memo, key, 2, holds);
    return holds;
}

// Returns 1 + the highest possible member of `set`, or TENON_NONE if unknown within `*budget`.
static uint32_t find_member_limit(const tn_lowering *job, uint32_t set, uint32_t *budget) {
    const tn_formula *formula = tn_get_formula(job->graph, set);
    const tenon_db *db = job->db;
    if (formula->kind == TN_FORMULA_CONSTANT) {
        tn_list members = tn_heap_get_set(&job->start_outcome->machine.heap, formula->estimate);
        return members.count > 0 ? members.data[members.count - 1] + 1 : 0;
    }
    if (formula->kind == TN_FORMULA_SET_STAT) {
        return tenon_member_count(db, db->stat_traits.data[formula->k].domain);
    }
    if (formula->kind == TN_FORMULA_SET_VARIABLE) {
        return tenon_member_count(db, db->variables.data[formula->k].domain);
    }
    if (*budget == 0 ||
        (formula->kind != TN_FORMULA_SET_OPERATION && formula->kind != TN_FORMULA_SELECT)) {
        return TENON_NONE;
    }
    --*budget;
    uint32_t a = find_member_limit(job, formula->a, budget);
    uint32_t b = find_member_limit(job, formula->b, budget);
    return a > b ? a : b;
}

// The size of the symmetric difference of `left` and `right`.
static uint32_t lower_set_distance(tn_lowering *job, uint32_t left, uint32_t right) {
    uint32_t budget = TN_MAX_LOWERING_DEPTH;
    uint32_t limit = find_member_limit(job, left, &budget);
    uint32_t right_limit = find_member_limit(job, right, &budget);
    limit = right_limit > limit ? right_limit : limit;
    uint32_t size = limit > MAX_COUNTED_MEMBERS ? skip_code(job) : TN_ZERO;
    // Tests at least one member, which also determines whether the sets have a value.
    for (uint32_t member = 0; limit <= MAX_COUNTED_MEMBERS && (member < limit || member == 0);
         member++) {
        job->graph->work += 4;
        uint32_t holds = tn_lower_member(job, left, member);
        uint32_t differs =
            tn_apply_opcode(job->graph, TN_DO_SUBTRACT, holds, tn_lower_member(job, right, member));
        size = tn_apply_opcode(
            job->graph, TN_DO_ADD, size,
            right == TN_ZERO ? holds : tn_apply_opcode(job->graph, TN_DO_ABS, differs, TN_ZERO));
    }
    return size;
}

static uint32_t lower_set_has(tn_lowering *job, uint32_t member, uint32_t set) {
    tn_interval id = tn_get_interval(job->graph, member);
    if (tn_has_no_value(id) || id.low < 0 || id.high > TN_MAX_LIST ||
        id.high - id.low > (double)MAX_COUNTED_MEMBERS) {
        return skip_code(job);
    }
    if (tn_is_exact(id)) {
        return tn_lower_member(job, set, (uint32_t)id.low);
    }
    tn_graph *graph = job->graph;
    uint32_t holds = TN_ZERO;
    for (uint32_t each = (uint32_t)id.low; each <= (uint32_t)id.high; each++) {
        uint32_t is_queried =
            tn_apply_opcode(graph, TN_DO_EQUAL, member, tn_make_constant(graph, each));
        uint32_t is_held = tn_lower_member(job, set, each);
        holds = tn_apply_opcode(graph, TN_DO_MAX, holds,
                                tn_apply_opcode(graph, TN_DO_MIN, is_queried, is_held));
    }
    return holds;
}

// ---- Reads ----

static uint32_t lower_stat_read(tn_lowering *job, uint32_t option, uint32_t stat) {
    const tn_stat *definition = &job->db->stats.data[stat];
    if (option == TENON_NONE) {
        return tn_make_constant(job->graph, definition->default_value);
    }
    return definition->type == TENON_FLAGS
               ? tn_make_formula(
                     job->graph,
                     (tn_formula){.kind = TN_FORMULA_SET_STAT, .k = stat, .scope = option})
               : job->lower_stat(job, option, stat, TENON_NONE);
}

// `total`, `count` and `has`, over the parts of one object in the subtree of `top`.
static uint32_t lower_aggregate(tn_lowering *job, uint32_t top, tn_opcode opcode, uint32_t k) {
    const tn_option *options = job->space->options.data;
    uint32_t key[] = {top, opcode, k, 0};
    uint32_t result = tn_table_get(&job->memo, key, TN_COUNT_OF(key));
    if (result != TENON_NONE) {
        return result;
    }
    uint32_t first = job->terms.count;
    for (uint32_t at = top; at < options[top].end; at++) {
        if (options[at].item == TENON_NONE || options[at].host != options[top].host ||
            !tn_is_live(job->graph->decisions, at)) {
            continue;
        }
        uint32_t value = opcode == TN_DO_READ_TOTAL ? job->lower_stat(job, at, k, TENON_NONE)
                         : tn_has_tag(job->db, options[at].item, k) ? TN_ONE
                                                                    : TN_ZERO;
        if (value != TN_ZERO) {
            tn_push_term(job, top, (tn_guarded_term){at, value, TN_ONE});
        }
    }
    job->graph->work += options[top].end - top;
    result = tn_pop_terms(job, (tn_formula){.kind = TN_FORMULA_SUM, .scope = top}, first);
    tn_table_put(job->pool, &job->memo, key, TN_COUNT_OF(key), result);
    return result;
}

static uint32_t lower_read(tn_lowering *job, uint32_t option, tn_instruction instruction) {
    const tn_option *options = job->space->options.data;
    uint32_t host = options[option].host;
    job->reads_arrangement |= (instruction.opcode == TN_DO_READ_PARENT &&
                               options[option].point_class != TN_NO_POINT_CLASS) ||
                              (instruction.opcode == TN_DO_READ_TOTAL && host != option &&
                               tn_has_flat_points_within(job->space, option));
    switch (instruction.opcode) {
    case TN_DO_READ_OWN: return lower_stat_read(job, option, instruction.k);
    case TN_DO_READ_PARENT:
        return lower_stat_read(job, host == option ? TENON_NONE : options[option].parent,
                               instruction.k);
    case TN_DO_READ_HOST: return lower_stat_read(job, host, instruction.k);
    case TN_DO_READ_WEARER:
        return lower_stat_read(job, host == TN_ROOT_OPTION ? TENON_NONE : options[host].parent,
                               instruction.k);
    case TN_DO_READ_TOTAL: return lower_aggregate(job, option, TN_DO_READ_TOTAL, instruction.k);
    case TN_DO_READ_COUNT: return lower_aggregate(job, host, TN_DO_READ_COUNT, instruction.k);
    case TN_DO_READ_HAS:
        return tn_apply_opcode(job->graph, TN_DO_LESS_EQUAL, TN_ONE,
                               lower_aggregate(job, host, TN_DO_READ_COUNT, instruction.k));
    case TN_DO_READ_ATTACHED: return host != option ? TN_ONE : TN_ZERO;
    case TN_DO_READ_WORN: return host != TN_ROOT_OPTION ? TN_ONE : TN_ZERO;
    case TN_DO_READ_VARIABLE:
        return job->db->variables.data[instruction.k].type == TENON_FLAGS
                   ? tn_make_formula(job->graph, (tn_formula){.kind = TN_FORMULA_SET_VARIABLE,
                                                              .k = instruction.k})
                   : tn_lower_variable(job, instruction.k, TENON_NONE);
    default: // the same for every assembly
        return tn_make_constant(
            job->graph, tn_handle_read(&job->start_outcome->machine, TENON_ROOT, instruction));
    }
}

// ---- Instructions ----

static uint32_t lower_instruction(tn_lowering *job, uint32_t option, tn_instruction instruction,
                                  uint32_t b, uint32_t c) {
    tn_graph *graph = job->graph;
    if (instruction.opcode >= TN_DO_READ_OWN && instruction.opcode <= TN_DO_READ_WORN) {
        return lower_read(job, option, instruction);
    }
    switch (instruction.opcode) {
    case TN_DO_CONSTANT: return tn_make_constant(graph, job->db->values.data[instruction.k]);
    case TN_DO_MOVE: return b;
    case TN_DO_ADD:
    case TN_DO_SUBTRACT:
    case TN_DO_MULTIPLY:
    case TN_DO_DIVIDE:
    case TN_DO_MODULO:
    case TN_DO_POWER:
    case TN_DO_MIN:
    case TN_DO_MAX:
    case TN_DO_ATAN2:
    case TN_DO_LESS:
    case TN_DO_LESS_EQUAL:
    case TN_DO_EQUAL:
    case TN_DO_TEXT_EQUAL: return tn_apply_opcode(graph, instruction.opcode, b, c);
    case TN_DO_NEGATE:
    case TN_DO_ABS:
    case TN_DO_FLOOR:
    case TN_DO_CEIL:
    case TN_DO_ROUND:
    case TN_DO_SQRT:
    case TN_DO_SIN:
    case TN_DO_COS:
    case TN_DO_TAN:
    case TN_DO_NOT: return tn_apply_opcode(graph, instruction.opcode, b, TN_ZERO);
    case TN_DO_CURVE:
    case TN_DO_INDEX:
        return tn_make_formula(graph, (tn_formula){.kind = TN_FORMULA_INSTRUCTION,
                                                   .opcode = instruction.opcode,
                                                   .a = b,
                                                   .k = instruction.k});
    case TN_DO_SET_EQUAL:
        return tn_apply_opcode(graph, TN_DO_LESS_EQUAL, lower_set_distance(job, b, c), TN_ZERO);
    case TN_DO_SET_HAS: return lower_set_has(job, b, c);
    case TN_DO_SET_SIZE: return lower_set_distance(job, b, TN_ZERO);
    case TN_DO_SET_UNION:
    case TN_DO_SET_DIFFERENCE:
    case TN_DO_SET_INTERSECTION:
        return tn_make_formula(graph, (tn_formula){.kind = TN_FORMULA_SET_OPERATION,
                                                   .opcode = instruction.opcode,
                                                   .a = b,
                                                   .b = c});
    default: return TENON_NONE;
    }
}

typedef struct lowering_frame {
    tn_lowering *job;
    uint32_t option;
    uint32_t base; // index of its first register
} lowering_frame;

static bool lower_code(const lowering_frame *frame, uint32_t first, uint32_t end);

static uint32_t *get_lowered_register(const lowering_frame *frame, uint32_t index) {
    return &frame->job->registers.data[frame->base + index];
}

// Lowers the jumps of `and`, `or` and `if`. Returns the next instruction's index, or TENON_NONE.
static uint32_t lower_branches(const lowering_frame *frame, uint32_t at, uint32_t end) {
    const tn_instruction *code = frame->job->db->code.data;
    tn_instruction test = code[at];
    uint32_t condition = *get_lowered_register(frame, test.a);
    if (test.k > end) {
        return TENON_NONE;
    }
    bool has_else = test.opcode == TN_DO_JUMP_UNLESS_TRUE && test.k > at + 1 &&
                    code[test.k - 1].opcode == TN_DO_JUMP &&
                    code[test.k].opcode == TN_DO_JUMP_IF_NO_VALUE;
    uint32_t done = has_else ? code[test.k].k : test.k;
    if (done > end || !lower_code(frame, at + 1, test.k - has_else)) {
        return TENON_NONE;
    }
    uint32_t then_value = *get_lowered_register(frame, test.a);
    if (has_else && !lower_code(frame, test.k + 1, done)) {
        return TENON_NONE;
    }
    uint32_t otherwise = has_else ? *get_lowered_register(frame, test.a) : TN_ZERO;
    bool is_or = test.opcode == TN_DO_JUMP_UNLESS_FALSE;
    *get_lowered_register(frame, test.a) =
        tn_make_conditional(frame->job->graph, TN_FORMULA_SELECT, condition,
                            is_or ? TN_ONE : then_value, is_or ? then_value : otherwise);
    return done;
}

static bool lower_code(const lowering_frame *frame, uint32_t first, uint32_t end) {
    if (!tn_enter_lowering_level(frame->job)) {
        return false;
    }
    while (first < end && !tn_is_graph_exhausted(frame->job->graph)) {
        tn_instruction instruction = frame->job->db->code.data[first];
        if (instruction.opcode == TN_DO_JUMP_UNLESS_TRUE ||
            instruction.opcode == TN_DO_JUMP_UNLESS_FALSE) {
            first = lower_branches(frame, first, end);
            continue;
        }
        frame->job->graph->work += 4;
        uint32_t value = lower_instruction(frame->job, frame->option, instruction,
                                           *get_lowered_register(frame, instruction.b),
                                           *get_lowered_register(frame, instruction.c));
        *get_lowered_register(frame, instruction.a) = value;
        first = value == TENON_NONE ? TENON_NONE : first + 1;
    }
    frame->job->depth--;
    return first == end;
}

uint32_t tn_lower_program(tn_lowering *job, uint32_t option, uint32_t program) {
    if (program == TENON_NONE) {
        return TN_ONE;
    }
    const tn_program *code = &job->db->programs.data[program];
    uint32_t last = code->first + code->count - 1;
    lowering_frame frame = {job, option, job->registers.count};
    if (!TN_RESERVE(&job->pool->memory, job->registers, frame.base + code->register_count)) {
        return TN_UNKNOWN;
    }
    memset(get_lowered_register(&frame, 0), 0, code->register_count * sizeof(uint32_t));
    job->registers.count += code->register_count;
    job->graph->work += 4 + code->register_count / 8;
    bool was_followed = lower_code(&frame, code->first, last);
    job->registers.count = frame.base;
    return was_followed ? *get_lowered_register(&frame, job->db->code.data[last].a)
                        : skip_code(job);
}
