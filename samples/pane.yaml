# A stone goes through a window. The shards that reach its frame stay in it.
#
#   simkiln bake pane.yaml -o pane.glb
simkiln:
  parent_config: studio
  camera_position: [2, -2.4, 1.1]
  camera_target: [0, -0.3, 0.55]
  simulation_time: 1.5

  pane:
    type: geometry
    subtype: cube
    size: [1.2, 0.006, 1.2]
    physics: collision
    density: 2500
    color: "#cfeee8"
    transmission: 1
    roughness: 0
    fracture:
      pieces: 120
      strength: 2e7
      pattern: radial
      support: [[[-1, -1, -1], [1, 1, -0.59]], [[-1, -1, 0.59], [1, 1, 1]], [[-1, -1, -1], [-0.59, 1, 1]], [[0.59, -1, -1], [1, 1, 1]]]
    transform_operators:
    - translate: [0, 0, 0.68]

  frame:
    count: 4
    type: geometry
    subtype: cube
    size: [1.28, 0.06, 0.06]
    physics: collision
    color: saddlebrown
    transform_operators:
    - translate: [0, 0, 0.68]
    - rotateY: 90 * $[../index]
    - translate_local: [0.02, 0, 0.635]

  stone:
    type: geometry
    subtype: sphere
    radius: 0.09
    physics: rigidbody
    density: 2700
    color: dimgray
    initial_velocity: [0, -4.5, 1.5]
    transform_operators:
    - translate: [0.1, 1.2, 0.7]
