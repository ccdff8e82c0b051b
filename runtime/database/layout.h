// The database sections for effects and bytecode. layout.h explains the field comments.
#ifndef TN_DATABASE_LAYOUT_H
#define TN_DATABASE_LAYOUT_H

#include "../geometry/mass.h"
#include "../include/tenon/base.h"
#include "script_code.h"

typedef struct tn_effect {
    uint32_t name;      // string
    uint32_t asset;     // string
    uint32_t condition; // program, or none
    uint32_t params;    // list
    // The remaining fields describe its script. Routines are stored in order of effect.
    uint32_t first_routine;
    uint32_t routine_count;
    uint32_t value_count; // the doubles that a running copy holds: parameters, then variables
    uint32_t states;      // list of strings
    uint32_t pack;        // strings: where the script was written
    uint32_t file;
    uint32_t can_spawn;
    uint32_t variables; // script variable, or none: the first of those at the top
    uint32_t first_resume_point;
    uint32_t resume_point_count;
    uint64_t fingerprint; // of the script's tokens, for diffs and snapshots; 0 if it has none
} tn_effect;

typedef struct tn_param {
    uint32_t name; // string
    uint32_t program;
    uint32_t type;
    uint32_t domain;
    uint32_t vec_programs[2]; // for a vec, y and z; otherwise 0
    uint32_t slot;            // its offset in the effect's values
} tn_param;

typedef enum tn_trigger {
    TN_ON_CALL, // it is a function
    TN_ON_EVENT,
    TN_ON_START,
    TN_ON_ENTER,
    TN_ON_LEAVE
} tn_trigger;

// A handler or a function. Routines are contiguous in the script code.
//
// There is no recursion, so a coroutine has one flat register file: a function's registers are
// above those of its callees, and a handler's above all functions'.
typedef struct tn_routine {
    uint32_t first;
    uint32_t count;
    uint32_t event;         // its expected arguments; none unless TN_ON_EVENT
    uint8_t trigger;        // tn_trigger
    uint8_t state;          // counting from 1; 0 for a handler outside any
    uint8_t first_argument; // register
    uint8_t register_count;
} tn_routine;

// An event signature, as a handler declares it or an instruction passes it.
typedef struct tn_event {
    uint32_t name;   // string
    uint32_t effect; // for a spawn; or none
    uint32_t first_argument;
    uint16_t argument_count;
    uint16_t width; // the registers that they take
} tn_event;

typedef struct tn_argument {
    uint32_t name; // string
    uint32_t type;
    uint32_t domain;
} tn_argument;

// A node of a linked list of the values that a snapshot saves by name. Lists share their tails.
typedef struct tn_script_variable {
    uint32_t name; // string
    uint32_t type;
    uint32_t domain;
    uint32_t index; // its register, or its slot among the effect's values; checked where it is used
    uint32_t next;  // an earlier script variable, or none
} tn_script_variable;

// Follows each wait, and each call of a function that can wait. An effect's are in order of
// instruction.
typedef struct tn_resume_point {
    uint32_t instruction;
    uint32_t token_index; // in the script, of `wait`, `yield` or the function's name
    uint32_t variables;   // script variable, or none: the first of those that are live
    // Element i of a permutation, unrelated to this point: the effect's i-th point by
    // `token_index`.
    uint32_t sorted_index;
} tn_resume_point;

// The source line of the script code from instruction `first` on. --strip omits these.
typedef struct tn_script_line {
    uint32_t first;
    uint32_t line;
} tn_script_line;

#define TN_CODE_SECTIONS(X)                                                                        \
    X(effects, tn_effect)                                                                          \
    X(params, tn_param)                                                                            \
    X(programs, tn_program)                                                                        \
    X(code, tn_instruction)                                                                        \
    X(routines, tn_routine)                                                                        \
    X(script_code, tn_instruction)                                                                 \
    X(events, tn_event)                                                                            \
    X(arguments, tn_argument)                                                                      \
    X(event_names, uint32_t) /* strings, in order of text: handlers' events and arguments */       \
    X(script_variables, tn_script_variable)                                                        \
    X(resume_points, tn_resume_point)                                                              \
    X(script_lines, tn_script_line)

// ---- Shape layout ----
// The database sections for shapes. layout.h explains the field comments. Every length already
// includes the item's `scale`.

