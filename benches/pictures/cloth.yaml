# A sheet over a ball and one over a block, under a sun and an even sky.
simkiln:
  simulation_time: 1.5
  screen_width: 256
  screen_height: 256
  render: {frames: last, bounces: 4}
  sky: {type: light, subtype: dome, intensity: 400}
  sun: {type: light, subtype: distant, transform_operators: [rotateZ: -40, rotateX: 50]}
  camera: {type: camera, look_at: [0, 0, 0.3], transform_operators: [translate: [0.9, -3, 2.2]]}
  floor: {type: geometry, subtype: plane, physics: collision, size: 30, color: [0.5, 0.5, 0.5]}
  ball: {type: geometry, subtype: sphere, physics: collision, transform_operators: [translate: [-0.9, 0.3, 0.5]]}
  block: {type: geometry, subtype: cube, size: 0.7, physics: collision, transform_operators: [translate: [1, 0, 0.35]]}
  cotton: {type: softbody, preset: cotton, size: [2, 2, 0], cells: [48, 48], color: steelblue, roughness: 0.9,
    transform_operators: [translate: [-0.9, 0.3, 1.1]]}
  silk: {type: softbody, preset: silk, size: [1.5, 1.5, 0], cells: [40, 40], color: goldenrod, roughness: 0.4,
    transform_operators: [translate: [1, 0, 0.8], rotateZ: 25]}
