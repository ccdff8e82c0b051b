#include "builder.h"

static tn_section allocate_section(uint64_t *size, uint32_t count, size_t record_size) {
    tn_section section = {(uint32_t)*size, count};
    *size += (count * (uint64_t)record_size + TN_SECTION_ALIGNMENT - 1) / TN_SECTION_ALIGNMENT *
             TN_SECTION_ALIGNMENT;
    return section;
}

static void copy_section(char *image, tn_section section, const void *records, size_t record_size) {
    TN_ASSERT(section.offset % TN_SECTION_ALIGNMENT == 0);
    if (section.count > 0) {
        memcpy(image + section.offset, records, section.count * record_size);
    }
}

tn_text tn_write_image(tn_builder *builder, tn_arena *output) {
    tn_add_name_forms(builder);
    if (builder->is_too_large ||
        builder->items.count + builder->symbols.count > TN_SLOT_INDEX_MASK) {
        return (tn_text){};
    }
    tn_build_name_table(builder);
    // The format requires every entry's offset to be in bounds from every window.
    while (builder->last_window > 0 &&
           builder->values.count <=
               builder->last_window * TN_WINDOW_STEP + builder->largest_offset) {
        TN_PUSH(builder->arena, builder->values, 0);
    }
    tn_header header = {.version = TN_FORMAT_VERSION};
    uint64_t size = sizeof header;
#define ALLOCATE_SECTION(name, type)                                                               \
    header.name = allocate_section(&size, builder->name.count, sizeof(type));
    TN_SECTIONS(ALLOCATE_SECTION)
    if (size > INT32_MAX) {
        return (tn_text){};
    }
    char *image = tn_arena_allocate_zeroed(output, (size_t)size, 1);
#define COPY_SECTION(name, type) copy_section(image, header.name, builder->name.data, sizeof(type));
    TN_SECTIONS(COPY_SECTION)
    memcpy(header.magic, TN_MAGIC, sizeof header.magic);
    header.size = (uint32_t)size;
    memcpy(image, &header, sizeof header);
    header.checksum = tn_hash(image + TN_CHECKSUM_START, header.size - TN_CHECKSUM_START, 0);
    memcpy(image, &header, sizeof header);
    return (tn_text){image, header.size};
}

// ---- Name table ----
// The database's name table must be the same on every machine, so its hash can have no secret key.
// Instead, a seed under which the names cluster is rejected. The next seed is a hash of all the
// names under the rejected one, so names that were chosen to collide under it would change it.

// For random hashes, an insertion passes 1 occupied slot on average and a failed look-up passes 4.
// The longest cluster of the largest table has about 200 slots.
enum {
    MAX_MEAN_PROBE_COUNT = 6,
    MAX_CLUSTER_LENGTH = 384,
    SMALL_TABLE_PROBE_MARGIN = 1024,
    ATTEMPTS_PER_DOUBLING = 8 // of the limits, which guarantees termination
};

typedef struct probe_limits {
    uint64_t probe_count; // of all insertions, and of one failed look-up from each slot
    uint64_t cluster_length;
} probe_limits;

static uint32_t count_names(const tn_builder *builder) {
    return builder->items.count + builder->symbols.count;
}

// Items come first, then the symbols.
static tn_symbol get_symbol(const tn_builder *builder, uint32_t index) {
    uint32_t item_count = builder->items.count;
    return index < item_count ? (tn_symbol){builder->items.data[index].name, TENON_ITEM_NAME, index}
                              : builder->symbols.data[index - item_count];
}

static uint64_t hash_name(const tn_builder *builder, uint32_t index, uint64_t seed) {
    tn_symbol symbol = get_symbol(builder, index);
    return tn_hash_name(tn_make_text(builder->strings.data + symbol.name), symbol.scope, seed);
}

// False as soon as the insertions have passed more than `max_probe_count` occupied slots.
static bool insert_names(tn_builder *builder, uint64_t seed, uint64_t max_probe_count) {
    uint32_t *slots = builder->name_slots.data;
    uint32_t slot_count = builder->name_slots.count;
    TN_ASSERT(count_names(builder) < slot_count);
    uint64_t probe_count = 0;
    for (uint32_t i = 0; i < count_names(builder) && probe_count <= max_probe_count; i++) {
        uint64_t hash = hash_name(builder, i, seed);
        uint32_t slot = tn_get_first_name_slot(hash, slot_count);
        for (; slots[slot] != 0; probe_count++) {
            slot = slot + 1 < slot_count ? slot + 1 : 0;
        }
        slots[slot] = tn_get_name_slot_tag(hash) | (i + 1);
    }
    return probe_count <= max_probe_count;
}

// Names in adjacent slots slow a failed look-up even if no two of them collide.
static bool check_clusters(const tn_builder *builder, probe_limits limits) {
    const uint32_t *slots = builder->name_slots.data;
    uint64_t length = 0; // starts as that of the cluster which wraps around the end
    while (slots[builder->name_slots.count - 1 - length] != 0) {
        length++;
    }
    uint64_t probe_count = 0;
    for (uint32_t i = 0; i < builder->name_slots.count && length <= limits.cluster_length; i++) {
        length = (length + 1) * (slots[i] != 0);
        probe_count += length;
    }
    return length <= limits.cluster_length && probe_count <= limits.probe_count;
}

static uint64_t derive_next_seed(const tn_builder *builder, uint64_t seed) {
    for (uint32_t i = 0; i < count_names(builder); i++) {
        seed += hash_name(builder, i, seed);
    }
    return seed;
}

