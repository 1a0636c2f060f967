//! Meshes that follow the animation in their file.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::FRAC_PI_2;

use serde_json::json;

use crate::gltf_files::Gltf;
use crate::harness::*;

/// A cube on the joint `root`, whose top is half on the joint `top` too. In a second, `bend` turns
/// `top` by a right angle about z, `stride` moves `root` by 2 along x, and `swell` doubles its height.
fn figure() -> Gltf {
    let mut file = Gltf::new();
    let root = file.node(None, json!({"name": "root"}));
    let top = file.node(Some(root), json!({"name": "top"}));
    let body = file.node(None, json!({"name": "Body", "mesh": 0, "skin": 0}));
    file.push("skins", json!({"joints": [root, top]}));
    let quads =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let tops = || {
        quads.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).map(|at| (at >> 1 & 1) as f32)
    };
    let weights = file.floats(
        "VEC4",
        &Vec::from_iter(tops().flat_map(|top| [1.0 - top / 2.0, top / 2.0, 0.0, 0.0])),
    );
    let joints = file.accessor("VEC4", 5121, &[0, 1, 0, 0].repeat(36), 144);
    let taller = file.floats("VEC3", &Vec::from_iter(tops().flat_map(|top| [0.0, top, 0.0])));
    let primitive = &mut file.0["meshes"][0]["primitives"][0];
    (primitive["attributes"]["WEIGHTS_0"], primitive["attributes"]["JOINTS_0"]) =
        (weights.into(), joints.into());
    primitive["targets"] = json!([{"POSITION": taller}]);
    file.animate(
        "bend",
        (top, "rotation"),
        "LINEAR",
        &[0.0, 1.0],
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2],
    );
    file.animate(
        "stride",
        (root, "translation"),
        "LINEAR",
        &[0.0, 1.0],
        &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0],
    );
    file.animate("swell", (body, "weights"), "LINEAR", &[0.0, 1.0], &[0.0, 1.0]);
    file
}

fn played(keys: &str, rest: &str) -> Folder {
    figure().in_scene(&format!(
        "simulation_time: 1\nhero: {{type: character, path: a.gltf, {keys}}}\n{rest}"
    ))
}

/// Where the figure has a corner, at some share of each animation.
fn corner(rest: Vec3, [bend, stride, swell]: [f64; 3]) -> Vec3 {
    let morphed = rest + Vec3::y() * (rest.y + 0.5) * swell;
    let turned = nalgebra::Rotation3::new(Vec3::z() * bend * FRAC_PI_2) * morphed;
    morphed.lerp(&turned, (rest.y + 0.5) / 2.0) + Vec3::x() * 2.0 * stride
}

#[track_caller]
fn assert_plays(states: &States, name: &str, expected: impl Fn(Vec3, f64) -> Vec3) {
    for frame in 0..=states.last {
        let points = states.points(&format!("soft/{name}/position"), frame);
        assert_eq!(points.len(), 8);
        for at in 0..8 {
            let wanted = expected(
                Vec3::from_fn(|axis, _| (at >> axis & 1) as f64 - 0.5),
                frame as f64 / 30.0,
            );
            assert!(
                points.iter().any(|point| (point - wanted).norm() < 1e-5),
                "frame {frame}: {wanted:?} in {points:?}"
            );
        }
    }
}

#[test]
fn a_character_plays_the_clip_at_its_speed_from_its_start() {
    assert_plays(&played("", "").simulate(), "hero", |rest, time| corner(rest, [time; 3]));
    let slow = played("clip: bend, speed: 0.5, start: 0.25", "").simulate();
    assert_plays(&slow, "hero", |rest, time| corner(rest, [0.25 + time / 2.0, 0.0, 0.0]));
    let held = played(
        "clip: [2, bend], speed: -2, start: 1, fit: 3, transform_operators: [translate: [0, 0, 7]]",
        "",
    );
    assert_plays(&held.simulate(), "hero", |rest, time| {
        let share = (1.0 - 2.0 * time).max(0.0);
        corner(rest, [share, 0.0, share]) * 3.0 + Vec3::z() * 7.0
    });
    let in_stage =
        figure().in_scene("simulation_time: 1\nset: {type: stage, path: a.gltf}").simulate();
    assert_plays(&in_stage, "Body", |rest, time| corner(rest, [time; 3]));
}

