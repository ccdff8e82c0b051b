// Builds trees from libyaml's events.
#include "runtime/base/name.h"
#include "yaml.h"

enum {
    NODE_OVERHEAD = 8 // bytes that an aliased node adds to the expanded size, besides its text
};

// ---- Anchors, aliases and merge keys, which libyaml leaves to the caller ----

// An unquoted `<<` key has this text, and is distinguished from a quoted "<<" by its address.
static const char MERGE_KEY[] = "<<";

// Declares the anchor of a node that is starting. Returns its index in `anchors`.
static uint32_t open_anchor(tn_yaml *parser, const yaml_char_t *name) {
    tn_arena *arena = parser->reader->arena;
    tn_text copy = tn_make_text(tn_arena_copy_string(arena, tn_make_text((const char *)name)));
    tn_key_set(&parser->anchor_names, arena, copy, parser->anchors.count);
    TN_PUSH(arena, parser->anchors, (tn_yaml_anchor){.is_open = true});
    return parser->anchors.count - 1;
}

// Returns nullptr after reporting an error.
static const tn_yaml_value *resolve_alias(tn_yaml *parser, const char *name, tn_location location) {
    uint32_t index = tn_key_get(&parser->anchor_names, tn_make_text(name));
    if (index == TN_NO_KEY) {
        tn_error(parser->reader->log, location,
                 "no anchor '&%.120s' comes before this alias; if it is not meant as one, put the "
                 "whole value in quotes",
                 name);
    } else if (parser->anchors.data[index].is_open) {
        tn_error(parser->reader->log, location,
                 "alias cycle: '*%.120s' is inside the node that it refers to", name);
    } else {
        return &parser->anchors.data[index].value;
    }
    return nullptr;
}

// Pushes the entries of `from` whose keys are new. Duplicate keys within `from` are kept.
static void push_merged(tn_yaml *parser, const tn_node *from, uint32_t *merge_count) {
    tn_reader *reader = parser->reader;
    uint32_t merge = ++*merge_count;
    if (from->kind != TN_MAP) {
        tn_error(reader->log, from->location, "'<<' takes a mapping, or a list of mappings");
        return;
    }
    TN_EACH_CHILD (entry, from) {
        uint32_t owner = tn_key_get(&reader->scratch.keys, tn_get_node_key(entry));
        if (owner == TN_NO_KEY || owner == merge) {
            tn_key_set(&reader->scratch.keys, reader->arena, tn_get_node_key(entry), merge);
            tn_reader_push_node(reader, entry);
        }
    }
}

// Replaces each `<<` entry by the merged entries. Keys of `map` take precedence, then earlier
// merges.
static void apply_merges(tn_yaml *parser, tn_node *map) {
    tn_reader *reader = parser->reader;
    uint32_t first = reader->scratch.stack.count;
    uint32_t merge_count = 0;
    tn_key_table_clear(&reader->scratch.keys);
    TN_EACH_CHILD (entry, map) {
        tn_key_set(&reader->scratch.keys, reader->arena, tn_get_node_key(entry), 0);
    }
    TN_EACH_CHILD (entry, map) {
        if (entry->key != MERGE_KEY) {
            tn_reader_push_node(reader, entry);
        } else if (entry->kind != TN_LIST) {
            push_merged(parser, entry, &merge_count);
        } else {
            TN_EACH_CHILD (from, entry) {
                push_merged(parser, from, &merge_count);
            }
        }
    }
    tn_reader_close_collection(reader, map, first);
}

// ---- Events ----

// Skips the anchor, tag and comments between an event's start and its value.
static const char *skip_properties(const char *at, const char *end) {
    while (at < end && (*at == '&' || *at == '!' || *at == '#')) {
        for (bool is_comment = *at == '#';
             at < end && (is_comment ? *at != '\n' : !tn_is_space(*at));) {
            at++;
        }
        at += strspn(at, " \t\n");
    }
    return at < end ? at : end;
}

static void set_pending_key(tn_yaml *parser, tn_yaml_frame *map, const tn_node *key) {
    map->key = *key;
    map->has_key = true;
    if (TN_UNLIKELY(key->kind != TN_SCALAR)) {
        if (!map->has_error) {
            tn_error(parser->reader->log, key->location,
                     "a key must be a name, not a list or a mapping; if this is text, put it in "
                     "quotes");
        }
        map->key = (tn_node){.text = "", .location = key->location};
    }
}

static inline void add_value(tn_yaml *parser, tn_yaml_value *finished) {
    tn_yaml_frame *parent = &parser->frames[parser->depth];
    tn_node *node = &finished->node;
    parent->value.expanded_size += finished->expanded_size;
    if (finished->height >= parent->value.height) {
        parent->value.height = finished->height + 1;
    }
    if (parent->value.node.kind == TN_MAP) {
        if (!parent->has_key) {
            set_pending_key(parser, parent, node);
            return;
        }
        parent->has_key = false;
        parent->has_merge |= parent->key.text == MERGE_KEY;
        tn_reader_set_key(parser->reader, node, tn_get_node_text(&parent->key),
                          parent->key.location);
    }
    tn_reader_push_node(parser->reader, node);
}

