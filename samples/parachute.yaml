# A parachute carries a crate down on four lines.
#
#   simkiln bake parachute.yaml -o parachute.glb
simkiln:
  parent_config: studio
  simulation_time: 3
  screen_width: 600
  screen_height: 720
  camera_position: [4, -6, 6]
  camera_target: line

  crate:
    type: geometry
    subtype: cube
    physics: rigidbody
    size: 0.5
    mass: 2
    color: peru
    transform_operators: [{translate: [0, 0, 8.75]}]

  canopy:
    type: softbody
    preset: silk
    size: [3, 3, 0]
    cells: 16
    aero: {drag: 1.5, lift: 1.5}
    color: orangered
    transform_operators: [{translate: [0, 0, 11]}]

  line:
    count: 4
    type: softbody
    preset: rope
    particles: 10
    particle_radius: 0.012
    a: [0.25, 0.25, 0.02]
    b: [1.5, 1.5, 2]
    mask: [1]    # the lines meet nothing, so they do not rub on what they are tied to
    attach:
    - {to: crate, particles: 0}
    - {to: canopy, particles: -1}
    color: white
    transform_operators:
    - translate: [0, 0, 9]
    - rotateZ: 90 * $[../index]

  drift:
    type: wind
    velocity: [0.7, 0, 0]
    turbulence: 0.4
