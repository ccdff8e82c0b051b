#include "bases.h"

#include "compiler/expression/emit.h"

// An expression that uses `inherited`, with a one-entry memo, since that value seldom varies.
typedef struct tn_inheriting {
    tn_parsed_expression parsed;
    double cached_input; // NaN until a constant input has folded to a constant
    double cached_result;
} tn_inheriting;

// ---- Rolls ----

static bool read_mapping(const tn_scope *scope, const tn_node *node, tn_roll_range *range) {
    const tn_field_value *values[TN_ROLL_FIELD_COUNT];
    if (!tn_read_field_values(scope, node, &TN_ROLL_SCHEMA, values)) {
        return false;
    }
    if (!tn_is_set(values[TN_ROLL_MIN]) || !tn_is_set(values[TN_ROLL_MAX])) {
        tn_error(scope->log, tn_get_node_location(node), "a roll needs both 'min' and 'max'");
        return false;
    }
    if (tn_get_number_or(values[TN_ROLL_STEP], 1) <= 0) {
        tn_error(scope->log, values[TN_ROLL_STEP]->node->location, "a step must be more than 0");
        return false;
    }
    range->low = values[TN_ROLL_MIN]->number;
    range->high = values[TN_ROLL_MAX]->number;
    range->step = tn_get_number_or(values[TN_ROLL_STEP], 0);
    return true;
}

static bool read_pair(const tn_scope *scope, const tn_node *node, tn_roll_range *range) {
    double ends[2] = {};
    uint32_t count =
        tn_read_numbers(scope, node, ends, 2, 2, "two numbers, [low, high], or {min, max, step}");
    range->low = ends[0];
    range->high = ends[1];
    return count > 0;
}

static bool has_countable_steps(const tn_roll_range *range, double step) {
    return (range->high - range->low) / step < TN_MAX_ROLL_STEPS - 2;
}

// Lowers `high` to the last step from `low` that exceeds it by at most a rounding error.
static void apply_roll_step(tn_roll_range *range) {
    double steps = floor((range->high - range->low) / range->step + 0.5);
    double last = tn_add_steps(range->low, steps, range->step);
    if (last - range->high > range->step * 1e-6) {
        range->high = tn_add_steps(range->low, steps - 1, range->step);
    } else if (range->high - last > range->step * 1e-6) {
        range->high = last;
    }
}

// Narrows `range` to the multiples of the stat's step. If it contains none, rounds both ends.
static void apply_stat_step(tn_roll_range *range, const tn_stat_traits *traits) {
    double low = tn_round(range->low, traits->step, TN_ROUND_UP);
    double high = tn_round(range->high, traits->step, TN_ROUND_DOWN);
    if (low > high) {
        low = tn_round(range->low, traits->step, (tn_rounding)traits->rounding);
        high = tn_round(range->high, traits->step, (tn_rounding)traits->rounding);
    }
    if (isfinite(low) && isfinite(high)) {
        *range = (tn_roll_range){low, high, traits->step, range->midpoint};
    }
}

static const char *find_range_error(const tn_roll_range *range, const tn_node *node) {
    if (range->low > range->high) {
        return node->kind == TN_MAP ? "this roll's 'min' is above its 'max'"
                                    : "a roll is [low, high], and this low is above its high";
    }
    if (!isfinite(range->high - range->low)) {
        return "this range is too wide";
    }
    return range->step > 0 && !has_countable_steps(range, range->step)
               ? "this roll's 'step' is too small: a roll must have fewer than 2^52 values"
               : nullptr;
}

