// Enumerates the results of recipes in rounds. Each round applies every recipe to the inputs known
// so far: first to those with extreme values, which explores a growing cycle quickly, and then to
// all combinations, up to MAX_COMBINATIONS.
#include "check_search.h"

#include <tenon/recipe.h>

#include "compiler/base/names.h"
#include "runtime/base/memory.h"
#include "runtime/database/db.h"
#include "runtime/stats/outcome.h"

enum {
    MAX_COMBINED_ROWS = 1024, // for one item, from all combinations
    MAX_ROWS = 4096,          // and with those from extreme inputs
    MAX_COMBINATIONS = 4096,  // of one recipe in one round
    MAX_FUSIONS = 200000,
    MAX_ROLL_SAMPLES = 256, // for one item, of all its rolls together
    CONTINUOUS_ROLL_SAMPLES = 9,
    QUERY_STEPS = 100000,
    MAX_EXTREME_QUERIES = 128, // for one extreme of one computed base
    STEPS_PER_FUSION = 50
};

// An unbounded base is searched up to this magnitude, so that sums of it do not overflow.
static constexpr double MAX_BASE_MAGNITUDE = 1e15;

static const char TOO_MANY_RESULTS[] = "they have too many results to try each";

// One item with instance values, as an input or a result.
typedef struct item_instance {
    const tenon_assembly *assembly;
    const double *values;         // by channel
    const tenon_context *context; // in which it has `values`; nullptr for the default context
} item_instance;

typedef TN_ARRAY(item_instance) item_instances;

typedef struct recipe_state {
    const tenon_context *context; // meets its condition; nullptr if it is not to be applied
    uint32_t *known_counts;       // by input: how many instances have been combined
} recipe_state;

typedef struct enumeration {
    tn_check_searcher *searcher;
    const tenon_db *db;
    tn_arena *arena;
    tenon_allocator allocator;
    tn_ids stats;
    uint32_t channel_count;
    tenon_fusion *fusion;
    tenon_outcome *outcome;
    tenon_context *merged_context;
    double *values;          // of the latest instance, then one element for the key's owner
    tn_key_table seen;       // by values and owner, which is a tag or an item
    bool *is_input_tag;      // by tag
    item_instances *by_tag;  // inputs with distinct values
    item_instances *by_item; // results with distinct values
    recipe_state *recipes;
    uint32_t fusion_count;
    bool has_grown;
    const char *omission_cause;
} enumeration;

static void require_memory(const enumeration *state, tenon_status status) {
    tn_require_memory(state->searcher->model, status);
}

// Keeps the first cause.
static void record_omission(enumeration *state, const char *cause) {
    state->omission_cause = state->omission_cause ? state->omission_cause : cause;
}

// Copies the variables of `source` that differ from their defaults, or all if `copies_defaults`.
static void copy_variables(const enumeration *state, tenon_context *target,
                           const tenon_context *source, bool copies_defaults) {
    for (uint32_t variable = 0; variable < state->db->variables.count; variable++) {
        if (copies_defaults ||
            source->values.data[variable] != state->db->variable_defaults.data[variable]) {
            tenon_value value;
            tenon_context_get(source, variable, &value);
            require_memory(state, tenon_context_set(target, variable, &value));
        }
    }
}

static const tenon_context *copy_found_context(const enumeration *state) {
    tenon_context *context;
    require_memory(state, tenon_context_create(state->db, &state->allocator, &context));
    copy_variables(state, context, state->searcher->found_context, false);
    return context;
}

// ---- Instances ----

// Sets `state->values` to the assembly's bases. Returns false if one has no value.
static bool read_values(enumeration *state, const tenon_assembly *assembly,
                        const tenon_context *context) {
    double *next = state->values;
    bool has_values = true;
    require_memory(state, tenon_resolve(state->outcome, assembly, context, nullptr));
    TN_EACH (const uint32_t, stat, state->stats) {
        double base;
        require_memory(state, tn_evaluate_base(state->outcome, TENON_ROOT, *stat, &base));
        has_values &= !isnan(base);
        if (state->db->stats.data[*stat].type != TENON_FLAGS) {
            *next++ = base;
            continue;
        }
        tn_list members = tn_heap_get_set(&state->outcome->machine.heap, base);
        for (uint32_t member = 0; member < tn_count_channels(state->db, *stat); member++) {
            *next++ = tn_contains_id(members.data, members.count, member);
        }
    }
    return has_values;
}

