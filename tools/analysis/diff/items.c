#include "diff_context.h"
#include "runtime/base/memory.h"
#include "runtime/shape/shape.h"

typedef struct item_diff_state {
    tn_diff_context *diff_context;
    tn_item_lines before;
    tn_item_lines after;
    tn_ids stats;          // to compare, by new id
    uint32_t *is_reported; // by new stat: `stamp` if a difference in it was just added
    uint32_t stamp;
    tenon_outcome *host_outcomes[2]; // a host without the part, in the old and the new
    tn_hash_interner added;          // the definitions of the new items
    tn_ids added_items;
} item_diff_state;

// ---- Outcomes ----

// Returns the number of members of the old flags `before` that the new flags `after` still has.
static uint32_t count_kept_members(const tn_diff_context *diff_context, const tenon_value *before,
                                   const tenon_value *after) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < before->member_count; i++) {
        const char *name =
            tenon_member_name(diff_context->old.db, before->domain, before->members[i]);
        count += tn_contains_id(after->members, after->member_count,
                                tenon_find_member(diff_context->new.db, after->domain, name));
    }
    return count;
}

typedef struct stat_comparison {
    tenon_value before;
    tenon_value after;
    bool differs;
    int32_t direction; // 1 if there is now more of it, -1 if less
} stat_comparison;

static stat_comparison compare_stat_values(const tn_diff_context *diff_context,
                                           tenon_outcome *old_outcome, tenon_outcome *new_outcome,
                                           uint32_t stat) {
    stat_comparison comparison = {.differs = true};
    tenon_read(old_outcome, TENON_ROOT, diff_context->new.stats[stat], &comparison.before);
    tenon_read(new_outcome, TENON_ROOT, stat, &comparison.after);
    const tenon_value *was = &comparison.before;
    const tenon_value *is = &comparison.after;
    if (was->type != is->type) {
        return comparison;
    }
    if (is->type <= TENON_BOOL || isnan(was->number) || isnan(is->number)) {
        comparison.differs = !tn_are_numbers_equal(was->number, is->number);
        comparison.direction = tn_get_number_benefit(1, was->number, is->number);
    } else if (is->type == TENON_FLAGS) {
        uint32_t kept_count = count_kept_members(diff_context, was, is);
        bool loses = kept_count < was->member_count;
        bool gains = kept_count < is->member_count;
        comparison.differs = loses || gains;
        comparison.direction = gains - loses;
    } else if (is->type == TENON_CHOICE) {
        uint32_t former = tenon_find_member(diff_context->new.db, is->domain, was->text);
        comparison.differs = former != is->number;
        comparison.direction =
            former == TENON_NONE ? 0 : tn_get_number_benefit(1, former, is->number);
    } else {
        comparison.differs = was->color != is->color || strcmp(was->text, is->text) != 0;
    }
    return comparison;
}

static const char *format_display_value(tn_arena *arena, const tenon_value *value,
                                        const char *exact) {
    return isnan(value->number)          ? "no value"
           : value->type == TENON_NUMBER ? tn_format_number_text(arena, value->number)
           : exact[0] == '\0'            ? "none"
                                         : exact;
}

static const char *format_delta(tn_arena *arena, double before, double after) {
    double change = after - before;
    double percent = round(change / fabs(before) * 1000) / 10;
    const char *sign = change > 0 ? "+" : "";
    if (!isfinite(change)) {
        return "";
    }
    return isfinite(percent) && percent != 0
               ? tn_arena_format(arena, " (%s%s, %s%s%%)", sign,
                                 tn_format_number_text(arena, change), sign,
                                 tn_format_number_text(arena, percent))
               : tn_arena_format(arena, " (%s%s)", sign, tn_format_number_text(arena, change));
}

