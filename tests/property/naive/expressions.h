// Random constants and well-typed random expressions.
#ifndef TN_TESTS_PROPERTY_NAIVE_EXPRESSIONS_H
#define TN_TESTS_PROPERTY_NAIVE_EXPRESSIONS_H

#include "pack.h"

// What an expression may read. Reading only lower-numbered stats prevents dependency cycles.
typedef struct naive_scope {
    naive_pack *pack;
    random_state *random;
    int stat_limit;       // stats below this one, on any part
    int source_part_stat; // also this one, on the part itself; or NOTHING
    bool local;           // nothing but the part's own stats and the context
} naive_scope;

naive_value random_value(random_state *random, tenon_type type);
const naive_node *random_constant(const naive_scope *scope, tenon_type type);
const naive_node *random_expression(const naive_scope *scope, tenon_type type, int depth);

// A number that is never the constant 0, though it may evaluate to 0.
const naive_node *random_divisor(const naive_scope *scope);

// One factor or three. They are exact in binary, as channels are then rounded to whole numbers.
const naive_node *random_color_factors(const naive_scope *scope);

#endif
