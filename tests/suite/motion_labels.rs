//! Backward flow, the sky's flow, object coordinates, amodal masks, tracks by area, and forces in the image.

use std::sync::atomic::AtomicBool;

use simkiln::Format;

use crate::footage::*;
use crate::harness::*;

/// A square of 20 pixels that slides at one pixel a frame.
const SLIDING: &str = "simulation_time: 0.2\nfps: 10\ngravity: 0
tile: {type: geometry, subtype: cube, size: [2, 2, 0.001], physics: rigidbody, initial_velocity: [1, 0, 0]}\n";

#[test]
fn backward_flow_points_to_the_frame_before_and_a_point_keeps_its_object_coordinates() {
    let footage = Footage::from_above(SLIDING, "backward_flow,object_coordinates");
    assert!(!footage.folder.path("out/000000/camera/backward_flow/0000.npy").exists());
    for frame in 1..3 {
        let at = 25 * WIDTH + 44 + frame;
        let flow = footage.floats("backward_flow", frame);
        assert!(
            (flow[2 * at] + 1.0).abs() < 1e-3
                && flow[2 * at + 1].abs() < 1e-3
                && flow[..2] == [0.0; 2]
        );
        let found = &footage.floats("object_coordinates", frame)[3 * at..][..3];
        assert_near(
            Vec3::from_iterator(found.iter().map(|&part| part.into())),
            [0.225, 0.725, 1.0],
            2e-3,
        );
    }
}

#[test]
fn the_sky_flows_as_the_camera_or_the_dome_turns_and_not_as_the_camera_moves() {
    let track = |operator: &str, from: &str, to: &str| {
        format!(
            "animation: {{{operator}: {{keyframes: [{{time: 0, value: {from}}}, {{time: 0.1, value: {to}}}]}}}}"
        )
    };
    let shift = 100.0 * 3f64.to_radians().tan();
    for (of_camera, of_dome, expected) in [
        (track("rotateY", "0", "3"), String::new(), shift),
        (String::new(), track("rotateY", "0", "3"), -shift),
        (track("translate", "[0, 0, 0]", "[0.1, 0, 0]"), String::new(), 0.0),
    ] {
        let folder = Folder::with_scene(&format!(
            "simulation_time: 0.1\nfps: 10\ncamera: {{type: camera, {LENS}, {of_camera}}}
dot: {{type: geometry, subtype: sphere, transform_operators: [translate: [-4, 2, -10]]}}
sky: {{type: light, subtype: dome, texture_path: sky.exr, {of_dome}}}"
        ));
        folder.write("sky.exr", sky_image((4, 2), |x, _| x as f32));
        let footage = Footage::baked(folder, "scene.yaml", "flow,backward_flow");
        let at = 2 * (30 * WIDTH + 50);
        for (found, sign) in
            [(footage.floats("flow", 0)[at], 1.0), (footage.floats("backward_flow", 1)[at], -1.0)]
        {
            assert!((f64::from(found) - sign * expected).abs() < 0.01, "{found} for {expected}");
        }
    }
}

#[test]
fn an_amodal_mask_has_what_is_hidden_and_layers_in_memory_are_those_of_the_files() {
    let scene = from_above(&format!(
        "{SLIDING}lid: {{type: geometry, subtype: plane, size: 1, transform_operators: [translate: [0, 0, 1]]}}"
    ));
    let footage = Footage::of(&scene, "amodal,instance,depth,flow,rgb");
    assert_eq!(footage.file("amodal/0000.json")[0]["area"], 400);
    let formats = [Format::Amodal, Format::Instance, Format::Depth, Format::Flow, Format::Rgb];
    let arrays = clip_of(&load(&scene), 0).render(None, &formats, &AtomicBool::new(false)).unwrap();
    let array = |name: &str| arrays.iter().find(|array| array.name() == name).unwrap();
    assert_eq!(array("amodal").shape(), [3, 2, 60, 100]);
    assert_eq!(array("amodal").numbers().unwrap()[..6000].iter().sum::<f64>(), 400.0);
    assert_eq!(footage.ids("instance", 0).iter().filter(|&&id| id == 1).count(), 400 - 144);
    assert_eq!(array("depth").floats().unwrap()[6000..12000], footage.floats("depth", 1));
    assert_eq!(array("rgb").bytes().unwrap()[36000..], decode_png(footage.read("rgb/0002.png")).2);
    assert!(array("flow").floats().unwrap()[24000..].iter().all(|part| part.is_nan()));
}

#[test]
fn tracks_can_cover_the_background_and_be_shared_by_area() {
    for (settings, on_tile) in [
        ("", 150),
        ("track_background: true", 75),
        ("track_background: true, track_by_area: true", 10),
    ] {
        let scene = format!(
            "{SLIDING}render: {{track_points: 150, {settings}}}
floor: {{type: geometry, subtype: plane, size: 40, tracked: false, transform_operators: [translate: [0, 0, -1]]}}"
        );
        let instances: Vec<i32> = Footage::from_above(&scene, "tracks").tracked("instance");
        assert_eq!(instances.len(), 150);
        assert!(
            instances.iter().filter(|&&id| id == 1).count().abs_diff(on_tile) <= 1,
            "{settings}"
        );
    }
}

#[test]
fn a_force_has_its_point_and_direction_in_the_image() {
    let push = "push: {type: force, target: tile, force: [3, 4, 0], transform_operators: [translate: [1, 0.5, 0]]}
idle: {type: force, target: tile, animation: {force: {interpolation: step, keyframes: [{time: 0, value: [0, 0, 0]}, {time: 0.15, value: [1, 0, 0]}]}}}";
    let footage = Footage::from_above(&format!("{SLIDING}{push}"), "forces");
    let array = |key: &str| footage.folder.array::<f64>("out/000000/camera/forces.npz", key);
    let ([x, y], [across, down]) = (
        [0, 1].map(|at| array("push/point_2d")[at]),
        [0, 1].map(|at| array("push/direction_2d")[at]),
    );
    assert!(
        [x - 59.5, y - 24.5, across - 0.6, down + 0.8].iter().all(|gap| gap.abs() < 1e-5),
        "{x} {y} {across} {down}"
    );
    assert!(
        array("idle/direction_2d")[..4].iter().all(|part| part.is_nan())
            && array("idle/direction_2d")[4] > 0.5
    );
}
