// What could be attached to an assembly, where, and what each choice would change:
//
//     tenon_fits_start(fits, weapon, NULL, &error);
//     tenon_fit fit = {sizeof fit};
//     while (tenon_fits_next(fits, NULL, &fit) == TENON_OK) {
//         tenon_change change = {sizeof change};
//         for (uint32_t i = 0; tenon_fits_change(fits, i, &change) == TENON_OK; i++) { ... }
//     }
//
// Once it has grown to fit its work, listing allocates nothing.
#ifndef TENON_FITS_H
#define TENON_FITS_H

#include "outcome.h"

typedef struct tenon_fits tenon_fits;

// Creates `*fits` with an index of `db`, in linear time. Reuse it for every listing.
TENON_API tenon_status tenon_fits_create(const tenon_db *db, const tenon_allocator *allocator,
                                         tenon_fits **fits);
TENON_API void tenon_fits_destroy(tenon_fits *fits);

typedef struct tenon_fits_options {
    uint32_t size;
    uint32_t item_count;
    const uint32_t *items; // an inventory, in any order; NULL means every item
    const tenon_context *context;
    const tenon_assembly *other; // what `other.x` reads, or NULL
    // Empty points and unlocked default parts are always tried. 1 adds every unlocked part.
    uint32_t swaps;
    // 1 lists only the first of a run of empty points that one `count` made.
    uint32_t skip_repeats;
} tenon_fits_options;

// Begins a listing for `assembly`, and copies it and `options` (or NULL). After a failure there is
// no listing.
TENON_API tenon_status tenon_fits_start(tenon_fits *fits, const tenon_assembly *assembly,
                                        const tenon_fits_options *options, tenon_error *error);

// A new copy of an item, with its default parts, at a point of the assembly.
typedef struct tenon_fit {
    uint32_t size;
    uint32_t item;
    uint32_t part; // whose point it is
    uint32_t point;
    uint32_t repeats;  // how many points after this one were skipped as being just like it
    uint32_t replaced; // the part that it would replace, or TENON_NONE
    uint32_t placed;   // the new part's number in tenon_fits_outcome
    uint32_t change_count;
    uint32_t gain_count; // how many of the changes are for the better
    uint32_t loss_count;
} tenon_fit;

// Fills `fit` with the next fit, by point in tree order and then by item, or returns TENON_EMPTY
// after the last. Each item tried, and each point with none, decrements `*steps` unless that is
// NULL. At 0 it returns TENON_OUT_OF_STEPS, and a later call resumes.
TENON_API tenon_status tenon_fits_next(tenon_fits *fits, uint32_t *steps, tenon_fit *fit);

// A stat whose resolved value would differ, by more than one part in 10^12.
typedef struct tenon_change {
    uint32_t size;
    uint32_t part; // TENON_ROOT, or else the host of the object that has the point
    uint32_t stat;
    int32_t benefit; // 1 for a gain, -1 for a loss, 0 if undetermined
    tenon_value before;
    tenon_value after;
} tenon_change;

// Fills `change` with the change at `index` of the latest fit, in order of part and stat. Its
// pointers are valid until any other call that takes `fits` or its outcome.
TENON_API tenon_status tenon_fits_change(const tenon_fits *fits, uint32_t index,
                                         tenon_change *change);

// Returns the resolved assembly of the latest fit, for its text, problems, effects and other parts'
// stats. It is read-only, and valid until the next tenon_fits_next or tenon_fits_start.
TENON_API tenon_outcome *tenon_fits_outcome(tenon_fits *fits);

typedef struct tenon_point_verdict {
    uint32_t size;
    uint32_t part;
    uint32_t point;
    tenon_error reason; // TENON_OK and "" if the item fits
} tenon_point_verdict;

// Fills `verdict` with whether `item` fits at the point with that `index` in tree order, and if
// not, why. The inventory is ignored. Returns TENON_EMPTY for an `index` past the last point.
TENON_API tenon_status tenon_fits_why(const tenon_fits *fits, uint32_t item, uint32_t index,
                                      tenon_point_verdict *verdict);

#endif
