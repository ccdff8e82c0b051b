// Converts a model's commands to the tree that the same item has when written in KeyValues.
#include "qc.h"

#include "compiler/read/keyvalues/keyvalues.h"
#include "sockets.h"

typedef struct builder {
    tn_reader *reader;
    const tn_qc_model *model;
    tn_qc_skeleton skeleton;
    // Each has the entries of all blocks of one name, and the location of the last such block.
    tn_node settings;
    tn_node merge;
    tn_node fields;
    tn_key_table hosts; // names of attachments that are points
} builder;

// Concatenates the $keyvalues blocks called `name`. The location is TN_NO_LOCATION if there are
// none.
static tn_node gather_blocks(builder *b, const char *name) {
    uint32_t first = tn_qc_get_stack_size(b->reader);
    tn_location location = TN_NO_LOCATION;
    TN_EACH (const tn_node, entry, b->model->keyvalues) {
        if (!tn_matches_name(tn_get_node_key(entry), name)) {
            continue;
        }
        location = entry->key_location;
        if (entry->kind == TN_MAP) {
            tn_reader_push_children(b->reader, entry);
        } else {
            tn_error(b->reader->log, entry->location, "'%s' must be followed by a { block }", name);
        }
    }
    return tn_close_keyvalues_block(b->reader, first, location);
}

// ---- Points and mounts ----

static void push_attachment(builder *b, const tn_qc_attachment *attachment) {
    tn_location location = attachment->name.location;
    tn_pose pose = tn_qc_get_attachment_pose(&b->skeleton, attachment);
    uint32_t first = tn_qc_get_stack_size(b->reader);
    tn_qc_push_pose(b->reader, pose, location);
    tn_qc_push_block(b->reader, attachment->name.text, first, location);
}

static bool is_all_digits(tn_text text) {
    for (size_t i = 0; i < text.length; i++) {
        if (!tn_is_digit(text.data[i])) {
            return false;
        }
    }
    return text.length > 0;
}

static bool is_merge_name(tn_text name) {
    size_t start = strlen("merge");
    return name.length > start && tn_matches_name((tn_text){name.data, start}, "merge") &&
           is_all_digits((tn_text){name.data + start, name.length - start});
}

static void add_host(builder *b, const tn_key_table *attachments, tn_text name,
                     tn_location location) {
    if (is_all_digits(name)) {
        name = tn_make_text(tn_arena_format(b->reader->arena, "merge%s%.*s",
                                            name.length == 1 ? "0" : "", TN_QUOTED(name)));
    }
    if (name.length > 0 && tn_key_get(attachments, name) == TN_NO_KEY) {
        tn_error(b->reader->log, location, "there is no $attachment '%.*s' to make a point of",
                 TN_QUOTED(name));
    }
    tn_key_set(&b->hosts, b->reader->arena, name, 0);
}

static void push_stats(builder *b) {
    tn_key_table attachments = {};
    TN_EACH (const tn_qc_attachment, attachment, b->model->attachments) {
        tn_key_set(&attachments, b->reader->arena, attachment->name.text, 0);
    }
    TN_EACH_CHILD (entry, &b->settings) {
        if (!tn_matches_name(tn_get_node_key(entry), "host")) {
            tn_reader_push_node(b->reader, entry);
        } else if (entry->kind != TN_SCALAR) {
            tn_error(b->reader->log, entry->location, "'host' takes the name of an attachment");
        } else {
            tn_text name;
            for (tn_text rest = tn_get_node_text(entry); tn_text_split(&rest, ',', &name);) {
                add_host(b, &attachments, name, entry->location);
            }
        }
    }
}

static void push_modifiers(builder *b) {
    TN_EACH_CHILD (block, &b->merge) {
        tn_qc_push_modifier(b->reader, block);
    }
}

static void push_points(builder *b) {
    TN_EACH (const tn_qc_attachment, attachment, b->model->attachments) {
        if (tn_key_get(&b->hosts, attachment->name.text) != TN_NO_KEY) {
            push_attachment(b, attachment);
        }
    }
}

static void push_mounts(builder *b) {
    uint32_t first = tn_qc_get_stack_size(b->reader);
    TN_EACH (const tn_qc_attachment, attachment, b->model->attachments) {
        if (is_merge_name(attachment->name.text) &&
            tn_key_get(&b->hosts, attachment->name.text) == TN_NO_KEY) {
            push_attachment(b, attachment);
        }
    }
    if (tn_qc_get_stack_size(b->reader) == first && b->merge.location != TN_NO_LOCATION) {
        tn_qc_push_block(b->reader, tn_make_text("merge01"), first, b->merge.location);
    }
}

// ---- The item ----

static void push_pieces(builder *b) {
    tn_qc_push_pieces(&b->skeleton);
}

static bool has_explicit_field(const builder *b, const char *name) {
    TN_EACH_CHILD (entry, &b->fields) {
        if (tn_matches_name(tn_get_node_key(entry), name)) {
            return true;
        }
    }
    return false;
}

