// A fixpoint iteration over intervals, which mirrors fuse_values in runtime/crafting/fusion.c.
#include "check_search.h"

#include <tenon/recipe.h>

#include "runtime/base/memory.h"
#include "runtime/database/db.h"

enum {
    // A bound that has grown this many times is widened to the maximum.
    WIDENING_THRESHOLD = 1024,
    MAX_DEPTH = 8,
    INPUTS_PER_STEP = 4
};

// The iteration for one channel.
typedef struct channel_bounds {
    tn_fusion_bounds *all;
    const tenon_db *db;
    uint32_t stat;
    uint32_t member;     // TENON_NONE for a number
    tn_interval *by_tag; // of any item with the tag, as an input
    bool *is_tag_known;
    tn_interval *by_item; // what recipes write
    uint32_t *growth_counts;
} channel_bounds;

uint32_t tn_count_channels(const tenon_db *db, uint32_t stat) {
    return db->stats.data[stat].type == TENON_FLAGS
               ? tenon_member_count(db, db->stat_traits.data[stat].domain)
               : 1;
}

// ---- Inputs ----

static tn_interval bound_base(const channel_bounds *channel, uint32_t item) {
    const tenon_db *db = channel->db;
    double constant;
    uint32_t program = tn_find_base_source(db, item, channel->stat, &constant);
    if (channel->member != TENON_NONE && program != TENON_NONE) {
        return (tn_interval){0, 1, true};
    }
    if (channel->member != TENON_NONE) {
        tn_list members = tn_heap_get_set(&(tn_heap){.db = db}, constant);
        return tn_make_point_interval(tn_contains_id(members.data, members.count, channel->member));
    }
    if (program != TENON_NONE) {
        tn_fusion_bounds *bounds = channel->all;
        tn_free_values free_values = {.fusions = &bounds->table};
        tn_interval interval = tn_bound_program(bounds->searcher, item, program, free_values);
        return tn_bound_fused_stats(bounds)
                   ? tn_bound_program(bounds->searcher, item, program, free_values)
                   : interval;
    }
    const tn_roll *roll = tn_find_roll(db, item, channel->stat);
    return roll ? tn_join_intervals(
                      tn_make_point_interval(constant),
                      (tn_interval){db->values.data[roll->low], db->values.data[roll->high], false})
                : tn_make_point_interval(constant);
}

static void bound_inputs(channel_bounds *channel, const tn_recipe *recipe) {
    tn_list tags = tn_get_list(channel->db, recipe->inputs);
    for (uint32_t i = 0; i < tags.count; i++) {
        uint32_t tag = tags.data[i];
        if (channel->is_tag_known[tag]) {
            continue;
        }
        tn_list items = tn_get_group(&channel->all->searcher->index.tagged, tag);
        channel->is_tag_known[tag] = true;
        channel->by_tag[tag] = TN_EMPTY_INTERVAL;
        for (uint32_t j = 0; j < items.count; j++) {
            channel->by_tag[tag] =
                tn_join_intervals(channel->by_tag[tag], bound_base(channel, items.data[j]));
        }
        tn_spend_check_steps(channel->all->searcher, items.count / INPUTS_PER_STEP);
    }
}

// ---- One recipe ----

// An upper bound on the sum of `terms`, in whatever order they are added.
static double bound_sum(const double *terms, uint32_t count) {
    double sum = 0;
    double magnitude = 0;
    double highest = -DBL_MAX;
    bool is_exact = true;
    for (uint32_t i = 0; i < count; i++) {
        sum += terms[i];
        magnitude += fabs(terms[i]);
        highest = fmax(highest, terms[i]);
        is_exact &= tn_is_integer(terms[i]) && magnitude < 0x1p53;
    }
    // This prevents rounding error from growing the bound on a cycle of means.
    double sum_of_highest = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum_of_highest += highest;
    }
    sum += is_exact || count <= 2 ? 0 : magnitude * count * DBL_EPSILON;
    return fmax(fmin(fmin(sum, sum_of_highest), DBL_MAX), -DBL_MAX);
}

