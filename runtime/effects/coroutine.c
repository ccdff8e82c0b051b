// Coroutine records, the timer heap and the ready list. scheduler.c runs the coroutines.
#include "effects.h"

#include "../base/memory.h"

static size_t compute_coroutine_size(uint32_t register_count) {
    return sizeof(tn_coroutine) + register_count * sizeof(double);
}

tn_ref tn_add_coroutine(tenon_runner *runner, tn_ref effect, uint8_t register_count) {
    tn_ref ref = tn_slab_allocate(&runner->coroutines, &runner->memory,
                                  compute_coroutine_size(register_count));
    if (!ref) {
        return 0;
    }
    tn_instance *owner = tn_get_instance(runner, effect);
    tn_coroutine *created = tn_get_coroutine(runner, ref);
    created->sequence = runner->next_sequence++;
    created->effect = effect;
    created->register_count = register_count;
    created->next = owner->first_coroutine;
    if (created->next) {
        tn_get_coroutine(runner, created->next)->previous = ref;
    }
    owner->first_coroutine = ref;
    owner->coroutine_count++;
    runner->coroutine_count++;
    return ref;
}

// ---- Timer heap ----

static void set_timer_entry(tenon_runner *runner, uint32_t position, tn_timer timer) {
    runner->timers.data[position] = timer;
    tn_get_coroutine(runner, timer.coroutine)->heap_index = position + 1;
}

// Sifts the hole at index `hole` up or down, and stores `timer` where the heap order requires.
static void sift_timer(tenon_runner *runner, uint32_t hole, tn_timer timer) {
    const tn_timer *heap = runner->timers.data;
    uint32_t count = runner->timers.count;
    for (; hole > 0 && heap[(hole - 1) / 2].wake_time > timer.wake_time; hole = (hole - 1) / 2) {
        set_timer_entry(runner, hole, heap[(hole - 1) / 2]);
    }
    for (uint32_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count && heap[child + 1].wake_time < heap[child].wake_time;
        if (heap[child].wake_time >= timer.wake_time) {
            break;
        }
        set_timer_entry(runner, hole, heap[child]);
    }
    set_timer_entry(runner, hole, timer);
}

static void remove_timer(tenon_runner *runner, tn_coroutine *coroutine) {
    TN_ASSERT(coroutine->heap_index > 0 && coroutine->heap_index <= runner->timers.count);
    uint32_t position = coroutine->heap_index - 1;
    coroutine->heap_index = 0;
    if (position < --runner->timers.count) {
        sift_timer(runner, position, runner->timers.data[runner->timers.count]);
    }
}

bool tn_add_timer(tenon_runner *runner, tn_ref ref, double wake_time) {
    if (!TN_RESERVE(&runner->memory, runner->timers, runner->timers.count + 1)) {
        return false;
    }
    sift_timer(runner, runner->timers.count++, (tn_timer){wake_time, ref});
    return true;
}

// ---- Ending ----

void tn_free_coroutine_if_unused(tenon_runner *runner, tn_ref ref) {
    const tn_coroutine *coroutine = tn_get_coroutine(runner, ref);
    if (!coroutine->effect && !coroutine->is_ready && !coroutine->is_stacked) {
        tn_slab_free(&runner->coroutines, ref, compute_coroutine_size(coroutine->register_count));
    }
}

void tn_end_coroutine(tenon_runner *runner, tn_ref ref) {
    tn_coroutine *coroutine = tn_get_coroutine(runner, ref);
    TN_ASSERT(coroutine->effect != 0);
    tn_instance *owner = tn_get_instance(runner, coroutine->effect);
    *(coroutine->previous ? &tn_get_coroutine(runner, coroutine->previous)->next
                          : &owner->first_coroutine) = coroutine->next;
    if (coroutine->next) {
        tn_get_coroutine(runner, coroutine->next)->previous = coroutine->previous;
    }
    if (coroutine->heap_index) {
        remove_timer(runner, coroutine);
    }
    owner->coroutine_count--;
    runner->coroutine_count--;
    coroutine->effect = 0;
    tn_free_coroutine_if_unused(runner, ref);
}

