#include "outcome.h"

#include <stdlib.h>

#include "runtime/database/operations.h"

// Each entry takes half a KiB, and text can have millions of invalid terms.
constexpr uint32_t MAX_DROPPED_TERMS = 65536;

static const char *const ORIGIN_NAMES[] = {[TENON_FROM_DEFAULT] = "default",
                                           [TENON_FROM_FORMULA] = "formula",
                                           [TENON_FROM_ITEM] = "item",
                                           [TENON_FROM_OWN_VALUE] = "own"};

// ---- Outcomes ----

tenon_status get_listed_stats(const outcome_view *view, uint32_t part, const uint32_t **stats,
                              uint32_t *count) {
    if (view->all_stats == nullptr) {
        return tenon_stats_in_play(view->outcome, part, stats, count);
    }
    *stats = view->all_stats;
    *count = tenon_stat_count(view->db);
    return TENON_OK;
}

tenon_status load_leniently(tenon_assembly *assembly, const char *text, dropped_terms *dropped,
                            tenon_error *error) {
    dropped->text = text;
    for (;;) {
        tenon_status status = tenon_assembly_load(assembly, text, dropped->terms, dropped->capacity,
                                                  &dropped->total_count, error);
        if (status != TENON_OK) {
            return status;
        }
        uint32_t count =
            dropped->total_count < MAX_DROPPED_TERMS ? dropped->total_count : MAX_DROPPED_TERMS;
        if (count <= dropped->capacity) {
            dropped->count = count;
            return TENON_OK;
        }
        tenon_dropped_term *terms = realloc(dropped->terms, count * sizeof *terms);
        if (terms == nullptr) {
            *error = (tenon_error){TENON_OUT_OF_MEMORY, "out of memory"};
            return error->status;
        }
        dropped->terms = terms;
        dropped->capacity = count;
    }
}

static void write_stats(tn_json_writer *json, const outcome_view *view, uint32_t part) {
    const uint32_t *stats;
    uint32_t count = 0;
    tn_json_check(json, get_listed_stats(view, part, &stats, &count));
    tn_json_begin_object(json, "stats");
    for (uint32_t i = 0; i < count; i++) {
        tenon_value value = {};
        tn_json_check(json, tenon_read(view->outcome, part, stats[i], &value));
        write_json_value(json, tenon_stat_name(view->db, stats[i]), view->db, &value);
    }
    tn_json_end_object(json);
}

// The root's stats appear twice: at the top level, and in "parts".
static void write_stats_and_parts(tn_json_writer *json, const outcome_view *view,
                                  const tenon_assembly *assembly) {
    size_t root_start = json->out->length;
    write_stats(json, view, TENON_ROOT);
    size_t root_end = json->out->length;
    tn_json_begin_array(json, "parts");
    for (uint32_t part = 0; part < tenon_part_count(assembly); part++) {
        tn_json_begin_object(json, nullptr);
        write_json_part_path(json, "path", assembly, part);
        tn_json_write_string(json, "item", get_part_item_name(view->db, assembly, part));
        if (part == TENON_ROOT) {
            tn_json_repeat(json, root_start, root_end);
        } else {
            write_stats(json, view, part);
        }
        tn_json_end_object(json);
    }
    tn_json_end_array(json);
}

static void write_effect(tn_json_writer *json, const outcome_view *view,
                         const tenon_assembly *assembly, uint32_t index) {
    tenon_effect_info effect = {.size = sizeof effect};
    if (!tn_json_check(json, tenon_outcome_effect(view->outcome, index, &effect))) {
        return;
    }
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "name", effect.name);
    write_json_part_path(json, "path", assembly, effect.part);
    tn_json_write_string(json, "asset", effect.asset);
    tn_json_begin_object(json, "params");
    for (uint32_t param = 0; param < effect.param_count; param++) {
        const char *name = "";
        tenon_value value = {};
        tn_json_check(json, tenon_outcome_effect_param(view->outcome, index, param, &name, &value));
        write_json_value(json, name, view->db, &value);
    }
    tn_json_end_object(json);
    tn_json_end_object(json);
}

