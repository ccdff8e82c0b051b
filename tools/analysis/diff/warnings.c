#include "save_graph.h"

enum {
    STEPS_PER_FILLER = 200
};

static const struct {
    const char *confirmed;
    const char *unproven;
    tenon_status statuses[3]; // of a load that fails for this reason
} VIOLATIONS[] = {
    [TN_VIOLATES_POINT] = {"no longer fits",
                           "it may no longer fit a point that it did",
                           {TENON_NO_MOUNT, TENON_NOT_ACCEPTED, TENON_POINT_LOCKED}},
    [TN_VIOLATES_ONTO] = {"no longer fits every host that it did",
                          "it or a new default part may be on a host that its 'onto' rejects",
                          {TENON_WRONG_HOST}},
    [TN_VIOLATES_CONFLICTS] = {"has a new conflict",
                               "it or a new default part may be in an object that 'conflicts' or "
                               "'unique' now rejects",
                               {TENON_CONFLICT, TENON_NOT_UNIQUE}},
    [TN_VIOLATES_LIMITS] = {"its new default parts take a save past a limit",
                            "its new default parts may take a save past the depth or part limit",
                            {TENON_PAST_LIMIT}},
};

void tn_warn_unproven(tn_save_graph *graph, uint32_t node, tn_violation violation) {
    tn_save_warning *warning = &graph->warnings[graph->nodes[node].subject];
    if (!warning->message) {
        warning->message =
            tn_arena_format(&graph->diff_context->diff->arena, "not proven harmless: %s",
                            VIOLATIONS[violation].unproven);
    }
}

// Checks only the limits: the loader checks the other rules on the finished example.
static bool attach_item(tenon_assembly *assembly, const tn_site *site, uint32_t item) {
    tn_default_subtree subtree;
    return (site->first < site->end && assembly->parts.data[site->first].item == item) ||
           (tn_build_default_subtree(&subtree, tn_get_assembly_db(assembly), item, nullptr) ==
                TENON_OK &&
            tn_check_size(assembly, site, tn_view_default_subtree(&subtree), nullptr) == TENON_OK &&
            tn_splice_subtree(assembly, site, tn_view_default_subtree(&subtree)));
}

// Removes the unlocked default parts beneath `part`.
static void remove_defaults(tenon_assembly *assembly, uint32_t part) {
    for (uint32_t child = part + 1; child < assembly->parts.data[part].end;) {
        const tn_part *candidate = &assembly->parts.data[child];
        tn_site site = tn_get_site(assembly, candidate->parent, candidate->point);
        if (candidate->point_flags & TN_JOINT_LOCKED) {
            child++;
        } else {
            tn_splice_subtree(assembly, &site, (tn_subtree){});
        }
    }
}

// Stops before the first implicit part, which the new data adds by itself.
static bool attach_path(tenon_assembly *assembly, const tn_node_path *path, bool keeps_defaults) {
    uint32_t part = TENON_ROOT;
    for (uint32_t i = 0; i < path->length && path->points[i] != TENON_NONE; i++) {
        tn_site site = tn_get_site(assembly, part, path->points[i]);
        if (!attach_item(assembly, &site, path->nodes[i + 1])) {
            return false;
        }
        part = site.first;
        if (!keeps_defaults) {
            remove_defaults(assembly, part);
        }
    }
    return true;
}

// Returns TENON_NONE for a point that has a new default, which must stay empty to receive it.
static uint32_t find_filler(const tn_save_graph *graph, const uint32_t *fillers, uint32_t holder,
                            uint32_t point) {
    const tn_node *node = &graph->nodes[holder];
    uint32_t filler = TENON_NONE;
    uint32_t new_point = TENON_NONE;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const tn_edge *edge = &graph->edges.data[node->first_edge + i];
        if (edge->old_point == point && filler == TENON_NONE) {
            filler = fillers[edge->point_class];
            new_point = edge->new_point;
        } else if (edge->old_point == TENON_NONE && edge->new_point == new_point) {
            return TENON_NONE;
        }
    }
    return filler;
}

