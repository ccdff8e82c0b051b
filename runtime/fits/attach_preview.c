// Evaluating every stat twice would take time proportional to the database. A preview evaluates
// only the affected stats: those that the added and removed parts modify, and their dependents.
#include "attach_preview.h"

#include "../base/error.h"

tn_code_slice tn_get_program_code(const tenon_db *db, uint32_t program) {
    if (program == TENON_NONE) {
        return (tn_code_slice){NULL, 0};
    }
    return (tn_code_slice){db->code.data + db->programs.data[program].first,
                           db->programs.data[program].count};
}

// ---- Affected stats ----

static bool depends_on_other_parts(const tenon_db *db, uint32_t program, bool through_stats) {
    tn_code_slice code = tn_get_program_code(db, program);
    for (uint32_t i = 0; i < code.count; i++) {
        tn_operand_kind kind = tn_get_operand_kind(code.data[i].opcode);
        if (kind == TN_K_TAG || code.data[i].opcode == TN_DO_READ_TOTAL ||
            (through_stats && kind == TN_K_STAT)) {
            return true;
        }
    }
    return false;
}

static void add_stat_dependent(const tenon_db *db, tn_groups *dependents, uint32_t stat,
                               uint32_t program) {
    tn_code_slice code = tn_get_program_code(db, program);
    for (uint32_t i = 0; i < code.count; i++) {
        if (tn_get_operand_kind(code.data[i].opcode) == TN_K_STAT &&
            code.data[i].opcode != TN_DO_READ_OTHER) {
            tn_add_group_member(dependents, code.data[i].k, stat);
        }
    }
}

static void group_stats_by_dependency(const tenon_db *db, tn_groups *dependents) {
    for (uint32_t stat = 0; stat < db->stats.count; stat++) {
        add_stat_dependent(db, dependents, stat, db->stats.data[stat].formula);
        add_stat_dependent(db, dependents, stat, db->stat_traits.data[stat].min_program);
        add_stat_dependent(db, dependents, stat, db->stat_traits.data[stat].max_program);
    }
}

// `affected_stats` has capacity for every stat.
static void mark_affected_stat(tn_attach_preview *preview, uint32_t stat) {
    if (!preview->is_affected.data[stat]) {
        preview->is_affected.data[stat] = true;
        preview->affected_stats.data[preview->affected_stats.count++] = stat;
    }
}

static void mark_dependent_stats(tn_attach_preview *preview, uint32_t first) {
    for (uint32_t i = first; i < preview->affected_stats.count; i++) {
        tn_list dependents = tn_get_group(&preview->dependents, preview->affected_stats.data[i]);
        for (uint32_t j = 0; j < dependents.count; j++) {
            mark_affected_stat(preview, dependents.data[j]);
        }
    }
}

static void truncate_affected_stats(tn_attach_preview *preview, uint32_t count) {
    while (preview->affected_stats.count > count) {
        preview->is_affected.data[preview->affected_stats.data[--preview->affected_stats.count]] =
            false;
    }
}

static void mark_computed_stats(tn_attach_preview *preview, const tenon_db *db, uint32_t item) {
    tn_entries bases = tn_get_base_entries(db, item);
    for (uint32_t i = 0; i < bases.count; i++) {
        if (depends_on_other_parts(db, tn_get_base_program(db, &bases, i), true)) {
            mark_affected_stat(preview, tn_get_entry_stat(&bases, bases.data[i]));
        }
    }
    bool may_toggle = depends_on_other_parts(db, tn_get_item_traits(db, item)->active, true);
    tn_entries entries = tn_get_modifier_entries(db, item);
    for (uint32_t i = 0; i < entries.count; i++) {
        tn_modifier modifier = tn_decode_modifier(db, &entries, i);
        if (may_toggle || depends_on_other_parts(db, modifier.program, true) ||
            depends_on_other_parts(db, modifier.condition, true)) {
            mark_affected_stat(preview, tn_get_entry_stat(&entries, entries.data[i]));
        }
    }
}

