# 100 columns of ten boxes. Each box starts 5 cm above the one below it.
simkiln:
  simulation_time: 5
  fps: 30
  stagger: 0    # how far every second layer is shifted
  floor: {type: geometry, subtype: plane, size: 40, physics: collision}
  box:
    count: 1000
    type: geometry
    subtype: cube
    size: [0.2, 0.2, 0.2]
    physics: rigidbody
    layer: $[index] // 100
    shift: $[/stagger] * ($[layer] % 2) - 1.125
    transform_operators:
    - translate: ["0.25 * ($[index] % 10) + $[shift]", "0.25 * ($[index] // 10 % 10) + $[shift]", "0.125 + 0.25 * $[layer]"]
    - translate_jitter: {distribution_type: range, start: [-0.01, -0.01, -0.01], end: [0.01, 0.01, 0.01]}
