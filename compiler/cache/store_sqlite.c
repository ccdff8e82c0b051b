// The SQLite implementation of store.h. A build holds a lock only while it reads one row, and once
// at its end to write, so builds that share a file rarely block each other.
#include "store.h"

#include <pthread.h>

#include "store_file.h"

static_assert(SQLITE_VERSION_NUMBER >= 3025000, "DROP_OLDEST needs SQLite's window functions");

enum {
    BUSY_TIMEOUT_MILLISECONDS = 2000,
    MAX_ROW_SIZE = 512 << 20 // SQLite's default limit is a billion bytes
};

// `uses` is a separate table, so that marking a row as used does not rewrite its bytes.
static const char LAYOUT[] =
    "PRAGMA page_size = 16384; BEGIN IMMEDIATE;"
    "PRAGMA application_id = %d; PRAGMA user_version = %d;"
    "CREATE TABLE IF NOT EXISTS entries (key INTEGER PRIMARY KEY, checksum INTEGER, bytes BLOB);"
    "CREATE TABLE IF NOT EXISTS uses (key INTEGER PRIMARY KEY, build INTEGER, size INTEGER);"
    "COMMIT";

// Without `synchronous` a power failure may corrupt the file, which costs only one clean build.
static const char SETTINGS[] =
    "PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; PRAGMA cell_size_check = ON";

static const char DROP_OLDEST[] =
    "DELETE FROM uses WHERE key IN (SELECT key FROM"
    "  (SELECT key, build, total(size) OVER (ORDER BY build DESC, size, key) AS spare"
    "   FROM uses WHERE build < ?1)"
    "  WHERE spare > ?2 OR build < ?1 - ?3)";

struct tn_store {
    const char *path;
    pthread_mutex_t lock; // a statement can serve one thread at a time, in any threading mode
    tn_store_file file;
    sqlite3_stmt *find; // nullptr while there is nothing to read
    bool is_damaged;
};

// Returns true for errors caused by the file, not the disk, the memory or another build.
static bool is_corruption_error(int result) {
    switch (result) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG: return true;
    default: return false;
    }
}

// After a failure, each later step does nothing.
typedef struct transaction {
    sqlite3 *db;
    int result;
} transaction;

static transaction configure_connection(sqlite3 *db) {
    sqlite3_busy_timeout(db, BUSY_TIMEOUT_MILLISECONDS);
    return (transaction){db, sqlite3_exec(db, SETTINGS, nullptr, nullptr, nullptr)};
}

static void execute_sql(transaction *work, const char *sql) {
    if (work->result == SQLITE_OK) {
        work->result = sqlite3_exec(work->db, sql, nullptr, nullptr, nullptr);
    }
}

static sqlite3_stmt *prepare_statement(transaction *work, const char *sql) {
    sqlite3_stmt *statement = nullptr;
    if (work->result == SQLITE_OK) {
        work->result = sqlite3_prepare_v2(work->db, sql, -1, &statement, nullptr);
    }
    return statement;
}

// ---- Reading ----

// Disables all further reads, so that a locked file causes one timeout and not one for each row.
static void stop_reading(tn_store *store, int result) {
    store->is_damaged |= is_corruption_error(result);
    sqlite3_finalize(store->find);
    store->find = nullptr;
}

tn_store *tn_store_open(const char *path, const char **error) {
    tn_store *store = sqlite3_malloc(sizeof *store);
    if (!store) {
        *error = "is not used: out of memory";
        return nullptr;
    }
    *store = (tn_store){
        .path = path, .lock = PTHREAD_MUTEX_INITIALIZER, .file = tn_store_file_open(path, false)};
    if (store->file.state == TN_FILE_VALID) {
        transaction work = configure_connection(store->file.db);
        store->find =
            prepare_statement(&work, "SELECT checksum, length(bytes) FROM entries WHERE key = ?");
        store->is_damaged = is_corruption_error(work.result);
    }
    return store;
}

bool tn_store_has_valid_header(const tn_store *store) {
    return store->file.state == TN_FILE_VALID;
}

