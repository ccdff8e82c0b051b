// Stats, context variables and stacks.
#include "compiler/expression/emit.h"
#include "model.h"

static double read_default(tn_model *model, const tn_typed_definition *typed) {
    const tn_node *node = tn_get_field_node(typed->values[TN_STAT_DEFAULT]);
    const tn_term *term = node && typed->is_valid
                              ? tn_read_value(&model->scope, node, typed->type, TN_READS_NOTHING)
                              : nullptr;
    if (term && !tn_is_constant(term)) {
        tn_error(model->scope.log, node->location, "this default has no value");
    }
    return tn_is_constant(term) ? term->constant : typed->type.type == TENON_COLOR ? UINT32_MAX : 0;
}

static void report_numeric_field(tn_model *model, const tn_typed_definition *typed,
                                 const tn_field_value *value, const char *key) {
    tn_error(model->scope.log, tn_get_node_location(value->node),
             "'%s' is for numbers, and the type of '%s' is %s", key, typed->name.name,
             tenon_type_name((tenon_type)typed->type.type));
}

// Reports and removes the fields that are invalid for the stat's type.
static void drop_invalid_fields(tn_model *model, tn_typed_definition *typed) {
    static const uint32_t NUMERIC[] = {TN_STAT_MIN, TN_STAT_MAX, TN_STAT_ROUND, TN_STAT_STEP};
    const tn_scope *scope = &model->scope;
    const tn_field_value **values = typed->values;
    for (size_t i = 0; i < TN_COUNT_OF(NUMERIC) && typed->type.type != TENON_NUMBER; i++) {
        if (values[NUMERIC[i]]) {
            report_numeric_field(model, typed, values[NUMERIC[i]],
                                 TN_STAT_SCHEMA.fields[NUMERIC[i]].key);
            values[NUMERIC[i]] = nullptr;
        }
    }
    const tn_field_value *fuse = values[TN_STAT_FUSE];
    if (fuse && typed->type.type !=
                    (TN_FUSE_SUM + fuse->integer == TN_FUSE_UNION ? TENON_FLAGS : TENON_NUMBER)) {
        tn_error(scope->log, fuse->node->location,
                 "the type of '%s' is %s; a number can fuse by sum, mean, min or max, and flags by "
                 "union",
                 typed->name.name, tenon_type_name((tenon_type)typed->type.type));
        values[TN_STAT_FUSE] = nullptr;
    }
    if (values[TN_STAT_STEP] && values[TN_STAT_STEP]->number <= 0) {
        tn_error(scope->log, values[TN_STAT_STEP]->node->location, "a step must be more than 0");
        values[TN_STAT_STEP] = nullptr;
    }
    if (values[TN_STAT_FORMULA] && typed->type.type == TENON_TEXT) {
        tn_error(scope->log, tn_get_node_location(values[TN_STAT_FORMULA]->node),
                 "a text stat takes no 'formula', as text is never an expression; give '%s' a "
                 "'default', or make it a choice to compute it",
                 typed->name.name);
        values[TN_STAT_FORMULA] = nullptr;
    }
    if (values[TN_STAT_DEFAULT] && values[TN_STAT_FORMULA]) {
        tn_error(scope->log, tn_get_node_location(values[TN_STAT_FORMULA]->node),
                 "a stat takes a 'default' or a 'formula', not both");
    }
}

// Writes the properties that need no expression, so that later expressions can read any stat.
static void declare_stat(tn_model *model, tn_typed_definition *typed) {
    const tn_scope *scope = &model->scope;
    const tn_field_value **values = typed->values;
    drop_invalid_fields(model, typed);
    tn_stat stat = {0, -INFINITY, INFINITY, TENON_NONE, (uint16_t)typed->type.type, 0};
    tn_stat_traits traits = {.step = values[TN_STAT_STEP] ? values[TN_STAT_STEP]->number : 1,
                             .domain = typed->type.domain,
                             .min_program = TENON_NONE,
                             .max_program = TENON_NONE};
    traits.name = tn_add_string(&model->db, tn_make_text(typed->name.name));
    traits.label = tn_add_field_string(scope, values[TN_STAT_LABEL]);
    traits.unit = tn_add_field_string(scope, values[TN_STAT_UNIT]);
    traits.rounding =
        (uint8_t)(TN_ROUND_NEAREST +
                  tn_get_integer_or(values[TN_STAT_ROUND], values[TN_STAT_STEP] ? 0 : -1));
    traits.fuse_mode = (uint8_t)(TN_FUSE_SUM + tn_get_integer_or(values[TN_STAT_FUSE], -1));
    traits.better = (int8_t)(!values[TN_STAT_BETTER]                ? 0
                             : values[TN_STAT_BETTER]->integer == 0 ? 1
                                                                    : -1);
    traits.is_state = (uint8_t)tn_get_integer_or(values[TN_STAT_STATE], 0);
    tn_add_symbol(&model->db, TENON_STAT_NAME, tn_make_text(typed->name.name),
                  model->db.stats.count);
    TN_PUSH(model->arena, model->db.stats, stat);
    TN_PUSH(model->arena, model->db.stat_traits, traits);
    tn_add_source_location(model, typed->name.location);
}