static void fill_empty_points(tn_save_graph *graph, const uint32_t *fillers) {
    tenon_assembly *assembly = graph->diff_context->old.assembly;
    for (tn_site site = {}; assembly->parts.count < TENON_MAX_PARTS &&
                            tn_advance_site(assembly, &site) &&
                            tn_spend_steps(graph, STEPS_PER_FILLER);) {
        uint32_t filler =
            find_filler(graph, fillers, assembly->parts.data[site.part].item, site.point);
        if (site.first == site.end && filler != TENON_NONE &&
            tn_try_attach(assembly, &site, filler)) {
            site = tn_get_site(assembly, site.part, site.point);
        }
    }
}

// Returns the text of a save that the old data loads, or nullptr.
static const char *build_save(tn_save_graph *graph, const tn_example *example,
                              bool keeps_defaults) {
    tenon_assembly *assembly = graph->diff_context->old.assembly;
    uint32_t root = example->paths[0].nodes[0];
    if (example->paths[0].length == 0 || tn_is_implicit_node(graph, root) ||
        tenon_assembly_start(assembly, root, nullptr) != TENON_OK) {
        return nullptr;
    }
    if (!keeps_defaults) {
        remove_defaults(assembly, TENON_ROOT);
    }
    if (!attach_path(assembly, &example->paths[0], keeps_defaults) ||
        !attach_path(assembly, &example->paths[1], keeps_defaults)) {
        return nullptr;
    }
    if (example->fillers) {
        fill_empty_points(graph, example->fillers);
    }
    const char *save = tn_format_assembly_text(graph->arena, assembly);
    return tenon_assembly_parse(assembly, save, nullptr) == TENON_OK ? save : nullptr;
}

static uint32_t find_subject(const tn_save_graph *graph, uint32_t node, const tn_example *example) {
    for (size_t i = 0; i < TN_COUNT_OF(example->paths); i++) {
        const tn_node_path *path = &example->paths[i];
        for (uint32_t depth = 0; depth < path->length; depth++) {
            if (path->points[depth] == TENON_NONE) {
                return graph->nodes[path->nodes[depth]].subject;
            }
        }
    }
    return graph->nodes[node].subject;
}

static bool fails_to_load(tn_diff_context *diff_context, const char *save, tn_violation violation,
                          tenon_error *error) {
    // An error message can cost a search of all names, so it is requested only when needed.
    tenon_status status = tenon_assembly_parse(diff_context->new.assembly, save, nullptr);
    for (size_t i = 0; status != TENON_OK && i < TN_COUNT_OF(VIOLATIONS->statuses); i++) {
        if (status == VIOLATIONS[violation].statuses[i]) {
            return tenon_assembly_parse(diff_context->new.assembly, save, error) == status;
        }
    }
    return false;
}

bool tn_try_example(tn_save_graph *graph, uint32_t node, const tn_example *example) {
    tn_diff_context *diff_context = graph->diff_context;
    tn_arena *arena = &diff_context->diff->arena;
    tn_save_warning *warning = &graph->warnings[find_subject(graph, node, example)];
    for (int keeps_defaults = 1; keeps_defaults >= 0 && !warning->example; keeps_defaults--) {
        const char *save = build_save(graph, example, keeps_defaults);
        tenon_error error;
        if (save && fails_to_load(diff_context, save, example->violation, &error)) {
            const char *reason = VIOLATIONS[example->violation].confirmed;
            const char *root = tn_get_item_name(diff_context->old.db, example->paths[0].nodes[0]);
            warning->example = tn_arena_copy_string(arena, tn_make_text(save));
            warning->message =
                example->violation == TN_VIOLATES_POINT
                    ? tn_arena_format(arena, "%s '%s': %s", reason, root, error.message)
                    : tn_arena_format(arena, "%s: %s", reason, error.message);
        }
    }
    return warning->example;
}

void tn_report_save_warnings(const tn_save_graph *graph) {
    tn_diff_context *diff_context = graph->diff_context;
    for (uint32_t item = 0; item < diff_context->old.db->items.count; item++) {
        const tn_save_warning *warning = &graph->warnings[item];
        if (warning->message) {
            tn_set_item_subject(diff_context, &diff_context->new, diff_context->old.items[item]);
            tenon_difference *added =
                tn_add_difference(diff_context, TENON_MISFIT, "%s", warning->message);
            added->breaks_saves = 1;
            added->assembly = warning->example ? warning->example : "";
        }
    }
}
