# An iron ball breaks through a painted concrete wall, and the rest of the wall stands.
#
#   simkiln bake wall.yaml -o wall.glb
simkiln:
  parent_config: studio
  camera_position: [5, -4, 2]
  camera_target: [0, 0.6, 0.9]
  simulation_time: 2

  wall:
    type: geometry
    subtype: cube
    size: [3.5, 0.2, 2.2]
    physics: collision    # the shards at its bottom stay in place
    density: 2300
    color: "#b5543c"
    fracture: {pieces: 150, strength: 3e6, pattern: impact, interior: {color: "#d8cfc0"}}
    transform_operators:
    - translate: [0, 0, 1.1]

  ball:
    type: geometry
    subtype: sphere
    radius: 0.22
    physics: rigidbody
    density: 7800
    color: "#30343a"
    initial_velocity: [0, 9, 1.5]
    transform_operators:
    - translate: [{distribution_type: range, start: -0.6, end: 0.6}, -3, 1.3]
