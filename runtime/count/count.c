// Counts assemblies by dynamic programming over the tree of points. The count for a part is a
// product over its points, keyed by the tracked conflict classes: those that can conflict with
// something outside the subtree. Equal subproblems are memoized. See ../search/README.md.
#include "../base/error.h"
#include "../base/memory.h"
#include "../include/tenon/search.h"
#include "count_table.h"

// One point, or all the points of one `count`.
typedef struct point_group {
    tn_range points;
    const tn_joint_rule *rule;
    uint32_t *classes;   // reachable from these points
    uint32_t *conflicts; // of `classes`
} point_group;

// ---- One group of points ----

static uint32_t count_on_part(tn_count_state *state, const tn_parent_chain *part,
                              const uint32_t *tracked);

typedef struct group_count_job {
    tn_count_state *work;
    const tn_parent_chain *part;
    const point_group *group;
    const uint32_t *tracked; // classes that conflict outside the group, or in another of its points
    uint32_t free_count;
    tn_count_table *by_size; // by n: the counts with n free points and all fixed points filled
} group_count_job;

static void add_item_counts(const group_count_job *job, tn_count_table *sum, uint32_t item,
                            uint32_t start_part) {
    tn_parent_chain child = tn_extend_chain(job->part, job->group->rule, item, start_part);
    uint32_t counts = count_on_part(job->work, &child, job->tracked);
    if (counts != TENON_NONE) {
        tn_add_counts(&job->work->context, sum, &job->work->tables.data[counts], job->tracked);
    }
}

static bool can_add_to_group(const group_count_job *job, uint32_t item) {
    tn_search_domain *domain = &job->work->domain;
    const tn_joint_rule *rule = job->group->rule;
    // A default item can be exempt from `onto`, so use the rule of the point whose default it is.
    for (uint32_t point = job->group->points.first; point < job->group->points.end; point++) {
        const tn_joint_rule *point_rule = tn_get_point_rule(domain->db, job->part->item, point);
        rule = point_rule->default_item == item ? point_rule : rule;
    }
    bool may_add = tn_can_add_part(domain, job->part, rule, item);
    tn_nesting nesting = tn_classify_nesting(domain, job->part, rule, item);
    job->work->omits_self_nesting |= may_add && nesting == TN_NESTED;
    tn_charge_domain_work(job->work);
    return may_add && nesting == TN_NOT_NESTED;
}

// Returns the item fixed in `point` if it is interchangeable with a copy, else TENON_NONE.
static uint32_t get_interchangeable_item(const group_count_job *job, uint32_t point) {
    tn_pin pin = tn_get_pin(&job->work->domain, job->part, point);
    return pin.start_part != TENON_NONE && job->work->domain.is_distinguished[pin.start_part]
               ? TENON_NONE
               : pin.item;
}

static uint32_t count_interchangeable_copies(const group_count_job *job, uint32_t item,
                                             uint32_t end) {
    uint32_t copies = 0;
    for (uint32_t point = job->group->points.first; point < end; point++) {
        copies += get_interchangeable_item(job, point) == item;
    }
    return copies;
}

static void release_count_tables(tn_count_context *context, tn_count_table *tables,
                                 uint32_t max_size) {
    for (uint32_t i = 0; i <= max_size; i++) {
        tn_release_count_table(context, &tables[i]);
    }
    tn_free(&context->pool->memory, tables, (max_size + 1) * sizeof *tables);
}

// The fixed `copies` of an item form one multiset with up to `extra` copies in free points.
static void count_fixed_item(const group_count_job *job, tn_pin pin, uint32_t copies,
                             uint32_t extra) {
    tn_count_context *context = &job->work->context;
    tn_count_table *multisets = TN_POOL_NEW(context->pool, tn_count_table, copies + extra);
    if (!multisets) {
        return;
    }
    tn_count_table counts = {0};
    if (pin.start_part != TENON_NONE || can_add_to_group(job, pin.item)) {
        add_item_counts(job, &counts, pin.item, pin.start_part);
    }
    multisets[0] = tn_make_unit_table(context, TENON_NONE, 0);
    tn_add_multisets(context, multisets, copies + extra, &counts, job->tracked);
    for (uint32_t size = job->free_count + 1; size-- > 0;) {
        tn_count_table before = job->by_size[size];
        job->by_size[size] = (tn_count_table){0};
        for (uint32_t more = 0; more <= extra && size + more <= job->free_count; more++) {
            tn_add_count_products(context, &job->by_size[size + more], &before,
                                  &multisets[copies + more], job->tracked);
        }
        tn_release_count_table(context, &before);
    }
    context->steps += (job->free_count + 1) * (extra + 1) / 4;
    tn_release_count_table(context, &counts);
    release_count_tables(context, multisets, copies + extra);
}

