// Goals for <tenon/search.h>, written as expressions and compiled against an open database.
#ifndef TENON_GOAL_H
#define TENON_GOAL_H

#include <tenon/compiler.h>
#include <tenon/search.h>

// Each expression is read as a formula of the assembly's root would be.
typedef struct tenon_goal_options {
    uint32_t size;
    uint32_t condition_count;
    const char *value;             // a number; NULL leaves it to the search options' `stat`
    const char *const *conditions; // all must hold
    // What diagnostics give as their file; NULL for "goal" and "condition". Several conditions are
    // numbered.
    const char *value_name;
    const char *condition_name;
    const tenon_allocator *allocator;
} tenon_goal_options;

// Returns as tenon_compile does: the caller destroys `*build`, which holds the diagnostics. On
// TENON_OK, `*goal` is valid as long as the build and the database; otherwise it is NULL.
TENON_API tenon_status tenon_compile_goal(const tenon_db *db, const tenon_goal_options *options,
                                          tenon_build **build, const tenon_goal **goal,
                                          tenon_error *error);

#endif
