// The verifier: checks in linear time that no offset or index in a database is out of bounds.
#ifndef TN_DATABASE_VERIFY_H
#define TN_DATABASE_VERIFY_H

#include "db.h"

// The sections must already be within the file. Returns the name of the first invalid one, or NULL.
const char *tn_find_invalid_section(const tenon_db *db);

// ---- Shared by the verifier's files ----

// Defines `static bool name(const tenon_db *)`, which applies `verify` to each record of `section`.
#define TN_DEFINE_SECTION_CHECK(name, section, verify)                                             \
    static bool name(const tenon_db *db) {                                                         \
        for (uint32_t i = 0; i < db->section.count; i++) {                                         \
            if (!verify(db, &db->section.data[i])) {                                               \
                return false;                                                                      \
            }                                                                                      \
        }                                                                                          \
        return true;                                                                               \
    }

static inline bool tn_is_string(const tenon_db *db, uint32_t offset) {
    return offset < db->strings.count;
}

static inline bool tn_is_index_or_none(uint32_t index, uint32_t count) {
    return index < count || index == TENON_NONE;
}

static inline bool tn_is_program_or_none(const tenon_db *db, uint32_t program) {
    return tn_is_index_or_none(program, db->programs.count);
}

static inline bool tn_is_type(const tenon_db *db, uint32_t type, uint32_t domain) {
    return type <= TENON_TEXT && domain < db->domains.count;
}

// Limits on up to three bit fields of a word. No mask includes the top bit; the third applies to
// the word shifted right by one, so that it can cover that bit.
typedef struct tn_word_limits {
    uint32_t masks[3];
    uint32_t max_values[3]; // of the masked bits, unshifted
} tn_word_limits;

// Whether all `count` words are within `limits`. This check covers most of a large database.
bool tn_check_word_ranges(const uint32_t *words, uint32_t count, tn_word_limits limits);

// Checks the `k` of an expression instruction at index `at`, in code that ends at `end`.
bool tn_verify_operand(const tenon_db *db, tn_instruction instruction, uint32_t at, uint32_t end);

// The effects' parameter lists must already be verified.
bool tn_verify_scripts(const tenon_db *db);

#endif
