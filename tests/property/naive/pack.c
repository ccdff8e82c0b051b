#include "pack.h"

const char *const naive_texts[TEXTS] = {"", "plain", "a+b=c, 100% é"};
const double naive_stack_weights[STACKS][STACK_DEPTH] = {{1}, {1, 0.87, 0.57}};
