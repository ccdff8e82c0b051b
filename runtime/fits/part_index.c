#include "part_index.h"

// A counting sort. The first pass counts a group at `starts[group + 2]`, so the prefix sum leaves
// its start at `starts[group + 1]`. The second pass advances that to the start of the next group.
void tn_add_group_member(tn_groups *groups, uint32_t group, uint32_t member) {
    if (group < groups->count && groups->members.data) {
        groups->members.data[groups->starts.data[group + 1]++] = member;
    } else if (group < groups->count) {
        groups->starts.data[group + 2]++;
    }
}

bool tn_build_groups(tn_groups *groups, const tenon_db *db, const tn_memory *memory, uint32_t count,
                     tn_group_lister *list) {
    *groups = (tn_groups){.count = count};
    if (!TN_RESERVE(memory, groups->starts, (size_t)count + 2)) {
        return false;
    }
    memset(groups->starts.data, 0, ((size_t)count + 2) * sizeof(uint32_t));
    list(db, groups);
    uint64_t total = 0;
    for (uint32_t i = 2; i < count + 2; i++) {
        total += groups->starts.data[i];
        groups->starts.data[i] = (uint32_t)total;
    }
    if (total >= INT32_MAX || !TN_RESERVE(memory, groups->members, (size_t)total + 1)) {
        return false;
    }
    list(db, groups);
    return true;
}

void tn_release_groups(tn_groups *groups, const tn_memory *memory) {
    TN_RELEASE(memory, groups->members);
    TN_RELEASE(memory, groups->starts);
}

static void group_by_joints(const tenon_db *db, tn_groups *groups, uint32_t item, tn_list joints) {
    for (uint32_t i = 0; i < joints.count; i++) {
        tn_add_group_member(groups, db->joints.data[joints.data[i]].rule, item);
    }
}

static void group_by_points(const tenon_db *db, tn_groups *groups) {
    for (uint32_t item = 0; item < db->items.count; item++) {
        group_by_joints(db, groups, item, tn_get_item_points(db, item));
    }
}

static void group_by_mounts(const tenon_db *db, tn_groups *groups) {
    for (uint32_t item = 0; item < db->items.count; item++) {
        group_by_joints(db, groups, item, tn_get_mounts(db, item));
    }
}

static void group_by_tags(const tenon_db *db, tn_groups *groups) {
    for (uint32_t item = 0; item < db->items.count; item++) {
        tn_list tags = tn_get_list(db, db->items.data[item].tags);
        tn_add_group_member(groups, item, item);
        for (uint32_t i = 0; i < tags.count; i++) {
            tn_add_group_member(groups, tags.data[i], item);
        }
    }
}

static bool order_rules_by_kind(tn_joint_index *index, const tenon_db *db,
                                const tn_memory *memory) {
    TN_ARRAY(uint64_t) keys = {0};
    bool is_allocated = TN_RESERVE(memory, index->rules, (size_t)db->joint_rules.count + 1) &&
                        TN_RESERVE(memory, index->kinds, (size_t)db->joint_rules.count + 1) &&
                        TN_RESERVE(memory, keys, (size_t)db->joint_rules.count + 1);
    for (uint32_t rule = 0; is_allocated && rule < db->joint_rules.count; rule++) {
        if (tn_get_group(&index->items, rule).count > 0) {
            keys.data[keys.count++] = (uint64_t)db->joint_rules.data[rule].kind << 32 | rule;
        }
    }
    tn_sort_keys(keys.data, keys.count);
    for (uint32_t i = 0; i < keys.count; i++) {
        index->rules.data[index->rules.count++] = (uint32_t)keys.data[i];
        index->kinds.data[index->kinds.count++] = (uint32_t)(keys.data[i] >> 32);
    }
    TN_RELEASE(memory, keys);
    return is_allocated;
}

bool tn_index_points(tn_joint_index *index, const tenon_db *db, const tn_memory *memory) {
    return tn_build_groups(&index->items, db, memory, db->joint_rules.count, group_by_points) &&
           order_rules_by_kind(index, db, memory);
}

bool tn_index_parts(tn_part_index *index, const tenon_db *db, const tn_memory *memory) {
    return tn_build_groups(&index->mounts.items, db, memory, db->joint_rules.count,
                           group_by_mounts) &&
           order_rules_by_kind(&index->mounts, db, memory) &&
           tn_build_groups(&index->tagged, db, memory, tenon_tag_count(db), group_by_tags);
}

void tn_release_part_index(tn_part_index *index, const tn_memory *memory) {
    tn_release_groups(&index->tagged, memory);
    TN_RELEASE(memory, index->mounts.kinds);
    TN_RELEASE(memory, index->mounts.rules);
    tn_release_groups(&index->mounts.items, memory);
}

static uint32_t find_kind_lower_bound(const tn_ids *kinds, uint32_t kind) {
    uint32_t low = 0;
    for (uint32_t high = kinds->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (kinds->data[middle] < kind) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

tn_list tn_find_rules_by_kind(const tn_joint_index *index, uint32_t kind) {
    uint32_t first = find_kind_lower_bound(&index->kinds, kind);
    return (tn_list){index->rules.data + first,
                     find_kind_lower_bound(&index->kinds, kind + 1) - first};
}

// The union of the groups `ids`. For groups of mounts, `host` filters by their `onto` tags.
typedef struct group_union {
    const tn_groups *groups;
    tn_list ids;
    uint32_t host;
} group_union;

static tn_list get_union_group(const tenon_db *db, const group_union *all, uint32_t index) {
    uint32_t id = all->ids.data[index];
    bool is_included = all->host == TENON_NONE ||
                       tn_matches_tag_filter(db, all->host, db->joint_rules.data[id].tags);
    return is_included ? tn_get_group(all->groups, id) : (tn_list){NULL, 0};
}

static size_t count_union_items(const tenon_db *db, const group_union *all) {
    size_t size = 0;
    for (uint32_t i = 0; i < all->ids.count; i++) {
        size += get_union_group(db, all, i).count;
    }
    return size;
}

bool tn_list_candidates(const tn_part_index *index, const tenon_db *db, const tn_memory *memory,
                        const tn_joint_rule *point, uint32_t host, tn_ids *items) {
    group_union mounted = {&index->mounts.items, tn_find_rules_by_kind(&index->mounts, point->kind),
                           host};
    group_union accepted = {&index->tagged, tn_get_list(db, point->tags), TENON_NONE};
    size_t mounted_size = count_union_items(db, &mounted);
    size_t accepted_size = point->tags != 0 ? count_union_items(db, &accepted) : SIZE_MAX;
    const group_union *shorter = accepted_size < mounted_size ? &accepted : &mounted;
    if (!TN_RESERVE(memory, *items, shorter == &accepted ? accepted_size : mounted_size)) {
        return false;
    }
    uint32_t run_count = 0;
    items->count = 0;
    for (uint32_t i = 0; i < shorter->ids.count; i++) {
        tn_list run = get_union_group(db, shorter, i);
        if (run.count > 0) {
            memcpy(items->data + items->count, run.data, run.count * sizeof *run.data);
            items->count += run.count;
            run_count++;
        }
    }
    items->count = run_count > 1 ? tn_sort_ids(items->data, items->count) : items->count;
    return true;
}
