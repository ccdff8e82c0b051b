// The type checker: converts a syntax tree to a typed term, and folds constants.
#ifndef TN_COMPILER_EXPRESSION_CHECKER_H
#define TN_COMPILER_EXPRESSION_CHECKER_H

#include "parser.h"
#include "term.h"

// The values that an expression may read. Each level includes the previous ones.
typedef enum tn_read_access {
    TN_READS_NOTHING,
    TN_READS_CONTEXT,
    TN_READS_STATE, // state stats and the structure of the assembly
    TN_READS_ALL
} tn_read_access;

typedef struct tn_checker {
    const tn_scope *scope;
    const tn_node *scalar;
    tn_read_access access;
    const tn_term *inherited; // nullptr where `inherited` is not allowed
    // Checks any syntax node. Quoted names and lists infer their type from `hint`, which may be
    // nullptr. The result may have a different type.
    const tn_term *(*check)(const struct tn_checker *checker, const tn_syntax *syntax,
                            const tn_value_type *hint);

    bool has_vecs; // true for effect parameters and scripts
    // Script hooks, otherwise nullptr. `check_first` runs before `check` on each node, and returns
    // false unless it handled the node. `offer_names` adds the script's names to `nearest`.
    bool (*check_first)(const struct tn_checker *checker, const tn_syntax *syntax,
                        const tn_value_type *hint, const tn_term **term);
    void (*offer_names)(const struct tn_checker *checker, bool of_functions,
                        tn_name_suggester *nearest);
    const tn_scalar_checkpoint *map; // maps offsets in a script to source locations; may be nullptr
} tn_checker;

tn_location tn_get_offset_location(const tn_checker *checker, uint32_t offset);

// Reports an error at `offset`. Returns nullptr.
TN_PRINTF(3)
const tn_term *tn_reject_expression(const tn_checker *checker, uint32_t offset, const char *format,
                                    ...);

// Returns `term` if it has `type`. Otherwise reports an error and returns nullptr.
const tn_term *tn_require_type(const tn_checker *checker, const tn_syntax *syntax,
                               const tn_term *term, tn_value_type type);

const tn_term *tn_check_as(const tn_checker *checker, const tn_syntax *syntax, tn_value_type type);
const tn_term *tn_check_constant(const tn_checker *checker, const tn_syntax *syntax,
                                 tn_value_type type);

// Reports that the argument count of `call` does not match `parameters`. Returns nullptr.
const tn_term *tn_reject_argument_count(const tn_checker *checker, const tn_syntax *call,
                                        const char *parameters);

// Returns a READ instruction term, if `checker->access` allows it. `name` is used in errors.
const tn_term *tn_check_read(const tn_checker *checker, const tn_token *name, tn_value_type type,
                             tn_opcode opcode, uint32_t k);

// Like tn_check_read, for the stat called `name`.
const tn_term *tn_check_stat_read(const tn_checker *checker, const tn_token *name,
                                  tn_opcode opcode);

// ---- check.c: entry points and operators ----

// `type` is the required type, or nullptr to infer it. `inherited`, if any, binds that keyword.
const tn_term *tn_check_expression(const tn_scope *scope, const tn_parsed_expression *parsed,
                                   const tn_value_type *type, tn_read_access access,
                                   const tn_term *inherited);

// Returns a checker for effect parameters. The script compiler adds its hooks to it.
tn_checker tn_make_effect_checker(const tn_scope *scope, const tn_node *scalar);

// Checks an effect parameter. Its type is inferred, and may be a vec.
const tn_term *tn_check_param(const tn_scope *scope, const tn_parsed_expression *parsed);

// ---- atoms.c: literals and identifiers ----

const tn_term *tn_check_atom(const tn_checker *checker, const tn_token *token,
                             const tn_value_type *hint);

// Checks a member access such as `host.damage`.
const tn_term *tn_check_member(const tn_checker *checker, const tn_syntax *member);

// Checks a list literal of flags or color channels.
const tn_term *tn_check_list(const tn_checker *checker, const tn_syntax *list,
                             const tn_value_type *hint);

// Returns whether `text` names a stat or variable that starts with a digit, and so needs quotes.
bool tn_is_quoted_identifier(const tn_scope *scope, tn_text text);

const tn_term *tn_check_call(const tn_checker *checker, const tn_syntax *call);

// ---- vecs.c: the types that only effects have (vecs, handles and lists) ----

static inline bool tn_has_effect_type(const tn_term *term) {
    return term && term->type.type >= TENON_VEC;
}

const tn_term *tn_make_elementwise_term(const tn_scope *scope, tn_opcode opcode,
                                        const tn_term *left, const tn_term *right);
const tn_term *tn_make_vec_equality_term(const tn_scope *scope, const tn_term *left,
                                         const tn_term *right);

// `list` is a list of points or of bodies.
const tn_term *tn_make_count_term(const tn_scope *scope, const tn_term *list);
const tn_term *tn_make_element_term(const tn_scope *scope, const tn_term *list,
                                    const tn_term *index);

// Checks arithmetic with an operand of an effect type. `opcode` is the scalar opcode.
const tn_term *tn_check_mixed_arithmetic(const tn_checker *checker, const tn_syntax *infix,
                                         tn_opcode opcode, const tn_term *const terms[2]);

// Checks `x in container`, for a list or the tags of a body.
const tn_term *tn_check_contains(const tn_checker *checker, const tn_syntax *infix,
                                 const tn_term *container);

const tn_term *tn_check_field(const tn_checker *checker, const tn_syntax *member,
                              const tn_term *owner);

// Returns the name of the hit field at register `offset`, which must exist, and sets `*type`.
const char *tn_get_hit_field(uint32_t offset, tn_value_type *type);

// Returns a copy of `term` whose `text` is its source on one line, with `inherited` expanded.
const tn_term *tn_attach_source_text(const tn_scope *scope, const tn_term *term,
                                     const tn_parsed_expression *parsed, const tn_term *inherited);

#endif
