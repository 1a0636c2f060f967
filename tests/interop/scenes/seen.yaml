# Every kind of thing, before a moving camera and an upright one.
parent_config: studio
simulation_time: 0.8
camera: null
floor: {type: geometry, subtype: plane, physics: collision, size: 6, tracked: false, color: [0.4, 0.4, 0.4]}
wide:
  type: camera
  camera_parameters: {screen_width: 320, screen_height: 200}
  look_at: [0, 0, 0.4]
  animation:
    translate: {keyframes: [{time: 0, value: [2, -3, 2.5]}, {time: 0.8, value: [-1, -3.5, 2.2]}]}
tall:
  type: camera
  camera_parameters: {screen_width: 180, screen_height: 260, focal_length: 45}
  look_at: [0, 0, 0]
  transform_operators: [translate: [1, 0.5, 4.5]]
solid:
  count: 3
  type: geometry
  subtype: {distribution_type: set, values: [cube, torus, sphere], index: "$[index]"}
  physics: rigidbody
  color: {distribution_type: color}
  transform_operators:
  - translate: ["$[index] - 1", -0.7, 0.7]
  - orient: {distribution_type: rotation}
  - scale: 0.6
sign: {type: geometry, subtype: cube, size: [0.7, 0.7, 0.2], texture_path: letter.png, transform_operators: [translate: [-1, 0.7, 0.1]]}
sheet: {type: softbody, kind: cloth, size: [1, 1, 0], cells: 8, pinned: [0, 8, 72], color: teal, transform_operators: [translate: [0.3, 0.7, 0.8]]}
line: {type: softbody, kind: rope, a: [1.1, -0.3, 1.2], b: [1.1, 0.6, 1.2], particles: 10, pinned: [0], particle_radius: 0.03}
hail: {type: particles, number: 20, radius: 0.05, ground: true, position: ["0.1 * i - 1", -1.3, "0.5 + 0.05 * i"], color: white}
