# A stone punches a hole in a window. The rest of the glass stays in its frame.
#
#   simkiln bake pane.yaml -o pane.glb
simkiln:
  parent_config: studio
  camera_position: [2.3, -2.5, 1.2]
  camera_target: [0, -0.5, 0.55]
  simulation_time: 1

  pane:
    type: geometry
    subtype: cube
    size: [1.2, 0.006, 1.2]
    physics: collision
    density: 2500
    color: "#a8dcd8"
    transmission: 1
    roughness: 0
    fracture:
      pieces: 90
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
    radius: 0.17
    physics: rigidbody
    density: 2700
    color: dimgray
    initial_velocity: [0, -3.2, 1.9]
    transform_operators:
    - translate: [0.1, 0.9, 0.6]
