# A ring of particles in a pulsating attractor, with their trails and the force on each.
#
#   simkiln bake attractor.yaml -o attractor.glb
simkiln:
  parent_config: studio
  floor: null
  gravity: 0
  simulation_time: 10
  fps: 10
  overlays: {trails: true, forces: resultant, axes: true}
  camera_position: [58, -69, 45]
  camera_target: [0, 0, -3]
  sky: {type: light, subtype: dome, intensity: 40, color: [0.4, 0.55, 1]}

  ring:
    type: particles
    number: 20
    mass: 5
    radius: 0.7
    color: aquamarine
    position: [20 * cos(2 * PI * i / n), 20 * sin(2 * PI * i / n), 0]
    velocity: [-0.3y, 0.3x, 0]
    forces:
    - vec:
      - -x * abs(cos(0.2t))
      - -y * abs(cos(0.2t))
      - -0.5z + 20 * tanh(sin(t + 2 * PI * i / n))
