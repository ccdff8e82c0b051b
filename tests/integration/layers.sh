#!/usr/bin/env bash
# Fails unless the includes follow the layers of docs/architecture.md: tools depend on the compiler
# and the compiler on the runtime, no directories form a cycle, and tools/cli uses no private header
# of the libraries. The argument is the source tree, by default the current directory.
set -euo pipefail
export LC_ALL=C
cd "${1:-.}"

# Prints "FILE DIRECTORY INCLUDED_DIRECTORY" for each include that leaves its directory.
list_dependencies() {
    grep -rE --include='*.[ch]' --exclude-dir=examples '^#include "' runtime compiler tools |
        awk -F'"' '
            function get_directory(path,    parts) {
                split(path, parts, "/")
                return parts[1] "/" parts[2]
            }
            {
                file = $1
                sub(/:.*/, "", file)
                header = $2
                if (header !~ /^(runtime|compiler|tools|tests)\//) {
                    header = file
                    sub(/[^\/]*$/, $2, header)
                    while (sub(/[^\/.]+\/\.\.\//, "", header)) {}
                }
                if (get_directory(file) != get_directory(header)) {
                    print file, get_directory(file), get_directory(header)
                }
            }' | sort -u
}

dependencies=$(list_dependencies)
awk '
    $3 ~ /^tests/ || ($2 ~ /^runtime/ && $3 !~ /^runtime/) || ($2 ~ /^compiler/ && $3 ~ /^tools/) {
        print $1 ": includes a header of " $3 ", which is a higher layer"
        has_failed = 1
    }
    $2 == "tools/cli" && $3 !~ /^tools\/(report|render|simulation)$/ {
        print $1 ": includes a private header of " $3
        has_failed = 1
    }
    END { exit has_failed }' <<<"$dependencies" >&2
cut -d' ' -f2,3 <<<"$dependencies" | tsort >/dev/null
