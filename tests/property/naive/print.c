#include "print.h"

// In a pattern, a digit stands for that operand, # for the node's id and @ for its tag.
static const char *const patterns[] = {
    [NODE_STAT] = "s#",
    [NODE_PARENT_STAT] = "parent.s#",
    [NODE_HOST_STAT] = "host.s#",
    [NODE_WEARER_STAT] = "wearer.s#",
    [NODE_OTHER_STAT] = "other.s#",
    [NODE_TOTAL] = "total(s#)",
    [NODE_LEVEL] = "level",
    [NODE_ALERT] = "alert",
    [NODE_COUNT] = "count(@)",
    [NODE_HAS] = "has(@)",
    [NODE_ATTACHED] = "attached",
    [NODE_WORN] = "worn",
    [NODE_ADD] = "(0 + 1)",
    [NODE_SUBTRACT] = "(0 - 1)",
    [NODE_MULTIPLY] = "(0 * 1)",
    [NODE_MIN] = "min(0, 1)",
    [NODE_MAX] = "max(0, 1)",
    [NODE_DIVIDE] = "(0 / 1)",
    [NODE_ABS] = "abs(0)",
    [NODE_FLOOR] = "floor(0)",
    [NODE_SIZE] = "size(0)",
    [NODE_LESS] = "(0 < 1)",
    [NODE_AT_LEAST] = "(0 >= 1)",
    [NODE_IS] = "(0 == 'c#')",
    [NODE_IN] = "('f#' in 0)",
    [NODE_AND] = "(0 and 1)",
    [NODE_OR] = "(0 or 1)",
    [NODE_NOT] = "(not 0)",
    [NODE_UNION] = "(0 + 1)",
    [NODE_DIFFERENCE] = "(0 - 1)",
    [NODE_INTERSECTION] = "(0 * 1)",
    [NODE_CONDITIONAL] = "(1 if 0 else 2)",
};

static void print_tag(FILE *out, int tag) {
    fprintf(out, tag < DECLARED_TAGS ? "t%d" : "i%d",
            tag < DECLARED_TAGS ? tag : tag - DECLARED_TAGS);
}

static void print_tags(FILE *out, const char *key, uint32_t tags) {
    if (tags == 0) {
        return;
    }
    fprintf(out, "%s: [", key);
    for (int tag = 0; tag < DECLARED_TAGS + ITEMS; tag++) {
        if (tags >> tag & 1) {
            print_tag(out, tag);
            fputs(", ", out);
        }
    }
    fputs("], ", out);
}

static void print_flags(FILE *out, unsigned flags) {
    const char *separator = "";
    fputc('[', out);
    for (int flag = 0; flag < FLAGS; flag++) {
        if (flags >> flag & 1) {
            fprintf(out, "%s'f%d'", separator, flag * FLAG_SPACING);
            separator = ", ";
        }
    }
    fputc(']', out);
}

// Each form reads the same in YAML and inside an expression.
static void print_constant(FILE *out, const naive_node *node) {
    double number = node->constant.number;
    const double *c = node->constant.channels;
    switch (node->type) {
    case TENON_NUMBER: fprintf(out, "%g", number); break;
    case TENON_BOOL: fputs(number != 0 ? "true" : "false", out); break;
    case TENON_CHOICE: fprintf(out, "'c%d'", (int)number); break;
    case TENON_FLAGS: print_flags(out, (unsigned)number); break;
    case TENON_COLOR: fprintf(out, "[%g, %g, %g, %g]", c[0], c[1], c[2], c[3]); break;
    default: fprintf(out, "'%s'", naive_texts[(int)number]); break;
    }
}

static void print_expression(FILE *out, const naive_node *node) {
    if (node->kind == NODE_CONSTANT) {
        print_constant(out, node);
        return;
    }
    for (const char *at = patterns[node->kind]; *at; at++) {
        if (*at >= '0' && *at <= '2') {
            print_expression(out, node->operands[*at - '0']);
        } else if (*at == '#') {
            fprintf(out, "%d", node->kind == NODE_IN ? node->id * FLAG_SPACING : node->id);
        } else if (*at == '@') {
            print_tag(out, node->id);
        } else {
            fputc(*at, out);
        }
    }
}

static void print_field(FILE *out, const char *key, const naive_node *node) {
    if (!node) {
        return;
    }
    fprintf(out, "%s: ", key);
    if (node->kind == NODE_CONSTANT) {
        print_constant(out, node);
    } else if (node->kind == NODE_FACTORS) {
        const double *factors = node->constant.channels;
        fprintf(out, "[%g, %g, %g]", factors[0], factors[1], factors[2]);
    } else {
        fputc('"', out);
        print_expression(out, node);
        fputc('"', out);
    }
    fputs(", ", out);
}

static void print_switch(FILE *out, const char *key, bool on) {
    if (on) {
        fprintf(out, "%s: true, ", key);
    }
}

// The first stat of a type lists the members, and the others share them.
static void print_members(FILE *out, const naive_pack *pack, int stat) {
    tenon_type type = pack->stats[stat].type;
    for (int first = 0; first < stat; first++) {
        if (pack->stats[first].type == type) {
            fprintf(out, "values: {of: s%d}, ", first);
            return;
        }
    }
    fputs("values: [", out);
    int count = type == TENON_CHOICE ? CHOICES : (FLAGS - 1) * FLAG_SPACING + 1;
    for (int member = 0; member < count; member++) {
        fprintf(out, "%c%d, ", type == TENON_CHOICE ? 'c' : 'f', member);
    }
    fputs("], ", out);
}

