// The reader of Valve's KeyValues text format.
#ifndef TN_COMPILER_READ_KEYVALUES_KEYVALUES_H
#define TN_COMPILER_READ_KEYVALUES_KEYVALUES_H

#include "compiler/read/reader.h"
#include "runtime/base/name.h"

void tn_read_keyvalues(tn_reader *reader);

static inline tn_node tn_make_keyvalues_scalar(tn_text text, tn_location location) {
    bool is_null =
        text.length == 4 && tn_fold_char(text.data[0]) == 'n' && tn_matches_name(text, "null");
    return (tn_node){.text = text.data,
                     .length = (uint32_t)text.length,
                     .location = location,
                     .kind = TN_SCALAR,
                     .flags = (uint8_t)(TN_NODE_KEYVALUES | (is_null ? TN_NODE_NULL : 0))};
}

// Pops the nodes from stack index `first` on, and returns a map of them.
static inline tn_node tn_close_keyvalues_block(tn_reader *reader, uint32_t first,
                                               tn_location location) {
    tn_node block = {.location = location, .kind = TN_MAP, .flags = TN_NODE_KEYVALUES};
    tn_reader_close_collection(reader, &block, first);
    return block;
}

// Reports a `key` with no value at the end of a block, whose entries start at stack index `first`.
void tn_report_missing_value(tn_reader *reader, tn_text key, tn_location location, uint32_t first);

// ---- Conditions, such as [$WIN32] and [!$X360 && $DEMO] ----

// Whether the bare token at `at` is a condition, rather than other text that starts with '['.
static inline bool tn_is_condition_start(const char *at) {
    return at[0] == '[' && at[1 + strspn(at + 1, "!( \t")] == '$';
}

// Evaluates the condition at `*at` and advances past it, or after an error to the end of the line.
bool tn_read_condition(tn_reader *reader, const tn_source *source, const char **at);

#endif
