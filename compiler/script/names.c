// Name resolution in scripts: types, variables, built-in names and states.
#include "unit.h"

static const char *const MOTIONS[TN_MOTION_COUNT] = {"position", "forward", "velocity"};

typedef struct builtin_name {
    const char *name;
    uint32_t type;
    tn_script_opcode opcode;
} builtin_name;

static const builtin_name BUILTIN_NAMES[] = {{"time", TENON_NUMBER, TN_DO_TIME},
                                             {"dt", TENON_NUMBER, TN_DO_DT},
                                             {"self", TENON_EFFECT, TN_DO_SELF},
                                             {"spawner", TENON_EFFECT, TN_DO_SPAWNER},
                                             {"holder", TENON_BODY, TN_DO_HOLDER}};

static const char *get_type_keyword(uint32_t type) {
    bool needs_domain = type == TENON_CHOICE || type == TENON_FLAGS;
    return type == TN_HIT ? "hit" : needs_domain ? nullptr : tenon_type_name((tenon_type)type);
}

tn_value_type tn_read_type(const tn_unit *unit, const tn_token *name) {
    const tn_scope *scope = tn_get_scope(unit);
    if (!tn_is_token_present(name)) {
        return TN_FAILED_TYPE;
    }
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, name->text);
    for (uint32_t type = 0; type <= TN_HIT; type++) {
        const char *word = get_type_keyword(type);
        if (word && tn_matches_name(name->text, word)) {
            return TN_SIMPLE_TYPE(type);
        }
        if (word) {
            tn_add_suggester_candidate(&nearest, word);
        }
    }
    if (tn_is_untyped(scope, name->text)) {
        return TN_FAILED_TYPE;
    }
    uint32_t id = tn_names_find(scope->stats, name->text);
    if (id != TENON_NONE) {
        return tn_get_stat_type(scope, id);
    }
    id = tn_names_find(scope->variables, name->text);
    if (id != TENON_NONE) {
        return (tn_value_type){scope->db->variables.data[id].type,
                               scope->db->variables.data[id].domain};
    }
    tn_names_offer(scope->stats, &nearest);
    tn_report_unknown_name(scope, tn_get_offset_location(&unit->checker, name->offset), "type",
                           name->text, nearest.best);
    return TN_FAILED_TYPE;
}

bool tn_find_motion(tn_text name, tn_storage_location *location) {
    for (uint32_t motion = 0; motion < TN_MOTION_COUNT; motion++) {
        if (tn_matches_name(name, MOTIONS[motion])) {
            *location = (tn_storage_location){TN_IN_MOTION, motion, TN_SIMPLE_TYPE(TENON_VEC)};
            return true;
        }
    }
    return false;
}

bool tn_find_variable(const tn_unit *unit, tn_text name, tn_storage_location *location) {
    for (uint32_t i = unit->locals.count; i-- > 0;) {
        if (tn_is_same_name(name, unit->locals.data[i].name)) {
            *location = unit->locals.data[i].location;
            return true;
        }
    }
    uint32_t id = tn_names_find(&unit->variables, name);
    if (id != TENON_NONE) {
        *location = unit->variable_locations.data[id];
    }
    return id != TENON_NONE || tn_find_motion(name, location);
}

const tn_term *tn_make_self_term(const tn_unit *unit) {
    return tn_make_call_term(tn_get_scope(unit), TN_SIMPLE_TYPE(TENON_EFFECT), TN_DO_SELF, 0,
                             nullptr, 0);
}

const tn_term *tn_make_default_term(const tn_unit *unit, tn_value_type type) {
    return tn_has_failed(type) ? nullptr : tn_make_filled_term(tn_get_scope(unit), type, 0);
}

static const tn_term *make_value_term(const tn_scope *scope, tn_storage_location location) {
    const tn_term *parts[TN_HIT_WIDTH];
    for (uint32_t i = 0; i < tn_get_register_width(location.type); i++) {
        parts[i] = tn_make_call_term(scope, TN_NUMBER_TYPE, TN_DO_GET_VALUE, location.index + i,
                                     nullptr, 0);
    }
    return tn_make_tuple_term(scope, location.type, parts);
}

