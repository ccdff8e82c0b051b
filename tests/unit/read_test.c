// Finding files, encodings, source locations within scalars, limits, threads and allocation
// failure.
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/reading.h"

static void assert_has(const char *text, const char *part) {
    if (!strstr(text, part)) {
        fail_with("expected '%s' in:\n%s", part, text);
    }
}

static const char *list_document_paths(reading_bench *bench, const char *sources) {
    tn_reading reading = reading_run(bench, sources);
    const char *text = reading_report(bench, reading.sources);
    TN_EACH (const tn_document, document, reading.documents) {
        text = tn_arena_format(&bench->arena, "%s%s ", text, document->source->path);
    }
    return text;
}

static const char *repeat_text(reading_bench *bench, const char *piece, size_t count) {
    size_t size = strlen(piece) * count;
    tn_writer writer = {tn_arena_allocate(&bench->arena, size + 1), size + 1, 0};
    for (size_t i = 0; i < count; i++) {
        tn_write(&writer, piece);
    }
    tn_writer_finish(&writer, nullptr);
    return writer.buffer;
}

static const char *read_as_json(reading_bench *bench, const char *name, const char *text) {
    reading_write(bench, name, text);
    return reading_json(bench, name);
}

static void write_mixed_directory(reading_bench *bench) {
    reading_write(bench, "d/z.YML", "a: &x {b: 1}\nc: {<<: *x}");
    reading_write(bench, "d/sub/m.Json", "{}");
    reading_write(bench, "d/b.kv", "#include a.vdf\n#include off.kv [$X360]\nb {}");
    reading_write(bench, "d/a.vdf", "a {}");
    reading_write(bench, "d/off.kv", "off {}");
    reading_write(bench, "d/item.qc", "$keyvalues { tenon { $include end.qc");
    reading_write(bench, "d/end.qc", "} } // tenon");
    reading_write(bench, "d/other.qc", "$modelname \"caf\xE9.mdl\"");
    reading_write(bench, "d/empty.yaml", "");
    reading_write(bench, "d/.hidden/h.yaml", "[");
    reading_write(bench, "d/x.scene.yaml", "[");
    reading_write(bench, "d/notes.txt", "n {}");
    assert_int_equal(symlink("..", "d/sub/loop"), 0);
}

static void test_discovers_each_file_once(void **state) {
    write_mixed_directory(*state);
    assert_string_equal(list_document_paths(*state, "d/"),
                        "d/b.kv d/item.qc d/sub/m.Json d/z.YML ");
    const char *all = "d/b.kv d/item.qc d/notes.txt d/sub/m.Json d/z.YML ";
    assert_string_equal(list_document_paths(*state, "./d/z.YML d/sub d d/notes.txt"), all);
    assert_string_equal(list_document_paths(*state, "d/notes.txt d d/sub ./d/z.YML"), all);
}

static void test_records_outermost_directory(void **state) {
    reading_write(*state, "d/sub/a.yaml", "a: 1");
    reading_write(*state, "dd.yaml", "a: 1");
    tn_reading reading = reading_run(*state, "d/sub dd.yaml d");
    assert_int_equal(reading.documents.count, 2);
    assert_string_equal(strrchr(reading.documents.data[0].directory, '/'), "/d");
    assert_null(reading.documents.data[1].directory);
}

static void test_reports_unreadable_files(void **state) {
    reading_write(*state, "bare/readme.md", "");
    reading_write(*state, "huge.kv", "");
    reading_write(*state, "cycle/a.kv", "#include b.kv");
    reading_write(*state, "cycle/b.kv", "#include a.kv");
    assert_int_equal(truncate("huge.kv", (off_t)TN_MAX_SOURCE_SIZE + 1), 0);
    assert_int_equal(mkfifo("pipe.yaml", 0600), 0);
    assert_int_equal(symlink("self.kv", "self.kv"), 0);
    assert_has(list_document_paths(*state, "gone"), "gone:0:0: error: can't read it: no such file");
    assert_has(list_document_paths(*state, "bare"), "holds no .yaml");
    assert_has(list_document_paths(*state, "bare/readme.md"), "can't tell its format");
    assert_has(list_document_paths(*state, "huge.kv"), "256 MiB");
    assert_has(list_document_paths(*state, "pipe.yaml"), "not a regular file");
    assert_has(list_document_paths(*state, "self.kv"), "can't read it");
    assert_has(list_document_paths(*state, "cycle"), "include cycle");
    assert_has(reading_json(*state, "cycle"), "one file");
}

