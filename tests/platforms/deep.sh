#!/usr/bin/env bash
# Prints a pack that is as deep as can be, in its stats and in its parts, for the stack test.
set -euo pipefail

length=150 # of each chain of stats; the evaluator and the search both stop recursing far sooner
levels=16  # the maximum assembly depth

# Prints a line for each link of a chain, with N as its number and P as that of the one before.
chain() {
    for ((i = 1; i <= length; i++)); do
        local line=${1//N/$i}
        echo "${line//P/$((i - 1))}"
    done
}

# Each stat reads the one before: in a modifier of some kind, a limit, a total or a formula.
echo 'stacks: {ranked: [1, 0.5]}'
echo 'stats:'
printf '  %s0: {default: 1}\n' m r l t s
echo '  f0: {type: flags, values: [a, b], default: [a]}'
chain '  mN: {}'
chain '  rN: {}'
chain '  fN: {type: flags, values: {of: f0}}'
chain '  lN: {min: lP + 1}'
chain '  tN: {formula: total(tP) / 17}'
chain '  sN: {formula: sP ^ 1.001 + sin(sP)}'
echo "  every_chain: {formula: m$length + r$length + size(f$length) + l$length + t$length + s$length}"

echo 'items:'
echo '  root:'
echo '    stats: {s0: 1.5, t0: 2}'
echo '    points: {next: {kind: level1, default: link1}, extra: {}}'
echo '    shape: {ball: {sphere: 1}, core: {box: [0.5, 0.5, 0.5]}, rod: {capsule: [0.3, 3]}}'
echo '  chain:'
echo '    mounts: [extra]'
echo '    modifiers:'
chain '      mN: {add: host.mP + 1, if: host.mP > 0, stack: ranked}'
chain '      rN: {set: host.rP + 1, if: host.rP > 0}'
chain '      fN: {add: host.fP}'

# Default parts, as deep as they may go, whose pieces overlap.
for ((i = 1; i <= levels; i++)); do
    echo "  link$i:"
    echo "    mounts: [level$i]"
    echo '    modifiers: {s0: {percent: 1}}'
    echo '    shape: {bar: {box: [0.6, 0.2, 0.2]}}'
    if ((i < levels)); then
        echo "    points: {next: {kind: level$((i + 1)), default: link$((i + 1)), at: [0.2, 0, 0], rotate: [7, 11, 13]}}"
    fi
done
echo 'recipes: {renew: {inputs: {root: 1, chain: 1}, makes: root}}'
