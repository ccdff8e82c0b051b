#include "resolve.h"

#include <math.h>
#include <string.h>

#define TIE_TOLERANCE 1e-6
#define TOO_LARGE 1e5

static naive_value make_number(double x) {
    return (naive_value){.number = isfinite(x) ? x : NAN};
}

static bool is_condition_true(naive_value value) {
    return value.number == 1;
}

static const naive_item *get_item(const naive_resolver *r, int part) {
    return &r->pack->items[r->tree->parts[part].item];
}

static int find_host(const naive_resolver *r, int part) {
    return naive_host(r->pack, r->tree, part);
}

static int get_parent(const naive_resolver *r, int part) {
    return find_host(r, part) == part ? NOTHING : r->tree->parts[part].parent;
}

static int find_wearer(const naive_resolver *r, int part) {
    return r->tree->parts[find_host(r, part)].parent;
}

static double round_to(double x, rounding how, double step) {
    double noise = 1e-9 * fmax(step, fabs(x));
    if (how == ROUND_NEAREST) {
        return copysign(floor((fabs(x) + noise) / step + 0.5), x) * step;
    }
    return (how == ROUND_DOWN ? floor((x + noise) / step) : ceil((x - noise) / step)) * step;
}

// ---- Expressions ----

static naive_value get_default(const naive_stat *stat) {
    if (stat->default_value) {
        return stat->default_value->constant;
    }
    return stat->type == TENON_COLOR ? (naive_value){0, {255, 255, 255, 255}} : make_number(0);
}

// A stat of a part in `from`, which is `r` or its other; the default if either is missing.
static naive_value read_stat(naive_resolver *r, naive_resolver *from, int part, int stat) {
    if (!from || part == NOTHING) {
        return get_default(&r->pack->stats[stat]);
    }
    naive_result result = naive_resolve(from, part, stat);
    r->is_unstable |= result.is_unstable;
    return result.value;
}

static double compute_total(naive_resolver *r, int part, int stat) {
    double sum = read_stat(r, r, part, stat).number;
    for (int child = 0; child < r->tree->count; child++) {
        if (get_parent(r, child) == part) {
            sum += compute_total(r, child, stat);
        }
    }
    return sum;
}

static int count_tag(const naive_resolver *r, int part, int tag) {
    int count = 0;
    for (int i = 0; i < r->tree->count; i++) {
        count += find_host(r, i) == find_host(r, part) && (get_item(r, i)->tags >> tag & 1);
    }
    return count;
}

static void flag_small_divisor(naive_resolver *r, double divisor) {
    r->is_unstable |= divisor != 0 && fabs(divisor) < TIE_TOLERANCE;
}

static double apply_to_flags(const naive_node *node, unsigned a, unsigned b) {
    switch (node->kind) {
    case NODE_SIZE: return __builtin_popcount(a);
    case NODE_IN: return a >> node->id & 1;
    case NODE_UNION: return a | b;
    case NODE_DIFFERENCE: return a & ~b;
    default: return a & b;
    }
}

static double apply(naive_resolver *r, const naive_node *node, double a, double b) {
    if (node->kind == NODE_LESS || node->kind == NODE_AT_LEAST) {
        r->is_unstable |= fabs(a - b) < TIE_TOLERANCE && (a != 0 || b != 0);
    } else if (node->kind == NODE_DIVIDE) {
        flag_small_divisor(r, b);
    }
    switch (node->kind) {
    case NODE_ADD: return a + b;
    case NODE_SUBTRACT: return a - b;
    case NODE_MULTIPLY: return a * b;
    case NODE_DIVIDE: return a / b;
    case NODE_MIN: return fmin(a, b);
    case NODE_MAX: return fmax(a, b);
    case NODE_ABS: return fabs(a);
    case NODE_FLOOR: return round_to(a, ROUND_DOWN, 1);
    case NODE_LESS: return a < b;
    case NODE_AT_LEAST: return a >= b;
    case NODE_IS: return a == node->id;
    case NODE_NOT: return a == 0;
    default: return apply_to_flags(node, (unsigned)a, (unsigned)b);
    }
}

