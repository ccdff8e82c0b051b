#include "expressions.h"

#include <assert.h>

static int draw_below(const naive_scope *scope, int limit) {
    return (int)draw_random_below(scope->random, (uint32_t)limit);
}

static naive_node *create_node(const naive_scope *scope, node_kind kind, tenon_type type, int id) {
    assert(scope->pack->node_count < MAX_NODES);
    naive_node *node = &scope->pack->nodes[scope->pack->node_count++];
    *node = (naive_node){.kind = kind, .type = type, .id = id};
    return node;
}

naive_value random_value(random_state *random, tenon_type type) {
    naive_value value = {};
    switch (type) {
    case TENON_NUMBER:
        value.number = draw_random_chance(random, 30) ? draw_random_below(random, 4)
                                                      : draw_random_hundredths(random, -300, 900);
        break;
    case TENON_BOOL: value.number = draw_random_below(random, 2); break;
    case TENON_CHOICE: value.number = draw_random_below(random, CHOICES); break;
    case TENON_FLAGS: value.number = 1 + draw_random_below(random, (1u << FLAGS) - 1); break;
    case TENON_TEXT: value.number = 1 + draw_random_below(random, TEXTS - 1); break;
    case TENON_COLOR:
        for (int channel = 0; channel < 4; channel++) {
            value.channels[channel] = draw_random_below(random, 256);
        }
        break;
    default: break; // the other types are for scripts
    }
    return value;
}

const naive_node *random_constant(const naive_scope *scope, tenon_type type) {
    naive_node *node = create_node(scope, NODE_CONSTANT, type, 0);
    node->constant = random_value(scope->random, type);
    return node;
}

const naive_node *random_color_factors(const naive_scope *scope) {
    static const double factors[] = {0.25, 0.5, 2, 4};
    bool three = draw_below(scope, 2);
    naive_node *node = create_node(scope, three ? NODE_FACTORS : NODE_CONSTANT, TENON_NUMBER, 0);
    node->constant.number = factors[draw_below(scope, 4)];
    for (int channel = 0; channel < 3; channel++) {
        node->constant.channels[channel] =
            three ? factors[draw_below(scope, 4)] : node->constant.number;
    }
    return node;
}

// A read of a stat of that type, or nullptr if the scope has none.
static const naive_node *random_read(const naive_scope *scope, tenon_type type) {
    const naive_stat *stats = scope->pack->stats;
    if (scope->source_part_stat != NOTHING && stats[scope->source_part_stat].type == type &&
        draw_below(scope, 2)) {
        return create_node(scope, NODE_STAT, type, scope->source_part_stat);
    }
    int forms = (type == TENON_NUMBER ? NODE_TOTAL : NODE_OTHER_STAT) - NODE_STAT + 1;
    node_kind kind = NODE_STAT;
    if (!scope->local && draw_below(scope, 3) > 0) {
        kind = (node_kind)(NODE_STAT + draw_below(scope, forms));
    }
    int limit = kind == NODE_OTHER_STAT ? STATS : scope->stat_limit;
    int start = draw_below(scope, STATS);
    for (int i = 0; i < STATS; i++) {
        int stat = (start + i) % STATS;
        if (stat < limit && stats[stat].type == type) {
            return create_node(scope, kind, type, stat);
        }
    }
    return nullptr;
}

// A number or a bool that comes from the context or from the assembly's layout.
static const naive_node *random_fact(const naive_scope *scope, tenon_type type) {
    static const node_kind bools[] = {NODE_ALERT, NODE_HAS, NODE_ATTACHED, NODE_WORN};
    static const node_kind numbers[] = {NODE_LEVEL, NODE_COUNT};
    int pick = scope->local ? 0 : draw_below(scope, 4);
    int tag = draw_below(scope, DECLARED_TAGS + 2);
    return create_node(scope, type == TENON_BOOL ? bools[pick] : numbers[pick % 2], type, tag);
}

static const naive_node *random_leaf(const naive_scope *scope, tenon_type type) {
    int pick = draw_below(scope, 10);
    if (pick < 2 && (type == TENON_NUMBER || type == TENON_BOOL)) {
        return random_fact(scope, type);
    }
    const naive_node *read = pick < 8 && type != TENON_TEXT ? random_read(scope, type) : nullptr;
    return read ? read : random_constant(scope, type);
}

const naive_node *random_divisor(const naive_scope *scope) {
    const naive_node *node = random_leaf(scope, TENON_NUMBER);
    bool zero = node->kind == NODE_CONSTANT && node->constant.number == 0;
    return zero ? random_fact(scope, TENON_NUMBER) : node;
}

static naive_node *create_operation(const naive_scope *scope, node_kind kind, tenon_type type,
                                    tenon_type operand_type, int count, int depth) {
    naive_node *node = create_node(scope, kind, type, 0);
    for (int i = 0; i < count; i++) {
        node->operands[i] = random_expression(scope, operand_type, depth - 1);
    }
    return node;
}

// The first operand is a stat, from which the compiler infers the list that declares the member.
static const naive_node *draw_member_test(const naive_scope *scope, node_kind kind,
                                          tenon_type type) {
    const naive_node *read = random_read(scope, kind == NODE_IS ? TENON_CHOICE : TENON_FLAGS);
    if (!read) {
        return random_leaf(scope, type);
    }
    naive_node *node =
        create_node(scope, kind, type, draw_below(scope, kind == NODE_IS ? CHOICES : FLAGS));
    node->operands[0] = read;
    node->operands[1] = type == TENON_FLAGS ? random_leaf(scope, type) : nullptr;
    return node;
}

static const naive_node *random_arithmetic(const naive_scope *scope, int depth) {
    node_kind kind = (node_kind)(NODE_ADD + draw_below(scope, NODE_SIZE - NODE_ADD + 1));
    if (kind == NODE_SIZE) {
        return draw_member_test(scope, kind, TENON_NUMBER);
    }
    int count = kind < NODE_DIVIDE ? 2 : 1;
    naive_node *node = create_operation(scope, kind, TENON_NUMBER, TENON_NUMBER, count, depth);
    if (kind == NODE_DIVIDE) {
        node->operands[1] = random_divisor(scope);
    }
    return node;
}

static const naive_node *random_logic(const naive_scope *scope, int depth) {
    node_kind kind = (node_kind)(NODE_LESS + draw_below(scope, NODE_NOT - NODE_LESS + 1));
    if (kind == NODE_IS || kind == NODE_IN) {
        return draw_member_test(scope, kind, TENON_BOOL);
    }
    tenon_type operand_type = kind <= NODE_AT_LEAST ? TENON_NUMBER : TENON_BOOL;
    return create_operation(scope, kind, TENON_BOOL, operand_type, kind == NODE_NOT ? 1 : 2, depth);
}

const naive_node *random_expression(const naive_scope *scope, tenon_type type, int depth) {
    if (depth == 0 || type == TENON_COLOR || type == TENON_TEXT || draw_below(scope, 4) == 0) {
        return random_leaf(scope, type);
    }
    if (type == TENON_CHOICE || draw_below(scope, 6) == 0) {
        naive_node *node = create_node(scope, NODE_CONDITIONAL, type, 0);
        for (int i = 0; i < 3; i++) {
            node->operands[i] = random_expression(scope, i == 0 ? TENON_BOOL : type, depth - 1);
        }
        return node;
    }
    if (type == TENON_FLAGS) {
        return draw_member_test(scope, (node_kind)(NODE_UNION + draw_below(scope, 3)), type);
    }
    return type == TENON_BOOL ? random_logic(scope, depth) : random_arithmetic(scope, depth);
}