// Returns whether `state->values` are new to `owner`, and records them.
static bool insert_values(enumeration *state, double owner) {
    tn_text key = {(const char *)state->values, (state->channel_count + 1) * sizeof(double)};
    state->values[state->channel_count] = owner;
    if (tn_key_get(&state->seen, key) != TN_NO_KEY) {
        return false;
    }
    key.data = tn_arena_copy(state->arena, key.data, key.length);
    tn_key_set(&state->seen, state->arena, key, 0);
    return true;
}

static item_instance copy_instance(const enumeration *state, const tenon_assembly *assembly) {
    tenon_assembly *copy;
    require_memory(state, tenon_assembly_create(state->db, &state->allocator, &copy));
    require_memory(state, tenon_assembly_copy(copy, assembly, TENON_ROOT));
    return (item_instance){
        copy, tn_arena_copy(state->arena, state->values, state->channel_count * sizeof(double)),
        nullptr};
}

// `state->values` must be those of `input`.
static void add_input(enumeration *state, uint32_t tag, item_instance input) {
    if (state->is_input_tag[tag] && insert_values(state, tag)) {
        TN_PUSH(state->arena, state->by_tag[tag], input);
        state->has_grown = true;
    }
}

static void add_result(enumeration *state, uint32_t item, const tenon_assembly *assembly,
                       uint32_t row_limit) {
    if (!read_values(state, assembly, nullptr)) {
        record_omission(state, "a result has a fused stat with no value");
    } else if (state->by_item[item].count >= row_limit) {
        record_omission(state, TOO_MANY_RESULTS);
    } else if (insert_values(state, -1.0 - item)) {
        item_instance result = copy_instance(state, assembly);
        tn_list tags = tn_get_list(state->db, state->db->items.data[item].tags);
        TN_PUSH(state->arena, state->by_item[item], result);
        add_input(state, item, result);
        for (uint32_t i = 0; i < tags.count; i++) {
            add_input(state, tags.data[i], result);
        }
    }
}

// ---- Unfused inputs ----

// Sample 0 is the lowest value and sample `count` - 1 the highest.
static double sample_roll(const tenon_db *db, const tn_roll *roll, uint64_t index, uint64_t count) {
    uint64_t value_count = tn_count_roll_values(db, roll);
    double low = db->values.data[roll->low];
    double high = db->values.data[roll->high];
    if (index + 1 == count) {
        return high;
    }
    return value_count > 0 ? tn_get_roll_value(db, roll, index * (value_count - 1) / (count - 1))
                           : low + (high - low) * ((double)index / (double)(count - 1));
}

// Adds the item with every combination of samples of its rolls of `state->stats`, from index
// `first` on. One sample of each roll is its midpoint. `sample_limit` bounds the combinations.
static void add_rolled_inputs(enumeration *state, uint32_t tag, tenon_assembly *assembly,
                              uint32_t first, uint64_t sample_limit) {
    uint32_t item = assembly->parts.data[TENON_ROOT].item;
    const tn_roll *roll = nullptr;
    for (; first < state->stats.count && !roll; first++) {
        roll = tn_find_roll(state->db, item, state->stats.data[first]);
    }
    if (!roll) {
        read_values(state, assembly, nullptr);
        add_input(state, tag, copy_instance(state, assembly));
        tn_spend_check_steps(state->searcher, STEPS_PER_FUSION);
        return;
    }
    uint64_t value_count = tn_count_roll_values(state->db, roll);
    uint64_t count = value_count > 0 ? value_count : CONTINUOUS_ROLL_SAMPLES;
    count = count <= sample_limit ? count : sample_limit < 2 ? sample_limit : 2;
    if (count == 0 || count != value_count) {
        record_omission(state, "the rolls of an input have too many values to try each");
    }
    for (uint64_t i = 0; i <= count; i++) {
        require_memory(state,
                       i == 0 ? tenon_own_clear(assembly, TENON_ROOT, roll->stat)
                              : tenon_own_set_number(assembly, TENON_ROOT, roll->stat,
                                                     sample_roll(state->db, roll, i - 1, count)));
        add_rolled_inputs(state, tag, assembly, first, sample_limit / (count + 1));
    }
}

