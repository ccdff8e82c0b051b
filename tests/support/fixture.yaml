# The pack behind the tests of the C API: a little of every feature.
pack: {name: fixture}

context:
  upgrade: {default: 0}
  aiming: {type: bool}
  weather: {type: flags, values: [rain, fog, wind]}
  stance: {type: choice, values: [standing, prone]}
  callsign: {type: text, default: nobody}

stacks: {optics: [1]}

stats:
  damage: {min: 0, better: higher, label: Damage, formerly: harm}
  fire_rate: {default: 1, min: 0.1, max: 30, better: higher, unit: /s}
  aim_cone: {min: 0, better: lower}
  dps: {formula: damage * fire_rate, better: higher}
  health: {default: 100, round: down}
  time_to_kill: {formula: other.health / dps}
  reach: {formula: "curve(damage, [[0, 1], [50, 0.5]]) * [3, 1, 2][upgrade] + total(value)"}
  ammo: {type: choice, values: [bolt, cell]}
  damage_types: {type: flags, values: [pierce, shock, burn]}
  muzzle_color: {type: color, default: "#ffb060"}
  engraving: {type: text}
  loaded: {type: bool}
  quality: {}
  value: {fuse: sum}
  wear: {state: true, min: 0, max: 1, fuse: max}

effects:
  sparks: {asset: fx/sparks, params: {scale: 1 + 0.25 * upgrade}}

items:
  firearm: {abstract: true, tags: [weapon], stats: {damage: 20, aim_cone: 3}}
  rifle:
    extends: firearm
    label: Survey rifle
    description: Slow and steady
    formerly: carbine
    stats: {damage: inherited * 1.5, fire_rate: 4, damage_types: [pierce], value: 10}
    mounts: [hand]
    points:
      barrel: {at: [0.5, 0, 0], default: plain_barrel, required: true, formerly: bore}
      rail: {at: [0, 0.25, 0], count: 2, step: [0.125, 0, 0], accepts: [optic, lamp]}
    modifiers:
      aim_cone: {multiply: 0.5, to: self, if: aiming}
  pistol:
    extends: firearm
    points:
      barrel: {default: plain_barrel, locked: true}
      rail: {}
  plain_barrel: {mounts: [barrel], points: {muzzle: {}}}
  coil_barrel:
    mounts: {barrel: {at: [-0.25, 0, 0], replaces: true}}
    points: {muzzle: {}}
    conflicts: [lamp]
    active: wear < 1
    rolls: {quality: [10, 20]}
    modifiers:
      damage: [{add: 5}, {percent: 10 * upgrade}]
      damage_types: {add: [shock]}
      muzzle_color: {set: "#60a0ff"}
      effects: {add: [sparks]}
  silencer: {mounts: [muzzle], rolls: {quality: [10, 20]}, modifiers: {damage: {subtract: 2}}}
  scope:
    tags: [optic]
    mounts: [rail]
    stats: {value: 3}
    modifiers: {aim_cone: {subtract: 1, stack: optics}}
  rangefinder:
    tags: [optic]
    unique: true
    mounts: {rail: {onto: [rifle]}}
    requires: has(scope)
    modifiers:
      damage: {percent: 20, if: aiming}
      fire_rate: {add: 1 / quality}
  lamp: {mounts: [rail]}
  bayonet: {mounts: [rail]}
  soldier: {stats: {health: 240}, points: {hand: {equip: true}}}
  link: {mounts: [link], points: {next: {kind: link}, side: {kind: link}}}
  bottle: {stats: {value: 2}}
  rag: {stats: {value: 1}}
  molotov: {}
  flare: {}

recipes:
  molotov: {inputs: {bottle: 1, rag: 1}, makes: molotov}
  flares: {inputs: {bottle: 1, rag: 1}, makes: flare, count: 2, priority: 1, if: upgrade > 0}
  rag_flare: {inputs: {rag: 2}, makes: flare}
  rag_molotov: {inputs: {rag: 2}, makes: molotov}
  sidearm: {inputs: {weapon: 1, rag: 1}, makes: pistol}
