#include "rows.h"

#include "runtime/base/error.h"
#include "runtime/database/value.h"

// `sizeof` does not evaluate the cells a second time.
#define PUT(rows, table, ...)                                                                      \
    put_row(rows, table, (const tn_datum[]){__VA_ARGS__},                                          \
            sizeof((const tn_datum[]){__VA_ARGS__}) / sizeof(tn_datum))
#define PLACE(place)                                                                               \
    make_text_cell((place).pack), make_text_cell((place).file),                                    \
        make_number_cell((place).line > 0 ? (place).line : TN_NO_VALUE)

static void put_row(tn_rows *rows, tn_table table, const tn_datum *row, size_t count) {
    if (rows->status == TENON_OK) {
        rows->status = rows->put(rows->store, table, row, (uint32_t)count, rows->error);
    }
}

static tn_datum make_number_cell(double value) {
    return (tn_datum){nullptr, value};
}

// SQL NULL if `value` is empty.
static tn_datum make_text_cell(const char *value) {
    return (tn_datum){value && value[0] != '\0' ? value : nullptr, TN_NO_VALUE};
}

static tn_datum make_string_cell(const tn_rows *rows, uint32_t offset) {
    return make_text_cell(tn_get_string(rows->analysis.db, offset));
}

static tn_datum make_program_cell(const tn_rows *rows, uint32_t id) {
    return make_text_cell(tn_get_program_text(rows->analysis.db, id));
}

static tn_datum make_item_cell(const tn_rows *rows, uint32_t item) {
    return make_text_cell(tenon_item_name(rows->analysis.db, item));
}

// NULL for no restriction, and '' for one that matches nothing.
static tn_datum make_tags_cell(const tn_rows *rows, uint32_t list) {
    const tenon_db *db = rows->analysis.db;
    return (tn_datum){
        list == 0 ? nullptr : tn_format_tags_text(rows->scratch, db, tn_get_list(db, list), ","),
        TN_NO_VALUE};
}

static tn_datum make_flag_cell(uint32_t flags, uint32_t requested) {
    return make_number_cell((flags & requested) != 0);
}

static tn_datum make_value_cell(const tn_rows *rows, tenon_value value) {
    return value.type <= TENON_BOOL || isnan(value.number)
               ? make_number_cell(value.number)
               : (tn_datum){tn_format_value_text(rows->scratch, rows->analysis.db, &value),
                            TN_NO_VALUE};
}

// ---- Definitions ----

static void put_item(tn_rows *rows, uint32_t item) {
    const tn_traits *traits = tn_get_item_traits(rows->analysis.db, item);
    tenon_place place = tn_get_item_location(rows->analysis.db, item);
    PUT(rows, TN_TABLE_ITEMS, make_item_cell(rows, item), make_string_cell(rows, traits->label),
        make_string_cell(rows, traits->description), make_number_cell(traits->is_unique),
        make_program_cell(rows, traits->active), PLACE(place));
}

static void put_tag_list(tn_rows *rows, tn_table table, uint32_t item, uint32_t list) {
    TN_EACH_ID (tag, tn_get_list(rows->analysis.db, list)) {
        if (*tag != item || table != TN_TABLE_TAGS) {
            PUT(rows, table, make_item_cell(rows, item),
                make_text_cell(tenon_tag_name(rows->analysis.db, *tag)));
        }
    }
}

static void put_tags(tn_rows *rows, uint32_t item) {
    PUT(rows, TN_TABLE_TAGS, make_item_cell(rows, item), make_item_cell(rows, item));
    put_tag_list(rows, TN_TABLE_TAGS, item, rows->analysis.db->items.data[item].tags);
}

static void put_conflicts(tn_rows *rows, uint32_t item) {
    put_tag_list(rows, TN_TABLE_CONFLICTS, item,
                 tn_get_item_traits(rows->analysis.db, item)->conflicts);
}

static void put_requirements(tn_rows *rows, uint32_t item) {
    TN_EACH_ID (need, tn_get_list(rows->analysis.db,
                                  tn_get_item_traits(rows->analysis.db, item)->requirements)) {
        PUT(rows, TN_TABLE_REQUIREMENTS, make_item_cell(rows, item),
            make_program_cell(rows, *need));
    }
}

static tn_datum make_limit_cell(const tn_rows *rows, double constant, uint32_t computed) {
    return isfinite(constant) ? make_number_cell(constant) : make_program_cell(rows, computed);
}

