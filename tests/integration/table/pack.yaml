# The definitions behind expected.tsv, which table_test checks when it is given no other table.
stats:
  power: {}
  speed: {default: 1}
  rate: {formula: power / 3 * speed}
  traits: {type: flags, values: [sharp, heavy, bright]}
  edge: {type: choice, values: [plain, toothed]}
items:
  axe:
    stats: {power: 10}
    points: {head: {}, grip: {}}
  flint_head:
    mounts: [head]
    modifiers:
      power: {add: 4}
      traits: {add: [sharp, heavy]}
      edge: {set: toothed}
  gold_grip:
    mounts: [grip]
    modifiers:
      power: {percent: 50}
      speed: {multiply: 0.8}
      traits: {add: [bright]}
