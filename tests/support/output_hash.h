// A hash of all the runtime's results for a database: equal hashes mean equal results.
#ifndef TN_TESTS_SUPPORT_OUTPUT_HASH_H
#define TN_TESTS_SUPPORT_OUTPUT_HASH_H

#include <tenon/tenon.h>

// Makes no call to cmocka, so any thread may call it. 0 if a call failed.
uint64_t compute_output_hash(const tenon_db *db);

#endif
