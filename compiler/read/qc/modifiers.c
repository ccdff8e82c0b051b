// Converts the blocks of hlss_merge to modifiers.
#include "qc.h"

#include <stdlib.h>

#include "compiler/read/keyvalues/keyvalues.h"
#include "runtime/base/number.h"

typedef struct fields {
    const tn_node *operation;
    const tn_node *parent;
    tn_node_array values;
    bool has_invalid_entry; // it may be the misspelled value, so a missing value is not reported
} fields;

// The N of a key "valueN", or 0.
static uint32_t parse_value_number(tn_text key) {
    size_t start = strlen("value");
    if (key.length <= start || key.length > start + 9 ||
        !tn_matches_name((tn_text){key.data, start}, "value")) {
        return 0;
    }
    uint32_t number = 0;
    for (size_t i = start; i < key.length; i++) {
        if (!tn_is_digit(key.data[i])) {
            return 0;
        }
        number = number * 10 + (uint32_t)(key.data[i] - '0');
    }
    return number;
}

static int compare_values(const void *left, const void *right) {
    uint32_t a = parse_value_number(tn_get_node_key(left));
    uint32_t b = parse_value_number(tn_get_node_key(right));
    return (a > b) - (a < b);
}

static void report_duplicate(tn_diagnostics *log, const char *description, const tn_node *first,
                             const tn_node *second) {
    tn_error(log, second->key_location, "%s is given twice", description);
    tn_note(log, first->key_location, "it is also given here");
}

static void set_once(tn_diagnostics *log, const char *description, const tn_node **field,
                     const tn_node *entry) {
    if (*field && !tn_text_equals(tn_get_node_text(*field), tn_get_node_text(entry))) {
        report_duplicate(log, description, *field, entry);
    }
    *field = entry;
}

static void report_unknown_key(tn_diagnostics *log, const tn_node *entry) {
    static const char *const KEYS[] = {"type", "calculation", "parent", "value1"};
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, tn_get_node_key(entry));
    for (size_t i = 0; i < TN_COUNT_OF(KEYS); i++) {
        tn_add_suggester_candidate(&nearest, KEYS[i]);
    }
    tn_error(log, entry->key_location,
             "unknown key '%.*s': a block of hlss_merge takes type or calculation, parent, and "
             "value1, value2 and so on%s%s%s",
             TN_QUOTED(tn_get_node_key(entry)), TN_SUGGESTION(nearest.best));
}

static fields gather_fields(tn_diagnostics *log, const tn_node *block) {
    fields found = {};
    TN_EACH_CHILD (entry, block) {
        tn_text key = tn_get_node_key(entry);
        if (entry->kind != TN_SCALAR) {
            tn_error(log, entry->location, "'%.*s' takes one value, not a block", TN_QUOTED(key));
            found.has_invalid_entry = true;
        } else if (tn_matches_name(key, "type") || tn_matches_name(key, "calculation")) {
            set_once(log, "the operation", &found.operation, entry);
        } else if (tn_matches_name(key, "parent")) {
            set_once(log, "'parent'", &found.parent, entry);
        } else if (parse_value_number(key) > 0) {
            TN_PUSH(log->arena, found.values, *entry);
        } else {
            report_unknown_key(log, entry);
            found.has_invalid_entry = true;
        }
    }
    if (found.values.count > 1) {
        qsort(found.values.data, found.values.count, sizeof(tn_node), compare_values);
    }
    for (uint32_t i = 1; i < found.values.count; i++) {
        if (compare_values(&found.values.data[i - 1], &found.values.data[i]) == 0) {
            report_duplicate(log, "this value", &found.values.data[i - 1], &found.values.data[i]);
        }
    }
    return found;
}

static tn_node join_values(tn_node_array values) {
    TN_EACH (tn_node, value, values) {
        *value = tn_make_keyvalues_scalar(tn_get_node_text(value), value->location);
    }
    return values.count == 1 ? values.data[0]
                             : (tn_node){.children = values.data,
                                         .length = values.count,
                                         .location = values.data[0].location,
                                         .kind = TN_LIST,
                                         .flags = TN_NODE_KEYVALUES};
}

static void push_operation(tn_reader *reader, const tn_node *block, const fields *found) {
    const tn_node *operation = found->operation;
    tn_node entry;
    if (operation && tn_matches_name(tn_get_node_text(operation), "reverse")) {
        entry = tn_make_keyvalues_scalar(tn_make_text("true"), operation->location);
    } else if (found->values.count > 0) {
        entry = join_values(found->values);
    } else {
        if (!found->has_invalid_entry) {
            tn_error(reader->log, block->key_location, "'%.*s' has no 'value1'",
                     TN_QUOTED(tn_get_node_key(block)));
        }
        return;
    }
    if (operation) {
        tn_reader_set_key(reader, &entry, tn_get_node_text(operation), operation->location);
    } else {
        tn_reader_set_key(reader, &entry, tn_make_text("set"), block->key_location);
        entry.flags |= TN_NODE_IMPLIED;
    }
    tn_reader_push_node(reader, &entry);
}

static void push_target(tn_reader *reader, const tn_node *block, const tn_node *parent) {
    bool is_parent = false;
    if (parent && !tn_parse_bool(tn_get_node_text(parent), &is_parent)) {
        tn_error(reader->log, parent->location, "'parent' is 1 or 0, not '%.*s'",
                 TN_QUOTED(tn_get_node_text(parent)));
    }
    tn_location location = (parent ? parent : block)->key_location;
    tn_node entry =
        tn_make_keyvalues_scalar(tn_make_text(is_parent ? "parent" : "children"), location);
    tn_reader_set_key(reader, &entry, tn_make_text("to"), location);
    tn_reader_push_node(reader, &entry);
}

void tn_qc_push_modifier(tn_reader *reader, const tn_node *block) {
    if (block->kind != TN_MAP) {
        tn_error(reader->log, block->location,
                 "in hlss_merge, '%.*s' takes a block, such as { \"value1\" \"2\" }",
                 TN_QUOTED(tn_get_node_key(block)));
        return;
    }
    fields found = gather_fields(reader->log, block);
    tn_node modifier = *block;
    uint32_t first = reader->scratch.stack.count;
    push_operation(reader, block, &found);
    push_target(reader, block, found.parent);
    tn_reader_close_collection(reader, &modifier, first);
    tn_reader_push_node(reader, &modifier);
}