// An input that has no value is ignored.
static tn_interval bound_result(const channel_bounds *channel, const tn_recipe *recipe) {
    uint32_t fusing = channel->db->stat_traits.data[channel->stat].fuse_mode;
    tn_list tags = tn_get_list(channel->db, recipe->inputs);
    double negated_lows[TENON_MAX_RECIPE_INPUTS] = {};
    double highs[TENON_MAX_RECIPE_INPUTS] = {};
    tn_interval hull = TN_EMPTY_INTERVAL;
    double highest_low = -DBL_MAX;
    double lowest_high = DBL_MAX;
    for (uint32_t i = 0; i < tags.count; i++) {
        tn_interval input = channel->by_tag[tags.data[i]];
        hull = tn_join_intervals(hull, input);
        highest_low = fmax(highest_low, input.low);
        lowest_high = fmin(lowest_high, input.high);
        input = input.may_be_nan ? tn_join_intervals(input, tn_make_point_interval(0)) : input;
        negated_lows[i] = -input.low;
        highs[i] = input.high;
    }
    if (hull.may_be_nan && fusing != TN_FUSE_SUM) {
        return (tn_interval){hull.low, hull.high, false};
    }
    if (fusing == TN_FUSE_SUM || fusing == TN_FUSE_MEAN) {
        double divisor = fusing == TN_FUSE_SUM ? recipe->count : tags.count;
        return (tn_interval){0 - bound_sum(negated_lows, tags.count) / divisor,
                             bound_sum(highs, tags.count) / divisor + 0.0, false};
    }
    return fusing == TN_FUSE_MIN ? (tn_interval){hull.low, lowest_high, false}
                                 : (tn_interval){highest_low, hull.high, false};
}

static void add_to_tag(channel_bounds *channel, uint32_t tag, tn_interval interval) {
    channel->by_tag[tag] = tn_join_intervals(channel->by_tag[tag], interval);
}

// Returns whether the bounds of the recipe's result grew.
static bool apply_recipe(channel_bounds *channel, const tn_recipe *recipe) {
    tn_interval before = channel->by_item[recipe->makes];
    tn_interval after = tn_join_intervals(before, bound_result(channel, recipe));
    if (after.low == before.low && after.high == before.high) {
        return false;
    }
    if (++channel->growth_counts[recipe->makes] > WIDENING_THRESHOLD) {
        after.low = after.low < before.low ? -DBL_MAX : after.low;
        after.high = after.high > before.high ? DBL_MAX : after.high;
    }
    channel->by_item[recipe->makes] = after;
    tn_list tags = tn_get_list(channel->db, channel->db->items.data[recipe->makes].tags);
    add_to_tag(channel, recipe->makes, after);
    for (uint32_t i = 0; i < tags.count; i++) {
        add_to_tag(channel, tags.data[i], after);
    }
    return true;
}

// ---- All recipes ----

// If the build runs out of steps, the channel stays unbounded.
static void bound_channel(channel_bounds *channel, uint32_t channel_index) {
    const tenon_db *db = channel->db;
    tn_check_searcher *searcher = channel->all->searcher;
    memset(channel->is_tag_known, 0, tenon_tag_count(db) * sizeof *channel->is_tag_known);
    for (uint32_t i = 0; i < db->recipes.count; i++) {
        channel->by_item[db->recipes.data[i].makes] = TN_EMPTY_INTERVAL;
        channel->growth_counts[db->recipes.data[i].makes] = 0;
        bound_inputs(channel, &db->recipes.data[i]);
    }
    for (bool has_grown = true; has_grown && searcher->steps_left > 0;) {
        uint64_t input_count = tenon_tag_count(db) / 64;
        has_grown = false;
        for (uint32_t i = 0; i < db->recipes.count; i++) {
            has_grown |=
                channel->all->is_applicable[i] && apply_recipe(channel, &db->recipes.data[i]);
            input_count += tn_get_list(db, db->recipes.data[i].inputs).count;
        }
        tn_spend_check_steps(searcher, input_count / INPUTS_PER_STEP);
    }
    for (uint32_t i = 0; i < db->recipes.count && searcher->steps_left > 0; i++) {
        uint32_t item = db->recipes.data[i].makes;
        channel->all->values[item][2 * (size_t)channel_index] = channel->by_item[item].low;
        channel->all->values[item][2 * (size_t)channel_index + 1] = channel->by_item[item].high;
    }
}

// A recipe is applied before the checked assembly is resolved, so `pins` does not restrict it.
static bool is_recipe_applicable(tn_check_searcher *searcher, const tn_recipe *recipe) {
    tn_list tags = tn_get_list(&searcher->db, recipe->inputs);
    for (uint32_t i = 0; i < tags.count; i++) {
        if (tn_get_group(&searcher->index.tagged, tags.data[i]).count == 0) {
            return false;
        }
    }
    return recipe->condition == TENON_NONE ||
           tn_contains_value(tn_bound_program(searcher, recipe->makes, recipe->condition,
                                              (tn_free_values){.frees_unbounded_variables = true}),
                             1);
}

