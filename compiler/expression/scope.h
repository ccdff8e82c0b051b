// The symbol tables of an expression, and the destinations of its diagnostics and constants.
#ifndef TN_COMPILER_EXPRESSION_SCOPE_H
#define TN_COMPILER_EXPRESSION_SCOPE_H

#include "compiler/base/diagnostics.h"
#include "compiler/base/names.h"
#include "compiler/read/tree.h"
#include "compiler/write/builder.h"
#include "runtime/database/value.h"

typedef struct tn_domain {
    const char *owner; // the stat or variable that lists the members
    tn_names members;
} tn_domain;

// Compile-time types, numbered after those of tenon_type.
enum {
    TN_HIT = TENON_BODIES + 1, // the result of `ray`
    TN_VOID                    // void: the type of a call with no result
};

static inline uint32_t tn_get_register_width(tn_value_type type) {
    return type.type == TN_HIT    ? TN_HIT_WIDTH
           : type.type == TN_VOID ? 0
                                  : tn_get_type_width(type.type);
}

// Stats, variables and domains have the same indexes as in `db`, which holds their types.
typedef struct tn_scope {
    tn_diagnostics *log;
    const tn_sources *sources;
    tn_builder *db;
    tn_arena *arena; // for the current definition; may be the scratch arena

    const tn_names *stats;
    const tn_names *variables;
    tn_names untyped; // stats and variables whose type is unreliable after an error
    TN_ARRAY(tn_domain) domains;
    const tn_names *items; // includes abstract items
    uint32_t *item_tags;   // by item definition: its name's tag, which is a concrete item's id
    tn_names extra_tags;   // tags other than concrete items' names; their ids follow the items'

    // A file could not be read, so unknown names are reported only with a suggestion.
    bool is_partial;
    // A required pack is missing, so unknown names are not reported.
    bool lacks_pack;
} tn_scope;

static inline tn_value_type tn_get_stat_type(const tn_scope *scope, uint32_t stat) {
    return (tn_value_type){scope->db->stats.data[stat].type,
                           scope->db->stat_traits.data[stat].domain};
}

// Uses of such a stat or variable are not checked, to avoid cascading errors.
static inline bool tn_is_untyped(const tn_scope *scope, tn_text name) {
    return scope->untyped.list.count > 0 && tn_names_find(&scope->untyped, name) != TENON_NONE;
}

// Returns a noun phrase such as "a number" or "flags of 'damage_types'".
const char *tn_describe_type(const tn_scope *scope, tn_value_type type);

// Reports "unknown <what> 'name'", and suggests `nearest` unless it is nullptr.
void tn_report_unknown_name(const tn_scope *scope, tn_location location, const char *what,
                            tn_text name, const char *nearest);

// Returns TENON_NONE if `name` is not a tag.
uint32_t tn_find_tag(const tn_scope *scope, tn_text name);

// Each returns an id, or reports an unknown name and returns TENON_NONE. An untyped stat returns
// TENON_NONE with no diagnostic.
uint32_t tn_expect_name(const tn_scope *scope, const tn_names *names, const char *what,
                        tn_text name, tn_location location);
uint32_t tn_expect_stat(const tn_scope *scope, tn_text name, tn_location location);
uint32_t tn_expect_tag(const tn_scope *scope, tn_text name, tn_location location);
uint32_t tn_expect_member(const tn_scope *scope, tn_value_type type, tn_text name,
                          tn_location location);

#endif
