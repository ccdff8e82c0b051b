// The workload for compiling: the same seeded items as YAML, as KeyValues and as JSON for flatc.
#ifndef TN_TESTS_BENCH_CATALOG_H
#define TN_TESTS_BENCH_CATALOG_H

#include "workload.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CATALOGUE_TAGS = 48,  // named tag_0, tag_1…
    CATALOGUE_KINDS = 32, // named kind_0, kind_1…
    ITEM_TAGS = 2,
    ITEM_STATS = 6,
    ITEM_POINTS = 2,
    ITEM_MODIFIERS = 3,
    ITEMS_PER_FILE = 500
};

typedef struct catalog {
    const char *directory;        // holds the other three
    const char *yaml, *keyvalues; // directories
    const char *json;             // a file, named items.json
} catalog;

// The items are named item_0, item_1…
catalog catalog_write(uint32_t item_count);

#ifdef __cplusplus
}
#endif

#endif