#[test]
fn a_cycle_goes_on_from_where_it_ended_and_never_jumps() {
    assert_plays(
        &played("clip: stride, speed: 3, start: -1", "").simulate(),
        "hero",
        |rest, time| corner(rest, [0.0, 3.0 * time - 1.0, 0.0]),
    );
    let once = played("clip: stride, speed: 3, repeat: false", "").simulate();
    assert_plays(&once, "hero", |rest, time| corner(rest, [0.0, (3.0 * time).min(1.0), 0.0]));
    let states = played("clip: bend, repeat: true, start: -0.5, speed: 2", "fps: 240").simulate();
    let speeds = (0..=240)
        .flat_map(|frame| states.points("soft/hero/velocity", frame))
        .map(|velocity| velocity.norm());
    // The seam of 0.5 m is closed in a quarter of a cycle. A jump would take a step, at over 100 m/s.
    assert!(speeds.fold(0.0, f64::max) < 8.0);
}

const USD_SKIN: &str = r#"#usda 1.0
(
    upAxis = "Y"
    metersPerUnit = 1
    timeCodesPerSecond = 10
)
def SkelRoot "Root" {
    def Skeleton "Rig" (apiSchemas = ["SkelBindingAPI"]) {
        uniform token[] joints = ["root", "root/top"]
        uniform matrix4d[] bindTransforms = [((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,3,0,1)), ((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,3,0,1))]
        uniform matrix4d[] restTransforms = [((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,0,0,1)), ((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,0,0,1))]
        rel skel:animationSource = </Root/Play>
        double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 10: (2, 0, 0)}
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def SkelAnimation "Play" {
        uniform token[] joints = ["root/top"]
        float3[] translations = [(0, 0, 0)]
        quatf[] rotations.timeSamples = {0: [(1, 0, 0, 0)], 10: [(0.70710678, 0, 0, 0.70710678)]}
        half3[] scales = [(1, 1, 1)]
        uniform token[] blendShapes = ["other", "tall"]
        float[] blendShapeWeights.timeSamples = {0: [1, 0], 10: [1, 1]}
    }
    def Mesh "Body" (apiSchemas = ["SkelBindingAPI"]) {
        POINTS
        int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
        int[] faceVertexIndices = [0,4,6,2, 1,3,7,5, 0,1,5,4, 2,6,7,3, 0,2,3,1, 4,5,7,6]
        rel skel:skeleton = </Root/Rig>
        uniform token[] skel:joints = ["root/top", "root"]
        matrix4d primvars:skel:geomBindTransform = ((1,0,0,0),(0,1,0,0),(0,0,1,0),(0,3,0,1))
        int[] primvars:skel:jointIndices = [1,0, 1,0, 1,0, 1,0, 1,0, 1,0, 1,0, 1,0] (interpolation = "vertex"
            elementSize = 2)
        float[] primvars:skel:jointWeights = [1,0, 1,0, 0.5,0.5, 0.5,0.5, 1,0, 1,0, 0.5,0.5, 0.5,0.5] (interpolation = "vertex"
            elementSize = 2)
        uniform token[] skel:blendShapes = ["tall"]
        rel skel:blendShapeTargets = </Root/Body/Tall>
        def BlendShape "Tall" {
            uniform vector3f[] offsets = [(0, 1, 0), (0, 1, 0), (0, 1, 0), (0, 1, 0)]
            uniform int[] pointIndices = [2, 3, 6, 7]
        }
    }
}"#;

#[test]
fn usd_skeletons_blend_shapes_and_point_caches_play() {
    let points = |swell: f64| {
        let all = (0..8).map(|at| {
            corner(Vec3::from_fn(|axis, _| (at >> axis & 1) as f64 - 0.5), [0.0, 0.0, swell])
        });
        format!(
            "[{}]",
            Vec::from_iter(all.map(|it| format!("({}, {}, {})", it.x, it.y, it.z))).join(", ")
        )
    };
    let skinned = USD_SKIN.replace("POINTS", &format!("point3f[] points = {}", points(0.0)));
    let samples =
        format!("point3f[] points.timeSamples = {{0: {}, 10: {}}}", points(0.0), points(1.0));
    let cached =
        USD_SKIN.replace("POINTS", &samples).replace("rel skel:skeleton = </Root/Rig>", "");
    for (text, moves) in [(skinned, 1.0), (cached, 0.0)] {
        for (mutable, name) in [("hero: {type: character,", "hero"), ("set: {type: stage,", "Body")]
        {
            let folder = Folder::with_scene(&format!(
                "up_axis: Y\nsimulation_time: 1\n{mutable} path: a.usda}}"
            ));
            folder.write("a.usda", &text);
            assert_plays(&folder.simulate(), name, |rest, time| {
                corner(rest, [moves * time, moves * time, time])
            });
        }
    }
}

