stacks:
  plates: [1, 0.5]                  # a second plate counts half

items:
  # What sits in an `equip` point stays an object of its own.
  explorer:
    extends: melee                  # with fists
    stats: {health: 100, damage: 8, damage_types: [blunt], fire_rate: 2}
    points:
      hand: {at: [0.35, 1.1, 0.2], equip: true}
      torso: {at: [0, 1.3, 0], equip: true}
      face: {at: [0.1, 1.65, 0], equip: true}
    mass: 75
    shape:
      head: {sphere: 0.11, at: [0, 1.65, 0]}
      trunk: {box: [0.22, 0.62, 0.36], at: [0, 1.21, 0]}
      left_arm: {capsule: [0.05, 0.55], at: [0, 1.18, -0.24]}
      right_arm: {capsule: [0.05, 0.48], at: [0.17, 1.28, 0.23], rotate: [0, 0, 44]}
      left_leg: {capsule: [0.075, 0.8], at: [0, 0.475, -0.1]}
      right_leg: {capsule: [0.075, 0.8], at: [0, 0.475, 0.1]}

  armour:
    label: Carapace armour
    stats:
      shielding: 0.25
      wear_rate: 0.005
      energy_cost: max(spawn_beams_energy, wearable_melee_energy)
      effects: [beams]              # runs once a part has given it some
      value: 90
    mounts: [torso]
    points:
      merge01: {at: [0.16, 0.1, 0]}                 # where .qc items attach
      plate: {at: [0, 0.25, -0.22], count: 2, step: [0, 0, 0.44]}
      lining: {at: [0, 0, 0]}
      cell: {at: [-0.18, 0, 0], default: power_cell}
    active: wear < 1
    modifiers:
      energy: {subtract: energy_spent, to: self}
      shielding: {add: shielding * (1 - wear), to: wearer}
      neutralizes:
        - {add: neutralizes, to: wearer}
        - {add: [shock], to: wearer, if: neutralize_shock_damage}
      # These reach the wearer's fists and any hand weapon.
      damage: {multiply: wearable_melee, to: all, only: [melee], if: worn}
      damage_types: {add: [shock], to: all, only: [melee], if: worn and shock_damage}
    mass: 9
    shape:
      chest: {box: [0.04, 0.44, 0.38], at: [0.14, 0, 0]}
      back: {box: [0.04, 0.48, 0.38], at: [-0.14, -0.02, 0]}
      left_strap: {box: [0.32, 0.03, 0.1], at: [0, 0.235, -0.17]}
      right_strap: {box: [0.32, 0.03, 0.1], at: [0, 0.235, 0.17]}

  shoulder_plate:
    stats: {value: 18}
    mounts: [plate]
    modifiers:
      shielding: {add: 0.1, stack: plates}
    mass: 0.8
    shape:
      dome:
        hull: [[-0.1, 0, -0.07], [0.1, 0, -0.07], [-0.1, 0, 0.07], [0.1, 0, 0.07],
               [-0.05, 0.04, -0.04], [0.05, 0.04, -0.04], [-0.05, 0.04, 0.04], [0.05, 0.04, 0.04]]

  heat_lining:
    stats: {value: 30}
    mounts: [lining]
    modifiers:
      neutralizes: {add: [burn]}
      shielding: {subtract: 0.05}
    mass: 0.6                       # with no pieces: a point mass
