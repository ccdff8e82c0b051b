// Opening and closing a database.
#include <errno.h>
#include <stdio.h>

#include "../base/error.h"
#include "../base/hash.h"
#include "../base/text.h"
#include "verify.h"

static tenon_status check_header(const void *bytes, size_t size, tenon_error *error) {
    const tn_header *header = bytes;
    if (size < sizeof header->magic || memcmp(bytes, TN_MAGIC, sizeof header->magic) != 0) {
        return TN_FAIL(error, TENON_NOT_A_DATABASE, "this is not a Tenon database");
    }
    if ((uintptr_t)bytes % TN_SECTION_ALIGNMENT != 0) {
        return TN_FAIL(error, TENON_MISALIGNED, "a database must start at a multiple of 8 bytes");
    }
    if (size >= TN_CHECKSUM_START && header->version != TN_FORMAT_VERSION) {
        return TN_FAIL(error, TENON_WRONG_VERSION,
                       "the database has format version %lu, and this is version %u: rebuild it",
                       (unsigned long)header->version, TN_FORMAT_VERSION);
    }
    if (size < sizeof *header || size != header->size) {
        return TN_FAIL(error, TENON_DAMAGED, "the database is damaged (%s): rebuild it",
                       size >= sizeof *header && size > header->size ? "too long" : "truncated");
    }
    const char *summed = (const char *)bytes + TN_CHECKSUM_START;
    if (tn_hash(summed, size - TN_CHECKSUM_START, 0) != header->checksum) {
        return TN_FAIL(error, TENON_DAMAGED,
                       "the database is damaged (wrong checksum): rebuild it");
    }
    return TENON_OK;
}

static const void *get_section_start(const tn_header *header, tn_section section,
                                     size_t record_size) {
    bool fits = section.offset % TN_SECTION_ALIGNMENT == 0 && section.offset <= header->size &&
                section.count <= (header->size - section.offset) / record_size;
    return fits ? (const char *)header + section.offset : NULL;
}

// Returns the name of the first invalid section, or NULL.
static const char *map_and_verify(tenon_db *db, const tn_header *header) {
    bool all_fit = true;
#define MAP_SECTION(name, type)                                                                    \
    db->name.data = get_section_start(header, header->name, sizeof(type));                         \
    db->name.count = header->name.count;                                                           \
    all_fit = all_fit && db->name.data;
    TN_SECTIONS(MAP_SECTION)
    if (!all_fit) {
        return "sections";
    }
    db->stat_bits = tn_count_stat_bits(db->stats.count);
    db->checksum = header->checksum;
    return tn_find_invalid_section(db);
}

tenon_status tenon_db_open(const void *bytes, size_t size, const tenon_allocator *allocator,
                           tenon_db **db, tenon_error *error) {
    tenon_db opened = {0};
    *db = NULL;
    TN_TRY(tn_report_status(error, tn_memory_init(&opened.memory, allocator)));
    TN_TRY(check_header(bytes, size, error));
    const char *invalid_section = map_and_verify(&opened, bytes);
    if (invalid_section) {
        return TN_FAIL(error, TENON_DAMAGED, "the database is damaged (in its %s): rebuild it",
                       invalid_section);
    }
    *db = tn_allocate(&opened.memory, sizeof opened);
    if (!*db) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    **db = opened;
    return TENON_OK;
}

#ifdef _WIN32
// On Windows, fopen interprets the path in the system code page, not as UTF-8.
static FILE *open_for_reading(const char *path) {
    wchar_t wide[4096];
    size_t count = 0;
    for (size_t left = strlen(path); left > 0;) {
        uint32_t character;
        size_t size = tn_utf8_decode(path, left, &character);
        if (size == 0 || count + 3 > TN_COUNT_OF(wide)) {
            return NULL;
        }
        if (character > 0xFFFF) {
            wide[count++] = (wchar_t)(0xD800 + ((character - 0x10000) >> 10));
            character = 0xDC00 + (character & 0x3FF);
        }
        wide[count++] = (wchar_t)character;
        path += size;
        left -= size;
    }
    wide[count] = 0;
    return _wfopen(wide, L"rb");
}
#else
static FILE *open_for_reading(const char *path) {
    return fopen(path, "rb");
}
#endif

// Returns the size of `file`, or -1 if it is unreadable. Reading a byte detects a directory.
static long measure_readable_file(FILE *file) {
    if ((fgetc(file) == EOF && ferror(file)) || fseek(file, 0, SEEK_END) != 0) {
        return -1;
    }
    long size = ftell(file);
    return fseek(file, 0, SEEK_SET) == 0 ? size : -1;
}

static tenon_status read_whole_file(FILE *file, const tn_memory *memory, void **bytes,
                                    size_t *size) {
    long length = measure_readable_file(file);
    if (length < 0) {
        return TENON_CANNOT_READ;
    }
    // A database's size is a nonzero 32-bit number; tenon_db_open reports the error.
    if (length == 0 || (uint64_t)length > UINT32_MAX) {
        return TENON_OK;
    }
    *size = (size_t)length;
    *bytes = memory->reallocate(memory->context, NULL, 0, *size);
    if (!*bytes) {
        return TENON_OUT_OF_MEMORY;
    }
    return fread(*bytes, 1, *size, file) == *size ? TENON_OK : TENON_CANNOT_READ;
}

// strerror is not thread-safe, and depends on the locale.
static tenon_status report_unreadable_file(const char *path, int cause, tenon_error *error) {
    return TN_FAIL(error, TENON_CANNOT_READ, "can't read '%s'%s", path,
                   cause == ENOENT   ? ": there is no such file"
                   : cause == EACCES ? ": permission denied"
                   : cause == EISDIR ? ": it is a directory"
                                     : "");
}

tenon_status tenon_db_load(const char *path, const tenon_allocator *allocator, tenon_db **db,
                           tenon_error *error) {
    tn_memory memory;
    *db = NULL;
    TN_TRY(tn_report_status(error, tn_memory_init(&memory, allocator)));
    errno = 0;
    FILE *file = open_for_reading(path);
    if (!file) {
        return report_unreadable_file(path, errno, error);
    }
    void *bytes = NULL;
    size_t size = 0;
    tenon_status status = read_whole_file(file, &memory, &bytes, &size);
    int cause = errno;
    fclose(file);
    if (status == TENON_CANNOT_READ) {
        report_unreadable_file(path, cause, error);
    } else if (tn_report_status(error, status) == TENON_OK) {
        status = tenon_db_open(bytes, size, allocator, db, error);
    }
    if (!*db) {
        tn_free(&memory, bytes, size);
        return status;
    }
    (*db)->owned_bytes = bytes;
    (*db)->owned_size = size;
    return TENON_OK;
}

void tenon_db_close(tenon_db *db) {
    if (db) {
        tenon_db closing = *db;
        tn_free(&closing.memory, db, sizeof *db);
        tn_free(&closing.memory, closing.owned_bytes, closing.owned_size);
    }
}

uint64_t tenon_db_checksum(const tenon_db *db) {
    return db->checksum;
}