#[test]
fn a_skin_pushes_bodies_and_drags_them_by_friction() {
    for mass in [0.01, 1.0, 100.0] {
        let ball = body(
            "ball",
            [1.0, 0.1, 0.2],
            &format!("subtype: sphere, radius: 0.1, mass: {mass}, gravity_scale: 0"),
        );
        let load = body(
            "load",
            [0.2, 0.5505, 0.1],
            &format!("subtype: cube, size: 0.1, mass: {mass}, friction: 0.5"),
        );
        let states = played("clip: stride", &(ball + &load)).simulate();
        assert_near(states.velocity("ball"), [2.0, 0.0, 0.0], 0.05);
        assert_near(states.position("ball"), [2.6, 0.1, 0.2], 0.03);
        // It slips back by v² / 2 μ g before it keeps up.
        assert_near(states.position("load"), [2.2 - 4.0 / 9.81, 0.55, 0.1], 0.02);
    }
}

#[test]
fn cloth_is_laid_out_around_the_rest_pose_and_stays_on_the_skin() {
    let flag = |keys: &str| {
        format!(
            "flag: {{type: softbody, preset: cotton, size: [0.4, 0.4, 0], cells: 6, transform_operators: [translate: [0, -0.6, 0.6]], attach: {{to: hero, region: [[-1, 0.2, -1], [1, 1, 1]], {keys}}}}}\n"
        )
    };
    let stone = body("stone", [0.0, 0.0, 9.0], "subtype: sphere");
    for (keys, z) in [("", 0.6), ("gap: 0.02", 0.52)] {
        let folder = played("clip: stride, start: 5, ease_in: 2", &(flag(keys) + &stone));
        let states = folder.simulate();
        for frame in [0, 15, 30] {
            let (points, x) =
                (states.points("soft/flag/position", frame), 10.0 + frame as f64 / 15.0);
            assert_near(points[6], [x - 0.2, -0.4, z], 1e-4);
            // It hangs from the first frame, and does not swing.
            assert_near(points[0], [x - 0.2, -0.8, z], 0.03);
        }
        assert_near(states.position_at("stone", 0), [0.0, 0.0, 9.0], 1e-9);
    }
}

#[test]
fn mistakes_with_characters_are_explained() {
    let jelly = "jelly: {type: softbody, attach: {to: hero, particles: 0}, transform_operators: [translate: [0, 3, 0]]}";
    for (keys, rest, text) in [
        ("clip: walk", "", "it has `bend`, `stride`"),
        ("clip: 3", "", "has no animation `3`"),
        ("", "push: {type: force, target: hero, force: [1, 0, 0]}", "is a character"),
        ("", jelly, "only cloth and rope can be"),
        ("transform_operators: [scale: 0]", "", "`hero` is flattened"),
    ] {
        let outcome = played(keys, rest).run("check scene.yaml");
        assert!(outcome.code != 0 && outcome.err.contains(text), "{}", outcome.err);
    }
}

#[test]
fn a_character_starts_at_its_first_keyframe_and_goes_with_a_parent_that_the_scene_moves() {
    let mut file = figure();
    file.animate(
        "late",
        (0, "translation"),
        "LINEAR",
        &[40.0, 41.0],
        &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0],
    );
    let late = file.in_scene(
        "simulation_time: 1\nhero: {type: character, path: a.gltf, clip: late, repeat: false}",
    );
    assert_plays(&late.simulate(), "hero", |rest, time| corner(rest, [0.0, time, 0.0]));

    file.node(None, json!({"name": "Rig", "children": [0, 2]}));
    let track =
        "{translate: {keyframes: [{time: 0, value: [0, 0, 5]}, {time: 1, value: [0, 0, 8]}]}}";
    let stage = format!(
        "set: {{type: stage, path: a.gltf, clip: bend, overrides: {{Rig: {{animation: {track}}}}}}}"
    );
    let carried = file.in_scene(&format!("simulation_time: 1\n{stage}")).simulate();
    assert_plays(&carried, "Body", |rest, time| {
        corner(rest, [time, 0.0, 0.0]) + Vec3::z() * (5.0 + 3.0 * time)
    });
}
