// Reference resolver: for each stat of each part, tests whether every modifier targets it.
#ifndef TN_TESTS_PROPERTY_NAIVE_RESOLVE_H
#define TN_TESTS_PROPERTY_NAIVE_RESOLVE_H

#include "tree.h"

typedef struct naive_result {
    naive_value value;
    // Rounding error could flip a comparison or dominate a sum in this result, so two correct
    // resolvers may disagree.
    bool is_unstable;
    bool known;
} naive_result;

// Set the first five fields, and zero the rest.
typedef struct naive_resolver {
    const naive_pack *pack;
    const naive_tree *tree;
    struct naive_resolver *other; // or nullptr
    double level;
    bool alert;

    bool is_unstable; // of the result being evaluated
    naive_result results[MAX_TREE][STATS];
} naive_resolver;

naive_result naive_resolve(naive_resolver *resolver, int part, int stat);

// Whether the assembly is complete, as a bool.
naive_result naive_complete(naive_resolver *resolver);

#endif