// The text is Latin-1, whose bytes are also its UTF-16 units.
static void write_utf16(reading_bench *bench, const char *name, const char *text, bool is_big) {
    char bytes[256] = {};
    bytes[is_big] = '\xFF';
    bytes[!is_big] = '\xFE';
    for (size_t i = 0; text[i]; i++) {
        bytes[2 + 2 * i + is_big] = text[i];
    }
    workspace_write(bench->space, name, bytes, 2 + 2 * strlen(text));
}

static void test_decodes_any_encoding_and_line_ending(void **state) {
    const char *clean = read_as_json(*state, "a.yaml", "a: |\n  \xC3\xA4\n  b\n");
    assert_has(clean, "\"\xC3\xA4\\nb\\n\"");
    assert_string_equal(read_as_json(*state, "a.yaml",
                                     "\xEF\xBB\xBF"
                                     "a: |\r\n  \xC3\xA4\r  b\r\n"),
                        clean);
    for (int is_big = 0; is_big < 2; is_big++) {
        write_utf16(*state, "a.yaml", "a: |\r\n  \xE4\r\n  b\r\n", is_big);
        assert_string_equal(reading_json(*state, "a.yaml"), clean);
    }
}

static void test_rejects_invalid_utf8_outside_comments(void **state) {
    reading_bench *bench = *state;
    assert_has(read_as_json(bench, "a.yaml", "a: 1\r# \xE4"),
               "a.yaml:2:3: error: this line is not UTF-8");
    assert_has(read_as_json(bench, "a.kv", "// \xE4\na { b \xE4 }"),
               "a.kv:2:7: error: this line is not");
    assert_has(read_as_json(bench, "a.qc", "; \xE4\n$modelname \xE4"),
               "a.qc:2:12: error: this line is");
    assert_has(read_as_json(bench, "a.kv", "// \xE4\na { b c }"), "[\"b\", \"c\"]");
    workspace_write(bench->space, "a.kv", "a\0 \0{\0}\0", 8);
    assert_has(reading_json(bench, "a.kv"), "save the file as UTF-8");
    workspace_write(bench->space, "a.kv", "\xFF\xFE\n\0\0\xD8", 6);
    assert_has(reading_json(bench, "a.kv"), "a.kv:2:1: error");
}

static void test_names_invisible_characters(void **state) {
    assert_has(read_as_json(*state, "a.yaml", "a: 1 # \xE2\x80\xA8 b: 2"),
               "a.yaml:1:8: error: U+2028");
    assert_has(read_as_json(*state, "a.json", "[\"\xC2\xA7\xC2\x85\"]"), "\"\xC2\xA7\\u0085\"");
    assert_has(read_as_json(*state, "a.json", "[\"\\u2028\"]"), "\"\\u2028\"");
    assert_has(read_as_json(*state, "a.yaml", "a: 1\n\xEF\xBB\xBFx: 2"),
               "2:1: error: this is a byte");
    assert_has(read_as_json(*state, "a.qc", "\n\xEF\xBB\xBF$scale 2"),
               "2:1: error: this is a byte");
    assert_has(read_as_json(*state, "a.qc", "$scale\xC2\xA0.5"), "1:7: error: this is a no-break");
}

// The file has one '@', in its first scalar.
static void assert_mark_is_found(reading_bench *bench, const char *name, const char *text) {
    reading_write(bench, name, text);
    tn_reading reading = reading_run(bench, name);
    assert_int_equal(reading.documents.count, 1);
    const tn_node *node = &reading.documents.data[0].root;
    while (node->kind != TN_SCALAR) {
        node = node->children;
    }
    size_t offset = (size_t)((const char *)memchr(node->text, '@', node->length) - node->text);
    tn_location start = reading.documents.data[0].source->start;
    assert_int_equal(tn_get_scalar_location(reading.sources, node, offset) - start,
                     strchr(text, '@') - text);
    assert_int_equal(tn_get_scalar_location(reading.sources, node, offset + 1) - start,
                     strchr(text, '@') - text + 1);
}

