# Parts in a bin, under a rect light and a disk light.
simkiln:
  simulation_time: 1.5
  screen_width: 256
  screen_height: 256
  render: {frames: last, bounces: 4}
  key: {type: light, subtype: rect, width: 0.5, height: 0.3, intensity: 60, look_at: [0, 0, 0],
    transform_operators: [translate: [0.3, 0.1, 0.8]]}
  fill: {type: light, subtype: disk, radius: 0.15, intensity: 25, color: [1, 0.8, 0.6], look_at: [0, 0, 0],
    transform_operators: [translate: [-0.4, -0.3, 0.6]]}
  camera: {type: camera, look_at: [0, 0, 0.03], transform_operators: [translate: [0.05, -0.2, 0.5]]}
  floor: {type: geometry, subtype: plane, physics: collision, size: 4}
  bin:
    type: geometry
    subtype: compound
    physics: collision
    color: steelblue
    parts:
      base: {subtype: cube, size: [0.4, 0.3, 0.01], transform_operators: [translate: [0, 0, 0.005]]}
      left: {subtype: cube, size: [0.01, 0.31, 0.15], transform_operators: [translate: [-0.205, 0, 0.075]]}
      right: {subtype: cube, size: [0.01, 0.31, 0.15], transform_operators: [translate: [0.205, 0, 0.075]]}
      front: {subtype: cube, size: [0.4, 0.01, 0.15], transform_operators: [translate: [0, -0.155, 0.075]]}
      back: {subtype: cube, size: [0.4, 0.01, 0.15], transform_operators: [translate: [0, 0.155, 0.075]]}
  part:
    count: 24
    type: geometry
    subtype: {distribution_type: set, values: [cube, cylinder, torus, cone, sphere]}
    physics: rigidbody
    metallic: {distribution_type: set, values: [0, 1]}
    roughness: {distribution_type: range, start: 0.3, end: 0.6}
    color: {distribution_type: color, saturation: 0.5, value: 0.8}
    placement: {region: [[-0.17, -0.12, 0.02], [0.17, 0.12, 0.5]]}
    transform_operators: [scale: 0.06]
