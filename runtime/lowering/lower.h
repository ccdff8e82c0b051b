// Lowers the database's stats and bytecode to formulas. Anything unsupported (colors, very long
// dependency chains) becomes TN_UNKNOWN, which weakens bounds but keeps them valid.
#ifndef TN_LOWERING_LOWER_H
#define TN_LOWERING_LOWER_H

#include "../stats/outcome.h"
#include "graph.h"

// The maximum nesting of stats, programs and conditionals.
#define TN_MAX_LOWERING_DEPTH 64

// One modifier of one option.
typedef struct tn_indexed_modifier {
    uint32_t option;
    uint32_t position;
    uint32_t next; // in the same bucket, or TENON_NONE
} tn_indexed_modifier;

// A modifier that targets the current stat.
typedef struct tn_incoming_modifier {
    tn_guarded_term term;
    uint32_t op;
    uint32_t stack;
    int32_t priority;
    uint64_t rank;     // depth and item
    uint64_t sequence; // option and position
} tn_incoming_modifier;

typedef struct tn_lowering {
    tn_graph *graph;
    const tn_space *space;
    const tenon_db *db;
    tn_pool *pool;
    tenon_outcome *start_outcome; // provides the context, `other` and the heap
    tn_table memo;                // the formulas of stats, set members and aggregates
    tn_table modifier_buckets;    // by stat, option and target: a list in `indexed_modifiers`
    uint8_t *is_indexed;          // by stat
    TN_ARRAY(tn_indexed_modifier) indexed_modifiers;
    // Stacks. Each stat or program being lowered pushes a frame, and pops it on return.
    tn_ids registers;
    TN_ARRAY(tn_guarded_term) terms;
    TN_ARRAY(tn_incoming_modifier) incoming;
    uint32_t depth;
    bool has_skipped_code;  // some formula is unknown because what it reads was not lowered
    bool reads_arrangement; // a program reads a parent or subtree of a flat part
    // Returns the formula for `stat` of `option`; a pointer, as stats and programs are mutually
    // recursive. For flags, the formula tests `member`; otherwise `member` is TENON_NONE.
    uint32_t (*lower_stat)(struct tn_lowering *job, uint32_t option, uint32_t stat,
                           uint32_t member);
    // Likewise for the stat's base alone.
    uint32_t (*lower_base)(struct tn_lowering *job, uint32_t option, uint32_t stat,
                           uint32_t member);
} tn_lowering;

// The stat being lowered. Its modifiers are `incoming` from `first` to `end`.
typedef struct tn_lowered_stat {
    tn_lowering *job;
    tn_graph *graph;
    const tenon_db *db;
    uint32_t option;
    uint32_t stat;
    uint32_t member;
    uint32_t first;
    uint32_t end;
    uint32_t ops; // bit set of its modifiers' operations
} tn_lowered_stat;

// Increments `depth`, which the caller must decrement. Returns false instead at
// TN_MAX_LOWERING_DEPTH, or if the graph is exhausted.
bool tn_enter_lowering_level(tn_lowering *job);

// Pushes `term` for a formula of option `subject`. That option and its ancestors are present
// wherever the formula is defined, so their terms are unconditional.
void tn_push_term(tn_lowering *job, uint32_t subject, tn_guarded_term term);

// Pops the terms from `first` on, and returns their aggregate.
uint32_t tn_pop_terms(tn_lowering *job, tn_formula formula, uint32_t first);

// ---- lower_stat.c ----
//
// Mirrors stats/fold.c, over every modifier that can target the stat. The two must agree.

// Afterwards `job->lower_stat` lowers any stat. Returns false when out of memory.
bool tn_init_lowering(tn_lowering *job, tn_graph *graph, tenon_outcome *start_outcome);

// ---- lower_program.c ----

// Executes `program` symbolically for `option`, with formulas in the registers. A SELECT joins the
// two sides of a conditional. A `program` of TENON_NONE is true.
uint32_t tn_lower_program(tn_lowering *job, uint32_t option, uint32_t program);

// Returns a formula for whether `set` contains `member`, or `set` itself for TENON_NONE.
uint32_t tn_lower_member(tn_lowering *job, uint32_t set, uint32_t member);

// Pushes the modifiers that can target `subject`, sorted by operation, and sets `first`, `end` and
// `ops`. The first call for a stat indexes its modifiers, so each call reads only four buckets.
void tn_find_incoming_modifiers(tn_lowered_stat *subject);

// ---- lower_accumulators.c ----
//
// As in stats/accumulators.h, an accumulator combines the modifiers of one operation. A phase is an
// accumulator and its stacks, which weight modifiers by their rank in magnitude.

// A modifier's value where it applies, and otherwise `neutral`.
uint32_t tn_lower_gated(const tn_lowered_stat *subject, tn_guarded_term term, uint32_t neutral);

// The sum or product of the modifiers of `op` that are in no stack; a sum takes `subtract`s too.
uint32_t tn_lower_accumulator(const tn_lowered_stat *subject, uint32_t op);

// The same with the stacks, which take a product's `divide`s too.
uint32_t tn_lower_phase(const tn_lowered_stat *subject, uint32_t phase);

// ---- lower_parameters.c ----
//
// A parameter is created when a formula first reads its value, so the search covers only the values
// that the assertion or a `requires` depends on.

// Returns the formula for every base that a copy of the option's item can have. `base` is the
// formula for the item's own. `member` is as for `job->stat`.
uint32_t tn_lower_free_base(tn_lowering *job, uint32_t option, uint32_t stat, uint32_t member,
                            uint32_t base);

// For flags, the result says whether they hold `member`.
uint32_t tn_lower_variable(tn_lowering *job, uint32_t variable, uint32_t member);

// Makes every parameter that the space could have. Code that lowering skipped may read any of them.
void tn_make_all_parameters(tn_lowering *job);

#endif
