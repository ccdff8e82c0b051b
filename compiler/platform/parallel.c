#include "parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    MAX_WORKER_COUNT = 64,
    CACHE_LINE_SIZE = 128
};

typedef struct pool {
    tn_job *job;
    void *context;
    uint32_t job_count;
    atomic_uint_least64_t next_job;
    atomic_bool is_out_of_memory;
} pool;

typedef struct worker {
    pool *pool;
    uint32_t index;
    pthread_t thread;
    tn_arena arena;
    tn_diagnostics log;
    char padding[CACHE_LINE_SIZE]; // prevents false sharing between adjacent arenas
} worker;

uint32_t tn_get_worker_count(uint32_t threads, uint32_t job_count) {
    int64_t count = threads > 0 ? (int64_t)threads : sysconf(_SC_NPROCESSORS_ONLN);
    count = count < job_count ? count : job_count;
    return count < 1 ? 1 : count > MAX_WORKER_COUNT ? MAX_WORKER_COUNT : (uint32_t)count;
}

static void run_pending_jobs(void *context) {
    worker *self = context;
    pool *shared = self->pool;
    while (!atomic_load(&shared->is_out_of_memory)) {
        uint64_t index = atomic_fetch_add(&shared->next_job, 1);
        if (index >= shared->job_count) {
            break;
        }
        shared->job(shared->context, (uint32_t)index, self->index, &self->log);
    }
}

static void *run_worker(void *argument) {
    worker *self = argument;
    if (!tn_catch_out_of_memory(&self->arena, run_pending_jobs, self)) {
        atomic_store(&self->pool->is_out_of_memory, true);
    }
    return nullptr;
}

void tn_run_jobs(tn_diagnostics *log, uint32_t threads, uint32_t job_count, tn_job *job,
                 void *context) {
    pool shared = {.job = job, .context = context, .job_count = job_count};
    uint32_t count = tn_get_worker_count(threads, job_count);
    worker *workers = TN_NEW(log->arena, worker, count);
    for (uint32_t i = 0; i < count; i++) {
        workers[i] = (worker){.pool = &shared,
                              .index = i,
                              .arena = {.memory = log->arena->memory},
                              .log = {.arena = &workers[i].arena}};
    }
    // The calling thread is worker 0. If pthread_create fails, the started workers run all jobs.
    uint32_t started = 1;
    while (started < count &&
           pthread_create(&workers[started].thread, nullptr, run_worker, &workers[started]) == 0) {
        started++;
    }
    run_worker(&workers[0]);
    for (uint32_t i = 0; i < started; i++) {
        if (i > 0) {
            pthread_join(workers[i].thread, nullptr);
        }
        tn_arena_adopt(log->arena, &workers[i].arena);
    }
    if (atomic_load(&shared.is_out_of_memory)) {
        tn_arena_fail(log->arena);
    }
    for (uint32_t i = 0; i < started; i++) {
        tn_diagnostics_append(log, &workers[i].log);
    }
}