static void mark_modified_stats(tn_attach_preview *preview, const tn_part *parts, uint32_t count) {
    for (uint32_t part = 0; part < count; part++) {
        tn_entries entries =
            tn_get_modifier_entries(tn_get_outcome_db(preview->before), parts[part].item);
        for (uint32_t i = 0; i < entries.count; i++) {
            mark_affected_stat(preview, tn_get_entry_stat(&entries, entries.data[i]));
        }
    }
}

// ---- Comparison ----

bool tn_are_values_equal(uint32_t type, const tn_heap *a_heap, double a, const tn_heap *b_heap,
                         double b) {
    if (!tn_uses_handles(type) || isnan(a) || isnan(b)) {
        return tn_are_numbers_equal(a, b);
    }
    if (type == TENON_TEXT) {
        return strcmp(tn_heap_get_text(a_heap, a), tn_heap_get_text(b_heap, b)) == 0;
    }
    tn_list left = tn_heap_get_set(a_heap, a);
    tn_list right = tn_heap_get_set(b_heap, b);
    return left.count == right.count &&
           (left.count == 0 || memcmp(left.data, right.data, left.count * sizeof *left.data) == 0);
}

static bool has_all_members(tn_list set, tn_list members) {
    for (uint32_t i = 0; i < members.count; i++) {
        if (!tn_contains_id(set.data, set.count, members.data[i])) {
            return false;
        }
    }
    return true;
}

int32_t tn_get_change_benefit(const tn_attach_preview *preview, const tn_change *change) {
    const tenon_db *db = tn_get_outcome_db(preview->before);
    int32_t better = (int32_t)db->stat_traits.data[change->stat].better;
    uint32_t type = db->stats.data[change->stat].type;
    if (type <= TENON_CHOICE) {
        return tn_get_number_benefit(better, change->before, change->after);
    }
    if (type != TENON_FLAGS || better == 0 || isnan(change->before) || isnan(change->after)) {
        return 0;
    }
    tn_list before = tn_heap_get_set(&preview->before->machine.heap, change->before);
    tn_list after = tn_heap_get_set(&preview->after->machine.heap, change->after);
    return better * (has_all_members(after, before) - has_all_members(before, after));
}

static bool is_earlier_change(const tn_change *a, const tn_change *b) {
    return a->part != b->part ? a->part < b->part : a->stat < b->stat;
}

TN_DEFINE_SORT(sort_changes, tn_change, is_earlier_change)

static tenon_status list_part_changes(tn_attach_preview *preview, uint32_t part) {
    const tenon_db *db = tn_get_outcome_db(preview->before);
    for (uint32_t i = 0; i < preview->affected_stats.count; i++) {
        tn_change change = {.part = part, .stat = preview->affected_stats.data[i]};
        TN_TRY(tn_evaluate_stat(preview->before, part, change.stat, &change.before));
        TN_TRY(tn_evaluate_stat(preview->after, part, change.stat, &change.after));
        if (!tn_are_values_equal(db->stats.data[change.stat].type, &preview->before->machine.heap,
                                 change.before, &preview->after->machine.heap, change.after) &&
            !TN_APPEND(tn_get_outcome_memory(preview->before), preview->changes, change)) {
            return TENON_OUT_OF_MEMORY;
        }
    }
    return TENON_OK;
}

// ---- Previews ----

