#include "file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/error.h"

static int32_t get_info(void *, const char *path, tenon_file_info *info) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return errno;
    }
    info->type = S_ISREG(status.st_mode)   ? TENON_FILE_REGULAR
                 : S_ISDIR(status.st_mode) ? TENON_FILE_DIRECTORY
                                           : TENON_FILE_OTHER;
    info->length = (uint64_t)status.st_size;
    return 0;
}

static int32_t read_file(void *, const char *path, void *buffer, size_t capacity, size_t *length) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return errno;
    }
    int error = 0;
    *length = 0;
    for (ssize_t count = 1; *length < capacity && count != 0 && error == 0;) {
        count = read(file, (char *)buffer + *length, capacity - *length);
        *length += count > 0 ? (size_t)count : 0;
        error = count < 0 && errno != EINTR ? errno : 0;
    }
    close(file);
    return error;
}

static int32_t list_directory(void *, const char *path, tenon_directory_visitor *visit,
                              void *visit_context) {
    DIR *directory = opendir(path);
    if (!directory) {
        return errno;
    }
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(directory)) != nullptr; errno = 0) {
        visit(visit_context, entry->d_name);
    }
    int error = errno;
    closedir(directory);
    return error;
}

static int32_t resolve_path(void *, const char *path, char *buffer, size_t capacity) {
    char real_path[PATH_MAX];
    if (!realpath(path, real_path)) {
        return errno;
    }
    size_t size = strlen(real_path) + 1;
    if (size > capacity) {
        return ENAMETOOLONG;
    }
    memcpy(buffer, real_path, size);
    return 0;
}

static bool is_regular_file(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static const tenon_file_provider FILE_SYSTEM = {.size = sizeof FILE_SYSTEM,
                                                .get_info = get_info,
                                                .read_file = read_file,
                                                .list_directory = list_directory,
                                                .resolve_path = resolve_path};

tenon_status tenon_get_default_file_provider(tenon_file_provider *provider) {
    TN_TRY(TN_CHECK_GET(true, provider));
    *provider = FILE_SYSTEM;
    return TENON_OK;
}

tn_file_access tn_get_file_system_access() {
    return (tn_file_access){.provider = &FILE_SYSTEM, .is_regular_file = is_regular_file};
}

tn_file_access tn_create_file_access(tn_arena *arena, const tenon_build_options *options) {
    tn_file_access access = options->file_provider
                                ? (tn_file_access){.provider = options->file_provider}
                                : tn_get_file_system_access();
    tn_allow_sources(arena, &access, options);
    return access;
}

tn_file_stamp tn_get_file_stamp(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (tn_file_stamp){status.st_size, status.st_mtime}
                                    : (tn_file_stamp){.size = -1};
}

int tn_delete_file(const char *path) {
    return unlink(path) == 0 ? 0 : errno;
}

int tn_rename_uniquely(const char *path, const char *suffix) {
    char new_path[PATH_MAX];
    if (snprintf(new_path, sizeof new_path, "%s%sXXXXXX", path, suffix) >= PATH_MAX) {
        return ENAMETOOLONG;
    }
    int placeholder = mkstemp(new_path);
    if (placeholder < 0) {
        return errno;
    }
    close(placeholder);
    int error_number = rename(path, new_path) == 0 ? 0 : errno;
    if (error_number != 0) {
        unlink(new_path);
    }
    return error_number;
}

int tn_create_link(const char *directory, const char *path, const char *target) {
    bool has_failed = (mkdir(directory, 0777) != 0 && errno != EEXIST) ||
                      (symlink(target, path) != 0 && errno != EEXIST);
    return has_failed ? errno : 0;
}
