#include "audit_context.h"

#include "runtime/stats/outcome.h"

// The value of a detachable default part: enough to turn a break-even cycle into a gain.
static const double SPARE_PART_DISCOUNT = 1e-6;
static const double TOLERANCE = 1e-9;

typedef struct item_price {
    double price;
    uint32_t recipe; // that makes it most cheaply, or TENON_NONE
    uint32_t visit;
    uint32_t next_input; // while it is on the path
    bool is_on_path;
} item_price;

typedef struct loop_search {
    tn_audit_context *audit_context;
    const tenon_db *db;
    const double *values; // by item; nullptr while every price starts at 1
    item_price *prices;   // by item
    uint32_t *cheapest;   // by tag: an item, or TENON_NONE
    bool *is_reported;    // by recipe
    tn_ids path;          // with a capacity for every item
    tn_ids pending;
    uint32_t *supply_visits;
    uint32_t visit;
    uint64_t steps; // inputs and tags visited
} loop_search;

static void update_cheapest_item(loop_search *search, uint32_t tag, uint32_t item) {
    uint32_t *cheapest = tag < tenon_tag_count(search->db) ? &search->cheapest[tag] : nullptr;
    if (cheapest &&
        (*cheapest == TENON_NONE || search->prices[item].price < search->prices[*cheapest].price)) {
        *cheapest = item;
    }
}

static void set_price(loop_search *search, uint32_t item, double price, uint32_t recipe) {
    tn_list tags = tn_get_list(search->db, search->db->items.data[item].tags);
    search->prices[item] = (item_price){.price = price, .recipe = recipe};
    search->steps += 1 + tags.count;
    update_cheapest_item(search, item, item);
    TN_EACH (const uint32_t, tag, tags) {
        update_cheapest_item(search, *tag, item);
    }
}

static void reset_prices(loop_search *search) {
    memset(search->cheapest, 0xFF, tenon_tag_count(search->db) * sizeof *search->cheapest);
    for (uint32_t item = 0; item < search->db->items.count; item++) {
        set_price(search, item, search->values ? search->values[item] : 1, TENON_NONE);
    }
}

static tn_list get_recipe_inputs(const loop_search *search, uint32_t recipe) {
    return recipe == TENON_NONE ? (tn_list){nullptr, 0}
                                : tn_get_list(search->db, search->db->recipes.data[recipe].inputs);
}

static uint32_t get_cheapest_item(const loop_search *search, uint32_t tag) {
    return tag < tenon_tag_count(search->db) ? search->cheapest[tag] : TENON_NONE;
}

static uint32_t find_spare_part(const tenon_db *db, uint32_t item) {
    for (uint32_t i = 0; i < tn_get_item_points(db, item).count; i++) {
        const tn_joint_rule *point = tn_get_point_rule(db, item, i);
        if (point->default_item != TENON_NONE && !(point->flags & TN_JOINT_LOCKED)) {
            return point->default_item;
        }
    }
    return TENON_NONE;
}

static double compute_recipe_price(loop_search *search, uint32_t recipe) {
    const tn_recipe *made = &search->db->recipes.data[recipe];
    tn_list inputs = get_recipe_inputs(search, recipe);
    double price = 0;
    search->steps += inputs.count;
    TN_EACH (const uint32_t, tag, inputs) {
        uint32_t item = get_cheapest_item(search, *tag);
        price += item == TENON_NONE ? INFINITY : search->prices[item].price;
    }
    bool has_spare = !search->values && find_spare_part(search->db, made->makes) != TENON_NONE;
    return price / made->count * (has_spare ? 1 - SPARE_PART_DISCOUNT : 1);
}

static bool lower_prices(loop_search *search) {
    bool is_lowered = false;
    for (uint32_t recipe = 0; recipe < search->db->recipes.count; recipe++) {
        uint32_t item = search->db->recipes.data[recipe].makes;
        double price = compute_recipe_price(search, recipe);
        if (!search->is_reported[recipe] && price < search->prices[item].price * (1 - TOLERANCE)) {
            set_price(search, item, price, recipe);
            is_lowered = true;
        }
    }
    return is_lowered;
}

