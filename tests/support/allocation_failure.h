// Allocation failure injection for the compiler.
#ifndef TN_TESTS_SUPPORT_ALLOCATION_FAILURE_H
#define TN_TESTS_SUPPORT_ALLOCATION_FAILURE_H

// Compiles a valid source once for each of its allocations, failing that one. Each build must
// either report only out-of-memory or succeed with the usual output, and must not leak.
void compile_with_each_failure(const char *source);

#endif
