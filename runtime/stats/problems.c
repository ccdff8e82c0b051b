// An outcome's problems: empty required points, unmet requirements and skipped modifiers.
#include "../assembly/tree.h"
#include "../base/error.h"
#include "outcome.h"
#include "targets.h"

static tenon_status add_problem(tenon_outcome *outcome, tenon_problem problem) {
    problem.size = sizeof problem;
    return TN_APPEND(tn_get_outcome_memory(outcome), outcome->problems, problem)
               ? TENON_OK
               : TENON_OUT_OF_MEMORY;
}

static tenon_status find_empty_points(tenon_outcome *outcome) {
    for (tn_site site = {0}; tn_advance_site(&outcome->assembly, &site);) {
        if ((site.rule->flags & TN_JOINT_REQUIRED) && site.first == site.end) {
            TN_TRY(add_problem(outcome, (tenon_problem){0, TENON_PROBLEM_EMPTY_POINT, site.part,
                                                        site.point, TENON_NONE, ""}));
        }
    }
    return TENON_OK;
}

static tenon_status find_unmet_requirements(tenon_outcome *outcome, uint32_t part) {
    const tenon_db *db = tn_get_outcome_db(outcome);
    tn_list requirements = tn_get_list(
        db, tn_get_item_traits(db, outcome->assembly.parts.data[part].item)->requirements);
    for (uint32_t i = 0; i < requirements.count; i++) {
        bool is_true;
        TN_TRY(tn_evaluate_condition(outcome, part, requirements.data[i], &is_true));
        if (!is_true) {
            TN_TRY(add_problem(
                outcome, (tenon_problem){0, TENON_PROBLEM_REQUIREMENT, part, TENON_NONE, TENON_NONE,
                                         tn_get_program_text(db, requirements.data[i])}));
        }
    }
    return TENON_OK;
}

static tenon_status record_if_skipped(tenon_outcome *outcome, uint32_t source_part, uint32_t stat,
                                      const tn_modifier *modifier) {
    tenon_verdict verdict;
    bool condition_holds;
    TN_TRY(tn_evaluate_modifier(outcome, source_part, modifier, &verdict));
    if (verdict != TENON_HAS_NO_VALUE) {
        return TENON_OK;
    }
    TN_TRY(tn_evaluate_condition(outcome, source_part, modifier->condition, &condition_holds));
    uint32_t program = condition_holds ? modifier->program : modifier->condition;
    return add_problem(outcome,
                       (tenon_problem){0, TENON_PROBLEM_SKIPPED, source_part, TENON_NONE, stat,
                                       tn_get_program_text(tn_get_outcome_db(outcome), program)});
}

static tenon_status find_skipped_modifiers(tenon_outcome *outcome, uint32_t source_part) {
    const tenon_db *db = tn_get_outcome_db(outcome);
    tn_entries entries =
        tn_get_modifier_entries(db, outcome->assembly.parts.data[source_part].item);
    for (uint32_t i = 0; i < entries.count; i++) {
        const tn_modifier *modifier = tn_find_modifier_record(db, &entries, entries.data[i]);
        bool is_computed =
            modifier && (modifier->program != TENON_NONE || modifier->condition != TENON_NONE);
        if (is_computed && tn_applies_to_any_part(&outcome->assembly, source_part, modifier)) {
            TN_TRY(record_if_skipped(outcome, source_part,
                                     tn_get_entry_stat(&entries, entries.data[i]), modifier));
        }
    }
    return TENON_OK;
}

// Problems that make the assembly incomplete are listed first.
static tenon_status find_problems(tenon_outcome *outcome) {
    TN_TRY(tn_check_part(outcome, TENON_ROOT));
    if (outcome->cache_flags & TN_HAS_PROBLEMS) {
        return TENON_OK;
    }
    outcome->problems.count = 0;
    TN_TRY(find_empty_points(outcome));
    for (uint32_t part = 0; part < outcome->assembly.parts.count; part++) {
        TN_TRY(find_unmet_requirements(outcome, part));
    }
    for (uint32_t part = 0; part < outcome->assembly.parts.count; part++) {
        TN_TRY(find_skipped_modifiers(outcome, part));
    }
    outcome->cache_flags |= TN_HAS_PROBLEMS;
    return TENON_OK;
}

tenon_status tenon_is_complete(tenon_outcome *outcome, int32_t *complete) {
    TN_TRY(find_problems(outcome));
    *complete =
        outcome->problems.count == 0 || outcome->problems.data->kind == TENON_PROBLEM_SKIPPED;
    return TENON_OK;
}

tenon_status tenon_problem_count(tenon_outcome *outcome, uint32_t *count) {
    TN_TRY(find_problems(outcome));
    *count = outcome->problems.count;
    return TENON_OK;
}

tenon_status tenon_problem_get(tenon_outcome *outcome, uint32_t index, tenon_problem *problem) {
    TN_TRY(find_problems(outcome));
    TN_TRY(TN_CHECK_GET(index < outcome->problems.count, problem));
    uint32_t size = problem->size;
    *problem = outcome->problems.data[index];
    problem->size = size;
    return TENON_OK;
}

static void write_problem(tn_writer *writer, const tenon_assembly *assembly,
                          const tenon_problem *problem) {
    if (problem->kind == TENON_PROBLEM_EMPTY_POINT) {
        tn_site site = tn_get_site(assembly, problem->part, problem->point);
        tn_write(writer, "the required point '");
        tn_write_site_path(writer, assembly, &site);
        tn_write(writer, "' is empty");
        return;
    }
    tn_write_part(writer, assembly, problem->part);
    if (problem->kind == TENON_PROBLEM_REQUIREMENT) {
        tn_write(writer, " requires ");
        tn_write(writer, problem->expression);
        return;
    }
    tn_write(writer, " does not change ");
    tn_write(writer, tenon_stat_name(tn_get_assembly_db(assembly), problem->stat));
    tn_write(writer, ": ");
    tn_write(writer, problem->expression);
    tn_write(writer, " has no value, so the modifier is skipped");
}

tenon_status tenon_problem_format(tenon_outcome *outcome, uint32_t index, char *buffer,
                                  size_t capacity, size_t *length) {
    tn_writer writer = {buffer, capacity, 0};
    tenon_problem problem = {.size = sizeof problem};
    tenon_status found = tenon_problem_get(outcome, index, &problem);
    if (found == TENON_OK) {
        write_problem(&writer, &outcome->assembly, &problem);
    }
    tenon_status written = tn_writer_finish(&writer, length);
    return found != TENON_OK ? found : written;
}