static void test_maps_scalar_offsets_to_source(void **state) {
    static const char *const YAML[] = {
        "\xC3\xA4: x + @",
        "a: &anchor !!str 'it''s @'",
        "a: one\n  two\n\n  @",
        "a: \"\\t\\\"\\u00e4\\x20\\\n   \\ x\n  @\"",
        "a: |2- # why\n    on start\n\n  # \xC3\xA4 \\n ''\n      @\n  end\n",
        "a: >\n  one\n  two\n\n    @\n",
    };
    for (size_t i = 0; i < TN_COUNT_OF(YAML); i++) {
        assert_mark_is_found(*state, "a.yaml", YAML[i]);
    }
    assert_mark_is_found(*state, "a.json", "{\"a\": \"\\ud83d\\ude00 @\"}");
    assert_mark_is_found(*state, "a.kv", "a { b \"x\n\\n @\" }");
    ((reading_bench *)*state)->options.kv_escapes = 1;
    assert_mark_is_found(*state, "a.kv", "a { b \"\\\"\\n\\d\\\\ @\" }");
}

static void test_records_node_syntax(void **state) {
    reading_write(*state, "a.yaml", "a:\nb: ~\nc: ''");
    reading_write(*state, "b.kv", "a { b \"NULL\" }");
    reading_write(*state, "c.qc",
                  "$keyvalues { hlss_merge { a { value1 1 } b { type set value1 1 } } }");
    const tn_document *documents = reading_run(*state, ".").documents.data;
    assert_int_equal(documents[0].root.children[0].flags, TN_NODE_MISSING);
    assert_int_equal(documents[0].root.children[1].flags, TN_NODE_NULL);
    assert_int_equal(documents[0].root.children[2].flags, 0);
    assert_int_equal(documents[1].root.children->children->flags, TN_NODE_NULL | TN_NODE_KEYVALUES);
    const tn_node *modifiers = documents[2].root.children->children->children->children;
    assert_int_equal(modifiers[0].children->flags, TN_NODE_IMPLIED | TN_NODE_KEYVALUES);
    assert_int_equal(modifiers[1].children->flags, TN_NODE_KEYVALUES);
}

static bool nests(reading_bench *bench, const char *name, const char *opening, const char *closing,
                  size_t count) {
    const char *text = tn_arena_format(&bench->arena, "%s%s", repeat_text(bench, opening, count),
                                       repeat_text(bench, closing, count));
    const char *got = read_as_json(bench, name, text);
    assert_true(got[0] == '[' || strstr(got, "nesting is limited"));
    return got[0] == '[';
}

static void test_limits_nesting(void **state) {
    reading_bench *bench = *state;
    assert_true(nests(bench, "a.yaml", "[", "]", TN_MAX_NESTING));
    assert_false(nests(bench, "a.yaml", "[", "]", TN_MAX_NESTING + 1));
    assert_false(nests(bench, "a.yaml", "[", "]", 1000000));
    assert_true(nests(bench, "a.kv", "a{", "}", TN_MAX_NESTING - 1)); // the file is a level too
    assert_false(nests(bench, "a.kv", "a{", "}", TN_MAX_NESTING));
    assert_false(nests(bench, "a.qc", "$keyvalues { ", "} ", TN_MAX_NESTING));
    const char *text = "- &0 x\n";
    for (int i = 0; i < TN_MAX_NESTING; i++) {
        text = tn_arena_format(&bench->arena, "%s- &%d [*%d]\n", text, i + 1, i);
    }
    assert_has(read_as_json(bench, "a.yaml", text), "a.yaml:129:9: error: nesting");
}

static void test_limits_expansion(void **state) {
    reading_bench *bench = *state;
    const char *text = "- &0 x\n";
    for (int i = 0; i < 40; i++) {
        text = tn_arena_format(&bench->arena, "%s- &%d [*%d, *%d]\n", text, i + 1, i, i);
        reading_write(
            bench, tn_arena_format(&bench->arena, "%d.kv", i),
            tn_arena_format(&bench->arena, "#include %d.kv #include %d.kv", i + 1, i + 1));
    }
    reading_write(bench, "40.kv", "a {}");
    assert_has(read_as_json(bench, "a.yaml", text), "256 MiB");
    assert_has(reading_json(bench, "0.kv"), "at most 4096");
    const char *long_key = repeat_text(bench, "k", UINT16_MAX + 1);
    assert_has(read_as_json(bench, "a.kv", tn_arena_format(&bench->arena, "%s {}", long_key)),
               "65535");
}

