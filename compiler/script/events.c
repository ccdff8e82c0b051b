// Event handlers, and the statements that name something outside the script: spawn, send, emit,
// detach.
#include "unit.h"

#include <tenon/effects.h>

static uint32_t add_event(const tn_unit *unit, tn_text name, uint32_t effect,
                          const tn_formal *formals, uint32_t count) {
    tn_builder *db = tn_get_scope(unit)->db;
    tn_event event = {.name = tn_add_name(unit, name),
                      .effect = effect,
                      .first_argument = db->arguments.count,
                      .argument_count = (uint16_t)count};
    for (uint32_t i = 0; i < count; i++) {
        tn_argument argument = {tn_add_name(unit, tn_make_text(formals[i].name)),
                                formals[i].type.type, formals[i].type.domain};
        TN_PUSH(db->arena, db->arguments, argument);
        event.width = (uint16_t)(event.width + tn_get_type_width(argument.type));
    }
    TN_PUSH(db->arena, db->events, event);
    return db->events.count - 1;
}

// ---- Handlers ----

static void check_collide_argument(const tn_unit *unit, const tn_typed_name *declared,
                                   tn_value_type type) {
    static const struct {
        const char *name;
        tenon_type type;
    } KNOWN[] = {
        {"point", TENON_VEC}, {"normal", TENON_VEC}, {"surface", TENON_TEXT}, {"body", TENON_BODY}};
    for (size_t i = 0; i < TN_COUNT_OF(KNOWN); i++) {
        if (!tn_matches_name(declared->name.text, KNOWN[i].name)) {
            continue;
        }
        if (type.type != KNOWN[i].type && !tn_has_failed(type)) {
            tn_reject_expression(&unit->checker, declared->type.offset,
                                 "a collision's '%s' has the type '%s'", KNOWN[i].name,
                                 tenon_type_name(KNOWN[i].type));
        }
        return;
    }
    tn_reject_expression(&unit->checker, declared->name.offset,
                         "a collision has no '%.*s', only point, normal, surface and body",
                         TN_QUOTED(declared->name.text));
}

void tn_declare_handler(tn_unit *unit, const tn_routine_builder *handler) {
    tn_arena *arena = tn_get_scope(unit)->arena;
    const tn_procedure *procedure = handler->procedure;
    uint32_t event = tn_names_add(arena, &unit->declarations->events, procedure->name.text, 0);
    if (event == unit->declarations->by_event.count) {
        TN_PUSH(arena, unit->declarations->by_event, (tn_event_signature){});
    }
    tn_event_signature *signature = &unit->declarations->by_event.data[event];
    for (uint32_t i = 0; i < procedure->parameters.count; i++) {
        const tn_typed_name *declared = &procedure->parameters.data[i];
        tn_value_type type = handler->formals[i].type;
        uint32_t id = tn_names_add(arena, &signature->arguments, declared->name.text, 0);
        if (id == signature->types.count) {
            TN_PUSH(arena, signature->types, type);
        } else if (!tn_is_same_type(signature->types.data[id], type)) {
            signature->types.data[id] = TN_FAILED_TYPE;
        }
        if (type.type == TN_HIT) {
            tn_reject_expression(&unit->checker, declared->type.offset,
                                 "an event can't carry a hit, only its fields");
        } else if (tn_matches_name(procedure->name.text, "collide")) {
            check_collide_argument(unit, declared, type);
        }
    }
}

uint32_t tn_add_handled_event(const tn_unit *unit, const tn_routine_builder *handler) {
    return add_event(unit, handler->procedure->name.text, TENON_NONE, handler->formals,
                     handler->procedure->parameters.count);
}

// ---- Statements ----

// The argument list of a spawn, send or emit instruction, under construction.
typedef struct argument_list {
    const tn_term *terms[TN_MOTION_COUNT + TENON_MAX_ARGUMENTS];
    uint32_t term_count;
    tn_formal formals[TENON_MAX_ARGUMENTS];
    uint32_t formal_count;
    uint32_t effect;                     // the one spawned, or TENON_NONE
    const tn_event_signature *signature; // for a send that has handlers, or nullptr
} argument_list;

static const tn_term *check_spawn_argument(const tn_unit *unit, uint32_t effect,
                                           const tn_syntax *argument) {
    const tn_scope *scope = tn_get_scope(unit);
    tenon_db db = tn_get_builder_view(scope->db);
    tn_list params = tn_get_list(&db, db.effects.data[effect].params);
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, argument->label->text);
    for (uint32_t i = 0; i < params.count; i++) {
        const tn_param *param = &db.params.data[params.data[i]];
        if (tn_is_same_name(argument->label->text, tn_get_string(&db, param->name))) {
            return tn_check_typed(unit, argument, (tn_value_type){param->type, param->domain});
        }
        tn_add_suggester_candidate(&nearest, tn_get_string(&db, param->name));
    }
    return tn_reject_expression(&unit->checker, argument->label->offset,
                                "the effect '%s' has no parameter '%.*s'%s%s%s",
                                tn_get_string(&db, db.effects.data[effect].name),
                                TN_QUOTED(argument->label->text), TN_SUGGESTION(nearest.best));
}