static void report_stat_change(tn_diff_context *diff_context, uint32_t stat,
                               const stat_comparison *comparison, const char *assembly) {
    tn_arena *result_arena = &diff_context->diff->arena;
    tn_arena *arena = diff_context->new.analysis.arena;
    const char *name = tenon_stat_name(diff_context->new.db, stat);
    const char *before =
        tn_format_value_text(result_arena, diff_context->old.db, &comparison->before);
    const char *after =
        tn_format_value_text(result_arena, diff_context->new.db, &comparison->after);
    double from = comparison->before.type == TENON_NUMBER ? comparison->before.number : TN_NO_VALUE;
    double to = comparison->after.type == TENON_NUMBER ? comparison->after.number : TN_NO_VALUE;
    const char *shown_before = format_display_value(arena, &comparison->before, before);
    const char *shown_after = format_display_value(arena, &comparison->after, after);
    bool is_rounded_away = strcmp(shown_before, shown_after) == 0;
    tenon_difference *added =
        tn_add_difference(diff_context, TENON_RESOLVED, "%s: %s → %s%s", name,
                          is_rounded_away ? before : shown_before,
                          is_rounded_away ? after : shown_after, format_delta(arena, from, to));
    added->assembly = assembly;
    added->stat = name;
    added->before = isnan(comparison->before.number) ? nullptr : before;
    added->after = isnan(comparison->after.number) ? nullptr : after;
    added->before_number = from;
    added->after_number = to;
    added->benefit = comparison->direction * diff_context->new.db->stat_traits.data[stat].better;
}

// Lists the stats that are relevant in either outcome, and that both databases have.
static void list_stats(item_diff_state *state) {
    const tn_version *versions[] = {&state->diff_context->old, &state->diff_context->new};
    state->stats.count = 0;
    for (int is_new = 0; is_new <= 1; is_new++) {
        const tn_version *version = versions[is_new];
        tn_list stats;
        tenon_stats_in_play(version->outcome, TENON_ROOT, &stats.data, &stats.count);
        TN_EACH (const uint32_t, stat, stats) {
            if (version->stats[*stat] != TENON_NONE) {
                TN_PUSH(version->analysis.arena, state->stats,
                        is_new ? *stat : version->stats[*stat]);
            }
        }
    }
    state->stats.count = tn_sort_ids(state->stats.data, state->stats.count);
}

// Returns whether the host alone changed in the same way, which its own entry reports.
static bool is_host_change(const item_diff_state *state, uint32_t stat,
                           const stat_comparison *comparison) {
    stat_comparison host_change = compare_stat_values(state->diff_context, state->host_outcomes[0],
                                                      state->host_outcomes[1], stat);
    return host_change.differs &&
           (comparison->after.type != TENON_NUMBER ||
            tn_are_numbers_equal(host_change.after.number - host_change.before.number,
                                 comparison->after.number - comparison->before.number));
}

// Compares the outcomes of the two versions' assemblies.
static void compare_outcomes(item_diff_state *state, bool is_on_host) {
    tn_diff_context *diff_context = state->diff_context;
    const char *assembly = is_on_host ? nullptr : diff_context->name;
    tn_resolve_in_analysis(&diff_context->old.analysis, diff_context->old.outcome,
                           diff_context->old.assembly);
    tn_resolve_in_analysis(&diff_context->new.analysis, diff_context->new.outcome,
                           diff_context->new.assembly);
    list_stats(state);
    TN_EACH (const uint32_t, stat, state->stats) {
        stat_comparison comparison = compare_stat_values(diff_context, diff_context->old.outcome,
                                                         diff_context->new.outcome, *stat);
        if (comparison.differs && !(is_on_host && is_host_change(state, *stat, &comparison))) {
            assembly = assembly ? assembly
                                : tn_format_assembly_text(&diff_context->diff->arena,
                                                          diff_context->new.assembly);
            report_stat_change(diff_context, *stat, &comparison, assembly);
            state->is_reported[*stat] = state->stamp;
        }
    }
}

