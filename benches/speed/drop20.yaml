# A small dataset: in each of 100 variants, twenty boxes, balls and cylinders fall on a floor.
simkiln:
  variants: 100
  simulation_time: 2
  fps: 24
  floor: {type: geometry, subtype: plane, size: 40, physics: collision}
  body:
    count: 20
    type: geometry
    subtype: {distribution_type: set, values: [cube, sphere, cylinder]}
    physics: rigidbody
    placement: {region: [[-1.2, -1.2, 0.8], [1.2, 1.2, 4.2]]}
    transform_operators:
    - scale: {distribution_type: range, start: 0.2, end: 0.5}
