# Prints the C files that it is given as one, with each file that they include by a relative path
# in place of its first #include. `skipped` lists files to leave out, and `xxhash` is the path of
# the header to put in place of <xxhash.h>.

function beside(path, name) {
    sub(/[^\/]*$/, "", path)
    path = path name
    while (sub(/[^\/.]+\/\.\.\//, "", path)) {
    }
    return path
}

function print_file(path, title,    line, status, pieces) {
    if (path in printed) {
        return
    }
    printed[path] = 1
    print "\n// ======== " title " ========\n"
    while ((status = (getline line < path)) > 0) {
        if (line ~ /^#include "/ && path != xxhash) {
            split(line, pieces, "\"")
            print_file(beside(path, pieces[2]), beside(path, pieces[2]))
        } else if (line == "#include <xxhash.h>") {
            print_file(xxhash, "xxhash.h")
        } else {
            print line
        }
    }
    if (status < 0) {
        print "can't read " title > "/dev/stderr"
        exit 1
    }
    close(path)
}

BEGIN {
    for (i = split(skipped, paths, " "); i > 0; i--) {
        printed[paths[i]] = 1
    }
    for (i = 1; i < ARGC; i++) {
        print_file(ARGV[i], ARGV[i])
    }
}
