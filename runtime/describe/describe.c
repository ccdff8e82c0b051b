// tenon_describe: an item's definition as a sequence of structured lines.
#include "../include/tenon/describe.h"

#include "../base/error.h"
#include "../database/value.h"

typedef struct describe_context {
    const tenon_db *db;
    uint32_t item;
    const tn_traits *traits;
    const tenon_known *known;
} describe_context;

static bool is_known_stat(const describe_context *context, uint32_t stat) {
    for (uint32_t i = 0; context->known && i < context->known->stat_count; i++) {
        if (context->known->stats[i] == stat) {
            return true;
        }
    }
    return !context->known;
}

static const char *get_known_text(const describe_context *context, uint32_t program) {
    const tenon_db *db = context->db;
    for (uint32_t i = 0; program != TENON_NONE && i < db->programs.data[program].count; i++) {
        tn_instruction instruction = db->code.data[db->programs.data[program].first + i];
        if (tn_get_operand_kind(instruction.opcode) == TN_K_STAT &&
            !is_known_stat(context, instruction.k)) {
            return "?";
        }
    }
    return tn_get_program_text(db, program);
}

static void set_line_tags(const tenon_db *db, tenon_line *line, uint32_t list) {
    line->tags = tn_get_list(db, list).data;
    line->tag_count = tn_get_list(db, list).count;
}

// Each describe_ function fills `line`, and returns false if `index` has no line to show.

static bool describe_base(const describe_context *context, uint32_t index, tenon_line *line) {
    const tenon_db *db = context->db;
    tn_entries bases = tn_get_base_entries(db, context->item);
    uint32_t program = tn_get_base_program(db, &bases, index);
    double value =
        program == TENON_NONE ? tn_get_entry_value(&bases, bases.data[index]) : TN_NO_VALUE;
    line->kind = TENON_LINE_BASE;
    line->stat = tn_get_entry_stat(&bases, bases.data[index]);
    line->expression = get_known_text(context, program);
    const tn_roll *roll = tn_find_roll(db, context->item, line->stat);
    if (roll) {
        line->kind = TENON_LINE_ROLL;
        line->high = db->values.data[roll->high];
        line->step = db->values.data[roll->step] > 0 ? db->values.data[roll->step] : TN_NO_VALUE;
        value = db->values.data[roll->low];
    }
    line->value = tn_export_constant(db, tn_get_db_stat_type(db, line->stat), value);
    return is_known_stat(context, line->stat);
}

static bool describe_modifier(const describe_context *context, uint32_t index, tenon_line *line) {
    const tenon_db *db = context->db;
    tn_entries entries = tn_get_modifier_entries(db, context->item);
    tn_modifier modifier = tn_decode_modifier(db, &entries, index);
    bool is_constant = modifier.program == TENON_NONE && modifier.factors == TENON_NONE;
    line->kind = TENON_LINE_MODIFIER;
    line->stat = tn_get_entry_stat(&entries, entries.data[index]);
    line->op = (tenon_op)modifier.op;
    line->target = (tenon_target)modifier.target;
    line->value = tn_export_constant(
        db, tn_get_operand_type(tn_get_db_stat_type(db, line->stat), modifier.op),
        is_constant ? modifier.constant : TN_NO_VALUE);
    line->expression = modifier.program == TENON_NONE ? tn_get_modifier_text(db, &modifier)
                                                      : get_known_text(context, modifier.program);
    line->condition = get_known_text(context, modifier.condition);
    line->stack = tn_get_stack_name(db, modifier.stack);
    const tn_operation *operation = tn_get_operation(line->op);
    int sign =
        (line->value.number > operation->neutral) - (line->value.number < operation->neutral);
    line->benefit = operation->direction * sign * db->stat_traits.data[line->stat].better;
    set_line_tags(db, line, modifier.only);
    return is_known_stat(context, line->stat);
}

static bool describe_mount(const describe_context *context, uint32_t index, tenon_line *line) {
    const tenon_db *db = context->db;
    line->kind = TENON_LINE_MOUNT;
    line->joint = index;
    set_line_tags(
        db, line,
        tn_get_joint_rule(db, tn_get_list(db, context->traits->mounts).data[index])->tags);
    return true;
}

static bool describe_point(const describe_context *context, uint32_t index, tenon_line *line) {
    const tenon_db *db = context->db;
    const tn_joint_rule *rule = tn_get_point_rule(db, context->item, index);
    uint32_t end = index + 1;
    while (end < tn_get_item_points(db, context->item).count &&
           (tn_get_point_rule(db, context->item, end)->flags & TN_JOINT_REPEATS)) {
        end++;
    }
    line->kind = TENON_LINE_POINT;
    line->joint = index;
    line->count = end - index;
    set_line_tags(db, line, rule->tags);
    return !(rule->flags & TN_JOINT_REPEATS);
}

static bool describe_requirement(const describe_context *context, uint32_t index,
                                 tenon_line *line) {
    line->kind = TENON_LINE_REQUIRES;
    line->condition = get_known_text(
        context, tn_get_list(context->db, context->traits->requirements).data[index]);
    return true;
}

static bool describe_trait(const describe_context *context, uint32_t index, tenon_line *line) {
    if (index == 0) {
        line->kind = TENON_LINE_CONFLICT;
        set_line_tags(context->db, line, context->traits->conflicts);
        return line->tag_count > 0;
    }
    if (index == 1) {
        line->kind = TENON_LINE_UNIQUE;
        return context->traits->is_unique != 0;
    }
    line->kind = TENON_LINE_ACTIVE;
    line->condition = get_known_text(context, context->traits->active);
    return context->traits->active != TENON_NONE;
}

tenon_status tenon_describe(const tenon_db *db, uint32_t item, const tenon_known *known,
                            uint32_t *cursor, tenon_line *line) {
    if ((known && !TN_IS_SIZED(known)) || !TN_HAS_FIELD(line, tenon_line, count)) {
        return TENON_BAD_ARGUMENT;
    }
    if (item >= db->items.count) {
        return TENON_BAD_ID;
    }
    describe_context context = {db, item, tn_get_item_traits(db, item), known};
    const struct {
        uint32_t count;
        bool (*describe)(const describe_context *context, uint32_t index, tenon_line *line);
    } groups[] = {{tn_get_base_entries(db, item).count, describe_base},
                  {tn_get_modifier_entries(db, item).count, describe_modifier},
                  {tn_get_list(db, context.traits->mounts).count, describe_mount},
                  {tn_get_item_points(db, item).count, describe_point},
                  {tn_get_list(db, context.traits->requirements).count, describe_requirement},
                  {3, describe_trait}};
    const tenon_line blank = {
        .size = line->size,
        .stat = TENON_NONE,
        .target = TENON_TO_SELF,
        .value = tn_export_constant(db, (tn_value_type){TENON_NUMBER, 0}, TN_NO_VALUE),
        .high = TN_NO_VALUE,
        .step = TN_NO_VALUE,
        .expression = "",
        .condition = "",
        .stack = "",
        .joint = TENON_NONE};
    uint32_t first = 0;
    for (size_t group = 0; group < TN_COUNT_OF(groups); first += groups[group++].count) {
        while (*cursor < first + groups[group].count) {
            tenon_line next = blank;
            if (groups[group].describe(&context, (*cursor)++ - first, &next)) {
                memcpy(line, &next, TN_IS_SIZED(line) ? sizeof next : offsetof(tenon_line, step));
                return TENON_OK;
            }
        }
    }
    return TENON_EMPTY;
}
