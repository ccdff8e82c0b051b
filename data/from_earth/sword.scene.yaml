# tenon play data sword+long_blade+wear=0.97 --scene data/from_earth/sword.scene.yaml
events:
  - {time: 0.5, send: strike}
  - {time: 1.5, send: strike}
  - {time: 2.5, send: strike}
  - {time: 3.5, send: strike}
