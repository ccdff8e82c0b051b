#include "verify.h"

#include <float.h>

#include "../geometry/cooked.h"
#include "../include/tenon/recipe.h"

static bool is_short_list(const tenon_db *db, uint32_t offset, tn_list_kind kind, uint32_t limit) {
    return tn_is_list(db, offset, kind) && tn_get_list(db, offset).count <= limit;
}

static bool verify_counts(const tenon_db *db) {
    return db->strings.count > 0 && db->strings.data[db->strings.count - 1] == '\0' &&
           db->strings.data[0] == '\0' && db->items.count <= TN_MAX_ITEMS &&
           db->tags.count <= TN_SLOT_INDEX_MASK && db->stats.count > TN_EFFECTS_STAT &&
           db->stats.count <= TN_MAX_STATS + 1 && db->stat_traits.count == db->stats.count &&
           db->variable_defaults.count == db->variables.count && db->globals.count == 1 &&
           db->domains.count > TN_EFFECTS_DOMAIN;
}

// Returns the exclusive upper bound on the elements of a list of `kind`.
static uint32_t get_element_bound(const tenon_db *db, uint32_t kind) {
    switch (kind) {
    case TN_LIST_OF_STRINGS: return db->strings.count;
    case TN_LIST_OF_VALUES: return db->values.count;
    case TN_LIST_OF_MEMBERS: return TN_MAX_LIST;
    case TN_LIST_OF_TAGS: return db->items.count + db->tags.count;
    case TN_LIST_OF_JOINTS: return db->joints.count;
    case TN_LIST_OF_PROGRAMS: return db->programs.count;
    case TN_LIST_OF_STATS: return db->stats.count;
    case TN_LIST_OF_ROLLS: return db->rolls.count;
    case TN_LIST_OF_PARAMS: return db->params.count;
    default: return 0;
    }
}

// An unsorted set could double in length with each union.
static bool is_ascending(const uint32_t *elements, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        if (elements[i] <= elements[i - 1]) {
            return false;
        }
    }
    return true;
}

static bool verify_lists(const tenon_db *db) {
    const uint32_t *words = db->lists.data;
    uint32_t bounds[32];
    for (uint32_t kind = 0; kind < TN_COUNT_OF(bounds); kind++) {
        uint32_t bound = get_element_bound(db, kind);
        bounds[kind] = bound < TN_HEAD_MARK ? bound : TN_HEAD_MARK;
    }
    for (uint32_t at = 0; at < db->lists.count;) {
        uint32_t head = words[at++];
        uint32_t count = head & TN_MAX_LIST;
        uint32_t kind = (head & ~TN_HEAD_MARK) >> 24;
        if (head < TN_HEAD_MARK || count > db->lists.count - at ||
            (kind == TN_LIST_OF_MEMBERS && !is_ascending(words + at, count))) {
            return false;
        }
        uint32_t bound = bounds[kind];
        for (uint32_t end = at + count; at < end; at++) {
            if (words[at] >= bound) {
                return false;
            }
        }
    }
    return db->lists.count > 0 && words[0] == TN_HEAD_MARK;
}

// `value_count` is the number of values from the last window on.
static bool verify_entry_ranges(const tenon_db *db, const uint32_t *words, uint32_t count,
                                uint32_t value_count, uint32_t last_kind) {
    uint32_t stat_mask = (1u << db->stat_bits) - 1;
    uint32_t offset_mask = ~TN_HEAD_MARK & ~stat_mask;
    uint32_t last_offset = value_count - 1 < offset_mask >> db->stat_bits
                               ? (value_count - 1) << db->stat_bits
                               : offset_mask;
    tn_word_limits limits = {
        {stat_mask, offset_mask, TN_HEAD_MARK >> 1},
        {db->stats.count - 1, last_offset, last_kind << (TN_ENTRY_KIND_SHIFT - 1)}};
    return count == 0 || (value_count > 0 && tn_check_word_ranges(words, count, limits));
}

static inline uint64_t get_span_end(tn_span span) {
    return (uint64_t)span.first + span.count;
}

static bool verify_item(const tenon_db *db, const tn_item *item) {
    return tn_is_string(db, item->name) && item->traits < db->traits.count &&
           tn_is_list(db, item->tags, TN_LIST_OF_TAGS) && item->points.count <= TN_MAX_JOINTS &&
           get_span_end(item->points) <= db->points.count &&
           get_span_end(item->bases) <= db->base_entries.count &&
           get_span_end(item->modifiers) <= db->modifier_entries.count;
}

