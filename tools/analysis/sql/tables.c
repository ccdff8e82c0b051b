// The tables in SQLite. No other file of the analyses includes it.
#include <sqlite3.h>

#include "rows.h"
#include "runtime/base/error.h"

static const unsigned char SCHEMA[] = {
#embed "../../../schemas/tenon.sql" suffix(, 0)
};

enum {
    INSTRUCTIONS_BETWEEN_REPORTS = 20000
};

struct tenon_tables {
    const tenon_db *db;
    tenon_analysis_options options;
    tn_arena scratch;
    sqlite3 *sql;
    sqlite3_stmt *inserts[TN_TABLE_COUNT];
    sqlite3_stmt *query;
    bool has_row;
    bool is_at_end;
    char *cell_text; // of the latest cell, if SQLite has none to give
    void *bytes;

    // What a failure rolls back. A set of tables has a bit for each.
    struct tn_contents {
        uint32_t filled;
        uint32_t assembly_count;
        uint32_t outcome_rows;
    } contents;
    bool has_explicit_assemblies;
};

#define BIT(table) (1u << (table))
#define OUTCOME_TABLES                                                                             \
    (BIT(TN_TABLE_ASSEMBLIES) | BIT(TN_TABLE_ASSEMBLY_STATS) | BIT(TN_TABLE_EQUIPPED_STATS))

// SQLite's own words, and the names to choose from if one was unknown.
static tenon_status report_bad_query(const char *message, tenon_error *error) {
    static const char UNKNOWN[] = "no such table";
    char names[256];
    tn_writer writer = {names, sizeof names, 0};
    if (strncmp(message, UNKNOWN, sizeof UNKNOWN - 1) == 0) {
        tn_write(&writer, "; the tables are ");
        for (tn_table table = 0; table < TN_TABLE_COUNT; table++) {
            tn_write(&writer, tn_table_name(table));
            tn_write(&writer, ", ");
        }
        tn_write(&writer, "outcomes");
    }
    tn_writer_finish(&writer, nullptr);
    return TN_FAIL(error, TENON_BAD_SYNTAX, "%s%s", message, names);
}

static tenon_status report_sqlite_error(const tenon_tables *tables, tenon_error *error) {
    switch (sqlite3_errcode(tables->sql)) {
    case SQLITE_NOMEM: return tn_report_status(error, TENON_OUT_OF_MEMORY);
    case SQLITE_INTERRUPT: return tn_report_cancelled(error);
    default: return report_bad_query(sqlite3_errmsg(tables->sql), error);
    }
}

static tenon_status execute_sql(tenon_tables *tables, const char *sql, tenon_error *error) {
    return sqlite3_exec(tables->sql, sql, nullptr, nullptr, nullptr) == SQLITE_OK
               ? TENON_OK
               : report_sqlite_error(tables, error);
}

static tenon_status drop_table(tenon_tables *tables, tn_table table, tenon_error *error) {
    char sql[64];
    sqlite3_snprintf(sizeof sql, sql, "DROP TABLE %s", tn_table_name(table));
    return execute_sql(tables, sql, error);
}

static void end_query(tenon_tables *tables) {
    sqlite3_finalize(tables->query);
    sqlite3_free(tables->bytes);
    tables->query = nullptr;
    tables->bytes = nullptr;
    tables->has_row = false;
    tables->is_at_end = false;
}

