//! Calibrated cameras, blur from focus and motion, and the sensor's noise.

use crate::footage::*;
use crate::harness::*;

const SETTING: &str = "gravity: 0\nfps: 10\nrender: {denoise: false, samples: 64, bounces: 0}
sky: {type: light, subtype: dome, intensity: 0}\n";
const GLOW: &str = "color: black, ior: 1, emission: [1, 1, 1]";

/// From 10 m over the origin.
fn through(lens: &str, more: &str, scene: &str, formats: &str) -> Footage {
    let camera = format!(
        "camera: {{type: camera, camera_parameters: {{screen_width: 100, screen_height: 60, {lens}}}, transform_operators: [translate: [0, 0, 10]], {more}}}"
    );
    Footage::of(&format!("{SETTING}{scene}\n{camera}"), formats)
}

#[test]
fn a_point_out_of_focus_is_a_disk_of_the_blur_circles_size() {
    for (f_stop, focus, depth) in [(0.5, 1.0, 10.0f64), (1.0, 0.5, 4.0), (0.25, 10.0, 1.0)] {
        let scene = format!(
            "simulation_time: 0\ndot: {{type: geometry, subtype: plane, size: {}, {GLOW}, transform_operators: [translate: [0, 0, {}]]}}",
            depth / 40.0,
            10.0 - depth
        );
        let variance = |lens: &str| {
            through(&format!("focal_length: 72, {lens}"), "", &scene, "exr")
                .channel("R", 0)
                .spread_across()[1]
        };
        let added = variance(&format!("f_stop: {f_stop}, focus_distance: {focus}")) - variance("");
        let (focal_length, pixel) = (0.072, 0.036 / 100.0);
        let diameter = focal_length / f_stop * focal_length * (depth - focus).abs()
            / (depth * (focus - focal_length));
        // Along one axis, a disk's variance is a sixteenth of its diameter squared.
        assert_within(4.0 * added.sqrt(), diameter / pixel, 0.02);
    }
}

#[test]
fn a_streak_is_as_long_as_speed_times_shutter_whatever_moves() {
    let track = "animation: {translate: {keyframes: [{time: 0, value: [0, 0, 10]}, {time: 1, value: [-15, 0, 10]}]}}";
    let things = [
        (
            "type: geometry, subtype: sphere, radius: 0.2, physics: rigidbody, initial_velocity: [15, 0, 0]",
            "",
        ),
        (
            "type: softbody, kind: cloth, cells: 3, size: [0.4, 0.4, 0], initial_velocity: [15, 0, 0]",
            "",
        ),
        ("type: particles, number: 1, radius: 0.2, velocity: [15, 0, 0]", ""),
        ("type: geometry, subtype: sphere, radius: 0.2", track),
    ];
    for (thing, camera) in things {
        let scene = format!("simulation_time: 0.2\nthing: {{{thing}, {GLOW}}}");
        let [sharp, half, whole] = [0.0, 0.5, 1.0].map(|shutter| {
            through(&format!("fx: 100, shutter: {shutter}"), camera, &scene, "exr,instance,depth")
        });
        for (blurred, pixels) in [(half, 7.5), (whole, 15.0)] {
            for frame in 0..3 {
                let [[middle, _], [mean, variance]] =
                    [&sharp, &blurred].map(|it| it.channel("R", frame).spread_across());
                // The variances of the thing, a pixel and the streak add up. That of a line is a twelfth
                // of its length squared.
                let own = if thing.contains("cloth") { 16.0 / 12.0 } else { 1.0 };
                assert_within((12.0 * (variance - own) - 1.0).sqrt(), pixels, 0.03);
                assert!((mean - middle).abs() < 0.15, "{thing}: {mean} {middle}");
                assert_eq!(blurred.ids("instance", frame), sharp.ids("instance", frame));
                assert_eq!(blurred.floats("depth", frame), sharp.floats("depth", frame));
            }
        }
    }
}

#[test]
fn a_blade_that_turns_once_a_frame_blurs_to_a_disk() {
    let scene = format!(
        "simulation_time: 0.1\nblade: {{type: geometry, subtype: cube, size: [5, 0.5, 0.01], physics: rigidbody, initial_angular_velocity: [0, 0, 3600], {GLOW}}}"
    );
    let seen = through("fx: 100, shutter: 1", "", &scene, "exr").channel("R", 1);
    // At 2 m out, its two arms cover this share of the circle.
    let share = 4.0 * (0.25f64 / 2.0).asin() / std::f64::consts::TAU;
    for (x, y) in [(70, 30), (50, 10), (36, 44)] {
        assert_within(seen.mean(x - 2..x + 2, y - 2..y + 2), share, 0.1);
    }
}

