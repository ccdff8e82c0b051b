#include "diff_context.h"

#include "runtime/base/hash.h"
#include "runtime/base/memory.h"

#define INDEX_MASK UINT64_C(0xFFFFFF)

static uint32_t get_current_stat(const tn_diff_context *diff_context, const tn_version *version,
                                 uint32_t stat) {
    return version == &diff_context->old && stat != TENON_NONE ? version->stats[stat] : stat;
}

// Returns the name that the member `name` of the new stat `stat` has now.
static const char *get_current_member_name(const tn_diff_context *diff_context, uint32_t stat,
                                           const char *name) {
    const tenon_db *db = diff_context->new.db;
    uint32_t domain = stat == TENON_NONE ? TENON_NONE : db->stat_traits.data[stat].domain;
    const char *current = tenon_member_name(db, domain, tenon_find_member(db, domain, name));
    return current ? current : name;
}

static uint64_t mix_value(uint64_t hash, const tn_diff_context *diff_context,
                          const tn_version *version, const tenon_line *line) {
    const tenon_value *value = &line->value;
    uint32_t stat = get_current_stat(diff_context, version, line->stat);
    for (uint32_t i = 0; i < value->member_count; i++) {
        const char *name = tenon_member_name(version->db, value->domain, value->members[i]);
        hash += tn_mix_text(0, get_current_member_name(diff_context, stat, name));
    }
    hash = tn_mix_text(tn_mix_word(hash, value->color),
                       value->type == TENON_CHOICE
                           ? get_current_member_name(diff_context, stat, value->text)
                           : value->text);
    return value->type == TENON_CHOICE || isnan(value->number) ? hash
                                                               : tn_mix_number(hash, value->number);
}

// Hashes the fields that the sentence omits. A point's name is its topic.
static uint64_t mix_joint(uint64_t hash, const tn_diff_context *diff_context,
                          const tn_version *version, uint32_t id) {
    const tenon_db *db = version->db;
    const tn_joint_rule *rule = tn_get_joint_rule(db, id);
    hash = tn_mix_text(tn_mix_word(hash, rule->flags), tn_get_string(db, rule->kind));
    if (rule->default_item != TENON_NONE) {
        hash = tn_mix_text(hash, tn_current_tag_name(diff_context, version, rule->default_item));
    }
    for (int axis = 0; axis < 3; axis++) {
        hash = tn_mix_number(hash, db->values.data[db->joints.data[id].at[axis]]);
    }
    for (int axis = 0; axis < 4; axis++) {
        hash = tn_mix_number(hash, db->vectors.data[rule->rotation].data[axis]);
    }
    return hash;
}

static const char *get_current_point_name(const tn_diff_context *diff_context,
                                          const tn_item_lines *lines, uint32_t point) {
    const tenon_db *db = lines->version->db;
    const char *name = tn_get_point_name(db, lines->item, point);
    uint32_t item =
        lines->version == &diff_context->old ? lines->version->items[lines->item] : TENON_NONE;
    uint32_t new_point = tenon_find_point(diff_context->new.db, item, name);
    return new_point == TENON_NONE ? name
                                   : tn_get_point_name(diff_context->new.db, item, new_point);
}

static uint64_t hash_base_topic(const char *name) {
    size_t length = strlen(name);
    while (length > 0 && tn_is_digit(name[length - 1])) {
        length--;
    }
    return tn_hash(name, length, 0);
}