// Per item, including pieces that are hidden or conditional.
enum {
    TN_MAX_ITEM_PIECES = 1024
};

// An item's shape. Record 0 is all zeros: no pieces, mass or model.
typedef struct tn_shape {
    double point_mass;           // the mass that no piece carries
    tn_vec3 point_mass_position; // in the item's space
    uint32_t first_piece;
    uint32_t piece_count;
    uint32_t model; // string
    uint32_t unused;
} tn_shape;

// A point `p` of the hull is at rotation * p + at, in the item's space.
typedef struct tn_piece {
    tn_mass mass; // in the item's space, not the hull's
    tn_vec3 at;
    uint32_t rotation; // vector: a unit quaternion; or none for the identity
    uint32_t hull;
    uint32_t point;     // the position among the item's points of the one that hides it, or none
    uint32_t condition; // program, or none
} tn_piece;

#define TN_SHAPE_SECTIONS(X)                                                                       \
    X(shapes, tn_shape)                                                                            \
    X(pieces, tn_piece)                                                                            \
    X(hulls, uint32_t)      /* where each starts in hull_words: where the one before it ends */    \
    X(hull_words, uint64_t) /* each a tn_cooked, then its tn_true_solid */                         \
    X(vertex_cap, uint32_t) /* one number: only an inner hull has more vertices */

// ---- Layout ----
// The database file format, shared by the compiler and the runtime; see also tenon-database(5).
//
// A field's comment gives its referent: "string" is an offset into the strings, "list" an offset
// into the lists, and anything else an index into that section. "Or none" allows TENON_NONE. No
// record has implicit padding.

#define TN_MAGIC "\x89TENON\r\n"
#define TN_FORMAT_VERSION 2u

enum {
    TN_MAX_ITEMS = 4000000,
    TN_MAX_STATS = 16384,   // and `effects`
    TN_MAX_ENTRIES = 16384, // an item's base values, and its modifiers
    TN_MAX_JOINTS = 256,    // an item's points, and its mounts

    // The built-in stat `effects`, and the domain of its members.
    TN_EFFECTS_STAT = 0,
    TN_EFFECTS_DOMAIN = 0
};

// ---- Lists ----
//
// A list is a head word followed by its elements. No element has the head mark, so the verifier
// checks each list once, and each reference to a list in constant time.

#define TN_HEAD_MARK 0xE0000000u

typedef enum tn_list_kind {
    TN_LIST_OF_STRINGS,
    TN_LIST_OF_VALUES,
    TN_LIST_OF_MEMBERS, // ascending: a value of type flags
    TN_LIST_OF_TAGS,    // ascending
    TN_LIST_OF_JOINTS,
    TN_LIST_OF_PROGRAMS,
    TN_LIST_OF_STATS,
    TN_LIST_OF_ROLLS,
    TN_LIST_OF_PARAMS,
    TN_LIST_KIND_COUNT
} tn_list_kind;

// The head is the mark, 5 bits of kind and 24 of count. Offset 0 is the empty list of every kind.
#define TN_MAX_LIST 0xFFFFFFu

static inline uint32_t tn_encode_list_head(tn_list_kind kind, uint32_t count) {
    return TN_HEAD_MARK | (uint32_t)kind << 24 | count;
}

// ---- Entries ----
//
// An item's bases and modifiers are each a run of one-word entries: 3 bits of kind, a value offset
// and a stat. The stat uses as few bits as the database needs. The offset uses the rest, and is
// relative to the run's window into the values. Every entry is in bounds from every window, so the
// verifier range-checks the whole section without walking the runs.

typedef struct tn_span {
    uint32_t first;
    uint16_t count;
    uint16_t window; // in steps of TN_WINDOW_STEP values
} tn_span;

typedef enum tn_entry_kind {
    // A constant base, or an unconditional constant modifier of a number that targets the host.
    TN_ENTRY_SET,
    TN_ENTRY_ADD,
    TN_ENTRY_SUBTRACT,
    TN_ENTRY_PERCENT,
    TN_ENTRY_MULTIPLY,
    TN_ENTRY_BONUS,
    // Anything else. The value is the index of a program (for a base) or of a tn_modifier.
    TN_ENTRY_INDIRECT
} tn_entry_kind;