static naive_value evaluate_leaf(naive_resolver *r, int part, const naive_node *node) {
    switch (node->kind) {
    case NODE_STAT: return read_stat(r, r, part, node->id);
    case NODE_PARENT_STAT: return read_stat(r, r, get_parent(r, part), node->id);
    case NODE_HOST_STAT: return read_stat(r, r, find_host(r, part), node->id);
    case NODE_WEARER_STAT: return read_stat(r, r, find_wearer(r, part), node->id);
    case NODE_OTHER_STAT: return read_stat(r, r->other, 0, node->id);
    case NODE_TOTAL: return make_number(compute_total(r, part, node->id));
    case NODE_LEVEL: return make_number(r->level);
    case NODE_ALERT: return make_number(r->alert);
    case NODE_COUNT: return make_number(count_tag(r, part, node->id));
    case NODE_HAS: return make_number(count_tag(r, part, node->id) > 0);
    case NODE_ATTACHED: return make_number(find_host(r, part) != part);
    case NODE_WORN: return make_number(find_wearer(r, part) != NOTHING);
    default: return node->constant;
    }
}

static naive_value evaluate(naive_resolver *r, int part, const naive_node *node) {
    if (!node->operands[0]) {
        return evaluate_leaf(r, part, node);
    }
    naive_value first = evaluate(r, part, node->operands[0]);
    if (isnan(first.number)) {
        return first;
    }
    if (node->kind == NODE_CONDITIONAL) {
        return evaluate(r, part, node->operands[is_condition_true(first) ? 1 : 2]);
    }
    if (node->kind == NODE_AND || node->kind == NODE_OR) {
        bool settled = is_condition_true(first) == (node->kind == NODE_OR);
        return settled ? first : evaluate(r, part, node->operands[1]);
    }
    double second = node->operands[1] ? evaluate(r, part, node->operands[1]).number : 0;
    return make_number(isnan(second) ? NAN : apply(r, node, first.number, second));
}

// ---- The modifiers that apply ----

typedef struct change {
    const naive_modifier *modifier;
    int source_part;
    naive_value operand;
} change;

// In tree order, then in their items' order.
typedef struct change_list {
    int count;
    change at[MAX_TREE * MAX_MODIFIERS];
} change_list;

static bool is_target(const naive_resolver *r, int source_part, tenon_target to, int part) {
    switch (to) {
    case TENON_TO_HOST: return part == find_host(r, source_part) && part != source_part;
    case TENON_TO_PARENT: return part == get_parent(r, source_part);
    case TENON_TO_CHILDREN: return get_parent(r, part) == source_part;
    case TENON_TO_SELF: return part == source_part;
    case TENON_TO_WEARER: return part == find_wearer(r, source_part);
    case TENON_TO_OBJECT: return find_host(r, part) == find_host(r, source_part);
    default: return true;
    }
}

static bool passes_condition(naive_resolver *r, int part, const naive_node *condition) {
    return !condition || is_condition_true(evaluate(r, part, condition));
}

static void gather_modifiers(naive_resolver *r, int part, int stat, change_list *changes) {
    changes->count = 0;
    for (int source_part = 0; source_part < r->tree->count; source_part++) {
        const naive_item *item = get_item(r, source_part);
        for (int i = 0; i < item->modifier_count; i++) {
            const naive_modifier *m = &item->modifiers[i];
            if (m->stat != stat || !is_target(r, source_part, m->to, part) ||
                (m->only && !(m->only & get_item(r, part)->tags)) ||
                !passes_condition(r, source_part, item->active) ||
                !passes_condition(r, source_part, m->condition)) {
                continue;
            }
            naive_value operand = m->value ? evaluate(r, source_part, m->value) : make_number(0);
            if (!isnan(operand.number)) {
                changes->at[changes->count++] = (change){m, source_part, operand};
            }
        }
    }
}

// ---- The steps ----

