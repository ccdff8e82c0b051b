#include "work.h"

#include <inttypes.h>
#include <stdio.h>

#include "answers.h"
#include "support.h"

#define STAT_DRAWS 12
#define SHAPE_DRAWS 6

// Prints a part's hash, adds it to `all` (or nullptr), and starts the next part.
static void end_part(digest *part, const char *name, digest *all) {
    printf("%s %s %016" PRIx64 "\n", all != nullptr ? "golden" : "build", name, part->hash);
    if (all != nullptr) {
        digest_integer(all, part->hash);
    }
    part->hash = DIGEST_START;
}

static void print_samples(digest *part, const tenon_db *db) {
    digest all = {DIGEST_START, false}, snapshots = *part;
    digest_mathematics(part);
    end_part(part, "mathematics", &all);
    digest_number_text(part);
    end_part(part, "number-text", &all);
    digest_stats(part, db, STAT_DRAWS);
    end_part(part, "stats", &all);
    digest_catalog(part, db);
    end_part(part, "catalogue", &all);
    digest_shapes(part, db, SHAPE_DRAWS);
    end_part(part, "shapes", &all);
    digest_scenes(part, &snapshots, db);
    end_part(part, "scenes", &all);
    printf("golden all %016" PRIx64 "\n", all.hash);
    end_part(&snapshots, "snapshots", nullptr);
}

static void print_other_pack(digest *part, const tenon_db *db) {
    digest_stats(part, db, 1);
    digest_catalog(part, db);
    digest_shapes(part, db, 1);
    end_part(part, "other-pack", nullptr);
}

void print_digests(char *const *databases, int count, bool traces) {
    digest part = {DIGEST_START, traces};
    for (int i = 0; i < count; i++) {
        tenon_db *db;
        tenon_error error;
        if (tenon_db_load(databases[i], nullptr, &db, &error) != TENON_OK) {
            exit_with_error(databases[i], error.message);
        }
        (i == 0 ? print_samples : print_other_pack)(&part, db);
        digest_searches(&part, db);
        end_part(&part, "searches", nullptr);
        tenon_db_close(db);
    }
}
