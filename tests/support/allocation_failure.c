#include "allocation_failure.h"

#include "fixture.h"

void compile_with_each_failure(const char *source) {
    fixture *reference = fixture_from_path(source);
    size_t expected_size = 0;
    const void *expected = tenon_build_output(reference->build, &expected_size);
    tracked_memory memory;
    size_t failing_request = 0;
    do {
        tracked_memory_start(&memory, ++failing_request);
        tenon_build_options options = {.size = sizeof options,
                                       .source_count = 1,
                                       .sources = &source,
                                       .threads = 1,
                                       .allocator = &memory.allocator};
        tenon_build *build = nullptr;
        tenon_status status = tenon_compile(&options, &build, nullptr);
        if (status == TENON_OUT_OF_MEMORY && has_allocation_failed(&memory)) {
            assert_null(build);
        } else {
            size_t size = 0;
            fixture_print_diagnostics(build);
            assert_ok(status);
            const void *bytes = tenon_build_output(build, &size);
            assert_int_equal(size, expected_size);
            assert_memory_equal(bytes, expected, size);
        }
        tenon_build_destroy(build);
        assert_int_equal(memory.live_blocks, 0);
    } while (has_allocation_failed(&memory));
    assert_true(failing_request > 2);
    fixture_destroy(reference);
}