static void add_unfused_inputs(enumeration *state, uint32_t tag) {
    tn_list items = tn_get_group(&state->searcher->index.tagged, tag);
    tenon_assembly *assembly;
    require_memory(state, tenon_assembly_create(state->db, &state->allocator, &assembly));
    for (uint32_t i = 0; i < items.count && state->searcher->steps_left > 0; i++) {
        require_memory(state, tenon_assembly_start(assembly, items.data[i], nullptr));
        add_rolled_inputs(state, tag, assembly, 0, MAX_ROLL_SAMPLES);
    }
}

// ---- Inputs with computed bases ----

// One channel of an item whose base is a program.
typedef struct computed_base {
    uint32_t item;
    uint32_t program;
    uint32_t member; // TENON_NONE for a number
    uint32_t channel;
    uint32_t condition; // of the recipe, or TENON_NONE
} computed_base;

// Finds the assembly and context with the highest `sign` * base. The first query is for the upper
// bound. The rest alternate between any improvement and bisection. `assembly` is nullptr if there
// is no result.
static item_instance find_extreme_input(enumeration *state, computed_base base, double sign) {
    tn_check_searcher *searcher = state->searcher;
    uint32_t conditions[] = {
        base.condition, tn_emit_threshold_test(searcher, base.program, base.member, sign, DBL_MAX)};
    tn_check_query query = {
        .item = base.item,
        .conditions = {conditions, TN_COUNT_OF(conditions)},
        .free_values = {.frees_unbounded_variables = base.condition != TENON_NONE},
        .steps = QUERY_STEPS};
    tn_interval bounds =
        base.member == TENON_NONE
            ? tn_bound_program(searcher, base.item, base.program, query.free_values)
            : (tn_interval){0, 1, false};
    double high = fmin(sign > 0 ? bounds.high : -bounds.low, MAX_BASE_MAGNITUDE);
    double low = -DBL_MAX; // the minimum value that improves on `best`
    item_instance best = {};
    for (uint32_t i = 0; i < MAX_EXTREME_QUERIES && low <= high; i++) {
        double threshold = i == 0 ? high : i % 2 == 1 ? low : low / 2 + high / 2;
        query.claim = tn_emit_threshold_test(searcher, base.program, base.member, sign, threshold);
        if (tn_run_check_query(searcher, &query).verdict == TN_SEARCH_FOUND) {
            read_values(state, searcher->found_assembly, searcher->found_context);
            best = copy_instance(state, searcher->found_assembly);
            best.context = copy_found_context(state);
            low = nextafter(best.values[base.channel] * sign, DBL_MAX);
        } else {
            high = nextafter(threshold, -(double)INFINITY);
        }
    }
    return best;
}

// Adds `item` at the lowest and highest value of each computed base, where `condition` holds.
static void add_extreme_inputs(enumeration *state, uint32_t tag, uint32_t item,
                               uint32_t condition) {
    uint32_t channel = 0;
    TN_EACH (const uint32_t, stat, state->stats) {
        double constant;
        uint32_t program = tn_find_base_source(state->db, item, *stat, &constant);
        uint32_t channel_count = tn_count_channels(state->db, *stat);
        bool is_flags = state->db->stats.data[*stat].type == TENON_FLAGS;
        for (uint32_t i = 0;
             program != TENON_NONE && i < 2 * channel_count && state->searcher->steps_left > 0;
             i++) {
            computed_base base = {item, program, is_flags ? i / 2 : TENON_NONE, channel + i / 2,
                                  condition};
            item_instance input = find_extreme_input(state, base, i % 2 == 0 ? 1 : -1);
            record_omission(state, "an input has a computed base, of which only the lowest and "
                                   "highest values were tried");
            if (input.assembly) {
                // Inputs with equal values are all kept, since their contexts may differ.
                TN_PUSH(state->arena, state->by_tag[tag], input);
            }
        }
        channel += channel_count;
    }
}

