# After Kubric's MOVi-A: 3 to 10 metal and rubber shapes are tossed towards the middle of a floor.
#
#   simkiln bake movi_a.yaml -o movi_a --variants 1000
#   simkiln bake movi_a.yaml -o labelled --format rgb,depth,instance,flow,coco
simkiln:
  parent_config: studio
  variants: 8
  outputs: [glb, npz]
  gravity: 10
  fps: 12
  simulation_time: 1.92    # 24 frames
  friction_combine: multiply    # as Bullet does
  restitution_combine: multiply
  rolling_friction: 0.03    # so that balls stop
  spinning_friction: 0.02
  screen_width: 256
  screen_height: 256

  floor: {type: geometry, subtype: plane, physics: collision, size: 80, friction: 0.3, restitution: 0.5, tracked: false,
    color: [0.3, 0.3, 0.3]}
  camera:
    type: camera
    camera_parameters: {focal_length: 35, horizontal_aperture: 32}
    look_at: [0, 0, 0]
    transform_operators:
    - translate: $[/camera_position]
  camera_position: {distribution_type: range, start: [7.48, -6.51, 5.34], end: [8.48, -5.51, 6.34]}

  materials:
  - {density: 2700, friction: 0.4, restitution: 0.3, metallic: 1, roughness: 0.2}
  - {density: 1100, friction: 0.8, restitution: 0.7, roughness: 0.7}

  object:
    count: {distribution_type: integer, start: 3, end: 10}
    type: geometry
    subtype: {distribution_type: set, values: [cube, cylinder, sphere]}
    physics: rigidbody
    use: {distribution_type: set, values: "$[/materials]"}
    color: {distribution_type: set, values: [gray, red, blue, green, saddlebrown, purple, cyan, yellow]}
    placement: {region: [[-5, -5, 1], [5, 5, 5]]}
    initial_velocity: ["8 * random() - 4 - x", "8 * random() - 4 - y", 0]
    transform_operators:
    - scale: {distribution_type: set, values: [0.7, 1.4]}