// The load factor is 2/3: a look-up probes two slots on average, nearly always in one cache line.
void tn_build_name_table(tn_builder *builder) {
    uint32_t slot_count = count_names(builder) + count_names(builder) / 2 + 1;
    builder->name_slots.count = slot_count;
    builder->name_slots.data = TN_NEW(builder->arena, uint32_t, slot_count);
    probe_limits limits = {(uint64_t)slot_count * MAX_MEAN_PROBE_COUNT + SMALL_TABLE_PROBE_MARGIN,
                           MAX_CLUSTER_LENGTH};
    uint64_t seed = 0;
    for (uint32_t attempt = 1;
         !insert_names(builder, seed, limits.probe_count) || !check_clusters(builder, limits);
         attempt++) {
        memset(builder->name_slots.data, 0, slot_count * sizeof *builder->name_slots.data);
        seed = derive_next_seed(builder, seed);
        if (attempt % ATTEMPTS_PER_DOUBLING == 0) {
            limits = (probe_limits){2 * limits.probe_count, 2 * limits.cluster_length};
        }
    }
    memcpy(builder->globals.data->name_seed, &seed, sizeof seed);
}

// ---- Name forms ----

// In order of precedence, where two names would have the same alias.
typedef enum alias_form {
    ALIAS_COMPOSED,
    ALIAS_DECOMPOSED,
    ALIAS_DECOMPOSED_FOLDED, // decomposing `É` gives an ASCII letter, which the runtime folds
    ALIAS_FORM_COUNT
} alias_form;

uint32_t tn_add_name_string(tn_builder *builder, tn_text spelling) {
    uint32_t id = tn_names_add(builder->arena, &builder->name_spellings, spelling, 0);
    return tn_add_string(builder, tn_get_name_text(&builder->name_spellings, id));
}

static tn_text get_string(const tn_builder *builder, uint32_t offset) {
    return tn_make_text(builder->strings.data + offset);
}

static tn_text make_alias(const tn_builder *builder, uint32_t name, alias_form form) {
    tn_normal_buffer buffer;
    tn_text normal = tn_normalize_unicode(get_string(builder, name),
                                          form == ALIAS_COMPOSED ? TN_NFC : TN_NFD, &buffer);
    char *alias = tn_arena_copy_string(builder->arena, normal);
    for (size_t i = 0; form == ALIAS_DECOMPOSED_FOLDED && i < normal.length; i++) {
        alias[i] = tn_fold_char(alias[i]);
    }
    return (tn_text){alias, normal.length};
}

// Adds `name` in `scope` to `reserved`. Returns false if it was already there.
static bool reserve_name(tn_arena *arena, tn_key_table *reserved, uint32_t scope, tn_text name) {
    tn_text key =
        tn_make_text(tn_arena_format(arena, "%u %.*s", scope, (int)name.length, name.data));
    bool is_free = tn_key_get(reserved, key) == TN_NO_KEY;
    tn_key_set(reserved, arena, key, 0);
    return is_free;
}

static void add_symbol_aliases(tn_builder *builder) {
    TN_ARRAY(tn_symbol) symbols = {}; // those that are not ASCII
    tn_key_table reserved = {.is_exact = true};
    for (uint32_t i = 0; i < count_names(builder); i++) {
        tn_symbol symbol = get_symbol(builder, i);
        tn_text name = get_string(builder, symbol.name);
        if (!tn_is_ascii(name)) {
            reserve_name(builder->arena, &reserved, symbol.scope, name);
            TN_PUSH(builder->arena, symbols, symbol);
        }
    }
    for (alias_form form = 0; form < ALIAS_FORM_COUNT; form++) {
        TN_EACH (const tn_symbol, symbol, symbols) {
            tn_text alias = make_alias(builder, symbol->name, form);
            if (reserve_name(builder->arena, &reserved, symbol->scope, alias)) {
                tn_add_symbol(builder, symbol->scope, alias, symbol->id);
            }
        }
    }
}

// Appends the aliases of `name` that differ from it and from each other.
static void append_aliases(tn_builder *builder, uint32_t name, tn_ids *strings) {
    if (tn_is_ascii(get_string(builder, name))) {
        return;
    }
    uint32_t previous = name;
    for (alias_form form = 0; form < ALIAS_FORM_COUNT; form++) {
        uint32_t alias = tn_add_string(builder, make_alias(builder, name, form));
        if (alias != name && alias != previous) {
            TN_PUSH(builder->arena, *strings, alias);
        }
        previous = alias;
    }
}

// Points are not in the name table, so their aliases go with their former names.
static void add_point_aliases(tn_builder *builder) {
    tn_ids strings = {};
    TN_EACH (tn_joint_rule, rule, builder->joint_rules) {
        uint32_t former_count = builder->lists.data[rule->formerly] & TN_MAX_LIST;
        strings.count = 0;
        for (uint32_t i = 0; i < former_count; i++) {
            TN_PUSH(builder->arena, strings, builder->lists.data[rule->formerly + 1 + i]);
        }
        for (uint32_t i = 0; i <= former_count; i++) {
            append_aliases(builder, i < former_count ? strings.data[i] : rule->name, &strings);
        }
        if (strings.count > former_count) {
            rule->formerly = tn_add_list(builder, TN_LIST_OF_STRINGS, strings.data, strings.count);
        }
    }
}

void tn_add_name_forms(tn_builder *builder) {
    add_symbol_aliases(builder);
    add_point_aliases(builder);
}
