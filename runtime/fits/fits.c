// Implements <tenon/fits.h>: an iterator over the available points and the candidates for each.
#include "../include/tenon/fits.h"

#include "../assembly/attach_rules.h"
#include "../assembly/tree.h"
#include "../base/error.h"
#include "../base/memory.h"
#include "../database/value.h"
#include "attach_preview.h"

struct tenon_fits {
    tn_memory memory;
    tn_part_index index;
    tn_attach_preview preview;

    bool allows_swaps;
    bool skips_repeats;
    bool has_inventory;
    TN_ARRAY(tn_site) sites;
    tn_ids candidates; // the inventory, or else the candidates for `site`

    uint32_t next_site;
    tn_site site;
    uint32_t repeats;
    uint32_t next_candidate;
};

tenon_status tenon_fits_create(const tenon_db *db, const tenon_allocator *allocator,
                               tenon_fits **fits) {
    tn_memory memory;
    *fits = NULL;
    TN_TRY(tn_memory_init(&memory, allocator));
    tenon_fits *created = tn_allocate(&memory, sizeof *created);
    if (!created) {
        return TENON_OUT_OF_MEMORY;
    }
    created->memory = memory;
    if (!tn_index_parts(&created->index, db, &memory) ||
        tn_init_preview(&created->preview, db, allocator) != TENON_OK) {
        tenon_fits_destroy(created);
        return TENON_OUT_OF_MEMORY;
    }
    *fits = created;
    return TENON_OK;
}

void tenon_fits_destroy(tenon_fits *fits) {
    if (fits) {
        tn_memory memory = fits->memory;
        TN_RELEASE(&memory, fits->candidates);
        TN_RELEASE(&memory, fits->sites);
        tn_release_preview(&fits->preview, &memory);
        tn_release_part_index(&fits->index, &memory);
        tn_free(&memory, fits, sizeof *fits);
    }
}

static const tenon_assembly *get_fits_assembly(const tenon_fits *fits) {
    return &fits->preview.before->assembly;
}

static tenon_status copy_fits_inventory(tenon_fits *fits, const tenon_fits_options *options) {
    tn_ids *items = &fits->candidates;
    fits->has_inventory = options->items != NULL;
    if (!fits->has_inventory || options->item_count == 0) {
        return options->item_count == 0 ? TENON_OK : TENON_BAD_ARGUMENT;
    }
    if (!TN_RESERVE(&fits->memory, *items, options->item_count)) {
        return TENON_OUT_OF_MEMORY;
    }
    memcpy(items->data, options->items, options->item_count * sizeof *items->data);
    items->count = tn_sort_ids(items->data, options->item_count);
    return items->data[items->count - 1] < tn_get_assembly_db(get_fits_assembly(fits))->items.count
               ? TENON_OK
               : TENON_BAD_ID;
}

static tenon_status begin_fits_query(tenon_fits *fits, const tenon_assembly *assembly,
                                     const tenon_fits_options *options) {
    if (!TN_IS_SIZED(options)) {
        return TENON_BAD_ARGUMENT;
    }
    fits->allows_swaps = options->swaps != 0;
    fits->skips_repeats = options->skip_repeats != 0;
    TN_TRY(tn_begin_preview(&fits->preview, assembly, options->other, options->context));
    TN_TRY(copy_fits_inventory(fits, options));
    for (tn_site site = {0}; tn_advance_site(assembly, &site);) {
        if (!TN_APPEND(&fits->memory, fits->sites, site)) {
            return TENON_OUT_OF_MEMORY;
        }
    }
    return TENON_OK;
}

tenon_status tenon_fits_start(tenon_fits *fits, const tenon_assembly *assembly,
                              const tenon_fits_options *options, tenon_error *error) {
    const tenon_fits_options defaults = {.size = sizeof defaults};
    fits->sites.count = 0;
    fits->candidates.count = 0;
    fits->preview.changes.count = 0;
    tenon_status status = begin_fits_query(fits, assembly, options ? options : &defaults);
    fits->sites.count = status == TENON_OK ? fits->sites.count : 0;
    fits->next_site = 0;
    fits->next_candidate = fits->candidates.count;
    return tn_report_status(error, status);
}

// Returns the item in `site`, or TENON_NONE.
static uint32_t get_site_occupant(const tenon_fits *fits, const tn_site *site) {
    return site->first == site->end ? TENON_NONE
                                    : get_fits_assembly(fits)->parts.data[site->first].item;
}

static bool is_site_available(const tenon_fits *fits, const tn_site *site) {
    uint32_t occupant = get_site_occupant(fits, site);
    return tn_check_unlocked(get_fits_assembly(fits), site, NULL) == TENON_OK &&
           (occupant == TENON_NONE || occupant == site->rule->default_item || fits->allows_swaps);
}

static uint32_t count_repeated_sites(const tenon_fits *fits, uint32_t first) {
    const tn_site *sites = fits->sites.data;
    uint32_t end = first + 1;
    while (fits->skips_repeats && sites[first].first == sites[first].end &&
           end < fits->sites.count && sites[end].part == sites[first].part &&
           sites[end].first == sites[end].end && (sites[end].rule->flags & TN_JOINT_REPEATS)) {
        end++;
    }
    return end - first - 1;
}

