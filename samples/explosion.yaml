# A blast goes off inside a ring of bricks, and time slows down as it does.
#
#   simkiln bake explosion.yaml -o explosion.glb
simkiln:
  parent_config: studio
  simulation_time: 1.7
  time_scale:
    keyframes:
    - {time: 0.15, value: 1}
    - {time: 0.2, value: 0.2}
    - {time: 0.35, value: 0.2}
    - {time: 0.6, value: 1}
  camera_position: [2.5, -5, 2.2]
  camera_target: [0, 0, 0.5]

  brick:
    count: 14
    type: geometry
    subtype: cube
    size: [0.2, 0.1, 0.4]
    physics: rigidbody
    density: 1800
    color: {distribution_type: set, values: [firebrick, sienna, peru]}
    placement:
      curve: [[0.6, 0, 0], [0, 0.6, 0], [-0.6, 0, 0], [0, -0.6, 0]]
      closed: true
      rest_on: floor

  grit:
    type: particles
    number: 60
    radius: 0.02
    mass: 0.2
    color: dimgray
    aero: {}
    position: ["0.6 * random() - 0.3", "0.6 * random() - 0.3", 0.02]

  blast:
    type: field
    subtype: explosion
    time: 0.2
    mode: pressure
    strength: 1100
    radius: 2.5
    falloff: linear
    turbulence: 0.6
    turbulence_scale: 0.3
    transform_operators: [{translate: [0, 0, -0.5]}]
