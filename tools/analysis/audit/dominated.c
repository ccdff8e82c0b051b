#include "audit_context.h"

#include "runtime/stats/outcome.h"

enum {
    MAX_ALTERNATIVES = 16,
    COMPARISONS_PER_STEP = 8,     // a mask comparison is far less work than a step elsewhere
    COMPARISONS_PAST_BUDGET = 64, // for each part, with the highest-scoring alternatives
    MAX_FILLER_PARTS = 16,
    // After this many hosts in total, only those with a new signature are tried.
    MAX_TOTAL_HOSTS = 200000,
    MIN_HOSTS_PER_PART = 4,
    MAX_SIGNATURES_PER_PART = 32
};

// A part under one of its mounts. Only parts of one comparison class can dominate each other: they
// have that kind of mount, and the same class hash. The rest is copied from the profile for
// locality.
typedef struct class_entry {
    uint64_t comparison_class;
    double score;
    uint64_t gains;
    uint64_t losses;
    const tn_profile *profile;
} class_entry;

typedef struct dominance_search {
    tn_audit_context *audit_context;
    tn_analysis_context *analysis;
    TN_ARRAY(class_entry) entries; // by class, the highest score first
    uint64_t comparison_count;
    uint32_t hosts_per_part;
    uint32_t *signatures; // by item: equal for hosts with the same expressions, and signs of bases
    uint32_t *signature_stamps;
    uint32_t stamp;
    tenon_assembly *assembly;
    tenon_assembly *shown; // the first assembly on which the alternative is better
    tn_change win;
    tn_attach_preview *preview;
    tn_ids candidates;
} dominance_search;

static uint64_t compute_comparison_class(const tenon_db *db, const tn_profile *profile,
                                         uint32_t mount) {
    return tn_mix_word(profile->class_hash, tn_get_joint_rule(db, mount)->kind);
}

static int compare_class_entries(const void *left, const void *right) {
    const class_entry *a = left;
    const class_entry *b = right;
    if (a->comparison_class != b->comparison_class) {
        return a->comparison_class < b->comparison_class ? -1 : 1;
    }
    return a->score != b->score ? (a->score > b->score ? -1 : 1)
                                : (a->profile > b->profile) - (a->profile < b->profile);
}

static uint64_t compute_host_signature(const tenon_db *db, uint32_t host) {
    uint64_t hash = 0;
    tn_entries bases = tn_get_base_entries(db, host);
    for (uint32_t i = 0; i < bases.count; i++) {
        uint32_t program = tn_get_base_program(db, &bases, i);
        if (program != TENON_NONE || tn_get_entry_value(&bases, bases.data[i]) < 0) {
            hash = tn_mix_program(tn_mix_word(hash, tn_get_entry_stat(&bases, bases.data[i])), db,
                                  program);
        }
    }
    tn_entries entries = tn_get_modifier_entries(db, host);
    for (uint32_t i = 0; i < entries.count; i++) {
        tn_modifier modifier = tn_decode_modifier(db, &entries, i);
        hash = tn_mix_word(tn_mix_word(hash, tn_get_entry_stat(&entries, entries.data[i])),
                           modifier.op);
        hash = tn_mix_program(tn_mix_program(hash, db, modifier.program), db, modifier.condition);
    }
    return hash;
}

// ---- Comparing two parts on hosts ----

// Gives factors something to multiply. Returns the new index of `part`.
static uint32_t fill_required_points(dominance_search *search, uint32_t part) {
    tenon_assembly *assembly = search->assembly;
    for (tn_site site = {}; tn_advance_site(assembly, &site);) {
        bool is_below = site.part >= part && site.part < assembly->parts.data[part].end;
        if (site.first != site.end || !(site.rule->flags & TN_JOINT_REQUIRED) || is_below) {
            continue;
        }
        uint32_t count = assembly->parts.count;
        tn_list_site_candidates(search->analysis, assembly, &site, &search->candidates);
        for (uint32_t i = 0; i < search->candidates.count && i < MAX_FILLER_PARTS; i++) {
            if (tn_try_attach(assembly, &site, search->candidates.data[i])) {
                break;
            }
        }
        part += site.first <= part ? assembly->parts.count - count : 0;
        site = tn_get_site(assembly, site.part, site.point);
    }
    return part;
}

// Returns false if `change` may be a loss.
static bool accept_change(dominance_search *search, const tn_change *change) {
    const tenon_db *db = search->analysis->db;
    if (db->stat_traits.data[change->stat].better == 0) {
        return true;
    }
    if (search->win.stat == TENON_NONE && db->stats.data[change->stat].type == TENON_NUMBER) {
        search->win = *change;
        tenon_assembly_copy(search->shown, search->assembly, TENON_ROOT);
    }
    return tn_get_change_benefit(search->preview, change) > 0;
}

