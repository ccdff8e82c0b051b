// Replays the inputs that once made a fuzz target fail.
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "targets.h"
#include "tests/support/fixture.h"
#include "tests/support/workspace.h"

static void replay_input(const fuzz_target *target, const char *path) {
    static uint8_t bytes[1 << 16];
    FILE *file = open_file(path, "rb");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_true(feof(file));
    assert_int_equal(fclose(file), 0);
    print_message("%s\n", path);
    target->run(bytes, size);
}

static void test_replays_kept_inputs(void **) {
    static const char KEPT[] = "tests/fuzz/kept/";
    glob_t found;
    assert_int_equal(glob("tests/fuzz/kept/*/*", 0, nullptr, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *directory = found.gl_pathv[i] + strlen(KEPT);
        const fuzz_target *target = fuzz_targets;
        while (target->name && strncmp(directory, target->name, strcspn(directory, "/")) != 0) {
            target++;
        }
        assert_non_null(target->name);
        replay_input(target, found.gl_pathv[i]);
    }
    globfree(&found);
}

static void test_accepts_empty_input(void **) {
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        target->run((const uint8_t *)"", 0);
    }
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_replays_kept_inputs),
                                       cmocka_unit_test(test_accepts_empty_input)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
