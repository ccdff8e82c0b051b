#include <stdlib.h>

#include "tools/cli/shared/sources.h"
#include "tools/cli/shared/values.h"
#include "tools/report/report.h"

static const option_spec known_option = {"known", 0, "STAT,...",
                                         "describe only these stats; may be repeated, or ''"};

static void print_description(const description *subject) {
    tenon_item_info info = get_item_info(subject->db, subject->item);
    if (info.label[0] != '\0') {
        put_styled(output, STYLE_BOLD, info.label);
        put_format(output, STYLE_DIM, " (%s)", info.name);
    } else {
        put_styled(output, STYLE_BOLD, info.name);
    }
    put_char(output, '\n');
    print_lines(get_free_text(subject), 0);
    tn_string_builder sentence = {};
    tenon_line line;
    const char *prefix = "\n  ";
    for (uint32_t cursor = 0; read_description_line(subject, &cursor, &line, &sentence);
         prefix = "  ") {
        put_text(output, prefix);
        print_line(get_benefit_style(line.benefit), sentence.data);
    }
    require_ok(sentence.status);
    free(sentence.data);
}

static cli_status describe_item(const command_line *line, const tenon_db *db) {
    uint32_t item;
    id_list stats = {};
    cli_status status = find_name(db, TENON_ITEM_NAME, line->operands[1], &item);
    if (status == CLI_OK) {
        status = find_names(line, &known_option, db, TENON_STAT_NAME, &stats);
    }
    if (status == CLI_OK) {
        tenon_known known = {.size = sizeof known, .stat_count = stats.count, .stats = stats.data};
        description subject = {db, item, stats.data != nullptr ? &known : nullptr};
        if (has_option(line, &json_option)) {
            require_ok(write_description(json_output, &subject));
        } else {
            print_description(&subject);
        }
    }
    free(stats.data);
    return status;
}

const command describe_command = {
    .name = "describe",
    .operands = "DATA ITEM",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTIONS(&known_option, DATA_OPTIONS),
    .summary = "say in sentences what an item does",
    .details = "Says what an item does, in sentences made from its data. With --json, each comes\n"
               "with its underlying data. --known names the stats that a player has discovered:\n"
               "the others are left out, and so is the item's own description.",
    .examples = "tenon describe data coil_barrel\n"
                "tenon describe data coil_barrel --known damage",
    .run_with_database = describe_item,
};
