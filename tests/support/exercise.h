// Calls every part of the runtime on possibly corrupt data. Any status is accepted: the failures of
// interest are sanitizer reports and calls that never return.
#ifndef TESTS_SUPPORT_EXERCISE_H
#define TESTS_SUPPORT_EXERCISE_H

#include "fixture.h"
#include "random.h"

// These read every byte, so that a sanitizer detects an invalid pointer.
void exercise_text(const char *text);
void exercise_value(const tenon_db *db, const tenon_value *value);

// Builds the item with every other item that attaches to it, and instance values of every type.
void exercise_assemble(fixture *f, uint32_t item);

// With tight limits, in a world of one body.
tenon_runner *exercise_runner(const tenon_db *db);
void exercise_ticks(const tenon_db *db, tenon_runner *runner, uint32_t count);
uint8_t *exercise_save(const tenon_runner *runner, size_t *size); // the caller frees the result
void exercise_effects(fixture *f);

// On the fixture's assembly, against its spare.
void exercise_assembly(fixture *f);

// Closes `db` afterwards.
void exercise_database(tenon_db *db);

// Corrupts `word`. Off-by-one values and values copied from elsewhere in the file pass more checks
// than random bits do.
void exercise_damage_word(uint8_t *bytes, size_t size, size_t word, random_state *random);

// Corrects the size and checksum in `bytes`, so that only the verifier can reject them. Returns
// whether they opened.
bool exercise_forged_database(uint8_t *bytes, size_t size);

#endif
