# tenon play data/magnets magnet_gloves --scene data/magnets/cave.scene.yaml
bodies:
  floor: {box: [16, 0.4, 10], at: [7, -0.2, 0]}
  crate: {box: [1, 1, 1], at: [5, 0.5, 2.5], mass: 20, tags: [whalium]}
  barrel: {cylinder: [0.4, 1], at: [3, 0.5, 2], mass: 20}
  gate: {box: [8, 2, 0.3], at: [11, 1, -2], mass: 30, slides: [1, 0, 0], tags: [whalium, bulky]}
holder: {at: [0, 1.5, 0], forward: [4, 3, 0]}
events:
  - {time: 0, send: aim, with: {which: pull}}
  - {time: 0.2, send: throw, with: {which: pull}}
  - {time: 1.1, send: manifest, with: {which: pull}}
  - {time: 2.5, move: holder, forward: [4, 3, 2]}
  - {time: 2.5, send: throw, with: {which: push}}
  - {time: 3, send: swap}
  - {time: 4.5, send: recall, with: {which: pull}}
  - {time: 4.5, send: recall, with: {which: push}}
