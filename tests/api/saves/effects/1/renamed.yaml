# Every id, offset and part index differs from those of items.yaml.
stats:
  armor: {}
  perks: {type: flags, values: {loud: {}, swift: {formerly: quick}, heavy: {}}}
  element: {type: choice, values: [acid, ice, fire]}
  power: {}
context:
  night: {type: bool}
  weather: {type: choice, values: [snow, fog, sun, rain]}
effects:
  aura: {script: "on greet(words: text) wait 1 end"}
  spark: {params: {size: 2, tint: element}, script: spark.script}
  caster: {script: caster.script}
items:
  axe: {}
  rod: {formerly: staff, points: {head: {kind: tip, formerly: tip}, grip: {}}}
  wrap: {mounts: [grip]}
  jewel: {formerly: gem, mounts: [tip], stats: {power: 10, element: fire, effects: [caster]}}
