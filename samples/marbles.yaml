# Glass, metal and lacquered marbles pour onto a wooden table in the evening sun, seen through a fast lens.
#
#   simkiln preview marbles.yaml -o marbles.png --frames last --size 960x400 --quality high
#   simkiln bake marbles.yaml -o marbles --format rgb,exr,depth,instance --frames last
simkiln:
  language_version: 2
  simulation_time: 0.8
  rolling_friction: 0.01
  screen_width: 960
  screen_height: 400
  render: {tone_map: filmic, exposure: 0.3}

  day: {type: light, subtype: sky, elevation: 30, azimuth: -70, angle: 4}
  table: {type: geometry, subtype: plane, physics: collision, size: 6, pattern: wood, texture_scale: 9, roughness: 0.35,
    restitution: 0.6, tracked: false}
  camera:
    type: camera
    look_at: [0, 0, 0.035]
    camera_parameters: {focal_length: 50, f_stop: 5.6, focus_distance: 0.58, shutter: 0.25}
    transform_operators: [translate: [0.05, -0.6, 0.2]]

  looks:
  - {transmission: 1}
  - {transmission: 1, color: {distribution_type: color, saturation: 0.6, value: 1}}
  - {metallic: 1, roughness: 0.12, color: [1, 0.76, 0.34]}
  - {metallic: 1, roughness: 0.03, color: [0.9, 0.9, 0.92]}
  - {clearcoat: 1, color: {distribution_type: color, saturation: 0.9, value: 0.8}}
  - {clearcoat: 1, pattern: {kind: stripes, colors: [white, crimson]}}

  marble:
    count: 36
    type: geometry
    subtype: sphere
    physics: rigidbody
    radius: {distribution_type: range, start: 0.012, end: 0.026}
    restitution: 0.6
    use: {distribution_type: set, values: "$[/looks]"}
    placement: {region: [[-0.2, -0.12, 0], [0.2, 0.25, 0.7]]}
