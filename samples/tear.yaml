# A ball tears through a sheet that is held all round.
#
#   simkiln bake tear.yaml -o tear.glb
simkiln:
  parent_config: studio
  simulation_time: 1.5
  camera_position: [2.8, -3.4, 1.8]
  camera_target: [0, 0, 1.1]

  sheet:
    type: softbody
    preset: cotton
    size: [1.6, 0, 1.6]
    cells: 28
    tear_strain: 0.3
    pin_region:
    - [[-0.8, 0, -0.8], [-0.8, 0, 0.8]]
    - [[0.8, 0, -0.8], [0.8, 0, 0.8]]
    - [[-0.8, 0, -0.8], [0.8, 0, -0.8]]
    - [[-0.8, 0, 0.8], [0.8, 0, 0.8]]
    color: khaki
    transform_operators: [{translate: [0, 0, 1.1]}]

  ball:
    type: geometry
    subtype: sphere
    physics: rigidbody
    radius: 0.18
    mass: 15
    rolling_friction: 0.05
    initial_velocity: [{distribution_type: range, start: -0.5, end: 0.5}, -5, 2]
    color: firebrick
    transform_operators: [{translate: [0, 1.8, 1.1]}]
