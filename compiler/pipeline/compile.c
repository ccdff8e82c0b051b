// tenon_compile: runs the passes in order, with or without a cache.
#include "build.h"
#include "compiler/cache/entries.h"
#include "compiler/read/read.h"
#include "compiler/semantic/model.h"
#include "compiler/semantic/shapes.h"
#include "compiler/write/builder.h"
#include "runtime/base/error.h"
#include "runtime/base/text.h"

static void (*const PASSES[])(tn_model *model) = {
    tn_order_packs,           tn_collect_definitions, tn_read_item_headers,   tn_compile_stats,
    tn_check_patch_conflicts, tn_compile_stacks,      tn_compile_effects,     tn_compile_items,
    tn_compile_recipes,       tn_check_dependencies,  tn_check_default_parts, tn_check_joint_kinds,
};

static void start_model(tn_model *model, tn_run *run, const tn_source_scan *scan, tn_cache *cache) {
    tn_arena *arena = run->log.arena;
    *model = (tn_model){.options = run->options, .arena = arena, .scratch = run->scratch};
    model->reading = tn_finish_reading(scan, &run->log);
    model->first_lines = TN_NEW(arena, uint32_t, tn_get_source_count(run->sources));
    tn_builder_init(&model->db, arena);
    model->scope = (tn_scope){.log = &run->log,
                              .sources = run->sources,
                              .db = &model->db,
                              .arena = arena,
                              .stats = &model->catalogs[TN_SECTION_STATS].names,
                              .variables = &model->catalogs[TN_SECTION_CONTEXT].names,
                              .items = &model->catalogs[TN_SECTION_ITEMS].names,
                              .is_partial = run->log.error_count > 0};
    tn_init_shapes(model);
    model->cooker.cache = model->model_files.cache = cache;
}

// The built-in stat has no layer, so it does not count.
static bool has_definitions(const tn_model *model) {
    for (size_t section = 0; section < TN_COUNT_OF(model->catalogs); section++) {
        TN_EACH (const tn_layers, layers, model->catalogs[section].layers) {
            if (layers->count > 0) {
                return true;
            }
        }
    }
    return false;
}

static tn_build_result run_passes(tn_run *run, const tn_source_scan *scan, tn_cache *cache) {
    tn_model model;
    start_model(&model, run, scan, cache);
    for (size_t i = 0; i < TN_COUNT_OF(PASSES); i++) {
        PASSES[i](&model);
    }
    if (run->log.error_count == 0 && !has_definitions(&model)) {
        tn_report_no_definitions(scan, &run->log);
    }
    tn_text image =
        run->log.error_count == 0 ? tn_write_image(&model.db, run->output_arena) : (tn_text){};
    if (run->log.error_count == 0 && !image.data) {
        tn_file_error(&run->log, nullptr,
                      "the database would be too large for its format, which holds 2 GiB");
    }
    tn_prove_checks(&model, image);
    return (tn_build_result){image, model.model_files.fingerprints};
}

// Records the models as inputs. They are not sources, as no diagnostic points into them.
static tn_text record_model_inputs(const tn_run *run, tn_build_result result) {
    TN_EACH (const tn_file_fingerprint, model, result.models) {
        if (model->real_path) {
            tn_record_build_input(run->build, model->path, model->real_path);
        }
    }
    return result.output;
}

static tn_text compile_database(tn_run *run) {
    tn_source_scan scan = tn_scan_sources(run->options, nullptr, &run->log);
    run->sources = scan.sources;
    return record_model_inputs(run, run_passes(run, &scan, nullptr));
}

// ---- With a cache ----

// The store is owned outside the run, which may exit by longjmp.
typedef struct cached_request {
    tenon_build_options options; // first, so that the run's options can be cast to this struct
    tn_store *store;
    const char *error; // if there is no store
} cached_request;