// Without this check, `if: !aiming` would silently lose its condition.
static void check_tag(tn_yaml *parser, const yaml_char_t *tag, const char *at) {
    // Emitters write these tags, which can be ignored.
    static const char *const STANDARD_TAGS[] = {
        YAML_STR_TAG,  YAML_INT_TAG,       YAML_FLOAT_TAG,
        YAML_BOOL_TAG, YAML_NULL_TAG,      YAML_SEQ_TAG,
        YAML_MAP_TAG,  YAML_TIMESTAMP_TAG, "tag:yaml.org,2002:merge"};
    bool is_accepted = !tag;
    for (size_t i = 0; !is_accepted && i < TN_COUNT_OF(STANDARD_TAGS); i++) {
        is_accepted = strcmp((const char *)tag, STANDARD_TAGS[i]) == 0;
    }
    if (!is_accepted) {
        tn_error(parser->reader->log, tn_yaml_get_location(parser, at),
                 "'!' starts a YAML tag, and Tenon has none; write 'not' to negate, or put text in "
                 "quotes");
    }
}

// An event's text is freed with the event. Returns a slice of the source if `text` occurs there
// verbatim, and otherwise a copy.
static tn_text retain_text(tn_yaml *parser, tn_text text, const char *start, const char *end) {
    const char *content = start + (*start == '"' || *start == '\'');
    if (TN_LIKELY(content + text.length <= end && memcmp(content, text.data, text.length) == 0 &&
                  content + text.length + (content - start) == end)) {
        return (tn_text){content, text.length};
    }
    char *copy = tn_arena_copy_string(parser->reader->arena, text);
    if (memchr(copy, '\0', text.length)) {
        tn_error(parser->reader->log, tn_yaml_get_location(parser, start),
                 "text can't hold a NUL character");
    }
    return (tn_text){copy, text.length};
}

static void check_empty_value(tn_yaml *parser, tn_yaml_frame *parent, const char *at) {
    tn_diagnostics *log = parser->reader->log;
    const tn_node_array *open = &parser->reader->scratch.stack;
    if (tn_yaml_report_unquoted_color(log, parser->source, at)) {
        parent->has_error = parent->is_flow;
    } else if (parent->is_flow && parent->has_key && parent->key.length > 0 &&
               parent->key.text == tn_yaml_get_text_at(parser, parent->key.location) &&
               parser->last_end[strspn(parser->last_end, " \t\n")] != ':') {
        tn_node entry = {};
        tn_reader_set_key(parser->reader, &entry, tn_get_node_text(&parent->key),
                          parent->key.location);
        const tn_node *previous =
            open->count > parent->first_child ? &open->data[open->count - 1] : nullptr;
        tn_yaml_report_key_without_colon(log, &entry, previous);
    }
}

// Recognizes the special unquoted scalars (empty, null and `<<`), and checks for common mistakes.
static void interpret_plain_scalar(tn_yaml *parser, tn_node *node, const char *end) {
    tn_yaml_frame *parent = &parser->frames[parser->depth];
    tn_text text = tn_get_node_text(node);
    if (text.length == 0) {
        node->flags = TN_NODE_MISSING;
        if (!parent->has_error) {
            check_empty_value(parser, parent, end);
        }
        // In flow context, libyaml locates an empty value at the next token.
        node->location = parent->has_key && parent->is_flow ? parent->key.location : node->location;
    } else if (text.length == 1 ? text.data[0] == '~'
                                : text.length == 4 && tn_matches_name(text, "null")) {
        node->flags = TN_NODE_NULL;
    } else if (text.length == 2 && text.data[0] == '<' && text.data[1] == '<') {
        node->text = MERGE_KEY;
    } else if (*end == ',' && parent->is_flow && !parent->has_error &&
               tn_text_contains(text, '(')) {
        parent->has_error = tn_yaml_report_split_call(parser->reader->log, node);
    }
}

static void read_scalar(tn_yaml *parser) {
    const yaml_event_t *event = &parser->event;
    const char *start = tn_yaml_get_position(parser, &event->start_mark);
    const char *end = tn_yaml_get_position(parser, &event->end_mark);
    const char *tag = (const char *)event->data.scalar.tag;
    if (TN_UNLIKELY(tag || event->data.scalar.anchor)) {
        check_tag(parser, event->data.scalar.tag, start);
        start = skip_properties(start, end);
    }
    tn_text text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    text = retain_text(parser, text, start, end);
    tn_yaml_value scalar = {.node = {.text = text.data,
                                     .length = (uint32_t)text.length,
                                     .location = tn_yaml_get_location(parser, start),
                                     .kind = TN_SCALAR},
                            .expanded_size = NODE_OVERHEAD + text.length};
    if (TN_UNLIKELY(tag) && strcmp(tag, YAML_NULL_TAG) == 0) {
        scalar.node.flags = TN_NODE_NULL;
    } else if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
               (!tag || strcmp(tag, YAML_STR_TAG) != 0)) {
        interpret_plain_scalar(parser, &scalar.node, end);
    }
    if (TN_UNLIKELY(event->data.scalar.anchor)) {
        uint32_t anchor = open_anchor(parser, event->data.scalar.anchor);
        parser->anchors.data[anchor] = (tn_yaml_anchor){scalar, false};
    }
    add_value(parser, &scalar);
    if (start < end) {
        parser->last_start = start;
        parser->last_end = end;
    }
}

