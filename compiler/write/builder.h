// The database under construction: growable sections in which equal records are interned.
#ifndef TN_COMPILER_WRITE_BUILDER_H
#define TN_COMPILER_WRITE_BUILDER_H

#include "compiler/base/names.h"
#include "compiler/base/source.h"
#include "runtime/database/db.h"

// The most recently encoded source location, from which the next is searched.
typedef struct tn_location_cursor {
    const tn_source *source;
    uint32_t first_encoded_location;
    uint32_t line;
} tn_location_cursor;

// Consecutive records of one section.
typedef struct tn_interned_run {
    uint32_t first;
    uint32_t length;
} tn_interned_run;

typedef struct tn_builder {
    tn_arena *arena;
    uint32_t stat_bits; // must be set before entries are added
    bool is_too_large;  // for the format; the sections are then invalid
    tn_ids words;       // scratch
    tn_location_cursor location_cursor;
    tn_names name_spellings; // see tn_add_name_string
    uint32_t last_window;    // of all entries so far
    uint32_t largest_offset;
    TN_ARRAY(tn_interned_run) interned_runs; // the ids in tn_intern's indexes refer to these
#define TN_BUILDER_SECTION(name, type)                                                             \
    TN_ARRAY(type) name; /* NOLINT(bugprone-macro-parentheses): it is a member's name */           \
    tn_index name##_index;
    TN_SECTIONS(TN_BUILDER_SECTION)
} tn_builder;

void tn_builder_init(tn_builder *builder, tn_arena *arena);

// Adds `record` to `section` unless an equal one exists, and returns its index.
#define TN_INTERN(builder, section, record) TN_INTERN_RUN(builder, section, record, 1)

// The same for a run of records.
#define TN_INTERN_RUN(builder, section, records, length)                                           \
    (TN_ENSURE((builder)->arena, (builder)->section, (size_t)(builder)->section.count + (length)), \
     tn_intern(builder, &(builder)->section##_index, (builder)->section.data,                      \
               &(builder)->section.count, 1 ? (records) : (builder)->section.data, length,         \
               sizeof *(builder)->section.data))

uint32_t tn_intern(tn_builder *builder, tn_index *index, void *section, uint32_t *section_count,
                   const void *records, uint32_t length, size_t record_size);

uint32_t tn_add_string(tn_builder *builder, tn_text text);
// For a string that is known to be new, and that nothing will be compared with by offset.
uint32_t tn_append_string(tn_builder *builder, tn_text text);
uint32_t tn_add_value(tn_builder *builder, double value);
uint32_t tn_add_list(tn_builder *builder, tn_list_kind kind, const uint32_t *elements,
                     uint32_t count);

// Sorts `ids` in place, and removes duplicates.
uint32_t tn_add_set(tn_builder *builder, tn_list_kind kind, uint32_t *ids, uint32_t count);

// Jump targets in `code` are relative to its start.
uint32_t tn_add_program(tn_builder *builder, const tn_instruction *code, uint32_t count,
                        uint32_t register_count, uint32_t text);

typedef struct tn_entry {
    tn_entry_kind kind;
    uint32_t stat;
    double value;
} tn_entry;

// At most TN_MAX_ENTRIES.
tn_span tn_add_bases(tn_builder *builder, const tn_entry *entries, uint32_t count);
tn_span tn_add_modifiers(tn_builder *builder, const tn_entry *entries, uint32_t count);

void tn_add_symbol(tn_builder *builder, uint32_t scope, tn_text name, uint32_t id);

// Returns a runtime view of the current sections. It is valid until a section grows.
tenon_db tn_get_builder_view(const tn_builder *builder);

// ---- The last pass: a builder's sections as the bytes of one file ----

// Allocates the image in `output`. Returns an empty text if it is too large for the format.
tn_text tn_write_image(tn_builder *builder, tn_arena *output);

// Fills `name_slots` from the items and the symbols, and sets the seed of their hashes.
void tn_build_name_table(tn_builder *builder);

// ---- Name forms ----
//
// The runtime compares names by their bytes, and has no Unicode tables. So that it finds a name in
// either normal form, the database holds the other forms as aliases.

// Adds the string of a name that the runtime compares by offset: that of an event, an argument or a
// parameter. Every spelling of one name gives the same offset.
uint32_t tn_add_name_string(tn_builder *builder, tn_text spelling);

// Adds the aliases of all items, symbols and points. No record may be interned afterwards.
void tn_add_name_forms(tn_builder *builder);

#endif
