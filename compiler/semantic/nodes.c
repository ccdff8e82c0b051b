#include "nodes.h"

void tn_report_duplicate(const tn_scope *scope, tn_text name, tn_location first,
                         tn_location second) {
    tn_error(scope->log, second, "'%.*s' is given twice", TN_QUOTED(name));
    tn_note(scope->log, first, "it was first given here");
}

static const char *get_syntax_hint(const tn_node *scalar, const char *expected) {
    if (tn_text_contains(tn_get_node_text(scalar), ':') && !(scalar->flags & TN_NODE_KEYVALUES)) {
        return "; YAML needs a space after the ':' of a key";
    }
    bool has_comma = tn_text_contains(tn_get_node_text(scalar), ',') && strstr(expected, "number");
    return has_comma ? "; a decimal takes a point, not a comma" : "";
}

// The index of the first entry with no condition, or the count if there is none.
static uint32_t find_unconditional(tn_nodes entries) {
    uint32_t index = 0;
    while (index < entries.count && (entries.data[index].flags & TN_NODE_CONDITIONAL)) {
        index++;
    }
    return index;
}

static void report_repeated_key(const tn_scope *scope, const tn_node *node) {
    // The first pair whose earlier entry has no condition; failing that, the last pair.
    const tn_node *first =
        &node->children[find_unconditional((tn_nodes){node->children, node->length - 2})];
    tn_report_duplicate(scope, tn_get_node_key(node), first[0].key_location, first[1].key_location);
    if (first[1].flags & TN_NODE_CONDITIONAL) {
        tn_note(scope->log, first[1].key_location,
                "the first entry that applies wins, so put this conditional one before the other");
    }
}

void tn_report_expected(const tn_scope *scope, const tn_node *node, const char *expected) {
    if (tn_is_repeated(node)) {
        report_repeated_key(scope, node);
    } else if ((node->flags & TN_NODE_MISSING) && node->key) {
        tn_error(scope->log, node->key_location,
                 "'%.*s' is empty: expected %s (an empty value is not a null)",
                 TN_QUOTED(tn_get_node_key(node)), expected);
    } else if (node->kind == TN_SCALAR) {
        tn_error(scope->log, node->location, "expected %s, not '%.*s'%s", expected,
                 TN_QUOTED(tn_get_node_text(node)), get_syntax_hint(node, expected));
    } else {
        tn_error(scope->log, node->location, "expected %s, not a %s", expected,
                 node->kind == TN_LIST             ? "list"
                 : node->flags & TN_NODE_KEYVALUES ? "block"
                                                   : "mapping");
    }
}

bool tn_expect_scalar(const tn_scope *scope, const tn_node *node, const char *expected) {
    bool is_scalar = node->kind == TN_SCALAR && !(node->flags & (TN_NODE_MISSING | TN_NODE_NULL));
    if (!is_scalar) {
        tn_report_expected(scope, node, expected);
    }
    return is_scalar;
}

static bool is_empty_string(const tn_node *node) {
    return node->kind == TN_SCALAR && node->length == 0 && !(node->flags & TN_NODE_MISSING);
}

bool tn_is_mapping(const tn_node *node) {
    return node->kind == TN_MAP || (is_empty_string(node) && (node->flags & TN_NODE_KEYVALUES));
}

tn_nodes tn_get_raw_entries(const tn_scope *scope, const tn_node *map, const char *expected) {
    if (!tn_is_mapping(map)) {
        tn_report_expected(scope, map, expected);
    }
    return map->kind == TN_MAP ? (tn_nodes){map->children, map->length} : (tn_nodes){};
}

// A cheap hash of the key's length and last two bytes, case-folded.
static uint32_t hash_key_suffix(const tn_node *entry) {
    uint32_t length = entry->key_length;
    return length < 2
               ? length
               : length << 16 | (uint32_t)(uint8_t)tn_fold_char(entry->key[length - 2]) << 8 |
                     (uint8_t)tn_fold_char(entry->key[length - 1]);
}

