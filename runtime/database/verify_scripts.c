// Verifies scripts. Afterwards, a coroutine that has at least its current routine's registers
// accesses only those and its effect's values. Calls preserve that invariant; returns and snapshot
// restoration check it at run time.
#include "verify.h"

#include "../include/tenon/effects.h"
#include "value.h"

bool tn_verify_operand(const tenon_db *db, tn_instruction instruction, uint32_t at, uint32_t end) {
    uint32_t k = instruction.k;
    switch (tn_get_operand_kind(instruction.opcode)) {
    case TN_K_UNUSED: return true;
    case TN_K_VALUE: return k < db->values.count;
    case TN_K_VALUE_LIST: return tn_is_list(db, k, TN_LIST_OF_VALUES);
    case TN_K_FORWARD: return k > at && k < end;
    case TN_K_STAT: return k < db->stats.count;
    case TN_K_VARIABLE: return k < db->variables.count;
    case TN_K_TAG: return k < db->items.count + db->tags.count;
    }
    return false;
}

static bool verify_argument(const tenon_db *db, const tn_argument *argument) {
    return tn_is_string(db, argument->name) &&
           tn_is_argument_type(db, (tn_value_type){argument->type, argument->domain});
}

static bool verify_event(const tenon_db *db, const tn_event *event) {
    if (!tn_is_string(db, event->name) || !tn_is_index_or_none(event->effect, db->effects.count) ||
        event->argument_count > TENON_MAX_ARGUMENTS ||
        (uint64_t)event->first_argument + event->argument_count > db->arguments.count) {
        return false;
    }
    uint32_t width = 0;
    for (uint32_t i = 0; i < event->argument_count; i++) {
        width += tn_get_type_width(db->arguments.data[event->first_argument + i].type);
    }
    return width == event->width;
}

static bool verify_event_name(const tenon_db *db, const uint32_t *name) {
    return tn_is_string(db, *name);
}

// An instruction, with its routine and effect.
typedef struct script_site {
    const tenon_db *db;
    const tn_effect *effect;
    const tn_routine *routine;
    uint32_t at;
} script_site;

// Adds the operand's register count to `*span`.
static bool verify_script_operand(const script_site *site, tn_instruction instruction,
                                  uint32_t *span) {
    const tenon_db *db = site->db;
    const tn_effect *effect = site->effect;
    const tn_routine *routine = site->routine;
    tn_list params = tn_get_list(db, effect->params);
    uint32_t k = instruction.k;
    switch ((tn_script_operand)tn_get_opcode_info(instruction.opcode).operand) {
    case TN_SK_UNUSED: return true;
    case TN_SK_TARGET:
        return k - routine->first < routine->count &&
               (instruction.opcode == TN_DO_LOOP || k > site->at);
    case TN_SK_ROUTINE:
        return k - effect->first_routine < effect->routine_count &&
               db->routines.data[k].register_count <= routine->register_count;
    case TN_SK_SLOT: return k < effect->value_count;
    case TN_SK_PARAM:
        *span += k < params.count ? tn_get_type_width(db->params.data[params.data[k]].type) : 0;
        return k < params.count;
    case TN_SK_STATE: return k - 1 < tn_get_list(db, effect->states).count;
    case TN_SK_EVENT:
        *span += k < db->events.count ? db->events.data[k].width : 0;
        return k < db->events.count &&
               (instruction.opcode != TN_DO_SPAWN || db->events.data[k].effect != TENON_NONE);
    case TN_SK_STRING: return tn_is_string(db, k);
    case TN_SK_PROGRAM: return k < db->programs.count;
    case TN_SK_STAT: return k < db->stats.count && db->stat_traits.data[k].is_state;
    case TN_SK_MOTION: return k < TN_MOTION_COUNT;
    }
    return false;
}

// The routine's last instruction is already known to be a script instruction, so `instruction[1]`
// exists.
static bool verify_script_instruction(const script_site *site) {
    const tn_instruction *instruction = &site->db->script_code.data[site->at];
    uint32_t registers = site->routine->register_count;
    if (instruction->opcode >= TN_SCRIPT_OPCODE_END || instruction->a >= registers ||
        instruction->b >= registers || instruction->c >= registers) {
        return false;
    }
    if (instruction->opcode < TN_OPCODE_COUNT) {
        return instruction->opcode != TN_DO_RETURN && !tn_opcode_reads(instruction->opcode) &&
               (!tn_opcode_makes_set(instruction->opcode) || instruction[1].opcode == TN_DO_KEEP) &&
               tn_verify_operand(site->db, *instruction, site->at,
                                 site->routine->first + site->routine->count);
    }
    uint32_t span = tn_get_opcode_info(instruction->opcode).span;
    return verify_script_operand(site, *instruction, &span) && instruction->a + span <= registers;
}

