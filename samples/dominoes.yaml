# After Physion's dominoes: will the red one touch the yellow mat? It does in exactly half of the variants.
# Each variant has two twins, which differ from it in one cause.
#
#   simkiln bake dominoes.yaml -o dominoes --variants 1000 --format npz,captions,mp4
simkiln:
  parent_config: studio
  variants: 4
  outputs: [npz, captions]
  simulation_time: 3
  screen_width: 384
  screen_height: 256
  camera_position: [1, -2.3, 1.2]
  camera_target: [1, 0, 0.1]

  outcomes:
    hit: {touch: [red, mat]}
  require:
    outcomes: {hit: "$[variant] % 2 == 0"}
  twins:
    heavy: {red/density: 20000}
    gone: {domino_2: null}
  splits: {train: 0.8, val: 0.1, test: 0.1}

  spacing: {distribution_type: range, start: 0.15, end: 0.36}
  piece: {subtype: cube, physics: rigidbody, size: [0.05, 0.18, 0.36], density: 600, friction: 0.4}

  domino:
    count: 4
    type: geometry
    use: $[/piece]
    color: {distribution_type: set, values: [royalblue, seagreen, white, purple]}
    transform_operators:
    - translate: ["$[index] * $[/spacing]", 0, 0.18]
    - rotateZ: {distribution_type: range, start: -15, end: 15}

  red:
    type: geometry
    use: $[/piece]
    label: domino
    color: red
    transform_operators:
    - translate: ["4 * $[/spacing]", 0, 0.18]

  gap: {distribution_type: range, start: 0.15, end: 0.5}
  mat:
    type: geometry
    subtype: cube
    physics: collision
    size: [0.3, 0.4, 0.01]
    color: yellow
    transform_operators:
    - translate: ["4 * $[/spacing] + $[/gap] + 0.15", 0, 0.005]

  push:
    type: force
    target: domino_0
    transform_operators:
    - translate: [0, 0, 0.15]
    animation:
      force:
        interpolation: step
        keyframes: [{time: 0, value: [0, 0, 0]}, {time: 0.2, value: [8, 0, 0]}, {time: 0.35, value: [0, 0, 0]}]
