# A rocket lifts off under a randomized, keyframed thrust, is tipped by a wobble of its nozzle,
# and comes down again once the engine cuts out.
#
#   simkiln bake rocket.yaml -o rocket.glb
simkiln:
  parent_config: studio
  simulation_time: 6
  time_codes_per_second: 24    # keyframe times below count frames at 24 a second
  screen_width: 720
  screen_height: 720

  rocket:
    type: geometry
    subtype: compound
    physics: rigidbody
    mass: 100
    angular_damping: 0.1
    color: whitesmoke
    roughness: 0.35
    parts:
      hull: {subtype: cylinder, radius: 0.3, height: 1.8}
      nose:
        subtype: cone
        radius: 0.3
        height: 0.7
        color: crimson
        transform_operators: [{translate: [0, 0, 1.25]}]
      nozzle:
        subtype: cone
        radius: 0.22
        height: 0.4
        color: dimgray
        transform_operators: [{translate: [0, 0, -0.85]}]
      fins_x: &fins
        subtype: cube
        size: [1.2, 0.04, 0.5]
        color: crimson
        transform_operators: [{translate: [0, 0, -0.85]}]
      fins_y:
        <<: *fins
        size: [0.04, 1.2, 0.5]
    transform_operators:
    - translate: [0, 0, 1.1]

  thrust:
    type: force
    target: rocket
    animation:
      force:
        keyframes:
        - time: 0
          value:
          - {distribution_type: range, start: -5, end: 5}    # both keyframes share this draw
          - 0
          - {distribution_type: range, start: 1500, end: 1700}
        - time: 20
          value:
          - {distribution_type: range, start: -5, end: 5}
          - 0
          - 1300
      enabled:
        keyframes:
        - {time: 0, value: true}
        - {time: 50, value: false}
      translate:    # off the centre line, thrust becomes torque
        keyframes:
        - {time: 0, value: [0, 0, -0.9]}
        - {time: 20, value: [0.018, 0, -0.9]}
        - {time: 25, value: [0, 0, -0.9]}

  pad:
    type: geometry
    subtype: disk
    radius: 1.4
    color: darkslategray
    transform_operators: [{translate: [0, 0, 0.002]}]

  camera:
    type: camera
    look_at: [-4, 0, 6]    # it holds still, so that the climb shows
    transform_operators:
    - translate: [-4, -15.5, 5]
