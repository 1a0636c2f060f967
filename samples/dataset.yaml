# Objects of random number, shape and material are tossed towards the middle of a floor.
#
#   simkiln bake dataset.yaml -o tosses                    # the 8 variants asked for below
#   simkiln bake dataset.yaml -o tosses --variants 1000    # adds only what is missing
simkiln:
  parent_config: studio
  variants: 8
  simulation_time: 2
  fps: 24
  rolling_friction: 0.03    # so that balls stop
  spinning_friction: 0.02
  outputs: [glb, npz]

  materials:
  - {label: metal, density: 2700, friction: 0.4, restitution: 0.3, metallic: 0.8, roughness: 0.3}
  - {label: rubber, density: 1100, friction: 0.8, restitution: 0.7, roughness: 0.8}

  object:
    count: {distribution_type: integer, start: 3, end: 10}
    type: geometry
    subtype: {distribution_type: set, values: [cube, cylinder, sphere]}
    physics: rigidbody
    use: {distribution_type: set, values: "$[/materials]"}    # one draw gives a whole material
    color: {distribution_type: color, saturation: [0.7, 1], value: [0.5, 0.9]}
    placement:
      region: [[-4, -4, 1], [4, 4, 4]]
    initial_velocity: ["4 * random() - 2 - x", "4 * random() - 2 - y", 0]
    transform_operators:
    - scale: {distribution_type: range, start: 0.6, end: 1.2}

  camera_position: {distribution_type: shell, radius_min: 10, radius_max: 12, center: [0, 0, 2], hemisphere: true}
