// Reference assemblies: every edit copies the tree, and rechecks the attachment rules.
#ifndef TN_TESTS_PROPERTY_NAIVE_TREE_H
#define TN_TESTS_PROPERTY_NAIVE_TREE_H

#include "pack.h"

enum {
    MAX_TREE = 32
};

typedef struct naive_part {
    int item;
    int parent, point; // NOTHING for the root
    bool arrived;      // added by the latest edit, so its attachment rules are not yet checked
    bool owns[STATS];
    naive_value own[STATS];
} naive_part;

// Parts are in tree order.
typedef struct naive_tree {
    int count;
    naive_part parts[MAX_TREE];
} naive_tree;

// An item with its default parts.
naive_tree make_naive_tree(const naive_pack *pack, int item);

// The subtree of one part; for NOTHING, an empty tree.
naive_tree copy_naive_subtree(const naive_tree *tree, int part);

// The tree with a point's subtree replaced by `incoming`. An empty `incoming` clears the point.
naive_tree naive_graft(const naive_tree *tree, int part, int point, const naive_tree *incoming);

// Each returns a part index, or NOTHING.
int naive_part_at(const naive_tree *tree, int part, int point);
int naive_host(const naive_pack *pack, const naive_tree *tree, int part);

int naive_depth(const naive_tree *tree, int part);

// A bit set of rejection reasons.
#define REASON(status) (1u << ((status) - TENON_NO_MOUNT))

// Every attachment rule that the newly added parts violate.
unsigned find_naive_violations(const naive_pack *pack, const naive_tree *tree);

#endif
