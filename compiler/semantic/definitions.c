// Collects the sections of every file into catalogs of named definitions and their patches.
#include "model.h"

static void define_entry(tn_model *model, tn_catalog *catalog, tn_layer layer) {
    tn_text name = tn_text_trim(tn_get_node_key(layer.node));
    if (!tn_expect_valid_name(&model->scope, name, layer.node->key_location)) {
        return;
    }
    uint32_t id = tn_names_add(model->arena, &catalog->names, name, layer.node->key_location);
    if (id == catalog->layers.count) {
        TN_PUSH(model->arena, catalog->layers, (tn_layers){});
        TN_PUSH(model->arena, catalog->layers.data[id], layer);
    } else if (catalog->layers.data[id].count == 0) {
        tn_error(model->scope.log, layer.node->key_location,
                 "the stat 'effects' is built in: its members are the effects that are defined");
    } else {
        bool is_other_pack = catalog->layers.data[id].data->pack != layer.pack;
        tn_error(model->scope.log, layer.node->key_location, "'%.*s' is defined twice%s",
                 TN_QUOTED(name),
                 is_other_pack ? "; to change another pack's definition, use 'patches'" : "");
        tn_note(model->scope.log, tn_get_definition_location(catalog, id),
                "it was first defined here");
    }
}

static void append_patch(tn_model *model, uint32_t section, tn_layer layer) {
    tn_catalog *catalog = &model->catalogs[section];
    const tn_node *node = layer.node;
    const char *what = TN_SECTION_SCHEMA.fields[section].schema->name;
    uint32_t id = tn_expect_name(&model->scope, &catalog->names, what, tn_get_node_key(node),
                                 node->key_location);
    if (id != TENON_NONE && (tn_is_null(node) || catalog->layers.data[id].count == 0)) {
        tn_error(model->scope.log, node->key_location,
                 tn_is_null(node)
                     ? "a patch can remove fields and entries, but not a whole definition"
                     : "the stat 'effects' is built in, and can't be patched");
    } else if (id != TENON_NONE) {
        TN_PUSH(model->arena, catalog->layers.data[id], layer);
    }
}

// An empty section is valid.
static tn_nodes get_section_entries(const tn_model *model, const tn_node *section) {
    return section->flags & (TN_NODE_MISSING | TN_NODE_NULL)
               ? (tn_nodes){}
               : tn_get_raw_entries(&model->scope, section, "a mapping of names");
}

typedef void section_reader(tn_model *model, uint32_t section, tn_layer layer);

// KeyValues may repeat a section, and YAML may not.
static void read_sections(tn_model *model, const tn_mapping_schema *schema, tn_nodes sections,
                          uint32_t pack, section_reader *read) {
    tn_location seen[TN_MAX_FIELDS] = {};
    TN_EACH (const tn_node, node, sections) {
        if (schema == &TN_SECTION_SCHEMA && tn_matches_name(tn_get_node_key(node), TN_SCHEMA_KEY)) {
            tn_expect_scalar(&model->scope, node, "the path or address of a schema");
            continue;
        }
        uint32_t field =
            tn_expect_field(&model->scope, schema, tn_get_node_key(node), node->key_location);
        if (field == TENON_NONE) {
            model->scope.is_partial = true;
            continue;
        }
        if (seen[field] && !(node->flags & TN_NODE_KEYVALUES)) {
            tn_report_duplicate(&model->scope, tn_get_node_key(node), seen[field],
                                node->key_location);
        }
        seen[field] = node->key_location;
        read(model, tn_find_field(&TN_SECTION_SCHEMA, tn_get_node_key(node)),
             (tn_layer){node, pack});
    }
}

static bool has_conditional_entry(tn_nodes entries) {
    TN_EACH (const tn_node, entry, entries) {
        if (entry->flags & TN_NODE_CONDITIONAL) {
            return true;
        }
    }
    return false;
}

static void read_definitions(tn_model *model, uint32_t section, tn_layer layer) {
    if (section == TN_SECTION_PACK) {
        return;
    }
    if (section == TN_SECTION_PATCHES) {
        TN_PUSH(model->arena, model->patches, layer);
        return;
    }
    tn_nodes entries = get_section_entries(model, layer.node);
    // KeyValues repeats a key for a list, or for a fallback.
    if ((section == TN_SECTION_STACKS && entries.count > 0) || has_conditional_entry(entries)) {
        entries = tn_get_entries(&model->scope, layer.node, "");
    }
    TN_EACH (const tn_node, entry, entries) {
        define_entry(model, &model->catalogs[section], (tn_layer){entry, layer.pack});
    }
}

