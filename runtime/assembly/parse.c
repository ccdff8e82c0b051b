// The parser of assembly text, in strict and lenient modes.
#include "tree.h"

#include "../base/error.h"
#include "../base/name.h"
#include "../database/db.h"
#include "../database/value.h"
#include "attach_rules.h"

enum {
    // The text names this part or something on it; it is not an implicit default.
    MARK_EXPLICIT = 1,
    // Attached by a bare name, so another bare name must not replace it.
    MARK_BARE_NAME = 2,
    // An unlocked default that remains where a saved part was dropped. It takes that part's
    // subparts, but not its instance values. A locked default is that part's successor, and takes
    // both.
    MARK_SUBSTITUTE = 4,
    // Attached by path. Its `part_at_rank` holds the alias index of the term's point name.
    MARK_NAMED = 8,
    // A term was dropped because it named this part's point by another alias.
    MARK_ALIAS_CONFLICT = 16
};

// Later terms may remove default parts, so the limits are checked at the end; these only bound the
// intermediate work. In canonical text, each part on the path to the current term may still have
// all its defaults.
enum {
    MAX_INTERIM_PARTS = (TENON_MAX_DEPTH + 2) * TENON_MAX_PARTS,
    MAX_INTERIM_DEPTH = 4 * TENON_MAX_DEPTH
};

typedef struct text_reader {
    tenon_assembly *assembly;
    tn_text text;
    bool checks_each_term; // for conflicts and limits, which are otherwise checked after the last
    bool has_alias_conflict;
    bool has_incompatible_default;
    bool is_lenient;
    tenon_dropped_term *dropped;
    uint32_t dropped_capacity;
    uint32_t dropped_count;
    uint32_t retained_part; // the topmost default that this term made explicit, or TENON_NONE
    bool *is_explicit;      // for each part, or NULL
    // By stat, the name that the latest term used. It is empty until a term uses a former name.
    TN_ARRAY(tn_text) stat_aliases;
} text_reader;

// Counts one loss, and describes it if there is capacity. `reason` may be NULL only if there is
// none.
static void record_loss(text_reader *reader, tn_text span, const tenon_error *reason) {
    if (reader->dropped_count < reader->dropped_capacity) {
        reader->dropped[reader->dropped_count] = (tenon_dropped_term){
            (uint32_t)(span.data - reader->text.data), (uint32_t)span.length, *reason};
    }
    reader->dropped_count++;
}

static tenon_status find_item_by_text(const tenon_db *db, tn_text name, uint32_t *item,
                                      tenon_error *error) {
    *item = tn_find_name(db, TENON_ITEM_NAME, name);
    if (*item != TENON_NONE || !error) {
        return *item != TENON_NONE ? TENON_OK : TENON_UNKNOWN_ITEM;
    }
    if (tn_find_name(db, TENON_TAG_NAME, name) != TENON_NONE) {
        return TN_FAIL(error, TENON_UNKNOWN_ITEM, "'%.*s' is abstract or a tag, not an item to use",
                       TN_QUOTED(name));
    }
    const char *nearest = tn_suggest_name_in_scope(db, TENON_ITEM_NAME, name);
    return TN_FAIL(error, TENON_UNKNOWN_ITEM, "unknown item '%.*s'%s%s%s", TN_QUOTED(name),
                   TN_SUGGESTION(nearest));
}

// Locked defaults can't be removed, so they inherit MARK_EXPLICIT from their parent.
static tenon_status build_explicit_subtree(const tenon_db *db, tn_text name,
                                           tn_default_subtree *defaults, tenon_error *error) {
    uint32_t item;
    TN_TRY(find_item_by_text(db, name, &item, error));
    TN_TRY(tn_build_default_subtree(defaults, db, item, error));
    defaults->parts[0].marks = MARK_EXPLICIT;
    for (uint32_t i = 1; i < defaults->count; i++) {
        tn_part *part = &defaults->parts[i];
        part->marks = part->point_flags & TN_JOINT_LOCKED ? defaults->parts[part->parent].marks : 0;
    }
    return TENON_OK;
}

