// The diff's public API and its context: it matches the names of two databases, and runs the
// passes.
#include "runtime/base/error.h"
#include "runtime/database/db.h"
#include "save_graph.h"

typedef struct name_space {
    uint32_t (*count)(const tenon_db *db);
    const char *(*name)(const tenon_db *db, uint32_t id);
    uint32_t (*find)(const tenon_db *db, const char *name);
} name_space;

// Looks each old name up, as loading a save does. Where two were merged, the new entry maps back to
// the old one of the same name, if there is one.
static void match_names(tn_diff_context *diff_context, name_space names, uint32_t **forward,
                        uint32_t **backward) {
    const tenon_db *old_db = diff_context->old.db;
    const tenon_db *new_db = diff_context->new.db;
    *forward = TN_NEW(diff_context->old.analysis.arena, uint32_t, names.count(old_db));
    *backward = TN_NEW(diff_context->old.analysis.arena, uint32_t, names.count(new_db));
    memset(*backward, 0xFF, names.count(new_db) * sizeof **backward);
    for (uint32_t id = 0; id < names.count(old_db); id++) {
        const char *name = names.name(old_db, id);
        uint32_t new_id = names.find(new_db, name);
        (*forward)[id] = new_id;
        if (new_id != TENON_NONE &&
            ((*backward)[new_id] == TENON_NONE || strcmp(names.name(new_db, new_id), name) == 0)) {
            (*backward)[new_id] = id;
        }
    }
}

static int compare_differences(const void *left, const void *right) {
    const tenon_difference *a = left;
    const tenon_difference *b = right;
    int order =
        a->subject != b->subject ? (int)a->subject - (int)b->subject : strcmp(a->name, b->name);
    return order != 0 ? order : (a->size > b->size) - (a->size < b->size);
}

typedef struct request {
    tn_diff_context diff_context;
    const tenon_analysis_options *old_options;
    const tenon_analysis_options *new_options;
} request;

static void begin_version(tn_version *version, const tenon_analysis_options *options,
                          tn_arena *scratch) {
    tn_init_analysis_context(&version->analysis, version->db, options, scratch);
    tn_build_analysis_indexes(&version->analysis);
    version->assembly = tn_create_arena_assembly(&version->analysis);
    version->outcome = tn_create_arena_outcome(&version->analysis);
}

static tenon_status run_passes(void *context, tn_arena *scratch, tenon_error *error) {
    request *arguments = context;
    tn_diff_context *diff_context = &arguments->diff_context;
    begin_version(&diff_context->old, arguments->old_options, scratch);
    begin_version(&diff_context->new, arguments->new_options, scratch);
    match_names(diff_context, (name_space){tenon_item_count, tenon_item_name, tenon_find_item},
                &diff_context->old.items, &diff_context->new.items);
    match_names(diff_context, (name_space){tenon_stat_count, tenon_stat_name, tenon_find_stat},
                &diff_context->old.stats, &diff_context->new.stats);
    diff_context->host_search = tn_create_host_search(&diff_context->old.analysis);
    tn_diff_globals(diff_context);
    tn_diff_items(diff_context);
    tn_save_graph *graph = tn_build_save_graph(diff_context);
    tn_diff_points(graph);
    tn_diff_hosts(graph);
    tn_diff_conflicts(graph);
    tn_diff_limits(graph);
    tn_report_save_warnings(graph);
    TN_SORT_ARRAY(diff_context->diff->differences, compare_differences);
    return diff_context->new.analysis.is_cancelled ? tn_report_cancelled(error) : TENON_OK;
}

tenon_status tenon_diff_run(const tenon_db *old_db, const tenon_db *new_db,
                            const tenon_analysis_options *old_options,
                            const tenon_analysis_options *options, tenon_diff **diff,
                            tenon_error *error) {
    tn_memory memory;
    *diff = nullptr;
    TN_TRY(tn_report_status(error, tn_check_options(old_db, old_options, &memory)));
    TN_TRY(tn_report_status(error, tn_check_options(new_db, options, &memory)));
    tenon_diff *result = tn_create_result(&memory, sizeof *result);
    if (!result) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    request arguments = {
        {.diff = result, .old.db = old_db, .new.db = new_db}, old_options, options};
    tenon_status status = tn_run_guarded(&result->arena, run_passes, &arguments, error);
    if (status == TENON_OK) {
        *diff = result;
    } else {
        tenon_diff_destroy(result);
    }
    return status;
}

void tenon_diff_destroy(tenon_diff *diff) {
    tn_destroy_result(diff, sizeof *diff);
}

