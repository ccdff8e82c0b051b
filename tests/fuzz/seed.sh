#!/usr/bin/env bash
# Fills DIRECTORY/TARGET with first inputs, taken from the samples and the test cases.
# Usage: seed.sh DIRECTORY TENON
set -euo pipefail
out=$1
tenon=$2
mkdir -p "$out"/{yaml,json,keyvalues,qc,expression,script,model,scene,assembly,snapshot,database,hull}

# Each "--- file NAME" or "@file NAME" section becomes a file, in the directory for its extension.
mapfile -t cases < <(find tests -name '*.case' -o -name '*.cases' | sort)
awk -v out="$out" '
    /^(--- |@)/ { if (path) close(path); path = "" }
    path { print > path }
    /^(--- |@)file / {
        name = /^@/ ? $2 : $3
        kind = name ~ /\.scene\.yaml$/ ? "scene" : name ~ /\.ya?ml$/ ? "yaml" : \
               name ~ /\.json$/ ? "json" : \
               name ~ /\.(kv|vdf)$/ ? "keyvalues" : name ~ /\.qc$/ ? "qc" : \
               name ~ /\.(obj|smd|gltf)$/ ? "model" : ""
        if (kind) path = out "/" kind "/seed" ++count
    }' "${cases[@]}"
find data -name '*.qc' -exec cp {} "$out/qc" \;
find data -name '*.smd' -exec cp {} "$out/model" \;
find data -name '*.kv' -exec cp {} "$out/keyvalues" \;
find data -name '*.scene.yaml' -exec cp {} "$out/scene" \;
find data -name '*.script' -exec cp {} "$out/script" \;
for pack in data/*/pack.yaml; do
    cp "$pack" "$out/yaml/seed-$(basename "$(dirname "$pack")")"
done

# Each block of text after "script: |" is a script.
awk -v out="$out" '
    { indent = match($0, /[^ ]/) }
    path && indent && indent <= outer { close(path); path = "" }
    path { print > path }
    /script: \|$/ { outer = indent; path = out "/script/seed" ++count }' "$out"/yaml/seed*

count=0
for seed in "$out"/yaml/seed* tests/support/fixture.yaml; do
    cp "$seed" "$out/seed.yaml"
    "$tenon" build "$out/seed.yaml" -o "$out/database/seed$((++count))" >/dev/null 2>&1 || true
done
rm "$out/seed.yaml"

write() {
    count=$((count + 1))
    printf '%s' "$2" >"$out/$1/seed$count"
}
write expression "0inherited * 1.5 + [3, 1, 2][level] ^ -'2h' if aiming else min(rate, 4) % 3"
write expression "1'shock' in types and not ammo == '9mm' or note != 'x' or has(optic)"
write expression "3inherited + ['burn'] - other.types * types"
write expression "4'#ff8800' if wear < 1 else [1, 2, 3]"
write assembly 'soldier+rifle+hand.rail2:scope+hand.barrel:+hand.wear=0.25+engraving=a%20b'
write assembly 'carbine+bore:coil_barrel+silencer+damage_types=burn,shock+muzzle_color=#102030'
write hull '0000100010110001101011111'
write snapshot 'A7abc'
