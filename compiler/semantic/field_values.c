#include "field_values.h"

#include "runtime/base/number.h"

static bool reject_node(const tn_scope *scope, const tn_node *node, const char *expected) {
    tn_report_expected(scope, node, expected);
    return false;
}

static bool read_number(const tn_scope *scope, const tn_node *node, double *number) {
    return (node->kind == TN_SCALAR && tn_parse_number(tn_get_node_text(node), number)) ||
           reject_node(scope, node, "a number");
}

bool tn_read_integer(const tn_scope *scope, const tn_node *node, int32_t *integer) {
    double number = 0;
    if (node->kind != TN_SCALAR || !tn_parse_number(tn_get_node_text(node), &number) ||
        number != floor(number)) {
        return reject_node(scope, node, "a whole number");
    }
    if (fabs(number) > INT32_MAX) {
        return reject_node(scope, node, "a whole number from -2147483647 to 2147483647");
    }
    *integer = (int32_t)number;
    return true;
}

uint32_t tn_read_numbers(const tn_scope *scope, const tn_node *node, double *numbers,
                         uint32_t min_count, uint32_t max_count, const char *expected) {
    size_t count = node->kind == TN_SCALAR
                       ? tn_parse_numbers(tn_get_node_text(node), numbers, max_count)
                   : node->kind == TN_LIST ? node->length
                                           : 0;
    if (count >= min_count && count <= max_count) {
        bool is_valid = true;
        for (uint32_t i = 0; node->kind == TN_LIST && i < count; i++) {
            is_valid &= read_number(scope, &node->children[i], &numbers[i]);
        }
        return is_valid ? (uint32_t)count : 0;
    }
    if (node->kind == TN_LIST && !tn_is_repeated(node)) {
        tn_error(scope->log, node->location, "expected %s, but this has %u%s", expected,
                 node->length,
                 node->length > max_count ? " (a decimal takes a point, not a comma)" : "");
    } else {
        tn_report_expected(scope, node, expected);
    }
    return 0;
}

static bool read_vector(const tn_scope *scope, const tn_node *node, tn_vec3 *vector) {
    double n[3] = {};
    bool is_read = tn_read_numbers(scope, node, n, 3, 3, "three numbers") > 0;
    *vector = (tn_vec3){n[0], n[1], n[2]};
    return is_read;
}

static bool read_rotation(const tn_scope *scope, const tn_node *node, tn_quat *rotation) {
    double n[4] = {};
    uint32_t count =
        tn_read_numbers(scope, node, n, 3, 4, "three angles, or the four numbers of a quaternion");
    if (count == 4 && n[0] == 0 && n[1] == 0 && n[2] == 0 && n[3] == 0) {
        tn_error(scope->log, node->location,
                 "a quaternion can't be all zeros; no rotation is [0, 0, 0, 1]");
        return false;
    }
    *rotation = count == 4 ? tn_quat_normalize((tn_quat){n[0], n[1], n[2], n[3]})
                           : tn_quat_from_degrees(n[0], n[1], n[2]);
    return count > 0;
}

static bool read_bool(const tn_scope *scope, const tn_node *node, int32_t *integer) {
    bool flag = false;
    bool is_read = node->kind == TN_SCALAR && tn_parse_bool(tn_get_node_text(node), &flag);
    *integer = flag;
    return is_read || reject_node(scope, node, "true or false");
}

static TN_NOINLINE bool reject_word(const tn_scope *scope, const tn_field *field,
                                    const tn_node *node) {
    tn_name_suggester nearest;
    tn_init_suggester(&nearest,
                      node->kind == TN_SCALAR ? tn_get_node_text(node) : tn_make_text(""));
    const char *all = "";
    for (const char *const *word = field->words; *word; word++) {
        tn_add_suggester_candidate(&nearest, *word);
        all = tn_arena_format(scope->arena, "%s%s%s", all,
                              word == field->words ? ""
                              : word[1]            ? ", "
                                                   : " or ",
                              *word);
    }
    if (!nearest.best) {
        return reject_node(scope, node, all);
    }
    tn_error(scope->log, node->location, "'%s' can't be '%.*s'%s%s%s", field->key,
             TN_QUOTED(tn_get_node_text(node)), TN_SUGGESTION(nearest.best));
    return false;
}

static bool read_word(const tn_scope *scope, const tn_field *field, const tn_node *node,
                      int32_t *index) {
    for (*index = 0; node->kind == TN_SCALAR && field->words[*index]; ++*index) {
        if (tn_matches_name(tn_text_trim(tn_get_node_text(node)), field->words[*index])) {
            return true;
        }
    }
    return reject_word(scope, field, node);
}

