// Type checking of the leaves of an expression: literals, identifiers and member accesses.
#include "checker.h"

#include "runtime/base/number.h"

static bool is_readable_name(const tn_scope *scope, tn_text name) {
    return tn_names_find(scope->stats, name) != TENON_NONE ||
           tn_names_find(scope->variables, name) != TENON_NONE;
}

bool tn_is_quoted_identifier(const tn_scope *scope, tn_text text) {
    return text.length > 0 && tn_is_digit(text.data[0]) && is_readable_name(scope, text);
}

static const tn_names *get_hinted_members(const tn_scope *scope, const tn_value_type *hint) {
    bool has_members = hint && (hint->type == TENON_CHOICE || hint->type == TENON_FLAGS);
    return has_members ? &scope->domains.data[hint->domain].members : nullptr;
}

// Extends `token` to a hyphenated name such as `fire-rate`, which parses as a subtraction.
static tn_text extend_hyphenated_name(const tn_checker *checker, const tn_token *token) {
    tn_text source = tn_get_node_text(checker->scalar);
    size_t start = token->offset;
    size_t end = token->end;
    while (start > 0 && (source.data[start - 1] == '-' ||
                         tn_measure_word((tn_text){source.data + start - 1, 1}) > 0)) {
        start--;
    }
    while (end < source.length && source.data[end] == '-') {
        end += 1 + tn_measure_word((tn_text){source.data + end + 1, source.length - end - 1});
    }
    return (tn_text){source.data + start, end - start};
}

static TN_NOINLINE const tn_term *
report_unknown_name(const tn_checker *checker, const tn_token *token, const tn_value_type *hint) {
    const tn_scope *scope = checker->scope;
    const tn_names *members = get_hinted_members(scope, hint);
    tn_text hyphenated = extend_hyphenated_name(checker, token);
    tn_name folded;
    if (members && tn_names_find(members, token->text) != TENON_NONE) {
        return tn_reject_expression(checker, token->offset,
                                    "in an expression, a choice or flag is quoted: write '%.*s'",
                                    TN_QUOTED(token->text));
    }
    if (is_readable_name(scope, hyphenated) && tn_fold_name(hyphenated, &folded)) {
        return tn_reject_expression(checker, (uint32_t)(hyphenated.data - checker->scalar->text),
                                    "in an expression, '-' subtracts: write the name as '%s'",
                                    folded.data);
    }
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, token->text);
    if (checker->offer_names) {
        checker->offer_names(checker, false, &nearest);
    }
    tn_names_offer(scope->stats, &nearest);
    tn_names_offer(scope->variables, &nearest);
#define OFFER_KEYWORD(name, spelling) tn_add_suggester_candidate(&nearest, spelling);
    if (token->text.length > 3) {
        TN_KEYWORDS(OFFER_KEYWORD)
    }
    tn_report_unknown_name(scope, tn_get_offset_location(checker, token->offset),
                           checker->offer_names ? "name" : "stat or context variable", token->text,
                           nearest.best);
    return nullptr;
}

static const tn_term *check_name(const tn_checker *checker, const tn_token *token,
                                 const tn_value_type *hint) {
    const tn_scope *scope = checker->scope;
    if (tn_names_find(scope->stats, token->text) != TENON_NONE) {
        return tn_check_stat_read(checker, token, TN_DO_READ_OWN);
    }
    uint32_t id = tn_names_find(scope->variables, token->text);
    if (id == TENON_NONE) {
        return report_unknown_name(checker, token, hint);
    }
    tn_value_type type = {scope->db->variables.data[id].type, scope->db->variables.data[id].domain};
    return tn_check_read(checker, token, type, TN_DO_READ_VARIABLE, id);
}

static const tn_term *check_quoted(const tn_checker *checker, const tn_token *token,
                                   const tn_value_type *hint) {
    const tn_scope *scope = checker->scope;
    const tn_names *members = get_hinted_members(scope, hint);
    uint32_t id = members ? tn_names_find(members, token->text) : TENON_NONE;
    if (id != TENON_NONE) {
        return tn_make_constant_term(
            scope, *hint,
            hint->type == TENON_FLAGS ? tn_add_list(scope->db, TN_LIST_OF_MEMBERS, &id, 1) : id);
    }
    if (tn_is_quoted_identifier(scope, token->text)) {
        return check_name(checker, token, hint);
    }
    if (members) {
        tn_expect_member(scope, *hint, token->text, tn_get_offset_location(checker, token->offset));
        return nullptr;
    }
    if (hint && hint->type == TENON_COLOR) {
        tn_color_error cause;
        if (tn_detect_unit_color_text(token->text, &cause)) {
            return tn_reject_expression(checker, token->offset, "%s", cause.text);
        }
        return tn_parse_color(token->text, &id)
                   ? tn_make_constant_term(scope, *hint, id)
                   : tn_reject_expression(checker, token->offset,
                                          "expected a color, such as '#ff8800'");
    }
    return tn_make_constant_term(scope, (tn_value_type){TENON_TEXT, 0},
                                 tn_add_string(scope->db, token->text));
}

