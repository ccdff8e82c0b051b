// Each limit in tenon(5), from both sides, under a cap on memory, stack and time. The few that
// take gigabytes run only with the argument "large".
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/fixture.h"
#include "tests/support/workspace.h"

enum {
    MIB = 1 << 20,
    SECONDS_ALLOWED = 120
};

// What <tenon/compiler.h> asks for. AddressSanitizer's frames are several times as large.
#ifdef __SANITIZE_ADDRESS__
#define STACK_ALLOWED (8 * MIB)
#else
#define STACK_ALLOWED MIB
#endif

typedef struct limit {
    const char *name;
    const char *file;
    void (*write)(FILE *out, uint32_t n, const workspace *space);
    uint32_t max_accepted;      // the largest n that is taken
    const char *expected_error; // part of the message for one more
    size_t mebibytes;           // that either may use
} limit;

// Writes the pattern n times. Its one %u, if it has one, counts from 0.
static void write_repeated(FILE *out, const char *pattern, uint32_t n) {
    for (uint32_t i = 0; i < n; i++) {
        fprintf(out, pattern, i);
    }
}

#define WRITER(name, before, pattern, after)                                                       \
    static void name(FILE *out, uint32_t n, const workspace *) {                                   \
        fputs(before, out);                                                                        \
        write_repeated(out, pattern, n);                                                           \
        fputs(after, out);                                                                         \
    }

#define NUMBERED(name, format)                                                                     \
    static void name(FILE *out, uint32_t n, const workspace *) {                                   \
        fprintf(out, format, n);                                                                   \
    }

WRITER(long_name, "items { ", "a", " {} }")
WRITER(many_items, "items {", " i%u {}\n", "}")
WRITER(many_stats, "stats {", " s%u {}\n", "}")
WRITER(many_modifiers, "stats { s {} } items { a { modifiers {", " s { add %u to self }\n", "} } }")
WRITER(many_points, "items { a { points {", " p%u { kind k }\n", "} } b { mounts k } }")
WRITER(many_mounts, "items { a { mounts {", " k%u {}\n", "} } }")
WRITER(many_pieces, "items { a { shape {", " p%u { box \"1 1 1\" }\n", "} } }")
WRITER(long_sum, "stats { s {} t { formula \"s", " + s", "\" } }")
WRITER(long_sum_in_script, "effects { e { script \"on start\n var x = time", " + time",
       "\nend\" } }")
NUMBERED(counted_points, "items { a { points { p { count %u } } } b { mounts p } }")
NUMBERED(recipe_inputs, "items { a {} } recipes { r { inputs { a %u } makes a } }")
NUMBERED(recipe_results, "items { a {} } recipes { r { inputs { a 1 } makes a count %u } }")
NUMBERED(far_piece, "items { a { shape { p { box \"1 1 1\" at \"1e%u 0 0\" } } } }")
NUMBERED(heavy_item, "items { a { mass 1e%u } }")

static void write_deep_inheritance(FILE *out, uint32_t n, const workspace *) {
    fputs("stats { s {} } items { i0 { stats { s 1 } }\n", out);
    for (uint32_t i = 1; i <= n; i++) {
        fprintf(out, "i%u { extends i%u stats { s \"inherited + inherited\" } }\n", i, i - 1);
    }
    fputs("}", out);
}

static void write_deep_includes(FILE *out, uint32_t n, const workspace *space) {
    fputs("#include \"1.txt\"\n", out);
    for (uint32_t i = 1; i <= n; i++) {
        char *name = text_printf("%u.txt", i);
        char *text = text_printf(i < n ? "#include \"%u.txt\"\n" : "items { i%u {} }\n", i + 1);
        workspace_write(space, name, text, strlen(text));
        free(text);
        free(name);
    }
}

// Each base is merged under a large block, which must not be copied for each.
static void write_many_bases(FILE *out, uint32_t n, const workspace *space) {
    workspace_write(space, "b.txt", "items { b {} }", strlen("items { b {} }"));
    write_repeated(out, "#base b.txt\n", n);
    many_items(out, 2000, space);
}

// The search for a bone goes through every mesh, and must not read one twice.
static void write_many_meshes(FILE *out, uint32_t n, const workspace *space) {
    char *path = text_printf("%s/m.smd", space->directory);
    FILE *smd = open_file(path, "w");
    fputs("nodes\n", smd);
    write_repeated(smd, "%u bone -1\n", 500);
    fputs("end\nskeleton\ntime 0\n", smd);
    write_repeated(smd, "%u 0 0 0 0 0 0\n", 500);
    fputs("end\n", smd);
    assert_int_equal(fclose(smd), 0);
    free(path);
    write_repeated(out, "$body b%u m\n", n);
    fputs("$hbox 0 other 0 0 0 1 1 1 $keyvalues { tenon { } }", out);
}

