#include "lower.h"

#include "../base/memory.h"
#include "../database/value.h"

enum {
    NEW_PARAMETER_WORK = 128
};

// Distinguishes the parameters of one stat.
typedef enum parameter_role {
    ROLE_VALUE,
    ROLE_FUSED_VALUE,
    ROLE_STATE_SELECTOR,
    ROLE_FUSION_SELECTOR
} parameter_role;

// The free value that is being lowered.
typedef struct free_value {
    tn_lowering *job;
    uint32_t option; // TENON_NONE for a variable
    uint32_t id;
    uint32_t member;
} free_value;

// ---- Parameters ----

// Returns the index of the parameter, or TENON_NONE when out of memory. `initial` gives the kind
// and the domain, and is ignored if the parameter exists.
static uint32_t intern_parameter(free_value value, parameter_role role, uint32_t selector,
                                 tn_parameter initial) {
    tn_parameters *parameters = value.job->graph->parameters;
    uint32_t key[] = {value.option, value.id, value.member, role};
    uint32_t index = tn_table_get(&parameters->by_key, key, TN_COUNT_OF(key));
    if (index != TENON_NONE) {
        return index;
    }
    initial.option = value.option;
    initial.id = role >= ROLE_STATE_SELECTOR ? TENON_NONE : value.id;
    initial.member = value.member;
    initial.selector = selector;
    initial.is_fusion_selector = role == ROLE_FUSION_SELECTOR;
    initial.range = initial.domain;
    initial.argument = tn_clamp_argument(initial.domain, 0);
    value.job->graph->work += NEW_PARAMETER_WORK;
    if (!TN_ADD(value.job->pool, parameters->all, initial)) {
        return TENON_NONE;
    }
    tn_table_put(value.job->pool, &parameters->by_key, key, TN_COUNT_OF(key),
                 parameters->all.count - 1);
    return parameters->all.count - 1;
}

static uint32_t lower_parameter(tn_lowering *job, uint32_t index) {
    if (index == TENON_NONE) {
        return TN_UNKNOWN;
    }
    uint32_t option = job->graph->parameters->all.data[index].option;
    return tn_make_formula(job->graph,
                           (tn_formula){.kind = TN_FORMULA_PARAMETER,
                                        .k = index,
                                        .scope = option == TENON_NONE ? TN_ROOT_OPTION : option});
}

static uint32_t lower_free_value(free_value value, tn_parameter initial) {
    return lower_parameter(value.job, intern_parameter(value, ROLE_VALUE, TENON_NONE, initial));
}

// The formula that is the parameter at `index` where that applies, and otherwise `base`.
static uint32_t lower_selected_value(tn_lowering *job, uint32_t index, uint32_t base) {
    uint32_t selected = lower_parameter(job, index);
    uint32_t selector =
        index == TENON_NONE ? TENON_NONE : job->graph->parameters->all.data[index].selector;
    if (selector == TENON_NONE) {
        return selected;
    }
    uint32_t condition =
        tn_apply_opcode(job->graph, TN_DO_MIN, lower_parameter(job, selector), TN_ONE);
    return tn_make_conditional(job->graph, TN_FORMULA_SELECT, condition, selected, base);
}

// ---- Domains ----

static tn_parameter describe_reals(double low, double high) {
    return (tn_parameter){.kind = TN_PARAMETER_REAL,
                          .domain = {tn_max(low, -DBL_MAX), tn_min(high, DBL_MAX)}};
}

// The multiples of `step` that cover `low` to `high`.
static tn_parameter describe_multiples(double low, double high, double step) {
    tn_argument_range limits = {-DBL_MAX / tn_max(step, 1), DBL_MAX / tn_max(step, 1)};
    return (tn_parameter){.kind = TN_PARAMETER_MULTIPLE,
                          .step = step,
                          .domain = {floor(tn_clamp_argument(limits, low / step)) + 0.0,
                                     ceil(tn_clamp_argument(limits, high / step)) + 0.0}};
}

