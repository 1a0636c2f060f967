# A motor turns a crane, whose ball hangs on a chain and swings through a wall.
#
#   simkiln bake wrecking_ball.yaml -o wrecking_ball.glb
simkiln:
  parent_config: studio
  camera_position: [7.5, -4.5, 3.2]
  camera_target: [-0.3, -1.2, 1.2]
  simulation_time: 3.6

  mast:    # only drawn
    type: geometry
    subtype: cube
    size: [0.16, 0.16, 2.92]
    color: gold
    transform_operators:
    - translate: [0, 0, 1.46]

  jib:
    type: geometry
    subtype: cube
    size: [2.4, 0.15, 0.15]
    physics: rigidbody
    color: gold
    transform_operators:
    - translate: [0.8, 0, 3]

  slew:
    type: joint
    subtype: revolute
    body0: jib
    anchor: [0, 0, 3]
    animation:
      position:
        keyframes:
        - {time: 0, value: 0}
        - {time: 3, value: -150}

  link:
    type: geometry
    subtype: capsule
    count: 8
    radius: 0.04
    height: 0.2
    physics: rigidbody
    density: 7800
    color: slategray
    transform_operators:
    - translate: [1.9, 0, "2.8 - $[../index] * 0.25"]

  hook: {type: joint, subtype: spherical, body0: jib, body1: link_0, anchor: [1.9, 0, 2.925]}

  pin:
    type: joint
    subtype: spherical
    count: 7
    next: $[index] + 1
    body0: link_$[index]
    body1: link_$[next]
    anchor: [1.9, 0, "2.675 - $[index] * 0.25"]

  ball:
    type: geometry
    subtype: sphere
    radius: 0.3
    physics: rigidbody
    mass: 500
    color: firebrick
    transform_operators:
    - translate: [1.9, 0, 0.625]

  shackle: {type: joint, subtype: spherical, body0: link_7, body1: ball, anchor: [1.9, 0, 0.925]}

  wall:
    type: geometry
    subtype: pyramid
    physics: rigidbody
    pyramid_size: 6
    box_size: 0.35
    density: 300
    color: {distribution_type: color, hue: [0.5, 0.65], saturation: 0.6, value: 0.8}
    transform_operators:
    - translate: [0, -2.6, 0]
    - rotateZ: 90