enum {
    TN_ENTRY_KIND_SHIFT = 29,
    TN_WINDOW_STEP = 4096,
    TN_MAX_WINDOWS = 1 << 14
};

static inline uint32_t tn_count_stat_bits(uint32_t stat_count) {
    uint32_t bits = 0;
    while (((uint64_t)1 << bits) < stat_count) {
        bits++;
    }
    return bits;
}

// ---- Records ----

typedef struct tn_item {
    uint32_t name;     // string
    uint32_t tags;     // list
    tn_span bases;     // entries, in order of stat
    tn_span modifiers; // entries, as declared
    tn_span points;    // of the points, which need no window
    uint32_t traits;
} tn_item;

// The item fields that are deduplicated, because many items share them.
typedef struct tn_traits {
    uint32_t label;        // string
    uint32_t description;  // string
    uint32_t mounts;       // list of joints
    uint32_t conflicts;    // list of tags
    uint32_t requirements; // list of programs: its `requires`
    uint32_t active;       // program, or none
    uint32_t rolls;        // list
    uint32_t is_unique;
    uint32_t shape; // 0 is that of an item with no pieces, mass or model
} tn_traits;

// A point or a mount. Positions vary far more than rules do, so they are stored apart.
typedef struct tn_joint {
    uint32_t rule;
    uint32_t at[3]; // values
} tn_joint;

enum {
    TN_JOINT_LOCKED = 1,
    TN_JOINT_REQUIRED = 2,
    TN_JOINT_EQUIP = 4,
    TN_JOINT_REPLACES = 8,
    TN_JOINT_REPEATS = 16 // made by the same `count` as the point before it
};

typedef struct tn_joint_rule {
    uint32_t name;         // string
    uint32_t kind;         // string; equal kinds have equal offsets
    uint32_t tags;         // list: `accepts` or `onto`
    uint32_t default_item; // or none
    uint32_t formerly;     // list of strings
    uint32_t rotation;     // vector
    uint32_t flags;
} tn_joint_rule;

typedef struct tn_vector {
    double data[4];
} tn_vector;

typedef struct tn_modifier {
    double constant;    // its value, where it has neither program nor factors
    uint32_t program;   // or none
    uint32_t condition; // program, or none
    uint32_t only;      // list of tags
    uint32_t stack;     // or none
    int32_t priority;
    uint32_t factors;      // vector, or none: a color's three factors
    uint32_t factors_text; // string
    uint8_t op;            // tenon_op
    uint8_t target;        // tenon_target
    // The equivalent entry kind, ignoring `target` and `only`; or TN_ENTRY_INDIRECT.
    uint8_t constant_kind;
    uint8_t unused;
} tn_modifier;

// The fields that every read of a stat needs.
typedef struct tn_stat {
    double default_value; // its `default`
    double min;           // infinite where there is none, or a program
    double max;
    uint32_t formula;               // program, or none
    uint16_t type;                  // tenon_type
    uint16_t needs_full_evaluation; // unless a number with no formula, rounding or computed limit
} tn_stat;

typedef enum tn_fuse_mode {
    TN_FUSE_NONE,
    TN_FUSE_SUM,
    TN_FUSE_MEAN,
    TN_FUSE_MIN,
    TN_FUSE_MAX,
    TN_FUSE_UNION
} tn_fuse_mode;

// The remaining fields of a stat, at the same index.
typedef struct tn_stat_traits {
    double step;
    uint32_t name; // strings
    uint32_t label;
    uint32_t unit;
    uint32_t domain;      // 0 unless it is a choice or flags
    uint32_t min_program; // or none
    uint32_t max_program; // or none
    uint32_t dependents;  // list of stats: those whose formula reads it from the same part
    uint8_t rounding;     // tn_rounding
    uint8_t fuse_mode;    // tn_fuse_mode
    int8_t better;
    uint8_t is_state;
    uint16_t name_rank; // its position among the stats in order of name
    uint16_t unused[3];
} tn_stat_traits;

typedef struct tn_variable {
    double min; // infinite where there is none
    double max;
    uint32_t name; // string
    uint32_t type;
    uint32_t domain;
    uint32_t unused;
} tn_variable;

typedef struct tn_stack {
    uint32_t name;    // string
    uint32_t weights; // list of values
} tn_stack;

// See tn_get_roll_value.
typedef struct tn_roll {
    uint32_t stat;
    uint32_t low; // values: the lowest and highest that it draws
    uint32_t high;
    uint32_t step; // value: 0 if it is continuous
} tn_roll;

