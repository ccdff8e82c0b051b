// Runs golden's workload on a thread with a KIBIBYTES stack, and prints the peak stack usage.
// Usage: stack KIBIBYTES SAMPLES [DATABASE...]
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support.h"
#include "work.h"

#define PAINT 0xA5

typedef struct job {
    char **databases;
    int count;
} job;

static void *run_job(void *argument) {
    const job *work = argument;
    print_digests(work->databases, work->count, false);
    return nullptr;
}

static void require_success(bool holds, const char *what) {
    if (!holds) {
        exit_with_error("can't go on", what);
    }
}

int main(int argc, char **argv) {
    require_success(argc > 2, "usage: stack KIBIBYTES SAMPLES [DATABASE...]");
    size_t size = strtoul(argv[1], nullptr, 10) * 1024;

    // The guard below is as large as the stack, so that no frame can leap over it.
    unsigned char *guard = aligned_alloc((size_t)sysconf(_SC_PAGESIZE), 2 * size);
    require_success(guard != nullptr && mprotect(guard, size, PROT_NONE) == 0,
                    "no guard for the stack");
    unsigned char *stack = memset(guard + size, PAINT, size);

    job work = {argv + 2, argc - 2};
    pthread_attr_t attributes;
    pthread_t thread;
    require_success(pthread_attr_init(&attributes) == 0 &&
                        pthread_attr_setstack(&attributes, stack, size) == 0 &&
                        pthread_create(&thread, &attributes, run_job, &work) == 0 &&
                        pthread_join(thread, nullptr) == 0,
                    "no thread");

    size_t untouched = 0;
    while (stack[untouched] == PAINT) {
        untouched++;
    }
    fprintf(stderr, "%zu of %zu KiB\n", (size - untouched + 1023) / 1024, size / 1024);
    require_success(mprotect(guard, size, PROT_READ | PROT_WRITE) == 0, "the guard stays");
    free(guard);
    return 0;
}
