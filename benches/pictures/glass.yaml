# Clear, tinted and frosted glass before two coloured blocks, under a large light and an even sky.
simkiln:
  simulation_time: 0
  screen_width: 256
  screen_height: 256
  render: {bounces: 8}
  sky: {type: light, subtype: dome, intensity: 400}
  key: {type: light, subtype: rect, width: 3, height: 3, intensity: 1500, look_at: [0, 0, 0],
    transform_operators: [translate: [-2.5, 1, 4]]}
  camera: {type: camera, look_at: [0, 0.2, 0.4], transform_operators: [translate: [0.6, -3.8, 1.9]]}
  floor: {type: geometry, subtype: plane, size: 30, color: [0.5, 0.5, 0.5]}
  ball: {type: geometry, subtype: sphere, transmission: 1, transform_operators: [translate: [-1.1, 0, 0.501]]}
  block: {type: geometry, subtype: cube, size: 0.8, transmission: 1, color: [0.6, 0.9, 0.7],
    transform_operators: [translate: [0.1, -0.4, 0.401], rotateZ: 35]}
  frosted: {type: geometry, subtype: cylinder, radius: 0.35, transmission: 1, roughness: 0.3,
    transform_operators: [translate: [1.2, 0.1, 0.501]]}
  red: {type: geometry, subtype: cube, color: firebrick, transform_operators: [translate: [-0.9, 1.6, 0.5]]}
  blue: {type: geometry, subtype: cube, color: royalblue, transform_operators: [translate: [0.8, 1.7, 0.5]]}
