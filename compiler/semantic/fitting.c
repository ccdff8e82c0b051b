// Validates joint kinds and default parts, using the runtime's attach rules.
#include "model.h"
#include "runtime/assembly/attach_rules.h"

// Skipped after an error, which may be why the matching point or mount is missing.
void tn_check_joint_kinds(tn_model *model) {
    tn_names point_kinds = {};
    tn_names mount_kinds = {};
    for (uint32_t kind = 0; kind < model->record_name_uses.count; kind++) {
        tn_text name = tn_get_name_text(&model->record_names, kind);
        if (model->record_name_uses.data[kind].as_point != TN_NO_LOCATION) {
            tn_names_add(model->arena, &point_kinds, name, TN_NO_LOCATION);
        }
        if (model->record_name_uses.data[kind].as_mount != TN_NO_LOCATION) {
            tn_names_add(model->arena, &mount_kinds, name, TN_NO_LOCATION);
        }
    }
    bool is_error_free = model->scope.log->error_count == 0;
    for (uint32_t kind = 0; is_error_free && kind < model->record_name_uses.count; kind++) {
        tn_name_use use = model->record_name_uses.data[kind];
        if ((use.as_point == TN_NO_LOCATION) == (use.as_mount == TN_NO_LOCATION)) {
            continue;
        }
        bool is_mount = use.as_mount != TN_NO_LOCATION;
        const char *nearest = tn_find_nearest_name(is_mount ? &point_kinds : &mount_kinds,
                                                   tn_get_name_text(&model->record_names, kind));
        tn_warning(model->scope.log, is_mount ? use.as_mount : use.as_point,
                   "no item has a %s of kind '%s', so this %s%s%s%s", is_mount ? "point" : "mount",
                   model->record_names.list.data[kind].name,
                   is_mount ? "mount fits nothing" : "point stays empty", TN_SUGGESTION(nearest));
    }
}

// A part inside a nested equipped object is validated with the item that equips it.
static bool are_hosts_compatible(const tenon_assembly *assembly, const tn_site *site,
                                 tenon_error *error) {
    const tn_part *components = assembly->parts.data;
    for (uint32_t part = site->first; part < site->end; part++) {
        if (components[components[part].parent].host <= site->first &&
            tn_check_attached_part(assembly, part, error) != TENON_OK) {
            return false;
        }
    }
    return true;
}

static void check_default_parts_of_item(tn_model *model, tenon_assembly *assembly,
                                        const tn_default_part *first, const tn_default_part *end) {
    tn_diagnostics *log = model->scope.log;
    const char *name = tn_get_item_name(tn_get_assembly_db(assembly), first->item);
    tenon_error error;
    uint32_t pair[2];
    if (tenon_assembly_start(assembly, first->item, &error) != TENON_OK) {
        tn_error(log, first->location, "%s; check for a cycle of default parts", error.message);
        return;
    }
    bool has_conflict = tn_check_all_neighbors(assembly, pair, &error) != TENON_OK;
    for (const tn_default_part *part = first; part < end; part++) {
        tn_site site = tn_get_site(assembly, TENON_ROOT, part->point);
        tenon_error attach_error;
        if (tn_check_point(assembly, &site, site.rule->default_item, &attach_error) != TENON_OK ||
            !are_hosts_compatible(assembly, &site, &attach_error)) {
            tn_error(log, part->location, "a default part of '%s' must fit, but %s", name,
                     attach_error.message);
        }
        // A conflict within one default part's subtree is reported for that part's item.
        if (has_conflict && pair[0] < site.first && pair[1] >= site.first && pair[1] < site.end) {
            tn_error(log, part->location, "a default part of '%s' must fit, but %s", name,
                     error.message);
        }
    }
}

void tn_check_default_parts(tn_model *model) {
    tenon_db view = tn_get_builder_view(&model->db);
    tenon_allocator allocator = tn_make_arena_allocator(model->arena);
    tenon_assembly *assembly;
    if (model->db.is_too_large || tenon_assembly_create(&view, &allocator, &assembly) != TENON_OK) {
        return;
    }
    const tn_default_part *components = model->default_parts.data;
    for (uint32_t first = 0, end = 0; first < model->default_parts.count; first = end) {
        while (end < model->default_parts.count && components[end].item == components[first].item) {
            end++;
        }
        check_default_parts_of_item(model, assembly, &components[first], &components[end]);
    }
}
