// The state of the compilation of one script, and the interfaces between the compiler's files.
#ifndef TN_COMPILER_SCRIPT_UNIT_H
#define TN_COMPILER_SCRIPT_UNIT_H

#include "compiler/expression/checker.h"
#include "compiler/expression/emit.h"
#include "compiler/write/builder.h"
#include "parser.h"

// The type of a name whose declaration had an error. Using it gives no further message.
#define TN_FAILED_TYPE ((tn_value_type){TENON_NONE, 0})

static inline bool tn_has_failed(tn_value_type type) {
    return type.type == TENON_NONE;
}

typedef enum tn_storage {
    TN_IN_REGISTERS,
    TN_IN_LOOP, // read-only registers
    TN_IN_VALUES,
    TN_IN_PARAM,
    TN_IN_MOTION
} tn_storage;

typedef struct tn_storage_location {
    tn_storage storage;
    uint32_t index;
    tn_value_type type;
} tn_storage_location;

typedef struct tn_local {
    const char *name;
    tn_storage_location location;
} tn_local;

// One argument of a call or an event.
typedef struct tn_formal {
    const char *name;
    tn_value_type type;
    bool is_optional;
    double default_value;
} tn_formal;

// The arguments of all handlers of one event. One with conflicting types has TN_FAILED_TYPE.
typedef struct tn_event_signature {
    tn_names arguments;
    TN_ARRAY(tn_value_type) types;
} tn_event_signature;

// The events and states of all scripts, against which references between scripts are checked.
typedef struct tn_script_declarations {
    tn_names events;
    TN_ARRAY(tn_event_signature) by_event;
    tn_names states;
} tn_script_declarations;

typedef struct tn_line_mark {
    uint32_t instruction;
    uint32_t offset; // in the script's text
} tn_line_mark;

typedef enum tn_compile_state {
    TN_NOT_COMPILED,
    TN_COMPILING, // its callees are being compiled
    TN_COMPILED
} tn_compile_state;

// A routine under construction.
typedef struct tn_routine_builder {
    const tn_procedure *procedure;
    tn_formal *formals;
    tn_value_type result;
    tn_compile_state compile_state;
    uint32_t base; // its first register
    tn_emitter out;
    TN_ARRAY(tn_line_mark) marks;
} tn_routine_builder;

typedef struct tn_unit {
    tn_checker checker;     // first, so that its hooks can find the unit
    const tn_names *points; // those that items declare
    tn_script_declarations *declarations;
    tn_effect *effect;
    tn_script_tree syntax_tree;

    tn_names states;
    tn_names functions;
    tn_ids function_routines;
    tn_names variables; // the parameters, then the top-level variables
    TN_ARRAY(tn_storage_location) variable_locations;
    TN_ARRAY(tn_routine_builder) routines;

    // Of the routine being compiled.
    tn_routine_builder *routine;
    TN_ARRAY(tn_local) locals;
    uint32_t first_local_of_block;
    uint32_t free_register; // the first register above the locals
    tn_ids *breaks;         // of the innermost loop, or nullptr
} tn_unit;

static inline const tn_scope *tn_get_scope(const tn_unit *unit) {
    return unit->checker.scope;
}

static inline const char *tn_fold_unit_name(const tn_unit *unit, tn_text spelling) {
    return tn_copy_folded_name(tn_get_scope(unit)->arena, spelling);
}

static inline uint32_t tn_add_name(const tn_unit *unit, tn_text spelling) {
    return tn_add_name_string(tn_get_scope(unit)->db, spelling);
}

static inline bool tn_is_equality(const tn_syntax *infix) {
    return infix->token.kind == TN_TOKEN_EQUAL || infix->token.kind == TN_TOKEN_NOT_EQUAL;
}

// Both return nullptr for nullptr `syntax` or a failed `type`, whose error has been reported.
static inline const tn_term *tn_check_any(const tn_unit *unit, const tn_syntax *syntax) {
    return syntax ? unit->checker.check(&unit->checker, syntax, nullptr) : nullptr;
}

static inline const tn_term *tn_check_typed(const tn_unit *unit, const tn_syntax *syntax,
                                            tn_value_type type) {
    return syntax && !tn_has_failed(type) ? tn_check_as(&unit->checker, syntax, type) : nullptr;
}

// Emits `term`, unless it is nullptr, into the first free registers.
static inline void tn_emit_temporary(tn_unit *unit, const tn_term *term) {
    if (term) {
        tn_emit_term(&unit->routine->out, term, unit->free_register);
    }
}

// ---- Name resolution (names.c) ----

// Initializes `unit->checker` with the hooks that resolve a script's names.
void tn_init_script_checker(tn_unit *unit, const tn_scope *scope, const tn_node *scalar);

// Returns TN_FAILED_TYPE after reporting an unknown type.
tn_value_type tn_read_type(const tn_unit *unit, const tn_token *name);

// False if the name is not a variable, a parameter or a motion of the script.
bool tn_find_variable(const tn_unit *unit, tn_text name, tn_storage_location *location);
bool tn_find_motion(tn_text name, tn_storage_location *location);
const tn_term *tn_make_variable_term(const tn_unit *unit, tn_storage_location location);

// Zero, false, empty or `none`.
const tn_term *tn_make_default_term(const tn_unit *unit, tn_value_type type);

const tn_term *tn_make_self_term(const tn_unit *unit);

// Whether `syntax` is the name `word`, and no variable shadows it.
bool tn_is_builtin(const tn_unit *unit, const tn_syntax *syntax, const char *word);

void tn_declare_states(tn_unit *unit);

// Reports a `name` that is not in `known`: an error if it is a likely typo, and otherwise a
// warning, since a pack outside this build may declare it.
void tn_report_unresolved_name(const tn_unit *unit, const tn_token *name, const tn_names *known,
                               const char *message);

// ---- Calls (calls.c) ----

// False if `call` names neither a function of the script nor a script-only built-in.
bool tn_check_script_call(const tn_unit *unit, const tn_syntax *call, const tn_term **term);

void tn_offer_script_functions(const tn_unit *unit, tn_name_suggester *nearest);

// ---- Declarations and assignments (assign.c) ----

// Allocates registers until the end of the block. A nullptr `name` declares a temporary.
tn_storage_location tn_declare_local(tn_unit *unit, const tn_token *name, tn_storage storage,
                                     tn_value_type type);

// Checks the value after `=` or `return` against `*type`, or infers its type if `type` is nullptr.
const tn_term *tn_check_right_side(tn_unit *unit, const tn_statement *statement,
                                   const tn_value_type *type);

// A top-level `var` is allocated in the effect's values, and any other in registers.
void tn_compile_var(tn_unit *unit, const tn_statement *var);
void tn_compile_assignment(tn_unit *unit, const tn_statement *assignment);

// ---- Events (events.c) ----

// Adds the handler's arguments to its event's signature, against which each `send` is checked.
void tn_declare_handler(tn_unit *unit, const tn_routine_builder *handler);

// Adds the handler's event and arguments to the database, and returns the event's index.
uint32_t tn_add_handled_event(const tn_unit *unit, const tn_routine_builder *handler);

// Gives nullptr after an error.
const tn_term *tn_check_event_statement(tn_unit *unit, const tn_statement *statement);

// Compiles the body of `unit->routine`, whose `base` must be set. The routine without a procedure
// initializes the top-level variables.
void tn_compile_routine(tn_unit *unit);

#endif
