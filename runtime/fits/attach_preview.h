// Attaches a part to a copy of an assembly and lists the changed stats, for fits.c and the audit.
#ifndef TN_FITS_ATTACH_PREVIEW_H
#define TN_FITS_ATTACH_PREVIEW_H

#include "../stats/outcome.h"
#include "part_index.h"

// `before` and `after` refer to the heaps of the preview's outcomes of the same names.
typedef struct tn_change {
    uint32_t part;
    uint32_t stat;
    double before;
    double after;
} tn_change;

typedef struct tn_attach_preview {
    tenon_outcome *before;
    tenon_outcome *after;
    tenon_assembly *changed;
    tenon_context *context;
    TN_ARRAY(tn_change) changes; // sorted by part, then stat

    tn_groups dependents; // by stat: the stats whose formula or limits read it
    // The stats that may differ, in three runs: those that depend on the set of parts in any
    // assembly, those that this assembly computes, and those of the current preview.
    tn_ids affected_stats;
    uint32_t database_affected_count;
    uint32_t assembly_affected_count;
    TN_ARRAY(bool) is_affected;
} tn_attach_preview;

// `preview` must be zeroed, and must be released even if this fails.
tenon_status tn_init_preview(tn_attach_preview *preview, const tenon_db *db,
                             const tenon_allocator *allocator);
void tn_release_preview(tn_attach_preview *preview, const tn_memory *memory);

// Copies and resolves the `assembly` that later previews start from.
tenon_status tn_begin_preview(tn_attach_preview *preview, const tenon_assembly *assembly,
                              const tenon_assembly *other, const tenon_context *context);

// Sets `changes` to what attaching `subtree`, which must fit `site`, does to the root and the host.
tenon_status tn_run_preview(tn_attach_preview *preview, const tn_site *site, tn_subtree subtree);

// Returns 1 for an improvement, -1 for a regression, or 0.
int32_t tn_get_change_benefit(const tn_attach_preview *preview, const tn_change *change);

// As tn_get_change_benefit, for a number, bool or choice.
static inline int32_t tn_get_number_benefit(int32_t better, double before, double after) {
    return better * ((after > before) - (after < before));
}

// The tolerance covers a different order of summation. NaN equals NaN.
static inline bool tn_are_numbers_equal(double a, double b) {
    return fabs(a - b) <= 1e-12 * fabs(a) || (isnan(a) && isnan(b));
}

bool tn_are_values_equal(uint32_t type, const tn_heap *a_heap, double a, const tn_heap *b_heap,
                         double b);

// The instructions of a program; empty for TENON_NONE.
typedef struct tn_code_slice {
    const tn_instruction *data;
    uint32_t count;
} tn_code_slice;

tn_code_slice tn_get_program_code(const tenon_db *db, uint32_t program);

#endif
