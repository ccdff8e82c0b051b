#include "audit_context.h"

#include "runtime/stats/outcome.h"

// Each sample assembly gets at least the budget over the first for its pairs, and at most the
// budget over the second for its single parts.
enum {
    PARTS_FOR_PAIRS = 50,
    PARTS_FOR_SINGLES = 7
};

typedef struct gain {
    uint32_t stat;
    uint32_t single;
    double amount;
} gain;

// One part at one open point.
typedef struct single {
    const tn_open_point *open_point;
    uint32_t item;
    uint32_t first_gain;
    uint32_t gain_count;
    uint32_t rank; // its best, over all stats, among the singles that change that stat
} single;

typedef struct pair {
    uint32_t items[2]; // ascending, as are the gains
    double gains[2];
    double joint;
    double excess;
    double share; // the excess, relative to the stat's magnitude
    uint32_t stat;
    uint32_t rank; // within the stat
    const char *assembly;
} pair;

typedef TN_ARRAY(pair) pair_list;

typedef struct pair_search {
    tn_audit_context *audit_context;
    tn_analysis_context *analysis;
    tn_sample_iterator samples;
    uint64_t steps;     // a preview costs 1 for each of its modifiers, parts and affected stats
    int8_t *directions; // by stat: which way is a gain, or 0 if it does not count
    pair_list *best;    // by stat, the greatest excess first
    TN_ARRAY(single) singles;
    TN_ARRAY(gain) gains;
    TN_ARRAY(gain) ranked;
    tn_ids candidates;
    tenon_assembly *with_one;
    tenon_outcome *bare;
    tn_attach_preview *preview;
} pair_search;

static void mark_incomplete(pair_search *search) {
    search->audit_context->audit->was_cut_short[TENON_JOINT_GAIN] = true;
}

// Returns false if `item` does not fit at `site`.
static bool run_preview(pair_search *search, const tn_site *site, uint32_t item) {
    tn_attach_preview *preview = search->preview;
    tn_default_subtree subtree;
    search->steps += 1 + preview->before->assembly.parts.count;
    if (tn_build_default_subtree(&subtree, search->analysis->db, item, nullptr) != TENON_OK ||
        tn_check_fit(&preview->before->assembly, site, tn_view_default_subtree(&subtree),
                     nullptr) != TENON_OK) {
        return false;
    }
    tn_run_preview(preview, site, tn_view_default_subtree(&subtree));
    search->steps += preview->changed->entry_count + 4 * preview->affected_stats.count;
    return true;
}

static void begin_previews(pair_search *search, const tenon_assembly *assembly) {
    const tenon_analysis_options *options = &search->analysis->options;
    tn_begin_preview(search->preview, assembly, options->other, options->context);
}

// ---- Singles ----

// The effect of such a part may depend on the other parts.
static bool may_interact(const pair_search *search, uint32_t item) {
    const tenon_db *db = search->analysis->db;
    tn_entries entries = tn_get_modifier_entries(db, item);
    for (uint32_t i = 0; i < entries.count; i++) {
        tn_modifier modifier = tn_decode_modifier(db, &entries, i);
        if (modifier.program != TENON_NONE || modifier.condition != TENON_NONE) {
            return true;
        }
    }
    return tn_hash_used_tags(db, &search->audit_context->usage, item, TN_TAG_IS_OBSERVED) != 0;
}

static void add_single(pair_search *search, const tn_open_point *open_point, uint32_t item) {
    single added = {open_point, item, search->gains.count, 0,
                    may_interact(search, item) ? 1 : UINT32_MAX};
    TN_EACH (const tn_change, change, search->preview->changes) {
        int8_t direction = search->directions[change->stat];
        if (change->part == TENON_ROOT && direction != 0) {
            TN_PUSH(search->analysis->arena, search->gains,
                    (gain){change->stat, search->singles.count,
                           direction * (change->after - change->before)});
            added.gain_count++;
        }
    }
    TN_PUSH(search->analysis->arena, search->singles, added);
}

static void list_singles(pair_search *search) {
    uint64_t limit = search->steps + search->audit_context->budget / PARTS_FOR_SINGLES;
    search->singles.count = 0;
    search->gains.count = 0;
    begin_previews(search, search->samples.assembly);
    TN_EACH (const tn_open_point, open_point, search->samples.open_points) {
        tn_list_site_candidates(search->analysis, search->samples.assembly, &open_point->site,
                                &search->candidates);
        TN_EACH (const uint32_t, item, search->candidates) {
            if (search->steps > limit) {
                mark_incomplete(search);
                return;
            }
            if (*item != open_point->site.rule->default_item &&
                run_preview(search, &open_point->site, *item)) {
                add_single(search, open_point, *item);
            }
        }
    }
}

static int compare_gains(const void *left, const void *right) {
    const gain *a = left;
    const gain *b = right;
    if (a->stat != b->stat) {
        return a->stat < b->stat ? -1 : 1;
    }
    return a->amount != b->amount ? (a->amount > b->amount ? -1 : 1)
                                  : (a->single > b->single) - (a->single < b->single);
}

