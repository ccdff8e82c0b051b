// Compiles all scripts in two passes. The first parses them and collects their declarations. The
// second compiles each routine, callees before callers, and appends it to the database.
#include "script.h"

#include <tenon/effects.h>

#include "compiler/platform/file.h"
#include "unit.h"

// ---- Declarations ----

static void declare_params(tn_unit *unit) {
    const tn_scope *scope = tn_get_scope(unit);
    tenon_db db = tn_get_builder_view(scope->db);
    tn_list params = tn_get_list(&db, unit->effect->params);
    for (uint32_t i = 0; i < params.count; i++) {
        const tn_param *param = &db.params.data[params.data[i]];
        tn_names_add(scope->arena, &unit->variables, tn_make_text(tn_get_string(&db, param->name)),
                     0);
        TN_PUSH(scope->arena, unit->variable_locations,
                (tn_storage_location){TN_IN_PARAM, i, {param->type, param->domain}});
    }
}

static const char *find_declaration_error(const tn_unit *unit, const tn_procedure *procedure) {
    if (procedure->parameters.count > TENON_MAX_ARGUMENTS) {
        return "has too many arguments: the limit is 32";
    }
    if (procedure->trigger == TN_ON_CALL) {
        return tn_names_find(&unit->functions, procedure->name.text) == TENON_NONE
                   ? nullptr
                   : "is a function already";
    }
    if (procedure->trigger == TN_ON_START && procedure->state > 0) {
        return "can't be handled in a state: use 'on enter'";
    }
    if (procedure->trigger > TN_ON_START && procedure->state == 0) {
        return "can be handled only in a state";
    }
    return procedure->trigger != TN_ON_EVENT && procedure->parameters.count > 0 ? "has no arguments"
                                                                                : nullptr;
}

static void declare_procedure(tn_unit *unit, const tn_procedure *procedure) {
    tn_arena *arena = tn_get_scope(unit)->arena;
    const char *error = find_declaration_error(unit, procedure);
    if (error) {
        tn_reject_expression(&unit->checker, procedure->name.offset, "'%.*s' %s",
                             TN_QUOTED(procedure->name.text), error);
        return;
    }
    tn_routine_builder routine = {
        .procedure = procedure,
        .formals = TN_NEW(arena, tn_formal, procedure->parameters.count + 1),
        .result = tn_is_token_present(&procedure->result) || procedure->has_syntax_error
                      ? tn_read_type(unit, &procedure->result)
                      : TN_SIMPLE_TYPE(TN_VOID)};
    for (uint32_t i = 0; i < procedure->parameters.count; i++) {
        routine.formals[i].name = tn_fold_unit_name(unit, procedure->parameters.data[i].name.text);
        routine.formals[i].type = tn_read_type(unit, &procedure->parameters.data[i].type);
    }
    if (procedure->trigger == TN_ON_CALL) {
        tn_names_add(arena, &unit->functions, procedure->name.text, 0);
        TN_PUSH(arena, unit->function_routines, unit->routines.count);
    } else if (procedure->trigger == TN_ON_EVENT) {
        tn_declare_handler(unit, &routine);
    }
    TN_PUSH(arena, unit->routines, routine);
}

// A hash by which two builds' scripts are compared. Comments, spaces and line ends don't count.
// Snapshots contain it, so it must never change: tenon-snapshot(5) specifies it.
static uint64_t compute_fingerprint(tn_text script) {
    uint64_t hash = 0;
    for (tn_token token = tn_scan_script_token(script, 0, false);
         token.kind != TN_TOKEN_END && token.kind != TN_TOKEN_ERROR;
         token = tn_scan_script_token(script, token.end, false)) {
        hash = tn_hash(script.data + token.offset, token.end - token.offset, hash);
    }
    return hash;
}

static void declare_script(tn_unit *unit, const tn_scope *scope, const tn_node *text) {
    tn_init_script_checker(unit, scope, text);
    unit->effect->fingerprint = compute_fingerprint(tn_get_node_text(text));
    unit->syntax_tree = tn_parse_script(scope, text);
    declare_params(unit);
    tn_declare_states(unit);
    if (unit->syntax_tree.variables) {
        TN_PUSH(scope->arena, unit->routines,
                (tn_routine_builder){.result = TN_SIMPLE_TYPE(TN_VOID)});
    }
    TN_EACH (const tn_procedure, procedure, unit->syntax_tree.procedures) {
        if (unit->routines.count == TN_MAX_ROUTINES) {
            tn_reject_expression(&unit->checker, procedure->name.offset,
                                 "a script can have at most %d handlers and functions",
                                 TN_MAX_ROUTINES - 1);
            break;
        }
        declare_procedure(unit, procedure);
    }
}

// ---- Code ----

