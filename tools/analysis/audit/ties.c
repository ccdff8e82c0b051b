#include "audit_context.h"

#include "runtime/database/value.h"
#include "runtime/stats/outcome.h"

enum {
    STEPS_PER_PROOF = 100, // in steps; visiting a modifier or a competitor is 1
    COMPETITORS_PER_POINT = 8,
    COMPETITORS_PER_VALUE = 3,
    MAX_COMPETITORS = 128 // for a stat
};

// A `set` or `override` of an item that is in the sample, or fits one of its open points.
typedef struct setter {
    tn_site site;
    const tn_open_point *open_point; // nullptr if it is there already
    uint32_t item;
    uint32_t position;
    uint32_t stat;
    uint32_t depth;
    tn_modifier modifier;
} setter;

typedef struct competitor_list {
    uint32_t sample;
    TN_ARRAY(setter) setters; // those of each open point whose names sort last
} competitor_list;

typedef struct tie_search {
    tn_audit_context *audit_context;
    tn_analysis_context *analysis;
    tn_sample_iterator samples;
    uint64_t steps;
    bool **is_reported;           // by item and position; nullptr for an item with no setter
    competitor_list *competitors; // by stat
    tn_ids candidates;
    tenon_assembly *assembly;
    tenon_outcome *outcome;
} tie_search;

typedef void setter_action(tie_search *search, const setter *found);

static void visit_item(tie_search *search, setter found, setter_action *action) {
    const tenon_db *db = search->analysis->db;
    tn_entries entries = tn_get_modifier_entries(db, found.item);
    found.depth = search->samples.assembly->parts.data[found.site.part].depth;
    search->steps += entries.count;
    for (; found.position < entries.count; found.position++) {
        found.stat = tn_get_entry_stat(&entries, entries.data[found.position]);
        found.modifier = tn_decode_modifier(db, &entries, found.position);
        if (tn_is_replacing_op(found.modifier.op)) {
            action(search, &found);
        }
    }
}

static void visit_setters(tie_search *search, setter_action *action) {
    const tenon_assembly *sample = search->samples.assembly;
    for (uint32_t part = 1; part < sample->parts.count; part++) {
        const tn_part *present = &sample->parts.data[part];
        tn_site site = tn_get_site(sample, present->parent, present->point);
        visit_item(search, (setter){.site = site, .item = present->item}, action);
    }
    TN_EACH (const tn_open_point, open_point, search->samples.open_points) {
        tn_list_site_candidates(search->analysis, sample, &open_point->site, &search->candidates);
        search->steps += search->candidates.count;
        for (uint32_t i = search->candidates.count;
             i-- > 0 && search->steps < search->audit_context->budget;) {
            uint32_t item = search->candidates.data[i];
            if (search->is_reported[item] &&
                tn_check_point(sample, &open_point->site, item, nullptr) == TENON_OK) {
                visit_item(
                    search,
                    (setter){.site = open_point->site, .open_point = open_point, .item = item},
                    action);
            }
        }
    }
}

static bool have_equal_rank(const setter *a, const setter *b) {
    return a->modifier.op == b->modifier.op && a->modifier.priority == b->modifier.priority &&
           a->depth == b->depth;
}

static bool have_equal_constants(const setter *a, const setter *b) {
    return a->modifier.program == TENON_NONE && b->modifier.program == TENON_NONE &&
           a->modifier.constant == b->modifier.constant;
}

static void add_competitor(tie_search *search, const setter *found) {
    competitor_list *list = &search->competitors[found->stat];
    list->setters.count = list->sample == search->samples.sample ? list->setters.count : 0;
    list->sample = search->samples.sample;
    uint32_t equal_rank_count = 0;
    uint32_t equal_value_count = 0;
    for (uint32_t i = list->setters.count; found->open_point && i-- > 0; search->steps++) {
        const setter *earlier = &list->setters.data[i];
        if (earlier->open_point != found->open_point) {
            break;
        }
        equal_rank_count += have_equal_rank(earlier, found);
        equal_value_count +=
            have_equal_rank(earlier, found) && have_equal_constants(earlier, found);
    }
    if (equal_rank_count < COMPETITORS_PER_POINT && equal_value_count < COMPETITORS_PER_VALUE &&
        list->setters.count < MAX_COMPETITORS) {
        TN_PUSH(search->analysis->arena, list->setters, *found);
    }
}

