# Cartons are packed into a tilted stack above a table and let go, written as for Isaac Sim Replicator Object:
# centimetres, Y up, and no gravity or time unless they are asked for.
#
#   simkiln bake iro.yaml -o stacks
isaacsim.replicator.object:
  version: 0.4.13
  parent_config: standard
  num_frames: 2
  screen_width: 1280
  screen_height: 720
  gravity: 981
  friction: 0.8
  simulation_time: 2
  output_switches: {depth: False, normal: False}

  dome_light:
    type: light
    subtype: dome
    intensity: 3000

  room:
    type: geometry
    subtype: room
    table_width: 240
    table_depth: 140
    color: [0.08, 0.11, 0.15]
    zoom: 1
    has_walls: False

  stack:
    harmonizer_type: bin_pack
    bin_size: [90, 80, 60]

  carton:
    count: 24
    type: geometry
    subtype: cube
    physics: rigidbody
    tracked: True
    color:
      distribution_type: range
      start: [0.45, 0.24, 0.08]
      end: [0.62, 0.33, 0.13]
    transform_operators:
    - translate: [-35, 85, 0]
    - rotateZ: -25
    - transform:
        distribution_type: harmonized
        harmonizer_name: stack
        pitch: local_aabb
    - scale:
        distribution_type: range
        start: [0.14, 0.1, 0.14]
        end: [0.3, 0.2, 0.24]

  slots:
    harmonizer_type: permutate

  bottle:
    count: 4
    type: geometry
    subtype: bottle
    physics: rigidbody
    tracked: True
    neck_effector: $[index] / $[count]
    vertical_effector:
      distribution_type: range
      start: 0
      end: 1
    color:
    - 0.05
    - 0.2 + 0.5 * $[index] / $[count]
    - 0.6 - 0.5 * $[index] / $[count]
    slot:
      distribution_type: harmonized
      harmonizer_name: slots
      pitch: $[../index]
    transform_operators:
    - translate:
      - 25 + 22 * $[../slot]
      - 24
      - 20
    - scale: [0.3, 0.3, 0.3]

  default_camera:
    type: camera
    camera_parameters: $[/camera_parameters]
    transform_operators:
    - translate: [0, 42, 0]
    - rotateX: -22
    - translate: [0, 0, 235]
