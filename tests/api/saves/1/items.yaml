pack: {name: first}

stats:
  power: {}
  wear: {state: true}
  luck: {}
  mode: {type: choice, values: [single, 3_round]}
  runes: {type: flags, values: [ash, élan, yew]}
  paint: {type: color}
  engraving: {type: text}
  jammed: {type: bool}

items:
  knight: {stats: {power: 1}, points: {hand: {equip: true}}}
  bow:
    stats: {power: 10}
    mounts: [hand]
    points:
      string: {default: gut}
      grip: {default: wrap, locked: true}
      charm: {count: 2}
      sight: {}
    modifiers: {power: {add: power, to: wearer}}
  gut: {mounts: [string], modifiers: {power: {add: 1}}}
  silk: {mounts: [string], points: {bead: {}}, modifiers: {power: {add: 3}}}
  wrap: {mounts: [grip]}
  amber: {mounts: [charm, bead], rolls: {luck: [0, 1]}, modifiers: {power: {multiply: 2}}}
  pin: {mounts: [sight]}
