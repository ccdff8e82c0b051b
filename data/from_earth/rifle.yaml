items:
  rifle:
    label: Survey rifle
    tags: [weapon]
    stats:
      damage: 24
      damage_types: [pierce]
      ammo: bolt
      fire_mode: single
      fire_rate: 4
      magazine: 12
      reload_time: 2
      aim_cone: 3
      range: 60
      energy_cost: 0.02
      effects: [muzzle_flash]
      value: 120
    mounts: {hand: {at: [-0.1, -0.08, 0]}}
    points:
      barrel: {at: [0.25, 0, 0], default: plain_barrel, required: true}
      rail: {at: [-0.05, 0.05, 0], count: 2, step: [0.2, 0, 0], accepts: [optic, lamp]}
      receiver: {at: [0, 0, 0.03]}
      cell: {at: [0.08, -0.05, 0], default: power_cell, required: true}
    modifiers:
      aim_cone: {multiply: 0.5, to: self, if: aiming}
      # A parent that changes its child: lamps take the colour of the muzzle flash.
      light_color: {set: muzzle_color, to: children, only: [lamp]}
    mass: 3.2                       # shared by volume among the pieces that claim none
    shape:
      receiver: {box: [0.42, 0.09, 0.06], at: [0.04, -0.005, 0], mass: 1.7}
      rail: {box: [0.34, 0.01, 0.024], at: [0.05, 0.045, 0]}
      stock:
        hull: [[-0.17, 0.03, -0.02], [-0.17, -0.04, -0.02], [-0.46, 0.01, -0.02], [-0.46, -0.12, -0.02],
               [-0.17, 0.03, 0.02], [-0.17, -0.04, 0.02], [-0.46, 0.01, 0.02], [-0.46, -0.12, 0.02]]
      butt: {box: [0.02, 0.15, 0.048], at: [-0.47, -0.055, 0]}
      grip: {box: [0.045, 0.13, 0.034], at: [-0.11, -0.1, 0], rotate: [0, 0, -18]}
      trigger: {box: [0.008, 0.035, 0.008], at: [-0.045, -0.065, 0], rotate: [0, 0, 15]}
      # A barrel that `replaces` takes this piece away.
      barrel_shroud: {box: [0.22, 0.06, 0.05], at: [0.36, -0.005, 0], point: barrel}

  # Barrels. Each has a point of its own, so parts nest.
  barrel:
    abstract: true
    mounts: [barrel]
    points: {muzzle: {at: [0.4, 0, 0]}}
    shape: {tube: {rotate: [0, 0, 90]}}         # along X; each barrel adds the sizes
  plain_barrel:
    extends: barrel
    stats: {value: 10}
    mass: 0.6
    shape: {tube: {cylinder: [0.013, 0.4], at: [0.2, 0, 0]}}
  short_barrel:
    extends: barrel
    stats: {value: 15}
    points: {muzzle: {at: [0.2, 0, 0]}}
    modifiers:
      ammo: {set: slug}
      damage_types: {set: [blunt]}
      aim_cone: {add: 2}
      range: {divide: 2}
      reload_time: {percent: -25}
    mounts: {barrel: {replaces: true}}
    mass: 0.45
    shape: {tube: {cylinder: [0.02, 0.2], at: [0.1, 0, 0]}}
  coil_barrel:
    extends: barrel
    label: Coil barrel
    stats: {value: 60}
    points: {muzzle: {at: [0.55, 0, 0]}}
    modifiers:
      damage: {add: 6}
      damage_types: {add: [shock]}
      ammo: {set: plasma}
      fire_rate: {multiply: 0.75}
      fire_delay: {add: 0.2}
      energy_cost: {multiply: 2}
      muzzle_color: {set: "#60a0ff"}
      effects: {add: [crackle]}
    mounts: {barrel: {replaces: true}}
    mass: 1.4
    shape:
      tube: {cylinder: [0.015, 0.55], at: [0.275, 0, 0]}
      coil1: {cylinder: [0.04, 0.09], at: [0.075, 0, 0], rotate: [0, 0, 90]}
      coil2: {cylinder: [0.034, 0.07], at: [0.2, 0, 0], rotate: [0, 0, 90]}
      coil3: {cylinder: [0.028, 0.05], at: [0.305, 0, 0], rotate: [0, 0, 90]}

  suppressor:
    stats: {value: 25}
    modifiers:
      effects: {subtract: [muzzle_flash]}
      damage: {percent: -10}
    mass: 0.3
    model: models/suppressor.gltf   # gives its mount and its pieces

  scope:
    tags: [optic]
    unique: true
    stats: {value: 40}
    mounts: {rail: {at: [0, -0.03, 0]}}
    modifiers:
      damage: {percent: 20, if: aiming}
      aim_cone: {subtract: 1}
      zoom: {multiply: 4}
    mass: 0.45
    shape:
      foot: {box: [0.07, 0.03, 0.022], at: [0, -0.015, 0]}
      tube: {cylinder: [0.016, 0.16], at: [0, 0.012, 0], rotate: [0, 0, 90]}
      eyepiece: {cylinder: [0.021, 0.04], at: [-0.1, 0.012, 0], rotate: [0, 0, 90]}
      objective: {cylinder: [0.027, 0.06], at: [0.11, 0.012, 0], rotate: [0, 0, 90]}

  lamp:
    stats: {effects: [glow], value: 8}
    mounts: {rail: {at: [0, -0.02, 0]}}
    modifiers:
      energy: {subtract: 0.1, if: switched_on}
    mass: 0.12
    shape:
      body: {box: [0.06, 0.035, 0.026], at: [0.01, -0.0025, 0]}
      lens: {cylinder: [0.02, 0.025], at: [0.0525, 0, 0], rotate: [0, 0, 90]}

  auto_trigger:
    stats: {value: 30}
    mounts: [receiver]
    modifiers:
      fire_mode: {set: automatic}
      fire_rate: {multiply: 2}
      aim_cone: {percent: 50}
    # It lies wholly inside the receiver, so it adds mass and no piece.
    mass: 0.08
    shape: {sear: {box: [0.06, 0.03, 0.02], at: [-0.04, -0.02, -0.03]}}

  overcharger:
    description: Hits harder at both ends.
    stats: {value: 45}
    mounts: [receiver]
    conflicts: [suppressor]
    requires: [host.energy >= 1]
    modifiers:
      damage: {percent: 50}
      damage_types: {add: [radiation]}
      user_damage: {add: 3}
    mass: 0.35
    shape: {flask: {capsule: [0.018, 0.1], at: [0, 0, 0.012], rotate: [0, 0, 90]}}

  # A cell gives its host whatever charge this copy holds.
  power_cell:
    stats: {charge: 1, value: 12}
    mounts: {cell: {at: [0, 0.04, 0]}}
    modifiers:
      energy: {add: charge}
    mass: 0.25
    shape: {case: {box: [0.07, 0.1, 0.036], at: [0, -0.01, 0]}}
  salvaged_cell:
    extends: power_cell
    rolls: {charge: [0.5, 2.5]}