static bool resolve_default_assembly(tn_version *version, uint32_t item, tenon_outcome *outcome) {
    bool is_valid = tenon_assembly_start(version->assembly, item, nullptr) == TENON_OK;
    if (is_valid) {
        tn_resolve_in_analysis(&version->analysis, outcome, version->assembly);
    }
    return is_valid;
}

static void compare_on_host(item_diff_state *state, uint32_t item) {
    tn_diff_context *diff_context = state->diff_context;
    if (tn_build_example(diff_context->host_search, item, diff_context->old.assembly) ==
        TENON_NONE) {
        return;
    }
    const char *text =
        tn_format_assembly_text(diff_context->old.analysis.arena, diff_context->old.assembly);
    uint32_t host = diff_context->old.assembly->parts.data->item;
    if (resolve_default_assembly(&diff_context->old, host, state->host_outcomes[0]) &&
        resolve_default_assembly(&diff_context->new, diff_context->old.items[host],
                                 state->host_outcomes[1]) &&
        tenon_assembly_parse(diff_context->old.assembly, text, nullptr) == TENON_OK &&
        tenon_assembly_parse(diff_context->new.assembly, text, nullptr) == TENON_OK) {
        compare_outcomes(state, true);
    }
}

// ---- Shapes ----

static const tn_shape *get_item_shape(const tenon_db *db, uint32_t item) {
    return &db->shapes.data[tn_get_item_traits(db, item)->shape];
}

static double compute_mass(const tenon_db *db, const tn_shape *shape) {
    double mass = shape->point_mass;
    for (uint32_t i = 0; i < shape->piece_count; i++) {
        mass += db->pieces.data[shape->first_piece + i].mass.mass;
    }
    return mass;
}

// Rounds the mass, which hides the rounding error of distributing it among the pieces.
static const char *format_mass(const tn_version *version, const tn_shape *shape) {
    double mass = compute_mass(version->db, shape);
    return mass > 0 ? tn_format_number_text(version->analysis.arena, mass) : "";
}

// For shapes with the same pieces. With no mass the shares are NaN, which moves nothing.
static bool has_mass_moved(const tn_diff_context *diff_context, const tn_shape *was,
                           const tn_shape *is) {
    double old_mass = compute_mass(diff_context->old.db, was);
    double new_mass = compute_mass(diff_context->new.db, is);
    for (uint32_t i = 0; i < was->piece_count; i++) {
        double before =
            diff_context->old.db->pieces.data[was->first_piece + i].mass.mass / old_mass;
        double after = diff_context->new.db->pieces.data[is->first_piece + i].mass.mass / new_mass;
        if (fabs(after - before) > 1e-9) {
            return true;
        }
    }
    return false;
}

static bool are_distinct(tn_vec3 a, tn_vec3 b) {
    return tn_vec3_length(tn_vec3_sub(a, b)) > 1e-9 * (1 + tn_vec3_length(a));
}

// For shapes with the same pieces and shares of mass.
static bool has_center_moved(const tn_diff_context *diff_context, const tn_shape *was,
                             const tn_shape *is) {
    bool has_moved = was->point_mass > 0 && is->point_mass > 0 &&
                     are_distinct(was->point_mass_position, is->point_mass_position);
    for (uint32_t i = 0; i < was->piece_count; i++) {
        has_moved |=
            are_distinct(diff_context->old.db->pieces.data[was->first_piece + i].mass.center,
                         diff_context->new.db->pieces.data[is->first_piece + i].mass.center);
    }
    return has_moved;
}