static void write_deep_brackets(FILE *out, uint32_t n, const workspace *) {
    fputs("stats { s {} t { formula \"", out);
    write_repeated(out, "(", n);
    fputs("s", out);
    write_repeated(out, ")", n);
    fputs("\" } }", out);
}

// The root and n - 1 default parts.
static void write_many_defaults(FILE *out, uint32_t n, const workspace *) {
    fprintf(out, "items { a { points { p { count %u default b } } } b { mounts p } }", n - 1);
}

static void write_chain_of_defaults(FILE *out, uint32_t levels, uint32_t width) {
    fputs("items {\n", out);
    for (uint32_t i = 0; i < levels; i++) {
        fprintf(out, "i%u { mounts p points { p { count %u default i%u } } }\n", i, width, i + 1);
    }
    fprintf(out, "i%u { mounts p } }", levels);
}

static void write_deep_defaults(FILE *out, uint32_t n, const workspace *) {
    write_chain_of_defaults(out, n, 1);
}

// One level of 255 is within the limit. Then come 255 to the power of 15.
static void write_multiplying_defaults(FILE *out, uint32_t n, const workspace *) {
    write_chain_of_defaults(out, n == 1 ? 1 : 15, 255);
}

// Ten tags pass. Ten to the power of 30 must not be expanded to find out that they don't.
static void write_multiplying_aliases(FILE *out, uint32_t n, const workspace *) {
    fputs("items:\n  i0: {tags: &a0 [a, b, c, d, e, f, g, h, i, j]}\n  heir: {tags: *a0}\n", out);
    for (uint32_t level = 1; n > 1 && level < 30; level++) {
        fprintf(out, "  i%u: {tags: &a%u [", level, level);
        for (int copy = 0; copy < 10; copy++) {
            fprintf(out, "*a%u, ", level - 1);
        }
        fputs("]}\n", out);
    }
}

static void write_include_cycle(FILE *out, uint32_t n, const workspace *space) {
    const char *text = n > 1 ? "#include \"a.kv\"\n" : "items { a {} }\n";
    workspace_write(space, "b.txt", text, strlen(text));
    fputs("#include \"b.txt\"\n", out);
}

// Merges of merges, the only construct that a valid file can nest without limit.
static void write_deep_nesting(FILE *out, uint32_t n, const workspace *) {
    write_repeated(out, "{<<: ", n - 1);
    fputs("{}", out);
    write_repeated(out, "}", n - 2);
    fputs(", items: {a: {}}}", out);
}

static void write_large_file(FILE *out, uint32_t n, const workspace *space) {
    const char *definitions = "items { a {} }";
    workspace_write(space, "definitions.kv", definitions, strlen(definitions));
    fprintf(out, "%*s", (int)n, "items {}");
}

// Files of 255 MiB, which are links to one.
static void write_large_files(FILE *out, uint32_t n, const workspace *space) {
    write_large_file(out, 255 * MIB, space);
    char *first = text_printf("%s/a.kv", space->directory);
    for (uint32_t i = 1; i < n; i++) {
        char *path = text_printf("%s/%u.kv", space->directory, i);
        assert_int_equal(link(first, path), 0);
        free(path);
    }
    free(first);
}

static void write_large_cloud(FILE *out, uint32_t n, const workspace *) {
    fputs("items { a { shape { p {\n", out);
    for (uint32_t i = 0; i < n; i++) {
        fprintf(out, "hull \"%u %u %u\"\n", i % 101, i / 101 % 101, i / 101 / 101);
    }
    fputs("} } } }", out);
}

static const limit LIMITS[] = {
    {"a name", "a.kv", long_name, 255, "255", 8},
    {"nesting", "a.yaml", write_deep_nesting, 128, "128", 8},
    {"inheritance", "a.kv", write_deep_inheritance, 64, "64", 8},
    {"includes", "a.kv", write_deep_includes, 127, "128", 8},
    {"bases", "a.kv", write_many_bases, 4096, "4096", 8},
    {"meshes", "a.qc", write_many_meshes, 4096, "4096", 8},
    {"an include cycle", "a.kv", write_include_cycle, 1, "include cycle", 8},
    {"aliases that multiply", "a.yaml", write_multiplying_aliases, 1, "256 MiB", 8},
    {"brackets", "a.kv", write_deep_brackets, 256, "nested", 8},
    {"a chain of operations", "a.kv", long_sum, 1023, "1024", 8},
    {"a chain in a script", "a.kv", long_sum_in_script, 1023, "1024", 8},
    {"stats", "a.kv", many_stats, 16384, "16384", 64},
    {"modifiers", "a.kv", many_modifiers, 16384, "16384", 64},
    {"points", "a.kv", many_points, 256, "256", 8},
    {"a count", "a.kv", counted_points, 256, "256", 8},
    {"mounts", "a.kv", many_mounts, 256, "256", 8},
    {"pieces", "a.kv", many_pieces, 1024, "1024", 16},
    {"a position", "a.kv", far_piece, 50, "1e50", 16},
    {"a mass", "a.kv", heavy_item, 50, "1e50", 8},
    {"parts", "a.kv", write_many_defaults, 256, "256", 8},
    {"levels of parts", "a.kv", write_deep_defaults, 16, "16", 8},
    {"defaults that multiply", "a.kv", write_multiplying_defaults, 1, "256", 8},
    {"recipe inputs", "a.kv", recipe_inputs, 256, "256", 8},
    {"recipe results", "a.kv", recipe_results, 65536, "65536", 8},
};

