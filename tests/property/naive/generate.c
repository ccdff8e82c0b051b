#include "generate.h"

#include <string.h>

#include "expressions.h"
#include "runtime/database/operations.h"
#include "tree.h"

enum {
    MAX_DEFAULT_PARTS = 4
};

#define LIST_OP(context, op, ...) TENON_OP_##op,

static const tenon_op MODIFIER_OPS[] = {TN_OPERATIONS(LIST_OP, )};

static int draw_below(random_state *random, int limit) {
    return (int)draw_random_below(random, (uint32_t)limit);
}

static naive_scope make_scope_below(naive_pack *pack, random_state *random, int stat) {
    return (naive_scope){pack, random, stat, NOTHING, false};
}

// In `percent` cases of 100, one or two tags; else none.
static uint32_t draw_optional_tags(random_state *random, uint32_t percent) {
    if (!draw_random_chance(random, percent)) {
        return 0;
    }
    uint32_t tags = 1u << draw_below(random, DECLARED_TAGS);
    return tags | 1u << draw_below(random, DECLARED_TAGS + ITEMS);
}

// The same for `accepts`, `onto` and `only`, of which some are empty and match nothing.
static uint32_t generate_tag_filter(random_state *random, uint32_t percent) {
    uint32_t tags = draw_optional_tags(random, percent);
    return tags == 1u << (DECLARED_TAGS - 1) ? UNMATCHED_TAG : tags;
}

static const naive_node *draw_optional(const naive_scope *scope, uint32_t percent,
                                       tenon_type type) {
    return draw_random_chance(scope->random, percent) ? random_expression(scope, type, 2) : nullptr;
}

static const naive_node *draw_mostly_constant(const naive_scope *scope, tenon_type type) {
    const naive_node *expression = draw_optional(scope, 40, type);
    return expression ? expression : random_constant(scope, type);
}

static void generate_limits(naive_stat *stat, const naive_scope *scope) {
    static const double steps[] = {1, 0.5, 0.1, 5};
    stat->min = draw_optional(scope, 20, TENON_NUMBER);
    // A constant minimum above the maximum is a definition error, which the compiler may reject.
    if (draw_random_chance(scope->random, 20)) {
        const naive_node *max = random_expression(scope, TENON_NUMBER, 0);
        stat->max = stat->min && max->kind == NODE_CONSTANT ? nullptr : max;
    }
    if (draw_random_chance(scope->random, 25)) {
        stat->round = (rounding)(ROUND_NEAREST + draw_below(scope->random, 3));
        stat->step = steps[draw_below(scope->random, 4)];
    }
}

static void generate_stats(naive_pack *pack, random_state *random) {
    for (int id = 0; id < STATS; id++) {
        int type =
            draw_random_chance(random, 50) ? TENON_NUMBER : draw_below(random, TENON_TEXT + 1);
        pack->stats[id].type = (tenon_type)(id < STATE_STATS ? id : type);
    }
    for (int id = 0; id < STATS; id++) {
        naive_stat *stat = &pack->stats[id];
        naive_scope scope = make_scope_below(pack, random, id);
        if (id >= STATE_STATS && stat->type != TENON_TEXT && draw_random_chance(random, 30)) {
            const naive_node *formula = random_expression(&scope, stat->type, 3);
            stat->formula = formula->kind == NODE_CONSTANT ? nullptr : formula;
        } else if (draw_random_chance(random, 70)) {
            stat->default_value = random_constant(&scope, stat->type);
        }
        if (id >= STATE_STATS && stat->type == TENON_NUMBER) {
            generate_limits(stat, &scope);
        }
    }
    shuffle_randomly(random, pack->declared_order, STATS);
}

// Replacing hides all else that was done to a stat, so it is kept rarer than the rest.
static tenon_op random_op(random_state *random, tenon_type type) {
    for (;;) {
        tenon_op op = MODIFIER_OPS[draw_below(random, sizeof MODIFIER_OPS / sizeof *MODIFIER_OPS)];
        if (tn_op_supports_type(op, type) &&
            (op != TENON_OP_OVERRIDE || draw_below(random, 3) == 0)) {
            return op;
        }
    }
}

static const naive_node *random_operand(const naive_scope *scope, tenon_op op, tenon_type type) {
    if (op == TENON_OP_REVERSE) {
        return nullptr;
    }
    if (type == TENON_COLOR && tn_is_product_op(op)) {
        return random_color_factors(scope);
    }
    return op == TENON_OP_DIVIDE ? random_divisor(scope) : draw_mostly_constant(scope, type);
}

