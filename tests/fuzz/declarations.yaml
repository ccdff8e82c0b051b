# What fuzzed expressions and .qc files can refer to: a name of every type.
context: {level: {default: 2}, aiming: {type: bool}, weather: {type: flags, values: [rain, fog]}}
stacks: {fading: [1, 0.5]}
stats:
  damage: {min: 0}
  rate: {default: 2}
  2h: {default: 1}
  wear: {state: true}
  loaded: {type: bool}
  ammo: {type: choice, values: [9mm, cell]}
  types: {type: flags, values: [shock, burn]}
  tint: {type: color}
  note: {type: text}
effects: {glow: {}}
items:
  gun: {stats: {damage: rate * 3, types: [shock]}, points: {merge01: {}}}
  scope: {tags: [optic], mounts: [merge01], stats: {rate: 1}}
