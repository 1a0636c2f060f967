# The settled bins of `bin_picking.yaml` as scenes of the BOP benchmark, and as YOLO labels, under a drawn lamp.
#
#   simkiln bake bop_bin.yaml -o bins --variants 1000
simkiln:
  parent_config: bin_picking.yaml
  variants: 2
  outputs: [bop, yolo]
  classes: [bracket, hexagon, tee]    # BOP numbers them from 1, and YOLO from 0
  splits: {train: 0.9, val: 0.1}
  render: {frames: last}

  sun: null
  lamp:
    type: light
    subtype: rect
    width: 0.6
    height: 0.6
    intensity: 110
    look_at: [0, 0, 0]
    transform_operators:
    - translate: {distribution_type: range, start: [-0.6, -0.6, 1], end: [0.6, 0.6, 1.3]}

  camera_position: {distribution_type: range, start: [-0.08, -0.2, 0.65], end: [0.08, -0.08, 0.8]}
  camera:
    type: camera
    look_at: $[/camera_target]
    camera_parameters: {screen_width: 640, screen_height: 480, fx: 820, fy: 820, cx: 322.5, cy: 238}
    transform_operators:
    - translate: $[/camera_position]
