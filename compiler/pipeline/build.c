#include "build.h"

#include <tenon/pipeline.h>

#include "compiler/read/source_discovery.h"
#include "runtime/base/error.h"

static const char *copy_string(tenon_build *build, const char *string) {
    return tn_arena_copy_string(&build->arena, tn_make_text(string));
}

// Returns the number of errors.
static uint32_t copy_diagnostics(tenon_build *build, const tn_run *run) {
    tn_diagnostic_list list = tn_diagnostics_finish(&run->log, run->sources);
    uint32_t errors = 0;
    TN_EACH (tenon_diagnostic, diagnostic, list) {
        if (diagnostic->severity == TENON_WARNING && run->options->warnings_as_errors) {
            diagnostic->severity = TENON_ERROR;
        }
        errors += diagnostic->severity == TENON_ERROR;
        diagnostic->message = copy_string(build, diagnostic->message);
        diagnostic->file = copy_string(build, diagnostic->file);
        diagnostic->excerpt = copy_string(build, diagnostic->excerpt);
        TN_PUSH(&build->arena, build->diagnostics, *diagnostic);
    }
    return errors;
}

void tn_record_build_input(tenon_build *build, const char *path, const char *real_path) {
    TN_PUSH(&build->arena, build->read_paths, copy_string(build, path));
    TN_PUSH(&build->arena, build->real_paths, copy_string(build, real_path));
}

static void copy_strings(tenon_build *build, tn_string_list *list, const char *const *strings,
                         uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        TN_PUSH(&build->arena, *list, copy_string(build, strings[i]));
    }
}

static void record_inputs(tenon_build *build, const tn_run *run) {
    const tenon_build_options *options = run->options;
    tn_file_access access = tn_get_file_access(run->sources);
    if (options->file_provider) {
        // The provider may not outlive this call, so its directories are recorded now.
        tn_string_list directories =
            tn_find_directories(options->sources, options->source_count, access, run->log.arena);
        copy_strings(build, &build->read_paths, directories.data, directories.count);
    } else {
        build->access = tn_get_file_system_access();
        copy_strings(build, &build->access.allowed_paths, access.allowed_paths.data,
                     access.allowed_paths.count);
        copy_strings(build, &build->source_paths, options->sources, options->source_count);
    }
    for (uint32_t i = 0; i < tn_get_source_count(run->sources); i++) {
        const tn_source *source = tn_source_get(run->sources, i);
        tn_record_build_input(build, source->path, source->real_path);
    }
}

// All state that must survive the longjmp is in the caller's frame.
static tenon_status run_and_store_result(tenon_build *build, tn_run *run, tn_run_callback *work,
                                         tenon_error *error) {
    if (setjmp(*run->output_arena->out_of_memory) != 0) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    tn_text output = work(run);
    record_inputs(build, run);
    uint32_t errors = copy_diagnostics(build, run);
    if (errors > 0) {
        return TN_FAIL(error, TENON_BAD_DEFINITIONS, "the definitions have %u error%s", errors,
                       errors > 1 ? "s" : "");
    }
    build->output = output;
    return TENON_OK;
}

tenon_status tn_copy_build_options(const tenon_build_options *options, tenon_build_options *copy,
                                   tenon_error *error) {
    *copy = (tenon_build_options){};
    if (!TN_HAS_FIELD(options, tenon_build_options, check_steps)) {
        return tn_report_status(error, TENON_BAD_ARGUMENT);
    }
    memcpy(copy, options,
           TN_IS_SIZED(options) ? sizeof *copy : offsetof(tenon_build_options, file_provider));
    copy->size = sizeof *copy;
    const tenon_file_provider *provider = copy->file_provider;
    if (provider && !(TN_IS_SIZED(provider) && provider->get_info && provider->read_file &&
                      provider->list_directory)) {
        return TN_FAIL(error, TENON_BAD_ARGUMENT,
                       "file_provider must have size, get_info, read_file and list_directory set");
    }
    return TENON_OK;
}