static bool read_alias(tn_yaml *parser) {
    const char *name = (const char *)parser->event.data.alias.anchor;
    parser->last_start = tn_yaml_get_position(parser, &parser->event.start_mark);
    parser->last_end = tn_yaml_get_position(parser, &parser->event.end_mark);
    tn_location location = tn_yaml_get_location(parser, parser->last_start);
    const tn_yaml_value *anchored = resolve_alias(parser, name, location);
    // After an error, an empty map or key is substituted, which causes no further errors.
    const tn_yaml_frame *parent = &parser->frames[parser->depth];
    bool is_key = parent->value.node.kind == TN_MAP && !parent->has_key;
    tn_yaml_value repeated = {.node = {.text = "", .location = location}};
    if (anchored) {
        repeated = *anchored;
    } else if (!is_key) {
        repeated.node = (tn_node){.children = &parent->key, .location = location, .kind = TN_MAP};
    }
    if (!tn_reader_check_depth(parser->reader, parser->depth + repeated.height, location) ||
        !tn_reader_add_expansion(parser->reader, repeated.expanded_size, location)) {
        return false;
    }
    add_value(parser, &repeated);
    return true;
}

// The depth limit also bounds libyaml's time, which is linear in the open brackets for each token.
// It scans at most 1,024 characters ahead of the events.
static bool open_collection(tn_yaml *parser, tn_node_kind kind, const yaml_char_t *name,
                            const yaml_char_t *tag, bool is_flow) {
    const char *start = tn_yaml_get_position(parser, &parser->event.start_mark);
    if (TN_UNLIKELY(name || tag)) {
        check_tag(parser, tag, start);
        start = skip_properties(start, tn_yaml_get_position(parser, &parser->event.end_mark));
    }
    tn_location location = tn_yaml_get_location(parser, start);
    if (!tn_reader_check_depth(parser->reader, parser->depth + 1, location)) {
        return false;
    }
    parser->frames[parser->depth + 1] = (tn_yaml_frame){
        .value = {{.location = location, .kind = (uint8_t)kind}, NODE_OVERHEAD, 1},
        .first_child = parser->reader->scratch.stack.count,
        .anchor = name ? open_anchor(parser, name) : TN_NO_KEY,
        .is_flow = is_flow,
        .has_error = parser->frames[parser->depth].has_error && is_flow,
    };
    parser->depth++;
    return true;
}

static void close_collection(tn_yaml *parser) {
    TN_ASSERT(parser->depth > 0);
    tn_yaml_frame *closed = &parser->frames[parser->depth--];
    tn_reader_close_collection(parser->reader, &closed->value.node, closed->first_child);
    if (closed->has_merge) {
        parser->is_separable &= parser->depth > 1;
        apply_merges(parser, &closed->value.node);
    }
    if (closed->is_flow) {
        parser->last_start = tn_yaml_get_text_at(parser, closed->value.node.location);
        parser->last_end = tn_yaml_get_position(parser, &parser->event.end_mark);
    }
    if (closed->anchor != TN_NO_KEY) {
        parser->anchors.data[closed->anchor] = (tn_yaml_anchor){closed->value, false};
    }
    add_value(parser, &closed->value);
}

static void close_document(tn_yaml *parser) {
    TN_ASSERT(parser->depth == 0);
    tn_reader *reader = parser->reader;
    parser->is_separable &=
        parser->event.data.document_end.implicit && reader->documents.count == 0;
    TN_EACH (const tn_node, root, reader->scratch.stack) {
        if (!(root->flags & (TN_NODE_MISSING | TN_NODE_NULL))) {
            TN_PUSH(reader->arena, reader->documents, *root);
        }
    }
    reader->scratch.stack.count = 0;
    parser->anchors.count = 0;
    tn_key_table_clear(&parser->anchor_names);
}

bool tn_yaml_handle_event(tn_yaml *parser) {
    const yaml_event_t *event = &parser->event;
    switch (event->type) {
    case YAML_SCALAR_EVENT: read_scalar(parser); return true;
    case YAML_ALIAS_EVENT: return read_alias(parser);
    case YAML_MAPPING_START_EVENT:
        return open_collection(parser, TN_MAP, event->data.mapping_start.anchor,
                               event->data.mapping_start.tag,
                               event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
    case YAML_SEQUENCE_START_EVENT:
        return open_collection(parser, TN_LIST, event->data.sequence_start.anchor,
                               event->data.sequence_start.tag,
                               event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT: close_collection(parser); return true;
    case YAML_DOCUMENT_END_EVENT: close_document(parser); return true;
    default: return event->type != YAML_STREAM_END_EVENT;
    }
}
