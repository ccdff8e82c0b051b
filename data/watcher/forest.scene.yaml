# tenon play data/watcher watcher --scene data/watcher/forest.scene.yaml --seconds 12
gravity: [0, 0, 0]
bodies:
  fence: {box: [16, 4, 12], at: [0, 1, 0], inward: true}
  oak: {cylinder: [0.7, 4], at: [1, 1, -2]}
  pine: {cylinder: [0.5, 4], at: [-2, 1, 1.5]}
  player: {box: [0.6, 1.8, 0.6], at: [-9, 1, -4], mass: 70, velocity: [4, 0, 0]}
holder: {at: [5, 1, 4]}
events:
  # The player walks in through the fence, stands, and looks at the watcher.
  - {time: 1.5, move: player, velocity: [0, 0, 0], forward: [1, 0, 1]}
  - {time: 3, send: pages_found}
  # Running does not help until the fence is gone.
  - {time: 7, move: player, velocity: [0, 0, -2], forward: [0, 0, -1]}
  - {time: 10, send: banish}
  - {time: 10, remove: fence}
  - {time: 10, move: player, velocity: [0, 0, -2]}
  - {time: 11, move: player, velocity: [0, 0, 0]}