static uint32_t expect_concrete_item(const tn_scope *scope, tn_text name, tn_location location) {
    uint32_t definition = tn_expect_name(scope, scope->items, "item", name, location);
    if (definition != TENON_NONE && scope->item_tags[definition] >= scope->db->items.count) {
        tn_error(scope->log, location, "'%.*s' is abstract, so there can be no copy of it",
                 TN_QUOTED(name));
        return TENON_NONE;
    }
    return definition == TENON_NONE ? TENON_NONE : scope->item_tags[definition];
}

static bool read_name(const tn_scope *scope, const tn_node *node, tn_text *name) {
    if (!tn_expect_scalar(scope, node, "a name")) {
        return false;
    }
    *name = tn_text_trim(tn_get_node_text(node));
    return tn_expect_valid_name(scope, *name, node->location);
}

static bool read_single_value(const tn_scope *scope, const tn_field *field, tn_field_value *value) {
    const tn_node *node = value->node;
    tn_text name;
    switch (field->value_type) {
    case TN_FIELD_TEXT:
        value->text = tn_get_node_text(node);
        return tn_expect_scalar(scope, node, "text");
    case TN_FIELD_BOOL: return read_bool(scope, node, &value->integer);
    case TN_FIELD_INTEGER: return tn_read_integer(scope, node, &value->integer);
    case TN_FIELD_NUMBER: return read_number(scope, node, &value->number);
    case TN_FIELD_MASS: // The upper limit keeps every inertia finite.
        return read_number(scope, node, &value->number) &&
               ((value->number >= 0 && value->number <= 1e50) ||
                reject_node(scope, node, "a mass from 0 to 1e50"));
    case TN_FIELD_SCALE:
        return read_number(scope, node, &value->number) &&
               (value->number > 0 || reject_node(scope, node, "a scale above 0"));
    case TN_FIELD_WORD: return read_word(scope, field, node, &value->integer);
    case TN_FIELD_NAME: return read_name(scope, node, &value->text);
    case TN_FIELD_ITEM:
        value->item = read_name(scope, node, &name)
                          ? expect_concrete_item(scope, name, node->location)
                          : TENON_NONE;
        return value->item != TENON_NONE;
    case TN_FIELD_VECTOR: return read_vector(scope, node, &value->vector);
    case TN_FIELD_ROTATION: return read_rotation(scope, node, &value->rotation);
    default: return true;
    }
}

static bool read_ids(const tn_scope *scope, const tn_field *field, tn_field_value *value) {
    tn_located_names names = tn_read_names(scope, value->node);
    bool is_valid = true;
    TN_EACH (const tn_located_name, name, names) {
        uint32_t id = field->value_type == TN_FIELD_TAG
                          ? tn_expect_tag(scope, name->text, name->location)
                          : expect_concrete_item(scope, name->text, name->location);
        TN_PUSH(scope->arena, value->ids, id);
        is_valid &= id != TENON_NONE;
    }
    return is_valid;
}

bool tn_is_domain_reference(const tn_node *values) {
    for (uint32_t i = 0; values->kind == TN_MAP && i < values->length; i++) {
        const tn_node *entry = &values->children[i];
        if (tn_find_field(&TN_SHARING_SCHEMA, tn_get_node_key(entry)) != TENON_NONE) {
            return !tn_is_mapping(entry);
        }
    }
    return false;
}

static bool read_value_list(const tn_scope *scope, const tn_field *field, tn_field_value *value) {
    if (field->value_type == TN_FIELD_TAG || field->value_type == TN_FIELD_ITEM) {
        return read_ids(scope, field, value);
    }
    if (field->value_type == TN_FIELD_NAME) {
        value->names = tn_read_names(scope, value->node);
    } else if (field->value_type == TN_FIELD_MEMBERS && !tn_is_domain_reference(value->node)) {
        tn_nodes elements = tn_get_elements(value->node);
        TN_EACH (const tn_node, element, elements) {
            TN_PUSH(scope->arena, value->elements, element);
        }
    }
    return true;
}

const tn_field_value *tn_read_field_value(const tn_scope *scope, const tn_field *field,
                                          const tn_node *node) {
    if (!node) {
        return nullptr;
    }
    tn_field_value *value = tn_arena_allocate(scope->arena, sizeof *value);
    *value = (tn_field_value){.node = node, .rotation = {0, 0, 0, 0}}; // the union's largest member
    bool is_valid =
        tn_is_null(node) || field->cardinality >= TN_CARDINALITY_MAP ||
        (field->cardinality == TN_CARDINALITY_SINGLE ? read_single_value(scope, field, value)
                                                     : read_value_list(scope, field, value));
    return is_valid ? value : nullptr;
}

bool tn_read_field_values(const tn_scope *scope, const tn_node *map,
                          const tn_mapping_schema *schema, const tn_field_value **values) {
    TN_ASSERT(schema->count <= TN_MAX_FIELDS);
    const tn_node *fields[TN_MAX_FIELDS];
    bool is_valid = tn_read_fields(scope, map, schema, fields);
    for (uint32_t i = 0; i < schema->count; i++) {
        values[i] = fields[i] ? tn_read_field_value(scope, &schema->fields[i], fields[i]) : nullptr;
        is_valid = is_valid && (values[i] || !fields[i]);
    }
    return is_valid;
}