tenon_status tn_build_run(const tenon_build_options *options, tn_run_callback *work,
                          tenon_build **build, tenon_error *error) {
    tn_memory memory;
    *build = nullptr;
    TN_ASSERT(options->size == sizeof *options);
    TN_TRY(tn_report_status(error, tn_memory_init(&memory, options->allocator)));
    tenon_build *new_build = tn_allocate(&memory, sizeof *new_build);
    if (!new_build) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    jmp_buf out_of_memory;
    tn_arena working = {.memory = memory, .out_of_memory = &out_of_memory};
    tn_arena scratch = working;
    new_build->arena = working;
    tn_run run = {.options = options,
                  .log.arena = &working,
                  .scratch = &scratch,
                  .build = new_build,
                  .output_arena = &new_build->arena};
    tenon_status status = run_and_store_result(new_build, &run, work, error);
    tn_arena_release(&scratch);
    tn_arena_release(&working);
    new_build->arena.out_of_memory = nullptr;
    if (status == TENON_OUT_OF_MEMORY) {
        tenon_build_destroy(new_build);
    } else {
        *build = new_build;
    }
    return status;
}

void tenon_build_destroy(tenon_build *build) {
    if (build) {
        tn_memory memory = build->arena.memory;
        tn_arena_release(&build->arena);
        tn_free(&memory, build, sizeof *build);
    }
}

const void *tenon_build_output(const tenon_build *build, size_t *size) {
    *size = build->output.length;
    return build->output.data;
}

tenon_status tenon_build_check_write(const tenon_build *build, const char *path, const void *bytes,
                                     size_t size, tenon_error *error) {
    return tn_check_output_path(build ? build->real_paths : (tn_string_list){}, path,
                                (tn_text){bytes, size}, error);
}

tenon_status tenon_build_may_write(const tenon_build *build, const char *path, tenon_error *error) {
    return tenon_build_check_write(build, path, "", 0, error);
}

tenon_status tenon_write_file(const tenon_build *build, const char *path, const void *bytes,
                              size_t size, tenon_error *error) {
    TN_TRY(tenon_build_check_write(build, path, bytes, size, error));
    return tn_replace_file(path, (tn_text){bytes, size}, error);
}

tenon_status tenon_build_write(const tenon_build *build, const char *path, tenon_error *error) {
    if (!build->output.data) {
        return TN_FAIL(error, TENON_BAD_DEFINITIONS,
                       "the build had errors, so there is nothing to write");
    }
    return tenon_write_file(build, path, build->output.data, build->output.length, error);
}

uint32_t tenon_diagnostic_count(const tenon_build *build) {
    return build->diagnostics.count;
}

tenon_status tenon_diagnostic_get(const tenon_build *build, uint32_t index,
                                  tenon_diagnostic *diagnostic) {
    if (!TN_HAS_FIELD(diagnostic, tenon_diagnostic, caret)) {
        return TENON_BAD_ARGUMENT;
    }
    if (index >= build->diagnostics.count) {
        return TENON_BAD_ID;
    }
    uint32_t size = diagnostic->size;
    memcpy(diagnostic, &build->diagnostics.data[index],
           TN_IS_SIZED(diagnostic) ? sizeof *diagnostic : offsetof(tenon_diagnostic, end_line));
    diagnostic->size = size;
    return TENON_OK;
}

// ---- Inputs ----

typedef struct input_request {
    const tenon_build *build;
    tn_input_callback *callback;
    void *context;
    tn_arena arena;
    tenon_status status;
} input_request;

static void collect_inputs(void *context) {
    input_request *job = context;
    tn_string_list all =
        tn_find_directories(job->build->source_paths.data, job->build->source_paths.count,
                            job->build->access, &job->arena);
    TN_EACH (const char *, path, job->build->read_paths) {
        TN_PUSH(&job->arena, all, *path);
    }
    tn_sort_distinct_strings(&all);
    job->status = job->callback(job->context, &all, &job->arena);
}

tenon_status tn_call_with_inputs(const tenon_build *build, tn_input_callback *callback,
                                 void *context) {
    input_request job = {
        build, callback, context, {.memory = build->arena.memory}, TENON_OUT_OF_MEMORY};
    tn_catch_out_of_memory(&job.arena, collect_inputs, &job);
    tn_arena_release(&job.arena);
    return job.status;
}

typedef struct visitor {
    tenon_input_visitor *visit;
    void *context;
} visitor;

static tenon_status visit_each(void *context, const tn_string_list *paths, tn_arena *) {
    const visitor *caller = context;
    TN_EACH (const char *, path, *paths) {
        caller->visit(caller->context, *path);
    }
    return TENON_OK;
}

tenon_status tenon_build_visit_inputs(const tenon_build *build, tenon_input_visitor *visit,
                                      void *context) {
    return tn_call_with_inputs(build, visit_each, &(visitor){visit, context});
}
