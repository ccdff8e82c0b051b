# Nearly everything has a new name and a new position.
stats:
  jammed: {type: bool}
  inscription: {type: text, formerly: engraving}
  paint: {type: color}
  runes: {type: flags, values: [oak, yew, élan, ash]}
  mode: {type: choice, values: [auto, 3_round, single]}
  fortune: {formerly: luck}
  wear: {state: true}
  might: {formerly: power}

items:
  paladin: {formerly: knight, stats: {might: 1}, points: {grasp: {kind: hand, equip: true, formerly: hand}}}
  longbow:
    formerly: bow
    stats: {might: 10}
    mounts: [hand]
    points:
      sight: {count: 2, formerly: sight}
      trinket: {kind: charm, count: 3, formerly: charm}
      grip: {default: leather, locked: true}
      cord: {kind: string, default: gut, formerly: string}
    modifiers: {might: {add: might, to: wearer}}
  gut: {mounts: [string], modifiers: {might: {add: 1}}}
  spider_silk: {formerly: silk, mounts: [string], points: {bead: {}}, modifiers: {might: {add: 3}}}
  leather: {formerly: wrap, mounts: [grip]}
  amber: {mounts: [charm, bead], rolls: {fortune: [0, 1]}, modifiers: {might: {multiply: 2}}}
  pin: {mounts: [sight]}
