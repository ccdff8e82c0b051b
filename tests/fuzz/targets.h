// What is fuzzed. `make fuzz` searches with libFuzzer, and fuzz_test replays the kept inputs.
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stddef.h>
#include <stdint.h>

typedef struct fuzz_target {
    const char *name;
    void (*run)(const uint8_t *bytes, size_t size);
} fuzz_target;

// It ends with a row of null pointers.
extern const fuzz_target fuzz_targets[];

#endif
