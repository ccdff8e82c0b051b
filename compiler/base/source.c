#include "source.h"

#include <errno.h>
#include <iconv.h>
#include <pthread.h>

#include "hash_index.h"

constexpr uint32_t BUCKET_COUNT = 16384;

// List links are intrusive, so that nothing is allocated while the lock is held.
typedef struct entry {
    tn_source source;
    bool is_link; // or any other entry that is not known to be a regular file
    struct entry *previous;
    struct entry *next_in_bucket;
} entry;

struct tn_sources {
    tn_file_access access;
    pthread_mutex_t lock;
    entry *buckets[BUCKET_COUNT];
    entry *latest;
    uint32_t loaded_count;
    tn_location next_start;
    TN_ARRAY(const tn_source *) in_order;
    tn_ids starts; // the `start` of each of `in_order`, contiguous for binary search
};

// ---- Text ----

// Input that can't be converted becomes a NUL, where the readers report the wrong encoding. A '?'
// follows, to distinguish it from a trailing NUL.
static char *convert_from_utf16(tn_arena *arena, const char *encoding, char *bytes, size_t *size) {
    size_t capacity = *size / 2 * 3;
    char *text = tn_arena_allocate_zeroed(arena, capacity + 3, 1);
    char *end = text;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter != -1) {
        iconv(converter, &bytes, size, &end, &capacity);
        iconv_close(converter);
    }
    if (*size > 0) {
        end[1] = '?';
        end += 2;
    }
    *size = (size_t)(end - text);
    return text;
}

static size_t normalize_line_endings(char *text, size_t size) {
    char *to = memchr(text, '\r', size);
    if (!to) {
        return size;
    }
    for (const char *from = to; from < text + size; from++) {
        char c = *from;
        from += c == '\r' && from[1] == '\n';
        *to++ = (char)(c == '\r' ? '\n' : c);
    }
    *to = '\0';
    return (size_t)(to - text);
}

tn_text tn_decode_text(tn_arena *arena, char *bytes, size_t size) {
    bool is_little_endian = strncmp(bytes, "\xFF\xFE", 2) == 0;
    if (is_little_endian || strncmp(bytes, "\xFE\xFF", 2) == 0) {
        bytes = convert_from_utf16(arena, is_little_endian ? "UTF-16LE" : "UTF-16BE", bytes, &size);
    }
    while (strncmp(bytes, "\xEF\xBB\xBF", 3) == 0) {
        bytes += 3;
        size -= 3;
    }
    return (tn_text){bytes, normalize_line_endings(bytes, size)};
}

static uint32_t count_lines(tn_text text) {
    constexpr size_t STRIDE = 64; // a loop of fixed length is vectorized
    uint32_t count = 1;
    size_t at = 0;
    for (; at + STRIDE <= text.length; at += STRIDE) {
        uint8_t found = 0;
        for (size_t i = 0; i < STRIDE; i++) {
            found = (uint8_t)(found + (text.data[at + i] == '\n'));
        }
        count += found;
    }
    for (; at < text.length; at++) {
        count += text.data[at] == '\n';
    }
    return count;
}

static void index_lines(tn_arena *arena, tn_source *source) {
    source->line_count = count_lines(source->text);
    uint32_t *starts = tn_arena_allocate(arena, source->line_count * sizeof *starts);
    const char *at = source->text.data;
    const char *end = at + source->text.length;
    starts[0] = 0;
    for (uint32_t line = 1; line < source->line_count; line++) {
        at = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;
        starts[line] = (uint32_t)(at - source->text.data);
    }
    source->line_starts = starts;
}

// ---- The set of sources ----

tn_sources *tn_sources_create(tn_arena *arena, tn_file_access access) {
    tn_sources *sources = TN_NEW(arena, tn_sources, 1);
    sources->access = access;
    sources->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sources->next_start = TN_NO_LOCATION + 1;
    return sources;
}

tn_file_access tn_get_file_access(const tn_sources *sources) {
    return sources->access;
}

// Returns the source with this `path`. If there is none, inserts `new_entry`, unless that is
// nullptr or its locations would overflow tn_location.
static const tn_source *find_or_add(tn_sources *sources, const char *path, entry *new_entry) {
    entry **bucket = &sources->buckets[tn_hash_keyed_bytes(path, strlen(path)) % BUCKET_COUNT];
    pthread_mutex_lock(&sources->lock);
    entry *found = *bucket;
    while (found && strcmp(found->source.path, path) != 0) {
        found = found->next_in_bucket;
    }
    if (!found && new_entry && new_entry->source.text.length < UINT32_MAX - sources->next_start) {
        new_entry->source.start = sources->next_start;
        new_entry->previous = sources->latest;
        new_entry->next_in_bucket = *bucket;
        found = *bucket = sources->latest = new_entry;
        sources->next_start += (tn_location)new_entry->source.text.length + 1;
        sources->loaded_count++;
    }
    pthread_mutex_unlock(&sources->lock);
    return found ? &found->source : nullptr;
}