static bool verify_routine(const tenon_db *db, const tn_effect *effect, const tn_routine *routine) {
    uint32_t start = routine == db->routines.data ? 0 : routine[-1].first + routine[-1].count;
    if (routine->first != start || routine->count == 0 ||
        routine->count > db->script_code.count - start ||
        routine->state > tn_get_list(db, effect->states).count) {
        return false;
    }
    if (routine->trigger == TN_ON_EVENT &&
        (routine->event >= db->events.count ||
         routine->first_argument + db->events.data[routine->event].width >
             routine->register_count)) {
        return false;
    }
    uint8_t last = db->script_code.data[start + routine->count - 1].opcode;
    bool is_valid = last == TN_DO_FINISH || last == TN_DO_COME_BACK;
    for (uint32_t at = start; is_valid && at < start + routine->count; at++) {
        is_valid = verify_script_instruction(&(script_site){db, effect, routine, at});
    }
    return is_valid;
}

static bool verify_param_slots(const tenon_db *db, const tn_effect *effect) {
    tn_list params = tn_get_list(db, effect->params);
    bool fits = params.count <= TENON_MAX_PARAMS && effect->value_count <= TN_MAX_EFFECT_VALUES;
    for (uint32_t i = 0; fits && i < params.count; i++) {
        const tn_param *param = &db->params.data[params.data[i]];
        fits = (uint64_t)param->slot + tn_get_type_width(param->type) <= effect->value_count;
    }
    return fits;
}

static bool verify_script_variable(const tenon_db *db, const tn_script_variable *variable) {
    return tn_is_string(db, variable->name) &&
           tn_is_argument_type(db, (tn_value_type){variable->type, variable->domain}) &&
           tn_is_index_or_none(variable->next, (uint32_t)(variable - db->script_variables.data));
}

static bool verify_resume_points(const tenon_db *db, const tn_effect *effect) {
    uint32_t start = effect == db->effects.data
                         ? 0
                         : effect[-1].first_resume_point + effect[-1].resume_point_count;
    bool is_valid = effect->first_resume_point == start &&
                    effect->resume_point_count <= db->resume_points.count - start;
    for (uint32_t i = 0; is_valid && i < effect->resume_point_count; i++) {
        const tn_resume_point *point = &db->resume_points.data[start + i];
        is_valid = point->instruction > 0 && point->instruction < db->script_code.count &&
                   point->sorted_index < effect->resume_point_count &&
                   tn_is_index_or_none(point->variables, db->script_variables.count);
    }
    return is_valid;
}

static bool verify_script(const tenon_db *db, const tn_effect *effect) {
    uint32_t start =
        effect == db->effects.data ? 0 : effect[-1].first_routine + effect[-1].routine_count;
    bool is_valid = effect->first_routine == start && effect->routine_count <= TN_MAX_ROUTINES &&
                    effect->routine_count <= db->routines.count - start &&
                    tn_is_list(db, effect->states, TN_LIST_OF_STRINGS) &&
                    tn_get_list(db, effect->states).count <= TN_MAX_STATES &&
                    tn_is_string(db, effect->pack) && tn_is_string(db, effect->file) &&
                    verify_param_slots(db, effect) && verify_resume_points(db, effect) &&
                    tn_is_index_or_none(effect->variables, db->script_variables.count);
    for (uint32_t i = 0; is_valid && i < effect->routine_count; i++) {
        is_valid = verify_routine(db, effect, &db->routines.data[start + i]);
    }
    return is_valid;
}

TN_DEFINE_SECTION_CHECK(verify_arguments, arguments, verify_argument)
TN_DEFINE_SECTION_CHECK(verify_events, events, verify_event)
TN_DEFINE_SECTION_CHECK(verify_event_names, event_names, verify_event_name)
TN_DEFINE_SECTION_CHECK(verify_script_variables, script_variables, verify_script_variable)
TN_DEFINE_SECTION_CHECK(verify_each_script, effects, verify_script)

bool tn_verify_scripts(const tenon_db *db) {
    return verify_arguments(db) && verify_events(db) && verify_event_names(db) &&
           verify_script_variables(db) && verify_each_script(db);
}
