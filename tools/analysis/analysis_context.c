// What all analyses share: their context and memory, hashes, text formatting and usage statistics.
#include "analysis_context.h"

#include "runtime/base/error.h"
#include "runtime/base/number.h"

tenon_status tn_check_options(const tenon_db *db, const tenon_analysis_options *options,
                              tn_memory *memory) {
    if (!options) {
        return tn_memory_init(memory, nullptr);
    }
    if (!TN_IS_SIZED(options) || (options->context && options->context->heap.db != db) ||
        (options->other && tn_get_assembly_db(options->other) != db)) {
        return TENON_BAD_ARGUMENT;
    }
    return options->other && options->other->parts.count == 0
               ? TENON_EMPTY
               : tn_memory_init(memory, options->allocator);
}

// Everything that must survive the longjmp is in the caller's frame.
static tenon_status catch_out_of_memory(tn_arena *working, tn_guarded_work *work, void *context,
                                        tenon_error *error) {
    if (setjmp(*working->out_of_memory) != 0) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    return work(context, working, error);
}

tenon_status tn_run_guarded(tn_arena *kept, tn_guarded_work *work, void *context,
                            tenon_error *error) {
    jmp_buf out_of_memory;
    tn_arena working = {.memory = kept->memory, .out_of_memory = &out_of_memory};
    kept->out_of_memory = &out_of_memory;
    tenon_status status = catch_out_of_memory(&working, work, context, error);
    kept->out_of_memory = nullptr;
    tn_arena_release(&working);
    return status;
}

void *tn_create_result(const tn_memory *memory, size_t size) {
    tn_arena *arena = tn_allocate(memory, size);
    if (arena) {
        arena->memory = *memory;
    }
    return arena;
}

void tn_destroy_result(void *result, size_t size) {
    tn_arena *arena = result;
    if (arena) {
        tn_memory memory = arena->memory;
        tn_arena_release(arena);
        tn_free(&memory, result, size);
    }
}

void tn_init_analysis_context(tn_analysis_context *analysis, const tenon_db *db,
                              const tenon_analysis_options *options, tn_arena *arena) {
    *analysis = (tn_analysis_context){
        .db = db, .arena = arena, .allocator = tn_make_arena_allocator(arena)};
    analysis->memory = (tn_memory){analysis->allocator.reallocate, analysis->allocator.context};
    if (options) {
        analysis->options = *options;
    }
}

void tn_build_analysis_indexes(tn_analysis_context *analysis) {
    if (!tn_index_parts(&analysis->parts, analysis->db, &analysis->memory) ||
        !tn_index_points(&analysis->points, analysis->db, &analysis->memory)) {
        tn_arena_fail(analysis->arena);
    }
}

bool tn_report_progress(tn_analysis_context *analysis, const char *task, uint32_t done,
                        uint32_t total) {
    if (!analysis->is_cancelled && analysis->options.progress) {
        analysis->is_cancelled =
            analysis->options.progress(analysis->options.user, task, done, total) != 0;
    }
    return !analysis->is_cancelled;
}

tenon_status tn_report_cancelled(tenon_error *error) {
    return TN_FAIL(error, TENON_OUT_OF_STEPS, "stopped before the end");
}

tenon_assembly *tn_create_arena_assembly(tn_analysis_context *analysis) {
    tenon_assembly *assembly;
    tenon_assembly_create(analysis->db, &analysis->allocator, &assembly);
    return assembly;
}

tenon_outcome *tn_create_arena_outcome(tn_analysis_context *analysis) {
    tenon_outcome *outcome;
    tenon_outcome_create(analysis->db, &analysis->allocator, &outcome);
    return outcome;
}

tn_attach_preview *tn_create_arena_preview(tn_analysis_context *analysis) {
    tn_attach_preview *preview = TN_NEW(analysis->arena, tn_attach_preview, 1);
    if (tn_init_preview(preview, analysis->db, &analysis->allocator) != TENON_OK) {
        tn_arena_fail(analysis->arena);
    }
    return preview;
}

void tn_resolve_in_analysis(const tn_analysis_context *analysis, tenon_outcome *outcome,
                            const tenon_assembly *assembly) {
    tenon_resolve_against(outcome, assembly, analysis->options.other, analysis->options.context,
                          nullptr);
}

