// Questions about a whole database: what is wrong with it, what changed since another, and its
// contents as SQL tables. The rules in <tenon/base.h> hold here too.
#ifndef TENON_ANALYSIS_H
#define TENON_ANALYSIS_H

#include <tenon/tenon.h>

// Called often during long work, with `done` of `total` for `task`; `total` is 0 if it is unknown.
// Returning 1 cancels the work.
typedef int32_t tenon_analysis_progress(void *user, const char *task, uint32_t done,
                                        uint32_t total);

// Wherever a call takes these, NULL means the defaults. A context or assembly of another database
// gives TENON_BAD_ARGUMENT. Each call below that destroys something takes NULL too.
typedef struct tenon_analysis_options {
    uint32_t size;
    const tenon_context *context; // in which assemblies are resolved
    const tenon_assembly *other;  // what `other.x` reads, or NULL
    tenon_analysis_progress *progress;
    void *user;
    const tenon_allocator *allocator; // SQLite's own memory comes from malloc
} tenon_analysis_options;

// ---- Audit ----

typedef enum tenon_finding_kind {
    TENON_FITS_NOTHING = 0,
    TENON_CHANGES_NOTHING = 1,
    TENON_BEATEN = 2,          // `other` is at least as good in every way, and better in one
    TENON_SETTLED_BY_NAME = 3, // the `set` or `override` of `stat` loses to that of `other`
    TENON_RECIPE_LOOP = 4,     // one turn makes `amount` of the item for each that it takes
    TENON_JOINT_GAIN = 5       // with `other`, it gains `amount` more in `stat` than both do apart
} tenon_finding_kind;

// Fields that its kind does not use are TENON_NONE, "" or NaN. Texts are valid as long as the
// audit.
typedef struct tenon_finding {
    uint32_t size;
    tenon_finding_kind kind;
    uint32_t item;
    uint32_t other;
    uint32_t stat;
    double amount;
    const char *reason;   // an English sentence, without a full stop
    const char *assembly; // one that shows it
    const char *with;     // a setting of the context that it also takes, such as "aiming=true"
    tenon_place place;
} tenon_finding;

#define TENON_MAX_AUDIT_PAIRS 1000

// A field that is 0 or NULL takes its default, as do all if the pointer is NULL.
typedef struct tenon_audit_options {
    uint32_t size;
    uint32_t pair_count;    // how many joint gains to report; 5 by default
    const char *value_stat; // what an item is worth; by default "value", if there is such a stat
    uint64_t steps;         // the step limit of each of its searches; 150,000,000 by default
} tenon_audit_options;

typedef struct tenon_audit tenon_audit;

// On TENON_OK the caller owns `*audit`; otherwise it is NULL. Its budget is in steps, so a database
// always gives the same findings. If `progress` stops it, it still succeeds, with those found so
// far. A `value_stat` that is no number gives TENON_UNKNOWN_STAT or TENON_WRONG_TYPE.
TENON_API tenon_status tenon_audit_run(const tenon_db *db, const tenon_audit_options *audit_options,
                                       const tenon_analysis_options *options, tenon_audit **audit,
                                       tenon_error *error);
TENON_API void tenon_audit_destroy(tenon_audit *audit);

// These read the findings of `audit` by `index`, in order of kind. Set `finding->size` first.
TENON_API uint32_t tenon_finding_count(const tenon_audit *audit);
TENON_API tenon_status tenon_finding_get(const tenon_audit *audit, uint32_t index,
                                         tenon_finding *finding);

// Returns 1 if the search for `kind` was cancelled or exhausted its budget, and so may be
// incomplete.
TENON_API int32_t tenon_audit_was_cut_short(const tenon_audit *audit, tenon_finding_kind kind);

// Returns the name of `kind`, such as "fits_nothing"; NULL if it is out of range.
TENON_API const char *tenon_finding_kind_name(tenon_finding_kind kind);

// ---- Diff ----

typedef enum tenon_subject {
    TENON_ABOUT_STAT = 0,
    TENON_ABOUT_VARIABLE = 1,
    TENON_ABOUT_STACK = 2,
    TENON_ABOUT_ITEM = 3,
    TENON_ABOUT_RECIPE = 4
} tenon_subject;

typedef enum tenon_difference_kind {
    TENON_ADDED = 0,
    TENON_REMOVED = 1,
    TENON_RENAMED = 2,   // through `formerly`
    TENON_REDEFINED = 3, // something in its definition
    TENON_RESOLVED = 4,  // a stat of the item's default build, or of a host with the item on it
    TENON_MISFIT = 5     // the item may no longer go where, or beside what, it did
} tenon_difference_kind;

