// An outcome: the stats, problems and effects of an assembly in one context.
//
// It keeps copies of the assembly and the context, so it stays valid until it is resolved again. A
// stat is evaluated when it is first read and then memoized, which is why reading takes a non-const
// outcome. Once an outcome has grown to fit its work, neither resolving nor reading allocates.
#ifndef TENON_OUTCOME_H
#define TENON_OUTCOME_H

#include "assembly.h"
#include "base.h"
#include "context.h"
#include "value.h"

typedef struct tenon_outcome tenon_outcome;

TENON_API tenon_status tenon_outcome_create(const tenon_db *db, const tenon_allocator *allocator,
                                            tenon_outcome **outcome);
TENON_API void tenon_outcome_destroy(tenon_outcome *outcome);

// Resolves `assembly` in `context` into `outcome`. The time grows with the assembly's parts and
// modifiers, not with the database.
TENON_API tenon_status tenon_resolve(tenon_outcome *outcome, const tenon_assembly *assembly,
                                     const tenon_context *context, tenon_error *error);

// As tenon_resolve, with `other.x` reading the root of `other`, or each stat's default if that is
// NULL.
TENON_API tenon_status tenon_resolve_against(tenon_outcome *outcome, const tenon_assembly *assembly,
                                             const tenon_assembly *other,
                                             const tenon_context *context, tenon_error *error);

// Returns the copy of the assembly in `outcome`, valid until the next resolve.
TENON_API const tenon_assembly *tenon_outcome_assembly(const tenon_outcome *outcome);

// ---- Stats. Every part has every stat. ----

// Sets `*number` to `stat` of `part`: a number, a bool (0 or 1) or a choice's member id. NaN means
// no value.
TENON_API tenon_status tenon_read_number(tenon_outcome *outcome, uint32_t part, uint32_t stat,
                                         double *number);

// Reads `count` `stats` into `numbers`, faster than one call for each. On failure, `numbers` is
// unspecified.
TENON_API tenon_status tenon_read_numbers(tenon_outcome *outcome, uint32_t part,
                                          const uint32_t *stats, uint32_t count, double *numbers);

// Reads `stat` of any type. The pointers in `value` are valid until the next call on `outcome`.
TENON_API tenon_status tenon_read(tenon_outcome *outcome, uint32_t part, uint32_t stat,
                                  tenon_value *value);

// Sets `*has` to 1 if the flags `stat` of `part` contains `member`, else to 0.
TENON_API tenon_status tenon_read_flag(tenon_outcome *outcome, uint32_t part, uint32_t stat,
                                       uint32_t member, int32_t *has);

// Sets `*stats` to the `*count` stats that are relevant to `part`, ascending: those with a base
// from its item or an instance value, the targets of modifiers, and the formulas that depend on
// them. The list is valid until this is called again, or the next resolve.
TENON_API tenon_status tenon_stats_in_play(tenon_outcome *outcome, uint32_t part,
                                           const uint32_t **stats, uint32_t *count);

// ---- Problems ----

typedef enum tenon_problem_kind {
    TENON_PROBLEM_EMPTY_POINT = 0, // a `required` point is empty
    TENON_PROBLEM_REQUIREMENT = 1, // a `requires` does not hold
    TENON_PROBLEM_SKIPPED = 2      // a modifier's value or `if` has no value
} tenon_problem_kind;

typedef struct tenon_problem {
    uint32_t size;
    tenon_problem_kind kind;
    uint32_t part;
    uint32_t point;         // the empty point, else TENON_NONE
    uint32_t stat;          // the skipped modifier's stat, else TENON_NONE
    const char *expression; // what failed, else ""; valid as long as the database
} tenon_problem;

// Sets `*complete` to 1 if no required point is empty and every requirement holds, else to 0.
TENON_API tenon_status tenon_is_complete(tenon_outcome *outcome, int32_t *complete);

TENON_API tenon_status tenon_problem_count(tenon_outcome *outcome, uint32_t *count);
TENON_API tenon_status tenon_problem_get(tenon_outcome *outcome, uint32_t index,
                                         tenon_problem *problem);

// Writes the problem at `index` to `buffer` as an English sentence.
TENON_API tenon_status tenon_problem_format(tenon_outcome *outcome, uint32_t index, char *buffer,
                                            size_t capacity, size_t *length);

// ---- Effects: those in each active part's `effects` stat whose `if` holds, in tree order ----

typedef struct tenon_effect_info {
    uint32_t size;
    uint32_t effect; // its id, which is also its id as a member of the `effects` stat
    uint32_t part;
    uint32_t param_count;
    const char *name; // these are valid as long as the database
    const char *asset;
} tenon_effect_info;

TENON_API tenon_status tenon_outcome_effect_count(tenon_outcome *outcome, uint32_t *count);
TENON_API tenon_status tenon_outcome_effect(tenon_outcome *outcome, uint32_t index,
                                            tenon_effect_info *info);

// Reads `param` of the effect at `index`. `value` is valid as for tenon_read.
TENON_API tenon_status tenon_outcome_effect_param(tenon_outcome *outcome, uint32_t index,
                                                  uint32_t param, const char **name,
                                                  tenon_value *value);

#endif