static void put_stat(tn_rows *rows, uint32_t id) {
    const tn_stat *stat = &rows->analysis.db->stats.data[id];
    const tn_stat_traits *traits = &rows->analysis.db->stat_traits.data[id];
    tenon_stat_info info = {.size = sizeof info};
    tenon_stat_get(rows->analysis.db, id, &info);
    const char *better = info.better > 0 ? "higher" : info.better < 0 ? "lower" : "";
    PUT(rows, TN_TABLE_STATS, make_text_cell(info.name),
        make_text_cell(tenon_type_name(info.default_value.type)), make_text_cell(info.label),
        make_text_cell(info.unit), make_text_cell(better),
        make_value_cell(rows, info.default_value), make_text_cell(info.formula),
        make_limit_cell(rows, stat->min, traits->min_program),
        make_limit_cell(rows, stat->max, traits->max_program), make_number_cell(info.state),
        PLACE(info.place));
}

static void put_members(tn_rows *rows, uint32_t stat) {
    const tenon_db *db = rows->analysis.db;
    tn_value_type type = tn_get_db_stat_type(db, stat);
    bool has_members = type.type == TENON_CHOICE || type.type == TENON_FLAGS;
    for (uint32_t i = 0; has_members && i < tenon_member_count(db, type.domain); i++) {
        PUT(rows, TN_TABLE_MEMBERS, make_text_cell(tenon_stat_name(db, stat)),
            make_text_cell(tenon_member_name(db, type.domain, i)));
    }
}

static void put_bases(tn_rows *rows, uint32_t item) {
    const tenon_db *db = rows->analysis.db;
    tn_entries bases = tn_get_base_entries(db, item);
    tenon_line line = {.size = sizeof line};
    for (uint32_t cursor = 0, i = 0; i < bases.count; i++) {
        tenon_describe(db, item, nullptr, &cursor, &line);
        bool is_roll = line.kind == TENON_LINE_ROLL;
        PUT(rows, TN_TABLE_BASES, make_item_cell(rows, item),
            make_text_cell(tenon_stat_name(db, line.stat)),
            is_roll ? make_number_cell(tn_get_entry_value(&bases, bases.data[i]))
                    : make_value_cell(rows, line.value),
            make_text_cell(line.expression),
            make_number_cell(is_roll ? line.value.number : TN_NO_VALUE),
            make_number_cell(line.high), make_number_cell(line.step));
    }
}

static void put_modifiers(tn_rows *rows, uint32_t item) {
    const tenon_db *db = rows->analysis.db;
    tn_entries entries = tn_get_modifier_entries(db, item);
    tenon_line line = {.size = sizeof line};
    for (uint32_t cursor = 0, i = 0;
         tenon_describe(db, item, nullptr, &cursor, &line) == TENON_OK;) {
        if (line.kind != TENON_LINE_MODIFIER) {
            continue;
        }
        tn_modifier modifier = tn_decode_modifier(db, &entries, i);
        tenon_place place = tn_get_modifier_location(db, item, i++);
        PUT(rows, TN_TABLE_MODIFIERS, make_item_cell(rows, item),
            make_text_cell(tenon_stat_name(db, line.stat)), make_text_cell(tenon_op_name(line.op)),
            make_value_cell(rows, line.value), make_text_cell(line.expression),
            make_text_cell(tenon_target_name(line.target)), make_tags_cell(rows, modifier.only),
            make_text_cell(line.condition), make_number_cell(modifier.priority),
            make_text_cell(line.stack), PLACE(place));
    }
}

static void put_points(tn_rows *rows, uint32_t item) {
    for (uint32_t i = 0; i < tn_get_item_points(rows->analysis.db, item).count; i++) {
        const tn_joint_rule *point = tn_get_point_rule(rows->analysis.db, item, i);
        PUT(rows, TN_TABLE_POINTS, make_item_cell(rows, item), make_string_cell(rows, point->name),
            make_string_cell(rows, point->kind), make_tags_cell(rows, point->tags),
            make_item_cell(rows, point->default_item),
            make_flag_cell(point->flags, TN_JOINT_LOCKED),
            make_flag_cell(point->flags, TN_JOINT_REQUIRED),
            make_flag_cell(point->flags, TN_JOINT_EQUIP));
    }
}

