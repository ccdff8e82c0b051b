// Merges a rifle and prints its damage. Usage: first DATABASE
#include <stdio.h>
#include <tenon/tenon.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: first DATABASE\n", stderr);
        return 2;
    }
    tenon_db *db = NULL;
    tenon_assembly *rifle = NULL;
    tenon_outcome *outcome = NULL;
    tenon_error error = {TENON_OK, ""};
    double damage = 0;

    // Each call returns TENON_OK, which is 0, or the reason why it failed.
    tenon_status status = tenon_db_load(argv[1], NULL, &db, &error);
    status = status ? status : tenon_assembly_create(db, NULL, &rifle);
    status = status ? status : tenon_outcome_create(db, NULL, &outcome);
    status = status ? status : tenon_assembly_parse(rifle, "rifle+coil_barrel+scope", &error);
    status = status ? status : tenon_resolve(outcome, rifle, NULL, &error);
    if (status == TENON_OK) {
        status = tenon_read_number(outcome, TENON_ROOT, tenon_find_stat(db, "damage"), &damage);
    }

    if (status == TENON_OK) {
        printf("damage: %g\n", damage);
    } else {
        fprintf(stderr, "%s %s\n", tenon_status_name(status), error.message);
    }
    tenon_outcome_destroy(outcome);
    tenon_assembly_destroy(rifle);
    tenon_db_close(db);
    return status != TENON_OK;
}