const tn_term *tn_make_variable_term(const tn_unit *unit, tn_storage_location location) {
    const tn_scope *scope = tn_get_scope(unit);
    if (tn_has_failed(location.type)) {
        return nullptr;
    }
    if (location.storage == TN_IN_MOTION) {
        const tn_term *self = tn_make_self_term(unit);
        return tn_make_call_term(scope, location.type, TN_DO_GET_MOTION, location.index, &self, 1);
    }
    if (location.storage == TN_IN_PARAM) {
        return tn_make_call_term(scope, location.type, TN_DO_GET_PARAM, location.index, nullptr, 0);
    }
    return location.storage == TN_IN_VALUES
               ? make_value_term(scope, location)
               : tn_make_compound_term(
                     scope,
                     (tn_term){.kind = TN_TERM_LOCAL, .type = location.type, .k = location.index},
                     0);
}

bool tn_is_builtin(const tn_unit *unit, const tn_syntax *syntax, const char *word) {
    tn_storage_location shadowing;
    return syntax->kind == TN_SYNTAX_ATOM && syntax->token.kind == TN_TOKEN_NAME &&
           tn_matches_name(syntax->token.text, word) &&
           !tn_find_variable(unit, syntax->token.text, &shadowing);
}

static bool check_atom(const tn_unit *unit, const tn_syntax *atom, const tn_value_type *hint,
                       const tn_term **term) {
    const tn_scope *scope = tn_get_scope(unit);
    tn_storage_location location;
    if (tn_find_variable(unit, atom->token.text, &location)) {
        *term = tn_make_variable_term(unit, location);
        return true;
    }
    if (tn_matches_name(atom->token.text, "none")) {
        bool fits = hint && (hint->type == TENON_BODY || hint->type == TENON_EFFECT);
        *term = fits ? tn_make_constant_term(scope, *hint, 0)
                     : tn_reject_expression(
                           &unit->checker, atom->start,
                           "'none' can stand only for a body or an effect, as in 'var e: effect'");
        return true;
    }
    for (size_t i = 0; i < TN_COUNT_OF(BUILTIN_NAMES); i++) {
        const builtin_name *builtin = &BUILTIN_NAMES[i];
        if (tn_matches_name(atom->token.text, builtin->name)) {
            *term = tn_make_call_term(scope, TN_SIMPLE_TYPE(builtin->type), builtin->opcode, 0,
                                      nullptr, 0);
            return true;
        }
    }
    return false;
}

static const tn_term *make_none_test(const tn_scope *scope, const tn_term *value) {
    uint32_t type = value->type.type;
    if (type == TENON_BODY || type == TENON_EFFECT) {
        return tn_make_call_term(scope, TN_BOOL_TYPE,
                                 type == TENON_BODY ? TN_DO_IS_GONE : TN_DO_IS_STOPPED, 0, &value,
                                 1);
    }
    // Comparing a vec with itself has no value exactly when one of its components has none.
    tn_term equal = {.kind = TN_TERM_REDUCTION,
                     .type = TN_BOOL_TYPE,
                     .opcode = TN_DO_EQUAL,
                     .k = TN_DO_ADD,
                     .operands = {value}};
    const tn_term *tested = type == TENON_VEC ? tn_make_compound_term(scope, equal, 1)
                                              : tn_make_field_term(scope, TN_NUMBER_TYPE, value, 0);
    return tn_make_compound_term(scope,
                                 (tn_term){.kind = TN_TERM_OPERATION,
                                           .type = TN_BOOL_TYPE,
                                           .opcode = (tn_opcode)TN_DO_IS_NONE,
                                           .operands = {tested}},
                                 1);
}