static void put_mounts(tn_rows *rows, uint32_t item) {
    TN_EACH_ID (joint, tn_get_mounts(rows->analysis.db, item)) {
        const tn_joint_rule *mount = tn_get_joint_rule(rows->analysis.db, *joint);
        PUT(rows, TN_TABLE_MOUNTS, make_item_cell(rows, item), make_string_cell(rows, mount->kind),
            make_tags_cell(rows, mount->tags), make_flag_cell(mount->flags, TN_JOINT_REPLACES));
    }
}

static void put_recipe(tn_rows *rows, uint32_t id) {
    const tn_recipe *recipe = &rows->analysis.db->recipes.data[id];
    PUT(rows, TN_TABLE_RECIPES, make_string_cell(rows, recipe->name),
        make_item_cell(rows, recipe->makes), make_number_cell(recipe->count),
        make_number_cell(recipe->priority), make_program_cell(rows, recipe->condition));
}

static void put_recipe_inputs(tn_rows *rows, uint32_t id) {
    const tn_recipe *recipe = &rows->analysis.db->recipes.data[id];
    tn_list inputs = tn_get_list(rows->analysis.db, recipe->inputs);
    for (uint32_t first = 0, end; first < inputs.count; first = end) {
        end = tn_find_run_end(inputs, first);
        PUT(rows, TN_TABLE_RECIPE_INPUTS, make_string_cell(rows, recipe->name),
            make_text_cell(tenon_tag_name(rows->analysis.db, inputs.data[first])),
            make_number_cell(end - first));
    }
}

// ---- Default builds and single attachments ----

struct tn_row_scratch {
    tenon_assembly *host;
    tenon_assembly *changed;
    tenon_outcome *before;
    tenon_outcome *after;
    tn_ids candidates;
    tn_ids stats;
};

static struct tn_row_scratch *start_host(tn_rows *rows, uint32_t item) {
    tn_analysis_context *analysis = &rows->analysis;
    if (!rows->objects) {
        rows->objects = TN_NEW(analysis->arena, struct tn_row_scratch, 1);
        *rows->objects = (struct tn_row_scratch){.host = tn_create_arena_assembly(analysis),
                                                 .changed = tn_create_arena_assembly(analysis),
                                                 .before = tn_create_arena_outcome(analysis),
                                                 .after = tn_create_arena_outcome(analysis)};
    }
    if (tenon_assembly_start(rows->objects->host, item, nullptr) != TENON_OK) {
        return nullptr;
    }
    tn_resolve_in_analysis(analysis, rows->objects->before, rows->objects->host);
    return rows->objects;
}

// As in a save, a loose part is not held to the `onto` of what goes on it.
static const tn_ids *list_candidates(tn_rows *rows, const tn_site *site) {
    struct tn_row_scratch *objects = rows->objects;
    tn_analysis_context *analysis = &rows->analysis;
    if (tn_check_unlocked(objects->host, site, nullptr) != TENON_OK) {
        objects->candidates.count = 0;
        TN_PUSH(analysis->arena, objects->candidates, site->rule->default_item);
    } else if (tn_has_provisional_host(objects->host, site)) {
        tn_list_candidates(&analysis->parts, analysis->db, &analysis->memory, site->rule,
                           TENON_NONE, &objects->candidates);
    } else {
        tn_list_site_candidates(analysis, objects->host, site, &objects->candidates);
    }
    return &objects->candidates;
}

static bool can_attach(const tenon_assembly *host, const tn_site *site, uint32_t item,
                       tn_default_subtree *subtree) {
    if (tn_build_default_subtree(subtree, tn_get_assembly_db(host), item, nullptr) != TENON_OK) {
        return false;
    }
    tenon_status status = tn_check_fit(host, site, tn_view_default_subtree(subtree), nullptr);
    return status == TENON_OK ||
           (status == TENON_WRONG_HOST && tn_has_provisional_host(host, site) &&
            tn_check_neighbors(host, site, tn_view_default_subtree(subtree), 0, nullptr) ==
                TENON_OK &&
            tn_check_size(host, site, tn_view_default_subtree(subtree), nullptr) == TENON_OK);
}

static void put_fits(tn_rows *rows, uint32_t host) {
    struct tn_row_scratch *objects = start_host(rows, host);
    for (tn_site site = {}; objects && tn_advance_site(objects->host, &site);) {
        const char *path = tn_format_site_text(rows->scratch, objects->host, &site);
        const tn_ids *candidates = list_candidates(rows, &site);
        TN_EACH (const uint32_t, item, *candidates) {
            tn_default_subtree subtree;
            if (*item == site.rule->default_item ||
                can_attach(objects->host, &site, *item, &subtree)) {
                PUT(rows, TN_TABLE_FITS, make_item_cell(rows, host), make_text_cell(path),
                    make_item_cell(rows, *item), make_item_cell(rows, site.rule->default_item));
            }
        }
    }
}

