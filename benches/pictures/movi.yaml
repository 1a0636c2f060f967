# Metal and rubber shapes on a floor, under a photographed sky with a low sun.
simkiln:
  seed: 3
  simulation_time: 1
  screen_width: 256
  screen_height: 256
  render: {frames: last, bounces: 4}
  sky: {type: light, subtype: dome, texture_path: sunrise.exr, transform_operators: [rotateZ: 200]}
  floor: {type: geometry, subtype: plane, physics: collision, size: 80, color: [0.3, 0.3, 0.3]}
  camera:
    type: camera
    camera_parameters: {focal_length: 35, horizontal_aperture: 32}
    look_at: [0, 0, 0]
    transform_operators: [translate: [7.5, -6.5, 5.3]]
  materials: [{metallic: 1, roughness: 0.2}, {roughness: 0.7}]
  object:
    count: 10
    type: geometry
    subtype: {distribution_type: set, values: [cube, cylinder, sphere]}
    physics: rigidbody
    use: {distribution_type: set, values: "$[/materials]"}
    color: {distribution_type: color, saturation: 0.8, value: 0.8}
    placement: {region: [[-3.5, -3.5, 0], [3.5, 3.5, 2.5]]}
    transform_operators: [scale: {distribution_type: set, values: [0.9, 1.4]}]
