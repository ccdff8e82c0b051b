// Reads tree nodes as mappings, lists and names, independently of the source format. After
// reporting an error, each function returns an empty result or the valid subset.
#ifndef TN_COMPILER_SEMANTIC_NODES_H
#define TN_COMPILER_SEMANTIC_NODES_H

#include "compiler/expression/scope.h"
#include "fields.h"

typedef struct tn_nodes {
    const tn_node *data;
    uint32_t count;
} tn_nodes;

static inline bool tn_is_null(const tn_node *node) {
    return node && (node->flags & TN_NODE_NULL);
}

static inline bool tn_is_given(const tn_node *node) {
    return node && !(node->flags & TN_NODE_NULL);
}

// Returns the location for a diagnostic about a whole entry: that of its key, if it has one.
static inline tn_location tn_get_node_location(const tn_node *node) {
    return node->key ? node->key_location : node->location;
}

// Returns whether `node` is the list of entries of a key that a KeyValues block repeats.
static inline bool tn_is_repeated(const tn_node *node) {
    return node->kind == TN_LIST && node->length > 1 && node->children->key;
}

void tn_report_duplicate(const tn_scope *scope, tn_text name, tn_location first,
                         tn_location second);

// Reports that `node` is not `expected`. Empty and repeated keys get specific messages.
void tn_report_expected(const tn_scope *scope, const tn_node *node, const char *expected);

bool tn_expect_scalar(const tn_scope *scope, const tn_node *node, const char *expected);

// In KeyValues, an empty string is an empty mapping too.
bool tn_is_mapping(const tn_node *node);

// Returns the entries of `map` as written, including duplicate keys.
tn_nodes tn_get_raw_entries(const tn_scope *scope, const tn_node *map, const char *expected);

// Returns the entries of `map`, which may be nullptr or null, with each key once. If all entries of
// a repeated key except the last are conditional, the result holds the first, and tn_get_elements
// returns them all.
tn_nodes tn_get_entries(const tn_scope *scope, const tn_node *map, const char *expected);

// Returns the index of the field named `key`, or TENON_NONE.
uint32_t tn_find_field(const tn_mapping_schema *schema, tn_text key);
uint32_t tn_expect_field(const tn_scope *scope, const tn_mapping_schema *schema, tn_text key,
                         tn_location location);

// Sets `fields[i]` to the entry for field i of `schema`, or to nullptr. Returns false if `map` is
// not a mapping or has an unknown key.
bool tn_read_fields(const tn_scope *scope, const tn_node *map, const tn_mapping_schema *schema,
                    const tn_node **fields);

// Returns the elements of a list; any other value is one element. `node` may be nullptr or null.
tn_nodes tn_get_elements(const tn_node *node);

// Returns whether `name` is valid, and reports an error if not.
bool tn_expect_valid_name(const tn_scope *scope, tn_text name, tn_location location);

typedef struct tn_located_name {
    tn_text text;
    tn_location location;
} tn_located_name;

typedef TN_ARRAY(tn_located_name) tn_located_names;

// Returns the valid names in a list or a comma-separated string. `node` may be nullptr or null.
tn_located_names tn_read_names(const tn_scope *scope, const tn_node *node);

#endif
