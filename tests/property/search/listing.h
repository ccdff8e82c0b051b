// Brute-force enumeration of the assemblies that extend a start assembly: every permutation of
// every choice is formatted as text, and the parser rejects the invalid ones.
#ifndef TN_TESTS_PROPERTY_SEARCH_LISTING_H
#define TN_TESTS_PROPERTY_SEARCH_LISTING_H

#include "tests/support/fixture.h"

enum {
    MAX_PINS = 6,
    MAX_PATH = 192
};

// What the start names at a path. Each pin's parent is the root or has a pin too.
typedef struct pin {
    char path[MAX_PATH];
    uint32_t item; // TENON_NONE for an emptied point
    bool has_own;  // the listing's `owns` give it a value
} pin;

typedef struct listed {
    char *text;
    char *key;           // equal where only the order within counted points differs
    bool is_self_nested; // it has an item beneath a copy of itself, which the start did not put
                         // there
} listed;

typedef struct listing {
    const fixture *f;
    uint32_t root;
    pin pins[MAX_PINS];
    uint32_t pin_count;
    const char *owns; // terms to put after each text
    const uint32_t *inventory;
    uint32_t inventory_count;
    uint32_t part_limit; // assemblies with more parts are not listed; 0 for no limit

    listed *data; // in order of key
    uint32_t count;
} listing;

// False, with nothing listed, if it would mean trying more than `max_tried`.
bool listing_fill(listing *all, uint32_t max_tried);
void listing_clear(listing *all);

#endif