void tn_cancel_coroutines(tenon_runner *runner, const tn_instance *effect, uint32_t state) {
    for (tn_ref ref = effect->first_coroutine, next; ref; ref = next) {
        const tn_coroutine *coroutine = tn_get_coroutine(runner, ref);
        next = coroutine->next;
        if (state == 0 || coroutine->state == state) {
            tn_end_coroutine(runner, ref);
        }
    }
}

// ---- Ready list ----

static uint64_t get_sequence_number(const tenon_runner *runner, tn_ref ref) {
    return tn_get_coroutine(runner, ref)->sequence;
}

// A cancelled coroutine keeps its record until `ready` is next traversed, and a script can cancel
// many before that. The due prefix is left alone, since it may be being iterated.
static TN_NOINLINE void drop_cancelled(tenon_runner *runner) {
    uint32_t kept = runner->due_count;
    for (uint32_t i = kept; i < runner->ready.count; i++) {
        tn_ref ref = runner->ready.data[i];
        if (tn_get_coroutine(runner, ref)->effect) {
            runner->ready.data[kept++] = ref;
        } else {
            tn_get_coroutine(runner, ref)->is_ready = false;
            tn_free_coroutine_if_unused(runner, ref);
        }
    }
    runner->ready.count = kept;
    runner->sorted_ready_count = runner->due_count;
}

bool tn_enqueue_ready(tenon_runner *runner, tn_ref ref) {
    if (TN_UNLIKELY((runner->ready.count - runner->due_count) / 2 > runner->coroutine_count)) {
        drop_cancelled(runner);
    }
    uint32_t count = runner->ready.count;
    if (!TN_APPEND(&runner->memory, runner->ready, ref)) {
        return false;
    }
    tn_get_coroutine(runner, ref)->is_ready = true;
    runner->sorted_ready_count +=
        runner->sorted_ready_count == count &&
        (count == 0 || get_sequence_number(runner, runner->ready.data[count - 1]) <
                           get_sequence_number(runner, ref));
    return true;
}

static bool has_lower_sequence(const tn_sequenced_coroutine *a, const tn_sequenced_coroutine *b) {
    return a->sequence < b->sequence;
}

TN_DEFINE_SORT(sort_by_sequence, tn_sequenced_coroutine, has_lower_sequence)

// Sorts the unsorted suffix, and merges it into the sorted prefix from the back.
static bool sort_ready(tenon_runner *runner) {
    uint32_t *ready = runner->ready.data;
    uint32_t sorted = runner->sorted_ready_count;
    uint32_t unsorted_count = runner->ready.count - sorted;
    if (!TN_RESERVE(&runner->memory, runner->sort_buffer, unsorted_count)) {
        return false;
    }
    tn_sequenced_coroutine *sort_buffer = runner->sort_buffer.data;
    for (uint32_t i = 0; i < unsorted_count; i++) {
        sort_buffer[i] = (tn_sequenced_coroutine){get_sequence_number(runner, ready[sorted + i]),
                                                  ready[sorted + i]};
    }
    sort_by_sequence(sort_buffer, unsorted_count);
    for (uint32_t end = runner->ready.count; unsorted_count > 0;) {
        bool takes_unsorted = sorted == 0 || get_sequence_number(runner, ready[sorted - 1]) <
                                                 sort_buffer[unsorted_count - 1].sequence;
        ready[--end] = takes_unsorted ? sort_buffer[--unsorted_count].coroutine : ready[--sorted];
    }
    runner->sorted_ready_count = runner->ready.count;
    return true;
}

bool tn_expire_timers(tenon_runner *runner) {
    while (runner->timers.count > 0 && runner->timers.data->wake_time <= runner->machine.time) {
        tn_ref ref = runner->timers.data->coroutine;
        if (!tn_enqueue_ready(runner, ref)) {
            return false;
        }
        remove_timer(runner, tn_get_coroutine(runner, ref));
    }
    return sort_ready(runner);
}

const tn_routine *tn_find_enclosing_routine(const tenon_db *db, const tn_effect *effect,
                                            uint32_t instruction) {
    if (effect->routine_count == 0) {
        return NULL;
    }
    const tn_routine *routine = &db->routines.data[effect->first_routine];
    for (uint32_t count = effect->routine_count; count > 1; count -= count / 2) {
        routine += routine[count / 2].first <= instruction ? count / 2 : 0;
    }
    return instruction - routine->first < routine->count ? routine : NULL;
}
