#include "tree.h"

#include "../base/error.h"

void tn_assembly_init(tenon_assembly *assembly, const tenon_db *db, const tn_memory *memory) {
    *assembly = (tenon_assembly){.heap = {db, &assembly->memory, {0}}, .memory = *memory};
    assembly->parts.data = assembly->inline_parts;
    assembly->parts.capacity = TN_COUNT_OF(assembly->inline_parts);
}

bool tn_grow_parts(tenon_assembly *assembly, size_t required_count) {
    if (assembly->parts.data != assembly->inline_parts) {
        return TN_RESERVE(&assembly->memory, assembly->parts, required_count);
    }
    tn_part *parts = tn_allocate(&assembly->memory, 2 * required_count * sizeof *parts);
    if (parts) {
        assembly->parts.data = memcpy(parts, assembly->inline_parts, sizeof assembly->inline_parts);
        assembly->parts.capacity = 2 * (uint32_t)required_count;
    }
    return parts != NULL;
}

void tn_assembly_release(tenon_assembly *assembly) {
    TN_RELEASE(&assembly->memory, assembly->heap.words);
    TN_RELEASE(&assembly->memory, assembly->instance_values);
    if (assembly->parts.data != assembly->inline_parts) {
        TN_RELEASE(&assembly->memory, assembly->parts);
    }
}

void tn_assembly_assign(tenon_assembly *assembly, const tenon_assembly *source) {
    TN_ASSERT(source->parts.count <= assembly->parts.capacity);
    TN_ASSIGN(assembly->parts, source->parts);
    TN_ASSIGN(assembly->instance_values, source->instance_values);
    TN_ASSIGN(assembly->heap.words, source->heap.words);
    assembly->entry_count = source->entry_count;
}

static void *reallocate_for_scratch(void *context, void *memory, size_t old_size, size_t new_size) {
    tn_scratch_assembly *scratch = context;
    const tn_memory *overflow = &scratch->fallback_memory;
    if (memory != scratch->parts && memory != scratch->instance_values &&
        memory != scratch->words) {
        return overflow->reallocate(overflow->context, memory, old_size, new_size);
    }
    void *block = new_size > 0 ? overflow->reallocate(overflow->context, NULL, 0, new_size) : NULL;
    return block ? memcpy(block, memory, old_size) : NULL;
}

void tn_begin_scratch_assembly(tn_scratch_assembly *scratch, const tenon_assembly *like) {
    tenon_assembly *assembly = &scratch->assembly;
    scratch->fallback_memory = like->memory;
    tn_assembly_init(assembly, tn_get_assembly_db(like),
                     &(tn_memory){reallocate_for_scratch, scratch});
    assembly->parts.data = scratch->parts;
    assembly->parts.capacity = TN_COUNT_OF(scratch->parts);
    assembly->instance_values.data = scratch->instance_values;
    assembly->instance_values.capacity = TN_COUNT_OF(scratch->instance_values);
    assembly->heap.words = (tn_ids){scratch->words, 0, TN_COUNT_OF(scratch->words)};
}

