# A balloon tugs at its rope in a breeze.
#
#   simkiln bake balloon.yaml -o balloon.glb
simkiln:
  parent_config: studio
  simulation_time: 3
  camera_position: [0.8, -4, 1.3]
  camera_target: [0.2, 0, 1]

  weight:
    type: geometry
    subtype: cube
    physics: rigidbody
    size: 0.15
    color: dimgray
    transform_operators: [{translate: [0, 0, 0.075]}]

  balloon:
    type: softbody
    preset: balloon
    radius: 0.25
    subdivisions: 2
    gravity_scale: -1.5    # buoyancy
    color: red
    transform_operators:
    - translate: [-1, 0, 0.9]
    - scale: [1, 1, 1.2]

  rope:
    type: softbody
    preset: rope
    a: [0, 0, 0.16]
    b: [-1, 0, 0.6]
    mass: 0.02
    particle_radius: 0.006
    attach:
    - {to: weight, particles: 0}
    - {to: balloon, particles: -1}
    color: saddlebrown

  breeze:
    type: wind
    velocity: [2, 0, 0]
    turbulence: 0.6