static void push_mass(builder *b) {
    const tn_qc_model *model = b->model;
    if (model->mass_location != TN_NO_LOCATION && !has_explicit_field(b, "mass")) {
        tn_qc_push_number(b->reader, "mass", model->mass, model->mass_location);
    }
    if (model->mass_center_location != TN_NO_LOCATION && !has_explicit_field(b, "center_of_mass")) {
        tn_qc_push_vector(b->reader, "center_of_mass",
                          tn_pose_apply(tn_qc_get_compiled_pose(), model->mass_center),
                          model->mass_center_location);
    }
}

// The order matters: push_stats determines which attachments are points.
static const struct field {
    const char *name;
    void (*push_entries)(builder *b);
    bool merges_by_name;
} FIELDS[] = {
    {"stats", push_stats, false},  {"modifiers", push_modifiers, false},
    {"points", push_points, true}, {"mounts", push_mounts, true},
    {"shape", push_pieces, true},
};

// Returns whether `entry` of the tenon block is merged with the generated entries of `field`.
static bool is_merged_into(const struct field *field, const tn_node *entry) {
    bool lists_names = field->merges_by_name && !(entry->flags & TN_NODE_NULL);
    return tn_matches_name(tn_get_node_key(entry), field->name) &&
           (entry->kind == TN_MAP || lists_names);
}

static void push_explicit_entries(builder *b, const tn_node *entry) {
    if (entry->kind == TN_MAP) {
        tn_reader_push_children(b->reader, entry);
        return;
    }
    tn_text name;
    for (tn_text rest = tn_get_node_text(entry); tn_text_split(&rest, ',', &name);) {
        if (name.length > 0) {
            tn_qc_push_block(b->reader, name, tn_qc_get_stack_size(b->reader), entry->location);
        }
    }
}

static void push_field(builder *b, const struct field *field) {
    uint32_t first = tn_qc_get_stack_size(b->reader);
    field->push_entries(b);
    tn_node generated = tn_close_keyvalues_block(b->reader, first, TN_NO_LOCATION);
    if (!field->merges_by_name) {
        tn_reader_push_children(b->reader, &generated);
    }
    TN_EACH_CHILD (entry, &b->fields) {
        if (is_merged_into(field, entry)) {
            push_explicit_entries(b, entry);
        }
    }
    tn_node merged = tn_close_keyvalues_block(b->reader, first, TN_NO_LOCATION);
    if (field->merges_by_name) {
        tn_merge_bases(b->reader, &merged, &generated, 1);
    }
    if (merged.length > 0) {
        merged.location = merged.children[0].key_location;
        tn_qc_push_entry(b->reader, tn_make_text(field->name), merged);
    }
}

static void push_other_fields(builder *b) {
    TN_EACH_CHILD (entry, &b->fields) {
        bool is_merged = false;
        for (size_t i = 0; i < TN_COUNT_OF(FIELDS); i++) {
            is_merged |= is_merged_into(&FIELDS[i], entry);
        }
        if (!is_merged) {
            tn_reader_push_node(b->reader, entry);
        }
    }
}

static tn_node build_root(builder *b) {
    const tn_source *source = b->reader->include_stack[0];
    const tn_qc_token *model_name = &b->model->name;
    bool is_named = model_name->kind != TN_QC_END;
    tn_location location = is_named ? model_name->location : source->start;
    b->skeleton = tn_qc_make_skeleton(b->model, b->reader);
    for (size_t i = 0; i < TN_COUNT_OF(FIELDS); i++) {
        push_field(b, &FIELDS[i]);
    }
    push_mass(b);
    push_other_fields(b);
    tn_text path = is_named ? model_name->text : tn_make_text(source->path);
    tn_text name = tn_make_name(b->reader->arena, tn_get_path_stem(path));
    b->reader->sockets = tn_qc_collect_sockets(b->reader, b->model, name);
    tn_qc_push_block(b->reader, name, 0, location);
    tn_qc_push_block(b->reader, tn_make_text("items"), 0, location);
    return tn_close_keyvalues_block(b->reader, 0, location);
}

// Discards the diagnostics of a model that defines no item, unless an error may have hidden one.
static void skip_model(tn_reader *reader, const tn_qc_tokens *tokens) {
    if (tokens->may_define_item) {
        return;
    }
    *reader->log = (tn_diagnostics){.arena = reader->arena};
    if (tokens->failed_include != TN_NO_LOCATION) {
        tn_warning(reader->log, tokens->failed_include,
                   "this file can't be included; without it the model defines no item, and is "
                   "skipped");
    }
}

void tn_read_qc(tn_reader *reader, bool was_named) {
    tn_qc_tokens tokens = {.reader = reader};
    tn_qc_start_tokens(&tokens);
    tn_qc_model model = tn_qc_read_commands(&tokens);
    builder b = {.reader = reader, .model = &model};
    b.settings = gather_blocks(&b, "hlss_settings");
    b.merge = gather_blocks(&b, "hlss_merge");
    b.fields = gather_blocks(&b, "tenon");
    if (!was_named && !b.settings.location && !b.merge.location && !b.fields.location) {
        skip_model(reader, &tokens);
    } else if (reader->log->error_count == 0) {
        tn_node root = build_root(&b);
        TN_PUSH(reader->arena, reader->documents, root);
    }
}