static void mark_explicit_with_ancestors(tenon_assembly *assembly, uint32_t part) {
    for (; part != TENON_ROOT; part = assembly->parts.data[part].parent) {
        assembly->parts.data[part].marks |= MARK_EXPLICIT;
    }
}

static tenon_status put_at_site(tenon_assembly *assembly, const tn_site *site, tn_subtree subtree,
                                tenon_error *error) {
    if (!tn_splice_subtree(assembly, site, subtree)) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    mark_explicit_with_ancestors(assembly, site->part);
    return TENON_OK;
}

static tenon_status clear_site(tenon_assembly *assembly, const tn_site *site, tenon_error *error) {
    return tn_splice_subtree(assembly, site, (tn_subtree){0})
               ? TENON_OK
               : tn_report_status(error, TENON_OUT_OF_MEMORY);
}

// Removes and returns the last name of `*path`: "rail2.wear" becomes "rail2", and gives "wear".
static tn_text pop_last_name(tn_text *path) {
    size_t start = path->length;
    while (start > 0 && path->data[start - 1] != '.') {
        start--;
    }
    tn_text name = {path->data + start, path->length - start};
    path->length = start > 0 ? start - 1 : 0;
    return tn_text_trim(name);
}

// Returns 0 if `path` ends in the point's current name, or else 1 + the index of its former name.
static uint16_t find_alias_index(const tenon_db *db, const tn_joint_rule *rule, tn_text path) {
    tn_list names = tn_get_list(db, rule->formerly);
    tn_text name = names.count > 0 ? pop_last_name(&path) : path;
    for (uint32_t i = 0; i < names.count; i++) {
        if (tn_matches_name(name, tn_get_string(db, names.data[i]))) {
            return (uint16_t)(i + 1);
        }
    }
    return 0;
}

// Two points of a save may have been merged by `formerly`. The earlier term keeps the point.
static tenon_status check_point_alias(text_reader *reader, const tn_site *site, uint16_t alias,
                                      tenon_error *error) {
    tn_part *occupant = &reader->assembly->parts.data[site->first];
    if (site->first == site->end || !(occupant->marks & MARK_NAMED) ||
        occupant->part_at_rank == alias) {
        return TENON_OK;
    }
    occupant->marks |= MARK_ALIAS_CONFLICT;
    reader->has_alias_conflict = true;
    return TN_FAIL(error, TENON_POINT_TAKEN,
                   "an earlier term put %s, by another name of that point",
                   tn_format_part(reader->assembly, site->first).text);
}

static tenon_status report_dropped_owner(tenon_error *error) {
    return TN_FAIL(error, TENON_POINT_EMPTY, "it belongs to a part that was dropped");
}

// Fails if `path`, which leads to `part`, uses the alias of a term that was dropped.
static tenon_status check_path_aliases(const text_reader *reader, uint32_t part, tn_text path,
                                       tenon_error *error) {
    const tenon_db *db = tn_get_assembly_db(reader->assembly);
    const tn_part *parts = reader->assembly->parts.data;
    for (; reader->has_alias_conflict && part != TENON_ROOT; part = parts[part].parent) {
        const tn_joint_rule *rule =
            tn_get_point_rule(db, parts[parts[part].parent].item, parts[part].point);
        tn_text name = pop_last_name(&path);
        if ((parts[part].marks & MARK_ALIAS_CONFLICT) &&
            parts[part].part_at_rank != find_alias_index(db, rule, name)) {
            return report_dropped_owner(error);
        }
    }
    return TENON_OK;
}

static tn_site get_part_site(const tenon_assembly *assembly, uint32_t part) {
    return tn_get_site(assembly, assembly->parts.data[part].parent,
                       assembly->parts.data[part].point);
}

