#include "diff_context.h"
#include "runtime/base/portable_math.h"
#include "runtime/database/db.h"
#include "runtime/database/value.h"

static const tenon_place NO_LOCATION = {"", "", 0};

// ---- Stats ----

static const char *format_exact_value(const tn_version *version, double number) {
    tenon_value value = {.type = TENON_NUMBER, .number = number};
    return tn_format_value_text(version->analysis.arena, nullptr, &value);
}

static const char *format_limit(const tn_version *version, double constant, uint32_t program) {
    return isfinite(constant) ? format_exact_value(version, constant)
                              : tn_get_program_text(version->db, program);
}

static const char *const STAT_FIELDS[] = {"default", "formula", "min",   "max",   "rounding",
                                          "better",  "fuse",    "state", "label", "unit"};

static void describe_stat(const tn_version *version, uint32_t id, const char **texts) {
    static const char *const FUSE_MODE_NAMES[] = {"", "sum", "mean", "min", "max", "union"};
    const tenon_db *db = version->db;
    const tn_stat *stat = &db->stats.data[id];
    const tn_stat_traits *traits = &db->stat_traits.data[id];
    tenon_value fallback = tn_export_constant(db, tn_get_db_stat_type(db, id), stat->default_value);
    const char *rounding_mode = traits->rounding == TN_ROUND_NEAREST ? "nearest"
                                : traits->rounding == TN_ROUND_DOWN  ? "down"
                                                                     : "up";
    const char *fields[TN_COUNT_OF(STAT_FIELDS)] = {
        tn_format_value_text(version->analysis.arena, db, &fallback),
        tn_get_program_text(db, stat->formula),
        format_limit(version, stat->min, traits->min_program),
        format_limit(version, stat->max, traits->max_program),
        traits->rounding == TN_ROUND_NONE
            ? ""
            : tn_arena_format(version->analysis.arena, "%s by %s", rounding_mode,
                              format_exact_value(version, traits->step)),
        traits->better > 0   ? "higher"
        : traits->better < 0 ? "lower"
                             : "",
        traits->fuse_mode < TN_COUNT_OF(FUSE_MODE_NAMES) ? FUSE_MODE_NAMES[traits->fuse_mode] : "",
        traits->is_state ? "true" : "false",
        tn_get_string(db, traits->label),
        tn_get_string(db, traits->unit)};
    memcpy(texts, fields, sizeof fields);
}

// Returns whether the common members have the same order, by which choices are ranked.
static bool preserves_member_order(const tn_diff_context *diff_context, uint32_t old_domain,
                                   uint32_t new_domain) {
    const char *name;
    for (uint32_t i = 0, previous_index = 0;
         (name = tenon_member_name(diff_context->old.db, old_domain, i)); i++) {
        uint32_t new_index = tenon_find_member(diff_context->new.db, new_domain, name);
        if (new_index < previous_index) {
            return false;
        }
        previous_index = new_index != TENON_NONE ? new_index : previous_index;
    }
    return true;
}

