#include <math.h>
#include <stdlib.h>

#include "tools/cli/shared/diagnostics.h"
#include "tools/cli/shared/resolver.h"
#include "tools/cli/shared/sources.h"
#include "tools/cli/shared/timeline.h"
#include "tools/render/svg_report.h"
#include "tools/report/event_log.h"

constexpr double DEFAULT_SECONDS = 5.0;
constexpr double DEFAULT_STEP = 0.02;
constexpr int MAX_TICKS = 10000000;

static const option_spec scene_option = {"scene", 0, "FILE",
                                         "the bodies and events (default: empty space)"};
static const option_spec seconds_option = {"seconds", 0, "N",
                                           "how long (default: 5, or 1 past the last event)"};
static const option_spec step_option = {"step", 0, "S", "seconds to a tick (default: 0.02)"};
static const option_spec svg_option = {"svg", 0, "FILE", "draw the run"};
static const option_spec all_option = {"all", 0, nullptr, "print every tick of a run of like ones"};

typedef struct schedule {
    double seconds; // NaN selects the default
    double step;
    uint64_t tick_count;
} schedule;

static cli_status read_seconds(const command_line *line, const option_spec *option,
                               double *seconds) {
    const char *text = get_option_value(line, option);
    if (text != nullptr && !simulation_parse_seconds(text, seconds)) {
        return USAGE_ERROR(line,
                           "'--%s' takes a number of seconds from 0 to 1e9, such as 0.5, not '%s'",
                           option->name, text);
    }
    return CLI_OK;
}

static cli_status read_schedule(const command_line *line, schedule *timing) {
    *timing = (schedule){.seconds = NAN, .step = DEFAULT_STEP};
    cli_status status = read_seconds(line, &seconds_option, &timing->seconds);
    if (status == CLI_OK) {
        status = read_seconds(line, &step_option, &timing->step);
    }
    if (status == CLI_OK && timing->step == 0) {
        return USAGE_ERROR(line, "'--step' must be above 0");
    }
    return status;
}

static cli_status count_ticks(const command_line *line, const tenon_scene *scene,
                              schedule *timing) {
    if (isnan(timing->seconds)) {
        double last = scene->event_count > 0 ? scene->events[scene->event_count - 1].time : 0;
        timing->seconds = fmax(DEFAULT_SECONDS, last + 1);
    }
    if (timing->seconds / timing->step > MAX_TICKS) {
        return USAGE_ERROR(line, "%g seconds in steps of %g is more than %d ticks", timing->seconds,
                           timing->step, MAX_TICKS);
    }
    timing->tick_count = simulation_count_ticks(timing->seconds, timing->step);
    return CLI_OK;
}

static cli_status read_scene(const command_line *line, const tenon_db *db, tenon_build **build) {
    const char *path = get_option_value(line, &scene_option);
    build_request request;
    tenon_error error;
    *build = nullptr;
    cli_status outcome = read_build_request(line, &path, path != nullptr, &request);
    if (outcome == CLI_OK) {
        request.options.source_count = path != nullptr; // those of -I are definitions
        tenon_status status = tenon_compile_scene(&request.options, db, build, &error);
        outcome = *build == nullptr    ? report_status(status, &error)
                  : status == TENON_OK ? CLI_OK
                                       : CLI_FAILURE;
    }
    if (*build != nullptr) {
        print_diagnostics(*build);
    }
    free_build_request(&request);
    return outcome;
}

static cli_status save_svg(const command_line *line, const simulation *sim,
                           const recording *recorded) {
    tn_string_builder svg = {};
    require_ok(render_simulation_svg(&svg, line->operands[1], &sim->world, recorded));
    cli_status status = save_file(get_option_value(line, &svg_option), svg.data, svg.length);
    free(svg.data);
    return status;
}

typedef struct log_printer {
    timeline text;
    bool is_json;
    bool has_fault;
} log_printer;