const tn_term *tn_check_atom(const tn_checker *checker, const tn_token *token,
                             const tn_value_type *hint) {
    switch (token->kind) {
    case TN_TOKEN_NUMBER:
        return tn_make_constant_term(checker->scope, TN_NUMBER_TYPE, token->number);
    case TN_TOKEN_NAME: return check_name(checker, token, hint);
    case TN_TOKEN_QUOTED: return check_quoted(checker, token, hint);
    case TN_TOKEN_TRUE: return tn_make_constant_term(checker->scope, TN_BOOL_TYPE, 1);
    case TN_TOKEN_FALSE: return tn_make_constant_term(checker->scope, TN_BOOL_TYPE, 0);
    case TN_TOKEN_ATTACHED:
        return tn_check_read(checker, token, TN_BOOL_TYPE, TN_DO_READ_ATTACHED, 0);
    case TN_TOKEN_WORN: return tn_check_read(checker, token, TN_BOOL_TYPE, TN_DO_READ_WORN, 0);
    case TN_TOKEN_INHERITED:
        return checker->inherited
                   ? checker->inherited
                   : tn_reject_expression(checker, token->offset,
                                          "'inherited' has a meaning only in an item's 'stats'");
    default:
        return tn_reject_expression(checker, token->offset,
                                    "'%.*s' is a part: name one of its stats after a '.'",
                                    TN_QUOTED(token->text));
    }
}

const tn_term *tn_check_member(const tn_checker *checker, const tn_syntax *member) {
    const tn_syntax *owner = member->first;
    switch (owner->kind == TN_SYNTAX_ATOM ? owner->token.kind : TN_TOKEN_END) {
    case TN_TOKEN_PARENT: return tn_check_stat_read(checker, &member->token, TN_DO_READ_PARENT);
    case TN_TOKEN_HOST: return tn_check_stat_read(checker, &member->token, TN_DO_READ_HOST);
    case TN_TOKEN_WEARER: return tn_check_stat_read(checker, &member->token, TN_DO_READ_WEARER);
    case TN_TOKEN_OTHER: return tn_check_stat_read(checker, &member->token, TN_DO_READ_OTHER);
    default:
        if (checker->has_vecs) {
            return tn_check_field(checker, member, checker->check(checker, owner, nullptr));
        }
        return tn_reject_expression(
            checker, owner->start,
            "expected parent, host, wearer or other before the '.'; a part's own stat "
            "needs no prefix");
    }
}

static const tn_term *check_flags_list(const tn_checker *checker, const tn_syntax *list,
                                       tn_value_type type) {
    uint32_t *members = TN_NEW(checker->scope->arena, uint32_t, list->child_count);
    uint32_t count = 0;
    for (const tn_syntax *element = list->first; element; element = element->next) {
        const tn_term *member =
            tn_check_constant(checker, element, (tn_value_type){TENON_CHOICE, type.domain});
        if (member) {
            members[count++] = (uint32_t)member->constant;
        }
    }
    return count < list->child_count
               ? nullptr
               : tn_make_constant_term(
                     checker->scope, type,
                     tn_add_set(checker->scope->db, TN_LIST_OF_MEMBERS, members, count));
}

static const tn_term *check_color_list(const tn_checker *checker, const tn_syntax *list,
                                       tn_value_type type) {
    double channels[4];
    uint32_t count = 0;
    uint32_t color;
    for (const tn_syntax *element = list->first; element && count < 4; element = element->next) {
        const tn_term *channel = tn_check_constant(checker, element, TN_NUMBER_TYPE);
        if (!channel) {
            return nullptr;
        }
        channels[count++] = channel->constant;
    }
    tn_color_error cause;
    if (count == list->child_count && tn_detect_unit_color(channels, count, &cause)) {
        return tn_reject_expression(checker, list->start, "%s", cause.text);
    }
    return count == list->child_count && tn_pack_color(channels, count, &color)
               ? tn_make_constant_term(checker->scope, type, color)
               : tn_reject_expression(checker, list->start,
                                      "a color is three or four numbers from 0 to 255");
}

const tn_term *tn_check_list(const tn_checker *checker, const tn_syntax *list,
                             const tn_value_type *hint) {
    if (hint && hint->type == TENON_FLAGS) {
        return check_flags_list(checker, list, *hint);
    }
    if (hint && hint->type == TENON_COLOR) {
        return check_color_list(checker, list, *hint);
    }
    return tn_reject_expression(checker, list->start,
                                "a list here must be indexed, as in [3, 1, 2][i]");
}
