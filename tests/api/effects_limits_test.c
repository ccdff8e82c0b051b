// Scripts and snapshots that try to take more memory or time than a runner's capacities give.
#include <stdio.h>
#include <stdlib.h>

#include "runtime/effects/runner.h"
#include "tests/support/exercise.h"
#include "tests/support/fixture.h"

enum {
    COROUTINES = 200,
    LARGEST_COROUTINE = 256 * sizeof(double)
};

// Item `it`, whose one effect is `main`, in a runner whose memory is counted.
typedef struct effects_fixture {
    fixture *f;
    tenon_runner *runner;
    size_t bytes, max_bytes;
    char *yaml; // open as `out` until start_fixture
    size_t yaml_size;
    FILE *out;
} effects_fixture;

static void *reallocate_counting(void *context, void *memory, size_t old_size, size_t new_size) {
    effects_fixture *t = context;
    t->bytes += new_size - old_size;
    t->max_bytes = t->bytes > t->max_bytes ? t->bytes : t->max_bytes;
    if (new_size == 0) {
        free(memory);
        return nullptr;
    }
    return realloc(memory, new_size);
}

// The script goes on in `t->out`.
static void begin_script(effects_fixture *t) {
    *t = (effects_fixture){};
    t->out = open_memstream(&t->yaml, &t->yaml_size);
    fputs("items: {it: {stats: {effects: [main]}}}\neffects:\n puff: {}\n main:\n  script: |\n",
          t->out);
}

static void write_locals(const effects_fixture *t, int count) {
    for (int i = 0; i < count; i++) {
        fprintf(t->out, "   var v%d = 0\n", i);
    }
}

static void start_fixture(effects_fixture *t) {
    tenon_allocator allocator = {sizeof allocator, reallocate_counting, t};
    tenon_runner_options options = {.size = sizeof options, .max_coroutines = COROUTINES};
    uint32_t actor;
    fclose(t->out);
    t->f = fixture_from_yaml(t->yaml);
    fixture_parse(t->f->assembly, "it");
    assert_ok(tenon_runner_create(t->f->db, &options, &allocator, &t->runner));
    assert_ok(tenon_actor_add(t->runner, t->f->assembly, nullptr, &actor));
}

static void destroy_fixture(effects_fixture *t) {
    tenon_runner_destroy(t->runner);
    fixture_destroy(t->f);
    free(t->yaml);
}

// Gives how many commands of a kind there were.
static int run_ticks(const effects_fixture *t, int count, tenon_command_kind kind) {
    int found = 0;
    for (int tick = 0; tick < count; tick++) {
        assert_ok(tenon_tick(t->runner, 0.25));
        tenon_command command = {.size = sizeof command};
        for (uint32_t i = 0; tenon_command_get(t->runner, i, &command) == TENON_OK; i++) {
            found += command.kind == kind;
        }
    }
    return found;
}

// ---- Scripts ----

// Only the last `enter` is alive to go on, and never more than two at once.
static void test_frees_cancelled_coroutines(void **) {
    effects_fixture t;
    begin_script(&t);
    fputs("   on start yield\n   for i = 1, 2000 do goto a end end\n"
          "   state a on enter yield\n   emit alive\n",
          t.out);
    write_locals(&t, 250);
    fputs("   end end\n", t.out);
    start_fixture(&t);
    assert_int_equal(run_ticks(&t, 3, TENON_COMMAND_EMIT), 1);
    assert_in_range(t.max_bytes, 1, 50 * LARGEST_COROUTINE);
    destroy_fixture(&t);
}

