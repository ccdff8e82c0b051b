#include "model.h"

#include "compiler/expression/lexer.h"

// ---- Members ----
//
// A domain's members are merged from the `values` of every definition and patch that uses it.

typedef struct member_state {
    tn_located_names former_names;
    bool is_removed;
} member_state;

typedef struct member_list {
    tn_model *model;
    uint32_t domain;
    tn_names names; // includes removed members
    TN_ARRAY(member_state) states;
} member_list;

static bool check_domain_editable(member_list *list, tn_located_name name) {
    if (list->domain == TN_EFFECTS_DOMAIN) {
        tn_error(list->model->scope.log, name.location,
                 "the members of 'effects' are the effects that are defined");
    }
    return list->domain != TN_EFFECTS_DOMAIN;
}

// Returns TENON_NONE for a member that is absent or removed.
static uint32_t find_member(const member_list *list, tn_text name) {
    uint32_t index = tn_names_find(&list->names, name);
    return index != TENON_NONE && list->states.data[index].is_removed ? TENON_NONE : index;
}

static member_state *add_member(member_list *list, tn_located_name name) {
    uint32_t index = tn_names_add(list->model->arena, &list->names, name.text, name.location);
    if (index == list->states.count) {
        TN_PUSH(list->model->arena, list->states, (member_state){});
    } else if (list->states.data[index].is_removed) {
        list->states.data[index] = (member_state){};
        list->names.list.data[index].location = name.location;
    }
    return &list->states.data[index];
}

static void remove_member(member_list *list, tn_located_name name) {
    uint32_t index = find_member(list, name.text);
    if (index != TENON_NONE) {
        list->states.data[index].is_removed = true;
        return;
    }
    const char *nearest = tn_find_nearest_name(&list->names, name.text);
    tn_warning(list->model->scope.log, name.location, "there is no member '%.*s' to remove%s%s%s",
               TN_QUOTED(name.text), TN_SUGGESTION(nearest));
}

// Two packs may add the same member, but a duplicate within one file is an error.
static void merge_names(member_list *list, const tn_node *node) {
    const tn_scope *scope = &list->model->scope;
    tn_located_names names = tn_read_names(scope, node);
    TN_EACH (const tn_located_name, name, names) {
        uint32_t index = find_member(list, name->text);
        tn_location first =
            index == TENON_NONE ? TN_NO_LOCATION : list->names.list.data[index].location;
        if (index != TENON_NONE && tn_find_source_index(scope->sources, first) ==
                                       tn_find_source_index(scope->sources, name->location)) {
            tn_report_duplicate(scope, name->text, first, name->location);
        } else if (check_domain_editable(list, *name)) {
            add_member(list, *name);
        }
    }
}

static void merge_fields(member_list *list, member_state *member, const tn_node *entry) {
    const tn_field_value *values[TN_MEMBER_FIELD_COUNT];
    tn_read_field_values(&list->model->scope, entry, &TN_MEMBER_SCHEMA, values);
    const tn_field_value *formerly = values[TN_MEMBER_FORMERLY];
    if (tn_is_set(formerly)) {
        TN_EACH (const tn_located_name, name, formerly->names) {
            TN_PUSH(list->model->arena, member->former_names, *name);
        }
    } else if (formerly) {
        member->former_names = (tn_located_names){};
    }
}

static void merge_mapping(member_list *list, const tn_node *mapping) {
    const tn_scope *scope = &list->model->scope;
    tn_nodes entries = tn_get_entries(scope, mapping, "");
    TN_EACH (const tn_node, entry, entries) {
        tn_located_name name = {tn_get_node_key(entry), entry->key_location};
        if (!tn_expect_valid_name(scope, name.text, name.location) ||
            !check_domain_editable(list, name)) {
            continue;
        }
        if (tn_is_null(entry)) {
            remove_member(list, name);
        } else {
            merge_fields(list, add_member(list, name), entry);
        }
    }
}

// Merges each layer of `values`, which may be nullptr, into the `list` of `domain`.
static void merge_members(tn_model *model, uint32_t domain, member_list *list,
                          const tn_field_value *values) {
    list->model = model;
    list->domain = domain;
    for (uint32_t i = 0; values && i < values->elements.count; i++) {
        const tn_node *element = values->elements.data[i];
        if (element->kind == TN_MAP) {
            merge_mapping(list, element);
        } else {
            // Wrapped in a list, where a null is an ordinary name.
            merge_names(list, &(tn_node){.kind = TN_LIST, .children = element, .length = 1});
        }
    }
}

