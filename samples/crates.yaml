# Crates of light and heavy wood drop onto an irregular sea, and ride it.
#
#   simkiln bake crates.yaml -o crates.glb
simkiln:
  parent_config: studio
  floor: null
  simulation_time: 3
  camera_position: [0.3, -4.8, 2.3]
  camera_target: [0.1, 0, 0.2]

  sea:
    type: water
    size: [10, 6]
    cells: 40
    current: [0.15, 0, 0]
    waves: {height: 0.3, length: 4, direction: -20, number: 4}

  crate:
    count: 5
    type: geometry
    subtype: cube
    size: [0.8, 0.6, 0.5]
    physics: rigidbody
    density: {distribution_type: range, start: 200, end: 650}
    pattern: wood
    placement: {region: [[-2, -1.3, 0.3], [1.6, 1.3, 1.5]]}
