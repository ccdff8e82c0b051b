#include "tools/cli/shared/sources.h"
#include "tools/cli/shared/values.h"
#include "tools/report/report.h"

static cli_status list_items(const command_line *line, const tenon_db *db) {
    uint32_t tag = TENON_NONE;
    if (line->operand_count > 1 &&
        find_name(db, TENON_TAG_NAME, line->operands[1], &tag) != CLI_OK) {
        return CLI_FAILURE;
    }
    if (has_option(line, &json_option)) {
        require_ok(write_item_list(json_output, db, tag));
        return CLI_OK;
    }
    table rows = {};
    for (uint32_t item = 0; item < tenon_item_count(db); item++) {
        if (is_item_listed(db, item, tag)) {
            tenon_item_info info = get_item_info(db, item);
            add_cell(&rows, STYLE_NAME, info.name);
            add_cell(&rows, STYLE_NORMAL, info.label);
            put_tags(begin_cell(&rows, CELL_LEFT), STYLE_DIM, db, info.tags, info.tag_count);
            end_row(&rows);
        }
    }
    print_table(&rows);
    return CLI_OK;
}

const command list_command = {
    .name = "list",
    .operands = "DATA [TAG]",
    .min_operands = 1,
    .max_operands = 2,
    .options = OPTIONS(DATA_OPTIONS),
    .summary = "list the items",
    .details = "Lists the items by name, with their labels and tags; or only those with TAG.\n"
               "An item also has its own name and its ancestors' names as tags.",
    .examples = "tenon list data\n"
                "tenon list data weapon --json",
    .run_with_database = list_items,
};