// Adds the members of `list` to `domain`, and writes them and their former names to the database.
// Domains must be written in order.
static void write_domain(tn_model *model, uint32_t domain, const member_list *list) {
    tn_names *members = &model->scope.domains.data[domain].members;
    for (uint32_t i = 0; i < list->states.count; i++) {
        if (!list->states.data[i].is_removed) {
            tn_names_add(model->arena, members, tn_get_name_text(&list->names, i),
                         list->names.list.data[i].location);
        }
    }
    uint32_t *strings = TN_NEW(model->arena, uint32_t, members->list.count);
    for (uint32_t member = 0; member < members->list.count; member++) {
        strings[member] = tn_add_string(&model->db, tn_get_name_text(members, member));
        tn_add_symbol(&model->db, TN_MEMBER_SCOPE + domain, tn_get_name_text(members, member),
                      member);
    }
    uint32_t offset = tn_add_list(&model->db, TN_LIST_OF_STRINGS, strings, members->list.count);
    TN_ASSERT(model->db.domains.count == domain);
    TN_PUSH(model->arena, model->db.domains, offset);
    tn_names former_names = {};
    for (uint32_t i = 0; i < list->states.count; i++) {
        uint32_t member = tn_names_find(members, tn_get_name_text(&list->names, i));
        if (member != TENON_NONE) {
            tn_add_former_names(model, members, &former_names, list->states.data[i].former_names,
                                TN_MEMBER_SCOPE + domain, member);
        }
    }
}

// ---- Types ----

static bool has_members(uint32_t type) {
    return type == TENON_CHOICE || type == TENON_FLAGS;
}

static uint32_t add_domain(tn_model *model, const char *owner, tn_names members) {
    TN_PUSH(model->arena, model->scope.domains, (tn_domain){owner, members});
    return model->scope.domains.count - 1;
}

static const tn_node *get_sharing_node(const tn_typed_definition *typed) {
    const tn_field_value *values = typed->values[TN_STAT_VALUES];
    return values && tn_is_domain_reference(values->node) ? values->node : nullptr;
}

// Returns whether some key is `type`, or a typo of it.
static bool has_type_key(const tn_model *model, uint32_t section, uint32_t id) {
    TN_EACH (const tn_layer, layer, model->catalogs[section].layers.data[id]) {
        for (uint32_t i = 0; layer->node->kind == TN_MAP && i < layer->node->length; i++) {
            tn_name_suggester nearest;
            tn_init_suggester(&nearest, tn_get_node_key(&layer->node->children[i]));
            tn_add_suggester_candidate(&nearest, "type");
            if (nearest.best) {
                return true;
            }
        }
    }
    return false;
}

static void read_type(tn_model *model, uint32_t section, uint32_t id, tn_typed_definition *typed) {
    const tn_field_value **values = typed->values;
    typed->name = model->catalogs[section].names.list.data[id];
    typed->is_valid = tn_read_definition(model, section, id, values);
    typed->type.type = (uint32_t)tn_get_integer_or(values[TN_STAT_TYPE], TENON_NUMBER);
    typed->has_type_error =
        !typed->is_valid && !values[TN_STAT_TYPE] && has_type_key(model, section, id);
    if (values[TN_STAT_VALUES] && !has_members(typed->type.type)) {
        if (typed->is_valid) {
            tn_error(model->scope.log, tn_get_node_location(values[TN_STAT_VALUES]->node),
                     "'values' needs 'type: choice' or 'type: flags'");
        }
        typed->type.type = TENON_FLAGS;
        typed->is_valid = false;
    }
    if (has_members(typed->type.type)) {
        typed->type.domain = get_sharing_node(typed)
                                 ? TENON_NONE
                                 : add_domain(model, typed->name.name, (tn_names){});
    }
    if (tn_is_keyword(tn_make_text(typed->name.name))) {
        tn_error(model->scope.log, typed->name.location,
                 "'%s' is a keyword in expressions, so it can't name a stat or variable",
                 typed->name.name);
    }
}

// Returns the stat or variable that `sharer` names in `of`, or nullptr after an error.
static tn_typed_definition *find_shared(tn_model *model, tn_typed_definition *all,
                                        const tn_typed_definition *sharer) {
    const tn_scope *scope = &model->scope;
    const tn_field_value *of;
    bool is_valid = tn_read_field_values(scope, get_sharing_node(sharer), &TN_SHARING_SCHEMA, &of);
    if (!tn_is_set(of)) {
        if (is_valid) {
            tn_error(scope->log, get_sharing_node(sharer)->location,
                     "expected a list of names, or {of: stat}");
        }
        return nullptr;
    }
    uint32_t variable = tn_names_find(scope->variables, of->text);
    uint32_t index = variable != TENON_NONE ? scope->stats->list.count + variable
                                            : tn_expect_stat(scope, of->text, of->node->location);
    if (index != TENON_NONE && !has_members(all[index].type.type)) {
        tn_error(scope->log, of->node->location, "'%s' has no values to share: it is %s",
                 all[index].name.name, tn_describe_type(scope, all[index].type));
        return nullptr;
    }
    return index == TENON_NONE ? nullptr : &all[index];
}

