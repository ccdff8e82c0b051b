// Generates the rows of the tables in schemas/tenon.sql, independently of SQLite.
#ifndef TN_TOOLS_ANALYSIS_SQL_ROWS_H
#define TN_TOOLS_ANALYSIS_SQL_ROWS_H

#include "tools/analysis/analysis_context.h"

typedef enum tn_table {
    TN_TABLE_ITEMS,
    TN_TABLE_TAGS,
    TN_TABLE_STATS,
    TN_TABLE_MEMBERS,
    TN_TABLE_BASES,
    TN_TABLE_POINTS,
    TN_TABLE_MOUNTS,
    TN_TABLE_CONFLICTS,
    TN_TABLE_REQUIREMENTS,
    TN_TABLE_MODIFIERS,
    TN_TABLE_RECIPES,
    TN_TABLE_RECIPE_INPUTS,
    TN_TABLE_FITS,
    TN_TABLE_ASSEMBLIES,
    TN_TABLE_ASSEMBLY_STATS, // these two are filled along with the assemblies
    TN_TABLE_EQUIPPED_STATS,
    TN_TABLE_COUNT
} tn_table;

// Text if `text` is not nullptr; else a number, or SQL NULL for NaN.
typedef struct tn_datum {
    const char *text;
    double number;
} tn_datum;

typedef struct tn_rows {
    tn_analysis_context analysis;
    tn_arena *scratch; // cleared from row to row
    void *store;
    // Returns TENON_OK, or fills `error`.
    tenon_status (*put)(void *store, tn_table table, const tn_datum *row, uint32_t count,
                        tenon_error *error);
    uint32_t *assembly_count; // so far
    tenon_status status;      // after a failure no more rows are put
    tenon_error *error;
    struct tn_row_scratch *objects; // starts as nullptr
} tn_rows;

const char *tn_table_name(tn_table table);

// Quickly rejects a table that would be too large.
tenon_status tn_check_table_size(tn_rows *rows, tn_table table);
tenon_status tn_reject_table(tn_table table, tenon_error *error);

// tn_put_table needs the indexes of the analysis context, as does the check above.
tenon_status tn_put_table(tn_rows *rows, tn_table table);
tenon_status tn_put_assembly(tn_rows *rows, const tenon_assembly *assembly);

#endif
