# A flag in gusts, for a web page: it starts in full flutter and repeats without a jump.
#
#   simkiln bake flag.yaml -o flag.glb
simkiln:
  parent_config: studio
  simulation_time: 3
  warmup: 1.5
  loop: 0.75
  camera_position: [1.6, -3, 1.6]
  camera_target: [0.7, 0, 2.1]

  pole:
    type: geometry
    subtype: cylinder
    radius: 0.02
    height: 2.8
    color: dimgray
    roughness: 0.35
    transform_operators: [{translate: [-0.02, 0, 1.4]}]

  flag:
    type: softbody
    preset: silk
    size: [1.5, 0, 1]
    cells: [30, 20]
    pin_region: [[-0.75, 0, -0.5], [-0.75, 0, 0.5]]    # the edge at the pole, in the flag's own frame
    aero: {drag: 1, lift: 0.8}
    color: crimson
    transform_operators: [{translate: [0.75, 0, 2.25]}]

  breeze:
    type: wind
    velocity: [5, 0.3, 0]
    turbulence: 0.6
    turbulence_scale: 0.4    # gusts this small run down the flag as waves
