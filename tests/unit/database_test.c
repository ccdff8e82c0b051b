// Opening: a corrupt file is rejected, and any file that opens is safe to use. `make sanitize`
// detects out-of-bounds reads. To try more corruptions: database_test SEED COUNT
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/database/layout.h"
#include "tests/support/exercise.h"
#include "tests/support/fixture.h"
#include "tests/support/random.h"

static uint64_t seed = 1;
static uint64_t random_damages = 3000;

// On the heap and of exactly its size, so that AddressSanitizer sees a read past the end.
typedef struct image {
    uint8_t *bytes;
    size_t size;
} image;

static image copy_output(const fixture *f, size_t max_size) {
    size_t size = 0;
    const void *bytes = tenon_build_output(f->build, &size);
    image copy = {.size = size < max_size ? size : max_size};
    copy.bytes = calloc(copy.size + (copy.size == 0), 1);
    if (!copy.bytes) {
        abort();
    }
    memcpy(copy.bytes, bytes, copy.size);
    return copy;
}

static size_t get_output_size(const fixture *f) {
    size_t size = 0;
    assert_non_null(tenon_build_output(f->build, &size));
    return size;
}

// Frees the copy.
static tenon_error get_open_error(image copy) {
    tenon_db *db = nullptr;
    tenon_error error = {};
    tenon_status status = tenon_db_open(copy.bytes, copy.size, nullptr, &db, &error);
    free(copy.bytes);
    assert_in_range(status, TENON_NOT_A_DATABASE, TENON_DAMAGED);
    assert_status(error.status, status);
    assert_null(db);
    return error;
}

static void test_rejects_truncated_file(void **state) {
    for (size_t size = 0; size < get_output_size(*state); size++) {
        get_open_error(copy_output(*state, size));
    }
}

static void test_rejects_flipped_bit(void **state) {
    for (size_t bit = 0; bit < 8 * get_output_size(*state); bit++) {
        image copy = copy_output(*state, SIZE_MAX);
        copy.bytes[bit / 8] ^= (uint8_t)(1u << bit % 8);
        get_open_error(copy);
    }
}

static void test_names_cause_of_rejection(void **state) {
    image copy = copy_output(*state, SIZE_MAX);
    copy.bytes[1]++;
    assert_status(get_open_error(copy).status, TENON_NOT_A_DATABASE);

    copy = copy_output(*state, SIZE_MAX);
    copy.bytes[offsetof(tn_header, version)]++;
    tenon_error error = get_open_error(copy);
    assert_status(error.status, TENON_WRONG_VERSION);
    assert_non_null(strstr(error.message, "rebuild"));

    assert_status(get_open_error(copy_output(*state, get_output_size(*state) - 8)).status,
                  TENON_DAMAGED);

    size_t size = 0;
    const void *bytes = tenon_build_output(((fixture *)*state)->build, &size);
    char *shifted = test_malloc(size + 4);
    tenon_db *db = nullptr;
    memcpy(shifted + 4, bytes, size);
    assert_status(tenon_db_open(shifted + 4, size, nullptr, &db, nullptr), TENON_MISALIGNED);
    test_free(shifted);
}

static void test_loads_written_file(void **state) {
    fixture *f = *state;
    const char *path = BUILD_DIRECTORY "/database_test.tenon";
    tenon_db *db = nullptr;
    assert_ok(tenon_build_write(f->build, path, nullptr));
    tracked_memory memory;
    for (size_t failing_request = 1; !db; failing_request++) {
        tracked_memory_start(&memory, failing_request);
        tenon_status status = tenon_db_load(path, &memory.allocator, &db, nullptr);
        assert_status(status, has_allocation_failed(&memory) ? TENON_OUT_OF_MEMORY : TENON_OK);
        assert_true(db || memory.live_blocks == 0);
    }
    assert_int_equal(unlink(path), 0);
    assert_int_equal(tenon_db_checksum(db), tenon_db_checksum(f->db));
    tenon_db_close(db);
    assert_int_equal(memory.live_blocks, 0);
}

static void test_reports_load_errors(void **state) {
    const char *path = BUILD_DIRECTORY "/database_test.tenon";
    tenon_db *db = nullptr;
    tenon_error error;
    assert_status(tenon_db_load(path, nullptr, &db, &error), TENON_CANNOT_READ);
    assert_non_null(strstr(error.message, "no such file"));
    assert_status(tenon_db_load("tests", nullptr, &db, &error), TENON_CANNOT_READ);
    assert_non_null(strstr(error.message, "directory"));
    assert_status(tenon_db_load(FIXTURE_PACK, nullptr, &db, nullptr), TENON_NOT_A_DATABASE);

    // A file too large to be a database is not read. This one is sparse, and uses no disk space.
    tracked_memory memory;
    tracked_memory_start(&memory, 1);
    assert_ok(tenon_build_write(((fixture *)*state)->build, path, nullptr));
    assert_int_equal(truncate(path, (off_t)UINT32_MAX + 1), 0);
    tenon_status status = tenon_db_load(path, &memory.allocator, &db, nullptr);
    assert_int_equal(unlink(path), 0);
    assert_status(status, TENON_NOT_A_DATABASE);
}

