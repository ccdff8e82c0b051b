#include "item.h"

#include "compiler/expression/emit.h"
#include "field_values.h"
#include "runtime/base/number.h"

#define FIELD_OP(context, op, ...) [TN_MODIFIER_##op] = TENON_OP_##op,

static const uint8_t OP_BY_FIELD[] = {TN_OPERATIONS(FIELD_OP, )};

typedef struct modifier_reader {
    tn_model *model;
    uint32_t stat;
    const tn_node *fields[TN_MODIFIER_FIELD_COUNT];
    const tn_node *operand;
    tn_modifier record;
} modifier_reader;

static bool find_operation(modifier_reader *reader, const tn_node *map, bool has_only_known_keys) {
    const tn_scope *scope = &reader->model->scope;
    for (uint32_t field = 0; field < TN_COUNT_OF(OP_BY_FIELD); field++) {
        const tn_node *node = reader->fields[field];
        if (node && reader->operand) {
            tn_error(scope->log, node->key_location,
                     "a modifier has one operation; for both '%s' and '%s', give a list of two "
                     "modifiers",
                     tenon_op_name((tenon_op)reader->record.op),
                     TN_MODIFIER_SCHEMA.fields[field].key);
            return false;
        }
        if (node) {
            reader->operand = node;
            reader->record.op = OP_BY_FIELD[field];
        }
    }
    if (!reader->operand && has_only_known_keys) {
        tn_error(scope->log, tn_get_node_location(map),
                 "a modifier needs an operation, such as 'add', 'multiply' or 'set'");
    }
    return reader->operand != nullptr;
}

static bool check_operation(modifier_reader *reader) {
    const tn_scope *scope = &reader->model->scope;
    tn_value_type type = tn_get_stat_type(scope, reader->stat);
    if ((reader->operand->flags & TN_NODE_IMPLIED) && type.type == TENON_FLAGS) {
        reader->record.op = TENON_OP_ADD;
    }
    if (!tn_op_supports_type(reader->record.op, type.type)) {
        tn_error(scope->log, reader->operand->key_location,
                 "'%s' does not work on '%s', whose type is %s",
                 tenon_op_name((tenon_op)reader->record.op),
                 scope->stats->list.data[reader->stat].name,
                 tenon_type_name((tenon_type)type.type));
        return false;
    }
    return true;
}

static bool report_zero_divisor(const modifier_reader *reader, double divisor) {
    bool is_zero_divisor = reader->record.op == TENON_OP_DIVIDE && divisor == 0;
    if (is_zero_divisor) {
        tn_error(reader->model->scope.log, reader->operand->location, "this divides by zero");
    }
    return is_zero_divisor;
}

static bool has_three_factors(const modifier_reader *reader) {
    const tn_node *operand = reader->operand;
    double numbers[4];
    return reader->model->db.stats.data[reader->stat].type == TENON_COLOR &&
           tn_is_product_op(reader->record.op) &&
           (operand->kind == TN_LIST ||
            (operand->kind == TN_SCALAR &&
             tn_parse_numbers(tn_get_node_text(operand), numbers, 4) > 1));
}

static bool read_three_factors(modifier_reader *reader) {
    tn_builder *db = &reader->model->db;
    tn_vector factors = {{0}};
    if (!tn_read_numbers(&reader->model->scope, reader->operand, factors.data, 3, 3,
                         "one factor, or three numbers")) {
        return false;
    }
    char text[64];
    tn_writer writer = {text, sizeof text, 0};
    for (size_t i = 0; i < 3; i++) {
        tn_write(&writer, i > 0 ? ", " : "");
        tn_write_rounded(&writer, factors.data[i], 6);
        if (report_zero_divisor(reader, factors.data[i])) {
            return false;
        }
    }
    reader->record.constant = 1;
    reader->record.factors = TN_INTERN(db, vectors, &factors);
    reader->record.factors_text = tn_add_string(db, (tn_text){text, writer.length});
    return true;
}