// ---- Recipes ----

static const tenon_context *find_recipe_context(enumeration *state, const tn_recipe *recipe) {
    tn_check_searcher *searcher = state->searcher;
    if (recipe->condition == TENON_NONE) {
        tenon_context *context;
        require_memory(state, tenon_context_create(state->db, &state->allocator, &context));
        return context;
    }
    tn_check_query query = {.item = recipe->makes,
                            .claim = searcher->false_program,
                            .conditions = {&recipe->condition, 1},
                            .free_values = {.frees_unbounded_variables = true},
                            .steps = QUERY_STEPS};
    if (tn_run_check_query(searcher, &query).verdict != TN_SEARCH_FOUND) {
        record_omission(state, "no context was found that meets a recipe's 'if'");
        return nullptr;
    }
    return copy_found_context(state);
}

// Marks the recipe's input tags, and adds the items that have them to `pending`.
static void select_inputs(enumeration *state, const tn_recipe *recipe, tn_ids *pending) {
    tn_list tags = tn_get_list(state->db, recipe->inputs);
    for (uint32_t i = 0; i < tags.count; i++) {
        tn_list items = tn_get_group(&state->searcher->index.tagged, tags.data[i]);
        if (recipe->condition != TENON_NONE && (i == 0 || tags.data[i] != tags.data[i - 1])) {
            for (uint32_t j = 0; j < items.count; j++) {
                add_extreme_inputs(state, tags.data[i], items.data[j], recipe->condition);
            }
            tn_spend_check_steps(state->searcher, items.count / 4);
        }
        if (state->is_input_tag[tags.data[i]]) {
            continue;
        }
        state->is_input_tag[tags.data[i]] = true;
        add_unfused_inputs(state, tags.data[i]);
        for (uint32_t j = 0; j < items.count; j++) {
            add_extreme_inputs(state, tags.data[i], items.data[j], TENON_NONE);
            TN_PUSH(state->arena, *pending, items.data[j]);
        }
    }
}

static void group_recipes_by_result(const tenon_db *db, tn_groups *groups) {
    for (uint32_t recipe = 0; recipe < db->recipes.count; recipe++) {
        tn_add_group_member(groups, db->recipes.data[recipe].makes, recipe);
    }
}

// Prepares the recipes that can lead to one of the items in `pending`.
static void select_recipes(enumeration *state, const bool *is_applicable, tn_ids pending) {
    const tenon_db *db = state->db;
    bool *is_visited = TN_NEW(state->arena, bool, db->items.count);
    tn_groups by_result = {};
    if (!tn_build_groups(&by_result, db,
                         &(tn_memory){state->allocator.reallocate, state->allocator.context},
                         db->items.count, group_recipes_by_result)) {
        require_memory(state, TENON_OUT_OF_MEMORY);
    }
    while (pending.count > 0) {
        uint32_t item = pending.data[--pending.count];
        tn_list recipes = is_visited[item] ? (tn_list){} : tn_get_group(&by_result, item);
        is_visited[item] = true;
        for (uint32_t i = 0; i < recipes.count; i++) {
            const tn_recipe *recipe = &db->recipes.data[recipes.data[i]];
            if (is_applicable[recipes.data[i]]) {
                state->recipes[recipes.data[i]] = (recipe_state){
                    find_recipe_context(state, recipe),
                    TN_NEW(state->arena, uint32_t, tn_get_list(db, recipe->inputs).count)};
                select_inputs(state, recipe, &pending);
            }
        }
    }
}

static bool can_fuse(const enumeration *state) {
    return state->fusion_count < MAX_FUSIONS && state->searcher->steps_left > 0;
}

