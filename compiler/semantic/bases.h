// An item's base values, from its `stats` and `rolls`.
#ifndef TN_COMPILER_SEMANTIC_BASES_H
#define TN_COMPILER_SEMANTIC_BASES_H

#include "compiler/expression/term.h"
#include "model.h"

typedef struct tn_roll_range {
    double low; // the range of the values that can be drawn
    double high;
    double step;     // 0 if it is continuous
    double midpoint; // midpoint of `min` and `max` as written: the base of an unrolled instance
} tn_roll_range;

typedef enum tn_base_kind {
    TN_BASE_REMOVED,
    TN_BASE_CONSTANT,
    TN_BASE_COMPUTED,
    TN_BASE_INHERITING, // becomes constant or computed once the inherited value is known
    TN_BASE_ROLLED
} tn_base_kind;

typedef struct tn_base {
    uint32_t stat;
    tn_base_kind kind;
    const tn_node *node;
    union {
        double constant;
        const tn_term *term;
        struct tn_inheriting *inheriting;
        const tn_roll_range *roll;
    };
} tn_base;

typedef TN_ARRAY(tn_base) tn_bases;

// `stats` and `rolls` may be nullptr.
tn_bases tn_read_bases(tn_model *model, const tn_node *stats, const tn_node *rolls);

// Returns the result of applying `later` over `earlier`, which may be nullptr.
tn_base tn_overlay_base(tn_model *model, const tn_base *earlier, tn_base later);

// Sorts `bases` and writes them with their source lines. Sets `*rolls` to the list of rolls.
tn_span tn_write_bases(tn_model *model, tn_bases bases, const tn_named *item, uint32_t *rolls);

#endif
