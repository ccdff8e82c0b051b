// The header of ids. Its check compares names, not the database's checksum, so that a change of
// balance neither changes the header nor fails the check.
#include <stdio.h>

#include <tenon/pipeline.h>

#include "compiler/base/names.h"
#include "runtime/base/name.h"
#include "runtime/base/text.h"

typedef struct header {
    tn_writer out;
    const tenon_db *db;
    const char *prefix;
} header;

// One id space: a kind of definition, or the members of one stat or variable.
typedef struct id_list {
    const char *kind;
    const char *(*name)(const tenon_db *db, uint32_t id); // nullptr for members
    const char *name_function;                            // the same, as the header spells it
    uint32_t first;
    const char *owner;
    uint32_t domain;
} id_list;

typedef void list_writer(header *h, const id_list *list);

// Returns nullptr past the last id. The tag "", which no item has, is last and has no constant.
static const char *get_id_name(const header *h, const id_list *list, uint32_t id) {
    const char *name =
        list->name ? list->name(h->db, id) : tenon_member_name(h->db, list->domain, id);
    return name && name[0] != '\0' ? name : nullptr;
}

// ---- Spelling ----

static char to_upper_case(char c) {
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

// In the text, '@' stands for the prefix in upper case, and '$' for it in lower case.
static void write_code(header *h, const char *text) {
    for (; *text != '\0'; text++) {
        if (*text != '@' && *text != '$') {
            tn_write_char(&h->out, *text);
            continue;
        }
        for (const char *c = h->prefix; *c != '\0'; c++) {
            tn_write_char(&h->out, (char)(*text == '@' ? to_upper_case(*c) : tn_fold_char(*c)));
        }
    }
}

static void write_number(header *h, const char *format, uint32_t number) {
    char text[16];
    snprintf(text, sizeof text, format, number);
    tn_write(&h->out, text);
}

// Names are stored in lower case and written in upper case, so lower case marks escapes and no two
// names collide. C++ reserves "__", so a '_' that would form one is escaped too.
static void write_identifier(header *h, const char *name) {
    size_t length = strlen(name);
    for (size_t at = 0, size; at < length; at += size) {
        uint32_t c = (uint8_t)name[at];
        size = tn_utf8_decode(name + at, length - at, &c);
        size += size == 0;
        bool is_lone_underscore = c == '_' && at > 0 && at + 1 < length && name[at - 1] != '_';
        if (is_lone_underscore || (c >= 'a' && c <= 'z') || tn_is_digit(name[at])) {
            tn_write_char(&h->out, to_upper_case(name[at]));
        } else {
            write_number(h, c > 0xFFFF ? "x%06X" : "u%04X", c);
        }
    }
}

// Octal escapes give the same bytes whatever character set the game is compiled with.
static void write_string(header *h, const char *name) {
    tn_write_char(&h->out, '"');
    for (; *name != '\0'; name++) {
        if (tn_measure_name_char((tn_text){name, 1}) == 1) {
            tn_write_char(&h->out, *name);
        } else {
            write_number(h, "\\%03o", (uint8_t)*name);
        }
    }
    tn_write_char(&h->out, '"');
}

// Writes a non-ASCII `name` as a comment, so that a text search for it finds its constant.
static void write_name_if_escaped(header *h, const char *name) {
    tn_text text = tn_make_text(name);
    if (!tn_is_ascii(text) && tn_measure_word(text) == text.length) {
        tn_write(&h->out, " /* ");
        tn_write(&h->out, name);
        tn_write(&h->out, " */");
    }
}

// ---- The lists ----

static void write_members(header *h, list_writer *write, const char *owner, tenon_value value) {
    if (value.type == TENON_CHOICE || value.type == TENON_FLAGS) {
        bool is_effects = strcmp(owner, "effects") == 0;
        write(h, &(id_list){.kind = is_effects ? "EFFECT" : "MEMBER",
                            .owner = owner,
                            .domain = value.domain});
    }
}

#define NAMED_BY(function) .name = (function), .name_function = #function

static void write_each_list(header *h, list_writer *write) {
    const tenon_db *db = h->db;
    write(h, &(id_list){"ITEM", NAMED_BY(tenon_item_name)});
    write(h, &(id_list){"TAG", NAMED_BY(tenon_tag_name), .first = tenon_item_count(db)});
    write(h, &(id_list){"STAT", NAMED_BY(tenon_stat_name)});
    write(h, &(id_list){"VARIABLE", NAMED_BY(tenon_variable_name)});
    write(h, &(id_list){"RECIPE", NAMED_BY(tenon_recipe_name)});
    tenon_stat_info stat = {.size = sizeof stat};
    for (uint32_t id = 0; tenon_stat_get(db, id, &stat) == TENON_OK; id++) {
        write_members(h, write, stat.name, stat.default_value);
    }
    tenon_value value;
    for (uint32_t id = 0; tenon_variable_default(db, id, &value) == TENON_OK; id++) {
        write_members(h, write, tenon_variable_name(db, id), value);
    }
}

static void write_owner_and_value(header *h, const id_list *list, uint32_t value) {
    if (strcmp(list->kind, "MEMBER") == 0) {
        tn_write(&h->out, "_of_");
        write_identifier(h, list->owner);
    }
    write_number(h, " = %u", value);
}

static void write_constants(header *h, const id_list *list) {
    tn_write(&h->out, "\nenum {\n");
    uint32_t id = list->first;
    for (const char *name; (name = get_id_name(h, list, id)) != nullptr; id++) {
        write_code(h, "    @_");
        tn_write(&h->out, list->kind);
        tn_write_char(&h->out, '_');
        write_identifier(h, name);
        write_owner_and_value(h, list, id);
        tn_write_char(&h->out, ',');
        write_name_if_escaped(h, name);
        tn_write_char(&h->out, '\n');
    }
    write_code(h, "    @_COUNT_");
    tn_write(&h->out, list->kind);
    tn_write_char(&h->out, 'S');
    write_owner_and_value(h, list, id);
    tn_write(&h->out, "\n};\n");
}

static void write_names(header *h, const id_list *list) {
    const char *name;
    for (uint32_t id = list->first; (name = get_id_name(h, list, id)) != nullptr; id++) {
        tn_write(&h->out, "        ");
        write_string(h, name);
        tn_write(&h->out, ",\n");
    }
    tn_write(&h->out, "        \"\",\n");
}

static void write_comparison(header *h, const id_list *list) {
    if (list->owner) {
        write_code(h, " &&\n           $_members_match(db, ");
        write_string(h, list->owner);
    } else {
        write_code(h, " &&\n           $_names_match(db, ");
        tn_write(&h->out, list->name_function);
        write_number(h, ", %u", list->first);
    }
    tn_write(&h->out, ", &next)");
}

// ---- The header ----

static const char OPENING[] =
    "// Generated by Tenon: do not edit. These ids hold for any database that $_matches\n"
    "// accepts. An item's id is also the id of the tag with its name.\n"
    "#ifndef @_INCLUDED\n"
    "#define @_INCLUDED\n"
    "\n"
    "#include <string.h>\n"
    "\n"
    "#ifndef TENON_DATABASE_H\n"
    "#include <tenon/tenon.h>\n"
    "#endif\n";

static const char BEFORE_NAMES[] =
    "\n"
    "static inline int $_names_match(const tenon_db *db,\n"
    "        const char *(*name_of)(const tenon_db *, uint32_t), uint32_t id,\n"
    "        const char *const **next) {\n"
    "    for (; ***next && name_of(db, id) && strcmp(name_of(db, id), **next) == 0; id++) {\n"
    "        ++*next;\n"
    "    }\n"
    "    return !(name_of(db, id) && *name_of(db, id)) && **(*next)++ == '\\0';\n"
    "}\n"
    "\n"
    "static inline int $_members_match(const tenon_db *db, const char *owner,\n"
    "        const char *const **next) {\n"
    "    tenon_stat_info stat;\n"
    "    tenon_value *value = &stat.default_value;\n"
    "    uint32_t id = 0;\n"
    "    stat.size = sizeof stat;\n"
    "    if (tenon_stat_get(db, tenon_find_stat(db, owner), &stat) != TENON_OK &&\n"
    "        tenon_variable_default(db, tenon_find_variable(db, owner), value) != TENON_OK) {\n"
    "        return 0;\n"
    "    }\n"
    "    for (; id < tenon_member_count(db, value->domain); id++) {\n"
    "        if (!***next || strcmp(tenon_member_name(db, value->domain, id), *(*next)++) != 0) {\n"
    "            return 0;\n"
    "        }\n"
    "    }\n"
    "    return **(*next)++ == '\\0';\n"
    "}\n"
    "\n"
    "// 1 if the database has just these names, with these ids; else 0. Its numbers may differ.\n"
    "static inline int $_matches(const tenon_db *db) {\n"
    "    static const char *const names[] = {\n";

static const char AFTER_NAMES[] = "    };\n"
                                  "    const char *const *next = names;\n"
                                  "    return db";

int32_t tenon_header_prefix_is_valid(const char *prefix) {
    size_t length = 0;
    while (tn_measure_name_char((tn_text){prefix + length, 1}) == 1) {
        length++;
    }
    return length > 0 && prefix[length] == '\0' && prefix[0] != '_' && !tn_is_digit(prefix[0]);
}

tenon_status tenon_header_format(const tenon_db *db, const char *prefix, char *buffer,
                                 size_t capacity, size_t *length) {
    header h = {{buffer, capacity, 0}, db, prefix ? prefix : "TENON_ID"};
    if (!tenon_header_prefix_is_valid(h.prefix)) {
        tn_writer_finish(&h.out, length);
        return TENON_BAD_VALUE;
    }
    write_code(&h, OPENING);
    write_each_list(&h, write_constants);
    write_code(&h, BEFORE_NAMES);
    write_each_list(&h, write_names);
    write_code(&h, AFTER_NAMES);
    write_each_list(&h, write_comparison);
    write_code(&h, ";\n}\n\n#endif\n");
    return tn_writer_finish(&h.out, length);
}