// `former_members` holds, by old domain, the indices of its symbols that are former names.
static void compare_members(tn_diff_context *diff_context, uint32_t old_stat, uint32_t new_stat,
                            const tn_ids *former_members) {
    const tenon_db *old_db = diff_context->old.db;
    const tenon_db *new_db = diff_context->new.db;
    tn_value_type was = tn_get_db_stat_type(old_db, old_stat);
    tn_value_type is = tn_get_db_stat_type(new_db, new_stat);
    const char *noun = new_stat == TN_EFFECTS_STAT ? "effect"
                       : is.type == TENON_FLAGS    ? "flag"
                                                   : "choice";
    bool *has_old_member =
        TN_NEW(diff_context->new.analysis.arena, bool, tenon_member_count(new_db, is.domain));
    const char *name;
    for (uint32_t i = 0; (name = tenon_member_name(old_db, was.domain, i)); i++) {
        uint32_t new_index = tenon_find_member(new_db, is.domain, name);
        if (new_index == TENON_NONE) {
            tn_warn_removed(diff_context, noun, name, nullptr);
            continue;
        }
        const char *new_name = tenon_member_name(new_db, is.domain, new_index);
        uint32_t same_name_index = tenon_find_member(old_db, was.domain, new_name);
        bool is_renamed = strcmp(name, new_name) != 0;
        if (is_renamed && (has_old_member[new_index] ||
                           (same_name_index != TENON_NONE && same_name_index != i))) {
            tn_warn_redirected(diff_context, noun, name, new_name);
        } else if (is_renamed) {
            tn_add_difference(diff_context, TENON_RENAMED, "the %s '%s' is now '%s'", noun, name,
                              new_name);
        }
        has_old_member[new_index] = true;
    }
    TN_EACH (const uint32_t, index, former_members[was.domain]) {
        const tn_symbol *symbol = &old_db->symbols.data[*index];
        uint32_t expected =
            tenon_find_member(new_db, is.domain, tenon_member_name(old_db, was.domain, symbol->id));
        name = tn_get_string(old_db, symbol->name);
        uint32_t target = tenon_find_member(new_db, is.domain, name);
        tn_check_former_name(diff_context, "former name", name, target == expected,
                             tenon_member_name(new_db, is.domain, target));
    }
    for (uint32_t i = 0; (name = tenon_member_name(new_db, is.domain, i)); i++) {
        if (!has_old_member[i]) {
            tn_add_difference(diff_context, TENON_REDEFINED, "the %s '%s' is new", noun, name);
        }
    }
    if (is.type == TENON_CHOICE && !preserves_member_order(diff_context, was.domain, is.domain)) {
        tn_add_difference(diff_context, TENON_REDEFINED, "its choices come in another order");
    }
}

static tn_ids *list_former_members(const tn_version *version) {
    const tenon_db *db = version->db;
    tn_ids *former_members = TN_NEW(version->analysis.arena, tn_ids, db->domains.count);
    for (uint32_t i = 0; i < db->symbols.count; i++) {
        uint32_t domain = db->symbols.data[i].scope - TN_MEMBER_SCOPE;
        if (domain < db->domains.count &&
            tn_is_former_member_name(db, &db->symbols.data[i], domain)) {
            TN_PUSH(version->analysis.arena, former_members[domain], i);
        }
    }
    return former_members;
}

static void compare_stat(tn_diff_context *diff_context, uint32_t old_stat, uint32_t new_stat,
                         const tn_ids *former_members) {
    const char *old_name = tenon_stat_name(diff_context->old.db, old_stat);
    tenon_type was = (tenon_type)diff_context->old.db->stats.data[old_stat].type;
    tenon_type is = (tenon_type)diff_context->new.db->stats.data[new_stat].type;
    if (diff_context->new.stats[new_stat] != old_stat) {
        tn_warn_redirected(diff_context, "stat", old_name, diff_context->name);
    } else if (strcmp(old_name, diff_context->name) != 0) {
        tn_add_difference(diff_context, TENON_RENAMED, "renamed from '%s'", old_name);
    }
    if (was != is) {
        tn_add_difference(diff_context, TENON_REDEFINED, "its type changed from %s to %s",
                          tenon_type_name(was), tenon_type_name(is))
            ->breaks_saves = 1;
        return;
    }
    const char *before[TN_COUNT_OF(STAT_FIELDS)];
    const char *after[TN_COUNT_OF(STAT_FIELDS)];
    describe_stat(&diff_context->old, old_stat, before);
    describe_stat(&diff_context->new, new_stat, after);
    for (size_t i = 0; i < TN_COUNT_OF(STAT_FIELDS); i++) {
        tn_compare_texts(diff_context, STAT_FIELDS[i], before[i], after[i]);
    }
    if (is == TENON_CHOICE || is == TENON_FLAGS) {
        compare_members(diff_context, old_stat, new_stat, former_members);
    }
}

static void set_stat_subject(tn_diff_context *diff_context, const tn_version *version,
                             uint32_t stat) {
    tn_set_subject(diff_context, TENON_ABOUT_STAT, tenon_stat_name(version->db, stat),
                   tn_get_stat_location(version->db, stat));
}

