// A large YAML file is read in parts, and must give what reading it whole does.
#include <stdio.h>

#include "compiler/read/yaml/yaml.h"
#include "tests/support/reading.h"
#include "tests/support/workspace.h"

// A file is `start`, then `middle` until it is large enough to be cut, then `end`.
typedef struct large_file {
    const char *start;
    const char *middle; // a format for a number
    const char *end;
} large_file;

#define FILLER "a long stretch of text, so that the file is large without having many nodes at all"

static const large_file FILES[] = {
    {"# é\nitems:\n", "  é%u:\n    label: 剣 " FILLER " é\n    tags: [a, b]\n", "stats:\n  a: {}"},
    {"---\n", "s%u:\n  a: 1\n  \"b\": |+\n    " FILLER "\n\n  c:\n  - " FILLER "\n", ""},
    {"items:\n", "  i%u: &a {label: " FILLER "}\n  j: {<<: *a}\n", ""},
    {"items:\n  first: &a {}\n", "  i%u: " FILLER "\n", "  last: *a\n"},
    {"items:\n  <<: {last: 1}\n", "  i%u: " FILLER "\n", "  last: 2\n"},
    {"items:\n  a: \"\n", "  i%u: " FILLER "\n", "  \"\n"},
    {"items: |\n", "  i%u: " FILLER "\n", ""},
    {"items:\n  {a: 1}\n", "# %u" FILLER "\n", "  b: 2\n"},
    {"a: &a\n  b: 1\nitems: *a\n", "# %u" FILLER "\n", "  b: 2\n"},
    {"items:\n  a: 1\n...\n", "# %u" FILLER "\n", "  b: 2\n"},
    {"a:\n  b: 1\nitems:\n    c: 1\n", "# %u" FILLER "\n", "  b: 2\n"},
    {"", "---\nitems:\n  i%u: " FILLER "\n", ""},
    {"items:\n", "  i%u: " FILLER "\n", "  color: #ff8800\n"},
};

static void write_large(const large_file *file) {
    FILE *out = open_file("large.yaml", "w");
    fputs(file->start, out);
    for (unsigned i = 0; (size_t)ftell(out) < TN_YAML_MIN_CHUNKS * TN_YAML_CHUNK_SIZE; i++) {
        fprintf(out, file->middle, i);
    }
    fputs(file->end, out);
    assert_int_equal(fclose(out), 0);
}

static void assert_same_tree(const tn_node *a, const tn_node *b) {
    assert_true(a->kind == b->kind && a->flags == b->flags && a->length == b->length);
    assert_true(a->location == b->location && a->key_location == b->key_location);
    assert_true(tn_text_equals(tn_get_node_key(a), tn_get_node_key(b)));
    if (a->kind == TN_SCALAR) {
        assert_true(tn_text_equals(tn_get_node_text(a), tn_get_node_text(b)));
    }
    for (uint32_t i = 0; a->kind != TN_SCALAR && i < a->length; i++) {
        assert_same_tree(&a->children[i], &b->children[i]);
    }
}

static void test_ignores_thread_count(void **state) {
    reading_bench *bench = *state;
    for (size_t i = 0; i < TN_COUNT_OF(FILES); i++) {
        write_large(&FILES[i]);
        bench->options.threads = 1;
        tn_reading whole = reading_run(bench, "large.yaml");
        const char *report = reading_report(bench, whole.sources);
        bench->options.threads = 3;
        tn_reading parts = reading_run(bench, "large.yaml");
        assert_string_equal(reading_report(bench, parts.sources), report);
        assert_int_equal(parts.documents.count, whole.documents.count);
        for (uint32_t j = 0; j < whole.documents.count; j++) {
            assert_same_tree(&parts.documents.data[j].root, &whole.documents.data[j].root);
        }
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, reading_set_up, reading_tear_down)

int main() {
    const struct CMUnitTest tests[] = {TEST(test_ignores_thread_count)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