// A fast path for small mappings. False means that duplicates are possible.
static bool has_provably_distinct_keys(tn_nodes entries) {
    uint32_t hashes[16];
    if (entries.count < 2 || entries.count > TN_COUNT_OF(hashes)) {
        return entries.count < 2;
    }
    for (uint32_t i = 0; i < entries.count; i++) {
        if (!tn_is_ascii(tn_get_node_key(&entries.data[i]))) {
            return false; // another key may be equal after Unicode normalization
        }
        hashes[i] = hash_key_suffix(&entries.data[i]);
        for (uint32_t j = 0; j < i; j++) {
            if (hashes[i] == hashes[j] &&
                tn_are_spellings_equal(tn_get_node_key(&entries.data[i]),
                                       tn_get_node_key(&entries.data[j]))) {
                return false;
            }
        }
    }
    return true;
}

typedef TN_ARRAY(tn_node) node_list;

// tn_node has no spare field, so a node with TN_NODE_HAS_FALLBACKS reaches this through its `key`.
typedef struct fallback_group {
    tn_nodes entries;
    char key[];
} fallback_group;

static tn_node merge_repeated_entries(tn_arena *arena, node_list group) {
    tn_node entry = group.data[0];
    tn_nodes entries = {group.data, group.count};
    if (group.count > 1 && find_unconditional(entries) >= group.count - 1) {
        fallback_group *fallbacks = tn_arena_allocate(arena, sizeof *fallbacks + entry.key_length);
        fallbacks->entries = entries;
        entry.key = memcpy(fallbacks->key, entry.key, entry.key_length);
        entry.flags |= TN_NODE_HAS_FALLBACKS;
    } else if (group.count > 1) {
        entry.kind = TN_LIST;
        entry.flags = TN_NODE_KEYVALUES;
        entry.children = group.data;
        entry.length = group.count;
    }
    return entry;
}

static tn_nodes group_by_key(const tn_scope *scope, tn_nodes entries) {
    tn_names keys = {};
    node_list *groups = TN_NEW(scope->arena, node_list, entries.count);
    TN_EACH (const tn_node, entry, entries) {
        node_list *group =
            &groups[tn_names_add(scope->arena, &keys, tn_get_node_key(entry), TN_NO_LOCATION)];
        if (group->count > 0 && !(entry->flags & TN_NODE_KEYVALUES)) {
            tn_report_duplicate(scope, tn_get_node_key(entry), group->data->key_location,
                                entry->key_location);
        } else {
            TN_PUSH(scope->arena, *group, *entry);
        }
    }
    if (keys.list.count == entries.count) {
        return entries;
    }
    tn_node *grouped = TN_NEW(scope->arena, tn_node, keys.list.count);
    for (uint32_t i = 0; i < keys.list.count; i++) {
        grouped[i] = merge_repeated_entries(scope->arena, groups[i]);
    }
    return (tn_nodes){grouped, keys.list.count};
}

tn_nodes tn_get_entries(const tn_scope *scope, const tn_node *map, const char *expected) {
    tn_nodes entries = tn_is_given(map) ? tn_get_raw_entries(scope, map, expected) : (tn_nodes){};
    return has_provably_distinct_keys(entries) ? entries : group_by_key(scope, entries);
}

uint32_t tn_find_field(const tn_mapping_schema *schema, tn_text key) {
    for (uint32_t i = 0; i < schema->count; i++) {
        if (schema->fields[i].key_length == key.length &&
            tn_matches_name(key, schema->fields[i].key)) {
            return i;
        }
    }
    return TENON_NONE;
}

static TN_NOINLINE void report_unknown_key(const tn_scope *scope, const tn_mapping_schema *schema,
                                           tn_text key, tn_location location) {
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, key);
    const char *all = "";
    for (uint32_t i = 0; i < schema->count; i++) {
        tn_add_suggester_candidate(&nearest, schema->fields[i].key);
        all =
            tn_arena_format(scope->arena, "%s%s%s", all, i > 0 ? ", " : "", schema->fields[i].key);
    }
    bool is_misplaced_stat =
        schema == &TN_ITEM_SCHEMA && tn_names_find(scope->stats, key) != TENON_NONE;
    const char *advice = is_misplaced_stat ? "; a stat goes under 'stats' or 'modifiers'"
                         : nearest.best
                             ? tn_arena_format(scope->arena, "%s%s%s", TN_SUGGESTION(nearest.best))
                             : tn_arena_format(scope->arena, "; its keys are %s", all);
    tn_error(scope->log, location, "unknown key '%.*s' in %s%s", TN_QUOTED(key), schema->noun,
             advice);
}

