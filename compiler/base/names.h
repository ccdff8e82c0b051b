// A trie of names and of their reversals, which finds the nearest name by edit distance without a
// linear scan. With a scan, n misspelt references among n names would take quadratic time.
#ifndef TN_COMPILER_BASE_NAMES_H
#define TN_COMPILER_BASE_NAMES_H

#include "hash_index.h"
#include "runtime/base/name.h"

typedef struct tn_trie_node {
    uint32_t first_child; // children are contiguous, with a capacity of the next power of two
    uint32_t name;        // the one that ends here, or TENON_NONE
    uint16_t child_count;
    char byte;
} tn_trie_node;

// Zero it and set `arena` to start.
typedef struct tn_trie {
    tn_arena *arena;
    TN_ARRAY(tn_trie_node) nodes; // the first two are the roots: forwards, then backwards
    uint32_t name_count;
    tn_edit_distance_row *rows; // scratch: one for each depth
    uint64_t steps;             // how many nodes all searches have looked at
} tn_trie;

// Names are numbered as they are added, and must differ.
void tn_trie_add(tn_trie *trie, tn_text name);

// Returns the first name with the least edit distance to `query`, if that is below `limit`; or
// TENON_NONE.
uint32_t tn_find_nearest_in_trie(tn_trie *trie, const tn_name *query, size_t limit);

// ---- Names ----
// A set of names, numbered as they were added and found by any spelling: one that folds to the
// same, in any Unicode normal form.

typedef struct tn_named {
    const char *name; // folded
    uint32_t length;
    uint32_t location; // where it was first given
} tn_named;

// A zeroed one is empty.
typedef struct tn_names {
    TN_ARRAY(tn_named) list;
    tn_index index;
    tn_trie *trie; // for suggestions among many names; filled at the first request
} tn_names;

// Ignores the differences that folding removes, so `spelling` need not be folded.
uint32_t tn_hash_spelling(tn_text spelling);

// Whether they fold to the same. It starts from the end, where names most often differ.
static inline bool tn_are_spellings_equal(tn_text a, tn_text b) {
    size_t at = a.length;
    while (a.length == b.length && at > 0 &&
           tn_fold_char(a.data[at - 1]) == tn_fold_char(b.data[at - 1])) {
        at--;
    }
    return at == 0 && a.length == b.length;
}

// tn_matches_name, for a `name` that may be in another Unicode normal form.
bool tn_is_same_name(tn_text spelling, const char *name);

// TENON_NONE if it is not there.
uint32_t tn_names_find(const tn_names *names, tn_text spelling);

// Gives its number, whether or not it was there already.
uint32_t tn_names_add(tn_arena *arena, tn_names *names, tn_text spelling, uint32_t location);

static inline tn_text tn_get_name_text(const tn_names *names, uint32_t id) {
    return (tn_text){names->list.data[id].name, names->list.data[id].length};
}

// Offers each name to `nearest`, in order; in a large set, only those within three edits. This call
// and the next are not thread-safe.
void tn_names_offer(const tn_names *names, tn_name_suggester *nearest);

// Returns the name that is nearest to `spelling` by edit distance, or nullptr.
const char *tn_find_nearest_name(const tn_names *names, tn_text spelling);

// Sorts numbers of names by the names' bytes.
void tn_names_sort(tn_arena *arena, const tn_names *names, uint32_t *ids, uint32_t count);

// Returns `spelling` in the form in which names are stored and shown.
const char *tn_copy_folded_name(tn_arena *arena, tn_text spelling);

// ---- Key table ----
// A map from text to a number, for the keys, anchors and paths that readers look up. Unlike a set
// of names, it keeps no copy of the text.

#define TN_NO_KEY TENON_NONE

typedef struct tn_key_entry {
    tn_text key;
    uint32_t value;
} tn_key_entry;

// Zeroed, it is empty, and keys match as names do: whatever their case, and ' ', '-' or '_'.
typedef struct tn_key_table {
    bool is_exact; // keys match byte for byte instead
    TN_ARRAY(tn_key_entry) entries;
    tn_index index;
} tn_key_table;

// The key's value, or TN_NO_KEY.
uint32_t tn_key_get(const tn_key_table *table, tn_text key);

// Adds a key, whose text must last, or replaces its value.
void tn_key_set(tn_key_table *table, tn_arena *arena, tn_text key, uint32_t value);

void tn_key_table_clear(tn_key_table *table);

// ---- Unicode ----
// Unicode normalization of names: `é` may be one code point, or `e` and a combining accent.

typedef enum tn_normal_form {
    TN_NFC, // composed
    TN_NFD  // decomposed
} tn_normal_form;

// Holds any normal form of a name.
typedef struct tn_normal_buffer {
    int32_t code_points[4 * TENON_MAX_NAME];
} tn_normal_buffer;

static inline bool tn_is_ascii(tn_text text) {
    uint8_t bits = 0;
    for (size_t i = 0; i < text.length; i++) {
        bits |= (uint8_t)text.data[i];
    }
    return bits < 0x80;
}

// The result is in `buffer`. Text that is not UTF-8, or too long for a name, is returned as it is.
tn_text tn_normalize_unicode(tn_text text, tn_normal_form form, tn_normal_buffer *buffer);

#endif
