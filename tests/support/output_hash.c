#include "output_hash.h"

#include <string.h>

#include "runtime/base/hash.h"

typedef struct output_hasher {
    const tenon_db *db;
    tenon_assembly *assembly;
    tenon_assembly *removed;
    tenon_outcome *outcome;
    tenon_shape *shape;
    uint64_t hash;
    bool has_failed;
    char text[4096];
} output_hasher;

static bool succeeds(output_hasher *t, tenon_status status) {
    t->has_failed |= status != TENON_OK;
    return status == TENON_OK;
}

static void take_text(output_hasher *t, tenon_status status) {
    if (succeeds(t, status)) {
        t->hash = tn_hash(t->text, strlen(t->text), t->hash);
    }
}

static void take_description(output_hasher *t, uint32_t item) {
    tenon_line line = {.size = sizeof line};
    for (uint32_t cursor = 0; tenon_describe(t->db, item, nullptr, &cursor, &line) == TENON_OK;) {
        take_text(t, tenon_line_format(t->db, item, &line, t->text, sizeof t->text, nullptr));
    }
}

// With all that will go on it, by way of its own text.
static void take_assembly(output_hasher *t, uint32_t item) {
    succeeds(t, tenon_assembly_start(t->assembly, item, nullptr));
    for (uint32_t other = 0; other < tenon_item_count(t->db); other++) {
        tenon_attach_or_swap(t->assembly, other, t->removed, nullptr, nullptr);
    }
    succeeds(t, tenon_roll(t->assembly, TENON_ROOT, item));
    take_text(t, tenon_assembly_format(t->assembly, t->text, sizeof t->text, nullptr));
    succeeds(t, tenon_assembly_parse(t->assembly, t->text, nullptr));
    succeeds(t, tenon_resolve(t->outcome, t->assembly, nullptr, nullptr));
    for (uint32_t stat = 0; stat < tenon_stat_count(t->db); stat++) {
        tenon_value value;
        if (succeeds(t, tenon_read(t->outcome, TENON_ROOT, stat, &value))) {
            take_text(t, tenon_value_format(t->db, &value, t->text, sizeof t->text, nullptr));
        }
    }
    if (succeeds(t, tenon_shape_merge(t->shape, t->outcome, TENON_ROOT, nullptr))) {
        t->hash += tenon_shape_fingerprint(t->shape);
    }
}

uint64_t compute_output_hash(const tenon_db *db) {
    output_hasher t = {.db = db};
    bool is_ready = succeeds(&t, tenon_assembly_create(db, nullptr, &t.assembly)) &&
                    succeeds(&t, tenon_assembly_create(db, nullptr, &t.removed)) &&
                    succeeds(&t, tenon_outcome_create(db, nullptr, &t.outcome)) &&
                    succeeds(&t, tenon_shape_create(db, nullptr, &t.shape));
    for (uint32_t item = 0; is_ready && item < tenon_item_count(db); item++) {
        take_description(&t, item);
        take_assembly(&t, item);
    }
    tenon_shape_destroy(t.shape);
    tenon_outcome_destroy(t.outcome);
    tenon_assembly_destroy(t.removed);
    tenon_assembly_destroy(t.assembly);
    return t.has_failed ? 0 : t.hash;
}
