# A heap of concave parts: 100 channel sections fall on each other.
simkiln:
  simulation_time: 4
  fps: 30
  floor: {type: geometry, subtype: plane, size: 40, physics: collision}
  channel:
    count: 100
    type: geometry
    subtype: compound
    physics: rigidbody
    parts:
      web: {subtype: cube, size: [0.3, 0.16, 0.03]}
      left: {subtype: cube, size: [0.3, 0.03, 0.09], transform_operators: [{translate: [0, 0.065, 0.06]}]}
      right: {subtype: cube, size: [0.3, 0.03, 0.09], transform_operators: [{translate: [0, -0.065, 0.06]}]}
    placement: {region: [[-0.7, -0.7, 0.05], [0.7, 0.7, 2]]}
