language_version: 2
simulation_time: 0.1
accuracy: draft
solver: {substeps: 2, contact_margin: 0.01, contact_frequency: 40, impact_iterations: 8}
time_scale: {keyframes: [{time: 0, value: 1}, {time: 0.1, value: 0.5}]}
splits: {train: 0.8, val: 0.2}
outcomes: {hit: {touch: [ball, wall], min_impulse: 1}, gone: {break: wall}, low: {body: ball, when: z < 0}}
require: {outcomes: {hit: true}, max_overlap: 0.1, tries: 2}
twins: {heavy: {ball/mass: 3}}
ball:
  type: geometry
  subtype: sphere
  physics: rigidbody
  mass: {distribution_type: set, values: [1, 2, 3, 4], hold_out: true}
  release: event
  aero: {drag: 0.5}
  rolling_friction: 0.1
  events: [{name: go, when: t > 0.02, actions: [release, {break: wall}, {wake: post}, {enable: blast}]}]
wall:
  type: geometry
  subtype: cube
  physics: collision
  fracture: {pieces: 4, strength: 1e5, pattern: impact, center: [0, 0, 0], interior: {color: red}}
  transform_operators: [{translate: [2, 0, 0]}]
post:
  count: 3
  type: geometry
  subtype: capsule
  physics: rigidbody
  asleep: true
  placement: {curve: [[0, 4, 0], [4, 4, 0], [8, 8, 0]], smooth: true, twist: 10}
blast: {type: field, subtype: explosion, mode: pressure, radius: 3, falloff: smooth, duration: 0.01, enabled: false}
swirl: {type: field, subtype: vortex, inflow: 1, updraft: 1, turbulence: 0.2, targets: [ball]}
sea: {type: water, level: -1, size: [4, 2], cells: 4, current: [1, 0, 0], waves: {height: 0.1, length: 2, number: 2, spread: 20}}
