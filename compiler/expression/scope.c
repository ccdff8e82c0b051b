#include "scope.h"

const char *tn_describe_type(const tn_scope *scope, tn_value_type type) {
    static const char *const PHRASES[] = {[TENON_NUMBER] = "a number",
                                          [TENON_BOOL] = "a bool",
                                          [TENON_CHOICE] = "a choice",
                                          [TENON_FLAGS] = "flags",
                                          [TENON_COLOR] = "a color",
                                          [TENON_TEXT] = "text",
                                          [TENON_VEC] = "a vec",
                                          [TENON_BODY] = "a body",
                                          [TENON_EFFECT] = "an effect",
                                          [TENON_POINTS] = "a list of points",
                                          [TENON_BODIES] = "a list of bodies",
                                          [TN_HIT] = "a ray's hit",
                                          [TN_VOID] = "a call with no result"};
    if (type.type != TENON_CHOICE && type.type != TENON_FLAGS) {
        return PHRASES[type.type];
    }
    return tn_arena_format(scope->arena, "%s of '%s'", PHRASES[type.type],
                           scope->domains.data[type.domain].owner);
}

void tn_report_unknown_name(const tn_scope *scope, tn_location location, const char *what,
                            tn_text name, const char *nearest) {
    if (!scope->lacks_pack && (nearest || !scope->is_partial)) {
        tn_error(scope->log, location, "unknown %s '%.*s'%s%s%s", what, TN_QUOTED(name),
                 TN_SUGGESTION(nearest));
    }
}

uint32_t tn_expect_name(const tn_scope *scope, const tn_names *names, const char *what,
                        tn_text name, tn_location location) {
    uint32_t id = tn_names_find(names, name);
    if (id == TENON_NONE) {
        tn_report_unknown_name(scope, location, what, name, tn_find_nearest_name(names, name));
    }
    return id;
}

uint32_t tn_expect_stat(const tn_scope *scope, tn_text name, tn_location location) {
    uint32_t stat = tn_names_find(scope->stats, name);
    if (stat == TENON_NONE && tn_names_find(scope->variables, name) != TENON_NONE) {
        tn_error(scope->log, location, "'%.*s' is a context variable, not a stat", TN_QUOTED(name));
    } else if (stat == TENON_NONE) {
        tn_report_unknown_name(scope, location, "stat", name,
                               tn_find_nearest_name(scope->stats, name));
    }
    return tn_is_untyped(scope, name) ? TENON_NONE : stat;
}

uint32_t tn_find_tag(const tn_scope *scope, tn_text name) {
    uint32_t index = tn_names_find(&scope->extra_tags, name);
    if (index != TENON_NONE) {
        return scope->db->items.count + index;
    }
    uint32_t item = tn_names_find(scope->items, name);
    return item == TENON_NONE ? TENON_NONE : scope->item_tags[item];
}

uint32_t tn_expect_tag(const tn_scope *scope, tn_text name, tn_location location) {
    uint32_t tag = tn_find_tag(scope, name);
    if (tag == TENON_NONE) {
        tn_name_suggester nearest;
        tn_init_suggester(&nearest, name);
        tn_names_offer(&scope->extra_tags, &nearest);
        tn_names_offer(scope->items, &nearest);
        tn_report_unknown_name(scope, location, "tag", name, nearest.best);
    }
    return tag;
}

uint32_t tn_expect_member(const tn_scope *scope, tn_value_type type, tn_text name,
                          tn_location location) {
    const tn_domain *domain = &scope->domains.data[type.domain];
    uint32_t member = tn_names_find(&domain->members, name);
    if (member == TENON_NONE) {
        const char *what = type.domain == TN_EFFECTS_DOMAIN
                               ? "effect"
                               : tn_arena_format(scope->arena, "%s value", domain->owner);
        tn_report_unknown_name(scope, location, what, name,
                               tn_find_nearest_name(&domain->members, name));
    }
    return member;
}
