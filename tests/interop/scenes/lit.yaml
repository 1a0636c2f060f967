# Every kind of light and finish, seen through a lens that is off centre and has pixels that are not square.
simkiln:
  simulation_time: 0.1
  render: {frames: 0, quality: high, samples: 1024, denoise: false}
  day: {type: light, subtype: sky, intensity: 500, elevation: 35, azimuth: 100, transform_operators: [rotateZ: 30]}
  panel: {type: light, subtype: rect, width: 2, height: 0.5, intensity: 300, look_at: [-2, 0, 0],
    transform_operators: [translate: [-3, -2, 3]]}
  ring: {type: light, subtype: disk, radius: 0.5, intensity: 300, color: orange, transform_operators: [translate: [2, 0, 3]]}
  beam: {type: light, subtype: spot, cone_angle: 50, intensity: 500, transform_operators: [translate: [0, -2, 3]]}
  bulb: {type: light, subtype: sphere, radius: 0.3, intensity: 100, transform_operators: [translate: [0, 2, 2]]}
  floor: {type: geometry, subtype: plane, size: 12, pattern: tiles, texture_scale: 3}
  glass: {type: geometry, subtype: sphere, transmission: 1, roughness: 0.4, transform_operators: [translate: [-2, 0, 0.6]]}
  lacquer: {type: geometry, subtype: cube, color: teal, clearcoat: 1, transform_operators: [translate: [2, 0, 0.5]]}
  glow: {type: geometry, subtype: cone, emission: [2, 1, 0.5], transform_operators: [translate: [0, 1, 0.5]]}
  veil: {type: geometry, subtype: cylinder, opacity: 0.5, transform_operators: [translate: [0, -1.5, 0.6]]}
  camera:
    type: camera
    look_at: [0, 0, 0.5]
    camera_parameters: {screen_width: 96, screen_height: 64, fx: 80, fy: 95, cx: 43, cy: 35}
    transform_operators: [translate: [1, -7, 2.5]]
