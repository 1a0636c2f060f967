# Every kind of matter at once: boxes fall on a hammock, beside a jelly and under a shower of particles.
simkiln:
  simulation_time: 3
  fps: 30
  floor: {type: geometry, subtype: plane, size: 40, physics: collision}
  hammock:
    type: softbody
    kind: cloth
    preset: cotton
    size: [1.5, 1.5, 0]
    cells: 24
    pinned: [0, 24, 600, 624]    # the corners
    transform_operators: [{translate: [0, 0, 0.8]}]
  box:
    count: 30
    type: geometry
    subtype: cube
    size: [0.12, 0.12, 0.12]
    density: 200
    physics: rigidbody
    placement: {region: [[-1.2, -1.2, 1], [1.2, 1.2, 2]]}
  jelly:
    type: geometry
    subtype: cube
    size: [0.4, 0.4, 0.4]
    physics: softbody
    preset: jelly
    transform_operators: [{translate: [1.6, 0, 0.6]}]
  rain:
    type: particles
    number: 5000
    radius: 0.005
    position: [4 * random() - 2, 4 * random() - 2, 2.2 + random()]
