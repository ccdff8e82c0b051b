// Calls of a script's functions, and of the built-in functions that only scripts have.
#include "unit.h"

typedef struct builtin_function {
    const char *name;
    tn_script_opcode opcode;
    uint32_t result;
    tn_formal formals[6];
} builtin_function;

#define REQUIRED(name, type) {name, {TENON_##type, 0}, false, 0}
#define OPTIONAL(name, type, default_value) {name, {TENON_##type, 0}, true, default_value}
#define VIEW                                                                                       \
    REQUIRED("from", VEC), REQUIRED("direction", VEC), REQUIRED("degrees", NUMBER),                \
        REQUIRED("range", NUMBER)
#define FLIGHT                                                                                     \
    REQUIRED("velocity", VEC), OPTIONAL("gravity", NUMBER, 1), OPTIONAL("bounce", NUMBER, 0)

static const builtin_function BUILTIN_FUNCTIONS[] = {
    {"random", TN_DO_RANDOM, TENON_NUMBER, {REQUIRED("low", NUMBER), REQUIRED("high", NUMBER)}},
    {"launch", TN_DO_LAUNCH, TN_VOID, {FLIGHT}},
    {"halt", TN_DO_HALT, TN_VOID, {{0}}},
    {"ray",
     TN_DO_RAY,
     TN_HIT,
     {REQUIRED("from", VEC), REQUIRED("to", VEC), OPTIONAL("ignored", BODY, 0)}},
    {"view_angle",
     TN_DO_VIEW_ANGLE,
     TENON_NUMBER,
     {REQUIRED("from", VEC), REQUIRED("direction", VEC), REQUIRED("point", VEC)}},
    {"sees", TN_DO_SEES, TENON_BOOL, {VIEW, REQUIRED("body", BODY)}},
    {"cone",
     TN_DO_CONE,
     TENON_POINTS,
     {VIEW, OPTIONAL("rays", NUMBER, 17), OPTIONAL("up", VEC, 0)}},
    {"within",
     TN_DO_WITHIN,
     TENON_BODIES,
     {REQUIRED("center", VEC), REQUIRED("radius", NUMBER), OPTIONAL("tag", TEXT, 0)}},
    {"nearest", TN_DO_NEAREST, TENON_BODY, {REQUIRED("center", VEC), OPTIONAL("tag", TEXT, 0)}},
    {"closest", TN_DO_CLOSEST, TENON_VEC, {REQUIRED("body", BODY), REQUIRED("point", VEC)}},
    {"push",
     TN_DO_PUSH,
     TN_VOID,
     {REQUIRED("body", BODY), REQUIRED("force", VEC), OPTIONAL("point", VEC, 0)}},
    {"throw_path",
     TN_DO_THROW_PATH,
     TENON_POINTS,
     {REQUIRED("from", VEC), FLIGHT, OPTIONAL("seconds", NUMBER, 2)}},
};

typedef struct formal_list {
    const tn_formal *data;
    uint32_t count;
} formal_list;

static const tn_term *report_argument_count(const tn_unit *unit, const tn_syntax *call,
                                            formal_list formals) {
    const char *text = "";
    for (uint32_t i = 0; i < formals.count; i++) {
        text = tn_arena_format(tn_get_scope(unit)->arena,
                               formals.data[i].is_optional ? "%s[%s%s]" : "%s%s%s", text,
                               i > 0 ? ", " : "", formals.data[i].name);
    }
    return tn_reject_argument_count(&unit->checker, call, text);
}

static uint32_t find_formal(const tn_unit *unit, formal_list formals, const tn_token *label) {
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, label->text);
    for (uint32_t i = 0; i < formals.count; i++) {
        if (tn_is_same_name(label->text, formals.data[i].name)) {
            return i;
        }
        tn_add_suggester_candidate(&nearest, formals.data[i].name);
    }
    tn_reject_expression(&unit->checker, label->offset, "unknown argument '%.*s'%s%s%s",
                         TN_QUOTED(label->text), TN_SUGGESTION(nearest.best));
    return TENON_NONE;
}

