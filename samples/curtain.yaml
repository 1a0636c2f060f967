# A curtain that hangs from nine pins is drawn aside, and gathers into folds.
#
#   simkiln bake curtain.yaml -o curtain.glb
simkiln:
  parent_config: studio
  simulation_time: 3
  camera_position: [0.9, -3.6, 1.5]
  camera_target: [0, 0, 1]

  rail:
    type: geometry
    subtype: cylinder
    radius: 0.012
    height: 1.8
    color: dimgray
    transform_operators: [{translate: [0, 0, 1.815]}, {rotateY: 90}]

  curtain:
    type: softbody
    preset: cotton
    size: [1.6, 0, 1.6]
    cells: [48, 19]
    pinned: [19, 139, 259, 379, 499, 619, 739, 859, 979]    # every sixth along the top: particle i * 20 + j
    aero: {}
    color: darkred
    transform_operators: [{translate: [0, 0, 1]}]
    animation:    # moves the pins
      translate:
        interpolation: smooth
        keyframes: [{time: 0.2, value: [0, 0, 1]}, {time: 2, value: [-0.52, 0, 1]}]
      scale:
        interpolation: smooth
        keyframes: [{time: 0.2, value: 1}, {time: 2, value: [0.35, 1, 1]}]
