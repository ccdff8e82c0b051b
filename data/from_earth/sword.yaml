items:
  melee:
    abstract: true
    stats:
      falloff: 1 if distance <= range else 0    # in place of the formula: a blow lands or misses

  hand_weapon:
    extends: melee
    abstract: true
    tags: [weapon]
    stats:
      damage_types: [slash]
      range: 0.5 + blade_length
      wear_rate: 0.01
      effects: [wearing_out]
    mounts: [hand]
    modifiers:
      damage: {percent: -50 * wear, to: self}

  sword:
    extends: hand_weapon
    label: Scrap sword
    stats: {damage: 30, fire_rate: 1.25, blade_length: 0.8, value: 50}
    points:
      blade: {at: [0.1, 0, 0]}
      pommel: {at: [-0.1, 0, 0]}
    mass: 1.4
    shape:
      grip: {capsule: [0.016, 0.17], rotate: [0, 0, 90], mass: 0.3}
      guard: {box: [0.02, 0.16, 0.03], at: [0.09, 0, 0], mass: 0.25}
      # Worn out, the blade snaps and leaves a stump.
      blade:
        hull: &flat_blade [[0, 0.03, 0], [0, -0.03, 0], [0, 0, 0.005], [0, 0, -0.005], [0.8, 0, 0],
                           [0.7, 0.022, 0], [0.7, -0.022, 0], [0.7, 0, 0.004], [0.7, 0, -0.004]]
        at: [0.1, 0, 0]
        point: blade
        if: wear < 1
      stump:
        hull: [[0, 0.03, 0], [0, -0.03, 0], [0, 0, 0.005], [0, 0, -0.005], [0.14, 0.028, 0],
               [0.08, -0.029, 0]]
        at: [0.1, 0, 0]
        point: blade
        if: wear >= 1

  # `replaces` takes the sword's own blade away.
  blade:
    abstract: true
    mounts: {blade: {replaces: true}}
    active: wear < 1
    shape: {blade: {hull: *flat_blade}}
  long_blade:
    extends: blade
    stats: {value: 35}
    modifiers:
      blade_length: {set: 1.2}
      damage: {add: 10}
      fire_rate: {percent: -20}
    scale: 1.5
    mass: 1.3
  ember_blade:
    extends: blade
    stats: {value: 70}
    modifiers:
      blade_length: {set: 0.6}
      damage_types: {add: [burn]}
      effects: {add: [flames]}
      wear_rate: {multiply: 2}
      user_damage: {add: 1}
    scale: 0.75
    mass: 0.7

  damper:
    stats: {value: 20}
    mounts: [pommel]
    modifiers:
      wear_rate: {divide: 2}
    mass: 0.2
    shape: {weight: {sphere: 0.028, at: [-0.02, 0, 0]}}

  pole:
    stats: {value: 5}
    shape: {shaft: &shaft {cylinder: [0.018, 1.8], at: [0.4, 0, 0], rotate: [0, 0, 90], mass: 1.1}}
  glaive:
    extends: hand_weapon
    stats: {damage: 42, fire_rate: 0.8, blade_length: 0.8, range: inherited + 1.2}
    points:
      blade: {at: [1.3, 0, 0]}
    shape:
      shaft: *shaft
      blade: {hull: *flat_blade, at: [1.3, 0, 0], mass: 0.8, point: blade, if: wear < 1}

# The other way to merge: two items become one. The glaive is worth what both were, and keeps
# the sword's wear and blade. It has no pommel, so a damper is handed back.
recipes:
  glaive: {inputs: {sword: 1, pole: 1}, makes: glaive}