static void bound_stat(tn_fusion_bounds *bounds, uint32_t stat) {
    const tenon_db *db = &bounds->searcher->db;
    tn_arena *arena = bounds->searcher->model->arena;
    if (!bounds->is_applicable) {
        bounds->is_applicable = TN_NEW(arena, bool, db->recipes.count);
        for (uint32_t i = 0; i < db->recipes.count; i++) {
            bounds->is_applicable[i] = is_recipe_applicable(bounds->searcher, &db->recipes.data[i]);
        }
    }
    channel_bounds channel = {.all = bounds,
                              .db = db,
                              .stat = stat,
                              .by_tag = TN_NEW(arena, tn_interval, tenon_tag_count(db)),
                              .is_tag_known = TN_NEW(arena, bool, tenon_tag_count(db)),
                              .by_item = TN_NEW(arena, tn_interval, db->items.count),
                              .growth_counts = TN_NEW(arena, uint32_t, db->items.count)};
    TN_ASSERT(!bounds->is_bounded[stat] && bounds->unbounded_count > 0);
    bounds->is_bounded[stat] = true;
    bounds->unbounded_count--;
    for (uint32_t i = 0; i < tn_count_channels(db, stat); i++) {
        channel.member = db->stats.data[stat].type == TENON_FLAGS ? i : TENON_NONE;
        bound_channel(&channel, bounds->table.first_channels[stat] + i);
    }
}

bool tn_bound_fused_stats(tn_fusion_bounds *bounds) {
    tn_ids stats = {};
    TN_EACH (const uint32_t, stat, bounds->searcher->fused_stats) {
        if (!bounds->is_bounded[*stat] && bounds->depth < MAX_DEPTH) {
            TN_PUSH(bounds->searcher->model->arena, stats, *stat);
        }
    }
    bounds->depth++;
    TN_EACH (const uint32_t, stat, stats) {
        if (!bounds->is_bounded[*stat]) {
            bound_stat(bounds, *stat);
        }
    }
    bounds->depth--;
    return stats.count > 0;
}

static double *make_unbounded_rows(const tn_fusion_bounds *bounds) {
    const tenon_db *db = &bounds->searcher->db;
    tn_list fused = tn_get_list(db, db->globals.data->fused_stats);
    double *rows =
        TN_NEW(bounds->searcher->model->arena, double, 2 * (size_t)bounds->channel_count);
    for (uint32_t i = 0; i < fused.count; i++) {
        size_t first = bounds->table.first_channels[fused.data[i]];
        bool is_flags = db->stats.data[fused.data[i]].type == TENON_FLAGS;
        for (uint32_t j = 0; first != TENON_NONE && j < tn_count_channels(db, fused.data[i]); j++) {
            rows[2 * (first + j)] = is_flags ? 0 : -DBL_MAX;
            rows[2 * (first + j) + 1] = is_flags ? 1 : DBL_MAX;
        }
    }
    return rows;
}

void tn_init_fusion_bounds(tn_fusion_bounds *bounds, tn_check_searcher *searcher) {
    const tenon_db *db = &searcher->db;
    tn_arena *arena = searcher->model->arena;
    uint32_t *first_channels = TN_NEW(arena, uint32_t, db->stats.count);
    tn_fused_item *items = TN_NEW(arena, tn_fused_item, db->items.count);
    *bounds = (tn_fusion_bounds){.searcher = searcher,
                                 .table = {first_channels, items, false},
                                 .values = TN_NEW(arena, double *, db->items.count),
                                 .is_bounded = TN_NEW(arena, bool, db->stats.count)};
    for (uint32_t stat = 0; stat < db->stats.count; stat++) {
        const tn_stat_traits *traits = &db->stat_traits.data[stat];
        bool is_fused = traits->fuse_mode != TN_FUSE_NONE && !traits->is_state;
        first_channels[stat] = is_fused ? bounds->channel_count : TENON_NONE;
        bounds->unbounded_count += is_fused;
        bounds->channel_count += is_fused ? tn_count_channels(db, stat) : 0;
    }
    TN_EACH (const tn_recipe, recipe, db->recipes) {
        if (!bounds->values[recipe->makes] && bounds->channel_count > 0) {
            bounds->values[recipe->makes] = make_unbounded_rows(bounds);
            items[recipe->makes] = (tn_fused_item){2, bounds->values[recipe->makes]};
        }
    }
}