static void compile_with_callees(tn_unit *unit, tn_routine_builder *routine) {
    const tn_procedure *procedure = routine->procedure;
    if (routine->compile_state != TN_NOT_COMPILED) {
        return;
    }
    routine->compile_state = TN_COMPILING;
    for (uint32_t i = 0; procedure && i < procedure->call_count; i++) {
        uint32_t function = tn_names_find(
            &unit->functions, unit->syntax_tree.calls[procedure->first_call + i]->token.text);
        if (function != TENON_NONE) {
            tn_routine_builder *callee =
                &unit->routines.data[unit->function_routines.data[function]];
            compile_with_callees(unit, callee);
            routine->base = callee->out.register_count > routine->base ? callee->out.register_count
                                                                       : routine->base;
        }
    }
    unit->routine = routine;
    tn_compile_routine(unit);
    routine->compile_state = TN_COMPILED;
    if (routine->base <= TN_MAX_REGISTERS && routine->out.register_count > TN_MAX_REGISTERS) {
        tn_reject_expression(
            &unit->checker, procedure ? procedure->name.offset : 0,
            "this and the functions that it calls hold more than %d numbers at once: move "
            "some variables to the top",
            TN_MAX_REGISTERS);
    }
}

static bool is_jump(uint8_t opcode) {
    return opcode < TN_OPCODE_COUNT ? tn_get_operand_kind(opcode) == TN_K_FORWARD
                                    : tn_get_opcode_info(opcode).operand == TN_SK_TARGET;
}

static void add_lines(const tn_unit *unit, const tn_routine_builder *builder, uint32_t first) {
    const tn_scope *scope = tn_get_scope(unit);
    tn_builder *db = scope->db;
    TN_EACH (const tn_line_mark, mark, builder->marks) {
        tn_location location = tn_get_offset_location(&unit->checker, mark->offset);
        const tn_source *source =
            tn_source_get(scope->sources, tn_find_source_index(scope->sources, location));
        tn_script_line line = {first + mark->instruction, tn_find_source_line(source, location)};
        uint32_t count = db->script_lines.count;
        if (count > 0 && db->script_lines.data[count - 1].first == line.first) {
            db->script_lines.data[count - 1] = line;
        } else if (count == 0 || db->script_lines.data[count - 1].line != line.line) {
            TN_PUSH(db->arena, db->script_lines, line);
        }
    }
}

static void add_routine(const tn_unit *unit, const tn_routine_builder *builder, bool keeps_lines) {
    tn_builder *db = tn_get_scope(unit)->db;
    const tn_procedure *procedure = builder->procedure;
    tn_trigger trigger = procedure ? procedure->trigger : TN_ON_START;
    tn_routine routine = {.first = db->script_code.count,
                          .count = builder->out.code.count,
                          .event = trigger == TN_ON_EVENT ? tn_add_handled_event(unit, builder)
                                                          : TENON_NONE,
                          .trigger = (uint8_t)trigger,
                          .state = (uint8_t)(procedure ? procedure->state : 0),
                          .first_argument = (uint8_t)builder->base,
                          .register_count = (uint8_t)builder->out.register_count};
    TN_EACH (tn_instruction, instruction, builder->out.code) {
        instruction->k += is_jump(instruction->opcode) ? routine.first : 0;
        TN_PUSH(db->arena, db->script_code, *instruction);
    }
    TN_PUSH(db->arena, db->routines, routine);
    TN_EACH (const tn_pending_resume_point, point, builder->out.resume_points) {
        TN_PUSH(db->arena, db->resume_points,
                (tn_resume_point){.instruction = routine.first + point->instruction,
                                  .token_index = point->offset,
                                  .variables = point->variables});
    }
    if (keeps_lines) {
        add_lines(unit, builder, routine.first);
    }
}

// Sorts the effect's resume points, and converts each `token_index` from a byte offset in `script`.
static void index_resume_points(const tn_unit *unit, tn_text script) {
    uint32_t count = unit->effect->resume_point_count;
    tn_resume_point *points =
        &tn_get_scope(unit)->db->resume_points.data[unit->effect->first_resume_point];
    uint64_t *keys = TN_NEW(tn_get_scope(unit)->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = (uint64_t)points[i].token_index << 32 | i;
    }
    tn_sort_keys(keys, count);
    tn_token token = tn_scan_script_token(script, 0, false);
    for (uint32_t i = 0, token_index = 0; i < count; i++) {
        for (; token.offset < keys[i] >> 32 && token.end > token.offset; token_index++) {
            token = tn_scan_script_token(script, token.end, false);
        }
        points[i].sorted_index = (uint32_t)keys[i];
        points[points[i].sorted_index].token_index = token_index;
    }
}

// The runtime finds event and argument names in this list by binary search.
static void add_event_names(const tn_scope *scope, const tn_script_declarations *declarations) {
    tn_string_list names = {};
    for (uint32_t i = 0; i < declarations->by_event.count; i++) {
        TN_PUSH(scope->arena, names, declarations->events.list.data[i].name);
        TN_EACH (const tn_named, argument, declarations->by_event.data[i].arguments.list) {
            TN_PUSH(scope->arena, names, argument->name);
        }
    }
    tn_sort_distinct_strings(&names);
    for (uint32_t i = 0; i < names.count; i++) {
        TN_PUSH(scope->db->arena, scope->db->event_names,
                tn_add_string(scope->db, tn_make_text(names.data[i])));
    }
}

