// The interface to the cache's storage. cache.mk selects the implementation.
//
// No function here can fail a build: a failed read is a miss, and a failed write is discarded. None
// allocates from an arena, so no longjmp leaves a lock held.
#ifndef TN_COMPILER_CACHE_STORE_H
#define TN_COMPILER_CACHE_STORE_H

#include "runtime/base/text.h"

// Rows that the latest build did not use are retained, newest first, within both limits.
#define TN_STORE_MAX_UNUSED_BYTES ((int64_t)128 << 20)
constexpr int TN_STORE_MAX_UNUSED_AGE = 1000;

typedef struct tn_store tn_store;

typedef struct tn_row {
    struct tn_row *next;
    uint64_t key;
    uint64_t checksum;
    tn_text bytes; // only `length` is set for a row that is already stored
} tn_row;

// Does not create the file. On failure, returns nullptr and sets `*error`.
tn_store *tn_store_open(const char *path, const char **error);
void tn_store_close(tn_store *store);

// Whether the file had a cache's header when the store was opened.
bool tn_store_has_valid_header(const tn_store *store);

// These two are thread-safe. tn_store_find sets the checksum and length of `row`.
bool tn_store_find(tn_store *store, tn_row *row);
bool tn_store_read(tn_store *store, const tn_row *row, void *bytes);

// In one transaction, inserts the new rows, marks all `rows` as used and evicts the oldest others.
// Returns nullptr, or a static message for the user that can follow the cache's path.
const char *tn_store_save(tn_store *store, const tn_row *rows);

#endif