static const tn_term *check_argument(const tn_unit *unit, const argument_list *row,
                                     const tn_syntax *argument) {
    if (row->effect != TENON_NONE) {
        return check_spawn_argument(unit, row->effect, argument);
    }
    uint32_t id = row->signature ? tn_names_find(&row->signature->arguments, argument->label->text)
                                 : TENON_NONE;
    if (id != TENON_NONE && !tn_has_failed(row->signature->types.data[id])) {
        return tn_check_typed(unit, argument, row->signature->types.data[id]);
    }
    // A handler declares only the arguments that it uses, so an undeclared one is reported only as
    // a typo.
    if (row->signature && id == TENON_NONE &&
        tn_find_nearest_name(&row->signature->arguments, argument->label->text)) {
        tn_report_unresolved_name(unit, argument->label, &row->signature->arguments,
                                  "no handler of this event has an argument");
    }
    const tn_term *term = tn_check_any(unit, argument);
    return term && term->type.type >= TN_HIT
               ? tn_reject_expression(&unit->checker, argument->start, "an event can't carry %s",
                                      tn_describe_type(tn_get_scope(unit), term->type))
               : term;
}

static bool add_argument(const tn_unit *unit, argument_list *row, const tn_syntax *argument) {
    const tn_token *label = argument->label;
    if (!label) {
        return tn_reject_expression(&unit->checker, argument->start,
                                    "these arguments go by name: write 'name = value'");
    }
    if (row->formal_count == TENON_MAX_ARGUMENTS) {
        return tn_reject_expression(&unit->checker, label->offset,
                                    "there can be at most %d arguments", TENON_MAX_ARGUMENTS);
    }
    for (uint32_t i = 0; i < row->formal_count; i++) {
        if (tn_is_same_name(label->text, row->formals[i].name)) {
            return tn_reject_expression(&unit->checker, label->offset, "'%s' is given twice",
                                        row->formals[i].name);
        }
    }
    const tn_term *term = check_argument(unit, row, argument);
    row->terms[row->term_count++] = term;
    row->formals[row->formal_count++] = (tn_formal){.name = tn_fold_unit_name(unit, label->text),
                                                    .type = term ? term->type : TN_NUMBER_TYPE};
    return true;
}

static const tn_term *make_event_call(const tn_unit *unit, const tn_statement *statement,
                                      argument_list *row, tn_script_opcode opcode) {
    for (const tn_syntax *argument = statement->arguments; argument; argument = argument->next) {
        if (!add_argument(unit, row, argument)) {
            return nullptr;
        }
    }
    uint32_t event =
        add_event(unit, statement->name.text, row->effect, row->formals, row->formal_count);
    return tn_make_call_term(tn_get_scope(unit),
                             TN_SIMPLE_TYPE(opcode == TN_DO_SPAWN ? TENON_EFFECT : TN_VOID), opcode,
                             event, row->terms, row->term_count);
}

static const tn_term *check_spawn(tn_unit *unit, const tn_statement *spawn, argument_list *row) {
    const tn_scope *scope = tn_get_scope(unit);
    tn_value_type vec = TN_SIMPLE_TYPE(TENON_VEC);
    for (uint32_t motion = 0; motion < TN_MOTION_COUNT; motion++) {
        row->terms[row->term_count++] =
            spawn->values[motion] ? tn_check_typed(unit, spawn->values[motion], vec)
            : motion == TN_VELOCITY
                ? tn_make_filled_term(scope, vec, 0)
                : tn_make_variable_term(unit, (tn_storage_location){TN_IN_MOTION, motion, vec});
    }
    row->effect =
        tn_expect_member(scope, (tn_value_type){TENON_FLAGS, TN_EFFECTS_DOMAIN}, spawn->name.text,
                         tn_get_offset_location(&unit->checker, spawn->name.offset));
    unit->effect->can_spawn = 1;
    return row->effect < scope->db->effects.count ? make_event_call(unit, spawn, row, TN_DO_SPAWN)
                                                  : nullptr;
}

static const tn_term *check_send(const tn_unit *unit, const tn_statement *send,
                                 argument_list *row) {
    uint32_t event = tn_names_find(&unit->declarations->events, send->name.text);
    row->terms[row->term_count++] =
        tn_check_typed(unit, send->values[0], TN_SIMPLE_TYPE(TENON_EFFECT));
    if (event == TENON_NONE) {
        tn_report_unresolved_name(unit, &send->name, &unit->declarations->events,
                                  "no script has a handler for");
    } else {
        row->signature = &unit->declarations->by_event.data[event];
    }
    return make_event_call(unit, send, row, TN_DO_SEND);
}

static const tn_term *check_detach(const tn_unit *unit, const tn_token *point) {
    const tn_names *points = unit->points;
    bool is_own_part = point->kind == TN_TOKEN_NAME && tn_matches_name(point->text, "part");
    tn_text stem = point->text;
    while (tn_names_find(points, stem) == TENON_NONE && stem.length > 1 &&
           tn_is_digit(stem.data[stem.length - 1])) {
        stem.length--;
    }
    if (!is_own_part && tn_names_find(points, stem) == TENON_NONE) {
        tn_report_unresolved_name(unit, point, points, "no item declares a point");
    }
    return tn_make_call_term(tn_get_scope(unit), TN_SIMPLE_TYPE(TN_VOID), TN_DO_DETACH,
                             is_own_part ? 0 : tn_add_name(unit, point->text), nullptr, 0);
}

const tn_term *tn_check_event_statement(tn_unit *unit, const tn_statement *statement) {
    argument_list row = {.effect = TENON_NONE};
    switch (statement->kind) {
    case TN_STATEMENT_SPAWN: return check_spawn(unit, statement, &row);
    case TN_STATEMENT_SEND: return check_send(unit, statement, &row);
    case TN_STATEMENT_EMIT: return make_event_call(unit, statement, &row, TN_DO_EMIT);
    default: return check_detach(unit, &statement->name);
    }
}
