# For force-conditioned video: one of three things is poked at a drawn point of its surface. `forces.npz` has that
# point and the direction in the image, and `states.npz` the impulse. One twin is poked twice as hard, and one not at all.
#
#   simkiln bake pokes.yaml -o pokes --variants 1000 --format npz,forces,captions,mp4
simkiln:
  parent_config: studio
  variants: 4
  outputs: [npz, forces, captions]
  simulation_time: 2
  rolling_friction: 0.02
  screen_width: 384
  screen_height: 256
  camera_position: [0, -2.2, 1.5]
  camera_target: [0, 0, 0.1]

  outcomes:
    knocked: {touch: [object_0, object]}
  twins:
    harder: {gain: 2}
    left_alone: {poke: null}

  floor: {type: geometry, subtype: plane, physics: collision, size: 30, pattern: wood, texture_scale: 15, tracked: false}

  object:
    count: 3
    type: geometry
    subtype: {distribution_type: set, values: [cube, cylinder, sphere]}
    physics: rigidbody
    mass: 1
    color: {distribution_type: set, values: [red, royalblue, seagreen, gold, white]}
    placement: {region: [[-0.6, -0.4, 0], [0.6, 0.4, 1]], rest_on: floor}
    transform_operators:
    - scale: 0.25

  gain: 1
  newtons: {distribution_type: range, start: 12, end: 25}
  angle: {distribution_type: range, start: 0, end: 6.283}
  poke:
    type: force
    target: object_0
    at: surface
    space: world
    animation:
      force:
        interpolation: step
        keyframes:
        - {time: 0, value: [0, 0, 0]}
        - time: 0.3
          value: ["$[/gain] * $[/newtons] * cos($[/angle])", "$[/gain] * $[/newtons] * sin($[/angle])", 0]
        - {time: 0.4, value: [0, 0, 0]}