static void count_fixed_points(const group_count_job *job) {
    tn_range points = job->group->points;
    for (uint32_t point = points.first;
         point < points.end && !tn_is_count_aborted(&job->work->context); point++) {
        tn_pin pin = tn_get_pin(&job->work->domain, job->part, point);
        if (pin.item != get_interchangeable_item(job, point)) {
            count_fixed_item(job, pin, 1, 0);
        } else if (pin.item != TENON_NONE &&
                   count_interchangeable_copies(job, pin.item, point) == 0) {
            bool has_free_copies = job->free_count > 0 && can_add_to_group(job, pin.item);
            count_fixed_item(job, pin, count_interchangeable_copies(job, pin.item, points.end),
                             has_free_copies ? job->free_count : 0);
        }
    }
}

static void count_free_points(const group_count_job *job, const uint32_t *tracked) {
    const tn_search_domain *domain = &job->work->domain;
    tn_count_context *context = &job->work->context;
    tn_range points = job->group->points;
    tn_range list = domain->lists.data[tn_find_candidate_list(domain, job->group->rule)];
    bool has_fixed = job->free_count < points.end - points.first;
    tn_count_table candidates = {0};
    for (uint32_t i = list.first; i < list.end && !tn_is_count_aborted(context); i++) {
        uint32_t item = domain->candidates.data[i];
        context->steps += 4 + points.end - points.first;
        if (!(has_fixed && count_interchangeable_copies(job, item, points.end) > 0) &&
            can_add_to_group(job, item)) {
            add_item_counts(job, &candidates, item, TENON_NONE);
        }
    }
    if (job->free_count == 1) {
        tn_add_count_products(context, &job->by_size[1], &job->by_size[0], &candidates, tracked);
    } else {
        tn_add_multisets(context, job->by_size, job->free_count, &candidates, tracked);
    }
    tn_release_count_table(context, &candidates);
}

// `inner` is scratch space for one set of classes.
static tn_count_table count_in_group(tn_count_state *state, const tn_parent_chain *part,
                                     const point_group *group, const uint32_t *tracked,
                                     uint32_t *inner) {
    tn_count_context *context = &state->context;
    group_count_job job = {state, part, group, inner, 0, NULL};
    tn_count_table sum = {0};
    for (uint32_t i = 0; i < context->width; i++) {
        bool has_several = group->points.end - group->points.first > 1;
        inner[i] = (tracked[i] | (has_several ? group->conflicts[i] : 0)) & group->classes[i];
    }
    for (uint32_t point = group->points.first; point < group->points.end; point++) {
        job.free_count += !tn_get_pin(&state->domain, part, point).is_fixed;
    }
    job.by_size = TN_POOL_NEW(context->pool, tn_count_table, job.free_count);
    if (!job.by_size) {
        return sum;
    }
    job.by_size[0] = tn_make_unit_table(context, TENON_NONE, 0);
    count_fixed_points(&job);
    if (job.free_count > 0) {
        count_free_points(&job, tracked);
    }
    for (uint32_t size = 0; size <= job.free_count; size++) {
        tn_add_counts(context, &sum, &job.by_size[size], tracked);
    }
    release_count_tables(context, job.by_size, job.free_count);
    return sum;
}

// ---- One part ----

// Scratch sets of classes for one part. Those of its groups follow them.
enum {
    SET_SEEN,  // reachable from the groups counted so far
    SET_ONCE,  // tracked by the caller or by a remaining group
    SET_TWICE, // tracked by at least two of those
    SET_AFTER, // still tracked after the next group
    SET_AROUND,
    SET_INNER,
    SET_COUNT
};

static uint32_t list_point_groups(tn_count_state *state, const tn_parent_chain *part,
                                  point_group *groups, uint32_t *sets) {
    size_t width = state->context.width;
    tn_list points = tn_get_item_points(state->domain.db, part->item);
    uint32_t count = 0;
    for (uint32_t point = 0; point < points.count; point++) {
        const tn_joint_rule *rule = tn_get_joint_rule(state->domain.db, points.data[point]);
        if (count == 0 || !(rule->flags & TN_JOINT_REPEATS)) {
            uint32_t *classes = sets + (SET_COUNT + 2 * count) * width;
            groups[count++] = (point_group){{point, point}, rule, classes, classes + width};
            if (!(rule->flags & TN_JOINT_EQUIP)) {
                tn_unite_bits(classes, tn_get_reachable_set(state, rule), width);
                tn_collect_conflicts(&state->context, classes, classes + width);
            }
        }
        groups[count - 1].points.end++;
    }
    return count;
}