static void read_roll(const tn_scope *scope, tn_base *base) {
    const tn_node *node = base->node;
    tn_value_type type = tn_get_stat_type(scope, base->stat);
    if (type.type != TENON_NUMBER) {
        tn_error(scope->log, node->key_location, "only a number can be rolled, and '%.*s' is %s",
                 TN_QUOTED(tn_get_node_key(node)), tn_describe_type(scope, type));
        return;
    }
    tn_roll_range range = {};
    if (!(node->kind == TN_MAP ? read_mapping : read_pair)(scope, node, &range)) {
        return;
    }
    const char *error = find_range_error(&range, node);
    if (error) {
        tn_error(scope->log, node->location, "%s", error);
        return;
    }
    const tn_stat_traits *traits = &scope->db->stat_traits.data[base->stat];
    range.midpoint = range.low / 2 + range.high / 2;
    if (range.step > 0) {
        apply_roll_step(&range);
    } else if (traits->rounding != TN_ROUND_NONE && has_countable_steps(&range, traits->step)) {
        apply_stat_step(&range, traits);
    }
    base->kind = TN_BASE_ROLLED;
    base->roll = tn_arena_copy(scope->arena, &range, sizeof range);
}

// ---- Bases ----

static void set_term(tn_base *base, const tn_term *term) {
    base->kind = !term                  ? TN_BASE_REMOVED
                 : tn_is_constant(term) ? TN_BASE_CONSTANT
                                        : TN_BASE_COMPUTED;
    if (base->kind == TN_BASE_CONSTANT) {
        base->constant = term->constant;
    } else {
        base->term = term;
    }
}

static void read_base(const tn_scope *scope, tn_base *base) {
    tn_value_type type = tn_get_stat_type(scope, base->stat);
    tn_literal_status status = tn_read_constant(scope, base->node, type, &base->constant);
    if (status != TN_READ_EXPRESSION) {
        base->kind = status == TN_READ_CONSTANT ? TN_BASE_CONSTANT : TN_BASE_REMOVED;
        return;
    }
    tn_parsed_expression parsed = tn_parse_expression(scope, base->node);
    // Check against a placeholder, so that errors are reported once and not for each derived item.
    const tn_term *placeholder = tn_make_read_term(scope, type, TN_DO_READ_OWN, base->stat);
    const tn_term *term = tn_check_expression(scope, &parsed, &type, TN_READS_ALL, placeholder);
    if (term && parsed.uses_inherited) {
        base->kind = TN_BASE_INHERITING;
        tn_inheriting inheriting = {parsed, NAN, 0};
        base->inheriting = tn_arena_copy(scope->arena, &inheriting, sizeof inheriting);
    } else {
        set_term(base, term);
    }
}

// An entry that is null or invalid stays TN_BASE_REMOVED.
static void read_entries(const tn_scope *scope, const tn_node *map,
                         void (*read)(const tn_scope *, tn_base *), tn_bases *bases) {
    tn_nodes entries = tn_get_entries(scope, map, "a mapping of stats to values");
    TN_ENSURE(scope->arena, *bases, bases->count + entries.count);
    TN_EACH (const tn_node, entry, entries) {
        uint32_t stat = tn_expect_stat(scope, tn_get_node_key(entry), entry->key_location);
        if (stat == TENON_NONE) {
            continue;
        }
        tn_base *base = &bases->data[bases->count++];
        *base = (tn_base){.stat = stat, .node = entry};
        if (!tn_is_null(entry)) {
            read(scope, base);
        }
    }
}

// Within one stat, a removal sorts first so that it can't undo the other entry.
static bool is_base_before(const tn_base *a, const tn_base *b) {
    return a->stat != b->stat ? a->stat < b->stat : a->kind < b->kind;
}

TN_DEFINE_SORT(sort_bases, tn_base, is_base_before)

tn_bases tn_read_bases(tn_model *model, const tn_node *stats, const tn_node *rolls) {
    tn_bases bases = {};
    read_entries(&model->scope, stats, read_base, &bases);
    if (!rolls) {
        return bases;
    }
    read_entries(&model->scope, rolls, read_roll, &bases);
    sort_bases(bases.data, bases.count);
    for (uint32_t i = 1; i < bases.count; i++) {
        const tn_base *base = &bases.data[i - 1];
        if (base->stat == base[1].stat && base->kind != TN_BASE_REMOVED) {
            tn_error(model->scope.log, base[1].node->key_location,
                     "'%.*s' is given twice: a base is either rolled or in 'stats'",
                     TN_QUOTED(tn_get_node_key(base->node)));
            tn_note(model->scope.log, base->node->key_location, "it is in 'stats' here");
        }
    }
    return bases;
}

