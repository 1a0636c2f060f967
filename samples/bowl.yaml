# Balls fall into a mesh that is free to move. `concave` keeps its hollow.
#
#   simkiln bake bowl.yaml -o bowl.usdz
simkiln:
  parent_config: studio
  camera_position: [1.6, -2.3, 2.2]
  camera_target: [0, 0, 0.4]
  simulation_time: 2.5
  rolling_friction: 0.03    # so that balls stop
  spinning_friction: 0.02

  bowl:
    type: geometry
    subtype: mesh
    path: assets/bowl.obj
    physics: rigidbody
    concave: true
    color: darkslategray

  ball:
    type: geometry
    subtype: sphere
    count: 20
    radius: 0.1
    physics: rigidbody
    color: {distribution_type: color, saturation: 0.8, value: 0.9}
    transform_operators:
    - translate:
      - {distribution_type: range, start: -0.3, end: 0.3}
      - {distribution_type: range, start: -0.3, end: 0.3}
      - 0.7 + $[../index] * 0.21
