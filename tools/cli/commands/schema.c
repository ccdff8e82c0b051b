#include <stdlib.h>

#include <tenon/compiler.h>

#include "tools/cli/base/command.h"

static cli_status run_schema(const command_line *) {
    tn_string_builder schema = {};
    TN_FORMAT_INTO(&schema, tenon_schema_format);
    print_lines(require_string(&schema), 0);
    free(schema.data);
    return CLI_OK;
}

const command schema_command = {
    .name = "schema",
    .operands = "",
    .options = OPTIONS(&json_option),
    .summary = "print the JSON Schema for editors",
    .details = "Prints the JSON Schema of the definition language, with which an editor can\n"
               "complete and check YAML as it is typed.",
    .examples = "tenon schema > tenon.schema.json",
    .run = run_schema,
};
