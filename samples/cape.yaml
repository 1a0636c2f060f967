# A mannequin walks in a cape and a skirt, which are pinned to its skin.
#
#   simkiln bake cape.yaml -o cape.glb
simkiln:
  parent_config: studio
  simulation_time: 2.4
  screen_width: 900
  screen_height: 720
  camera_position: [2.2, 0.6, 1.5]
  camera_target: walker

  walker: {type: character, path: assets/walker.glb, clip: Walk}

  skirt:    # cloth is laid out around the rest pose
    type: softbody
    kind: cloth_tube
    preset: cotton
    radius: 0.24
    axis: [0, 0, -0.5]
    cells: [32, 11]
    color: teal
    aero: {}
    attach: {to: walker, region: [[-1, -1, 0], [1, 1, 0]], gap: 0.012}    # gathers the top row
    transform_operators: [{translate: [0, 0, 1.06]}]

  cape:
    type: softbody
    preset: cotton
    size: [0.56, 0, 0.9]
    cells: [14, 22]
    color: darkred
    aero: {}
    attach: {to: walker, region: [[-0.2, 0, 0.45], [0.2, 0, 0.45]], gap: 0.012}
    transform_operators: [{translate: [0, 0.26, 1.05]}]

  breeze: {type: wind, velocity: [0, 0.6, 0], turbulence: 0.3}