static bool check_against_none(const tn_unit *unit, const tn_syntax *infix, const tn_term **term) {
    const tn_syntax *left = infix->first;
    if (!tn_is_equality(infix) ||
        !(tn_is_builtin(unit, left, "none") || tn_is_builtin(unit, left->next, "none"))) {
        return false;
    }
    *term = tn_check_any(unit, tn_is_builtin(unit, left, "none") ? left->next : left);
    if (*term && (*term)->type.type >= TN_HIT) {
        *term = tn_reject_expression(&unit->checker, infix->start, "%s is never 'none'%s",
                                     tn_describe_type(tn_get_scope(unit), (*term)->type),
                                     (*term)->type.type == TN_HIT ? ": test its '.hit'" : "");
    }
    *term = *term ? make_none_test(tn_get_scope(unit), *term) : nullptr;
    if (infix->token.kind == TN_TOKEN_NOT_EQUAL) {
        *term = tn_make_unary_term(tn_get_scope(unit), TN_BOOL_TYPE, TN_DO_NOT, 0, *term);
    }
    return true;
}

static const tn_term *check_element(const tn_unit *unit, const tn_syntax *index) {
    const tn_term *list = tn_check_any(unit, index->first);
    const tn_term *position = tn_check_typed(unit, index->first->next, TN_NUMBER_TYPE);
    if (list && list->type.type != TENON_POINTS && list->type.type != TENON_BODIES) {
        return tn_reject_expression(&unit->checker, index->start,
                                    "only a list can be indexed, and this is %s",
                                    tn_describe_type(tn_get_scope(unit), list->type));
    }
    return list ? tn_make_element_term(tn_get_scope(unit), list, position) : nullptr;
}

static bool is_quoted(const tn_syntax *syntax) {
    return syntax->kind == TN_SYNTAX_ATOM && syntax->token.kind == TN_TOKEN_QUOTED;
}

static bool is_call_of(const tn_term *term, tn_script_opcode opcode) {
    return term->kind == TN_TERM_CALL && term->opcode == (tn_opcode)opcode;
}

// Only the definition of `self` is known statically. The empty name means no state.
static void check_state_name(const tn_unit *unit, const tn_term *effect, const tn_token *name) {
    bool is_self = is_call_of(effect, TN_DO_SELF);
    const tn_names *known = is_self ? &unit->states : &unit->declarations->states;
    if (name->text.length == 0 || tn_names_find(known, name->text) != TENON_NONE) {
        return;
    }
    if (is_self) {
        tn_report_unknown_name(tn_get_scope(unit),
                               tn_get_offset_location(&unit->checker, name->offset), "state",
                               name->text, tn_find_nearest_name(known, name->text));
    } else {
        tn_report_unresolved_name(unit, name, known, "no script has a state");
    }
}

// Checks `effect.state == 'name'`, or `!=`, in either operand order. False for any other syntax.
static bool check_state_test(const tn_unit *unit, const tn_syntax *infix, const tn_term **term) {
    const tn_scope *scope = tn_get_scope(unit);
    const tn_syntax *left = infix->first;
    const tn_syntax *name = is_quoted(left) ? left : left->next;
    const tn_syntax *member = name == left ? left->next : left;
    if (!tn_is_equality(infix) || !is_quoted(name) || member->kind != TN_SYNTAX_MEMBER ||
        !tn_matches_name(member->token.text, "state")) {
        return false;
    }
    const tn_term *state = tn_check_any(unit, member);
    if (!state) {
        *term = nullptr;
        return true;
    }
    if (!is_call_of(state, TN_DO_GET_STATE)) {
        return false; // a stat of that name
    }
    check_state_name(unit, state->arguments[0], &name->token);
    const tn_term *folded =
        tn_make_constant_term(scope, state->type, tn_add_name(unit, name->token.text));
    *term = tn_make_binary_term(scope, TN_BOOL_TYPE, TN_DO_TEXT_EQUAL, state, folded);
    if (infix->token.kind == TN_TOKEN_NOT_EQUAL) {
        *term = tn_make_unary_term(scope, TN_BOOL_TYPE, TN_DO_NOT, 0, *term);
    }
    return true;
}

