# A vase is carried along its keyframes, let go, and shatters on the floor.
#
#   simkiln bake vase.yaml -o vase.glb
simkiln:
  parent_config: studio
  camera_position: [0.4, -1.9, 1]
  camera_target: [0.05, 0, 0.38]
  simulation_time: 1.4

  vase:
    type: geometry
    subtype: mesh
    path: assets/vase.obj
    physics: rigidbody
    density: 2300
    color: "#1f4e9c"
    roughness: 0.2
    fracture: {pieces: 40, strength: 5e6, interior: {color: "#e8dcc8", roughness: 0.9}}
    release: 0.5
    transform_operators:
    - translate: [-0.5, 0, 0.45]
    - rotateY: 0
    animation:
      translate:
        keyframes:
        - {time: 0, value: [-0.5, 0, 0.45]}
        - {time: 0.5, value: [-0.2, 0, 0.55]}
      rotateY:
        keyframes:
        - {time: 0, value: 0}
        - {time: 0.5, value: 35}