// Forty piles would take over thirty times as much as one.
static void test_reuses_coroutine_memory(void **) {
    effects_fixture t;
    begin_script(&t);
    for (int size = 200; size < 240; size++) {
        fprintf(t.out,
                "   state s%d\n   on enter for i = 1, %d do send self pile end\n"
                "   yield\n   emit piled\n   goto s%d end\n   on pile wait 100\n",
                size, COROUTINES - 1, size + 1);
        write_locals(&t, size);
        fputs("   end end\n", t.out);
    }
    fputs("   state s240 end\n", t.out);
    start_fixture(&t);
    assert_int_equal(run_ticks(&t, 41, TENON_COMMAND_EMIT), 40);
    assert_in_range(t.max_bytes, 1, 5 * COROUTINES * LARGEST_COROUTINE);
    destroy_fixture(&t);
}

// The loop's own instructions are far within a resume's steps, but not a thousand times 2,000
// stats.
static int count_faults_of_stat_tree(const char *before_each_read) {
    effects_fixture t;
    begin_script(&t);
    fprintf(t.out, "   on start for i = 1, 1000 do\n   %s\n   var x = s1 end end\n",
            before_each_read);
    fputs("stats:\n heat: {state: true}\n", t.out);
    for (int i = 1; i < 1000; i++) {
        fprintf(t.out, " s%d: {formula: s%d + s%d}\n s%d: {formula: heat}\n", i, 2 * i, 2 * i + 1,
                1000 + i);
    }
    fputs(" s1000: {}\n", t.out);
    start_fixture(&t);
    int faults = run_ticks(&t, 1, TENON_COMMAND_FAULT);
    destroy_fixture(&t);
    return faults;
}

static void test_charges_steps_for_reevaluation(void **) {
    assert_int_equal(count_faults_of_stat_tree(""), 0);
    assert_int_equal(count_faults_of_stat_tree("heat = i"), 1);
}

// Each write moves the whole text: 10,000 words, a thousand times.
static void test_charges_steps_for_writing_text(void **) {
    static const int LENGTHS[] = {10, 40000};
    for (int faults = 0; faults < 2; faults++) {
        effects_fixture t;
        begin_script(&t);
        fprintf(t.out, "   on start for i = 1, 1000 do note = '%0*d' end end\n", LENGTHS[faults],
                0);
        fputs("stats: {note: {type: text, state: true}}\n", t.out);
        start_fixture(&t);
        assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_FAULT), faults);
        destroy_fixture(&t);
    }
}

// Each comparison goes through the whole text: 625 steps, a thousand times.
static void test_charges_steps_for_comparing_text(void **) {
    static const int LENGTHS[] = {10, 40000};
    for (int faults = 0; faults < 2; faults++) {
        effects_fixture t;
        begin_script(&t);
        fputs("   on start var a = note\n   for i = 1, 1000 do var same = a == a end end\n", t.out);
        fprintf(t.out, "stats: {note: {type: text, default: x%0*d}}\n", LENGTHS[faults], 0);
        start_fixture(&t);
        assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_FAULT), faults);
        destroy_fixture(&t);
    }
}

// The script reads one stat, whose formula takes two instructions for each term.
static void test_charges_steps_for_long_formula(void **) {
    static const int TERMS[] = {2, 1000};
    for (int faults = 0; faults < 2; faults++) {
        effects_fixture t;
        begin_script(&t);
        fputs("   on start for i = 1, 200 do heat = i\n   var x = sum end end\n"
              "stats: {heat: {state: true}, sum: {formula: heat",
              t.out);
        for (int term = 1; term < TERMS[faults]; term++) {
            fputs(" + heat", t.out);
        }
        fputs("}}\n", t.out);
        start_fixture(&t);
        assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_FAULT), faults);
        destroy_fixture(&t);
    }
}