static uint32_t emit_stat_program(tn_model *model, uint32_t stat, const tn_term *term,
                                  const tn_node *node) {
    uint32_t program = tn_emit_program(&model->scope, term, node);
    tn_record_dependencies(model, stat, program, false, node->location);
    return program;
}

// Sets `*constant` and returns TENON_NONE if the limit is constant. Otherwise returns a program.
static uint32_t read_limit(tn_model *model, uint32_t stat, const tn_field_value *value,
                           double *constant) {
    const tn_term *term =
        value ? tn_read_value(&model->scope, value->node, TN_NUMBER_TYPE, TN_READS_ALL) : nullptr;
    if (tn_is_constant(term)) {
        *constant = term->constant;
    }
    return !term || tn_is_constant(term) ? TENON_NONE
                                         : emit_stat_program(model, stat, term, value->node);
}

static void define_stat(tn_model *model, uint32_t id, const tn_typed_definition *typed) {
    const tn_field_value *const *values = typed->values;
    const tn_node *formula = tn_get_field_node(values[TN_STAT_FORMULA]);
    tn_stat *stat = &model->db.stats.data[id];
    tn_stat_traits *traits = &model->db.stat_traits.data[id];
    stat->default_value = read_default(model, typed);
    if (formula && typed->is_valid) {
        model->formulas[id] = tn_read_value(&model->scope, formula, typed->type, TN_READS_ALL);
        stat->formula = emit_stat_program(model, id, model->formulas[id], formula);
    }
    traits->min_program = read_limit(model, id, values[TN_STAT_MIN], &stat->min);
    traits->max_program = read_limit(model, id, values[TN_STAT_MAX], &stat->max);
    if (stat->min > stat->max) {
        tn_warning(model->scope.log, values[TN_STAT_MAX]->node->location,
                   "the 'max' of '%s' is below its 'min', so it will always be that 'max'",
                   typed->name.name);
    }
    stat->needs_full_evaluation = stat->type != TENON_NUMBER || stat->formula != TENON_NONE ||
                                  traits->rounding != TN_ROUND_NONE ||
                                  traits->min_program != TENON_NONE ||
                                  traits->max_program != TENON_NONE;
}

// Returns the variable's `min` or `max`, or `absent` if it has no valid one.
static double read_variable_bound(tn_model *model, const tn_typed_definition *typed, uint32_t field,
                                  double absent) {
    const tn_field_value *value = typed->values[field];
    if (tn_is_set(value) && typed->type.type != TENON_NUMBER) {
        report_numeric_field(model, typed, value, TN_VARIABLE_SCHEMA.fields[field].key);
        return absent;
    }
    return tn_is_set(value) ? value->number : absent;
}

// An implicit default is clamped to the variable's range, and an explicit one must be within it.
static double read_variable_default(tn_model *model, const tn_typed_definition *typed,
                                    const tn_variable *variable) {
    const tn_node *node = tn_get_field_node(typed->values[TN_VARIABLE_DEFAULT]);
    uint32_t error_count = model->scope.log->error_count;
    double value = read_default(model, typed);
    double clamped = fmin(fmax(value, variable->min), variable->max);
    if (node && typed->is_valid && clamped != value &&
        error_count == model->scope.log->error_count) {
        tn_error(model->scope.log, node->location, "the 'default' of '%s' is %s", typed->name.name,
                 value < clamped ? "below its 'min'" : "above its 'max'");
    }
    return clamped;
}

