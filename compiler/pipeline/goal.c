// Compiles expressions against a database that is already built, by making a scope of its names
// and a builder of its sections.
#include <tenon/goal.h>

#include "build.h"
#include "compiler/expression/emit.h"
#include "compiler/semantic/field_values.h"
#include "runtime/base/error.h"
#include "runtime/search/goal.h"

typedef struct goal_job {
    tenon_build_options build_options; // first, so that the run's options can be cast to this
    const tenon_db *db;
    const tenon_goal_options *options;
    const tenon_goal **goal;
} goal_job;

#define COPY_SECTION(builder, db, name)                                                            \
    (TN_ENSURE((builder)->arena, (builder)->name, (db)->name.count),                               \
     TN_ASSIGN((builder)->name, (db)->name))

// An expression can add to these, and reads the types of stats and variables.
#define GROWING_SECTIONS(X) X(strings) X(values) X(lists) X(programs) X(code)

static void fill_builder(tn_builder *builder, const tenon_db *db) {
#define COPY_GROWING(name) COPY_SECTION(builder, db, name);
    GROWING_SECTIONS(COPY_GROWING)
    COPY_SECTION(builder, db, stats);
    COPY_SECTION(builder, db, stat_traits);
    COPY_SECTION(builder, db, variables);
    builder->items.count = db->items.count; // plain tags are numbered from there
}

static tn_names *collect_names(tn_arena *arena, const tenon_db *db, uint32_t first, uint32_t end,
                               const char *(*get_name)(const tenon_db *, uint32_t)) {
    tn_names *names = TN_NEW(arena, tn_names, 1);
    for (uint32_t id = first; id < end; id++) {
        tn_names_add(arena, names, tn_make_text(get_name(db, id)), TN_NO_LOCATION);
    }
    return names;
}

static void set_domain_owner(tn_scope *scope, tn_value_type type, const char *name) {
    if ((type.type == TENON_CHOICE || type.type == TENON_FLAGS) &&
        scope->domains.data[type.domain].owner[0] == '\0') {
        scope->domains.data[type.domain].owner = name;
    }
}

static void fill_domains(tn_scope *scope, const tenon_db *db) {
    scope->domains.data = TN_NEW(scope->arena, tn_domain, db->domains.count);
    scope->domains.count = db->domains.count;
    for (uint32_t id = 0; id < db->domains.count; id++) {
        tn_domain *domain = &scope->domains.data[id];
        domain->owner = "";
        for (uint32_t member = 0; member < tenon_member_count(db, id); member++) {
            tn_names_add(scope->arena, &domain->members,
                         tn_make_text(tenon_member_name(db, id, member)), TN_NO_LOCATION);
        }
    }
    for (uint32_t stat = 0; stat < db->stats.count; stat++) {
        set_domain_owner(scope, tn_get_db_stat_type(db, stat), tenon_stat_name(db, stat));
    }
    for (uint32_t variable = 0; variable < db->variables.count; variable++) {
        set_domain_owner(scope, tn_get_variable_type(db, variable),
                         tenon_variable_name(db, variable));
    }
}

static void fill_scope(tn_scope *scope, const tenon_db *db) {
    tn_arena *arena = scope->arena;
    scope->stats = collect_names(arena, db, 0, db->stats.count, tenon_stat_name);
    scope->variables = collect_names(arena, db, 0, db->variables.count, tenon_variable_name);
    scope->items = collect_names(arena, db, 0, db->items.count, tenon_item_name);
    scope->extra_tags =
        *collect_names(arena, db, db->items.count, tenon_tag_count(db), tenon_tag_name);
    scope->item_tags = TN_NEW(arena, uint32_t, db->items.count);
    for (uint32_t item = 0; item < db->items.count; item++) {
        scope->item_tags[item] = item;
    }
    fill_domains(scope, db);
}

static uint32_t compile_expression(const tn_scope *scope, tn_sources *sources, const char *name,
                                   const char *text, tn_value_type type) {
    // Sources are keyed by name, so each name must be unique.
    for (uint32_t i = 0; i < tn_get_source_count(sources); i++) {
        if (strcmp(tn_source_get(sources, i)->path, name) == 0) {
            name = tn_arena_format(scope->arena, "%s'", name);
        }
    }
    const tn_source *source = tn_source_add_text(sources, scope->arena, name, tn_make_text(text));
    tn_update_source_index(sources, scope->arena);
    if (!source) {
        tn_file_error(scope->log, name, "this expression is too long");
        return TENON_NONE;
    }
    tn_node node = {.text = source->text.data,
                    .length = (uint32_t)source->text.length,
                    .location = source->start,
                    .kind = TN_SCALAR};
    return tn_emit_program(scope, tn_read_value(scope, &node, type, TN_READS_ALL), &node);
}

static tn_text compile_goal(tn_run *run) {
    const goal_job *job = (const goal_job *)run->options;
    const tenon_goal_options *options = job->options;
    tn_builder builder = {.arena = run->output_arena};
    tn_sources *sources = tn_sources_create(run->log.arena, (tn_file_access){});
    run->sources = sources;
    tn_scope scope = {
        .log = &run->log, .sources = run->sources, .db = &builder, .arena = run->log.arena};
    fill_builder(&builder, job->db);
    fill_scope(&scope, job->db);

    uint32_t *conditions = TN_NEW(run->output_arena, uint32_t, options->condition_count);
    tenon_goal *goal = TN_NEW(run->output_arena, tenon_goal, 1);
    *goal = (tenon_goal){.base = job->db,
                         .db = *job->db,
                         .value = TENON_NONE,
                         .assertion = TENON_NONE,
                         .conditions = {conditions, options->condition_count}};
    if (options->value) {
        goal->value =
            compile_expression(&scope, sources, options->value_name ? options->value_name : "goal",
                               options->value, TN_NUMBER_TYPE);
    }
    for (uint32_t i = 0; i < options->condition_count; i++) {
        const char *name = options->condition_name ? options->condition_name : "condition";
        name = options->condition_count > 1 ? tn_arena_format(scope.arena, "%s %u", name, i + 1)
                                            : name;
        conditions[i] =
            compile_expression(&scope, sources, name, options->conditions[i], TN_BOOL_TYPE);
    }
#define ADOPT_GROWING(name)                                                                        \
    goal->db.name.data = builder.name.data;                                                        \
    goal->db.name.count = builder.name.count;
    GROWING_SECTIONS(ADOPT_GROWING)
    *job->goal = goal;
    return (tn_text){};
}

tenon_status tenon_compile_goal(const tenon_db *db, const tenon_goal_options *options,
                                tenon_build **build, const tenon_goal **goal, tenon_error *error) {
    *build = nullptr;
    *goal = nullptr;
    if (!TN_IS_SIZED(options)) {
        return tn_report_status(error, TENON_BAD_ARGUMENT);
    }
    goal_job job = {
        {.size = sizeof job.build_options, .allocator = options->allocator}, db, options, goal};
    tenon_status status = tn_build_run(&job.build_options, compile_goal, build, error);
    *goal = status == TENON_OK ? *goal : nullptr;
    return status;
}
