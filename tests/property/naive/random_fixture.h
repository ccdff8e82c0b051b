// One random pack, loaded by both Tenon and the naive model. Each edit is applied to both.
#ifndef TN_TESTS_PROPERTY_NAIVE_RANDOM_FIXTURE_H
#define TN_TESTS_PROPERTY_NAIVE_RANDOM_FIXTURE_H

#include "tests/support/fixture.h"
#include "tree.h"

typedef struct random_fixture {
    uint64_t seed;
    random_state random;
    naive_pack pack;
    char *yaml;
    fixture *f;
    uint32_t stat_ids[STATS], item_ids[ITEMS];
    naive_tree tree, spare; // what the fixture's two assemblies should hold
    double level;           // and its context
    bool alert;
    unsigned rejection_reasons; // every reason that has occurred
} random_fixture;

random_fixture *create_random_fixture(uint64_t seed);
void destroy_random_fixture(random_fixture *t);

// Resets the assembly and applies random edits. Fails unless Tenon accepts and rejects the same
// edits as the naive model.
void build_random_assembly(random_fixture *t);

// Swaps two parts within one counted point, and returns their parent; NOTHING if there are none.
int permute_random_assembly(random_fixture *t);

naive_value read_fixture_value(const tenon_value *value);

// Fails the test, and prints all that is needed to repeat it.
[[gnu::format(printf, 2, 3)]] void fail_random_fixture(const random_fixture *t, const char *format,
                                                       ...);

#endif