// Finds a new stat of the same type, declared at the same position.
static const char *find_likely_successor(const tn_diff_context *diff_context, uint32_t stat) {
    uint32_t before = stat > 0 ? diff_context->old.stats[stat - 1] : TENON_NONE;
    uint32_t next = before == TENON_NONE ? stat : before + 1;
    bool is_likely =
        next < diff_context->new.db->stats.count && diff_context->new.stats[next] == TENON_NONE &&
        diff_context->new.db->stats.data[next].type == diff_context->old.db->stats.data[stat].type;
    return is_likely ? tenon_stat_name(diff_context->new.db, next) : nullptr;
}

static void diff_stats(tn_diff_context *diff_context) {
    const tn_ids *former_members = list_former_members(&diff_context->old);
    for (uint32_t stat = 0; stat < diff_context->old.db->stats.count; stat++) {
        if (diff_context->old.stats[stat] == TENON_NONE) {
            set_stat_subject(diff_context, &diff_context->old, stat);
            tn_warn_removed(diff_context, "stat", diff_context->name,
                            find_likely_successor(diff_context, stat));
        } else {
            set_stat_subject(diff_context, &diff_context->new, diff_context->old.stats[stat]);
            compare_stat(diff_context, stat, diff_context->old.stats[stat], former_members);
        }
    }
    for (uint32_t stat = 0; stat < diff_context->new.db->stats.count; stat++) {
        if (diff_context->new.stats[stat] == TENON_NONE) {
            set_stat_subject(diff_context, &diff_context->new, stat);
            tn_add_difference(diff_context, TENON_ADDED, "new");
        }
    }
}

// Saves that are older than the old data may still hold these.
static void diff_former_names(tn_diff_context *diff_context) {
    TN_EACH (const tn_symbol, symbol, diff_context->old.db->symbols) {
        const char *name = tn_get_string(diff_context->old.db, symbol->name);
        if (symbol->scope == TENON_ITEM_NAME && diff_context->old.items[symbol->id] != TENON_NONE) {
            uint32_t target = tenon_find_item(diff_context->new.db, name);
            tn_set_item_subject(diff_context, &diff_context->new,
                                diff_context->old.items[symbol->id]);
            tn_check_former_name(diff_context, "former name", name,
                                 target == diff_context->old.items[symbol->id],
                                 tenon_item_name(diff_context->new.db, target));
        }
        if (symbol->scope == TENON_STAT_NAME && diff_context->old.stats[symbol->id] != TENON_NONE) {
            uint32_t target = tenon_find_stat(diff_context->new.db, name);
            set_stat_subject(diff_context, &diff_context->new, diff_context->old.stats[symbol->id]);
            tn_check_former_name(diff_context, "former name", name,
                                 target == diff_context->old.stats[symbol->id],
                                 tenon_stat_name(diff_context->new.db, target));
        }
    }
}

// ---- Definitions that no save names: each is compared as one line of text ----

typedef struct section {
    tenon_subject subject;
    const char *(*name)(const tenon_db *db, uint32_t id); // nullptr past the last
    const char *(*describe)(const tn_diff_context *diff_context, const tn_version *version,
                            uint32_t id);
} section;

static const char *format_members(const tn_version *version, uint32_t domain) {
    uint32_t count = tenon_member_count(version->db, domain);
    const char **names = TN_NEW(version->analysis.arena, const char *, count);
    for (uint32_t i = 0; i < count; i++) {
        names[i] = tenon_member_name(version->db, domain, i);
    }
    return tn_arena_format(version->analysis.arena, " of %s",
                           tn_join_texts(version->analysis.arena, names, count, "/"));
}

static const char *format_bound(const tn_version *version, const char *key, double bound) {
    return isfinite(bound) ? tn_arena_format(version->analysis.arena, ", %s %s", key,
                                             format_exact_value(version, bound))
                           : "";
}

static const char *describe_variable(const tn_diff_context *, const tn_version *version,
                                     uint32_t id) {
    tenon_value value;
    tenon_variable_default(version->db, id, &value);
    bool has_members = value.type == TENON_CHOICE || value.type == TENON_FLAGS;
    const char *fallback = tn_format_value_text(version->analysis.arena, version->db, &value);
    const tn_variable *variable = &version->db->variables.data[id];
    return tn_arena_format(
        version->analysis.arena, "%s%s%s%s, by default %s", tenon_type_name(value.type),
        has_members ? format_members(version, value.domain) : "",
        format_bound(version, "min", variable->min), format_bound(version, "max", variable->max),
        fallback[0] != '\0' ? fallback : "none");
}

