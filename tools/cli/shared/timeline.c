#include "timeline.h"

#include <math.h>
#include <stdlib.h>

#include "values.h"

// This many ticks of a run are printed before it is collapsed.
constexpr int SHOWN_REPEATS = 3;

static const style STYLES[] = {
    [LOG_SPAWN] = STYLE_GOOD,     [LOG_STOP] = STYLE_DIM,     [LOG_EMIT] = STYLE_BOLD,
    [LOG_FORCE] = STYLE_NORMAL,   [LOG_DETACH] = STYLE_BAD,   [LOG_FAULT] = STYLE_ERROR,
    [LOG_SEND] = STYLE_NOTE,      [LOG_MOVE] = STYLE_NOTE,    [LOG_REMOVE] = STYLE_NOTE,
    [LOG_CHANGE] = STYLE_WARNING, [LOG_MOVED] = STYLE_NORMAL, [LOG_END] = STYLE_DIM,
};

// The number of decimals, from 2 to 6, that represents `step`.
static int count_decimals(double step) {
    int decimals = 2;
    for (double scaled = step * 100; decimals < 6 && fabs(scaled - round(scaled)) > 1e-9;) {
        scaled *= 10;
        decimals++;
    }
    return decimals;
}

void timeline_open(timeline *log, const simulation *sim, bool collapses_repeats) {
    *log = (timeline){
        .sim = sim, .collapses_repeats = collapses_repeats, .decimals = count_decimals(sim->step)};
}

static void put_body(const timeline *log, tn_string_builder *out, double id) {
    const char *name = get_body_name(log->sim, id);
    put_styled(out, STYLE_NORMAL, name != nullptr ? name : "none");
}

// Rounds to four decimals, which hides rounding error.
static tenon_value round_vector(tenon_value value) {
    for (int i = 0; i < 3; i++) {
        value.vec[i] = fabs(value.vec[i]) < 1e9 ? round(value.vec[i] * 1e4) / 1e4 : value.vec[i];
    }
    return value;
}

static void put_argument(const timeline *log, tn_string_builder *out, const tenon_value *value) {
    if (value->type == TENON_BODY) {
        put_body(log, out, value->number);
    } else if (value->type == TENON_BODIES) {
        put_char(out, '[');
        for (uint32_t i = 0; i < value->member_count; i++) {
            put_text(out, i > 0 ? ", " : "");
            put_body(log, out, value->members[i]);
        }
        put_char(out, ']');
    } else {
        tenon_value rounded = round_vector(*value);
        bool is_list = value->type == TENON_FLAGS || value->type == TENON_POINTS;
        put_text(out, is_list ? "[" : "");
        put_value(out, STYLE_NORMAL, log->sim->db, &rounded);
        put_text(out, is_list ? "]" : "");
    }
}

static void add_argument(timeline *log, const char *name, const tenon_value *value) {
    put_format(&log->text, STYLE_DIM, "  %s=", name);
    size_t start = log->text.length;
    put_argument(log, &log->text, value);
    // A tick that differs from the previous one only in numbers is still a repeat.
    if (value->type != TENON_NUMBER && value->type != TENON_VEC && value->type != TENON_POINTS) {
        put_bytes(&log->signature, log->text.data + start, log->text.length - start);
    }
}

void timeline_add_entry(timeline *log, const log_entry *entry) {
    const tenon_command *command = entry->command;
    tn_string_builder *out = &log->text;
    put_format(out, STYLE_DIM, "%*.*f  ", log->decimals + 4, log->decimals, entry->time);
    size_t start = out->length;
    put_format(out, STYLES[entry->type], "%-7s ", get_log_type_name(entry->type));
    if (entry->type == LOG_EMIT && command != nullptr) {
        put_format(out, STYLE_DIM, "%s#%u: ", command->effect_name, command->effect);
    }
    put_styled(out, STYLE_NAME, entry->name);
    if (entry->type != LOG_EMIT && command != nullptr && command->effect != TENON_NONE) {
        put_format(out, STYLE_DIM, "#%u", command->effect);
    }
    put_bytes(&log->signature, out->data + start, out->length - start);
    for (uint32_t i = 0; i < entry->arguments.count; i++) {
        const log_argument *argument = &entry->arguments.data[i];
        if (!argument->is_detail) {
            add_argument(log, argument->name, &argument->value);
        }
    }
    put_char(out, '\n');
}

static void print_text(tn_string_builder *text) {
    if (text->length > 0) {
        put_bytes(output, text->data, text->length);
    }
    text->length = 0;
}

// The last tick of a run is printed too, to show the final values.
static void end_run(timeline *log) {
    if (log->repeat_count > SHOWN_REPEATS) {
        put_spaces(output, (size_t)log->decimals + 6);
        put_text(output, "... ");
        put_count(output, log->repeat_count - SHOWN_REPEATS, "more such tick");
        put_char(output, '\n');
    }
    print_text(&log->deferred_text);
    log->repeat_count = 0;
}

static void swap_buffers(tn_string_builder *a, tn_string_builder *b) {
    tn_string_builder temporary = *a;
    *a = *b;
    *b = temporary;
}

void timeline_end_tick(timeline *log) {
    bool is_repeat =
        log->collapses_repeats && log->signature.length > 0 &&
        log->signature.length == log->previous_signature.length &&
        memcmp(log->signature.data, log->previous_signature.data, log->signature.length) == 0;
    if (!is_repeat) {
        end_run(log);
    }
    log->repeat_count += is_repeat;
    if (log->repeat_count < SHOWN_REPEATS) {
        print_text(&log->text);
    } else {
        swap_buffers(&log->text, &log->deferred_text);
    }
    swap_buffers(&log->signature, &log->previous_signature);
    log->text.length = log->signature.length = 0;
}

void timeline_close(timeline *log) {
    end_run(log);
    print_text(&log->text);
    free(log->text.data);
    free(log->signature.data);
    free(log->deferred_text.data);
    free(log->previous_signature.data);
}
