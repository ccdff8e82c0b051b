#include "report.h"
#include "runtime/base/error.h"

static const char *find_point_name(const tenon_db *db, const tenon_assembly *assembly,
                                   uint32_t part, uint32_t point) {
    return get_point_info(db, get_part_info(assembly, part).item, point).name;
}

const char *get_point_name(const fits_query *query, uint32_t part, uint32_t point) {
    return find_point_name(query->db, query->assembly, part, point);
}

const char *format_point_path(tn_string_builder *text, const fits_query *query, uint32_t part,
                              uint32_t point) {
    format_part_path(text, query->assembly, part);
    tn_append(text, part == TENON_ROOT ? "" : ".");
    tn_append(text, get_point_name(query, part, point));
    return tn_builder_get_string(text);
}

// Compares two points, or with a `point` of TENON_NONE two parts, by the point names on their
// paths: attaching a part renumbers the others, and a swap may change the points' indexes.
static bool is_same_path(const fits_query *query, const tenon_assembly *after, tenon_problem old,
                         tenon_problem new) {
    while (old.part != TENON_NONE && new.part != TENON_NONE) {
        if (old.point != TENON_NONE &&
            strcmp(get_point_name(query, old.part, old.point),
                   find_point_name(query->db, after, new.part, new.point)) != 0) {
            return false;
        }
        tenon_part_info old_part = get_part_info(query->assembly, old.part);
        tenon_part_info new_part = get_part_info(after, new.part);
        old = (tenon_problem){.part = old_part.parent, .point = old_part.point};
        new = (tenon_problem){.part = new_part.parent, .point = new_part.point};
    }
    return old.part == new.part;
}

// An empty point is identified by its path alone, whichever item provides it.
static bool is_same_problem(const fits_query *query, const tenon_assembly *after, tenon_problem old,
                            tenon_problem new) {
    return old.kind == new.kind && old.stat == new.stat &&
           strcmp(old.expression, new.expression) == 0 &&
           (old.kind == TENON_PROBLEM_EMPTY_POINT ||
            get_part_info(query->assembly, old.part).item == get_part_info(after, new.part).item) &&
           is_same_path(query, after, old, new);
}

tenon_status check_new_problem(const fits_query *query, uint32_t index, bool *is_new) {
    tenon_outcome *after = tenon_fits_outcome(query->fits);
    tenon_problem old = {.size = sizeof old};
    tenon_problem new = {.size = sizeof new};
    uint32_t old_count;
    TN_TRY(tenon_problem_get(after, index, &new));
    TN_TRY(tenon_problem_count(query->outcome, &old_count));
    *is_new = true;
    for (uint32_t i = 0; i < old_count && *is_new; i++) {
        TN_TRY(tenon_problem_get(query->outcome, i, &old));
        *is_new = !is_same_problem(query, tenon_outcome_assembly(after), old, new);
    }
    return TENON_OK;
}

static tenon_change get_change(tn_json_writer *json, const fits_query *query, uint32_t index) {
    tenon_change change = {.size = sizeof change};
    tn_json_check(json, tenon_fits_change(query->fits, index, &change));
    return change;
}

static void write_stat_names(tn_json_writer *json, const fits_query *query, const tenon_fit *fit,
                             uint32_t part, int32_t benefit) {
    tn_json_begin_array(json, benefit > 0 ? "better" : "worse");
    for (uint32_t i = 0; i < fit->change_count; i++) {
        tenon_change change = get_change(json, query, i);
        if (change.part == part && change.benefit == benefit) {
            tn_json_write_string(json, nullptr, tenon_stat_name(query->db, change.stat));
        }
    }
    tn_json_end_array(json);
}

static void write_changes(tn_json_writer *json, const fits_query *query, const tenon_fit *fit,
                          uint32_t part) {
    tn_json_begin_object(json, "changes");
    for (uint32_t i = 0; i < fit->change_count; i++) {
        tenon_change change = get_change(json, query, i);
        if (change.part == part) {
            tn_json_begin_array(json, tenon_stat_name(query->db, change.stat));
            write_json_value(json, nullptr, query->db, &change.before);
            write_json_value(json, nullptr, query->db, &change.after);
            tn_json_end_array(json);
        }
    }
    tn_json_end_object(json);
    write_stat_names(json, query, fit, part, 1);
    write_stat_names(json, query, fit, part, -1);
}