void tn_store_close(tn_store *store) {
    sqlite3_finalize(store->find);
    sqlite3_close(store->file.db);
    sqlite3_free(store);
}

static bool find_row(tn_store *store, tn_row *row) {
    sqlite3_bind_int64(store->find, 1, (sqlite3_int64)row->key);
    int result = sqlite3_step(store->find);
    sqlite3_int64 length = result == SQLITE_ROW ? sqlite3_column_int64(store->find, 1) : 0;
    row->checksum = result == SQLITE_ROW ? (uint64_t)sqlite3_column_int64(store->find, 0) : 0;
    row->bytes.length = (size_t)length;
    sqlite3_reset(store->find);
    if (result != SQLITE_ROW && result != SQLITE_DONE) {
        stop_reading(store, result);
    }
    // A corrupt length must not make the build run out of memory.
    return length > 0 && length <= store->file.size && length <= MAX_ROW_SIZE;
}

bool tn_store_find(tn_store *store, tn_row *row) {
    pthread_mutex_lock(&store->lock);
    bool is_found = store->find && find_row(store, row);
    pthread_mutex_unlock(&store->lock);
    return is_found;
}

static int open_bytes(sqlite3 *db, const tn_row *row, bool is_for_writing, sqlite3_blob **blob) {
    return sqlite3_blob_open(db, "main", "entries", "bytes", (sqlite3_int64)row->key,
                             is_for_writing, blob);
}

static bool read_row(tn_store *store, const tn_row *row, void *bytes) {
    sqlite3_blob *blob = nullptr;
    int result = open_bytes(store->file.db, row, false, &blob);
    if (result == SQLITE_OK) {
        result = sqlite3_blob_read(blob, bytes, (int)row->bytes.length, 0);
    }
    sqlite3_blob_close(blob);
    // SQLITE_ERROR means that another build has deleted or replaced the row since tn_store_find.
    if (result != SQLITE_OK && result != SQLITE_ERROR) {
        stop_reading(store, result);
    }
    return result == SQLITE_OK;
}

bool tn_store_read(tn_store *store, const tn_row *row, void *bytes) {
    pthread_mutex_lock(&store->lock);
    bool is_read = store->find && read_row(store, row, bytes);
    pthread_mutex_unlock(&store->lock);
    return is_read;
}

// ---- Writing ----

// Binds up to three parameters. Returns the first column of the first result row, or 0.
static uint64_t run_statement(transaction *work, sqlite3_stmt *statement, uint64_t a, uint64_t b,
                              uint64_t c) {
    if (work->result != SQLITE_OK) {
        return 0;
    }
    uint64_t parameters[] = {a, b, c};
    for (int i = 0; i < 3 && i < sqlite3_bind_parameter_count(statement); i++) {
        sqlite3_bind_int64(statement, i + 1, (sqlite3_int64)parameters[i]);
    }
    bool has_value = sqlite3_step(statement) == SQLITE_ROW;
    uint64_t value = has_value ? (uint64_t)sqlite3_column_int64(statement, 0) : 0;
    work->result = sqlite3_reset(statement);
    return value;
}

// Binding the bytes to the statement would make SQLite copy them. A zeroblob placeholder takes no
// memory, provided that it is the row's last column.
static void fill_row(transaction *work, const tn_row *row) {
    sqlite3_blob *blob = nullptr;
    if (work->result == SQLITE_OK) {
        work->result = open_bytes(work->db, row, true, &blob);
    }
    if (work->result == SQLITE_OK) {
        work->result = sqlite3_blob_write(blob, row->bytes.data, (int)row->bytes.length, 0);
    }
    sqlite3_blob_close(blob);
}

