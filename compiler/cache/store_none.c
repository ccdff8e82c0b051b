// The implementation of store.h for a compiler that is built without SQLite.
#include "store.h"

tn_store *tn_store_open(const char *, const char **error) {
    *error = "is not used: this compiler was built without SQLite";
    return nullptr;
}

void tn_store_close(tn_store *) {
}

bool tn_store_has_valid_header(const tn_store *) {
    return false;
}

bool tn_store_find(tn_store *, tn_row *) {
    return false;
}

bool tn_store_read(tn_store *, const tn_row *, void *) {
    return false;
}

const char *tn_store_save(tn_store *, const tn_row *) {
    return nullptr;
}
