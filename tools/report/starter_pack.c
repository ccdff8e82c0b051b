#include "report.h"

#include <tenon/compiler.h>

#include "runtime/base/error.h"
#include "runtime/base/name.h"

// A dotfile, so that the compiler does not read it as definitions.
#define SCHEMA_NAME ".tenon.schema.json"
#define SCHEMA_LINE "# yaml-language-server: $schema=./" SCHEMA_NAME "\n"

static const char STATS_TEXT[] =
    "\n"
    "context:                          # what the game says about the moment\n"
    "  moonlit: {type: bool}\n"
    "\n"
    "stats:\n"
    "  spell_power: {min: 0, better: higher, label: Spell power}\n"
    "  cast_time: {default: 1, min: 0.1, better: lower, label: Cast time, unit: s}\n"
    "  spell_rate: {formula: spell_power / cast_time, better: higher, label: Power a second}\n";

static const char ITEMS_TEXT[] =
    SCHEMA_LINE "items:\n"
                "  wand:\n"
                "    label: Hazel wand\n"
                "    stats: {spell_power: 10, cast_time: 2}\n"
                "    points:                       # where other items attach\n"
                "      setting: {}\n"
                "\n"
                "  ruby:\n"
                "    mounts: [setting]             # the kinds of point that it fits\n"
                "    modifiers:                    # what it does to the item that it is on\n"
                "      spell_power: {add: 5}\n"
                "\n"
                "  moonstone:\n"
                "    mounts: [setting]\n"
                "    modifiers:\n"
                "      cast_time: {percent: -50, if: moonlit}\n";

const char *const STARTER_FILE_NAMES[STARTER_FILE_COUNT] = {"pack.yaml", "items.yaml", SCHEMA_NAME};

// Appends the runs of name characters in `rest`, joined by '_'; or "items" if there are none.
static void append_pack_name(tn_string_builder *out, tn_text rest) {
    size_t start = out->length;
    while (rest.length > 0) {
        size_t length = tn_measure_word(rest);
        tn_append(out, length > 0 && out->length > start ? "_" : "");
        tn_append_bytes(out, rest.data, length);
        length += length < rest.length;
        rest = (tn_text){rest.data + length, rest.length - length};
    }
    tn_append(out, out->length == start ? "items" : "");
}

tenon_status format_starter_pack(starter_file *files, const char *directory_name) {
    tn_string_builder *pack = &files[PACK_FILE].text;
    tn_append(pack, SCHEMA_LINE "pack: {name: '");
    append_pack_name(pack, tn_make_text(directory_name));
    tn_append_format(pack, "'}\n%s", STATS_TEXT);
    tn_append(&files[ITEMS_FILE].text, ITEMS_TEXT);
    TN_FORMAT_INTO(&files[SCHEMA_FILE].text, tenon_schema_format);
    for (size_t i = 0; i < STARTER_FILE_COUNT; i++) {
        TN_TRY(files[i].text.status);
    }
    return TENON_OK;
}

tenon_status write_starter_paths(tn_json_writer *json, const starter_file *files) {
    tn_json_begin_object(json, nullptr);
    tn_json_begin_array(json, "files");
    for (size_t i = 0; i < STARTER_FILE_COUNT; i++) {
        tn_json_write_string(json, nullptr, files[i].path.data);
    }
    tn_json_end_array(json);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}
