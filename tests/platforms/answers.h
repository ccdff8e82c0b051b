// What the runtime answers, subject by subject, each taken into a digest. None of it names
// anything in any database.
#ifndef TESTS_PLATFORMS_ANSWERS_H
#define TESTS_PLATFORMS_ANSWERS_H

#include "digest.h"

void digest_mathematics(digest *sum);
void digest_number_text(digest *sum);

// These take each item alone, and with parts drawn for it in `draws` ways.
void digest_stats(digest *sum, const tenon_db *db, uint32_t draws);
void digest_shapes(digest *sum, const tenon_db *db, uint32_t draws);

// Each item's description, and what each recipe makes.
void digest_catalog(digest *sum, const tenon_db *db);

// What fits each item, how many assemblies it has, and the best of them.
void digest_searches(digest *sum, const tenon_db *db);

// Plays the sample scenes. The bytes of the snapshots taken on the way go to `snapshots`.
void digest_scenes(digest *sum, digest *snapshots, const tenon_db *samples);

#endif