static bool check_first(const tn_checker *checker, const tn_syntax *syntax,
                        const tn_value_type *hint, const tn_term **term) {
    const tn_unit *unit = (const tn_unit *)checker;
    switch (syntax->kind) {
    case TN_SYNTAX_ATOM:
        return syntax->token.kind == TN_TOKEN_NAME && check_atom(unit, syntax, hint, term);
    case TN_SYNTAX_CALL: return tn_check_script_call(unit, syntax, term);
    case TN_SYNTAX_INFIX:
        return check_against_none(unit, syntax, term) || check_state_test(unit, syntax, term);
    case TN_SYNTAX_MEMBER:
        if (!tn_is_builtin(unit, syntax->first, "part")) {
            return false;
        }
        *term = tn_check_stat_read(checker, &syntax->token, TN_DO_READ_OWN);
        return true;
    case TN_SYNTAX_INDEX:
        if (syntax->first->kind == TN_SYNTAX_LIST) {
            return false;
        }
        *term = check_element(unit, syntax);
        return true;
    default: return false;
    }
}

static void offer_names(const tn_checker *checker, bool of_functions, tn_name_suggester *nearest) {
    const tn_unit *unit = (const tn_unit *)checker;
    if (of_functions) {
        tn_offer_script_functions(unit, nearest);
        return;
    }
    TN_EACH (const tn_local, local, unit->locals) {
        tn_add_suggester_candidate(nearest, local->name);
    }
    tn_names_offer(&unit->variables, nearest);
    for (size_t i = 0; i < TN_COUNT_OF(BUILTIN_NAMES); i++) {
        tn_add_suggester_candidate(nearest, BUILTIN_NAMES[i].name);
    }
    for (size_t i = 0; i < TN_MOTION_COUNT; i++) {
        tn_add_suggester_candidate(nearest, MOTIONS[i]);
    }
    if (tn_matches_name((tn_text){nearest->query.data, nearest->query.length}, "nil")) {
        nearest->best = "none";
        nearest->distance = 0;
    }
}

void tn_init_script_checker(tn_unit *unit, const tn_scope *scope, const tn_node *scalar) {
    unit->checker = tn_make_effect_checker(scope, scalar);
    unit->checker.check_first = check_first;
    unit->checker.offer_names = offer_names;
    unit->checker.map = tn_make_scalar_map(scope->arena, scope->sources, scalar);
}

void tn_report_unresolved_name(const tn_unit *unit, const tn_token *name, const tn_names *known,
                               const char *message) {
    const tn_scope *scope = tn_get_scope(unit);
    const char *nearest = tn_find_nearest_name(known, name->text);
    if (nearest) {
        tn_reject_expression(&unit->checker, name->offset, "%s '%.*s'%s%s%s", message,
                             TN_QUOTED(name->text), TN_SUGGESTION(nearest));
    } else if (!scope->is_partial && !scope->lacks_pack) {
        tn_warning(scope->log, tn_get_offset_location(&unit->checker, name->offset), "%s '%.*s'",
                   message, TN_QUOTED(name->text));
    }
}

void tn_declare_states(tn_unit *unit) {
    const tn_scope *scope = tn_get_scope(unit);
    tn_ids strings = {};
    TN_EACH (const tn_token, name, unit->syntax_tree.states) {
        if (!tn_is_token_present(name)) {
            continue;
        }
        if (tn_names_find(&unit->states, name->text) != TENON_NONE) {
            tn_reject_expression(&unit->checker, name->offset, "there is already a state '%.*s'",
                                 TN_QUOTED(name->text));
        } else if (strings.count == TN_MAX_STATES) {
            tn_reject_expression(&unit->checker, name->offset,
                                 "a script can have at most %d states", TN_MAX_STATES);
        }
        tn_names_add(scope->arena, &unit->states, name->text, 0);
        tn_names_add(scope->arena, &unit->declarations->states, name->text, 0);
        TN_PUSH(scope->arena, strings, tn_add_name(unit, name->text));
    }
    unit->effect->states = tn_add_list(scope->db, TN_LIST_OF_STRINGS, strings.data, strings.count);
}
