// The state that the audit's passes share, and the passes themselves.
#ifndef TN_TOOLS_ANALYSIS_AUDIT_AUDIT_CONTEXT_H
#define TN_TOOLS_ANALYSIS_AUDIT_AUDIT_CONTEXT_H

#include "tools/analysis/analysis_context.h"
#include "tools/analysis/host_candidates.h"

enum {
    TN_FINDING_KIND_COUNT = TENON_JOINT_GAIN + 1
};

struct tenon_audit {
    tn_arena arena;
    TN_ARRAY(tenon_finding) findings;
    bool was_cut_short[TN_FINDING_KIND_COUNT];
};

// The caller's context, or a copy with one bool or choice changed.
typedef struct tn_context_variant {
    const tenon_context *context;
    const char *with; // "" for the caller's
} tn_context_variant;

typedef struct tn_audit_context {
    tenon_audit *audit;
    uint32_t pair_count;
    uint32_t value_stat; // or TENON_NONE
    uint64_t budget;     // the steps that each search may take

    tn_analysis_context analysis;
    tn_usage usage;
    tn_host_search *host_search;
    TN_ARRAY(tn_context_variant) variants;
    bool *is_useless; // by item: it fits nothing or changes nothing, so no other finding is needed
} tn_audit_context;

// Adds a finding at the source location of `item`, for the caller to complete.
TN_PRINTF(4)
tenon_finding *tn_add_finding(tn_audit_context *audit_context, tenon_finding_kind kind,
                              uint32_t item, const char *format, ...);

// ---- Sample assemblies ----
//
// Pairs of parts are tried on each host's default assembly, and then on extensions of it with parts
// that add new classes of points.

// A point that is empty, or holds a default part that is not locked.
typedef struct tn_open_point {
    tn_site site;
    uint32_t point_class; // equal for points that accept the same parts
    uint32_t twin;        // a later, unlisted empty point of that part and class, or TENON_NONE
    bool is_new; // no earlier sample of this host had its class; for a loose host, of any host
} tn_open_point;

typedef struct tn_sample_iterator {
    tenon_assembly *assembly;
    TN_ARRAY(tn_open_point) open_points; // in tree order
    tn_ids hosts;                        // shuffled, so that any prefix is a uniform sample
    uint32_t hosts_begun;

    const tn_host_search *host_search;
    uint32_t *point_classes; // by joint rule
    struct tn_point_class_state *states;
    uint32_t sample;
    uint32_t first_sample; // the first that counts for `is_new`
    uint32_t round;        // of this host
    tn_ids candidates;
} tn_sample_iterator;

void tn_begin_samples(tn_sample_iterator *samples, const tn_host_search *host_search);
bool tn_find_next_sample(tn_sample_iterator *samples);

// Returns the site of the twin of `open_point`.
static inline tn_site tn_get_twin_site(const tenon_assembly *assembly,
                                       const tn_open_point *open_point) {
    return tn_get_site(assembly, open_point->site.part, open_point->twin);
}

// Returns whether filling `outer` would remove `inner`.
static inline bool tn_site_contains(const tn_site *outer, const tn_site *inner) {
    return inner->part >= outer->first && inner->part < outer->end;
}

// Maps `site` of `before` to `after`, in which the site `filled`, which does not contain it, was
// filled.
tn_site tn_remap_site(const tenon_assembly *before, const tenon_assembly *after,
                      const tn_site *filled, const tn_site *site);

// ---- Profile: a part's definition as criteria that can be compared ----

// One quantity by which parts are ranked, such as the damage added to the host while aiming. An
// absent criterion has the amount 0.
typedef struct tn_criterion {
    uint64_t key;
    double amount; // more is better
    uint32_t stat;
} tn_criterion;

typedef struct tn_profile {
    uint32_t item;
    uint64_t class_hash; // of everything that can't be ranked, which must be equal
    double score;        // the sum of its criteria
    uint64_t gains;      // a bit for each criterion above 0, and for each below
    uint64_t losses;
    TN_ARRAY(tn_criterion) criteria; // in order of key
} tn_profile;

tn_profile tn_compute_profile(tn_analysis_context *analysis, const tn_usage *usage, uint32_t item);

// If `alternative` is no worse than `part` in any criterion, returns a stat in which it is better;
// else TENON_NONE.
uint32_t tn_find_advantage(const tn_profile *alternative, const tn_profile *part);

// Returns whether `alternative` fits wherever `part` does, with no more conflicts or requirements.
bool tn_fits_as_widely(const tn_analysis_context *analysis, uint32_t alternative, uint32_t part);

// ---- Passes ----

// Parts that fit nothing, and parts that change nothing. Both are reported only if that is certain
// for every context and assembly.
void tn_audit_incompatible_parts(tn_audit_context *audit_context);
void tn_audit_no_effect_parts(tn_audit_context *audit_context);

// Dominated parts: another is no worse in any criterion. A formula may turn a gain into a loss, so
// the two are then also resolved on the part's hosts.
void tn_audit_dominated_parts(tn_audit_context *audit_context);

// `set`s and `override`s that lose only by the order of two items' names. The definitions give the
// candidates, and the evaluator's steps on an assembly with both confirm them.
void tn_audit_ties(tn_audit_context *audit_context);

// Cycles of recipes that gain, by Bellman-Ford relaxation: each recipe lowers the price of its
// result to the cost of its inputs, and an item whose cheapest recipe depends on itself is in such
// a cycle. It runs with every price 1, for cycles that need no outside input, and with the items'
// values, for those that pay for their inputs.
void tn_audit_loops(tn_audit_context *audit_context);

// The pairs of parts whose joint gain most exceeds the sum of their separate gains. Past the
// budget, it tries the parts that change each stat most, on a sample of hosts.
void tn_audit_pairs(tn_audit_context *audit_context);

#endif
