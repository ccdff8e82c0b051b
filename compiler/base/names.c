#include "names.h"

#include <utf8proc.h>

enum {
    MAX_SCANNED_NAMES = 256, // of the names that a suggestion is looked for in
    // Among more, some name is further away than this by chance, and takes long to find.
    MAX_TRIE_DISTANCE = 3
};

// All of up to eight bytes, some perhaps twice.
static inline uint64_t load_bytes(const char *index, size_t count) {
    if (count < 4) {
        return count == 0 ? 0
                          : (uint32_t)((uint8_t)index[0] << 16 | (uint8_t)index[count / 2] << 8 |
                                       (uint8_t)index[count - 1]);
    }
    uint32_t halves[2];
    memcpy(&halves[0], index, 4);
    memcpy(&halves[1], index + count - 4, 4);
    return (uint64_t)halves[1] << 32 | halves[0];
}

// tn_fold_char on eight bytes. It is exact: bytes that it merged would collide under every key.
static inline uint64_t fold_bytes(uint64_t bytes) {
    constexpr uint64_t ONES = 0x0101010101010101u;
    uint64_t is_ascii = ~bytes & 0x80 * ONES; // each of these masks is the high bit of a byte
    uint64_t low = bytes & 0x7F * ONES;
    uint64_t is_upper = ((low + (0x80 - 'A') * ONES) ^ (low + (0x7F - 'Z') * ONES)) & is_ascii;
    uint64_t is_separator =
        ~(((low ^ ' ' * ONES) + 0x7F * ONES) & ((low ^ '-' * ONES) + 0x7F * ONES)) & is_ascii;
    uint64_t separator_bits = is_separator - (is_separator >> 7);
    return (bytes | is_upper >> 2) ^ ((bytes ^ '_' * ONES) & separator_bits);
}

uint32_t tn_hash_spelling(tn_text spelling) {
    uint64_t state = tn_hash_key;
    size_t index = 0;
    for (; spelling.length - index > 8; index += 8) {
        state = tn_absorb_word(state, fold_bytes(load_bytes(spelling.data + index, 8)));
    }
    state = tn_absorb_word(state,
                           fold_bytes(load_bytes(spelling.data + index, spelling.length - index)));
    return tn_finish_hash(state + spelling.length);
}

static bool is_spelling_of(tn_text spelling, const tn_named *named) {
    return spelling.length == named->length &&
           ((spelling.length <= 8 ? load_bytes(spelling.data, spelling.length) ==
                                        load_bytes(named->name, spelling.length)
                                  : memcmp(spelling.data, named->name, spelling.length) == 0) ||
            tn_matches_name(spelling, named->name));
}

static inline uint32_t find_hashed(const tn_names *names, tn_text spelling, uint32_t hash) {
    tn_probe probe = {.hash = hash};
    uint32_t id;
    while ((id = tn_find_next_in_index(&names->index, &probe)) != TENON_NONE &&
           !is_spelling_of(spelling, &names->list.data[id])) {
    }
    return id;
}

static TN_NOINLINE bool match_composed(tn_text a, tn_text b) {
    tn_normal_buffer buffers[2];
    return tn_are_spellings_equal(tn_normalize_unicode(a, TN_NFC, &buffers[0]),
                                  tn_normalize_unicode(b, TN_NFC, &buffers[1]));
}

bool tn_is_same_name(tn_text spelling, const char *name) {
    return tn_matches_name(spelling, name) ||
           (!tn_is_ascii(spelling) && match_composed(spelling, tn_make_text(name)));
}

// The index holds a name under the hash of its composed form, to which this sets `*hash`.
static TN_NOINLINE uint32_t find_composed(const tn_names *names, tn_text spelling, uint32_t *hash) {
    tn_normal_buffer buffer;
    *hash = tn_hash_spelling(tn_normalize_unicode(spelling, TN_NFC, &buffer));
    tn_probe probe = {.hash = *hash};
    uint32_t id;
    while ((id = tn_find_next_in_index(&names->index, &probe)) != TENON_NONE &&
           !match_composed(spelling, tn_get_name_text(names, id))) {
    }
    return id;
}

