// The audit's public API, its context and its sequence of passes.
#include "audit_context.h"
#include "runtime/base/error.h"
#include "runtime/database/value.h"

enum {
    DEFAULT_PAIR_COUNT = 5,
    DEFAULT_BUDGET = 150000000,
    MAX_CONTEXT_VARIANTS = 24
};

static const struct {
    const char *name;
    void (*run)(tn_audit_context *audit_context);
} PASSES[TN_FINDING_KIND_COUNT] = {
    [TENON_FITS_NOTHING] = {"fits_nothing", tn_audit_incompatible_parts},
    [TENON_CHANGES_NOTHING] = {"changes_nothing", tn_audit_no_effect_parts},
    [TENON_BEATEN] = {"beaten", tn_audit_dominated_parts},
    [TENON_SETTLED_BY_NAME] = {"settled_by_name", tn_audit_ties},
    [TENON_RECIPE_LOOP] = {"recipe_loop", tn_audit_loops},
    [TENON_JOINT_GAIN] = {"joint_gain", tn_audit_pairs},
};

static tenon_value get_context_value(const tn_analysis_context *analysis, uint32_t variable) {
    tenon_value value;
    if (analysis->options.context) {
        tenon_context_get(analysis->options.context, variable, &value);
    } else {
        tenon_variable_default(analysis->db, variable, &value);
    }
    return value;
}

static void add_context_variant(tn_audit_context *audit_context, uint32_t variable,
                                uint32_t number) {
    tn_analysis_context *analysis = &audit_context->analysis;
    tenon_context *context;
    tenon_context_create(analysis->db, &analysis->allocator, &context);
    for (uint32_t each = 0; each < analysis->db->variables.count; each++) {
        tenon_value value = get_context_value(analysis, each);
        tenon_context_set(context, each, &value);
    }
    tenon_value value;
    tenon_context_set_number(context, variable, number);
    tenon_context_get(context, variable, &value);
    const char *with = tn_arena_format(&audit_context->audit->arena, "%s=%s",
                                       tenon_variable_name(analysis->db, variable),
                                       tn_format_value_text(analysis->arena, analysis->db, &value));
    TN_PUSH(analysis->arena, audit_context->variants, (tn_context_variant){context, with});
}

static void list_context_variants(tn_audit_context *audit_context) {
    const tn_analysis_context *analysis = &audit_context->analysis;
    TN_PUSH(analysis->arena, audit_context->variants,
            (tn_context_variant){analysis->options.context, ""});
    for (uint32_t variable = 0; variable < analysis->db->variables.count; variable++) {
        tenon_value given = get_context_value(analysis, variable);
        uint32_t count = given.type == TENON_BOOL ? 2
                         : given.type == TENON_CHOICE
                             ? tenon_member_count(analysis->db, given.domain)
                             : 0;
        for (uint32_t i = 0; i < count && audit_context->variants.count < MAX_CONTEXT_VARIANTS;
             i++) {
            if (i != given.number) {
                add_context_variant(audit_context, variable, i);
            }
        }
    }
}

typedef struct request {
    tn_audit_context audit_context;
    const tenon_db *db;
    const tenon_analysis_options *options;
} request;

static tenon_status run_passes(void *context, tn_arena *working, tenon_error *) {
    request *arguments = context;
    tn_audit_context *audit_context = &arguments->audit_context;
    tn_init_analysis_context(&audit_context->analysis, arguments->db, arguments->options, working);
    tn_build_analysis_indexes(&audit_context->analysis);
    audit_context->usage = tn_compute_usage(&audit_context->analysis);
    audit_context->host_search = tn_create_host_search(&audit_context->analysis);
    audit_context->is_useless = TN_NEW(working, bool, arguments->db->items.count);
    list_context_variants(audit_context);
    for (uint32_t kind = 0; kind < TN_FINDING_KIND_COUNT; kind++) {
        if (!audit_context->analysis.is_cancelled) {
            PASSES[kind].run(audit_context);
        }
        audit_context->audit->was_cut_short[kind] |= audit_context->analysis.is_cancelled;
    }
    return TENON_OK;
}

