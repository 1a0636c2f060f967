# Ten ragdolls of ten bodies each start on their backs, one above another, and fall in a pile.
simkiln:
  simulation_time: 4
  fps: 30
  floor: {type: geometry, subtype: plane, size: 40, physics: collision}
  dolls: 10
  start:
    count: $[/dolls]
    x: {distribution_type: range, start: -0.4, end: 0.4}
    y: {distribution_type: range, start: -0.4, end: 0.4}
    z: 0.2 + 0.3 * $[index]

  # In each pair of limbs, the even copy is the left one.
  trunk:
    count: $[/dolls]
    type: geometry
    subtype: cube
    size: [0.55, 0.3, 0.18]
    physics: rigidbody
    transform_operators: [{translate: ["$[/start_$[index]/x]", "$[/start_$[index]/y]", "$[/start_$[index]/z]"]}]
  head:
    count: $[/dolls]
    type: geometry
    subtype: sphere
    radius: 0.1
    physics: rigidbody
    transform_operators: [{translate: ["$[/start_$[index]/x] + 0.39", "$[/start_$[index]/y]", "$[/start_$[index]/z]"]}]
  upper_arm: &limb
    count: 2 * $[/dolls]
    type: geometry
    subtype: capsule
    physics: rigidbody
    doll: $[index] // 2
    side: 1 - 2 * ($[index] % 2)
    radius: 0.045
    height: 0.21
    center: [0.2, 0.31]
    lying: {rotateX: 90}
    transform_operators:
    - translate: ["$[/start_$[doll]/x] + $[center~0]", "$[/start_$[doll]/y] + $[side] * $[center~1]", "$[/start_$[doll]/z]"]
    - $[lying]
  forearm: {<<: *limb, radius: 0.04, center: [0.2, 0.61]}
  thigh: {<<: *limb, radius: 0.07, height: 0.3, center: [-0.5, 0.09], lying: {rotateY: 90}}
  shin: {<<: *limb, radius: 0.05, height: 0.34, center: [-0.94, 0.09], lying: {rotateY: 90}}

  neck:
    count: $[/dolls]
    type: joint
    subtype: spherical
    body0: trunk_$[index]
    body1: head_$[index]
    anchor: ["$[/start_$[index]/x] + 0.28", "$[/start_$[index]/y]", "$[/start_$[index]/z]"]
    axis: [1, 0, 0]
    limits: 40
  shoulder: &joint
    count: 2 * $[/dolls]
    type: joint
    subtype: spherical
    doll: $[index] // 2
    side: 1 - 2 * ($[index] % 2)
    body0: trunk_$[doll]
    body1: upper_arm_$[index]
    place: [0.2, 0.16]
    anchor: ["$[/start_$[doll]/x] + $[place~0]", "$[/start_$[doll]/y] + $[side] * $[place~1]", "$[/start_$[doll]/z]"]
    axis: [0, "$[side]", 0]
    limits: 80
  hip: {<<: *joint, body1: "thigh_$[index]", place: [-0.28, 0.09], axis: [-1, 0, 0], limits: 60}
  elbow: {<<: *joint, subtype: revolute, body0: "upper_arm_$[index]", body1: "forearm_$[index]", place: [0.2, 0.46], axis: ["$[side]", 0, 0], limits: [0, 130]}
  knee: {<<: *joint, subtype: revolute, body0: "thigh_$[index]", body1: "shin_$[index]", place: [-0.72, 0.09], axis: [0, -1, 0], limits: [0, 130]}
