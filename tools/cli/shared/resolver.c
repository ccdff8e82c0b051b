#include "resolver.h"

const option_spec with_option = {"with", 0, "NAME=VALUE",
                                 "set a context variable; may be repeated"};
const option_spec against_option = {"against", 0, "ASSEMBLY",
                                    "what 'other' reads, such as a target"};
const option_spec seed_option = {"seed", 0, "N", "draw the rolls (default: their middles)"};

cli_status read_context(const command_line *line, const tenon_db *db, tenon_context **context) {
    require_ok(tenon_context_create(db, nullptr, context));
    size_t cursor = 0;
    for (const char *text;
         (text = get_next_option_value(line, &with_option, &cursor)) != nullptr;) {
        if (strchr(text, '=') == nullptr) {
            return USAGE_ERROR(line, "'--with' takes NAME=VALUE, and '%s' has no '='", text);
        }
        tenon_error error;
        if (tenon_context_parse(*context, text, &error) != TENON_OK) {
            return FAIL(CLI_FAILURE, "--with %s: %s", text, error.message);
        }
    }
    return CLI_OK;
}

cli_status read_assembly(const tenon_db *db, const char *text, tenon_assembly **assembly) {
    require_ok(tenon_assembly_create(db, nullptr, assembly));
    tenon_error error;
    if (tenon_assembly_parse(*assembly, text, &error) != TENON_OK) {
        return FAIL(CLI_FAILURE, "in '%s': %s", text, error.message);
    }
    return CLI_OK;
}

cli_status open_resolver(const command_line *line, const tenon_db *db, resolver *state) {
    *state = (resolver){.db = db, .has_seed = has_option(line, &seed_option)};
    require_ok(tenon_assembly_create(db, nullptr, &state->assembly));
    require_ok(tenon_outcome_create(db, nullptr, &state->outcome));
    cli_status status = parse_integer_option(line, &seed_option, 0, UINT64_MAX, &state->seed);
    if (status == CLI_OK) {
        status = read_context(line, db, &state->context);
    }
    const char *against = get_option_value(line, &against_option);
    if (status == CLI_OK && against != nullptr) {
        status = read_assembly(db, against, &state->against);
    }
    return status;
}

void close_resolver(resolver *state) {
    tenon_outcome_destroy(state->outcome);
    tenon_assembly_destroy(state->assembly);
    tenon_assembly_destroy(state->against);
    tenon_context_destroy(state->context);
}

cli_status run_with_resolver(const command_line *line, resolver_action *action) {
    database_input input;
    resolver state = {};
    cli_status status = open_first_operand(line, &input);
    status = status == CLI_OK ? open_resolver(line, input.db, &state) : status;
    status = status == CLI_OK ? action(line, &state) : status;
    close_resolver(&state);
    close_database_input(&input);
    return status;
}

tenon_status resolve_assembly(resolver *state, tenon_error *error) {
    if (state->has_seed) {
        require_ok(tenon_roll(state->assembly, TENON_ROOT, state->seed));
    }
    return tenon_resolve_against(state->outcome, state->assembly, state->against, state->context,
                                 error);
}

cli_status resolve_text(resolver *state, const char *text) {
    tenon_error error;
    tenon_status status = tenon_assembly_parse(state->assembly, text, &error);
    return report_status(status == TENON_OK ? resolve_assembly(state, &error) : status, &error);
}
