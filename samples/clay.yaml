# A steel ball dents a block of clay, and is lifted to show the dent.
#
#   simkiln bake clay.yaml -o clay.glb
simkiln:
  parent_config: studio
  simulation_time: 1.2
  camera_position: [0.6, -1.1, 0.9]
  camera_target: [0, 0, 0.15]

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
    initial_velocity: [0, 0, -2]
    color: silver
    roughness: 0.3
    transform_operators: [{translate: [0, 0, 0.6]}]

  lift:
    type: force
    target: ball
    force: [0, 0, 195]    # it weighs 164 N
    animation:
      enabled:
        keyframes: [{time: 0, value: false}, {time: 0.65, value: true}]