static void read_patches(tn_model *model, uint32_t section, tn_layer layer) {
    tn_nodes entries = get_section_entries(model, layer.node);
    if (entries.count > 0) {
        entries = tn_get_entries(&model->scope, layer.node, "a mapping of names");
    }
    TN_EACH (const tn_node, entry, entries) {
        append_patch(model, section, (tn_layer){entry, layer.pack});
    }
}

void tn_collect_definitions(tn_model *model) {
    tn_catalog *stats = &model->catalogs[TN_SECTION_STATS];
    tn_names_add(model->arena, &stats->names, tn_make_text("effects"), TN_NO_LOCATION);
    TN_PUSH(model->arena, stats->layers, (tn_layers){});
    TN_EACH (const tn_layer, root, model->roots) {
        tn_nodes sections =
            tn_get_raw_entries(&model->scope, root->node, "sections such as 'items' and 'stats'");
        read_sections(model, &TN_SECTION_SCHEMA, sections, root->pack, read_definitions);
    }
    TN_EACH (const tn_layer, patches, model->patches) {
        read_sections(model, &TN_PATCHES_SCHEMA, get_section_entries(model, patches->node),
                      patches->pack, read_patches);
    }
}

bool tn_read_definition(tn_model *model, uint32_t section, uint32_t definition,
                        const tn_field_value **values) {
    const tn_mapping_schema *schema = TN_SECTION_SCHEMA.fields[section].schema;
    bool is_valid = true;
    memset(values, 0, schema->count * sizeof *values);
    TN_EACH (const tn_layer, layer, model->catalogs[section].layers.data[definition]) {
        const tn_field_value *layer_values[TN_MAX_FIELDS];
        is_valid &= tn_read_field_values(&model->scope, layer->node, schema, layer_values);
        // `default` and `formula` are mutually exclusive, so a later one replaces both.
        if (section == TN_SECTION_STATS && (tn_is_set(layer_values[TN_STAT_DEFAULT]) ||
                                            tn_is_set(layer_values[TN_STAT_FORMULA]))) {
            values[TN_STAT_DEFAULT] = values[TN_STAT_FORMULA] = nullptr;
        }
        tn_overlay_field_values(model->arena, schema, values, layer_values);
    }
    return is_valid;
}

void tn_add_former_names(tn_model *model, const tn_names *current, tn_names *taken,
                         tn_located_names names, uint32_t scope, uint32_t id) {
    TN_EACH (const tn_located_name, name, names) {
        uint32_t holder = tn_names_find(current, name->text);
        // Saves never contain an abstract item, so its name may be another item's former name.
        bool is_in_use = holder != TENON_NONE && !(current == model->scope.items &&
                                                   model->item_headers[holder].is_abstract);
        uint32_t count = taken->list.count;
        uint32_t former = tn_names_add(model->arena, taken, name->text, name->location);
        if (!is_in_use && former == count) {
            tn_add_symbol(&model->db, scope, tn_get_name_text(taken, former), id);
            continue;
        }
        tn_error(model->scope.log, name->location,
                 "'%.*s' can't be a former name: it would be ambiguous in a save",
                 TN_QUOTED(name->text));
        tn_named other = is_in_use ? current->list.data[holder] : taken->list.data[former];
        if (other.location != TN_NO_LOCATION) {
            tn_note(model->scope.log, other.location, "the other is here");
        }
    }
}

// ---- Source locations ----
// Encodes a source location as a line number that is unique across all files of the database.

static uint32_t get_first_line(tn_model *model, uint32_t index, const tn_source *source) {
    if (model->first_lines[index] == 0) {
        const char *pack = model->packs.data[tn_find_source_pack(model, source)].name;
        tn_file file = {.first_location = model->line_count + 1};
        file.pack = tn_add_string(&model->db, tn_make_text(pack));
        file.path = tn_add_string(&model->db, tn_make_text(tn_get_stored_path(model, source)));
        TN_PUSH(model->arena, model->db.files, file);
        model->first_lines[index] = file.first_location;
        model->line_count += source->line_count;
    }
    return model->first_lines[index];
}

// Consecutive locations are usually close, so the line search starts from the previous result.
static uint32_t encode_location(tn_model *model, tn_location location) {
    tn_location_cursor *cursor = &model->db.location_cursor;
    const tn_source *source = cursor->source;
    if (!source || location - source->start > source->text.length) {
        uint32_t index = tn_find_source_index(model->reading.sources, location);
        source = tn_source_get(model->reading.sources, index);
        *cursor = (tn_location_cursor){source, get_first_line(model, index, source), 1};
    }
    cursor->line = tn_find_source_line_near(source, location, cursor->line);
    return cursor->first_encoded_location + cursor->line - 1;
}

void tn_add_source_location(tn_model *model, tn_location location) {
    if (!model->options->strip) {
        uint32_t line = location == TN_NO_LOCATION ? 0 : encode_location(model, location);
        TN_PUSH(model->arena, model->db.locations, line);
    }
}