static bool verify_items(const tenon_db *db) {
    uint32_t last_window = 0;
    for (const tn_item *item = db->items.data; item < db->items.data + db->items.count; item++) {
        if (!verify_item(db, item)) {
            return false;
        }
        last_window = item->bases.window > last_window ? item->bases.window : last_window;
        last_window = item->modifiers.window > last_window ? item->modifiers.window : last_window;
    }
    uint32_t value_count = db->values.count - last_window * TN_WINDOW_STEP;
    return last_window * TN_WINDOW_STEP <= db->values.count &&
           verify_entry_ranges(db, db->base_entries.data, db->base_entries.count, value_count,
                               db->programs.count > 0 ? TN_ENTRY_INDIRECT : TN_ENTRY_SET) &&
           verify_entry_ranges(db, db->modifier_entries.data, db->modifier_entries.count,
                               value_count,
                               db->modifiers.count > 0 ? TN_ENTRY_INDIRECT : TN_ENTRY_BONUS);
}

static bool verify_points(const tenon_db *db) {
    tn_word_limits limits = {{INT32_MAX, 0, 1u << 30}, {db->joints.count - 1}};
    return tn_check_word_ranges(db->points.data, db->points.count, limits);
}

static bool verify_modifier(const tenon_db *db, const tn_modifier *modifier) {
    return tn_is_program_or_none(db, modifier->program) &&
           tn_is_program_or_none(db, modifier->condition) &&
           tn_is_list(db, modifier->only, TN_LIST_OF_TAGS) &&
           tn_is_index_or_none(modifier->stack, db->stacks.count) &&
           tn_is_index_or_none(modifier->factors, db->vectors.count) &&
           tn_is_string(db, modifier->factors_text) && tn_is_modifier_op(modifier->op) &&
           modifier->target <= TENON_TO_ALL && modifier->constant_kind <= TN_ENTRY_INDIRECT;
}

static bool verify_item_traits(const tenon_db *db, const tn_traits *traits) {
    return tn_is_string(db, traits->label) && tn_is_string(db, traits->description) &&
           traits->shape < db->shapes.count &&
           is_short_list(db, traits->mounts, TN_LIST_OF_JOINTS, TN_MAX_JOINTS) &&
           tn_is_list(db, traits->conflicts, TN_LIST_OF_TAGS) &&
           tn_is_list(db, traits->requirements, TN_LIST_OF_PROGRAMS) &&
           tn_is_program_or_none(db, traits->active) &&
           tn_is_list(db, traits->rolls, TN_LIST_OF_ROLLS);
}

static bool verify_joint(const tenon_db *db, const tn_joint *joint) {
    return joint->rule < db->joint_rules.count && joint->at[0] < db->values.count &&
           joint->at[1] < db->values.count && joint->at[2] < db->values.count;
}

static bool verify_joint_rule(const tenon_db *db, const tn_joint_rule *rule) {
    return tn_is_string(db, rule->name) && tn_is_string(db, rule->kind) &&
           tn_is_list(db, rule->tags, TN_LIST_OF_TAGS) &&
           tn_is_index_or_none(rule->default_item, db->items.count) &&
           tn_is_list(db, rule->formerly, TN_LIST_OF_STRINGS) && rule->rotation < db->vectors.count;
}

static bool verify_roll(const tenon_db *db, const tn_roll *roll) {
    return roll->stat < db->stats.count && roll->low < db->values.count &&
           roll->high < db->values.count && roll->step < db->values.count;
}

static bool verify_tag(const tenon_db *db, const uint32_t *name) {
    return tn_is_string(db, *name);
}

static bool verify_stat(const tenon_db *db, const tn_stat *stat) {
    const tn_stat_traits *traits = &db->stat_traits.data[stat - db->stats.data];
    return tn_is_program_or_none(db, stat->formula) && tn_is_type(db, stat->type, traits->domain) &&
           tn_is_string(db, traits->name) && tn_is_string(db, traits->label) &&
           tn_is_string(db, traits->unit) && tn_is_program_or_none(db, traits->min_program) &&
           tn_is_program_or_none(db, traits->max_program) &&
           tn_is_list(db, traits->dependents, TN_LIST_OF_STATS) &&
           traits->rounding <= TN_ROUND_UP && traits->step > 0 &&
           traits->fuse_mode <= TN_FUSE_UNION;
}

// A context starts as a copy of the defaults, and would treat a negative handle as its own block.
static bool verify_variable(const tenon_db *db, const tn_variable *variable) {
    return tn_is_string(db, variable->name) && tn_is_type(db, variable->type, variable->domain) &&
           variable->min <= variable->max && variable->min <= DBL_MAX &&
           variable->max >= -DBL_MAX &&
           (variable->type == TENON_NUMBER ||
            db->variable_defaults.data[variable - db->variables.data] >= 0);
}