tenon_status tn_init_preview(tn_attach_preview *preview, const tenon_db *db,
                             const tenon_allocator *allocator) {
    TN_TRY(tenon_outcome_create(db, allocator, &preview->before));
    TN_TRY(tenon_outcome_create(db, allocator, &preview->after));
    TN_TRY(tenon_assembly_create(db, allocator, &preview->changed));
    TN_TRY(tenon_context_create(db, allocator, &preview->context));
    const tn_memory *memory = tn_get_outcome_memory(preview->before);
    if (!tn_build_groups(&preview->dependents, db, memory, db->stats.count,
                         group_stats_by_dependency) ||
        !TN_RESERVE(memory, preview->affected_stats, db->stats.count) ||
        !TN_RESERVE(memory, preview->is_affected, db->stats.count)) {
        return TENON_OUT_OF_MEMORY;
    }
    memset(preview->is_affected.data, 0, db->stats.count * sizeof(bool));
    for (uint32_t stat = 0; stat < db->stats.count; stat++) {
        if (depends_on_other_parts(db, db->stats.data[stat].formula, false) ||
            depends_on_other_parts(db, db->stat_traits.data[stat].min_program, false) ||
            depends_on_other_parts(db, db->stat_traits.data[stat].max_program, false)) {
            mark_affected_stat(preview, stat);
        }
    }
    mark_dependent_stats(preview, 0);
    preview->database_affected_count = preview->affected_stats.count;
    return TENON_OK;
}

void tn_release_preview(tn_attach_preview *preview, const tn_memory *memory) {
    TN_RELEASE(memory, preview->changes);
    TN_RELEASE(memory, preview->is_affected);
    TN_RELEASE(memory, preview->affected_stats);
    tn_release_groups(&preview->dependents, memory);
    tenon_context_destroy(preview->context);
    tenon_assembly_destroy(preview->changed);
    tenon_outcome_destroy(preview->after);
    tenon_outcome_destroy(preview->before);
}

tenon_status tn_begin_preview(tn_attach_preview *preview, const tenon_assembly *assembly,
                              const tenon_assembly *other, const tenon_context *context) {
    preview->changes.count = 0;
    TN_TRY(tenon_resolve_against(preview->before, assembly, other, context, NULL));
    // The heap of a newly resolved outcome holds only the context's values.
    const tn_machine *machine = &preview->before->machine;
    tenon_context *copy = preview->context;
    if (!TN_RESERVE(&copy->memory, copy->heap.words, machine->heap.words.count)) {
        return TENON_OUT_OF_MEMORY;
    }
    TN_ASSIGN(copy->heap.words, machine->heap.words);
    for (uint32_t i = 0; i < copy->values.count; i++) {
        copy->values.data[i] = machine->variables[i];
    }
    truncate_affected_stats(preview, preview->database_affected_count);
    for (uint32_t part = 0; part < assembly->parts.count; part++) {
        mark_computed_stats(preview, tn_get_assembly_db(assembly), assembly->parts.data[part].item);
    }
    mark_dependent_stats(preview, preview->database_affected_count);
    preview->assembly_affected_count = preview->affected_stats.count;
    return TENON_OK;
}

tenon_status tn_run_preview(tn_attach_preview *preview, const tn_site *site, tn_subtree subtree) {
    const tn_part *parts = preview->before->assembly.parts.data;
    preview->changes.count = 0;
    const tenon_outcome *before = preview->before;
    if (!tn_assembly_reserve(preview->changed, &before->assembly)) {
        return TENON_OUT_OF_MEMORY;
    }
    tn_assembly_assign(preview->changed, &before->assembly);
    if (!tn_splice_subtree(preview->changed, site, subtree)) {
        return TENON_OUT_OF_MEMORY;
    }
    tn_assembly_finalize(preview->changed);
    TN_TRY(tenon_resolve_against(preview->after, preview->changed,
                                 before->has_other ? &before->other->assembly : NULL,
                                 preview->context, NULL));
    truncate_affected_stats(preview, preview->assembly_affected_count);
    mark_modified_stats(preview, subtree.parts, subtree.count);
    mark_modified_stats(preview, parts + site->first, site->end - site->first);
    mark_dependent_stats(preview, preview->assembly_affected_count);
    TN_TRY(list_part_changes(preview, TENON_ROOT));
    if (parts[site->part].host != TENON_ROOT) {
        TN_TRY(list_part_changes(preview, parts[site->part].host));
    }
    sort_changes(preview->changes.data, preview->changes.count);
    return TENON_OK;
}