// Fields that it does not use are "" or NaN. Texts are valid as long as the diff and both
// databases.
typedef struct tenon_difference {
    uint32_t size;
    tenon_subject subject;
    tenon_difference_kind kind;
    uint32_t breaks_saves; // 1 if a save may now be rejected, or load as something else
    const char *name;      // the subject's: its new one, if it has one
    const char *message;   // English, without the subject's name or a full stop
    const char *assembly;  // the one that was resolved, or a save that breaks, if one was found
    const char *stat;      // from here to `benefit`, for TENON_RESOLVED
    const char *before;    // as tenon_value_format writes them, but NULL for no value
    const char *after;
    double before_number; // for a stat of type number
    double after_number;
    int32_t benefit;   // 1 for a gain, -1 for a loss, 0 if undetermined
    tenon_place place; // in the new data, or in the old for what was removed
} tenon_difference;

typedef struct tenon_diff tenon_diff;

// On TENON_OK the caller owns `*diff`; otherwise it is NULL. `old_options` gives only the context
// and `other` for the old database. If `progress` stops it, the result is TENON_OUT_OF_STEPS.
TENON_API tenon_status tenon_diff_run(const tenon_db *old_db, const tenon_db *new_db,
                                      const tenon_analysis_options *old_options,
                                      const tenon_analysis_options *options, tenon_diff **diff,
                                      tenon_error *error);
TENON_API void tenon_diff_destroy(tenon_diff *diff);

// These read the differences by `index`, in order of subject and name. Set `difference->size`
// first.
TENON_API uint32_t tenon_difference_count(const tenon_diff *diff);
TENON_API tenon_status tenon_difference_get(const tenon_diff *diff, uint32_t index,
                                            tenon_difference *difference);

// These return the name of `subject` or `kind`, such as "item" and "removed"; NULL if out of range.
TENON_API const char *tenon_subject_name(tenon_subject subject);
TENON_API const char *tenon_difference_kind_name(tenon_difference_kind kind);

// ---- Tables ----
//
// An SQLite database in memory, as schemas/tenon.sql lays it out. A table is filled when it is
// first needed. If `progress` stops a call, the result is TENON_OUT_OF_STEPS.

// `fits` and `outcomes` grow as hosts times parts. Past this they give TENON_PAST_LIMIT, at once.
#define TENON_MAX_TABLE_ROWS 10000000

typedef struct tenon_tables tenon_tables;

// On TENON_OK the caller owns `*tables`; otherwise it is NULL. The database, and the context and
// assembly in `options`, must outlive them. In a library that was built without SQLite, this gives
// TENON_CANNOT_WRITE.
TENON_API tenon_status tenon_tables_create(const tenon_db *db,
                                           const tenon_analysis_options *options,
                                           tenon_tables **tables, tenon_error *error);
TENON_API void tenon_tables_destroy(tenon_tables *tables);

// Adds `assembly`, or nothing if that is NULL, to the source of the `outcomes` table. If this is
// not called before the table is needed, it covers every default build and single attachment.
TENON_API tenon_status tenon_tables_add(tenon_tables *tables, const tenon_assembly *assembly,
                                        tenon_error *error);

// Sets `*bytes` and `*size` to an SQLite file, valid until the next call that takes `tables`.
// `names` lists its tables and views, separated by commas, or is NULL for all. An unknown name
// gives TENON_BAD_SYNTAX. Tables that earlier calls filled are in the file too.
TENON_API tenon_status tenon_tables_export(tenon_tables *tables, const char *names,
                                           const void **bytes, size_t *size, tenon_error *error);

// Begins the one statement in `sql`, and ends any earlier one. A statement that is invalid, or
// would write or open a file, gives TENON_BAD_SYNTAX.
TENON_API tenon_status tenon_tables_query(tenon_tables *tables, const char *sql,
                                          tenon_error *error);

// Moves to the query's next row, or gives TENON_EMPTY after the last.
TENON_API tenon_status tenon_tables_next_row(tenon_tables *tables, tenon_error *error);

// 0 while there is no query.
TENON_API uint32_t tenon_tables_column_count(const tenon_tables *tables);

typedef enum tenon_cell_type {
    TENON_CELL_NULL = 0,
    TENON_CELL_NUMBER = 1,
    TENON_CELL_TEXT = 2 // a blob too, in hexadecimal
} tenon_cell_type;

// Texts are valid until the next call that takes `tables`.
typedef struct tenon_cell {
    uint32_t size;
    tenon_cell_type type;
    const char *column; // its name, which can be read before the first row too
    const char *text;   // for a number, exact digits
    double number;
} tenon_cell;

// Fills `cell` from `column` of the current row; with no row, its type is TENON_CELL_NULL. Set
// `cell->size` first.
TENON_API tenon_status tenon_tables_cell(tenon_tables *tables, uint32_t column, tenon_cell *cell);

#endif