static bool accept_part_stats(dominance_search *search, tenon_outcome *listed, uint32_t part) {
    tn_attach_preview *preview = search->preview;
    const uint32_t *stats;
    uint32_t count;
    tenon_stats_in_play(listed, part, &stats, &count);
    for (uint32_t i = 0; i < count; i++) {
        tn_change change = {.part = part, .stat = stats[i]};
        tn_evaluate_stat(preview->before, part, change.stat, &change.before);
        tn_evaluate_stat(preview->after, part, change.stat, &change.after);
        if (!tn_are_values_equal(search->analysis->db->stats.data[change.stat].type,
                                 &preview->before->machine.heap, change.before,
                                 &preview->after->machine.heap, change.after) &&
            !accept_change(search, &change)) {
            return false;
        }
    }
    return true;
}

static bool is_no_worse(dominance_search *search, uint32_t part, const tn_site *site,
                        tn_subtree alternative, const tenon_context *context) {
    tn_attach_preview *preview = search->preview;
    tn_begin_preview(preview, search->assembly, search->analysis->options.other, context);
    tn_run_preview(preview, site, alternative);
    TN_EACH (const tn_change, change, preview->changes) {
        if (!accept_change(search, change)) {
            return false;
        }
    }
    int32_t was_complete;
    int32_t is_complete;
    tenon_is_complete(preview->before, &was_complete);
    tenon_is_complete(preview->after, &is_complete);
    return is_complete >= was_complete && (!(site->rule->flags & TN_JOINT_EQUIP) ||
                                           (accept_part_stats(search, preview->before, part) &&
                                            accept_part_stats(search, preview->after, part)));
}

typedef enum comparison_result {
    COMPARISON_SKIPPED,
    COMPARISON_PASSED,
    COMPARISON_FAILED
} comparison_result;

static comparison_result compare_on_host(dominance_search *search,
                                         const tn_host_candidate *candidate, tn_subtree alternative,
                                         uint32_t variants) {
    uint32_t part =
        tn_build_host_candidate(search->audit_context->host_search, candidate, search->assembly);
    if (part == TENON_NONE || (search->assembly->parts.data[part].point_flags & TN_JOINT_LOCKED)) {
        return COMPARISON_SKIPPED;
    }
    part = fill_required_points(search, part);
    const tn_part *placed = &search->assembly->parts.data[part];
    tn_site site = tn_get_site(search->assembly, placed->parent, placed->point);
    if (tn_check_fit(search->assembly, &site, alternative, nullptr) != TENON_OK) {
        return COMPARISON_FAILED;
    }
    for (uint32_t i = 0; i < variants; i++) {
        uint32_t known_win = search->win.stat;
        if (!is_no_worse(search, part, &site, alternative,
                         search->audit_context->variants.data[i].context)) {
            return COMPARISON_FAILED;
        }
        search->win.stat = i > 0 ? known_win : search->win.stat; // it is shown without a context
    }
    return COMPARISON_PASSED;
}

static bool dominates_on_hosts(dominance_search *search, uint32_t alternative, uint32_t item) {
    tn_host_search *host_search = search->audit_context->host_search;
    tn_default_subtree subtree;
    uint32_t wins = 0;
    search->stamp++;
    search->win.stat = TENON_NONE;
    tn_begin_host_search(host_search, item);
    if (tn_build_default_subtree(&subtree, search->analysis->db, alternative, nullptr) !=
        TENON_OK) {
        return false;
    }
    uint32_t tried[2] = {}; // of hosts proper, and of loose ones
    for (const tn_host_candidate *candidate; (candidate = tn_find_next_host(host_search));) {
        bool is_loose = host_search->is_loose[candidate->item];
        uint32_t *signature_stamp = &search->signature_stamps[search->signatures[candidate->item]];
        bool has_new_signature = *signature_stamp != search->stamp;
        uint32_t max_hosts =
            search->hosts_per_part + (has_new_signature ? MAX_SIGNATURES_PER_PART : 0);
        if (tried[is_loose] >= max_hosts || !tn_may_host(host_search, candidate)) {
            continue;
        }
        *signature_stamp = search->stamp;
        // Every context is tried on each new kind of host, and on others within `hosts_per_part`.
        uint32_t variants = search->audit_context->variants.count;
        if (!has_new_signature && (uint64_t)tried[is_loose] * variants >= search->hosts_per_part) {
            variants = 1;
        }
        tried[is_loose]++;
        comparison_result outcome =
            compare_on_host(search, candidate, tn_view_default_subtree(&subtree), variants);
        if (outcome == COMPARISON_FAILED) {
            return false;
        }
        wins += outcome == COMPARISON_PASSED;
    }
    return wins > 0;
}