static const char *get_stack_name(const tenon_db *db, uint32_t id) {
    return id < db->stacks.count ? tn_get_stack_name(db, id) : nullptr;
}

static const char *describe_stack(const tn_diff_context *, const tn_version *version, uint32_t id) {
    tn_list weights = tn_get_list(version->db, version->db->stacks.data[id].weights);
    const char **texts = TN_NEW(version->analysis.arena, const char *, weights.count);
    for (uint32_t i = 0; i < weights.count; i++) {
        texts[i] = format_exact_value(version, version->db->values.data[weights.data[i]]);
    }
    return tn_join_texts(version->analysis.arena, texts, weights.count, ", ");
}

static const char *describe_recipe(const tn_diff_context *diff_context, const tn_version *version,
                                   uint32_t id) {
    tn_arena *arena = version->analysis.arena;
    const tn_recipe *recipe = &version->db->recipes.data[id];
    tn_list inputs = tn_get_list(version->db, recipe->inputs);
    const char **texts = TN_NEW(arena, const char *, inputs.count);
    uint32_t count = 0;
    for (uint32_t first = 0, end; first < inputs.count; first = end) {
        end = tn_find_run_end(inputs, first);
        texts[count++] =
            tn_arena_format(arena, "%u %s", end - first,
                            tn_current_tag_name(diff_context, version, inputs.data[first]));
    }
    return tn_arena_format(
        arena, "%u %s from %s%s%s%s", recipe->count,
        tn_current_tag_name(diff_context, version, recipe->makes),
        tn_join_texts(arena, texts, count, " + "), recipe->condition != TENON_NONE ? ", if " : "",
        tn_get_program_text(version->db, recipe->condition),
        recipe->priority != 0 ? tn_arena_format(arena, ", at priority %d", recipe->priority) : "");
}

static void diff_section(tn_diff_context *diff_context, section definitions) {
    tn_arena *arena = diff_context->new.analysis.arena;
    tn_hash_interner names = {}; // the old ones first, so that their numbers are their ids
    const char *name;
    for (uint32_t id = 0; (name = definitions.name(diff_context->old.db, id)); id++) {
        tn_intern_hash(arena, &names, tn_mix_text(0, name));
    }
    uint32_t old_count = names.hashes.count;
    bool *is_kept = TN_NEW(arena, bool, old_count);
    for (uint32_t id = 0; (name = definitions.name(diff_context->new.db, id)); id++) {
        uint32_t old_id = tn_intern_hash(arena, &names, tn_mix_text(0, name));
        tn_set_subject(diff_context, definitions.subject, name, NO_LOCATION);
        if (old_id < old_count) {
            is_kept[old_id] = true;
            const char *before = definitions.describe(diff_context, &diff_context->old, old_id);
            const char *after = definitions.describe(diff_context, &diff_context->new, id);
            if (strcmp(before, after) != 0) {
                tn_add_difference(diff_context, TENON_REDEFINED, "%s → %s", before, after);
            }
        } else {
            tn_add_difference(diff_context, TENON_ADDED, "new: %s",
                              definitions.describe(diff_context, &diff_context->new, id));
        }
    }
    for (uint32_t id = 0; id < old_count; id++) {
        if (!is_kept[id]) {
            tn_set_subject(diff_context, definitions.subject,
                           definitions.name(diff_context->old.db, id), NO_LOCATION);
            tn_add_difference(diff_context, TENON_REMOVED, "removed");
        }
    }
}

// ---- Effects that both databases have, reported under the `effects` stat ----

static void compare_field(tn_diff_context *diff_context, const char *effect, const char *field,
                          const char *before, const char *after) {
    const char *what =
        tn_arena_format(diff_context->new.analysis.arena, "%s of '%s'", field, effect);
    tn_compare_texts(diff_context, what, before, after);
}

// Empty if it has no such parameter.
static const char *format_param(const tn_version *version, const tn_effect *effect,
                                const char *name) {
    const tenon_db *db = version->db;
    TN_EACH_ID (id, tn_get_list(db, effect->params)) {
        const tn_param *param = &db->params.data[*id];
        if (strcmp(tn_get_string(db, param->name), name) == 0) {
            return tn_get_program_text(db, param->program);
        }
    }
    return "";
}

