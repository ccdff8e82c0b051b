#ifndef TN_TESTS_PROPERTY_NAIVE_GENERATE_H
#define TN_TESTS_PROPERTY_NAIVE_GENERATE_H

#include "pack.h"

// Fills `pack` with random definitions that must compile.
void naive_pack_generate(naive_pack *pack, random_state *random);

#endif