static void write_rows(transaction *work, const tn_row *rows) {
    sqlite3_stmt *count = prepare_statement(work, "SELECT ifnull(max(build), 0) + 1 FROM uses");
    sqlite3_stmt *mark = prepare_statement(work, "REPLACE INTO uses VALUES (?, ?, ?)");
    sqlite3_stmt *drop = prepare_statement(work, DROP_OLDEST);
    sqlite3_stmt *add = prepare_statement(work, "REPLACE INTO entries VALUES (?, ?, zeroblob(?))");
    uint64_t build = run_statement(work, count, 0, 0, 0);
    for (const tn_row *row = rows; row; row = row->next) {
        run_statement(work, mark, row->key, build, row->bytes.length);
    }
    // Evicts first, so that the new rows reuse the freed pages.
    run_statement(work, drop, build, TN_STORE_MAX_UNUSED_BYTES, TN_STORE_MAX_UNUSED_AGE);
    execute_sql(work, "DELETE FROM entries WHERE key NOT IN (SELECT key FROM uses)");
    for (const tn_row *row = rows; row; row = row->next) {
        if (row->bytes.data && row->bytes.length <= MAX_ROW_SIZE) {
            run_statement(work, add, row->key, row->checksum, row->bytes.length);
            fill_row(work, row);
        }
    }
    sqlite3_finalize(count);
    sqlite3_finalize(mark);
    sqlite3_finalize(drop);
    sqlite3_finalize(add);
}

// Concurrent builds that detect the same corruption each replace the file and its journal.
static bool was_replaced(sqlite3 *db) {
    bool lost_journal = sqlite3_extended_errcode(db) == SQLITE_IOERR_DELETE_NOENT;
    int has_moved = 0;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return lost_journal || has_moved;
}

static int write_file(const tn_store_file *file, const tn_row *rows) {
    if (file->state != TN_FILE_EMPTY && file->state != TN_FILE_VALID) {
        return SQLITE_CANTOPEN;
    }
    transaction work = configure_connection(file->db);
    // A separate transaction, so that other builds never see rows without the header. A file that
    // appeared valid needs it too, if its creation was interrupted and has been rolled back.
    char layout[sizeof LAYOUT + 32];
    execute_sql(&work, sqlite3_snprintf(sizeof layout, layout, LAYOUT, TN_STORE_APPLICATION_ID,
                                        TN_STORE_LAYOUT));
    // SQLite does not wait for a lock when a transaction turns from reading to writing.
    execute_sql(&work, "BEGIN IMMEDIATE");
    write_rows(&work, rows);
    execute_sql(&work, "COMMIT");
    if (work.result != SQLITE_OK) {
        work.result = was_replaced(file->db) ? SQLITE_BUSY : work.result;
        sqlite3_exec(file->db, "ROLLBACK", nullptr, nullptr, nullptr);
    }
    return work.result;
}

static const char *describe_result(int result) {
    switch (result) {
    case SQLITE_OK:
    case SQLITE_BUSY:
    case SQLITE_READONLY: return nullptr;
    case SQLITE_CANTOPEN:
        return "can't be written: check that its directory exists and is writable";
    case SQLITE_FULL: return "was not updated: the disk is full";
    default: return "was not updated: writing to it failed";
    }
}

const char *tn_store_save(tn_store *store, const tn_row *rows) {
    // Another build may have made or replaced the file since this one began.
    stop_reading(store, SQLITE_OK);
    sqlite3_close(store->file.db);
    store->file = tn_store_file_open(store->path, true);
    tn_file_state state = store->file.state;
    if (state == TN_FILE_FOREIGN) {
        return "is not a cache file, and was not modified; specify another file, or delete it";
    }
    if (state == TN_FILE_INACCESSIBLE) {
        return describe_result(SQLITE_CANTOPEN);
    }
    if (sqlite3_db_readonly(store->file.db, "main") == 1) {
        return nullptr;
    }
    bool is_damaged = state == TN_FILE_VALID ? store->is_damaged : state != TN_FILE_EMPTY;
    int result = is_damaged ? SQLITE_CORRUPT : write_file(&store->file, rows);
    if (is_corruption_error(result)) {
        if (!tn_store_file_discard(&store->file)) {
            return describe_result(SQLITE_CANTOPEN);
        }
        store->file = tn_store_file_open(store->path, true);
        result = write_file(&store->file, rows);
    }
    return result == SQLITE_OK && state == TN_FILE_UNRECOGNIZED
               ? "could not be read, and was recreated; the old file has the suffix '.damaged-*'"
               : describe_result(result);
}
