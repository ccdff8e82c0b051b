// Names: their syntax, case folding and suggestions for typos.
#ifndef TN_BASE_NAME_H
#define TN_BASE_NAME_H

#include "text.h"

// The form that is stored and shown: ASCII letters in lower case, and '_' for a space or '-'.
static inline char tn_fold_char(char c) {
    if (c >= 'A' && c <= 'Z') {
        return (char)(c + ('a' - 'A'));
    }
    return (char)(c == ' ' || c == '-' ? '_' : c);
}

// Whether a spelling folds to `name`.
bool tn_matches_name(tn_text spelling, const char *name);

typedef struct tn_name {
    size_t length;
    char data[TENON_MAX_NAME + 1];
} tn_name;

// Returns false if `spelling` is longer than TENON_MAX_NAME.
bool tn_fold_name(tn_text spelling, tn_name *name);

// The size of the character that starts `text` if it is a letter of any script, a digit or '_';
// otherwise 0.
size_t tn_measure_name_char(tn_text text);

// Returns the byte length of the run of name characters at the start of `text`.
size_t tn_measure_word(tn_text text);

// As tn_measure_word, but also accepts spaces and '-'.
size_t tn_measure_name_prefix(tn_text spelling);

// A row of the Damerau-Levenshtein (optimal string alignment) matrix: the edit distances between a
// candidate's prefix and each prefix of a query.
typedef struct tn_edit_distance_row {
    uint16_t distances[TENON_MAX_NAME + 1]; // by query prefix length
    char last_char;                         // of the candidate's prefix
} tn_edit_distance_row;

// Initializes `row` for the empty prefix.
void tn_init_edit_distance_row(tn_edit_distance_row *row, const tn_name *query);

// Computes `row` for the prefix of `above` plus `next`. `two_above` is not read for the first byte.
// Returns the row's minimum, a lower bound for every longer prefix.
size_t tn_extend_edit_distance_row(tn_edit_distance_row *row, const tn_edit_distance_row *above,
                                   const tn_edit_distance_row *two_above, const tn_name *query,
                                   char next);

// Finds the candidate with the smallest edit distance from `query`.
typedef struct tn_name_suggester {
    tn_name query;
    const char *best; // NULL until a candidate is within the threshold
    size_t distance;
} tn_name_suggester;

void tn_init_suggester(tn_name_suggester *nearest, tn_text spelling);
void tn_add_suggester_candidate(tn_name_suggester *nearest, const char *name);

// The three arguments of a "%s%s%s" that ends a message with the suggestion, if there is one.
#define TN_SUGGESTION(name)                                                                        \
    (name) ? "; did you mean '" : "", (name) ? (name) : "", (name) ? "'?" : ""

#endif