static tenon_status enter_next_site(tenon_fits *fits) {
    const tenon_assembly *assembly = get_fits_assembly(fits);
    while (fits->next_site < fits->sites.count &&
           !is_site_available(fits, &fits->sites.data[fits->next_site])) {
        fits->next_site++;
    }
    if (fits->next_site == fits->sites.count) {
        return TENON_EMPTY;
    }
    fits->site = fits->sites.data[fits->next_site];
    uint32_t host = assembly->parts.data[assembly->parts.data[fits->site.part].host].item;
    if (!fits->has_inventory &&
        !tn_list_candidates(&fits->index, tn_get_assembly_db(assembly), &fits->memory,
                            fits->site.rule, host, &fits->candidates)) {
        return TENON_OUT_OF_MEMORY;
    }
    fits->repeats = count_repeated_sites(fits, fits->next_site);
    fits->next_site += 1 + fits->repeats;
    fits->next_candidate = 0;
    return TENON_OK;
}

// The cheap, common rejections precede the construction of `subtree`.
static tenon_status check_fit_candidate(const tenon_fits *fits, const tn_site *site, uint32_t item,
                                        tn_default_subtree *subtree, tenon_error *error) {
    const tenon_assembly *assembly = get_fits_assembly(fits);
    TN_TRY(tn_check_point(assembly, site, item, error));
    if (get_site_occupant(fits, site) == item) {
        return TN_FAIL(error, TENON_POINT_TAKEN, "'%s' is there already",
                       tn_get_item_name(tn_get_assembly_db(assembly), item));
    }
    TN_TRY(tn_build_default_subtree(subtree, tn_get_assembly_db(assembly), item, error));
    return tn_check_fit(assembly, site, tn_view_default_subtree(subtree), error);
}

static void describe_fit(const tenon_fits *fits, uint32_t item, tenon_fit *fit) {
    const tn_site *site = &fits->site;
    *fit = (tenon_fit){.size = fit->size,
                       .item = item,
                       .part = site->part,
                       .point = site->point,
                       .repeats = fits->repeats,
                       .replaced = site->first == site->end ? TENON_NONE : site->first,
                       .placed = site->first,
                       .change_count = fits->preview.changes.count};
    for (uint32_t i = 0; i < fit->change_count; i++) {
        int32_t benefit = tn_get_change_benefit(&fits->preview, &fits->preview.changes.data[i]);
        fit->gain_count += benefit > 0;
        fit->loss_count += benefit < 0;
    }
}

// Advances to the next candidate. Succeeds only if `*steps` has a step left to test it.
static tenon_status find_next_fit_candidate(tenon_fits *fits, uint32_t *steps) {
    while (fits->next_candidate == fits->candidates.count) {
        TN_TRY(enter_next_site(fits));
        if (steps && fits->candidates.count == 0 && (*steps == 0 || --*steps == 0)) {
            return TENON_OUT_OF_STEPS;
        }
    }
    return steps && *steps == 0 ? TENON_OUT_OF_STEPS : TENON_OK;
}

tenon_status tenon_fits_next(tenon_fits *fits, uint32_t *steps, tenon_fit *fit) {
    TN_TRY(TN_CHECK_GET(true, fit));
    for (bool found = false; !found; fits->next_candidate++) {
        TN_TRY(find_next_fit_candidate(fits, steps));
        tn_default_subtree subtree;
        uint32_t item = fits->candidates.data[fits->next_candidate];
        found = check_fit_candidate(fits, &fits->site, item, &subtree, NULL) == TENON_OK;
        if (found) {
            TN_TRY(tn_run_preview(&fits->preview, &fits->site, tn_view_default_subtree(&subtree)));
            describe_fit(fits, item, fit);
        }
        if (steps) {
            --*steps;
        }
    }
    return TENON_OK;
}

tenon_status tenon_fits_change(const tenon_fits *fits, uint32_t index, tenon_change *change) {
    const tn_attach_preview *preview = &fits->preview;
    TN_TRY(TN_CHECK_GET(index < preview->changes.count, change));
    const tn_change *found = &preview->changes.data[index];
    tn_value_type type = tn_get_db_stat_type(tn_get_outcome_db(preview->before), found->stat);
    change->part = found->part;
    change->stat = found->stat;
    change->benefit = tn_get_change_benefit(preview, found);
    change->before = tn_export_value(&preview->before->machine.heap, type, found->before);
    change->after = tn_export_value(&preview->after->machine.heap, type, found->after);
    return TENON_OK;
}

tenon_outcome *tenon_fits_outcome(tenon_fits *fits) {
    return fits->preview.after;
}

tenon_status tenon_fits_why(const tenon_fits *fits, uint32_t item, uint32_t index,
                            tenon_point_verdict *verdict) {
    const tenon_assembly *assembly = get_fits_assembly(fits);
    TN_TRY(TN_CHECK_GET(item < tn_get_assembly_db(assembly)->items.count, verdict));
    if (index >= fits->sites.count) {
        return TENON_EMPTY;
    }
    tn_default_subtree subtree;
    const tn_site *site = &fits->sites.data[index];
    *verdict =
        (tenon_point_verdict){.size = verdict->size, .part = site->part, .point = site->point};
    if (check_fit_candidate(fits, site, item, &subtree, &verdict->reason) == TENON_OK &&
        !is_site_available(fits, site)) {
        tn_set_error(&verdict->reason, TENON_POINT_TAKEN, "it would fit, but only in place of %s",
                     tn_format_part(assembly, site->first).text);
    }
    return TENON_OK;
}
