// The output is a separate entry, which is read only after all inputs are found to be unchanged.
#include "entries.h"

#include "compiler/base/names.h"

static_assert(
    sizeof(tenon_build_options) == 10 * sizeof(uint32_t) + 7 * sizeof(void *),
    "an option that changes the output must be in hash_inputs, or in the reader's digest");

// Locations differ between runs, so a warning is stored as its source's path and an offset.
typedef struct stored_warning {
    const char *source; // nullptr if it has no location
    tn_diagnostic diagnostic;
} stored_warning;

typedef struct record {
    uint64_t output_digest;
    tn_file_fingerprints later_sources; // their digests are of the decoded text
    tn_file_fingerprints models;
    TN_ARRAY(stored_warning) warnings;
} record;

static uint64_t hash_inputs(const tn_build_inputs *inputs) {
    uint64_t digest = tn_digest_number(inputs->digest, inputs->options->strip);
    digest = tn_digest_number(digest, inputs->options->check_steps);
    return tn_digest_number(digest, inputs->options->max_vertices);
}

static void serialize_record(tn_serializer *serializer, record *build) {
    TN_SERIALIZE(serializer, build->output_digest);
    tn_serialize_fingerprints(serializer, &build->later_sources);
    tn_serialize_fingerprints(serializer, &build->models);
    build->warnings.data = tn_serialize_list(serializer, build->warnings.data,
                                             &build->warnings.count, sizeof *build->warnings.data);
    TN_EACH (stored_warning, warning, build->warnings) {
        tn_serialize_string(serializer, &warning->source);
        TN_SERIALIZE(serializer, warning->diagnostic.severity);
        TN_SERIALIZE(serializer, warning->diagnostic.location);
        tn_serialize_string(serializer, &warning->diagnostic.path);
        tn_serialize_string(serializer, &warning->diagnostic.message);
    }
}

static tn_file_fingerprint get_source_fingerprint(const tn_source *source) {
    return (tn_file_fingerprint){source->path, source->real_path, tn_digest_text(0, source->text)};
}

void tn_put_build(tn_cache *cache, const tn_build_inputs *inputs, const tn_diagnostics *log,
                  tn_build_result result) {
    record build = {.output_digest = tn_digest_text(0, result.output), .models = result.models};
    tn_update_source_index(inputs->sources, log->arena);
    for (uint32_t i = inputs->source_count; i < tn_get_source_count(inputs->sources); i++) {
        TN_PUSH(log->arena, build.later_sources,
                get_source_fingerprint(tn_source_get(inputs->sources, i)));
    }
    TN_EACH (const tn_diagnostic, diagnostic, log->list) {
        stored_warning warning = {nullptr, *diagnostic};
        if (diagnostic->location != TN_NO_LOCATION) {
            const tn_source *source = tn_source_get(
                inputs->sources, tn_find_source_index(inputs->sources, diagnostic->location));
            warning.source = source->path;
            warning.diagnostic.location -= source->start;
        }
        TN_PUSH(log->arena, build.warnings, warning);
    }
    tn_serializer serializer = {.arena = log->arena};
    serialize_record(&serializer, &build);
    tn_cache_put(cache, log->arena, TN_CACHED_BUILD, hash_inputs(inputs),
                 tn_get_serialized_bytes(&serializer));
    tn_cache_put(cache, log->arena, TN_CACHED_OUTPUT, build.output_digest, result.output);
}

// Compares real paths too: a source's is in the output, and a model's decides what is shared.
static bool is_same_fingerprint(tn_file_fingerprint current, const tn_file_fingerprint *stored) {
    return tn_digest_string(current.digest, current.real_path) ==
           tn_digest_string(stored->digest, stored->real_path);
}

// Loading a source early is harmless: the passes would load it for the same definitions.
static bool are_inputs_unchanged(const record *build, tn_sources *sources, tn_arena *arena) {
    bool is_unchanged = true;
    TN_EACH (const tn_file_fingerprint, stored, build->later_sources) {
        const char *error;
        const tn_source *source = tn_source_load(sources, arena, stored->path, &error);
        is_unchanged =
            is_unchanged && source && is_same_fingerprint(get_source_fingerprint(source), stored);
    }
    tn_update_source_index(sources, arena);
    TN_EACH (const tn_file_fingerprint, stored, build->models) {
        is_unchanged = is_unchanged &&
                       is_same_fingerprint(tn_compute_file_fingerprint(
                                               arena, tn_get_file_access(sources), stored->path),
                                           stored);
    }
    return is_unchanged;
}

static void restore_warnings(const record *build, const tn_sources *sources, tn_diagnostics *log) {
    tn_key_table starts = {.is_exact = true};
    for (uint32_t i = 0; build->warnings.count > 0 && i < tn_get_source_count(sources); i++) {
        const tn_source *source = tn_source_get(sources, i);
        tn_key_set(&starts, log->arena, tn_make_text(source->path), source->start);
    }
    log->list.count = 0;
    TN_EACH (const stored_warning, warning, build->warnings) {
        tn_diagnostic restored = warning->diagnostic;
        restored.location +=
            warning->source ? tn_key_get(&starts, tn_make_text(warning->source)) : 0;
        TN_PUSH(log->arena, log->list, restored);
    }
}

bool tn_get_build(tn_cache *cache, const tn_build_inputs *inputs, tn_diagnostics *log,
                  tn_arena *output_arena, tn_build_result *result) {
    tn_arena *arena = log->arena;
    size_t size = 0;
    tn_serializer serializer = {
        .arena = arena,
        .next = tn_cache_get(cache, arena, TN_CACHED_BUILD, hash_inputs(inputs), &size)};
    if (!serializer.next) {
        return false;
    }
    record build = {};
    serialize_record(&serializer, &build);
    const char *output =
        are_inputs_unchanged(&build, inputs->sources, arena)
            ? tn_cache_get(cache, output_arena, TN_CACHED_OUTPUT, build.output_digest, &size)
            : nullptr;
    if (!output) {
        return false;
    }
    restore_warnings(&build, inputs->sources, log);
    *result = (tn_build_result){{output, size}, build.models};
    cache->reuse_counts[TN_CACHED_BUILD]++;
    return true;
}

// ---- Hulls ----

static void serialize_hull(tn_serializer *serializer, tn_hull_with_mass *cooked) {
    uint32_t size = cooked->hull ? cooked->hull->size + tn_get_true_solid(cooked->hull)->size : 0;
    TN_SERIALIZE(serializer, size);
    TN_SERIALIZE(serializer, cooked->mass);
    cooked->hull = tn_serialize_block(serializer, cooked->hull, size);
}

bool tn_get_hull(tn_cache *cache, tn_arena *arena, uint64_t digest, tn_hull_with_mass *cooked) {
    size_t size = 0;
    tn_serializer serializer = {.arena = arena,
                                .next = tn_cache_get(cache, arena, TN_CACHED_HULL, digest, &size)};
    if (!serializer.next) {
        return false;
    }
    *cooked = (tn_hull_with_mass){};
    serialize_hull(&serializer, cooked);
    cache->reuse_counts[TN_CACHED_HULL]++;
    return true;
}

void tn_put_hull(tn_cache *cache, tn_arena *arena, uint64_t digest, tn_hull_with_mass cooked) {
    tn_serializer serializer = {.arena = arena};
    serialize_hull(&serializer, &cooked);
    tn_cache_put(cache, arena, TN_CACHED_HULL, digest, tn_get_serialized_bytes(&serializer));
}
