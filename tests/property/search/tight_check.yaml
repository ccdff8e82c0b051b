stats: {zoom: {default: 1}}
items:
  rifle: {points: {rail: {count: 2}}}
  scope: {mounts: [rail], unique: true, modifiers: {zoom: {multiply: 4}}}
checks:
  one_scope: {for: rifle, expect: zoom <= 4}