static int compare_names(const naive_resolver *r, int a, int b) {
    char names[2][16];
    snprintf(names[0], sizeof names[0], "i%d", r->tree->parts[a].item);
    snprintf(names[1], sizeof names[1], "i%d", r->tree->parts[b].item);
    return strcmp(names[0], names[1]);
}

static bool outranks(const naive_resolver *r, const change *later, const change *earlier) {
    int order = later->modifier->priority - earlier->modifier->priority;
    if (order == 0) {
        order =
            naive_depth(r->tree, later->source_part) - naive_depth(r->tree, earlier->source_part);
    }
    return (order != 0 ? order : compare_names(r, later->source_part, earlier->source_part)) >= 0;
}

static naive_value replace(const naive_resolver *r, const change_list *changes, tenon_op op,
                           naive_value value) {
    const change *winner = nullptr;
    for (const change *c = changes->at; c < changes->at + changes->count; c++) {
        if (c->modifier->op == op && (!winner || outranks(r, c, winner))) {
            winner = c;
        }
    }
    return winner ? winner->operand : value;
}

static tenon_op get_step(const change *c) {
    tenon_op op = c->modifier->op;
    return op == TENON_OP_SUBTRACT ? TENON_OP_ADD : op == TENON_OP_DIVIDE ? TENON_OP_MULTIPLY : op;
}

static double compute_gain(const change *c) {
    switch (c->modifier->op) {
    case TENON_OP_SUBTRACT: return -c->operand.number;
    case TENON_OP_MULTIPLY: return c->operand.number - 1;
    case TENON_OP_DIVIDE: return 1 / c->operand.number - 1;
    default: return c->operand.number;
    }
}

static double get_weight(const change_list *changes, const change *c) {
    if (c->modifier->stack == NOTHING) {
        return 1;
    }
    int rank = 0;
    double size = fabs(compute_gain(c));
    for (const change *other_change = changes->at; other_change < changes->at + changes->count;
         other_change++) {
        double gain = compute_gain(other_change);
        rank += other_change->modifier->stack == c->modifier->stack &&
                get_step(other_change) == get_step(c) && (gain < 0) == (compute_gain(c) < 0) &&
                (fabs(gain) > size || (fabs(gain) == size && other_change < c));
    }
    return rank < STACK_DEPTH ? naive_stack_weights[c->modifier->stack][rank] : 0;
}

// Steps 2 to 6, for each kind of type.

static double adjust_number(naive_resolver *r, const change_list *changes, double x) {
    double sums[TENON_OP_AT_MOST + 1] = {};
    double factor = 1;
    double sign = 1;
    for (const change *c = changes->at; c < changes->at + changes->count; c++) {
        double gain = compute_gain(c) * get_weight(changes, c);
        sums[get_step(c)] += gain;
        factor *= get_step(c) == TENON_OP_MULTIPLY ? 1 + gain : 1;
        sign *= get_step(c) == TENON_OP_REVERSE ? -1 : 1;
        r->is_unstable |= isfinite(gain) && fabs(gain) > TOO_LARGE;
    }
    r->is_unstable |= isfinite(factor) && fabs(factor) > TOO_LARGE;
    x = (x + sums[TENON_OP_ADD]) * (1 + sums[TENON_OP_PERCENT] / 100);
    return sign * (x * factor + sums[TENON_OP_BONUS]);
}

static double adjust_channel(double x, const change *c, int channel) {
    double operand = c->operand.channels[channel];
    switch (c->modifier->op) {
    case TENON_OP_ADD: return x + operand;
    case TENON_OP_SUBTRACT: return x - operand;
    case TENON_OP_MULTIPLY: return x * operand;
    case TENON_OP_DIVIDE: return x / operand;
    default: return 255 - x;
    }
}

static double adjust_bits(unsigned bits, const change *c) {
    switch (c->modifier->op) {
    case TENON_OP_ADD: return bits | (unsigned)c->operand.number;
    case TENON_OP_SUBTRACT: return bits & ~(unsigned)c->operand.number;
    default: return !bits;
    }
}

