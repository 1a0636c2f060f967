# After Kubric's MOVi-F: shapes lie on a floor, more are tossed among them, and a moving camera blurs it all.
# MOVi-F has scanned objects under photographed skies. For those, draw `path` and a dome's `texture_path` from folders.
#
#   simkiln bake movi_f.yaml -o movi_f --variants 1000
simkiln:
  parent_config: movi_d.yaml
  variants: 2
  outputs: [kubric]
  render: {track_background: true, track_by_area: true}    # for `--format tracks`, as in TAPVid-Kubric
  sun: null
  sky:
    type: light
    subtype: sky
    elevation: {distribution_type: range, start: 25, end: 70}
    azimuth: {distribution_type: range, start: 0, end: 360}

  floor:
    type: geometry
    subtype: plane
    physics: collision
    size: 400
    friction: 0.3
    restitution: 0.5
    tracked: false
    pattern: {distribution_type: set, values: [tiles, wood, noise]}
    texture_scale: 60

  camera_position: {distribution_type: range, start: [-9, -13, 4], end: [9, -9, 10]}
  camera_drift: {distribution_type: range, start: [-2, -2, 0], end: [2, 2, 1]}
  camera:
    type: camera
    look_at: [0, 0, 0]
    camera_parameters:
      focal_length: 35
      horizontal_aperture: 32
      shutter: {distribution_type: range, start: 0, end: 1}
    transform_operators:
    - translate: $[/camera_position]
    - translate_drift: [0, 0, 0]
    animation:
      translate_drift: {keyframes: [{time: 0, value: [0, 0, 0]}, {time: 1.9, value: "$[/camera_drift]"}]}
