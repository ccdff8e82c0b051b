// The representation of an assembly, and the splice that changes its structure. The attachment
// rules are in attach_rules.h.
#ifndef TN_ASSEMBLY_TREE_H
#define TN_ASSEMBLY_TREE_H

#include "../database/heap.h"
#include "../include/tenon/assembly.h"

// Parts are stored in preorder, so `item`, `point` and `depth` determine the other fields.
typedef struct tn_part {
    uint32_t item;
    uint16_t parent; // the root's is 0
    uint16_t host;
    uint16_t end;
    // Element i of a permutation, unrelated to this part: the index of the part of rank i. The
    // order is by depth, item name and preorder. It breaks ties between `set`s, and makes sums
    // bit-identical whichever points the parts are in.
    uint16_t part_at_rank;
    uint8_t point;
    uint8_t depth;
    uint8_t point_flags; // of the point that holds it
    uint8_t marks;       // used only by the parser
} tn_part;

typedef struct tn_instance_value {
    // The part, then 16 bits of the stat's rank by name: the order of canonical text.
    uint32_t key;
    uint32_t stat;
    double value;
} tn_instance_value;

static inline uint32_t tn_make_instance_key(uint32_t part, uint32_t name_rank) {
    return part << 16 | name_rank;
}

static inline uint32_t tn_get_instance_part(const tn_instance_value *instance_value) {
    return instance_value->key >> 16;
}

struct tenon_assembly {
    tn_memory memory;
    TN_ARRAY(tn_instance_value) instance_values; // in order of key
    tn_heap heap;                                // their sets and texts; also holds the database
    uint32_t entry_count;                        // the number of entries that resolving gathers
    TN_ARRAY(tn_part) parts;
    // Inline storage for `parts`, which makes a typical weapon one allocation.
    tn_part inline_parts[8];
};

bool tn_grow_parts(tenon_assembly *assembly, size_t required_count);

static inline bool tn_reserve_parts(tenon_assembly *assembly, size_t required_count) {
    return TN_LIKELY(required_count <= assembly->parts.capacity) ||
           tn_grow_parts(assembly, required_count);
}

static inline const tenon_db *tn_get_assembly_db(const tenon_assembly *assembly) {
    return assembly->heap.db;
}

static inline tenon_status tn_check_part_id(const tenon_assembly *assembly, uint32_t part) {
    uint32_t count = assembly->parts.count;
    return part < count ? TENON_OK : count == 0 ? TENON_EMPTY : TENON_BAD_ID;
}

// The assembly must not move afterwards.
void tn_assembly_init(tenon_assembly *assembly, const tenon_db *db, const tn_memory *memory);
void tn_assembly_release(tenon_assembly *assembly);

// Copying is this function, which can fail, followed by tn_assembly_assign, which can't.
static inline bool tn_assembly_reserve(tenon_assembly *assembly, const tenon_assembly *source) {
    return tn_reserve_parts(assembly, source->parts.count) &&
           TN_RESERVE(&assembly->memory, assembly->instance_values,
                      source->instance_values.count) &&
           TN_RESERVE(&assembly->memory, assembly->heap.words, source->heap.words.count);
}

void tn_assembly_assign(tenon_assembly *assembly, const tenon_assembly *source);

// A stack-allocated assembly for atomic edits. It allocates only if it outgrows its inline arrays.
typedef struct tn_scratch_assembly {
    tenon_assembly assembly;
    tn_memory fallback_memory;
    tn_part parts[32];
    tn_instance_value instance_values[16];
    uint32_t words[64];
} tn_scratch_assembly;

void tn_begin_scratch_assembly(tn_scratch_assembly *scratch, const tenon_assembly *like);

// If `status` is TENON_OK, copies `scratch` into `target`. Always releases `scratch`.
tenon_status tn_commit_scratch_assembly(tn_scratch_assembly *scratch, tenon_status status,
                                        tenon_assembly *target, tenon_error *error);

// A view of a part and its descendants.
typedef struct tn_subtree {
    const tn_part *parts;
    uint32_t count;
    const tenon_assembly *source; // the owner of `parts`; NULL for a default subtree
} tn_subtree;

static inline tn_subtree tn_get_subtree(const tenon_assembly *assembly, uint32_t part) {
    return (tn_subtree){&assembly->parts.data[part], assembly->parts.data[part].end - part,
                        assembly};
}