static int compare_singles(const void *left, const void *right) {
    const single *a = left;
    const single *b = right;
    return a->rank != b->rank               ? (a->rank < b->rank ? -1 : 1)
           : a->open_point != b->open_point ? (a->open_point < b->open_point ? -1 : 1)
                                            : (a->item > b->item) - (a->item < b->item);
}

// Ranks are within an open point, since the best parts of two points can be combined.
static void keep_strongest_singles(pair_search *search, uint32_t count) {
    search->ranked.count = 0;
    TN_EACH (const gain, found, search->gains) {
        if (found->amount > 0) {
            TN_PUSH(search->analysis->arena, search->ranked, *found);
        }
    }
    for (uint32_t first = 0, end = 0; first < search->ranked.count; first = end) {
        gain *gains = search->ranked.data;
        const tn_open_point *open_point = search->singles.data[gains[first].single].open_point;
        while (end < search->ranked.count &&
               search->singles.data[gains[end].single].open_point == open_point) {
            end++;
        }
        qsort(gains + first, end - first, sizeof(gain), compare_gains);
        for (uint32_t i = first, rank = 0; i < end; i++) {
            rank = i > first && gains[i].stat == gains[i - 1].stat ? rank + 1 : 0;
            single *one = &search->singles.data[gains[i].single];
            one->rank = rank < one->rank ? rank : one->rank;
        }
    }
    search->steps += 16 * (uint64_t)search->ranked.count;
    TN_SORT_ARRAY(search->singles, compare_singles);
    search->singles.count = count;
    mark_incomplete(search);
}

// ---- Pairs ----

static void keep_if_among_best(pair_search *search, pair found) {
    pair_list *best = &search->best[found.stat];
    uint32_t at = 0;
    while (at < best->count && memcmp(best->data[at].items, found.items, sizeof found.items) != 0) {
        at++;
    }
    at -= at == search->audit_context->pair_count;
    if (at < best->count && found.excess <= best->data[at].excess * (1 + 1e-9)) {
        return;
    }
    found.assembly = tn_format_assembly_text(search->analysis->arena, search->preview->changed);
    if (at == best->count) {
        TN_PUSH(search->analysis->arena, *best, found);
    }
    for (; at > 0 && best->data[at - 1].excess < found.excess; at--) {
        best->data[at] = best->data[at - 1];
    }
    best->data[at] = found;
}

static double get_single_gain(const pair_search *search, const single *one, uint32_t stat) {
    for (uint32_t i = one->first_gain; i < one->first_gain + one->gain_count; i++) {
        if (search->gains.data[i].stat == stat) {
            return search->gains.data[i].amount;
        }
    }
    return 0;
}

// `change` is the effect of `second` on the sample with `first` attached.
static void evaluate_pair(pair_search *search, const single *first, const single *second,
                          const tn_change *change) {
    double base;
    double direction = search->directions[change->stat];
    bool is_swapped = second->item < first->item;
    pair found = {.stat = change->stat};
    tn_evaluate_stat(search->bare, TENON_ROOT, change->stat, &base);
    found.items[is_swapped] = first->item;
    found.items[!is_swapped] = second->item;
    found.gains[is_swapped] = direction * (change->before - base);
    found.gains[!is_swapped] = get_single_gain(search, second, change->stat);
    found.joint = direction * (change->after - base);
    found.excess = found.joint - found.gains[0] - found.gains[1];
    found.share = found.excess / fmax(fabs(base), fabs(change->after));
    // Two losses that overlap, or a `set` that hides a loss, are no gain.
    if (found.share > 1e-9 && found.joint > fmax(0, fmax(found.gains[0], found.gains[1]))) {
        keep_if_among_best(search, found);
    }
}

static void try_pair(pair_search *search, const single *first, const single *second) {
    const tenon_assembly *sample = search->samples.assembly;
    const tn_site *filled = &first->open_point->site;
    tn_site site = second->open_point->site;
    bool shares_point = first->open_point == second->open_point;
    if ((shares_point && first->open_point->twin == TENON_NONE) ||
        tn_site_contains(filled, &site) || tn_site_contains(&site, filled) ||
        !(first->open_point->is_new || second->open_point->is_new)) {
        return;
    }
    site = shares_point ? tn_get_twin_site(sample, first->open_point) : site;
    site = tn_remap_site(sample, search->with_one, filled, &site);
    if (run_preview(search, &site, second->item)) {
        TN_EACH (const tn_change, change, search->preview->changes) {
            if (change->part == TENON_ROOT && search->directions[change->stat] != 0) {
                evaluate_pair(search, first, second, change);
            }
        }
    }
}