tenon_status tn_commit_scratch_assembly(tn_scratch_assembly *scratch, tenon_status status,
                                        tenon_assembly *target, tenon_error *error) {
    if (status == TENON_OK && !tn_assembly_reserve(target, &scratch->assembly)) {
        status = tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    if (status == TENON_OK) {
        tn_assembly_finalize(&scratch->assembly);
        tn_assembly_assign(target, &scratch->assembly);
    }
    tn_assembly_release(&scratch->assembly);
    return status;
}

// Scans from `from`: a child of `part` at or before `point`, or the end of the subtree of `part`.
static tn_site find_site_from(const tenon_assembly *assembly, uint32_t part, uint32_t point,
                              uint32_t from) {
    const tn_part *parts = assembly->parts.data;
    while (from < parts[part].end && parts[from].point < point) {
        from = parts[from].end;
    }
    bool is_filled = from < parts[part].end && parts[from].point == point;
    return (tn_site){tn_get_point_rule(tn_get_assembly_db(assembly), parts[part].item, point), part,
                     point, from, is_filled ? parts[from].end : from};
}

tn_site tn_get_site(const tenon_assembly *assembly, uint32_t part, uint32_t point) {
    // Points are usually filled in order, so start at the last child if `point` is not before it.
    uint32_t last = tn_find_last_child(assembly, part);
    return find_site_from(assembly, part, point,
                          last != part && assembly->parts.data[last].point <= point ? last
                                                                                    : part + 1);
}

bool tn_advance_site(const tenon_assembly *assembly, tn_site *site) {
    const tn_part *parts = assembly->parts.data;
    bool descends = !site->rule || site->end > site->first;
    uint32_t part = descends ? site->first : site->part;
    uint32_t point = descends ? 0 : site->point + 1;
    uint32_t from = site->first + descends;
    while (point == tn_get_item_points(tn_get_assembly_db(assembly), parts[part].item).count) {
        if (part == TENON_ROOT) {
            return false;
        }
        point = parts[part].point + 1u;
        part = parts[part].parent;
    }
    *site = find_site_from(assembly, part, point, from);
    return true;
}

uint32_t tn_find_instance_lower_bound(const tenon_assembly *assembly, uint32_t key) {
    uint32_t low = 0;
    uint32_t high = assembly->instance_values.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (assembly->instance_values.data[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static uint32_t make_stat_key(const tenon_assembly *assembly, uint32_t part, uint32_t stat) {
    return tn_make_instance_key(part,
                                tn_get_assembly_db(assembly)->stat_traits.data[stat].name_rank);
}

const tn_instance_value *tn_find_instance_value(const tenon_assembly *assembly, uint32_t part,
                                                uint32_t stat) {
    uint32_t key = make_stat_key(assembly, part, stat);
    uint32_t at = tn_find_instance_lower_bound(assembly, key);
    return at < assembly->instance_values.count && assembly->instance_values.data[at].key == key
               ? &assembly->instance_values.data[at]
               : NULL;
}

static bool is_in_heap(const tenon_assembly *assembly, const tn_instance_value *instance_value) {
    return instance_value->value < 0 &&
           tn_uses_handles(tn_get_assembly_db(assembly)->stats.data[instance_value->stat].type);
}

// Compacts the heap immediately, so that a long-lived assembly does not grow.
static void free_instance_value(tenon_assembly *assembly, tn_instance_value removed) {
    if (!is_in_heap(assembly, &removed)) {
        return;
    }
    double shift = tn_heap_remove(&assembly->heap, removed.value);
    for (uint32_t i = 0; i < assembly->instance_values.count; i++) {
        tn_instance_value *instance_value = &assembly->instance_values.data[i];
        instance_value->value +=
            is_in_heap(assembly, instance_value) && instance_value->value < removed.value ? shift
                                                                                          : 0;
    }
}

bool tn_put_instance_value(tenon_assembly *assembly, uint32_t part, uint32_t stat, double value) {
    tn_instance_value instance_value = {make_stat_key(assembly, part, stat), stat, value};
    uint32_t at = tn_find_instance_lower_bound(assembly, instance_value.key);
    if (at < assembly->instance_values.count &&
        assembly->instance_values.data[at].key == instance_value.key) {
        tn_instance_value old = assembly->instance_values.data[at];
        assembly->instance_values.data[at] = instance_value;
        free_instance_value(assembly, old);
        return true;
    }
    if (!TN_RESERVE(&assembly->memory, assembly->instance_values,
                    assembly->instance_values.count + 1)) {
        free_instance_value(assembly, instance_value);
        return false;
    }
    tn_instance_value *destination = &assembly->instance_values.data[at];
    memmove(destination + 1, destination,
            (assembly->instance_values.count++ - at) * sizeof instance_value);
    *destination = instance_value;
    return true;
}

void tn_remove_instance_values(tenon_assembly *assembly, uint32_t first, uint32_t end) {
    if (first == end) {
        return;
    }
    tn_instance_value *instance_values = assembly->instance_values.data;
    for (uint32_t i = first; i < end; i++) {
        free_instance_value(assembly, instance_values[i]);
    }
    memmove(instance_values + first, instance_values + end,
            (assembly->instance_values.count - end) * sizeof *instance_values);
    assembly->instance_values.count -= end - first;
}

// The range of a subtree's instance values in its source assembly.
typedef struct instance_range {
    uint32_t first;
    uint32_t count;
    uint32_t first_part;
} instance_range;

static instance_range get_subtree_instance_range(tn_subtree subtree) {
    if (!subtree.source) {
        return (instance_range){0};
    }
    uint32_t part = tn_get_subtree_start(subtree);
    uint32_t first = tn_find_instance_lower_bound(subtree.source, tn_make_instance_key(part, 0));
    uint32_t end =
        tn_find_instance_lower_bound(subtree.source, tn_make_instance_key(part + subtree.count, 0));
    return (instance_range){first, end - first, part};
}

// `assembly` must have capacity for the incoming values and the source's whole heap.
static void splice_instance_values(tenon_assembly *assembly, const tn_site *site,
                                   tn_subtree subtree, instance_range incoming) {
    uint32_t at = tn_find_instance_lower_bound(assembly, tn_make_instance_key(site->first, 0));
    tn_remove_instance_values(
        assembly, at, tn_find_instance_lower_bound(assembly, tn_make_instance_key(site->end, 0)));
    tn_instance_value *instance_values = assembly->instance_values.data;
    for (uint32_t i = assembly->instance_values.count; i-- > at;) {
        instance_values[i].key += tn_make_instance_key(site->first + subtree.count, 0) -
                                  tn_make_instance_key(site->end, 0);
        instance_values[i + incoming.count] = instance_values[i];
    }
    assembly->instance_values.count += incoming.count;
    for (uint32_t i = 0; i < incoming.count; i++) {
        tn_instance_value instance_value = subtree.source->instance_values.data[incoming.first + i];
        instance_value.key +=
            tn_make_instance_key(site->first, 0) - tn_make_instance_key(incoming.first_part, 0);
        tn_heap_import(&assembly->heap, &subtree.source->heap,
                       tn_get_assembly_db(assembly)->stats.data[instance_value.stat].type,
                       &instance_value.value);
        instance_values[at + i] = instance_value;
    }
}

// Shifts the parts after `site`, and updates their indices and the `end` of the site's ancestors.
static void shift_later_parts(tenon_assembly *assembly, const tn_site *site, uint32_t new_end) {
    tn_part *parts = assembly->parts.data;
    uint16_t shift = (uint16_t)(new_end - site->end);
    uint32_t later = assembly->parts.count - site->end;
    memmove(parts + new_end, parts + site->end, later * sizeof *parts);
    assembly->parts.count = new_end + later;
    for (tn_part *part = parts + new_end; part < parts + new_end + later; part++) {
        part->parent = (uint16_t)(part->parent + (part->parent >= site->end ? shift : 0));
        part->host = (uint16_t)(part->host + (part->host >= site->end ? shift : 0));
        part->end = (uint16_t)(part->end + shift);
    }
    for (uint32_t above = site->part; site->rule; above = parts[above].parent) {
        parts[above].end = (uint16_t)(parts[above].end + shift);
        if (above == TENON_ROOT) {
            break;
        }
    }
}

// Copies item, point, flags and depth from `subtree`, and recomputes the other fields.
static void splice_parts(tenon_assembly *assembly, const tn_site *site, tn_subtree subtree) {
    tn_part *parts = assembly->parts.data;
    uint32_t end = site->first + subtree.count;
    int depth = site->rule ? parts[site->part].depth + 1 : 0;
    shift_later_parts(assembly, site, end);
    for (uint32_t index = site->first; index < end; index++) {
        tn_part part = subtree.parts[index - site->first];
        part.depth = (uint8_t)(part.depth - subtree.parts->depth + depth);
        part.end = (uint16_t)end;
        part.parent = (uint16_t)(index == site->first ? site->part : index - 1);
        if (index == site->first) {
            part.point = (uint8_t)site->point;
            part.point_flags = site->rule ? (uint8_t)site->rule->flags : 0;
        }
        for (; part.parent > site->first && parts[part.parent].depth >= part.depth;
             part.parent = parts[part.parent].parent) {
            parts[part.parent].end = (uint16_t)index;
        }
        bool starts_object = index == TENON_ROOT || (part.point_flags & TN_JOINT_EQUIP);
        part.host = starts_object ? (uint16_t)index : parts[part.parent].host;
        parts[index] = part;
    }
}

bool tn_splice_subtree(tenon_assembly *assembly, const tn_site *site, tn_subtree subtree) {
    TN_ASSERT(subtree.source != assembly);
    instance_range instance_values = get_subtree_instance_range(subtree);
    size_t words = instance_values.count > 0 ? subtree.source->heap.words.count : 0;
    const tn_memory *memory = &assembly->memory;
    if (!tn_reserve_parts(assembly, assembly->parts.count + subtree.count) ||
        !TN_RESERVE(memory, assembly->instance_values,
                    assembly->instance_values.count + instance_values.count) ||
        !TN_RESERVE(memory, assembly->heap.words, assembly->heap.words.count + words)) {
        return false;
    }
    if (assembly->instance_values.count + instance_values.count > 0) {
        splice_instance_values(assembly, site, subtree, instance_values);
    }
    splice_parts(assembly, site, subtree);
    return true;
}

void tn_assembly_finalize(tenon_assembly *assembly) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    tn_part *parts = assembly->parts.data;
    uint32_t count = assembly->parts.count;
    TN_ASSERT(count <= TENON_MAX_PARTS);
    uint64_t ranks[TENON_MAX_PARTS];
    assembly->entry_count = count > 0 ? tn_get_base_entries(db, parts[TENON_ROOT].item).count : 0;
    for (uint32_t i = 0; i < count; i++) {
        ranks[i] = (uint64_t)parts[i].depth << 48 | (uint64_t)parts[i].item << 16 | i;
        assembly->entry_count += tn_get_modifier_entries(db, parts[i].item).count;
        parts[i].marks = 0;
    }
    tn_sort_keys(ranks, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i].part_at_rank = (uint16_t)ranks[i];
    }
}