uint32_t tn_expect_field(const tn_scope *scope, const tn_mapping_schema *schema, tn_text key,
                         tn_location location) {
    uint32_t field = tn_find_field(schema, key);
    if (field == TENON_NONE) {
        report_unknown_key(scope, schema, key, location);
    }
    return field;
}

bool tn_read_fields(const tn_scope *scope, const tn_node *map, const tn_mapping_schema *schema,
                    const tn_node **fields) {
    memset(fields, 0, schema->count * sizeof *fields);
    if (!tn_is_mapping(map)) {
        tn_report_expected(
            scope, map,
            tn_arena_format(scope->arena, "the fields of %s ({} for none)", schema->noun));
        return false;
    }
    bool is_valid = true;
    tn_nodes entries = tn_get_entries(scope, map, schema->noun);
    TN_EACH (const tn_node, entry, entries) {
        uint32_t field =
            tn_expect_field(scope, schema, tn_get_node_key(entry), entry->key_location);
        if (field != TENON_NONE) {
            fields[field] = entry;
        }
        is_valid = is_valid && field != TENON_NONE;
    }
    return is_valid;
}

tn_nodes tn_get_elements(const tn_node *node) {
    if (tn_is_given(node) && (node->flags & TN_NODE_HAS_FALLBACKS)) {
        const void *group = node->key - offsetof(fallback_group, key);
        return ((const fallback_group *)group)->entries;
    }
    if (!tn_is_given(node) || is_empty_string(node)) {
        return (tn_nodes){};
    }
    return node->kind == TN_LIST ? (tn_nodes){node->children, node->length} : (tn_nodes){node, 1};
}

bool tn_expect_valid_name(const tn_scope *scope, tn_text name, tn_location location) {
    size_t valid = tn_measure_name_prefix(name);
    uint32_t character;
    if (name.length == 0) {
        tn_error(scope->log, location, "a name can't be empty");
    } else if (name.length > TENON_MAX_NAME) {
        tn_error(scope->log, location, "a name can be at most %d bytes long", TENON_MAX_NAME);
    } else if (valid < name.length) {
        int size = (int)tn_utf8_decode(name.data + valid, name.length - valid, &character);
        tn_error(scope->log, location,
                 "'%.*s' can't be a name: it holds '%.*s' (U+%04X), and a name takes only letters, "
                 "digits and '_'",
                 TN_QUOTED(name), size, name.data + valid, size > 0 ? character : 0);
    } else {
        return true;
    }
    return false;
}

static void add_names(const tn_scope *scope, const tn_node *scalar, tn_located_names *names) {
    tn_text rest = tn_get_node_text(scalar);
    for (tn_text name; tn_text_split(&rest, ',', &name);) {
        // Locating an offset takes linear time, so distant names use the scalar's location.
        size_t offset = (size_t)(name.data - scalar->text);
        tn_location location = offset == 0 || offset > 4096
                                   ? scalar->location
                                   : tn_get_scalar_location(scope->sources, scalar, offset);
        if (name.length > 0 && tn_expect_valid_name(scope, name, location)) {
            TN_PUSH(scope->arena, *names, (tn_located_name){name, location});
        }
    }
}

tn_located_names tn_read_names(const tn_scope *scope, const tn_node *node) {
    tn_located_names names = {};
    tn_nodes elements = tn_get_elements(node);
    TN_ENSURE(scope->arena, names, elements.count);
    TN_EACH (const tn_node, element, elements) {
        // Within a list, null is an ordinary name and not a removal.
        if (tn_is_null(element) || tn_expect_scalar(scope, element, "a name")) {
            add_names(scope, element, &names);
        }
    }
    return names;
}
