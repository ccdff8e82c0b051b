// Opens the cache's file, and classifies it by its header before anything modifies it.
#ifndef TN_COMPILER_CACHE_STORE_FILE_H
#define TN_COMPILER_CACHE_STORE_FILE_H

#include <sqlite3.h>

// These are in the file's header.
constexpr int TN_STORE_APPLICATION_ID = 0x546E4361; // "TnCa"
constexpr int TN_STORE_LAYOUT = 1;

typedef enum tn_file_state {
    TN_FILE_INACCESSIBLE,
    TN_FILE_EMPTY,
    TN_FILE_VALID,        // according to its header
    TN_FILE_DAMAGED,      // a cache that is corrupt or has another layout
    TN_FILE_UNRECOGNIZED, // named like a cache, but with no SQLite header
    TN_FILE_FOREIGN
} tn_file_state;

typedef struct tn_store_file {
    sqlite3 *db; // must be closed in every state
    tn_file_state state;
    sqlite3_int64 size;
} tn_store_file;

tn_store_file tn_store_file_open(const char *path, bool may_create);

// Closes `file`, then renames it if it is TN_FILE_UNRECOGNIZED and otherwise deletes it.
bool tn_store_file_discard(tn_store_file *file);

#endif
