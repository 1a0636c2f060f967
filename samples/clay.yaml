# A steel ball dents a block of clay, and is lifted to show the dent.
#
#   simkiln bake clay.yaml -o clay.glb
simkiln:
  parent_config: studio
  simulation_time: 0.95
  camera_position: [0.58, -1.05, 0.78]
  camera_target: [0, 0, 0.21]

  # A low sun shades the dent.
  sun: {type: light, subtype: distant, intensity: 1300, transform_operators: [rotateZ: -60, rotateX: 65]}

  block:
    type: softbody
    preset: clay
    half_extents: [0.2, 0.2, 0.08]
    cells: [10, 10, 3]
    color: sienna
    transform_operators: [{translate: [0, 0, 0.083]}]

  ball:
    type: geometry
    subtype: sphere
    physics: rigidbody
    radius: 0.08
    density: 7800
    initial_velocity: [0, 0, -2.7]
    color: silver
    metallic: 1
    roughness: 0.3
    transform_operators: [{translate: [0, 0, 0.43]}]

  lift:
    type: force
    target: ball
    force: [0, 0, 195]    # it weighs 164 N
    animation:
      enabled:
        keyframes: [{time: 0, value: false}, {time: 0.5, value: true}]