// Every value of a bool, choice or color, or of one member of flags.
static tn_parameter describe_discrete_type(const tenon_db *db, tn_value_type type) {
    double high = type.type == TENON_CHOICE  ? tenon_member_count(db, type.domain) - 1
                  : type.type == TENON_COLOR ? UINT32_MAX
                                             : 1;
    return describe_multiples(0, high, 1);
}

// The stat's own rounding and limits apply to these afterwards.
static tn_parameter describe_state(const tenon_db *db, uint32_t stat) {
    const tn_stat *definition = &db->stats.data[stat];
    const tn_stat_traits *traits = &db->stat_traits.data[stat];
    if (definition->type != TENON_NUMBER) {
        return describe_discrete_type(db, tn_get_db_stat_type(db, stat));
    }
    double low = tn_min(definition->min, definition->max);
    return traits->rounding == TN_ROUND_NONE
               ? describe_reals(low, definition->max)
               : describe_multiples(low, definition->max, traits->step);
}

static tn_parameter describe_roll(const tenon_db *db, const tn_roll *roll, double middle) {
    uint64_t value_count = tn_count_roll_values(db, roll);
    if (value_count == 0) {
        return describe_reals(db->values.data[roll->low], db->values.data[roll->high]);
    }
    uint64_t below_count = 0;
    for (uint64_t end = value_count; below_count < end;) {
        uint64_t index = below_count + (end - below_count) / 2;
        if (tn_get_roll_value(db, roll, index) < middle) {
            below_count = index + 1;
        } else {
            end = index;
        }
    }
    return (tn_parameter){.kind = TN_PARAMETER_ROLL,
                          .roll = roll,
                          .middle = middle,
                          .middle_index = (double)below_count,
                          .domain = {0, (double)value_count}};
}

// ---- Each source of values ----

static const tn_pinned_value *find_pinned_value(free_value value) {
    const tn_free_values *free_values = value.job->graph->parameters->free_values;
    value.job->graph->work += free_values->pin_count;
    for (uint32_t i = 0; i < free_values->pin_count; i++) {
        const tn_pinned_value *pin = &free_values->pins[i];
        if (pin->id == value.id && pin->is_stat == (value.option != TENON_NONE)) {
            return pin;
        }
    }
    return NULL;
}

// `value` itself, or for flags whether they hold `member`.
static double extract_member(const tn_lowering *job, double value, uint32_t member) {
    if (member == TENON_NONE) {
        return value;
    }
    tn_list members = tn_heap_get_set(&job->start_outcome->machine.heap, value);
    return tn_contains_id(members.data, members.count, member);
}

static uint32_t lower_state(free_value value, uint32_t base) {
    const tenon_db *db = value.job->db;
    const tn_pinned_value *pin = find_pinned_value(value);
    tn_interval base_interval = tn_get_interval(value.job->graph, base);
    if (pin) {
        double pinned = extract_member(value.job, pin->value, value.member);
        tn_parameter initial = describe_reals(pinned, pinned);
        initial.is_required = !tn_is_exact(base_interval) || base_interval.low != pinned;
        return lower_free_value(value, initial);
    }
    if (db->stats.data[value.id].type == TENON_TEXT) {
        return base;
    }
    // An instance value can equal any base, except one that has no value.
    uint32_t selector =
        base_interval.may_be_nan
            ? intern_parameter((free_value){value.job, value.option, value.id, TENON_NONE},
                               ROLE_STATE_SELECTOR, TENON_NONE, describe_multiples(0, 1, 1))
            : TENON_NONE;
    return lower_selected_value(
        value.job, intern_parameter(value, ROLE_VALUE, selector, describe_state(db, value.id)),
        base);
}

