#include "paths.h"

#include "runtime/base/name.h"

int tn_get_directory_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

char *tn_join_relative_path(tn_arena *arena, const char *referrer, tn_text name) {
    int prefix_length = tn_is_absolute_path(name) ? 0 : tn_get_directory_length(referrer);
    char *path =
        tn_arena_format(arena, "%.*s%.*s", prefix_length, referrer, (int)name.length, name.data);
    for (char *c = strchr(path + prefix_length, '\\'); c; c = strchr(c, '\\')) {
        *c = '/';
    }
    return path;
}

tn_text tn_get_path_stem(tn_text path) {
    size_t start = path.length;
    size_t end = path.length;
    for (; start > 0 && !tn_is_slash(path.data[start - 1]); start--) {
        end = path.data[start - 1] == '.' && end == path.length ? start - 1 : end;
    }
    return (tn_text){path.data + start, end - start};
}

tn_text tn_get_path_extension(tn_text path) {
    tn_text stem = tn_get_path_stem(path);
    size_t start = (size_t)(stem.data - path.data) + stem.length;
    start += start < path.length;
    return (tn_text){path.data + start, path.length - start};
}

tn_text tn_make_name(tn_arena *arena, tn_text text) {
    tn_writer name = {tn_arena_allocate(arena, text.length), text.length, 0};
    for (size_t at = 0; at < text.length;) {
        uint32_t character;
        size_t size = tn_utf8_decode(text.data + at, text.length - at, &character);
        tn_text letter = {text.data + at, size > 0 ? size : 1};
        tn_write_text(&name, tn_measure_name_char(letter) > 0 ? letter : tn_make_text("_"));
        at += letter.length;
    }
    return (tn_text){name.buffer, name.length};
}

size_t tn_write_normalized_path(const char *path, char *buffer) {
    size_t length = path[0] == '/';
    size_t prefix_length = length; // ".." removes neither the root nor another ".."
    buffer[0] = '/';
    for (size_t size; *path; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        bool is_up = size == 2 && strncmp(path, "..", 2) == 0;
        if (is_up && length > prefix_length) {
            do {
                length--;
            } while (length > prefix_length && buffer[length - 1] != '/');
        } else if (size > 1 || (size == 1 && *path != '.')) {
            memcpy(buffer + length, path, size);
            length += size;
            buffer[length++] = '/';
            prefix_length = is_up ? length : prefix_length;
        }
    }
    return length - (length > 0);
}

tn_text tn_normalize_path(tn_arena *arena, const char *path) {
    char *buffer = tn_arena_allocate(arena, strlen(path) + 1);
    return (tn_text){buffer, tn_write_normalized_path(path, buffer)};
}