static tn_datum make_stat_cell(const tn_rows *rows, tenon_outcome *outcome, uint32_t part,
                               uint32_t stat) {
    tenon_value value;
    tenon_read(outcome, part, stat, &value);
    return make_value_cell(rows, value);
}

static void add_relevant_stats(tn_rows *rows, tenon_outcome *outcome) {
    tn_list stats;
    tenon_stats_in_play(outcome, TENON_ROOT, &stats.data, &stats.count);
    TN_EACH (const uint32_t, stat, stats) {
        TN_PUSH(rows->analysis.arena, rows->objects->stats, *stat);
    }
}

// A stat that only a replaced default part modified is no longer relevant, but its loss must show.
static void put_root_stats(tn_rows *rows, uint32_t id) {
    struct tn_row_scratch *objects = rows->objects;
    objects->stats.count = 0;
    add_relevant_stats(rows, objects->before);
    add_relevant_stats(rows, objects->after);
    objects->stats.count = tn_sort_ids(objects->stats.data, objects->stats.count);
    TN_EACH (const uint32_t, stat, objects->stats) {
        PUT(rows, TN_TABLE_ASSEMBLY_STATS, make_number_cell(id),
            make_text_cell(tenon_stat_name(rows->analysis.db, *stat)),
            make_stat_cell(rows, objects->after, TENON_ROOT, *stat),
            make_stat_cell(rows, objects->before, TENON_ROOT, *stat));
    }
}

static void put_equipped_stats(tn_rows *rows, uint32_t id, const tenon_assembly *assembly,
                               uint32_t part) {
    const tn_part *equipped = &assembly->parts.data[part];
    tn_site site = tn_get_site(assembly, equipped->parent, equipped->point);
    const char *path = tn_format_site_text(rows->scratch, assembly, &site);
    tn_list stats;
    tenon_stats_in_play(rows->objects->after, part, &stats.data, &stats.count);
    TN_EACH (const uint32_t, stat, stats) {
        PUT(rows, TN_TABLE_EQUIPPED_STATS, make_number_cell(id), make_text_cell(path),
            make_item_cell(rows, equipped->item),
            make_text_cell(tenon_stat_name(rows->analysis.db, *stat)),
            make_stat_cell(rows, rows->objects->after, part, *stat));
    }
}

// `site` is that of a single attachment, or nullptr.
static void put_outcome(tn_rows *rows, const tenon_assembly *assembly, const tn_site *site) {
    struct tn_row_scratch *objects = rows->objects;
    const tn_part *parts = assembly->parts.data;
    uint32_t id = ++*rows->assembly_count;
    int32_t complete;
    tn_arena_clear(rows->scratch);
    tn_resolve_in_analysis(&rows->analysis, objects->after, assembly);
    tenon_is_complete(objects->after, &complete);
    PUT(rows, TN_TABLE_ASSEMBLIES, make_number_cell(id),
        make_text_cell(tn_format_assembly_text(rows->scratch, assembly)),
        make_item_cell(rows, parts->item),
        make_text_cell(site ? tn_format_site_text(rows->scratch, assembly, site) : ""),
        make_item_cell(rows, site ? parts[site->first].item : TENON_NONE),
        make_number_cell(complete));
    put_root_stats(rows, id);
    for (uint32_t part = 1; part < assembly->parts.count; part++) {
        if (parts[part].host == part) {
            put_equipped_stats(rows, id, assembly, part);
        }
    }
}

static void put_outcomes(tn_rows *rows, uint32_t host) {
    struct tn_row_scratch *objects = start_host(rows, host);
    if (!objects) {
        return;
    }
    put_outcome(rows, objects->host, nullptr);
    for (tn_site site = {}; rows->status == TENON_OK && tn_advance_site(objects->host, &site);) {
        const tn_ids *candidates = list_candidates(rows, &site);
        TN_EACH (const uint32_t, item, *candidates) {
            tn_default_subtree subtree;
            if (*item != site.rule->default_item &&
                can_attach(objects->host, &site, *item, &subtree)) {
                tenon_assembly_copy(objects->changed, objects->host, TENON_ROOT);
                tn_splice_subtree(objects->changed, &site, tn_view_default_subtree(&subtree));
                tn_assembly_finalize(objects->changed);
                put_outcome(rows, objects->changed, &site);
            }
        }
    }
}

