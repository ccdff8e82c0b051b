// The child process in which models are read, and the bytes that it sends back.
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "compiler/import/model_nodes.h"
#include "compiler/platform/subprocess.h"
#include "tests/support/workspace.h"

#define MIB ((size_t)1 << 20)

static tn_arena arena;

// Runs a child that is meant to end without a word.
static tn_exit_cause get_termination(void (*serve)(tn_child_context *self, const void *context)) {
    tn_child child;
    tn_message message;
    assert_true(tn_start_child(&child, serve, nullptr));
    tn_set_child_timeout(&child, (tn_resource_limits){.seconds = 2});
    assert_false(tn_receive_message(&child.channel, &arena, 4, &message));
    assert_false(child.channel.has_timed_out);
    return tn_terminate_child(&child);
}

static void send_reply(tn_child_context *self, const char *words) {
    tn_send_message(&self->channel, (tn_message){0, tn_make_text(words)});
}

static void crash(tn_child_context *self, const void *) {
    raise(SIGSEGV);
    send_reply(self, "ok");
}

static void ignore_signal(int) {
}

static void test_isolates_crash_from_host_handler(void **) {
    signal(SIGSEGV, ignore_signal); // cmocka puts its own back after each test
    assert_int_equal(get_termination(crash), TN_CHILD_CRASHED);
}

static void test_tolerates_host_reaping_children(void **) {
    signal(SIGCHLD, SIG_IGN);
    tn_exit_cause termination = get_termination(crash);
    signal(SIGCHLD, SIG_DFL);
    assert_int_equal(termination, TN_CHILD_CRASHED);
}

static void loop(tn_child_context *self, const void *) {
    tn_begin_task(self);
    tn_limit_task(self, (tn_resource_limits){0, 64 * MIB});
    for (;;) {
    }
}

static void test_stops_infinite_loop(void **) {
    assert_int_equal(get_termination(loop), TN_CHILD_TIMED_OUT);
}

// Sleeps without using CPU time, like a process blocked on a lock. Exits long after the timeout.
static void hang(tn_child_context *, const void *) {
    for (time_t end = time(nullptr) + 20; time(nullptr) < end;) {
        sleep(1);
    }
    abort();
}

// A parent that is killed leaves just this behind: a closed line, perhaps with a request in it.
static void test_ends_child_with_parent(void **) {
    tn_child child;
    int status = 0;
    assert_true(tn_start_child(&child, hang, nullptr));
    assert_true(tn_send_message(&child.channel, (tn_message){0, tn_make_text("model")}));
    close(child.channel.socket);
    assert_int_equal(waitpid(child.id, &status, 0), child.id);
    assert_true(WIFEXITED(status));
}

static void take_too_much(tn_child_context *self, const void *) {
    tn_begin_task(self);
    tn_limit_task(self, (tn_resource_limits){5, 64 * MIB});
    tn_arena_allocate(&self->arena, 48 * MIB);
    send_reply(self, "48");
    tn_arena_allocate(&self->arena, 48 * MIB);
    send_reply(self, "96");
}

static void test_limits_additional_memory(void **) {
    tn_arena_allocate(&arena, 128 * MIB);
    tn_child child;
    tn_message message;
    assert_true(tn_start_child(&child, take_too_much, nullptr));
    assert_true(tn_receive_message(&child.channel, &arena, 4, &message));
    assert_string_equal(message.bytes.data, "48");
    assert_false(tn_receive_message(&child.channel, &arena, 4, &message));
    tn_terminate_child(&child);
}

static void send_oversized_reply(tn_child_context *self, const void *) {
    send_reply(self, "12345");
}

static void test_rejects_oversized_reply(void **) {
    assert_int_equal(get_termination(send_oversized_reply), TN_CHILD_OUT_OF_MEMORY);
}

static void try_files(tn_child_context *self, const void *context) {
    bool has_file = fcntl(*(const int *)context, F_GETFD) >= 0 || open("Makefile", O_RDONLY) >= 0;
    send_reply(self, has_file ? "some" : "none");
}

static void test_closes_files_in_child(void **) {
    int first = open("Makefile", O_RDONLY);
    int file = fcntl(first, F_DUPFD, 20);
    assert_true(file >= 0);
    tn_child child;
    tn_message message;
    assert_true(tn_start_child(&child, try_files, &file));
    assert_true(tn_receive_message(&child.channel, &arena, 4, &message));
    assert_string_equal(message.bytes.data, "none");
    tn_terminate_child(&child);
    close(file);
    close(first);
}

static const char *unpack_copy(tn_text bytes, size_t changed, tn_scene *scene) {
    char *copy = malloc(bytes.length); // of the exact size, for AddressSanitizer
    assert_non_null(copy);
    memcpy(copy, bytes.data, bytes.length);
    if (changed < bytes.length) {
        copy[changed] = 0x7F;
    }
    *scene = (tn_scene){};
    const char *problem = tn_unpack_scene(&arena, (tn_text){copy, bytes.length}, scene);
    TN_EACH (const tn_scene_node, node, *scene) {
        assert_true(strlen(node->name) + strlen(node->mesh_name) <= strlen("armskin"));
        TN_EACH (const tn_edge, edge, node->edges) {
            assert_true(tn_vec3_is_finite(node->vertices.data[edge->from]));
            assert_true(tn_vec3_is_finite(node->vertices.data[edge->to]));
        }
    }
    free(copy);
    return problem;
}

static void test_handles_corrupt_scene(void **) {
    const tn_vec3 vertices[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    const tn_edge edges[] = {{0, 1}, {0, 2}};
    tn_scene_node node = {"arm", "skin", .vertices = {vertices, 3}, .edges = {edges, 2}};
    tn_text bytes = tn_pack_scene(&arena, (tn_scene){.data = &node, .count = 1});
    tn_scene scene;
    assert_null(unpack_copy(bytes, SIZE_MAX, &scene));
    assert_int_equal(scene.count, 1);
    for (size_t i = 1; i < bytes.length; i++) {
        assert_non_null(unpack_copy((tn_text){bytes.data, i}, SIZE_MAX, &scene));
        unpack_copy(bytes, i, &scene);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_isolates_crash_from_host_handler),
        cmocka_unit_test(test_tolerates_host_reaping_children),
        cmocka_unit_test(test_stops_infinite_loop),
        cmocka_unit_test(test_ends_child_with_parent),
        cmocka_unit_test(test_limits_additional_memory),
        cmocka_unit_test(test_rejects_oversized_reply),
        cmocka_unit_test(test_closes_files_in_child),
        cmocka_unit_test(test_handles_corrupt_scene),
    };
    tn_memory_init(&arena.memory, nullptr);
    int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    tn_arena_release(&arena);
    return failures;
}
