#include "builder.h"

void tn_builder_init(tn_builder *builder, tn_arena *arena) {
    *builder = (tn_builder){.arena = arena};
    TN_PUSH(arena, builder->strings, '\0');
    TN_PUSH(arena, builder->lists, TN_HEAD_MARK);
    // A view's sections must not be nullptr, even while they are empty.
    TN_ENSURE(arena, builder->base_entries, 1);
    TN_ENSURE(arena, builder->modifier_entries, 1);
    TN_ENSURE(arena, builder->points, 1);
    TN_ENSURE(arena, builder->values, 1);
    TN_PUSH(arena, builder->globals, (tn_globals){});
}

// Most records are a few words that were just stored. Loading them in wider units, as tn_hash and
// memcmp do, would stall on store forwarding.
static bool is_short_word_array(size_t size) {
    return size % sizeof(uint32_t) == 0 && size <= 16 * sizeof(uint32_t);
}

static uint32_t load_word(const void *bytes, size_t offset) {
    uint32_t word;
    memcpy(&word, (const char *)bytes + offset, sizeof word);
    return word;
}

static uint32_t hash_records(const void *records, size_t size) {
    if (!is_short_word_array(size)) {
        return tn_hash_keyed_bytes(records, size);
    }
    uint64_t state = tn_hash_key;
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        state = tn_absorb_word(state, load_word(records, at));
    }
    return tn_finish_hash(state);
}

static bool are_records_equal(const void *a, const void *b, size_t size) {
    if (!is_short_word_array(size)) {
        return memcmp(a, b, size) == 0;
    }
    uint32_t difference = 0;
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        difference |= load_word(a, at) ^ load_word(b, at);
    }
    return difference == 0;
}

// `section` has capacity for `length` more records. Lengths are compared so that a run never
// matches a prefix of another: whether their hashes collide differs between processes.
uint32_t tn_intern(tn_builder *builder, tn_index *index, void *section, uint32_t *section_count,
                   const void *records, uint32_t length, size_t record_size) {
    size_t size = length * record_size;
    tn_probe probe = {.hash = hash_records(records, size)};
    for (uint32_t id; (id = tn_find_next_in_index(index, &probe)) != TENON_NONE;) {
        tn_interned_run run = builder->interned_runs.data[id];
        if (run.length == length &&
            are_records_equal((char *)section + run.first * record_size, records, size)) {
            return run.first;
        }
    }
    uint32_t first = *section_count;
    memmove((char *)section + first * record_size, records, size);
    *section_count += length;
    tn_add_to_index(builder->arena, index, probe.hash, builder->interned_runs.count);
    TN_PUSH(builder->arena, builder->interned_runs, (tn_interned_run){first, length});
    return first;
}

uint32_t tn_add_string(tn_builder *builder, tn_text text) {
    if (text.length == 0) {
        return 0;
    }
    TN_ENSURE(builder->arena, builder->words, text.length / sizeof(uint32_t) + 1);
    char *string = memcpy(builder->words.data, text.data, text.length);
    string[text.length] = '\0';
    return TN_INTERN_RUN(builder, strings, string, (uint32_t)text.length + 1);
}

uint32_t tn_append_string(tn_builder *builder, tn_text text) {
    uint32_t offset = builder->strings.count;
    TN_ENSURE(builder->arena, builder->strings, offset + text.length + 1);
    memcpy(builder->strings.data + offset, text.data, text.length);
    builder->strings.data[offset + text.length] = '\0';
    builder->strings.count += (uint32_t)text.length + 1;
    return offset;
}

static uint64_t get_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Returns an index of `value` that is at least `first`, storing the value again if necessary.
static uint32_t add_value_from(tn_builder *builder, double value, uint32_t first) {
    uint64_t bits = get_bits(value);
    tn_probe probe = {.hash = tn_hash_keyed_word(bits)};
    uint32_t id;
    while ((id = tn_find_next_in_index(&builder->values_index, &probe)) != TENON_NONE &&
           get_bits(builder->values.data[id]) != bits) {
    }
    if (id != TENON_NONE && id >= first) {
        return id;
    }
    if (id == TENON_NONE) {
        tn_add_to_index(builder->arena, &builder->values_index, probe.hash, builder->values.count);
    } else {
        probe.slot->id_after = builder->values.count + 1;
    }
    TN_PUSH(builder->arena, builder->values, value);
    return builder->values.count - 1;
}

uint32_t tn_add_value(tn_builder *builder, double value) {
    return add_value_from(builder, value + 0.0, 0);
}

uint32_t tn_add_list(tn_builder *builder, tn_list_kind kind, const uint32_t *elements,
                     uint32_t count) {
    builder->is_too_large |= count > TN_MAX_LIST;
    if (count == 0 || count > TN_MAX_LIST) {
        return 0;
    }
    TN_ENSURE(builder->arena, builder->words, count + 1);
    builder->words.data[0] = tn_encode_list_head(kind, count);
    memcpy(builder->words.data + 1, elements, count * sizeof *elements);
    return TN_INTERN_RUN(builder, lists, builder->words.data, count + 1);
}