static bool read_operand(modifier_reader *reader) {
    const tn_scope *scope = &reader->model->scope;
    if (has_three_factors(reader)) {
        return read_three_factors(reader);
    }
    tn_value_type type =
        tn_get_operand_type(tn_get_stat_type(scope, reader->stat), reader->record.op);
    const tn_term *term = tn_read_value(scope, reader->operand, type, TN_READS_ALL);
    if (tn_is_constant(term)) {
        reader->record.constant = term->constant;
        bool does_nothing = reader->record.op == TENON_OP_REVERSE && term->constant == 0;
        return !does_nothing && !report_zero_divisor(reader, term->constant);
    }
    reader->record.program = tn_emit_program(scope, term, reader->operand);
    return reader->record.program != TENON_NONE;
}

static const tn_field_value *read_option(const modifier_reader *reader, uint32_t field) {
    const tn_node *node = reader->fields[field];
    return node
               ? tn_read_field_value(&reader->model->scope, &TN_MODIFIER_SCHEMA.fields[field], node)
               : nullptr;
}

static void read_stack(modifier_reader *reader) {
    const tn_model *model = reader->model;
    const tn_field_value *stack = read_option(reader, TN_MODIFIER_STACK);
    if (!tn_is_set(stack)) {
        return;
    }
    reader->record.stack = tn_expect_name(&model->scope, &model->catalogs[TN_SECTION_STACKS].names,
                                          "stack", stack->text, stack->node->location);
    if (model->db.stats.data[reader->stat].type != TENON_NUMBER ||
        !tn_get_operation(reader->record.op)->can_stack) {
        tn_error(model->scope.log, stack->node->key_location,
                 "a stack applies only to a number's add, subtract, percent, multiply, divide and "
                 "bonus");
    }
}

static void read_options(modifier_reader *reader) {
    const tn_scope *scope = &reader->model->scope;
    tn_modifier *record = &reader->record;
    const tn_field_value *target = read_option(reader, TN_MODIFIER_TO);
    // An invalid target must not also cause the error about a missing mount.
    record->target = (uint8_t)tn_get_integer_or(
        target, !target && reader->fields[TN_MODIFIER_TO] ? TENON_TO_SELF : TENON_TO_HOST);
    record->only = tn_add_field_tags(scope, read_option(reader, TN_MODIFIER_ONLY));
    record->condition = tn_compile_condition(scope, reader->fields[TN_MODIFIER_IF], TN_READS_ALL);
    record->priority = tn_get_integer_or(read_option(reader, TN_MODIFIER_PRIORITY), 0);
    read_stack(reader);
}

static tn_entry_kind get_constant_entry_kind(const tn_model *model, uint32_t stat,
                                             const tn_modifier *record) {
    if (model->db.stats.data[stat].type != TENON_NUMBER || record->program != TENON_NONE ||
        record->condition != TENON_NONE || record->stack != TENON_NONE) {
        return TN_ENTRY_INDIRECT;
    }
    bool needs_priority = tn_is_replacing_op(record->op) && record->priority != 0;
    return needs_priority ? TN_ENTRY_INDIRECT
                          : (tn_entry_kind)tn_get_operation(record->op)->entry_kind;
}

static void read_modifier(tn_model *model, const tn_node *map, tn_modifier_group *group) {
    const tn_scope *scope = &model->scope;
    modifier_reader reader = {.model = model,
                              .stat = group->stat,
                              .record = {.program = TENON_NONE,
                                         .condition = TENON_NONE,
                                         .stack = TENON_NONE,
                                         .factors = TENON_NONE}};
    if (map->kind != TN_MAP) {
        tn_report_expected(scope, map, "a modifier with its operation, such as {add: 5}");
        return;
    }
    bool has_only_known_keys = tn_read_fields(scope, map, &TN_MODIFIER_SCHEMA, reader.fields);
    if (!find_operation(&reader, map, has_only_known_keys)) {
        return;
    }
    bool is_valid = check_operation(&reader) && read_operand(&reader);
    read_options(&reader);
    if (is_valid && has_only_known_keys) {
        reader.record.constant_kind =
            (uint8_t)get_constant_entry_kind(model, group->stat, &reader.record);
        TN_PUSH(scope->arena, group->list,
                (tn_located_modifier){reader.record, tn_get_node_location(map)});
    }
}

