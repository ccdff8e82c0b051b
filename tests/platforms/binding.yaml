# The pack behind BindingTest.cs.
pack: {name: binding}

context:
  weather: {type: flags, values: [rain, fog]}
  power: {default: 1}

stats:
  damage: {}
  dégâts: {formula: damage * power + (1 if 'rain' in weather else 0)}
  blows: {formula: other.damage / damage}
  engraving: {type: text}
  edge: {type: choice, values: [dull, keen]}
  kinds: {type: flags, values: [slash, pierce, burn]}
  tint: {type: color, default: "#102030"}
  uses: {state: true}

items:
  épée:
    stats: {damage: 10, edge: keen, kinds: [slash, burn]}
    points: {gem: {at: [0, 2, 0], required: true}}
    mass: 3
    shape: {blade: {box: [1, 2, 3]}}
  ruby: {mounts: [gem], modifiers: {damage: {add: 5}}}
  probe: {stats: {effects: [probing]}}

effects:
  probing:
    params: {reach: 2 * power}
    script: |
      on look(tag: text, towards: vec)
        uses = uses + 1
        var hit = ray(position, towards)
        emit ray_hit(surface = hit.surface, distance = hit.distance)
        for b in within(position, 10, tag) do
          emit found(name = b.name, near = closest(b, position), round = 'rund' in b)
        end
        emit lists(bodies = within(position, 10, tag), points = cone(position, forward, 90, 1, 3))
      end

      on ask(who: body)
        emit answer(at = who.position)
      end