static void test_limits_macro_and_directory_expansion(void **state) {
    reading_bench *bench = *state;
    const char *text = tn_arena_format(&bench->arena, "$definemacro m0 \\\\\n; %s\n",
                                       repeat_text(bench, "x", 99999));
    for (int i = 0; i < 40; i++) {
        text = tn_arena_format(&bench->arena, "%s$definemacro m%d \\\\\n$m%d $m%d\n", text, i + 1,
                               i, i);
    }
    assert_has(read_as_json(bench, "a.qc", tn_arena_format(&bench->arena, "%s$m40", text)),
               "256 MiB");
    assert_has(read_as_json(bench, "a.qc", repeat_text(bench, "$pushd a_long_way_down\n", 9999)),
               "256 MiB");
    assert_has(read_as_json(bench, "a.kv", repeat_text(bench, "#base b [$X]\n", 4097)),
               "at most 4096");
}

static void test_reports_long_yaml_key(void **state) {
    reading_bench *bench = *state;
    static const char *const FORMS[] = {"%s: 1", "a: 1\n%s: 1", "{%s: 1}"};
    for (size_t i = 0; i < TN_COUNT_OF(FORMS); i++) {
        const char *longest =
            tn_arena_format(&bench->arena, FORMS[i], repeat_text(bench, "k", 1024));
        const char *longer =
            tn_arena_format(&bench->arena, FORMS[i], repeat_text(bench, "k", 1025));
        assert_has(read_as_json(bench, "a.yaml", longest), "k\", \"1\"]");
        assert_has(read_as_json(bench, "a.yaml", longer), "limited to 1024 characters");
    }
}

static void test_ignores_thread_count(void **state) {
    reading_bench *bench = *state;
    reading_write(bench, "d/common.txt", "a { b }");
    for (int i = 0; i < 60; i++) {
        const char *texts[] = {"a { b c }", "a { b", "#include ../common.txt"};
        reading_write(bench, tn_arena_format(&bench->arena, "d/%d/a.kv", i), texts[i % 3]);
    }
    bench->options.threads = 1;
    const char *alone = list_document_paths(bench, "d");
    const char *shared = strstr(alone, "common.txt:1:5");
    assert_true(shared && !strstr(shared + 1, "common.txt"));
    for (bench->options.threads = 2; bench->options.threads < 9; bench->options.threads++) {
        assert_string_equal(list_document_paths(bench, "d"), alone);
    }
}

typedef struct allocation_budget {
    _Atomic long calls_left;
    _Atomic size_t bytes_held;
} allocation_budget;

static void *reallocate_with_limit(void *context, void *memory, size_t old_size, size_t new_size) {
    allocation_budget *limit = context;
    if (new_size > 0 && limit->calls_left-- <= 0) {
        return nullptr;
    }
    limit->bytes_held += new_size - old_size;
    if (new_size == 0) {
        free(memory);
        return nullptr;
    }
    return realloc(memory, new_size);
}

static bool reads_within(tn_arena *arena) {
    const char *directory = "d";
    tenon_build_options options = {sizeof options, 1, &directory, .threads = 2};
    jmp_buf out_of_memory;
    arena->out_of_memory = &out_of_memory;
    volatile bool has_finished = false;
    if (setjmp(out_of_memory) == 0) {
        tn_diagnostics log = {.arena = arena};
        assert_int_equal(tn_read_sources(&options, &log).documents.count, 5);
        has_finished = true;
    }
    arena->out_of_memory = nullptr;
    return has_finished;
}

static void test_frees_memory_after_allocation_failure(void **state) {
    write_mixed_directory(*state);
    reading_write(*state, "d/long.yaml", repeat_text(*state, "- [a, b]\n", 20000));
    long calls = 0;
    for (bool has_finished = false; !has_finished; calls++) {
        allocation_budget limit = {calls, 0};
        tn_arena arena = {.memory = {reallocate_with_limit, &limit}};
        has_finished = reads_within(&arena);
        tn_arena_release(&arena);
        assert_int_equal(limit.bytes_held, 0);
    }
    assert_true(calls > 10);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, reading_set_up, reading_tear_down)

int main() {
    const struct CMUnitTest tests[] = {
        TEST(test_discovers_each_file_once),
        TEST(test_records_outermost_directory),
        TEST(test_reports_unreadable_files),
        TEST(test_decodes_any_encoding_and_line_ending),
        TEST(test_rejects_invalid_utf8_outside_comments),
        TEST(test_names_invisible_characters),
        TEST(test_maps_scalar_offsets_to_source),
        TEST(test_records_node_syntax),
        TEST(test_limits_nesting),
        TEST(test_limits_expansion),
        TEST(test_limits_macro_and_directory_expansion),
        TEST(test_reports_long_yaml_key),
        TEST(test_ignores_thread_count),
        TEST(test_frees_memory_after_allocation_failure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
