#include "listing.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/database/db.h"

enum {
    MAX_SLOTS = 200,
    MAX_TEXT = 1 << 15
};

typedef struct slot {
    int parent;
    uint32_t point;
    uint32_t item;
    bool uses_stock;
    uint32_t depth;
    char path[MAX_PATH];
} slot;

// Slots are in the order in which they came to be, so a parent is before its points.
typedef struct lister {
    listing *all;
    const tenon_db *db;
    slot slots[MAX_SLOTS];
    int count;
    uint32_t tried;
    uint32_t max_tried;
    bool is_dry_run; // to see whether there are too many
} lister;

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const listed *)a)->key, ((const listed *)b)->key);
}

static tenon_joint_info get_point(const lister *work, const slot *at) {
    tenon_joint_info point = {.size = sizeof point};
    assert_ok(tenon_point_get(work->db, work->slots[at->parent].item, at->point, &point));
    return point;
}

static bool is_locked(const lister *work, const slot *at) {
    tenon_joint_info point = get_point(work, at);
    return point.locked && point.default_item != TENON_NONE;
}

// Whether the start assembly specifies more of a part than its item.
static bool is_described(const lister *work, const slot *part) {
    size_t length = strlen(part->path);
    for (const slot *at = work->slots + 1; at < work->slots + work->count; at++) {
        for (const pin *it = work->all->pins; it < work->all->pins + work->all->pin_count; it++) {
            if (strcmp(it->path, at->path) == 0 && strncmp(it->path, part->path, length) == 0 &&
                (it->path[length] == '.' ? it->has_own || !is_locked(work, at)
                                         : at == part && it->has_own)) {
                return true;
            }
        }
    }
    return false;
}

static char *compute_key(const lister *work, int index) {
    const slot *part = &work->slots[index];
    char *children[MAX_SLOTS];
    size_t count = 0;
    for (int i = index + 1; i < work->count; i++) {
        if (work->slots[i].parent == index && work->slots[i].item != TENON_NONE) {
            children[count++] = compute_key(work, i);
        }
    }
    qsort(children, count, sizeof *children, compare_strings);
    uint32_t group = part->point;
    while (index > 0 && (tn_get_point_rule(work->db, work->slots[part->parent].item, group)->flags &
                         TN_JOINT_REPEATS)) {
        group--;
    }
    char *key;
    size_t size;
    FILE *out = open_memstream(&key, &size);
    fprintf(out, "%u:%u%s(", group, part->item, is_described(work, part) ? part->path : "");
    for (size_t i = 0; i < count; i++) {
        fputs(children[i], out);
        free(children[i]);
    }
    fputc(')', out);
    fclose(out);
    return key;
}

static bool has_self_nesting(const lister *work);

static void try_assembly(lister *work) {
    static char text[MAX_TEXT];
    listing *all = work->all;
    char *end = text + sprintf(text, "%s", tenon_item_name(work->db, all->root));
    for (const slot *at = work->slots + 1; at < work->slots + work->count; at++) {
        end += sprintf(end, "+%s:%s", at->path,
                       at->item == TENON_NONE ? "" : tenon_item_name(work->db, at->item));
    }
    sprintf(end, "%s", all->owns ? all->owns : "");
    if (tenon_assembly_parse(all->f->spare, text, nullptr) == TENON_OK) {
        all->data[all->count++] =
            (listed){strdup(text), compute_key(work, 0), has_self_nesting(work)};
    }
}

static void fill_from(lister *work, int index);

static void put_item(lister *work, int index, uint32_t item, bool uses_stock) {
    slot *at = &work->slots[index];
    tenon_item_info info = {.size = sizeof info};
    int count = work->count;
    at->item = item;
    at->uses_stock = uses_stock;
    if (item != TENON_NONE) {
        assert_ok(tenon_item_get(work->db, item, &info));
    }
    if (count + (int)info.point_count > MAX_SLOTS) {
        work->tried = work->max_tried + 1;
        return;
    }
    for (uint32_t point = 0; point < info.point_count; point++) {
        slot child = {.parent = index, .point = point, .depth = at->depth + 1};
        int length = snprintf(child.path, MAX_PATH, "%s%s%s", at->path, index > 0 ? "." : "",
                              get_point(work, &child).name);
        assert_true(length < MAX_PATH);
        work->slots[work->count++] = child;
    }
    fill_from(work, index + 1);
    work->count = count;
}

