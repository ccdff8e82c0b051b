// Formats a description line in English. It uses only the public tenon_line, as a game's own
// localization would.
#include "../assembly/attach_rules.h"
#include "../base/error.h"
#include "../base/name.h"
#include "../base/number.h"
#include "../base/portable_math.h"
#include "../database/db.h"
#include "../database/value.h"
#include "../include/tenon/describe.h"

typedef struct line_formatter {
    tn_writer writer;
    const tenon_db *db;
    uint32_t item;
    const tenon_line *line;
} line_formatter;

static void append_words(line_formatter *out, const char *words) {
    tn_write(&out->writer, words);
}

static void append_display_name(line_formatter *out, tn_text name) {
    for (size_t i = 0; i < name.length; i++) {
        tn_write_char(&out->writer, (char)(name.data[i] == '_' ? ' ' : name.data[i]));
    }
}

// A label stays as written: its case may be a proper noun's, or that of another language.
static void append_stat_label(line_formatter *out, uint32_t stat) {
    const char *label = tn_get_string(out->db, out->db->stat_traits.data[stat].label);
    if (label[0] == '\0') {
        append_display_name(out, tn_make_text(tenon_stat_name(out->db, stat)));
    } else {
        append_words(out, label);
    }
}

static void append_line_tags(line_formatter *out, const char *lead) {
    const tenon_line *line = out->line;
    if (tn_matches_nothing(out->db, (tn_list){line->tags, line->tag_count})) {
        append_words(out, lead);
        append_words(out, "nothing");
        return;
    }
    for (uint32_t i = 0; i < line->tag_count; i++) {
        const char *name = tenon_tag_name(out->db, line->tags[i]);
        append_words(out, i == 0 ? lead : i + 1 < line->tag_count ? ", " : " or ");
        append_display_name(out, tn_make_text(name ? name : "?"));
    }
}

// Appends the word or symbol at the start of `text`, and returns its length.
static size_t append_expression_token(line_formatter *out, tn_text text) {
    static const char *const REPLACEMENTS[][2] = {{"*", "×"},
                                                  {"<=", "≤"},
                                                  {">=", "≥"},
                                                  {"==", "is"},
                                                  {"!=", "is not"},
                                                  {"'", ""},
                                                  {"\"", ""},
                                                  {"host.", "the host's "},
                                                  {"parent.", "the parent's "},
                                                  {"wearer.", "the wearer's "},
                                                  {"other.", "the target's "}};
    for (size_t i = 0; i < TN_COUNT_OF(REPLACEMENTS); i++) {
        size_t length = strlen(REPLACEMENTS[i][0]);
        if (strncmp(text.data, REPLACEMENTS[i][0], length) == 0) {
            append_words(out, REPLACEMENTS[i][1]);
            return length;
        }
    }
    tn_text word = {text.data, tn_measure_word(text)};
    if (tn_matches_name(word, "has") && text.data[word.length] == '(' &&
        tn_text_contains(text, ')')) {
        tn_text tag = {text.data + 4, strcspn(text.data + 4, ")")};
        append_words(out, "it has ");
        append_display_name(out, tag);
        return 4 + tag.length + 1;
    }
    uint32_t stat = tn_find_name(out->db, TENON_STAT_NAME, word);
    if (stat != TENON_NONE && word.length > 0 && text.data[word.length] != '(') {
        append_stat_label(out, stat);
        return word.length;
    }
    word.length += word.length == 0;
    append_display_name(out, word);
    return word.length;
}

static void append_expression(line_formatter *out, const char *expression) {
    tn_text text = tn_make_text(expression);
    for (size_t at = 0; at < text.length;) {
        at += append_expression_token(out, (tn_text){text.data + at, text.length - at});
    }
}

static void append_condition(line_formatter *out, const char *lead) {
    const char *condition = out->line->condition;
    if (condition[0] != '\0') {
        append_words(out, lead);
        append_expression(out, strcmp(condition, "?") == 0 ? "some condition holds" : condition);
    }
}

// At least 6, and all integer digits: 1234567 must not be shown as 1234570.
static int count_display_digits(double number) {
    int digits = 6;
    for (uint64_t limit = 1000000; fabs(number) >= (double)limit && digits < 15; limit *= 10) {
        digits++;
    }
    return digits;
}

static void append_display_number(line_formatter *out, double number) {
    if (isfinite(number)) {
        tn_write_rounded(&out->writer, number, count_display_digits(number));
    } else {
        append_words(out, "?");
    }
}

