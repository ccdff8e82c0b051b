#include "outcome.h"

#include "../base/error.h"
#include "../base/name.h"
#include "../database/db.h"
#include "../database/value.h"

tenon_status tenon_context_create(const tenon_db *db, const tenon_allocator *allocator,
                                  tenon_context **context) {
    tn_memory memory;
    *context = NULL;
    TN_TRY(tn_memory_init(&memory, allocator));
    tenon_context *made = tn_allocate(&memory, sizeof *made);
    if (!made) {
        return TENON_OUT_OF_MEMORY;
    }
    *made = (tenon_context){.heap = {db, &made->memory, {0}}, .memory = memory};
    if (!TN_RESERVE(&memory, made->values, db->variable_defaults.count)) {
        tenon_context_destroy(made);
        return TENON_OUT_OF_MEMORY;
    }
    TN_ASSIGN(made->values, db->variable_defaults);
    *context = made;
    return TENON_OK;
}

void tenon_context_destroy(tenon_context *context) {
    if (context) {
        tn_memory memory = context->memory;
        TN_RELEASE(&memory, context->heap.words);
        TN_RELEASE(&memory, context->values);
        tn_free(&memory, context, sizeof *context);
    }
}

static bool holds_heap_block(const tenon_context *context, uint32_t variable) {
    const tenon_db *db = context->heap.db;
    return tn_uses_handles(db->variables.data[variable].type) && context->values.data[variable] < 0;
}

static void replace_variable(tenon_context *context, uint32_t variable, double value) {
    bool frees_block = holds_heap_block(context, variable);
    const tn_variable *definition = &context->heap.db->variables.data[variable];
    double old = context->values.data[variable];
    context->values.data[variable] = definition->type == TENON_NUMBER
                                         ? tn_min(tn_max(value, definition->min), definition->max)
                                         : value;
    if (!frees_block) {
        return;
    }
    double shift = tn_heap_remove(&context->heap, old);
    for (uint32_t i = 0; i < context->values.count; i++) {
        context->values.data[i] +=
            holds_heap_block(context, i) && context->values.data[i] < old ? shift : 0;
    }
}

tenon_status tenon_context_set(tenon_context *context, uint32_t variable,
                               const tenon_value *value) {
    double stored;
    if (variable >= context->values.count) {
        return TENON_BAD_ID;
    }
    TN_TRY(tn_store_value(&context->heap, tn_get_variable_type(context->heap.db, variable), value,
                          &stored));
    replace_variable(context, variable, stored);
    return TENON_OK;
}

tenon_status tenon_context_set_number(tenon_context *context, uint32_t variable, double number) {
    if (variable >= context->values.count) {
        return TENON_BAD_ID;
    }
    tenon_value value =
        tn_make_scalar_value(context->heap.db->variables.data[variable].type, number);
    return tenon_context_set(context, variable, &value);
}

static tenon_status report_unknown_variable(const tenon_db *db, tn_text name, tenon_error *error) {
    if (tn_find_name(db, TENON_STAT_NAME, name) != TENON_NONE) {
        return TN_FAIL(error, TENON_UNKNOWN_VARIABLE,
                       "'%.*s' is a stat, not a context variable: set it in the assembly",
                       TN_QUOTED(name));
    }
    const char *nearest = tn_suggest_name_in_scope(db, TENON_VARIABLE_NAME, name);
    return TN_FAIL(error, TENON_UNKNOWN_VARIABLE, "unknown context variable '%.*s'%s%s%s",
                   TN_QUOTED(name), TN_SUGGESTION(nearest));
}

tenon_status tenon_context_parse(tenon_context *context, const char *assignment,
                                 tenon_error *error) {
    const tenon_db *db = context->heap.db;
    tn_text text = tn_make_text(assignment);
    tn_text name;
    tn_text_split(&text, '=', &name);
    if (!text.data) {
        return TN_FAIL(error, TENON_BAD_SYNTAX, "expected name=value, not '%.*s'", TN_QUOTED(name));
    }
    uint32_t variable = tn_find_name(db, TENON_VARIABLE_NAME, name);
    if (variable == TENON_NONE) {
        return report_unknown_variable(db, name, error);
    }
    double stored;
    TN_TRY(tn_parse_value_text(&context->heap, tn_get_variable_type(db, variable),
                               tenon_variable_name(db, variable), tn_text_trim(text), &stored,
                               error));
    replace_variable(context, variable, stored);
    return TENON_OK;
}

tenon_status tenon_context_get(const tenon_context *context, uint32_t variable,
                               tenon_value *value) {
    if (variable >= context->values.count) {
        return TENON_BAD_ID;
    }
    *value = tn_export_value(&context->heap, tn_get_variable_type(context->heap.db, variable),
                             context->values.data[variable]);
    return TENON_OK;
}