typedef struct tn_recipe {
    uint32_t name;   // string
    uint32_t inputs; // list of tags, with repeats
    uint32_t makes;  // item
    uint32_t count;
    uint32_t condition; // program, or none
    int32_t priority;
} tn_recipe;

// Lists that belong to the database as a whole. There is one of these.
typedef struct tn_globals {
    uint32_t fused_stats; // list of stats: those with `fuse`
    // List of stats: formulas that can be relevant even if none of the part's own stats is.
    uint32_t nonlocal_formulas;
    uint32_t merging_kinds; // list of strings, ascending: the kinds of points that are not `equip`
    uint32_t name_seed[2];  // the 64-bit seed of the name table's hashes; any value is valid
} tn_globals;

// ---- Names ----
//
// One hash table, with linear probing, finds every name. A slot is 0 or holds 8 bits of the hash
// and 24 of index + 1: first come the items, and then these symbols.

typedef struct tn_symbol {
    uint32_t name;  // string
    uint32_t scope; // a tenon_name_kind, or TN_MEMBER_SCOPE + domain; it seeds the hash
    uint32_t id;
} tn_symbol;

#define TN_MEMBER_SCOPE 16u
#define TN_SLOT_INDEX_MASK 0xFFFFFFu

static inline uint32_t tn_get_first_name_slot(uint64_t hash, uint32_t slot_count) {
    return (uint32_t)((hash >> 32) * slot_count >> 32);
}

static inline uint32_t tn_get_name_slot_tag(uint64_t hash) {
    return (uint32_t)hash & ~TN_SLOT_INDEX_MASK;
}

// ---- Source locations, which --strip omits ----
//
// A location is a line number in the concatenation of all files. The section holds one per stat;
// then the start of each item's run; then the runs: the locations of the item, its bases and its
// modifiers.

typedef struct tn_file {
    uint32_t pack; // string
    uint32_t path; // string
    uint32_t first_location;
} tn_file;

// ---- The file ----

#define TN_SECTIONS(X)                                                                             \
    X(strings, char) /* each ends in a NUL; offset 0 is "" */                                      \
    X(values, double)                                                                              \
    X(vectors, tn_vector)                                                                          \
    X(lists, uint32_t)                                                                             \
    X(base_entries, uint32_t)                                                                      \
    X(modifier_entries, uint32_t)                                                                  \
    X(modifiers, tn_modifier)                                                                      \
    X(items, tn_item) /* in order of name */                                                       \
    X(traits, tn_traits)                                                                           \
    X(points, uint32_t) /* joints */                                                               \
    X(joints, tn_joint)                                                                            \
    X(joint_rules, tn_joint_rule)                                                                  \
    X(rolls, tn_roll)                                                                              \
    X(tags, uint32_t) /* names of the tags that are no item's; their ids follow the items' */      \
    X(stats, tn_stat)                                                                              \
    X(stat_traits, tn_stat_traits)                                                                 \
    X(variables, tn_variable)                                                                      \
    X(variable_defaults, double)                                                                   \
    X(domains, uint32_t) /* lists of strings: the members of each choice or flags */               \
    X(stacks, tn_stack)                                                                            \
    X(recipes, tn_recipe)                                                                          \
    TN_CODE_SECTIONS(X)                                                                            \
    TN_SHAPE_SECTIONS(X)                                                                           \
    X(globals, tn_globals)                                                                         \
    X(name_slots, uint32_t)                                                                        \
    X(symbols, tn_symbol)                                                                          \
    X(files, tn_file)                                                                              \
    X(locations, uint32_t)

#define TN_SECTION_ALIGNMENT 8

typedef struct tn_section {
    uint32_t offset; // in bytes, from the start of the file
    uint32_t count;  // of records
} tn_section;

typedef struct tn_header {
    char magic[8];
    uint32_t version;
    uint32_t size;     // of the whole file
    uint64_t checksum; // XXH3, 64 bits, of all that follows this field
#define TN_HEADER_SECTION(name, type) tn_section name;
    TN_SECTIONS(TN_HEADER_SECTION)
} tn_header;

#define TN_CHECKSUM_START (offsetof(tn_header, checksum) + sizeof(uint64_t))

#endif