// With `is_constant`, the modifier is a constant that targets the host, as most real ones are.
static naive_modifier random_modifier(naive_pack *pack, random_state *random, bool mounts,
                                      bool is_constant) {
    // Half of them crowd on three stats, so that ties and stacks are common.
    int spread = draw_below(random, 2) ? 3 : STATS - STATE_STATS;
    naive_modifier modifier = {.stat = STATS - 1 - draw_below(random, spread), .stack = NOTHING};
    tenon_type type = pack->stats[modifier.stat].type;
    modifier.op = random_op(random, type);
    modifier.to = is_constant ? TENON_TO_HOST : (tenon_target)draw_below(random, TENON_TO_ALL + 1);
    if (!mounts && modifier.to <= TENON_TO_PARENT) {
        modifier.to = TENON_TO_SELF;
    }
    naive_scope scope = make_scope_below(pack, random, modifier.stat);
    if (modifier.to <= TENON_TO_PARENT || modifier.to == TENON_TO_WEARER) {
        scope.source_part_stat = modifier.stat;
    }
    do {
        modifier.value = random_operand(&scope, modifier.op, type);
    } while (is_constant && modifier.value && modifier.value->kind > NODE_FACTORS);
    if (is_constant) {
        return modifier;
    }
    modifier.only = generate_tag_filter(random, 15);
    modifier.condition = draw_optional(&scope, 25, TENON_BOOL);
    if (tn_is_replacing_op(modifier.op) && draw_random_chance(random, 30)) {
        modifier.priority = draw_below(random, 3) - 1;
    }
    if (type == TENON_NUMBER && tn_get_operation(modifier.op)->can_stack &&
        draw_random_chance(random, 50)) {
        modifier.stack = draw_below(random, STACKS);
    }
    return modifier;
}

// Gives the point a default part, if a random later item happens to fit it.
static void try_default(naive_pack *pack, random_state *random, int id, naive_point *point) {
    point->default_item = id + 1 + draw_below(random, ITEMS - id - 1);
    naive_tree tree = make_naive_tree(pack, id);
    if (tree.count > MAX_DEFAULT_PARTS || find_naive_violations(pack, &tree) != 0) {
        point->default_item = NOTHING;
    } else {
        point->locked = point->count == 1 && draw_random_chance(random, 30);
    }
}

static void generate_points(naive_pack *pack, random_state *random, int id) {
    naive_item *item = &pack->items[id];
    for (int groups = draw_below(random, 4); groups > 0; groups--) {
        naive_point point = {.default_item = NOTHING};
        point.count = 1 + draw_below(random, 3);
        point.kind = draw_below(random, KINDS);
        point.accepts = generate_tag_filter(random, 20);
        point.required = draw_random_chance(random, 5);
        naive_point *first = &item->points[item->point_count];
        for (; point.index < point.count; point.index++) {
            item->points[item->point_count++] = point;
        }
        if (id < ITEMS - 1 && draw_random_chance(random, 40)) {
            try_default(pack, random, id, first);
        }
    }
}

// `onto` is left off the mounts for equip points, where a part is its own host.
static bool generate_mounts(naive_item *item, random_state *random) {
    bool any = false;
    for (int kind = 0; kind < KINDS; kind++) {
        item->mounts[kind] = draw_random_chance(random, 65);
        item->onto[kind] = kind == EQUIP_KIND ? 0 : generate_tag_filter(random, 10);
        any |= item->mounts[kind];
    }
    return any;
}

static void generate_item(naive_pack *pack, random_state *random, int id,
                          uint32_t constant_percent) {
    naive_item *item = &pack->items[id];
    item->tags = 1u << id % DECLARED_TAGS | 1u << (DECLARED_TAGS + id);
    item->tags |= draw_optional_tags(random, 40) & ((1u << DECLARED_TAGS) - 1);
    item->conflicts = draw_optional_tags(random, 10);
    item->unique = draw_random_chance(random, 15);
    bool mounts = generate_mounts(item, random);
    generate_points(pack, random, id);

    bool is_constant = draw_random_chance(random, constant_percent);
    for (int stat = 0; stat < STATS; stat++) {
        naive_scope scope = make_scope_below(pack, random, stat);
        tenon_type type = pack->stats[stat].type;
        if (draw_random_chance(random, 35)) {
            item->bases[stat] = is_constant || stat < STATE_STATS
                                    ? random_constant(&scope, type)
                                    : draw_mostly_constant(&scope, type);
        }
    }
    item->modifier_count = draw_below(random, MAX_MODIFIERS + 1);
    for (int i = 0; i < item->modifier_count; i++) {
        item->modifiers[i] = random_modifier(pack, random, mounts, is_constant);
    }
    naive_scope state = {pack, random, STATE_STATS, NOTHING, true};
    item->active = draw_optional(&state, is_constant ? 0 : 20, TENON_BOOL);
    naive_scope all = make_scope_below(pack, random, STATS);
    item->requirement = draw_optional(&all, 10, TENON_BOOL);
}

void naive_pack_generate(naive_pack *pack, random_state *random) {
    memset(pack, 0, sizeof *pack);
    generate_stats(pack, random);
    // Some packs have only constant modifiers, to cover the resolver's fast path.
    uint32_t constant_percent = draw_random_chance(random, 20) ? 100 : 25;
    // Last first, because an item's default parts are later items.
    for (int id = ITEMS - 1; id >= 0; id--) {
        generate_item(pack, random, id, constant_percent);
    }
}