// Checks the limits on the explicit parts, with `subtree` at `site`. The others can be evicted.
static tenon_status check_explicit_size(const tenon_assembly *assembly, const tn_site *site,
                                        tn_subtree subtree, tenon_error *error) {
    const tn_part *parts = assembly->parts.data;
    uint32_t part_count = 0;
    uint32_t max_depth = 0;
    for (uint32_t i = 0; i < assembly->parts.count; i++) {
        part_count += (i < site->first || i >= site->end) && (parts[i].marks & MARK_EXPLICIT);
    }
    for (const tn_part *part = subtree.parts; part < subtree.parts + subtree.count; part++) {
        uint32_t depth = parts[site->part].depth + 1u + part->depth - subtree.parts->depth;
        if (part->marks & MARK_EXPLICIT) {
            part_count++;
            max_depth = depth > max_depth ? depth : max_depth;
        }
    }
    return part_count <= TENON_MAX_PARTS && max_depth <= TENON_MAX_DEPTH
               ? TENON_OK
               : TN_FAIL(error, TENON_PAST_LIMIT, "an assembly can have at most %d parts, %d deep",
                         TENON_MAX_PARTS, TENON_MAX_DEPTH);
}

static tenon_status check_explicit_subtree(const text_reader *reader, const tn_site *site,
                                           tn_subtree subtree, tenon_error *error) {
    if (!reader->checks_each_term) {
        return TENON_OK;
    }
    TN_TRY(tn_check_neighbors(reader->assembly, site, subtree, MARK_EXPLICIT, error));
    return check_explicit_size(reader->assembly, site, subtree, error);
}

// A lenient load evicts only implicit parts. So before a term changes a default part, that part
// must pass the checks of a saved part. If the term is dropped, release_defaults undoes this.
static tenon_status retain_defaults(text_reader *reader, uint32_t part, tenon_error *error) {
    tenon_assembly *assembly = reader->assembly;
    tn_part *parts = assembly->parts.data;
    uint32_t top = TENON_NONE;
    for (; reader->is_lenient && !(parts[part].marks & MARK_EXPLICIT); part = parts[part].parent) {
        parts[part].marks |= MARK_EXPLICIT;
        reader->retained_part = top = part;
    }
    if (top == TENON_NONE) {
        return TENON_OK;
    }
    for (uint32_t i = top; i < parts[top].end; i++) {
        if (parts[i].point_flags & TN_JOINT_LOCKED) {
            parts[i].marks |= parts[parts[i].parent].marks & MARK_EXPLICIT;
        }
        if (parts[i].marks & MARK_EXPLICIT) {
            TN_TRY(tn_check_attached_part(assembly, i, error));
        }
    }
    tn_site site = get_part_site(assembly, top);
    return check_explicit_subtree(reader, &site, tn_get_subtree(assembly, top), error);
}

static void release_defaults(tenon_assembly *assembly, uint32_t top) {
    for (uint32_t i = top; top != TENON_NONE && i < assembly->parts.data[top].end; i++) {
        assembly->parts.data[i].marks &= (uint8_t)~MARK_EXPLICIT;
    }
}

static tenon_status read_root(tenon_assembly *assembly, tn_text name, tenon_error *error) {
    tn_default_subtree defaults;
    if (name.length == 0 || tn_text_contains(name, ':') || tn_text_contains(name, '=')) {
        return TN_FAIL(error, TENON_BAD_SYNTAX, "an assembly must start with the name of an item");
    }
    TN_TRY(build_explicit_subtree(tn_get_assembly_db(assembly), name, &defaults, error));
    return put_at_site(assembly, &(tn_site){.end = assembly->parts.count},
                       tn_view_default_subtree(&defaults), error);
}

static tenon_status read_bare_name(text_reader *reader, tn_text name, tenon_error *error) {
    tenon_assembly *assembly = reader->assembly;
    tn_default_subtree defaults;
    tn_site site;
    TN_TRY(build_explicit_subtree(tn_get_assembly_db(assembly), name, &defaults, error));
    defaults.parts[0].marks |= MARK_BARE_NAME;
    TN_TRY(tn_find_any_site(assembly, tn_view_default_subtree(&defaults), MARK_BARE_NAME, &site,
                            error));
    TN_TRY(retain_defaults(reader, site.part, error));
    return put_at_site(assembly, &site, tn_view_default_subtree(&defaults), error);
}

