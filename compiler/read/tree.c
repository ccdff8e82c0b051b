#include "tree.h"

// Maps an offset in a scalar's decoded text to a source location. Quoting, folding and indentation
// change whitespace and the encoding of other characters, but never their order. So the nth
// non-blank character of the text is the nth non-blank character in the source.

// One character as it is encoded in the source: a UTF-8 sequence or an escape.
typedef struct encoded_char {
    size_t size;
    bool is_blank;
} encoded_char;

static bool is_blank(char c) {
    return (uint8_t)c <= ' ';
}

static encoded_char measure_yaml_escape(const char *at) {
    size_t digits = at[1] == 'x' ? 2 : at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
    if (digits == 0) {
        return (encoded_char){2, strchr("0abtnvfre \t\n", at[1]) != nullptr};
    }
    uint32_t code = 0;
    for (size_t i = 0; i < digits && tn_parse_hex_digit(at[2 + i]) >= 0; i++) {
        code = code * 16 + (uint32_t)tn_parse_hex_digit(at[2 + i]);
    }
    bool starts_pair = code >= 0xD800 && code < 0xDC00;
    return (encoded_char){starts_pair ? 12 : 2 + digits, code <= ' '};
}

static size_t get_character_size(const char *at, const char *end) {
    uint32_t character;
    size_t size = tn_utf8_decode(at, (size_t)(end - at), &character);
    return size > 0 ? size : 1;
}

static encoded_char measure_encoded_char(const char *at, const char *end, char quote,
                                         bool is_keyvalues) {
    if (quote == '"' && at[0] == '\\' && !is_keyvalues) {
        return measure_yaml_escape(at);
    }
    if (quote == '"' && at[0] == '\\' && strchr("nt\\\"", at[1])) {
        return (encoded_char){2, at[1] == 'n' || at[1] == 't'};
    }
    if (quote == '\'' && at[0] == '\'') {
        return (encoded_char){2, false};
    }
    return (encoded_char){get_character_size(at, end), is_blank(at[0])};
}

// Returns the source position of byte `offset` of `scalar`, or nullptr if a reader synthesized the
// text. Scans from `*progress`, which must not be past `offset`, and advances it towards `offset`.
static const char *find_source_position(const tn_node *scalar, size_t offset, const char *start,
                                        const char *end, tn_scalar_checkpoint *progress) {
    bool is_keyvalues = scalar->flags & TN_NODE_KEYVALUES;
    char quote = start[0];
    const char *at = start + progress->source_offset;
    if (at == start && (quote == '"' || quote == '\'')) {
        at++;
    } else if (at == start && !is_keyvalues && (quote == '|' || quote == '>')) {
        at += strcspn(at, "\n");
    }
    const char *text = scalar->text;
    for (size_t text_offset = progress->text_offset; at < end;) {
        *progress = (tn_scalar_checkpoint){(uint32_t)text_offset, (uint32_t)(at - start)};
        size_t next = text_offset;
        while (next < scalar->length && is_blank(text[next])) {
            next++;
        }
        if (offset < next || next == scalar->length) {
            for (; text_offset < offset && *at == text[text_offset] && at < end; text_offset++) {
                at++;
            }
            return at;
        }
        encoded_char encoded = measure_encoded_char(at, end, quote, is_keyvalues);
        while (encoded.is_blank && encoded.size < (size_t)(end - at)) {
            at += encoded.size;
            encoded = measure_encoded_char(at, end, quote, is_keyvalues);
        }
        if (encoded.size > (size_t)(end - at) || (*at != text[next] && *at != '\\')) {
            return nullptr;
        }
        text_offset = next + get_character_size(text + next, text + scalar->length);
        if (offset < text_offset) {
            return at;
        }
        at += encoded.size;
        if (at == end) {
            return at;
        }
    }
    return nullptr;
}

static tn_location locate_from(const tn_sources *sources, const tn_node *scalar, size_t offset,
                               tn_scalar_checkpoint *progress) {
    if (scalar->location == TN_NO_LOCATION || scalar->length == 0) {
        return scalar->location;
    }
    const tn_source *source =
        tn_source_get(sources, tn_find_source_index(sources, scalar->location));
    const char *at = source->text.data + (scalar->location - source->start);
    const char *position =
        scalar->text == at || scalar->text == at + 1
            ? scalar->text + offset
            : find_source_position(scalar, offset, at, source->text.data + source->text.length,
                                   progress);
    return position ? tn_get_source_location(source, position) : scalar->location;
}

tn_location tn_get_scalar_location(const tn_sources *sources, const tn_node *scalar,
                                   size_t offset) {
    return tn_get_mapped_location(sources, scalar, nullptr, offset);
}

enum {
    CHECKPOINT_INTERVAL = 32 // bytes of decoded text between checkpoints
};

const tn_scalar_checkpoint *tn_make_scalar_map(tn_arena *arena, const tn_sources *sources,
                                               const tn_node *scalar) {
    uint32_t count = scalar->length / CHECKPOINT_INTERVAL + 1;
    tn_scalar_checkpoint *map = TN_NEW(arena, tn_scalar_checkpoint, count);
    for (uint32_t i = 1; i < count; i++) {
        map[i] = map[i - 1];
        locate_from(sources, scalar, (size_t)i * CHECKPOINT_INTERVAL, &map[i]);
    }
    return map;
}

tn_location tn_get_mapped_location(const tn_sources *sources, const tn_node *scalar,
                                   const tn_scalar_checkpoint *map, size_t offset) {
    offset = offset < scalar->length ? offset : scalar->length;
    tn_scalar_checkpoint progress =
        map ? map[offset / CHECKPOINT_INTERVAL] : (tn_scalar_checkpoint){};
    return locate_from(sources, scalar, offset, &progress);
}
