// The first pass over items: assigns ids, resolves parents and declares tags.
#include "item.h"
#include "model.h"

constexpr int MAX_INHERITANCE_DEPTH = 64;

static const tn_catalog *get_item_catalog(const tn_model *model) {
    return &model->catalogs[TN_SECTION_ITEMS];
}

// Returns `field` from the last layer that has it, or nullptr.
static const tn_node *find_last_field(const tn_model *model, uint32_t item, uint32_t field) {
    const tn_node *node = nullptr;
    for (uint32_t i = get_item_catalog(model)->layers.data[item].count; !node && i-- > 0;) {
        node = tn_get_sparse_field(model->item_headers[item].fields[i], field);
    }
    return node;
}

static tn_sparse_fields compact_fields(tn_arena *arena, const tn_node **nodes) {
    uint32_t bits = 0;
    uint32_t count = 0;
    for (uint32_t field = 0; field < TN_ITEM_FIELD_COUNT; field++) {
        const tn_node *node = nodes[field];
        nodes[count] = node;
        count += node != nullptr;
        bits |= (uint32_t)(node != nullptr) << field;
    }
    return (tn_sparse_fields){bits, tn_arena_copy(arena, nodes, count * sizeof *nodes)};
}

static void read_header(tn_model *model, uint32_t item) {
    const tn_scope *scope = &model->scope;
    tn_item_header *header = &model->item_headers[item];
    tn_layers layers = get_item_catalog(model)->layers.data[item];
    header->fields = tn_arena_allocate(model->arena, layers.count * sizeof *header->fields);
    for (uint32_t i = 0; i < layers.count; i++) {
        const tn_node *nodes[TN_ITEM_FIELD_COUNT];
        header->has_error |= !tn_read_fields(scope, layers.data[i].node, &TN_ITEM_SCHEMA, nodes);
        header->fields[i] = compact_fields(model->arena, nodes);
    }
    const tn_node *abstract = find_last_field(model, item, TN_ITEM_ABSTRACT);
    header->is_abstract = tn_get_integer_or(
        tn_read_field_value(scope, &TN_ITEM_SCHEMA.fields[TN_ITEM_ABSTRACT], abstract), 0);
    tn_located_names parents = tn_read_names(scope, find_last_field(model, item, TN_ITEM_EXTENDS));
    TN_ENSURE(model->arena, header->parents, parents.count);
    TN_EACH (const tn_located_name, name, parents) {
        uint32_t parent = tn_expect_name(scope, scope->items, "item", name->text, name->location);
        header->has_error |= parent == TENON_NONE;
        if (parent != TENON_NONE) {
            TN_PUSH(model->arena, header->parents, parent);
            model->item_headers[parent].is_extended = true;
        }
    }
}

// ---- Inheritance ----

typedef struct ancestor_walk {
    tn_model *model;
    uint8_t *heights; // by item: 1 + its inheritance depth, or 0 until known
    uint32_t path[MAX_INHERITANCE_DEPTH + 2];
    uint32_t depth;
} ancestor_walk;

static tn_location get_extends_location(const tn_model *model, uint32_t item) {
    return find_last_field(model, item, TN_ITEM_EXTENDS)->location;
}

static bool report_if_cycle(const ancestor_walk *walk, uint32_t parent) {
    const tn_named *names = get_item_catalog(walk->model)->names.list.data;
    const char *chain = nullptr;
    for (uint32_t i = 0; i < walk->depth; i++) {
        if (chain || walk->path[i] == parent) {
            chain = tn_arena_format(walk->model->arena, "%s%s -> ", chain ? chain : "",
                                    names[walk->path[i]].name);
        }
    }
    if (chain) {
        tn_error(walk->model->scope.log,
                 get_extends_location(walk->model, walk->path[walk->depth - 1]),
                 "inheritance cycle between items: %s%s", chain, names[parent].name);
    }
    return chain != nullptr;
}

// Removes each parent edge that it reports, so later passes see an acyclic graph of bounded depth.
static void compute_inheritance_depth(ancestor_walk *walk, uint32_t item) {
    tn_item_header *item_headers = walk->model->item_headers;
    tn_ids *parents = &item_headers[item].parents;
    uint32_t kept = 0;
    uint8_t height = 1;
    TN_ASSERT(walk->depth < TN_COUNT_OF(walk->path));
    walk->path[walk->depth++] = item;
    for (uint32_t i = 0; i < parents->count; i++) {
        uint32_t parent = parents->data[i];
        if (walk->heights[parent] == 0 && report_if_cycle(walk, parent)) {
            continue;
        }
        if (walk->heights[parent] == 0 && walk->depth <= MAX_INHERITANCE_DEPTH) {
            compute_inheritance_depth(walk, parent);
        }
        if (walk->heights[parent] == 0 || walk->heights[parent] > MAX_INHERITANCE_DEPTH) {
            tn_error(walk->model->scope.log, get_extends_location(walk->model, item),
                     "inheritance can be at most %d levels deep", MAX_INHERITANCE_DEPTH);
            continue;
        }
        parents->data[kept++] = parent;
        item_headers[item].has_error |= item_headers[parent].has_error;
        height = walk->heights[parent] >= height ? (uint8_t)(walk->heights[parent] + 1) : height;
    }
    item_headers[item].has_error |= kept < parents->count;
    parents->count = kept;
    walk->heights[item] = height;
    walk->depth--;
}

// ---- Ids and tags ----