void tn_list_site_candidates(tn_analysis_context *analysis, const tenon_assembly *assembly,
                             const tn_site *site, tn_ids *items) {
    const tn_part *parts = assembly->parts.data;
    tn_list_candidates(&analysis->parts, analysis->db, &analysis->memory, site->rule,
                       parts[parts[site->part].host].item, items);
}

bool tn_try_attach(tenon_assembly *assembly, const tn_site *site, uint32_t item) {
    tn_default_subtree subtree;
    bool is_placed =
        tn_build_default_subtree(&subtree, tn_get_assembly_db(assembly), item, nullptr) ==
            TENON_OK &&
        tn_check_fit(assembly, site, tn_view_default_subtree(&subtree), nullptr) == TENON_OK &&
        tn_splice_subtree(assembly, site, tn_view_default_subtree(&subtree));
    if (is_placed) {
        tn_assembly_finalize(assembly);
    }
    return is_placed;
}

// ---- Hashes ----

uint64_t tn_mix_number(uint64_t hash, double number) {
    return tn_hash(&number, sizeof number, hash);
}

uint64_t tn_mix_text(uint64_t hash, const char *text) {
    return tn_hash(text, strlen(text), hash);
}

uint32_t tn_intern_hash(tn_arena *arena, tn_hash_interner *interner, uint64_t hash) {
    uint32_t key = tn_hash_keyed_word(hash);
    tn_probe probe = {.hash = key};
    for (uint32_t id; (id = tn_find_next_in_index(&interner->index, &probe)) != TENON_NONE;) {
        if (interner->hashes.data[id] == hash) {
            return id;
        }
    }
    tn_add_to_index(arena, &interner->index, key, interner->hashes.count);
    TN_PUSH(arena, interner->hashes, hash);
    return interner->hashes.count - 1;
}

// ---- Texts ----

const char *tn_format_assembly_text(tn_arena *arena, const tenon_assembly *assembly) {
    size_t length;
    tenon_assembly_format(assembly, nullptr, 0, &length);
    char *text = tn_arena_allocate(arena, length + 1);
    tenon_assembly_format(assembly, text, length + 1, nullptr);
    return text;
}

const char *tn_format_site_text(tn_arena *arena, const tenon_assembly *assembly,
                                const tn_site *site) {
    char path[(TENON_MAX_DEPTH + 1) * (TENON_MAX_NAME + 1)];
    tn_writer writer = {path, sizeof path, 0};
    tn_write_site_path(&writer, assembly, site);
    tn_writer_finish(&writer, nullptr);
    return tn_arena_copy_string(arena, tn_make_text(path));
}

const char *tn_format_value_text(tn_arena *arena, const tenon_db *db, const tenon_value *value) {
    size_t length = 0;
    tenon_value_format(db, value, nullptr, 0, &length);
    char *text = tn_arena_allocate(arena, length + 1);
    tenon_value_format(db, value, text, length + 1, nullptr);
    return text;
}

const char *tn_join_texts(tn_arena *arena, const char *const *texts, uint32_t count,
                          const char *separator) {
    size_t size = 1;
    for (uint32_t i = 0; i < count; i++) {
        size += strlen(texts[i]) + strlen(separator);
    }
    tn_writer writer = {tn_arena_allocate(arena, size), size, 0};
    for (uint32_t i = 0; i < count; i++) {
        tn_write(&writer, i > 0 ? separator : "");
        tn_write(&writer, texts[i]);
    }
    tn_writer_finish(&writer, nullptr);
    return writer.buffer;
}

const char *tn_format_tags_text(tn_arena *arena, const tenon_db *db, tn_list tags,
                                const char *separator) {
    const char **names = TN_NEW(arena, const char *, tags.count);
    for (uint32_t i = 0; i < tags.count; i++) {
        names[i] = tags.data[i] < tenon_tag_count(db) ? tenon_tag_name(db, tags.data[i]) : "?";
    }
    return tn_join_texts(arena, names, tags.count, separator);
}

const char *tn_format_number_text(tn_arena *arena, double number) {
    char text[64];
    if (!isfinite(number)) {
        return "none";
    }
    tn_writer writer = {text, sizeof text, 0};
    tn_write_rounded(&writer, number, 6);
    tn_writer_finish(&writer, nullptr);
    return tn_arena_copy_string(arena, tn_make_text(text));
}

