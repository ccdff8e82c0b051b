// libFuzzer's way in. TENON_FUZZ names the target.
#include <stdlib.h>
#include <string.h>

#include "targets.h"
#include "tests/support/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);

static const fuzz_target *get_target() {
    static const fuzz_target *target = fuzz_targets;
    const char *name = getenv("TENON_FUZZ");
    while (name && target->name && strcmp(target->name, name) != 0) {
        target++;
    }
    if (!name || !target->name) {
        abort();
    }
    return target;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    get_target()->run(bytes, size);
    return 0;
}

// libFuzzer often inserts or erases bytes. That shifts a database's sections, and it won't open.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed) {
    random_state random = {seed};
    if (strcmp(get_target()->name, "database") != 0 || size < 4 ||
        draw_random_chance(&random, 15)) {
        return LLVMFuzzerMutate(bytes, size, max_size);
    }
    exercise_damage_word(bytes, size, draw_random_below(&random, (uint32_t)size / 4), &random);
    return size;
}