static void append_members(line_formatter *out, const tenon_value *value) {
    append_words(out, value->member_count == 0 ? "none" : "");
    for (uint32_t i = 0; i < value->member_count; i++) {
        const char *name = tenon_member_name(out->db, value->domain, value->members[i]);
        append_words(out, i == 0 ? "" : i + 1 < value->member_count ? ", " : " and ");
        append_display_name(out, tn_make_text(name ? name : "?"));
    }
}

static void append_constant(line_formatter *out, const tenon_value *value) {
    switch (value->type) {
    case TENON_NUMBER: append_display_number(out, value->number); break;
    case TENON_BOOL: append_words(out, value->number != 0 ? "yes" : "no"); break;
    case TENON_CHOICE: append_display_name(out, tn_make_text(value->text)); break;
    case TENON_FLAGS: append_members(out, value); break;
    default: tn_write_value(&out->writer, out->db, value); break;
    }
}

static void append_amount(line_formatter *out, bool in_brackets) {
    const char *expression = out->line->expression;
    if (expression[0] == '\0') {
        append_constant(out, &out->line->value);
        return;
    }
    in_brackets = in_brackets && strcmp(expression, "?") != 0;
    append_words(out, in_brackets ? "(" : "");
    append_expression(out, expression);
    append_words(out, in_brackets ? ")" : "");
}

// A unit that starts with a letter is preceded by a space ("3 kg"); a symbol is not ("3°", "4/s").
static void append_unit(line_formatter *out) {
    const char *unit = tn_get_string(out->db, out->db->stat_traits.data[out->line->stat].unit);
    append_words(out, tn_measure_name_char(tn_make_text(unit)) > 0 ? " " : "");
    append_words(out, unit);
}

// "+20% damage"
static void append_arithmetic(line_formatter *out) {
    const tenon_line *line = out->line;
    uint32_t op = tn_is_modifier_op(line->op) ? line->op : TENON_OP_ADD; // `line` is the caller's
    bool is_factor = tn_is_product_op(op);
    bool is_inverse = tn_is_inverse_op(op);
    bool is_number = line->value.type == TENON_NUMBER && line->expression[0] == '\0';
    if (is_factor) {
        append_words(out, is_inverse ? "÷" : "×");
    } else {
        append_words(out, is_inverse != (is_number && line->value.number < 0) ? "-" : "+");
    }
    if (is_number && !is_factor) {
        append_display_number(out, fabs(line->value.number));
    } else {
        append_amount(out, true);
    }
    if (line->op == TENON_OP_PERCENT) {
        append_words(out, "%");
    } else if (!is_factor) {
        append_unit(out);
    }
    append_words(out, " ");
    append_stat_label(out, line->stat);
    append_words(out, line->op == TENON_OP_BONUS ? " after scaling" : "");
}

// In a pattern, $ is the amount and @ the stat.
static void append_pattern(line_formatter *out, const char *pattern) {
    for (; *pattern != '\0'; pattern++) {
        if (*pattern == '@') {
            append_stat_label(out, out->line->stat);
        } else if (*pattern == '$') {
            append_amount(out, false);
            append_unit(out);
        } else {
            tn_write_char(&out->writer, *pattern);
        }
    }
}

// Returns NULL if append_arithmetic formats `line`.
static const char *get_line_pattern(const tenon_line *line) {
    bool is_constant = line->expression[0] == '\0';
    bool is_flags = line->value.type == TENON_FLAGS;
    switch (line->op) {
    case TENON_OP_SET:
        if (line->value.type == TENON_BOOL && is_constant) {
            return line->value.number != 0 ? "Turns on @" : "Turns off @";
        }
        return "Sets @ to $";
    case TENON_OP_ADD: return is_flags ? "Adds $ to @" : NULL;
    case TENON_OP_SUBTRACT: return is_flags ? "Removes $ from @" : NULL;
    case TENON_OP_REVERSE: return is_constant ? "Reverses @" : "Reverses @ if $";
    case TENON_OP_OVERRIDE: return "Fixes @ at $";
    case TENON_OP_AT_LEAST: return "Keeps @ at least $";
    case TENON_OP_AT_MOST: return "Keeps @ at most $";
    default: return NULL;
    }
}

static void append_modifier(line_formatter *out) {
    static const char *const TARGETS[] = {[TENON_TO_HOST] = "",
                                          [TENON_TO_PARENT] = " for the part that it is on",
                                          [TENON_TO_CHILDREN] = " for the parts on it",
                                          [TENON_TO_SELF] = "",
                                          [TENON_TO_WEARER] = " for the wearer",
                                          [TENON_TO_OBJECT] = " for every part",
                                          [TENON_TO_ALL] = " for the whole assembly"};
    const tenon_line *line = out->line;
    if (get_line_pattern(line)) {
        append_pattern(out, get_line_pattern(line));
    } else {
        append_arithmetic(out);
    }
    append_words(out, TARGETS[line->target]);
    append_condition(out, " while ");
    append_line_tags(out, ", only on ");
    if (line->stack[0] != '\0') {
        append_words(out, " (stacks as ");
        append_display_name(out, tn_make_text(line->stack));
        append_words(out, ")");
    }
}