static const tn_source *add_source(tn_sources *sources, tn_arena *arena, const char *path,
                                   const char *real_path, bool is_link, tn_text text) {
    entry *new_entry = TN_NEW(arena, entry, 1);
    new_entry->is_link = is_link;
    new_entry->source = (tn_source){
        .path = tn_arena_copy_string(arena, tn_make_text(path)),
        .real_path = real_path,
        .text = text,
        .is_utf8 = tn_measure_utf8_prefix(text.data, text.length) == text.length,
    };
    index_lines(arena, &new_entry->source);
    return find_or_add(sources, path, new_entry);
}

// realpath makes a system call for each component, which takes longer than reading a small file.
// Most files share a directory with the previous one, whose resolved directory is then reused.
static const char *resolve_source_path(tn_sources *sources, tn_arena *arena, const char *path,
                                       bool is_link) {
    pthread_mutex_lock(&sources->lock);
    const entry *latest = sources->latest;
    pthread_mutex_unlock(&sources->lock);
    int directory = tn_get_directory_length(path);
    if (is_link || !latest || latest->is_link ||
        tn_get_directory_length(latest->source.path) != directory ||
        strncmp(latest->source.path, path, (size_t)directory) != 0) {
        return tn_resolve_path(arena, sources->access, path);
    }
    const char *sibling_path = latest->source.real_path;
    return tn_arena_format(arena, "%.*s%s", tn_get_directory_length(sibling_path), sibling_path,
                           path + directory);
}

const tn_source *tn_source_load(tn_sources *sources, tn_arena *arena, const char *path,
                                const char **error) {
    const tn_source *source = find_or_add(sources, path, nullptr);
    if (source) {
        return source;
    }
    bool is_link = !sources->access.is_regular_file || !sources->access.is_regular_file(path);
    const char *real_path = resolve_source_path(sources, arena, path, is_link);
    if (!real_path) {
        *error = tn_describe_errno(arena, errno);
        return nullptr;
    }
    size_t size = 0;
    char *bytes = tn_read_file(arena, sources->access, real_path, &size, error);
    if (!bytes) {
        return nullptr;
    }
    *error = "the sources of one build are limited to 4 GiB in all";
    return add_source(sources, arena, path, real_path, is_link, tn_decode_text(arena, bytes, size));
}

const tn_source *tn_source_add_text(tn_sources *sources, tn_arena *arena, const char *name,
                                    tn_text text) {
    tn_text decoded = tn_decode_text(arena, tn_arena_copy_string(arena, text), text.length);
    return add_source(sources, arena, name, "", true, decoded);
}

void tn_update_source_index(tn_sources *sources, tn_arena *arena) {
    uint32_t index = sources->loaded_count;
    TN_ENSURE(arena, sources->in_order, index);
    TN_ENSURE(arena, sources->starts, index);
    sources->in_order.count = index;
    for (const entry *loaded = sources->latest; loaded; loaded = loaded->previous) {
        sources->in_order.data[--index] = &loaded->source;
        sources->starts.data[index] = loaded->source.start;
    }
}

uint32_t tn_get_source_count(const tn_sources *sources) {
    return sources->in_order.count;
}

const tn_source *tn_source_get(const tn_sources *sources, uint32_t index) {
    TN_ASSERT(index < sources->in_order.count);
    return sources->in_order.data[index];
}

uint32_t tn_find_source_index(const tn_sources *sources, tn_location location) {
    uint32_t first = 0;
    for (uint32_t count = sources->in_order.count; count > 1; count -= count / 2) {
        first += sources->starts.data[first + count / 2] <= location ? count / 2 : 0;
    }
    return first;
}

uint32_t tn_find_source_line(const tn_source *source, tn_location location) {
    uint32_t first = 0;
    for (uint32_t count = source->line_count; count > 1; count -= count / 2) {
        first += source->line_starts[first + count / 2] <= location - source->start ? count / 2 : 0;
    }
    return first + 1;
}

uint32_t tn_find_source_line_near(const tn_source *source, tn_location location, uint32_t guess) {
    constexpr uint32_t WINDOW = 32;
    uint32_t first = guess > WINDOW / 2 ? guess - WINDOW / 2 : 0;
    uint32_t offset = location - source->start;
    if (first + WINDOW >= source->line_count || offset < source->line_starts[first] ||
        offset >= source->line_starts[first + WINDOW]) {
        return tn_find_source_line(source, location);
    }
    // A branchless count, which compiles to a few vector comparisons.
    const uint32_t *starts = source->line_starts + first;
    uint32_t preceding_count = 0;
    for (size_t i = 0; i < WINDOW; i++) {
        preceding_count += starts[i] <= offset;
    }
    return first + preceding_count;
}
