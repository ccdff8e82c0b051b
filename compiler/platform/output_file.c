#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <tenon/pipeline.h>

#include "compiler/base/paths.h"
#include "runtime/base/error.h"

constexpr int MAX_LINK_COUNT = 40;

int tn_follow_links(const char *path, tn_link_chain *chain) {
    size_t length = strlen(path);
    size_t start = 0; // where `path` goes in the target
    char link[PATH_MAX];
    chain->has_match = false;
    for (int link_count = 0; link_count <= MAX_LINK_COUNT; link_count++) {
        if (start + length >= PATH_MAX) {
            return ENAMETOOLONG;
        }
        memcpy(chain->target + start, path, length);
        chain->target[start + length] = '\0';
        chain->has_match |= chain->predicate && chain->predicate(chain->target);
        ssize_t link_length = readlink(chain->target, link, sizeof link);
        if (link_length <= 0) {
            return 0;
        }
        path = link;
        length = (size_t)link_length;
        start = link[0] == '/' ? 0 : (size_t)tn_get_directory_length(chain->target);
    }
    return ELOOP;
}

int tn_resolve_output_path(const char *path, tn_output_file file, char resolved[static PATH_MAX]) {
    static const char *const FORMATS[TN_OUTPUT_FILE_COUNT] = {[TN_OUTPUT_TARGET] = "%s/%s",
                                                              [TN_OUTPUT_TEMPORARY] = "%s/.%s.tmp",
                                                              [TN_OUTPUT_SQLITE_WAL] = "%s/%s-wal",
                                                              [TN_OUTPUT_SQLITE_SHM] = "%s/%s-shm",
                                                              [TN_OUTPUT_SQLITE_JOURNAL] =
                                                                  "%s/%s-journal"};
    tn_link_chain chain;
    chain.predicate = nullptr;
    int error_number = tn_follow_links(path, &chain);
    if (error_number == ELOOP) { // a cycle of links has no target, so its first link is replaced
        snprintf(chain.target, PATH_MAX, "%s", path);
    } else if (error_number != 0) {
        return error_number;
    }
    int directory_length = tn_get_directory_length(chain.target);
    char directory[PATH_MAX];
    snprintf(resolved, PATH_MAX, "%.*s.", directory_length, chain.target);
    if (!realpath(resolved, directory)) {
        return errno;
    }
    int length = snprintf(resolved, PATH_MAX, FORMATS[file], directory[1] ? directory : "",
                          chain.target + directory_length);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

bool tn_is_same_inode(const char *path, const struct stat *file_status) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file_status->st_dev &&
           other.st_ino == file_status->st_ino;
}

int32_t tenon_output_paths_conflict(const char *first, const char *second) {
    struct stat file_status;
    if (stat(first, &file_status) == 0) {
        return S_ISREG(file_status.st_mode) && tn_is_same_inode(second, &file_status);
    }
    char resolved[2][PATH_MAX];
    return tn_resolve_output_path(first, TN_OUTPUT_TARGET, resolved[0]) == 0 &&
           tn_resolve_output_path(second, TN_OUTPUT_TARGET, resolved[1]) == 0 &&
           strcmp(resolved[0], resolved[1]) == 0;
}

bool tn_has_signature(tn_text bytes, const char *signature) {
    return bytes.length >= strlen(signature) &&
           memcmp(bytes.data, signature, strlen(signature)) == 0;
}

tn_text tn_read_file_prefix(const char *path, char *buffer, size_t capacity) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return (tn_text){buffer, 0};
    }
    ssize_t length = read(file, buffer, capacity);
    close(file);
    return (tn_text){buffer, length > 0 ? (size_t)length : 0};
}

// ---- Atomic write ----
// The bytes are written to a hidden temporary file in the target's directory, which is then renamed
// over the target. The temporary file has a fixed name and is locked, so concurrent builds are
// serialized, and one that a killed build left behind is reused.

constexpr mode_t MODE_BITS = S_IRWXU | S_IRWXG | S_IRWXO;

// These functions return 0 or an errno value.

static int write_all(int file, tn_text bytes) {
    while (bytes.length > 0) {
        ssize_t written = write(file, bytes.data, bytes.length);
        if (written < 0 && errno != EINTR) {
            return errno;
        }
        bytes.data += written > 0 ? written : 0;
        bytes.length -= written > 0 ? (size_t)written : 0;
    }
    return 0;
}

