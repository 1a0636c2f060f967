# A ball tears through a sheet that is held all round.
#
#   simkiln bake tear.yaml -o tear.glb
simkiln:
  parent_config: studio
  simulation_time: 1
  camera_position: [3, -3.3, 1.4]
  camera_target: [0, -0.6, 0.7]

  sheet:
    type: softbody
    preset: cotton
    size: [1.6, 0, 1.6]
    cells: 28
    tear_strain: 0.2
    pin_region:
    - [[-0.8, 0, -0.8], [-0.8, 0, 0.8]]
    - [[0.8, 0, -0.8], [0.8, 0, 0.8]]
    - [[-0.8, 0, -0.8], [0.8, 0, -0.8]]
    - [[-0.8, 0, 0.8], [0.8, 0, 0.8]]
    color: steelblue
    transform_operators: [{translate: [0, 0, 0.86]}]

  frame:    # only drawn
    count: 4
    type: geometry
    subtype: cube
    size: [1.66, 0.06, 0.06]
    color: saddlebrown
    tracked: false
    transform_operators: [{translate: [0, 0, 0.86]}, {rotateY: "90 * $[../index]"}, {translate_local: [0.03, 0, 0.83]}]

  ball:
    type: geometry
    subtype: sphere
    physics: rigidbody
    radius: 0.18
    mass: 15
    rolling_friction: 0.05
    initial_velocity: [{distribution_type: range, start: -0.5, end: 0.5}, -5, 2]
    color: darkorange
    transform_operators: [{translate: [0, 1.8, 0.86]}]
