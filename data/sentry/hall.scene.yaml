# tenon play data/sentry sentry+wide_lens --scene data/sentry/hall.scene.yaml
gravity: [0, 0, 0]
bodies:
  wall: {box: [0.4, 2, 2.4], at: [5, 1, -1]}
  pillar: {cylinder: [0.4, 2], at: [3.5, 1, 1.8]}
  turtle: {box: [0.6, 1.6, 0.6], at: [7, 0.8, -8], tags: [intruder], mass: 80, velocity: [0, 0, 3]}
holder: {at: [0, 1, 0], forward: [1, 0, 0]}
