#!/bin/sh
# rebuilds.sh COMMAND...: the command builds "my items" into a database, printing "Wrote" when it
# compiles. This makes those sources, and checks that it compiles once after each kind of change,
# and at no other time.
set -eu
pack='my items'

awkward_names() {
    printf '%s\n' 'a b' 'c#1' 'd$' 'é(剣)' "bob's" 'q"' 'this & that' '50%' 'a=b' 'a:b' 'a;b' 'a|b' \
        '[a]' 'a*' 'a?' 'back\slash' '<a>^`' "$(printf 'a\ttab')"
}

mkdir -p "$pack/empty/deep" "$pack/it's" common
echo '#include "../common/part.txt"' >"$pack/main.kv"
echo 'items { part { } }' >common/part.txt
echo 'items: {rock: {model: ../common/rock.obj}}' >"$pack/rock.yaml"
printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n' >common/rock.obj
awkward_names | while IFS= read -r name; do : >"$pack/$name.yaml"; done

# after CHANGE COMMAND...
after() {
    change=$1
    shift
    if ! first=$("$@" 2>&1) || ! second=$("$@" 2>&1); then
        echo "failed after $change: $first ${second-}"
    elif [ "${first#*Wrote}" = "$first" ]; then
        echo "missed $change"
    elif [ "${second#*Wrote}" != "$second" ]; then
        echo "built twice after $change"
    else
        return 0
    fi
    exit 1
}

after 'the start' "$@"
touch common/part.txt
after 'an include' "$@"
touch common/rock.obj
after 'a model' "$@"
touch -t 200001010000 "$pack/old.yaml"
after 'a new file with an old time' "$@"
mkdir "$pack/empty/deep/er"
after 'a new directory' "$@"
: >"$pack/empty/deep/er/new.yaml"
after 'a file in a subdirectory' "$@"
: >"$pack/it's/new.yaml"
after 'a file in an awkward directory' "$@"
awkward_names | while IFS= read -r name; do
    touch "$pack/$name.yaml"
    after "$name" "$@" </dev/null
done
rm -r "$pack/empty"
after 'a deleted directory' "$@"
rm -f "$pack/main.kv" common/part.txt "$pack/50%.yaml" "$pack/a b.yaml" "$pack/c#1.yaml" "$pack/d$.yaml"
after 'deleted files' "$@"

mv common/rock.obj rock.obj
if "$@" >/dev/null 2>&1 || "$@" >/dev/null 2>&1; then
    echo 'missed a lost model'
    exit 1
fi
cp rock.obj common
after 'an error' "$@"
echo 'followed every change'