static void write_fit(tn_json_writer *json, const fits_query *query, const tenon_fit *fit) {
    const tenon_assembly *assembly = query->assembly;
    tenon_outcome *after = tenon_fits_outcome(query->fits);
    uint32_t host = get_part_info(assembly, fit->part).host;
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "path",
                         format_point_path(&json->scratch, query, fit->part, fit->point));
    tn_json_write_string(json, "item", tenon_item_name(query->db, fit->item));
    write_changes(json, query, fit, TENON_ROOT);
    if (host != TENON_ROOT) {
        tn_json_begin_object(json, "host");
        write_json_part_path(json, "path", assembly, host);
        write_changes(json, query, fit, host);
        tn_json_end_object(json);
    }
    tn_json_write_string(json, "replaces",
                         fit->replaced == TENON_NONE
                             ? nullptr
                             : get_part_item_name(query->db, assembly, fit->replaced));
    write_json_assembly(json, "assembly", tenon_outcome_assembly(after));
    write_json_problems(json, after);
    tn_json_end_object(json);
}

tenon_status write_fits(tn_json_writer *json, const fits_query *query) {
    tn_json_begin_array(json, nullptr);
    tenon_fit fit = {.size = sizeof fit};
    while (tn_json_get_status(json) == TENON_OK) {
        tenon_status status = tenon_fits_next(query->fits, nullptr, &fit);
        if (status == TENON_EMPTY || !tn_json_check(json, status)) {
            break;
        }
        write_fit(json, query, &fit);
        tn_json_end_record(json);
    }
    tn_json_end_array(json);
    return tn_json_get_status(json);
}

tenon_status write_fit_verdicts(tn_json_writer *json, const fits_query *query, uint32_t item) {
    tenon_point_verdict verdict = {.size = sizeof verdict};
    tn_json_begin_array(json, nullptr);
    for (uint32_t i = 0; tenon_fits_why(query->fits, item, i, &verdict) == TENON_OK; i++) {
        tn_json_begin_object(json, nullptr);
        tn_json_write_string(json, "path",
                             format_point_path(&json->scratch, query, verdict.part, verdict.point));
        tn_json_write_string(json, "item", tenon_item_name(query->db, item));
        tn_json_write_bool(json, "fits", verdict.reason.status == TENON_OK);
        tn_json_write_string(json, "status", tenon_status_name(verdict.reason.status));
        tn_json_write_optional_string(json, "reason", verdict.reason.message);
        tn_json_end_object(json);
    }
    tn_json_end_array(json);
    return tn_json_get_status(json);
}

// ---- Search ----

tenon_status write_count(tn_json_writer *json, const char *digits, const tenon_count_info *info) {
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "count", digits);
    tn_json_write_bool(json, "omits_self_nesting", info->omits_self_nesting);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}

tenon_status write_search_results(tn_json_writer *json, const tenon_search *search,
                                  tenon_assembly *scratch) {
    tenon_search_info info = {.size = sizeof info};
    tn_json_check(json, tenon_search_get(search, &info));
    tn_json_begin_object(json, nullptr);
    tn_json_write_bool(json, "proven", info.proven);
    tn_json_write_bool(json, "rolls_at_middles", tenon_search_uses_roll_middles(search));
    tn_json_begin_array(json, "results");
    for (uint32_t i = 0; i < info.result_count; i++) {
        double value = 0;
        tn_json_check(json, tenon_search_result(search, i, scratch, &value));
        tn_json_begin_object(json, nullptr);
        write_json_assembly(json, "assembly", scratch);
        tn_json_write_number(json, "value", value);
        tn_json_end_object(json);
    }
    tn_json_end_array(json);
    tn_json_write_number(json, "bound", info.bound);
    tn_json_write_number(json, "steps", (double)info.steps);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}

// ---- Fusion ----

static void write_assemblies(tn_json_writer *json, const char *key, const tenon_fusion *fusion,
                             fusion_getter *get) {
    tn_json_begin_array(json, key);
    for (uint32_t i = 0; get(fusion, i) != nullptr; i++) {
        write_json_assembly(json, nullptr, get(fusion, i));
    }
    tn_json_end_array(json);
}

tenon_status write_fusion(tn_json_writer *json, const tenon_db *db, const tenon_fusion *fusion) {
    tenon_recipe_info recipe = {.size = sizeof recipe};
    tn_json_check(json, tenon_recipe_get(db, tenon_fusion_recipe(fusion), &recipe));
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "recipe", recipe.name);
    tn_json_write_number(json, "priority", recipe.priority);
    write_assemblies(json, "made", fusion, tenon_fusion_made);
    write_assemblies(json, "returned", fusion, tenon_fusion_returned);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}
