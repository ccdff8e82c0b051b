// Memory: none once warm, a status when there is none, and all of it given back.
#include <string.h>

#include "tests/support/allocation_failure.h"
#include "tests/support/fixture.h"

#define LOADED_RIFLE                                                                               \
    "rifle+coil_barrel+silencer+rangefinder+scope+engraving=mine+damage_types=burn+barrel.wear=0." \
    "5"

static void create_all(fixture *f, const tenon_allocator *allocator) {
    assert_ok(tenon_assembly_create(f->db, allocator, &f->assembly));
    assert_ok(tenon_assembly_create(f->db, allocator, &f->spare));
    assert_ok(tenon_context_create(f->db, allocator, &f->context));
    assert_ok(tenon_outcome_create(f->db, allocator, &f->outcome));
}

// Any of them may be nullptr.
static void destroy_all(fixture *f) {
    tenon_fusion_destroy(f->fusion);
    tenon_outcome_destroy(f->outcome);
    tenon_context_destroy(f->context);
    tenon_assembly_destroy(f->spare);
    tenon_assembly_destroy(f->assembly);
}

// What a game does each frame.
static void play_frame(fixture *f, int frame) {
    assert_ok(
        tenon_context_set_number(f->context, tenon_find_variable(f->db, "upgrade"), frame % 3));
    assert_ok(tenon_own_set_number(f->assembly, 1, fixture_stat(f, "wear"), frame % 3 / 2.0));
    assert_ok(tenon_resolve_against(f->outcome, f->assembly, f->spare, f->context, nullptr));
    uint32_t count = 0;
    for (uint32_t part = 0; part < tenon_part_count(f->assembly); part++) {
        const uint32_t *stats = nullptr;
        assert_ok(tenon_stats_in_play(f->outcome, part, &stats, &count));
        for (uint32_t stat = 0; stat < tenon_stat_count(f->db); stat++) {
            tenon_value value;
            assert_ok(tenon_read(f->outcome, part, stat, &value));
            assert_ok(tenon_explain(f->outcome, part, stat, &count));
        }
    }
    assert_ok(tenon_problem_count(f->outcome, &count));
    assert_ok(tenon_outcome_effect_count(f->outcome, &count));
}

static void test_resolves_without_allocation_when_warm(void **state) {
    fixture f = {.db = ((fixture *)*state)->db};
    tracked_memory memory;
    tracked_memory_start(&memory, 0);
    create_all(&f, &memory.allocator);
    fixture_parse(f.assembly, LOADED_RIFLE);
    fixture_parse(f.spare, "soldier+rifle");
    size_t warm = 0;
    for (int frame = 0; frame < 300; frame++) {
        warm = frame == 3 ? memory.requests : warm;
        play_frame(&f, frame);
    }
    assert_true(warm > 0);
    assert_int_equal(memory.requests, warm);
    destroy_all(&f);
    assert_int_equal(memory.live_blocks, 0);
}

static void test_bounds_memory_of_replaced_values(void **state) {
    static uint64_t buffer[16384];
    fixture f = {.db = ((fixture *)*state)->db};
    tenon_allocator allocator;
    assert_ok(tenon_buffer_allocator(buffer, sizeof buffer, &allocator));
    create_all(&f, &allocator);
    fixture_parse(f.assembly, LOADED_RIFLE);
    for (int round = 0; round < 20000; round++) {
        tenon_value text = {.type = TENON_TEXT, .text = &"a text of changing length"[round % 20]};
        assert_ok(tenon_own_set(f.assembly, 1, fixture_stat(&f, "engraving"), &text));
        assert_ok(tenon_context_set(f.context, tenon_find_variable(f.db, "callsign"), &text));
        assert_ok(tenon_detach(f.assembly, 1, f.spare, nullptr));
        assert_ok(tenon_swap(f.assembly, TENON_ROOT, 0, f.spare, nullptr, nullptr));
    }
    play_frame(&f, 0);
    assert_near(fixture_number(&f, TENON_ROOT, "damage"), 30 + 5 - 2);
    destroy_all(&f);
}