static void print_stat(FILE *out, const naive_pack *pack, int id) {
    static const char *const roundings[] = {"", "nearest", "down", "up"};
    const naive_stat *stat = &pack->stats[id];
    fprintf(out, "  s%d: {type: %s, ", id, tenon_type_name(stat->type));
    print_switch(out, "state", id < STATE_STATS);
    print_field(out, "default", stat->default_value);
    print_field(out, "formula", stat->formula);
    print_field(out, "min", stat->min);
    print_field(out, "max", stat->max);
    if (stat->round != ROUND_NEVER) {
        fprintf(out, "round: %s, step: %g, ", roundings[stat->round], stat->step);
    }
    if (stat->type == TENON_CHOICE || stat->type == TENON_FLAGS) {
        print_members(out, pack, id);
    }
    fputs("}\n", out);
}

static void print_modifier(FILE *out, const naive_modifier *modifier) {
    fputc('{', out);
    print_switch(out, "reverse", modifier->op == TENON_OP_REVERSE);
    print_field(out, tenon_op_name(modifier->op), modifier->value);
    if (modifier->to != TENON_TO_HOST) {
        fprintf(out, "to: %s, ", tenon_target_name(modifier->to));
    }
    print_tags(out, "only", modifier->only);
    print_field(out, "if", modifier->condition);
    if (modifier->priority != 0) {
        fprintf(out, "priority: %d, ", modifier->priority);
    }
    if (modifier->stack != NOTHING) {
        fprintf(out, "stack: stack%d, ", modifier->stack);
    }
    fputs("}, ", out);
}

static void print_modifiers(FILE *out, const naive_item *item) {
    fputs("\n    modifiers: {", out);
    for (int stat = 0; stat < STATS; stat++) {
        int printed = 0;
        for (int i = 0; i < item->modifier_count; i++) {
            if (item->modifiers[i].stat == stat) {
                if (printed++ == 0) {
                    fprintf(out, "\n      s%d: [", stat);
                }
                print_modifier(out, &item->modifiers[i]);
            }
        }
        fputs(printed ? "], " : "", out);
    }
    fputs("}, ", out);
}

// Points are named backwards, so that their declared order is not that of their names.
static void print_points(FILE *out, const naive_item *item) {
    fputs("\n    points: {", out);
    for (int i = 0; i < item->point_count; i += item->points[i].count) {
        const naive_point *point = &item->points[i];
        fprintf(out, "p%c: {kind: k%d, ", 'z' - i, point->kind);
        if (point->count > 1) {
            fprintf(out, "count: %d, ", point->count);
        }
        if (point->default_item != NOTHING) {
            fprintf(out, "default: [i%d], ", point->default_item);
        }
        print_tags(out, "accepts", point->accepts);
        print_switch(out, "equip", point->kind == EQUIP_KIND);
        print_switch(out, "locked", point->locked);
        print_switch(out, "required", point->required);
        fputs("}, ", out);
    }
    fputs("}, ", out);
}

static void print_item(FILE *out, const naive_item *item, int id) {
    fprintf(out, "  i%d: {", id);
    print_tags(out, "tags", item->tags & ((1u << DECLARED_TAGS) - 1));
    print_tags(out, "conflicts", item->conflicts);
    print_switch(out, "unique", item->unique);
    print_field(out, "active", item->active);
    print_field(out, "requires", item->requirement);
    fputs("\n    mounts: {", out);
    for (int kind = 0; kind < KINDS; kind++) {
        if (item->mounts[kind]) {
            fprintf(out, "k%d: {", kind);
            print_tags(out, "onto", item->onto[kind]);
            fputs("}, ", out);
        }
    }
    fputs("},\n    stats: {", out);
    for (int stat = 0; stat < STATS; stat++) {
        char name[16];
        snprintf(name, sizeof name, "s%d", stat);
        print_field(out, name, item->bases[stat]);
    }
    fputs("}, ", out);
    print_points(out, item);
    print_modifiers(out, item);
    fputs("}\n", out);
}

char *naive_pack_yaml(const naive_pack *pack) {
    char *yaml = nullptr;
    size_t length = 0;
    FILE *out = open_memstream(&yaml, &length);
    if (!out) {
        return nullptr;
    }
    fputs("context: {level: {default: 0}, alert: {type: bool}}\nstacks:\n", out);
    for (int stack = 0; stack < STACKS; stack++) {
        fprintf(out, "  stack%d: [", stack);
        for (int rank = 0; rank < STACK_DEPTH && naive_stack_weights[stack][rank] != 0; rank++) {
            fprintf(out, "%g, ", naive_stack_weights[stack][rank]);
        }
        fputs("]\n", out);
    }
    fputs("stats:\n", out);
    for (int i = 0; i < STATS; i++) {
        print_stat(out, pack, (int)pack->declared_order[i]);
    }
    fputs("items:\n", out);
    for (int item = 0; item < ITEMS; item++) {
        print_item(out, &pack->items[item], item);
    }
    fclose(out);
    return yaml;
}