static void add_line(const tn_diff_context *diff_context, tn_item_lines *lines,
                     const tenon_line *line, int32_t priority) {
    const tn_version *version = lines->version;
    const tenon_db *db = version->db;
    uint64_t topic = tn_mix_word(line->kind, get_current_stat(diff_context, version, line->stat));
    uint64_t hash = tn_mix_word(tn_mix_word(line->op, line->target), (uint32_t)priority);
    uint64_t base_topic = topic;
    if (line->kind == TENON_LINE_POINT) {
        const char *name = get_current_point_name(diff_context, lines, line->joint);
        topic = tn_mix_text(topic, name);
        base_topic = hash_base_topic(name);
        for (uint32_t i = 0; i < line->count; i++) {
            hash = mix_joint(hash, diff_context, version,
                             tn_get_item_points(db, lines->item).data[line->joint + i]);
        }
    } else if (line->kind == TENON_LINE_MOUNT) {
        hash = mix_joint(hash, diff_context, version,
                         tn_get_mounts(db, lines->item).data[line->joint]);
    }
    hash = mix_value(tn_mix_word(hash, topic), diff_context, version, line);
    hash = tn_mix_number(hash, line->kind == TENON_LINE_ROLL ? line->high : 0);
    hash = tn_mix_number(hash, line->step > 0 ? line->step : 0);
    hash = tn_mix_text(tn_mix_text(hash, line->expression), line->condition);
    hash =
        tn_mix_word(tn_mix_text(hash, line->stack),
                    tn_hash_of_tags(diff_context, version, (tn_list){line->tags, line->tag_count}));
    lines->hash += hash;
    TN_PUSH(version->analysis.arena, lines->keys, (hash & ~INDEX_MASK) | lines->lines.count);
    TN_PUSH(version->analysis.arena, lines->lines,
            (tn_marked_line){*line, hash, topic, base_topic, false});
}

// The modifiers of one stat come one after another.
static void hash_orders(tn_item_lines *lines) {
    const tn_marked_line *last_setter = nullptr;
    TN_EACH (const tn_marked_line, marked, lines->lines) {
        if (marked->line.kind == TENON_LINE_POINT) {
            lines->point_order = tn_mix_word(lines->point_order, marked->topic);
        } else if (marked->line.kind == TENON_LINE_MODIFIER &&
                   tn_is_replacing_op(marked->line.op)) {
            bool follows = last_setter && last_setter->topic == marked->topic;
            lines->setter_order += follows ? tn_mix_word(last_setter->hash, marked->hash) : 0;
            last_setter = marked;
        }
    }
}

void tn_read_lines(const tn_diff_context *diff_context, const tn_version *version, uint32_t item,
                   tn_item_lines *lines) {
    *lines = (tn_item_lines){.version = version,
                             .item = item,
                             .lines = {lines->lines.data, 0, lines->lines.capacity},
                             .keys = {lines->keys.data, 0, lines->keys.capacity}};
    tn_entries modifiers = tn_get_modifier_entries(version->db, item);
    tenon_line line = {.size = sizeof line};
    for (uint32_t cursor = 0, position = 0;
         tenon_describe(version->db, item, nullptr, &cursor, &line) == TENON_OK;) {
        bool is_modifier = line.kind == TENON_LINE_MODIFIER;
        add_line(diff_context, lines, &line,
                 is_modifier ? tn_decode_modifier(version->db, &modifiers, position++).priority
                             : 0);
    }
    hash_orders(lines);
}

static void match_equal_lines(tn_item_lines *before, tn_item_lines *after) {
    tn_sort_keys(before->keys.data, before->keys.count);
    tn_sort_keys(after->keys.data, after->keys.count);
    for (uint32_t b = 0, a = 0; b < before->keys.count && a < after->keys.count;) {
        uint64_t was = before->keys.data[b] & ~INDEX_MASK;
        uint64_t is = after->keys.data[a] & ~INDEX_MASK;
        if (was == is) {
            before->lines.data[before->keys.data[b] & INDEX_MASK].is_matched = true;
            after->lines.data[after->keys.data[a] & INDEX_MASK].is_matched = true;
        }
        b += was <= is;
        a += is <= was;
    }
}

static const char *format_line(const tn_item_lines *lines, const tn_marked_line *marked) {
    size_t length = 0;
    tenon_line_format(lines->version->db, lines->item, &marked->line, nullptr, 0, &length);
    char *text = tn_arena_allocate(lines->version->analysis.arena, length + 1);
    tenon_line_format(lines->version->db, lines->item, &marked->line, text, length + 1, nullptr);
    return text;
}

static bool is_topic_of_any(const tn_item_lines *lines, uint64_t topic) {
    TN_EACH (const tn_marked_line, marked, lines->lines) {
        if (marked->topic == topic) {
            return true;
        }
    }
    return false;
}