void tn_compile_scripts(const tn_scripts *scripts) {
    const tn_scope *scope = scripts->scope;
    uint32_t count = scope->db->effects.count;
    tn_script_declarations declarations = {};
    tn_unit *units = TN_NEW(scope->arena, tn_unit, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        units[i] = (tn_unit){.points = scripts->points,
                             .declarations = &declarations,
                             .effect = &scope->db->effects.data[i]};
        if (scripts->texts[i]) {
            declare_script(&units[i], scope, scripts->texts[i]);
        }
    }
    for (tn_unit *unit = units; unit < units + count; unit++) {
        unit->effect->first_routine = scope->db->routines.count;
        unit->effect->routine_count = unit->routines.count;
        unit->effect->first_resume_point = scope->db->resume_points.count;
        TN_EACH (tn_routine_builder, routine, unit->routines) {
            compile_with_callees(unit, routine);
            add_routine(unit, routine, scripts->keeps_lines);
            unit->effect->resume_point_count += routine->out.resume_points.count;
        }
        if (unit->checker.scalar && unit->effect->resume_point_count > 0) {
            index_resume_points(unit, tn_get_node_text(unit->checker.scalar));
        }
    }
    add_event_names(scope, &declarations);
}

// ---- Source text ----
//
// Mapping an offset in a YAML scalar to a source location takes a linear scan, unless the scalar's
// text is a slice of the source file. So a script is read from the source file wherever possible.

constexpr int MAX_SCANNED_SCRIPT_SIZE = 16384;

static const tn_node *make_source_node(const tn_scope *scope, const tn_source *source,
                                       tn_text text) {
    tn_node node = {.text = text.data,
                    .length = (uint32_t)text.length,
                    .location = tn_get_source_location(source, text.data),
                    .kind = TN_SCALAR};
    return tn_arena_copy(scope->arena, &node, sizeof node);
}

bool tn_starts_with_script_keyword(tn_text text) {
    static const char *const STARTS[] = {"on", "var", "state", "function"};
    size_t length = tn_measure_word(text);
    for (size_t i = 0; i < TN_COUNT_OF(STARTS); i++) {
        if (length < text.length && tn_is_space(text.data[length]) &&
            tn_matches_name((tn_text){text.data, length}, STARTS[i])) {
            return true;
        }
    }
    return false;
}

// An inline script starts with a keyword and a space, or with a comment, or has several lines.
static bool is_path(tn_text text) {
    return !tn_starts_with_script_keyword(text) && text.length > 0 && text.data[0] != '-' &&
           !tn_text_contains(text, '\n');
}

static const tn_node *load_script(const tn_scope *scope, tn_sources *sources, const tn_node *field,
                                  const tn_source *defining) {
    const char *name =
        tn_join_relative_path(scope->arena, "", tn_text_trim(tn_get_node_text(field)));
    const char *path = tn_join_relative_path(scope->arena, defining->path, tn_make_text(name));
    const char *problem = nullptr;
    const tn_source *source = tn_source_load(sources, scope->arena, path, &problem);
    if (!source) {
        tn_error(scope->log, field->location, "can't read the script file '%s': %s", name, problem);
        return nullptr;
    }
    tn_text text = source->text;
    size_t valid = tn_measure_utf8_prefix(text.data, strlen(text.data));
    if (valid < text.length) {
        tn_error(scope->log, tn_get_source_location(source, text.data + valid),
                 "this is not UTF-8 text: save the file as UTF-8");
        return nullptr;
    }
    return make_source_node(scope, source, text);
}

const tn_node *tn_load_script_text(const tn_scope *scope, tn_sources *sources,
                                   const tn_node *field) {
    const tn_source *source =
        tn_source_get(sources, tn_find_source_index(sources, field->location));
    const char *source_text = source->text.data + (field->location - source->start);
    tn_text text = tn_text_trim(tn_get_node_text(field));
    bool is_block = source_text[0] == '|' && !(field->flags & TN_NODE_KEYVALUES);
    if (!is_block && is_path(text)) {
        return load_script(scope, sources, field, source);
    }
    // A literal block differs from its source text only in indentation.
    if (is_block && text.length > 0) {
        size_t first = (size_t)(text.data - field->text);
        tn_location start = tn_get_scalar_location(sources, field, first);
        tn_location end = tn_get_scalar_location(sources, field, first + text.length);
        if (start > field->location && end > start) {
            return make_source_node(
                scope, source, (tn_text){source->text.data + (start - source->start), end - start});
        }
    }
    if (field->length > MAX_SCANNED_SCRIPT_SIZE && field->text != source_text &&
        field->text != source_text + 1) {
        tn_error(scope->log, field->location,
                 "a script of more than %d bytes must be a '|' block or a file",
                 MAX_SCANNED_SCRIPT_SIZE);
        return nullptr;
    }
    return field;
}