// A step of 1 is implied on a stat that rounds to whole numbers.
static bool is_notable_step(const line_formatter *out) {
    const tn_stat_traits *traits = &out->db->stat_traits.data[out->line->stat];
    bool is_integer = traits->rounding != TN_ROUND_NONE && traits->step == 1;
    return TN_IS_SIZED(out->line) && out->line->step > 0 && !(is_integer && out->line->step == 1);
}

static void append_base(line_formatter *out) {
    size_t start = out->writer.length;
    append_stat_label(out, out->line->stat);
    char *first = start < out->writer.capacity ? &out->writer.buffer[start] : NULL;
    bool has_label = out->db->stat_traits.data[out->line->stat].label != 0;
    if (!has_label && first && out->writer.length > start && *first >= 'a' && *first <= 'z') {
        *first = (char)(*first - ('a' - 'A'));
    }
    append_words(out, ": ");
    append_amount(out, false);
    if (out->line->kind == TENON_LINE_ROLL) {
        append_words(out, " to ");
        append_display_number(out, out->line->high);
    }
    append_unit(out);
    if (out->line->kind == TENON_LINE_ROLL && is_notable_step(out)) {
        append_words(out, ", in steps of ");
        append_display_number(out, out->line->step);
    }
}

static tenon_status append_mount(line_formatter *out) {
    tenon_joint_info mount = {.size = sizeof mount};
    TN_TRY(tenon_mount_get(out->db, out->item, out->line->joint, &mount));
    append_words(out, "Attaches to: ");
    append_display_name(out, tn_make_text(mount.kind));
    append_line_tags(out, ", on ");
    append_words(out, mount.replaces ? " (replaces that piece)" : "");
    return TENON_OK;
}

static tenon_status append_point(line_formatter *out) {
    tenon_joint_info point = {.size = sizeof point};
    TN_TRY(tenon_point_get(out->db, out->item, out->line->joint, &point));
    append_words(out, point.equip ? "Equips: " : "Takes: ");
    if (out->line->count > 1) {
        append_display_number(out, out->line->count);
        append_words(out, " × ");
    }
    append_display_name(out, tn_make_text(point.kind));
    append_line_tags(out, ", for ");
    append_words(out, point.required && !point.locked ? " (required)" : "");
    if (point.default_item != TENON_NONE) {
        append_words(out, point.locked ? "; fixed as " : "; comes with ");
        append_display_name(out, tn_make_text(tn_get_item_name(out->db, point.default_item)));
    }
    return TENON_OK;
}

static tenon_status append_description_line(line_formatter *out) {
    const tenon_line *line = out->line;
    if (!TN_HAS_FIELD(line, tenon_line, count)) {
        return TENON_BAD_ARGUMENT;
    }
    bool has_stat = line->kind <= TENON_LINE_MODIFIER;
    if (out->item >= out->db->items.count || (uint32_t)line->target > TENON_TO_ALL ||
        (has_stat && line->stat >= out->db->stats.count)) {
        return TENON_BAD_ID;
    }
    switch (line->kind) {
    case TENON_LINE_BASE:
    case TENON_LINE_ROLL: append_base(out); break;
    case TENON_LINE_MODIFIER: append_modifier(out); break;
    case TENON_LINE_MOUNT: return append_mount(out);
    case TENON_LINE_POINT: return append_point(out);
    case TENON_LINE_CONFLICT: append_line_tags(out, "Can't be combined with: "); break;
    case TENON_LINE_UNIQUE: append_words(out, "Only one can be attached"); break;
    case TENON_LINE_REQUIRES: append_condition(out, "Requires: "); break;
    case TENON_LINE_ACTIVE: append_condition(out, "Works only while "); break;
    default: return TENON_BAD_ID;
    }
    return TENON_OK;
}

tenon_status tenon_line_format(const tenon_db *db, uint32_t item, const tenon_line *line,
                               char *buffer, size_t capacity, size_t *length) {
    line_formatter out = {{buffer, capacity, 0}, db, item, line};
    tenon_status status = append_description_line(&out);
    tenon_status written = tn_writer_finish(&out.writer, length);
    return status != TENON_OK ? status : written;
}