static bool verify_domain(const tenon_db *db, const uint32_t *members) {
    return tn_is_list(db, *members, TN_LIST_OF_STRINGS);
}

static bool verify_stack(const tenon_db *db, const tn_stack *stack) {
    return tn_is_string(db, stack->name) && tn_is_list(db, stack->weights, TN_LIST_OF_VALUES);
}

static bool verify_recipe(const tenon_db *db, const tn_recipe *recipe) {
    return tn_is_string(db, recipe->name) && recipe->makes < db->items.count &&
           is_short_list(db, recipe->inputs, TN_LIST_OF_TAGS, TENON_MAX_RECIPE_INPUTS) &&
           recipe->count >= 1 && recipe->count <= TENON_MAX_RECIPE_COUNT &&
           tn_is_program_or_none(db, recipe->condition);
}

static bool verify_globals(const tenon_db *db) {
    return tn_is_list(db, db->globals.data->fused_stats, TN_LIST_OF_STATS) &&
           tn_is_list(db, db->globals.data->merging_kinds, TN_LIST_OF_STRINGS) &&
           tn_is_list(db, db->globals.data->nonlocal_formulas, TN_LIST_OF_STATS);
}

// Probing terminates only if there is an empty slot.
static bool verify_name_slots(const tenon_db *db) {
    uint32_t empty = 0;
    while (empty < db->name_slots.count && (db->name_slots.data[empty] & TN_SLOT_INDEX_MASK) != 0) {
        empty++;
    }
    tn_word_limits limits = {{TN_SLOT_INDEX_MASK}, {db->items.count + db->symbols.count}};
    return empty < db->name_slots.count &&
           tn_check_word_ranges(db->name_slots.data, db->name_slots.count, limits);
}

static uint32_t get_scope_size(const tenon_db *db, uint32_t scope) {
    switch (scope) {
    case TENON_ITEM_NAME: return db->items.count;
    case TENON_STAT_NAME: return db->stats.count;
    case TENON_VARIABLE_NAME: return db->variables.count;
    case TENON_TAG_NAME: return db->items.count + db->tags.count;
    case TENON_RECIPE_NAME: return db->recipes.count;
    default: break;
    }
    uint32_t domain = scope - TN_MEMBER_SCOPE;
    return domain < db->domains.count ? tn_get_list(db, db->domains.data[domain]).count : 0;
}

static bool verify_symbol(const tenon_db *db, const tn_symbol *symbol) {
    return tn_is_string(db, symbol->name) && symbol->id < get_scope_size(db, symbol->scope);
}

static bool verify_file(const tenon_db *db, const tn_file *file) {
    return tn_is_string(db, file->pack) && tn_is_string(db, file->path);
}

TN_DEFINE_SECTION_CHECK(verify_modifiers, modifiers, verify_modifier)
TN_DEFINE_SECTION_CHECK(verify_traits, traits, verify_item_traits)
TN_DEFINE_SECTION_CHECK(verify_joints, joints, verify_joint)
TN_DEFINE_SECTION_CHECK(verify_joint_rules, joint_rules, verify_joint_rule)
TN_DEFINE_SECTION_CHECK(verify_rolls, rolls, verify_roll)
TN_DEFINE_SECTION_CHECK(verify_tags, tags, verify_tag)
TN_DEFINE_SECTION_CHECK(verify_stats, stats, verify_stat)
TN_DEFINE_SECTION_CHECK(verify_variables, variables, verify_variable)
TN_DEFINE_SECTION_CHECK(verify_domains, domains, verify_domain)
TN_DEFINE_SECTION_CHECK(verify_stacks, stacks, verify_stack)
TN_DEFINE_SECTION_CHECK(verify_recipes, recipes, verify_recipe)
TN_DEFINE_SECTION_CHECK(verify_symbols, symbols, verify_symbol)
TN_DEFINE_SECTION_CHECK(verify_files, files, verify_file)

// ---- Code ----

static bool verify_effect(const tenon_db *db, const tn_effect *effect) {
    return tn_is_string(db, effect->name) && tn_is_string(db, effect->asset) &&
           tn_is_program_or_none(db, effect->condition) &&
           tn_is_list(db, effect->params, TN_LIST_OF_PARAMS);
}

static bool verify_param(const tenon_db *db, const tn_param *param) {
    return tn_is_string(db, param->name) && param->program < db->programs.count &&
           (param->type == TENON_VEC ? param->vec_programs[0] < db->programs.count &&
                                           param->vec_programs[1] < db->programs.count
                                     : tn_is_type(db, param->type, param->domain));
}

