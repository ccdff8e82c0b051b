#include "read.h"

#include "compiler/platform/file.h"
#include "compiler/platform/parallel.h"
#include "compiler/read/json/json.h"
#include "compiler/read/keyvalues/keyvalues.h"
#include "compiler/read/qc/qc.h"
#include "compiler/read/yaml/yaml.h"
#include "runtime/base/name.h"
#include "source_discovery.h"

// The result of reading one file. It is discarded if another file includes that file.
typedef struct result {
    const tn_source *source;
    tn_diagnostics log;
    tn_node_array documents;
    const tn_qc_sockets *sockets;
    tn_string_list named;
    tn_string_list included; // sorted
    bool is_included;
    bool is_deferred; // parsing waits for a cache look-up
} result;

typedef struct tn_reading_pass {
    const tenon_build_options *options;
    tn_sources *sources;
    tn_found_files files;
    tn_skipped_files skipped;
    result *results;     // for each file
    tn_scratch *scratch; // for each worker
    tn_cache *cache;
    uint64_t *text_digests; // for each source
} pass;

static void parse_file(const pass *state, uint32_t index, uint32_t worker, tn_diagnostics *log) {
    const tn_found_file *file = &state->files.data[index];
    result *file_result = &state->results[index];
    tn_reader reader = {.options = state->options,
                        .sources = state->sources,
                        .arena = log->arena,
                        .log = &file_result->log,
                        .scratch = state->scratch[worker],
                        .include_stack = {file_result->source},
                        .include_depth = 1,
                        .expanded_size = file_result->source->text.length};
    reader.scratch.stack.count = 0;
    switch (file->format) {
    case TN_FORMAT_KEYVALUES: tn_read_keyvalues(&reader); break;
    case TN_FORMAT_QC: tn_read_qc(&reader, file->was_named); break;
    case TN_FORMAT_JSON: tn_read_json(&reader); break;
    default: tn_read_yaml(&reader);
    }
    state->scratch[worker] = reader.scratch;
    file_result->documents = reader.documents;
    file_result->sockets = reader.sockets;
    file_result->named = reader.referenced_paths;
    file_result->included = reader.included_paths;
    tn_sort_distinct_strings(&file_result->included);
}

// Returns whether the file's trees depend only on its text and the options. Those of a .qc also
// depend on its name and its models. In KeyValues, even a disabled #include looks up its file.
static bool is_self_contained(tn_format format, tn_text text) {
    const char *end = text.data + text.length;
    for (const char *at = text.data;
         format == TN_FORMAT_KEYVALUES && (at = memchr(at, '#', (size_t)(end - at))); at++) {
        tn_text word = {at + 1, tn_measure_word((tn_text){at + 1, (size_t)(end - at - 1)})};
        if (tn_matches_name(word, "include") || tn_matches_name(word, "base")) {
            return false;
        }
    }
    return format != TN_FORMAT_QC;
}

static void read_file(void *context, uint32_t index, uint32_t worker, tn_diagnostics *log) {
    const pass *state = context;
    const tn_found_file *file = &state->files.data[index];
    result *file_result = &state->results[index];
    const char *error = nullptr;
    file_result->log.arena = log->arena;
    file_result->source = tn_source_load(state->sources, log->arena, file->path, &error);
    if (!file_result->source) {
        tn_file_error(&file_result->log, file->path, "can't read it: %s", error);
    } else if (state->cache && is_self_contained(file->format, file_result->source->text)) {
        file_result->is_deferred = true;
    } else {
        parse_file(state, index, worker, log);
    }
}

static void for_each_file(pass *state, tn_diagnostics *log, tn_job *job) {
    uint32_t threads = state->options->threads;
    state->scratch =
        TN_NEW(log->arena, tn_scratch, tn_get_worker_count(threads, state->files.count));
    tn_run_jobs(log, threads, state->files.count, job, state);
}

// ---- With a cache ----

static uint64_t hash_options(const tenon_build_options *options) {
    uint64_t digest = options->kv_escapes;
    for (uint32_t i = 0; i < options->define_count; i++) {
        digest = tn_digest_string(digest, options->defines[i].name);
        digest = tn_digest_number(digest, options->defines[i].value != 0);
    }
    return digest;
}

static void hash_source(void *context, uint32_t index, uint32_t, tn_diagnostics *) {
    const pass *state = context;
    state->text_digests[index] = tn_digest_text(0, tn_source_get(state->sources, index)->text);
}

// A reader's dependence on files that it did not load is captured by the paths that it resolved,
// the files that it marked as included, and its diagnostics.
static uint64_t hash_file(uint64_t digest, const tn_found_file *file, const result *file_result) {
    digest = tn_digest_string(tn_digest_string(digest, file->path), file->directory);
    digest = tn_digest_number(tn_digest_number(digest, file->format), file->was_named);
    TN_EACH (const char *, path, file_result->named) {
        digest = tn_digest_string(digest, *path);
    }
    TN_EACH (const char *, path, file_result->included) {
        digest = tn_digest_string(digest, *path);
    }
    TN_EACH (const tn_diagnostic, diagnostic, file_result->log.list) {
        digest = tn_digest_string(digest, diagnostic->message);
    }
    return digest;
}