// There are never more than 64 effects, so those that are kept share a bucket.
static void test_finds_effects_with_colliding_ids(void **) {
    enum {
        KEPT = 40,
        APART = 64
    };
    effects_fixture t;
    begin_script(&t);
    fprintf(t.out,
            "   on start for i = 1, %d do\n   var e = spawn puff\n"
            "   if i %% %d != 0 then stop e end end end\n",
            KEPT * APART, APART);
    start_fixture(&t);
    assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_FAULT), 0);
    bool has_stopped[KEPT] = {false};
    for (uint32_t round = 0; round < KEPT; round++) {
        uint32_t next = round * 17 % KEPT;
        assert_ok(tenon_effect_stop(t.runner, (next + 1) * APART));
        assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_STOP), 1);
        has_stopped[next] = true;
        for (uint32_t i = 0; i < KEPT; i++) {
            tenon_effect_status status = {.size = sizeof status};
            assert_status(tenon_effect_get(t.runner, (i + 1) * APART, &status),
                          has_stopped[i] ? TENON_BAD_ID : TENON_OK);
        }
    }
    destroy_fixture(&t);
}

// ---- Snapshots. To forge one, a test changes a runner's insides and saves it. ----

static tenon_status save_and_restore(effects_fixture *t) {
    size_t size;
    uint8_t *bytes = exercise_save(t->runner, &size);
    tenon_status status = tenon_runner_restore(t->runner, bytes, size, nullptr);
    free(bytes);
    return status;
}

// An expression that takes a register for each level.
static void write_nest(const effects_fixture *t, int depth, const char *innermost) {
    for (int level = 0; level < depth; level++) {
        fputs("heat + (", t->out);
    }
    fputs(innermost, t->out);
    for (int level = 0; level < depth; level++) {
        fputc(')', t->out);
    }
}

// The outcome of a runner that goes on has run other programs than that of a restored one, which
// must not show in the steps that a script pays. The chain of formulas needs many registers, and so
// does `wide`, which only the original has read.
static void test_charges_same_steps_after_restore(void **) {
    int64_t steps_left[2];
    for (int is_restored = 0; is_restored < 2; is_restored++) {
        effects_fixture t;
        begin_script(&t);
        fputs("   on start var w = wide\n   yield\n   heat = 1\n   var x = s0 end\n"
              "stats:\n heat: {state: true}\n s8: {formula: heat}\n wide: {formula: ",
              t.out);
        write_nest(&t, 100, "heat");
        for (int i = 0; i < 8; i++) {
            char next[16];
            snprintf(next, sizeof next, "s%d", i + 1);
            fprintf(t.out, "}\n s%d: {formula: ", i);
            write_nest(&t, 12, next);
        }
        fputs("}\n", t.out);
        start_fixture(&t);
        assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_FAULT), 0);
        assert_ok(is_restored ? save_and_restore(&t) : TENON_OK);
        assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_FAULT), 0);
        steps_left[is_restored] = t.runner->steps.remaining;
        destroy_fixture(&t);
    }
    assert_int_equal(steps_left[0], steps_left[1]);
}

// A snapshot spells the text with escapes, and so is longer than it.
static void test_uses_same_text_capacity_after_restore(void **) {
    uint8_t *bytes[2];
    size_t sizes[2];
    for (int is_restored = 0; is_restored < 2; is_restored++) {
        effects_fixture t;
        begin_script(&t);
        fputs("   on start note = 'a + b + c'\n   yield\n   var copy = note\n   wait 9 end\n"
              "stats: {note: {type: text, state: true}}\n",
              t.out);
        start_fixture(&t);
        assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_FAULT), 0);
        assert_ok(is_restored ? save_and_restore(&t) : TENON_OK);
        assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_FAULT), 0);
        bytes[is_restored] = exercise_save(t.runner, &sizes[is_restored]);
        destroy_fixture(&t);
    }
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);
    free(bytes[0]);
    free(bytes[1]);
}

static void start_flight(effects_fixture *t) {
    begin_script(t);
    fputs("   on start launch(vec(1, 0, 0)) end\n", t->out);
    start_fixture(t);
    assert_int_equal(run_ticks(t, 2, TENON_COMMAND_FAULT), 0);
    assert_ok(save_and_restore(t));
}