static uint64_t mix_piece(uint64_t hash, const tenon_db *db, uint32_t item, const tn_piece *piece) {
    tn_quat rotation = piece->rotation == TENON_NONE ? (tn_quat){0, 0, 0, 1}
                                                     : tn_load_rotation(db, piece->rotation);
    const double pose[] = {piece->at.x, piece->at.y, piece->at.z, rotation.x,
                           rotation.y,  rotation.z,  rotation.w};
    for (size_t i = 0; i < TN_COUNT_OF(pose); i++) {
        hash = tn_mix_number(hash, pose[i]);
    }
    if (piece->point != TENON_NONE) {
        hash = tn_mix_text(hash, tn_get_point_name(db, item, piece->point));
    }
    hash = tn_mix_text(hash, tn_get_program_text(db, piece->condition));
    uint32_t end =
        piece->hull + 1 < db->hulls.count ? db->hulls.data[piece->hull + 1] : db->hull_words.count;
    for (uint32_t word = db->hulls.data[piece->hull]; word < end; word++) {
        hash = tn_mix_word(hash, db->hull_words.data[word]);
    }
    return hash;
}

static uint64_t hash_pieces(const tenon_db *db, uint32_t item) {
    const tn_shape *shape = get_item_shape(db, item);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < shape->piece_count; i++) {
        hash = mix_piece(hash, db, item, &db->pieces.data[shape->first_piece + i]);
    }
    return hash;
}

static void compare_shapes(tn_diff_context *diff_context, uint32_t old_item, uint32_t new_item) {
    const tenon_db *old_db = diff_context->old.db;
    const tenon_db *new_db = diff_context->new.db;
    const tn_shape *was = get_item_shape(old_db, old_item);
    const tn_shape *is = get_item_shape(new_db, new_item);
    tn_compare_texts(diff_context, "mass", format_mass(&diff_context->old, was),
                     format_mass(&diff_context->new, is));
    tn_compare_texts(diff_context, "model", tn_get_string(old_db, was->model),
                     tn_get_string(new_db, is->model));
    if (was->piece_count != is->piece_count) {
        tn_add_difference(diff_context, TENON_REDEFINED, "pieces: %u → %u", was->piece_count,
                          is->piece_count);
    } else if (hash_pieces(old_db, old_item) != hash_pieces(new_db, new_item)) {
        tn_add_difference(diff_context, TENON_REDEFINED,
                          "a piece has another form, position or condition");
    } else if (has_mass_moved(diff_context, was, is)) {
        tn_add_difference(diff_context, TENON_REDEFINED,
                          "its pieces have other shares of its mass");
    } else if (has_center_moved(diff_context, was, is)) {
        tn_add_difference(diff_context, TENON_REDEFINED, "its center of mass has moved");
    }
}

// ---- Definitions ----

static bool has_same_parts(const tn_diff_context *diff_context) {
    const tenon_assembly *before = diff_context->old.assembly;
    const tenon_assembly *after = diff_context->new.assembly;
    uint64_t difference = 0;
    TN_EACH (const tn_part, part, before->parts) {
        difference += tn_mix_word(part->depth + 1u, diff_context->old.items[part->item]);
    }
    TN_EACH (const tn_part, part, after->parts) {
        difference -= tn_mix_word(part->depth + 1u, part->item);
    }
    return difference == 0;
}

static void compare_metadata(tn_diff_context *diff_context, uint32_t old_item, uint32_t new_item) {
    const tenon_db *old_db = diff_context->old.db;
    const tenon_db *new_db = diff_context->new.db;
    const tn_traits *was = tn_get_item_traits(old_db, old_item);
    const tn_traits *is = tn_get_item_traits(new_db, new_item);
    tn_compare_texts(diff_context, "label", tn_get_string(old_db, was->label),
                     tn_get_string(new_db, is->label));
    tn_compare_texts(diff_context, "description", tn_get_string(old_db, was->description),
                     tn_get_string(new_db, is->description));
    tn_list old_tags = tn_get_list(old_db, old_db->items.data[old_item].tags);
    tn_list new_tags = tn_get_list(new_db, new_db->items.data[new_item].tags);
    if (tn_hash_of_tags(diff_context, &diff_context->old, old_tags) !=
        tn_hash_of_tags(diff_context, &diff_context->new, new_tags)) {
        tn_arena *arena = diff_context->new.analysis.arena;
        tn_compare_texts(diff_context, "tags", tn_format_tags_text(arena, old_db, old_tags, ", "),
                         tn_format_tags_text(arena, new_db, new_tags, ", "));
    }
}