tenon_status tn_put_assembly(tn_rows *rows, const tenon_assembly *assembly) {
    if (start_host(rows, assembly->parts.data->item)) {
        put_outcome(rows, assembly, nullptr);
    }
    return rows->status;
}

// ---- Tables ----

static const struct {
    const char *name;
    uint32_t (*count)(const tenon_db *db);
    void (*put)(tn_rows *rows, uint32_t id);
} TABLES[TN_TABLE_COUNT] = {
    [TN_TABLE_ITEMS] = {"items", tenon_item_count, put_item},
    [TN_TABLE_TAGS] = {"tags", tenon_item_count, put_tags},
    [TN_TABLE_STATS] = {"stats", tenon_stat_count, put_stat},
    [TN_TABLE_MEMBERS] = {"members", tenon_stat_count, put_members},
    [TN_TABLE_BASES] = {"bases", tenon_item_count, put_bases},
    [TN_TABLE_POINTS] = {"points", tenon_item_count, put_points},
    [TN_TABLE_MOUNTS] = {"mounts", tenon_item_count, put_mounts},
    [TN_TABLE_CONFLICTS] = {"conflicts", tenon_item_count, put_conflicts},
    [TN_TABLE_REQUIREMENTS] = {"requirements", tenon_item_count, put_requirements},
    [TN_TABLE_MODIFIERS] = {"modifiers", tenon_item_count, put_modifiers},
    [TN_TABLE_RECIPES] = {"recipes", tenon_recipe_count, put_recipe},
    [TN_TABLE_RECIPE_INPUTS] = {"recipe_inputs", tenon_recipe_count, put_recipe_inputs},
    [TN_TABLE_FITS] = {"fits", tenon_item_count, put_fits},
    [TN_TABLE_ASSEMBLIES] = {"assemblies", tenon_item_count, put_outcomes},
    [TN_TABLE_ASSEMBLY_STATS] = {"assembly_stats", nullptr, nullptr},
    [TN_TABLE_EQUIPPED_STATS] = {"equipped_stats", nullptr, nullptr},
};

const char *tn_table_name(tn_table table) {
    return TABLES[table].name;
}

// Estimates fits by candidates, and each assembly's stats by its host's.
static uint64_t estimate_rows(tn_rows *rows, tn_table table, uint32_t host) {
    struct tn_row_scratch *objects = start_host(rows, host);
    uint64_t count = table == TN_TABLE_ASSEMBLIES;
    tn_list stats = {nullptr, 0};
    for (tn_site site = {}; objects && tn_advance_site(objects->host, &site);) {
        count += list_candidates(rows, &site)->count;
    }
    if (objects && table == TN_TABLE_ASSEMBLIES) {
        tenon_stats_in_play(objects->before, TENON_ROOT, &stats.data, &stats.count);
    }
    return count * (1 + stats.count);
}

tenon_status tn_check_table_size(tn_rows *rows, tn_table table) {
    uint64_t count = 0;
    for (uint32_t host = 0; table >= TN_TABLE_FITS && host < rows->analysis.db->items.count;
         host++) {
        count += estimate_rows(rows, table, host);
        if (count > TENON_MAX_TABLE_ROWS) {
            return tn_reject_table(table, rows->error);
        }
    }
    return TENON_OK;
}

tenon_status tn_reject_table(tn_table table, tenon_error *error) {
    bool is_fits = table == TN_TABLE_FITS;
    return TN_FAIL(error, TENON_PAST_LIMIT, "'%s' would pass the limit of %d rows; %s",
                   is_fits ? "fits" : "outcomes", TENON_MAX_TABLE_ROWS,
                   is_fits ? "leave it out, and join 'points' to 'mounts' for the items you need"
                           : "leave it out, or give just the assemblies that you need");
}

tenon_status tn_put_table(tn_rows *rows, tn_table table) {
    uint32_t count = TABLES[table].count(rows->analysis.db);
    for (uint32_t id = 0; id < count && rows->status == TENON_OK; id++) {
        if (!tn_report_progress(&rows->analysis, TABLES[table].name, id, count)) {
            return tn_report_cancelled(rows->error);
        }
        tn_arena_clear(rows->scratch);
        TABLES[table].put(rows, id);
    }
    return rows->status;
}
