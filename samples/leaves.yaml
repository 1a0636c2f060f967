# Leaves fall through a light breeze. The air turns each across its path, so that it flutters or tumbles.
#
#   simkiln bake leaves.yaml -o leaves.glb
simkiln:
  parent_config: studio
  simulation_time: 2.3
  camera_position: [0.2, -2.8, 1.1]
  camera_target: [0, 0, 0.52]

  leaf:
    count: 16
    type: geometry
    subtype: cylinder
    radius: 0.07
    height: 0.002
    physics: rigidbody
    mass: {distribution_type: range, start: 0.0004, end: 0.001}
    aero: {}
    color: {distribution_type: set, values: [darkorange, firebrick, goldenrod, olivedrab]}
    placement: {region: [[-0.9, -0.2, 0.7], [0.3, 0.5, 1.25]]}

  breeze: {type: wind, velocity: [0.3, 0, 0], turbulence: 0.6, turbulence_scale: 0.8}