tenon_status tenon_tables_create(const tenon_db *db, const tenon_analysis_options *options,
                                 tenon_tables **tables, tenon_error *error) {
    tn_memory memory;
    *tables = nullptr;
    TN_TRY(tn_report_status(error, tn_check_options(db, options, &memory)));
    tenon_tables *result = tn_allocate(&memory, sizeof *result);
    if (!result) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    *result = (tenon_tables){.db = db, .scratch.memory = memory};
    result->options = options ? *options : result->options;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    tenon_status status = sqlite3_open_v2(":memory:", &result->sql, flags, nullptr) == SQLITE_OK
                              ? execute_sql(result, (const char *)SCHEMA, error)
                              : report_sqlite_error(result, error);
    if (status != TENON_OK) {
        tenon_tables_destroy(result);
        return status;
    }
    sqlite3_limit(result->sql, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(result->sql, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(result->sql, SQLITE_DBCONFIG_DQS_DML, 0, nullptr); // "x" is never a string
    sqlite3_db_config(result->sql, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, nullptr);
    sqlite3_db_config(result->sql, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, nullptr);
    *tables = result;
    return TENON_OK;
}

void tenon_tables_destroy(tenon_tables *tables) {
    if (!tables) {
        return;
    }
    tn_memory memory = tables->scratch.memory;
    end_query(tables);
    for (int table = 0; table < TN_TABLE_COUNT; table++) {
        sqlite3_finalize(tables->inserts[table]);
    }
    sqlite3_close(tables->sql);
    sqlite3_free(tables->cell_text);
    tn_arena_release(&tables->scratch);
    tn_free(&memory, tables, sizeof *tables);
}

// ---- Filling ----

static tenon_status insert_row(void *store, tn_table table, const tn_datum *row, uint32_t count,
                               tenon_error *error) {
    tenon_tables *tables = store;
    sqlite3_stmt **insert = &tables->inserts[table];
    if ((BIT(table) & OUTCOME_TABLES) && ++tables->contents.outcome_rows > TENON_MAX_TABLE_ROWS) {
        return tn_reject_table(table, error);
    }
    if (!*insert) {
        char sql[128];
        sqlite3_snprintf(sizeof sql, sql, "INSERT INTO %s VALUES (%.*s)", tn_table_name(table),
                         (int)(2 * count - 1), "?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?");
        if (sqlite3_prepare_v2(tables->sql, sql, -1, insert, nullptr) != SQLITE_OK) {
            return report_sqlite_error(tables, error);
        }
    }
    for (int i = 0; i < (int)count; i++) {
        if (row[i].text) {
            sqlite3_bind_text(*insert, i + 1, row[i].text, -1, SQLITE_STATIC);
        } else {
            sqlite3_bind_double(*insert, i + 1, row[i].number); // which stores NaN as NULL
        }
    }
    sqlite3_step(*insert);
    return sqlite3_reset(*insert) == SQLITE_OK ? TENON_OK : report_sqlite_error(tables, error);
}

// One assembly, or else some tables.
typedef struct fill_request {
    tenon_tables *tables;
    const tenon_assembly *assembly;
    uint32_t requested;
} fill_request;

static tenon_status put_rows(void *context, tn_arena *scratch, tenon_error *error) {
    const fill_request *job = context;
    tenon_tables *tables = job->tables;
    tn_rows rows = {.scratch = &tables->scratch,
                    .store = tables,
                    .put = insert_row,
                    .assembly_count = &tables->contents.assembly_count,
                    .error = error};
    tn_init_analysis_context(&rows.analysis, tables->db, &tables->options, scratch);
    if (job->assembly) {
        return tn_put_assembly(&rows, job->assembly);
    }
    tn_build_analysis_indexes(&rows.analysis);
    for (tn_table table = 0; table <= TN_TABLE_ASSEMBLIES; table++) {
        TN_TRY(job->requested & BIT(table) ? tn_check_table_size(&rows, table) : TENON_OK);
    }
    for (tn_table table = 0; table <= TN_TABLE_ASSEMBLIES; table++) {
        TN_TRY(job->requested & BIT(table) ? tn_put_table(&rows, table) : TENON_OK);
    }
    tables->contents.filled |= job->requested;
    return TENON_OK;
}

static tenon_status fill_tables(tenon_tables *tables, const tenon_assembly *assembly,
                                uint32_t requested, tenon_error *error) {
    struct tn_contents before = tables->contents;
    requested |= requested & OUTCOME_TABLES ? OUTCOME_TABLES : 0;
    fill_request job = {tables, assembly, requested & ~before.filled};
    if (!assembly && job.requested == 0) {
        return TENON_OK;
    }
    TN_TRY(execute_sql(tables, "BEGIN", error));
    tenon_status status = tn_run_guarded(&tables->scratch, put_rows, &job, error);
    status = status == TENON_OK ? execute_sql(tables, "COMMIT", error) : status;
    if (status != TENON_OK) {
        execute_sql(tables, "ROLLBACK", nullptr);
        tables->contents = before;
    }
    return status;
}

tenon_status tenon_tables_add(tenon_tables *tables, const tenon_assembly *assembly,
                              tenon_error *error) {
    if (assembly && (tn_get_assembly_db(assembly) != tables->db || assembly->parts.count == 0)) {
        return tn_report_status(
            error, tn_get_assembly_db(assembly) != tables->db ? TENON_BAD_ARGUMENT : TENON_EMPTY);
    }
    if ((tables->contents.filled & OUTCOME_TABLES) && !tables->has_explicit_assemblies) {
        return TN_FAIL(error, TENON_BAD_ARGUMENT,
                       "the outcomes are already those of the single attachments");
    }
    end_query(tables);
    TN_TRY(fill_tables(tables, assembly, 0, error));
    tables->has_explicit_assemblies = true;
    tables->contents.filled |= OUTCOME_TABLES;
    return TENON_OK;
}

// ---- Queries ----

// These count as read-only, and a pragma may act as soon as it is prepared.
static int authorize_action(void *is_denied, int action, const char *, const char *, const char *,
                            const char *) {
    bool denies = action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_PRAGMA ||
                  action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
    *(bool *)is_denied |= denies;
    return denies ? SQLITE_DENY : SQLITE_OK;
}

static tenon_status prepare_query(tenon_tables *tables, const char *sql, tenon_error *error) {
    bool is_denied = false;
    sqlite3_stmt *second = nullptr;
    end_query(tables);
    sqlite3_set_authorizer(tables->sql, authorize_action, &is_denied);
    int code = sqlite3_prepare_v2(tables->sql, sql, -1, &tables->query, &sql);
    tenon_status status = code == SQLITE_OK ? TENON_OK : report_sqlite_error(tables, error);
    if (is_denied || (tables->query && !sqlite3_stmt_readonly(tables->query))) {
        status = TN_FAIL(error, TENON_BAD_SYNTAX, "a query may only read the tables");
    } else if (status == TENON_OK && !tables->query) {
        status = TN_FAIL(error, TENON_BAD_SYNTAX, "the query is empty");
    } else if (status == TENON_OK &&
               (sqlite3_prepare_v2(tables->sql, sql, -1, &second, nullptr) != SQLITE_OK ||
                second)) {
        status = TN_FAIL(error, TENON_BAD_SYNTAX, "a query must be one statement");
    }
    sqlite3_finalize(second);
    sqlite3_set_authorizer(tables->sql, nullptr, nullptr);
    if (status != TENON_OK) {
        end_query(tables);
    }
    return status;
}

// A query needs the tables without which it does not compile. SQLite's authorizer can't say which:
// it is not told of a table whose columns appear only in USING.
static tenon_status find_required_tables(tenon_tables *tables, const char *sql,
                                         uint32_t *required_tables, tenon_error *error) {
    TN_TRY(prepare_query(tables, sql, error));
    end_query(tables);
    for (tn_table table = 0; table < TN_TABLE_COUNT; table++) {
        TN_TRY(execute_sql(tables, "BEGIN", error));
        bool is_needed = (tables->contents.filled & BIT(table)) ||
                         drop_table(tables, table, nullptr) != TENON_OK ||
                         prepare_query(tables, sql, nullptr) != TENON_OK;
        *required_tables |= is_needed ? BIT(table) : 0;
        end_query(tables);
        TN_TRY(execute_sql(tables, "ROLLBACK", error));
    }
    return TENON_OK;
}

tenon_status tenon_tables_query(tenon_tables *tables, const char *sql, tenon_error *error) {
    uint32_t required_tables = 0;
    TN_TRY(find_required_tables(tables, sql, &required_tables, error));
    TN_TRY(fill_tables(tables, nullptr, required_tables, error));
    return prepare_query(tables, sql, error);
}

static int report_progress(void *context) {
    const tenon_analysis_options *options = context;
    return options->progress && options->progress(options->user, "running the query", 0, 0) != 0;
}

tenon_status tenon_tables_next_row(tenon_tables *tables, tenon_error *error) {
    if (!tables->query || tables->is_at_end) {
        return tn_report_status(error, TENON_EMPTY);
    }
    sqlite3_progress_handler(tables->sql, INSTRUCTIONS_BETWEEN_REPORTS, report_progress,
                             &tables->options);
    int code = sqlite3_step(tables->query);
    sqlite3_progress_handler(tables->sql, 0, nullptr, nullptr);
    tables->has_row = code == SQLITE_ROW;
    tables->is_at_end = !tables->has_row;
    return tables->has_row       ? TENON_OK
           : code == SQLITE_DONE ? tn_report_status(error, TENON_EMPTY)
                                 : report_sqlite_error(tables, error);
}

uint32_t tenon_tables_column_count(const tenon_tables *tables) {
    return (uint32_t)sqlite3_column_count(tables->query);
}

static char *format_blob(sqlite3_stmt *query, int column) {
    const unsigned char *bytes = sqlite3_column_blob(query, column);
    size_t size = (size_t)sqlite3_column_bytes(query, column);
    char *text = sqlite3_malloc64(2 * size + 1);
    for (size_t i = 0; text && i <= size; i++) {
        sqlite3_snprintf(i < size ? 3 : 1, text + 2 * i, "%02x", i < size ? bytes[i] : 0);
    }
    return text;
}

static char *format_real(double number) {
    char text[64];
    tenon_value value = {.type = TENON_NUMBER, .number = number};
    bool is_formatted = isfinite(number) &&
                        tenon_value_format(nullptr, &value, text, sizeof text, nullptr) == TENON_OK;
    return sqlite3_mprintf("%s", is_formatted ? text : number > 0 ? "Inf" : "-Inf");
}

tenon_status tenon_tables_cell(tenon_tables *tables, uint32_t column, tenon_cell *cell) {
    TN_TRY(TN_CHECK_GET(column < tenon_tables_column_count(tables), cell));
    sqlite3_stmt *query = tables->query;
    int index = (int)column;
    int type = tables->has_row ? sqlite3_column_type(query, index) : SQLITE_NULL;
    tenon_cell result = {cell->size, TENON_CELL_NULL, sqlite3_column_name(query, index), "",
                         TN_NO_VALUE};
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        result.type = TENON_CELL_NUMBER;
        result.number = sqlite3_column_double(query, index);
    } else if (type != SQLITE_NULL) {
        result.type = TENON_CELL_TEXT;
    }
    if (type == SQLITE_FLOAT || type == SQLITE_BLOB) {
        sqlite3_free(tables->cell_text);
        tables->cell_text =
            type == SQLITE_FLOAT ? format_real(result.number) : format_blob(query, index);
        result.text = tables->cell_text;
    } else if (type != SQLITE_NULL) {
        result.text = (const char *)sqlite3_column_text(query, index);
    }
    if (!result.text || !result.column) {
        return TENON_OUT_OF_MEMORY;
    }
    *cell = result;
    return TENON_OK;
}

// ---- Files ----

static tenon_status find_named_tables(tenon_tables *tables, const char *names, uint32_t *requested,
                                      tenon_error *error) {
    tn_text rest = tn_make_text(names);
    for (tn_text name; tn_text_split(&rest, ',', &name);) {
        char sql[320];
        sqlite3_snprintf(sizeof sql, sql, "SELECT * FROM \"%.*w\"", TN_QUOTED(name));
        TN_TRY(name.length > 0 ? find_required_tables(tables, sql, requested, error) : TENON_OK);
    }
    return *requested != 0 ? TENON_OK : TN_FAIL(error, TENON_BAD_SYNTAX, "no table was named");
}

// A table that was left out must not be there to be taken for an empty one.
static tenon_status drop_unfilled(tenon_tables *tables, tenon_error *error) {
    for (tn_table table = 0; table < TN_TABLE_COUNT; table++) {
        TN_TRY(tables->contents.filled & BIT(table) ? TENON_OK : drop_table(tables, table, error));
    }
    return tables->contents.filled & OUTCOME_TABLES
               ? TENON_OK
               : execute_sql(tables, "DROP VIEW outcomes", error);
}

tenon_status tenon_tables_export(tenon_tables *tables, const char *names, const void **bytes,
                                 size_t *size, tenon_error *error) {
    uint32_t requested = names ? 0 : BIT(TN_TABLE_COUNT) - 1;
    sqlite3_int64 length = 0;
    *bytes = nullptr;
    *size = 0;
    end_query(tables);
    TN_TRY(names ? find_named_tables(tables, names, &requested, error) : TENON_OK);
    TN_TRY(fill_tables(tables, nullptr, requested, error));
    TN_TRY(execute_sql(tables, "BEGIN", error));
    tenon_status status = drop_unfilled(tables, error);
    if (status == TENON_OK) {
        tables->bytes = sqlite3_serialize(tables->sql, "main", &length, 0);
        status = tn_report_status(error, tables->bytes ? TENON_OK : TENON_OUT_OF_MEMORY);
    }
    execute_sql(tables, "ROLLBACK", nullptr);
    *bytes = tables->bytes;
    *size = tables->bytes ? (size_t)length : 0;
    return status;
}