static uint64_t hash_reading_inputs(pass *state, tn_diagnostics *log) {
    uint32_t count = tn_get_source_count(state->sources);
    state->text_digests = TN_NEW(log->arena, uint64_t, count);
    tn_run_jobs(log, state->options->threads, count, hash_source, state);
    uint64_t digest = hash_options(state->options);
    for (uint32_t i = 0; i < state->files.count; i++) {
        digest = hash_file(digest, &state->files.data[i], &state->results[i]);
    }
    // A sum, because the order of the sources depends on thread scheduling.
    for (uint32_t i = 0; i < count; i++) {
        const tn_source *source = tn_source_get(state->sources, i);
        digest += tn_digest_string(tn_digest_string(state->text_digests[i], source->path),
                                   source->real_path);
    }
    return digest;
}

static void load_cached_or_parse(void *context, uint32_t index, uint32_t worker,
                                 tn_diagnostics *log) {
    const pass *state = context;
    result *file_result = &state->results[index];
    if (!file_result->is_deferred || file_result->is_included) {
        return;
    }
    const tn_source *source = file_result->source;
    tn_format format = state->files.data[index].format;
    uint64_t digest = state->text_digests[tn_find_source_index(state->sources, source->start)];
    digest = tn_digest_number(digest, format);
    if (format == TN_FORMAT_KEYVALUES) {
        digest = tn_digest_number(digest, hash_options(state->options));
    }
    tn_node roots;
    if (tn_get_trees(state->cache, log->arena, digest, source, &roots)) {
        TN_EACH_CHILD (root, &roots) {
            TN_PUSH(log->arena, file_result->documents, *root);
        }
        return;
    }
    file_result->log.arena = log->arena;
    parse_file(state, index, worker, log);
    if (file_result->log.list.count == 0) {
        roots = (tn_node){.kind = TN_LIST,
                          .children = file_result->documents.data,
                          .length = file_result->documents.count};
        tn_put_trees(state->cache, log->arena, digest, source, &roots);
    }
}

// ---- All files together ----

// Files in an include cycle are not marked, or each would suppress the others' errors.
static void mark_included(const pass *state, tn_arena *arena) {
    tn_key_table indexes = {.is_exact = true};
    for (uint32_t i = 0; i < state->files.count; i++) {
        tn_key_set(&indexes, arena, tn_make_text(state->files.data[i].real_path), i);
    }
    for (uint32_t i = 0; i < state->files.count; i++) {
        tn_text own_path = tn_make_text(state->files.data[i].real_path);
        TN_EACH (const char *, path, state->results[i].included) {
            uint32_t index = tn_key_get(&indexes, tn_make_text(*path));
            if (index != TN_NO_KEY &&
                !tn_find_sorted_string(state->results[index].included, own_path)) {
                state->results[index].is_included = true;
            }
        }
    }
}

tn_source_scan tn_scan_sources(const tenon_build_options *options, tn_cache *cache,
                               tn_diagnostics *log) {
    tn_arena *arena = log->arena;
    pass *state = TN_NEW(arena, pass, 1);
    tn_file_access access = tn_create_file_access(arena, options);
    *state =
        (pass){.options = options, .sources = tn_sources_create(arena, access), .cache = cache};
    state->files = tn_find_files(options, access, &state->skipped, log);
    state->results = TN_NEW(arena, result, state->files.count);
    for_each_file(state, log, read_file);
    tn_update_source_index(state->sources, arena);
    mark_included(state, arena);
    return (tn_source_scan){state->sources, cache ? hash_reading_inputs(state, log) : 0, state};
}

tn_reading tn_finish_reading(const tn_source_scan *scan, tn_diagnostics *log) {
    pass *state = scan->pass;
    if (state->cache) {
        for_each_file(state, log, load_cached_or_parse);
    }
    tn_reading reading = {.sources = state->sources};
    for (uint32_t i = 0; i < state->files.count; i++) {
        const result *file_result = &state->results[i];
        if (file_result->is_included) {
            continue;
        }
        tn_diagnostics_append(log, &file_result->log);
        for (uint32_t j = 0; j < file_result->documents.count && file_result->log.error_count == 0;
             j++) {
            TN_PUSH(log->arena, reading.documents,
                    (tn_document){file_result->source, state->files.data[i].directory,
                                  file_result->documents.data[j], file_result->sockets});
        }
    }
    return reading;
}

void tn_report_no_definitions(const tn_source_scan *scan, tn_diagnostics *log) {
    pass *state = scan->pass;
    TN_EACH (const tn_found_file, file, state->files) {
        tn_skip_reason reason =
            file->format == TN_FORMAT_QC ? TN_SKIP_QC_WITHOUT_ITEM : TN_SKIP_EMPTY;
        TN_PUSH(log->arena, state->skipped.paths[reason], file->path);
    }
    tn_file_error(log, nullptr, "no definitions were found%s",
                  tn_describe_skipped_files(log->arena, &state->skipped));
}

tn_reading tn_read_sources(const tenon_build_options *options, tn_diagnostics *log) {
    tn_source_scan scan = tn_scan_sources(options, nullptr, log);
    return tn_finish_reading(&scan, log);
}