static tenon_status read_audit_options(const tenon_db *db, const tenon_audit_options *options,
                                       tn_audit_context *audit_context, tenon_error *error) {
    if (!TN_IS_SIZED(options)) {
        return tn_report_status(error, TENON_BAD_ARGUMENT);
    }
    if (options->pair_count > TENON_MAX_AUDIT_PAIRS) {
        return TN_FAIL(error, TENON_PAST_LIMIT, "an audit reports at most %d pairs",
                       TENON_MAX_AUDIT_PAIRS);
    }
    audit_context->pair_count = options->pair_count > 0 ? options->pair_count : DEFAULT_PAIR_COUNT;
    audit_context->budget = options->steps > 0 ? options->steps : DEFAULT_BUDGET;
    const char *name = options->value_stat ? options->value_stat : "value";
    uint32_t stat = tenon_find_stat(db, name);
    bool is_number = stat != TENON_NONE && db->stats.data[stat].type == TENON_NUMBER;
    audit_context->value_stat = is_number ? stat : TENON_NONE;
    if (is_number || !options->value_stat) {
        return TENON_OK;
    }
    return stat == TENON_NONE
               ? TN_FAIL(error, TENON_UNKNOWN_STAT, "unknown stat '%s'", name)
               : TN_FAIL(error, TENON_WRONG_TYPE, "'%s' can't be a value: it is no number", name);
}

tenon_status tenon_audit_run(const tenon_db *db, const tenon_audit_options *audit_options,
                             const tenon_analysis_options *options, tenon_audit **audit,
                             tenon_error *error) {
    const tenon_audit_options defaults = {.size = sizeof defaults};
    request arguments = {.db = db, .options = options};
    tn_memory memory;
    *audit = nullptr;
    TN_TRY(tn_report_status(error, tn_check_options(db, options, &memory)));
    TN_TRY(read_audit_options(db, audit_options ? audit_options : &defaults,
                              &arguments.audit_context, error));
    tenon_audit *made = tn_create_result(&memory, sizeof *made);
    if (!made) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    arguments.audit_context.audit = made;
    tenon_status status = tn_run_guarded(&made->arena, run_passes, &arguments, error);
    if (status == TENON_OK) {
        *audit = made;
    } else {
        tenon_audit_destroy(made);
    }
    return status;
}

void tenon_audit_destroy(tenon_audit *audit) {
    tn_destroy_result(audit, sizeof *audit);
}

uint32_t tenon_finding_count(const tenon_audit *audit) {
    return audit->findings.count;
}

tenon_status tenon_finding_get(const tenon_audit *audit, uint32_t index, tenon_finding *finding) {
    TN_TRY(TN_CHECK_GET(index < audit->findings.count, finding));
    uint32_t size = finding->size;
    *finding = audit->findings.data[index];
    finding->size = size;
    return TENON_OK;
}

int32_t tenon_audit_was_cut_short(const tenon_audit *audit, tenon_finding_kind kind) {
    return (uint32_t)kind < TN_FINDING_KIND_COUNT && audit->was_cut_short[kind];
}

const char *tenon_finding_kind_name(tenon_finding_kind kind) {
    return (uint32_t)kind < TN_FINDING_KIND_COUNT ? PASSES[kind].name : nullptr;
}

tenon_finding *tn_add_finding(tn_audit_context *audit_context, tenon_finding_kind kind,
                              uint32_t item, const char *format, ...) {
    tenon_audit *audit = audit_context->audit;
    va_list arguments;
    va_start(arguments, format);
    const char *reason = tn_arena_format_list(&audit->arena, format, arguments);
    va_end(arguments);
    TN_PUSH(&audit->arena, audit->findings,
            (tenon_finding){sizeof(tenon_finding), kind, item, TENON_NONE, TENON_NONE, TN_NO_VALUE,
                            reason, "", "",
                            tn_get_item_location(audit_context->analysis.db, item)});
    return &audit->findings.data[audit->findings.count - 1];
}