#[test]
fn the_picture_and_the_labels_go_through_the_same_calibrated_lens() {
    let [k1, k2, p1, p2, k3] = [-0.3, 0.1, 0.01, -0.02, 0.02];
    let lens =
        format!("fx: 90, fy: 70, cx: 44.2, cy: 33.1, distortion: [{k1}, {k2}, {p1}, {p2}, {k3}]");
    for (x, y) in [(0.0f64, 0.0f64), (0.55, -0.35), (-0.45, 0.3)] {
        let scene = format!(
            "simulation_time: 0\ndot: {{type: geometry, subtype: plane, size: 0.4, {GLOW}, transform_operators: [translate: [{}, {}, 0]]}}",
            10.0 * x,
            -10.0 * y
        );
        let footage = through(&lens, "", &scene, "exr,instance,boxes");
        let squared = x * x + y * y;
        let radial = 1.0 + squared * (k1 + squared * (k2 + squared * k3));
        let column = 44.2 + 90.0 * (x * radial + 2.0 * p1 * x * y + p2 * (squared + 2.0 * x * x));
        let row = 33.1 + 70.0 * (y * radial + 2.0 * p2 * x * y + p1 * (squared + 2.0 * y * y));
        assert!((footage.channel("R", 0).spread_across()[0] - column).abs() < 0.05);
        assert_eq!(
            footage.ids("instance", 0)[row.round() as usize * WIDTH + column.round() as usize],
            1
        );
        assert_eq!(footage.file("boxes.json")["frames"][0]["things"][0]["visible_fraction"], 1.0);
        assert_eq!(footage.camera["distortion"][0], k1);
    }
}

#[test]
fn a_sensors_noise_has_the_variance_of_its_electrons_and_changes_every_frame() {
    for (light, full_well, read_noise) in [(0.2, 1000.0, 0.0f64), (0.4, 400.0, 10.0)] {
        let scene = format!(
            "simulation_time: 0.1\nwall: {{type: geometry, subtype: plane, size: 30, color: black, ior: 1, emission: [{light}, 0, 0]}}"
        );
        let footage = through(
            &format!("sensor_noise: {{full_well: {full_well}, read_noise: {read_noise}}}"),
            "",
            &scene,
            "rgb,exr",
        );
        let shown = footage.light();
        let noisy = Channel((0..6000).map(|at| shown(at % WIDTH, at / WIDTH)[0]).collect());
        assert_within(
            noisy.distance(&footage.channel("R", 0)),
            (light * full_well + read_noise.powi(2)).sqrt() / full_well,
            0.03,
        );
        assert_within(noisy.mean(0..100, 0..60), light, 0.005);
        assert_ne!(footage.read("rgb/0000.png"), footage.read("rgb/0001.png"));
    }
}

#[test]
fn a_lens_that_cannot_be_is_explained() {
    for (lens, code, words) in [
        ("f_stop: 2", 2, "needs a `focus_distance`"),
        ("focus_distance: 2", 0, "no effect without `f_stop`"),
        ("f_stop: 2, focus_distance: 0.01", 2, "cannot focus so near"),
        ("distortion: [0.1, 0.2]", 2, "4, 5, 8, 12 or 14"),
        ("distortion: [-2, 0, 0, 0]", 0, "folds back"),
        ("fx: 500, focal_length: 20", 0, "no effect beside `fx`"),
    ] {
        let outcome =
            Folder::with_scene(&format!("camera: {{type: camera, camera_parameters: {{{lens}}}}}"))
                .run("check scene.yaml");
        assert!(
            (outcome.code == 0) == (code == 0) && outcome.err.contains(words),
            "{lens}: {}",
            outcome.err
        );
    }
}

#[test]
fn a_keyframed_blade_blurs_as_a_rigid_one_does_and_a_cut_is_sharp() {
    let blade = |keys: &str| {
        let scene = format!(
            "simulation_time: 0.2\nblade: {{type: geometry, subtype: cube, size: [5, 0.5, 0.01], {keys}, {GLOW}}}"
        );
        through("fx: 100, shutter: 0.5", "", &scene, "exr").channel("R", 1)
    };
    let keyed =
        blade("animation: {rotateZ: {keyframes: [{time: 0, value: 0}, {time: 1, value: 3300}]}}");
    let rigid = blade("physics: rigidbody, initial_angular_velocity: [0, 0, 3300]");
    assert!(keyed.distance(&rigid) < 0.01, "{}", keyed.distance(&rigid));

    let cut = |z: u8| {
        format!(
            "animation: {{translate: {{interpolation: step, keyframes: [{{time: 0, value: [0, 0, {z}]}}, {{time: 0.15, value: [2, 0, {z}]}}]}}}}"
        )
    };
    for (of_camera, of_ball) in [(cut(10), String::new()), (String::new(), cut(0))] {
        let scene = format!(
            "simulation_time: 0.3\nball: {{type: geometry, subtype: sphere, {GLOW}, {of_ball}}}"
        );
        let [sharp, open] = [0, 1].map(|shutter| {
            through(&format!("fx: 100, shutter: {shutter}"), &of_camera, &scene, "exr")
        });
        for frame in 1..3 {
            let [expected, found] =
                [&sharp, &open].map(|it| it.channel("R", frame).spread_across()[1]);
            assert_within(found, expected, 0.02);
        }
    }
}