static void declare_variable(tn_model *model, const tn_typed_definition *typed,
                             tn_names *former_names) {
    tn_text name = tn_make_text(typed->name.name);
    tn_variable variable = {.name = tn_add_string(&model->db, name),
                            .type = typed->type.type,
                            .domain = typed->type.domain};
    variable.min = read_variable_bound(model, typed, TN_VARIABLE_MIN, -INFINITY);
    variable.max = read_variable_bound(model, typed, TN_VARIABLE_MAX, INFINITY);
    if (variable.min > variable.max) {
        tn_error(model->scope.log, typed->values[TN_VARIABLE_MAX]->node->location,
                 "the 'max' of '%s' is below its 'min'", typed->name.name);
        variable.min = -INFINITY;
        variable.max = INFINITY;
    }
    tn_add_symbol(&model->db, TENON_VARIABLE_NAME, name, model->db.variables.count);
    const tn_field_value *formerly = typed->values[TN_VARIABLE_FORMERLY];
    if (formerly) {
        tn_add_former_names(model, model->scope.variables, former_names, formerly->names,
                            TENON_VARIABLE_NAME, model->db.variables.count);
    }
    TN_PUSH(model->arena, model->db.variables, variable);
}

static void index_stats(tn_model *model, const tn_typed_definition *stats) {
    tn_builder *db = &model->db;
    tn_ids by_name = {};
    tn_ids fused = {};
    tn_names former_names = {};
    for (uint32_t stat = 0; stat < db->stats.count; stat++) {
        const tn_field_value *formerly = stats[stat].values[TN_STAT_FORMERLY];
        if (formerly) {
            tn_add_former_names(model, model->scope.stats, &former_names, formerly->names,
                                TENON_STAT_NAME, stat);
        }
        if (db->stat_traits.data[stat].fuse_mode != TN_FUSE_NONE) {
            TN_PUSH(model->arena, fused, stat);
        }
        TN_PUSH(model->arena, by_name, stat);
    }
    db->globals.data->fused_stats = tn_add_list(db, TN_LIST_OF_STATS, fused.data, fused.count);
    tn_names_sort(model->arena, model->scope.stats, by_name.data, by_name.count);
    for (uint32_t rank = 0; rank < by_name.count; rank++) {
        db->stat_traits.data[by_name.data[rank]].name_rank = (uint16_t)rank;
    }
}

void tn_compile_stats(tn_model *model) {
    uint32_t stats = model->scope.stats->list.count;
    uint32_t count = stats + model->scope.variables->list.count;
    tn_typed_definition *all = tn_read_types(model);
    model->formulas = TN_NEW(model->arena, const tn_term *, stats);
    tn_names former_variable_names = {};
    for (uint32_t i = 0; i < stats; i++) {
        declare_stat(model, &all[i]);
    }
    for (uint32_t i = stats; i < count; i++) {
        declare_variable(model, &all[i], &former_variable_names);
    }
    for (uint32_t i = 0; i < stats; i++) {
        define_stat(model, i, &all[i]);
    }
    for (uint32_t i = stats; i < count; i++) {
        double value = read_variable_default(model, &all[i], &model->db.variables.data[i - stats]);
        TN_PUSH(model->arena, model->db.variable_defaults, value);
    }
    index_stats(model, all);
    if (stats > TN_MAX_STATS + 1) {
        tn_error(model->scope.log, all[TN_MAX_STATS + 1].name.location,
                 "a database can hold at most %d stats", TN_MAX_STATS);
    }
    model->db.stat_bits = tn_count_stat_bits(stats <= TN_MAX_STATS ? stats : TN_MAX_STATS + 1);
}

void tn_compile_stacks(tn_model *model) {
    const tn_catalog *stacks = &model->catalogs[TN_SECTION_STACKS];
    for (uint32_t id = 0; id < stacks->layers.count; id++) {
        const tn_node *node = stacks->layers.data[id].data->node;
        double *weights = TN_NEW(model->arena, double, node->length + 1);
        uint32_t count = tn_read_numbers(&model->scope, node, weights, 1, node->length + 1,
                                         "a list of one or more weights");
        uint32_t *values = TN_NEW(model->arena, uint32_t, count);
        for (uint32_t i = 0; i < count; i++) {
            values[i] = tn_add_value(&model->db, weights[i]);
        }
        tn_stack stack = {.name = tn_add_string(&model->db, tn_get_name_text(&stacks->names, id))};
        stack.weights = tn_add_list(&model->db, TN_LIST_OF_VALUES, values, count);
        TN_PUSH(model->arena, model->db.stacks, stack);
    }
}
