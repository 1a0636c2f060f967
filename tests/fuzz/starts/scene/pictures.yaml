language_version: 2
simulation_time: 0.2
loop: 0.1
outputs: [glb, vat, abc, exr, amodal, yolo, kubric, tracks]
classes: [arm, b, mesh, plane]
export_only: [actor, set]
gltf: {bones: 4, tolerance: 0.01, quantize: true}
render: {frames: 0..1, samples: 2, bounces: 2, tone_map: filmic, exposure: 1, track_points: 8}
actor: {type: character, path: arm.gltf, clip: bend, speed: -1, start: 0.1, repeat: true, ease_in: 0.1, fit: 1}
set: {type: stage, path: set.gltf, light_scale: 2, overrides: {"crate*": {physics: rigidbody}}}
floor: {type: geometry, subtype: plane, pattern: {kind: tiles, seed: 2}, normal_path: image.png, texture_scale: 2, clearcoat: 1}
eye:
  type: camera
  look_at: actor
  camera_parameters:
    {screen_width: 16, screen_height: 8, fx: 20, cx: 7, distortion: [0.1, 0, 0, 0], f_stop: 2, focus_distance: 3,
     shutter: 0.5, sensor_noise: {full_well: 900}}
  transform_operators: [{translate: [0, -3, 1]}]
lamp: {type: light, subtype: spot, cone_angle: 30, cone_softness: 0.2}
day: {type: light, subtype: sky, elevation: 20, azimuth: 90, turbidity: 4}
