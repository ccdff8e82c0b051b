// Replaces tables.c in a build without SQLite. No tables can be created, so only the first call can
// be reached with valid arguments.
#include <tenon/analysis.h>

#include "runtime/base/error.h"

static tenon_status report_no_sqlite(tenon_error *error) {
    return TN_FAIL(error, TENON_CANNOT_WRITE,
                   "this build has no SQLite, which tables need; build it again without SQLITE=0");
}

tenon_status tenon_tables_create(const tenon_db *, const tenon_analysis_options *,
                                 tenon_tables **tables, tenon_error *error) {
    *tables = nullptr;
    return report_no_sqlite(error);
}

void tenon_tables_destroy(tenon_tables *) {
}

tenon_status tenon_tables_add(tenon_tables *, const tenon_assembly *, tenon_error *error) {
    return report_no_sqlite(error);
}

tenon_status tenon_tables_export(tenon_tables *, const char *, const void **bytes, size_t *size,
                                 tenon_error *error) {
    *bytes = nullptr;
    *size = 0;
    return report_no_sqlite(error);
}

tenon_status tenon_tables_query(tenon_tables *, const char *, tenon_error *error) {
    return report_no_sqlite(error);
}

tenon_status tenon_tables_next_row(tenon_tables *, tenon_error *error) {
    return report_no_sqlite(error);
}

uint32_t tenon_tables_column_count(const tenon_tables *) {
    return 0;
}

tenon_status tenon_tables_cell(tenon_tables *, uint32_t, tenon_cell *) {
    return report_no_sqlite(nullptr);
}