// Retries if another build renamed the file while this one waited for its lock.
static int open_locked(const char *path, int *file) {
    for (;;) {
        struct stat opened;
        struct stat named;
        *file = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (*file < 0) {
            return errno;
        }
        bool is_locked = flock(*file, LOCK_EX) == 0 && fstat(*file, &opened) == 0;
        int error_number = is_locked ? 0 : errno;
        if (is_locked && lstat(path, &named) == 0 && named.st_ino == opened.st_ino) {
            return 0;
        }
        close(*file);
        if (error_number != 0 && error_number != EINTR) {
            return error_number;
        }
    }
}

// Only root can give a file to another owner, and some file systems have no permissions, so a
// failure is ignored. The owner may write until the rename, as the next build must open this file.
static void copy_permissions(int file, const char *path, const struct stat *old_status) {
    static const char ACL_ATTRIBUTE[] = "system.posix_acl_access";
    [[maybe_unused]] bool has_group = fchown(file, old_status->st_uid, old_status->st_gid) == 0 ||
                                      fchown(file, (uid_t)-1, old_status->st_gid) == 0;
    char acl[4096];
    ssize_t acl_size = getxattr(path, ACL_ATTRIBUTE, acl, sizeof acl);
    if (acl_size > 0) {
        fsetxattr(file, ACL_ATTRIBUTE, acl, (size_t)acl_size, 0);
    } else {
        fremovexattr(file, ACL_ATTRIBUTE); // which the directory's default may have added
    }
    fchmod(file, (old_status->st_mode & MODE_BITS) | S_IWUSR);
}

// SQLite would apply the old database's log or journal to the new one. An open connection keeps its
// descriptors, and so continues to read the old database.
static int remove_sqlite_journals(const char *path) {
    for (tn_output_file file = TN_OUTPUT_SQLITE_WAL; file < TN_OUTPUT_FILE_COUNT; file++) {
        char journal[PATH_MAX];
        if (tn_resolve_output_path(path, file, journal) == 0 && unlink(journal) != 0 &&
            errno != ENOENT && errno != ENAMETOOLONG) {
            return errno;
        }
    }
    return 0;
}

// `old_status` is nullptr if there is no file at `path`.
static int write_and_rename(const char *path, const struct stat *old_status, tn_text bytes) {
    char target[PATH_MAX];
    char temporary[PATH_MAX];
    int file = -1;
    int error_number = tn_resolve_output_path(path, TN_OUTPUT_TARGET, target);
    error_number =
        error_number ? error_number : tn_resolve_output_path(path, TN_OUTPUT_TEMPORARY, temporary);
    error_number = error_number ? error_number : open_locked(temporary, &file);
    if (error_number != 0) {
        return error_number;
    }
    if (old_status) {
        copy_permissions(file, target, old_status);
    }
    error_number = ftruncate(file, 0) == 0 ? write_all(file, bytes) : errno;
    // Without the sync, a power failure could keep the rename and lose the data. It also returns
    // the errors that a network file system defers.
    if (error_number == 0 && fdatasync(file) != 0) {
        error_number = errno;
    }
    if (error_number == 0 && tn_has_signature(bytes, TN_SQLITE_SIGNATURE)) {
        error_number = remove_sqlite_journals(target);
    }
    if (error_number == 0 && rename(temporary, target) != 0) {
        error_number = errno;
    }
    if (error_number != 0) {
        unlink(temporary);
    } else if (old_status) {
        fchmod(file, old_status->st_mode & MODE_BITS);
    }
    close(file);
    return error_number;
}

// For /dev/null, a pipe and the like, which a rename would destroy.
static int write_in_place(const char *path, tn_text bytes) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0) {
        return errno;
    }
    int error_number = write_all(file, bytes);
    close(file);
    return error_number;
}

tenon_status tn_replace_file(const char *path, tn_text bytes, tenon_error *error) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    int error_number = exists && !S_ISREG(status.st_mode)
                           ? write_in_place(path, bytes)
                           : write_and_rename(path, exists ? &status : nullptr, bytes);
    return error_number == 0 ? TENON_OK
                             : TN_FAIL(error, TENON_CANNOT_WRITE, "can't write '%s': %s", path,
                                       strerror(error_number));
}
