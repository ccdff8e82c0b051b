// Values, stats and tags as terminal text.
#ifndef TN_TOOLS_CLI_SHARED_VALUES_H
#define TN_TOOLS_CLI_SHARED_VALUES_H

#include "tools/cli/base/output.h"
#include "tools/cli/base/table.h"

// Numbers are rounded to six significant digits, but keep their whole integer part.
void put_value(tn_string_builder *out, style text_style, const tenon_db *db,
               const tenon_value *value);

// Ends a row with `value` and `unit`, aligning numbers at the decimal point.
void end_row_with_value(table *rows, const tenon_db *db, const tenon_value *value,
                        const char *unit);

// Green for a positive `benefit`, red for a negative one.
static inline style get_benefit_style(int32_t benefit) {
    return benefit > 0 ? STYLE_GOOD : benefit < 0 ? STYLE_BAD : STYLE_NORMAL;
}

void put_unit(tn_string_builder *out, const char *unit);

// Appends the label, and also the name unless the label resolves to `stat`.
void put_stat_title(tn_string_builder *out, style text_style, const tenon_db *db, uint32_t stat);

void put_tags(tn_string_builder *out, style text_style, const tenon_db *db, const uint32_t *tags,
              uint32_t count);

#endif
