// The public functions that create, edit and inspect an assembly.
#include "../base/error.h"
#include "attach_rules.h"
#include "tree.h"

tenon_status tenon_assembly_create(const tenon_db *db, const tenon_allocator *allocator,
                                   tenon_assembly **assembly) {
    tn_memory memory;
    *assembly = NULL;
    TN_TRY(tn_memory_init(&memory, allocator));
    *assembly = tn_allocate(&memory, sizeof **assembly);
    if (!*assembly) {
        return TENON_OUT_OF_MEMORY;
    }
    tn_assembly_init(*assembly, db, &memory);
    return TENON_OK;
}

void tenon_assembly_destroy(tenon_assembly *assembly) {
    if (assembly) {
        tn_memory memory = assembly->memory;
        tn_assembly_release(assembly);
        tn_free(&memory, assembly, sizeof *assembly);
    }
}

static tenon_status splice_and_finalize(tenon_assembly *assembly, const tn_site *site,
                                        tn_subtree subtree, tenon_error *error) {
    if (!tn_splice_subtree(assembly, site, subtree)) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    tn_assembly_finalize(assembly);
    return TENON_OK;
}

tenon_status tenon_assembly_start(tenon_assembly *assembly, uint32_t item, tenon_error *error) {
    tn_default_subtree defaults;
    TN_TRY(tn_build_default_subtree(&defaults, tn_get_assembly_db(assembly), item, error));
    tn_site whole = {.end = assembly->parts.count};
    return splice_and_finalize(assembly, &whole, tn_view_default_subtree(&defaults), error);
}

tenon_status tenon_assembly_copy(tenon_assembly *assembly, const tenon_assembly *source,
                                 uint32_t part) {
    if (tn_get_assembly_db(assembly) != tn_get_assembly_db(source)) {
        return TENON_BAD_ARGUMENT;
    }
    TN_TRY(tn_check_part_id(source, part));
    tn_scratch_assembly copy;
    tn_begin_scratch_assembly(&copy, assembly);
    bool copied = tn_splice_subtree(&copy.assembly, &(tn_site){0}, tn_get_subtree(source, part));
    return tn_commit_scratch_assembly(&copy, copied ? TENON_OK : TENON_OUT_OF_MEMORY, assembly,
                                      NULL);
}

static tenon_status get_site_by_ids(const tenon_assembly *assembly, uint32_t part, uint32_t point,
                                    tn_site *site) {
    TN_TRY(tn_check_part_id(assembly, part));
    if (point >=
        tn_get_item_points(tn_get_assembly_db(assembly), assembly->parts.data[part].item).count) {
        return TENON_BAD_ID;
    }
    *site = tn_get_site(assembly, part, point);
    return TENON_OK;
}

static tenon_status prepare_attach(const tenon_assembly *assembly, uint32_t part, uint32_t point,
                                   uint32_t item, tn_site *site, tn_default_subtree *defaults,
                                   tenon_error *error) {
    TN_TRY(tn_report_status(error, get_site_by_ids(assembly, part, point, site)));
    TN_TRY(tn_build_default_subtree(defaults, tn_get_assembly_db(assembly), item, error));
    if (site->end > site->first) {
        return TN_FAIL(error, TENON_POINT_TAKEN, "the point is taken by %s",
                       tn_format_part(assembly, site->first).text);
    }
    return tn_check_fit(assembly, site, tn_view_default_subtree(defaults), error);
}

tenon_status tenon_can_attach(const tenon_assembly *assembly, uint32_t part, uint32_t point,
                              uint32_t item, tenon_error *error) {
    tn_site site;
    tn_default_subtree defaults;
    return prepare_attach(assembly, part, point, item, &site, &defaults, error);
}

tenon_status tenon_attach(tenon_assembly *assembly, uint32_t part, uint32_t point, uint32_t item,
                          tenon_error *error) {
    tn_site site;
    tn_default_subtree defaults;
    TN_TRY(prepare_attach(assembly, part, point, item, &site, &defaults, error));
    return splice_and_finalize(assembly, &site, tn_view_default_subtree(&defaults), error);
}

// Everything that can fail precedes the first change to either assembly.
static tenon_status exchange_subtree(tenon_assembly *assembly, const tn_site *site,
                                     tn_subtree subtree, tenon_assembly *removed,
                                     tenon_error *error) {
    tn_scratch_assembly leaving;
    tn_begin_scratch_assembly(&leaving, assembly);
    bool is_reserved = !removed || site->first == site->end ||
                       (tn_splice_subtree(&leaving.assembly, &(tn_site){0},
                                          tn_get_subtree(assembly, site->first)) &&
                        tn_assembly_reserve(removed, &leaving.assembly));
    tenon_status status = is_reserved ? splice_and_finalize(assembly, site, subtree, error)
                                      : tn_report_status(error, TENON_OUT_OF_MEMORY);
    return removed ? tn_commit_scratch_assembly(&leaving, status, removed, error) : status;
}

static bool is_valid_removal_target(const tenon_assembly *assembly, const tenon_assembly *removed) {
    return !removed ||
           (removed != assembly && tn_get_assembly_db(removed) == tn_get_assembly_db(assembly));
}