// ---- Usage ----

static void mark_tags(const tenon_db *db, tn_usage *usage, uint32_t list, uint8_t use) {
    tn_list tags = tn_get_list(db, list);
    for (uint32_t i = 0; i < tags.count; i++) {
        if (tags.data[i] < tenon_tag_count(db)) {
            usage->tags[tags.data[i]] |= use;
        }
    }
}

static void scan_code_usage(tn_analysis_context *analysis, tn_usage *usage) {
    const tenon_db *db = analysis->db;
    for (uint32_t program = 0; program < db->programs.count; program++) {
        tn_code_slice code = tn_get_program_code(db, program);
        TN_EACH (const tn_instruction, read, code) {
            if (tn_get_operand_kind(read->opcode) == TN_K_TAG && read->k < tenon_tag_count(db)) {
                usage->tags[read->k] |= TN_TAG_IS_OBSERVED;
            } else if (read->opcode == TN_DO_READ_TOTAL && !usage->stats[read->k].is_totalled) {
                usage->stats[read->k].is_totalled = true;
                TN_PUSH(analysis->arena, usage->totalled, read->k);
            }
        }
    }
}

// A part that receives an effect, or a term of a total, from a modifier is relevant by its
// presence.
static void scan_modifier_usage(const tenon_db *db, tn_usage *usage, uint32_t stat,
                                const tn_modifier *modifier) {
    bool spreads = modifier->target == TENON_TO_CHILDREN || modifier->target >= TENON_TO_OBJECT;
    bool is_observable = spreads && (stat == TN_EFFECTS_STAT || usage->stats[stat].is_totalled);
    usage->stats[stat].modifier_counts[modifier->op]++;
    usage->observes_every_part |= is_observable && modifier->only == 0;
    mark_tags(db, usage, modifier->only, TN_TAG_SELECTS | (is_observable ? TN_TAG_IS_OBSERVED : 0));
}

static void scan_item_usage(const tenon_db *db, tn_usage *usage, uint32_t item) {
    tn_entries entries = tn_get_modifier_entries(db, item);
    for (uint32_t i = 0; i < entries.count; i++) {
        tn_modifier modifier = tn_decode_modifier(db, &entries, i);
        scan_modifier_usage(db, usage, tn_get_entry_stat(&entries, entries.data[i]), &modifier);
    }
    tn_list mounts = tn_get_mounts(db, item);
    for (uint32_t i = 0; i < mounts.count; i++) {
        mark_tags(db, usage, tn_get_joint_rule(db, mounts.data[i])->tags, TN_TAG_SELECTS);
    }
    mark_tags(db, usage, tn_get_item_traits(db, item)->conflicts, TN_TAG_SELECTS);
}

tn_usage tn_compute_usage(tn_analysis_context *analysis) {
    const tenon_db *db = analysis->db;
    tn_usage usage = {.tags = TN_NEW(analysis->arena, uint8_t, tenon_tag_count(db)),
                      .stats = TN_NEW(analysis->arena, tn_stat_usage, db->stats.count),
                      .is_default = TN_NEW(analysis->arena, bool, db->items.count)};
    scan_code_usage(analysis, &usage);
    for (uint32_t item = 0; item < db->items.count; item++) {
        scan_item_usage(db, &usage, item);
    }
    TN_EACH (const tn_joint_rule, rule, db->joint_rules) {
        if (rule->default_item != TENON_NONE) {
            usage.is_default[rule->default_item] = true;
        }
    }
    return usage;
}

uint64_t tn_hash_used_tags(const tenon_db *db, const tn_usage *usage, uint32_t item, uint8_t uses) {
    uint64_t hash = usage->tags[item] & uses ? tn_mix_word(1, item) : 0;
    TN_EACH_ID (tag, tn_get_list(db, db->items.data[item].tags)) {
        hash += *tag < tenon_tag_count(db) && (usage->tags[*tag] & uses) ? tn_mix_word(1, *tag) : 0;
    }
    return hash;
}

uint64_t tn_mix_program(uint64_t hash, const tenon_db *db, uint32_t program) {
    tn_code_slice code = tn_get_program_code(db, program);
    return code.count > 0 ? tn_hash(code.data, code.count * sizeof *code.data, hash)
                          : tn_mix_word(hash, 0);
}
