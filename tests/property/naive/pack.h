// A random pack as plain structs. The naive resolver works from these, and Tenon from their YAML,
// so the two share no code.
//
// Names come from numbers: stats s0, s1…, items i0, i1…, tags t0, t1…, kinds k0, k1…
#ifndef TN_TESTS_PROPERTY_NAIVE_PACK_H
#define TN_TESTS_PROPERTY_NAIVE_PACK_H

#include <stdio.h>
#include <tenon/tenon.h>

#include "tests/support/random.h"

enum {
    STATS = 14,
    STATE_STATS = 2, // the first ones: a number, then a bool
    ITEMS = 12,
    UNMATCHED_TAG = 1 << 30, // no item has it; a set of it alone is printed as []
    DECLARED_TAGS = 4,       // in a set of tags, the bits after these are the items' own names
    KINDS = 3,
    EQUIP_KIND = KINDS - 1,
    CHOICES = 3,
    FLAGS = 4,
    FLAG_SPACING = 43, // flag n is member 43 n of its stat, so that sets span several words
    TEXTS = 3,
    STACKS = 2,
    STACK_DEPTH = 3,
    MAX_POINTS = 9,
    MAX_MODIFIERS = 10,
    MAX_NODES = 8192,
    NOTHING = -1
};

extern const char *const naive_texts[TEXTS];
extern const double naive_stack_weights[STACKS][STACK_DEPTH]; // 0 past a list's end

typedef struct naive_value {
    double number;      // NaN for no value; else itself, 0 or 1, an index, or a bit for each flag
    double channels[4]; // a color, or three factors for one
} naive_value;

typedef enum node_kind {
    NODE_CONSTANT,
    NODE_FACTORS,
    NODE_STAT,
    NODE_PARENT_STAT,
    NODE_HOST_STAT,
    NODE_WEARER_STAT,
    NODE_OTHER_STAT,
    NODE_TOTAL,
    NODE_LEVEL,
    NODE_ALERT,
    NODE_COUNT,
    NODE_HAS,
    NODE_ATTACHED,
    NODE_WORN,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_MIN,
    NODE_MAX,
    NODE_DIVIDE,
    NODE_ABS,
    NODE_FLOOR,
    NODE_SIZE,
    NODE_LESS,
    NODE_AT_LEAST,
    NODE_IS,
    NODE_IN,
    NODE_AND,
    NODE_OR,
    NODE_NOT,
    NODE_UNION,
    NODE_DIFFERENCE,
    NODE_INTERSECTION,
    NODE_CONDITIONAL
} node_kind;

typedef struct naive_node {
    node_kind kind;
    tenon_type type;
    int id; // the stat, tag, choice or flag that it names
    naive_value constant;
    const struct naive_node *operands[3];
} naive_node;

typedef enum rounding {
    ROUND_NEVER,
    ROUND_NEAREST,
    ROUND_DOWN,
    ROUND_UP
} rounding;

// Here and below, an expression that was left out is nullptr.
typedef struct naive_stat {
    tenon_type type;
    const naive_node *default_value, *formula, *min, *max;
    rounding round;
    double step;
} naive_stat;

typedef struct naive_modifier {
    int stat;
    tenon_op op;
    tenon_target to;
    uint32_t only;
    int priority;
    int stack;
    const naive_node *value, *condition;
} naive_modifier;

// A counted point is `count` of these in a row, of which this is number `index`, from 0.
typedef struct naive_point {
    int index, count;
    int kind;
    uint32_t accepts;
    int default_item;
    bool locked, required;
} naive_point;

typedef struct naive_item {
    uint32_t tags, conflicts;
    bool unique;
    bool mounts[KINDS];
    uint32_t onto[KINDS];
    const naive_node *bases[STATS], *active, *requirement;
    int point_count, modifier_count;
    naive_point points[MAX_POINTS];
    naive_modifier modifiers[MAX_MODIFIERS];
} naive_item;

typedef struct naive_pack {
    naive_stat stats[STATS];
    uint32_t declared_order[STATS];
    naive_item items[ITEMS];
    int node_count;
    naive_node nodes[MAX_NODES];
} naive_pack;

#endif