static void test_keeps_buffer_allocator_in_bounds(void **) {
    uint64_t storage[64];
    char *start = (char *)storage + 1;
    char *end = (char *)storage + sizeof storage;
    tenon_allocator a;
    assert_int_not_equal(tenon_buffer_allocator(start, 1, &a), TENON_OK);
    assert_ok(tenon_buffer_allocator(start, (size_t)(end - start), &a));
    char *first = a.reallocate(a.context, nullptr, 0, 5);
    char *second = a.reallocate(a.context, nullptr, 0, 8);
    assert_true(first >= start && second >= first + 5);
    assert_int_equal(((uintptr_t)first | (uintptr_t)second) % 8, 0);
    memcpy(first, "kept", 5);

    assert_null(a.reallocate(a.context, second, 8, 0));
    assert_ptr_equal(a.reallocate(a.context, nullptr, 0, 8), second);
    assert_null(a.reallocate(a.context, first, 5, sizeof storage));
    assert_null(a.reallocate(a.context, nullptr, 0, SIZE_MAX));
    assert_string_equal(a.reallocate(a.context, first, 5, 40), "kept");
    for (char *block; (block = a.reallocate(a.context, nullptr, 0, 24));) {
        assert_true(block + 24 <= end);
    }
}

// ---- Failing each allocation in turn ----

// All that a failed call must leave alone.
typedef struct snapshot {
    assembly_text assembly, spare, resolved, made;
    char variables[2][64];
} snapshot;

static void take_snapshot(const fixture *f, snapshot *s) {
    const tenon_assembly *sources[] = {f->assembly, f->spare,
                                       f->outcome ? tenon_outcome_assembly(f->outcome) : nullptr,
                                       f->fusion ? tenon_fusion_made(f->fusion, 0) : nullptr};
    assembly_text *texts[] = {&s->assembly, &s->spare, &s->resolved, &s->made};
    for (int i = 0; i < 4; i++) {
        *texts[i] = sources[i] ? fixture_text(sources[i]) : (assembly_text){""};
    }
    memset(s->variables, 0, sizeof s->variables);
    for (int i = 0; f->context && i < 2; i++) {
        tenon_value value;
        uint32_t variable = tenon_find_variable(f->db, i ? "weather" : "callsign");
        assert_ok(tenon_context_get(f->context, variable, &value));
        assert_ok(
            tenon_value_format(f->db, &value, s->variables[i], sizeof *s->variables, nullptr));
    }
}

static void assert_same(const snapshot *a, const snapshot *b) {
    assert_string_equal(a->assembly.chars, b->assembly.chars);
    assert_string_equal(a->spare.chars, b->spare.chars);
    assert_string_equal(a->resolved.chars, b->resolved.chars);
    assert_string_equal(a->made.chars, b->made.chars);
    assert_memory_equal(a->variables, b->variables, sizeof a->variables);
}

static bool is_out_of_memory(const fixture *f, const snapshot *before, tenon_status status) {
    if (status != TENON_OUT_OF_MEMORY) {
        assert_ok(status);
        return false;
    }
    snapshot after;
    take_snapshot(f, &after);
    assert_same(before, &after);
    return true;
}

// Only one allocation fails, so a call that returned TENON_OUT_OF_MEMORY must succeed on retry.
#define PERSIST(f, call)                                                                           \
    do {                                                                                           \
        snapshot before;                                                                           \
        take_snapshot(f, &before);                                                                 \
        if (is_out_of_memory(f, &before, call)) {                                                  \
            assert_ok(call);                                                                       \
        }                                                                                          \
    } while (0)

static void create_persistently(fixture *f, const tenon_build *build, const tenon_allocator *a) {
    size_t size = 0;
    const void *bytes = tenon_build_output(build, &size);
    PERSIST(f, tenon_db_open(bytes, size, a, &f->db, nullptr));
    PERSIST(f, tenon_assembly_create(f->db, a, &f->assembly));
    PERSIST(f, tenon_assembly_create(f->db, a, &f->spare));
    PERSIST(f, tenon_context_create(f->db, a, &f->context));
    PERSIST(f, tenon_outcome_create(f->db, a, &f->outcome));
    PERSIST(f, tenon_fusion_create(f->db, a, &f->fusion));
}

