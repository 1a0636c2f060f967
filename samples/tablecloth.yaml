# A tablecloth is whipped out from under the dishes, which stay on the table.
#
#   simkiln bake tablecloth.yaml -o tablecloth.glb
simkiln:
  parent_config: studio
  simulation_time: 1
  steps_per_second: 480
  camera_position: [1.1, -3.8, 2.1]
  camera_target: [1.1, 0, 0.45]

  table:
    type: geometry
    subtype: cube
    physics: collision
    size: [1.2, 1, 0.05]
    friction: 0.4
    color: saddlebrown
    transform_operators: [{translate: [0, 0, 0.725]}]

  leg:    # only drawn
    count: 4
    type: geometry
    subtype: cube
    size: [0.06, 0.06, 0.7]
    color: saddlebrown
    transform_operators: [{rotateZ: "90 * $[../index]"}, {translate: [0.44, 0.44, 0.35]}]

  cloth:
    type: softbody
    preset: silk
    size: [1.2, 0.9, 0]
    cells: [16, 12]
    mass: 0.4
    friction: 0.05
    particle_radius: 0.003
    pin_region: [[0.6, -0.45, 0], [0.6, 0.45, 0]]
    color: lightskyblue
    transform_operators: [{translate: [0.05, 0, 0.753]}]
    animation:
      translate:    # moves the pins
        interpolation: smooth
        keyframes:
        - {time: 0.2, value: [0.05, 0, 0.753]}
        - {time: 0.6, value: [1.4, 0, 0.753]}
      pinned:
        keyframes: [{time: 0, value: true}, {time: 0.8, value: false}]

  plate:
    count: 2
    type: geometry
    subtype: cylinder
    physics: rigidbody
    radius: 0.13
    height: 0.02
    mass: 0.4
    friction: 0.15
    color: white
    transform_operators: [{translate: [-0.1, "0.5 * $[../index] - 0.25", 0.767]}]

  cake:
    type: geometry
    subtype: cylinder
    physics: rigidbody
    radius: 0.12
    height: 0.06
    mass: 0.5
    friction: 0.15
    color: tomato
    transform_operators: [{translate: [0.2, 0, 0.787]}]