// An empty source file is indistinguishable from a new cache. A valid cache is not checked: closing
// a descriptor of that file would release the POSIX locks of other builds in this process.
static bool is_cache_a_source(const tn_run *run, const tn_store *store) {
    if (tn_store_has_valid_header(store)) {
        return false;
    }
    tn_string_list input_paths = {};
    for (uint32_t i = 0; i < tn_get_source_count(run->sources); i++) {
        TN_PUSH(run->scratch, input_paths, tn_source_get(run->sources, i)->real_path);
    }
    TN_EACH (const char *, model_path, run->build->real_paths) {
        TN_PUSH(run->scratch, input_paths, *model_path);
    }
    return tn_check_output_path(input_paths, run->options->cache, tn_make_text(TN_SQLITE_SIGNATURE),
                                nullptr) != TENON_OK;
}

static void report_cache_problem(const tn_run *run, const char *error) {
    if (error) {
        char *message =
            tn_arena_format(run->output_arena, "the cache '%s' %s", run->options->cache, error);
        tn_utf8_make_printable(message);
        run->build->cache.problem = message;
    }
}

static tn_text compile_with_cache(tn_run *run) {
    const cached_request *request = (const cached_request *)run->options;
    if (!request->store) {
        report_cache_problem(run, request->error);
        return compile_database(run);
    }
    tn_cache *cache = tn_cache_create(run->log.arena, request->store);
    tn_source_scan scan = tn_scan_sources(run->options, cache, &run->log);
    run->sources = scan.sources;
    tn_build_inputs inputs = {run->options, scan.sources, tn_get_source_count(scan.sources),
                              scan.digest};
    tn_build_result result;
    if (run->log.error_count > 0 ||
        !tn_get_build(cache, &inputs, &run->log, run->output_arena, &result)) {
        result = run_passes(run, &scan, cache);
        if (run->log.error_count == 0) {
            tn_put_build(cache, &inputs, &run->log, result);
        }
    }
    run->build->cache = (tenon_cache_report){.is_unchanged = cache->reuse_counts[TN_CACHED_BUILD],
                                             .files_reused = cache->reuse_counts[TN_CACHED_TREE],
                                             .models_reused = cache->reuse_counts[TN_CACHED_MODEL],
                                             .hulls_reused = cache->reuse_counts[TN_CACHED_HULL]};
    tn_text output = record_model_inputs(run, result);
    report_cache_problem(run, is_cache_a_source(run, request->store)
                                  ? "is a source file, and was not modified"
                                  : tn_cache_save(cache));
    return output;
}

tenon_status tenon_build_cache_report(const tenon_build *build, tenon_cache_report *report) {
    TN_TRY(TN_CHECK_GET(true, report));
    uint32_t size = report->size;
    *report = build->cache;
    report->size = size;
    return TENON_OK;
}

// ---- The entry points ----

tenon_status tenon_compile(const tenon_build_options *options, tenon_build **build,
                           tenon_error *error) {
    tenon_build_options copy;
    *build = nullptr;
    TN_TRY(tn_copy_build_options(options, &copy, error));
    uint32_t max_vertices = copy.max_vertices;
    if (max_vertices != 0 &&
        (max_vertices < TN_MIN_VERTEX_CAP || max_vertices > TN_MAX_VERTEX_CAP)) {
        return TN_FAIL(error, TENON_BAD_ARGUMENT, "max_vertices must be from %d to %d, not %u",
                       TN_MIN_VERTEX_CAP, TN_MAX_VERTEX_CAP, max_vertices);
    }
    if (!copy.cache) {
        return tn_build_run(&copy, compile_database, build, error);
    }
    cached_request request = {.options = copy};
    request.store = tn_store_open(copy.cache, &request.error);
    tenon_status status = tn_build_run(&request.options, compile_with_cache, build, error);
    if (request.store) {
        tn_store_close(request.store);
    }
    return status;
}

static tn_text print_tree(tn_run *run) {
    tn_text json = tn_read_as_json(run->options, &run->log, &run->sources);
    return (tn_text){tn_arena_copy_string(run->output_arena, json), json.length};
}

tenon_status tenon_compile_tree(const tenon_build_options *options, tenon_build **build,
                                tenon_error *error) {
    tenon_build_options copy;
    *build = nullptr;
    TN_TRY(tn_copy_build_options(options, &copy, error));
    if (copy.source_count != 1) {
        return TN_FAIL(error, TENON_BAD_ARGUMENT, "a tree is read from exactly one file");
    }
    return tn_build_run(&copy, print_tree, build, error);
}