static uint32_t lower_roll(free_value value, uint32_t item, uint32_t base) {
    const tenon_db *db = value.job->db;
    const tn_roll *roll = tn_find_roll(db, item, value.id);
    double middle;
    value.job->graph->work += tn_get_list(db, tn_get_item_traits(db, item)->rolls).count;
    tn_find_base_source(db, item, value.id, &middle);
    return roll ? lower_free_value(value, describe_roll(db, roll, middle)) : base;
}

// A part in a locked point can't be exchanged for the result of a recipe.
static uint32_t lower_fusion(free_value value, uint32_t base) {
    const tn_space *space = value.job->space;
    const tn_option *option = &space->options.data[value.option];
    const tn_fusion_table *table = value.job->graph->parameters->free_values->fusions;
    if (!table || table->first_channels[value.id] == TENON_NONE ||
        table->items[option->item].row_count == 0 ||
        (space->sockets.data[option->socket].flags & TN_JOINT_LOCKED)) {
        return base;
    }
    const tn_fused_item *item = &table->items[option->item];
    bool is_flags = value.member != TENON_NONE;
    size_t channel = (size_t)table->first_channels[value.id] + (is_flags ? value.member : 0);
    const double *column = item->values + channel * item->row_count;
    if (!table->is_exact && column[0] > column[1]) {
        return base;
    }
    // The stats of one result go together, so the rows of an exact table share one selector.
    free_value selected = {value.job, value.option, table->is_exact ? TENON_NONE : value.id,
                           TENON_NONE};
    uint32_t selector =
        intern_parameter(selected, ROLE_FUSION_SELECTOR, TENON_NONE,
                         describe_multiples(0, table->is_exact ? item->row_count : 1, 1));
    tn_parameter initial = table->is_exact
                               ? (tn_parameter){.kind = TN_PARAMETER_COLUMN, .column = column}
                           : is_flags ? describe_multiples(column[0], column[1], 1)
                                      : describe_reals(column[0], column[1]);
    return selector == TENON_NONE
               ? TN_UNKNOWN
               : lower_selected_value(
                     value.job, intern_parameter(value, ROLE_FUSED_VALUE, selector, initial), base);
}

// Lowering tests member 0 to learn whether flags have a value, even if they have no members.
static bool is_missing_member(const tenon_db *db, tn_value_type type, uint32_t member) {
    return type.type == TENON_FLAGS && member >= tenon_member_count(db, type.domain);
}

// A pinned or fused flags value is reported whole, so its first member creates all the others.
static void make_other_members(free_value value) {
    const tenon_db *db = value.job->db;
    const tn_fusion_table *table = value.job->graph->parameters->free_values->fusions;
    bool is_state = db->stat_traits.data[value.id].is_state;
    uint32_t key[] = {value.option, value.id, value.member,
                      is_state ? ROLE_VALUE : ROLE_FUSED_VALUE};
    bool is_complete =
        is_state ? find_pinned_value(value) != NULL
                 : table && table->is_exact && table->first_channels[value.id] != TENON_NONE;
    if (!is_complete ||
        tn_table_get(&value.job->graph->parameters->by_key, key, TN_COUNT_OF(key)) != TENON_NONE) {
        return;
    }
    uint32_t member_count = tenon_member_count(db, db->stat_traits.data[value.id].domain);
    for (value.member = 0; value.member < member_count && !tn_is_graph_exhausted(value.job->graph);
         value.member++) {
        value.job->graph->work += 4;
        (void)(is_state ? lower_state(value, TN_UNKNOWN) : lower_fusion(value, TN_ZERO));
    }
}

uint32_t tn_lower_free_base(tn_lowering *job, uint32_t option, uint32_t stat, uint32_t member,
                            uint32_t base) {
    const tenon_db *db = job->db;
    free_value value = {job, option, stat, member};
    if (!job->graph->parameters->free_values ||
        is_missing_member(db, tn_get_db_stat_type(db, stat), member)) {
        return base;
    }
    if (member != TENON_NONE) {
        make_other_members(value);
    }
    return db->stat_traits.data[stat].is_state
               ? lower_state(value, base)
               : lower_fusion(value,
                              lower_roll(value, job->space->options.data[option].item, base));
}