// ---- Loops ----

// Returns whether every direct or indirect input of `item` is made by a recipe.
static bool needs_no_supplies(loop_search *search, uint32_t item) {
    tn_arena *arena = search->audit_context->analysis.arena;
    uint32_t visit = ++search->visit;
    search->pending.count = 0;
    TN_PUSH(arena, search->pending, item);
    while (search->pending.count > 0) {
        uint32_t recipe = search->prices[search->pending.data[--search->pending.count]].recipe;
        tn_list inputs = get_recipe_inputs(search, recipe);
        search->steps += 1 + inputs.count;
        if (recipe == TENON_NONE) {
            return false;
        }
        TN_EACH (const uint32_t, tag, inputs) {
            uint32_t input = get_cheapest_item(search, *tag);
            if (search->supply_visits[input] != visit) {
                search->supply_visits[input] = visit;
                TN_PUSH(arena, search->pending, input);
            }
        }
    }
    return true;
}

typedef struct loop_info {
    const char *steps;
    double yield;
    uint32_t spare_part;
    bool has_other_inputs;
} loop_info;

// Each item of the loop is made from the next, and the last from the first.
static loop_info trace_loop(const loop_search *search, tn_list loop) {
    enum {
        MAX_NAMED_STEPS = 12
    };
    const tenon_db *db = search->db;
    loop_info info = {"", 1, TENON_NONE, false};
    for (uint32_t step = 0; step < loop.count; step++) {
        uint32_t made = loop.data[loop.count - 1 - step];
        uint32_t used = loop.data[(loop.count - step) % loop.count];
        uint32_t recipe = search->prices[made].recipe;
        tn_list inputs = get_recipe_inputs(search, recipe);
        uint32_t used_count = 0;
        TN_EACH (const uint32_t, tag, inputs) {
            used_count += get_cheapest_item(search, *tag) == used;
        }
        info.yield *= (double)db->recipes.data[recipe].count / used_count;
        info.has_other_inputs |= used_count < inputs.count;
        info.spare_part =
            info.spare_part != TENON_NONE ? info.spare_part : find_spare_part(db, made);
        if (step < MAX_NAMED_STEPS) {
            info.steps = tn_arena_format(
                search->audit_context->analysis.arena, "%s%s'%s' (%u %s to %u %s)%s", info.steps,
                step > 0 ? ", then " : "", tenon_recipe_name(db, recipe), used_count,
                tn_get_item_name(db, used), db->recipes.data[recipe].count,
                tn_get_item_name(db, made),
                step + 1 == MAX_NAMED_STEPS && step + 1 < loop.count ? ", and so on," : "");
        }
    }
    return info;
}

static void report_loop(loop_search *search, tn_list loop) {
    const tenon_db *db = search->db;
    tn_arena *arena = search->audit_context->analysis.arena;
    loop_info info = trace_loop(search, loop);
    const char *name = tn_get_item_name(db, loop.data[0]);
    const char *gain =
        info.yield <= 1 + TOLERANCE && info.spare_part != TENON_NONE
            ? tn_arena_format(arena, "gives back the %s and a new %s, which can be taken off", name,
                              tn_get_item_name(db, info.spare_part))
            : tn_arena_format(arena, "turns 1 %s into %s", name,
                              tn_format_number_text(arena, info.yield));
    const char *rest = !info.has_other_inputs ? ""
                       : search->values ? ", and the gain is worth more than its other inputs"
                                        : ", and recipes can make its other inputs from that gain";
    tenon_finding *finding = tn_add_finding(search->audit_context, TENON_RECIPE_LOOP, loop.data[0],
                                            "the loop %s %s%s", info.steps, gain, rest);
    finding->amount = info.yield;
    finding->stat = search->values ? search->audit_context->value_stat : TENON_NONE;
    search->is_reported[search->prices[loop.data[0]].recipe] = true;
}

