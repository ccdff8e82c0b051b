// The input that counting and searching share: the parts retained from the start assembly, the
// candidates for each kind of point, and the conflicts among them. It covers only the items that
// are reachable from the start. An item's position is its index in `items`.
#ifndef TN_DOMAIN_SEARCH_DOMAIN_H
#define TN_DOMAIN_SEARCH_DOMAIN_H

#include "../assembly/attach_rules.h"
#include "../fits/part_index.h"
#include "pool.h"

// A unit of work is a few machine instructions.
#define TN_WORK_PER_STEP 16

typedef struct tn_search_domain {
    tn_pool *pool;
    const tenon_db *db;
    tenon_assembly start;
    bool is_retained[TENON_MAX_PARTS]; // by part of `start`
    // By part: the text specifies more than its item, so it is not interchangeable with a copy.
    bool is_distinguished[TENON_MAX_PARTS];
    bool awaits_host; // see tn_has_provisional_host
    // Whether a start that awaits a host may hold parts for any host, as it does once detached.
    bool covers_detached;
    tn_table emptied; // the (part, point) pairs that the text leaves empty

    tn_ids items;              // every reachable item
    uint32_t *item_positions;  // by item: its position plus 1, or 0
    tn_ids conflict_declarers; // the reachable items that declare `conflicts`

    tn_table list_indexes; // by a point's kind and `accepts`: an index into `lists`
    TN_ARRAY(tn_range) lists;
    tn_ids candidates;

    tn_range *conflict_lists; // by position: a range of `conflicts`; `end` is 0 until computed
    tn_ids conflicts;

    uint64_t work;
    uint64_t work_limit; // for setup
} tn_search_domain;

// `domain` must not move afterwards. It is incomplete and unusable if its work exceeds
// `work_limit`. If `index` is NULL, a temporary one is built.
tenon_status tn_init_domain(tn_search_domain *domain, tn_pool *pool, const tenon_db *db,
                            const tn_part_index *index, const char *text, uint64_t work_limit,
                            tenon_error *error);

static inline bool tn_is_domain_aborted(const tn_search_domain *domain) {
    return domain->work > domain->work_limit || domain->pool->has_failed;
}

// Saturates at UINT64_MAX.
static inline uint64_t tn_convert_steps_to_work(uint64_t steps, uint64_t work_per_step) {
    return steps < UINT64_MAX / work_per_step ? steps * work_per_step : UINT64_MAX;
}

// `item` must be in `items`.
static inline uint32_t tn_get_item_position(const tn_search_domain *domain, uint32_t item) {
    TN_ASSERT(domain->item_positions[item] != 0);
    return domain->item_positions[item] - 1;
}

// Returns the index in `lists` of the candidates for `point`, a point of one of `items`.
uint32_t tn_find_candidate_list(const tn_search_domain *domain, const tn_joint_rule *point);

// Returns the range of `conflicts` with the items that can't share an object with `item`.
tn_range tn_get_conflicts(tn_search_domain *domain, uint32_t item);

// The work of one call of tn_match_neighbors.
uint32_t tn_get_conflict_work(const tenon_db *db, uint32_t item, uint32_t other);

// False only if the list for `item` has been computed and is empty.
static inline bool tn_may_have_conflicts(const tn_search_domain *domain, uint32_t item) {
    tn_range known = domain->conflict_lists[tn_get_item_position(domain, item)];
    return known.end == 0 || known.first < known.end;
}

// A part, linked to its ancestors.
typedef struct tn_parent_chain {
    const struct tn_parent_chain *parent;
    uint32_t item;
    uint32_t start_part; // its index in the start assembly, or TENON_NONE
    uint32_t host_item;
    uint32_t depth;
    bool is_host;
    bool is_worn;
} tn_parent_chain;

tn_parent_chain tn_make_root_chain(const tn_search_domain *domain);
tn_parent_chain tn_extend_chain(const tn_parent_chain *parent, const tn_joint_rule *point,
                                uint32_t item, uint32_t start_part);

// Whether `item` may attach to `point` of `parent`, ignoring conflicts.
bool tn_can_add_part(tn_search_domain *domain, const tn_parent_chain *parent,
                     const tn_joint_rule *point, uint32_t item);

typedef enum tn_nesting {
    TN_NOT_NESTED,
    TN_NESTED,            // beneath a copy of itself
    TN_NESTED_IN_CONFLICT // likewise, and it conflicts with the copy or with a part between them
} tn_nesting;

// Classifies `item` as a child of `parent` in `point`.
tn_nesting tn_classify_nesting(tn_search_domain *domain, const tn_parent_chain *parent,
                               const tn_joint_rule *point, uint32_t item);

// The content of a point, if the start assembly or a lock fixes it.
typedef struct tn_pin {
    bool is_fixed;
    uint32_t item; // TENON_NONE for an empty point
    uint32_t start_part;
} tn_pin;

tn_pin tn_get_pin(const tn_search_domain *domain, const tn_parent_chain *part, uint32_t point);

#endif