// Follows the `of` chain from `start` to a domain, and assigns that domain to the whole chain.
static void resolve_sharing(tn_model *model, tn_typed_definition *all, tn_typed_definition *start) {
    constexpr uint32_t IN_PROGRESS = TN_MAX_LIST;
    TN_ARRAY(tn_typed_definition *) chain = {};
    tn_typed_definition *current = start;
    for (; current && current->type.domain == TENON_NONE;
         current = find_shared(model, all, current)) {
        current->type.domain = IN_PROGRESS;
        TN_PUSH(model->arena, chain, current);
    }
    if (current && current->type.domain == IN_PROGRESS) {
        tn_error(model->scope.log, get_sharing_node(current)->location,
                 "the 'of' references of '%s' form a cycle, so no stat lists its values",
                 current->name.name);
        current = nullptr;
    }
    uint32_t domain =
        current ? current->type.domain : add_domain(model, start->name.name, (tn_names){});
    for (uint32_t i = 0; i < chain.count; i++) {
        chain.data[i]->type.domain = domain;
        chain.data[i]->is_valid &= current != nullptr;
    }
}

static void resolve_domains(tn_model *model, tn_typed_definition *all, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (all[i].type.domain == TENON_NONE) {
            resolve_sharing(model, all, &all[i]);
        }
    }
    member_list *lists = TN_NEW(model->arena, member_list, model->scope.domains.count);
    // Merge owners first: the first member is the default, which a sharer's patch must not change.
    for (uint32_t i = 0; i < 2 * count; i++) {
        const tn_typed_definition *typed = &all[i % count];
        if ((get_sharing_node(typed) != nullptr) == (i >= count)) {
            merge_members(model, typed->type.domain, &lists[typed->type.domain],
                          typed->values[TN_STAT_VALUES]);
        }
    }
    for (uint32_t domain = 0; domain < model->scope.domains.count; domain++) {
        write_domain(model, domain, &lists[domain]);
    }
    for (const tn_typed_definition *typed = all; typed < all + count; typed++) {
        if (typed->type.type == TENON_CHOICE && typed->is_valid &&
            model->scope.domains.data[typed->type.domain].members.list.count == 0) {
            tn_error(model->scope.log, typed->name.location,
                     "the choice '%s' needs 'values' to choose from", typed->name.name);
        }
    }
}

tn_typed_definition *tn_read_types(tn_model *model) {
    const tn_scope *scope = &model->scope;
    uint32_t stats = scope->stats->list.count;
    uint32_t count = stats + scope->variables->list.count;
    tn_typed_definition *all = TN_NEW(model->arena, tn_typed_definition, count);
    all[TN_EFFECTS_STAT].name = scope->stats->list.data[TN_EFFECTS_STAT];
    all[TN_EFFECTS_STAT].is_valid = true;
    all[TN_EFFECTS_STAT].type = (tn_value_type){
        TENON_FLAGS, add_domain(model, "effects", model->catalogs[TN_SECTION_EFFECTS].names)};
    for (uint32_t i = TN_EFFECTS_STAT + 1; i < count; i++) {
        read_type(model, i < stats ? TN_SECTION_STATS : TN_SECTION_CONTEXT,
                  i < stats ? i : i - stats, &all[i]);
        uint32_t duplicate =
            i < stats ? TENON_NONE : tn_names_find(scope->stats, tn_make_text(all[i].name.name));
        if (duplicate != TENON_NONE) {
            tn_error(scope->log, all[i].name.location,
                     "'%s' is defined twice: stats and context variables share their names",
                     all[i].name.name);
        }
        if (duplicate != TENON_NONE && duplicate != TN_EFFECTS_STAT) {
            tn_note(scope->log, all[duplicate].name.location, "the stat is defined here");
        }
    }
    resolve_domains(model, all, count);
    for (const tn_typed_definition *typed = all; scope->log->error_count > 0 && typed < all + count;
         typed++) {
        if (typed->has_type_error || (!typed->is_valid && has_members(typed->type.type))) {
            tn_names_add(model->arena, &model->scope.untyped, tn_make_text(typed->name.name),
                         typed->name.location);
        }
    }
    return all;
}