// An equipped item is its own host, even if the site's host is provisional.
static bool are_defaults_compatible(const tenon_assembly *assembly, const tn_site *site,
                                    tn_subtree subtree) {
    return tn_check_descendant_hosts(assembly, site, subtree, 0, NULL) == TENON_OK ||
           (!(site->rule->flags & TN_JOINT_EQUIP) && tn_has_provisional_host(assembly, site));
}

static tenon_status fill_site(text_reader *reader, const tn_site *site, tn_text name,
                              tenon_error *error) {
    tenon_assembly *assembly = reader->assembly;
    tn_default_subtree defaults;
    TN_TRY(build_explicit_subtree(tn_get_assembly_db(assembly), name, &defaults, error));
    tn_subtree subtree = tn_view_default_subtree(&defaults);
    if ((site->rule->flags & TN_JOINT_LOCKED) &&
        defaults.parts[0].item == site->rule->default_item) {
        mark_explicit_with_ancestors(assembly, site->part);
        return TENON_OK;
    }
    TN_TRY(tn_check_unlocked(assembly, site, error));
    TN_TRY(tn_check_point(assembly, site, defaults.parts[0].item, error));
    TN_TRY(tn_check_onto(assembly, site, defaults.parts[0].item, error));
    bool is_compatible = are_defaults_compatible(assembly, site, subtree);
    if (!is_compatible) {
        // A later term may still remove an unlocked default.
        TN_TRY(tn_check_descendant_hosts(assembly, site, subtree, MARK_EXPLICIT, error));
        reader->has_incompatible_default = true;
    }
    TN_TRY(check_explicit_subtree(reader, site, subtree, error));
    if (assembly->parts.count - (site->end - site->first) + subtree.count > MAX_INTERIM_PARTS ||
        assembly->parts.data[site->part].depth >= MAX_INTERIM_DEPTH) {
        return tn_check_size(assembly, site, subtree, error);
    }
    return put_at_site(assembly, site, subtree, error);
}

static tenon_status read_placement(text_reader *reader, tn_text path, tn_text name,
                                   tenon_error *error) {
    tenon_assembly *assembly = reader->assembly;
    tn_site site;
    if (path.length == 0) {
        return TN_FAIL(error, TENON_BAD_SYNTAX, "a point must be named before ':'");
    }
    TN_TRY(tn_find_site(assembly, path, &site, error));
    uint16_t alias = find_alias_index(tn_get_assembly_db(assembly), site.rule, path);
    pop_last_name(&path);
    TN_TRY(check_path_aliases(reader, site.part, path, error));
    TN_TRY(check_point_alias(reader, &site, alias, error));
    if (name.length == 0) {
        TN_TRY(tn_check_unlocked(assembly, &site, error));
        // An empty point is no reason for a lenient load to retain a default.
        return reader->is_lenient ? clear_site(assembly, &site, error)
                                  : put_at_site(assembly, &site, (tn_subtree){0}, error);
    }
    tenon_status status = retain_defaults(reader, site.part, error);
    status = status == TENON_OK ? fill_site(reader, &site, name, error) : status;
    tn_part *occupant = &assembly->parts.data[site.first];
    if (status == TENON_OK) {
        occupant->marks |= MARK_NAMED;
        occupant->part_at_rank = alias;
    } else if (site.end > site.first && !(site.rule->flags & TN_JOINT_LOCKED)) {
        occupant->marks |= MARK_SUBSTITUTE;
    }
    return status;
}

static tenon_status find_stat_by_text(const tenon_db *db, tn_text name, uint32_t *stat,
                                      tenon_error *error) {
    *stat = tn_find_name(db, TENON_STAT_NAME, name);
    if (*stat != TENON_NONE || !error) {
        return *stat != TENON_NONE ? TENON_OK : TENON_UNKNOWN_STAT;
    }
    if (tn_find_name(db, TENON_VARIABLE_NAME, name) != TENON_NONE) {
        return TN_FAIL(error, TENON_UNKNOWN_STAT, "'%.*s' is a context variable, not a stat",
                       TN_QUOTED(name));
    }
    const char *nearest = tn_suggest_name_in_scope(db, TENON_STAT_NAME, name);
    return TN_FAIL(error, TENON_UNKNOWN_STAT, "unknown stat '%.*s'%s%s%s", TN_QUOTED(name),
                   TN_SUGGESTION(nearest));
}

