#include "store_file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "compiler/platform/file.h"
#include "runtime/base/name.h"

// From SQLite's file format.
static const char MAGIC[] = "SQLite format 3";
enum {
    WRITE_VERSION_OFFSET = 18, // above 2, SQLite would never write to the file again
    USER_VERSION_OFFSET = 60,
    APPLICATION_ID_OFFSET = 68,
    HEADER_SIZE = 72
};

static uint32_t read_big_endian(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static bool has_cache_extension(const char *path) {
    tn_text extension = tn_get_path_extension(tn_make_text(path));
    tn_text ending = extension.length > 0 ? extension : tn_get_path_stem(tn_make_text(path));
    return tn_matches_name(ending, "cache") || tn_matches_name(ending, "db") ||
           tn_matches_name(ending, "sqlite") || tn_matches_name(ending, "sqlite3");
}

static tn_file_state classify_header(const char *path, const uint8_t *header, size_t size) {
    bool is_sqlite = memcmp(header, MAGIC, size < sizeof MAGIC ? size : sizeof MAGIC) == 0;
    if (size < HEADER_SIZE && is_sqlite) {
        return size == 0 ? TN_FILE_EMPTY : TN_FILE_DAMAGED;
    }
    if (read_big_endian(header + APPLICATION_ID_OFFSET) == TN_STORE_APPLICATION_ID) {
        bool is_current = read_big_endian(header + USER_VERSION_OFFSET) == TN_STORE_LAYOUT &&
                          header[WRITE_VERSION_OFFSET] <= 2;
        return is_sqlite && is_current ? TN_FILE_VALID : TN_FILE_DAMAGED;
    }
    return !is_sqlite && has_cache_extension(path) ? TN_FILE_UNRECOGNIZED : TN_FILE_FOREIGN;
}

// Reads the header through SQLite's descriptor: a query could replay another program's journal, and
// closing a second descriptor would release the POSIX locks of other builds in this process.
static void inspect_file(tn_store_file *file, const char *path, bool has_one_byte) {
    sqlite3_file *raw = nullptr;
    uint8_t header[HEADER_SIZE] = {};
    sqlite3_file_control(file->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&raw);
    if (!raw || !raw->pMethods || raw->pMethods->xFileSize(raw, &file->size) != SQLITE_OK) {
        return;
    }
    // SQLite reports the size of a one-byte file as 0, and would overwrite it.
    file->size += file->size == 0 && has_one_byte;
    int size = file->size < HEADER_SIZE ? (int)file->size : HEADER_SIZE;
    if (size == 0 || raw->pMethods->xRead(raw, header, size, 0) == SQLITE_OK) {
        file->state = classify_header(path, header, (size_t)size);
    }
}

tn_store_file tn_store_file_open(const char *path, bool may_create) {
    tn_store_file file = {.state = TN_FILE_INACCESSIBLE};
    tenon_file_info info;
    bool exists = tn_get_file_info(tn_get_file_system_access(), path, &info) == 0;
    if (exists && info.type != TENON_FILE_REGULAR) {
        return (tn_store_file){.state = TN_FILE_FOREIGN};
    }
    // If the host has enabled SQLite's shared cache, builds would fail on each other's locks
    // instead of waiting. SQLite opens a write-protected file read-only.
    int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_PRIVATECACHE | (may_create ? SQLITE_OPEN_CREATE : 0);
    // SQLite has its own meanings for "", ":memory:" and "file:…".
    char escaped_path[PATH_MAX];
    if (snprintf(escaped_path, sizeof escaped_path, "%s%s", path[0] == '/' ? "" : "./", path) <
            PATH_MAX &&
        sqlite3_open_v2(escaped_path, &file.db, flags, nullptr) == SQLITE_OK) {
        inspect_file(&file, path, exists && info.length == 1);
    }
    return file;
}

// A remaining journal is harmless: SQLite deletes one whose database is empty.
bool tn_store_file_discard(tn_store_file *file) {
    const char *path = sqlite3_db_filename(file->db, "main"); // with links resolved
    int error_number = file->state == TN_FILE_UNRECOGNIZED ? tn_rename_uniquely(path, ".damaged-")
                                                           : tn_delete_file(path);
    sqlite3_close(file->db);
    file->db = nullptr;
    return error_number == 0 || error_number == ENOENT; // another build may have removed it
}
