# A blast shatters a stone pillar, and time slows down as it does.
#
#   simkiln bake explosion.yaml -o explosion.glb
simkiln:
  parent_config: studio
  simulation_time: 1.1
  time_scale:
    keyframes:
    - {time: 0.15, value: 1}
    - {time: 0.2, value: 0.25}
    - {time: 0.3, value: 0.25}
    - {time: 0.5, value: 1}
  camera_position: [1.8, -3.9, 1.9]
  camera_target: [0, 0, 0.6]

  pillar:
    type: geometry
    subtype: cube
    size: [0.4, 0.4, 1.3]
    physics: collision    # the shards at its bottom stay in place
    density: 2300
    color: sienna
    fracture: {pieces: 22, strength: 1e5, interior: {color: wheat}}
    transform_operators: [{translate: [0, 0, 0.65]}]

  blast:
    type: field
    subtype: explosion
    time: 0.2
    strength: 3.6    # m/s at its origin
    radius: 2
    falloff: linear
    turbulence: 0.6
    turbulence_scale: 0.3
    transform_operators: [{translate: [0, 0, 0.45]}]
