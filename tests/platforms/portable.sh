#!/usr/bin/env bash
# Checks what a port of the runtime relies on. Usage: portable.sh SOURCE... -- OBJECT...
# The objects must be built with -fno-builtin, so that every call to the C library shows.
# $CLANG names that compiler.
set -euo pipefail

sources=()
while [[ $1 != -- ]]; do
    sources+=("$1")
    shift
done
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "$1" >&2
    exit 1
}

# IEEE 754 leaves these no freedom. Not so fmin and fmax, which may give either zero.
exact='ceil|copysign|fabs|floor|fmod|frexp|ldexp|nextafter|round|sqrt|trunc'
# Nothing that reads numbers is here, since strtod follows the game's locale.
libc='mem(chr|cmp|cpy|move|set)|str(chr|cmp|cspn|len|ncmp|rchr)|v?snprintf|(m|re)alloc|free|abs'
files='f(open|close|error|getc|read|seek|tell)|__errno_location'
nm -u -j "$@" >"$scratch/called"
if sort -u "$scratch/called" |
    grep -Evx "(tn|tenon)_.*|$exact|$libc|$files|_GLOBAL_OFFSET_TABLE_|__stack_chk_fail"; then
    fail 'The runtime calls those, which may differ between platforms.'
fi

expect_rejection() {
    if "$@" -fsyntax-only runtime/base/portable_math.c 2>"$scratch/said" ||
        ! grep -q 'the same bits' "$scratch/said"; then
        fail "The runtime does not reject: $*"
    fi
}
expect_rejection gcc -ffast-math
expect_rejection gcc -Ofast
expect_rejection gcc -ffinite-math-only
expect_rejection gcc -funsafe-math-optimizations
expect_rejection "$CLANG" -ffast-math
if [[ $(uname -m) == x86_64 ]]; then
    expect_rejection gcc -mfpmath=387
fi

# MSVC is not here, so the sources are held to what it takes. First their syntax.
"$CLANG" -std=c11 -fgnuc-version=0 -pedantic-errors -Werror=vla -Werror=gnu -Wno-literal-range \
    -DXXH_VECTOR=0 -fsyntax-only "${sources[@]}"

# Then their words, as a compiler without GNU C sees them, and with only these headers to include.
for header in errno float inttypes limits math stdarg stdbool stddef stdint stdio stdlib string; do
    touch "$scratch/$header.h"
done
echo '#define XXH_VERSION_NUMBER 800' >"$scratch/xxhash.h" # the runtime rejects an older one
gcc -std=c11 -E -P -fdirectives-only -undef -U__GNUC__ -nostdinc -I"$scratch" "${sources[@]}" >"$scratch/text"
words='__\w+|_Atomic|_Thread_local|_Complex|typeof|asm|alloca|long double'
if sed -E '/^#(define|undef) __/d; s|//.*||; s/"([^"\\]|\\.)*"//g; s/__VA_ARGS__//g' "$scratch/text" |
    grep -Ew "$words" | sort -u | grep .; then
    fail 'MSVC would not take those lines.'
fi
