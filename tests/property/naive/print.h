#ifndef TN_TESTS_PROPERTY_NAIVE_PRINT_H
#define TN_TESTS_PROPERTY_NAIVE_PRINT_H

#include "pack.h"

// The pack as YAML, which the caller frees.
char *naive_pack_yaml(const naive_pack *pack);

#endif
