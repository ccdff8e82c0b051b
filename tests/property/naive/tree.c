#include "tree.h"

#include <assert.h>

static int append(naive_tree *tree, naive_part part, int parent, int point) {
    assert(tree->count < MAX_TREE);
    part.parent = parent;
    part.point = point;
    tree->parts[tree->count] = part;
    return tree->count++;
}

static void append_item(naive_tree *tree, const naive_pack *pack, int item, int parent, int point) {
    int part = append(tree, (naive_part){.item = item, .arrived = true}, parent, point);
    for (int i = 0; i < pack->items[item].point_count; i++) {
        int default_item = pack->items[item].points[i].default_item;
        if (default_item != NOTHING) {
            append_item(tree, pack, default_item, part, i);
        }
    }
}

naive_tree make_naive_tree(const naive_pack *pack, int item) {
    naive_tree tree = {};
    append_item(&tree, pack, item, NOTHING, NOTHING);
    return tree;
}

int naive_part_at(const naive_tree *tree, int part, int point) {
    for (int i = 0; i < tree->count; i++) {
        if (tree->parts[i].parent == part && tree->parts[i].point == point) {
            return i;
        }
    }
    return NOTHING;
}

// A tree to copy from, with at most one point whose contents come from another.
typedef struct copy_plan {
    const naive_tree *source;
    bool arriving;
    int part, point;
    const naive_tree *incoming;
} copy_plan;

static void append_copy(naive_tree *tree, const copy_plan *plan, int from, int parent, int point) {
    int part = append(tree, plan->source->parts[from], parent, point);
    tree->parts[part].arrived = plan->arriving;
    for (int i = 0; i < MAX_POINTS; i++) {
        int child = naive_part_at(plan->source, from, i);
        if (from == plan->part && i == plan->point) {
            if (plan->incoming->count > 0) {
                copy_plan whole = {plan->incoming, true, NOTHING, NOTHING, nullptr};
                append_copy(tree, &whole, 0, part, i);
            }
        } else if (child != NOTHING) {
            append_copy(tree, plan, child, part, i);
        }
    }
}

naive_tree copy_naive_subtree(const naive_tree *tree, int part) {
    naive_tree branch = {};
    if (part != NOTHING) {
        copy_plan plan = {tree, false, NOTHING, NOTHING, &branch};
        append_copy(&branch, &plan, part, NOTHING, NOTHING);
    }
    return branch;
}

naive_tree naive_graft(const naive_tree *tree, int part, int point, const naive_tree *incoming) {
    naive_tree grafted = {};
    copy_plan plan = {tree, false, part, point, incoming};
    append_copy(&grafted, &plan, 0, NOTHING, NOTHING);
    return grafted;
}

static const naive_point *find_child_point(const naive_pack *pack, const naive_tree *tree,
                                           int part) {
    const naive_part *child = &tree->parts[part];
    return &pack->items[tree->parts[child->parent].item].points[child->point];
}

int naive_host(const naive_pack *pack, const naive_tree *tree, int part) {
    while (part != 0 && find_child_point(pack, tree, part)->kind != EQUIP_KIND) {
        part = tree->parts[part].parent;
    }
    return part;
}

int naive_depth(const naive_tree *tree, int part) {
    return part == 0 ? 0 : 1 + naive_depth(tree, tree->parts[part].parent);
}

static unsigned find_violations(const naive_pack *pack, const naive_tree *tree, int part) {
    const naive_item *item = &pack->items[tree->parts[part].item];
    const naive_point *point = find_child_point(pack, tree, part);
    int host = naive_host(pack, tree, part);
    uint32_t onto = item->onto[point->kind];
    unsigned reasons = 0;
    if (!item->mounts[point->kind]) {
        reasons |= REASON(TENON_NO_MOUNT);
    } else if (onto && !(onto & pack->items[tree->parts[host].item].tags)) {
        reasons |= REASON(TENON_WRONG_HOST);
    }
    if (point->accepts && !(point->accepts & item->tags)) {
        reasons |= REASON(TENON_NOT_ACCEPTED);
    }
    for (int i = 0; i < tree->count; i++) {
        const naive_item *neighbor = &pack->items[tree->parts[i].item];
        if (i == part || naive_host(pack, tree, i) != host) {
            continue;
        }
        if ((item->conflicts & neighbor->tags) || (neighbor->conflicts & item->tags)) {
            reasons |= REASON(TENON_CONFLICT);
        }
        if (item->unique && neighbor == item) {
            reasons |= REASON(TENON_NOT_UNIQUE);
        }
    }
    return reasons;
}

unsigned find_naive_violations(const naive_pack *pack, const naive_tree *tree) {
    unsigned reasons = 0;
    for (int part = 1; part < tree->count; part++) {
        if (tree->parts[part].arrived) {
            reasons |= find_violations(pack, tree, part);
        }
    }
    return reasons;
}
