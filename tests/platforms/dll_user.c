// Loads the samples through the DLL, from a path that no code page of Windows holds.
#include <stdio.h>
#include <tenon/tenon.h>

int main(void) {
    tenon_db *db;
    tenon_error error;
    if (tenon_db_load("é剣🗡.tenon", NULL, &db, &error) != TENON_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    uint32_t last = tenon_item_count(db) - 1;
    uint32_t found = tenon_find_item(db, tenon_item_name(db, last));
    tenon_db_close(db);
    return found != last;
}
