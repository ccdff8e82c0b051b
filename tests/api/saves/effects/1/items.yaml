stats:
  power: {}
  element: {type: choice, values: [fire, ice]}
  perks: {type: flags, values: [quick, quiet, heavy]}
context:
  weather: {type: choice, values: [sun, rain]}
effects:
  caster: {script: caster.script}
  spark: {params: {tint: element}, script: spark.script}
items:
  staff: {points: {grip: {}, tip: {}}}
  wrap: {mounts: [grip]}
  gem: {mounts: [tip], stats: {power: 10, element: ice, perks: [quick, heavy], effects: [caster]}}
