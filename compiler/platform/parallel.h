// A parallel for loop.
#ifndef TN_COMPILER_PLATFORM_PARALLEL_H
#define TN_COMPILER_PLATFORM_PARALLEL_H

#include "compiler/base/diagnostics.h"

// `log` and its arena belong to the thread that runs the job until all jobs are done. `worker` is
// that thread's index, which is less than tn_get_worker_count.
typedef void tn_job(void *context, uint32_t index, uint32_t worker, tn_diagnostics *log);

// Returns at least 1. `threads` is the maximum, or 0 for one per core.
uint32_t tn_get_worker_count(uint32_t threads, uint32_t job_count);

// Runs jobs 0 to `job_count` - 1 in no fixed order, then moves the workers' diagnostics and memory
// to `log` and its arena. If a job ran out of memory, calls tn_arena_fail after joining all
// threads.
void tn_run_jobs(tn_diagnostics *log, uint32_t threads, uint32_t job_count, tn_job *job,
                 void *context);

#endif