static void test_rejects_duplicate_projectile_in_snapshot(void **) {
    effects_fixture t;
    start_flight(&t);
    uint32_t flyer = t.runner->projectiles.data[0];
    assert_true(TN_APPEND(&t.runner->memory, t.runner->projectiles, flyer));
    assert_status(save_and_restore(&t), TENON_DAMAGED);
    destroy_fixture(&t);
}

static void test_prevents_clock_overflow_from_snapshot(void **) {
    effects_fixture t;
    start_flight(&t);
    t.runner->machine.time = 1e308;
    t.runner->time_error = -1e308;
    assert_status(save_and_restore(&t), TENON_DAMAGED);
    destroy_fixture(&t);
}

// An actor in use has four bytes for each stat, which would be 8,000 here.
static void test_allocates_no_stats_for_free_actors(void **) {
    enum {
        ACTORS = 100
    };
    effects_fixture t;
    begin_script(&t);
    fputs("   on start end\nstats:\n", t.out);
    for (int i = 0; i < 2000; i++) {
        fprintf(t.out, " s%d: {}\n", i);
    }
    start_fixture(&t);
    uint32_t actor;
    for (uint32_t i = 1; i < ACTORS; i++) {
        assert_ok(tenon_actor_add(t.runner, t.f->assembly, nullptr, &actor));
    }
    for (uint32_t i = 0; i < ACTORS; i++) {
        assert_ok(tenon_actor_remove(t.runner, i));
    }
    assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_SPAWN), 0);
    assert_ok(save_and_restore(&t));
    assert_in_range(t.bytes, 1, ACTORS * 1000);
    assert_ok(tenon_actor_add(t.runner, t.f->assembly, nullptr, &actor));
    assert_int_equal(run_ticks(&t, 1, TENON_COMMAND_SPAWN), 1);
    destroy_fixture(&t);
}

// The VM builds each union in the value heap before it reserves capacity for it.
static void test_round_trips_overflowed_value_heap(void **) {
    for (uint32_t bytes = 16; bytes < 80; bytes += 4) {
        fixture *f = fixture_from_yaml(
            "stats: {kinds: {type: flags, values: [a, b, c, d, e, f], default: [a, b, c]}}\n"
            "items: {it: {stats: {effects: [one, two, three]}}}\n"
            "effects:\n"
            " one: &wasteful {script: \"var x = kinds + ['d', 'e', 'f'] - ['a']\"}\n"
            " two: *wasteful\n"
            " three: *wasteful\n");
        effects_fixture t = {.f = f};
        tenon_runner_options options = {.size = sizeof options, .max_list_bytes = bytes};
        uint32_t actor;
        fixture_parse(f->assembly, "it");
        assert_ok(tenon_runner_create(f->db, &options, nullptr, &t.runner));
        assert_ok(tenon_actor_add(t.runner, f->assembly, nullptr, &actor));
        assert_true(run_ticks(&t, 1, TENON_COMMAND_FAULT) > 0);
        assert_ok(save_and_restore(&t));
        destroy_fixture(&t);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_frees_cancelled_coroutines),
        cmocka_unit_test(test_reuses_coroutine_memory),
        cmocka_unit_test(test_charges_steps_for_reevaluation),
        cmocka_unit_test(test_charges_steps_for_writing_text),
        cmocka_unit_test(test_charges_steps_for_comparing_text),
        cmocka_unit_test(test_charges_steps_for_long_formula),
        cmocka_unit_test(test_finds_effects_with_colliding_ids),
        cmocka_unit_test(test_charges_same_steps_after_restore),
        cmocka_unit_test(test_uses_same_text_capacity_after_restore),
        cmocka_unit_test(test_rejects_duplicate_projectile_in_snapshot),
        cmocka_unit_test(test_prevents_clock_overflow_from_snapshot),
        cmocka_unit_test(test_allocates_no_stats_for_free_actors),
        cmocka_unit_test(test_round_trips_overflowed_value_heap),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