static const tn_term *get_inherited_value(tn_model *model, uint32_t stat, const tn_base *earlier) {
    tn_value_type type = tn_get_stat_type(&model->scope, stat);
    switch (earlier ? earlier->kind : TN_BASE_REMOVED) {
    case TN_BASE_CONSTANT: return tn_make_constant_term(&model->scope, type, earlier->constant);
    case TN_BASE_ROLLED: return tn_make_constant_term(&model->scope, type, earlier->roll->midpoint);
    case TN_BASE_COMPUTED: return earlier->term;
    default: break;
    }
    const tn_term *formula = model->formulas[stat];
    return formula ? formula
                   : tn_make_constant_term(&model->scope, type,
                                           model->db.stats.data[stat].default_value);
}

tn_base tn_overlay_base(tn_model *model, const tn_base *earlier, tn_base later) {
    if (later.kind != TN_BASE_INHERITING) {
        return later;
    }
    tn_inheriting *memo = later.inheriting;
    const tn_term *inherited = get_inherited_value(model, later.stat, earlier);
    if (tn_is_constant(inherited) && inherited->constant == memo->cached_input &&
        signbit(inherited->constant) == signbit(memo->cached_input)) {
        later.kind = TN_BASE_CONSTANT;
        later.constant = memo->cached_result;
        return later;
    }
    tn_value_type type = tn_get_stat_type(&model->scope, later.stat);
    set_term(&later,
             tn_check_expression(&model->scope, &memo->parsed, &type, TN_READS_ALL, inherited));
    if (tn_is_constant(inherited) && later.kind == TN_BASE_CONSTANT) {
        memo->cached_input = inherited->constant;
        memo->cached_result = later.constant;
    }
    return later;
}

static tn_entry make_base_entry(tn_model *model, const tn_base *base, tn_ids *rolls) {
    tn_builder *db = &model->db;
    TN_ASSERT(base->kind != TN_BASE_INHERITING);
    if (base->kind == TN_BASE_COMPUTED) {
        uint32_t program = tn_emit_program(&model->scope, base->term, base->node);
        tn_record_dependencies(model, base->stat, program, false, base->node->location);
        return (tn_entry){TN_ENTRY_INDIRECT, base->stat, program};
    }
    if (base->kind == TN_BASE_ROLLED) {
        tn_roll roll = {.stat = base->stat, .low = tn_add_value(db, base->roll->low)};
        roll.high = tn_add_value(db, base->roll->high);
        roll.step = tn_add_value(db, base->roll->step);
        TN_PUSH(model->scratch, *rolls, TN_INTERN(db, rolls, &roll));
    }
    return (tn_entry){TN_ENTRY_SET, base->stat,
                      base->kind == TN_BASE_ROLLED ? base->roll->midpoint : base->constant};
}

tn_span tn_write_bases(tn_model *model, tn_bases bases, const tn_named *item, uint32_t *rolls) {
    tn_entry *entries = tn_arena_allocate(model->scratch, bases.count * sizeof *entries);
    uint32_t count = 0;
    tn_ids roll_ids = {};
    sort_bases(bases.data, bases.count);
    TN_EACH (const tn_base, base, bases) {
        if (base->kind != TN_BASE_REMOVED) {
            entries[count++] = make_base_entry(model, base, &roll_ids);
            tn_add_source_location(model, base->node->key_location);
        }
    }
    *rolls = tn_add_list(&model->db, TN_LIST_OF_ROLLS, roll_ids.data, roll_ids.count);
    if (count > TN_MAX_ENTRIES) {
        tn_error(model->scope.log, item->location, "an item can have at most %d base values",
                 TN_MAX_ENTRIES);
        return (tn_span){};
    }
    return tn_add_bases(&model->db, entries, count);
}