// A union of two such sets could be as long as both, and so double with each instruction.
static void test_rejects_unsorted_set(void **) {
    fixture *f = fixture_from_yaml("stats: {s: {type: flags, values: [a, b], default: [a, b]}}");
    image copy = copy_output(f, SIZE_MAX);
    fixture_destroy(f);
    const tn_header *header = (const void *)copy.bytes;
    uint32_t *word = (void *)(copy.bytes + header->lists.offset);
    const uint32_t *end = word + header->lists.count;
    while (word < end && *word != tn_encode_list_head(TN_LIST_OF_MEMBERS, 2)) {
        word++;
    }
    assert_true(word < end);
    word[2] = word[1];
    assert_false(exercise_forged_database(copy.bytes, copy.size));
    free(copy.bytes);
}

// The search walks the points of one `count` side by side, and these two differ in all ways.
static void test_handles_forged_counted_points(void **) {
    fixture *f = fixture_from_yaml(
        "stats: {damage: {}}\n"
        "items:\n"
        "  gun: {points: {big: {}, small: {}}}\n"
        "  clip: {mounts: [big], modifiers: {damage: {add: 2}}}\n"
        "  rack: {mounts: [big], points: {rail: {count: 40}}, modifiers: {damage: {add: 100}}}\n"
        "  lamp: {mounts: [rail], unique: true, modifiers: {damage: {add: 10}}}\n"
        "  bead: {mounts: [small], modifiers: {damage: {add: 1}}}\n");
    image copy = copy_output(f, SIZE_MAX);
    const tn_header *header = (const void *)copy.bytes;
    tn_joint_rule *rules = (void *)(copy.bytes + header->joint_rules.offset);
    for (uint32_t i = 0; i < header->joint_rules.count; i++) {
        rules[i].flags |= TN_JOINT_REPEATS;
    }
    assert_true(exercise_forged_database(copy.bytes, copy.size));

    tenon_search_options options = {
        .size = sizeof options, .stat = fixture_stat(f, "damage"), .assembly = "gun"};
    tenon_db *db = nullptr;
    tenon_search *search = nullptr;
    double best = 0;
    assert_ok(tenon_db_open(copy.bytes, copy.size, nullptr, &db, nullptr));
    assert_ok(tenon_search_create(db, &options, nullptr, &search, nullptr));
    assert_ok(tenon_search_run(search, UINT64_MAX));
    assert_ok(tenon_search_result(search, 0, nullptr, &best));
    assert_near(best, 100 + 10 + 1);
    tenon_search_destroy(search);
    tenon_db_close(db);
    free(copy.bytes);
    fixture_destroy(f);
}

// Frees the copy.
static bool use_if_it_opens(image copy) {
    bool opened = exercise_forged_database(copy.bytes, copy.size);
    free(copy.bytes);
    return opened;
}

static void test_uses_any_opened_database_safely(void **state) {
    assert_true(use_if_it_opens(copy_output(*state, SIZE_MAX)));
    random_state random = {seed};
    uint32_t words = (uint32_t)get_output_size(*state) / 4;
    size_t opened = 0;
    // First each word in turn, and then two at random.
    for (size_t round = 0; round < words + random_damages; round++) {
        image copy = copy_output(*state, SIZE_MAX);
        exercise_damage_word(copy.bytes, copy.size,
                             round < words ? round : draw_random_below(&random, words), &random);
        if (round >= words) {
            exercise_damage_word(copy.bytes, copy.size, draw_random_below(&random, words), &random);
        }
        opened += use_if_it_opens(copy);
    }
    assert_in_range(opened, words / 10, (words + random_damages) * 9 / 10);
}

int main(int argc, char **argv) {
    if (argc == 3) {
        seed = strtoull(argv[1], nullptr, 10);
        random_damages = strtoull(argv[2], nullptr, 10);
    }
    const struct CMUnitTest tests[] = {
        fixture_test(test_rejects_truncated_file),
        fixture_test(test_rejects_flipped_bit),
        fixture_test(test_names_cause_of_rejection),
        fixture_test(test_loads_written_file),
        fixture_test(test_reports_load_errors),
        cmocka_unit_test(test_rejects_unsorted_set),
        cmocka_unit_test(test_handles_forged_counted_points),
        fixture_test(test_uses_any_opened_database_safely),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
