//! `q` and `-q` are one orientation, so which of them a keyframe holds changes nothing.

use crate::harness::*;

const INTERPOLATIONS: [&str; 3] = ["linear", "smooth", "step"];

/// A track that turns by a tenth of a degree about Z and back. Its middle key has this sign.
fn orient(interpolation: &str, sign: f64) -> String {
    let key = |time: f64, degrees: f64, sign: f64| {
        let (sine, cosine) = (degrees.to_radians() / 2.0).sin_cos();
        format!("{{time: {time}, value: [{}, 0, 0, {}]}}", sign * cosine, sign * sine)
    };
    let keys = [key(0.0, 10.0, 1.0), key(0.2, 10.1, sign), key(0.4, 10.0, 1.0)].join(", ");
    format!("orient: {{interpolation: {interpolation}, keyframes: [{keys}]}}")
}

/// A kinematic bar with a cup on it and a cloth that hangs from it.
fn laden_bar(track: &str) -> String {
    format!(
        "simulation_time: 0.5
bar: {{type: geometry, subtype: cube, size: [1, 0.3, 0.05], physics: kinematic, transform_operators: [translate: [0, 0, 1.6]], animation: {{{track}}}}}
cloth: {{type: softbody, preset: cotton, size: [0.8, 0, 0.8], cells: 10, attach: {{to: bar, region: [[-1, 0, 0.4], [1, 0, 0.4]]}}, transform_operators: [translate: [0, 0, 1.15]]}}
{}",
        body("cup", [0.35, 0.05, 1.675], "subtype: cube, size: 0.1")
    )
}

fn top_speed(text: &str) -> f64 {
    clip_of(&load(&format!("fps: 240\n{text}")), 0).quality().max_speed
}

#[test]
fn a_change_of_sign_flings_nothing_from_a_kinematic_body() {
    for interpolation in INTERPOLATIONS {
        let [same, flipped] =
            [1.0, -1.0].map(|sign| top_speed(&laden_bar(&orient(interpolation, sign))));
        assert!(same < 5.0 && flipped == same, "{interpolation}: {same} and {flipped}");
    }
}

#[test]
fn a_jump_by_a_whole_turn_flings_nothing() {
    let still = top_speed(&laden_bar("rotateZ: {keyframes: [{time: 0, value: 0}]}"));
    for track in [
        "interpolation: step, keyframes: [{time: 0, value: 0}, {time: 0.2, value: 360}, {time: 0.3, value: -720}]",
        "keyframes: [{time: 0.2, value: 0}, {time: 0.2, value: 360}, {time: 0.4, value: 360}]",
    ] {
        assert_within(top_speed(&laden_bar(&format!("rotateZ: {{{track}}}"))), still, 0.01);
    }
}

#[test]
fn turns_after_a_jump_are_still_counted() {
    let keys =
        "[{time: 0, value: 0}, {time: 1, value: 360}, {time: 1, value: 0}, {time: 2, value: 720}]";
    let states = simulate(&format!(
        "simulation_time: 2\nwheel: {{type: geometry, subtype: cube, physics: kinematic, animation: {{rotateZ: {{keyframes: {keys}}}}}}}"
    ));
    assert_within(states.turn("wheel").z.to_degrees(), 1080.0, 1e-9);
}

#[test]
fn forces_cameras_and_pins_follow_either_sign_alike() {
    for interpolation in INTERPOLATIONS {
        let [same, flipped] = [1.0, -1.0].map(|sign| {
            let animation = format!("animation: {{{}}}", orient(interpolation, sign));
            let folder = Folder::with_scene(&format!(
                "simulation_time: 0.5
ball: {{type: geometry, subtype: sphere, physics: rigidbody, transform_operators: [translate: [5, 0, 0]]}}
push: {{type: force, target: ball, force: [100, 0, 0], {animation}}}
rope: {{type: softbody, kind: rope, pinned: [0, 1], {animation}}}
eye: {{type: camera, {animation}}}"
            ));
            folder.succeed("bake scene.yaml -o out --format npz,glb,usda");
            ["states.npz", "scene.glb", "scene.usda"].map(|name| folder.read(&format!("out/000000/{name}")))
        });
        assert!(same == flipped, "{interpolation}");
    }
}

#[test]
fn a_prim_that_turns_all_the_way_round_carries_its_load_smoothly() {
    // Samples may be written with or without a decimal point, may begin before the stage does, and
    // may change sign from one to the next.
    for (operator, samples) in [
        ("rotateZ", "float xformOp:rotateZ.timeSamples = {0: 0, 40: -400}"),
        (
            "rotateZ",
            "float xformOp:rotateZ.timeSamples = {-40: 400, -30: 300, -20: 200, -10: 100.0, 40: -400}",
        ),
        (
            "orient",
            "quatf xformOp:orient.timeSamples = {0: (1, 0, 0, 0), 12: (-0.5, 0, 0, 0.8660254), 24: (-0.5, 0, 0, -0.8660254), 36: (1, 0, 0, 0), 48: (-0.5, 0, 0, 0.8660254)}",
        ),
    ] {
        let cup = body("cup", [0.1, 0.0, 0.55], "subtype: cube, size: 0.1");
        let folder = Folder::with_scene(&format!(
            "simulation_time: 3.9\nfps: 240\nset: {{type: stage, path: a.usda}}\n{cup}\
             weld: {{type: joint, subtype: fixed, body0: Table, body1: cup}}"
        ));
        folder.write("a.usda", format!(
            "#usda 1.0\n(\nupAxis = \"Z\"\nmetersPerUnit = 1\ntimeCodesPerSecond = 10\nstartTimeCode = 0\nendTimeCode = 40\n)\n\
             def Cube \"Table\" (apiSchemas = [\"PhysicsCollisionAPI\"]) {{\ndouble size = 1\n{samples}\n\
             uniform token[] xformOpOrder = [\"xformOp:{operator}\"]\n}}\n"
        ));
        let clip = folder.clip();
        // 100 degrees a second at 0.1 m is 0.175 m/s, and the weld may overshoot as it starts.
        assert!(clip.quality().max_speed < 0.35, "{samples}: {:?}", clip.quality());
        assert_within(States::of(&clip).turn("cup").z.to_degrees(), -390.0, 0.01);
    }
}
