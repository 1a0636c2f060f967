# A keyframed arm sweeps a wall of boxes off its feet while the camera circles.
# The clip is long enough for the curtain's morph targets to be cut into segments.
#
#   simkiln bake machine.yaml -o machine.glb
simkiln:
  parent_config: studio
  simulation_time: 9

  wall:
    type: geometry
    subtype: pyramid
    physics: rigidbody
    pyramid_size: 6
    box_size: 0.3
    offset: 0.01
    density: 300
    color: {distribution_type: color, hue: [0.95, 0.12], saturation: 0.9, value: 0.8}
    transform_operators:
    - translate: [1.5, 0, 0]

  arm:
    type: geometry
    subtype: compound
    physics: kinematic
    color: slategray
    metallic: 0.6
    parts:
      post: {subtype: cylinder, radius: 0.15, height: 0.6}
      boom:
        subtype: capsule
        radius: 0.08
        height: 2.2
        transform_operators: [{translate: [1.1, 0, -0.1]}, {rotateY: 90}]
    transform_operators:
    - translate: [0, 0, 0.3]
    animation:
      rotateZ:
        interpolation: smooth
        keyframes:
        - {time: 0.5, value: -120}
        - {time: 8, value: 420}

  curtain:
    type: softbody
    preset: cotton
    size: [1.4, 0, 1.4]
    cells: [16, 16]
    pinned: [16, 84, 152, 220, 288]
    aero: {}
    can_sleep: false
    color: seagreen
    transform_operators:
    - translate: [-1.3, 0, 0.85]
    animation:    # gathers the pins a little
      scale:
        keyframes: [{time: 0, value: 1}, {time: 0.5, value: [0.7, 1, 1]}]

  beacon:    # only drawn, so it may change its size
    type: geometry
    subtype: torus
    radius: 0.2
    tube_radius: 0.05
    color: gold
    transform_operators: [{translate: [0, 0, 0.75]}]
    animation:
      scale:
        keyframes: [{time: 0, value: 1}, {time: 4, value: [2, 2, 1]}, {time: 9, value: 1}]

  lamp:
    type: light
    subtype: sphere
    intensity: 150
    color: orange
    transform_operators: [{translate: [0, 0, 1.6]}]

  camera:
    type: camera
    look_at: [0.3, 0, 0.2]
    transform_operators:
    - rotateZ: 0
    - translate: [1, -7, 3.8]
    animation:
      rotateZ:
        keyframes: [{time: 0, value: 0}, {time: 9, value: 70}]
