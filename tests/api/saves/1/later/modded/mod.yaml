# A new pack on top of the first, with new items and points, and another default.
pack: {name: mod, requires: [first]}

items:
  aaa_steel: {mounts: [string], modifiers: {power: {add: 100}}}
  quiver: {mounts: [back]}

patches:
  stats: {runes: {values: [elm]}}
  items:
    bow: {points: {string: {default: aaa_steel}, back: {}}}
