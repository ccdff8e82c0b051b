# tenon play data/boss mutagen_cannon --scene data/boss/arena.scene.yaml --seed 7
bodies:
  floor: {box: [11, 0.4, 4], at: [4.5, -0.2, 0]}
  wall: {box: [0.4, 8, 4], at: [10.2, 4, 0]}
  turtle: {capsule: [0.4, 0.8], at: [6, 0.8, 0]}
holder: {at: [0, 2, 0]}
events:
  - {time: 0, send: rain, with: {left: [1, 8, 0], right: [9, 8, 0]}}
  - {time: 3, send: sweep, with: {downward: true}}
  - {time: 3.5, send: charged}
