#!/usr/bin/env bash
# Fails if Tenon.cs and the C headers differ, and then shows that each check can fail.
# Usage: drift.sh DIRECTORY LIBRARY, where the directory has write_binding and BindingLayout.exe
set -euo pipefail

tools=$1
library=$2
binding=runtime/bindings/Tenon.cs
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LC_ALL=C

# The raw half is what the headers give today: every function, with its argument types.
declarations_agree() {
    "$tools/write_binding" "$binding" "$1"/tenon/*.h | diff "$binding" -
}

# That trusts the writer, so this does not: the C compiler checks the sizes, offsets and values
# that Mono really uses.
layouts_agree() {
    for header in "$1"/tenon/*.h; do
        echo "#include <tenon/${header##*/}>"
    done | cat - "$scratch/layout.c" | "${CC:-cc}" -std=c11 -I"$1" -fsyntax-only -x c -
}

mono "$tools/BindingLayout.exe" >"$scratch/layout.c"
if ! declarations_agree runtime/include; then
    echo 'The headers have changed. Run: make update-binding' >&2
    exit 1
fi
layouts_agree runtime/include
diff <(nm -D --defined-only -j "$library" | sort) <(sed -n 's|^// imports ||p' "$scratch/layout.c" | sort)

# Usage: notices CHECK HEADER EDIT
notices() {
    rm -rf "$scratch/include"
    cp -r runtime/include "$scratch/include"
    sed -i "$3" "$scratch/include/tenon/$2"
    if "$1" "$scratch/include" >/dev/null 2>&1; then
        echo "$1 did not notice $3 in $2" >&2
        exit 1
    fi
}
notices declarations_agree assembly.h 's/uint64_t seed/uint32_t seed/'
notices declarations_agree context.h 's/^#endif/TENON_API void tenon_more(void);\n&/'
notices declarations_agree world.h 's/(\*has_tag)(void \*context, /(*has_tag)(/'
for check in declarations_agree layouts_agree; do
    notices "$check" value.h 's/uint32_t color;/uint64_t color;/'
    notices "$check" shape.h 's/double center\[3\]/double center[4]/'
    notices "$check" base.h 's/TENON_CONFLICT = 63/TENON_CONFLICT = 68/'
    notices "$check" assembly.h 's/TENON_MAX_PARTS 256/TENON_MAX_PARTS 512/'
done
