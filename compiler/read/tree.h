// The tree that every reader produces: ordered keys and untyped scalars, with source locations.
#ifndef TN_COMPILER_READ_TREE_H
#define TN_COMPILER_READ_TREE_H

#include "compiler/base/source.h"

constexpr int TN_MAX_NESTING = 128;

typedef enum tn_node_kind {
    TN_SCALAR,
    TN_LIST,
    TN_MAP // its children have keys, which may repeat
} tn_node_kind;

enum {
    // A scalar that means "remove": YAML's unquoted null or ~, or KeyValues' "null".
    TN_NODE_NULL = 1,
    // A YAML key with no value. Its text is empty, and it is not a null.
    TN_NODE_MISSING = 2,
    // From KeyValues or a .qc, where a list is a repeated key and "" is an empty list.
    TN_NODE_KEYVALUES = 4,
    // The "set" of a .qc modifier that names no operation. On a flags stat it means "add".
    TN_NODE_IMPLIED = 8,
    // Generated from a .qc's commands. A pack's `import` converts its numbers, its path is already
    // resolved, and a point that it names may be undefined.
    TN_NODE_IMPORTED = 16,
    // A KeyValues entry whose condition is true. Entries with a false condition are omitted.
    TN_NODE_CONDITIONAL = 32,
    // Set on a conditional entry whose key repeats later in the block, when its entries are listed.
    TN_NODE_HAS_FALLBACKS = 64
};

// A large catalog has millions of nodes, so a key and its value share 32 bytes. Nodes are immutable
// after reading, and children may be shared. Neither `key` nor `text` is NUL-terminated.
typedef struct tn_node {
    const char *key; // nullptr unless the parent is a map
    union {
        const char *text;
        const struct tn_node *children;
    };
    uint32_t length; // of the text, or the number of children
    tn_location key_location;
    tn_location location; // of the value's first character, which may be a quote
    uint16_t key_length;
    uint8_t kind;
    uint8_t flags;
} tn_node;

static inline tn_text tn_get_node_key(const tn_node *node) {
    return (tn_text){node->key, node->key_length};
}

// `node` must be a scalar. The result's `data` is never nullptr.
static inline tn_text tn_get_node_text(const tn_node *node) {
    return (tn_text){node->text, node->length};
}

// For a list or a map, whose `children` is never nullptr.
#define TN_EACH_CHILD(child, node)                                                                 \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration can't be bracketed */             \
    for (const tn_node *child = (node)->children; (child) != (node)->children + (node)->length;    \
         (child)++)

// Returns the source location of byte `offset` of `scalar`, accounting for quotes, escapes, folding
// and block indentation. Takes time linear in `offset`, so it is meant for diagnostics.
tn_location tn_get_scalar_location(const tn_sources *sources, const tn_node *scalar, size_t offset);

// A pair of corresponding offsets, from which a scan of a scalar can resume.
typedef struct tn_scalar_checkpoint {
    uint32_t text_offset;
    uint32_t source_offset;
} tn_scalar_checkpoint;

// Returns checkpoints at regular intervals of `scalar`, so that many look-ups take linear time.
const tn_scalar_checkpoint *tn_make_scalar_map(tn_arena *arena, const tn_sources *sources,
                                               const tn_node *scalar);

// Like tn_get_scalar_location, but resumes from a checkpoint in `map`, which may be nullptr.
tn_location tn_get_mapped_location(const tn_sources *sources, const tn_node *scalar,
                                   const tn_scalar_checkpoint *map, size_t offset);

#endif