static tenon_status create_stat_aliases(text_reader *reader, tenon_error *error) {
    const tenon_db *db = tn_get_assembly_db(reader->assembly);
    if (!TN_RESERVE(&reader->assembly->memory, reader->stat_aliases, db->stats.count)) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    for (uint32_t stat = 0; stat < db->stats.count; stat++) {
        reader->stat_aliases.data[stat] = tn_make_text(tenon_stat_name(db, stat));
    }
    reader->stat_aliases.count = db->stats.count;
    return TENON_OK;
}

// Two stats of a save may have been merged by `formerly`. The earlier term keeps the value.
static tenon_status check_stat_alias(text_reader *reader, uint32_t part, uint32_t stat,
                                     tn_text name, tenon_error *error) {
    const char *current_name = tenon_stat_name(tn_get_assembly_db(reader->assembly), stat);
    if (reader->stat_aliases.count == 0) {
        if (tn_matches_name(name, current_name)) {
            return TENON_OK;
        }
        TN_TRY(create_stat_aliases(reader, error));
    }
    tn_text *alias = &reader->stat_aliases.data[stat];
    tn_name folded;
    if (tn_find_instance_value(reader->assembly, part, stat) &&
        !(tn_fold_name(*alias, &folded) && tn_matches_name(name, folded.data))) {
        return TN_FAIL(error, TENON_BAD_VALUE,
                       "'%.*s' and '%.*s' both give a value to the stat '%s'", TN_QUOTED(*alias),
                       TN_QUOTED(name), current_name);
    }
    *alias = name;
    return TENON_OK;
}

static void record_unknown_member(void *context, tn_text spelling, const tenon_error *reason) {
    text_reader *reader = context;
    record_loss(reader, spelling, reason);
    if (reader->dropped_count <= reader->dropped_capacity) {
        reader->dropped[reader->dropped_count - 1].reason.status = TENON_UNKNOWN_MEMBER;
    }
}

static tenon_status read_instance_value(text_reader *reader, tn_text path, tn_text text,
                                        tenon_error *error) {
    tenon_assembly *assembly = reader->assembly;
    const tenon_db *db = tn_get_assembly_db(assembly);
    tn_text name = pop_last_name(&path);
    uint32_t part;
    uint32_t stat;
    double value;
    TN_TRY(tn_find_part(assembly, path, &part, error));
    TN_TRY(assembly->parts.data[part].marks & MARK_SUBSTITUTE ? report_dropped_owner(error)
                                                              : TENON_OK);
    TN_TRY(check_path_aliases(reader, part, path, error));
    TN_TRY(find_stat_by_text(db, name, &stat, error));
    TN_TRY(check_stat_alias(reader, part, stat, name, error));
    TN_TRY(retain_defaults(reader, part, error));
    tn_value_type type = tn_get_db_stat_type(db, stat);
    const char *stat_name = tenon_stat_name(db, stat);
    TN_TRY(reader->is_lenient && type.type == TENON_FLAGS
               ? tn_parse_known_flags(&assembly->heap, type.domain, stat_name, text,
                                      record_unknown_member, reader, &value, error)
               : tn_parse_value_text(&assembly->heap, type, stat_name, text, &value, error));
    mark_explicit_with_ancestors(assembly, part);
    return tn_put_instance_value(assembly, part, stat, value)
               ? TENON_OK
               : tn_report_status(error, TENON_OUT_OF_MEMORY);
}

static tenon_status read_term(text_reader *reader, tn_text term, tenon_error *error) {
    if (term.length == 0) {
        return TN_FAIL(error, TENON_BAD_SYNTAX, "a term is empty: a '+' has nothing after it");
    }
    for (size_t at = 0; at < term.length; at++) {
        if (term.data[at] == ':' || term.data[at] == '=') {
            tn_text left = tn_text_trim((tn_text){term.data, at});
            tn_text right = tn_text_trim((tn_text){term.data + at + 1, term.length - at - 1});
            return term.data[at] == ':' ? read_placement(reader, left, right, error)
                                        : read_instance_value(reader, left, right, error);
        }
    }
    return read_bare_name(reader, term, error);
}