// Moves to the front the group that leaves the fewest classes tracked, and sets SET_AFTER.
static void choose_next_group(tn_count_state *state, point_group *groups, uint32_t count,
                              const uint32_t *tracked, uint32_t *sets) {
    size_t width = state->context.width;
    uint32_t *once = memcpy(sets + SET_ONCE * width, tracked, width * sizeof *sets);
    uint32_t *twice = memcpy(sets + SET_TWICE * width, tracked, width * sizeof *sets);
    for (const point_group *group = groups; group < groups + count; group++) {
        for (size_t i = 0; i < width; i++) {
            twice[i] |= once[i] & group->conflicts[i];
            once[i] |= group->conflicts[i];
        }
    }
    uint32_t min_count = UINT32_MAX;
    for (point_group *group = groups; group < groups + count; group++) {
        uint32_t tracked_count = 0;
        for (size_t i = 0; i < width; i++) {
            uint32_t after = twice[i] | (once[i] & ~group->conflicts[i]);
            for (uint32_t bits = (sets[SET_SEEN * width + i] | group->classes[i]) & after;
                 bits != 0; bits &= bits - 1) {
                tracked_count++;
            }
        }
        if (tracked_count < min_count) {
            point_group best = *group;
            *group = groups[0];
            groups[0] = best;
            min_count = tracked_count;
        }
    }
    for (size_t i = 0; i < width; i++) {
        sets[SET_AFTER * width + i] = twice[i] | (once[i] & ~groups->conflicts[i]);
    }
    state->context.steps += count * width;
}

static tn_count_table multiply_groups(tn_count_state *state, const tn_parent_chain *part,
                                      const uint32_t *tracked, point_group *groups,
                                      uint32_t *sets) {
    tn_count_context *context = &state->context;
    size_t width = context->width;
    uint32_t count = list_point_groups(state, part, groups, sets);
    uint32_t class_id = state->classes[tn_get_item_position(&state->domain, part->item)];
    uint32_t *seen = sets + SET_SEEN * width;
    uint32_t *after = sets + SET_AFTER * width;
    uint32_t *around = sets + SET_AROUND * width;
    tn_count_table product = tn_make_unit_table(context, class_id, 1);
    tn_set_count_bit(seen, class_id);
    for (uint32_t i = 0; i < count && !tn_is_count_aborted(context); i++) {
        choose_next_group(state, groups + i, count - i, tracked, sets);
        memcpy(around, after, width * sizeof *after);
        tn_collect_conflicts(context, seen, around);
        tn_count_table counts =
            count_in_group(state, part, &groups[i], around, sets + SET_INNER * width);
        tn_count_table next = {0};
        tn_add_count_products(context, &next, &product, &counts, after);
        tn_release_count_table(context, &counts);
        tn_release_count_table(context, &product);
        product = next;
        tn_unite_bits(seen, groups[i].classes, width);
    }
    return product;
}

// Sets `state->key` to the memo key of `part`. Returns false when out of memory.
static bool make_count_key(tn_count_state *state, const tn_parent_chain *part,
                           const uint32_t *tracked) {
    size_t width = state->context.width;
    tn_ids *key = &state->key;
    if (!tn_zero_ids(state->domain.pool, key, state->reachable_width)) {
        return false;
    }
    tn_add_reachable_set(state, part->item, key->data, state->reachable_width);
    uint32_t fields[TENON_MAX_DEPTH + 4] = {part->item, part->start_part, part->host_item,
                                            part->depth * 2 + part->is_worn};
    uint32_t ancestor_count = 0;
    for (const tn_parent_chain *above = part->parent; above; above = above->parent) {
        uint32_t position = tn_get_item_position(&state->domain, above->item);
        if (key->data[width + position / 32] >> position % 32 & 1) {
            fields[4 + ancestor_count++] = position;
        }
    }
    ancestor_count = tn_sort_ids(fields + 4, ancestor_count);
    for (key->count = 0; key->count < width; key->count++) {
        key->data[key->count] &= tracked[key->count];
    }
    for (uint32_t i = 0; i < 4 + ancestor_count; i++) {
        (void)TN_ADD(state->domain.pool, *key, fields[i]);
    }
    return !state->domain.pool->has_failed;
}