static void report_dominated_part(dominance_search *search, uint32_t item, uint32_t alternative,
                                  uint32_t stat) {
    const tenon_db *db = search->analysis->db;
    tn_arena *arena = search->analysis->arena;
    bool is_seen = search->win.stat != TENON_NONE;
    stat = is_seen ? search->win.stat : stat;
    const char *figures = is_seen
                              ? tn_arena_format(arena, " (%s against %s)",
                                                tn_format_number_text(arena, search->win.after),
                                                tn_format_number_text(arena, search->win.before))
                              : "";
    tenon_finding *finding = tn_add_finding(
        search->audit_context, TENON_BEATEN, item,
        "'%s' is beaten by '%s', which fits wherever it does, is worse in nothing, and is better "
        "in %s%s",
        tn_get_item_name(db, item), tn_get_item_name(db, alternative), tenon_stat_name(db, stat),
        figures);
    finding->other = alternative;
    finding->stat = stat;
    if (is_seen ||
        tn_build_example(search->audit_context->host_search, item, search->shown) != TENON_NONE) {
        finding->assembly =
            tn_format_assembly_text(&search->audit_context->audit->arena, search->shown);
    }
}

// ---- Finding alternatives ----

static const class_entry *find_first_of_class(const dominance_search *search,
                                              uint64_t comparison_class) {
    uint32_t low = 0;
    for (uint32_t high = search->entries.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (search->entries.data[middle].comparison_class < comparison_class) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return &search->entries.data[low];
}

static void find_better_part(dominance_search *search, const tn_profile *part) {
    const tenon_db *db = search->analysis->db;
    uint64_t comparison_class =
        compute_comparison_class(db, part, tn_get_mounts(db, part->item).data[0]);
    const class_entry *first = find_first_of_class(search, comparison_class);
    bool is_past_budget =
        search->comparison_count / COMPARISONS_PER_STEP > search->audit_context->budget;
    uint32_t tries = 0;
    for (const class_entry *alternative = first;
         alternative->profile != part && tries < MAX_ALTERNATIVES;
         alternative++, search->comparison_count++) {
        if (is_past_budget && alternative - first == COMPARISONS_PAST_BUDGET) {
            search->audit_context->audit->was_cut_short[TENON_BEATEN] = true;
            return;
        }
        if ((part->gains & ~alternative->gains) || (alternative->losses & ~part->losses)) {
            continue;
        }
        search->comparison_count += part->criteria.count + alternative->profile->criteria.count;
        uint32_t stat = tn_find_advantage(alternative->profile, part);
        if (stat == TENON_NONE ||
            !tn_fits_as_widely(search->analysis, alternative->profile->item, part->item)) {
            continue;
        }
        if (dominates_on_hosts(search, alternative->profile->item, part->item)) {
            report_dominated_part(search, part->item, alternative->profile->item, stat);
            return;
        }
        tries++;
    }
}

static bool is_comparable(const tn_audit_context *audit_context, uint32_t item) {
    return tn_get_mounts(audit_context->analysis.db, item).count > 0 &&
           !audit_context->is_useless[item];
}

static void add_class_entries(dominance_search *search, tn_profile *profiles) {
    tn_analysis_context *analysis = search->analysis;
    tn_hash_interner signatures = {};
    for (uint32_t item = 0; item < analysis->db->items.count; item++) {
        search->signatures[item] = tn_intern_hash(analysis->arena, &signatures,
                                                  compute_host_signature(analysis->db, item));
        if (!is_comparable(search->audit_context, item)) {
            continue;
        }
        const tn_profile *profile = &profiles[item];
        profiles[item] = tn_compute_profile(analysis, &search->audit_context->usage, item);
        TN_EACH_ID (mount, tn_get_mounts(analysis->db, item)) {
            TN_PUSH(analysis->arena, search->entries,
                    (class_entry){compute_comparison_class(analysis->db, profile, *mount),
                                  isnan(profile->score) ? 0 : profile->score, profile->gains,
                                  profile->losses, profile});
        }
    }
    TN_SORT_ARRAY(search->entries, compare_class_entries);
}

void tn_audit_dominated_parts(tn_audit_context *audit_context) {
    tn_analysis_context *analysis = &audit_context->analysis;
    uint32_t count = analysis->db->items.count;
    dominance_search search = {.audit_context = audit_context,
                               .analysis = analysis,
                               .hosts_per_part = MIN_HOSTS_PER_PART + MAX_TOTAL_HOSTS / (count + 1),
                               .signatures = TN_NEW(analysis->arena, uint32_t, count),
                               .signature_stamps = TN_NEW(analysis->arena, uint32_t, count),
                               .assembly = tn_create_arena_assembly(analysis),
                               .shown = tn_create_arena_assembly(analysis),
                               .preview = tn_create_arena_preview(analysis)};
    tn_profile *profiles = TN_NEW(analysis->arena, tn_profile, count);
    add_class_entries(&search, profiles);
    for (uint32_t item = 0;
         item < count && tn_report_progress(analysis, "comparing parts", item, count); item++) {
        if (is_comparable(audit_context, item)) {
            find_better_part(&search, &profiles[item]);
        }
    }
}
