// The state that the diff's passes share, and the passes that compare definitions.
#ifndef TN_TOOLS_ANALYSIS_DIFF_DIFF_CONTEXT_H
#define TN_TOOLS_ANALYSIS_DIFF_DIFF_CONTEXT_H

#include "tools/analysis/host_candidates.h"

struct tenon_diff {
    tn_arena arena;
    TN_ARRAY(tenon_difference) differences;
};

// One of the two databases.
typedef struct tn_version {
    tn_analysis_context analysis;
    const tenon_db *db;
    uint32_t *items; // by id: the same one's id in the other database, or TENON_NONE
    uint32_t *stats;
    tenon_assembly *assembly;
    tenon_outcome *outcome;
} tn_version;

typedef struct tn_diff_context {
    tenon_diff *diff;
    tn_version old;
    tn_version new;
    tn_host_search *host_search; // in the old one
    tenon_subject subject;       // these three are of the differences being added
    const char *name;
    tenon_place place;
} tn_diff_context;

// Adds a difference, for the caller to complete.
TN_PRINTF(3)
tenon_difference *tn_add_difference(tn_diff_context *diff_context, tenon_difference_kind kind,
                                    const char *format, ...);

// These set the subject of the differences that are added next.
void tn_set_subject(tn_diff_context *diff_context, tenon_subject subject, const char *name,
                    tenon_place place);

static inline void tn_set_item_subject(tn_diff_context *diff_context, const tn_version *version,
                                       uint32_t item) {
    tn_set_subject(diff_context, TENON_ABOUT_ITEM, tn_get_item_name(version->db, item),
                   tn_get_item_location(version->db, item));
}

// Adds "what: before → after" if they differ.
void tn_compare_texts(tn_diff_context *diff_context, const char *what, const char *before,
                      const char *after);

// Warns that a name which saves may hold is gone. `successor` is a guess at its new name, or
// nullptr.
void tn_warn_removed(tn_diff_context *diff_context, const char *what, const char *name,
                     const char *successor);

// Warns that `name` now resolves to `target`, which is not the successor of what it named.
void tn_warn_redirected(tn_diff_context *diff_context, const char *what, const char *name,
                        const char *target);

// Warns about the former name `name`, unless it resolves to what it did. `target` is what it now
// resolves to, or nullptr.
void tn_check_former_name(tn_diff_context *diff_context, const char *what, const char *name,
                          bool is_unchanged, const char *target);

static inline const char *tn_get_point_name(const tenon_db *db, uint32_t item, uint32_t point) {
    return tn_get_string(db, tn_get_point_rule(db, item, point)->name);
}

// Returns the new index of the old `point` of the old `item`, or TENON_NONE.
uint32_t tn_find_new_point(const tn_diff_context *diff_context, uint32_t item, uint32_t point);

// Returns the current name in the new database, if it has one.
const char *tn_current_tag_name(const tn_diff_context *diff_context, const tn_version *version,
                                uint32_t tag);

// A hash of tags that is the same in both databases.
uint64_t tn_hash_of_tags(const tn_diff_context *diff_context, const tn_version *version,
                         tn_list tags);

// ---- Lines: an item's definition, compared by its description ----

typedef struct tn_marked_line {
    tenon_line line;
    uint64_t hash;
    uint64_t topic;      // equal in both databases for lines about the same subject
    uint64_t base_topic; // the same, but ignoring the number that `count` appends to a point's name
    bool is_matched;
} tn_marked_line;

// A zeroed one is empty.
typedef struct tn_item_lines {
    const tn_version *version;
    uint32_t item;
    uint64_t hash;         // of all lines, in any order
    uint64_t point_order;  // these are hashes of the two orders that matter
    uint64_t setter_order; // among the `set`s and `override`s of a stat, the last wins
    TN_ARRAY(tn_marked_line) lines;
    TN_ARRAY(uint64_t) keys; // a line's hash, with its index in the low bits
    uint32_t first_unmatched;
} tn_item_lines;

void tn_read_lines(const tn_diff_context *diff_context, const tn_version *version, uint32_t item,
                   tn_item_lines *lines);

// Adds a difference for each line that only one version has, except for a constant base of a stat
// that `is_reported` (by new id) marks with `stamp`. Returns whether modifiers or bases differ.
bool tn_compare_lines(tn_diff_context *diff_context, tn_item_lines *before, tn_item_lines *after,
                      const uint32_t *is_reported, uint32_t stamp);

// ---- Passes ----

// Compares stats, context variables, stacks, recipes and effects.
void tn_diff_globals(tn_diff_context *diff_context);

// Compares each item's names, definition and resolved stats.
void tn_diff_items(tn_diff_context *diff_context);

#endif