// Ids ascend by name, so that the runtime can break a tie by comparing ids.
static void number_concrete_items(tn_model *model) {
    const tn_names *names = &get_item_catalog(model)->names;
    tn_ids concrete = {};
    for (uint32_t item = 0; item < names->list.count; item++) {
        if (!model->item_headers[item].is_abstract) {
            TN_PUSH(model->arena, concrete, item);
        }
    }
    if (concrete.count > TN_MAX_ITEMS) {
        tn_error(model->scope.log, names->list.data[concrete.data[TN_MAX_ITEMS]].location,
                 "a database can hold at most %d items", TN_MAX_ITEMS);
    }
    tn_names_sort(model->arena, names, concrete.data, concrete.count);
    model->db.items.data = TN_NEW(model->arena, tn_item, concrete.count);
    model->db.items.count = concrete.count;
    for (uint32_t id = 0; id < concrete.count; id++) {
        model->scope.item_tags[concrete.data[id]] = id;
    }
}

static uint32_t add_extra_tag(tn_model *model, tn_text name) {
    tn_names *tags = &model->scope.extra_tags;
    uint32_t index = tn_names_add(model->arena, tags, name, TN_NO_LOCATION);
    uint32_t tag = model->db.items.count + index;
    tn_add_symbol(&model->db, TENON_TAG_NAME, tn_get_name_text(tags, index), tag);
    TN_PUSH(model->arena, model->db.tags, model->db.symbols.data[model->db.symbols.count - 1].name);
    return tag;
}

static void declare_names_of_item(tn_model *model, uint32_t item, tn_names *former_names) {
    const tn_scope *scope = &model->scope;
    const tn_item_header *header = &model->item_headers[item];
    for (uint32_t i = 0; i < get_item_catalog(model)->layers.data[item].count; i++) {
        tn_located_names tags =
            tn_read_names(scope, tn_get_sparse_field(header->fields[i], TN_ITEM_TAGS));
        TN_EACH (const tn_located_name, tag, tags) {
            if (tn_find_tag(scope, tag->text) == TENON_NONE) {
                add_extra_tag(model, tag->text);
            }
        }
        tn_located_names names =
            tn_read_names(scope, tn_get_sparse_field(header->fields[i], TN_ITEM_FORMERLY));
        if (!header->is_abstract) {
            tn_add_former_names(model, scope->items, former_names, names, TENON_ITEM_NAME,
                                scope->item_tags[item]);
        }
    }
}

void tn_read_item_headers(tn_model *model) {
    const tn_names *names = &get_item_catalog(model)->names;
    uint32_t count = names->list.count;
    model->item_headers = TN_NEW(model->arena, tn_item_header, count);
    model->scope.item_tags = TN_NEW(model->arena, uint32_t, count);
    for (uint32_t item = 0; item < count; item++) {
        read_header(model, item);
    }
    ancestor_walk walk = {.model = model, .heights = TN_NEW(model->arena, uint8_t, count)};
    for (uint32_t item = 0; item < count; item++) {
        if (walk.heights[item] == 0) {
            compute_inheritance_depth(&walk, item);
        }
    }
    number_concrete_items(model);
    for (uint32_t item = 0; item < count; item++) {
        if (model->item_headers[item].is_abstract) {
            model->scope.item_tags[item] = add_extra_tag(model, tn_get_name_text(names, item));
        }
    }
    tn_names former_names = {};
    model->scope.arena = model->scratch;
    for (uint32_t item = 0; item < count; item++) {
        declare_names_of_item(model, item, &former_names);
        tn_arena_clear(model->scratch);
    }
    model->scope.arena = model->arena;
}

// ---- Ancestors ----

enum {
    EXEMPT_ENTRIES = 1000, // per item; only the excess counts towards the limit
    MAX_INHERITED_MILLIONS = 100
};

tn_ancestors tn_make_ancestors(tn_model *model) {
    uint32_t count = model->catalogs[TN_SECTION_ITEMS].layers.count;
    return (tn_ancestors){.model = model, .last_traversal = TN_NEW(model->arena, uint32_t, count)};
}

// tn_read_item_headers limits the inheritance depth, and so this recursion.
static void add_with_ancestors(tn_ancestors *ancestors, uint32_t item) {
    ancestors->last_traversal[item] = ancestors->traversal_count;
    TN_EACH (const uint32_t, parent, ancestors->model->item_headers[item].parents) {
        if (ancestors->last_traversal[*parent] != ancestors->traversal_count) {
            add_with_ancestors(ancestors, *parent);
        }
    }
    TN_PUSH(ancestors->model->arena, ancestors->items, item);
}

void tn_list_ancestors(tn_ancestors *ancestors, uint32_t derived_item) {
    ancestors->items.count = 0;
    ancestors->traversal_count++;
    add_with_ancestors(ancestors, derived_item);
}

bool tn_check_inherited_total(tn_ancestors *ancestors, const uint64_t *sizes) {
    const tn_model *model = ancestors->model;
    const tn_catalog *items = &model->catalogs[TN_SECTION_ITEMS];
    uint64_t total = 0;
    for (uint32_t item = 0; item < items->layers.count; item++) {
        const tn_item_header *header = &model->item_headers[item];
        if (header->is_abstract || header->parents.count == 0) {
            continue;
        }
        uint64_t entries = 0;
        tn_list_ancestors(ancestors, item);
        for (uint32_t i = 0; i + 1 < ancestors->items.count; i++) {
            entries += sizes[ancestors->items.data[i]];
        }
        total += entries > EXEMPT_ENTRIES ? entries - EXEMPT_ENTRIES : 0;
        if (total > MAX_INHERITED_MILLIONS * (uint64_t)1000000) {
            tn_error(model->scope.log, tn_get_definition_location(items, item),
                     "'%s' inherits %llu entries from its ancestors and their patches, which takes "
                     "the total of all items over the limit of %d million; reduce its ancestors' "
                     "derived items, entries or patches",
                     items->names.list.data[item].name, (unsigned long long)entries,
                     MAX_INHERITED_MILLIONS);
            return false;
        }
    }
    return true;
}