static naive_value adjust_other(const change_list *changes, tenon_type type, naive_value value) {
    for (int op = TENON_OP_ADD; op <= TENON_OP_REVERSE; op++) {
        for (const change *c = changes->at; c < changes->at + changes->count; c++) {
            if ((int)c->modifier->op != op) {
                continue;
            }
            if (type != TENON_COLOR) {
                value.number = adjust_bits((unsigned)value.number, c);
            }
            for (int channel = 0; type == TENON_COLOR && channel < 3; channel++) {
                value.channels[channel] = adjust_channel(value.channels[channel], c, channel);
            }
        }
    }
    return value;
}

// Unlike fmax and fmin, these have no value if either side has none.
static double apply_minimum(double x, double limit) {
    return isnan(limit) || x < limit ? limit : x;
}

static double apply_maximum(double x, double limit) {
    return isnan(limit) || x > limit ? limit : x;
}

// Steps 8 and 9.
static double limit_number(naive_resolver *r, int part, const naive_stat *stat,
                           const change_list *changes, double x) {
    for (const change *c = changes->at; c < changes->at + changes->count; c++) {
        x = c->modifier->op == TENON_OP_AT_LEAST ? apply_minimum(x, c->operand.number) : x;
    }
    for (const change *c = changes->at; c < changes->at + changes->count; c++) {
        x = c->modifier->op == TENON_OP_AT_MOST ? apply_maximum(x, c->operand.number) : x;
    }
    r->is_unstable |= fabs(x) > TOO_LARGE;
    x = stat->round != ROUND_NEVER ? round_to(x, stat->round, stat->step) : x;
    x = stat->min ? apply_minimum(x, evaluate(r, part, stat->min).number) : x;
    return stat->max ? apply_maximum(x, evaluate(r, part, stat->max).number) : x;
}

static naive_value get_base(naive_resolver *r, int part, int stat) {
    if (r->tree->parts[part].owns[stat]) {
        return r->tree->parts[part].own[stat];
    }
    const naive_node *base = get_item(r, part)->bases[stat];
    base = base ? base : r->pack->stats[stat].formula;
    return base ? evaluate(r, part, base) : get_default(&r->pack->stats[stat]);
}

static naive_value compute_stat(naive_resolver *r, int part, int id) {
    const naive_stat *stat = &r->pack->stats[id];
    change_list changes;
    gather_modifiers(r, part, id, &changes);
    naive_value value = replace(r, &changes, TENON_OP_SET, get_base(r, part, id));
    if (stat->type == TENON_NUMBER) {
        value = make_number(adjust_number(r, &changes, value.number));
    } else if (!isnan(value.number)) {
        value = adjust_other(&changes, stat->type, value);
    }
    value = replace(r, &changes, TENON_OP_OVERRIDE, value);
    if (stat->type == TENON_NUMBER) {
        return make_number(limit_number(r, part, stat, &changes, value.number));
    }
    for (int channel = 0; channel < 4; channel++) {
        value.channels[channel] = round(fmin(fmax(value.channels[channel], 0), 255));
    }
    return value;
}

naive_result naive_resolve(naive_resolver *resolver, int part, int stat) {
    naive_result *result = &resolver->results[part][stat];
    if (!result->known) {
        bool was_unstable = resolver->is_unstable;
        resolver->is_unstable = false;
        result->value = compute_stat(resolver, part, stat);
        result->is_unstable = resolver->is_unstable;
        result->known = true;
        resolver->is_unstable = was_unstable;
    }
    return *result;
}

naive_result naive_complete(naive_resolver *resolver) {
    bool complete = true;
    resolver->is_unstable = false;
    for (int part = 0; part < resolver->tree->count; part++) {
        const naive_item *item = get_item(resolver, part);
        complete &= passes_condition(resolver, part, item->requirement);
        for (int point = 0; point < item->point_count; point++) {
            complete &= !item->points[point].required ||
                        naive_part_at(resolver->tree, part, point) != NOTHING;
        }
    }
    return (naive_result){make_number(complete), resolver->is_unstable, true};
}
