# After Kubric's MOVi-D: 10 to 20 shapes settle on a floor, and then 1 to 3 more are tossed among them.
#
#   simkiln bake movi_d.yaml -o movi_d --variants 1000
simkiln:
  parent_config: movi_a.yaml
  settle: 8.3
  require: {max_overlap: 0.05, none_fallen: true}
  camera_position: {distribution_type: shell, radius_min: 7, radius_max: 9, center: [0, 0, 1], hemisphere: true}

  object:
    count: {distribution_type: integer, start: 1, end: 3}
    spawn: 0    # once the others have settled
    type: geometry
    subtype: {distribution_type: set, values: [cube, cylinder, sphere]}
    physics: rigidbody
    use: {distribution_type: set, values: "$[/materials]"}
    color: {distribution_type: color}
    placement: {region: [[-5, -5, 1], [5, 5, 5]]}
    initial_velocity: ["8 * random() - 4 - x", "8 * random() - 4 - y", 0]

  resting:
    count: {distribution_type: integer, start: 10, end: 20}
    type: geometry
    subtype: {distribution_type: set, values: [cube, cylinder, cone]}
    physics: rigidbody
    friction: 1
    rolling_friction: 0.1    # so that what lies on its side has stopped by then
    color: {distribution_type: color, saturation: [0.5, 1], value: [0.5, 0.9]}
    placement: {region: [[-7, -7, 0], [7, 7, 10]]}
    transform_operators:
    - scale: {distribution_type: range, start: 0.75, end: 2}