// ---- Proof ----

static bool can_coexist(const setter *a, const setter *b) {
    bool share_site = a->site.part == b->site.part && a->site.point == b->site.point;
    return !share_site ||
           (a->open_point && a->open_point == b->open_point && a->open_point->twin != TENON_NONE);
}

// Being at one depth, neither site lies in the other.
static bool assemble_setters(tie_search *search, const setter *a, const setter *b) {
    const tenon_assembly *sample = search->samples.assembly;
    tenon_assembly_copy(search->assembly, sample, TENON_ROOT);
    if (a->open_point && !tn_try_attach(search->assembly, &a->site, a->item)) {
        return false;
    }
    tn_site site = b->open_point && b->open_point == a->open_point
                       ? tn_get_twin_site(sample, b->open_point)
                       : b->site;
    site = tn_remap_site(sample, search->assembly, &a->site, &site);
    return !b->open_point || tn_try_attach(search->assembly, &site, b->item);
}

static const tn_fold_step *find_winner(const tenon_outcome *outcome, uint32_t op) {
    TN_EACH (const tn_fold_step, step, outcome->steps) {
        if (step->op == op && step->verdict == TENON_APPLIED) {
            return step;
        }
    }
    return nullptr;
}

static const char *format_operand(const tie_search *search, uint32_t stat,
                                  const tn_fold_step *step) {
    const tenon_db *db = search->analysis->db;
    tenon_value value = tn_export_value(&search->outcome->machine.heap,
                                        tn_get_db_stat_type(db, stat), step->operand);
    const char *text = tn_format_value_text(search->analysis->arena, db, &value);
    return text[0] != '\0' ? text : "nothing";
}

static void report_tie(tie_search *search, const setter *loser, const tn_fold_step *losing_step,
                       const tn_fold_step *winning_step, const char *context_text) {
    const tenon_db *db = search->analysis->db;
    uint32_t winner = search->assembly->parts.data[winning_step->part].item;
    tenon_finding *finding = tn_add_finding(
        search->audit_context, TENON_SETTLED_BY_NAME, loser->item,
        "'%s' %ss %s to %s and '%s' to %s, which wins only because that name sorts later; give one "
        "a 'priority'",
        tn_get_item_name(db, loser->item), tenon_op_name((tenon_op)losing_step->op),
        tenon_stat_name(db, loser->stat), format_operand(search, loser->stat, losing_step),
        tn_get_item_name(db, winner), format_operand(search, loser->stat, winning_step));
    finding->other = winner;
    finding->stat = loser->stat;
    finding->assembly =
        tn_format_assembly_text(&search->audit_context->audit->arena, search->assembly);
    finding->with = context_text;
    finding->place = tn_get_modifier_location(db, loser->item, loser->position);
}

static bool loses_by_name(tie_search *search, const setter *loser, uint32_t part,
                          const char *context_text) {
    const tn_part *parts = search->assembly->parts.data;
    const tn_heap *heap = &search->outcome->machine.heap;
    search->steps += STEPS_PER_PROOF;
    tn_evaluate_steps(search->outcome, part, loser->stat);
    const tn_fold_step *winning_step = find_winner(search->outcome, loser->modifier.op);
    TN_EACH (const tn_fold_step, losing_step, search->outcome->steps) {
        if (winning_step && losing_step->verdict == TENON_OUTRANKED &&
            losing_step->op == winning_step->op && parts[losing_step->part].item == loser->item &&
            losing_step->position == loser->position &&
            losing_step->priority == winning_step->priority &&
            parts[losing_step->part].depth == parts[winning_step->part].depth &&
            parts[winning_step->part].item != loser->item &&
            !tn_are_values_equal(search->analysis->db->stats.data[loser->stat].type, heap,
                                 losing_step->operand, heap, winning_step->operand)) {
            report_tie(search, loser, losing_step, winning_step, context_text);
            return true;
        }
    }
    return false;
}

static bool is_conditional(const tenon_db *db, const setter *found) {
    return found->modifier.condition != TENON_NONE || found->modifier.program != TENON_NONE ||
           tn_get_item_traits(db, found->item)->active != TENON_NONE;
}