// Returns an index into `tables`, or TENON_NONE if aborted. Recurses once per assembly level.
static uint32_t count_on_part(tn_count_state *state, const tn_parent_chain *part,
                              const uint32_t *tracked) {
    tn_pool *pool = state->domain.pool;
    if (tn_is_count_aborted(&state->context) || !make_count_key(state, part, tracked)) {
        return TENON_NONE;
    }
    uint32_t known = tn_table_get(&state->memo, state->key.data, state->key.count);
    if (known != TENON_NONE) {
        return known;
    }
    uint32_t points = tn_get_item_points(state->domain.db, part->item).count;
    point_group *groups = TN_POOL_NEW(pool, point_group, points);
    tn_ids sets = {0};
    if (!groups ||
        !tn_zero_ids(pool, &sets, (SET_COUNT + 2 * points) * (size_t)state->context.width)) {
        return TENON_NONE;
    }
    tn_count_table counts = multiply_groups(state, part, tracked, groups, sets.data);
    TN_RELEASE(&pool->memory, sets);
    tn_free(&pool->memory, groups, (points + 1) * sizeof *groups);
    if (!TN_ADD(pool, state->tables, counts) || !make_count_key(state, part, tracked)) {
        return TENON_NONE;
    }
    tn_table_put(pool, &state->memo, state->key.data, state->key.count, state->tables.count - 1);
    return tn_is_count_aborted(&state->context) ? TENON_NONE : state->tables.count - 1;
}

// Starts with few limbs and without tracking part counts, and restarts if either is insufficient.
static uint32_t count_on_root(tn_count_state *state) {
    tn_count_context *context = &state->context;
    tn_parent_chain root = tn_make_root_chain(&state->domain);
    const uint32_t *empty_set = TN_POOL_NEW(context->pool, uint32_t, context->width);
    while (!tn_is_count_aborted(context) && tn_prepare_count_context(context)) {
        uint32_t counts = count_on_part(state, &root, empty_set);
        if (counts != TENON_NONE) {
            return counts;
        }
        context->limb_count *= context->has_overflowed ? 2 : 1;
        context->tracks_part_count |= context->has_too_many_parts;
        context->has_overflowed = context->has_too_many_parts = false;
        while (state->tables.count > 0) {
            tn_release_count_table(context, &state->tables.data[--state->tables.count]);
        }
        state->memo = (tn_table){0};
    }
    return TENON_NONE;
}

tenon_status tenon_count_assemblies(const tenon_db *db, const char *assembly, uint64_t steps,
                                    const tenon_allocator *allocator, char *buffer, size_t capacity,
                                    size_t *length, tenon_error *error) {
    tenon_count_info info = {sizeof info, 0};
    return tenon_count_assemblies_with_info(db, assembly, steps, allocator, buffer, capacity,
                                            length, &info, error);
}

tenon_status tenon_count_assemblies_with_info(const tenon_db *db, const char *assembly,
                                              uint64_t steps, const tenon_allocator *allocator,
                                              char *buffer, size_t capacity, size_t *length,
                                              tenon_count_info *info, tenon_error *error) {
    tn_memory memory;
    tn_pool pool;
    tn_writer_finish(&(tn_writer){buffer, capacity, 0}, length);
    TN_TRY(tn_report_status(error, TN_CHECK_GET(true, info)));
    TN_TRY(tn_report_status(error,
                            assembly ? tn_memory_init(&memory, allocator) : TENON_BAD_ARGUMENT));
    tn_pool_init(&pool, &memory);
    tn_count_state state = {.context = {.pool = &pool, .limb_count = 3, .budget = steps}};
    tenon_status status =
        tn_init_domain(&state.domain, &pool, db, NULL, assembly,
                       tn_convert_steps_to_work(steps, TN_WORK_PER_COUNT_STEP), error);
    uint32_t counts = TENON_NONE;
    if (status == TENON_OK && !tn_is_domain_aborted(&state.domain)) {
        tn_prepare_count(&state);
        counts = count_on_root(&state);
    }
    if (counts != TENON_NONE) {
        status = tn_report_status(error, tn_format_count(&state.context, &state.tables.data[counts],
                                                         buffer, capacity, length));
    } else if (status == TENON_OK) {
        status = pool.has_failed
                     ? tn_report_status(error, TENON_OUT_OF_MEMORY)
                     : TN_FAIL(error, TENON_OUT_OF_STEPS,
                               "counting the assemblies exceeds the limit of %llu steps",
                               (unsigned long long)steps);
    }
    info->omits_self_nesting = state.omits_self_nesting;
    tn_pool_release(&pool);
    return status;
}