tenon_status write_outcome(tn_json_writer *json, const outcome_view *view,
                           const dropped_terms *dropped) {
    int32_t is_complete;
    uint32_t effect_count;
    if (!tn_json_check(json, tenon_is_complete(view->outcome, &is_complete)) ||
        !tn_json_check(json, tenon_outcome_effect_count(view->outcome, &effect_count))) {
        return tn_json_get_status(json);
    }
    const tenon_assembly *assembly = tenon_outcome_assembly(view->outcome);
    tn_json_begin_object(json, nullptr);
    write_json_assembly(json, "assembly", assembly);
    tn_json_write_bool(json, "complete", is_complete);
    write_json_problems(json, view->outcome);
    write_stats_and_parts(json, view, assembly);
    tn_json_begin_array(json, "effects");
    for (uint32_t i = 0; i < effect_count; i++) {
        write_effect(json, view, assembly, i);
    }
    tn_json_end_array(json);
    if (dropped != nullptr) {
        tn_json_begin_array(json, "dropped");
        for (uint32_t i = 0; i < dropped->count; i++) {
            const tenon_dropped_term *term = &dropped->terms[i];
            tn_json_begin_object(json, nullptr);
            tn_json_write_text(json, "term", dropped->text + term->offset, term->length);
            tn_json_write_string(json, "status", tenon_status_name(term->reason.status));
            tn_json_write_string(json, "reason", term->reason.message);
            tn_json_end_object(json);
        }
        tn_json_end_array(json);
        tn_json_write_number(json, "dropped_count", dropped->total_count);
    }
    tn_json_end_object(json);
    return tn_json_get_status(json);
}

tenon_status write_line_error(tn_json_writer *json, size_t line_number, const tenon_error *error) {
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "error", error->message);
    tn_json_write_string(json, "status", tenon_status_name(error->status));
    tn_json_write_number(json, "line", (double)line_number);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}

// ---- Explanations ----

bool is_modifier_step(const tenon_step *step) {
    return tn_is_modifier_op(step->op);
}

static void write_step(tn_json_writer *json, const explanation *subject, const tenon_step *step) {
    bool applied = step->verdict == TENON_APPLIED;
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "op", tenon_op_name(step->op));
    write_json_part_path(json, "path", subject->assembly, step->part);
    tn_json_write_string(json, "item",
                         get_part_item_name(subject->db, subject->assembly, step->part));
    tn_json_write_string(json, "pack", step->place.pack);
    tn_json_write_string(json, "file", step->place.file);
    tn_json_write_number(json, "line", step->place.line);
    tn_json_write_bool(json, "applied", applied);
    tn_json_write_string(json, "reason", applied ? nullptr : tenon_verdict_text(step->verdict));
    tn_json_write_string(json, "origin",
                         step->op == TENON_OP_BASE ? ORIGIN_NAMES[step->origin] : nullptr);
    tn_json_write_string(json, "to",
                         is_modifier_step(step) ? tenon_target_name(step->target) : nullptr);
    tn_json_write_optional_string(json, "expression", step->expression);
    tn_json_write_optional_string(json, "condition", step->condition);
    tn_json_write_optional_string(json, "stack", step->stack);
    tn_json_write_number(json, "weight", step->weight);
    write_json_value(json, "operand", subject->db, &step->operand);
    write_json_value(json, "result", subject->db, &step->result);
    tn_json_end_object(json);
}

tenon_status write_explanation(tn_json_writer *json, const explanation *subject) {
    tn_json_begin_object(json, nullptr);
    write_json_assembly(json, "assembly", subject->assembly);
    write_json_part_path(json, "path", subject->assembly, subject->part);
    tn_json_write_string(json, "stat", tenon_stat_name(subject->db, subject->stat));
    tn_json_begin_array(json, "steps");
    for (uint32_t i = 0; i < subject->step_count; i++) {
        tenon_step step = {.size = sizeof step};
        if (tn_json_check(json, tenon_explain_step(subject->outcome, i, &step))) {
            write_step(json, subject, &step);
        }
    }
    tn_json_end_array(json);
    tenon_value value = {};
    tn_json_check(json, tenon_read(subject->outcome, subject->part, subject->stat, &value));
    write_json_value(json, "value", subject->db, &value);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}