// Jumps only go forward and the last instruction returns, so every program ends.
static bool verify_program(const tenon_db *db, const tn_program *program) {
    uint32_t start = program == db->programs.data ? 0 : program[-1].first + program[-1].count;
    if (program->first != start || program->count == 0 || program->count > db->code.count - start ||
        !tn_is_string(db, program->text) || program->register_count > TN_MAX_REGISTERS) {
        return false;
    }
    for (uint32_t at = start; at < start + program->count; at++) {
        tn_instruction instruction = db->code.data[at];
        if (instruction.opcode >= TN_OPCODE_COUNT || instruction.a >= program->register_count ||
            instruction.b >= program->register_count || instruction.c >= program->register_count ||
            !tn_verify_operand(db, instruction, at, start + program->count)) {
            return false;
        }
    }
    return db->code.data[start + program->count - 1].opcode == TN_DO_RETURN;
}

TN_DEFINE_SECTION_CHECK(verify_effects, effects, verify_effect)
TN_DEFINE_SECTION_CHECK(verify_params, params, verify_param)
TN_DEFINE_SECTION_CHECK(verify_programs, programs, verify_program)

static bool verify_code(const tenon_db *db) {
    return verify_effects(db) && verify_params(db) && verify_programs(db) && tn_verify_scripts(db);
}

// ---- Shapes ----

// Hulls must be contiguous: overlapping ones would make this check quadratic.
static bool verify_hulls(const tenon_db *db) {
    uint32_t start = 0;
    for (uint32_t i = 0; i < db->hulls.count; i++) {
        size_t available = (size_t)(db->hull_words.count - start) * sizeof(uint64_t);
        const tn_cooked *hull = tn_cooked_verify(db->hull_words.data + start, available);
        const tn_true_solid *solid = hull ? tn_verify_true_solid(hull, available) : NULL;
        if (db->hulls.data[i] != start || !solid || hull->vertex_count > *db->vertex_cap.data) {
            return false;
        }
        start += (hull->size + solid->size) / (uint32_t)sizeof(uint64_t);
    }
    return true;
}

static bool verify_piece(const tenon_db *db, const tn_piece *piece) {
    return piece->hull < db->hulls.count && tn_is_program_or_none(db, piece->condition) &&
           tn_is_index_or_none(piece->rotation, db->vectors.count) &&
           tn_is_index_or_none(piece->point, TN_MAX_JOINTS);
}

static bool verify_shape(const tenon_db *db, const tn_shape *shape) {
    return tn_is_string(db, shape->model) && shape->first_piece <= db->pieces.count &&
           shape->piece_count <= db->pieces.count - shape->first_piece &&
           shape->piece_count <= TN_MAX_ITEM_PIECES;
}

TN_DEFINE_SECTION_CHECK(verify_pieces, pieces, verify_piece)
TN_DEFINE_SECTION_CHECK(verify_item_shapes, shapes, verify_shape)

static bool verify_shapes(const tenon_db *db) {
    return db->vertex_cap.count == 1 && *db->vertex_cap.data >= TN_MIN_VERTEX_CAP &&
           *db->vertex_cap.data <= TN_MAX_VERTEX_CAP && verify_hulls(db) && verify_pieces(db) &&
           verify_item_shapes(db);
}

// ---- The whole database ----

#define NAMED_CHECK(name) {#name, verify_##name}

const char *tn_find_invalid_section(const tenon_db *db) {
    // Each check may rely on the preceding ones.
    static const struct {
        const char *name;
        bool (*verify)(const tenon_db *db);
    } CHECKS[] = {
        NAMED_CHECK(counts),     NAMED_CHECK(lists),       NAMED_CHECK(modifiers),
        NAMED_CHECK(items),      NAMED_CHECK(traits),      NAMED_CHECK(points),
        NAMED_CHECK(joints),     NAMED_CHECK(joint_rules), NAMED_CHECK(rolls),
        NAMED_CHECK(tags),       NAMED_CHECK(stats),       NAMED_CHECK(variables),
        NAMED_CHECK(domains),    NAMED_CHECK(stacks),      NAMED_CHECK(recipes),
        NAMED_CHECK(code),       NAMED_CHECK(shapes),      NAMED_CHECK(globals),
        NAMED_CHECK(name_slots), NAMED_CHECK(symbols),     NAMED_CHECK(files),
    };
    for (size_t i = 0; i < TN_COUNT_OF(CHECKS); i++) {
        if (!CHECKS[i].verify(db)) {
            return CHECKS[i].name;
        }
    }
    return NULL;
}
