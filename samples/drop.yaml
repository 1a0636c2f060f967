# A few shapes fall on a floor.
#
#   simkiln bake drop.yaml -o drop.glb
#   simkiln bake drop.yaml --seed 7 -o another.glb
simkiln:
  parent_config: studio    # a floor, lights and a camera
  camera_position: [4.4, -5.4, 3]
  camera_target: [0.4, 0, 0.75]
  simulation_time: 4
  rolling_friction: 0.15    # so that what is round stops
  spinning_friction: 0.05

  shape:
    count: 12
    type: geometry
    subtype: {distribution_type: set, values: [cube, sphere, cylinder, cone, capsule, torus]}
    physics: rigidbody
    restitution: 0.5
    color: {distribution_type: set, values: [tomato, gold, teal, royalblue, orchid, orange]}
    placement:
      region: [[-1.2, -1.2, 0.6], [1.2, 1.2, 2.5]]
    transform_operators:
    - scale: {distribution_type: range, start: 0.4, end: 0.7}