static bool is_beneath_itself(const lister *work, const slot *at, uint32_t item) {
    while (at != work->slots) {
        at = &work->slots[at->parent];
        if (at->item == item) {
            return true;
        }
    }
    return false;
}

static bool is_in_stock(const lister *work, int index, uint32_t item) {
    int left = 0;
    for (uint32_t i = 0; i < work->all->inventory_count; i++) {
        left += work->all->inventory[i] == item;
    }
    for (int i = 0; i < index; i++) {
        left -= work->slots[i].uses_stock && work->slots[i].item == item;
    }
    return !work->all->inventory || left > 0;
}

static bool has_any_tag(const tenon_db *db, uint32_t item, const tenon_joint_info *joint) {
    bool has = joint->tag_count == 0;
    for (uint32_t i = 0; i < joint->tag_count; i++) {
        has = has || tenon_item_has_tag(db, item, joint->tags[i]);
    }
    return has;
}

static bool has_mount(const lister *work, const slot *at, uint32_t item) {
    tenon_joint_info point = get_point(work, at);
    tenon_joint_info mount = {.size = sizeof mount};
    for (uint32_t i = 0; tenon_mount_get(work->db, item, i, &mount) == TENON_OK; i++) {
        if (strcmp(mount.kind, point.kind) == 0) {
            return has_any_tag(work->db, item, &point);
        }
    }
    return false;
}

static const pin *get_pin(const listing *all, const char *path) {
    for (const pin *it = all->pins; it < all->pins + all->pin_count; it++) {
        if (strcmp(it->path, path) == 0) {
            return it;
        }
    }
    return nullptr;
}

// Whether the part in the slot is the root, named, or locked to one that is.
static bool is_kept(const lister *work, const slot *at) {
    return at == work->slots || get_pin(work->all, at->path) ||
           (is_locked(work, at) && is_kept(work, &work->slots[at->parent]));
}

static bool has_self_nesting(const lister *work) {
    for (const slot *at = work->slots + 1; at < work->slots + work->count; at++) {
        if (at->item != TENON_NONE && !is_kept(work, at) && is_beneath_itself(work, at, at->item)) {
            return true;
        }
    }
    return false;
}

// Whether a part in the slot at `index` would be within the limits on depth and on parts.
static bool is_within_limits(const lister *work, int index) {
    uint32_t part_count = 1;
    for (int i = 0; i < index; i++) {
        part_count += work->slots[i].item != TENON_NONE;
    }
    return work->slots[index].depth <= TENON_MAX_DEPTH &&
           (work->all->part_limit == 0 || part_count <= work->all->part_limit);
}

static void fill_from(lister *work, int index) {
    if (work->tried > work->max_tried) {
        return;
    }
    if (index == work->count) {
        work->tried++;
        if (!work->is_dry_run) {
            try_assembly(work);
        }
        return;
    }
    const slot *at = &work->slots[index];
    const pin *named = get_pin(work->all, at->path);
    uint32_t usual = get_point(work, at).default_item;
    if (named || is_locked(work, at)) {
        if (is_kept(work, at) || is_within_limits(work, index)) {
            put_item(work, index, named ? named->item : usual, false);
        } else {
            work->tried++;
        }
        return;
    }
    put_item(work, index, TENON_NONE, false);
    for (uint32_t item = 0; item < tenon_item_count(work->db); item++) {
        if (has_mount(work, at, item) && is_within_limits(work, index) &&
            (item == usual || is_in_stock(work, index, item))) {
            put_item(work, index, item, item != usual);
        }
    }
}

bool listing_fill(listing *all, uint32_t max_tried) {
    lister *work = calloc(1, sizeof *work);
    assert_non_null(work);
    work->all = all;
    work->db = all->f->db;
    work->count = 1;
    work->max_tried = max_tried;
    all->data = calloc(max_tried + 2, sizeof *all->data);
    assert_non_null(all->data);
    work->is_dry_run = true;
    put_item(work, 0, all->root, false);
    bool is_whole = work->tried <= max_tried;
    if (is_whole) {
        work->is_dry_run = false;
        work->tried = 0;
        put_item(work, 0, all->root, false);
    }
    free(work);
    qsort(all->data, all->count, sizeof *all->data, compare_keys);
    if (!is_whole) {
        listing_clear(all);
    }
    return is_whole;
}

void listing_clear(listing *all) {
    for (uint32_t i = 0; i < all->count; i++) {
        free(all->data[i].text);
        free(all->data[i].key);
    }
    free(all->data);
    all->data = nullptr;
    all->count = 0;
}
