// The commands that a tick produces for the game.
#include "effects.h"

#include <stdio.h>

#include "../base/error.h"

bool tn_reserve_command(tenon_runner *runner, uint32_t argument_count) {
    return TN_RESERVE(&runner->memory, runner->commands,
                      runner->commands.count + 1 + 2 * (size_t)runner->instance_count) &&
           TN_RESERVE(&runner->memory, runner->command_arguments,
                      (size_t)runner->command_arguments.count + argument_count);
}

tn_command *tn_add_command(tenon_runner *runner, tenon_command_kind kind,
                           const tn_instance *effect) {
    TN_ASSERT(runner->commands.count < runner->commands.capacity);
    tn_command *command = &runner->commands.data[runner->commands.count++];
    *command = (tn_command){.effect = effect->id,
                            .definition = effect->definition,
                            .spawner = effect->spawner,
                            .actor = tn_find_live_actor(runner, effect->actor) ? effect->actor
                                                                               : TENON_NONE,
                            .first_argument = runner->command_arguments.count,
                            .instruction = effect->last_instruction,
                            .part = effect->part,
                            .kind = (uint8_t)kind};
    return command;
}

void tn_add_command_argument(tenon_runner *runner, tn_datum argument) {
    TN_ASSERT(runner->command_arguments.count < runner->command_arguments.capacity);
    runner->command_arguments.data[runner->command_arguments.count++] = argument;
    runner->commands.data[runner->commands.count - 1].argument_count++;
}

uint32_t tenon_command_count(const tenon_runner *runner) {
    return runner->commands.count;
}

static tenon_place locate_instruction(const tenon_db *db, const tn_effect *effect,
                                      uint32_t instruction) {
    const tn_script_line *line = db->script_lines.data;
    for (uint32_t count = db->script_lines.count; count > 1; count -= count / 2) {
        line += line[count / 2].first <= instruction ? count / 2 : 0;
    }
    bool is_known = db->script_lines.count > 0 && effect->routine_count > 0;
    return (tenon_place){tn_get_string(db, effect->pack), tn_get_string(db, effect->file),
                         is_known ? line->line : 0};
}

#define TN_FAULT_MESSAGE(name, message) message,
static const char *const FAULT_MESSAGES[] = {TN_FAULTS(TN_FAULT_MESSAGE)};

tenon_status tenon_command_get(tenon_runner *runner, uint32_t index, tenon_command *command) {
    TN_TRY(TN_CHECK_GET(index < runner->commands.count, command));
    const tenon_db *db = tn_get_runner_db(runner);
    const tn_command *found = &runner->commands.data[index];
    const tn_effect *effect = &db->effects.data[found->definition];
    const char *name = tn_get_string(db, effect->name);
    *command = (tenon_command){.size = command->size,
                               .kind = (tenon_command_kind)found->kind,
                               .effect = found->effect,
                               .spawner = found->spawner,
                               .actor = found->actor,
                               .part = found->actor == TENON_NONE ? TENON_NONE : found->part,
                               .argument_count = found->argument_count,
                               .name = found->kind == TENON_COMMAND_EMIT ? found->subject : name,
                               .effect_name = name,
                               .asset = tn_get_string(db, effect->asset),
                               .message = "",
                               .place = {"", "", 0}};
    if (found->kind == TENON_COMMAND_FAULT) {
        snprintf(runner->message, sizeof runner->message, FAULT_MESSAGES[found->fault],
                 found->subject ? found->subject : "");
        command->message = runner->message;
        command->place = locate_instruction(db, effect, found->instruction);
    }
    return TENON_OK;
}

tenon_status tenon_command_argument(const tenon_runner *runner, uint32_t index, uint32_t argument,
                                    tenon_argument *result) {
    if (index >= runner->commands.count ||
        argument >= runner->commands.data[index].argument_count) {
        return TENON_BAD_ID;
    }
    const tn_datum *datum =
        &runner->command_arguments.data[runner->commands.data[index].first_argument + argument];
    *result = (tenon_argument){datum->name, tn_value_heap_export(&runner->value_heap, datum)};
    return TENON_OK;
}
