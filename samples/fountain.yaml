# A fountain arcs onto a hammock and weighs it down. Each drop turns white once it has slowed,
# and is gone after two and a half seconds.
#
#   simkiln bake fountain.yaml -o fountain.glb
simkiln:
  parent_config: studio
  simulation_time: 3.6
  camera_position: [1.1, -5.1, 2.7]
  camera_target: [0.1, 0, 0.8]

  spout:
    type: geometry
    subtype: cone
    radius: 0.25
    height: 0.4
    color: slategray
    transform_operators: [{translate: [-1.5, 0, 0.2]}]

  water:
    type: particles
    number: 1200
    mass: 0.004
    radius: 0.025
    color: dodgerblue
    emit: {start: 0, end: 3}
    lifetime: 2.5
    position: [-1.5, 0, 0.4]
    velocity: [2.3 + 0.6 * random(), 0.7 * random() - 0.35, 5.2 + 0.4 * random()]
    events:
    - {name: pooled, when: v < 0.5, actions: [{change_color: white}]}

  hammock:
    type: softbody
    kind: cloth
    size: [1.6, 1.6, 0]
    cells: [12, 12]
    pinned: [0, 12, 156, 168]
    mass: 1
    edge_frequency: 40
    linear_damping: 1
    particle_radius: 0.01
    color: darkorange
    transform_operators: [{translate: [0.9, 0, 1.1]}]

  post:    # only drawn
    count: 4
    type: geometry
    subtype: cube
    size: [0.05, 0.05, 1.14]
    color: saddlebrown
    transform_operators:
    - translate: [0.9, 0, 0.57]
    - rotateZ: 90 * $[../index]
    - translate_local: [0.82, 0.82, 0]
