# A vortex of particles under formula forces, and a burst of heavier ones that topples a board.
#
#   simkiln bake vortex.yaml -o vortex.glb
simkiln:
  parent_config: studio
  simulation_time: 2.5
  camera_position: [2.2, -7.5, 3]
  camera_target: [0.3, 0, 1]

  swirl: {distribution_type: range, start: 2, end: 4}

  vortex:
    type: particles
    number: 1500
    radius: 0.04
    color: deepskyblue
    gravity_scale: 0
    position:
    - (0.3 + i / n) * cos(40 * PI * i / n) - 2
    - (0.3 + i / n) * sin(40 * PI * i / n)
    - 0.3 + 2 * i / n
    forces:
    - vec: ["-$[/swirl] * y", "$[/swirl] * (x + 2)", "0.6 * sin(3 * t + 6 * z)"]    # round
    - vec: ["-6 * (x + 2)", "-6 * y", 0]                                            # inward
    - vec: ["-0.5 * v * vx", "-0.5 * v * vy", "-0.5 * v * vz"]                      # drag

  burst:
    type: particles
    number: 120
    mass: 0.05
    restitution: 0.4
    color: crimson
    position: ["0.5 * random() - 0.25", "0.6 * random() - 0.3", "0.5 + 0.5 * random()"]
    velocity: ["4 + random()", "random() - 0.5", "2 + random()"]

  board:
    type: geometry
    subtype: cube
    physics: rigidbody
    size: [0.15, 1.2, 1.5]
    mass: 15
    color: burlywood
    transform_operators: [{translate: [2, 0, 0.75]}]