// `indexes` selects one instance for each input.
static void fuse_in_context(enumeration *state, uint32_t recipe, const uint32_t *indexes,
                            const tenon_context *context, uint32_t row_limit) {
    tn_list tags = tn_get_list(state->db, state->db->recipes.data[recipe].inputs);
    const tenon_assembly *inputs[TENON_MAX_RECIPE_INPUTS];
    for (uint32_t i = 0; i < tags.count; i++) {
        inputs[i] = state->by_tag[tags.data[i]].data[indexes[i]].assembly;
    }
    state->fusion_count += 1 + tags.count / 4;
    tn_spend_check_steps(state->searcher, (uint64_t)STEPS_PER_FUSION * tags.count);
    tenon_status status =
        tenon_fuse_with(state->fusion, recipe, inputs, tags.count, context, nullptr);
    require_memory(state, status);
    if (status == TENON_OK) {
        add_result(state, state->db->recipes.data[recipe].makes,
                   tenon_fusion_made(state->fusion, 0), row_limit);
    }
}

// All inputs of a fusion share one context. This tries the recipe's, each input's, and their merge.
static void fuse_instances(enumeration *state, uint32_t recipe, const uint32_t *indexes,
                           uint32_t row_limit) {
    tn_list tags = tn_get_list(state->db, state->db->recipes.data[recipe].inputs);
    const tenon_context *previous = nullptr;
    fuse_in_context(state, recipe, indexes, state->recipes[recipe].context, row_limit);
    for (uint32_t i = 0; i < tags.count; i++) {
        const tenon_context *context = state->by_tag[tags.data[i]].data[indexes[i]].context;
        if (!context || context == previous) {
            continue;
        }
        fuse_in_context(state, recipe, indexes, context, row_limit);
        copy_variables(state, state->merged_context, context, !previous);
        if (previous) {
            fuse_in_context(state, recipe, indexes, state->merged_context, row_limit);
        }
        previous = context;
    }
}

static uint32_t find_extreme_instance(const item_instances *inputs, uint32_t channel, double sign) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < inputs->count; i++) {
        best = sign * inputs->data[i].values[channel] > sign * inputs->data[best].values[channel]
                   ? i
                   : best;
    }
    return best;
}

static void fuse_extremes(enumeration *state, uint32_t recipe) {
    tn_list tags = tn_get_list(state->db, state->db->recipes.data[recipe].inputs);
    uint32_t indexes[TENON_MAX_RECIPE_INPUTS] = {};
    for (uint32_t extreme = 0; extreme < 2 * state->channel_count && can_fuse(state); extreme++) {
        for (uint32_t i = 0; i < tags.count; i++) {
            const item_instances *inputs = &state->by_tag[tags.data[i]];
            indexes[i] = find_extreme_instance(inputs, extreme / 2, extreme % 2 == 0 ? 1 : -1);
            tn_spend_check_steps(state->searcher, inputs->count / 16);
        }
        fuse_instances(state, recipe, indexes, MAX_ROWS);
    }
}

// Indexes of inputs with the same tag never ascend, so that each multiset is visited once.
static bool advance_combination(tn_list tags, const uint32_t *counts, uint32_t *indexes) {
    for (uint32_t i = tags.count; i-- > 0;) {
        bool repeats_tag = i > 0 && tags.data[i] == tags.data[i - 1];
        if (++indexes[i] < (repeats_tag ? indexes[i - 1] + 1 : counts[i])) {
            return true;
        }
        indexes[i] = 0;
    }
    return false;
}

static void fuse_combinations(enumeration *state, uint32_t recipe, const uint32_t *counts) {
    const tn_recipe *definition = &state->db->recipes.data[recipe];
    tn_list tags = tn_get_list(state->db, definition->inputs);
    uint32_t indexes[TENON_MAX_RECIPE_INPUTS] = {};
    uint32_t visited_count = 0;
    do {
        // Half of the fusions are kept for the extremes.
        if (++visited_count > MAX_COMBINATIONS || state->fusion_count > MAX_FUSIONS / 2 ||
            state->by_item[definition->makes].count >= MAX_COMBINED_ROWS) {
            record_omission(state, TOO_MANY_RESULTS);
            break;
        }
        bool is_new = false;
        for (uint32_t i = 0; i < tags.count; i++) {
            is_new |= indexes[i] >= state->recipes[recipe].known_counts[i];
        }
        if (is_new) {
            fuse_instances(state, recipe, indexes, MAX_COMBINED_ROWS);
        }
    } while (advance_combination(tags, counts, indexes));
    tn_spend_check_steps(state->searcher, visited_count / 4);
}