uint32_t tn_add_set(tn_builder *builder, tn_list_kind kind, uint32_t *ids, uint32_t count) {
    return tn_add_list(builder, kind, ids, tn_sort_ids(ids, count));
}

static tn_instruction relocate_instruction(tn_instruction instruction, uint32_t first) {
    instruction.k += tn_get_operand_kind(instruction.opcode) == TN_K_FORWARD ? first : 0;
    return instruction;
}

static bool is_same_program(const tn_builder *builder, const tn_program *program,
                            const tn_instruction *code, uint32_t count) {
    bool is_same = program->count == count;
    for (uint32_t i = 0; is_same && i < count; i++) {
        tn_instruction moved = relocate_instruction(code[i], program->first);
        is_same = memcmp(&builder->code.data[program->first + i], &moved, sizeof moved) == 0;
    }
    return is_same;
}

uint32_t tn_add_program(tn_builder *builder, const tn_instruction *code, uint32_t count,
                        uint32_t register_count, uint32_t text) {
    uint64_t code_hash = tn_hash_keyed_bytes(code, count * sizeof *code);
    tn_probe probe = {.hash = tn_hash_keyed_word(code_hash << 32 | text)};
    for (uint32_t id;
         (id = tn_find_next_in_index(&builder->programs_index, &probe)) != TENON_NONE;) {
        const tn_program *program = &builder->programs.data[id];
        if (program->text == text && is_same_program(builder, program, code, count)) {
            return id;
        }
    }
    tn_program program = {builder->code.count, count, text, register_count};
    for (uint32_t i = 0; i < count; i++) {
        TN_PUSH(builder->arena, builder->code, relocate_instruction(code[i], program.first));
    }
    tn_add_to_index(builder->arena, &builder->programs_index, probe.hash, builder->programs.count);
    TN_PUSH(builder->arena, builder->programs, program);
    return builder->programs.count - 1;
}

// Returns the lowest window that can address the values of `count` entries, even if all are new.
static uint32_t choose_window(tn_builder *builder, uint32_t count) {
    uint32_t window_size = 1u << (TN_ENTRY_KIND_SHIFT - builder->stat_bits);
    uint32_t end = builder->values.count + count;
    uint32_t window =
        end > window_size ? (end - window_size + TN_WINDOW_STEP - 1) / TN_WINDOW_STEP : 0;
    while (builder->values.count < window * TN_WINDOW_STEP) {
        TN_PUSH(builder->arena, builder->values, 0);
    }
    builder->is_too_large |= window >= TN_MAX_WINDOWS;
    return window;
}

// Writes the entries to `builder->words`. The caller sets `first` of the returned span.
static tn_span encode_entries(tn_builder *builder, const tn_entry *entries, uint32_t count) {
    uint32_t window = choose_window(builder, count);
    uint32_t first = window * TN_WINDOW_STEP;
    TN_ENSURE(builder->arena, builder->words, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t offset = add_value_from(builder, entries[i].value + 0.0, first) - first;
        builder->words.data[i] = (uint32_t)entries[i].kind << TN_ENTRY_KIND_SHIFT |
                                 offset << builder->stat_bits | entries[i].stat;
        builder->largest_offset =
            offset > builder->largest_offset ? offset : builder->largest_offset;
    }
    builder->last_window = window > builder->last_window ? window : builder->last_window;
    return (tn_span){0, (uint16_t)count, (uint16_t)window};
}

tn_span tn_add_bases(tn_builder *builder, const tn_entry *entries, uint32_t count) {
    tn_span span = count > 0 ? encode_entries(builder, entries, count) : (tn_span){};
    span.first = count > 0 ? TN_INTERN_RUN(builder, base_entries, builder->words.data, count) : 0;
    return span;
}

tn_span tn_add_modifiers(tn_builder *builder, const tn_entry *entries, uint32_t count) {
    tn_span span = count > 0 ? encode_entries(builder, entries, count) : (tn_span){};
    span.first =
        count > 0 ? TN_INTERN_RUN(builder, modifier_entries, builder->words.data, count) : 0;
    return span;
}

void tn_add_symbol(tn_builder *builder, uint32_t scope, tn_text name, uint32_t id) {
    TN_PUSH(builder->arena, builder->symbols, (tn_symbol){tn_add_string(builder, name), scope, id});
}

tenon_db tn_get_builder_view(const tn_builder *builder) {
    tenon_db view = {.stat_bits = builder->stat_bits};
#define VIEW_SECTION(name, type)                                                                   \
    view.name.data = builder->name.data;                                                           \
    view.name.count = builder->name.count;
    TN_SECTIONS(VIEW_SECTION)
    return view;
}