static void compare_item(item_diff_state *state, uint32_t old_item, uint32_t new_item) {
    tn_diff_context *diff_context = state->diff_context;
    const char *old_name = tn_get_item_name(diff_context->old.db, old_item);
    tn_set_item_subject(diff_context, &diff_context->new, new_item);
    state->stamp++;
    if (diff_context->new.items[new_item] != old_item) {
        tn_warn_redirected(diff_context, "item", old_name, diff_context->name);
    } else if (strcmp(old_name, diff_context->name) != 0) {
        tn_add_difference(diff_context, TENON_RENAMED, "renamed from '%s'", old_name);
    }
    compare_metadata(diff_context, old_item, new_item);
    compare_shapes(diff_context, old_item, new_item);
    if (tenon_assembly_start(diff_context->old.assembly, old_item, nullptr) == TENON_OK &&
        tenon_assembly_start(diff_context->new.assembly, new_item, nullptr) == TENON_OK) {
        compare_outcomes(state, false);
        if (!has_same_parts(diff_context)) {
            tn_arena *arena = diff_context->new.analysis.arena;
            tn_compare_texts(diff_context, "default build",
                             tn_format_assembly_text(arena, diff_context->old.assembly),
                             tn_format_assembly_text(arena, diff_context->new.assembly));
        }
    }
    tn_read_lines(diff_context, &diff_context->old, old_item, &state->before);
    tn_read_lines(diff_context, &diff_context->new, new_item, &state->after);
    if (tn_compare_lines(diff_context, &state->before, &state->after, state->is_reported,
                         state->stamp)) {
        compare_on_host(state, old_item);
    }
}

static void report_added(item_diff_state *state, uint32_t item) {
    tn_diff_context *diff_context = state->diff_context;
    tn_set_item_subject(diff_context, &diff_context->new, item);
    tn_add_difference(diff_context, TENON_ADDED, "new");
    tn_read_lines(diff_context, &diff_context->new, item, &state->after);
    if (tn_is_new_hash(diff_context->new.analysis.arena, &state->added, state->after.hash)) {
        TN_PUSH(diff_context->new.analysis.arena, state->added_items, item);
    }
}

// A new item with the very same definition is likely this one under another name.
static void report_removed(item_diff_state *state, uint32_t item) {
    tn_diff_context *diff_context = state->diff_context;
    tn_read_lines(diff_context, &diff_context->old, item, &state->before);
    uint32_t identical_index =
        tn_intern_hash(diff_context->old.analysis.arena, &state->added, state->before.hash);
    tn_set_item_subject(diff_context, &diff_context->old, item);
    tn_warn_removed(
        diff_context, "item", diff_context->name,
        identical_index < state->added_items.count
            ? tn_get_item_name(diff_context->new.db, state->added_items.data[identical_index])
            : nullptr);
}

void tn_diff_items(tn_diff_context *diff_context) {
    tn_analysis_context *analysis = &diff_context->new.analysis;
    item_diff_state state = {.diff_context = diff_context,
                             .is_reported =
                                 TN_NEW(analysis->arena, uint32_t, analysis->db->stats.count),
                             .host_outcomes = {tn_create_arena_outcome(&diff_context->old.analysis),
                                               tn_create_arena_outcome(analysis)}};
    for (uint32_t item = 0; item < analysis->db->items.count; item++) {
        if (diff_context->new.items[item] == TENON_NONE) {
            report_added(&state, item);
        }
    }
    uint32_t count = diff_context->old.db->items.count;
    for (uint32_t item = 0;
         item < count && tn_report_progress(analysis, "comparing items", item, count); item++) {
        if (diff_context->old.items[item] == TENON_NONE) {
            report_removed(&state, item);
        } else {
            compare_item(&state, item, diff_context->old.items[item]);
        }
    }
}