static void apply_to_new_inputs(enumeration *state, uint32_t recipe) {
    tn_list tags = tn_get_list(state->db, state->db->recipes.data[recipe].inputs);
    uint32_t *known_counts = state->recipes[recipe].known_counts;
    uint32_t counts[TENON_MAX_RECIPE_INPUTS];
    for (uint32_t i = 0; i < tags.count; i++) {
        counts[i] = state->by_tag[tags.data[i]].count;
    }
    if (memcmp(counts, known_counts, tags.count * sizeof *counts) != 0) {
        fuse_extremes(state, recipe);
        fuse_combinations(state, recipe, counts);
        memcpy(known_counts, counts, tags.count * sizeof *counts);
    }
}

// ---- The table ----

static tn_fusion_table make_table(const enumeration *state) {
    const tenon_db *db = state->db;
    uint32_t *first_channels = TN_NEW(state->arena, uint32_t, db->stats.count);
    tn_fused_item *items = TN_NEW(state->arena, tn_fused_item, db->items.count);
    uint32_t channel = 0;
    memset(first_channels, 0xFF, db->stats.count * sizeof *first_channels);
    TN_EACH (const uint32_t, stat, state->stats) {
        first_channels[*stat] = channel;
        channel += tn_count_channels(db, *stat);
    }
    for (uint32_t item = 0; item < db->items.count; item++) {
        const item_instances *rows = &state->by_item[item];
        size_t value_count = (size_t)rows->count * state->channel_count;
        double *values = value_count > 0 ? TN_NEW(state->arena, double, value_count) : nullptr;
        for (size_t i = 0; i < value_count; i++) {
            values[i] = rows->data[i % rows->count].values[i / rows->count];
        }
        items[item] = (tn_fused_item){rows->count, values};
    }
    return (tn_fusion_table){first_channels, items, true};
}

static tn_ids copy_ids(tn_arena *arena, tn_ids ids) {
    return (tn_ids){tn_arena_copy(arena, ids.data, ids.count * sizeof *ids.data), ids.count,
                    ids.count};
}

tn_fusion_results tn_list_fusion_results(const tn_fusion_bounds *bounds) {
    tn_check_searcher *searcher = bounds->searcher;
    const tenon_db *db = &searcher->db;
    tn_arena *arena = searcher->model->scratch;
    enumeration state = {.searcher = searcher,
                         .db = db,
                         .arena = arena,
                         .allocator = tn_make_fallible_allocator(arena),
                         .stats = copy_ids(arena, searcher->fused_stats),
                         .seen = {.is_exact = true},
                         .is_input_tag = TN_NEW(arena, bool, tenon_tag_count(db)),
                         .by_tag = TN_NEW(arena, item_instances, tenon_tag_count(db)),
                         .by_item = TN_NEW(arena, item_instances, db->items.count),
                         .recipes = TN_NEW(arena, recipe_state, db->recipes.count)};
    TN_EACH (const uint32_t, stat, state.stats) {
        state.channel_count += tn_count_channels(db, *stat);
    }
    state.values = TN_NEW(arena, double, state.channel_count + 1);
    require_memory(&state, tenon_fusion_create(db, &state.allocator, &state.fusion));
    require_memory(&state, tenon_outcome_create(db, &state.allocator, &state.outcome));
    require_memory(&state, tenon_context_create(db, &state.allocator, &state.merged_context));
    select_recipes(&state, bounds->is_applicable, copy_ids(arena, searcher->fused_items));
    while (state.has_grown && can_fuse(&state)) {
        state.has_grown = false;
        for (uint32_t recipe = 0; recipe < db->recipes.count && can_fuse(&state); recipe++) {
            if (state.recipes[recipe].context) {
                apply_to_new_inputs(&state, recipe);
            }
        }
        tn_spend_check_steps(searcher, db->recipes.count / 4);
    }
    tn_spend_check_steps(searcher, tenon_tag_count(db) / 4);
    if (!can_fuse(&state)) {
        record_omission(&state, TOO_MANY_RESULTS);
    }
    return (tn_fusion_results){make_table(&state), state.omission_cause};
}
