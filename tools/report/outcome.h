// Reports on a resolved assembly: `show` and `explain`.
#ifndef TN_TOOLS_REPORT_OUTCOME_H
#define TN_TOOLS_REPORT_OUTCOME_H

#include "report.h"

typedef struct outcome_view {
    const tenon_db *db;
    tenon_outcome *outcome;
    const uint32_t *all_stats; // every stat id, ascending; nullptr lists only the relevant stats
} outcome_view;

// Gets the ids of the stats to list for `part`, valid as for tenon_stats_in_play.
tenon_status get_listed_stats(const outcome_view *view, uint32_t part, const uint32_t **stats,
                              uint32_t *count);

// The terms that a lenient load dropped. Zero-initialize it, and free() `terms`.
typedef struct dropped_terms {
    const char *text; // the assembly text, to which the terms' offsets refer
    tenon_dropped_term *terms;
    uint32_t count;
    uint32_t capacity;
    uint32_t total_count; // exceeds `count` if there were too many to list
} dropped_terms;

// Calls tenon_assembly_load, growing `dropped` as needed.
tenon_status load_leniently(tenon_assembly *assembly, const char *text, dropped_terms *dropped,
                            tenon_error *error);

// `dropped` is nullptr unless the assembly was loaded leniently.
tenon_status write_outcome(tn_json_writer *json, const outcome_view *view,
                           const dropped_terms *dropped);

// Writes the record that replaces the outcome of an invalid line of input.
tenon_status write_line_error(tn_json_writer *json, size_t line_number, const tenon_error *error);

// One stat of one part, after tenon_explain has set `step_count`.
typedef struct explanation {
    const tenon_db *db;
    const tenon_assembly *assembly;
    tenon_outcome *outcome;
    uint32_t part;
    uint32_t stat;
    uint32_t step_count;
} explanation;

// False for the base value, and for the stat's own clamping and rounding.
bool is_modifier_step(const tenon_step *step);

tenon_status write_explanation(tn_json_writer *json, const explanation *subject);

#endif