static void search_sample(pair_search *search) {
    const tn_sample_iterator *samples = &search->samples;
    uint64_t start = search->steps;
    uint64_t budget = search->audit_context->budget;
    uint64_t min_share = budget / PARTS_FOR_PAIRS;
    uint64_t share = (budget - start) / (samples->hosts.count - samples->hosts_begun + 1);
    tn_resolve_in_analysis(search->analysis, search->bare, samples->assembly);
    list_singles(search);
    double cost = (double)(search->steps - start + 1) / (search->singles.count + 1);
    double affordable = sqrt(2 * (double)(share > min_share ? share : min_share) / cost);
    if (affordable < search->singles.count) {
        keep_strongest_singles(search, (uint32_t)affordable);
    }
    for (uint32_t i = 0; i < search->singles.count; i++) {
        const single *first = &search->singles.data[i];
        tenon_assembly_copy(search->with_one, samples->assembly, TENON_ROOT);
        tn_try_attach(search->with_one, &first->open_point->site, first->item);
        begin_previews(search, search->with_one);
        for (uint32_t j = i; j < search->singles.count; j++) {
            try_pair(search, first, &search->singles.data[j]);
        }
        if (!tn_report_progress(search->analysis, "trying pairs", samples->hosts_begun,
                                samples->hosts.count)) {
            return;
        }
    }
}

// ---- Reporting ----

// Each stat's best pair comes before any stat's second.
static int compare_pairs(const void *left, const void *right) {
    const pair *a = left;
    const pair *b = right;
    return a->rank != b->rank     ? (a->rank < b->rank ? -1 : 1)
           : a->share != b->share ? (a->share > b->share ? -1 : 1)
                                  : (a->stat > b->stat) - (a->stat < b->stat);
}

static void report_pair(pair_search *search, const pair *found) {
    const tenon_db *db = search->analysis->db;
    tn_arena *arena = search->analysis->arena;
    tenon_finding *finding =
        tn_add_finding(search->audit_context, TENON_JOINT_GAIN, found->items[0],
                       "'%s' and '%s' improve %s by %s together, but by %s and %s apart",
                       tn_get_item_name(db, found->items[0]), tn_get_item_name(db, found->items[1]),
                       tenon_stat_name(db, found->stat), tn_format_number_text(arena, found->joint),
                       tn_format_number_text(arena, found->gains[0]),
                       tn_format_number_text(arena, found->gains[1]));
    finding->other = found->items[1];
    finding->stat = found->stat;
    finding->amount = found->excess;
    finding->assembly =
        tn_arena_copy_string(&search->audit_context->audit->arena, tn_make_text(found->assembly));
}

static void report_pairs(pair_search *search) {
    tn_arena *arena = search->analysis->arena;
    pair_list all = {};
    for (uint32_t stat = 0; stat < search->analysis->db->stats.count; stat++) {
        for (uint32_t rank = 0; rank < search->best[stat].count; rank++) {
            search->best[stat].data[rank].rank = rank;
            TN_PUSH(arena, all, search->best[stat].data[rank]);
        }
    }
    TN_SORT_ARRAY(all, compare_pairs);
    tn_hash_interner reported = {};
    TN_EACH (const pair, found, all) {
        if (reported.hashes.count < search->audit_context->pair_count &&
            tn_is_new_hash(arena, &reported, (uint64_t)found->items[0] << 32 | found->items[1])) {
            report_pair(search, found);
        }
    }
}

// If no stat has a `better`, higher is better.
static int8_t *find_directions(const tn_analysis_context *analysis) {
    const tenon_db *db = analysis->db;
    int8_t *directions = TN_NEW(analysis->arena, int8_t, db->stats.count);
    bool has_direction = false;
    TN_EACH (const tn_stat_traits, traits, db->stat_traits) {
        has_direction |= traits->better != 0;
    }
    for (uint32_t stat = 0; stat < db->stats.count; stat++) {
        if (db->stats.data[stat].type == TENON_NUMBER) {
            directions[stat] = (int8_t)(has_direction ? db->stat_traits.data[stat].better : 1);
        }
    }
    return directions;
}

// Returns whether the sample has a pair of points that no earlier one had.
static bool has_new_pairs(const tn_sample_iterator *samples) {
    TN_EACH (const tn_open_point, open_point, samples->open_points) {
        if (open_point->is_new &&
            (samples->open_points.count > 1 || open_point->twin != TENON_NONE)) {
            return true;
        }
    }
    return false;
}

void tn_audit_pairs(tn_audit_context *audit_context) {
    tn_analysis_context *analysis = &audit_context->analysis;
    pair_search search = {.audit_context = audit_context,
                          .analysis = analysis,
                          .directions = find_directions(analysis),
                          .best = TN_NEW(analysis->arena, pair_list, analysis->db->stats.count),
                          .with_one = tn_create_arena_assembly(analysis),
                          .bare = tn_create_arena_outcome(analysis),
                          .preview = tn_create_arena_preview(analysis)};
    tn_begin_samples(&search.samples, audit_context->host_search);
    while (!analysis->is_cancelled && tn_find_next_sample(&search.samples)) {
        if (search.steps >= audit_context->budget) {
            mark_incomplete(&search);
            break;
        }
        if (has_new_pairs(&search.samples)) {
            search_sample(&search);
        }
    }
    report_pairs(&search);
}