// A term for each formal, or nullptr after an error.
static const tn_term **match_arguments(const tn_unit *unit, const tn_syntax *call,
                                       formal_list formals) {
    const tn_scope *scope = tn_get_scope(unit);
    const tn_term **terms = TN_NEW(scope->arena, const tn_term *, formals.count + 1);
    bool is_valid =
        call->child_count <= formals.count || report_argument_count(unit, call, formals);
    uint32_t position = 0;
    for (const tn_syntax *argument = is_valid ? call->first : nullptr; argument;
         argument = argument->next) {
        uint32_t i = argument->label ? find_formal(unit, formals, argument->label) : position++;
        if (i != TENON_NONE) {
            terms[i] = terms[i] ? tn_reject_expression(&unit->checker, argument->start,
                                                       "'%s' is given twice", formals.data[i].name)
                                : tn_check_typed(unit, argument, formals.data[i].type);
        }
        is_valid &= i != TENON_NONE && terms[i];
    }
    for (uint32_t i = 0; is_valid && i < formals.count; i++) {
        const tn_formal *formal = &formals.data[i];
        terms[i] = terms[i] ? terms[i]
                   : formal->is_optional
                       ? tn_make_filled_term(scope, formal->type, formal->default_value)
                       : report_argument_count(unit, call, formals);
        is_valid = terms[i];
    }
    return is_valid ? terms : nullptr;
}

static const tn_term *check_builtin(const tn_unit *unit, const tn_syntax *call,
                                    const builtin_function *builtin) {
    formal_list formals = {builtin->formals, 0};
    while (formals.count < TN_COUNT_OF(builtin->formals) && formals.data[formals.count].name) {
        formals.count++;
    }
    const tn_term **terms = match_arguments(unit, call, formals);
    tn_script_opcode opcode =
        builtin->opcode == TN_DO_PUSH && call->child_count == 3 ? TN_DO_PUSH_AT : builtin->opcode;
    return terms ? tn_make_call_term(tn_get_scope(unit), TN_SIMPLE_TYPE(builtin->result), opcode, 0,
                                     terms, formals.count)
                 : nullptr;
}

static const tn_term *check_user_function(const tn_unit *unit, const tn_syntax *call,
                                          uint32_t index) {
    const tn_routine_builder *callee = &unit->routines.data[index];
    if (!unit->routine->procedure) {
        return tn_reject_expression(
            &unit->checker, call->start,
            "a variable at the top can't call a function: assign it in 'on start'");
    }
    if (callee->compile_state != TN_COMPILED) {
        return tn_reject_expression(&unit->checker, call->start,
                                    "this call leads back to '%.*s', but functions can't recurse",
                                    TN_QUOTED(unit->routine->procedure->name.text));
    }
    formal_list formals = {callee->formals, callee->procedure->parameters.count};
    const tn_term **terms =
        callee->procedure->has_syntax_error ? nullptr : match_arguments(unit, call, formals);
    const tn_term *row =
        terms && !tn_has_failed(callee->result)
            ? tn_make_call_term(tn_get_scope(unit), callee->result, TN_DO_CALL,
                                unit->effect->first_routine + index, terms, formals.count)
            : nullptr;
    if (!row) {
        return nullptr;
    }
    tn_term *term = tn_arena_copy(tn_get_scope(unit)->arena, row, sizeof *row);
    term->kind = TN_TERM_FUNCTION;
    term->base = callee->base;
    term->waiting_callee = callee->out.resume_points.count > 0 ? &call->token : nullptr;
    return term;
}

bool tn_check_script_call(const tn_unit *unit, const tn_syntax *call, const tn_term **term) {
    uint32_t function = tn_names_find(&unit->functions, call->token.text);
    if (function != TENON_NONE) {
        *term = check_user_function(unit, call, unit->function_routines.data[function]);
        return true;
    }
    for (size_t i = 0; i < TN_COUNT_OF(BUILTIN_FUNCTIONS); i++) {
        if (tn_matches_name(call->token.text, BUILTIN_FUNCTIONS[i].name)) {
            *term = check_builtin(unit, call, &BUILTIN_FUNCTIONS[i]);
            return true;
        }
    }
    return false;
}

void tn_offer_script_functions(const tn_unit *unit, tn_name_suggester *nearest) {
    tn_names_offer(&unit->functions, nearest);
    for (size_t i = 0; i < TN_COUNT_OF(BUILTIN_FUNCTIONS); i++) {
        tn_add_suggester_candidate(nearest, BUILTIN_FUNCTIONS[i].name);
    }
}