// Returns the index of the subtree's root in its source, to which its part indices are relative.
static inline uint32_t tn_get_subtree_start(tn_subtree subtree) {
    return subtree.source ? (uint32_t)(subtree.parts - subtree.source->parts.data) : 0;
}

// A point of a part, and the range of parts that it holds. A zeroed site is the root position of an
// empty assembly.
typedef struct tn_site {
    const tn_joint_rule *rule;
    uint32_t part;
    uint32_t point;
    uint32_t first;
    uint32_t end; // equals `first` if the point is empty
} tn_site;

// Returns `part` itself if it has no child.
static inline uint32_t tn_find_last_child(const tenon_assembly *assembly, uint32_t part) {
    const tn_part *parts = assembly->parts.data;
    uint32_t last = parts[part].end - 1u;
    while (last != part && parts[last].parent != part) {
        last = parts[last].parent;
    }
    return last;
}

tn_site tn_get_site(const tenon_assembly *assembly, uint32_t part, uint32_t point);

// Iterates over all points in preorder, starting from a zeroed `site`. Returns false at the end.
bool tn_advance_site(const tenon_assembly *assembly, tn_site *site);

// Replaces the contents of `site` by `subtree`, which may be empty and must not be part of
// `assembly`. Returns false, with nothing changed, when out of memory.
bool tn_splice_subtree(tenon_assembly *assembly, const tn_site *site, tn_subtree subtree);

// Recomputes the ranks and `entry_count`. It must follow the last splice of an edit.
void tn_assembly_finalize(tenon_assembly *assembly);

// Returns the index of the first instance value whose key is at least `key`.
uint32_t tn_find_instance_lower_bound(const tenon_assembly *assembly, uint32_t key);

// Returns NULL if `part` has no instance value for `stat`.
const tn_instance_value *tn_find_instance_value(const tenon_assembly *assembly, uint32_t part,
                                                uint32_t stat);

// Takes ownership of `value`, which must be in the assembly's heap. When out of memory, frees it
// and returns false.
bool tn_put_instance_value(tenon_assembly *assembly, uint32_t part, uint32_t stat, double value);

void tn_remove_instance_values(tenon_assembly *assembly, uint32_t first, uint32_t end);

// ---- Assembly text, and paths such as "barrel.muzzle", which name a point or part in it ----

// Writes the path from `from` to its descendant `part`; nothing if they are equal.
void tn_write_path(tn_writer *writer, const tenon_assembly *assembly, uint32_t from, uint32_t part);
void tn_write_site_path(tn_writer *writer, const tenon_assembly *assembly, const tn_site *site);

// Writes "'rifle'" for the root, and otherwise the form "'scope' at 'rail1'".
void tn_write_part(tn_writer *writer, const tenon_assembly *assembly, uint32_t part);

// A path or list for use in an error message; longer text is truncated.
typedef struct tn_message_fragment {
    char text[200];
} tn_message_fragment;

tn_message_fragment tn_format_site(const tenon_assembly *assembly, const tn_site *site);
tn_message_fragment tn_format_part(const tenon_assembly *assembly, uint32_t part);

// Finds the point at `path`, which may hold no part.
tenon_status tn_find_site(const tenon_assembly *assembly, tn_text path, tn_site *site,
                          tenon_error *error);
tenon_status tn_find_part(const tenon_assembly *assembly, tn_text path, uint32_t *part,
                          tenon_error *error);

// ---- The length limit ----

// Whether `size` bytes of text and flags values justify measuring the canonical text. Below this
// threshold the check is skipped, and tenon_assembly_format alone enforces the limit.
static inline bool tn_is_large_heap(size_t size) {
    return size > TENON_MAX_TEXT_LENGTH / 32;
}

static inline size_t tn_get_heap_size(const tenon_assembly *assembly) {
    return assembly->heap.words.count * sizeof(uint32_t);
}

// Returns TENON_PAST_LIMIT, with a message that states the limit.
tenon_status tn_report_text_too_long(tenon_error *error);

// Fails if the canonical text of `assembly` is longer than TENON_MAX_TEXT_LENGTH.
tenon_status tn_check_text_length(const tenon_assembly *assembly, tenon_error *error);

// As tenon_assembly_parse, and sets `is_explicit[part]` if `text` names that part or something on
// it, as opposed to an implicit default part.
tenon_status tn_parse_assembly_with_explicit_flags(tenon_assembly *assembly, const char *text,
                                                   bool is_explicit[TENON_MAX_PARTS],
                                                   tenon_error *error);

#endif