static void enter_item(loop_search *search, uint32_t item, uint32_t visit) {
    item_price *entered = &search->prices[item];
    entered->visit = visit;
    entered->next_input = 0;
    entered->is_on_path = true;
    search->path.data[search->path.count++] = item;
}

static bool close_loop(loop_search *search, uint32_t item) {
    uint32_t first = search->path.count - 1;
    for (; search->path.data[first] != item; first--) {
        search->steps++;
    }
    tn_list loop = {search->path.data + first, search->path.count - first};
    TN_EACH (const uint32_t, member, loop) {
        if (search->is_reported[search->prices[*member].recipe]) {
            return false;
        }
    }
    if (!search->values && !needs_no_supplies(search, item)) {
        return false;
    }
    report_loop(search, loop);
    return true;
}

// A depth-first search from each result to the inputs of its cheapest recipe.
static bool report_loops(loop_search *search) {
    uint32_t visit = ++search->visit;
    bool has_found = false;
    TN_EACH (const tn_recipe, start, search->db->recipes) {
        if (search->prices[start->makes].visit != visit) {
            enter_item(search, start->makes, visit);
        }
        while (search->path.count > 0) {
            item_price *top = &search->prices[search->path.data[search->path.count - 1]];
            tn_list inputs = get_recipe_inputs(search, top->recipe);
            search->steps++;
            if (top->next_input >= inputs.count) {
                top->is_on_path = false;
                search->path.count--;
                continue;
            }
            uint32_t input = get_cheapest_item(search, inputs.data[top->next_input++]);
            if (search->prices[input].is_on_path) {
                has_found |= close_loop(search, input);
            } else if (search->prices[input].visit != visit) {
                enter_item(search, input, visit);
            }
        }
    }
    return has_found;
}

// Each loop that is found loses a recipe, and the search starts again without it.
static void find_loops(loop_search *search) {
    tn_analysis_context *analysis = &search->audit_context->analysis;
    search->steps = 0;
    reset_prices(search);
    while (tn_report_progress(analysis, "following recipes", 0, 0) && lower_prices(search)) {
        if (report_loops(search)) {
            reset_prices(search);
        }
        if (search->steps > search->audit_context->budget) {
            search->audit_context->audit->was_cut_short[TENON_RECIPE_LOOP] = true;
            return;
        }
    }
}

static double *find_values(tn_analysis_context *analysis, uint32_t stat) {
    double *values = TN_NEW(analysis->arena, double, analysis->db->items.count);
    tenon_assembly *assembly = tn_create_arena_assembly(analysis);
    tenon_outcome *outcome = tn_create_arena_outcome(analysis);
    for (uint32_t item = 0; item < analysis->db->items.count; item++) {
        if (tenon_assembly_start(assembly, item, nullptr) == TENON_OK) {
            tn_resolve_in_analysis(analysis, outcome, assembly);
            tn_evaluate_stat(outcome, TENON_ROOT, stat, &values[item]);
            values[item] = values[item] > 0 ? values[item] : 0;
        }
    }
    return values;
}

void tn_audit_loops(tn_audit_context *audit_context) {
    tn_analysis_context *analysis = &audit_context->analysis;
    const tenon_db *db = analysis->db;
    if (db->recipes.count == 0) {
        return;
    }
    loop_search search = {.audit_context = audit_context,
                          .db = db,
                          .prices = TN_NEW(analysis->arena, item_price, db->items.count),
                          .cheapest = TN_NEW(analysis->arena, uint32_t, tenon_tag_count(db)),
                          .is_reported = TN_NEW(analysis->arena, bool, db->recipes.count),
                          .path.data = TN_NEW(analysis->arena, uint32_t, db->items.count),
                          .supply_visits = TN_NEW(analysis->arena, uint32_t, db->items.count)};
    find_loops(&search);
    // A value that recipes sum is conserved.
    uint32_t stat = audit_context->value_stat;
    if (stat != TENON_NONE && db->stat_traits.data[stat].fuse_mode != TN_FUSE_SUM) {
        search.values = find_values(analysis, stat);
        find_loops(&search);
    }
}