tenon_status tenon_attach_or_swap(tenon_assembly *assembly, uint32_t item, tenon_assembly *removed,
                                  uint32_t *placed, tenon_error *error) {
    tn_site site;
    tn_default_subtree defaults;
    if (!is_valid_removal_target(assembly, removed)) {
        return TN_FAIL(error, TENON_BAD_ARGUMENT,
                       "'removed' must be another assembly of the same database");
    }
    TN_TRY(tn_report_status(error, tn_check_part_id(assembly, TENON_ROOT)));
    TN_TRY(tn_build_default_subtree(&defaults, tn_get_assembly_db(assembly), item, error));
    TN_TRY(tn_find_any_site(assembly, tn_view_default_subtree(&defaults), 0, &site, error));
    if (site.end > site.first && !removed) {
        return TN_FAIL(error, TENON_POINT_TAKEN,
                       "there is no empty point for '%s': it would replace the default part %s",
                       tn_get_item_name(tn_get_assembly_db(assembly), item),
                       tn_format_part(assembly, site.first).text);
    }
    TN_TRY(exchange_subtree(assembly, &site, tn_view_default_subtree(&defaults), removed, error));
    if (placed) {
        *placed = site.first;
    }
    return TENON_OK;
}

tenon_status tenon_attach_anywhere(tenon_assembly *assembly, uint32_t item, uint32_t *placed,
                                   tenon_error *error) {
    return tenon_attach_or_swap(assembly, item, NULL, placed, error);
}

static TN_NOINLINE tenon_status check_spliced_text_length(const tenon_assembly *assembly,
                                                          const tn_site *site, tn_subtree subtree,
                                                          tenon_error *error) {
    tn_scratch_assembly copy;
    tn_begin_scratch_assembly(&copy, assembly);
    bool is_spliced =
        tn_splice_subtree(&copy.assembly, &(tn_site){0}, tn_get_subtree(assembly, TENON_ROOT)) &&
        tn_splice_subtree(&copy.assembly, site, subtree);
    tenon_status status = is_spliced ? tn_check_text_length(&copy.assembly, error)
                                     : tn_report_status(error, TENON_OUT_OF_MEMORY);
    tn_assembly_release(&copy.assembly);
    return status;
}

// The source of a splice must not alias its destination, so this copies it first.
static tenon_status exchange_with_itself(tenon_assembly *assembly, const tn_site *site,
                                         tenon_assembly *removed, tenon_error *error) {
    tn_scratch_assembly copy;
    tn_begin_scratch_assembly(&copy, assembly);
    tenon_status status =
        tn_splice_subtree(&copy.assembly, &(tn_site){0}, tn_get_subtree(assembly, TENON_ROOT))
            ? exchange_subtree(assembly, site, tn_get_subtree(&copy.assembly, TENON_ROOT), removed,
                               error)
            : tn_report_status(error, TENON_OUT_OF_MEMORY);
    tn_assembly_release(&copy.assembly);
    return status;
}

tenon_status tenon_swap(tenon_assembly *assembly, uint32_t part, uint32_t point,
                        const tenon_assembly *incoming, tenon_assembly *removed,
                        tenon_error *error) {
    tn_site site;
    if (tn_get_assembly_db(incoming) != tn_get_assembly_db(assembly) ||
        !is_valid_removal_target(assembly, removed)) {
        return TN_FAIL(error, TENON_BAD_ARGUMENT,
                       "a swap needs other assemblies of the same database");
    }
    TN_TRY(tn_report_status(error, get_site_by_ids(assembly, part, point, &site)));
    TN_TRY(tn_report_status(error, tn_check_part_id(incoming, TENON_ROOT)));
    tn_subtree subtree = tn_get_subtree(incoming, TENON_ROOT);
    TN_TRY(tn_check_fit(assembly, &site, subtree, error));
    if (tn_is_large_heap(tn_get_heap_size(assembly) + tn_get_heap_size(incoming))) {
        TN_TRY(check_spliced_text_length(assembly, &site, subtree, error));
    }
    return incoming == assembly ? exchange_with_itself(assembly, &site, removed, error)
                                : exchange_subtree(assembly, &site, subtree, removed, error);
}

tenon_status tenon_detach(tenon_assembly *assembly, uint32_t part, tenon_assembly *removed,
                          tenon_error *error) {
    if (!is_valid_removal_target(assembly, removed)) {
        return TN_FAIL(error, TENON_BAD_ARGUMENT,
                       "a detached part needs another assembly of the same database");
    }
    TN_TRY(tn_report_status(error, tn_check_part_id(assembly, part)));
    if (part == TENON_ROOT) {
        return TN_FAIL(error, TENON_BAD_ID, "the root is not attached to anything");
    }
    const tn_part *leaving = &assembly->parts.data[part];
    tn_site site = tn_get_site(assembly, leaving->parent, leaving->point);
    TN_TRY(tn_check_unlocked(assembly, &site, error));
    return exchange_subtree(assembly, &site, (tn_subtree){0}, removed, error);
}

uint32_t tenon_part_count(const tenon_assembly *assembly) {
    return assembly->parts.count;
}

tenon_status tenon_part_get(const tenon_assembly *assembly, uint32_t part, tenon_part_info *info) {
    TN_TRY(TN_CHECK_GET(part < assembly->parts.count, info));
    const tn_part *found = &assembly->parts.data[part];
    *info = (tenon_part_info){.size = info->size,
                              .item = found->item,
                              .parent = part == TENON_ROOT ? TENON_NONE : found->parent,
                              .point = part == TENON_ROOT ? TENON_NONE : found->point,
                              .host = found->host,
                              .depth = found->depth,
                              .end = found->end};
    return TENON_OK;
}

uint32_t tenon_part_at(const tenon_assembly *assembly, uint32_t part, uint32_t point) {
    tn_site site;
    return get_site_by_ids(assembly, part, point, &site) == TENON_OK && site.end > site.first
               ? site.first
               : TENON_NONE;
}