// Takes the new line with the same topic, or else one about a point that gained or lost its
// `count`. Returns nullptr if there is none.
static tn_marked_line *take_counterpart(const tn_item_lines *before, const tn_marked_line *was,
                                        tn_item_lines *after) {
    tn_marked_line *found = nullptr;
    while (after->first_unmatched < after->lines.count &&
           after->lines.data[after->first_unmatched].is_matched) {
        after->first_unmatched++;
    }
    for (uint32_t i = after->first_unmatched; i < after->lines.count; i++) {
        tn_marked_line *is = &after->lines.data[i];
        if (is->is_matched || is->base_topic != was->base_topic) {
            continue;
        }
        if (is->topic == was->topic) {
            found = is;
            break;
        }
        if (!found && is->line.count != was->line.count && !is_topic_of_any(before, is->topic)) {
            found = is;
        }
    }
    if (found) {
        found->is_matched = true;
    }
    return found;
}

static bool is_constant_base(const tn_marked_line *marked) {
    return !marked || (marked->line.kind == TENON_LINE_BASE && marked->line.expression[0] == '\0');
}

static void report_pair(tn_diff_context *diff_context, const char *was, const char *is,
                        tenon_line_kind kind) {
    if (strcmp(was, is) != 0) {
        tn_add_difference(diff_context, TENON_REDEFINED, "%s → %s", was, is);
    } else {
        tn_add_difference(diff_context, TENON_REDEFINED, "%s, with another %s", is,
                          kind == TENON_LINE_MODIFIER ? "priority"
                          : kind == TENON_LINE_POINT  ? "kind, default, setting or position"
                          : kind == TENON_LINE_MOUNT  ? "setting or position"
                                                      : "value");
    }
}

// Either line may be nullptr. Returns whether the change can affect a host.
static bool report_lines(tn_diff_context *diff_context, const tn_item_lines *before,
                         const tn_marked_line *was, const tn_item_lines *after,
                         const tn_marked_line *is, bool is_reported) {
    tenon_line_kind kind = (is ? is : was)->line.kind;
    if (is_reported && is_constant_base(was) && is_constant_base(is)) {
        return true;
    }
    if (was && is) {
        report_pair(diff_context, format_line(before, was), format_line(after, is), kind);
    } else if (is) {
        tn_add_difference(diff_context, TENON_REDEFINED, "now: %s", format_line(after, is));
    } else if (kind != TENON_LINE_POINT) { // which has its own warning
        tn_add_difference(diff_context, TENON_REDEFINED, "no longer: %s", format_line(before, was));
    }
    return kind <= TENON_LINE_MODIFIER || kind == TENON_LINE_ACTIVE;
}

// For two items with the same lines. Returns as tn_compare_lines does.
static bool compare_orders(tn_diff_context *diff_context, const tn_item_lines *before,
                           const tn_item_lines *after) {
    if (before->point_order != after->point_order) {
        tn_add_difference(diff_context, TENON_REDEFINED, "its points come in another order");
    }
    if (before->setter_order != after->setter_order) {
        tn_add_difference(diff_context, TENON_REDEFINED,
                          "the 'set's or 'override's of a stat come in another order");
    }
    return before->setter_order != after->setter_order;
}

bool tn_compare_lines(tn_diff_context *diff_context, tn_item_lines *before, tn_item_lines *after,
                      const uint32_t *is_reported, uint32_t stamp) {
    bool affects_host = false;
    if (before->hash == after->hash) {
        return compare_orders(diff_context, before, after);
    }
    match_equal_lines(before, after);
    TN_EACH (const tn_marked_line, was, before->lines) {
        uint32_t stat = get_current_stat(diff_context, &diff_context->old, was->line.stat);
        if (!was->is_matched) {
            affects_host |=
                report_lines(diff_context, before, was, after, take_counterpart(before, was, after),
                             stat != TENON_NONE && is_reported[stat] == stamp);
        }
    }
    TN_EACH (const tn_marked_line, is, after->lines) {
        uint32_t stat = is->line.stat;
        if (!is->is_matched) {
            affects_host |= report_lines(diff_context, before, nullptr, after, is,
                                         stat != TENON_NONE && is_reported[stat] == stamp);
        }
    }
    return affects_host;
}