tn_modifier_groups tn_read_modifiers(tn_model *model, const tn_node *modifiers) {
    const tn_scope *scope = &model->scope;
    tn_nodes entries = tn_get_entries(scope, modifiers, "a mapping of stats to modifiers");
    tn_modifier_groups groups = {};
    TN_ENSURE(scope->arena, groups, entries.count);
    TN_EACH (const tn_node, entry, entries) {
        tn_modifier_group group = {
            .stat = tn_expect_stat(scope, tn_get_node_key(entry), entry->key_location)};
        if (group.stat == TENON_NONE) {
            continue;
        }
        if (model->db.stat_traits.data[group.stat].is_state && tn_is_given(entry)) {
            tn_error(scope->log, entry->key_location,
                     "'%.*s' is a state stat: it belongs to one copy of an item, and modifiers "
                     "can't change it",
                     TN_QUOTED(tn_get_node_key(entry)));
            continue;
        }
        tn_nodes elements = tn_get_elements(entry);
        TN_EACH (const tn_node, element, elements) {
            read_modifier(model, element, &group);
        }
        TN_PUSH(scope->arena, groups, group);
    }
    return groups;
}

static tn_entry make_modifier_entry(tn_model *model, uint32_t stat,
                                    const tn_located_modifier *modifier, tn_modifier_owner owner) {
    tn_modifier record = modifier->record;
    record.constant_kind = owner.active == TENON_NONE ? record.constant_kind : TN_ENTRY_INDIRECT;
    if (record.constant_kind != TN_ENTRY_INDIRECT && record.target == TENON_TO_HOST &&
        record.only == 0) {
        return (tn_entry){(tn_entry_kind)record.constant_kind, stat, record.constant};
    }
    bool is_upward = record.target == TENON_TO_HOST || record.target == TENON_TO_PARENT ||
                     record.target == TENON_TO_WEARER;
    tn_record_dependencies(model, stat, record.program, is_upward, modifier->location);
    tn_record_dependencies(model, stat, record.condition, is_upward, modifier->location);
    tn_record_dependencies(model, stat, owner.active, is_upward, modifier->location);
    return (tn_entry){TN_ENTRY_INDIRECT, stat, TN_INTERN(&model->db, modifiers, &record)};
}

tn_span tn_write_modifiers(tn_model *model, tn_modifier_groups groups, tn_modifier_owner owner) {
    TN_ARRAY(tn_entry) entries = {};
    TN_ENSURE(model->scratch, entries, groups.count);
    TN_EACH (const tn_modifier_group, group, groups) {
        TN_EACH (const tn_located_modifier, modifier, group->list) {
            uint32_t target = modifier->record.target;
            if (!owner.has_mounts && (target == TENON_TO_HOST || target == TENON_TO_PARENT)) {
                tn_error(model->scope.log, modifier->location,
                         "this modifier is for the %s, but '%s' has no mount to attach by; to "
                         "change the "
                         "item itself, add 'to: self'",
                         tenon_target_name((tenon_target)target), owner.name->name);
            }
            TN_PUSH(model->scratch, entries,
                    make_modifier_entry(model, group->stat, modifier, owner));
            tn_add_source_location(model, modifier->location);
        }
    }
    if (entries.count > TN_MAX_ENTRIES) {
        tn_error(model->scope.log, owner.name->location, "an item can have at most %d modifiers",
                 TN_MAX_ENTRIES);
        return (tn_span){};
    }
    return tn_add_modifiers(&model->db, entries.data, entries.count);
}