static const limit LARGE_LIMITS[] = {
    {"a file", "a.kv", write_large_file, 256 * MIB, "256 MiB", 300},
    {"all files", "a.kv", write_large_files, 16, "4 GiB", 4600},
    {"items", "a.kv", many_items, 4000000, "4000000", 4000},
    {"a piece's points", "a.kv", write_large_cloud, 1 << 20, "1048576", 1500},
};

static void *reallocate_under_cap(void *context, void *memory, size_t old_size, size_t new_size) {
    size_t *remaining_bytes = context;
    if (new_size == 0) {
        *remaining_bytes += old_size;
        free(memory);
        return nullptr;
    }
    void *block = new_size <= *remaining_bytes + old_size ? realloc(memory, new_size) : nullptr;
    *remaining_bytes += block ? old_size - new_size : 0;
    return block;
}

static bool has_error_text(const tenon_build *build, const char *words) {
    tenon_diagnostic found = {.size = sizeof found};
    for (uint32_t i = 0; tenon_diagnostic_get(build, i, &found) == TENON_OK; i++) {
        if (found.severity == TENON_ERROR && strstr(found.message, words)) {
            return true;
        }
    }
    return false;
}

typedef struct compiling {
    const tenon_build_options *options;
    tenon_build **build;
    tenon_status status;
} compiling;

static void *compile_directory(void *argument) {
    compiling *job = argument;
    job->status = tenon_compile(job->options, job->build, nullptr);
    return nullptr;
}

static tenon_status compile_on_small_stack(const tenon_build_options *options,
                                           tenon_build **build) {
    compiling job = {options, build, TENON_OK};
    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, STACK_ALLOWED), 0);
    assert_int_equal(pthread_create(&thread, &attributes, compile_directory, &job), 0);
    assert_int_equal(pthread_join(thread, nullptr), 0);
    pthread_attr_destroy(&attributes);
    return job.status;
}

static void compile_at(const limit *rule, uint32_t n) {
    workspace *space = workspace_create();
    char *path = text_printf("%s/%s", space->directory, rule->file);
    FILE *out = open_file(path, "w");
    rule->write(out, n, space);
    assert_int_equal(fclose(out), 0);

    size_t remaining_bytes = rule->mebibytes * MIB;
    tenon_allocator allocator = {sizeof allocator, reallocate_under_cap, &remaining_bytes};
    const char *source = space->directory;
    tenon_build_options options = {.size = sizeof options,
                                   .source_count = 1,
                                   .sources = &source,
                                   .threads = 1,
                                   .allocator = &allocator};
    tenon_build *build = nullptr;
    alarm(SECONDS_ALLOWED);
    tenon_status status = compile_on_small_stack(&options, &build);
    alarm(0);
    bool is_right = n <= rule->max_accepted ? status == TENON_OK
                                            : status == TENON_BAD_DEFINITIONS &&
                                                  has_error_text(build, rule->expected_error);
    tenon_diagnostic first = {.size = sizeof first, .message = ""};
    if (!is_right) {
        (void)(build && tenon_diagnostic_get(build, 0, &first));
        fail_with("at %u: %s: %s", n, tenon_status_name(status), first.message);
    }
    tenon_build_destroy(build);
    free(path);
    workspace_destroy(space);
}

static void test_checks_both_sides_of_limit(void **state) {
    const limit *rule = *state;
    compile_at(rule, rule->max_accepted);
    compile_at(rule, rule->max_accepted + 1);
}

int main(int argc, char **argv) {
    bool is_large = argc > 1 && strcmp(argv[1], "large") == 0;
    size_t count = is_large ? sizeof LARGE_LIMITS / sizeof(limit) : sizeof LIMITS / sizeof(limit);
    limit rules[sizeof LIMITS / sizeof(limit)];
    struct CMUnitTest tests[sizeof LIMITS / sizeof(limit)];
    for (size_t i = 0; i < count; i++) {
        rules[i] = is_large ? LARGE_LIMITS[i] : LIMITS[i];
        tests[i] = (struct CMUnitTest){.name = rules[i].name,
                                       .test_func = test_checks_both_sides_of_limit,
                                       .initial_state = &rules[i]};
    }
    return _cmocka_run_group_tests("limits", tests, count, nullptr, nullptr);
}