static void edit_with_retries(fixture *f) {
    uint32_t dropped = 0;
    tenon_value text = {.type = TENON_TEXT, .text = "a text that is long enough to need room"};
    PERSIST(f, tenon_assembly_start(f->assembly, fixture_item(f, "link"), nullptr));
    for (uint32_t part = 0; part < 12; part++) {
        PERSIST(f, tenon_attach(f->assembly, part, 0, fixture_item(f, "link"), nullptr));
        PERSIST(f, tenon_own_set(f->assembly, part, fixture_stat(f, "engraving"), &text));
    }
    PERSIST(f, tenon_detach(f->assembly, 4, f->spare, nullptr));
    PERSIST(f, tenon_swap(f->spare, TENON_ROOT, 1, f->assembly, f->assembly, nullptr));
    PERSIST(f, tenon_assembly_copy(f->assembly, f->spare, TENON_ROOT));
    PERSIST(f,
            tenon_assembly_load(f->assembly, LOADED_RIFLE "+laser", nullptr, 0, &dropped, nullptr));
    assert_int_equal(dropped, 1);
    PERSIST(f, tenon_roll(f->assembly, TENON_ROOT, 1));
    PERSIST(f, tenon_assembly_parse(f->spare, "soldier+rifle+health=330", nullptr));
    tenon_assembly *removed = nullptr;
    assert_ok(tenon_assembly_create(f->db, nullptr, &removed));
    PERSIST(f, tenon_attach_or_swap(f->spare, fixture_item(f, "coil_barrel"), removed, nullptr,
                                    nullptr));
    tenon_assembly_destroy(removed);
    PERSIST(f, tenon_context_parse(f->context, "weather=rain,fog", nullptr));
    PERSIST(f, tenon_context_set(f->context, tenon_find_variable(f->db, "callsign"), &text));
}

static void resolve_persistently(fixture *f) {
    tenon_value value;
    const uint32_t *stats = nullptr;
    uint32_t count = 0;
    PERSIST(f, tenon_resolve(f->outcome, f->spare, nullptr, nullptr));
    PERSIST(f, tenon_resolve_against(f->outcome, f->assembly, f->spare, f->context, nullptr));
    PERSIST(f, tenon_read(f->outcome, 0, fixture_stat(f, "time_to_kill"), &value));
    assert_near(value.number, 330.0 / (33 * 4));
    PERSIST(f, tenon_read(f->outcome, 0, fixture_stat(f, "damage_types"), &value));
    assert_int_equal(value.member_count, 2);
    PERSIST(f, tenon_explain(f->outcome, 0, fixture_stat(f, "aim_cone"), &count));
    assert_true(count >= 3);
    PERSIST(f, tenon_stats_in_play(f->outcome, 0, &stats, &count));
    assert_true(count >= 9);
    PERSIST(f, tenon_problem_count(f->outcome, &count));
    assert_int_equal(count, 1);
    PERSIST(f, tenon_outcome_effect_count(f->outcome, &count));
    assert_int_equal(count, 1);
}

static void fuse_with_retries(fixture *f) {
    const tenon_assembly *inputs[] = {f->assembly, f->spare};
    const uint32_t *recipes = nullptr;
    uint32_t count = 0;
    PERSIST(f, tenon_assembly_parse(f->spare, "rag", nullptr));
    PERSIST(f, tenon_fusion_options(f->fusion, inputs, 2, f->context, &recipes, &count));
    assert_int_equal(count, 1);
    PERSIST(f, tenon_fuse(f->fusion, inputs, 2, f->context, nullptr));
    PERSIST(f, tenon_assembly_parse(f->spare, "rag+value=7", nullptr));
    PERSIST(f, tenon_fuse(f->fusion, inputs, 2, f->context, nullptr));
    assert_int_equal(tenon_fusion_returned_count(f->fusion), 2);
}

static void test_survives_runtime_allocation_failures(void **state) {
    snapshot expected;
    snapshot got;
    tracked_memory memory;
    size_t failing_request = 0;
    do {
        fixture f = {};
        tracked_memory_start(&memory, failing_request);
        create_persistently(&f, ((fixture *)*state)->build, &memory.allocator);
        edit_with_retries(&f);
        resolve_persistently(&f);
        fuse_with_retries(&f);
        take_snapshot(&f, failing_request == 0 ? &expected : &got);
        assert_same(&expected, failing_request == 0 ? &expected : &got);
        destroy_all(&f);
        tenon_db_close(f.db);
        assert_int_equal(memory.live_blocks, 0);
    } while (failing_request++ == 0 || has_allocation_failed(&memory));
    assert_true(failing_request > 10);
}

static void test_survives_compiler_allocation_failures(void **) {
    compile_with_each_failure(FIXTURE_PACK);
    compile_with_each_failure("data");
}

int main() {
    const struct CMUnitTest tests[] = {
        fixture_test(test_resolves_without_allocation_when_warm),
        fixture_test(test_bounds_memory_of_replaced_values),
        cmocka_unit_test(test_keeps_buffer_allocator_in_bounds),
        fixture_test(test_survives_runtime_allocation_failures),
        cmocka_unit_test(test_survives_compiler_allocation_failures),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