static bool prove_tie(tie_search *search, const setter *loser, const setter *competitor) {
    const tn_audit_context *audit_context = search->audit_context;
    search->steps += STEPS_PER_PROOF;
    if (!assemble_setters(search, loser, competitor)) {
        return false;
    }
    bool has_conditions = is_conditional(search->analysis->db, loser) ||
                          is_conditional(search->analysis->db, competitor);
    for (uint32_t i = 0; i < (has_conditions ? audit_context->variants.count : 1); i++) {
        tenon_resolve_against(search->outcome, search->assembly, search->analysis->options.other,
                              audit_context->variants.data[i].context, nullptr);
        for (uint32_t part = 0; part < search->assembly->parts.count; part++) {
            if (loses_by_name(search, loser, part, audit_context->variants.data[i].with)) {
                return true;
            }
        }
    }
    return false;
}

static void find_tie(tie_search *search, const setter *loser) {
    bool *is_reported = &search->is_reported[loser->item][loser->position];
    const competitor_list *list = &search->competitors[loser->stat];
    for (uint32_t i = 0; i < list->setters.count && !*is_reported; i++, search->steps++) {
        const setter *competitor = &list->setters.data[i];
        *is_reported = competitor->item > loser->item && have_equal_rank(loser, competitor) &&
                       can_coexist(loser, competitor) && !have_equal_constants(loser, competitor) &&
                       prove_tie(search, loser, competitor);
    }
}

// Equal for samples that must have the same ties.
static uint64_t hash_sample(const tie_search *search) {
    const tenon_db *db = search->analysis->db;
    const tenon_assembly *sample = search->samples.assembly;
    uint32_t host = sample->parts.data->item;
    uint64_t hash =
        tn_mix_word(tn_hash_used_tags(db, &search->audit_context->usage, host, UINT8_MAX),
                    tn_get_item_traits(db, host)->conflicts);
    for (uint32_t part = 1; part < sample->parts.count; part++) {
        hash = tn_mix_word(tn_mix_word(hash, sample->parts.data[part].item),
                           sample->parts.data[part].depth);
    }
    TN_EACH (const tn_open_point, open_point, search->samples.open_points) {
        hash = tn_mix_word(
            tn_mix_word(tn_mix_word(hash, open_point->point_class), open_point->site.part),
            open_point->twin != TENON_NONE);
    }
    return hash;
}

// Returns false if no item has a `set` or `override`.
static bool find_setters(tie_search *search) {
    const tenon_db *db = search->analysis->db;
    bool has_any = false;
    for (uint32_t item = 0; item < db->items.count; item++) {
        tn_entries entries = tn_get_modifier_entries(db, item);
        for (uint32_t i = 0; i < entries.count; i++) {
            if (tn_is_replacing_op(tn_decode_modifier(db, &entries, i).op)) {
                search->is_reported[item] = TN_NEW(search->analysis->arena, bool, entries.count);
                has_any = true;
                break;
            }
        }
    }
    return has_any;
}

void tn_audit_ties(tn_audit_context *audit_context) {
    tn_analysis_context *analysis = &audit_context->analysis;
    tie_search search = {.audit_context = audit_context,
                         .analysis = analysis,
                         .is_reported = TN_NEW(analysis->arena, bool *, analysis->db->items.count),
                         .competitors =
                             TN_NEW(analysis->arena, competitor_list, analysis->db->stats.count),
                         .assembly = tn_create_arena_assembly(analysis),
                         .outcome = tn_create_arena_outcome(analysis)};
    if (!find_setters(&search)) {
        return;
    }
    tn_sample_iterator *samples = &search.samples;
    tn_hash_interner seen = {};
    tn_begin_samples(samples, audit_context->host_search);
    while (search.steps < audit_context->budget && tn_find_next_sample(samples) &&
           tn_report_progress(analysis, "looking for ties", samples->hosts_begun,
                              samples->hosts.count)) {
        if (tn_is_new_hash(analysis->arena, &seen, hash_sample(&search))) {
            visit_setters(&search, add_competitor);
            visit_setters(&search, find_tie);
        }
    }
    audit_context->audit->was_cut_short[TENON_SETTLED_BY_NAME] =
        search.steps >= audit_context->budget;
}