uint32_t tenon_difference_count(const tenon_diff *diff) {
    return diff->differences.count;
}

tenon_status tenon_difference_get(const tenon_diff *diff, uint32_t index,
                                  tenon_difference *difference) {
    TN_TRY(TN_CHECK_GET(index < diff->differences.count, difference));
    uint32_t size = difference->size;
    *difference = diff->differences.data[index];
    difference->size = size;
    return TENON_OK;
}

const char *tenon_subject_name(tenon_subject subject) {
    static const char *const NAMES[] = {"stat", "variable", "stack", "item", "recipe"};
    return (size_t)subject < TN_COUNT_OF(NAMES) ? NAMES[subject] : nullptr;
}

const char *tenon_difference_kind_name(tenon_difference_kind kind) {
    static const char *const NAMES[] = {"added",     "removed",  "renamed",
                                        "redefined", "resolved", "misfit"};
    return (size_t)kind < TN_COUNT_OF(NAMES) ? NAMES[kind] : nullptr;
}

// ---- Context ----

void tn_set_subject(tn_diff_context *diff_context, tenon_subject subject, const char *name,
                    tenon_place place) {
    diff_context->subject = subject;
    diff_context->name = name;
    diff_context->place = place;
}

tenon_difference *tn_add_difference(tn_diff_context *diff_context, tenon_difference_kind kind,
                                    const char *format, ...) {
    tenon_diff *diff = diff_context->diff;
    va_list arguments;
    va_start(arguments, format);
    const char *message = tn_arena_format_list(&diff->arena, format, arguments);
    va_end(arguments);
    // Until the differences are sorted, `size` holds their insertion order.
    TN_PUSH(&diff->arena, diff->differences,
            (tenon_difference){diff->differences.count, diff_context->subject, kind, 0,
                               diff_context->name, message, "", "", "", "", TN_NO_VALUE,
                               TN_NO_VALUE, 0, diff_context->place});
    return &diff->differences.data[diff->differences.count - 1];
}

void tn_compare_texts(tn_diff_context *diff_context, const char *what, const char *before,
                      const char *after) {
    if (strcmp(before, after) != 0) {
        tn_add_difference(diff_context, TENON_REDEFINED, "%s: %s → %s", what,
                          *before ? before : "none", *after ? after : "none");
    }
}

void tn_warn_removed(tn_diff_context *diff_context, const char *what, const char *name,
                     const char *successor) {
    const char *suggestion =
        successor
            ? tn_arena_format(diff_context->old.analysis.arena,
                              "; if it is now '%s', give that 'formerly: [%s]'", successor, name)
            : "";
    tn_add_difference(diff_context, TENON_REMOVED, "the %s '%s' was removed%s", what, name,
                      suggestion)
        ->breaks_saves = 1;
}

void tn_warn_redirected(tn_diff_context *diff_context, const char *what, const char *name,
                        const char *target) {
    tn_add_difference(diff_context, TENON_REDEFINED,
                      "a save with the %s '%s' now gets '%s' instead", what, name, target)
        ->breaks_saves = 1;
}

const char *tn_current_tag_name(const tn_diff_context *diff_context, const tn_version *version,
                                uint32_t tag) {
    bool is_mapped = version == &diff_context->old && tag < version->db->items.count &&
                     version->items[tag] != TENON_NONE;
    const char *name = is_mapped ? tn_get_item_name(diff_context->new.db, version->items[tag])
                                 : tenon_tag_name(version->db, tag);
    return name ? name : "?";
}

uint64_t tn_hash_of_tags(const tn_diff_context *diff_context, const tn_version *version,
                         tn_list tags) {
    uint64_t hash = 0;
    TN_EACH (const uint32_t, tag, tags) {
        hash += tn_mix_text(0, tn_current_tag_name(diff_context, version, *tag));
    }
    return hash;
}

void tn_check_former_name(tn_diff_context *diff_context, const char *what, const char *name,
                          bool is_unchanged, const char *target) {
    if (!is_unchanged && target) {
        tn_warn_redirected(diff_context, what, name, target);
    } else if (!is_unchanged) {
        tn_warn_removed(diff_context, what, name, nullptr);
    }
}

uint32_t tn_find_new_point(const tn_diff_context *diff_context, uint32_t item, uint32_t point) {
    tn_text name = tn_make_text(tn_get_point_name(diff_context->old.db, item, point));
    return tn_find_point_from(diff_context->new.db, diff_context->old.items[item], name, point);
}