// Appends `later->array` to `merged->array`, with copy-on-write.
#define APPEND_ARRAY(arena, merged, later, array)                                                  \
    do {                                                                                           \
        if (!(merged)->is_merged) {                                                                \
            (merged)->array.data =                                                                 \
                tn_arena_copy(arena, (merged)->array.data,                                         \
                              (merged)->array.count * sizeof *(merged)->array.data);               \
            (merged)->array.capacity = (merged)->array.count;                                      \
        }                                                                                          \
        for (uint32_t i = 0; i < (later)->array.count; i++) {                                      \
            TN_PUSH(arena, (merged)->array, (later)->array.data[i]);                               \
        }                                                                                          \
    } while (false)

// Keeps the earlier node, which may be {of: stat}.
static const tn_field_value *append_values(tn_arena *arena, const tn_field *field,
                                           const tn_field_value *earlier,
                                           const tn_field_value *later) {
    tn_field_value *merged = tn_arena_copy(arena, earlier, sizeof *earlier);
    if (field->value_type == TN_FIELD_MEMBERS) {
        APPEND_ARRAY(arena, merged, later, elements);
    } else {
        APPEND_ARRAY(arena, merged, later, names);
    }
    merged->is_merged = true;
    return merged;
}

void tn_overlay_field_values(tn_arena *arena, const tn_mapping_schema *schema,
                             const tn_field_value **values, const tn_field_value *const *later) {
    for (uint32_t i = 0; i < schema->count; i++) {
        if (!later[i]) {
            continue;
        }
        bool appends = schema->fields[i].cardinality == TN_CARDINALITY_APPENDED_LIST && values[i] &&
                       !tn_is_domain_reference(later[i]->node);
        values[i] = tn_is_null(later[i]->node) ? nullptr
                    : appends ? append_values(arena, &schema->fields[i], values[i], later[i])
                              : later[i];
    }
}

tn_field_value *tn_copy_field_value(tn_arena *arena, const tn_field_value **value) {
    tn_field_value *copy = tn_arena_copy(arena, *value, sizeof *copy);
    *value = copy;
    return copy;
}

uint32_t tn_add_rotation(tn_builder *db, tn_quat rotation) {
    tn_vector vector = {{rotation.x + 0.0, rotation.y + 0.0, rotation.z + 0.0, rotation.w + 0.0}};
    return TN_INTERN(db, vectors, &vector);
}

uint32_t tn_add_field_string(const tn_scope *scope, const tn_field_value *value) {
    return tn_is_set(value) ? tn_add_string(scope->db, value->text) : 0;
}

uint32_t tn_add_field_tags(const tn_scope *scope, const tn_field_value *value) {
    if (!tn_is_set(value)) {
        return 0;
    }
    if (value->ids.count == 0) {
        // The tag that no item has is named "", and is appended on first use.
        tn_builder *db = scope->db;
        if (db->tags.count == 0 || db->tags.data[db->tags.count - 1] != 0) {
            TN_PUSH(db->arena, db->tags, 0);
        }
        uint32_t tag = db->items.count + db->tags.count - 1;
        return tn_add_set(db, TN_LIST_OF_TAGS, &tag, 1);
    }
    uint32_t *ids = tn_arena_copy(scope->arena, value->ids.data, value->ids.count * sizeof *ids);
    return tn_add_set(scope->db, TN_LIST_OF_TAGS, ids, value->ids.count);
}

// ---- Fields ----

#define DETAIL_NONE nullptr, nullptr
#define DETAIL_SCHEMA(name) &TN_##name##_SCHEMA, nullptr
#define DETAIL_WORDS(...)                                                                          \
    nullptr, (const char *const[]) {                                                               \
        __VA_ARGS__, nullptr                                                                       \
    }

#define FIELD(name, key, cardinality, value_type, detail, help)                                    \
    {key, sizeof(key) - 1, TN_CARDINALITY_##cardinality, TN_FIELD_##value_type, DETAIL_##detail,   \
     help},

#define DEFINE_SCHEMA(name, schema_name, noun)                                                     \
    static const tn_field name##_FIELDS[] = {TN_##name##_FIELDS(FIELD)};                           \
    static_assert(TN_##name##_FIELD_COUNT <= TN_MAX_FIELDS, "raise TN_MAX_FIELDS");                \
    const tn_mapping_schema TN_##name##_SCHEMA = {schema_name, noun, name##_FIELDS,                \
                                                  TN_##name##_FIELD_COUNT};

TN_SCHEMAS(DEFINE_SCHEMA)