static tenon_status read_or_drop_term(text_reader *reader, tn_text term, tenon_error *error) {
    tenon_error reason;
    reader->retained_part = TENON_NONE;
    bool is_described = reader->dropped_count < reader->dropped_capacity;
    tenon_status status = read_term(reader, term, is_described ? &reason : NULL);
    if (status == TENON_OK || status == TENON_OUT_OF_MEMORY) {
        return tn_report_status(error, status);
    }
    release_defaults(reader->assembly, reader->retained_part);
    record_loss(reader, term, &reason);
    return TENON_OK;
}

// printf writes a million as 1e+06. In a number's value, that '+' can't end the term.
static bool ends_before_exponent(const tenon_db *db, tn_text term, tn_text rest) {
    tn_text target;
    if (rest.length == 0 || !tn_is_digit(rest.data[0]) || term.length == 0 ||
        tn_fold_char(term.data[term.length - 1]) != 'e' || !tn_text_contains(term, '=')) {
        return false;
    }
    tn_text_split(&term, '=', &target);
    uint32_t stat = tn_find_name(db, TENON_STAT_NAME, pop_last_name(&target));
    return stat != TENON_NONE && db->stats.data[stat].type == TENON_NUMBER;
}

static bool scan_next_term(const tenon_db *db, tn_text *rest, tn_text *term) {
    tn_text exponent;
    if (!tn_text_split(rest, '+', term)) {
        return false;
    }
    if (ends_before_exponent(db, *term, *rest) && tn_text_split(rest, '+', &exponent)) {
        term->length = (size_t)(exponent.data - term->data) + exponent.length;
    }
    return true;
}