static bool is_free_variable(free_value value) {
    const tn_parameters *parameters = value.job->graph->parameters;
    const tn_variable *variable = &parameters->db->variables.data[value.id];
    if (!parameters->free_values || find_pinned_value(value) ||
        is_missing_member(parameters->db, tn_get_variable_type(parameters->db, value.id),
                          value.member)) {
        return false;
    }
    if (variable->type == TENON_NUMBER) {
        return isfinite(variable->min) || isfinite(variable->max) ||
               parameters->free_values->frees_unbounded_variables;
    }
    return variable->type != TENON_COLOR && variable->type != TENON_TEXT;
}

uint32_t tn_lower_variable(tn_lowering *job, uint32_t variable, uint32_t member) {
    const tenon_db *db = job->db;
    const tn_variable *definition = &db->variables.data[variable];
    free_value value = {job, TENON_NONE, variable, member};
    if (!is_free_variable(value)) {
        return tn_make_constant(
            job->graph,
            extract_member(job, job->start_outcome->machine.variables[variable], member));
    }
    return lower_free_value(value,
                            definition->type == TENON_NUMBER
                                ? describe_reals(definition->min, definition->max)
                                : describe_discrete_type(db, tn_get_variable_type(db, variable)));
}

// ---- All parameters ----

// Setup fails once this is false. Parameters are created even if the graph is exhausted.
static bool has_setup_budget(const tn_lowering *job) {
    const tn_search_domain *domain = job->space->domain;
    return domain->work + job->graph->decisions->work + job->graph->work <= domain->work_limit &&
           !job->pool->has_failed;
}

static void make_parameters_of_value(free_value value, tn_value_type type) {
    tn_lowering *job = value.job;
    const tenon_db *db = job->db;
    bool is_flags = type.type == TENON_FLAGS;
    uint32_t count = is_flags ? tenon_member_count(db, type.domain) : 1;
    for (uint32_t i = 0; i < count && has_setup_budget(job); i++) {
        job->graph->work += 4;
        if (value.option == TENON_NONE) {
            tn_lower_variable(job, value.id, is_flags ? i : TENON_NONE);
        } else {
            job->lower_base(job, value.option, value.id, is_flags ? i : TENON_NONE);
        }
    }
}

static void make_parameters_of_option(tn_lowering *job, uint32_t option) {
    const tenon_db *db = job->db;
    tn_list rolls =
        tn_get_list(db, tn_get_item_traits(db, job->space->options.data[option].item)->rolls);
    job->graph->work += db->stats.count;
    for (uint32_t stat = 0; stat < db->stats.count; stat++) {
        if (db->stat_traits.data[stat].is_state ||
            db->stat_traits.data[stat].fuse_mode != TN_FUSE_NONE) {
            make_parameters_of_value((free_value){job, option, stat, 0},
                                     tn_get_db_stat_type(db, stat));
        }
    }
    for (uint32_t i = 0; i < rolls.count; i++) {
        job->lower_base(job, option, db->rolls.data[rolls.data[i]].stat, TENON_NONE);
    }
}

void tn_make_all_parameters(tn_lowering *job) {
    const tenon_db *db = job->db;
    const tn_decisions *decisions = job->graph->decisions;
    for (uint32_t variable = 0; variable < db->variables.count; variable++) {
        make_parameters_of_value((free_value){job, TENON_NONE, variable, 0},
                                 tn_get_variable_type(db, variable));
    }
    for (uint32_t i = 0; i < decisions->live_option_count && has_setup_budget(job); i++) {
        if (job->space->options.data[decisions->live_options[i]].item != TENON_NONE) {
            make_parameters_of_option(job, decisions->live_options[i]);
        }
    }
}