static inline uint32_t find_spelling(const tn_names *names, tn_text spelling, uint32_t *hash) {
    *hash = tn_hash_spelling(spelling);
    uint32_t id = find_hashed(names, spelling, *hash);
    return id != TENON_NONE || tn_is_ascii(spelling) ? id : find_composed(names, spelling, hash);
}

uint32_t tn_names_find(const tn_names *names, tn_text spelling) {
    uint32_t hash;
    return find_spelling(names, spelling, &hash);
}

static tn_text copy_folded(tn_arena *arena, tn_text spelling) {
    char *name = tn_arena_copy_string(arena, spelling);
    for (size_t i = 0; i < spelling.length; i++) {
        name[i] = tn_fold_char(name[i]);
    }
    return (tn_text){name, spelling.length};
}

// A name keeps the form that it was written in, since ids in headers and rolls depend on its bytes.
// It is composed only where folding would otherwise make it another name (`E` and an accent is `É`,
// not `é`), or where that gives ASCII.
static TN_NOINLINE tn_text copy_non_ascii(tn_arena *arena, tn_text spelling) {
    tn_normal_buffer buffer;
    tn_text composed = tn_normalize_unicode(spelling, TN_NFC, &buffer);
    tn_text name = copy_folded(arena, spelling);
    return match_composed(spelling, name) && !tn_is_ascii(composed) ? name
                                                                    : copy_folded(arena, composed);
}

static tn_text copy_name(tn_arena *arena, tn_text spelling) {
    return tn_is_ascii(spelling) ? copy_folded(arena, spelling) : copy_non_ascii(arena, spelling);
}

const char *tn_copy_folded_name(tn_arena *arena, tn_text spelling) {
    return copy_name(arena, spelling).data;
}

uint32_t tn_names_add(tn_arena *arena, tn_names *names, tn_text spelling, uint32_t location) {
    uint32_t hash;
    uint32_t id = find_spelling(names, spelling, &hash);
    if (id != TENON_NONE) {
        return id;
    }
    tn_text name = copy_name(arena, spelling);
    tn_add_to_index(arena, &names->index, hash, names->list.count);
    TN_PUSH(arena, names->list, (tn_named){name.data, (uint32_t)name.length, location});
    if (names->list.count > MAX_SCANNED_NAMES && !names->trie) {
        names->trie = TN_NEW(arena, tn_trie, 1);
        names->trie->arena = arena;
    }
    return names->list.count - 1;
}

void tn_names_offer(const tn_names *names, tn_name_suggester *nearest) {
    if (!names->trie) {
        TN_EACH (const tn_named, named, names->list) {
            tn_add_suggester_candidate(nearest, named->name);
        }
        return;
    }
    while (names->trie->name_count < names->list.count) {
        tn_trie_add(names->trie, tn_get_name_text(names, names->trie->name_count));
    }
    size_t limit =
        nearest->distance <= MAX_TRIE_DISTANCE ? nearest->distance : MAX_TRIE_DISTANCE + 1;
    uint32_t id = tn_find_nearest_in_trie(names->trie, &nearest->query, limit);
    if (id != TENON_NONE) {
        tn_add_suggester_candidate(nearest, names->list.data[id].name);
    }
}

const char *tn_find_nearest_name(const tn_names *names, tn_text spelling) {
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, spelling);
    tn_names_offer(names, &nearest);
    return nearest.best;
}

// ---- Sorting ----

typedef struct sort_entry {
    const char *name;
    uint32_t id;
} sort_entry;

static bool has_earlier_name(const sort_entry *a, const sort_entry *b) {
    return strcmp(a->name, b->name) < 0;
}

TN_DEFINE_SORT(sort_few, sort_entry, has_earlier_name)