static void compare_param(tn_diff_context *diff_context, const tn_effect *was, const tn_effect *is,
                          const char *name) {
    compare_field(diff_context, tn_get_string(diff_context->new.db, is->name),
                  tn_arena_format(diff_context->new.analysis.arena, "parameter '%s'", name),
                  format_param(&diff_context->old, was, name),
                  format_param(&diff_context->new, is, name));
}

static void compare_params(tn_diff_context *diff_context, const tn_effect *was,
                           const tn_effect *is) {
    const tenon_db *old_db = diff_context->old.db;
    const tenon_db *new_db = diff_context->new.db;
    TN_EACH_ID (id, tn_get_list(old_db, was->params)) {
        compare_param(diff_context, was, is, tn_get_string(old_db, old_db->params.data[*id].name));
    }
    TN_EACH_ID (id, tn_get_list(new_db, is->params)) {
        const char *name = tn_get_string(new_db, new_db->params.data[*id].name);
        if (*format_param(&diff_context->old, was, name) == '\0') {
            compare_param(diff_context, was, is, name);
        }
    }
}

static const char *format_states(const tn_version *version, const tn_effect *effect) {
    tn_list states = tn_get_list(version->db, effect->states);
    const char **names = TN_NEW(version->analysis.arena, const char *, states.count);
    for (uint32_t i = 0; i < states.count; i++) {
        names[i] = tn_get_string(version->db, states.data[i]);
    }
    return tn_join_texts(version->analysis.arena, names, states.count, ", ");
}

static const char *format_events(const tn_version *version, const tn_effect *effect) {
    const tenon_db *db = version->db;
    const char **names = TN_NEW(version->analysis.arena, const char *, effect->routine_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < effect->routine_count; i++) {
        const tn_routine *routine = &db->routines.data[effect->first_routine + i];
        if (routine->trigger == TN_ON_EVENT) {
            names[count++] = tn_get_string(db, db->events.data[routine->event].name);
        }
    }
    return tn_join_texts(version->analysis.arena, names, count, ", ");
}

static void compare_effect(tn_diff_context *diff_context, const tn_effect *was,
                           const tn_effect *is) {
    const tn_version *old = &diff_context->old;
    const tn_version *new = &diff_context->new;
    const char *name = tn_get_string(new->db, is->name);
    compare_field(diff_context, name, "asset", tn_get_string(old->db, was->asset),
                  tn_get_string(new->db, is->asset));
    compare_field(diff_context, name, "condition", tn_get_program_text(old->db, was->condition),
                  tn_get_program_text(new->db, is->condition));
    compare_params(diff_context, was, is);
    compare_field(diff_context, name, "states", format_states(old, was), format_states(new, is));
    compare_field(diff_context, name, "handlers", format_events(old, was), format_events(new, is));
    if (was->fingerprint != is->fingerprint) {
        tn_add_difference(diff_context, TENON_REDEFINED, "the script of '%s' changed", name);
    }
}

static void diff_effects(tn_diff_context *diff_context) {
    const tenon_db *new_db = diff_context->new.db;
    uint32_t domain = tn_get_db_stat_type(new_db, TN_EFFECTS_STAT).domain;
    set_stat_subject(diff_context, &diff_context->new, TN_EFFECTS_STAT);
    TN_EACH (const tn_effect, was, diff_context->old.db->effects) {
        uint32_t new_index =
            tenon_find_member(new_db, domain, tn_get_string(diff_context->old.db, was->name));
        if (new_index < new_db->effects.count) {
            compare_effect(diff_context, was, &new_db->effects.data[new_index]);
        }
    }
}

void tn_diff_globals(tn_diff_context *diff_context) {
    diff_stats(diff_context);
    diff_former_names(diff_context);
    diff_section(diff_context,
                 (section){TENON_ABOUT_VARIABLE, tenon_variable_name, describe_variable});
    diff_section(diff_context, (section){TENON_ABOUT_STACK, get_stack_name, describe_stack});
    diff_section(diff_context, (section){TENON_ABOUT_RECIPE, tenon_recipe_name, describe_recipe});
    diff_effects(diff_context);
}