static tenon_status read_terms(text_reader *reader, tenon_error *error) {
    // Windows editors may add a BOM to a saved file.
    size_t bom_size = strncmp(reader->text.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    tn_text rest = {reader->text.data + bom_size, reader->text.length - bom_size};
    tn_text term;
    reader->dropped_count = 0;
    reader->stat_aliases.count = 0;
    tn_text_split(&rest, '+', &term);
    TN_TRY(read_root(reader->assembly, term, error));
    while (scan_next_term(tn_get_assembly_db(reader->assembly), &rest, &term)) {
        TN_TRY(reader->is_lenient ? read_or_drop_term(reader, term, error)
                                  : read_term(reader, term, error));
    }
    return TENON_OK;
}

// Returns the first part that is too deep, or else the last implicit part, or else the root.
static uint32_t find_excess_part(const tenon_assembly *assembly) {
    const tn_part *parts = assembly->parts.data;
    uint32_t excess = TENON_ROOT;
    for (uint32_t i = 1; i < assembly->parts.count; i++) {
        if (parts[i].depth > TENON_MAX_DEPTH) {
            return i;
        }
        excess = parts[i].marks & MARK_EXPLICIT ? excess : i;
    }
    return excess;
}

// Checks the rules that a default part can break after the last term. On failure, `*invalid_part`
// is one of the offending parts, preferably an implicit one. The size is checked first, as it
// bounds the cost of the other checks.
static tenon_status check_whole_assembly(const text_reader *reader, uint32_t *invalid_part,
                                         tenon_error *error) {
    const tenon_assembly *assembly = reader->assembly;
    tn_site whole = {.end = assembly->parts.count};
    tenon_status status =
        tn_check_size(assembly, &whole, tn_get_subtree(assembly, TENON_ROOT), error);
    if (status != TENON_OK) {
        *invalid_part = find_excess_part(assembly);
        return status;
    }
    for (uint32_t i = 1; reader->has_incompatible_default && i < assembly->parts.count; i++) {
        *invalid_part = i;
        TN_TRY(tn_check_attached_part(assembly, i, error));
    }
    uint32_t pair[2];
    status = tn_check_all_neighbors(assembly, pair, error);
    if (status != TENON_OK) {
        *invalid_part = assembly->parts.data[pair[1]].marks & MARK_EXPLICIT ? pair[0] : pair[1];
    }
    return status;
}

// Removes and reports the default parts that break a rule: the save did not hold them.
static tenon_status evict_invalid_defaults(text_reader *reader, tenon_error *error) {
    tenon_assembly *assembly = reader->assembly;
    tenon_error cause;
    uint32_t part = TENON_ROOT;
    while (check_whole_assembly(reader, &part, &cause) != TENON_OK) {
        // A locked default can be removed only with its parent.
        while (assembly->parts.data[part].point_flags & TN_JOINT_LOCKED) {
            part = assembly->parts.data[part].parent;
        }
        if (assembly->parts.data[part].marks & MARK_EXPLICIT) {
            return TN_FAIL(error, cause.status, "%s", cause.message);
        }
        tenon_error reason;
        tn_set_error(&reason, TENON_DEFAULT_REMOVED, "the default part %s was removed: %s",
                     tn_format_part(assembly, part).text, cause.message);
        record_loss(reader, (tn_text){reader->text.data + reader->text.length, 0}, &reason);
        tn_site site = get_part_site(assembly, part);
        TN_TRY(clear_site(assembly, &site, error));
    }
    return TENON_OK;
}

static tenon_status read_text(text_reader *reader, tenon_error *error) {
    tenon_assembly *assembly = reader->assembly;
    uint32_t invalid_part;
    TN_TRY(read_terms(reader, error));
    if (!reader->is_lenient) {
        TN_TRY(check_whole_assembly(reader, &invalid_part, error));
    } else if (check_whole_assembly(reader, &invalid_part, NULL) != TENON_OK) {
        // Reparse with per-term checks, so that the earlier of two conflicting terms wins.
        reader->checks_each_term = true;
        TN_TRY(read_terms(reader, error));
        TN_TRY(evict_invalid_defaults(reader, error));
    }
    for (uint32_t part = 0; reader->is_explicit && part < assembly->parts.count; part++) {
        reader->is_explicit[part] = assembly->parts.data[part].marks & MARK_EXPLICIT;
    }
    // Canonical text may be longer than the input, because it escapes more characters.
    return tn_is_large_heap(tn_get_heap_size(assembly)) ? tn_check_text_length(assembly, error)
                                                        : TENON_OK;
}

static tenon_status read_into(tenon_assembly *assembly, const char *text, text_reader *reader,
                              tenon_error *error) {
    // memchr stops at the first match, so it reads nothing past the terminator.
    const char *end = memchr(text, '\0', (size_t)TENON_MAX_TEXT_LENGTH + 1);
    if (!end) {
        return tn_report_text_too_long(error);
    }
    tn_scratch_assembly scratch;
    tn_begin_scratch_assembly(&scratch, assembly);
    reader->assembly = &scratch.assembly;
    reader->text = (tn_text){text, (size_t)(end - text)};
    tenon_status status = read_text(reader, error);
    TN_RELEASE(&scratch.assembly.memory, reader->stat_aliases);
    reader->assembly = NULL;
    return tn_commit_scratch_assembly(&scratch, status, assembly, error);
}

tenon_status tenon_assembly_parse(tenon_assembly *assembly, const char *text, tenon_error *error) {
    return read_into(assembly, text, &(text_reader){0}, error);
}

tenon_status tn_parse_assembly_with_explicit_flags(tenon_assembly *assembly, const char *text,
                                                   bool is_explicit[TENON_MAX_PARTS],
                                                   tenon_error *error) {
    return read_into(assembly, text, &(text_reader){.is_explicit = is_explicit}, error);
}

tenon_status tenon_assembly_load(tenon_assembly *assembly, const char *text,
                                 tenon_dropped_term *dropped, uint32_t capacity, uint32_t *count,
                                 tenon_error *error) {
    text_reader reader = {.is_lenient = true, .dropped = dropped, .dropped_capacity = capacity};
    TN_TRY(read_into(assembly, text, &reader, error));
    *count = reader.dropped_count;
    return TENON_OK;
}