// A radix sort, for names that agree before `depth`. It recurses no deeper than a name is long.
static void sort_by_radix(sort_entry *entries, sort_entry *scratch, uint32_t count, size_t depth) {
    if (count < 32) {
        sort_few(entries, count);
        return;
    }
    uint32_t ends[UINT8_MAX + 2] = {};
    for (uint32_t i = 0; i < count; i++) {
        ends[(uint8_t)entries[i].name[depth] + 1]++;
    }
    for (size_t byte = 1; byte <= UINT8_MAX; byte++) {
        ends[byte] += ends[byte - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        scratch[ends[(uint8_t)entries[i].name[depth]]++] = entries[i];
    }
    memcpy(entries, scratch, count * sizeof *entries);
    for (size_t byte = 1; byte <= UINT8_MAX; byte++) {
        if (ends[byte] - ends[byte - 1] > 1) {
            sort_by_radix(entries + ends[byte - 1], scratch, ends[byte] - ends[byte - 1],
                          depth + 1);
        }
    }
}

void tn_names_sort(tn_arena *arena, const tn_names *names, uint32_t *ids, uint32_t count) {
    size_t size = 2 * (size_t)count * sizeof(sort_entry);
    sort_entry *entries = tn_arena_allocate(arena, size);
    for (uint32_t i = 0; i < count; i++) {
        entries[i] = (sort_entry){names->list.data[ids[i]].name, ids[i]};
    }
    sort_by_radix(entries, entries + count, count, 0);
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = entries[i].id;
    }
    tn_arena_free(arena, entries, size);
}

// ---- Key table ----

static uint32_t compute_key_hash(const tn_key_table *table, tn_text key) {
    return table->is_exact ? tn_hash_keyed_bytes(key.data, key.length) : tn_hash_spelling(key);
}

static tn_key_entry *find_entry(const tn_key_table *table, tn_text key, uint32_t hash) {
    tn_probe probe = {.hash = hash};
    for (uint32_t id; (id = tn_find_next_in_index(&table->index, &probe)) != TENON_NONE;) {
        tn_key_entry *entry = &table->entries.data[id];
        if (table->is_exact ? tn_text_equals(entry->key, key)
                            : tn_are_spellings_equal(entry->key, key)) {
            return entry;
        }
    }
    return nullptr;
}

uint32_t tn_key_get(const tn_key_table *table, tn_text key) {
    const tn_key_entry *entry = find_entry(table, key, compute_key_hash(table, key));
    return entry ? entry->value : TN_NO_KEY;
}

void tn_key_set(tn_key_table *table, tn_arena *arena, tn_text key, uint32_t value) {
    uint32_t hash = compute_key_hash(table, key);
    tn_key_entry *entry = find_entry(table, key, hash);
    if (entry) {
        entry->value = value;
    } else {
        tn_add_to_index(arena, &table->index, hash, table->entries.count);
        TN_PUSH(arena, table->entries, (tn_key_entry){key, value});
    }
}

void tn_key_table_clear(tn_key_table *table) {
    table->entries.count = 0;
    tn_clear_index(&table->index);
}

tn_text tn_normalize_unicode(tn_text text, tn_normal_form form, tn_normal_buffer *buffer) {
    // One element stays free for the NUL that utf8proc_reencode appends.
    constexpr utf8proc_ssize_t CAPACITY = sizeof buffer->code_points / sizeof(int32_t) - 1;
    utf8proc_option_t options = form == TN_NFC ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE;
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the options are bits
    options |= UTF8PROC_STABLE;
    utf8proc_ssize_t count =
        utf8proc_decompose((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.length,
                           buffer->code_points, CAPACITY, options);
    utf8proc_ssize_t length =
        count < 0 || count > CAPACITY ? -1 : utf8proc_reencode(buffer->code_points, count, options);
    return length < 0 ? text : (tn_text){(const char *)buffer->code_points, (size_t)length};
}