static void print_fault(const tenon_command *fault, double time, int decimals) {
    tn_string_builder message = {};
    put_format(&message, STYLE_NORMAL, "%s (effect '%s'", fault->message, fault->name);
    if (fault->place.pack[0] != '\0') {
        put_format(&message, STYLE_NORMAL, " of pack '%s'", fault->place.pack);
    }
    put_format(&message, STYLE_NORMAL, ", at %.*f s)", decimals, time);
    print_diagnostic(&(tenon_diagnostic){.severity = TENON_ERROR,
                                         .message = tn_builder_get_string(&message),
                                         .file = fault->place.file,
                                         .line = fault->place.line});
    free(message.data);
}

static tenon_status print_entry(void *context, const log_entry *entry) {
    log_printer *printer = context;
    if (entry->type == LOG_FAULT) {
        print_fault(entry->command, entry->time, printer->text.decimals);
        printer->has_fault = true;
    }
    if (printer->is_json) {
        return write_log_entry(json_output, printer->text.sim, entry);
    }
    timeline_add_entry(&printer->text, entry);
    return TENON_OK;
}

// `recorded` may be nullptr.
static tenon_status run_ticks(simulation *sim, uint64_t tick_count, log_printer *printer,
                              recording *recorded, tenon_error *error) {
    event_log log;
    require_ok(event_log_open(&log, sim, print_entry, printer));
    tenon_status status = TENON_OK;
    while (sim->tick_count < tick_count && (status = simulation_tick(sim, error)) == TENON_OK) {
        require_ok(log_tick(&log));
        require_ok(recorded != nullptr ? record_tick(recorded, sim) : TENON_OK);
        timeline_end_tick(&printer->text);
        flush_output_if_full();
    }
    require_ok(status == TENON_OK ? log_final_state(&log) : TENON_OK);
    event_log_close(&log);
    return status;
}

static cli_status simulate_scene(const command_line *line, const resolver *work,
                                 const tenon_scene *scene, const schedule *timing) {
    bool has_svg = has_option(line, &svg_option);
    recording recorded;
    simulation sim;
    require_ok(recording_init(&recorded, nullptr));
    require_ok(simulation_open(&sim, work->db, scene, timing->step, work->seed,
                               has_svg ? &recorded.traces : nullptr));
    require_ok(simulation_add_actor(&sim, work->assembly, work->context, work->against));
    log_printer printer = {.is_json = has_option(line, &json_option)};
    timeline_open(&printer.text, &sim, !has_option(line, &all_option));
    tenon_error error;
    tenon_status tick_status =
        run_ticks(&sim, timing->tick_count, &printer, has_svg ? &recorded : nullptr, &error);
    timeline_close(&printer.text);
    cli_status status = report_status(tick_status, &error);
    status = status == CLI_OK && has_svg ? save_svg(line, &sim, &recorded) : status;
    recording_free(&recorded);
    simulation_close(&sim);
    return printer.has_fault ? CLI_FAILURE : status;
}

static cli_status play_assembly(const command_line *line, resolver *work) {
    schedule timing;
    tenon_build *build = nullptr;
    cli_status status = read_schedule(line, &timing);
    status = status == CLI_OK ? resolve_text(work, line->operands[1]) : status;
    status = status == CLI_OK ? read_scene(line, work->db, &build) : status;
    tenon_error error;
    status =
        status == CLI_OK ? report_status(check_output_files(line, build, &error), &error) : status;
    if (status == CLI_OK) {
        size_t size;
        const tenon_scene *scene = tenon_build_output(build, &size);
        status = count_ticks(line, scene, &timing);
        status = status == CLI_OK ? simulate_scene(line, work, scene, &timing) : status;
    }
    tenon_build_destroy(build);
    return status;
}

const command play_command = {
    .name = "play",
    .operands = "DATA ASSEMBLY",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTIONS(&scene_option, &seconds_option, &step_option, &svg_option, &all_option,
                       RESOLVER_OPTIONS),
    .summary = "run an assembly's effects in a simulated scene",
    .details = "Puts the assembly in the hands of a scene's holder, runs its effects, and prints\n"
               "what happens. tenon-scene(5) describes scenes. --seed also seeds the scripts'\n"
               "random numbers. If a script has a fault the rest play on, and the status is 1.",
    .examples =
        "tenon play data molotov --scene data/molotov/yard.scene.yaml\n"
        "tenon play data sentry+wide_lens --scene data/sentry/hall.scene.yaml --svg hall.svg",
    .run_with_resolver = play_assembly,
};
