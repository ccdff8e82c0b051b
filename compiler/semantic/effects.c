// Effects: their assets, conditions, parameters and scripts.
#include <tenon/effects.h>

#include "compiler/expression/emit.h"
#include "compiler/script/script.h"
#include "compiler/write/builder.h"
#include "model.h"

static void compile_params(tn_model *model, const tn_node *params, tn_effect *effect) {
    const tn_scope *scope = &model->scope;
    tn_nodes entries = tn_get_entries(scope, params, "a mapping of parameters");
    tn_ids ids = {};
    TN_EACH (const tn_node, entry, entries) {
        if (ids.count == TENON_MAX_PARAMS) {
            tn_error(scope->log, entry->key_location, "an effect can have at most %d parameters",
                     TENON_MAX_PARAMS);
            break;
        }
        if (!tn_expect_valid_name(scope, tn_get_node_key(entry), entry->key_location)) {
            continue;
        }
        const tn_term *term = tn_read_param(scope, entry);
        if (!term) {
            continue;
        }
        tn_param param = {
            .type = term->type.type, .domain = term->type.domain, .slot = effect->value_count};
        param.program = tn_emit_program(scope, term, entry);
        // A vec has one program for each component.
        for (uint32_t i = 1; i < tn_get_type_width(param.type) && param.program != TENON_NONE;
             i++) {
            param.vec_programs[i - 1] =
                tn_emit_program(scope, tn_make_field_term(scope, TN_NUMBER_TYPE, term, i), entry);
        }
        if (param.program != TENON_NONE) {
            param.name = tn_add_name_string(&model->db, tn_get_node_key(entry));
            effect->value_count += tn_get_type_width(param.type);
            TN_PUSH(model->arena, ids, TN_INTERN(&model->db, params, &param));
        }
    }
    effect->params = tn_add_list(&model->db, TN_LIST_OF_PARAMS, ids.data, ids.count);
}

// Items are compiled after effects, so the names are read from their unmerged nodes.
static tn_names gather_point_names(const tn_model *model) {
    const tn_catalog *items = &model->catalogs[TN_SECTION_ITEMS];
    tn_names names = {};
    for (uint32_t item = 0; item < items->layers.count; item++) {
        for (uint32_t layer = 0; layer < items->layers.data[item].count; layer++) {
            const tn_node *field =
                tn_get_sparse_field(model->item_headers[item].fields[layer], TN_ITEM_POINTS);
            tn_nodes blocks =
                field && (tn_is_repeated(field) || (field->flags & TN_NODE_HAS_FALLBACKS))
                    ? tn_get_elements(field)
                    : (tn_nodes){field, field != nullptr};
            TN_EACH (const tn_node, block, blocks) {
                for (uint32_t i = 0; block->kind != TN_SCALAR && i < block->length; i++) {
                    const tn_node *point = &block->children[i];
                    tn_text name = point->key || point->kind != TN_SCALAR ? tn_get_node_key(point)
                                                                          : tn_get_node_text(point);
                    if (name.length > 0 && name.length <= TENON_MAX_NAME) {
                        tn_names_add(model->arena, &names, name, 0);
                    }
                }
            }
        }
    }
    return names;
}

static void compile_scripts(tn_model *model, const tn_node **texts) {
    tn_names points = {};
    tn_scripts scripts = {&model->scope, texts, &points, !model->options->strip};
    const tn_sources *sources = model->reading.sources;
    bool has_script = false;
    tn_update_source_index(model->reading.sources, model->arena);
    for (uint32_t id = 0; id < model->db.effects.count; id++) {
        has_script |= texts[id] != nullptr;
        if (texts[id] && scripts.keeps_lines) {
            const tn_source *source =
                tn_source_get(sources, tn_find_source_index(sources, texts[id]->location));
            const char *pack = model->packs.data[tn_find_source_pack(model, source)].name;
            tn_effect *effect = &model->db.effects.data[id];
            effect->pack = tn_add_string(&model->db, tn_make_text(pack));
            effect->file =
                tn_add_string(&model->db, tn_make_text(tn_get_stored_path(model, source)));
        }
    }
    if (has_script) {
        points = gather_point_names(model);
        tn_compile_scripts(&scripts);
    }
}

void tn_compile_effects(tn_model *model) {
    const tn_scope *scope = &model->scope;
    const tn_catalog *effects = &model->catalogs[TN_SECTION_EFFECTS];
    const tn_node **texts = TN_NEW(model->arena, const tn_node *, effects->layers.count + 1);
    tn_names former_names = {};
    for (uint32_t id = 0; id < effects->layers.count; id++) {
        const tn_field_value *values[TN_EFFECT_FIELD_COUNT];
        tn_read_definition(model, TN_SECTION_EFFECTS, id, values);
        if (values[TN_EFFECT_FORMERLY]) {
            tn_add_former_names(model, &effects->names, &former_names,
                                values[TN_EFFECT_FORMERLY]->names,
                                TN_MEMBER_SCOPE + TN_EFFECTS_DOMAIN, id);
        }
        tn_effect effect = {.name =
                                tn_add_string(&model->db, tn_get_name_text(&effects->names, id)),
                            .variables = TENON_NONE};
        effect.asset = tn_add_field_string(scope, values[TN_EFFECT_ASSET]);
        effect.condition =
            tn_compile_condition(scope, tn_get_field_node(values[TN_EFFECT_IF]), TN_READS_ALL);
        compile_params(model, tn_get_field_node(values[TN_EFFECT_PARAMS]), &effect);
        const tn_node *script = tn_get_field_node(values[TN_EFFECT_SCRIPT]);
        if (script && script->kind == TN_SCALAR) {
            texts[id] = tn_load_script_text(scope, model->reading.sources, script);
        }
        TN_PUSH(model->arena, model->db.effects, effect);
    }
    compile_scripts(model, texts);
}
